#!/usr/bin/env python3
"""The view `counters`, against a value for each microsecond."""
import random

import harness
from importing import ImportTest, event

END = 2000


def write_events(series):
    """For each pid, its (microseconds, value)."""
    return [event("C", "level", time, pid=pid, args={"value": value})
            for pid, points in series.items() for time, value in points] + [
        event("X", "work", 0, pid=pid, tid=pid, dur=END) for pid in series]


class Counters(ImportTest):
    def test_figures_and_values_over_any_range(self):
        for seed in range(8):
            dice = random.Random(seed)
            times = sorted(dice.sample(range(END), dice.choice([2, 30, 900])))
            points = [(time, dice.randint(-10**6, 10**6)) for time in times]
            self.load(write_events({1: points}))
            start = dice.randrange(END - 1)
            end = dice.randrange(max(start, times[0]) + 1, END + 1)
            holding = [max(point for point in points if point[0] <= time)
                       for time in range(max(start, times[0]), end)]
            values = [value for _, value in holding]
            row, = self.ask("counters", "--from", f"{start}us", "--to", f"{end}us", "--depth",
                            "2")["rows"]
            self.assertEqual((row["min"], row["max"], row["last"], row["unit"]),
                             (min(values), max(values), values[-1], "count"))
            self.assertAlmostEqual(row["mean"], sum(values) / len(values), places=3)
            self.assertEqual([(child["time"] // 1000, child["value"]) for child in row["children"]],
                             sorted(set(holding)))

    def test_the_filter_chooses_processes_and_time(self):
        self.load(write_events({1: [(0, 5)], 2: [(1000, 7)]}))
        for words, pids in [([], [1, 2]), (["--pid", "2"], [2]), (["--to", "500us"], [1])]:
            self.assertEqual([row["pid"] for row in self.ask("counters", *words)["rows"]], pids)

    def test_a_trace_without_any(self):
        self.assertEqual(self.json("counters", "sums.folded")["rows"], [])


harness.main()
