#!/usr/bin/env python3
"""Generated heaptrack files against a plain replay, and the heap profiles of V8 and gperftools."""
import gzip
import random
import shutil
import subprocess
import unittest
from collections import Counter

import harness
from importing import ImportTest

N_FUNCTIONS = 4
HEAD = "v 10400 3\nX ./app --fast\nI 1000 100\ns 4 /app\n"
END = "\n# strings: 0\n# ips: 0\n"


def string(text):
    return f"s {len(text.encode()):x} {text}\n"


def write_trace(kinds, events):
    """A kind is (bytes, function). An event is (milliseconds, "+" or "-", kind)."""
    text = HEAD
    for i in range(N_FUNCTIONS):
        text += string(f"f{i}") + f"i {0x1000 + i:x} 1 {i + 2:x}\nt {i + 1:x} 0\n"
    text += "".join(f"a {size:x} {function + 1:x}\n" for size, function in kinds)
    return text + "".join(f"c {ms:x}\n{sign} {kind:x}\n" for ms, sign, kind in events) + END


def make_events(dice, n_kinds):
    events, held, ms = [], [], 0
    for _ in range(dice.randint(20, 200)):
        ms += dice.choice([0, 0, 0, 10])
        if held and dice.random() < 0.45:
            events.append((ms, "-", held.pop(dice.choice([-1, dice.randrange(len(held))]))))
        else:
            held.append(dice.randrange(n_kinds))
            events.append((ms, "+", held[-1]))
    return events


def replay(kinds, events, end_ms):
    """For each metric, the kinds of the blocks that were allocated before `end_ms`."""
    found = {name: [] for name in ["allocated", "temporary", "peak", "held"]}
    blocks, most = [], 0
    for i, (ms, sign, kind) in enumerate(events):
        if sign == "+":
            blocks.append((ms, kind))
            found["allocated"].append(blocks[-1])
        else:
            block = blocks.pop(max(j for j, (_, other) in enumerate(blocks) if other == kind))
            if events[i - 1][1:] == ("+", kind):
                found["temporary"].append(block)
        level = sum(kinds[kind][0] for _, kind in blocks)
        if level > most:
            most, found["peak"] = level, list(blocks)
        if ms < end_ms:
            found["held"] = list(blocks)
    found["live"] = blocks
    return {name: [kind for ms, kind in some if ms < end_ms] for name, some in found.items()}


class Heaptrack(ImportTest):
    def test_each_metric_agrees_with_a_replay(self):
        for seed in range(6):
            dice = random.Random(seed)
            kinds = [(dice.randint(1, 5000), dice.randrange(N_FUNCTIONS)) for _ in range(6)]
            events = make_events(dice, len(kinds))
            self.load(write_trace(kinds, events))
            if seed % 2:
                self.run_cli("convert", "trace", "-o", f"{seed}.hotloupe")
                self.load(self.read(f"{seed}.hotloupe"))
            for end_ms in [10**9, dice.choice(events)[0] + 5]:
                words = ["--to", f"{end_ms}ms"] if end_ms < 10**9 else []
                for metric, blocks in replay(kinds, events, end_ms).items():
                    with self.subTest(seed=seed, metric=metric, end_ms=end_ms):
                        sizes = Counter()
                        for kind in blocks:
                            sizes[f"f{kinds[kind][1]}"] += kinds[kind][0]
                        self.assertEqual(self.weigh("self", "--metric", metric, *words), sizes)
                        self.assertEqual(self.weigh("self", "--metric", metric, "--count", *words),
                                         Counter(f"f{kinds[kind][1]}" for kind in blocks))

    def test_inlined_frames_have_their_lines(self):
        names = "".join(map(string, ["größer", "/src/a.c", "main"]))
        self.load(gzip.compress(
            (HEAD + names + "i 10 1 2 3 a 4 3 1f\nt 1 0\na 40 1\n+ 0\n" + END).encode()))
        self.assertEqual(self.stacks(), {"main;größer": 64})
        self.assertEqual({(row["function"], row["line"]) for row in self.ask("lines")["rows"]},
                         {("größer", 10), ("main", 31)})

    def test_older_formats_have_no_lengths(self):
        self.load("v 10100 2\nX app\ns /app\ns a b\ni 10 1 2\nt 1 0\na 8 1\n+ 0\n" + END)
        self.assertEqual(self.stacks(), {"a b": 8})

    def test_resident_memory_is_a_counter(self):
        self.load(HEAD + "a 8 0\n+ 0\nc a\nR 3\nc 14\nR 2\n" + END)
        self.assertEqual({row["name"]: row["max"] for row in self.ask("counters")["rows"]},
                         {"Live memory": 8, "Resident memory": 3 * 4096})

    def test_damage_leaves_what_is_whole(self):
        start = HEAD + "a 8 0\n+ 0\n+ 0\n"
        for rest, note in [("+ 0", "cut-short"), ("", "cut-short"), ("+ 1\n+ 0\n" + END, "damaged"),
                           ("t 1 0\n+ 0\n" + END, "damaged"), ("- 0\n" * 3 + END, "stray-frees")]:
            self.load(start + rest)
            self.assertEqual(self.metrics()["allocated"], 16)
            self.assertIn(note, self.notes())

    def test_refusals(self):
        for text, cause in [("v 10400 3\nx 4 /app\nX app\nm 1 -\n", "heaptrack_interpret"),
                            ("v 20000 4\nX app\n", "version 4"),
                            (HEAD + "s 9 short\n", "line 5")]:
            self.load(text)
            self.assert_fails(1, ["info", "trace"], cause)

    def test_mutants(self):
        text = write_trace([(8, 0), (16, 1)], make_events(random.Random(1), 2)[:20])
        self.assert_mutants_never_crash([text.encode()], b"0f \n+-it")


