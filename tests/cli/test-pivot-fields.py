#!/usr/bin/env python3
"""The pivot's chosen columns and its events, against statistics of plain lists."""
import collections
import json
import math
import random

from harness import CliTest, main
from nettrace import RUNTIME, Writer, pack

STATISTICS = ["total", "count", "min", "max", "mean", "p50", "p90", "p95", "p99"]


def compute(statistic: str, values: list[float]) -> float | None:
    if statistic == "count":
        return len(values)
    if not values:
        return None
    if statistic.startswith("p"):
        return min(value for value in values if 100 * sum(other <= value for other in values)
                   >= int(statistic[1:]) * len(values))
    return {"total": sum(values), "min": min(values), "max": max(values),
            "mean": sum(values) / len(values)}[statistic]


class Columns(CliTest):
    def check(self, rows: list[dict], key: str, groups: dict, suffix: str = "",
              rounds: bool = True) -> None:
        self.assertCountEqual([row[key] for row in rows], groups)
        for row in rows:
            for statistic in STATISTICS:
                wanted = compute(statistic, groups[row[key]])
                if wanted is None or rounds:
                    self.assertEqual(row[statistic + suffix], wanted and math.floor(wanted))
                else:
                    self.assertAlmostEqual(row[statistic + suffix], wanted, delta=0.01)
        totals = [row["total" + suffix] for row in rows if row["total" + suffix] is not None]
        self.assertEqual(totals, sorted(totals, reverse=True))

    def pivot(self, *words: str, suffix: str = "") -> list[dict]:
        columns = ",".join(statistic + suffix for statistic in STATISTICS)
        return self.json("pivot", "trace", "--limit=0", "--columns", columns, *words)["rows"]

    def test_percentiles_of_samples(self) -> None:
        dice = random.Random(1)
        samples = [(dice.choice("abc"), dice.randint(1, 999)) for _ in range(300)]
        self.write("trace", "".join(
            f"app 1/1 {1 + i}.000000: {weight} cpu-clock:\n\t10 {name}+0x1 (/absent/app)\n\n"
            for i, (name, weight) in enumerate(samples)))
        groups = {name: [weight for other, weight in samples if other == name] for name in "abc"}
        for key in "function", "stack":
            self.check(self.pivot("--by", key), key, groups)

    def test_fields_and_durations_of_markers(self) -> None:
        dice = random.Random(2)
        markers = [{"ph": "X", "name": dice.choice("abc"), "ts": 100 * i, "pid": 1, "tid": 1,
                    "dur": dice.randint(1, 90), "args": {}} for i in range(200)]
        sizes, lengths = collections.defaultdict(list), collections.defaultdict(list)
        for marker in markers:
            lengths[marker["name"]].append(1000 * marker["dur"])
            if marker["name"] != "c" and dice.random() < 0.8:
                marker["args"]["a,b"] = dice.randint(-99, 999) / 4
                sizes[marker["name"]].append(marker["args"]["a,b"])
        self.write("trace", json.dumps(markers))
        self.check(self.pivot("--by", "marker"), "marker", lengths)
        self.check(self.pivot("--by", "marker", suffix=":a%2Cb"), "marker", {**sizes, "c": []},
                   ":a%2Cb", rounds=False)

    def write_ticks(self) -> list[tuple[int, int, str, int]]:
        dice = random.Random(3)
        ticks = [(100 * i, dice.choice([7, 8]), dice.choice(["A", "B", "C"]), dice.randint(1, 9999))
                 for i in range(400)]
        writer = Writer()
        for time, tid, name, size in ticks:
            writer.sample(time, [0x1000], tid)
            writer.event(RUNTIME, 33, time, pack("QQQtH", 1, 2, size, name, 0), tid=tid)
            writer.event(RUNTIME, 13, time, pack("IH", size, 0), tid=tid)
        self.write("trace", writer.finish())
        return ticks

    def test_fields_of_the_events_that_the_filter_keeps(self) -> None:
        ticks = self.write_ticks()
        threads = self.pivot("--kind", "GC/PinObjectAtGCTime", "--by", "thread,field:TypeName",
                             "--to", "20.05ms", suffix=":ObjectSize")
        kept = [tick for tick in ticks if tick[0] <= 20_000]
        self.check(threads, "tid", {tid: [tick[3] for tick in kept if tick[1] == tid]
                                    for tid in (7, 8)}, ":ObjectSize")
        for thread in threads:
            groups = {name: [tick[3] for tick in kept if tick[1:3] == (thread["tid"], name)]
                      for name in "ABC"}
            self.check(thread["children"], "field:TypeName", groups, ":ObjectSize")

    def test_keys_that_events_lack_are_left_out(self) -> None:
        self.write_ticks()
        words = ["pivot", "trace", "--kind", "GC/FinalizersStop", "--by", "stack"]
        row, = self.json(*words)["rows"]
        self.assertEqual((row["marker"], row["count"]), ("GC/FinalizersStop", 400))
        self.assertIn("cannot be grouped by Stack", self.run_cli(*words).stderr.decode())

    def test_unknown_columns_are_refused(self) -> None:
        self.write_ticks()
        for columns in "median", "total:Absent", "total:TypeName", "count,count":
            self.assert_fails(2, ["pivot", "trace", "--kind", "GC/PinObjectAtGCTime",
                                  "--columns", columns], "total, count")


main()
