#!/usr/bin/env python3
"""Records a program that sleeps and fights over a lock, and holds its waits against its own clock.

Usage: test-perf-waits.py HOTLOUPE_CLI WAITER
"""
import json

import pathlib
import shutil
import subprocess
import sys

from harness import CliTest, main

WAITER = pathlib.Path(sys.argv.pop(2)).resolve()
STACKS = "context-switches/period=1,call-graph=dwarf,stack-size=4096/"


class Waits(CliTest):
    def record(self, *options):
        if not shutil.which("perf"):
            self.skipTest("perf is not installed")
        done = subprocess.run(["perf", "record", "-q", "-N", "-o", "perf.data", *options, WAITER],
                              cwd=self.folder, capture_output=True, text=True, timeout=60)
        if done.returncode:
            self.skipTest(f"perf may not record this: {done.stderr}")
        return json.loads(done.stdout)

    def assert_waits(self, clocked, metric):
        rows = self.json("functions", "perf.data", "--metric", metric)["rows"]
        totals = {row["function"]: row["total"] for row in rows}
        for function, time in clocked.items():
            self.assertAlmostEqual(totals[function], time, delta=0.05 * time, msg=function)

    def list_notes(self):
        return [note["kind"] for note in self.json("info", "perf.data")["notes"]]

    def test_waits_are_the_programs_own(self):
        clocked = self.record("--switch-events", "-e", "cpu-clock", "-e", STACKS)
        self.assert_waits(clocked, "wait")
        self.assert_waits(clocked, "wall")
        self.assertFalse({"unpaired-switches", "partial-waits"} & set(self.list_notes()))
        waits = {row["tid"]: row["total"]
                 for row in self.json("timeline", "perf.data", "--metric", "wait")["rows"]}
        rows = self.json("timeline", "perf.data", "--metric", "wall")["rows"]
        self.assertEqual(len(rows), 3)
        for row in rows:
            self.assertEqual(row["ready"] + row["blocked"], waits[row["tid"]])
            self.assertEqual(row["running"] + row["ready"] + row["blocked"], row["total"])

    def test_stacks_from_the_tracepoint(self):
        clocked = self.record("--switch-events", "--call-graph", "dwarf,4096",
                              "-e", "sched:sched_switch", "-e", "sched:sched_waking")
        self.assert_waits(clocked, "wait")

    def test_half_a_recording_is_explained(self):
        for options in (["--switch-events", "-e", "cpu-clock"], ["-e", STACKS]):
            self.record(*options)
            self.assertIn("partial-waits", self.list_notes())


main()
