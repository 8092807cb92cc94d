#!/usr/bin/env python3
"""The page of `serve`, in Chromium. `.ci/full page` runs this."""
import signal

import harness
import serving
from chromium import Chromium
from serving import wait_for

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
NAMES = "#lists .name span"
CALLERS = "#callers tbody :is(th, .name span)"


class PageTest(serving.ServingTest):
    steps = []

    def setUp(self):
        super().setUp()
        self.serve(self.write(FILE, STACKS), *self.steps)
        self.browser = Chromium(self.folder / "chromium")
        self.addCleanup(self.browser.close)
        self.browser.open(self.address.strip())

    def tearDown(self):
        """No name became markup, and nothing went wrong or was asked of anyone else."""
        browser = self.browser
        self.assertEqual(browser.read("title, h1"), [FILE, FILE])
        self.assertEqual(browser.read("img, b, script", "each.localName"), ["script"])
        self.assertEqual(browser.list_events("Runtime.exceptionThrown"), [])
        for event in browser.list_events("Log.entryAdded"):
            self.assertIn("400 (Bad Request)", event["entry"]["text"])
        for event in browser.list_events("Network.requestWillBeSent"):
            self.assertRegex(event["request"]["url"],
                             rf"\A(data:,\Z|http://127\.0\.0\.1:{self.port}/(\?token=|api/))")


class Page(PageTest):
    def test_functions_and_their_callers(self):
        browser = self.browser
        self.assertEqual(browser.read(NAMES),
                         [SCRIPT, QUOTES, "fill", "other", "main", IMAGE, "draw"])
        self.assertEqual(browser.read("#lists tbody tr:first-child td")[:4],
                         ["50", "50.0%", "50", "50.0%"])
        browser.click(NAMES, QUOTES)
        self.assertEqual(browser.read(CALLERS), ["Callers", IMAGE, "draw", "Callees"])
        self.assertEqual(browser.read(".box.selected"), [QUOTES, QUOTES])
        browser.click("#callers .twist")
        self.assertEqual(browser.read(CALLERS), ["Callers", IMAGE, "main", "draw", "Callees"])
        browser.click(CALLERS, IMAGE)
        self.assertEqual(browser.read(CALLERS), ["Callers", "main", "Callees", SCRIPT, QUOTES])
        browser.open(browser.run("location.href"))
        self.assertEqual(browser.read("#callers .status"), [IMAGE])

    def test_the_tree_opens_on_request(self):
        browser = self.browser
        browser.click("nav button", "Call Tree")
        self.assertEqual(browser.read(NAMES), ["main", IMAGE, SCRIPT, QUOTES, "draw", "other"])
        browser.click(NAMES, "draw")
        browser.press("ArrowRight")
        self.assertEqual(browser.read(NAMES)[4:], ["draw", "fill", "draw", "other"])
        browser.click("#lists .twist")
        self.assertEqual(browser.read(NAMES), ["main", "other"])
        browser.click("nav button", "Inverted Tree")
        browser.click("#lists .twist")
        self.assertEqual(browser.read(NAMES), [SCRIPT, IMAGE, QUOTES, "fill", "other"])

    def test_the_flame_graph_zooms(self):
        def measure():
            return self.browser.read(".box", "[each.textContent, Math.round("
                                     "100 * each.offsetWidth / each.parentNode.offsetWidth)]")

        whole = [["All samples", 100], ["main", 95], [IMAGE, 70], [SCRIPT, 50], [QUOTES, 20],
                 ["draw", 25], ["fill", 15], ["draw", 10], [QUOTES, 10], ["other", 5]]
        self.assertEqual(measure(), whole)
        self.browser.click(".box", "draw", clicks=2)
        self.assertEqual(measure(), [["All samples", 100], ["main", 100], ["draw", 100],
                                     ["fill", 60], ["draw", 40], [QUOTES, 40]])
        self.browser.click(".box", "All samples", clicks=2)
        self.assertEqual(measure(), whole)

    def test_search(self):
        self.browser.enter("search", "<IMG")
        self.assertEqual(self.browser.read(NAMES), [IMAGE])
        self.assertEqual(self.browser.read(".box.match"), [IMAGE])
        self.browser.enter("search", "absent")
        self.assertEqual(self.browser.read("#lists .content"), ["No function matches"])

    def test_each_box_is_its_step(self):
        browser = self.browser
        whole = browser.read(NAMES)
        for key, text in [("group", "draw|fill-><b>paint"), ("exclude", "<img"), ("fold", "draw"),
                          ("collapse", "draw"), ("include", "&amp"), ("self", "fill"),
                          ("focus", "draw"), ("focus-path", "main;<img"), ("fold-under", "20")]:
            browser.enter(key, text)
            rows = self.json("functions", FILE, "--" + key, text)["rows"]
            self.assertEqual(browser.read(NAMES), [row["function"] for row in rows], key)
            self.assertNotEqual(browser.read(NAMES), whole)
            browser.enter(key, "")
        browser.click("[name=collapse-recursion]")
        self.assertEqual(browser.read(".box").count("draw"), 1)

    def test_errors_and_notes_are_text(self):
        browser = self.browser
        browser.enter("from", IMAGE)
        self.assertIn(IMAGE, browser.read("#error:not([hidden])")[0])
        browser.enter("from", "")
        self.assertEqual(browser.read("#error:not([hidden])"), [])
        browser.enter("include", "<img, nothing>")
        self.assertIn("<img, nothing>", browser.read("#notes li")[-1])
        self.assertEqual(browser.read("#flame-graph .content"), ["No samples"])

    def test_a_server_without_steps_lists_none(self):
        self.assertEqual(self.browser.read("#steps", "each.hidden"), [True])

    def test_dark(self):
        for is_dark, color in [(True, "rgb(30, 30, 30)"), (False, "rgb(255, 255, 255)")]:
            self.browser.set_dark(is_dark)
            self.assertEqual(self.browser.read("body", "getComputedStyle(each).backgroundColor"),
                             [color])


