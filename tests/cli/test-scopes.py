#!/usr/bin/env python3
"""Trace-event files and microprofile dumps, and the step --during."""
import collections
import json
import random
import re

import harness

DUMP = """<html><script>
function MakeTimes(scale, ts) { return ts; }
</script><script>
var DumpHost = 'game';
var AggregateInfo = {'Frames':60, 'Time':499.2};
var GroupInfo = Array(2);
GroupInfo[0] = MakeGroup(0, "Logic", 0, 2, 0, 1.4, 0.02, 0.03, '#3355ee');
GroupInfo[1] = MakeGroup(1, "Render", 0, 1, 1, 1.4, 0.02, 0.03, '#3355ee');
TimerInfo[0] = MakeTimer(0, "tick", 0, '#3355ee','#192a77', 0.1, 55, 1.4,
\t[0,],[0,],[0,]);
TimerInfo[1] = MakeTimer(1, "load", 0, '#3355ee','#192a77', 0.1, 55, 1.4,
\t[0,],[0,],[0,]);
TimerInfo[2] = MakeTimer(2, "shadows", 1, '#3355ee','#192a77', 0.1, 55, 1.4,
\t[0,],[0,],[0,]);
var ThreadNames = ['GPU','Main',];
var ThreadIds = [0,0x7f0908c9b440,];
var MetaNames = ['Triangles',];
var CounterInfo = [MakeCounter(0, -1, -1, 1, 0, 'memory', 0, 0, 0, '0', 0, '0', 0, 0.0, 1.0, []),
MakeCounter(1, 0, -1, -1, 1, 'heap', 105, 100, 109, '105', 0, '0', 1, 0.0, 1.0, [0,9,5,]),
];
var Frames = Array(2);
var tt0 = [
[1,4,0,],
[0,1,1,3,0xd,10,],
];
var ts0 = [
MakeTimesExtra(2.000000e-03,1.000000e-03,tt0[0],[0x3e8,9999,2000,]),
MakeTimes(1.000000e-03,[1000,2000,6000,0,0,0,]),
];
var ti0 = [
[2,2,2,],
[0,0,1,0,0,0,],
];
var tl0 = [
[],
["say "hi", ]); </script>",],
];
Frames[0] = MakeFrame(0, 0.000000, 10.000000, 0.0, 0.0, ts0, tt0, ti0, tl0);
var tt1 = [
[],
[0,0,],
];
var ts1 = [
MakeTimesExtra(2.000000e-03,1.000000e-03,tt1[0],[]),
MakeTimes(1.000000e-03,[13000,29000,]),
];
var ti1 = [
[],
[1,0,],
];
var tl1 = [
[],
[],
];
Frames[1] = MakeFrame(0, 10.000000, 30.000000, 0.0, 0.0, ts1, tt1, ti1, tl1);
var CSwitchThreadInOutCpu = [
0x63,0x7f0908c9b440,0,0x7f0908c9b440,0x63,0,];
var CSwitchTime = [
7.000000,11.500000,];
var Canvas = document.getElementById('DetailedView');
</script></html>
"""


def event(phase, name, time, **others):
    return {"ph": phase, "name": name, "ts": time, "pid": 1, "tid": 2} | others


def chunk(nodes, samples):
    profile = {"nodes": [{"id": number, "callFrame": {"functionName": name}, "parent": parent}
                         for number, name, parent in nodes], "samples": samples}
    return event("P", "ProfileChunk", 0, id="0x1", tid=9,
                 args={"data": {"cpuProfile": profile, "timeDeltas": [10] * len(samples)}})


EVENTS = [
    event("M", "thread_name", 0, args={"name": "main"}),
    event("E", "", 150, args={"result": [1, 2]}),
    event("B", "run", 100, cat="disabled-by-default-loop,other", args={"data": {"url": "a"}}),
    event("X", "parse", "110.5", dur=9.5),
    event("b", "fetch", 105, cat="net", id="0x7"),
    event("e", "fetch", 140, cat="net", id="0x7", tid=3),
    event("C", "heap", 100, args={"used": 5, "free": 7}),
    event("i", "paint", 130, pid="GPU", tid="queue"),
    event("s", "flow", 131),
    event("P", "Profile", 100, id="0x1", args={"data": {"startTime": 100}}),
    chunk([(1, "(root)", None), (2, "f", 1)], [2, 2]),
    chunk([(4, "g", 3)], [4, 2]),
]


