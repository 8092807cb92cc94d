#!/usr/bin/env python3
"""Unpacks the zip as a user would, and runs it with no other libraries in reach.

Usage: test-bundle.py ZIP
Under Wine it also uses the window, and leaves a screenshot beside the zip.
"""
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import target
import windows_recording

ZIP = Path(sys.argv[1]).resolve()
SOURCE = Path(__file__).resolve().parents[2]
SELECTED_ROW = "#e1edfb"
CODE = "int work(int n)\n{\n    while (n > 9)\n        n /= 2;\n    return n;\n}\n"


class Bundle(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        temporary = tempfile.TemporaryDirectory()
        cls.addClassCleanup(temporary.cleanup)
        cls.folder = Path(temporary.name).resolve()
        shutil.unpack_archive(ZIP, cls.folder / "Prögram Files 日本")
        cls.root, = cls.folder.glob("Prögram*/*")
        cls.cli = cls.root / "bin/hotloupe-cli.exe"
        if target.IS_WINE:
            import desktop
            cls.desktop = desktop.Desktop(cls.folder)
            cls.addClassCleanup(cls.desktop.close)
            cls.env = cls.desktop.env
            # Under Wine, GTK draws with GDI, and Pango complains of some fonts.
            del cls.env["GDK_BACKEND"], cls.env["G_DEBUG"], cls.env["WINEPATH"]
            subprocess.run("wineboot && wine net start rpcss", shell=True, env=cls.env,
                           stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        else:
            cls.env = os.environ | {"PATH": os.environ["SYSTEMROOT"] + r"\System32"}
        for kind in "DATA", "CONFIG", "CACHE":
            cls.env[f"XDG_{kind}_HOME"] = target.spell(cls.folder / kind.lower())

    def run_cli(self, *words, **variables):
        return subprocess.check_output(target.command(self.cli, *map(target.spell, words)),
                                       env=self.env | variables, cwd=self.folder, encoding="utf-8")

    def rows(self, *words, key="rows"):
        return json.loads(self.run_cli(*words, "--format", "json"))[key]

    def test_every_plugin_but_elf_loads(self):
        plugins = {Path(row["path"].replace("\\", "/")).stem: row["state"]
                   for row in self.rows("plugins", key="plugins") if row["origin"] == "bundled"}
        folders = {path.parent.name for path in SOURCE.glob("plugins/*/*/meson.build")}
        self.assertEqual(plugins, dict.fromkeys(folders - {"elf"}, "loaded"))

    def test_the_papers(self):
        languages = (SOURCE / "po/LINGUAS").read_text().splitlines()
        for name in ["LICENSE.txt", "share/doc/hotloupe/windows.md", "share/doc/hotloupe/api.html",
                     "lib/hotloupe/grammars/rust/LICENSE", "share/licenses/zlib",
                     *(f"share/locale/{language}/LC_MESSAGES/hotloupe.mo"
                       for language in languages if not language.startswith("#"))]:
            self.assertTrue((self.root / name).exists(), name)

    def test_a_translation_loads(self):
        catalogue = self.root / "share/locale/eo/LC_MESSAGES/hotloupe.mo"
        catalogue.parent.mkdir(parents=True)
        subprocess.run(["msgfmt", "-o", "eo.mo", "-"], check=True, cwd=self.folder,
                       encoding="utf-8",
                       input='msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8"\n'
                             'msgid "Draws any view as PNG, SVG or PDF"\nmsgstr "Ĉiu vido"\n')
        (self.folder / "eo.mo").rename(catalogue)
        self.assertIn("Ĉiu vido", self.run_cli("--help", LANGUAGE="eo"))

    def test_a_grammar_loads(self):
        code = self.folder / "work.c"
        code.write_text(CODE)
        (self.folder / "work.json").write_text(json.dumps({
            "$schema": "https://www.speedscope.app/file-format-schema.json",
            "shared": {"frames": [{"name": "work", "file": target.spell(code), "line": 4}]},
            "profiles": [{"type": "sampled", "name": "main", "unit": "none", "startValue": 0,
                          "endValue": 1, "weights": [7], "samples": [[0]]}]}))
        rows = self.rows("source", "work.json", "--function", "work")
        self.assertEqual([(row["line"], row["construct"], row["construct_total"])
                          for row in rows if row["construct"]], [(3, "loop", 7)])

    def test_the_flow_graph_is_laid_out(self):
        """Without dot, the picture is a message, which has no outlines or arrows."""
        self.run_cli("render", self.root / "bin/libhotloupe-1-0.dll", "--view", "flow-graph",
                     "--function", "hl_write_file", "-o", "graph.svg")
        strokes = re.findall('fill(?::|=")none', (self.folder / "graph.svg").read_text())
        self.assertGreater(len(strokes), 10)

    def test_the_example_is_built_against_it_and_installed(self):
        compiler, _, variables = target.describe_toolchain()
        flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "gio-2.0", "cairo"],
                                        env=os.environ | variables, text=True).split()
        subprocess.run([compiler, "-shared", "-Werror", "-o", self.folder / "trée map.dll",
                        "-Iinclude/hotloupe-1", "share/doc/hotloupe/example/treemap.c",
                        "lib/libhotloupe-1.dll.a", *flags], cwd=self.root, check=True)
        self.run_cli("plugins", "install", "trée map.dll")
        self.addCleanup(self.run_cli, "plugins", "remove", "treemap")
        sample = self.root / "share/hotloupe/sample/sample.hotloupe"
        hottest = self.rows("functions", sample)[0]
        self.assertIn({key: hottest[key] for key in ("module", "function", "self")},
                      self.rows("treemap", sample))

    @unittest.skipUnless(target.IS_WINE, "needs xdotool")
    def test_the_window_opens_an_etl(self):
        from desktop import wait_for
        desktop = self.desktop
        traces = self.folder / "my träces"
        traces.mkdir()
        windows_recording.record(traces).rename(traces / "game.pdb")
        trace = target.spell((traces / "game.etl").rename(traces / "spïel 1.etl"))
        window = desktop.start("wine", self.root / "bin/hotloupe.exe", trace)
        try:
            desktop.focus("sp.*el 1.etl .* Hotloupe")
            expected = self.run_cli("functions", trace, "--limit", "0")
            self.assertRegex(expected, r"\nplay ")
            desktop.copy("ctrl+c", lambda text: "play" in text)
            desktop.press("ctrl+Next")  # from Lines to Functions
            desktop.copy("ctrl+c", lambda text: text == expected)
            desktop.press("Down")
            desktop.copy("ctrl+shift+c", lambda name: name == "play")
            wait_for("a selected row", lambda: desktop.count_pixels(SELECTED_ROW) > 15000)
        finally:
            desktop.run("import", "-window", "root", ZIP.with_name("window.png"))
        desktop.press("ctrl+q")
        self.assertEqual(window.wait(40), 0)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]], verbosity=2)
