#!/usr/bin/env python3
"""Compares runs from the command line. Usage: test-compare.py HOTLOUPE_CLI"""
import collections
import json
import math
import random
import statistics

from harness import MS, CliTest, main

OLD = "main;parse 4000\nmain;paint;blend 3000\nmain;gone 500\nmain;idle 2500\n"
NEW = "main;parse 4800\nmain;paint;blend 2000\nmain;added 300\nmain;idle 2530\n"


def make_script(samples, module="app"):
    """Each sample is a process, a tid, a thread's name and a stack, and takes a millisecond."""
    return "".join(
        f"{thread} {pid}/{tid} {1 + index / 1000:.6f}: {MS} cpu-clock:\n"
        + "".join(f"\t10 {name} (/absent/{module})\n" for name in reversed(stack.split(";"))) + "\n"
        for index, (pid, tid, thread, stack) in enumerate(samples))


def repeat(*stacks, pid=1):
    return [(pid, pid, "app", stack) for stack, count in stacks for _ in range(count)]


class Compare(CliTest):
    def setUp(self):
        super().setUp()
        self.write("old", OLD)
        self.write("new", NEW)

    def rows(self, *words):
        return [(row["function"], row["before"], row["after"], row["significant"])
                for row in self.json(*words)["rows"]]

    def test_the_largest_increase_is_first(self):
        table = self.json("compare", "new", "--baseline", "old")
        self.assertEqual((table["before"], table["after"], table["total"]), (10000, 9630, 9630))
        self.assertEqual(self.rows("compare", "new", "--baseline", "old"), [
            ("parse", 4000, 4800, True), ("added", 0, 300, True), ("idle", 2500, 2530, False),
            ("gone", 500, 0, True), ("blend", 3000, 2000, True)])
        self.assertEqual([row["relative"] for row in table["rows"]][:2], [0.2, None])
        # Seven functions are tested twice, and the total once.
        limit = statistics.NormalDist().inv_cdf(1 - 0.01 / 15 / 2)
        self.assertAlmostEqual(table["rows"][0]["noise"], limit * math.sqrt(8800), delta=1)

    def test_a_sure_change_under_one_percent_is_not_significant(self):
        self.write("a", "large 1000000\nsmall 1000\n")
        self.write("b", "large 1000000\nsmall 9000\n")
        self.assertEqual(self.rows("compare", "b", "--baseline", "a")[0],
                         ("small", 1000, 9000, False))

    def test_several_runs_are_judged_by_their_spread(self):
        for index, (steady, shaky) in enumerate([(0, -3000), (20, 0), (-20, 3000), (0, 0)]):
            self.write(f"run{index}", f"steady {9000 + steady}\nshaky {9000 + shaky}\nother 9000\n")
        self.write("now", "steady 11000\nshaky 11000\nother 9000\n")
        runs = [word for index in range(4) for word in ("--baseline", f"run{index}")]
        self.assertEqual(self.rows("compare", "now", *runs)[:2],
                         [("shaky", 9000, 11000, False), ("steady", 9000, 11000, True)])
        self.assertEqual(self.rows("compare", "now", "run1", *runs)[0][:3], ("steady", 9000, 10010))

    def test_the_noise_of_runs_is_students_t(self):
        """One function and the total make three tests. The tails have closed forms."""
        tails = {1: lambda t: 1 - 2 * math.atan(t) / math.pi,
                 2: lambda t: 1 - t / math.sqrt(2 + t * t),
                 4: lambda t: 1 - t * (6 + t * t) / (4 + t * t) ** 1.5}
        for values in ([1, 2], [1, 2, 3], [1, 3, 4, 5, 9]):
            runs = [self.write(f"run{value}", f"f {value * 10**9}\n") for value in values]
            noise = self.json("compare", runs[0], *(f"--baseline={run}" for run in runs))["noise"]
            spread = statistics.stdev(values) * 1e9 * math.sqrt(1 + 1 / len(values))
            self.assertAlmostEqual(tails[len(values) - 1](noise / spread), 0.01 / 3, delta=1e-5)

    def test_shares(self):
        self.write("long", "a 30000\nb 10000\n")
        self.write("short", "a 3000\nb 1000\n")
        self.assertEqual(self.rows("compare", "short", "--baseline", "long", "--scale", "share"),
                         [("a", 3000, 3000, False), ("b", 1000, 1000, False)])

    def test_steps_apply_to_both_sides_as_to_each_alone(self):
        dice = random.Random(1)
        for name, letters in [("a", "abcdef"), ("b", "cdefgh")]:
            self.write(name, make_script(
                [(1, 1, "app", ";".join(dice.choices(letters, k=dice.randint(1, 5))))
                 for _ in range(300)]))
        for steps in (["--fold", "!c"], ["--focus", "!d", "--exclude", "app!a"],
                      ["--group", "!a->ends;!h->ends", "--from", "100ms"], ["--collapse", "!b"]):
            alone = [collections.Counter({row["function"]: row["total"] for row in
                                          self.json("functions", name, *steps)["rows"]})
                     for name in "ab"]
            rows = self.rows("compare", "b", "--baseline", "a", "--weight", "total", *steps)
            self.assertCountEqual([row[:3] for row in rows],
                                  [(name, alone[0][name], alone[1][name])
                                   for name in alone[0] | alone[1]])

    def test_a_function_that_is_heavy_on_either_side_is_not_folded(self):
        names = [row[0]
                 for row in self.rows("compare", "new", "--baseline", "old", "--fold-under", "4")]
        self.assertCountEqual(names, ["parse", "main", "idle", "gone", "blend"])

    def test_threads_are_found_by_name_and_renamed_modules_match(self):
        def run(pid, counts):
            return [(pid, pid + index, name, f"main;{name}{index}") for index, name in
                    enumerate(["app", "worker", "worker"]) for _ in range(counts[index])]
        self.write("a", make_script(run(10, [5, 3, 2]), "app-old"))
        self.write("b", make_script(run(20, [5, 4, 7]), "app-new"))
        self.assertEqual([row[:3]
                          for row in self.rows("compare", "b", "--baseline", "a", "--tid", "22")],
                         [("worker2", 2 * MS, 7 * MS)])
        self.assertEqual(self.json("compare", "b", "--baseline", "a", "--thread",
                                   "worker")["before"],
                         5 * MS)

    def test_equal_names_in_shared_modules_stay_apart(self):
        for name, counts in [("a", (2, 5)), ("b", (3, 1))]:
            self.write(name, make_script(repeat(("mix", counts[0])), "one")
                       + make_script(repeat(("mix", counts[1])), "two"))
        rows = self.json("compare", "b", "--baseline", "a")["rows"]
        self.assertEqual([(row["module"], row["change"]) for row in rows],
                         [("one", MS), ("two", -4 * MS)])

    def test_the_other_views_hold_both_sides(self):
        def walk(rows):
            return [found for row in rows for found in
                    [(row["function"], row["before"], row["after"]),
                     *walk(row.get("children", []))]]
        base = ["new", "--baseline", "old", "--depth", "0"]
        self.assertEqual(walk(self.json("call-tree", *base)["rows"]), [
            ("main", 10000, 9630), ("parse", 4000, 4800), ("idle", 2500, 2530),
            ("paint", 3000, 2000), ("blend", 3000, 2000), ("added", 0, 300), ("gone", 500, 0)])
        inverted = walk(self.json("call-tree", *base, "--invert")["rows"])
        self.assertEqual(inverted[-2:], [("gone", 500, 0), ("main", 500, 0)])
        self.assertCountEqual(walk(self.json("flame-graph", *base, "--invert")["rows"]), inverted)
        details = self.json("details", *base, "--function", "gone")["rows"]
        self.assertIn(("caller", "main", -500),
                      [(row["section"], row["name"], row["change"]) for row in details])
        self.assertEqual(self.json("functions", *base)["rows"],
                         self.json("functions", "new")["rows"])
        for side in ("before", "after"):
            self.run_cli("render", *base[:3], "--widths", side, "-o", side + ".png", "--size",
                         "400x100")
        self.assertNotEqual(self.read("before.png"), self.read("after.png"))

    def test_another_time_range_is_scaled_to_the_same_length(self):
        self.write("t", make_script(repeat(("calm", 1), ("busy", 1)) * 200 + repeat(("busy", 201))))
        self.assertEqual(
            self.rows("compare", "t", "--from", "400ms", "--to", "600ms", "--baseline-to", "400ms"),
            [("busy", 100 * MS, 200 * MS, True), ("calm", 100 * MS, 0, True)])

    def test_slow_frames_show_a_planted_stutter(self):
        dice = random.Random(2)
        stacks, starts = [], []
        for frame in range(100):
            starts.append(len(stacks))
            stacks += dice.choices([1, 2], k=dice.randint(14, 17)) + [3] * 25 * (frame % 33 == 7)
        for is_instant in (False, True):
            markers = [[4, start, None, 0] if is_instant else [4, start, end, 1]
                       for start, end in zip(starts, starts[1:] + [len(stacks)])]
            self.write("t.json", json.dumps({
                "meta": {"version": 27, "interval": 1, "startTime": 0, "categories": []},
                "libs": [], "threads": [{
                    "name": "", "pid": 1, "tid": 1,
                    "stringTable": ["main", "update", "draw", "collect", "Frame"],
                    "frameTable": {"schema": {"location": 0}, "data": [[0], [1], [2], [3]]},
                    "stackTable": {"schema": {"prefix": 0, "frame": 1},
                                   "data": [[None, 0], [0, 1], [0, 2], [0, 3]]},
                    "samples": {"schema": {"stack": 0, "time": 1},
                                "data": [[stack, time + 0.5] for time, stack in enumerate(stacks)]},
                    "markers": {"schema": {"name": 0, "startTime": 1, "endTime": 2, "phase": 3},
                                "data": markers}}]}))
            rows = self.rows("compare", "t.json", "--slow-frames", "Frame", "--count")
            self.assertEqual(rows[0], ("collect", 0, 75, True))
            self.assertEqual([row[3] for row in rows[1:]], [False, False])
            self.assertAlmostEqual(rows[1][1] + rows[2][1], 5 * 15.5, delta=3)

    def test_the_gate(self):
        words = ["compare", "new", "--baseline", "old", "--fail-above"]
        result = self.run_cli(*words, "7.9", status=3)
        self.assertIn(b"parse", result.stdout)
        self.assertIn(b"parse grew by 8.0% of the total", result.stderr)
        self.run_cli(*words, "8")
        self.run_cli("compare", "old", "--baseline", "old", "--fail-above", "0")
        self.write("a", "".join(f"f{index} 1000\n" for index in range(100)))
        self.write("b", "".join(f"f{index} 1100\n" for index in range(100)))
        self.assertIn(b"The total grew by 10.0%", self.run_cli(
            "compare", "b", "--baseline", "a", "--fail-above", "5", status=3).stderr)
        self.assertIn(b"no samples", self.run_cli(*words, "5", "--focus", "added", status=1).stderr)

    def test_weights_are_not_taken_for_numbers_of_samples(self):
        dice = random.Random(1)
        for period, whole in ((4, int), (10, int), (100, int), (1000, int), (10.1, round),
                              (10.1, int), (33.33, round), (1001.0009, int), (6.7, round)):
            for name in "ab":
                counts = collections.Counter(dice.randrange(10) for _ in range(2000))
                self.write(name, "".join(f"f{k} {whole(n * period)}\n"
                                         for k, n in counts.items()))
            self.assertFalse(any(row[3] for row in self.rows("compare", "b", "--baseline", "a")))

    def pairs(self, before, after):
        for name, functions in ("a", before), ("b", after):
            self.write(name, "".join(f"{name} {weight}\n" for name, weight in functions.items()))
        return sorted(row[1:3] for row in self.rows("compare", "b", "--baseline", "a"))

    def test_places_in_names_may_move_together(self):
        for form in "run (app.js:{})", "(anonymous:{})":
            self.assertEqual(self.pairs({form.format(5): 300, form.format(6): 50},
                                        {form.format(6): 301, form.format(7): 51}),
                             [(50, 51), (300, 301)])

    def test_other_lines_of_a_function_stay_apart(self):
        self.assertEqual(self.pairs({"run (app.py:5)": 300, "run (app.py:6)": 50},
                                    {"run (app.py:6)": 301, "run (app.py:9)": 51}),
                         [(0, 51), (50, 301), (300, 0)])

    def test_markdown_fits_a_pull_request(self):
        self.write("many", NEW + "a|b<i> 900\n" + "".join(f"f{index} 1\n" for index in range(500)))
        lines = self.text("compare", "many", "--baseline", "old", "--format",
                          "markdown").splitlines()
        self.assertRegex(lines[1], r"^(\|-+:?)+\|$")
        self.assertNotIn("<i>", lines[2])
        self.assertEqual([line.count(" | ") for line in lines[2:32]], [7] * 30)
        self.assertEqual([line.endswith("| yes |") for line in lines[2:8]], [True] * 5 + [False])
        self.assertRegex("\n".join(lines[32:]), "(?s)476 more rows.*10000 before, 11030 after")

    def test_what_cannot_be_compared_is_refused_with_the_reason(self):
        self.assert_fails(1, ["compare", "script.txt", "--baseline", "old"], "“old”",
                          "units differ",
                          "a count", "time")
        self.write("t", make_script(repeat(("a", 3))))
        self.assert_fails(1,
                          ["compare", "script.txt", "--baseline", "t", "--metric", "page-faults"],
                          "no metric “page-faults”")
        self.assert_fails(1, ["compare", "new", "--baseline", "absent"], "absent")
        self.assert_fails(1, ["compare", "new", "--baseline", "old", "--scale", "rate"], "no times")
        self.assert_fails(2, ["compare", "new"], "--baseline")
        self.assert_fails(2, ["compare", "t", "--baseline", "t", "--baseline-to", "1s"], "one kind")
        self.assert_fails(2, ["compare", "t", "--baseline-from", "9s"], "holds nothing")
        self.assert_fails(2, ["compare", "t", "--slow-frames", "Frame"], "No marker")
        self.assertEqual(self.json("compare", "t", "--baseline", "old", "--count")["before"], 10000)


main()