class Scopes(harness.CliTest):
    def folded(self, name, *words):
        return self.text("convert", name, "--as", "folded", "-o", "-", *words).splitlines()

    def list_markers(self, name):
        return [(row["name"], row["thread"], row["start"], row["duration"], row["fields"])
                for row in self.json("markers", name)["rows"]]

    def list_notes(self, name):
        return [note["kind"] for note in self.json("info", name)["notes"]
                if note["kind"] != "few-samples"]

    def test_trace_events(self):
        self.write("trace", json.dumps({"metadata": {}, "traceEvents": EVENTS}))
        self.assertEqual(self.list_markers("trace"), [
            ("run", "main", 0, 50000, {"url": "a", "result": "[1,2]"}),
            ("fetch", "main", 5000, 35000, {}), ("parse", "main", 10500, 9500, {}),
            ("paint", "queue", 30000, 0, {})])
        self.assertEqual(self.folded("trace", "--metric", "scopes"),
                         ["run 40500", "run;parse 9500"])
        self.assertEqual(self.folded("trace", "--thread", "main"),
                         ["[cut stack];g 10000", "f 30000"])
        self.assertEqual(self.json("info", "trace")["counters"], 2)
        self.assertEqual([row["category"] for row in self.json("marker-chart", "trace")["rows"]],
                         ["Other", "loop", "net", "Other"])

    def test_scopes_in_any_order_weigh_as_planted(self):
        for seed in range(8):
            dice = random.Random(seed)
            events, sums, stack = [], collections.Counter(), []
            for time in range(200):
                if stack and (dice.random() < 0.5 or time >= 200 - len(stack)):
                    name, start = stack.pop()
                    events += dice.choice([[event("X", name, start, dur=time - start)],
                                           [event("B", name, start), event("E", name, time)]])
                elif time < 198 - len(stack):
                    stack.append((dice.choice("abc"), time))
                sums[";".join(name for name, _ in stack)] += 1000
            dice.shuffle(events)
            self.write("trace", json.dumps(events))
            self.assertEqual(sorted(self.folded("trace")),
                             sorted(f"{path} {time}" for path, time in sums.items() if path))

    def test_the_outer_of_two_with_equal_times(self):
        events = [event("X", "a", 0, dur=9), event("X", "b", 1, dur=5), event("X", "c", 1, dur=5)]
        for ordered in (events, events[::-1]):
            self.write("trace", json.dumps(ordered))
            self.assertEqual(self.folded("trace"), ["a 4000", "a;b;c 5000"])
        self.write("trace", json.dumps([event("i", "", 0), event("E", "b", 5), event("E", "a", 5)]))
        self.assertEqual(self.folded("trace"), ["a;b 5000"])
        self.write("dump", DUMP.replace("[1000,2000,6000,", "[1000,2000,2000,")
                   .replace("[13000,29000,]", "[29000,29000,]"))
        self.assertIn("tick;load 27000000", self.folded("dump"))

    def test_the_totals_of_clang_weigh_nothing(self):
        total = event("X", "Total Frontend", 0, dur=7, tid=3, args={"count": 1, "avg ms": 0})
        self.write("trace", json.dumps([event("X", "Frontend", 0, dur=7), total]))
        self.assertEqual(self.folded("trace"), ["Frontend 7000"])
        self.assertIn(("Total Frontend", 7000),
                      [(row[0], row[3]) for row in self.list_markers("trace")])

    def test_an_export_stamps_a_span_with_its_start(self):
        self.write("trace", json.dumps([event("X", "a", 0, dur=9000),
                                        event("X", "b", 2000, dur=3000)]))
        exported = json.loads(self.text("convert", "trace", "--as", "firefox", "-o", "-"))
        samples = exported["threads"][0]["samples"]
        self.assertEqual((samples["time"], samples["weight"]), ([0, 2, 5], [2, 3, 4]))

    def test_rounded_times_do_not_nest_neighbours(self):
        self.write("trace", json.dumps([event("X", "a", 0.3336, dur=50.3336),
                                        event("X", "b", 50.6672, dur=70),
                                        event("X", "c", 100, dur=21)]))
        self.assertEqual(self.folded("trace"), ["a 50333", "b 49333", "b;c 20667"])
        self.assertEqual(self.list_notes("trace"), [])

    def test_nanoseconds_since_1970(self):
        text = json.dumps([event("B", "a", "@.001"), event("E", "a", "@.999")])
        self.write("trace", re.sub(r'"@(.*?)"', r"1700000000000000\1", text))
        self.assertEqual(self.folded("trace"), ["a 998"])

    def test_null_is_absent(self):
        self.write("trace", json.dumps({
            "traceEvents": [event("B", "a", 0, cat=None, tid=None), event(None, "b", 1),
                            {"ph": "E", "ts": 2, "pid": 1}],
            "samples": [{"ts": 1, "sf": None, "weight": None}]}))
        self.assertEqual([(row[0], row[3]) for row in self.list_markers("trace")], [("a", 2000)])
        self.assertEqual(self.json("marker-chart", "trace")["rows"][0]["category"], "Other")
        self.assertEqual(self.json("functions", "trace", "--metric", "samples")["total"], 1)

    def test_long_text_is_cut_between_characters(self):
        self.write("trace", json.dumps([event("i", "a", 0, args={"text": "€" * 999})]))
        self.assertEqual(self.list_markers("trace")[0][4], {"text": "€" * 341 + "…"})
        self.write("dump", DUMP.replace("shadows", "€" * 999).encode())
        self.assertIn("€" * 341 + "…", [row[0] for row in self.list_markers("dump")])

    def test_a_trace_that_ends_early(self):
        text = json.dumps([event("X", "a", 0, dur=5), event("B", "b", 5), event("i", "c", 9)])
        for ending in ("", ",\n", ",]\n"):
            self.write("trace", text[:-1] + ending)
            self.assertEqual(self.list_notes("trace"), ["broken-scopes"])
            self.assertEqual(self.folded("trace"), ["a 5000", "b 4000"])
        self.write("trace", text[:-1] + ', {"ts": "1')
        self.assertEqual(self.list_notes("trace"), ["cut-short", "broken-scopes"])
        self.write("trace", text[:-9])
        self.assertEqual(self.list_notes("trace"), ["cut-short", "broken-scopes"])
        self.assert_fails(1, ["info", self.write("trace", text[:20])], "ends too soon")

    def test_samples_with_stack_frames(self):
        self.write("trace", json.dumps({
            "traceEvents": EVENTS[:1],
            "samples": [{"ts": "5", "tid": "2", "sf": "x", "weight": "3"}],
            "stackFrames": {"x": {"name": "leaf", "parent": 1}, "1": {"name": "root"}}}))
        self.assertEqual(self.folded("trace", "--thread", "main"), ["root;leaf 3"])

    def test_microprofile(self):
        for line_end in ("\n", "\r\n"):
            self.write("dump", DUMP.replace("\n", line_end))
            self.assertEqual(self.list_markers("dump"), [
                ("Frame", "Frames", 0, 10 * harness.MS, {}), ("tick", "Main", 0, harness.MS, {}),
                ("tick", "Main", 2 * harness.MS, 27 * harness.MS, {}),
                ("shadows", "GPU", 2 * harness.MS, 2 * harness.MS, {}),
                ("load", "Main", 6 * harness.MS, 7 * harness.MS,
                 {"label": 'say "hi", ]); </script>', "Triangles": "7"}),
                ("Frame", "Frames", 10 * harness.MS, 20 * harness.MS, {})])
        self.assertEqual(self.folded("dump"),
                         ["shadows 2000000", "tick 21000000", "tick;load 7000000"])
        self.assertEqual(self.json("functions", "dump", "--metric", "wait")["total"], 4500000)
        self.assertEqual([row["category"] for row in self.json("marker-chart", "dump")["rows"]],
                         ["Logic", "Other", "Render"])
        self.assertEqual([row["over_budget"] for row in self.json("frames", "dump")["rows"]],
                         [None, 3333333])
        self.assertEqual(self.json("info", "dump")["counters"], 1)
        self.assertEqual(self.list_notes("dump"), ["broken-scopes"])

    def test_a_dump_that_ends_early(self):
        self.write("dump", DUMP[:DUMP.index("var ti1") + 12])
        self.assertEqual(self.list_notes("dump"), ["cut-short", "broken-scopes"])
        self.assert_fails(1, ["info", self.write("dump", DUMP[:600])], "holds no frame")

    def test_during(self):
        self.write("dump", DUMP)
        self.assertEqual(self.folded("dump", "--during", "shadows"),
                         ["shadows 2000000", "tick 2000000"])
        self.assertEqual(self.folded("dump", "--during", "load", "--from", "10ms"),
                         ["tick;load 3000000"])
        self.assert_fails(2, ["functions", "dump", "--during", "absent"], "“absent”")

    def test_mutations_never_crash(self):
        self.assert_mutants_never_crash(
            (json.dumps(EVENTS).encode(), DUMP.encode()),
            b"0129-[]'\"e,\0\xff")


harness.main()
