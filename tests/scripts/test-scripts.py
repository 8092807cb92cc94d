#!/usr/bin/env python3
"""Runs build-aux/run and build-aux/test on made-up systems.

PATH holds only a few basic tools and stand-ins that log their arguments, so nothing is really
installed or built.
"""
import json
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
SAMPLE = SOURCE / "data" / "sample" / "sample.hotloupe"


class Scripts(unittest.TestCase):
    def setUp(self):
        temporary = tempfile.TemporaryDirectory(prefix="with space ")
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name).resolve()
        self.bin = self.folder / "bin"
        self.build = self.folder / "build"
        self.bin.mkdir()
        for name in ("bash", "cp", "dirname", "env", "rm", "sort"):
            (self.bin / name).symlink_to(shutil.which(name))
        (self.bin / "python3").symlink_to(sys.executable)
        for name in ("cc", "javac", "meson", "msgfmt", "ninja"):
            self.fake(name)
        self.fake("pkg-config", logged=False)
        self.fake("id", "echo 0", logged=False)
        self.fake(self.build / "app/cli/hotloupe-cli")
        self.fake(self.build / "app/gui/hotloupe")

    def fake(self, name, body="", logged=True):
        path = self.bin / name
        path.parent.mkdir(parents=True, exist_ok=True)
        log = f'echo "{path.name} $*" >>"$LOG"' if logged else ""
        path.write_text(f"#!/bin/sh\n{log}\n{body}\n")
        path.chmod(0o755)

    def fake_query(self, name, missing, answer=":"):
        patterns = "|".join(f"*{package}*" for package in missing or ["nothing"])
        self.fake(name, f'case "$*" in {patterns}) exit 1 ;; esac; {answer}', logged=False)

    def fake_debian(self, *missing):
        self.fake("apt-get")
        self.fake_query("dpkg-query", missing, "echo '<installed>'")

    def start(self, script, *arguments, status=0, **environment):
        log = self.folder / "log"
        log.write_text("")
        environment |= {"PATH": self.bin, "LOG": log, "HOTLOUPE_BUILD_DIR": self.build,
                        "HOTLOUPE_GRAMMAR_DIR": self.folder / "grammars"}
        self.result = subprocess.run([SOURCE / "build-aux" / script, *arguments], env=environment,
                                     cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(self.result.returncode, status, self.result.stderr)
        return log.read_text().splitlines()

    def test_a_ready_system_only_builds(self):
        self.fake_debian()
        self.assertEqual(self.start("run"), [f"meson setup {self.build} {SOURCE}",
                                             f"ninja -C {self.build} product",
                                             f"hotloupe-cli summary {SAMPLE}"])

    def test_the_window_opens_a_relative_file_in_the_callers_folder(self):
        self.fake(self.build / "app/gui/hotloupe", 'test -f "$1"')
        (self.folder / "my trace").touch()
        self.assertEqual(self.start("run", "my trace", DISPLAY=":9")[-1], "hotloupe my trace")

    def test_a_failed_build_opens_nothing(self):
        self.fake("ninja", "exit 3")
        self.assertEqual(self.start("run", status=3)[-1], f"ninja -C {self.build} product")

    def test_run_installs_what_the_product_lacks_and_no_more(self):
        self.fake_debian("fonts-cantarell", "libgtk-4-dev", "libzstd-dev", "xdotool")
        self.fake_query("pkg-config", ["gtk4"])
        (self.build / "build.ninja").touch()
        update, install, setup, *_ = self.start("run")
        self.assertRegex(update, "^apt-get .*update$")
        self.assertRegex(install, "^apt-get .* install fonts-cantarell libgtk-4-dev$")
        self.assertIn("--reconfigure", setup)
        self.assertIn("fonts-cantarell libgtk-4-dev", self.result.stderr)

    def test_test_installs_its_tools_unless_they_are_on_the_path(self):
        self.fake_debian("linux-perf", "xdotool")
        self.fake("perf")
        self.assertRegex(self.start("test")[1], " install xdotool$")

    def test_apt_takes_the_name_that_it_knows(self):
        self.fake_debian("linux-perf")
        self.fake_query("apt-cache", [], "echo Package")
        self.assertRegex(self.start("test")[1], " install linux-perf$")
        self.fake_query("apt-cache", ["linux-perf"], "echo Package")
        self.assertRegex(self.start("test")[1], " install linux-tools-generic$")

    def test_a_user_installs_through_sudo(self):
        self.fake("dnf")
        self.fake_query("rpm", ["binutils-devel"])
        self.fake("id", "echo 1000", logged=False)
        self.assertEqual(self.start("run", status=1), [])
        self.assertIn("no sudo", self.result.stderr)
        self.fake("sudo")
        self.assertEqual(self.start("run")[0], "sudo dnf -y install binutils-devel")

    def test_a_failed_installation_stops_the_script(self):
        self.fake("dnf", "exit 1")
        self.fake_query("rpm", ["binutils-devel"])
        self.assertEqual(self.start("run", status=1), ["dnf -y install binutils-devel"])

    def test_msys2_installs_for_its_environment(self):
        self.fake("pacman", 'case "$*" in --query*librsvg) exit 1 ;; esac')
        calls = self.start("run", MSYSTEM="UCRT64", MINGW_PACKAGE_PREFIX="ucrt")
        self.assertIn("pacman --sync --needed --noconfirm ucrt-librsvg", calls)
        self.assertEqual(calls[-1], f"hotloupe {SAMPLE}")

    def test_another_system_is_told_what_is_needed(self):
        self.fake("pacman")
        self.fake("npm", "exit 1", logged=False)
        self.fake_query("pkg-config", ["libadwaita"])
        self.assertRegex(self.start("run")[0], "^meson setup")
        self.assertIn("Not found: libadwaita-1.pc\n", self.result.stderr)
        self.assertIn("libiberty", self.result.stderr)

    def fake_npm(self, body):
        for name in ("mktemp", "sha256sum"):
            (self.bin / name).symlink_to(shutil.which(name))
        self.fake("npm", body)

    def test_grammars_that_cannot_be_fetched_stop_nothing(self):
        self.fake_npm("exit 1")
        self.assertRegex(self.start("run")[-1], "^hotloupe-cli summary")
        self.assertRegex(self.result.stderr, "could not be fetched.\nGoing on: .* plain text")

    def test_a_grammar_with_another_checksum_is_not_compiled(self):
        self.fake_npm('for last; do :; done; echo other >"${last%@*}-${last#*@}.tgz"')
        self.assertRegex("\n".join(self.start("grammars", status=1)), r"\Anpm pack .*\Z")
        self.assertIn("does not have the checksum", self.result.stderr)

    def test_only_a_grammar_of_another_version_is_fetched_again(self):
        self.fake_npm("exit 1")
        for line in (SOURCE / "build-aux/grammars.txt").read_text().splitlines():
            if not line.startswith("#"):
                name, *pin = line.split()
                (self.folder / "grammars" / name).mkdir(parents=True)
                (self.folder / "grammars" / name / "version").write_text(" ".join(pin))
        self.assertEqual(self.start("grammars"), [])
        (self.folder / "grammars/rust/version").write_text("0.1.0 0")
        self.assertRegex(self.start("grammars", status=1)[0], " tree-sitter-rust@")

    def test_the_last_line_counts_cases_and_programs(self):
        programs = [
            {"result": "OK", "stdout": "1..3\nok 1 /a\nok 2 /b # SKIP no perf\nok 3 /c\n"},
            {"result": "FAIL", "stdout": "ok 1 /d\nnot ok 2 /e\n"},
            {"result": "ERROR", "stdout": "ok 1 /leaks-afterwards\n"},
            {"result": "TIMEOUT", "stdout": ""},
            {"result": "SKIP", "stdout": "Skipped: no perf\n"},
            {"result": "OK", "stdout": "okay\n"},
        ]
        (self.folder / "testlog.json").write_text("\n".join(map(json.dumps, programs)))
        (self.build / "meson-logs").mkdir()
        self.fake("meson", '[ "$1" = setup ] || { cp testlog.json build/meson-logs; exit 3; }')
        calls = self.start("test", "--suite", "x", status=3)
        self.assertRegex(calls[-1], "^meson test .*--suite x$")
        self.assertEqual(self.result.stdout, "5 passed, 3 failed, 2 skipped\n")


if __name__ == "__main__":
    unittest.main(verbosity=2)
