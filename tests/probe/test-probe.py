#!/usr/bin/env python3
"""The probe, against what the program that has it knows of itself.

Usage: test-probe.py HOTLOUPE_CLI SUBJECT JOINED_SOURCE
"""
import collections
import os
import shutil
import socket
import subprocess
import sys
import time
import unittest
from pathlib import Path

import harness
import target
import windows_recording
from harness import MS, CliTest

SUBJECT, JOINED = (Path(sys.argv.pop(2)).resolve() for _ in range(2))
HERE = Path(__file__).resolve().parent
HEADERS = HERE.parents[1] / "core/probe"
TOKEN = "sixteen bytes at least"
OUTPUT = "out.hlprobe"
needs_linux = unittest.skipIf(target.IS_WINDOWS, "needs Linux")


class ProbeTest(CliTest):
    def run_subject(self, *words, program=SUBJECT, status=0):
        result = target.run(program, *map(str, words), cwd=self.folder, capture_output=True,
                            text=True, timeout=200,
                            env=os.environ | {"HOTLOUPE_PROBE_OUTPUT": OUTPUT})
        self.assertEqual(result.returncode, status, result.stderr)
        return result.stdout

    def start_subject(self, *words):
        """Returns the process and the number that it prints first."""
        process = subprocess.Popen(target.command(SUBJECT, "serve", *words), stdout=subprocess.PIPE)
        for step in process.stdout.close, process.wait, process.kill:
            self.addCleanup(step)
        return process, int(process.stdout.readline())

    def markers(self, trace=OUTPUT):
        by_name = collections.defaultdict(list)
        for row in self.json("markers", trace, "--limit", "0")["rows"]:
            by_name[row["name"]].append(row)
        return by_name

    def count(self, trace=OUTPUT):
        rows = self.json("markers", trace, "--summary")["rows"]
        return {row["name"]: row["count"] for row in rows}

    def notes(self, trace=OUTPUT):
        return {note["kind"]: note for note in self.json("info", trace)["notes"]}

    def compile(self, *words, compiler="cc"):
        subprocess.run([compiler, "-Wall", "-Werror", "-I", HEADERS, *words, "-pthread"],
                       cwd=self.folder, check=True)


