#!/usr/bin/env python3
"""Saves profiles from the command line, and opens them again.

Usage: test-saving.py HOTLOUPE_CLI
"""
import gzip
import json
import random
import shutil
import subprocess
import unittest
from pathlib import Path

import target
from harness import CLI, CliTest, main
from importing import pprof
from tables import list_tables

HERE = Path(__file__).resolve().parent
VERSIONS = sorted(HERE.glob("version-*.hotloupe"))


class Saving(CliTest):
    def save(self, *options):
        result = self.run_cli("convert", "script.txt", "-o", "saved.hotloupe", *options)
        return result.stderr.decode()

    def test_it_says_what_private_data_goes_in(self):
        self.assertRegex(self.save(), "command lines.*paths.*\n.*machine code")
        self.assertNotIn("machine code", self.save("--no-code"))
        self.assertEqual(self.json("info", "saved.hotloupe")["format"], "hotloupe")

    def test_the_filter_and_the_notes_are_kept_with_the_whole_trace(self):
        steps = ["--process", "server", "--fold", "parse", "--to", "250ms", "--count"]
        self.save(*steps, "--notes", "two\nlines <b>")
        self.assertEqual(self.json("functions", "saved.hotloupe", "--exclude", "work"),
                         self.json("functions", "script.txt", *steps, "--exclude", "work"))
        self.assertEqual(self.json("functions", "saved.hotloupe", "--ignore-saved-steps"),
                         self.json("functions", "script.txt"))
        self.run_cli("convert", "saved.hotloupe", "-o", "again.hotloupe")
        self.assertEqual(self.json("info", "again.hotloupe")["user_notes"], "two\nlines <b>")
        self.assertEqual(self.read("again.hotloupe"), self.read("saved.hotloupe"))

    def test_saving_over_the_same_trace_keeps_its_other_notes(self):
        def notes_after(*words):
            self.run_cli("convert", *words, "-o", "saved.hotloupe")
            return self.json("info", "saved.hotloupe").get("user_notes")

        self.save("--notes", "parse is slow")
        self.run_cli("convert", "script.txt", "-o", "copy.hotloupe", "--notes", "hash is new")
        self.assertEqual(notes_after("script.txt"), "parse is slow")
        for _ in range(2):
            self.assertCountEqual(notes_after("copy.hotloupe").splitlines(),
                                  ["parse is slow", "hash is new"])
        self.assertEqual(notes_after("copy.hotloupe", "--notes", "all mended"), "all mended")
        self.assertFalse((self.folder / "saved.hotloupe.old").exists())
        noted = self.read("saved.hotloupe")
        self.assertFalse(notes_after("sums.folded"))
        self.assertEqual(self.read("saved.hotloupe.old"), noted)

    def test_source_stays_until_it_is_left_out(self):
        source = self.folder / self.write("work.c", "void work(void)\n{\n    churn(42);\n}\n")
        self.write("work.pb", pprof([("cpu", "nanoseconds")],
                                    [([f"work@{target.spell(source)}@1#3"], [5])]))
        self.run_cli("convert", "work.pb", "-o", "first.hotloupe", "--with-source")
        source.unlink()
        for flags, is_kept in [([], True), (["--with-source"], True), (["--no-source"], False)]:
            told = self.run_cli("convert", "first.hotloupe", "-o", "next.hotloupe", *flags).stderr
            self.assertEqual(b"work.c" in told, is_kept, flags)
            self.assertEqual("churn(42)" in self.text("source", "next.hotloupe", "--function=work"),
                             is_kept, flags)

    def test_marks_are_kept(self):
        self.save("--mark", "red:parse")
        self.run_cli("render", "saved.hotloupe", "-o", "saved.png", "--size", "300x100")
        self.run_cli("render", "script.txt", "-o", "marked.png", "--size", "300x100",
                     "--mark", "red:parse")
        self.run_cli("render", "script.txt", "-o", "plain.png", "--size", "300x100")
        self.assertEqual(self.read("saved.png"), self.read("marked.png"))
        self.assertNotEqual(self.read("saved.png"), self.read("plain.png"))

    def test_it_passes_through_pipes_and_gzip(self):
        packed = self.run_cli("convert", "sums.folded", "--as", "hotloupe", "-o", "-").stdout
        self.assertEqual(self.json("functions", "-", input=gzip.compress(packed)),
                         self.json("functions", "sums.folded"))

    def test_damage_and_newer_versions_are_named(self):
        self.save()
        whole = self.read("saved.hotloupe")
        middle = len(whole) // 2
        for content, cause in [
                (whole[:12] + b"\3" + whole[13:], "newer Hotloupe, in version 3"),
                (whole.replace(b"\r\n", b"\n"), "copied as text"),
                (whole[:10], "cut short"), (whole[:middle], "cut short"), (whole[:-1], "cut short"),
                (whole + b"\0", "damaged"), (whole[:-1] + bytes([whole[-1] ^ 1]), "damaged"),
                (whole[:middle] + bytes([whole[middle] ^ 4]) + whole[middle + 1:], "damaged")]:
            self.assert_fails(1, ["info", self.write("bad.hotloupe", content)], "bad.hotloupe",
                              cause)

    def test_no_input_is_overwritten(self):
        self.save()
        before = self.read("saved.hotloupe")
        for words in (["saved.hotloupe"], ["script.txt", "--baseline", "saved.hotloupe"]):
            result = self.run_cli("convert", *words, "-o", "./saved.hotloupe", status=1)
            self.assertIn(b"being read", result.stderr)
        self.assertEqual(self.read("saved.hotloupe"), before)

    @unittest.skipIf(target.IS_WINDOWS, "needs a limit on file sizes")
    def test_a_full_disk_or_a_kill_leaves_the_old_file(self):
        self.save()
        before = self.read("saved.hotloupe")
        dice = random.Random(1)
        self.write("large", "".join(f"f{dice.getrandbits(99)} 1\n" for _ in range(20000)))
        for trap, statuses in [('trap "" XFSZ;', [1]), ("", [-25])]:
            words = target.command(CLI, "convert", "large", "-o", "saved.hotloupe")
            result = subprocess.run(["sh", "-c", trap + 'ulimit -c 0; ulimit -f 64; exec "$@"',
                                     "sh",
                                     *words], cwd=self.folder, capture_output=True)
            self.assertIn(result.returncode, statuses, result.stderr)
            self.assertEqual(self.read("saved.hotloupe"), before)

    def test_flags_of_saving_are_refused_for_other_formats(self):
        self.assert_fails(2, ["convert", "script.txt", "-o", "a.folded", "--with-source"],
                          ".hotloupe")

    def test_every_released_version_opens_whole(self):
        """The tables are those that the release printed. Later ones may add keys."""
        def holds(found, kept):
            if isinstance(kept, dict):
                return all(key in found and holds(found[key], kept[key]) for key in kept)
            if isinstance(kept, list):
                return len(found) == len(kept) and all(map(holds, found, kept))
            return found == kept

        self.assertTrue(VERSIONS)
        for file in VERSIONS:
            shutil.copy(file, self.folder)
            kept = json.loads(gzip.decompress(file.with_suffix(".json.gz").read_bytes()))
            found = list_tables(self.text, file.name, [[view] for view in ("functions", "markers")],
                                ["callers", "source", "assembly"], kept.pop("function"))
            for view in kept:
                self.assertTrue(holds(found[view], kept[view]), (file.name, view))


main()
