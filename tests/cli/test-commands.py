#!/usr/bin/env python3
"""`render`, `convert`, `plugins`, standard input, help, and what goes wrong.

Usage: test-commands.py HOTLOUPE_CLI
"""
import ctypes
import gzip
import os
import struct
import subprocess
import sys
import unittest
from xml.etree import ElementTree

import target
from harness import FOLDED, MS, SCRIPT, VIEWS, CliTest, main


def drop_right_to_read_everything():
    """Root stays root, so it can still reach the build, but its next program has no privileges."""
    pr_set_securebits, secbit_noroot = 28, 1
    if os.geteuid() == 0 and ctypes.CDLL(None).prctl(pr_set_securebits, secbit_noroot, 0, 0, 0):
        raise PermissionError


class Render(CliTest):
    def render(self, name, *options):
        self.run_cli("render", "sums.folded", "-o", name, "--size", "400x200", *options)
        return self.read(name)

    def test_unnamed_jit_code_gets_the_runtimes_switches_as_its_remedy(self):
        self.write("jit.txt", "java 7/7 1.0: 1000000 cpu-clock:\n"
                              "\t10 [unknown] (/absent/tmp/perf-7.map)\n\n")
        [note] = [note for note in self.json("info", "jit.txt")["notes"]
                  if note["kind"] == "missing-symbols"]
        self.assertIn("-XX:+DumpPerfMapAtExit", note["message"])

    def test_every_view_in_every_format(self):
        pictures = set()
        for view in VIEWS:
            for name in ["a.png", "a.svg", "a.PDF"]:
                self.run_cli("render", "script.txt", "--view", view, "-o", name, "--size=640x200")
            pictures.add(self.read("a.png"))
            self.assertEqual(struct.unpack(">8s8xII", self.read("a.png")[:24]),
                             (b"\x89PNG\r\n\x1a\n", 640, 200))
            svg = ElementTree.fromstring(self.read("a.svg"))
            self.assertEqual(svg.get("viewBox"), "0 0 640 200")
            self.assertGreater(len(svg.findall(".//{*}use")), 20, "each letter is one")
            self.assertRegex(self.read("a.PDF"), rb"(?s)\A%PDF-.*%%EOF\s*\Z")
        self.assertEqual(len(pictures), len(VIEWS))

    def test_options_change_the_picture(self):
        plain = self.render("a.png")
        self.assertEqual(self.render("a.png", "--view=flame-graph"), plain)
        self.assertNotEqual(self.render("a.png", "--dark"), plain)
        selected = self.render("a.png", "--function", "ui::draw")
        self.assertNotEqual(selected, plain)
        self.assertEqual(self.render("a.png", "--function", "ui::draw(int, char)"), selected)


class Convert(CliTest):
    def test_perf_script_to_folded(self):
        self.assertEqual(self.text("convert", "script.txt", "--as", "folded", "-o", "-"),
                         f"main {8 * MS}\nmain;parse {MS}\nquery;hash {4 * MS}\n"
                         f"work;memcpy {2 * MS}\n")

    def test_it_follows_the_filter(self):
        self.run_cli("convert", "script.txt", "--tid", "10", "--count", "-o", "out.folded")
        self.assertEqual(self.read("out.folded"), b"main 1\nmain;parse 1\n")

    def test_round_trip_through_gzip(self):
        for name in ["out.folded.gz", "out.collapsed.gz"]:
            self.run_cli("convert", "sums.folded", "-o", name)
            self.assertEqual(gzip.decompress(self.read(name)).decode(), FOLDED)
            self.run_cli("convert", name, "-o", "back.folded")
            self.assertEqual(self.read("back.folded").decode(), FOLDED)

    def test_it_never_overwrites_its_input(self):
        os.link(self.folder / "sums.folded", self.folder / "link.folded")
        for name in ["sums.folded", "./sums.folded", "link.folded"]:
            self.assert_fails(1, ["convert", "sums.folded", "--count", "-o", name], name)
        self.assertEqual(self.read("sums.folded").decode(), FOLDED)

    def test_a_failure_keeps_the_old_output(self):
        self.assert_fails(1, ["convert", "absent", "-o", "sums.folded"], "absent")
        self.assertEqual(self.read("sums.folded").decode(), FOLDED)

    def test_a_missing_folder(self):
        self.assert_fails(1, ["convert", "sums.folded", "-o", "absent/a.folded"], "absent/a.folded")