class ServerWithSteps(PageTest):
    steps = ["--exclude", "<img"]

    def test_they_are_shown_once(self):
        steps, = self.browser.read("#steps:not([hidden])")
        self.assertIn("<img", steps)
        self.assertNotIn(steps, self.browser.read("#notes li"))
        self.assertCountEqual(self.browser.read(NAMES), ["fill", QUOTES, "other", "draw", "main"])


class Recording(serving.ServingTest):
    def await_updates(self):
        for _ in range(2):
            before = self.browser.read("#summary")
            wait_for(lambda: self.browser.read("#summary") != before)

    def await_clock(self):
        for _ in range(2):
            before = self.browser.read("#live .figures")
            wait_for(lambda: self.browser.read("#live .figures") != before)

    def test_it_updates_in_place(self):
        server = self.serve_recording("-o", "out.hotloupe", "--",
                                      harness.CLI.parents[2] / "tests/record/subject")
        browser = self.browser = Chromium(self.folder / "chromium")
        self.addCleanup(browser.close)
        browser.open(self.address.strip())
        wait_for(lambda: "early" in browser.read(".box"))
        browser.enter("fold", "spin")
        browser.click(".box", "early", clicks=2)
        browser.click("nav button", "Inverted Tree")
        browser.click(NAMES, "early")
        browser.press("ArrowRight")

        (self.folder / "go").touch()  # until late() has taken the first place from early()
        wait_for(lambda: browser.read(NAMES)[0] == "late")
        self.await_updates()
        self.assertEqual(browser.read(NAMES)[:3], ["late", "early", "main"])
        self.assertEqual(browser.read("#lists .selected:focus .name span"), ["early"])
        self.assertEqual(browser.read(".box.selected"), ["early"])
        self.assertFalse({"late", "spin"} & set(browser.read(".box")))

        browser.click("#pause")
        self.await_clock()
        paused = browser.read("#summary")
        self.await_clock()
        self.assertEqual(browser.read("#summary"), paused)
        browser.click("#pause")
        browser.run("find('#last').value = '5s'")
        wait_for(lambda: "early" not in browser.read(NAMES))

        server.send_signal(signal.SIGINT)
        wait_for(lambda: browser.read("#live[hidden]") and "early" in browser.read(NAMES))
        self.assertEqual(browser.read("title, h1"), ["out.hotloupe"] * 2)
        self.assertEqual(browser.list_events("Runtime.exceptionThrown"), [])


harness.main()
