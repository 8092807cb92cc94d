#!/usr/bin/python3
"""`report`, and tables as workbooks. tests/page/ opens the HTML in a browser."""
import json
import random
import re
import unittest
import zipfile
from pathlib import Path

import harness

try:
    import openpyxl
except ImportError:
    openpyxl = None

SAMPLE = Path(__file__).resolve().parents[2] / "data/sample/sample.hotloupe"
HOSTILE = ["=1+1", "+cmd|x", "@A1", "</script><b>", "a|b`c*d_[e](f)", "bell\a\uffff"]


class ReportTest(harness.CliTest):
    def report(self, trace, ending, *flags):
        """All of its text, whatever its format."""
        self.run_cli("report", trace, "-o", "out." + ending, *flags)
        if ending != "xlsx":
            return self.read("out." + ending).decode()
        with zipfile.ZipFile(self.folder / "out.xlsx") as book:
            return "".join(book.read(name).decode() for name in book.namelist())

    def read_data(self, trace, *flags):
        page = self.report(trace, "html", *flags)
        return json.loads(re.search(r'id="report">(.*?)</script>', page, re.S)[1])

    def list_endings(self):
        has_workbooks = b"without" not in harness.target.run(
            harness.CLI, "report", "absent", "-o", "out.xlsx", capture_output=True).stderr
        return ["html", "md", "xlsx"] if has_workbooks else ["html", "md"]


class Contents(ReportTest):
    def test_markdown_has_the_findings_and_only_significant_changes(self):
        text = self.report(SAMPLE, "md", "--notes", "See *this*.")
        for row in self.json("summary", SAMPLE)["rows"]:
            self.assertIn(row["message"], text.replace("\\", ""))
        self.assertIn("> See \\*this\\*.", text)
        self.assertNotIn("std::allocator", text)

        def record(name, slow):
            stacks = ["slow"] * slow + ["same"] * 500
            return self.write(name, "".join(
                f"app 1/1 {1 + index / 1000:.6f}: 1000000 cpu-clock:\n\t10 {leaf} (/absent/app)\n\n"
                for index, leaf in enumerate(stacks)))

        text = self.report(record("new.txt", 900), "md", "--baseline", record("old.txt", 300))
        changes = text.split("### Significant Changes")[1].split("###")[0].replace("\\", "")
        self.assertRegex(changes, r"\| slow \| app \| 300.* \| 900.* \| \+600")
        self.assertNotIn("same", changes)
        self.assertIn("No function has changed", self.report("new.txt", "md", "--baseline=new.txt"))

    def test_a_large_tree_is_pruned_to_what_is_heavy_and_says_so(self):
        dice = random.Random(1)
        names = [f"space{number}::{'long_' * 20}name" for number in range(3000)]
        self.write("large.folded", "".join(
            f"{';'.join(dice.choices(names, k=10))} {int(dice.paretovariate(0.9))}\n"
            for _ in range(6000)))
        data = self.read_data("large.folded")
        self.assertLess(len(self.read("out.html")), 5_000_000)
        least = re.search(r"Call Tree: only calls with at least (.*?)%", " ".join(data["remarks"]))
        wanted = self.json("flame-graph", "large.folded", "--min-percent", least[1])["rows"]
        tree = data["trees"]["call-tree"]
        total = 3 + [column["key"] for column in tree["columns"]].index("total")
        self.assertGreater(len(wanted), 1000)
        self.assertEqual([(row[0], row[total]) for row in tree["rows"]],
                         [(row["depth"], row["total"]) for row in wanted])

    def test_names_stay_text(self):
        self.write("names.folded", "".join(f"{name} 1\n" for name in HOSTILE))
        self.assertNotIn("<b>", self.report("names.folded", "html"))
        for line in self.report("names.folded", "md").splitlines():
            self.assertNotRegex(line, r"(?<!\\)[<`*\[]")

    def test_refusals(self):
        self.assert_fails(2, ["report", "script.txt", "-o", "out.pdf"], ".html, .md or .xlsx")
        self.assert_fails(2, ["report", "script.txt"], "-o FILE")
        self.assert_fails(1, ["report", self.write("in.md", "a 1\n"), "-o", "in.md"], "in.md")


