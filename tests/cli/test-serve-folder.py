#!/usr/bin/env python3
"""`serve FOLDER`: what it lists, what it keeps open, and what stays out of reach."""
import gzip
import random
import unittest

import harness
import serving
import target


class Folder(serving.ServingTest):
    def setUp(self):
        super().setUp()
        (self.folder / "runs/deep").mkdir(parents=True)
        (self.folder / "runs/.hidden").mkdir()
        self.write("runs/a.folded", "main;a 1\n")
        self.write("runs/deep/b größe.folded.gz", gzip.compress(b"main;b 2\n"))
        self.write("runs/c.txt", harness.SCRIPT)
        self.write("runs/.hidden/d.folded", "main;d 4\n")
        self.write("runs/package.json", '{"name": "no trace"}')
        self.names = ["a.folded", "deep/b größe.folded.gz", "c.txt"]

    def list_traces(self, only_open=False):
        return {row["trace"] for row in self.ask("traces")["traces"]
                if row["state"] == "open" or not only_open}

    def test_each_trace_answers_as_its_file(self):
        self.serve("runs")
        self.assertEqual(self.list_traces(), set(self.names))
        self.assertEqual(self.list_traces(only_open=True), set())
        for name in self.names:
            self.assertEqual(self.ask("functions", ("trace", name)),
                             self.json("functions", "runs/" + name))
        self.assertEqual(self.ask("compare", ("trace", self.names[0]), ("baseline", self.names[1])),
                         self.json("compare", "runs/a.folded", "--baseline=runs/" + self.names[1]))
        self.assertIn("“trace”", self.ask("functions", status=400)["error"])

    def test_new_changed_and_deleted_files(self):
        self.serve("runs")
        for weight in 5, 66:
            self.write("runs/new.folded", f"main {weight}\n")
            self.assertEqual(self.ask("functions", ("trace", "new.folded"))["total"], weight)
        (self.folder / "runs/new.folded").unlink()
        self.ask("functions", ("trace", "new.folded"), status=404)

    def test_the_recent_ones_stay_within_the_limit(self):
        dice = random.Random(1)
        self.serve("runs", "--memory-limit", "5")  # a small trace counts as 2 MB
        recent = []
        for name in dice.choices(self.names, k=20):
            self.ask("info", ("trace", name))
            recent = [name, *[other for other in recent if other != name]][:2]
            self.assertEqual(self.list_traces(only_open=True), set(recent))

    def test_what_is_not_listed_is_out_of_reach(self):
        self.serve("runs")
        for name in ["../sums.folded", "deep/../../sums.folded", "..\\sums.folded", "", "deep",
                     str(self.folder / "sums.folded"), "/a.folded", ".hidden/d.folded",
                     "package.json", "a.folded/x"]:
            self.ask("functions", ("trace", name), status=404)
            self.ask("compare", ("trace", "a.folded"), ("baseline", name), status=404)

    @unittest.skipIf(target.IS_WINDOWS, "Wine hides links from its programs")
    def test_links_are_not_followed(self):
        (self.folder / "runs/link.folded").symlink_to("../sums.folded")
        (self.folder / "runs/up").symlink_to("..")
        self.serve("runs")
        self.assertEqual(self.list_traces(), set(self.names))
        self.ask("functions", ("trace", "a.folded"))
        (self.folder / "runs/a.folded").unlink()
        (self.folder / "runs/a.folded").symlink_to("../sums.folded")
        for name in "link.folded", "up/sums.folded", "a.folded":
            self.ask("functions", ("trace", name), status=404)


harness.main()
