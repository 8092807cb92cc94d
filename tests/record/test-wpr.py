#!/usr/bin/env python3
"""Has `hotloupe-cli record` drive a stand-in for wpr.exe.

Usage: test-wpr.py HOTLOUPE_CLI SUBJECT WPR PROBED
"""
import os
import re
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path

import target
import windows_recording
from harness import CLI, SCRIPT, CliTest, main

SUBJECT, WPR, PROBED = (Path(sys.argv.pop(2)).resolve() for _ in range(3))
PATH = "WINEPATH" if target.IS_WINE else "PATH"
START = r"-start\|CPU\|-start\|DotNET\|-filemode\|-recordtempto\|[^|]+\|-instancename\|Hotloupe\n"
STOP = r"-stop\|[A-Z]:[^|]+\.etl\|[^|]+\|-instancename\|Hotloupe\n"
STOP_WITHOUT_PDBS = STOP.replace("-instancename", r"-skipPdbGen\|-instancename")
CANCEL = r"-cancel\|-instancename\|Hotloupe\n"
HEAP = START.replace("CPU", "Heap")
ENABLE = r"-HeapTracingConfig\|subject\.exe\|enable\n"
DISABLE = ENABLE.replace("enable", "disable")
READ_RATE = r"-profint\n"


def set_interval(interval):
    return rf"-setprofint\|{interval}\n"


def with_profiles(start, *names):
    return start.replace("-filemode", "".join(rf"-start\|{name}\|" for name in names) + "-filemode")


def wait_for(probe):
    deadline = time.monotonic() + 60
    while not probe():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


