#!/usr/bin/env python3
"""`info` and the views' tables: their values, their formats and the options that shape them.

Usage: test-tables.py HOTLOUPE_CLI
"""
import csv
import io
import re
from html.parser import HTMLParser

from harness import MS, PLAIN_VIEWS, VIEWS, CliTest, main, without_labels


class Html(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags = set()
        self.rows = []
        self.feed(text.replace("\n", ""))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "tr":
            self.rows.append([])
        elif tag in ("th", "td"):
            self.rows[-1].append("")

    def handle_data(self, data):
        self.rows[-1][-1] += data


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text), strict=True))


def parse_markdown(text):
    titles, _, *lines = text.splitlines()
    return [[re.sub(r"\\(.)", r"\1", cell.strip())
             for cell in re.findall(r"((?:\\.|[^\\|])+)\|", line)] for line in [titles, *lines]]


def pick(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]


class Values(CliTest):
    def test_info(self):
        info = self.json("info", "script.txt")
        self.assertEqual(pick([info], "format", "threads", "markers", "counters"),
                         [("perf-script", 3, 0, 0)])
        self.assertAlmostEqual(info["duration"], 400 * MS, delta=1)
        self.assertEqual(pick(info["metrics"], "name", "unit", "samples", "weight"),
                         [("cpu-clock", "ns", 4, 15 * MS), ("page-faults", "count", 1, 7)])
        self.assertEqual(pick(info["processes"], "pid", "name", "weight"),
                         [(10, "server", 11 * MS), (20, "db", 4 * MS)])
        self.assertCountEqual(pick(info["modules"], "name"), [("server",), ("libc.so.6",), ("db",)])

    def test_info_for_people(self):
        for format in ["text", "markdown", "html", "csv"]:
            for word in ["perf-script", "page-faults", "server", "libc.so.6"]:
                self.assertIn(word, self.text("info", "script.txt", "--format", format))

    def test_functions(self):
        table = self.json("functions", "script.txt")
        self.assertEqual(pick([table], "metric", "unit", "total"), [("cpu-clock", "ns", 15 * MS)])
        self.assertEqual(pick(table["rows"], "function", "module", "self", "total"), [
            ("main", "server", 8 * MS, 9 * MS),
            ("hash", "db", 4 * MS, 4 * MS),
            ("memcpy", "libc.so.6", 2 * MS, 2 * MS),
            ("parse", "server", MS, MS),
            ("query", "db", 0, 4 * MS),
            ("work", "server", 0, 2 * MS),
        ])

    def test_flame_graph(self):
        rows = self.json("flame-graph", "sums.folded")["rows"]
        self.assertEqual(pick(rows, "depth", "function", "module", "self", "total"), [
            (0, "main", None, 1, 11),
            (1, "load", None, 2, 5),
            (2, "read", None, 3, 3),
            (1, "ui::draw(int, char)", None, 5, 5),
        ])

    def test_timeline(self):
        rows = self.json("timeline", "script.txt")["rows"]
        self.assertEqual(pick(rows, "process", "pid", "thread", "tid", "total"), [
            ("server", 10, "server", 10, 9 * MS),
            ("server", 10, "worker", 11, 2 * MS),
            ("db", 20, "db", 20, 4 * MS),
        ])


