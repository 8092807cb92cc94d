#!/usr/bin/env python3
"""The pivot and the details, against sums over plain lists of samples."""
import collections
import csv
import io
import random

import harness

Sample = collections.namedtuple("Sample", "weight pid tid cpu stack")

FRAMES = [("app", "main"), ("app", "=SUM(1)"), ("app", 'a<b>&"c"'), ("app", "größe|x*"),
          ("libone.so", "main"), ("libone.so", "x,y"), ("libtwo.so", "walk")]


def pick_samples(dice, count):
    return [Sample(dice.randint(1, 99), 1 + tid % 2, tid, dice.randint(0, 3),
                   tuple(dice.choices(FRAMES, k=dice.randint(1, 5))))
            for tid in dice.choices(range(10, 15), k=count)]


def spell(samples):
    return "".join(f"t {s.pid}/{s.tid} [{s.cpu:03}] {1 + i / 1000:.6f}: {s.weight} events:\n"
                   + "".join(f"\t{FRAMES.index((module, name)) + 1}0 {name} (/absent/{module})\n"
                             for module, name in s.stack[::-1])
                   + "\n" for i, s in enumerate(samples))


# Each key's member in JSON, and what tells its rows apart, which ends in that member's value.
KEYS = {
    "process": ("pid", lambda s: (s.pid,)),
    "thread": ("tid", lambda s: (s.tid,)),
    "cpu": ("cpu", lambda s: (s.cpu,)),
    "module": ("module", lambda s: (s.stack[-1][0],)),
    "function": ("function", lambda s: s.stack[-1]),
    "stack": ("stack", None),
}


def canonical(rows):
    return sorted(rows, key=repr)


def group(samples, keys, names, depth=0):
    """Rows as (the names of its keys, total, count, min, max, mean, rows below)."""
    if not keys:
        return []
    parts = collections.defaultdict(list)
    for sample in samples:
        if keys[0] != "stack":
            parts[KEYS[keys[0]][1](sample)].append(sample)
        elif len(sample.stack) > depth:
            parts[sample.stack[depth]].append(sample)
        elif keys[1:]:
            parts["[self]",].append(sample)
    rows = []
    for value, part in parts.items():
        own = [*names, value[-1]]
        weights = [sample.weight for sample in part]
        below = (group(part, keys, names, depth + 1) if keys[0] == "stack" and len(value) == 2
                 else group(part, keys[1:], own))
        rows.append((own, sum(weights), len(part), min(weights), max(weights),
                     sum(weights) // len(part), below))
    return canonical(rows)


def add_up(samples, list_keys):
    sums = collections.Counter()
    for sample in samples:
        sums.update(dict.fromkeys(list_keys(sample), sample.weight))
    return sums


class Grouping(harness.CliTest):
    def read_rows(self, rows, keys):
        totals = [row["total"] for row in rows]
        self.assertEqual(totals, sorted(totals, reverse=True))
        return canonical(([row[KEYS[key][0]] for key in keys if row[key] is not None],
                          *(row[name] for name in ("total", "count", "min", "max", "mean")),
                          self.read_rows(row.get("children", []), keys)) for row in rows)

    def test_pivots_equal_plain_lists(self):
        for seed in range(40):
            dice = random.Random(seed)
            samples = pick_samples(dice, dice.choice([1, 40, 700]))
            keys = dice.sample(sorted(KEYS), dice.randint(1, 4))
            self.write("random.txt", spell(samples))
            rows = self.json("pivot", "random.txt", "--by", ",".join(keys))["rows"]
            self.assertEqual(self.read_rows(rows, keys), group(samples, keys, []), (seed, keys))

    def test_details_equal_plain_lists(self):
        for seed in range(25):
            dice = random.Random(seed)
            samples = pick_samples(dice, 150)
            frame = dice.choice([frame for frame in FRAMES if frame[1] != "main"])
            self.write("random.txt", spell(samples))
            found = collections.defaultdict(collections.Counter)
            for row in self.json("details", "random.txt", "--function", frame[1])["rows"]:
                name = row["tid"] or row["name"]
                by_module = row["section"] in ("caller", "callee")
                found[row["section"]][(row["module"], name) if by_module else name] += row["total"]

            held = [sample for sample in samples if frame in sample.stack]
            expected = {
                "total": lambda s: [frame[1]],
                "self": lambda s: [frame[1]] * (s.stack[-1] == frame),
                "caller": lambda s: [a for a, b in zip(s.stack, s.stack[1:]) if b == frame],
                "callee": lambda s: [b for a, b in zip(s.stack, s.stack[1:]) if a == frame],
                "thread": lambda s: [s.tid],
                "module": lambda s: [s.stack[-1][0]],
                "path": lambda s: [";".join(f[1] for f in s.stack[:s.stack.index(frame) + 1])],
            }
            for section, list_keys in expected.items():
                self.assertEqual(found[section], add_up(held, list_keys), (seed, section))
            self.assertEqual(sum(found["category"].values()), found["total"][frame[1]])

    def test_details_of_everything(self):
        rows = self.json("details", "script.txt")["rows"]
        self.assertEqual([(row["section"], row["tid"], row["total"] // harness.MS)
                          for row in rows[:4]],
                         [("total", None, 15), ("thread", 10, 9), ("thread", 20, 4),
                          ("thread", 11, 2)])

    def test_light_call_paths_are_summed(self):
        self.write("many.folded", "".join(f"c{i};f {i * 7 % 1300 + 1}\n" for i in range(1300)))
        rows = self.json("details", "many.folded", "--function", "f")["rows"]
        self.assertEqual([row["total"] for row in rows if row["section"] == "path"],
                         [*range(1300, 800, -1), sum(range(801))])

    def test_csv_has_the_rows_of_json(self):
        def flatten(rows):
            for row in rows:
                children = row.pop("children", [])
                yield {key: "" if value is None else str(value)
                       for key, value in harness.without_labels(row).items()}
                yield from flatten(children)
        for view in "details", "pivot":
            rows = csv.DictReader(io.StringIO(self.text(view, "script.txt", "--format", "csv")))
            self.assertEqual([{key: row[key] for key in row if key != "depth"} for row in rows],
                             list(flatten(self.json(view, "script.txt")["rows"])))

    def test_wrong_keys(self):
        for keys in "colour", "", "thread,thread", "thread,", "field:absent":
            self.assert_fails(2, ["pivot", "script.txt", "--by", keys], "process, thread, cpu")
        self.assert_fails(2, ["pivot", "script.txt", "--by", "marker,stack"], "have no “stack”")

    def test_an_empty_result(self):
        for words in ["details"], ["pivot"], ["pivot", "--by", "marker"]:
            self.assertEqual(self.json(*words, "script.txt", "--include", "nobody")["rows"], [])

    def test_a_very_deep_stack(self):
        self.write("deep.folded", "f;g;" * 10_000 + "leaf 3\n")
        table = self.text("pivot", "deep.folded", "--by", "stack,function", "--format", "csv")
        last = list(csv.DictReader(io.StringIO(table)))[-1]
        self.assertEqual([last[key] for key in ("depth", "stack", "function", "total")],
                         ["20002", "[self]", "leaf", "3"])
        rows = self.json("details", "deep.folded", "--function", "leaf")["rows"]
        self.assertEqual(sum(row["section"] == "stack" for row in rows), 20_001)


if __name__ == "__main__":
    harness.main()
