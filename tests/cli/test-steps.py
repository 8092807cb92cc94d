#!/usr/bin/env python3
"""Filter steps: worked examples, wrong patterns, and random sequences against plain lists."""
import collections
import os
import random
import re

import harness

GAME = [
    (30, "app!main app!Load kernel32!ReadFile ntdll!NtReadFile"),
    (20, "app!main app!Load ntdll!RtlAllocateHeap ntdll!RtlpAlloc"),
    (10, "app!main app!Draw ntdll!RtlAllocateHeap"),
    (40, "app!main app!Draw app!Walk app!Walk"),
]
A, B, C, D = ("main;Load;ReadFile;NtReadFile 30", "main;Load;RtlAllocateHeap;RtlpAlloc 20",
              "main;Draw;RtlAllocateHeap 10", "main;Draw;Walk;Walk 40")

EXAMPLES = [
    (["--group", "{%}!->module $1"],
     ["module app 40", "module app;module kernel32;module ntdll 30", "module app;module ntdll 30"]),
    (["--group", r"system32\*!->OS"], ["main;Load;OS 50", "main;Draw;OS 10", D]),
    (["--group", r"\game\%!->;!=>OTHER"],
     ["main;Load;OTHER <<kernel32!ReadFile>> 30", "main;Load;OTHER <<ntdll!RtlAllocateHeap>> 20",
      "main;Draw;OTHER <<ntdll!RtlAllocateHeap>> 10", D]),
    (["--fold", "ntdll!"], ["main;Load;ReadFile 30", "main;Load 20", "main;Draw 10", D]),
    (["--exclude", "Load"], [C, D]),
    (["--include", "Load;Heap"], [B]),
    (["--include", "Load|Heap"], [A, B, C]),
    (["--fold", "Heap", "--include", "Heap"], []),
    (["--fold-under", "25"], [A, "main;Load;RtlAllocateHeap 20", C, D]),
    (["--focus", "heap"], ["RtlAllocateHeap;RtlpAlloc 20", "RtlAllocateHeap 10"]),
    (["--focus-path", "main;Draw;Heap"], ["RtlAllocateHeap 10"]),
    (["--collapse", "@!(Load|Walk)$"], ["main;Load 50", C, "main;Draw;Walk 40"]),
    (["--self", "Rtl"], [B, C]),
    (["--collapse-recursion"], [A, B, C, "main;Draw;Walk 40"]),
    (["--fold", "main"], [A, B, C, D]),
    (["--group", "[two rules] !Rtl->heap; ^heap->memory;/SYSTEM32/->os", "--exclude", "^os"],
     ["main;Load;memory 20", "main;Draw;memory 10", D]),
    (["--fold", "category:allocation"], [A, "main;Load;RtlpAlloc 20", "main;Draw 10", D]),
    (["--preset", "just-my-code", "--include", "OTHER*Read"],
     ["main;Load;OTHER <<kernel32!ReadFile>> 30"]),
    (["--preset", "group-by-module", "--exclude", "32"],
     ["module app 40", "module app;module ntdll 30"]),
]


def spell_script(samples):
    """`samples` are (weight, tid, ["module!function", ...]), a millisecond apart."""
    def spell_frame(frame):
        module, name = frame.split("!")
        folder = "C:\\game\\app.exe" if module == "app" else f"C:\\Windows\\System32\\{module}.dll"
        return f"\t10 {name} ({folder})\n"
    return "".join(f"t 1/{tid} {1 + i / 1000:.6f}: {weight} events:\n"
                   + "".join(map(spell_frame, reversed(stack))) + "\n"
                   for i, (weight, tid, stack) in enumerate(samples))


# --- The plain implementation. A sample is (weight, tid, time, stack). ---

def matches(pattern, frame):
    return any(part.lower() in frame.lower() for part in pattern.split("|"))


def first_match(pattern, stack):
    return next((i for i, frame in enumerate(stack) if matches(pattern, frame)), None)


def group(rule, stack):
    pattern, arrow, name = re.split("([-=]>)", rule)
    return [frame if not matches(pattern, frame)
            else name if arrow == "->" else f"{name} <<{frame}>>"
            for i, frame in enumerate(stack)
            if not (i > 0 and matches(pattern, frame) and matches(pattern, stack[i - 1]))]


def fold_under(percent, samples):
    functions, paths = collections.Counter(), collections.Counter()
    for weight, _, _, stack in samples:
        functions.update(dict.fromkeys(stack, weight))
        paths.update({tuple(stack[:end]): weight for end in range(len(stack) + 1)})

    def is_light(stack, i):
        return max(functions[stack[i]], paths[tuple(stack[:i + 1])]) * 100 < paths[()] * percent
    return lambda stack: stack[:next((i for i in range(1, len(stack)) if is_light(stack, i)), None)]


