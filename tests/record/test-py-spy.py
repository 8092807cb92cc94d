#!/usr/bin/env python3
"""Records this interpreter with the real py-spy. What py-spy says when it fails comes from a
stand-in, so those tests need none.

Usage: test-py-spy.py HOTLOUPE_CLI
"""
import collections
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path

from harness import CLI, CliTest, main

RECORD = ["record", "--recorder", "py-spy"]
PYTHON = sys.executable
WORK = """\
import multiprocessing, os, signal, sys, threading, time, zlib
def crunch(seconds=0.6):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        sum(range(100000))
def nap():
    time.sleep(0.6)
def pack():
    while time.thread_time() < 1:
        zlib.compress(os.urandom(100000))
def family():
    others = [multiprocessing.Process(target=crunch), threading.Thread(target=nap, name="sleeper"),
              threading.Thread(target=crunch, name='a "worker"')]
    for other in others: other.start()
    for other in others: other.join()
def serve():
    print(os.getpid(), flush=True)
    crunch(100)
exec(sys.argv[1])
"""


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@unittest.skipUnless(shutil.which("py-spy"), "py-spy is not installed")
class Recording(CliTest):
    def setUp(self):
        super().setUp()
        self.write("work.py", WORK)

    def record(self, code, *flags, trace="t.hotloupe", **options):
        return self.run_cli(*RECORD, "-o", trace, *flags, "--", PYTHON, "work.py", code, **options)

    def rows(self, view, *words, trace="t.hotloupe"):
        return self.json(view, trace, "--limit", "0", *words)["rows"]

    def names(self, *words):
        return {row["function"] for row in self.rows("functions", *words)}

    def processes(self):
        return self.json("info", "t.hotloupe")["processes"]

    def start(self, *words):
        child = subprocess.Popen(words, cwd=self.folder, stdin=subprocess.DEVNULL,
                                 stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        for step in child.stdout.close, child.wait, child.kill:
            self.addCleanup(step)
        return child, int(child.stdout.readline())

    def test_lines_weigh_what_py_spy_wrote(self):
        self.record("family()", trace="t.speedscope")
        file = json.loads(self.read("t.speedscope"))
        theirs = collections.Counter()
        for profile in file["profiles"]:
            for stack, seconds in zip(profile["samples"], profile["weights"]):
                frames = [file["shared"]["frames"][index] for index in stack]
                for line in {each["line"] for each in frames if each["file"].endswith("work.py")}:
                    theirs[line] += round(seconds * 1e9)
        rows = [row for row in self.rows("lines", trace="t.speedscope")
                if row["module"] == "work.py"]
        self.assertEqual({row["line"]: row["total"] for row in rows}, theirs)
        self.assertEqual((rows[0]["function"], rows[0]["text"]), ("crunch", "sum(range(100000))"))

    def test_threads_subprocesses_and_waits(self):
        self.record("family()", "--waits")
        self.assertGreaterEqual(len(self.processes()), 2)
        self.assertIn("crunch", self.names("--thread", 'a "worker"'))
        self.assertIn("nap", self.names("--thread", "sleeper"))
        self.assertEqual([name for name in self.names() if name.startswith("process ")], [])

    def test_a_slow_script_that_runs_python_twice(self):
        step = f"sleep 2; {PYTHON} work.py"
        self.run_cli(*RECORD, "-o", "t.hotloupe", "--waits", "--", "sh", "-c",
                     f"{step} 'crunch()'; {step} 'nap()'")
        self.assertLessEqual({"crunch", "nap"}, self.names())
        self.assertEqual(len(self.processes()), 2)

    def test_status_streams_environment_and_signals_are_the_commands_own(self):
        result = self.record(
            "crunch(); print(input(), os.environ['A'], os.environ.get('RUST_LOG'), "
            "sorted(os.listdir('/proc/self/fd')), signal.getsignal(2).__name__); sys.exit('oh')",
            "--env", "A=$b 'c", input=b"typed\n", status=4)
        self.assertEqual(result.stdout.decode(), f"typed $b 'c {os.environ.get('RUST_LOG')} "
                         "['0', '1', '2', '3'] default_int_handler\n")
        self.assertEqual([line for line in result.stderr.splitlines()
                          if not line.startswith(b"hotloupe-cli:")], [b"oh"])
        self.assertEqual(self.json("info", "t.hotloupe")["exit_status"], 1)
        self.assertEqual(self.record("crunch(); print(1)", "--hide-output").stdout, b"")

    def test_native_frames(self):
        self.record("pack()", "--native", "--rate", "20")
        self.assertIn("deflate", self.names("--include", "pack"))

    def test_a_delay_and_a_duration(self):
        result = self.record("crunch(0.01); nap(); serve()", "--waits", "--delay", "3s",
                             "--duration", "2s")
        self.assertEqual(self.names() & {"nap", "serve"}, {"serve"})
        self.assertFalse(is_alive(int(result.stdout)))

    def test_a_process_goes_on_after_it_was_recorded(self):
        allow = "import ctypes; ctypes.CDLL(None).prctl(0x59616d61, ctypes.c_long(-1), 0, 0, 0)"
        child, pid = self.start(PYTHON, "work.py", f"{allow}; serve()")  # PR_SET_PTRACER
        self.run_cli(*RECORD, "-o", "t.hotloupe", "--duration", "2s", str(pid))
        self.assertIn("crunch", self.names("--pid", str(pid)))
        self.assertIsNone(child.poll())

    def test_the_command_does_not_outlive_a_killed_recording(self):
        child, pid = self.start(CLI, *RECORD, "-o", "t.hotloupe", "--", PYTHON, "work.py",
                                "serve()")
        child.kill()
        for _ in range(3000):
            if is_alive(pid):
                time.sleep(0.01)
        self.assertFalse(is_alive(pid))

    def test_children_are_waited_for_or_left_running(self):
        fork = "crunch()\nif not os.fork(): os.closerange(0, 3); {}\nelse: nap()"
        self.record(fork.format("nap(); nap(); pack()"), "--wait-for-children")
        self.assertIn("pack", self.names())
        said = self.record(fork.format("open('pid', 'w').write(str(os.getpid())); time.sleep(60)"))
        pid = int(self.read("pid"))
        self.addCleanup(os.kill, pid, signal.SIGKILL)
        self.assertRegex(said.stderr.decode(), rf"no longer recorded: python[\d.]* \({pid}\)\.")
        self.assertTrue(is_alive(pid))


class Refusals(CliTest):
    def refuse(self, script, *target):
        """Returns what is said when py-spy is this shell script."""
        self.write("py-spy", f"#!/bin/sh\n{script}\n")
        (self.folder / "py-spy").chmod(0o755)
        result = self.run_cli(*RECORD, "-o", "t.hotloupe", *target, status=1,
                              env=os.environ | {"PATH": f"{self.folder}:{os.environ['PATH']}"})
        self.assertFalse(list(self.folder.glob("*t.hotloupe*")))
        return result.stderr.decode()

    def test_without_py_spy(self):
        result = self.run_cli(*RECORD, "--", PYTHON, status=1,
                              env=os.environ | {"PATH": str(self.folder)})
        self.assertIn("pipx install py-spy", result.stderr.decode())

    def test_perf_is_the_default(self):
        self.assertIn("--stack-size", self.text("record", "--help"))
        self.assertIn("--native", self.text(*RECORD, "--help"))

    def test_what_cannot_be_recorded(self):
        self.assertIn("only a command or a process", self.refuse("", "--system"))
        self.assertIn("no command “absent”", self.refuse("", "--", "absent"))
        self.assertRegex(self.refuse("", "--", "sh", "-c", "exit 7"), "no Python.* status 7")

    def test_each_failure_has_its_remedy(self):
        sleeper = [PYTHON, "-c", "import time; time.sleep(100)"]
        warning = "echo 'Failed to profile python from process 1: {}'; echo 'Error: No python " \
                  "processes found in process 1 or any of its subprocesses'; exit 1"
        for script, remedy in [
            (warning.format("Unsupported version of Python: 3.99.0"), "3.99.0.*pipx upgrade"),
            (warning.format("Permission denied (os error 13)"), "SYS_PTRACE"),
            ("echo 'Error: No space left on device'; exit 1", "here: No space left"),
            ("kill -9 $$", "before it wrote the trace"),
        ]:
            self.assertRegex(self.refuse(script, "--", *sleeper), remedy)
        with subprocess.Popen(sleeper) as child:
            try:
                self.assertRegex(self.refuse("echo Permission Denied; exit 1", str(child.pid)),
                                 f"sudo .* py-spy {child.pid}")
            finally:
                child.kill()


class Files(CliTest):
    def test_a_library_without_lines_is_charged_to_the_line_that_calls_it(self):
        frames = [{"name": "solve", "file": "/home/me/a.py", "line": 4},
                  {"name": "gemm", "file": "/home/me/env/lib/libopenblas.so.0", "line": 0}]
        trace = self.write("t.speedscope", json.dumps({
            "exporter": "py-spy@0.4.2", "shared": {"frames": frames},
            "profiles": [{"unit": "seconds", "samples": [[0, 1]], "weights": [1]}]}))
        self.assertEqual([(row["line"], row["self"]) for row in self.json("lines", trace)["rows"]],
                         [(4, 10**9)])

    def test_each_sample_is_in_its_own_process_and_thread(self):
        dice = random.Random(1)
        commands = ['/bin/python3 "a b".py', "python -E -S - hotloupe:helper", "uwsgi"]
        frames = [{"name": f'process {pid}:"{line}"', "file": ""}
                  for pid, line in enumerate(commands)] + [{"name": "f", "file": "a.py", "line": 1}]
        threads = [(dice.randrange(3), tid, dice.randint(1, 99)) for tid in range(1, 30)]
        trace = self.write("t.speedscope", json.dumps({
            "exporter": "py-spy@0.4.2", "shared": {"frames": frames}, "profiles": [
                {"name": f'Process {pid} Thread {tid} "t"{tid}"', "unit": "seconds",
                 "samples": [[*range(pid + 1), 3], [*range(pid + 1)]], "weights": [weight, 0.5]}
                for pid, tid, weight in threads]}))
        self.assertCountEqual(
            [(row["pid"], row["name"], row["command_line"])
             for row in self.json("info", trace)["processes"]],
            [(0, "python3", commands[0]), (2, "uwsgi", commands[2])])
        for pid, tid, weight in [each for each in threads if each[0] != 1][:5]:
            rows = self.json("functions", trace, "--pid", str(pid), "--tid", str(tid),
                             "--thread", f't"{tid}')["rows"]
            self.assertEqual([(row["function"], row["total"]) for row in rows],
                             [("f", weight * 10**9), ("[interpreter]", 10**9 // 2)])


main()
