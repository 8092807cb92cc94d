#!/usr/bin/env python3
"""Records for real with `hotloupe-cli record`, and has a stand-in for perf make each refusal.

Usage: test-perf.py HOTLOUPE_CLI SUBJECT
"""
import fcntl
import functools
import os
import pty
import re
import select
import shutil
import signal
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

from harness import CLI, MS, CliTest, main

SUBJECT = Path(sys.argv.pop(2)).resolve()
PARANOIA = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
DENIAL = "Consider adjusting /proc/sys/kernel/perf_event_paranoid setting"


@functools.cache
def perf_may(*options):
    return shutil.which("perf") and not subprocess.run(
        ["perf", "record", "-B", "--no-bpf-event", "-o", "/dev/null", *options, "true"],
        capture_output=True).returncode


def wait_for(probe):
    deadline = time.monotonic() + 60
    while not probe():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


class RecordTest(CliTest):
    def setUp(self):
        super().setUp()
        os.environ["HOME"] = str(self.folder)  # for perf's cache of binaries
        os.environ.pop("SUDO_UID", None)

    def start(self, *words, **options):
        child = subprocess.Popen(words, cwd=self.folder, **{
            "stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE,
            **options})
        self.enterContext(child)
        self.addCleanup(child.terminate)
        return child

    def list_traces(self):
        return sorted(path.name for path in self.folder.iterdir()
                      if re.search(r"\.(data|json|hotloupe|part)", path.name))