def node(name, size, *children):
    return {"callFrame": {"functionName": name, "url": "", "lineNumber": -1}, "selfSize": size,
            "children": list(children)}


ROWS = "1: 1000 [3: 9000] @ 0x1010 0x2010\n2: 600000 [2: 600000] @ 0x2020\n"
MAPS = "\nMAPPED_LIBRARIES:\n1000-3000 r-xp 00000000 00:00 1 /absent/app\n"


class SampledHeaps(ImportTest):
    def test_v8(self):
        tree = node("(root)", 0, node("main", 10, node("grow", 5_000_000_000), node("idle", 0)))
        self.load({"head": tree, "samples": [{"size": 8, "nodeId": 2, "ordinal": 1}]})
        self.assertEqual(self.metrics(), {"live": 5_000_000_010})
        self.assertEqual(self.stacks(), {"main": 10, "main;grow": 5_000_000_000})

    def test_gperftools_without_sampling(self):
        self.load("heap profile: 3: 601000 [5: 609000] @ heapprofile\n" + ROWS + MAPS)
        self.assertEqual(self.metrics(), {"live": 601000, "live-objects": 3, "allocated": 609000,
                                          "allocated-objects": 5})
        self.assertEqual([row["module"] for row in self.ask("functions")["rows"]][0], "app")

    @unittest.skipUnless(shutil.which("go"), "go is not installed")
    def test_gperftools_is_scaled_as_pprof_scales_it(self):
        for kind in ["heap_v2/524288", "heap/524288"]:
            self.load(f"heap profile: 3: 601000 [5: 609000] @ {kind}\n" + ROWS + MAPS)
            ours = self.metrics()
            subprocess.run(["go", "tool", "pprof", "-symbolize=none", "-proto", "-output=pb",
                            "trace"], cwd=self.folder, check=True, capture_output=True)
            theirs = self.load(self.read("pb")).metrics()
            self.assertEqual(ours, {
                "live": theirs["inuse_space"], "live-objects": theirs["inuse_objects"],
                "allocated": theirs["alloc_space"], "allocated-objects": theirs["alloc_objects"]})

    def test_gperftools_damaged(self):
        head = "heap profile: 3: 601000 [5: 609000] @ heapprofile\n"
        self.load(head + ROWS[:-3])
        self.assertEqual(self.metrics()["live"], 1000)
        self.assertIn("cut-short", self.notes())
        self.load(head + "1: 2 [3\n" + MAPS)
        self.assert_fails(1, ["info", "trace"], "line 2")
        self.load(head.replace("heapprofile", "growth") + ROWS + MAPS)
        self.assert_fails(1, ["info", "trace"], "kind of heap profile")


harness.main()