def take_step(flag, value, samples):
    if flag in ("tid", "hide-tid"):
        return [sample for sample in samples if (sample[1] == int(value)) == (flag == "tid")]
    if flag == "from":
        return [sample for sample in samples if sample[2] >= int(value[:-2])]
    parts = value.split(";")
    either = "|".join(parts)
    change = fold_under(int(value), samples) if flag == "fold-under" else {
        "include": lambda s: all(first_match(part, s) is not None for part in parts) and s,
        "exclude": lambda s: first_match(either, s) is None and s,
        "self": lambda s: matches(either, s[-1]) and s,
        "focus": lambda s: first_match(either, s) is not None and s[first_match(either, s):],
        "focus-path": lambda s: len(s) >= len(parts) and all(map(matches, parts, s))
        and s[len(parts) - 1:],
        "fold": lambda s: s[:1] + [frame for frame in s[1:] if not matches(either, frame)],
        "collapse": lambda s: (s if first_match(either, s) is None
                               else s[:first_match(either, s) + 1]),
        "collapse-recursion": lambda s: [f for i, f in enumerate(s) if i == 0 or f != s[i - 1]],
        "group": lambda s: group(value, s),
    }[flag]
    return [(*rest, stack) for *rest, old in samples if (stack := change(old))]


FRAMES = ["app!fa", "app!fb", "app!fc", "one!fa", "one!fd", "two!fe"]


def pick_steps(dice):
    def pattern():
        return "|".join(dice.sample(["fa", "fb", "fc", "fd", "fe", "one!", "two!", "g0", "g1"],
                                    dice.randint(1, 3)))
    steps = [dice.choice([
        (dice.choice(["include", "exclude", "focus", "self", "focus-path", "fold", "collapse"]),
         ";".join(pattern() for _ in range(dice.randint(1, 2)))),
        ("fold", pattern()),
        ("group", f"{pattern()}{dice.choice(['->', '=>'])}g{i}"),
        ("collapse-recursion", ""),
        ("fold-under", str(dice.randint(0, 70))),
    ]) for i in range(dice.randint(1, 4))]
    extras = [("tid", "1"), ("hide-tid", "2"), ("from", "20ms")]
    for extra in dice.sample(extras, dice.randint(0, 2)):
        steps.insert(dice.randint(0, len(steps)), extra)
    return steps