class Others(CliTest):
    def test_plugins(self):
        plugins = self.json("plugins", "list")["plugins"]
        self.assertEqual({plugin["state"] for plugin in plugins}, {"loaded"})
        parts = {part for plugin in plugins for part in plugin["provides"].split()}
        self.assertLessEqual({"importer:folded", "exporter:folded", "importer:perf",
                              *(f"view:{view}" for view in VIEWS)}, parts)
        self.assertEqual(self.text("plugins"), self.text("plugins", "list"))

    def test_standard_input(self):
        expected = self.json("functions", "script.txt")
        for content in [SCRIPT.encode(), gzip.compress(SCRIPT.encode())]:
            self.assertEqual(self.json("functions", "-", input=content), expected)

    def test_help(self):
        for command in ["info", "render", "convert", "plugins", *VIEWS]:
            self.assertIn(command, self.text("--help"))
            self.assertIn(f"hotloupe-cli {command}", self.text(command, "--help"))
        self.assertEqual(self.text("help", "render"), self.text("render", "--help"))
        self.assertRegex(self.text("--version"), r"\Ahotloupe-cli \d+\.\d+")

    @unittest.skipIf(target.IS_WINE, "Wine itself decodes the name by the locale")
    def test_a_file_name_in_any_locale(self):
        name = self.write("größe 1.folded", "main;größe 1\n")
        table = self.json("functions", name, "--function", "größe",
                          env=os.environ | {"LC_ALL": "C"})
        self.assertEqual(table["rows"][0]["function"], "größe")


class Failures(CliTest):
    def test_unusable_input(self):
        (self.folder / "traces").mkdir()
        for name, cause in [
            (self.write("nothing.data", ""), "empty"),
            ("traces", "folder"),
            ("absent.data", "o such file"),
            (self.write("letter.txt", "Dear reader,\nthis is no profile.\n"), "format"),
            (self.write("photo.png", b"\x89PNG\r\n\x1a\n" + bytes(100)), "format"),
        ]:
            for words in (["info"], ["functions"], ["render", "-o", "out.png"]):
                with self.subTest(name=name, words=words):
                    self.assert_fails(1, [*words, name], name, cause)
        self.assertFalse((self.folder / "out.png").exists())
        self.assert_fails(1, ["info", "-"], "empty", input=b"")

    @unittest.skipIf(sys.platform != "linux" or target.IS_WINDOWS, "needs Linux's permissions")
    def test_no_permission(self):
        (self.folder / "sums.folded").chmod(0)
        try:
            self.assert_fails(1, ["info", "sums.folded"], "sums.folded", "ermission",
                              preexec_fn=drop_right_to_read_everything)
        except subprocess.SubprocessError as error:
            if "preexec_fn" not in str(error):
                raise
            self.skipTest("root cannot give up its privileges here")

    def test_wrong_usage(self):
        for words, part in {
            "": "--help",
            "flames script.txt": "flames",
            "script.txt": "hotloupe-cli functions script.txt",
            "info": "one trace",
            "info script.txt sums.folded": "one trace",
            "info script.txt --colour": "--colour",
            "info script.txt --format xml": "xml",
            "info script.txt --limit -1": "--limit",
            "info script.txt --metric cycles": "cpu-clock, page-faults",
            "info script.txt --symbols absent": "absent",
            "info script.txt --pid ten": "ten",
            "info script.txt --from 5": "unit",
            "info script.txt --from 2s --to 1s": "before",
            "info script.txt --to 1s --from 2s": "before",
            "info sums.folded --to 1s": "no times",
            "functions script.txt --function absent": "absent",
            "functions script.txt --module absent": "libc.so.6",
            "functions sums.folded --module absent": "no choices",
            "render script.txt": "-o",
            "render script.txt -o a.gif": ".png",
            "render script.txt -o a.png --view pie": "pie",
            "render script.txt -o a.png --size 800": "--size",
            "render script.txt -o a.png --size 99999x100": "--size",
            "render script.txt -o a.png --colors red": "category, module",
            "convert script.txt -o out.xyz": "--as",
            "convert script.txt -o - --as xyz": "folded",
            "plugins frobnicate": "list",
        }.items():
            with self.subTest(words):
                self.assert_fails(2, words.split(), part)


if __name__ == "__main__":
    main()