class Files(ProbeTest):
    def test_times_names_and_labels(self):
        times = [[float(word) * MS for word in line.split()]
                 for line in self.run_subject("play", 14).splitlines()]
        markers = self.markers()
        self.assertEqual({name: len(rows) for name, rows in markers.items()},
                         {"Frame": 14, "step": 14, "solve": 14, "mix": 7, "stutter": 1, "load": 1})
        # One shift must put every start and end between the program's own readings.
        shifts = [(low - moment, high - moment) for row, own in zip(markers["step"], times)
                  for moment, low, high in ((row["start"], *own[:2]),
                                            (row["start"] + row["duration"], *own[2:]))]
        slack = 20_000 if target.IS_WINDOWS else 2000
        self.assertLess(max(low for low, _ in shifts), min(high for _, high in shifts) + slack)
        self.assertEqual([row["fields"] for row in markers["step"]],
                         [{"label": f"level {frame}"} for frame in range(1, 15)])
        self.assertEqual(markers["solve"][0]["fields"], {"color": "#102030"})
        self.assertEqual((markers["step"][0]["thread"], markers["load"][0]["thread"]),
                         ("game <b>", "loader"))
        self.assertGreater(markers["load"][0]["duration"], 6 * MS)
        counter, = self.json("counters", OUTPUT)["rows"]
        self.assertEqual((counter["name"], counter["min"], counter["last"]),
                         ("enemies", -1_500_000, 11_500_000))
        self.assertEqual(self.notes(), {})

    def test_random_nesting(self):
        for seed in range(3):
            expected, stack = set(), []
            for sign in self.run_subject("nest", seed):
                stack = stack[:-1] if sign == ")" else [*stack, sign]
                expected.add(";".join(stack))
            folded = self.text("convert", OUTPUT, "-o", "-", "--as", "folded")
            self.assertEqual({line.split()[0] for line in folded.splitlines()}, expected - {""})

    def test_it_does_nothing_unasked(self):
        target.run(SUBJECT, "play", "3", cwd=self.folder, capture_output=True, check=True)
        self.assertCountEqual(os.listdir(self.folder), ["sums.folded", "script.txt"])

    def test_more_threads_come_and_go_than_it_has_room_for_at_once(self):
        self.assertEqual(int(self.run_subject("jobs", 100, 5)), 0)
        self.assertEqual(self.count(), {"job": 2000, "part": 2000, "Frame": 100})

    def test_a_crash(self):
        self.run_subject("crash", 5, status=3)
        self.assertEqual(self.count()["Frame"], 5)
        self.assertIn("cut-short", self.notes())

    def test_kept_frames(self):
        self.run_subject("keep", 20)
        labels = {name: [row["fields"]["label"] for row in self.markers(name)["step"]]
                  for name in ("last.hlprobe", "slow-12.hlprobe")}
        self.assertEqual(labels["last.hlprobe"], [f"level {frame}" for frame in range(16, 21)])
        self.assertEqual(labels["slow-12.hlprobe"][:5], [f"level {n}" for n in range(8, 13)])

    def test_the_overlay(self):
        rows = collections.defaultdict(list)
        for line in self.run_subject("overlay").splitlines():
            top, text = line.split(" ", 1)
            rows[top].append(text)
        rows = {name: rest for name, *rest in rows.values()}
        self.assertEqual(rows["seven"], ["7.0", "7.0"])
        self.assertEqual(rows["thrice"][2], "3.0")
        self.assertLessEqual(3, float(rows["thrice"][0]))
        self.assertEqual(rows["tree"][2], "1.0")  # which holds itself eight times
        self.assertLessEqual(4, float(rows["tree"][0]))
        self.assertLessEqual(float(rows["thrice"][0]) + float(rows["tree"][0]),
                             float(rows["Frame"][0]) + 0.02)  # each is rounded

    def test_a_gpu_is_put_on_the_clock_of_the_cpu(self):
        for tells_time in 1, 0:
            self.run_subject("gpu", tells_time)
            markers = self.markers()
            self.assertEqual(len(markers["pass"]), 20)
            for cpu, gpu in zip(markers["submit"], markers["pass"]):
                self.assertEqual(gpu["thread"], "fake")
                self.assertGreater(gpu["start"], cpu["start"] + MS // 2)
                self.assertGreater(gpu["duration"], 1.9 * MS)
                self.assertLess(gpu["start"] + gpu["duration"],
                                cpu["start"] + cpu["duration"] + MS // 2)

    def test_cut_and_damaged_files(self):
        self.run_subject("play", 4)
        whole = self.read(OUTPUT)
        self.assertIn("cut-short", self.notes(self.write("cut", whole[:-9])))
        self.assert_fails(1, ["info", self.write("later", whole[:11] + b"\2" + whole[12:])],
                          "later version")
        self.assert_mutants_never_crash([whole], range(256))


@needs_linux
class Builds(ProbeTest):
    def test_fork(self):
        self.run_subject("fork")
        child, = self.folder.glob("out-*.hlprobe")
        self.assertEqual(self.count(), {"parent": 1})
        self.assertEqual(self.count(child), {"parent": 1, "child": 1})  # both return from it

    def test_a_full_ring_drops_whole_scopes_and_counts_them(self):
        self.compile("-DHLP_RING_RECORDS=256", HERE / "subject.c", JOINED, "-o", "small")
        dropped = int(self.run_subject("jobs", 3, 20000, program=self.folder / "small"))
        self.assertGreater(dropped, 0)
        self.assertEqual(sum(self.count().values()) + dropped, 3 * (1 + 4 * 2 * 20000))
        self.assertEqual(list(self.notes()), ["dropped-scopes"])

    def test_thread_sanitizer(self):
        self.compile("-fsanitize=thread", "-O1", "-g", HERE / "subject.c", JOINED, "-o", "checked")
        # It cannot place its memory among addresses that are as random as some kernels make them.
        self.run_subject("-R", self.folder / "checked", "toggle", program="setarch")
        self.assertTrue(list(self.folder.glob("slow-*")))

    def test_a_library_with_its_own_copy_is_unloaded(self):
        self.write("part.c",
                   '#include <hotloupe-probe.h>\nvoid run(void) { HLP_SCOPE("", "gone"); }')
        self.compile("-shared", "-fPIC", "part.c", JOINED, "-o", "part.so")
        self.run_subject("unload", self.folder / "part.so")
        own, = self.folder.glob("out-*.hlprobe")
        self.assertEqual((self.count(own), self.notes(own)), ({"gone": 1}, {}))

    def test_cpp_and_compiling_it_away(self):
        self.write("game.cpp", """#include <hotloupe-probe.h>
            static void fail() { HLP_SCOPE("a", __func__); HLP_SCOPE("a", "b"); throw 1; }
            int main() {
                int count = 1;
                HlpGpu *gpu = nullptr;
                HLP_GPU_SCOPE(gpu, nullptr, "a", "none");
                hlp_span_end(hlp_span_begin(hlp_name("a", "span", 0)));
                try { fail(); } catch (int) { HLP_LABEL("%d", count); HLP_COUNTER("c", count); }
                HLP_FRAME();
            }""")
        self.compile("-c", "-std=c99", "-Wextra", "-Wpedantic", JOINED, "-o", "probe.o")
        strict = "-std=c++11", "-Wextra", "-Wpedantic", "game.cpp"
        self.compile(*strict, "-DHLP_DISABLE", "-o", "without", compiler="c++")
        self.run_subject(program=self.folder / "without")
        self.assertFalse((self.folder / OUTPUT).exists())
        self.compile(*strict, "probe.o", "-o", "game", compiler="c++")
        self.run_subject(program=self.folder / "game")
        self.assertEqual(self.count(), {"fail": 1, "b": 1, "span": 1, "Label": 1, "Frame": 1})


class Attaching(ProbeTest):
    def assert_has_frames(self, trace):
        counts = self.count(trace)
        self.assertGreater(counts["Frame"], 3)
        self.assertLessEqual(abs(counts["step"] - counts["Frame"]), 2)
        self.assertNotIn("cut-short", self.notes(trace))

    def test_a_process(self):
        process, pid = self.start_subject()  # Wine has process ids of its own
        if not target.IS_WINDOWS:
            self.assertNotIn("hotloupe", Path(f"/proc/{process.pid}/comm").read_text())
        for output in "live.hotloupe", "raw.hlprobe":
            self.run_cli("record", "--recorder", "probe", str(pid), "--duration", "1.5s",
                         "-o", output)
            self.assert_has_frames(output)

    @needs_linux
    def test_a_process_that_does_not_listen(self):
        self.assert_fails(1, ["record", "--recorder", "probe", str(os.getpid())], "PROBE_LISTEN")

    def test_a_port_among_silent_and_wrong_peers(self):
        _, port = self.start_subject(TOKEN)
        peers = [socket.create_connection(("127.0.0.1", port), 60) for _ in range(22)]
        for peer in peers:
            self.addCleanup(peer.close)
        peers[-1].sendall(TOKEN.encode() + b"\n")  # and then never reads
        peers[-2].sendall(TOKEN[:-1].encode() + b"\n")
        self.assertEqual(peers[-2].recv(1), b"")
        words = ["record", "--recorder", "probe", "--system", "--probe-port", str(port),
                 "--duration", "1.5s", "-o", "far.hotloupe"]
        refused = self.run_cli(*words, status=1,
                               env=os.environ | {"HOTLOUPE_PROBE_TOKEN": "x" * 16})
        self.assertIn(b"Check the token", refused.stderr)
        self.run_cli(*words, env=os.environ | {"HOTLOUPE_PROBE_TOKEN": TOKEN})
        self.assert_has_frames("far.hotloupe")

    def test_a_short_token_opens_no_port(self):
        self.assertEqual(self.start_subject("short")[1], 0)


def number(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)


def write_block(*items):
    """Numbers and texts, as the manual describes them."""
    body = b"".join(number(len(item)) + item if isinstance(item, bytes) else number(item)
                    for item in items)
    return len(body).to_bytes(4, "little") + body


class WithEtw(ProbeTest):
    """Thread 101 has a sample after 1, 2, … 200 ms. Times are shown from the first of them."""

    def record(self, start_s, *scopes):
        """A scope is its start and end, in milliseconds of the trace. The probe has 3 ticks in a
        nanosecond, and its tick 0 is a second before the trace."""
        windows_recording.write_trace(self.folder / "a.etl", windows_recording.KERNEL_TRACE_CONTROL,
                                      start_ticks=start_s * 10_000_000)
        blocks = [write_block(11, 100, b"game.exe", 10, 0, (start_s - 1) * 1000 * MS,
                              10, 9000 * MS, (start_s + 2) * 1000 * MS, 9 + 16, b"", b"step", 0)]
        blocks += [write_block(7, 101, b"", 16, 2 * round(3 * (1000 + end) * MS),
                               round(3 * (end - start) * MS)) for start, end in scopes]
        (self.folder / "a.etl.runtimes").mkdir(exist_ok=True)
        self.write("a.etl.runtimes/probe-100.hlprobe",
                   b"\x89HLPROBE\r\n\x1a\1" + b"".join(blocks) + write_block(14, 0))

    def test_scopes_lie_at_their_samples(self):
        for start_s in 5, 400 * 24 * 3600:
            self.record(start_s, (10.5, 17.5), (190.5, 230.5))
            self.assertEqual([(row["tid"], row["start"], row["duration"])
                              for row in self.markers("a.etl")["step"]],
                             [(101, 9.5 * MS, 7 * MS), (101, 189.5 * MS, 40 * MS)])
            rows = self.json("functions", "a.etl", "--during", "step", "--tid", "101", "--count",
                             "--no-symbols")["rows"]
            self.assertEqual(sum(row["self"] for row in rows), 7 + 10)


@needs_linux
class WithSamples(ProbeTest):
    def setUp(self):
        super().setUp()
        if not shutil.which("perf") or subprocess.run(
                ["perf", "record", "-B", "--no-bpf-event", "-e", "cpu-clock", "-o", "/dev/null",
                 "true"], capture_output=True).returncode:
            self.skipTest("perf cannot record here")

    def weigh(self, trace, scope):
        rows = self.json("functions", trace, "--during", scope)["rows"]
        return {row["function"]: row["total"] for row in rows
                if row["function"] in ("usual_work", "rare_work")}

    def test_a_scope_has_its_own_samples(self):
        for output in "run.hotloupe", "run.perf.data":
            self.run_cli("record", "-o", output, "--", SUBJECT, "play", "100")
            self.assertEqual(self.count(output)["Frame"], 100)
            self.assertEqual(list(self.weigh(output, "stutter")), ["rare_work"])
            self.assertEqual(list(self.weigh(output, "solve")), ["usual_work"])
        self.assertEqual([path.name for path in self.folder.glob("run.hot*")], ["run.hotloupe"])

    def test_a_process_that_listens(self):
        process, _ = self.start_subject()
        time.sleep(0.5)
        self.run_cli("record", "-o", "run.hotloupe", "--duration", "1.5s", str(process.pid))
        self.assertEqual(list(self.weigh("run.hotloupe", "solve")), ["usual_work"])
        # No frame is from the time that perf took to start, in which it would seem to be idle.
        first = self.markers("run.hotloupe")["Frame"][0]
        self.assertTrue(self.json("functions", "run.hotloupe", "--to",
                                  f"{first['start'] + 1}ns")["rows"])


harness.main()
