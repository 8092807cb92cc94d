#!/usr/bin/env python3
"""The page of `serve`, in a browser. `.ci/full page` runs this."""
import os
import select
import shutil
import signal
import socket
import socketserver
import threading

import harness
from browsing import CALLERS, FILE, IMAGE, NAMES, QUOTES, SAMPLE, SCRIPT, STACKS, BrowsingTest
from serving import wait_for

FOCUS = "tr:focus .name span"
ERROR = "#error:not([hidden])"


class Tunnel(socketserver.ThreadingTCPServer):
    daemon_threads = True
    is_broken = False

    def __init__(self, server_port):
        super().__init__(("127.0.0.1", 0), None)
        self.server_port, self.port = server_port, self.server_address[1]
        threading.Thread(target=self.serve_forever).start()

    def finish_request(self, near, address):
        with socket.create_connection(("127.0.0.1", self.server_port)) as far:
            while True:
                source = select.select([near, far], [], [])[0][0]
                if self.is_broken or not (data := source.recv(1 << 16)):
                    return
                (far if source is near else near).sendall(data)

    def close(self):
        self.shutdown()
        self.server_close()


class PageTest(BrowsingTest):
    steps = []

    def setUp(self):
        super().setUp()
        self.visit(self.write(FILE, STACKS), *self.steps)

    def tearDown(self):
        self.assertEqual(self.browser.read("title, h1"), [FILE, FILE])
        super().tearDown()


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
        zoomed = [["All samples", 100], ["main", 100], ["draw", 100], ["fill", 60], ["draw", 40],
                  [QUOTES, 40]]
        self.browser.click(".box", "draw", clicks=2)
        self.assertEqual(measure(), zoomed)
        self.browser.click("#zoom button", "Show All")
        self.assertEqual(measure(), whole)
        self.browser.go_back()
        self.assertEqual(measure(), zoomed)
        self.browser.open(self.browser.run("location.href"))
        self.assertEqual(measure(), zoomed)
        self.browser.click("#zoom button", "Zoom Out")
        self.assertEqual([name for name, _ in measure()], [name for name, _ in whole[:-1]])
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
        self.assertRegex(browser.read(ERROR)[0], "^“From” takes.*" + IMAGE)
        browser.enter("from", "")
        self.assertEqual(browser.read(ERROR), [])
        browser.enter("include", "<img, nothing>")
        self.assertIn("<img, nothing>", browser.read("#notes li")[-1])
        title, cause = browser.read("#flame-graph .content p")
        self.assertEqual(title, "No samples")
        self.assertIn("<img, nothing>", cause)

    def test_back_undoes_a_step_and_one_button_clears_all(self):
        browser = self.browser
        whole = browser.read(NAMES)
        browser.enter("include", "draw")
        narrowed = browser.read(NAMES)
        browser.enter("fold", "fill")
        browser.go_back()
        self.assertEqual(browser.read(NAMES), narrowed)
        self.assertEqual(browser.read("[name=fold], [name=include]", "each.value"), ["", "draw"])
        browser.click("[name=collapse-recursion]")
        browser.click("#clear")
        self.assertEqual(browser.read(NAMES), whole)
        self.assertEqual(browser.read("#filters :checked"), [])

    def test_keys(self):
        browser = self.browser
        browser.click("nav button", "Call Tree")
        browser.click(NAMES, QUOTES)
        for key, name in [("ArrowLeft", IMAGE), ("End", "other"), ("Home", "main"),
                          ("ArrowRight", IMAGE), ("ArrowLeft", IMAGE), ("ArrowDown", "draw"),
                          ("Enter", "draw")]:
            browser.press(key)
            self.assertEqual(browser.read(FOCUS), [name], key)
        self.assertEqual(browser.read("#lists tr[tabindex='0'] .name span"), ["draw"])
        browser.press("Tab")
        self.assertEqual(browser.read("#callers :focus"), ["Callers and Callees"])
        browser.press("Tab")
        browser.press("Tab")
        self.assertEqual(browser.read("#callers " + FOCUS), ["draw"])  # which calls itself
        browser.press("Home")
        browser.press("Enter")
        self.assertEqual(browser.read("#callers .status"), ["main"])
        self.assertEqual(browser.read(FOCUS), [IMAGE])

    def test_a_narrow_window_keeps_the_names(self):
        browser = self.browser
        browser.resize(500, 900)
        self.assertEqual(browser.read("html, #lists .content",
                                      "each.scrollWidth <= each.clientWidth"), [True, True])
        width, style, title = browser.read("#lists .name", """[each.offsetWidth,
            getComputedStyle(each).textOverflow, each.title]""")[0]
        self.assertGreater(width, 300)
        self.assertEqual([style, title], ["ellipsis", SCRIPT])

    def test_a_tunnel_breaks_and_comes_back(self):
        browser = self.browser
        tunnel = Tunnel(self.port)
        self.addCleanup(tunnel.close)
        self.port = tunnel.port
        browser.open(f"http://127.0.0.1:{self.port}/?token={self.token}")
        tunnel.is_broken = True
        browser.enter("include", "other")
        self.assertEqual(browser.read(ERROR), ["The server does not answer."])
        tunnel.is_broken = False
        wait_for(lambda: browser.read(NAMES) == ["other"] and not browser.read(ERROR))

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


