"""Drives a headless Firefox through Marionette, its own form of WebDriver."""
import base64
import json
import os
import socket
import subprocess

from browser import Browser
from serving import wait_for

# It is to reach nothing but the test's own server. Port 0 has it pick one and write that down.
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "network.proxy.type": 0,
               "network.trr.mode": 5, "network.captive-portal-service.enabled": False,
               "network.connectivity-service.enabled": False, "intl.locale.requested": "en-US"}
KEYS = {"Backspace": "\ue003", "Tab": "\ue004", "Enter": "\ue006", "End": "\ue010",
        "Home": "\ue011", "ArrowLeft": "\ue012", "ArrowUp": "\ue013", "ArrowRight": "\ue014",
        "ArrowDown": "\ue015"}


class Firefox(Browser):
    def __init__(self, folder):
        folder.mkdir()
        (folder / "user.js").write_text("".join(
            f'user_pref("{key}", {json.dumps(value)});\n' for key, value in PREFERENCES.items()))
        self.process = subprocess.Popen(
            [os.environ.get("HOTLOUPE_TESTS_FIREFOX", "firefox"), "--headless", "--marionette",
             "--no-remote", "--profile", folder],
            env=os.environ | {"HOME": str(folder), "MOZ_REMOTE_ALLOW_SYSTEM_ACCESS": "1"},
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        note = folder / "MarionetteActivePort"
        port = int(wait_for(lambda: note.exists() and note.read_text()))
        with socket.create_connection(("127.0.0.1", port), timeout=120) as connection:
            self.stream = connection.makefile("rwb")
        self.receive()
        self.call("WebDriver:NewSession")
        self.resize(1400, 900)

    def close(self):
        self.call("Marionette:Quit")
        self.stream.close()
        self.process.wait(timeout=60)

    def receive(self):
        length = b""
        while not length.endswith(b":"):
            byte = self.stream.read(1)
            assert byte, "Firefox has ended"
            length += byte
        return json.loads(self.stream.read(int(length[:-1])))

    def call(self, command, **parameters):
        message = json.dumps([0, 1, command, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error
        return result

    def run(self, expression):
        return self.call("WebDriver:ExecuteScript", script="return " + expression)["value"]

    def run_in_browser(self, expression):
        self.call("Marionette:SetContext", value="chrome")
        result = self.run(expression)
        self.call("Marionette:SetContext", value="content")
        return result

    def take_faults(self):
        """Errors of scripts, and what the page's policy has blocked."""
        return self.run_in_browser("""[Services.console.getMessageArray().filter(
            (each) => each instanceof Ci.nsIScriptError && !(each.flags & each.warningFlag) &&
                /^(http|file):/.test(each.sourceName)).map((each) => each.errorMessage),
            Services.console.reset()][0]""")

    def resize(self, width, height):
        self.call("WebDriver:SetWindowRect", width=width, height=height)

    def set_dark(self, is_dark):
        self.run_in_browser("Services.prefs.setIntPref("
                            f"'layout.css.prefers-color-scheme.content-override', {1 - is_dark})")
        wait_for(lambda: self.run("matchMedia('(prefers-color-scheme: dark)').matches") == is_dark)

    def navigate(self, address):
        self.call("WebDriver:Navigate", url=address)

    def act(self, kind, actions):
        self.call("WebDriver:PerformActions",
                  actions=[{"type": kind, "id": kind, "actions": actions}])
        self.call("WebDriver:ReleaseActions")

    def click_at(self, x, y, clicks):
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self.act("pointer", [{"type": "pointerMove", "x": x, "y": y}, *presses * clicks])

    def send_text(self, text):
        self.act("key", [{"type": kind, "value": letter}
                         for letter in text for kind in ("keyDown", "keyUp")])

    def send_key(self, key):
        self.send_text(KEYS[key])

    def take_screenshot(self):
        return base64.b64decode(self.call("WebDriver:TakeScreenshot", full=False)["value"])
