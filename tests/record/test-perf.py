#!/usr/bin/env python3
"""Records for real with `hotloupe-cli record`, and has a stand-in for perf make each refusal.

Usage: test-perf.py HOTLOUPE_CLI SUBJECT
"""
import contextlib
import ctypes
import fcntl
import functools
import gzip
import os
import pty
import re
import resource
import select
import shutil
import signal
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

from harness import CLI, MS, SCRIPT, CliTest, main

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


def end(pidfd):
    with contextlib.suppress(ProcessLookupError):
        signal.pidfd_send_signal(pidfd, signal.SIGKILL)
    select.select([pidfd], [], [])


def unpack_zstd(packed):
    unpack = ctypes.CDLL("libzstd.so.1").ZSTD_decompress
    unpack.restype = ctypes.c_ssize_t
    room = ctypes.create_string_buffer(16 << 20)
    length = unpack(room, ctypes.c_size_t(len(room)), packed, ctypes.c_size_t(len(packed)))
    assert length > 0
    return room.raw[:length]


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


class RealTest(RecordTest):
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

    def get_status(self, name):
        return self.json("info", name)["exit_status"]


class Recording(RealTest):
    def test_a_command_gets_its_words_whole_stacks_and_a_name(self):
        words = ["exit", "0", "a b", "", "$HOME;*", "'\"", "--", "-o", "größe"]
        done = self.run_cli("record", "--", SUBJECT, *words)
        self.assertEqual(done.stdout.decode(), "".join(f"[{word}]" for word in words))
        name, = (name for name in self.list_traces() if not name.endswith(".runtimes"))
        self.assertRegex(name, r"\Asubject-\d{4}-\d\d-\d\d-\d{6}\.hotloupe\Z")
        self.assertIn(f"{name}” (", done.stderr.decode())
        self.assertEqual(self.get_status(name), 0)
        rows = self.json("callers", name, "--function", "spin")["rows"]
        self.assertIn("early", [row["function"] for row in rows])  # with no frame pointer
        totals = self.totals(name)
        self.assertGreater(totals["early"], 0.9 * totals["spin"])

    def test_a_command_has_all_three_streams(self):
        done = self.run_cli("record", "--", "tee", "/dev/stderr", input=b"typed\n")
        self.assertEqual(done.stdout, b"typed\n")
        self.assertIn(b"typed\n", done.stderr)

    def test_the_options_reach_perf_and_a_failure_is_told(self):
        done = self.run_cli("record", "-o", "a.data", "--rate", "2500", "--hide-output",
                            "--stacks", "frame-pointers", "--", SUBJECT, "exit", "7", status=4)
        self.assertEqual(done.stdout, b"")
        self.assertIn(b"ended with status 7", done.stderr)
        event = self.ask_perf("evlist", "-v")
        self.assertRegex(event, rb"sample_freq }: 2500, sample_type: \S*CALLCHAIN")
        self.assertNotIn(b"STACK_USER", event)
        self.assertEqual(self.totals("a.data", "--count")["spin"],
                         len(re.findall(rb" spin$", self.ask_perf("script", "-F", "ip,sym"), re.M)))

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
        """The duration grows until the machine has run the subject in it."""
        for duration_ms in (200 << doubling for doubling in range(8)):
            start = time.monotonic()
            done = self.run_cli("record", "-o", "a.data", "--delay", "400ms", "--duration",
                                f"{duration_ms}ms", "--", SUBJECT)
            times = re.findall(rb"([\d.]+):", self.ask_perf("script", "-G", "-F", "time"))
            if times and (self.folder / "pid").exists():
                break
        self.assertGreater(time.monotonic(), start + 0.4 + duration_ms / 1000)
        self.assertGreater(float(times[0]), start + 0.4)  # by the same clock
        self.assertNotIn(b"signal", done.stderr)
        self.assertIsNone(self.get_status("a.data"))
        self.assert_ended("pid")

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


