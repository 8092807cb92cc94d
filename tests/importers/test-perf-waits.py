#!/usr/bin/env python3
"""Records a program that sleeps and fights over a lock. The waits of those two functions are held
against the switches that `perf script` lists between the program's own readings of the clock.

Usage: test-perf-waits.py HOTLOUPE_CLI WAITER
"""
import collections
import pathlib
import re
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
        # The larger buffer holds everything, however late perf gets to run.
        for buffer in (["-m", "4M"], []):
            done = self.perf("record", "-q", "-N", "-o", "perf.data", "-k", "mono", *buffer,
                             *options, WAITER)
            if done.returncode == 0:
                return [(name, *map(int, numbers))
                        for name, *numbers in map(str.split, done.stdout.splitlines())]
        self.skipTest(f"perf may not record this: {done.stderr}")

    def perf(self, *words):
        return subprocess.run(["perf", *words], cwd=self.folder, capture_output=True, text=True)

    def list_stretches(self):
        """The kind, thread, end and length of each wait, and of the running up to each sample."""
        script = self.perf("script", "-i", "perf.data", "--ns", "--show-switch-events",
                           "-F", "tid,time,event").stdout
        last = {}
        running = collections.Counter()
        for tid, time, what in re.findall(r"^ *(\d+) +([\d.]+): +(.*SWITCH.*?|cpu-clock:) *$",
                                          script, re.MULTILINE):
            tid, time = int(tid), int(time.replace(".", ""))
            since, before = last.get(tid, (time, ""))
            last[tid] = time, what
            if "OUT" in before:
                yield "ready" if "preempt" in before else "blocked", tid, time, time - since
                continue
            running[tid] += time - since
            if what == "cpu-clock:":
                yield "running", tid, time, running.pop(tid)
        for tid, length in running.items():
            yield "unsampled", tid, None, length

    def assert_waits(self, calls):
        """Blocking happens inside the function. The rest may be just before it or after it."""
        stretches = list(self.list_stretches())
        totals = {metric: {row["function"]: row["total"] for row in
                           self.json("functions", "perf.data", "--metric", metric)["rows"]}
                  for metric in ("wait", "wall")}
        for function in "nap", "take_lock":
            within = collections.Counter()
            for kind, tid, time, length in stretches:
                if any(name == function and thread == tid and (not time or start <= time <= end)
                       for name, thread, start, end in calls):
                    within[kind] += length
            wait, wall = totals["wait"][function], totals["wall"][function]
            self.assertTrue(0 < within["blocked"] <= wait <= within["blocked"] + within["ready"],
                            (function, wait, within))
            self.assertTrue(0 <= wall - wait <= within["running"] + within["unsampled"],
                            (function, wall - wait, within))

    def list_notes(self):
        return [note["kind"] for note in self.json("info", "perf.data")["notes"]]

    def test_waits_are_the_programs_own(self):
        calls = self.record("--switch-events", "-e", "cpu-clock", "-e", STACKS)
        self.assert_waits(calls)
        self.assertFalse({"unpaired-switches", "partial-waits"} & set(self.list_notes()))
        waits = {row["tid"]: row["total"]
                 for row in self.json("timeline", "perf.data", "--metric", "wait")["rows"]}
        rows = self.json("timeline", "perf.data", "--metric", "wall")["rows"]
        self.assertEqual(len(rows), 3)
        for row in rows:
            self.assertEqual(row["ready"] + row["blocked"], waits[row["tid"]])
            self.assertEqual(row["running"] + row["ready"] + row["blocked"], row["total"])

    def test_stacks_from_the_tracepoint(self):
        calls = self.record("--switch-events", "--call-graph", "dwarf,4096",
                            "-e", "sched:sched_switch", "-e", "sched:sched_waking")
        self.assert_waits(calls)
        rows = self.json("pivot", "perf.data", "--metric", "wait", "--by", "label:wait-reason")
        self.assertIn("Sleeping", [row["label:wait-reason"] for row in rows["rows"]])

    def test_half_a_recording_is_explained(self):
        for options in (["--switch-events", "-e", "cpu-clock"], ["-e", STACKS]):
            self.record(*options)
            self.assertIn("partial-waits", self.list_notes())


main()
