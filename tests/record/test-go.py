#!/usr/bin/env python3
"""A Go program, with and without -trimpath, through `record` and through its own pprof file. Lines
and names are compared with those of Go's own tools.

Usage: test-go.py HOTLOUPE_CLI
"""
import collections
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import CliTest, main

# Go's library has a folder `internal` too. stir() is both inlined and called through a variable.
FILES = {"go.mod": "// A mill.\nmodule example.com/mill\n\ngo 1.18\n",
         "internal/grind/grind.go": """\
package grind

func stir(sum, i int) int { return sum + sum%i + 1 }

var Stir = stir

//go:noinline
func Crunch(rounds int) (sum int) {
    for i := 1; i < rounds; i++ {
        sum = stir(sum, i)
    }
    return Stir(sum, 3)
}
""", "main.go": """\
package main

import ("container/list"; "math/rand"; "os"; "runtime/pprof"; "sort"; "time")
import "example.com/mill/internal/grind"

func repeat(work func()) {
    for start := time.Now(); time.Since(start) < 400*time.Millisecond; { work() }
}

func main() {
    if len(os.Args) > 1 {
        file, _ := os.Create(os.Args[1])
        pprof.StartCPUProfile(file)
        defer pprof.StopCPUProfile()
    }
    repeat(func() { grind.Crunch(300000) })
    repeat(func() { sort.Ints(rand.Perm(20000)) })
    repeat(func() { for all := list.New(); all.Len() < 100000; { all.PushBack(nil) } })
}
"""}
MAY_RECORD = shutil.which("perf") and not subprocess.run(
    ["perf", "record", "-B", "--no-bpf-event", "-o", "/dev/null", "true"],
    capture_output=True).returncode


@unittest.skipUnless(shutil.which("go"), "Go is not installed")
class Plain(CliTest):
    flags = []

    @classmethod
    def go(cls, *words):
        return subprocess.run(["go", *words], cwd=cls.project, check=True, text=True,
                              env=os.environ | {"GOPROXY": "off", "GOTOOLCHAIN": "local",
                                                "CGO_ENABLED": "0", "GOFLAGS": "-buildvcs=false"},
                              stdout=subprocess.PIPE).stdout

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.project = Path(folder.name).resolve()
        for name, text in FILES.items():
            (cls.project / name).parent.mkdir(parents=True, exist_ok=True)
            (cls.project / name).write_text(text)
        cls.program = cls.project / "bin/mill"
        cls.go("build", *cls.flags, "-o", cls.program, ".")

    def rows(self, view, trace, *words):
        return self.json(view, trace, "--limit", "0", *words)["rows"]

    def assert_reaches_lines(self, trace):
        lines = [row for row in self.rows("lines", trace) if row["file"]]
        self.assertEqual({row["file"] for row in lines},
                         {str(self.project / name) for name in FILES if name != "go.mod"})
        self.assertIn("sort.Ints", next(row["text"] for row in lines if row["line"] == 17))
        self.assertIn(str(self.project / "main.go"),
                      [row["file"] for row in self.rows("summary", trace)])
        source = self.rows("source", trace, "--function", "example.com/mill/internal/grind.Crunch")
        hottest = max(source, key=lambda row: row["total"])
        self.assertIn(hottest["text"].strip(),
                      ["for i := 1; i < rounds; i++ {", "sum = stir(sum, i)"])

    def test_its_pprof_file(self):
        subprocess.run([self.program, "cpu.pprof"], cwd=self.folder, check=True)
        self.assert_reaches_lines("cpu.pprof")
        report = self.go("tool", "pprof", "-top", "-lines", "-unit=ms", "-nodefraction=0",
                         self.folder / "cpu.pprof")
        theirs = collections.Counter()
        for total, line in re.findall(r"([\d.]+)ms +\S+ +\S+ \S*/grind.go:(\d+)", report):
            theirs[int(line)] += round(float(total) * 1e6)
        self.assertIn(3, theirs)
        self.assertEqual({row["line"]: row["total"] for row in self.rows("lines", "cpu.pprof")
                          if (row["file"] or "").endswith("grind.go")}, theirs)

    @unittest.skipUnless(MAY_RECORD, "perf may not record here")
    def test_a_recording(self):
        self.run_cli("record", "-o", "t.hotloupe", "--", self.program)
        self.assert_reaches_lines("t.hotloupe")
        rows = self.rows("functions", "t.hotloupe")
        totals = collections.Counter({row["function"]: row["total"] for row in rows})
        self.assertGreater(totals["example.com/mill/internal/grind.stir"], 0)
        self.assertGreater(totals["runtime.systemstack"], 0)
        self.assertGreater(totals["runtime.goexit"], totals["main.main"] - 1)
        self.assertLess(totals["[cut stack]"], 0.01 * sum(row["self"] for row in rows))
        self.assertEqual([name for name in totals
                          if name.endswith(".abi0") or name in ("runtime", "example")], [])

        name = "example.com/mill/internal/grind.Crunch"
        listing = self.go("tool", "objdump", "-s", f"^{re.escape(name)}$", self.program)
        theirs = {int(address, 16): int(line)
                  for line, address in re.findall(r"grind.go:(\d+)\s+(0x\w+)", listing)}
        ours = {int(row["address"], 16): row["line"]
                for row in self.rows("assembly", "t.hotloupe", "--function", name)}
        self.assertEqual(ours, {address: 10 if line == 3 else line  # the line of the call
                                for address, line in theirs.items()})


class Trimmed(Plain):
    flags = ["-trimpath"]

    def test_without_its_module_a_file_keeps_its_name(self):
        moved = shutil.copy(self.program, self.folder)
        subprocess.run([moved, "cpu.pprof"], cwd=self.folder, check=True)
        self.write("go.mod", "module example.com/mil\n")
        self.write("main.go", "")
        self.assertEqual({row["file"] for row in self.rows("lines", "cpu.pprof") if row["file"]},
                         {f"example.com/mill/{name}" for name in FILES if name != "go.mod"})


main()
