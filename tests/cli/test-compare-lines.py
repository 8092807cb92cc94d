#!/usr/bin/env python3
"""Lines across an edit, against edits whose every step is known."""
import random
from collections import Counter

from harness import MS, CliTest, main

FILLERS = ["}", "", "{", "return 0;"]


def make_line(dice):
    return " ".join(f"w{dice.randrange(10 ** 6)}" for _ in range(8)) + ";"


def edit(dice, lines):
    """Each line is its number before or None, and its text. No two steps are close together."""
    lines = list(lines)
    moved = []
    for at in range(len(lines) - 3, 0, -6):
        number, text = lines[at]
        step = dice.choice(["insert", "delete", "change", "indent", "move"])
        if step == "insert":
            lines[at:at] = [(None, make_line(dice)) for _ in range(dice.randrange(1, 4))]
        elif text in FILLERS:
            continue
        elif step == "change":
            lines[at:at + 1] = [(None, make_line(dice)), (number, "const " + text)]
        elif step == "indent":
            lines[at] = number, "\t" + text
        else:
            moved += [lines.pop(at)] if step == "move" else lines.pop(at)[:0]
    return lines + [(None, "/* end */")] + moved


class CompareLines(CliTest):
    def write_run(self, name, path, texts, samples):
        """A sample is a line, and whether it is in a library that the line calls."""
        source = self.folder / "src" / path
        source.parent.mkdir(parents=True, exist_ok=True)
        if texts:
            source.write_text("\n".join(texts) + "\n")
        self.write(name, "".join(
            f"app 1/1 {1 + index / 1000:.6f}: {MS} cpu-clock:\n"
            + ("\t10 memcpy (/usr/lib/libc.so.6)\n" if is_in_library else "")
            + f"\t10 work (/absent/app)\n  {source}:{line}\n\n"
            for index, (line, is_in_library) in enumerate(samples)))

    def rows(self, *words):
        table = self.json("compare", "new", "--baseline", "old", "--by", "line", *words)
        for side in "before", "after":
            self.assertEqual(sum(row[side] for row in table["rows"]), table[side])
        return {(row["line_before"], row["line_after"]): (row["before"] // MS, row["after"] // MS)
                for row in table["rows"]}

    def test_each_line_is_found_again_under_any_filter(self):
        for seed in range(25):
            dice = random.Random(seed)
            old = [(number, dice.choice(FILLERS) if number % 3 == 0 else make_line(dice))
                   for number in range(1, dice.randrange(20, 120))]
            new = edit(dice, old)
            samples = []
            for name, lines in ("old", old), ("new", new):
                hot = [at + 1 for at, (_, text) in enumerate(lines) if text.endswith(";")
                       and text not in FILLERS]
                samples.append([(line, dice.random() < 0.5) for line in hot * 2])
                path = "new/renamed.c" if name == "new" and seed % 2 else f"{name}/work.c"
                self.write_run(name, path, [text for _, text in lines], samples[-1])
            after = {number: at + 1 for at, (number, _) in enumerate(new)}
            for words in [], ["--include", "memcpy"]:
                kept = [[line for line, is_in_library in side if is_in_library or not words]
                        for side in samples]
                sums = (Counter((line, after.get(line)) for line in kept[0]),
                        Counter((new[line - 1][0], line) for line in kept[1]))
                self.assertEqual(self.rows(*words),
                                 {key: (sums[0][key], sums[1][key]) for key in sums[0] | sums[1]},
                                 (seed, words))

    def write_fix(self, old_text):
        self.write_run("old", "old/work.c", old_text, [(1, True)] * 900 + [(2, False)] * 100)
        self.write_run("new", "new/work.c", ["// faster", "sort(keys);", "print(rows);"],
                       [(2, True)] * 90 + [(3, False)] * 250)

    def test_people_get_the_largest_change_first_and_programs_the_largest_increase(self):
        self.write_fix(["sort(rows);", "print(rows);"])
        self.assertEqual(list(self.rows().items()), [((2, 3), (100, 250)), ((1, 2), (900, 90))])
        for by, first in ("line", r"work.c +1 +2 .*−810.*yes"), ("function", "memcpy.*−810"):
            text = self.text("compare", "new", "--baseline", "old", "--by", by, "--limit", "1")
            self.assertRegex(text.splitlines()[1], first)

    def test_missing_source_is_named_and_no_line_is_guessed(self):
        self.write_fix(None)
        self.assertEqual(self.rows(), {(None, None): (1000, 340)})
        result = self.run_cli("compare", "new", "--baseline", "old", "--by", "line")
        self.assertIn("The baseline’s source of work.c is missing", result.stderr.decode())

    def test_two_times_of_one_trace_need_no_source(self):
        self.write_run("new", "work.c", None, [(7, False)] * 500 + [(7, True), (9, True)] * 250)
        rows = self.json("compare", "new", "--by", "line", "--from", "500ms", "--baseline-to",
                         "500ms", "--scale", "absolute")["rows"]
        self.assertEqual([(row["line_before"], row["line_after"], row["change"] // MS,
                           row["significant"]) for row in rows],
                         [(9, 9, 250, True), (7, 7, -250, True)])


if __name__ == "__main__":
    main()