class OlderFiles(RealTest):
    def record(self, name, status, label):
        """`label` becomes the name of the process, which tells the trace from others."""
        shutil.copy(SUBJECT, self.folder / label)
        return self.run_cli("record", "-o", name, "--", f"./{label}", "exit", str(status),
                            status=4 if status else 0).stderr.decode()

    def list_runs(self, name):
        return {path.name.removeprefix(name): self.json("info", path)["processes"][0]["name"]
                for path in self.folder.glob(name + "*")}

    def test_the_last_good_trace_outlives_any_number_of_failures(self):
        for name in ["a.hotloupe", "a.data", "a.json.gz"]:
            self.assertNotIn(".old", self.record(name, 0, "first"))
            self.assertIn(f"{name}.old”", self.record(name, 0, "second"))
            self.assertEqual(self.list_runs(name), {"": "second", ".old": "first"})
            for status, label in [(1, "bad"), (2, "worse"), (0, "third")]:
                self.record(name, status, label)
                self.assertEqual(self.list_runs(name), {"": label, ".old": "second"})

    def test_folded_stacks_count_as_a_trace_where_they_are_asked_for(self):
        self.record("sums.folded", 0, "first")
        self.assertEqual(self.json("functions", "sums.folded.old")["total"], 11)

    def test_notes_and_strangers_are_never_pushed_out(self):
        self.run_cli("convert", "script.txt", "--notes", "Baseline", "-o", "a.hotloupe")
        baseline = self.read("a.hotloupe")
        self.write("a.hotloupe.old-2", "Dear diary\n")
        for label in ["first", "second", "third"]:
            self.record("a.hotloupe", 0, label)
        self.assertEqual(self.read("a.hotloupe.old"), baseline)
        self.assertEqual(self.read("a.hotloupe.old-2"), b"Dear diary\n")
        self.assertEqual(self.list_runs("a.hotloupe.old-3"), {"": "second"})

    def test_what_is_no_trace_is_refused_before_the_command_runs(self):
        for name, content in [("a.data", SUBJECT.read_bytes()), ("a.hotloupe", b"Dear diary\n"),
                              ("true", Path(shutil.which("true")).read_bytes()),
                              ("a.json", b'{"name": "package"}'), ("a.sh", b"sleep 5\nexit 0\n")]:
            self.write(name, content)
            self.assert_fails(1, ["record", "-o", name, "--", SUBJECT, "exit", "0"], "not replaced")
            self.assertEqual(self.read(name), content)
        self.assertEqual(self.list_traces(), ["a.data", "a.hotloupe", "a.json"])
        self.assertFalse((self.folder / "pid").exists())

    def test_an_empty_file_is_taken_but_not_one_that_the_command_wrote(self):
        self.write("a.data", "")
        self.record("a.data", 0, "first")
        self.assertEqual(self.list_runs("a.data"), {"": "first"})
        done = self.run_cli("record", "-o", "b.hotloupe", "--", "cp", SUBJECT, "b.hotloupe",
                            status=1)
        self.assertIn(b"b.hotloupe.new", done.stderr)
        self.assertEqual(self.read("b.hotloupe"), SUBJECT.read_bytes())
        self.assertEqual(self.get_status("b.hotloupe.new"), 0)

    def test_a_recording_that_never_begins_leaves_the_old_file(self):
        self.write("a.data", SCRIPT)
        (self.folder / self.write("script", "#!/absent\n")).chmod(0o755)
        for words, cause in [(["--", "./script"], b"interpreter"),
                             (["--delay", "100s", "--", "true"], b"ended before")]:
            self.assertIn(cause, self.run_cli("record", "-o", "a.data", *words, status=1).stderr)
        self.assertEqual((self.list_traces(), self.read("a.data")), (["a.data"], SCRIPT.encode()))


