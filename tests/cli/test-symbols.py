#!/usr/bin/env python3
"""When the command line contacts symbol servers, with real PDBs and ELF files."""
import os
import re
import shutil
import subprocess
import unittest

import harness
import target
import windows_recording


class SymbolTest(harness.CliTest):
    def setUp(self):
        super().setUp()
        self.server = windows_recording.Server(self.folder / "store")
        self.addCleanup(self.server.server_close)
        self.addCleanup(self.server.shutdown)

    def hottest(self, trace, *words, **variables):
        environment = os.environ | {"XDG_CACHE_HOME": target.spell(self.folder / "cache")}
        environment |= variables
        return self.json("functions", trace, *words, env=environment)["rows"][0]["function"]


@unittest.skipUnless(windows_recording.has_tools(), "needs clang, lld and llvm")
class Windows(SymbolTest):
    def setUp(self):
        super().setUp()
        self.pdb = windows_recording.record(self.folder)

    def test_a_store_as_a_folder(self):
        self.assertEqual(self.hottest("game.etl"), "[game.exe]")
        self.assertEqual(self.hottest("game.etl", "--symbols", "store"), "play")

    def test_the_flag_downloads_for_the_filter_alone_and_the_cache_remains(self):
        flag = ("--symbol-server", self.server.url)
        self.assertEqual(self.hottest("game.etl", *flag, "--no-symbols"), "[game.exe]")
        self.assertEqual(self.server.requests, [])
        self.assertEqual(self.hottest("game.etl", *flag, "--pid", "100"), "play")
        self.assertEqual(self.hottest("game.etl"), "play")
        self.assertEqual(self.server.requests, [f"/game.pdb/{self.pdb.parent.name}/game.pdb"])

    def test_the_variable_downloads_into_its_own_store(self):
        path = f"srv*{target.spell(self.folder / 'mine')}*{self.server.url}"
        self.assertEqual(self.hottest("game.etl", _NT_SYMBOL_PATH=path), "play")
        self.assertEqual(self.read(f"mine/game.pdb/{self.pdb.parent.name}/game.pdb"),
                         self.pdb.read_bytes())

    def test_a_cut_pdb_is_not_kept(self):
        self.pdb.write_bytes(self.pdb.read_bytes()[:-5000])
        self.assertEqual(self.hottest("game.etl", "--symbol-server", self.server.url), "[game.exe]")
        self.assertEqual(list((self.folder / "cache/hotloupe/symbols").iterdir()), [])

    def test_a_wrong_address(self):
        self.assert_fails(2, ["info", "game.etl", "--symbol-server", "store"], "“store”")


@target.needs_elf
@unittest.skipUnless(shutil.which("perf") and shutil.which("gcc"), "needs perf and gcc")
class Linux(SymbolTest):
    def test_debuginfod_stands_in_for_a_deleted_program(self):
        self.write("spin.c", "#include <time.h>\n__attribute__((noinline)) void spin(void)"
                             "{ for (volatile int i = 0; i < 1000000; i++); }"
                             "int main(void) { while (clock() < CLOCKS_PER_SEC / 4) spin(); }")
        shell = subprocess.run(
            "gcc -g -Wl,--build-id -o spin spin.c && readelf -n spin && "
            "perf record -q -N --no-bpf-event -e cpu-clock:u -o spin.data ./spin",
            shell=True, cwd=self.folder, capture_output=True, text=True)
        if shell.returncode != 0:
            self.skipTest("perf cannot record here")
        entry = self.folder / "store/buildid" / re.search(r"Build ID: (\w+)", shell.stdout)[1]
        entry.mkdir(parents=True)
        subprocess.run(["objcopy", "--only-keep-debug", self.folder / "spin", entry / "debuginfo"])
        subprocess.run(["strip", "-o", entry / "executable", self.folder / "spin"])
        (self.folder / "spin").unlink()

        self.assertEqual(self.hottest("spin.data"), "[spin]")
        self.assertEqual(self.hottest("spin.data", DEBUGINFOD_URLS=self.server.url), "spin")


if __name__ == "__main__":
    harness.main()