class OtherTraces(BrowsingTest):
    def test_a_wrong_token_gets_a_sentence(self):
        self.serve("script.txt")
        self.browser.navigate(self.address.strip() + "0")
        wait_for(lambda: "".join(self.browser.read("body")).startswith("The token is missing"))
        self.browser.navigate("about:blank")
        self.browser.take_faults()  # the browser's own viewer of text meets the policy

    def test_threads_are_listed_and_chosen_by_name_or_id(self):
        self.visit("script.txt")
        browser = self.browser
        self.assertEqual(browser.read("#duration"), ["in a trace of 400 ms"])
        self.assertCountEqual(browser.read("#thread-list option", "each.label"),
                              ["10 server", "11 worker", "20 db"])
        for text in "11", "worker":
            browser.enter("thread", text)
            self.assertEqual(browser.read(NAMES), ["memcpy", "work"])
        browser.enter("thread", "12")
        self.assertIn("Nothing in the trace matches “Thread” 12.", browser.read("#lists .cause"))
        browser.click("nav button", "Threads")
        browser.click("#lists .words span", "db")
        self.assertEqual(browser.read(".box"), ["All samples", "query", "hash"])

    def test_summary_source_and_every_view(self):
        (self.folder / "plugins").mkdir()
        shutil.copy(harness.CLI.parents[2] / "tests/cli/served-view.so", self.folder / "plugins")
        self.serve(SAMPLE, env=os.environ | {"HOTLOUPE_PLUGIN_PATH": str(self.folder / "plugins")})
        browser = self.browser
        browser.open(self.address.strip())
        findings = self.json("summary", SAMPLE)["rows"]
        browser.click("nav button", "Summary")
        self.assertEqual(browser.read("#lists td:last-child"), [row["message"] for row in findings])
        browser.click("#lists td")
        browser.click("nav button", "Source")
        lines = self.json("source", SAMPLE, "--function", findings[0]["label"])["rows"]
        self.assertEqual(browser.read(".code"), [row["text"] for row in lines])
        self.assertEqual(browser.read(".hottest .line"), [str(findings[0]["line"])])

        browser.enter("baseline-to", "300ms")
        for view in self.ask("help")["views"]:
            browser.pick("#view", view["id"])
            for kind in "picture", "table":
                browser.pick("#as", kind)
                self.assertEqual(browser.read(ERROR), [], view)
                is_drawn = kind == "picture" or not view["has_table"]
                wait_for(lambda: browser.read("#flame-graph img", "each.naturalWidth > 0")
                         == [True] * is_drawn)
        browser.pick("#view", "echo")
        browser.enter("echo.word", IMAGE)
        self.assertEqual(browser.read("#flame-graph :is(th, td)"), ["Word", "File", IMAGE, ""])

    def test_selections_and_matches_come_into_sight(self):
        chain = ";".join(f"level{number}" for number in range(60))
        self.visit(self.write("long.folded", f"{chain} 100000\n" + "".join(
            f"f{number} {400 - number}\n" for number in range(300))))
        browser = self.browser
        browser.click(".box", "level3")
        self.assertTrue(browser.is_in_sight("#lists .selected"))
        browser.click("nav button", "Inverted Tree")
        self.assertEqual(browser.read("#lists .content", "each.scrollTop"), [0])
        browser.enter("search", "level55")
        self.assertTrue(browser.is_in_sight(".box.match"))
        browser.enter("search", "")
        browser.click("nav button", "Call Tree")
        browser.click("#lists .twist")
        browser.click(".box", "level50")
        wait_for(lambda: browser.is_in_sight("#lists .selected"))

    def test_deep_stacks_and_small_weights(self):
        frames = "".join(f"\t10 f{number}+0x1 (/absent/app)\n" for number in range(350, 0, -1))
        self.visit(self.write("deep.txt", f"app 1/1 1.000000: 900000000 cpu-clock:\n{frames}\n"
                              "app 1/1 2.000000: 1000 cpu-clock:\n\t20 tiny+0x1 (/absent/app)\n\n"))
        browser = self.browser
        self.assertEqual(browser.read("#lists tbody tr:nth-child(2) td")[:2], ["<1 ms", "<0.1%"])
        self.assertEqual(browser.read(".box")[-1], "f300")
        browser.click(".deeper")
        self.assertEqual(browser.read(".box, .deeper")[-1], "f350")
        self.assertTrue(browser.is_in_sight(".box:not(.above)"))

    def test_a_folder(self):
        self.write(FILE, STACKS)
        self.visit(".")
        browser = self.browser
        self.assertCountEqual(browser.read("#traces .name"), [FILE, "script.txt", "sums.folded"])
        browser.click("#traces .name", FILE)
        self.assertEqual(browser.read(NAMES)[0], SCRIPT)
        browser.pick("#baseline", "sums.folded")
        self.assertLess({"read", "fill"}, set(browser.read("#flame-graph .words")))
        browser.click("#all-traces")
        browser.click("#traces .name", "sums.folded")
        self.assertEqual(browser.read(NAMES)[1], "read")
        browser.go_back()
        self.assertEqual(browser.read("main", "each.offsetHeight"), [0])


class Recording(BrowsingTest):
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
        browser = self.browser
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
        browser.pick("#last", "5s")
        wait_for(lambda: "early" not in browser.read(NAMES))

        server.send_signal(signal.SIGINT)
        wait_for(lambda: browser.read("#live[hidden]") and "early" in browser.read(NAMES))
        self.assertEqual(browser.read("title, h1"), ["out.hotloupe"] * 2)


harness.main()