class ExitStatus(RealTest):
    def test_the_gate_refuses_a_benchmark_that_failed(self):
        self.run_cli("record", "-o", "good.hotloupe", "--", SUBJECT, "exit", "0")
        for name in ["a.hotloupe", "a.data", "a.json.gz"]:
            for ending, status in [("exit 255", 255), ("kill -SEGV $$", -signal.SIGSEGV),
                                   ("kill $$", -signal.SIGTERM)]:
                self.run_cli("record", "-o", name, "--", "sh", "-c",
                             f'"$0" exit 0; {ending}', SUBJECT, status=4)
                info = self.json("info", name)
                self.assertEqual(info["exit_status"], status)
                self.assertIn("command-failed", [note["kind"] for note in info["notes"]])
            for new, old in [(name, "good.hotloupe"), ("good.hotloupe", name)]:
                done = self.run_cli("compare", new, "--baseline", old, "--fail-above", "5",
                                    status=1)
                self.assertIn(f"“{name}” failed", done.stderr.decode())
        self.run_cli("compare", "good.hotloupe", "--baseline", "good.hotloupe", "--fail-above", "5")

    def test_one_that_fails_at_once_has_its_status_too(self):
        self.run_cli("record", "-o", "a.hotloupe", "--rate", "1", "--", "false", status=4)
        self.assertEqual(self.get_status("a.hotloupe"), 1)
        self.assertIsNone(self.get_status("script.txt"))

    def test_perf_reads_the_file_as_it_does_without_the_status(self):
        self.run_cli("record", "-o", "a.data", "--", SUBJECT, "exit", "9", status=4)

        def ask():
            return [(done.returncode, done.stdout, done.stderr) for done in (
                subprocess.run(["perf", *words, "-i", "a.data"], cwd=self.folder,
                               capture_output=True)
                for words in [["script", "-G"], ["report", "--stdio", "-q", "-g", "none"],
                              ["buildid-list"]])]
        answers = ask()
        self.assertEqual([answer[0] for answer in answers], [0, 0, 0])
        content = self.read("a.data")
        self.write("a.data", content[:56] + bytes(8) + content[64:])
        self.assertIsNone(self.get_status("a.data"))
        self.assertEqual(ask(), answers)

    def test_a_command_that_was_stopped_has_not_failed(self):
        cli = self.start(CLI, "record", "-o", "a.hotloupe", "--", "sh", "-c",
                         'trap "exit 3" TERM; "$0" & wait', SUBJECT)
        self.let_run("early")
        cli.send_signal(signal.SIGINT)
        self.assertEqual(cli.wait(60), 0)
        self.assertIsNone(self.get_status("a.hotloupe"))


class Privacy(RealTest):
    def test_the_environment_is_only_in_perfs_own_file(self):
        token = b"planted-7f3a9c51"
        env = os.environ | {f"TOKEN{index}": token.decode() for index in range(3)}
        words = ["--stack-size", "64", "--", SUBJECT, "exit", "0"]
        said = self.run_cli("record", "-o", "a.data", *words, env=env).stderr
        self.assertIn(b"the environment", said)
        self.assertIn(token, self.read("a.data"))
        self.run_cli("record", "-o", "a.json.gz", *words, env=env)
        self.assertNotIn(token, gzip.decompress(self.read("a.json.gz")))
        self.run_cli("record", *words, env=env)
        _, _, saved = self.list_traces()
        content = unpack_zstd(self.read(saved)[16:])
        self.assertIn(b"early", content)
        self.assertNotIn(token, content)
        self.assertEqual([(self.folder / name).stat().st_mode & 0o777
                          for name in self.list_traces()], [0o600] * 3)

    def test_the_file_is_private_meanwhile_and_kept_if_the_disk_is_full(self):
        cli = self.start(CLI, "record", "-o", "a.hotloupe", "--", SUBJECT)
        self.let_run("early")
        name, = (name for name in self.list_traces() if not name.endswith(".runtimes"))
        wait_for((self.folder / name).read_bytes)
        self.assertEqual((self.folder / name).stat().st_mode & 0o777, 0o600)
        self.let_run("early", 100)
        resource.prlimit(cli.pid, resource.RLIMIT_FSIZE, (10, 10))
        self.assertEqual(cli.wait(60), 1)
        self.assert_ended("pid")
        kept = "a.hotloupe.unfinished.hotloupe"
        self.assertEqual(self.list_traces(), [kept])
        said = cli.stderr.read().decode()
        self.assertIn("cut short: It cannot be written (File too large)", said)
        self.assertIn(f"{kept}”, unconverted", said)
        self.assertIn("early", self.totals(kept))
        done = self.run_cli("compare", kept, "--baseline", kept, "--fail-above", "5", status=1)
        self.assertIn(b"cut short, so the budget", done.stderr)


