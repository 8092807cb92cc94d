#!/usr/bin/env python3
"""Records planted.c as it is and slowed down, saves the runs, and compares them.

Usage: test-recorded.py HOTLOUPE_CLI
"""
import shutil
import subprocess
from pathlib import Path

from harness import CliTest, main
from tables import list_tables

PERIOD_NS = 250_000


class Recorded(CliTest):
    def record(self, output, *arguments):
        done = subprocess.run(["perf", "record", "-q", "-N", "--no-bpf-event", "-e", "cpu-clock:u",
                               "-c", str(PERIOD_NS), "-g", "-o", output, "./planted",
                               *arguments],
                              cwd=self.folder, capture_output=True, text=True, timeout=60)
        if done.returncode:
            self.skipTest(f"perf may not record here: {done.stderr}")

    def count(self, trace, function):
        """How many samples perf itself finds in the function."""
        script = subprocess.check_output(["perf", "script", "-i", trace, "-G", "-F", "ip,sym"],
                                         cwd=self.folder, text=True)
        return script.split().count(function)

    def build(self, *flags):
        if not shutil.which("perf") or not shutil.which("gcc"):
            self.skipTest("needs perf and gcc")
        shutil.copy(Path(__file__).parent / "program/planted.c", self.folder)
        subprocess.run(["gcc", "-O1", "-g", "-fno-omit-frame-pointer", *flags, "-o", "planted",
                        "planted.c"], cwd=self.folder, check=True)

    def test_a_saved_run_outlives_its_binary_and_shows_a_planted_slowdown(self):
        self.build()
        self.record("old.data")
        before = self.count("old.data", "lay_out")
        views = [["functions"], ["loops"]]
        tables = list_tables(self.text, "old.data", views, ["source", "assembly"])
        self.assertTrue(tables["assembly"]["rows"] and tables["loops"]["rows"])
        self.assertIn("SPEND(ms, 5)", "".join(row["text"] for row in tables["source"]["rows"]))
        saving = self.run_cli("convert", "old.data", "--with-source", "-o", "old.hotloupe")
        self.assertIn(b"planted.c", saving.stderr)
        self.run_cli("convert", "old.data", "--no-code", "-o", "names.hotloupe")

        self.build("-falign-functions=256")
        self.record("new.data", "slower")
        (self.folder / "planted.c").unlink()
        self.assertEqual(list_tables(self.text, "old.hotloupe", views, ["source", "assembly"]),
                         tables)
        self.assertEqual(self.json("functions", "names.hotloupe", "--no-symbols"),
                         tables["functions"])
        self.assertFalse(self.json("assembly", "names.hotloupe", "--function", "lay_out")["rows"])

        first = self.json("compare", "new.data", "--baseline", "old.hotloupe")["rows"][0]
        self.assertEqual((first["function"], first["significant"]), ("lay_out", True))
        after = self.count("new.data", "lay_out")
        self.assertEqual((first["before"], first["after"]), (before * PERIOD_NS, after * PERIOD_NS))
        self.assertAlmostEqual(first["relative"], after / before - 1, places=3)
        self.run_cli("compare", "new.data", "--baseline", "old.hotloupe", "--fail-above", "5",
                     status=3)
        self.assertIn(b"Names are missing in old.data",
                      self.run_cli("compare", "new.data", "--baseline", "old.data").stderr)


main()
