#!/usr/bin/env python3
"""The forms of V8's profiles, and the lines on which their samples fall."""
import json
import random

import harness
from importing import ImportTest, event

MS = harness.MS


def old_node(number, name, hits, *children, **others):
    return {"children": list(children), "functionName": name, "url": "", "lineNumber": 1,
            "hitCount": hits, "id": number} | others


HEAD = old_node(1, "(root)", 0, old_node(2, "run", 1, old_node(3, "hash", 2)),
                old_node(4, "log", 1))


class V8(ImportTest):
    def node(self, **others):
        """A function that is defined on the first of nine lines."""
        self.write("app.js", "function f() {\n" + "  work();\n" * 7 + "}\n")
        return {"id": 1, "callFrame": {"functionName": "f", "lineNumber": 0, "columnNumber": 10,
                                       "url": (self.folder / "app.js").as_uri()}} | others

    def lines(self, *words):
        rows = self.ask("source", "--function", "f", "--count", *words)["rows"]
        return {row["line"]: row["total"] for row in rows if row["total"]}

    def chunks(self, *contents):
        return [event("P", "Profile", 0, id=1, args={"data": {"startTime": 0}}),
                *(event("P", "ProfileChunk", 0, id=1, args={"data": data}) for data in contents)]

    def test_a_tree_under_head(self):
        profile = {"head": HEAD, "startTime": 7, "endTime": 7.008}
        even = {"log": 2 * MS, "run": 2 * MS, "run;hash": 4 * MS}
        self.assertEqual(self.load(profile).stacks(), even)
        self.assertEqual(self.ask("info")["duration"], 0)
        profile["samples"] = [3, 2, 3, 4]
        self.assertEqual(self.load(profile).stacks(), even)
        profile["timestamps"] = [7_000_000, 7_001_000, 7_005_000, 7_009_000]
        trace = [event("I", "CpuProfile", 0, args={"data": {"cpuProfile": profile}})]
        for content in profile, trace:
            self.assertEqual(self.load(content).stacks(),
                             {"log": 3 * MS, "run": 4 * MS, "run;hash": 5 * MS})

    def test_hits_without_ids_or_times_are_counted(self):
        self.load(json.dumps({"head": HEAD}).replace('"id"', '"callUID"'))
        self.assertEqual(self.stacks(), {"log": 1, "run": 1, "run;hash": 2})

    def test_any_number_of_hits(self):
        self.load({"head": old_node(1, "a", 4_000_000_001, old_node(2, "b", 1))})
        self.assertEqual(self.stacks(), {"a": 4_000_000_001, "a;b": 1})

    def test_a_deep_tree(self):
        depth = 50_000
        self.load('{"head":' + '{"functionName":"f","children":[' * depth
                  + '{"functionName":"g","hitCount":3}' + "]}" * depth + "}")
        self.assertEqual(self.weigh("total"), {"f": 3, "g": 3})

    def test_deltas_given_twice(self):
        inner = {"nodes": [self.node()], "samples": [1, 1], "timeDeltas": [0, 5]}
        for data in ({"cpuProfile": inner, "timeDeltas": [0, 5]},
                     {"timeDeltas": [0, 5], "cpuProfile": inner}, {"cpuProfile": inner}):
            self.assertEqual(self.load(self.chunks(data)).stacks(), {"f": 10_000})

    def test_random_ticks_fall_on_their_lines(self):
        for seed in range(5):
            dice = random.Random(seed)
            ticks = {line: dice.randint(1, 200) for line in dice.sample(range(2, 9), 4)}
            count = sum(ticks.values())
            node = self.node(hitCount=count, positionTicks=[{"line": line, "ticks": number}
                                                            for line, number in ticks.items()])
            self.assertEqual(self.load({"nodes": [node]}).lines(), ticks)
            self.load({"nodes": [node], "samples": [1] * count, "timeDeltas": [1000] * count})
            self.assertEqual(self.lines(), ticks)
            half = self.lines("--to", f"{count // 2}ms")
            for line, number in ticks.items():
                self.assertAlmostEqual(half.get(line, 0), number / 2, delta=6)

    def test_a_caller_has_no_line(self):
        callee = {"id": 2, "hitCount": 5, "callFrame": {"functionName": "g"}}
        self.load({"nodes": [self.node(children=[2], hitCount=1,
                                       positionTicks=[{"line": 3, "ticks": 1}]), callee]})
        self.assertEqual({line: count for line, count in self.lines().items() if line}, {3: 1})

    def test_the_lines_of_chunks(self):
        self.load(self.chunks(
            {"cpuProfile": {"nodes": [self.node()], "samples": [1]}, "timeDeltas": [1]},
            {"cpuProfile": {"samples": [1, 1, 1]}, "lines": [4, 6, 4], "timeDeltas": [1, 1, 1]}))
        self.assertEqual({line: count for line, count in self.lines().items() if line},
                         {4: 2, 6: 1})

    def test_mutations_never_crash(self):
        node = self.node(hitCount=2, positionTicks=[{"line": 3, "ticks": 1}])
        self.assert_mutants_never_crash(
            (json.dumps({"head": HEAD, "samples": [3], "timestamps": [5]}).encode(),
             json.dumps({"nodes": [node], "startTime": 1, "endTime": 9}).encode()), b"0129-[]{}e")


if __name__ == "__main__":
    harness.main()
