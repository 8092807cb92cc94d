#!/usr/bin/env python3
"""The view `graphs`, against a list of what is open in each microsecond."""
import collections
import random

import harness
from importing import ImportTest, event

END = 3000
Call = tuple[str, int, int, int]  # name, tid, start, end
Frames = list[range]


def plant_calls(dice: random.Random, tid: int, start: int, end: int, depth: int) -> list[Call]:
    calls = []
    while depth and (start := start + dice.choice([0, 0, 5, 200])) < end:
        stop = min(end, start + dice.choice([1, 10, 100, 2500]))
        calls += [(dice.choice("abc"), tid, start, stop),
                  *plant_calls(dice, tid, start, stop, depth - 1)]
        start = stop
    return calls


def measure_scope(calls: list[Call], name: str, frames: Frames) -> list[tuple[int, int]]:
    """For each frame, its nanoseconds and its calls."""
    busy, begun = collections.defaultdict(set), collections.Counter()
    for other, tid, start, end in calls:
        if other == name:
            begun[start] += tid not in busy[start]
            for time in range(start, end):
                busy[time].add(tid)
    return [(1000 * sum(len(busy[time]) for time in frame), sum(begun[time] for time in frame))
            for frame in frames]


def measure_counter(points: dict[int, int], frames: Frames) -> list[tuple[int | None, int]]:
    result = []
    for frame in frames:
        values = [points[time] for time in frame if time in points]
        held = points.get(max((time for time in points if time < frame.start), default=-1))
        result.append((max(values, default=held), len(values)))
    return result


class Graphs(ImportTest):
    def check(self, row: dict, expected: list, first: int) -> None:
        self.assertEqual([(child["value"], child["calls"]) for child in row["children"]], expected)
        values = [value for value, _ in expected]
        known = [value for value in values if value is not None]
        self.assertEqual((row["max"], row["frame"]), (max(known), first + values.index(max(known))))
        self.assertAlmostEqual(row["mean"], sum(known) / len(known), delta=0.01)
        self.assertAlmostEqual(row["calls"], sum(count for _, count in expected) / len(known), 3)

    def test_seeded_scopes_and_counters(self) -> None:
        for seed in range(18):
            dice = random.Random(seed)
            edges = [0, *sorted(dice.sample(range(1, END), [3, 40, 900][seed % 3])), END]
            frames = [range(start, end if seed % 2 else dice.randint(start + 1, end))
                      for start, end in zip(edges, edges[1:])]
            marks = ([event("i", "Frame", time, tid=9) for time in edges] if seed % 2 else
                     [event("X", "Frame", frame.start, tid=9, dur=len(frame)) for frame in frames])
            calls = [call for tid in (1, 2) for call in plant_calls(dice, tid, 0, END, 3)]
            points = {time: dice.randint(-99, 99)
                      for time in sorted([edges[-2], *dice.sample(range(END), 20)])}
            self.load([*marks,
                       *(event("X", name, start, tid=tid, dur=end - start)
                         for name, tid, start, end in calls),
                       *(event("C", "level", time, args={"value": value})
                         for time, value in points.items())])
            first = dice.choice([0, len(frames) // 2])
            frames = frames[first:]
            with self.subTest(seed):
                *scopes, counter = self.ask("graphs", "--depth", "2", "--from",
                                            f"{frames[0].start}us")["rows"]
                expected = {name: measure_scope(calls, name, frames) for name in "abc"}
                self.assertEqual({row["name"] for row in scopes},
                                 {name for name in "abc" if any(map(any, expected[name]))})
                means = [row["mean"] for row in scopes]
                self.assertEqual(means, sorted(means, reverse=True))
                for row in scopes:
                    self.check(row, expected[row["name"]], first + 1)
                self.check(counter, measure_counter(points, frames), first + 1)

    def test_what_keeps_namesakes_apart(self) -> None:
        self.load([event("X", "Frame", 0, dur=50), event("X", "Frame", 50, dur=50),
                   event("M", "thread_name", 0, tid=-1, args={"name": "GPU"}),
                   event("X", "Step", 0, dur=40, cat="physics"),
                   event("X", "Step", 0, tid=-1, dur=30, cat="physics"),
                   event("X", "Step", 60, dur=20, cat="audio"), event("X", "other", 90, dur=5)])
        self.assertEqual([(row["category"], row["thread"], row["max"])
                          for row in self.ask("graphs", "--match", "sTEP")["rows"]],
                         [("physics", None, 40000), ("physics", "GPU", 30000),
                          ("audio", None, 20000)])

    def test_a_trace_without_frames(self) -> None:
        self.assertEqual(self.json("graphs", "sums.folded")["rows"], [])


harness.main()