class Recording(CliTest):
    def setUp(self):
        super().setUp()
        windows_recording.write_trace(self.folder / "canned.etl",
                                      windows_recording.KERNEL_TRACE_CONTROL)
        self.subject = target.spell(SUBJECT)
        self.env = os.environ | {PATH: f"{target.spell(WPR.parent)};{os.environ[PATH]}"}

    def record(self, *words, **options):
        return self.run_cli("record", *words, env=self.env, **options)

    def start(self, *words, **options):
        child = subprocess.Popen(target.command(*words), cwd=self.folder, env=self.env,
                                 stdin=subprocess.PIPE, stderr=subprocess.PIPE, **options)
        self.enterContext(child)
        self.addCleanup(child.kill)
        return child

    def assert_calls(self, *patterns):
        self.assertRegex(self.read("calls").decode(), rf"\A{''.join(patterns)}\Z")
        self.assertFalse(list(self.folder.glob("*.part-*")))

    def let_run(self, rounds):
        path = self.folder / "early"
        wait_for(path.exists)
        goal = path.stat().st_size + rounds
        wait_for(lambda: path.stat().st_size >= goal)

    def is_running(self):
        """Whether the subject does, by Windows' own list."""
        listed = subprocess.check_output(target.command("wmic", "process", "get", "processid"))
        return self.read("pid") in re.findall(rb"\d+", listed.replace(b"\0", b""))

    def test_a_command_gets_its_words_and_a_name(self):
        words = ["exit", "7", "a b", "", "%PATH%&*", 'x\\"y', "z \\", "größe"]
        done = self.record("--", self.subject.removesuffix(".exe"), *words, status=4)
        self.assertEqual(done.stdout.decode(), "".join(f"[{word}]" for word in words))
        self.assertIn(b"ended with status 7", done.stderr)
        self.assert_calls(START, STOP)
        trace, = self.folder.glob("subject-*")
        self.assertRegex(trace.name, r"\Asubject-\d{4}-\d\d-\d\d-\d{6}\.hotloupe\Z")
        self.assertEqual(self.json("info", trace.name)["exit_status"], 7)

    def test_failed_runs_have_their_status_and_keep_the_good_trace(self):
        self.write("a.etl", SUBJECT.read_bytes())
        self.assert_fails(1, ["record", "-o", "a.etl", "--", self.subject], "not replaced",
                          env=self.env)
        (self.folder / "a.etl").unlink()
        for status in [0, 1, 0xC0000005]:
            self.record("-o", "a.etl", "--", self.subject, "exit", str(status),
                        status=4 if status else 0)
        self.assertEqual([self.json("info", name)["exit_status"]
                          for name in ["a.etl", "a.etl.old", "canned.etl"]], [0xC0000005, 0, None])
        self.assertEqual(sorted(path.name for path in self.folder.glob("a.*")),
                         ["a.etl", "a.etl.NGENPDB", "a.etl.old", "a.etl.old.NGENPDB"])
        new, canned = self.read("a.etl"), self.read("canned.etl")
        self.assertEqual(new[:65528] + new[65536:], canned[:65528] + canned[65536:])

    def test_a_failed_stop_is_tried_again_without_pdbs(self):
        self.write("trouble", "pdbs")
        self.record("-o", "a.etl", "--system", "--duration", "1ms")
        self.assert_calls(START, STOP, STOP_WITHOUT_PDBS)
        self.assertEqual(self.read("a.etl"), self.read("canned.etl"))

    def test_what_could_still_be_saved_is_never_cancelled(self):
        self.write("trouble", "always")
        self.write("a.etl", SCRIPT)
        for words in [[], [], ["--delay", "1ms"]]:
            said = self.record("-o", "a.etl", "--system", "--duration", "1ms", *words,
                               status=1).stderr.decode()
        self.assertNotIn(b"-cancel", self.read("calls"))
        self.assertEqual(self.read("a.etl"), SCRIPT.encode())
        self.assertTrue(list(self.folder.glob("*.part-*/collector.etl")))
        self.write("trouble", "pdbs")
        target.run(WPR, *said.partition(": wpr ")[2].split(), cwd=self.folder, check=True)
        self.assertEqual(self.read("rescued.etl"), self.read("canned.etl"))

    def test_the_parts_stay_if_the_failure_ended_the_recording(self):
        self.write("trouble", "fatal")
        said = self.record("--system", "--duration", "1ms", status=1).stderr.decode()
        part, = self.folder.glob("*.part-*/collector.etl")
        self.assertRegex(said, rf"0x80010106.*{part.parent.name}.*wpr -merge")

    def test_a_launchers_child_is_left_running_or_waited_for(self):
        for words in [[], ["--wait-for-children"]]:
            cli = self.start(CLI, "record", "--hide-output", *words, "--", self.subject, "launch")
            wait_for((self.folder / "pid").exists)
            self.let_run(1)
            try:
                if words:
                    self.let_run(50)
                    self.assertTrue((self.folder / "running").exists())
                else:
                    self.assertEqual(cli.wait(60), 0)
                self.assertTrue(self.is_running())
            finally:
                target.run("taskkill", "/f", "/pid", self.read("pid").decode(), capture_output=True)
            self.assertEqual(cli.wait(60), 0)
            said = cli.stderr.read()
            self.assertEqual(b"subject.exe (%s)" % self.read("pid") in said, not words, said)
            (self.folder / "pid").unlink()

    def test_a_duration_ends_the_command_and_the_trace_is_converted(self):
        done = self.record("-o", "a.json.gz", "--hide-output", "--rate", "1000", "--duration",
                           "200ms", "--", self.subject, "word")
        self.assertEqual(done.stdout, b"")
        self.assert_calls(READ_RATE, START, set_interval(10000), STOP, set_interval(10000))
        self.assertEqual([path.name for path in self.folder.glob("a.*")], ["a.json.gz"])
        self.assertEqual(self.json("functions", "a.json.gz")["total"],
                         self.json("functions", "canned.etl")["total"])

    @unittest.skipUnless(target.IS_WINE, "Wine turns the signal into Ctrl+C")
    def test_a_key_begins_and_one_ctrl_c_ends(self):
        cli = self.start(CLI, "record", "--paused", "-o", "a.etl", "--", self.subject)
        self.assertIn(b"Press any key", cli.stderr.readline())
        wait_for((self.folder / "early").exists)
        self.assertTrue(self.is_running())
        self.assertFalse((self.folder / "running").exists())
        cli.stdin.write(b"x")
        cli.stdin.flush()
        self.assertIn(b"Recording.", cli.stderr.readline())
        cli.send_signal(signal.SIGINT)
        self.assertEqual(cli.wait(60), 0)
        self.assert_calls(START, CANCEL, START, STOP)
        self.assertEqual(self.read("a.etl"), self.read("canned.etl"))
        self.assertFalse(self.is_running())

    def test_attaching_leaves_the_process_running_and_ends_with_it(self):
        subject = self.start(SUBJECT)
        wait_for((self.folder / "early").exists)
        pid = self.read("pid").decode()
        self.record("--delay", "10ms", "--duration", "10ms", pid)
        self.assertTrue(list(self.folder.glob("subject-*.hotloupe")))
        self.assertTrue(self.is_running())
        cli = self.start(CLI, "record", "-o", "a.etl", pid)
        self.assertIn(b"Recording.", cli.stderr.readline())
        subject.kill()
        self.assertEqual(cli.wait(60), 0)
        self.assert_calls(START, CANCEL, START, STOP, START, STOP)

    def count_frames(self, trace):
        rows = self.json("markers", trace, "--summary")["rows"]
        return sum(row["count"] for row in rows if row["name"] == "Frame")

    def test_the_probe_of_a_command_joins_the_trace(self):
        for output in "a.etl", "b.hotloupe":
            self.record("-o", output, "--", target.spell(PROBED), "play", "5")
            self.assertEqual(self.count_frames(output), 5)
        self.assertEqual([path.name for path in self.folder.glob("b.*")], ["b.hotloupe"])

    def test_the_probe_of_a_process_joins_the_trace(self):
        pid = int(self.start(PROBED, "serve", stdout=subprocess.PIPE).stdout.readline())
        self.record("-o", "a.hotloupe", "--duration", "1.5s", str(pid))
        self.assertGreater(self.count_frames("a.hotloupe"), 3)

    def test_each_option_adds_its_profiles(self):
        for words in [["--waits"], ["--io"], ["--virtual-memory"]]:
            self.record(*words, "-o", "a.etl", "--system", "--duration", "1ms")
        self.assert_calls(START, STOP, with_profiles(START, "DiskIO", "FileIO", "Network"), STOP,
                          with_profiles(START, "VirtualAllocation"), STOP)

    def test_the_old_rate_comes_back_whatever_happens(self):
        self.write("interval", "5000")
        self.write("broken.exe", "no program")
        words = ["--rate", "8190", "-o", "a.etl"]
        before, after = READ_RATE + START + set_interval(1221), set_interval(5000)
        self.record(*words, "--", self.subject, "exit", "0")
        self.record(*words, "--", "./broken.exe", status=1)
        self.write("trouble", "always")
        self.record(*words, "--system", "--duration", "1ms", status=1)
        self.assertRegex(self.read("calls").decode(),
                         rf"\A{before}{STOP}{after}{before}{CANCEL}{after}"
                         rf"{before}{STOP}{STOP_WITHOUT_PDBS}{after}\Z")
        self.assertEqual(self.read("interval"), b"5000")

    def test_memory_traces_the_heap_only_meanwhile(self):
        command = ["-o", "a.etl", "--", self.subject.removesuffix(".exe")]
        self.record("--memory", "--virtual-memory", *command, "exit", "0")
        self.record("--memory", "--delay", "1ms", "--duration", "1ms", *command)
        self.write("refusal", "c5583014")
        self.record("--memory", *command, status=1)
        self.assert_calls(ENABLE, with_profiles(HEAP, "VirtualAllocation"), STOP, DISABLE,
                          HEAP, CANCEL, ENABLE, HEAP, STOP, DISABLE, ENABLE, HEAP, DISABLE)
        self.assertFalse(list(self.folder.glob("heap-*")))

    @unittest.skipUnless(target.IS_WINE, "it changes the registry")
    def test_a_heap_that_the_user_traces_stays_traced(self):
        key = (r"HKLM\SOFTWARE\Microsoft\Windows NT\CurrentVersion"
               r"\Image File Execution Options\subject.exe")
        target.run("reg", "add", key, "/v", "TracingFlags", "/t", "REG_DWORD", "/d", "1", "/f",
                   check=True, capture_output=True)
        self.addCleanup(target.run, "reg", "delete", key, "/f", capture_output=True)
        self.record("--memory", "-o", "a.etl", "--", self.subject, "exit", "0")
        self.assert_calls(HEAP, STOP)

    def test_a_setting_that_stays_comes_with_its_command(self):
        self.write("stuck", "")
        for words, command in [(["--rate", "2000"], b"wpr -setprofint 10000"),
                               (["--memory"], b"wpr -HeapTracingConfig subject.exe disable")]:
            done = self.record(*words, "-o", "a.etl", "--", self.subject, "exit", "0")
            self.assertEqual(done.stderr.count(command), 1, done.stderr)

    def test_each_refusal_has_its_remedy(self):
        self.write("a.bat", "")
        for words, remedy in [(["--", "absent"], "Give the program’s path"),
                              (["--", "a.bat"], "cmd /c a.bat"), (["2147483647"], "tasklist"),
                              (["--memory", "--system"], "record --virtual-memory")]:
            self.assert_fails(1, ["record", *words], remedy, env=self.env)
        self.assert_fails(2, ["record", "--system", "--rate", "8191"], "8190", env=self.env)
        for code, remedy in [("c5585011", "Run as administrator"),
                             ("c5583001", "wpr -stop rescued.etl"),
                             ("c5583014", "logman query -ets"), ("1234", "The stand-in refuses.")]:
            self.write("refusal", code)
            self.assert_fails(1, ["record", "--", self.subject], remedy, env=self.env)
        self.assert_calls(START * 4)
        self.assertFalse((self.folder / "pid").exists())

    @unittest.skipUnless(target.IS_WINE, "Windows has the real one")
    def test_no_wpr_and_never_the_one_in_the_working_folder(self):
        self.write("wpr.exe", WPR.read_bytes())
        path = ";".join(folder for folder in os.environ[PATH].split(";") if "record" not in folder)
        self.assert_fails(1, ["record", "--system"], "Windows Performance Toolkit",
                          env=os.environ | {PATH: path})


main()
