#!/usr/bin/env python3
"""V8, speedscope and pprof profiles, and pprof's way back."""
import gzip
import json

import harness
from protobuf import message


def node(number, name, children=(), url="file:///srv/app%20one.js"):
    return {"children": list(children), "id": number, "hitCount": 99,
            "callFrame": {"functionName": name, "url": url, "lineNumber": number}}


V8 = {
    "nodes": [node(1, "(root)", [2, 4], ""), node(2, "", [3]), node(3, "parse"),
              node(4, "(garbage collector)", url="")],
    "samples": [3, 4, 3, 2],
    "timeDeltas": [9000, 3000, -2000, 5000],  # so at 9, 12, 10 and 15 ms
}

SPEEDSCOPE = {
    "profiles": [
        {"samples": [[0, 1], [0]], "weights": [0.5, 2], "unit": "milliseconds", "name": "sampled"},
        {"events": [{"type": "O", "frame": 0, "at": 10}, {"type": "O", "frame": 1, "at": 11},
                    {"type": "C", "frame": 1, "at": 14}],
         "endValue": 20, "unit": "microseconds", "name": "evented"},
    ],
    "shared": {"frames": [{"name": "main"}, {"name": "work", "file": "src/w.py", "line": 3}]},
}


def pprof(*samples):
    """Location 7 is `inner` inlined into `outer`; 8 is a bare address. Strings come last."""
    strings = ["", "objects", "count", "delay", "microseconds", "outer", "inner", "/absent/app"]
    return message(
        *((2, sample) for sample in samples),
        (1, message((1, 1), (2, 2))), (1, message((1, 3), (2, 4))),
        (4, message((1, 7), (2, 1), (4, message((1, 20), (2, 5))), (4, message((1, 10))))),
        (4, message((1, 8), (2, 1), (3, 0x1234))),
        (3, message((1, 1), (2, 0x1000), (5, 7))),
        (5, message((1, 10), (2, 5))), (5, message((1, 20), (3, 6))),
        *((6, text.encode()) for text in strings))


PPROF = pprof(message((1, b"\7\x08"), (2, b"\2\3")), message((1, 8), (2, 1), (2, 0)))


class Formats(harness.CliTest):
    def folded(self, content, *words):
        self.write("trace", json.dumps(content) if isinstance(content, dict) else content)
        return self.text("convert", "trace", "--as", "folded", "-o", "-", *words).splitlines()

    def assert_refused(self, content, cause):
        self.write("bad", json.dumps(content) if isinstance(content, dict) else content)
        self.assert_fails(1, ["info", "bad"], "“bad”", cause)

    def test_v8_samples_last_until_the_next(self):
        self.assertEqual(self.folded(V8), ["(anonymous:3) 2000000", "(anonymous:3);parse 3000000",
                                           "(garbage collector) 3000000"])
        rows = self.json("functions", "trace")["rows"]
        self.assertEqual({row["function"]: row["module"] for row in rows}["parse"], "app one.js")

    def test_v8_faults(self):
        self.assert_refused(V8 | {"samples": [3, 4, 3, 5]}, "does not hold")
        self.assert_refused(V8 | {"timeDeltas": [1]}, "differ in length")
        self.assert_refused(V8 | {"nodes": [node(3, "a", [4]), node(4, "b", [3])]}, "own ancestor")
        self.assert_refused({"nodes": [{"id": 1}], "edges": []}, "not a profile")
        self.assert_refused(json.dumps(V8)[:-9], "ends too soon")

    def test_speedscope_profiles_are_threads_of_one_metric(self):
        self.assertEqual(self.folded(SPEEDSCOPE), ["main 2007000", "main;work 503000"])
        self.assertEqual(self.folded(SPEEDSCOPE, "--thread", "evented"),
                         ["main 7000", "main;work 3000"])

    def test_speedscope_faults(self):
        def with_profile(**members):
            return SPEEDSCOPE | {"profiles": [members]}
        self.assert_refused(with_profile(samples=[[2]], weights=[1]), "does not hold")
        self.assert_refused(with_profile(samples=[[0]], weights=[]), "differ in length")
        self.assert_refused(with_profile(samples=[[0]], weights=[None]), "no number")
        self.assert_refused(with_profile(events=[{"type": "O", "frame": 0}]), "no time")

    def test_spelling_of_json_changes_nothing(self):
        for profile in V8, SPEEDSCOPE:
            pretty = json.dumps({"note": "x" * 70000} | profile, indent=2, sort_keys=False)
            for text in (pretty.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
                         json.dumps(profile, sort_keys=True).encode("utf-16")):
                self.assertEqual(self.folded(text), self.folded(profile))

    def test_pprof_prefers_its_last_type(self):
        self.assertEqual(self.folded(gzip.compress(PPROF)), ["[app];outer;inner 3000"])
        self.assertEqual(self.folded(PPROF, "--metric", "objects", "--no-inlines"),
                         ["[app] 1", "[app];outer 2"])

    def test_pprof_faults(self):
        self.assert_refused(pprof(message((1, 9), (2, b"\1\1"))), "does not hold")
        self.assert_refused(pprof(message((1, 8), (2, 1))), "one value for each")
        self.assert_refused(PPROF[:-3], "cut short")

    def test_pprof_reads_back(self):
        for trace, words in [("script.txt", []), ("script.txt", ["--metric", "page-faults"]),
                             ("script.txt", ["--count", "--pid", "10"]), ("sums.folded", [])]:
            self.run_cli("convert", trace, "-o", "out.pb.gz", *words)
            for view in (["functions"], ["flame-graph"], ["timeline"]):
                self.assertEqual(self.json(*view, "out.pb.gz"), self.json(*view, trace, *words))

    def test_mutations_never_crash(self):
        self.assert_mutants_never_crash(
            (json.dumps(V8).encode(), json.dumps(SPEEDSCOPE).encode(), PPROF),
            b"0129-[]\1\7\x7f\xff")


if __name__ == "__main__":
    harness.main()
