#!/usr/bin/env python3
"""The German translation is whole and loads, and what programs read is the same in that locale."""
import io
import os
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

import target
from harness import CLI, CliTest, main

ROOT = Path(__file__).resolve().parents[2]
SAMPLE = ROOT / "data/sample/sample.hotloupe"
SCOPES = """{"meta": {"version": 27, "interval": 1.5, "startTime": 0, "categories": []}, "libs": [],
"threads": [{"name": "", "pid": 1, "tid": 1, "stringTable": ["run", "Frame"],
  "frameTable": {"schema": {"location": 0}, "data": [[0]]},
  "stackTable": {"schema": {"prefix": 0, "frame": 1}, "data": [[null, 0]]},
  "samples": {"schema": {"stack": 0, "time": 1}, "data": [[0, 0.5], [null, 9.25]]},
  "markers": {"schema": {"name": 0, "startTime": 1, "endTime": 2, "phase": 3, "data": 4},
              "data": [[1, 2.5, 5, 1, {"share": 1234.5}], [1, 5, 30.5, 1, null]]}}]}"""


class German(CliTest):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.has_locale = shutil.which("localedef") and not subprocess.run(
            ["localedef", "-i", "de_DE", "-f", "UTF-8", f"{folder.name}/de_DE.UTF-8"]).returncode
        cls.german = dict(os.environ, LOCPATH=folder.name, LC_ALL="de_DE.UTF-8", LANGUAGE="")

    def need_locale(self):
        if not self.has_locale:
            self.skipTest("the sources of the German locale are not installed")

    def test_every_string_is_translated(self):
        template = self.folder / "hotloupe.pot"
        keywords = ["_", "N_", "HL_N_", "C_:1c,2", "NC_:1c,2", "g_dngettext:2,3"]
        subprocess.run(["xgettext", "--from-code=UTF-8", "-f", "po/POTFILES", "-o", template,
                        *(f"--keyword={keyword}" for keyword in keywords)], cwd=ROOT, check=True)
        self.assertGreater(template.read_text("utf-8").count("\nmsgid "), 1000)
        subprocess.run(["msgcmp", ROOT / "po/de.po", template], check=True)
        subprocess.run(["msgfmt", "--check", "-o", os.devnull, ROOT / "po/de.po"], check=True)

    def test_hosts_and_plugins_speak_it(self):
        self.need_locale()
        table = self.text("functions", "script.txt", "--limit", "1", env=self.german)
        self.assertRegex(table, r"\AFunktion +Modul +Eigen")
        self.assertIn("53,3 %", table)
        self.assertIn("weitere Zeilen", self.run_cli("functions", SAMPLE, env=self.german,
                                                     ).stdout.decode())
        self.assertIn("Jeder Aufrufpfad", self.text("--help", env=self.german))
        self.assert_fails(1, ["info", self.write("empty", "")], "Die Datei ist leer.",
                          env=self.german)

    def test_programs_read_the_same(self):
        self.need_locale()
        self.write("scopes.json", SCOPES)
        tables = [["functions"], ["flame-graph"], ["call-tree", "--invert"],
                  ["timeline"], ["details"], ["markers"], ["markers", "--summary"], ["frames"],
                  ["stack-chart"], ["marker-chart"], ["gc"], ["counters"], ["graphs"],
                  ["pivot", "--by", "process,thread,cpu,category,module,file,stack"]]
        commands = [[view, trace, *options, "--format", form]
                    for view, *options in tables
                    for trace, form in (("script.txt", "csv"), ("scopes.json", "json"))]
        commands += [[view, "script.txt", "--function", "parse", "--from", "0.0s", "--to", "0.25s",
                      "--fold-under", "0.5", "--format", "json"] for view in ("callers", "details")]
        commands += [["functions", "script.txt", "--with", "all", "--format", "json"]]
        commands += [["convert", "scopes.json", "-o", "-", "--as", form]
                     for form in ("firefox", "folded", "pprof")]
        for command in commands:
            with self.subTest(command):
                self.assertEqual(self.run_cli(*command, env=self.german).stdout,
                                 self.run_cli(*command).stdout)

    def test_workbooks_have_decimal_points(self):
        self.need_locale()
        result = target.run(CLI, "report", SAMPLE, "-o", "out.xlsx", cwd=self.folder,
                            env=self.german, capture_output=True)
        if b"libxlsxwriter" in result.stderr:
            self.skipTest("this build has no libxlsxwriter")
        sheet = zipfile.ZipFile(io.BytesIO(self.read("out.xlsx"))).read("xl/worksheets/sheet3.xml")
        self.assertRegex(sheet, rb"<v>0\.\d")
        self.assertNotRegex(sheet, rb"\d,\d")

    def test_pictures_have_decimal_points(self):
        self.need_locale()
        self.run_cli("render", "script.txt", "-o", "graph.svg", env=self.german)
        self.assertNotRegex(self.read("graph.svg").decode(), r' d="[^"]*\d,\d')


main()