class Steps(harness.CliTest):
    def setUp(self):
        super().setUp()
        self.write("game.txt", spell_script((weight, 1, stack.split()) for weight, stack in GAME))

    def folded(self, trace, *words, **options):
        return self.text("convert", trace, "--as", "folded", "-o", "-", *words,
                         **options).splitlines()

    def test_examples(self):
        for words, expected in EXAMPLES:
            with self.subTest(words):
                self.assertCountEqual(self.folded("game.txt", *words), expected)

    def test_random_sequences_equal_plain_lists(self):
        for seed in range(100):
            dice = random.Random(seed)
            samples = [(dice.randint(1, 9), dice.randint(1, 3), time,
                        dice.choices(FRAMES, k=dice.randint(1, 7)))
                       for time in range(80 if seed % 3 else 800)]
            self.write("random.txt", spell_script((w, tid, stack) for w, tid, _, stack in samples))
            words = []
            for flag, value in pick_steps(dice):
                samples = take_step(flag, value, samples)
                words += [f"--{flag}", value] if value else [f"--{flag}"]
            sums = collections.Counter()
            for weight, _, _, stack in samples:
                sums[";".join(re.sub(r"^\w+!", "", frame) for frame in stack)] += weight
            env = {**os.environ, "HOTLOUPE_QUERY_THREADS": str(dice.choice([1, 1, 2, 3, 8]))}
            self.assertCountEqual(self.folded("random.txt", *words, env=env),
                                  [f"{stack} {weight}" for stack, weight in sums.items()], words)

    def test_processors_and_source_files(self):
        self.write("cpus.txt", "".join(f"t 1/1 [{i % 4:03}] 1.00{i}: {2 ** i} events:\n"
                                       f"\t10 f{i % 2} (/app)\n  /src/{'ab'[i % 2]}.c:3\n\n"
                                       for i in range(8)))
        self.assertCountEqual(self.folded("cpus.txt", "--cpu", "0,3"), ["f0 17", "f1 136"])
        self.assertEqual(self.folded("cpus.txt", "--cpu", "0,3", "--cpu", "3"), ["f1 136"])
        self.assertEqual(self.folded("cpus.txt", "--self", "file:src/b.c"), ["f1 170"])
        self.assert_fails(2, ["functions", "cpus.txt", "--cpu", "1,x"], "number")

    def test_trees_and_other_metrics_equal_plain_lists(self):
        def flatten(rows, path=()):
            for row in rows:
                yield (here := (*path, f"{row['module'][:3]}!{row['function']}")), row
                yield from flatten(row.get("children", []), here)

        for seed in range(6):
            dice = random.Random(seed)
            metrics = {name: [(dice.randint(1, 9), 1, dice.choices(FRAMES, k=dice.randint(1, 5)))
                              for _ in range(60)] for name in ("events", "other")}
            self.write("two.txt", "".join(spell_script(samples).replace(" events:", f" {name}:")
                                          for name, samples in metrics.items()))
            for step, flags in (1, []), (-1, ["--invert"]):
                sums = {name: collections.Counter() for name in metrics}
                for name, samples in metrics.items():
                    for weight, _, stack in samples:
                        sums[name].update({tuple(stack[::step][:end + 1]): weight
                                           for end in range(len(stack))})
                rows = dict(flatten(self.json("call-tree", "two.txt", "--depth", "0", "--with",
                                              "other", *flags)["rows"]))
                self.assertEqual({path: row["total"] for path, row in rows.items()}, sums["events"])
                for path, row in rows.items():
                    self.assertEqual(row["total:other"], sums["other"][path])
                    self.assertAlmostEqual(row["ratio:other"], row["total:other"] / row["total"])
                boxes = self.json("flame-graph", "two.txt", *flags)["rows"]
                self.assertEqual([(box["depth"] + 1, box["total"]) for box in boxes],
                                 [(len(path), row["total"]) for path, row in rows.items()])
            for row in self.json("functions", "two.txt", "--with", "all")["rows"]:
                name = f"{row['module'][:3]}!{row['function']}"
                self.assertEqual(row["self:other"], sums["other"][name,])
                self.assertEqual(row["ratio:other"] is None, row["self"] == 0)

    def test_a_wrong_pattern_says_what_and_where(self):
        for flag, value, *parts in [
            ("--fold", "é;ab{c", "character 5", "never closed"),
            ("--include", "a}", "character 2", "closes nothing"),
            ("--exclude", "a;@(b", "character 3", "regular expression"),
            ("--group", "a->b;c", "character 6", "-> or =>"),
            ("--group", "{a}->$2", "character 6", "no such capture"),
            ("--focus", " ; ", "empty"),
            ("--fold-under", "101", "0 to 100"),
            ("--preset", "all", "hide-kernel"),
            ("--mark", "main", "COLOR:PATTERN"),
        ]:
            self.assert_fails(2, ["functions", "game.txt", flag, value], *parts)

    def test_a_runaway_pattern_is_stopped(self):
        self.write("long.folded", "main;" + "a" * 60 + "!x 1\n")
        self.assert_fails(2, ["functions", "long.folded", "--fold", "@^(a|aa)+$"], "backtracks")

    def test_an_empty_result_names_its_step(self):
        result = self.run_cli("functions", "game.txt", "--fold", "Heap", "--include", "Heap")
        self.assertIn("“Include Heap”", result.stderr.decode())

    def test_the_users_category_rules_come_first(self):
        (self.folder / "hotloupe").mkdir()
        self.write("hotloupe/categories.ini", "[Mine]\nFunctions=Wal?;ReadFile\nModules=NTDLL.*\n")
        env = os.environ | {"XDG_CONFIG_HOME": str(self.folder)}
        self.assertEqual(self.folded("game.txt", "--fold", "category:mine", env=env),
                         ["main;Draw 50", "main;Load 50"])
        self.write("hotloupe/categories.ini", "nonsense")
        notes = self.json("info", "game.txt", env=env)["notes"]
        self.assertIn("category-rules", [note["kind"] for note in notes])

    def test_a_mark_colors_the_picture(self):
        red = b"rgb(97.647059%,65.882353%,65.882353%)"
        for words, count in ([], 0), (["--mark", "red:ntdll!"], 4):
            self.run_cli("render", "game.txt", "-o", "out.svg", *words)
            self.assertEqual(re.sub(rb"(\.\d{6})\d*|( )", rb"\1", self.read("out.svg")).count(red),
                             count)


if __name__ == "__main__":
    harness.main()
