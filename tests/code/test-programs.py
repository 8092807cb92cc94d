#!/usr/bin/env python3
"""Programs built here for each processor and system: tables, weights and missing files."""
import collections
import pathlib
import random
import re
import shutil
import subprocess
import uuid

import harness
import listings
import target
import windows_recording

SOURCE = pathlib.Path(__file__).resolve().parents[1] / "symbols/fixtures/shapes-of-code.c"


class Programs(harness.CliTest):
    def setUp(self):
        super().setUp()
        if not all(map(shutil.which, [*windows_recording.TOOLS, "llvm-objdump", "ld.lld"])):
            self.skipTest("clang, lld or llvm is not installed")

    def call(self, *command):
        return listings.run(*command, cwd=self.folder)

    def build_for_windows(self, processor, *more):
        self.call("clang", f"--target={processor}-pc-windows-msvc", "-O2", "-g", "-gcodeview", "-c",
                  *["-msse2"] * (processor == "i686"), SOURCE, "-o", "game.o")
        self.call("lld-link", "/debug", "/nodefaultlib", "/entry:spin", "/subsystem:console",
                  "/out:game.exe", "game.o", *more)
        return self.folder / "game.exe"

    def check_shapes(self, program, is_optimized=True):
        functions = {function["name"]: function for function in listings.list_code(program)}
        blocks = functions["choose"]["blocks"]
        self.assertEqual(max(len(block.successors) for block in blocks), 7)
        self.assertFalse([block for block in blocks if block.flags & listings.UNRESOLVED])
        self.assertEqual(max(loop.depth for loop in functions["spin"]["loops"]), 2)
        self.assertFalse([loop for loop in functions["spin"]["loops"] if loop.is_vector])
        self.assertEqual([loop.is_vector for loop in functions["add_all"]["loops"]], [is_optimized])

    @target.needs_elf
    def test_switches_and_loops_on_linux(self):
        cross = ["clang", "-fuse-ld=lld", "-nostdlib", "-O2", "-msse2"]
        for command in (["gcc", "-O3", "-fPIC", "-shared"], ["gcc", "-O0", "-fPIC", "-shared"],
                        ["gcc", "-O3", "-fno-pie", "-no-pie", "-DDOES_RUN"],
                        [*cross, "--target=x86_64-linux-gnu", "-fPIC", "-shared"],
                        [*cross, "--target=i686-linux-gnu", "-fno-pie", "-static", "-espin"],
                        [*cross[:-1], "--target=aarch64-linux-gnu", "-fPIC", "-shared"]):
            with self.subTest(command):
                self.call(*command, SOURCE, "-o", "program")
                self.check_shapes(self.folder / "program", "-O0" not in command)

    def test_switches_and_loops_on_windows(self):
        for processor in "x86_64", "i686", "aarch64":
            with self.subTest(processor):
                self.check_shapes(self.build_for_windows(processor))

    def test_microsofts_tables_and_bytes_that_do_not_decode(self):
        self.write("table.s", """
            .intel_syntax noprefix
            .globl pick
            .def pick; .scl 2; .type 32; .endef
            .seh_proc pick
        pick:
            .seh_endprologue
            lea rdx, [rip + __ImageBase]
            mov ecx, dword ptr [rdx + rax*4 + table@IMGREL]
            add rcx, rdx
            jmp rcx
        one: call qword ptr [rip + __imp_Sleep]
            .byte 0x06
        two: ret
        table: .rva one, two
            .seh_endproc
        """)
        self.write("kernel32.def", "LIBRARY kernel32.dll\nEXPORTS\nBeep\nSleep\n")
        self.call("llvm-dlltool", "-m", "i386:x86-64", "-d", "kernel32.def", "-l", "kernel32.lib")
        self.call("clang", "--target=x86_64-pc-windows-msvc", "-c", "table.s")
        self.build_for_windows("x86_64", "table.o", "kernel32.lib")
        rows = self.json("assembly", "game.exe", "--function", "pick")["rows"]
        self.assertEqual([(row["text"].split()[0], row["block"]) for row in rows[3:]],
                         [("jmp", 1), ("call", 2), (".byte", 2), ("ret", 3), (".byte", 4),
                          (".byte", 4)])
        self.assertEqual(rows[4]["text"], "call Sleep")

    @target.needs_elf
    def test_weights_of_a_real_recording_equal_perf_scripts(self):
        self.call("gcc", "-O2", "-g", "-fno-omit-frame-pointer", "-fno-pie", "-no-pie",
                  "-DDOES_RUN", SOURCE, "-o", "program")
        if not shutil.which("perf") or subprocess.run(
                "perf record -g -e cpu-clock:u -F 5000 --no-bpf-event -N -o perf.data"
                " ./program".split(),
                cwd=self.folder, capture_output=True).returncode:
            self.skipTest("perf cannot record here")
        script = self.call("perf", "script", "-F", "ip,sym,symoff", "--no-inline")
        starts = {name: int(address, 16)
                  for address, name in re.findall(r"(\w+) T (\w+)", self.call("nm", "program"))}
        instructions = sorted(listings.objdump(self.folder / "program"))
        selfs, totals = collections.Counter(), collections.Counter()
        for sample in script.strip().split("\n\n"):
            frames = [re.search(r" (\S+)\+0x(\w+)$", line)
                      for line in sample.strip().splitlines()]
            places = [frame and frame[1] in starts and starts[frame[1]] + int(frame[2], 16)
                      for frame in frames]
            selfs[places[0]] += 1
            totals.update({places[0], *(max(address for address in instructions if address < place)
                                        for place in places[1:] if place)})
        for function in "spin", "idle", "descend", "main":
            rows = self.json("assembly", "perf.data", "--count", "--function", function)["rows"]
            self.assertEqual([(row["self"], row["total"]) for row in rows],
                             [(selfs[address := int(row["address"], 16)], totals[address])
                              for row in rows])
            self.assertGreater(sum(row["total"] for row in rows), 0)
        att = self.json("assembly", "perf.data", "--function", "main", "--syntax", "att")["rows"]
        self.assertEqual([row["address"] for row in att], [row["address"] for row in rows])
        self.assertIn("%rsp", " ".join(row["text"] for row in att))

        def find_note(trace):
            return [note["message"] for note in self.json("info", trace)["notes"]
                    if note["kind"] == "hidden-callers"]
        self.assertIn("most of all in spin", find_note("perf.data")[0])
        self.call("perf", "record", "--call-graph", "dwarf,1024", "-e", "cpu-clock:u", "-F", "2000",
                  "--no-bpf-event", "-N", "-q", "-o", "unwound.data", "./program")
        self.assertEqual(find_note("unwound.data"), [])
        rows = self.json("assembly", "unwound.data", "--function", "descend")["rows"]
        self.assertEqual({name for row in rows if row["targets"]
                          for name in row["targets"].split("; ")}, {"spin", "idle"})

    def test_a_windows_trace_and_its_missing_binary(self):
        program = self.build_for_windows("x86_64")
        listing = self.call("llvm-readobj", "--coff-debug-directory", program)
        opening, digits = re.search(r"PDBGUID: ([({])(.*)[)}]", listing).groups()
        guid = uuid.UUID(bytes_le=bytes.fromhex(digits)) if opening == "(" else uuid.UUID(digits)
        own = [int(row["address"], 16)
               for row in self.json("assembly", "game.pdb", "--function", "spin")["rows"]]
        self.assertLessEqual(set(own), set(listings.objdump(program)))
        planted = random.Random(1).choices(own, k=200)
        windows_recording.write_trace(self.folder / "game.etl", guid, planted)
        rows = self.json("assembly", "game.etl", "--count", "--function", "spin")["rows"]
        self.assertEqual({int(row["address"], 16): row["self"] for row in rows},
                         {address: planted.count(address) for address in own})

        program.unlink()
        result = self.run_cli("assembly", "game.etl", "--function", "spin")
        self.assertRegex(result.stderr.decode(), r"The binary is missing.*game\.exe")
        names = [row["function"] for row in self.json("functions", "game.pdb")["rows"]]
        self.assertCountEqual(names, ["choose", "add_all", "spin", "idle", "descend"])
        # Under Wine, the compiler has recorded a path with no drive.
        drive = [f"--source-map={SOURCE.parent}={target.spell(SOURCE.parent)}"] * target.IS_WINE
        lines = self.json("source", "game.pdb", "--function", "idle", *drive)["rows"]
        self.assertIn("int idle(", " ".join(row["text"] for row in lines))

    @target.needs_elf
    def test_an_object_file_is_no_program(self):
        self.call("gcc", "-c", SOURCE, "-o", "object.o")
        self.assert_fails(1, ["functions", "object.o"], "no linked program")

    def test_a_packed_or_cut_program(self):
        self.build_for_windows("x86_64")
        self.call("gzip", "-k", "game.exe")
        self.assert_fails(1, ["functions", "game.exe.gz"], "Unpack it")
        self.write("cut.exe", self.read("game.exe")[:1100])
        self.assert_fails(1, ["functions", "cut.exe"], "cut short")

    def test_damaged_code_never_crashes(self):
        if target.READS_ELF:
            self.call("gcc", "-O2", "-fPIC", "-shared", SOURCE, "-o", "program")
        self.build_for_windows("aarch64")
        for name in ["program"] * target.READS_ELF + ["game.exe"]:
            original = self.read(name)
            for seed in range(8):
                dice = random.Random(seed)
                damaged = bytearray(original)
                start = 0x1000 if name == "program" else 0x400
                for _ in range(150):
                    damaged[start + dice.randrange(0x400)] = dice.randrange(256)
                self.write(name, damaged)
                self.assertTrue(listings.list_code(self.folder / name))


if __name__ == "__main__":
    harness.main()
