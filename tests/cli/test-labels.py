#!/usr/bin/env python3
"""Labels on samples, against plain sums of seeded profiles. Usage: test-labels.py HOTLOUPE_CLI"""
import collections
import random

from harness import CliTest, main

NAMES = ["parse", "paint", "hash"]
VALUES = {"route": ["/a", "/b=c", None], "user": ["ann", None]}


def varint(value):
    return bytes([value & 0x7F | 0x80]) + varint(value >> 7) if value > 0x7F else bytes([value])


def message(*fields):
    return b"".join(varint(number << 3) + varint(value) if isinstance(value, int)
                    else varint(number << 3 | 2) + varint(len(value)) + value
                    for number, value in fields)


def make_pprof(samples, dice):
    """The order of strings and of labels differs from file to file."""
    words = [*NAMES, *VALUES, "/a", "/b=c", "ann", "samples", "count"]
    strings = ["", *dice.sample(words, len(words))]
    at = strings.index
    fields = [(1, message((1, at("samples")), (2, at("count"))))]
    for name, labels, weight in samples:
        pairs = [(3, message((1, at(key)), (2, at(value))))
                 for key, value in labels.items() if value]
        fields.append((2, message((1, NAMES.index(name) + 1), (2, weight),
                                  *dice.sample(pairs, len(pairs)))))
    for number, name in enumerate(NAMES, 1):
        fields += [(4, message((1, number), (4, message((1, number))))),
                   (5, message((1, number), (2, at(name))))]
    return message(*fields, *((6, text.encode()) for text in strings))


class Labels(CliTest):
    def make(self, name, seed):
        dice = random.Random(seed)
        samples = [(dice.choice(NAMES), {key: dice.choice(some) for key, some in VALUES.items()},
                    dice.randint(1, 99)) for _ in range(60)]
        self.write(name, make_pprof(samples, dice))
        return samples

    def sum_by(self, samples, key, keeps=lambda labels: True):
        sums = collections.Counter()
        for name, labels, weight in samples:
            if keeps(labels):
                sums[labels.get(key, name)] += weight
        return sums

    def test_steps_and_the_pivot_in_each_format_that_keeps_them(self):
        samples = self.make("a.pb", 1)
        for name in "saved.hotloupe", "again.pb.gz":
            self.run_cli("convert", "a.pb", "-o", name)
        for trace in "a.pb", "saved.hotloupe", "again.pb.gz":
            for steps, keeps in [
                ([], lambda labels: True),
                (["--label", "route=/b=c"], lambda labels: labels["route"] == "/b=c"),
                (["--hide-label", "user"], lambda labels: not labels["user"]),
                (["--label", "route", "--hide-label", "route=/a", "--label", "user=ann"],
                 lambda labels: labels == {"route": "/b=c", "user": "ann"}),
            ]:
                rows = self.json("pivot", trace, "--by", "label:route", *steps)["rows"]
                self.assertEqual({row["label:route"]: row["total"] for row in rows},
                                 self.sum_by(samples, "route", keeps), (trace, steps))

    def test_a_step_applies_to_both_sides_of_a_comparison(self):
        sides = [self.sum_by(self.make(name, seed), None, lambda labels: labels["route"] == "/a")
                 for seed, name in enumerate(["a.pb", "b.pb"])]
        rows = self.json("compare", "b.pb", "--baseline", "a.pb", "--label", "route=/a")["rows"]
        self.assertEqual({row["function"]: [row["before"], row["after"]] for row in rows},
                         {name: [side[name] for side in sides] for name in NAMES})

    def test_a_saved_step_comes_back(self):
        samples = self.make("a.pb", 2)
        self.run_cli("convert", "a.pb", "--hide-label", "user", "-o", "saved.hotloupe")
        self.assertEqual(self.json("functions", "saved.hotloupe")["total"],
                         sum(weight for _, labels, weight in samples if not labels["user"]))

    def test_mistakes_and_losses_are_told(self):
        self.make("a.pb", 3)
        self.assert_fails(2, ["functions", "a.pb", "--label", "rout=/a"], "label “rout”")
        self.assertIn(b"leaves out the labels",
                      self.run_cli("convert", "a.pb", "-o", "out.folded").stderr)
        self.assert_fails(1, ["compare", "a.pb", "--baseline", "out.folded", "--label", "user"],
                          "Cannot compare", "label “user”")

    def test_a_repeated_key_is_one_label(self):
        class Twice(dict):
            def items(self):
                return [("route", "/b=c"), ("route", "/a")]
        self.write("a.pb", make_pprof([("hash", Twice(), 7), ("hash", {"route": "/a"}, 1)],
                                      random.Random(1)))
        for row in self.json("pivot", "a.pb", "--by", "label:route")["rows"]:
            self.assertEqual(self.json("functions", "a.pb", "--label",
                                       "route=" + row["label:route"])["total"], row["total"])


main()