class Formats(CliTest):
    def test_every_format_has_the_same_rows(self):
        for view in PLAIN_VIEWS:
            with self.subTest(view):
                words = [view, "script.txt", "--format"]
                rows = self.json(view, "script.txt")["rows"]
                self.assertEqual(parse_csv(self.text(*words, "csv")),
                                 [{key: str(value) for key, value in without_labels(row).items()}
                                  for row in rows])
                cells = Html(self.text(*words, "html")).rows
                self.assertEqual(parse_markdown(self.text(*words, "markdown")), cells)
                self.assertEqual([line.split() for line in self.text(*words, "text").splitlines()],
                                 [" ".join(row).split() for row in cells])
                self.assertEqual([row[:2] for row in cells[1:]],
                                 [[str(value) for value in without_labels(row).values()][:2]
                                  for row in rows])

    def test_names_stay_text(self):
        names = ["<script>alert(1)</script>", 'say "a", b', "a|b\\|*c*[d](e)`f`", "&amp", "%s%n",
                 "größe::計算"]
        self.write("names", "".join(f"main;{name} {9 - i}\n" for i, name in enumerate(names)))
        names.append("main")
        words = ["functions", "names", "--format"]
        self.assertEqual([row["function"] for row in self.json(*words[:2])["rows"]], names)
        self.assertEqual([row["function"] for row in parse_csv(self.text(*words, "csv"))], names)
        page = Html(self.text(*words, "html"))
        self.assertEqual(page.tags, {"table", "tr", "th", "td"})
        self.assertEqual([row[0] for row in page.rows[1:]], names)
        markdown = self.text(*words, "markdown")
        self.assertEqual([row[0] for row in parse_markdown(markdown)[1:]], names)
        self.assertNotRegex(markdown, r"(?<!\\)[<*`\[&]")

    def test_no_formula_reaches_a_spreadsheet(self):
        self.write("names", "main;=1+1 4\nmain;-[View draw] 3\nmain;@a 2\n")
        rows = parse_csv(self.text("functions", "names", "--format", "csv"))
        self.assertEqual([row["function"] for row in rows],
                         ["'=1+1", "'-[View draw]", "'@a", "main"])

    def test_no_control_character_reaches_a_terminal(self):
        self.write("names", "main;a\x1b[2J\x07\u202eb 1\n")
        for format in ["text", "csv", "markdown", "html"]:
            self.assertNotRegex(self.text("functions", "names", "--format", format),
                                "[\x1b\x07\u202e]")

    def test_limit(self):
        self.write("many", "".join(f"f{i};f{i} {i + 1}\n" for i in range(40)))
        lines = self.text("functions", "many").splitlines()
        self.assertEqual(len(lines), 32)
        self.assertIn("10 more rows", lines[-1])
        self.assertEqual(len(self.text("functions", "many", "--limit", "0").splitlines()), 41)
        self.assertEqual(len(self.json("functions", "many")["rows"]), 40)
        table = self.json("functions", "many", "--limit", "2")
        self.assertEqual(pick(table["rows"], "function"), [("f39",), ("f38",)])
        self.assertEqual(table["total"], 820)

    def test_the_first_rows_of_a_large_tree_are_those_of_the_whole(self):
        self.write("trace", "".join(f"main;a{i % 40};b{i} {i + 1}\n" for i in range(3000)))
        for words in (["flame-graph"], ["flame-graph", "--invert"], ["pivot", "--by", "stack"],
                      ["flame-graph", "--search", "b2999"]):
            whole = self.text(*words, "trace", "--format", "csv").splitlines()
            first = self.text(*words, "trace", "--format", "csv", "--limit", "9")
            self.assertEqual(first.splitlines(), whole[:10], words)
            self.assertEqual("over 1000 more rows" in self.text(*words, "trace"), len(whole) > 1031)

    def test_info_says_what_it_leaves_out(self):
        text = self.text("info", "script.txt", "--limit", "1")
        self.assertEqual(re.findall(r"(\d+) more row", text), ["1", "2"])


class Options(CliTest):
    def test_filters(self):
        for options, total_ms in {
            "--pid 10": 11,
            "--process DB": 4,
            "--pid 10 --process db": 15,
            "--tid 11": 2,
            "--thread worker --tid 20": 6,
            "--pid 10 --thread worker": 2,
            "--pid 20 --thread worker": 0,
            "--from 100ms": 14,
            "--to 0.2s": 3,
            "--from 100ms --to 300ms": 6,
            "--to 300ms --from 100ms --pid 10": 2,
            "--from 100ms --to 9s": 14,
            "--from 9s": 0,
        }.items():
            with self.subTest(options):
                table = self.json("functions", "script.txt", *options.split())
                self.assertEqual(table["total"], total_ms * MS)
                self.assertEqual(sum(row["self"] for row in table["rows"]), total_ms * MS)

    def test_an_empty_result_is_explained(self):
        for view in VIEWS:
            result = self.run_cli(view, "script.txt", "--pid", "99", "--format", "csv")
            self.assertEqual(len(result.stdout.splitlines()), 1)
            self.assertIn(b"--pid 99", result.stderr)

    def test_metric_and_count(self):
        tables = [self.json("functions", "script.txt", *options)
                  for options in (["--metric", "page-faults"], ["--count"])]
        self.assertEqual(pick(tables, "metric", "unit", "total"),
                         [("page-faults", "count", 7), ("cpu-clock", "count", 4)])

    def test_module(self):
        rows = self.json("functions", "script.txt", "--module", "db")["rows"]
        self.assertEqual(pick(rows, "function"), [("hash",), ("query",)])

    def test_no_inlines(self):
        rows = self.json("functions", "script.txt", "--no-inlines", "--pid", "20")["rows"]
        self.assertEqual(pick(rows, "function", "self"), [("query", 4 * MS)])

    def test_names_inside_the_trace_need_no_symbols(self):
        for options in (["--no-symbols"], ["--symbols", "."]):
            self.assertEqual(self.json("functions", "script.txt", *options),
                             self.json("functions", "script.txt"))


if __name__ == "__main__":
    main()
