"""Gives each test the browser that HOTLOUPE_TESTS_BROWSER names. All of them share it."""
import atexit
import functools
import os
import tempfile
from pathlib import Path

import serving
from chromium import Chromium
from firefox import Firefox

NAMES = "#lists .name span"
CALLERS = "#callers tbody :is(th, .name span)"
IMAGE = "<img src=x onerror=document.title='ran'>"
SCRIPT = "</script><script>document.title='ran'</script>"
QUOTES = "\"'`${x}&amp %s#?"
STACKS = f"""\
main;{IMAGE};{SCRIPT} 50
main;{IMAGE};{QUOTES} 20
main;draw;draw;{QUOTES} 10
main;draw;fill 15
other 5
"""
FILE = "<b>&'.folded"
SAMPLE = Path(__file__).resolve().parents[2] / "data/sample/sample.hotloupe"


@functools.cache
def start_browser():
    folder = tempfile.TemporaryDirectory()
    atexit.register(folder.cleanup)
    kinds = {"chromium": Chromium, "firefox": Firefox}
    browser = kinds[os.environ["HOTLOUPE_TESTS_BROWSER"]](Path(folder.name, "profile"))
    atexit.register(browser.close)
    return browser


class BrowsingTest(serving.ServingTest):
    def setUp(self):
        super().setUp()
        self.browser = start_browser()
        self.browser.resize(1400, 900)

    def tearDown(self):
        """No name became markup, and nothing went wrong or was asked of anyone else."""
        browser = self.browser
        requests = browser.list_requests()
        strangers = browser.read("img:not([src^='data:']), b, script:not(body > [type])")
        browser.navigate("about:blank")
        self.assertEqual(strangers, [])
        self.assertEqual(browser.take_faults(), [])
        for address in requests:
            self.assertRegex(address, rf"\A(data:|http://127\.0\.0\.1:{self.port}/api/)")

    def visit(self, *words):
        server = self.serve(*words)
        self.browser.open(self.address.strip())
        return server
