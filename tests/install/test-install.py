#!/usr/bin/env python3
"""Installs into a folder, moves that, and checks that the programs use the files around them.

Usage: test-install.py BUILD_FOLDER HOTLOUPE_CLI
"""
import gzip
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD, BUILT_CLI = (Path(argument).resolve() for argument in sys.argv[1:3])
SOURCE = Path(__file__).resolve().parents[2]


def make_environment():
    """Without meson's ways to the build tree, and without a display."""
    unwanted = {"LD_LIBRARY_PATH", "GSETTINGS_SCHEMA_DIR", "DISPLAY", "WAYLAND_DISPLAY"}
    environment = {name: value for name, value in os.environ.items() if name not in unwanted}
    folders = environment["PATH"].split(os.pathsep)
    environment["PATH"] = os.pathsep.join(f for f in folders if not Path(f).is_relative_to(BUILD))
    return environment | {"GSETTINGS_BACKEND": "memory"}


def run(*command, **variables):
    return subprocess.run(command, check=True, encoding="utf-8", stdout=subprocess.PIPE,
                          env=make_environment() | variables, cwd=SOURCE.anchor).stdout


def list_plugins(cli):
    return json.loads(run(cli, "plugins", "list", "--format", "json"))["plugins"]


class MovedTree(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        temporary = tempfile.TemporaryDirectory()
        cls.addClassCleanup(temporary.cleanup)
        cls.folder = Path(temporary.name).resolve()
        run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", cls.folder / "staged")
        options = json.loads(run("meson", "introspect", "--buildoptions", BUILD))
        places = {option["name"]: option["value"] for option in options}
        prefix = Path(places["prefix"])
        cls.tree = cls.folder / "moved héré"
        (cls.folder / "staged" / prefix.relative_to(prefix.anchor)).rename(cls.tree)
        cls.programs = cls.tree / places["bindir"]
        cls.data = cls.tree / places["datadir"] / "hotloupe"
        cls.grammars = cls.tree / places["libdir"] / "hotloupe" / "grammars"
        cls.manual = cls.tree / places["datadir"] / "doc/hotloupe"
        # pkgconf puts a backslash before each byte of a letter that is not ASCII.
        (plain := cls.folder / "plain").symlink_to(cls.tree)
        cls.sdk = {"PKG_CONFIG_PATH": str(plain / places["libdir"] / "pkgconfig")}
        cls.cli = cls.programs / "hotloupe-cli"
        cls.sample = cls.data / "sample" / "sample.txt.gz"

    @unittest.skipUnless(sys.platform == "linux", "needs ldd")
    def test_every_binary_finds_the_library_of_the_tree(self):
        plugins = [plugin["path"] for plugin in list_plugins(self.cli)]
        for binary in [*self.programs.iterdir(), *plugins]:
            library = re.search(r"libhotloupe\S* => (.*?)( \(0x.*)?$", run("ldd", binary), re.M)[1]
            self.assertTrue(Path(library).resolve().is_relative_to(self.tree), (binary, library))

    def test_every_plugin_loads_from_the_tree(self):
        plugins = list_plugins(self.cli)
        self.assertCountEqual([plugin["id"] for plugin in plugins],
                              [plugin["id"] for plugin in list_plugins(BUILT_CLI)])
        for plugin in plugins:
            self.assertEqual(plugin["state"], "loaded", plugin)
            self.assertTrue(Path(plugin["path"]).is_relative_to(self.tree), plugin)

    @unittest.skipIf(os.name == "nt", "a DLL is looked for beside the link")
    def test_a_link_to_the_program_works(self):
        link = self.folder / "link"
        link.symlink_to(self.cli)
        self.assertEqual(list_plugins(link), list_plugins(self.cli))

    def compile(self, source):
        """With pkg-config alone, into a folder of its own."""
        plugin = self.folder / source.stem / (source.stem + ".so")
        plugin.parent.mkdir(exist_ok=True)
        flags = shlex.split(run("pkg-config", "--cflags", "--libs", "hotloupe-1", **self.sdk))
        run("cc", "-shared", "-fPIC", "-Wall", "-Werror", source, "-o", plugin, *flags)
        return plugin

    def read_table(self, plugin, *words):
        return json.loads(run(self.cli, *words, "--format", "json",
                              HOTLOUPE_PLUGIN_PATH=str(plugin.parent)))

    def test_the_plugins_in_the_manual_work(self):
        samples = re.findall(r"```c\n(.*?)```", (self.manual / "plugins.md").read_text(), re.DOTALL)
        for name, code in zip(["busy.c", "tally.c"], samples, strict=True):
            (self.folder / name).write_text(code)
        table = self.read_table(self.compile(self.folder / "busy.c"), "busy", self.sample)
        self.assertEqual(sum(row["total"] for row in table["rows"]), table["total"])
        (self.folder / "calls").write_text("tally\nparse 12\nload file 30\n")
        table = self.read_table(self.compile(self.folder / "tally.c"), "functions",
                                self.folder / "calls")
        self.assertEqual([(row["function"], row["self"]) for row in table["rows"]],
                         [("load file", 30), ("parse", 12)])

    def test_the_example_builds_with_meson_and_agrees_with_the_function_list(self):
        copy = shutil.copytree(self.manual / "example", self.folder / "copy")
        run("meson", "setup", copy / "build", copy, "--werror", **self.sdk)
        run("meson", "compile", "-C", copy / "build")
        plugin, = (copy / "build").glob("treemap.so")
        functions = self.read_table(plugin, "functions", self.sample)
        self.assertCountEqual(
            self.read_table(plugin, "treemap", self.sample, "--least", "2")["rows"],
            [{key: row[key] for key in ("module", "function", "self")}
             for row in functions["rows"] if row["self"] >= 0.02 * functions["total"]])

    def test_the_reference_has_every_function_and_no_dead_link(self):
        page = (self.manual / "api.html").read_text()
        anchors = set(re.findall(r' id="(.*?)"', page))
        headers = "".join(path.read_text() for path in self.tree.rglob("hotloupe-1/*/*.h"))
        self.assertLessEqual(set(re.findall(r"^HL_API [^(]*?(\w+)\(", headers, re.M)), anchors)
        self.assertLessEqual({"hl_table_new", *re.findall(r'href="#(.*?)"', page)}, anchors)

    def test_the_grammars_come_with_their_licences(self):
        built = [path.parent.name for path in (SOURCE / "data/grammars").glob("*/version")]
        if not built and not os.environ.get("HOTLOUPE_TESTS_NEED_GRAMMARS"):
            self.skipTest("no grammar is built")
        self.assertCountEqual([path.parent.name for path in self.grammars.glob("*/LICENSE")],
                              ["c", "c-sharp", "cpp", "rust"])

    def test_the_sample_opens_and_shows_its_hot_function(self):
        table = json.loads(run(self.cli, "functions", self.sample, "--count", "--format", "json"))
        text = gzip.decompress(self.sample.read_bytes()).decode()
        leaves = re.findall(r"cpu-clock: *\n\s*\w+ (\S+)", text)
        self.assertEqual(table["total"], len(leaves))
        hottest = table["rows"][0]
        self.assertEqual((hottest["function"], hottest["self"]),
                         ("intersect_box", leaves.count("intersect_box")))

    def test_the_sample_names_no_folder_of_whoever_recorded_it(self):
        text = gzip.decompress(self.sample.read_bytes()).decode()
        paths = set(re.findall(r"(?<!\d)/[^\s)]*", text))
        self.assertEqual({path for path in paths if not path.startswith(("/usr/lib", "/lib"))},
                         {"/opt/demo/raytracer"})

    def test_the_window_needs_the_schema_of_the_tree_and_finds_it(self):
        if not any((BUILD / "app/gui" / name).exists() for name in ("hotloupe", "hotloupe.exe")):
            self.skipTest("this build has no window")
        window = self.programs / "hotloupe"
        self.assertRegex(run(window, "--version"), r"\d+\.\d+")

        schema = self.data / "gschemas.compiled"
        hidden = schema.rename(self.folder / "hidden")
        self.addCleanup(hidden.rename, schema)
        with self.assertRaises(subprocess.CalledProcessError):
            run(window, "--version")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1], verbosity=2)
