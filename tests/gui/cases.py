"""What the tests of the window have in common."""
import ast
import os
import re
import shutil
import subprocess
import sys
import tempfile

from desktop import TOOLS, Desktop, wait_for


def skip(reason):
    print("Skipped:", reason)
    sys.exit(77)


def spell_samples(samples, event="cpu-clock"):
    """As `perf script` does. Each is a thread's name, its id and a callee of main(), for 1 ms."""
    return "".join(f"{thread} 7/{tid} {1 + i / 1000:.6f}: 1000000 {event}:\n"
                   f"\t10 {leaf} (/bin/app)\n\t20 main (/bin/app)\n\n"
                   for i, (thread, tid, leaf) in enumerate(samples))


def write_script(desktop, name="threads.txt"):
    """Thread `left` runs parse() for 30 samples, then thread `right` runs draw() for 20."""
    path = desktop.home / name
    path.write_text(spell_samples([("left", 8, "parse")] * 30 + [("right", 9, "draw")] * 20))
    return path


def store_tabs(desktop, *views):
    """Overview and Code become one pane with these views."""
    tabs = ", ".join(f"{{'view': <'{view}'>, 'options': <@a{{ss}} {{}}>}}" for view in views)
    layout = f"{{'version': <1>, 'root': <{{'tabs': <[{tabs}]>}}>}}"
    desktop.store_settings(f"layouts={{'overview': <{layout}>, 'code': <{layout}>}}")


def show_functions(desktop):
    """From Lines, where Overview starts, to the tab beside it. The layout remembers that."""
    desktop.press("ctrl+Next")
    desktop.settle()


def require_perf():
    if not shutil.which("perf") or subprocess.run(
            ["perf", "record", "-B", "--no-bpf-event", "-e", "cpu-clock", "-o", "/dev/null",
             "true"], capture_output=True).returncode:
        skip("perf is not installed, or may not record")


def list_traces(desktop):
    """The finished recordings that have the default name."""
    return {path for path in desktop.home.glob("*-*.hotloupe") if ".part-" not in path.name}


def read_setting(desktop, key):
    lines = (desktop.home / "config/glib-2.0/settings/keyfile").read_text().splitlines()
    return [line for line in lines if line.startswith(key + "=")][-1]


def read_stored_layouts(desktop):
    plain = re.sub(r"[<>]|@\S+ ", "", read_setting(desktop, "layouts").removeprefix("layouts="))
    return ast.literal_eval(plain.replace("true", "1").replace("false", "0"))


def open_sampler(desktop, program, plugin, *views):
    """Opens a trace that sampler/sampler.c reads."""
    desktop.env["HOTLOUPE_PLUGIN_PATH"] = os.path.dirname(os.path.abspath(plugin))
    (desktop.home / "trace").write_text("SAMPLER\n")
    if views:
        store_tabs(desktop, *views)
    window = desktop.start(program, "trace")
    desktop.focus("trace – Hotloupe")
    return window


def choose_file(desktop, title, path):
    desktop.focus(title)
    desktop.press("ctrl+l", "ctrl+a")
    desktop.type(str(path))
    desktop.expect_text(re.escape(str(path)) + ".*", title)
    desktop.expect_text("Open|Save", title)
    desktop.press("shift+End", "Delete", "Return")  # less what was completed along the way
    wait_for("the dialog to close", lambda: not desktop.list_windows(title))  # the program may end


def start_small(desktop, *command):
    """In the smallest window that has to work."""
    desktop.store_settings("window-size=(1024, 640)")
    return desktop.start(*command)


def expect_small(desktop):
    """No bar has made the focused window grow."""
    assert "Geometry: 1024x640" in desktop.do("getwindowfocus", "getwindowgeometry")


def quit_cleanly(desktop, window):
    desktop.press("ctrl+q")
    assert window.wait(40) == 0


def run_case(case):
    if missing := [tool for tool in TOOLS if not shutil.which(tool)]:
        skip(f"{', '.join(missing)} is not installed")
    with tempfile.TemporaryDirectory() as home:
        desktop = Desktop(home)
        try:
            case(desktop)
        except Exception:
            name = case.__name__.removeprefix("test_")
            desktop.run("import", "-window", "root", os.path.abspath(f"failed-{name}.png"))
            raise
        finally:
            desktop.close()
