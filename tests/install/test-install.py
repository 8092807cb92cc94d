#!/usr/bin/env python3
"""Installs into a folder, moves that, and checks that the programs use the files around them.

Usage: test-install.py BUILD_FOLDER HOTLOUPE_CLI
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

import installed
import nettrace
import target

BUILD, BUILT_CLI = (Path(argument).resolve() for argument in sys.argv[1:3])


class MovedTree(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        temporary = tempfile.TemporaryDirectory()
        cls.addClassCleanup(temporary.cleanup)
        cls.folder = Path(temporary.name).resolve()
        cls.tree = installed.Tree(BUILD, cls.folder)
        cls.cli = cls.tree.cli
        cls.sample = cls.tree.data / "sample" / "sample.hotloupe"

    def list_plugins(self, cli):
        return json.loads(self.tree.run(cli, "plugins", "list", "--format", "json"))["plugins"]

    @unittest.skipIf(sys.platform != "linux" or target.IS_WINDOWS, "needs ldd")
    def test_every_binary_finds_the_library_of_the_tree(self):
        # A decoder is only a table, and calls nothing.
        plugins = [plugin["path"] for plugin in self.list_plugins(self.cli)
                   if not re.fullmatch(r"(decoder:[\w-]+\W*)+", plugin["provides"])]
        for binary in [*self.tree.programs.iterdir(), *plugins]:
            libraries = self.tree.run("ldd", binary)
            core = re.search(r"libhotloupe\S* => (.*?)( \(0x.*)?$", libraries, re.M)[1]
            self.assertTrue(Path(core).resolve().is_relative_to(self.tree.root), (binary, core))

    def test_every_plugin_loads_from_the_tree(self):
        plugins = self.list_plugins(self.cli)
        built = subprocess.check_output(target.command(BUILT_CLI, "plugins", "--format", "json"))
        self.assertCountEqual([plugin["id"] for plugin in plugins],
                              [plugin["id"] for plugin in json.loads(built)["plugins"]])
        for plugin in plugins:
            self.assertEqual(plugin["state"], "loaded", plugin)
            self.assertTrue(target.find(plugin["path"]).is_relative_to(self.tree.root), plugin)

    @unittest.skipIf(target.IS_WINDOWS, "a DLL is looked for beside the link")
    def test_a_link_to_the_program_works(self):
        link = self.folder / "link"
        link.symlink_to(self.cli)
        self.assertEqual(self.list_plugins(link), self.list_plugins(self.cli))

    def test_an_extension_loads_as_a_plugin_that_is_not_bundled(self):
        source = shutil.copy(self.tree.manual / "example/treemap.c", self.folder / "added.c")
        extensions = self.tree.grammars.with_name("extensions")
        self.addCleanup(shutil.rmtree, extensions)
        shutil.copytree(self.tree.compile(source).parent, extensions / "added")
        for flags, state in [([], "loaded"), (["--safe-mode"], "skipped")]:
            rows = json.loads(self.tree.run(self.cli, "plugins", "--format", "json", *flags))
            self.assertEqual([(row["origin"], row["state"]) for row in rows["plugins"]
                              if row["origin"] != "bundled"], [("extension", state)])
        refusal = subprocess.run(target.command(self.cli, "plugins", "remove", "treemap"),
                                 env=self.tree.env, capture_output=True, encoding="utf-8")
        self.assertIn("It is an extension", refusal.stderr)
        self.assertTrue((extensions / f"added/added{target.MODULE_ENDING}").exists())

    def read_table(self, plugin, *words):
        return json.loads(self.tree.run(self.cli, *words, "--format", "json",
                                        HOTLOUPE_PLUGIN_PATH=target.spell(plugin.parent)))

    def test_the_plugins_in_the_manual_work(self):
        page = (self.tree.manual / "plugins.md").read_text()
        samples = re.findall(r"```c\n(.*?)```", page, re.DOTALL)
        for name, code in zip(["busy.c", "tally.c", "export.c"], samples, strict=True):
            (self.folder / name).write_text(code)
        table = self.read_table(self.tree.compile(self.folder / "busy.c"), "busy", self.sample)
        self.assertEqual(sum(row["total"] for row in table["rows"]), table["total"])
        (self.folder / "calls").write_text("tally\nparse 12\nload file 30\n")
        table = self.read_table(self.tree.compile(self.folder / "tally.c"), "functions",
                                self.folder / "calls")
        self.assertEqual([(row["function"], row["self"]) for row in table["rows"]],
                         [("load file", 30), ("parse", 12)])
        plugin = self.tree.compile(self.folder / "export.c")
        self.tree.run(self.cli, "plugins", "check", plugin)

    def test_the_decoder_in_the_manual_works(self):
        page = (self.tree.manual / "event-plugins.md").read_text()
        code, = re.findall(r"```c\n(.*?)```", page, re.DOTALL)
        (self.folder / "shop.c").write_text(code)
        writer = nettrace.Writer(4)
        writer.event("Shop", 1, 0, nettrace.pack("tB", "tea", 1))
        (self.folder / "shop.nettrace").write_bytes(writer.finish())
        row, = self.read_table(self.tree.compile(self.folder / "shop.c"), "events",
                               self.folder / "shop.nettrace")["rows"]
        self.assertEqual((row["name"], row["fields"]),
                         ("Order/Start", {"Item": "tea", "Size": "Large"}))

    def test_the_recorder_in_the_manual_works_beside_the_bundled_one(self):
        self.assertIn("wpr-recorder" if target.IS_WINDOWS else "perf-recorder",
                      [plugin["id"] for plugin in self.list_plugins(self.cli)])
        page = (self.tree.manual / "recorder-plugins.md").read_text()
        code, = re.findall(r"```c\n(.*?)```", page, re.DOTALL)
        (self.folder / "ticks.c").write_text(code)
        plugin = self.tree.compile(self.folder / "ticks.c")
        trace = self.folder / "ticks.hotloupe"
        self.tree.run(self.cli, "record", "--recorder", "ticks", "--ticks", "3", "--system", "-o",
                      trace, HOTLOUPE_PLUGIN_PATH=target.spell(plugin.parent))
        self.assertEqual(self.read_table(plugin, "functions", trace)["total"], 3)

    def test_the_example_builds_with_meson_and_agrees_with_the_function_list(self):
        copy = shutil.copytree(self.tree.manual / "example", self.folder / "copy")
        self.tree.run("meson", "setup", copy / "build", copy, "--werror",
                      *target.describe_toolchain()[1])
        self.tree.run("meson", "compile", "-C", copy / "build")
        plugin, = (copy / "build").glob("treemap" + target.MODULE_ENDING)
        self.tree.run(self.cli, "plugins", "check", plugin)
        functions = self.read_table(plugin, "functions", self.sample)
        self.assertCountEqual(
            self.read_table(plugin, "treemap", self.sample, "--least", "2")["rows"],
            [{key: row[key] for key in ("module", "function", "label", "self")}
             for row in functions["rows"] if row["self"] >= 0.02 * functions["total"]])

    def test_the_reference_has_every_function_and_no_dead_link(self):
        page = (self.tree.manual / "api.html").read_text()
        anchors = set(re.findall(r' id="(.*?)"', page))
        headers = "".join(path.read_text() for path in self.tree.root.rglob("hotloupe-1/*/*.h"))
        self.assertLessEqual(set(re.findall(r"^HL_API [^(]*?(\w+)\(", headers, re.M)), anchors)
        self.assertLessEqual({"hl_table_new", *re.findall(r'href="#(.*?)"', page)}, anchors)

    def test_the_grammars_come_with_their_licences(self):
        built = [path.parent.name for path in target.GRAMMARS.glob("*/version")]
        if not built and not os.environ.get("HOTLOUPE_TESTS_NEED_GRAMMARS"):
            self.skipTest("no grammar is built")
        self.assertCountEqual([path.parent.name for path in self.tree.grammars.glob("*/LICENSE")],
                              ["c", "c-sharp", "cpp", "go", "java", "javascript", "python", "rust",
                               "typescript"])

    def test_the_sample_opens_and_shows_its_hot_function(self):
        words = ["functions", self.sample, "--count", "--limit", "0", "--format", "json"]
        table = json.loads(self.tree.run(self.cli, *words))
        counts = Path(__file__).with_name("sample-counts.txt").read_text().splitlines()
        totals = {"(all)": table["total"]} | {row["label"]: row["total"] for row in table["rows"]}
        self.assertEqual([f"{name} {totals[name]}"
                          for name in ("(all)", "sort_by_depth", "steer", "save_flock")], counts)

    def test_the_samples_summary_is_that_of_the_walk_through(self):
        table = json.loads(self.tree.run(self.cli, "summary", self.sample, "--format", "json"))
        found = {row["kind"]: row for row in reversed(table["rows"])}
        self.assertRegex(table["rows"][0]["message"],
                         r"picture.cpp:14 .* std::sort.* copies.* allocates")
        self.assertRegex(found["slow-frames"]["message"], "^6 of 120 frames")
        if (self.tree.grammars / "cpp").exists():
            self.assertRegex(found["hot-loop"]["message"], "flock.cpp:28–37 .steer.")

    def test_the_sample_fills_every_view(self):
        for view in ["timeline", "markers", "frames", "loops", "source", "assembly"]:
            words = [view, self.sample, "--function", "steer", "--format", "json"]
            self.assertGreater(len(json.loads(self.tree.run(self.cli, *words))["rows"]), 2, view)
        words = ["functions", self.sample, "--metric", "wait", "--format", "json"]
        self.assertGreater(json.loads(self.tree.run(self.cli, *words))["total"], 0)

    def test_the_sample_holds_no_code_of_the_systems_libraries(self):
        words = ["loops", self.sample, "--no-symbols", "--format", "json"]
        table = json.loads(self.tree.run(self.cli, *words))
        self.assertEqual({row["module"] for row in table["rows"]}, {"flocks"})

    def test_the_sample_holds_the_demos_source_and_no_header_of_the_system(self):
        def read(function):
            words = ["source", self.sample, "--function", function, "--whole-file"]
            table = json.loads(self.tree.run(self.cli, *words, "--format", "json"))
            return [row["text"] for row in table["rows"]]

        demo = Path(__file__).resolve().parents[2] / "data/sample/demo"
        for function, name in [("sort_by_depth", "picture.cpp"), ("steer", "flock.cpp"),
                               ("save_flock", "saving.cpp"), ("animate", "main.cpp")]:
            self.assertEqual(read(function), (demo / name).read_text().splitlines())
        self.assertEqual(set(read("std::sort")), {None})

    def test_the_sample_names_no_folder_of_whoever_recorded_it(self):
        info = json.loads(self.tree.run(self.cli, "info", self.sample, "--format", "json"))
        for module in info["modules"]:
            self.assertRegex(module["path"], r"^(/tmp/flocks/|/usr/local/lib/[^/]*$|\[)")

    @unittest.skipIf(target.IS_WINDOWS, "Windows reads none of these")
    def test_the_desktop_gets_its_files(self):
        if not (self.tree.programs / "hotloupe").exists():
            self.skipTest("this build has no window")
        for pattern in ["applications/{}.desktop", "metainfo/{}.metainfo.xml",
                        "mime/packages/{}.xml", "glib-2.0/schemas/{}.gschema.xml",
                        "icons/hicolor/scalable/apps/{}.svg",
                        "icons/hicolor/symbolic/apps/{}-symbolic.svg",
                        "man/man1/hotloupe.1", "man/man1/hotloupe-cli.1"]:
            path = self.tree.data.parent / pattern.format("org.hotloupe.Hotloupe")
            self.assertTrue(path.is_file(), path)

    def test_the_window_needs_the_schema_of_the_tree_and_finds_it(self):
        if not any((BUILD / "app/gui" / name).exists() for name in ("hotloupe", "hotloupe.exe")):
            self.skipTest("this build has no window")
        window = self.tree.programs / f"hotloupe{target.PROGRAM_ENDING}"
        self.assertRegex(self.tree.run(window, "--version"), r"\d+\.\d+")

        schema = self.tree.data / "gschemas.compiled"
        hidden = schema.rename(self.folder / "hidden")
        self.addCleanup(hidden.rename, schema)
        with self.assertRaises(subprocess.CalledProcessError):
            self.tree.run(window, "--version")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1], verbosity=2)
