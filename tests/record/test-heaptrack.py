#!/usr/bin/env python3
"""Records a C++ program with the real heaptrack, and compares with heaptrack_print.

Usage: test-heaptrack.py HOTLOUPE_CLI
"""
import os
import re
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

import harness

RECORD = ["record", "--memory"]
PROGRAM = """\
#include <cstdlib>
#include <string>
#include <unistd.h>
#include <vector>
void *volatile kept;
int main(int argc, char **argv) {
    for (int i = 0; i < 50; i++)
        kept = malloc(1000);
    std::vector<std::string> words;
    for (int i = 0; i < 3000; i++) {
        words.emplace_back(100 + i % 7, 'x');
        free(kept = malloc(64));
    }
    if (argc > 1 && fork() == 0)
        pause();
}
"""
LEAK_LINE = 8


@unittest.skipUnless(shutil.which("heaptrack") and shutil.which("g++"), "heaptrack is missing")
class Heaptrack(harness.CliTest):
    @classmethod
    def setUpClass(cls):
        home = tempfile.TemporaryDirectory()
        cls.addClassCleanup(home.cleanup)
        cls.program = str(Path(home.name, "words"))
        Path(cls.program + ".cpp").write_text(PROGRAM)
        subprocess.run(["g++", "-O2", "-g", cls.program + ".cpp", "-o", cls.program], check=True)

    def ask_heaptrack(self, name, cost):
        subprocess.run(["heaptrack_print", name, "--disable-builtin-suppressions", "-m0", "-F",
                        "stacks", "--flamegraph-cost-type", cost], cwd=self.folder, check=True,
                       capture_output=True)
        return sum(int(line.split()[-1]) for line in self.read("stacks").splitlines())

    def test_it_agrees_with_heaptrack_print(self):
        name = "a b.heaptrack.gz"
        self.run_cli(*RECORD, "-o", name, "--", self.program)
        info = self.json("info", name)
        metrics = {row["name"]: row for row in info["metrics"]}
        self.assertEqual(metrics["allocated"]["samples"], self.ask_heaptrack(name, "allocations"))
        self.assertEqual(metrics["live"]["weight"], self.ask_heaptrack(name, "leaked"))
        self.assertEqual(metrics["peak"]["weight"], self.ask_heaptrack(name, "peak"))
        # heaptrack_print also counts the first block of the file, if it is freed after another.
        self.assertIn(self.ask_heaptrack(name, "temporary") - metrics["temporary"]["samples"],
                      [0, 1])
        self.assertNotIn("cut-short", [note["kind"] for note in info["notes"]])
        top = self.json("lines", name, "--metric", "live")["rows"][0]
        self.assertEqual((top["line"], top["self"]), (LEAK_LINE, 50_000))

    def test_the_command_keeps_its_streams_and_status_and_nothing_is_left(self):
        before = set(self.folder.iterdir())
        result = self.run_cli(*RECORD, "-o", "a.hotloupe", "--env", "WORD=out", "--", "bash", "-c",
                              "read line; echo $line $WORD; echo err >&2; exit 3", input=b"in\n",
                              status=4)
        self.assertEqual(result.stdout, b"in out\n")
        self.assertEqual(re.sub(rb"hotloupe-cli: .*\n", b"", result.stderr), b"err\n")
        self.assertEqual(self.json("info", "a.hotloupe")["exit_status"], 3)
        self.assertEqual(set(self.folder.iterdir()) - before, {self.folder / "a.hotloupe"})

    def test_a_forked_child_does_not_hold_it_up(self):
        with open(self.folder / "log", "wb") as log:
            subprocess.run([harness.CLI, *RECORD, "-o", "a.hotloupe", "--duration", "1s", "--",
                            self.program, "fork"], cwd=self.folder, check=True, timeout=30,
                           stdout=log, stderr=log)
        for path in Path("/proc").glob("[0-9]*/exe"):
            if os.path.realpath(path) == self.program:
                os.kill(int(path.parent.name), signal.SIGKILL)
        self.assertEqual(self.json("lines", "a.hotloupe", "--metric", "live")["rows"][0]["line"],
                         LEAK_LINE)

    def test_a_duration_ends_the_command(self):
        self.run_cli(*RECORD, "-o", "a.hotloupe", "--duration", "500ms", "--", "bash", "-c",
                     "while :; do a+=x; done")
        self.assertGreater(self.json("functions", "a.hotloupe")["rows"][0]["total"], 0)

    def test_what_it_cannot_record(self):
        subprocess.run(["g++", "-static", self.program + ".cpp", "-o", self.folder / "static"],
                       check=True)
        for words, cause in [(["--", "./static"], "linked dynamically"),
                             ([str(os.getpid())], "only for a command")]:
            result = self.run_cli(*RECORD, "-o", "a.hotloupe", *words, status=1)
            self.assertIn(cause, result.stderr.decode())
        result = self.run_cli(*RECORD, "--", self.program, status=1,
                              env=os.environ | {"PATH": str(self.folder)})
        self.assertIn("install heaptrack", result.stderr.decode())
        self.assertEqual(list(self.folder.glob("*hotloupe*")), [])


harness.main()
