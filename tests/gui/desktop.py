"""An X server of its own, and a user at it: keys, the pointer, the clipboard and the screen."""
import array
import os
import pathlib
import re
import signal
import socket
import subprocess
import tempfile
import time

TOOLS = ["Xvfb", "xdotool", "xclip", "import", "convert"]
WIDTH, HEIGHT = 1420, 920
PATIENCE_S = 40
# A program from a package cannot load the probe. Its tests poll for each result instead.
PROBE_FOLDER = os.environ.get("HOTLOUPE_TESTS_WINDOW_PROBE")


def wait_for(what, probe):
    """Polls until `probe` gives something true, and returns that."""
    deadline = time.monotonic() + PATIENCE_S
    while not (result := probe()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


class Desktop:
    def __init__(self, home):
        self.home = pathlib.Path(home)
        self.children = []
        self.pid = None
        self.frame_folder = tempfile.TemporaryDirectory()
        reader, writer = os.pipe()
        self.server = subprocess.Popen(
            ["Xvfb", "-displayfd", str(writer), "-screen", "0", f"{WIDTH}x{HEIGHT}x24",
             "-nolisten", "tcp", "-noreset", "-nocursor", "-fbdir", self.frame_folder.name],
            pass_fds=[writer], stderr=subprocess.DEVNULL)
        os.close(writer)
        with os.fdopen(reader) as pipe:
            display = pipe.readline().strip()
        self.env = dict(
            os.environ, DISPLAY=":" + display, HOME=str(home), GDK_BACKEND="x11", GTK_A11Y="none",
            GSK_RENDERER="cairo", GDK_DEBUG="gl-disable", GDK_DISABLE="gl,vulkan",
            GSETTINGS_BACKEND="keyfile",
            XDG_CONFIG_HOME=str(self.home / "config"), XDG_DATA_HOME=str(self.home / "data"),
            XDG_CACHE_HOME=str(self.home / "cache"),
            DBUS_SESSION_BUS_ADDRESS="disabled:", G_DEBUG="fatal-criticals",
            # GTK frees little at exit. The other sanitizer checks stay on.
            ASAN_OPTIONS=os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0")
        settings = self.home / "config/gtk-4.0/settings.ini"
        settings.parent.mkdir(parents=True)
        settings.write_text("[Settings]\ngtk-font-name=Sans 11\ngtk-enable-animations=false\n"
                            "gtk-cursor-blink=false\n")
        (self.home / "config/glib-2.0/settings").mkdir(parents=True)
        self.store_settings("[org/hotloupe/Hotloupe]\nsymbol-servers=@a(ss) []")

    def store_settings(self, text):
        with open(self.home / "config/glib-2.0/settings/keyfile", "a") as settings:
            settings.write(text + "\n")

    def close(self):
        for process in [*self.children, self.server]:
            process.terminate()
            process.wait()
        self.frame_folder.cleanup()

    def start(self, *command):
        env = self.env | ({"GIO_EXTRA_MODULES": PROBE_FOLDER} if PROBE_FOLDER else {})
        self.children.append(subprocess.Popen(list(map(str, command)), env=env, cwd=self.home))
        return self.children[-1]

    def run(self, *command):
        return subprocess.run(list(map(str, command)), env=self.env, cwd=self.home, text=True,
                              capture_output=True, timeout=PATIENCE_S).stdout

    def do(self, *words):
        return self.run("xdotool", *words)

    def list_windows(self, title):
        return self.do("search", "--onlyvisible", "--name", f"^{title}$").split()

    def find_window(self, title):
        assert self.children[-1].poll() in (None, -signal.SIGTERM), \
            f"the program has ended with {self.children[-1].returncode}"
        return self.list_windows(title)[:1]

    def focus(self, title, is_moving=False):
        """Waits for the window with this title, a regular expression, and gives it the keys.

        Unless it `is_moving`, which means that its work goes on, this also waits for that to end.
        """
        window, = wait_for(f"the window “{title}”", lambda: self.find_window(title))
        self.do("windowfocus", "--sync", window)
        self.pid = self.do("getwindowpid", window).strip()
        if PROBE_FOLDER and not is_moving:
            self.settle()
        return window

    def read_screen(self):
        """Xvfb draws straight into this file, which ends in a word for each pixel."""
        frame = pathlib.Path(self.frame_folder.name, "Xvfb_screen0").read_bytes()
        return frame[-4 * WIDTH * HEIGHT:]

    def ask(self, kind):
        """What probe/window-probe.c says of the program that last got the keys."""
        with socket.socket(socket.AF_UNIX) as probe:
            probe.settimeout(PATIENCE_S)
            wait_for("the probe", lambda: probe.connect_ex(f"{self.home}/probe-{self.pid}") == 0)
            with probe.makefile(encoding="utf-8", newline="\n") as answer:
                lines = [line.removesuffix("\n").split("\t") for line in answer]
        return [tuple(words[1:]) for words in lines if words[0] == kind]

    def settle(self):
        """Waits until the program has handled all input, has drawn, and has no work under way."""
        def draw_frame():
            before = set(self.ask("frame"))
            wait_for("a new frame", lambda: not before & set(self.ask("frame")))
        draw_frame()  # which gives new views their size, and so starts their work
        wait_for("the work to end", lambda: not self.ask("busy"))
        draw_frame()

    def list_texts(self, title=".*"):
        """The labels and entries that are shown and not greyed out, in windows with this title."""
        return [text for window, text in self.ask("text") if re.fullmatch(title, window)]

    def expect_text(self, pattern, title=".*"):
        wait_for(f"the text “{pattern}”",
                 lambda: any(re.fullmatch(pattern, text) for text in self.list_texts(title)))

    def press(self, *keys):
        self.do("key", "--delay", 40, *keys)

    def type(self, text):
        self.do("type", "--delay", 8, text)

    def drag(self, *points):
        self.do("mousemove", *points[0], "sleep", 0.1, "mousedown", 1)
        for point in points[1:]:
            self.do("mousemove", *point, "sleep", 0.25)
        # Later versions of GTK spend the first moves on starting a drag and on entering its target.
        self.do("mousemove_relative", 0, 1, "sleep", 0.1, "mousemove", *points[-1], "sleep", 0.1,
                "mouseup", 1)

    def copy(self, keys, fits):
        """Copies with `keys` until the clipboard's text is one that `fits`."""
        def attempt():
            self.press(keys)
            time.sleep(0.1)
            text = self.run("xclip", "-selection", "clipboard", "-o")
            return text and fits(text) and text
        return wait_for(f"the right text after {keys}", attempt)

    def count_pixels(self, color):
        """How many pixels of the screen are exactly this "#rrggbb"."""
        pixels, wanted = array.array("I", self.read_screen()), int(color[1:], 16)
        return pixels.count(wanted) + pixels.count(0xff000000 | wanted)  # the top byte is unused
