#!/usr/bin/env python3
"""Weights and counter values that have fractions, are negative, or come in other units."""
import random
from collections import Counter

import harness
from importing import ImportTest, firefox, pprof, speedscope

NAMES = ["a", "b", "c", "d"]


def sampled(samples, unit="none"):
    return speedscope(NAMES, {"unit": unit, "samples": [[leaf] for leaf, _ in samples],
                              "weights": [weight for _, weight in samples]})


def spell_counts(samples):
    """The same samples in each format whose counts may have fractions."""
    yield "".join(f"main;{NAMES[leaf]} {weight!r}\n" for leaf, weight in samples)
    yield sampled(samples)
    yield firefox(NAMES, {"stack": [leaf for leaf, _ in samples],
                          "weight": [weight for _, weight in samples]})
    yield {"traceEvents": [], "stackFrames": dict(enumerate({"name": name} for name in NAMES)),
           "samples": [{"ts": 1, "tid": 1, "sf": leaf, "weight": weight}
                       for leaf, weight in samples]}


def roll_samples(seed, least, most):
    dice = random.Random(seed)
    return [(dice.randrange(len(NAMES)), dice.uniform(least, most)) for _ in range(300)]


class Weights(ImportTest):
    def assert_sums(self, samples, metric, scale):
        for sign, name in (1, metric), (-1, metric + "-negative"):
            sums = Counter()
            for leaf, weight in samples:
                sums[NAMES[leaf]] += max(sign * weight, 0) * scale
            selves = self.weigh("self", "--metric", name)
            self.assertEqual(selves.keys(), sums.keys())
            for function, weight in sums.items():
                self.assertAlmostEqual(selves[function], weight, delta=1.001)
            self.assertAlmostEqual(sum(selves.values()), sum(sums.values()), delta=0.501)
        self.assertEqual(self.notes(), ["negative-weights"])

    def test_random_counts_equal_a_plain_sum(self):
        for seed, most in enumerate([0.001, 0.4, 70]):
            samples = roll_samples(seed, -most / 2, most)
            for content in spell_counts(samples):
                self.load(content).assert_sums(samples, "samples", 1e6)

    def test_random_fractions_of_the_smallest_unit_add_up(self):
        for seed in range(3):
            samples = roll_samples(seed, -0.3, 0.45)
            self.load(sampled(samples, "nanoseconds")).assert_sums(samples, "time", 1)
            self.load(sampled(samples, "bytes")).assert_sums(samples, "bytes", 1)

    def test_whole_counts_stay_whole(self):
        for content in spell_counts([(0, 2.0), (1, 3.0)]):
            self.assertEqual(self.load(content).weigh("self"), {"a": 2, "b": 3})

    def test_counts_too_large_for_millionths(self):
        self.load(sampled([(0, 1e12)] + [(1, 0.25)] * 8))
        self.assertEqual(self.weigh("self"), {"a": 1e12, "b": 2})

    def test_a_weight_too_large_to_add_up(self):
        self.load(sampled([(0, 1e300)]))
        self.assert_fails(1, ["info", "trace"], "too large")

    def test_decimal_commas_in_folded_stacks(self):
        self.load("m;a 1,5\nm;b 0,125\nm;c 1,250\n")
        self.assertEqual(self.weigh("self"), {"a": 1_500_000, "b": 125_000})
        self.assertEqual(self.notes(), ["skipped-lines"])

    def test_a_comparison_by_firefox_keeps_its_sides_apart(self):
        profile = firefox(NAMES, {"stack": [0, 1], "weight": [1, -1], "threadCPUDelta": [5, 7]})
        profile["meta"] |= {"interval": 1, "sampleUnits": {"threadCPUDelta": "ns"}}
        self.assertEqual(self.load(profile).metrics(), {
            "cpu-time": 5, "cpu-time-negative": 7,
            "wall-time": harness.MS, "wall-time-negative": harness.MS})

    def test_frees_without_addresses(self):
        profile = firefox(NAMES, {"stack": []})
        profile["threads"][0]["nativeAllocations"] = {"stack": [0, 1], "time": [0, 1],
                                                      "weight": [64, -16]}
        self.assertEqual(self.load(profile).metrics(),
                         {"native-allocations": 64, "native-allocations-negative": 16})

    def test_units_of_pprof(self):
        units = {"ns": 1, "us": 10**3, "μs": 10**3, "Microseconds": 10**3, "ms": 10**6, "s": 10**9,
                 "secs": 10**9, "minutes": 60 * 10**9, "hrs": 3600 * 10**9, "day": 86400 * 10**9,
                 "B": 1, "kB": 2**10, "kbytes": 2**10, "MB": 2**20, "gigabytes": 2**30, "tb": 2**40,
                 "count": 1, "m": 1, "": 1}
        self.load(pprof([("in " + unit, unit) for unit in units], [(["a"], [3] * len(units))]))
        self.assertEqual(self.metrics(), {"in " + unit: 3 * size for unit, size in units.items()})

    def test_negative_values_of_pprof(self):
        self.load(pprof([("alloc", "bytes"), ("inuse", "kb")], [(["a"], [5, -2]), (["b"], [7, 1])]))
        self.assertEqual(self.metrics(), {"alloc": 12, "inuse": 1024, "inuse-negative": 2048})
        self.assertEqual(self.weigh("self"), {"b": 1024})

    def test_the_default_type_of_pprof(self):
        types = [("wall", "ns"), ("cpu", "ns"), ("calls", "count")]
        for default, weight in ("", 2), ("wall", 1), ("calls", 3), ("absent", 2):
            self.load(pprof(types, [(["a"], [1, 2, 3])], default=default))
            self.assertEqual(self.weigh("self"), {"a": weight})


if __name__ == "__main__":
    harness.main()