class Live(RealTest):
    def copying_perf(self):
        """An environment whose perf leaves a copy of its pipe."""
        (self.folder / "bin").mkdir()
        self.write("bin/perf", f"""#!/bin/sh
            case "$*" in *--output=-*) mkfifo fifo; tee copy.data <fifo & exec >fifo;; esac
            exec {shutil.which("perf")} "$@"
            """)
        (self.folder / "bin/perf").chmod(0o755)
        return os.environ | {"PATH": f"{self.folder}/bin:{os.environ['PATH']}"}

    def test_the_stacks_are_those_of_the_same_bytes_unwound_afterwards(self):
        script = 'for i in 1 2 3 4; do "$0" exit 0 & sleep .15; done; wait'
        self.run_cli("record", "-o", "a.hotloupe", "--rate", "4000", "--hide-output", "--",
                     "sh", "-c", script, SUBJECT, env=self.copying_perf())
        live, afterwards = (
            sorted(self.text("convert", name, "--as", "folded", "-o", "-").splitlines())
            for name in ["a.hotloupe", "copy.data"])
        self.assertTrue([line for line in live if ";main;early;spin" in line])
        self.assertEqual(live, afterwards)

        def in_any_order(rows):
            """Rows of equal weight come in the order in which their functions were met."""
            return sorted(({**row, "children": in_any_order(row.get("children", []))}
                           for row in rows), key=repr)
        for words in ["lines"], ["pivot", "--by", "thread,stack"]:
            self.assertEqual(in_any_order(self.json(*words, "a.hotloupe")["rows"]),
                             in_any_order(self.json(*words, "copy.data")["rows"]))

    def test_a_crash_leaves_a_trace_and_no_process(self):
        cli = self.start(CLI, "record", "-o", "a.hotloupe", "--", SUBJECT)
        self.let_run("early")
        name, = (name for name in self.list_traces() if not name.endswith(".runtimes"))
        self.write("go", "")
        wait_for(lambda: b"late" in subprocess.run([CLI, "functions", name], cwd=self.folder,
                                                   capture_output=True).stdout)
        children = Path(f"/proc/{cli.pid}/task").glob("*/children")
        pids = [int(pid) for path in children for pid in path.read_text().split()]
        cli.kill()
        wait_for(lambda: not any(map(is_alive, [*pids, int(self.read("pid"))])))
        self.assertEqual(self.list_traces(), [name])
        self.assertLess({"early", "late"}, self.totals(name).keys())
        self.assertIn("cut-short", [note["kind"] for note in self.json("info", name)["notes"]])

    def test_only_the_end_can_be_kept(self):
        cli = self.start(CLI, "record", "-o", "a.hotloupe", "--keep-last", "300ms", "--", SUBJECT)
        self.let_run("early")
        self.write("go", "")
        self.let_run("late", 60)
        cli.send_signal(signal.SIGINT)
        self.assertEqual(cli.wait(60), 0)
        self.assertLess({"late"}, self.totals("a.hotloupe").keys())
        self.assertNotIn("early", self.totals("a.hotloupe"))
        self.assert_fails(1, ["record", "-o", "a.data", "--keep-last", "1s", "--", "true"],
                          ".hotloupe")

    def test_variables_reach_the_command_alone_and_stay_out_of_the_trace(self):
        value = "se cret'\"$HOME=\n*"
        for name in "a.hotloupe", "a.data":
            done = self.run_cli("record", "-o", name, "--env", "A=" + value, "--env", "B=", "--",
                                "env", "-0")
            variables = done.stdout.decode().split("\0")
            self.assertLess({"A=" + value, "B="}, set(variables))
            self.assertFalse([text for text in variables if text.startswith("HOTLOUPE_SET")])
            self.assertEqual(self.json("info", name)["processes"][0]["command_line"], "env -0")
        self.assertNotIn(b"se cret", unpack_zstd(self.read("a.hotloupe")[16:]))
        for wrong in "A", "=1", "A B=1", "1=1":
            self.assert_fails(2, ["record", "--env", wrong, "--", "true"], "NAME=VALUE")

    def test_other_events_can_be_chosen(self):
        self.run_cli("record", "-o", "a.hotloupe", "--event", "page-faults",
                     "--event", "task-clock", "--", SUBJECT, "exit", "0")
        self.assertEqual([metric["name"].partition(":")[0]
                          for metric in self.json("info", "a.hotloupe")["metrics"]],
                         ["page-faults", "task-clock"])
        self.assert_fails(1, ["record", "--event", "no-such-event", "--", "true"], "perf list")


