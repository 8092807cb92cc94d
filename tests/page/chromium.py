"""Drives a headless Chromium through its DevTools protocol, over a pair of pipes."""
import base64
import json
import os
import subprocess

from serving import wait_for

# It is to reach nothing but the test's own server.
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--lang=en-US",
         "--remote-debugging-pipe"]
KEY_CODES = {"Enter": 13, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}


class Chromium:
    def __init__(self, folder):
        flags = [*FLAGS, f"--user-data-dir={folder}", *["--no-sandbox"] * (os.geteuid() == 0)]
        # It takes the protocol's pipes as the descriptors 3 and 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "-",
             os.environ.get("HOTLOUPE_TESTS_CHROMIUM", "chromium"), *flags],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.unread, self.events, self.count, self.session = b"", [], 0, {}
        page = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **page, flatten=True)
        for domain in "Runtime", "Log", "Network":
            self.call(domain + ".enable")
        self.resize(1400, 900)

    def close(self):
        self.session = {}
        self.call("Browser.close")
        self.process.communicate(timeout=60)

    def call(self, method, **params):
        self.count += 1
        message = {"id": self.count, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        while True:
            while b"\0" not in self.unread:
                piece = self.process.stdout.read(1 << 16)
                assert piece, "Chromium has ended"
                self.unread += piece
            text, self.unread = self.unread.split(b"\0", 1)
            answer = json.loads(text)
            if answer.get("id") == self.count:
                assert "error" not in answer, answer
                return answer["result"]
            self.events.append(answer)

    def list_events(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)

    def set_dark(self, is_dark):
        self.call("Emulation.setEmulatedMedia", features=[
            {"name": "prefers-color-scheme", "value": "dark" if is_dark else "light"}])

    def run(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def read(self, selector, value="each.textContent"):
        return self.run(f"[...document.querySelectorAll({json.dumps(selector)})]"
                        f".map((each) => {value})")

    def settle(self):
        wait_for(lambda: self.read("section", "each.ariaBusy") == ["false"] * 3
                 and not self.read("[aria-busy=true]"))

    def open(self, address):
        self.call("Page.navigate", url="about:blank")
        self.call("Page.navigate", url=address)
        self.settle()

    def click(self, selector, text=None, clicks=1):
        """With the mouse, on the first element that has this text."""
        index = 0 if text is None else self.read(selector).index(text)
        area = self.read(selector, "each.getBoundingClientRect().toJSON()")[index]
        for count in range(1, clicks + 1):
            for kind in "mousePressed", "mouseReleased":
                self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=count,
                          x=area["x"] + area["width"] / 2, y=area["y"] + area["height"] / 2)
        self.settle()

    def press(self, key):
        for kind in "keyDown", "keyUp":
            self.call("Input.dispatchKeyEvent", type=kind, key=key, text="\r" * (key == "Enter"),
                      windowsVirtualKeyCode=KEY_CODES[key])
        self.settle()

    def enter(self, name, text):
        """Replaces the text of the box with this name."""
        self.run(f"document.getElementsByName('{name}')[0].select()")
        self.run(f"document.getElementsByName('{name}')[0].focus()")
        self.call("Input.insertText", text=text)
        self.press("Enter")

    def take_screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])
