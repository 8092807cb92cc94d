#!/usr/bin/env python3
"""Which frames of a trace are functions, and which of those are the same function."""
import struct

import harness
from importing import ImportTest, event, evented, firefox, pprof, speedscope

WRAPPERS = ["Process64 shop (12) Args: -v", "(Non-Activities)", "Threads", "Thread (34)"]
DOTNET = [*WRAPPERS, "shop!Main()", "native!CPU_TIME", "CPU_TIME", "UNMANAGED_CODE_TIME"]
DOTNET_EVENTS = [*((1, frame, 0) for frame in range(5)), (1, 6, 0), (0, 6, 3),
                 (1, 5, 3), (1, 7, 3), (0, 7, 10), *((0, frame, 10) for frame in range(5, -1, -1))]

MAPS = b"""build=/absent
00001000-00002000 r-xp 00000000 08:01 7    $build/my app
00002000-00003000 rw-p 00001000 08:01 7    /absent/data
00003000-00004000 r-xp 00000000 08:01 8    /absent/libc.so (deleted)
  00004000-00005000: /absent/libm.so
"""


def gperftools(stacks, form="<Q"):
    words = [0, 3, 0, 250, 0]
    for count, *addresses in stacks:
        words += [count, len(addresses), *addresses]
    return struct.pack(f"{form[0]}{len(words) + 3}{form[1]}", *words, 0, 1, 0) + MAPS


class NoFunctions(ImportTest):
    def test_dotnet_trace_as_speedscope(self):
        for others in {"exporter": "Microsoft.Diagnostics.Tracing.TraceEvent@3.1"}, {}:
            self.load(speedscope(DOTNET, evented(DOTNET_EVENTS), **others))
            self.assertEqual(self.stacks("--pid", "12", "--tid", "34"),
                             {"shop!Main()": 3000, "shop!Main();native!CPU_TIME": 7000})
            self.assertEqual(self.stacks("--metric", "CPU_TIME"), {"shop!Main()": 3000})

    def test_dotnet_trace_as_sampled_speedscope(self):
        self.load(speedscope(DOTNET, {"samples": [[3, 4, 6], [3, 7]], "weights": [2, 5]}))
        self.assertEqual(self.stacks(), {"shop!Main()": 2, "[no stack]": 5})

    def test_dotnet_trace_as_trace_events(self):
        frames = [{"category": name.rpartition("!")[0], "name": name.rpartition("!")[2]}
                  for name in DOTNET]
        self.load({"traceEvents": [
            event("EB"[opens], frames[frame]["name"], time, cat="sampleEvent", sf=frame)
            for opens, frame, time in DOTNET_EVENTS], "stackFrames": dict(enumerate(frames))})
        self.assertEqual(self.stacks("--process", "shop"),
                         {"Main()": 3000, "Main();CPU_TIME": 7000})
        self.assertEqual(self.stacks("--during", "UNMANAGED_CODE_TIME"), {"Main();CPU_TIME": 7000})

    def test_dotnet_trace_as_folded_stacks(self):
        self.load("shop!Main();CPU_TIME 3\nmain;CPU_TIME 4\n")
        self.assertEqual(self.stacks(), {"shop!Main()": 3, "main;CPU_TIME": 4})

    def test_functions_with_such_names_stay(self):
        profile = {"samples": [[0, 1]], "weights": [2]}
        for content in (speedscope(["Threads", "CPU_TIME", "save!"], profile),
                        speedscope(["Threads", "CPU_TIME", "a!b"], profile, exporter="other"),
                        [event("X", name, 0, dur=0.002) for name in ("Threads", "CPU_TIME")]):
            self.assertEqual(self.load(content).stacks(), {"Threads;CPU_TIME": 2})

    def test_pprof_drops_frames(self):
        for stack, expected in [
            ("main malloc sbrk", "main"), ("main a+malloc+b c", "main;a"),
            ("main malloc a malloc b", "main"), ("malloc a malloc", "malloc;a"),
            ("main xmalloc malloc2", "main;xmalloc;malloc2"), ("main tc_new(int)", "main"),
            ("main .malloc", "main"), ("main tc_kept a", "main;tc_kept;a"),
            ("main f::operator()(int)", "main"),
        ]:
            with self.subTest(stack):
                self.load(pprof([("n", "count")], [(stack.split(), [1])],
                                drop=r"malloc|tc_[a-z]*|f::operator\(\)", keep="tc_kept"))
                self.assertEqual(self.stacks(), {expected: 1})

    def test_bad_patterns_of_pprof_drop_nothing(self):
        name = "a" * 60 + "-"
        for pattern in "(", "(a|aa)*":
            self.load(pprof([("n", "count")], [(["main", name], [1])], drop=pattern))
            self.assertEqual(self.stacks(), {"main;" + name: 1})
            self.assertEqual(self.notes(), ["damaged"])

    def test_gperftools_of_every_machine(self):
        for form in "<Q", ">Q", "<I", ">I":
            self.load(gperftools([(3, 0x4010, 0x3020, 0x4010, 0x1030),
                                  (1, 0x1010, 0x3020, 0x3040), (2, 0x2010, 0x3020)], form))
            self.assertEqual(self.stacks(), {"[my app];[libm.so]": 750_000, "[unknown]": 500_000,
                                             "[libc.so];[my app]": 250_000})
            self.assertEqual(self.metrics(), {"cpu": 1_500_000, "samples": 6})

    def test_gperftools_cut_short(self):
        whole = gperftools([(3, 0x1010), (1, 0x1020)])
        self.assertEqual(self.load(whole[:80]).metrics()["samples"], 3)
        self.assertIn("cut-short", self.notes())
        self.assert_fails(1, ["info", self.write("bad", whole[:50])], "cut short")
        self.assert_mutants_never_crash([whole], b"\0\1\3\x7f\xff\n-")


