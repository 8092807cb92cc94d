#!/usr/bin/env python3
"""Each scope, event and sample counts once, and only where the file holds it."""
import json
import random

from harness import CliTest, main

US = 1000


def scope(name, start, length, pid=1, tid=1, category="work"):
    return {"ph": "X", "name": name, "ts": start, "dur": length, "pid": pid, "tid": tid,
            "cat": category}


class Scopes(CliTest):
    def setUp(self):
        super().setUp()
        events = []
        for run, length in enumerate([100, 200, 300, 400]):
            events.append(scope("frame", 1000 * run, length))
            events += [scope("draw", 1000 * run + 20 * call + 5, 10) for call in range(3)]
        events += [scope("frame", 1400 - 200, 50), scope("draw", 1200, 50)]
        self.write("trace", json.dumps(events))

    def figures(self, rows, key):
        return {row[key]: (row["count"], row["min"] // US, row["max"] // US) for row in rows}

    def test_the_pivot_has_runs_and_not_their_pieces(self):
        frames = self.json("pivot", "trace", "--by", "stack")["rows"]
        self.assertEqual(self.figures(frames, "stack"), {"frame": (5, 50, 400)})
        self.assertEqual(self.figures(frames[0]["children"], "stack"), {"draw": (13, 10, 50)})
        own = self.json("pivot", "trace", "--by", "function")["rows"]
        self.assertEqual(self.figures(own, "function"),
                         {"frame": (5, 0, 370), "draw": (13, 10, 50)})

    def test_a_folded_scope_adds_to_its_caller(self):
        rows = self.json("pivot", "trace", "--by", "function", "--fold", "draw")["rows"]
        self.assertEqual(self.figures(rows, "function"), {"frame": (5, 50, 400)})

    def test_recursion_counts_each_level(self):
        self.write("deep", json.dumps([scope("f", 0, 100), scope("f", 10, 30), scope("f", 50, 20)]))
        outer = self.json("pivot", "deep", "--by", "stack")["rows"]
        self.assertEqual(self.figures(outer, "stack"), {"f": (1, 100, 100)})
        self.assertEqual(self.figures(outer[0]["children"], "stack"), {"f": (2, 20, 30)})

    def test_count_gives_the_number_of_runs(self):
        def counts(*words):
            rows = self.json("functions", "trace", "--count", *words)["rows"]
            return {row["function"]: row["self"] for row in rows}

        self.assertEqual(counts(), {"frame": 5, "draw": 13})
        self.assertEqual(counts("--from", "2030us", "--to", "3002us"), {"frame": 2, "draw": 2})


class Markers(CliTest):
    def test_a_marker_inside_another_is_not_added_to_it(self):
        self.write("trace", json.dumps([
            scope("GC", 0, 100, category="heap"), scope("GC Pause", 10, 20, category="heap"),
            scope("GC Pause", 190, 20, category="heap"), scope("GC", 200, 30, category="heap"),
            scope("GC", 0, 7, tid=2, category="heap")]))
        row, = self.json("pivot", "trace", "--by", "category,marker")["rows"]
        self.assertEqual((row["total"], row["count"], row["max"]), (147 * US, 3, 100 * US))
        parts = [(part["marker"], part["total"], part["count"]) for part in row["children"]]
        self.assertEqual(parts, [("GC", 137 * US, 3), ("GC Pause", 40 * US, 2)])

    def test_during_sees_only_the_processes_that_are_kept(self):
        self.write("trace", json.dumps([
            scope("run", 0, 1000), scope("GC", 100, 10, tid=2),
            scope("GC", 500, 200, pid=3, tid=3)]))
        for words, total in ((["--pid", "1"], 20), (["--tid", "1"], 10), (["--hide-pid", "3"], 20),
                             ([], 420)):
            self.assertEqual(self.json("functions", "trace", "--during", "GC", *words)["total"],
                             total * US, words)


class Evidence(CliTest):
    def draw(self, name, dice, weigh, slowdown=1):
        """Folded stacks of about 3,000 samples."""
        means = [1000 * slowdown, *(1000 / index for index in range(2, 13))]
        counts = [round(dice.gauss(mean, mean ** 0.5)) for mean in means]
        self.write(name, "".join(f"main;f{index} {sum(weigh(dice) for _ in range(count))}\n"
                                 for index, count in enumerate(counts)))
        return name

    def flagged(self, *words):
        rows = self.json("compare", *words)["rows"]
        return [row["function"] for row in rows if row["significant"]]

    def test_a_sum_of_periods_is_no_count_of_samples(self):
        for seed, weigh in enumerate([lambda dice: dice.randint(200_000, 900_000),
                                      lambda dice: 250_000]):
            dice = random.Random(seed)
            for _ in range(5):
                self.assertEqual(self.flagged(self.draw("a", dice, weigh), "--baseline",
                                              self.draw("b", dice, weigh)), [])

    def test_a_fixed_period_still_shows_a_change(self):
        dice = random.Random(1)
        self.assertEqual(self.flagged(self.draw("a", dice, lambda dice: 250_000, 2), "--baseline",
                                      self.draw("b", dice, lambda dice: 250_000)), ["f0"])

    def test_the_gate_does_not_pass_what_it_cannot_judge(self):
        dice = random.Random(2)

        def weigh(dice):
            return dice.randint(200_000, 900_000)

        before = [f"--baseline={self.draw(f'before{run}', dice, weigh)}" for run in range(3)]
        after = [self.draw(f"after{run}", dice, weigh, 2) for run in range(3)]
        result = self.run_cli("compare", after[0], before[0], "--fail-above", "10", status=1)
        self.assertIn(b"The noise is unknown", result.stderr)
        self.run_cli("compare", "before1", before[0], "--fail-above", "10")
        self.run_cli("compare", *after, *before, "--fail-above", "10", status=3)

    def test_advice_is_given_only_where_it_is_true(self):
        def notes(*words):
            return {note["kind"]: note["message"] for note in self.json("info", *words)["notes"]}

        self.assertIn("few-samples", notes("script.txt"))
        self.write("calls", "app 1/1 [000] 1.000000: 1 syscalls:sys_enter_read:\n\t10 f (/a)\n\n"
                            "app 1/1 [000] 2.000000: 1 syscalls:sys_enter_read:\n\t10 f (/a)\n\n")
        self.assertNotIn("few-samples", notes("calls"))
        self.write("instants", json.dumps([{"ph": "i", "name": "tick", "ts": 1, "pid": 1}]))
        self.assertNotIn("busy", notes("instants")["no-samples"])


if __name__ == "__main__":
    main()
