#!/usr/bin/env python3
"""What pprof and Firefox exports hold, read by decoders of the test's own."""
import collections
import itertools
import json
import random

import harness
import target
from importing import ImportTest, pprof, speedscope
from protobuf import parse, unpack

FIRST_LINES = {"main": 1, "parse": 11, "draw": 21, "fill": 31}
OBJECTS = ("objects", "count")
TYPES = [("cpu", "nanoseconds"), OBJECTS, ("space", "bytes")]


def decode_pprof(data):
    """The default type, and for each type and unit the weight of each stack. A stack is its frames
    from the root, each a function, its file and a line."""
    profile = parse(data)
    strings = [text.decode() for text in profile[6]]

    def get(fields, number):
        return fields[number][-1] if fields[number] else 0

    functions = {get(each, 1): (strings[get(each, 2)], strings[get(each, 4)])
                 for each in map(parse, profile[5])}
    locations = {get(each, 1): [(*functions[get(line, 1)], get(line, 2))
                                for line in map(parse, each[4])]
                 for each in map(parse, profile[4])}
    types = {(strings[get(each, 1)], strings[get(each, 2)]): collections.Counter()
             for each in map(parse, profile[1])}
    for sample in map(parse, profile[2]):
        frames = [frame for place in unpack(sample[1]) for frame in locations[place]]
        for stacks, value in zip(types.values(), unpack(sample[2]), strict=True):
            stacks[tuple(reversed(frames))] += value
    return strings[get(profile, 14)], types


def decode_firefox(data):
    """The weight of each stack, as above."""
    profile = json.loads(data)
    shared = profile["shared"]
    strings, frames, functions = shared["stringArray"], shared["frameTable"], shared["funcTable"]

    def spell(stack):
        frame, offset = (shared["stackTable"][key][stack] for key in ("frame", "prefixOffset"))
        function = frames["func"][frame]
        source = functions["source"][function]
        file = "" if source is None else strings[shared["sources"]["filename"][source]]
        return (*(spell(stack - offset) if offset else ()),
                (strings[functions["name"][function]], file, frames["line"][frame]))

    stacks = collections.Counter()
    for samples in (thread["samples"] for thread in profile["threads"]):
        for stack, weight in zip(samples["stack"], samples["weight"], strict=True):
            stacks[spell(stack)] += weight
    return stacks