class Namesakes(ImportTest):
    def assert_rows(self, content, weights):
        rows = self.load(content).ask("functions")["rows"]
        self.assertEqual(sorted(row["self"] for row in rows), weights)
        self.assertEqual(sorted(self.stacks().values()), weights)

    def test_pprof(self):
        self.assert_rows(pprof([("n", "count")], [(["f@a.c@1"], [1]), (["f@a.c@9"], [2]),
                                                  (["f@b.c@1"], [4])]), [1, 2, 4])

    def test_speedscope(self):
        profile = {"samples": [[0], [1]], "weights": [1, 2]}
        frames = [{"name": "f", "file": "a", "line": line} for line in (3, 9)]
        self.assert_rows(speedscope(frames, profile, exporter="py-spy@0.4"), [3])
        self.assert_rows(speedscope(frames, profile, exporter="pyinstrument"), [1, 2])
        self.assert_rows(speedscope([frame | {"col": 5} for frame in frames], profile), [1, 2])

    def test_firefox(self):
        self.assert_rows(firefox(["f", "f", "f"], {"stack": [0, 1, 2], "weight": [1, 2, 4]},
                                 {"fileName": [0] * 3, "lineNumber": [3, 9, 9],
                                  "columnNumber": [1, 1, 7]}), [1, 2, 4])

    def test_gecko(self):
        def table(columns, rows):
            return {"schema": {column: i for i, column in enumerate(columns)}, "data": rows}
        names = ["f (a.js:3:1)", "f (a.js:9:1)", "g (in x) (g.c:3)", "g (in x) (g.c:4)"]
        self.assert_rows({"meta": {"version": 30}, "threads": [{
            "stringTable": names, "frameTable": table(["location"], [[i] for i in range(4)]),
            "stackTable": table(["frame", "prefix"], [[i, None] for i in range(4)]),
            "samples": table(["stack", "time"], [[i, i] for i in range(4)])}]}, [1, 1, 2])

    def test_hermes(self):
        frames = [{"name": f"f(a.js:{line}:2)", "line": str(line), "column": "2",
                   "funcLine": str(first), "funcColumn": "1"}
                  for line, first in ((4, 3), (5, 3), (9, 8))]
        self.assert_rows({"traceEvents": [], "stackFrames": dict(enumerate(frames)),
                          "samples": [{"ts": i, "sf": i} for i in range(3)]}, [1, 2])

    def test_v8(self):
        nodes = [{"id": i, "hitCount": 2**i, "callFrame": {
            "functionName": name, "url": "a.js", "lineNumber": line, "columnNumber": column}}
            for i, (name, line, column) in enumerate([("f", 0, 0), ("f", 1, 0), ("", 2, 0),
                                                      ("", 2, 9), ("f", 0, 0)])]
        self.assert_rows({"nodes": nodes}, [2, 4, 8, 17])


if __name__ == "__main__":
    harness.main()
