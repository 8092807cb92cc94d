#!/usr/bin/env python3
"""What is different on Windows: names, line ends, the console, large files and resources.

Usage: test-windows.py HOTLOUPE_CLI
"""
import gzip
import os
import re
import shutil
import struct
import subprocess
import unittest
import uuid
import zipfile

import harness
import target
import windows_recording

NAME = "Größe 日本語 😀"  # no code page but UTF-8 has all of these


class Names(harness.CliTest):
    def test_input_output_and_arguments(self):
        (self.folder / NAME).mkdir()
        trace = self.write(f"{NAME}/{NAME}.folded", f"main;{NAME} 3\nmain 1\n")
        for path in trace, target.spell(self.folder / trace):
            rows = self.json("functions", path, "--function", NAME)["rows"]
            self.assertEqual((rows[0]["function"], rows[0]["self"]), (NAME, 3))
        for _ in "created", "replaced":
            self.run_cli("convert", trace, "-o", f"{NAME}\\{NAME}.folded.gz")
            self.assertEqual(gzip.decompress(self.read(trace + ".gz")).decode(),
                             f"main 1\nmain;{NAME} 3\n")
        self.run_cli("render", trace, "-o", f"{NAME}.png")
        self.assertEqual(self.read(f"{NAME}.png")[:4], b"\x89PNG")
        self.assert_fails(1, ["info", f"no {NAME}"], f"“no {NAME}”")

    def test_a_member_of_a_zip(self):
        with zipfile.ZipFile(self.folder / "packed.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(f"{NAME}.folded", harness.FOLDED)
        self.assertEqual(self.text("convert", "packed.zip", "--as=folded", "-o", "-"),
                         harness.FOLDED)

    def test_a_path_of_more_than_260_characters(self):
        folder = "/".join(3 * [100 * "x"])
        (self.folder / folder).mkdir(parents=True)
        self.run_cli("convert", "sums.folded", "-o", f"{folder}/out.folded")
        self.assertEqual(self.text("convert", f"{folder}/out.folded", "--as=folded", "-o", "-"),
                         harness.FOLDED)

    def test_a_star_is_not_matched_against_files(self):
        self.assert_fails(1, ["info", "sums.*"], "“sums.*”")


class Streams(harness.CliTest):
    def test_bytes_pass_unchanged(self):
        # A line feed and Ctrl+Z are what text mode changes; pprof stores these weights as such.
        self.write("odd.folded", "a 10\nb 26\nc 13\n")
        self.run_cli("convert", "odd.folded", "--as", "pprof", "-o", "file")
        piped = self.run_cli("convert", "odd.folded", "--as", "pprof", "-o", "-").stdout
        self.assertEqual(piped, self.read("file"))
        plain = gzip.decompress(piped) if piped.startswith(b"\x1f\x8b") else piped
        self.assertLessEqual(set(b"\n\x1a\r"), set(plain))
        with open(self.folder / self.write("plain", plain), "rb") as file:
            for source in {"input": plain}, {"stdin": file}:
                self.assertEqual(self.text("convert", "-", "--as=folded", "-o", "-", **source),
                                 "a 10\nb 26\nc 13\n")

    def test_output_goes_on_where_a_file_ends(self):
        text = "".join(f"f{i:05} 1\n" for i in range(30000))
        with open(self.folder / "out", "wb", buffering=0) as file:
            file.write(b"before\n")
            self.run_cli("convert", self.write("long", text), "--as=folded", "-o", "-", stdout=file)
        self.assertTrue(self.read("out").decode() == "before\n" + text)

    def test_a_reader_that_has_gone_is_no_error(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.assertEqual(self.run_cli("functions", "sums.folded", stdout=writer).stderr, b"")

    def test_help_and_messages_are_like_the_rest(self):
        for text in (self.text("info", "--help"), self.text("--help"),
                     self.run_cli("info", "absent", status=1).stderr.decode()):
            self.assertRegex(text, "[…“]")
            self.assertNotIn("\r", text)

    @unittest.skipUnless(target.IS_WINE, "needs a terminal that can be read")
    def test_a_console_shows_every_letter_and_keeps_its_code_page(self):
        self.write("trace.folded", "größer_Жук 1\n")
        cli = f'"{target.spell(harness.CLI)}"'
        self.write("run.bat", f"@echo off\r\nchcp 437\r\n{cli} functions trace.folded\r\n"
                              f"{cli} info absent\r\n{cli} info --help\r\nchcp\r\n")
        screen, terminal = os.openpty()
        self.addCleanup(os.close, screen)
        shown = b""
        with subprocess.Popen(["wine", "cmd", "/c", "run.bat"], cwd=self.folder, stdin=terminal,
                              stdout=terminal, stderr=terminal, start_new_session=True):
            os.close(terminal)
            with self.assertRaises(OSError):  # which is how a terminal ends
                while True:
                    shown += os.read(screen, 4096)
        text = re.sub(r"\x1b\[[?\d;]*[A-Za-z]|\s", "", shown.decode())
        self.assertRegex(text, "größer_Жук.*“absent”.*OPTION….*page:437$")


class LargeFiles(harness.CliTest):
    def test_samples_beyond_4_gb(self):
        """The buffers before them are empty, and all but their headers is a hole in the file."""
        size = 16 << 20
        windows_recording.write_trace(self.folder / "small.etl", uuid.uuid4())
        first, last = bytearray(self.read("small.etl")[:65536]), self.read("small.etl")[65536:]
        struct.pack_into("<I", first, 72 + 32, size)
        buffers = [first, *256 * [windows_recording.buffer(0, [])], last]
        with open(self.folder / "large.etl", "wb") as trace:
            for index, content in enumerate(buffers):
                trace.seek(index * size)
                trace.write(struct.pack("<I", size) + content[4:])
            trace.truncate(len(buffers) * size)
        table = self.json("functions", "large.etl", "--count")
        self.assertEqual(table["total"], 300)
        self.assertEqual(table, self.json("functions", "small.etl", "--count"))


@unittest.skipUnless(shutil.which("llvm-readobj"), "needs llvm")
class Resources(unittest.TestCase):
    def test_both_programs_have_an_icon_and_the_manifest(self):
        window = harness.CLI.parents[1] / "gui/hotloupe.exe"
        for program, subsystem in [(harness.CLI, "CUI"), *[(window, "GUI")] * window.exists()]:
            listing = subprocess.check_output(
                ["llvm-readobj", "--file-headers", "--coff-resources", program], text=True)
            self.assertIn(f"IMAGE_SUBSYSTEM_WINDOWS_{subsystem}", listing)
            self.assertCountEqual(re.findall(r"Type: (\w+) \(ID", listing),
                                  ["ICON", "GROUP_ICON", "VERSIONINFO", "MANIFEST"])
            for setting in b"UTF-8</activeCodePage>", b"true</longPathAware>", b"true</dpiAware>":
                self.assertTrue(setting in program.read_bytes(), setting)


if __name__ == "__main__":
    harness.main()
