#!/usr/bin/env python3
"""Beginnings and ends that do not nest cleanly, in trace-event and speedscope files."""
import random
from collections import Counter

import harness
from importing import ImportTest, event, evented, speedscope


def halves(text):
    """From "Ba0 Ea5", in which "_" is no name."""
    return [event(word[0], word[1].strip("_"), int(word[2:])) for word in text.split()]


def roll_scopes(seed):
    """Scopes within one that has the name 0, with many equal times. Those of a name lie apart."""
    dice = random.Random(seed)
    scopes = [(0, 0, 30)]
    for name in range(1, 7):
        times = sorted(dice.sample(range(1, 31), 8))
        scopes += [(name, start, dice.choice([start, end, end]))
                   for start, end in zip(times[::2], times[1::2])]
    events = [(opens, name, start if opens else end)
              for name, start, end in scopes for opens in (True, False)]
    dice.shuffle(events)
    return scopes, sorted(events, key=lambda item: item[2])


class Pairing(ImportTest):
    def test_random_scopes_keep_their_lengths(self):
        for seed in range(10):
            scopes, events = roll_scopes(seed)
            self.load([event("B" if opens else "E", str(name), at) for opens, name, at in events])
            self.assertEqual(self.markers(), sorted((str(name), *time) for name, *time in scopes))
            totals = Counter()
            for name, start, end in scopes:
                totals[str(name)] += (end - start) * 1000
            self.load(speedscope(list("0123456"), evented(events)))
            self.assertEqual(self.weigh("total"), +totals)
            self.assertEqual(self.notes(), [])

    def test_ends_find_their_beginnings(self):
        for text, markers, notes in [
            ("Ep0 Bp0 Ba1 Ea9", [("a", 1, 9), ("p", 0, 0)], []),
            ("Ba0 Bb1 Ex5 Ey9", [("a", 0, 9), ("b", 1, 5)], []),
            ("Ba0 Bb1 Ex3 Bb4 Eb5 Ea9", [("a", 0, 9), ("b", 1, 3), ("b", 4, 5)], []),
            ("Ba0 Ba1 E_2 Ea9", [("a", 0, 9), ("a", 1, 2)], []),
            ("Ba0 Ex5 Ea9", [("a", 0, 9), ("x", 5, 5)], ["unmeasured-scopes"]),
            ("Ba0 Bb1 Ea5 Bc6 Ec9", [("a", 0, 5), ("b", 1, 5), ("c", 6, 9)], ["unmeasured-scopes"]),
            ("ii0 Ef2 Bf2 Ef5 Bf5 ii9",
             [("f", 0, 2), ("f", 2, 5), ("f", 5, 9), ("i", 0, 0), ("i", 9, 9)], ["broken-scopes"]),
        ]:
            with self.subTest(text):
                self.assertEqual(self.load(halves(text)).markers(), markers)
                self.assertEqual(self.notes(), notes)

    def test_an_end_under_many_lost_ones(self):
        self.load(halves("Ba0 " + "Bb1 " * 500 + "Ea5 Bc6 Ec9"))
        self.assertEqual(self.weigh("total"), {"a": 5000, "b": 4000, "c": 3000})

    def test_a_negative_duration_weighs_nothing(self):
        for duration in -1, -1.7e15, -9.3e15, 1.8e16:
            self.load([event("X", "lost", 0, dur=duration), event("X", "step", 1, dur=8)])
            self.assertEqual(self.stacks(), {"step": 8000})
            self.assertEqual(self.markers(), [("lost", 0, 0), ("step", 1, 9)])
            self.assertEqual(self.notes(), ["unmeasured-scopes"])

    def test_speedscope_events_out_of_order(self):
        for events, stacks, notes in [
            ([(1, 0, 0), (0, 0, 9), (1, 1, 2), (0, 1, 5)], {"a": 6000, "a;b": 3000}, []),
            ([(1, 0, 0), (1, 1, 5), (0, 1, 4), (0, 0, 9)], {"a": 9000}, []),
            ([(1, 0, 0), (0, 1, 4), (0, 0, 9)], {"a": 9000}, ["damaged"]),
        ]:
            self.assertEqual(self.load(speedscope(["a", "b"], evented(events))).stacks(), stacks)
            self.assertEqual(self.notes(), notes)

    def test_endless_overlaps_are_refused(self):
        count = 3000
        events = [(time < count, time % count, time) for time in range(2 * count)]
        self.load(speedscope(list(map(str, range(count))), evented(events)))
        self.assert_fails(1, ["info", "trace"], "Too many")


if __name__ == "__main__":
    harness.main()