class Privacy(ReportTest):
    def list_private(self, trace, *flags):
        return [line.split(None, 1) for line in
                self.text("report", trace, "--list", *flags).splitlines()[1:]]

    def test_each_flag_strips_what_the_list_names(self):
        secrets = {"paths": "/tmp/flocks/", "source": "all.resize(birds.size())", "code": "movabs"}
        for ending in set(self.list_endings()) - {"md"}:
            listed = self.list_private(SAMPLE, "-o", "unwritten." + ending)
            self.assertFalse((self.folder / ("unwritten." + ending)).exists())
            self.assertIn(["source", "/tmp/flocks/picture.cpp"], listed)
            self.assertIn(["marker-text", "Save"], listed)
            secrets["marker-text"] = '["Animate",' if ending == "html" else ">Animate<"
            whole = self.report(SAMPLE, ending)
            for kind, secret in secrets.items():
                is_held = kind != "code" or ending == "xlsx"
                self.assertEqual(kind in dict(listed), is_held, (ending, kind))
                self.assertEqual(secret in whole, is_held, (ending, kind))
                self.assertFalse(secret in self.report(SAMPLE, ending, "--no-" + kind), kind)
        self.assertEqual(self.list_private(SAMPLE, *[f"--no-{kind}" for kind in secrets],
                                           "--no-command-lines"), [])
        self.assertNotIn("Save", self.report(SAMPLE, "md", "--during=Save", "--no-marker-text"))

    def test_command_lines(self):
        command, = [row["command_line"] for row in self.json("info", SAMPLE)["processes"]]
        self.assertIn(["command-lines", command], self.list_private(SAMPLE))
        for flags, count in [([], 1), (["--no-command-lines"], 0)]:
            cells = self.read_data(SAMPLE, *flags)["grids"]["processes"]["rows"][0]
            self.assertEqual(cells.count([command, None]), count)

    def test_paths_go_from_any_text(self):
        dice = random.Random(1)
        paths = [start + slash.join(dice.choices(["secret", "a secret", "secret (x86)", "größe"],
                                                 k=dice.randint(1, 3))) + slash + f"f{number}.c"
                 for number in range(5)
                 for start, slash in [("/", "/"), ("C:\\", "\\"), ("\\\\secret\\", "\\"),
                                      ("file:///", "/"), ("~/", "/"), ("\\??\\C:\\", "\\"),
                                      ("file:///C:/", "/")]]
        self.write("paths.folded", "".join(f"run {path} 1\n" for path in paths) + "operator/= 1\n")
        notes = " and ".join(paths)
        data = self.read_data("paths.folded", "--no-paths", "--notes", notes)
        self.assertEqual(data["user_notes"],
                         " and ".join(re.split(r"[/\\]", path)[-1] for path in paths))
        self.assertNotIn("secret", json.dumps(data))
        self.assertIn("operator/=", json.dumps(data))
        self.assertIn("cc -Iinclude", self.report("paths.folded", "md", "--no-paths", "--notes",
                                                  "cc -I/secret/include").replace("\\", ""))

    def test_nothing_of_other_processes_remains(self):
        for ending in self.list_endings():
            self.assertIn("memcpy", self.report("script.txt", ending, "--pid", "10"))
            text = self.report("script.txt", ending, "--pid", "20").split('"module">const')[0]
            self.assertEqual(re.findall(r'worker|libc\.so|absent/server|[">| ]work\b', text), [])


@unittest.skipUnless(openpyxl, "openpyxl is not installed")
class Workbooks(ReportTest):
    def setUp(self):
        super().setUp()
        if "xlsx" not in self.list_endings():
            self.skipTest("this build has no libxlsxwriter")

    def export(self, *words):
        self.write("table.xlsx", self.run_cli(*words, "--format", "xlsx").stdout)
        return openpyxl.load_workbook(self.folder / "table.xlsx").active

    def list_records(self, sheet):
        titles, *rows = sheet.values
        return [dict(zip(titles, row)) for row in rows]

    def test_sheets_have_numbers_frozen_headings_and_heat(self):
        self.report(SAMPLE, "xlsx", "--thread", "swift")
        book = openpyxl.load_workbook(self.folder / "out.xlsx")
        for name in "Functions", "Lines", "Source", "Assembly":
            self.assertEqual(book[name].freeze_panes, "A2")
            self.assertTrue(book[name].conditional_formatting)
        table = self.json("functions", SAMPLE, "--thread", "swift")
        rows = self.list_records(book["Functions"])
        self.assertEqual([(row["Function"], row["Self (ms)"]) for row in rows],
                         [(row["label"], row["self"] / 1e6) for row in table["rows"]])
        self.assertAlmostEqual(rows[0]["Self (%)"], table["rows"][0]["self"] / table["total"])
        lines = self.json("source", SAMPLE, "--thread", "swift", "--function", "steer")["rows"]
        self.assertEqual([(row["Line"], row["Text"] or "", row["Total (ms)"])
                          for row in self.list_records(book["Source"])
                          if row["Function"] == "flocks!steer"],
                         [(row["line"], row["text"], row["total"] / 1e6) for row in lines])

    def test_any_table_has_the_rows_of_its_csv(self):
        for view in [*harness.VIEWS, "call-tree", "lines", "markers", "frames", "summary"]:
            rows = self.text(view, SAMPLE, "--format", "csv").splitlines()
            self.assertEqual(self.export(view, SAMPLE).max_row, len(rows), view)
        self.assert_fails(2, ["info", SAMPLE, "--format", "xlsx"], "xlsx")

    def test_text_is_never_a_formula(self):
        self.write("names.folded", "".join(f"{name} 1\n" for name in [*HOSTILE, "x" * 40000]))
        sheet = self.export("functions", "names.folded")
        self.assertLessEqual({cell.data_type for row in sheet for cell in row}, {"s", "n"})
        self.assertLess({"=1+1", "@A1"}, {row["Function"] for row in self.list_records(sheet)})


harness.main()
