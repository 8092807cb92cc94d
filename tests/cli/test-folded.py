#!/usr/bin/env python3
"""Folded stacks, in and out.

Usage: test-folded.py HOTLOUPE_CLI
"""
import random
from collections import Counter

from harness import FOLDED, CliTest, main


class Folded(CliTest):
    def refold(self, content):
        return self.text("convert", self.write("in", content), "--as", "folded", "-o", "-")

    def list_notes(self):
        return {note["kind"]: note["message"] for note in self.json("info", "in")["notes"]}

    def test_as_people_save_it(self):
        for name, content in {
            "CRLF": FOLDED.replace("\n", "\r\n"),
            "byte order mark": "\ufeff" + FOLDED,
            "PowerShell's >": FOLDED.replace("\n", "\r\n").encode("utf-16"),
            "no last newline": FOLDED.rstrip(),
            "blank lines and spaces": "\n" + FOLDED.replace("\n", " \n\n  "),
            "comments": "# run 3\n#4\n## run 5\n#a;b\n" + FOLDED + "# a;b 5\n",
            "tabs": FOLDED.replace(" 2", "\t2").replace(" 3", "  \t 3"),
            "closing semicolon": FOLDED.replace(" 2", "; 2"),
            "real numbers": FOLDED.replace(" 2", " 2.0").replace(" 3", " 0.3e1"),
        }.items():
            with self.subTest(name):
                self.assertEqual(self.refold(content), FOLDED)
                self.assertNotIn("skipped-lines", self.list_notes())

    def test_what_comes_back_unchanged(self):
        for content in ["main 1\n", "main;run (app.py:12) 7\n", "main;case 3 4\n",
                        "#0;a 1\n", "#work 9\n",
                        "{main};a 1\n", f"a;b {2**62}\n", "a;[unknown];b 1\n",
                        "f;" * 50_000 + "g 1\n", "{main};" + "f;" * 50_000 + "g 1\n"]:
            with self.subTest(content[:30]):
                self.assertEqual(self.refold(content), content)

    def test_marks_are_not_part_of_a_name(self):
        self.assertEqual(self.refold("a_[j];b_[i];c_[k];d_[x] 1\n"), "a;b;c;d_[x] 1\n")

    def test_bad_lines_get_a_note(self):
        self.assertEqual(self.refold("a;b 1\na;c 2\na;d 3x\na;e\n"), "a;b 1\na;c 2\n")
        self.assertRegex(self.list_notes()["skipped-lines"], "2 lines.*line 3")

    def test_two_columns_of_weights_get_a_note(self):
        self.refold("a;b 10 12\na;c 0 3\n")
        self.assertIn("two-weights", self.list_notes())
        self.refold("a;case 10 12\na;c 3\n")
        self.assertNotIn("two-weights", self.list_notes())

    def test_what_only_looks_folded_is_refused(self):
        self.write("in", '[{"name": "' + "a;b " * 50_000 + '"}]')
        self.assert_fails(1, ["info", "in"], "format")

    def test_carriage_returns_alone_are_refused(self):
        self.write("in", FOLDED.replace("\n", "\r"))
        self.assert_fails(1, ["info", "in"], "carriage return")

    def test_a_sum_that_overflows_is_refused(self):
        self.assert_fails(1, ["functions", self.write("huge", f"a;b {2**62}\n" * 3)], "huge")

    def test_a_semicolon_in_a_name_makes_no_frame(self):
        script = "java 1/1 1.0: 1 cycles:\n\t10 <[u8;4]>::run+0x1 (/absent/jit)\n\n"
        self.assertEqual(self.refold(script), "<[u8:4]>::run 1\n")

    def test_random_profiles_equal_a_plain_sum(self):
        for seed in range(8):
            rng = random.Random(seed)
            names = ["a", "a b", "ab", "é", "f<T>(x, y)"]
            lines = [(tuple(rng.choices(names, k=rng.randint(1, 6))), rng.randint(0, 1000))
                     for _ in range(300)]
            stacks, selves, totals = Counter(), Counter(), Counter()
            for stack, weight in lines:
                stacks[stack] += weight
                selves[stack[-1]] += weight
                totals.update(dict.fromkeys(stack, weight))

            def spell(pairs):
                return "".join(f"{';'.join(stack)} {weight}\n" for stack, weight in pairs)

            self.assertEqual(self.refold(spell(lines)), spell(sorted((+stacks).items())))
            rows = self.json("functions", "in")["rows"]
            self.assertEqual({row["function"]: (row["self"], row["total"]) for row in rows},
                             {name: (selves[name], totals[name]) for name in totals})


if __name__ == "__main__":
    main()
