#!/usr/bin/env python3
"""Records the real JVM with its Flight Recorder.

Usage: test-jfr.py HOTLOUPE_CLI
"""
import json
import os
import shutil
import signal
import subprocess
import unittest

from harness import CliTest, main

RECORD = ["record", "--recorder", "jfr"]
PROGRAM = """\
public class Mill {
    static long grind(long sum) {
        for (int i = 1; i < 100000; i++)
            sum += sum % i + sum % (i + 1) + sum % (i + 2) + sum % (i + 3) + 1;
        return sum;
    }
    public static void main(String[] arguments) {
        System.out.println(ProcessHandle.current().pid() + " " + System.getProperty("grain"));
        long end = System.nanoTime() + Long.parseLong(arguments[0]) * 1000000;
        for (long sum = 0; System.nanoTime() < end;) sum = grind(sum);
    }
}
"""
HOT_LINE = 4
# The first compiler counts the rounds of a loop, which makes the line above it hot.
os.environ["JDK_JAVA_OPTIONS"] = "-XX:-TieredCompilation -Xbatch"


@unittest.skipUnless(shutil.which("javac"), "no JDK is installed")
class Recording(CliTest):
    def setUp(self):
        super().setUp()
        self.write("Mill.java", PROGRAM)
        subprocess.run(["javac", "Mill.java"], cwd=self.folder, check=True)
        self.out = self.folder / "Ann's traces, 1"
        self.out.mkdir()

    def record(self, *words, name="t.hotloupe", **options):
        self.trace = str(self.out / name)
        result = self.run_cli(*RECORD, "-o", self.trace, *words, **options)
        self.assertEqual(os.listdir(self.out), [name])
        row = self.json("lines", self.trace)["rows"][0]
        self.assertEqual((row["function"], row["line"]), ("Mill.grind(long)", HOT_LINE))
        return result.stdout.decode()

    def list_recordings(self, pid):
        return subprocess.check_output(["jcmd", str(pid), "JFR.check"], text=True)

    def test_each_jvm_of_a_script_has_all_its_samples(self):
        said = self.record("--env=JAVA_TOOL_OPTIONS=-Dgrain=rye", "--", "sh", "-c",
                           "java Mill 500; java Mill 500", name="t.jfr")
        info = self.json("info", self.trace)
        self.assertCountEqual(said.splitlines(), [f"{row['pid']} rye" for row in info["processes"]])
        printed = subprocess.check_output(
            ["jfr", "print", "--json", "--events", "jdk.ExecutionSample", self.trace])
        rows = self.json("functions", self.trace, "--limit=0")["rows"]
        self.assertEqual(sum(row["self"] for row in rows),
                         len(json.loads(printed)["recording"]["events"]))

    def test_a_jvm_that_is_killed_leaves_what_it_had_written(self):
        script = self.write("kill.sh", "exec 3< <(exec java Mill 600000); read pid _ <&3\n"
                                       "sleep 3; kill -9 $pid; exit 3\n")
        self.record("--", "bash", script, status=4)

    def test_a_jvm_that_is_stopped_is_ended(self):
        pid = int(self.record("--duration=4s", "--", "java", "Mill", "600000").split()[0])
        self.assertRaises(ProcessLookupError, os.kill, pid, 0)

    def test_a_jvm_that_outlives_the_command_stops_recording(self):
        script = self.write("serve.sh", "java Mill 60000 >pid 2>/dev/null &\n"
                                        "until [ -s pid ]; do sleep 0.1; done; sleep 1\n")
        try:
            self.record("--", "sh", script)
            self.assertIn("No available recordings", self.list_recordings(self.read_pid()))
        finally:
            os.kill(self.read_pid(), signal.SIGKILL)

    def read_pid(self):
        return int(self.read("pid").split()[0])

    def test_attaching(self):
        with subprocess.Popen(["java", "-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints",
                               "Mill", "600000"], cwd=self.folder, stdout=subprocess.PIPE) as child:
            try:
                child.stdout.readline()
                self.record("--duration=1s", str(child.pid))
                self.assertIn("No available recordings", self.list_recordings(child.pid))
            finally:
                child.terminate()


class Refusals(CliTest):
    def assert_refused(self, words, message):
        before = os.listdir(self.folder)
        result = self.run_cli(*RECORD, *words, status=1)
        self.assertIn(message, result.stderr.decode())
        self.assertCountEqual(os.listdir(self.folder), before)

    def test_a_command_without_java(self):
        self.assert_refused(["--", "true"], "No Java wrote a recording")

    def test_another_program_gets_no_signal(self):
        with subprocess.Popen(["sleep", "60"]) as child:
            try:
                self.assert_refused([str(child.pid)], "is not Java")
                self.assertIsNone(child.poll())
            finally:
                child.kill()


main()
