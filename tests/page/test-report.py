#!/usr/bin/env python3
"""A report in HTML, opened from its file. `.ci/full page` runs this."""
import harness
from browsing import CALLERS, FILE, IMAGE, NAMES, QUOTES, SAMPLE, SCRIPT, STACKS, BrowsingTest


class Report(BrowsingTest):
    port = None

    def open_report(self, *words):
        self.run_cli("report", *words, "-o", "out.html")
        self.browser.open((self.folder / "out.html").as_uri())

    def test_it_shows_what_the_served_page_does(self):
        def tour():
            browser, seen = self.browser, []
            browser.click("nav button", "Callers and Callees")
            for tab in "Functions", "Call Tree", "Inverted Tree":
                browser.click("nav button", tab)
                seen.append(browser.read("#lists td"))
            browser.click("#lists .twist")
            browser.click(NAMES, QUOTES)
            browser.click(".box", "draw", clicks=2)
            browser.enter("search", "FILL")
            return [*seen, browser.read(NAMES), browser.read(CALLERS), browser.read(".box.match"),
                    browser.read(".box", "[each.title, each.style.width]")]

        self.visit(self.write(FILE, STACKS))
        served = tour()
        self.open_report(FILE, "--notes", SCRIPT + IMAGE)
        self.assertEqual(tour(), served)
        self.assertEqual(self.browser.read("title, #user-notes"), [FILE, SCRIPT + IMAGE])

    def test_it_opens_on_the_findings_and_the_hottest_source(self):
        flags = ["--thread", "swift", "--baseline-to", "300ms"]
        self.open_report(SAMPLE, *flags)
        browser = self.browser
        self.assertEqual(browser.read("#lists td:last-child"),
                         [row["message"] for row in self.json("summary", SAMPLE, *flags)["rows"]])
        hottest = self.json("lines", SAMPLE, *flags)["rows"][0]
        self.assertEqual(browser.read(".hottest .code")[0].strip(), hottest["text"])
        self.assertRegex(browser.read("#steps")[0], "swift.*Compared with")
        browser.click("nav button", "Compare")
        self.assertIn("Before", browser.read("#flame-graph th"))
        browser.click("nav button", "Functions")
        browser.click(NAMES, "memmove")
        self.assertEqual(browser.read("#callers .empty"), ["The report leaves this out."])


harness.main()