class Recording(RecordTest):
    def setUp(self):
        super().setUp()
        self.need("-e", "cpu-clock")

    def need(self, *options):
        if not perf_may(*options):
            self.skipTest("perf is not installed, or may not record this")

    def let_run(self, function, rounds=8):
        path = self.folder / function
        wait_for(path.exists)
        goal = path.stat().st_size + rounds
        wait_for(lambda: path.stat().st_size >= goal)

    def totals(self, name, *options):
        rows = self.json("functions", name, *options)["rows"]
        return {row["function"]: row["total"] for row in rows}

    def ask_perf(self, *words):
        return subprocess.check_output(["perf", *words, "-i", "a.data"], cwd=self.folder)

    def assert_ended(self, *files):
        self.assertFalse([name for name in files if is_alive(int(self.read(name)))])

    def test_a_command_gets_its_words_whole_stacks_and_a_name(self):
        words = ["exit", "0", "a b", "", "$HOME;*", "'\"", "--", "-o", "größe"]
        done = self.run_cli("record", "--", SUBJECT, *words)
        self.assertEqual(done.stdout.decode(), "".join(f"[{word}]" for word in words))
        name, = self.list_traces()
        self.assertRegex(name, r"\Asubject-\d{4}-\d\d-\d\d-\d{6}\.perf\.data\Z")
        self.assertIn(f"{name}” (", done.stderr.decode().splitlines()[-1])
        totals = self.totals(name)
        self.assertGreater(totals["spin"], 30 * MS)
        self.assertGreater(totals["early"], 0.9 * totals["spin"])  # which has no frame pointer

    def test_a_command_has_all_three_streams(self):
        done = self.run_cli("record", "--", "tee", "/dev/stderr", input=b"typed\n")
        self.assertEqual(done.stdout, b"typed\n")
        self.assertIn(b"typed\n", done.stderr)

    def test_the_options_reach_perf_and_a_failure_is_told(self):
        done = self.run_cli("record", "-o", "a.data", "--rate", "2500", "--hide-output",
                            "--stacks", "frame-pointers", "--", SUBJECT, "exit", "7")
        self.assertEqual(done.stdout, b"")
        self.assertIn(b"ended with status 7", done.stderr)
        event = self.ask_perf("evlist", "-v")
        self.assertRegex(event, rb"sample_freq }: 2500, sample_type: \S*CALLCHAIN")
        self.assertNotIn(b"STACK_USER", event)

    def test_waits_and_the_size_of_stacks(self):
        self.need("-e", "context-switches:k")
        self.run_cli("record", "-o", "a.data", "--waits", "--stack-size", "64", "--", SUBJECT,
                     "exit", "0")
        self.assertGreater(self.totals("a.data", "--metric", "wait")["nap"], 45 * MS)
        self.assertIn(b"sample_stack_user: 65528", self.ask_perf("evlist", "-v"))

    def test_a_converted_recording_keeps_its_names_without_the_program(self):
        for name in ["a.json.gz", "a.hotloupe"]:
            shutil.copy(SUBJECT, self.folder / "copy")
            said = self.run_cli("record", "-o", name, "--", "./copy", "exit", "0").stderr
            self.assertEqual(b"command lines" in said, name == "a.hotloupe")
            (self.folder / "copy").unlink()
            self.assertEqual(self.list_traces(), [name])
            self.assertIn("early", self.totals(name, "--no-symbols"))
            (self.folder / name).unlink()

    def test_attaching_leaves_the_process_running_and_ends_with_it(self):
        subject = self.start(SUBJECT)
        self.let_run("early", 1)
        for name in ["stopped.data", "outlived.data"]:
            self.assertIsNone(subject.poll())
            cli = self.start(CLI, "record", "-o", name, str(subject.pid))
            self.assertIn(b"Recording.", cli.stderr.readline())
            self.let_run("early")
            (cli if name == "stopped.data" else subject).send_signal(signal.SIGTERM)
            self.assertEqual(cli.wait(60), 0)
            self.assertIn("early", self.totals(name))

    def test_the_whole_system_has_what_it_did_not_start(self):
        self.need("-a", "-e", "cpu-clock")
        subject = self.start(SUBJECT)
        cli = self.start(CLI, "record", "--system", "--stacks", "frame-pointers", "-o", "a.data")
        self.assertIn(b"Recording.", cli.stderr.readline())
        self.let_run("early")
        cli.send_signal(signal.SIGINT)
        self.assertEqual(cli.wait(60), 0)
        self.assertTrue(self.json("timeline", "a.data", "--pid", str(subject.pid))["total"])

    def test_a_delay_and_a_duration(self):
        start = time.monotonic()
        done = self.run_cli("record", "-o", "a.data", "--delay", "400ms", "--duration", "200ms",
                            "--", SUBJECT)
        self.assertNotIn(b"signal", done.stderr)
        self.assert_ended("pid")
        times = re.findall(rb"([\d.]+):", self.ask_perf("script", "-G", "-F", "time"))
        self.assertGreater(float(times[0]), start + 0.4)  # by the same clock
        self.assertGreater(time.monotonic(), start + 0.6)

    def test_on_a_terminal_a_key_begins_and_one_ctrl_c_ends(self):
        terminal, far_end = pty.openpty()
        self.addCleanup(os.close, terminal)
        self.addCleanup(os.close, far_end)
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        modes = termios.tcgetattr(far_end)
        cli = self.start(CLI, "record", "--paused", "-o", "a.data", "--", SUBJECT,
                         stdin=far_end, stdout=far_end, stderr=far_end, start_new_session=True,
                         env=os.environ | {"TERM": "xterm"},
                         preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        shown = bytearray()

        def shows(pattern):
            while select.select([terminal], [], [], 0)[0]:
                shown.extend(os.read(terminal, 4096))
            return re.search(pattern, shown)
        wait_for(lambda: shows(rb"Press any key"))
        self.let_run("early", 3)
        self.write("go", "")
        self.let_run("late", 1)
        os.write(terminal, b"x")
        wait_for(lambda: shows(rb"Recording: \d:\d\d, [1-9][\d.]* [kM]B"))
        self.let_run("late")
        os.write(terminal, b"\3")
        wait_for(lambda: shows(rb"\x1b\[r.*Recorded"))
        self.assertEqual(cli.wait(60), 0)
        self.assertEqual(termios.tcgetattr(far_end), modes)
        self.assert_ended("pid")
        self.assertEqual({"early", "late"} & set(self.totals("a.data")), {"late"})
        self.assertNotIn("cut-short", self.text("info", "a.data", "--format", "csv"))

    def test_no_child_is_left_however_stubborn(self):
        script = ("setsid -f sh -c 'echo $$ >daemon; exec sleep 100'; trap '' TERM INT;"
                  ' "$0" & echo $$ >shell; wait')
        cli = self.start(CLI, "record", "-o", "a.data", "--", "sh", "-c", script, SUBJECT)
        self.let_run("early")
        wait_for(lambda: all((self.folder / name).exists() and self.read(name)
                             for name in ["daemon", "shell"]))
        cli.send_signal(signal.SIGINT)
        self.assertEqual(cli.wait(60), 0)
        self.assert_ended("pid", "daemon", "shell")
        self.assertIn("early", self.totals("a.data"))

    def test_killing_hotloupe_ends_perf_and_the_command(self):
        cli = self.start(CLI, "record", "--", SUBJECT)
        self.let_run("early", 1)
        pid = int(self.read("pid"))
        perf = int(Path(f"/proc/{pid}/stat").read_text().split()[3])
        cli.kill()
        wait_for(lambda: not is_alive(pid) and not is_alive(perf))

    def test_a_recording_that_never_begins_leaves_the_old_file(self):
        self.write("a.data", "old")
        (self.folder / self.write("script", "#!/absent\n")).chmod(0o755)
        for words, cause in [(["--", "./script"], b"interpreter"),
                             (["--delay", "100s", "--", "true"], b"ended before")]:
            self.assertIn(cause, self.run_cli("record", "-o", "a.data", *words, status=1).stderr)
        self.assertEqual((self.list_traces(), self.read("a.data")), (["a.data"], b"old"))


class Refusals(RecordTest):
    def refusing(self, text):
        """An environment whose perf only says this."""
        (self.folder / self.write("perf", f"#!/bin/sh\necho '{text}' >&2\nexit 255\n")).chmod(0o755)
        return {"env": os.environ | {"PATH": str(self.folder)}}

    def test_wrong_usage(self):
        for words, cause in [([], "one process id"), (["--"], "one process id"),
                             (["7", "8"], "one process id"), (["7", "--", "a"], "one process id"),
                             (["./a"], "record -- ./a"), (["--rate", "0", "7"], "from 1 to"),
                             (["--duration", "5", "7"], "unit"),
                             (["--stacks", "lbr", "7"], "dwarf"),
                             (["-o", "-", "7"], "needs a name")]:
            self.assert_fails(2, ["record", *words], cause)

    def test_no_such_command_process_or_folder(self):
        for words, remedy in [(["--", "absent"], "Give the program’s path"),
                              (["--", "./absent"], "Check the path"),
                              (["--", "true x"], "a word of its own"),
                              (["--", "script.txt"], "write “./script.txt”"),
                              (["--", "./script.txt"], "chmod +x "),
                              (["2147483647"], "ps -e"),
                              (["-o", "absent/a.data", "--", "true"], "No such file"),
                              (["-o", ".", "--", "true"], "not an ordinary file")]:
            self.assert_fails(1, ["record", *words], remedy)

    def test_no_perf(self):
        is_debian = "\nID=debian\n" in Path("/etc/os-release").read_text()
        for options in [{"env": os.environ | {"PATH": "/absent"}},
                        self.refusing("WARNING: perf not found for kernel 6.8.0-1")]:
            self.assert_fails(1, ["record", "--", SUBJECT],
                              "sudo apt install linux-perf" if is_debian else "Install", **options)

    def test_each_refusal_of_perf_has_its_remedy(self):
        def allow(level):
            return f"kernel.perf_event_paranoid={level}" if PARANOIA > level else "PERFMON"
        for words, said, remedy in [
                ([], DENIAL, allow(2)), (["--waits"], DENIAL, allow(1)),
                (["--system"], DENIAL, allow(0)),
                (["--rate", "9000"], "tweaking /proc/sys/kernel/perf_event_max_sample_rate.",
                 "sudo sysctl kernel.perf_event_max_sample_rate=9000"),
                ([], "Error: unknown option", "5.12"), ([], "failed to mmap", "failed to mmap")]:
            self.assert_fails(1, ["record", *words, "--", SUBJECT], remedy, **self.refusing(said))
        self.assertEqual(self.list_traces(), [])
        self.assertFalse((self.folder / "pid").exists())


main()