class Children(RealTest):
    LAUNCHERS = ['"$0" &', 'setsid -f "$0"']

    def launch(self, script, *words):
        for name in ["pid", "early", "late", "go"]:
            (self.folder / name).unlink(missing_ok=True)
        with open(self.folder / "said", "wb") as said:
            cli = self.start(CLI, "record", "-o", "a.hotloupe", *words, "--", "sh", "-c", script,
                             SUBJECT, stderr=said)
        wait_for((self.folder / "pid").exists)
        child = os.pidfd_open(int(self.read("pid")))
        self.addCleanup(os.close, child)
        self.addCleanup(end, child)
        return cli, child

    def test_they_are_left_running_and_named(self):
        for launcher in self.LAUNCHERS:
            cli, child = self.launch(f"{launcher}\nuntil [ -e pid ]; do sleep .01; done")
            self.assertEqual(cli.wait(60), 0)
            self.assertIn(b"subject (%s)" % self.read("pid"), self.read("said"))
            self.assertIn(b"--wait-for-children", self.read("said"))
            self.let_run("early")
            end(child)

    def test_they_can_be_recorded_to_their_end(self):
        for launcher, status in zip(self.LAUNCHERS, [0, 5]):
            cli, child = self.launch(f"echo $$ >shell; {launcher}\nexit {status}",
                                     "--wait-for-children")
            wait_for(lambda: not is_alive(int(self.read("shell"))))
            self.write("go", "")
            self.let_run("late", 50)
            self.assertIsNone(cli.poll())
            end(child)
            self.assertEqual(cli.wait(60), 4 if status else 0)
            self.assertEqual(self.get_status("a.hotloupe"), status)
            self.assertIn("late", self.totals("a.hotloupe"))
            self.assertNotIn(b"still runs", self.read("said"))

    def test_a_stop_ends_those_that_are_waited_for(self):
        cli, _ = self.launch(self.LAUNCHERS[1], "--wait-for-children")
        self.let_run("early")
        cli.send_signal(signal.SIGINT)
        self.assertEqual(cli.wait(60), 0)
        self.assert_ended("pid")


class WriteErrors(RealTest):
    def record_within(self, size, name, prepare=":"):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
            # Or the file could end before the buffer of the processor that saw the mappings.
            os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        done = subprocess.run(["sh", "-c", prepare + '; exec "$@"', "sh", CLI, "record", "-o", name,
                               "--", SUBJECT], cwd=self.folder, preexec_fn=limit,
                              capture_output=True, text=True, timeout=60)
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertIn("File too large", done.stderr)
        return done.stderr

    def test_the_samples_so_far_are_kept_and_the_gate_refuses_them(self):
        # With the signal ignored, perf gets an error, as it does from a full disk.
        for name, prepare in [("a.data", ":"), ("b.data", "trap '' XFSZ")]:
            self.assertIn("cut short", self.record_within(1 << 20, name, prepare))
            self.assert_ended("pid")
            self.assertIn("early", self.totals(name))
            done = self.run_cli("compare", name, "--baseline", name, "--fail-above", "5", status=1)
            self.assertIn(b"cut short, so the budget", done.stderr)

    def test_without_room_for_a_sample_the_old_file_stays(self):
        self.write("a.data", SCRIPT)
        self.assertIn("Cannot write", self.record_within(200, "a.data"))
        self.assertEqual((self.list_traces(), self.read("a.data")), (["a.data"], SCRIPT.encode()))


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
                             (["--wait-for-children", "7"], "needs a command"),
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
