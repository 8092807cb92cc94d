#!/usr/bin/env python3
"""GPU scopes through a real driver must lie within the CPU's scopes that wait for them.

Usage: test-gpu.py HOTLOUPE_CLI PROGRAM
"""
import os
import sys
from pathlib import Path

import harness
import target
from harness import MS, CliTest

PROGRAM = Path(sys.argv.pop(2)).resolve()
SKIPPED = 77


class Driver(CliTest):
    def check(self, *words):
        result = target.run(PROGRAM, *words, cwd=self.folder, capture_output=True, timeout=200,
                            env=os.environ | {"HOTLOUPE_PROBE_OUTPUT": "gpu.hlprobe"})
        if result.returncode == SKIPPED:
            self.skipTest("there is no such driver")
        self.assertEqual(result.returncode, 0, result.stderr)
        rows = self.json("markers", "gpu.hlprobe", "--limit", "0")["rows"]
        waits, fills = ([row for row in rows if row["name"] == name] for name in ("wait", "fill"))
        self.assertEqual(len(fills), 20)
        for wait, fill in zip(waits, fills):
            self.assertGreater(fill["duration"], 0)
            self.assertGreater(fill["start"], wait["start"] - MS)
            self.assertLess(fill["start"] + fill["duration"], wait["start"] + wait["duration"] + MS)

    def test_the_first_form(self):
        self.check()

    def test_the_second_form(self):
        self.check("second")


harness.main()