class Exports(ImportTest):
    def export(self, kind, *words):
        """Returns the export, and keeps what was said about it in `self.told`."""
        self.told = self.run_cli("convert", "trace", "--as", kind, "-o", "out",
                                 *words).stderr.decode()
        return self.read("out")

    def load_random(self, seed):
        """Stacks with recursion and inlined calls. Returns their weights for each type."""
        dice = random.Random(seed)
        file = target.spell(self.folder / self.write("app.c", "".join(
            f"void {name}(void) {{\n" + "    step();\n" * 8 + "}\n" for name in FIRST_LINES)))
        samples, types = [], {each: collections.Counter() for each in TYPES}
        for _ in range(40):
            names = ["main", *dice.choices(list(FIRST_LINES), k=dice.randint(0, 5))]
            stack = tuple((name, file, FIRST_LINES[name] + dice.randint(1, 3)) for name in names)
            text = "".join(f"{dice.choice('||+')}{name}@{file}@{FIRST_LINES[name]}#{line}"
                           for name, _, line in stack)
            values = [dice.randint(1, 999), dice.randint(1, 9), dice.randint(0, 2) * 4096]
            samples.append((text[1:].split("|"), values))
            for stacks, value in zip(types.values(), values):
                stacks[stack] += value
        self.load(pprof(TYPES, samples))
        return types

    def assert_lines_are_those_of_source(self, stacks):
        for name in FIRST_LINES:
            lines = collections.Counter()
            for stack, weight in stacks.items():
                lines.update({line: weight for function, _, line in stack if function == name})
            for words in ["trace", "--metric", "objects"], ["out"]:
                rows = self.json("source", *words, "--function", name)["rows"]
                self.assertEqual({row["line"]: row["total"] for row in rows if row["total"]},
                                 +lines, words)

    def test_pprof_has_every_metric_on_its_lines(self):
        for seed in range(4):
            given = self.load_random(seed)
            default, types = decode_pprof(self.export("pprof", "--metric", "objects"))
            self.assertEqual(default, "objects")
            self.assertEqual({key: +stacks for key, stacks in types.items()},
                             {key: +stacks for key, stacks in given.items()}, seed)
            self.assert_lines_are_those_of_source(types[OBJECTS])

    def test_firefox_has_the_metric_on_its_lines(self):
        for seed in range(4):
            given = self.load_random(seed)[OBJECTS]
            stacks = decode_firefox(self.export("firefox", "--metric", "objects"))
            self.assertEqual(stacks, given, seed)
            self.assert_lines_are_those_of_source(stacks)

    def test_lines_follow_the_filter(self):
        """Each step, with what it makes of a stack whose outermost `draw` is at `at`."""
        changes = {
            "exclude": lambda stack, at: stack if at == len(stack) else (),
            "collapse": lambda stack, at: stack[:at + 1],
            "focus": lambda stack, at: stack[at:],
            "fold": lambda stack, at: tuple(frame for frame in stack if frame[0] != "draw"),
        }
        for seed, (step, change) in enumerate(changes.items()):
            expected = collections.Counter()
            for stack, weight in self.load_random(seed)[OBJECTS].items():
                if kept := change(stack, [*(frame[0] for frame in stack), "draw"].index("draw")):
                    expected[kept] += weight
            words = [f"--{step}=draw", "--metric=objects"]
            with self.subTest(step):
                self.assertEqual(decode_pprof(self.export("pprof", *words))[1][OBJECTS], expected)
                self.assertEqual(decode_firefox(self.export("firefox", *words)), expected)

    def test_speedscope_has_each_threads_stacks_in_order(self):
        dice = random.Random(1)
        samples = [(dice.choice([1, 2]), dice.choices(["a", 'b"\\'], k=dice.randint(1, 2)),
                    dice.randint(1, 9) * 1000) for _ in range(200)]
        self.write("in.txt", "".join(
            f"app 1/{tid} {1 + index / 100:.6f}: {weight} cpu-clock:\n"
            + "".join(f"\t10 {name}+0x1 (/absent/app)\n" for name in reversed(stack)) + "\n"
            for index, (tid, stack, weight) in enumerate(samples)))
        self.run_cli("convert", "in.txt", "-o", "out.speedscope.json")
        file = json.loads(self.read("out.speedscope.json"))
        self.assertEqual(file["$schema"], "https://www.speedscope.app/file-format-schema.json")
        names = [frame["name"] for frame in file["shared"]["frames"]]
        for tid in 1, 2:
            profile, = [each for each in file["profiles"] if each["name"] == f"app ({tid})"]
            runs = itertools.groupby([each for each in samples if each[0] == tid], lambda e: e[1])
            self.assertEqual([([names[index] for index in stack], weight) for stack, weight
                              in zip(profile["samples"], profile["weights"], strict=True)],
                             [(stack, sum(each[2] for each in run)) for stack, run in runs])
            self.assertEqual((profile["unit"], profile["endValue"]),
                             ("nanoseconds", sum(profile["weights"])))

    def test_it_says_what_is_left_out(self):
        self.load(harness.SCRIPT)
        for kind, lacks_metrics, lacks_notes in [
                ("folded", True, True), ("firefox", True, False), ("pprof", False, False),
                ("hotloupe", False, False)]:
            self.export(kind)
            self.assertEqual("leaves out the other metrics: page-faults." in self.told,
                             lacks_metrics, kind)
            self.assertEqual("leaves out the notes on its data: Too few samples." in self.told,
                             lacks_notes, kind)
        self.assertIn(b"few-samples", self.export("pprof"))
        self.assertIn(b"few-samples", self.export("firefox"))
        self.load(harness.FOLDED).export("folded")
        self.assertNotIn("leaves out", self.told)

    def test_fractions_survive_a_round_trip(self):
        weights = {"a": 0.25, "b": 0.000125, "c": 7.5}
        original = speedscope(weights, {"unit": "none", "samples": [[0], [1], [2]],
                                        "weights": list(weights.values())})
        for kind in "folded", "pprof", "firefox", "hotloupe", "speedscope":
            with self.subTest(kind):
                self.assertEqual(self.load(self.load(original).export(kind)).stacks(), weights)


class FailedRuns(harness.CliTest):
    NAMES = ["a.json.gz", "a.pb.gz", "a.folded"]

    def test_the_gate_refuses_their_exports(self):
        for status in [3, -11, 0xc0000005]:
            self.write("failed.folded", f"# hotloupe-exit-status={status}\nmain;load 1\n")
            self.run_cli("convert", "failed.folded", "-o", "failed.hotloupe")
            for name in self.NAMES:
                self.run_cli("convert", "failed.hotloupe", "-o", name)
                info = self.json("info", name)
                self.assertEqual(info["exit_status"], status)
                self.assertIn("command-failed", [note["kind"] for note in info["notes"]])
                done = self.run_cli("compare", name, "--baseline", "sums.folded", "--fail-above",
                                    "5", status=1)
                self.assertIn(f"“{name}” failed", done.stderr.decode())

    def test_a_good_run_gets_no_comment(self):
        self.write("good.folded", "# hotloupe-exit-status=0\n# hotloupe-exit-status=x\nmain 1\n")
        for name in self.NAMES:
            self.run_cli("convert", "good.folded", "-o", name)
            self.assertIsNone(self.json("info", name)["exit_status"])
        self.assertEqual(self.read("a.folded"), b"main 1\n")


harness.main()
