#!/usr/bin/env python3
"""What outside plugins can do, whether they were built for this release or for 1.0.

Usage: test-interface.py HOTLOUPE_CLI
"""
import json
import os
from unittest import mock

import target
from harness import CLI, CliTest, main, without_labels

FOLDER = CLI.parents[2] / "tests/plugins/outside"
LOCKS = FOLDER / ("locks" + target.MODULE_ENDING)
WAITS = "locks\nqueue push 10 0 100\ncache get 20 200 230\nqueue pop 30 300 1000\n"


class Outside(CliTest):
    def setUp(self):
        super().setUp()
        patch = mock.patch.dict(os.environ, HOTLOUPE_PLUGIN_PATH=target.spell(FOLDER))
        patch.start()
        self.addCleanup(patch.stop)
        self.write("waits", WAITS)
        self.write("old", "old format")

    def rows(self, *words):
        return [tuple(without_labels(row).values()) for row in self.json(*words)["rows"]]


class BuiltForTheFirstRelease(Outside):
    def test_its_importer(self):
        self.assertEqual(self.text("convert", "old", "--as", "folded", "-o", "-"), "main;work 30\n")
        self.assertEqual(self.json("markers", "old")["rows"][0]["fields"], {"size": "5"})

    def test_its_exporter(self):
        self.assertEqual(self.text("convert", "old", "--metric", "wait", "--as", "old", "-o", "-"),
                         "70")

    def test_its_option_goes_before_a_newer_flag(self):
        self.assertEqual(self.rows("old", "old", "--factor", "0.5", "--label", "mine"),
                         [(0.5, "mine")])

    def test_it_passes_the_check(self):
        self.run_cli("plugins", "check", FOLDER / ("old" + target.MODULE_ENDING), "old")


class TheWholeTrace(Outside):
    def test_markers_have_stacks_and_numbers_and_a_view_has_its_own_query(self):
        self.run_cli("convert", "waits", "-o", "saved.hotloupe")
        for trace in "waits", "saved.hotloupe":
            self.assertEqual(self.rows("locks", trace),
                             [("push", 100, 800), ("get", 30, 30), ("pop", 700, 800)])
            self.assertEqual(self.rows("locks", trace, "--least", "200", "--exclude", "push"),
                             [("pop", 700, 700)])
            self.assertEqual(self.json("markers", trace)["rows"][1]["fields"],
                             {"lock": "cache", "waited": "30"})

    def test_each_wait_has_its_reason(self):
        self.run_cli("convert", "waits", "-o", "saved.hotloupe")
        for trace in "waits", "saved.hotloupe":
            table = self.json("pivot", trace, "--metric", "wall", "--by", "label:wait-reason")
            self.assertEqual([(row["label:wait-reason"], row["total"]) for row in table["rows"]],
                             [("queue", 800), (None, 170), ("cache", 30)])

    def test_an_importer_has_options(self):
        self.assertEqual(self.rows("locks", "waits", "--import-option", "scale=10")[0],
                         ("push", 1000, 8000))
        for wrong in "scale=0", "scale=1.5", "scale=1001":
            self.assert_fails(2, ["locks", "waits", "--import-option", wrong], "from 1 to 1000")
        self.assert_fails(2, ["info", "sums.folded", "--import-option", "scale=2"], "no option")

    def test_only_baselines_of_the_same_format_get_them(self):
        for baseline, before in ("waits", 8300), ("old", 70):
            rows = self.json("compare", "waits", "--baseline", baseline, "--metric", "wait",
                             "--import-option", "scale=10")["rows"]
            self.assertEqual(sum(row["before"] for row in rows), before)

    def test_an_exporter_has_options_and_sees_addresses_and_lines(self):
        words = ["convert", "waits", "--metric", "wait", "--as", "places", "-o", "-"]
        self.assertEqual(self.text(*words), "app.c:10\napp.c:20\napp.c:30\n")
        self.assertEqual(self.text(*words, "--option", "addresses", "--include", "get"),
                         "1014 app.c:20\n")
        self.assert_fails(2, [*words, "--option", "colour=red"], "no option “colour”")

    def test_an_option_with_the_name_of_a_flag_leaves_the_command_whole(self):
        table = self.json("clash", "script.txt", "--thread", "db", "--option", "thread=mine")
        self.assertEqual((table["total"], table["rows"]), (4000000, [{"said": "mine"}]))

    def test_the_check(self):
        result = self.run_cli("plugins", "check", LOCKS, "waits", "sums.folded", "--format", "json",
                              status=1)
        checks = json.loads(result.stdout)["checks"]
        failed = {(row["part"], row["detail"]) for row in checks if row["result"] != "passed"}
        self.assertEqual(failed, {
            ("importer:locks", "It does not recognise the file."),
            ("view:misfit", "In row 0, the cell “count” does not have its column’s type."),
            ("view:clash", "Its option “thread” has the name of one of Hotloupe’s own flags.")})
        self.assertIn(("file:waits", "passed"), [(row["case"], row["result"]) for row in checks])


main()
