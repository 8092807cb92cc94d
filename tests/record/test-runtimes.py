#!/usr/bin/env python3
"""Records programs of each runtime that is installed, with no flags. Each spends its time in one
known function and line.

Usage: test-runtimes.py HOTLOUPE_CLI
"""
import functools
import json
import os
import platform
import random
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from harness import CliTest, main

SCRIPT = """\
function crunch(rounds) {
  let sum = 0;
  for (let i = 0; i < rounds; i++) sum += Math.sqrt(i) % 7;
  return sum;
}
for (let n = 0; n < (+process.argv[2] || 300); n++) crunch(300000);
"""
PYTHON = """\
def crunch():
    return sum([i * i for i in range(100000)])
def work():
    for _ in range(100):
        crunch()
work()
"""
JAVA = """\
public class Crunch {
    static long crunch(int rounds) {
        long sum = 0;
        for (int i = 1; i < rounds; i++) sum += sum % i + 1;
        return sum;
    }
    public static void main(String[] arguments) {
        System.out.println("ready");
        long end = System.nanoTime() + Long.parseLong(arguments[0]) * 1000000;
        long sum = 0;
        while (System.nanoTime() < end) sum += crunch(300000);
        System.out.println(sum);
    }
}
"""
LOOP = """\
public class Loop {
    public static void main(String[] arguments) {
        long[] sums = new long[1000];
        for (long end = System.nanoTime() + 1000000000; System.nanoTime() < end;)
            sums[0] = Crunch.crunch(1000) + java.util.Arrays.hashCode(sums);
    }
}
"""
PROJECT = """<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType>
<TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
<UseAppHost>false</UseAppHost></PropertyGroup></Project>"""
CSHARP = """\
namespace Mill;
static class Program {
    [System.Runtime.CompilerServices.MethodImpl(8)] // not inlined
    static long Crunch(int rounds) {
        long sum = 0;
        for (int i = 1; i < rounds; i++) sum += sum % i + 1;
        return sum;
    }
    static object kept = "";
    [System.Runtime.CompilerServices.MethodImpl(8 | 512)] // and optimized at once
    static void Churn() {
        for (int i = 0; i < 20000; i++) kept = new byte[1000];
    }
    static void Fail() {
        try { throw new System.FormatException("no grain"); } catch (System.FormatException) {}
    }
    static void Wait() {
        var rival = new System.Threading.Thread(() => { lock ("gate") kept = ""; });
        lock ("gate") { rival.Start(); System.Threading.Thread.Sleep(700); }
        rival.Join();
    }
    static void Main(string[] arguments) {
        System.Console.WriteLine("ready");
        long end = System.Environment.TickCount64 + long.Parse(arguments[0]);
        if (arguments[^1] == "flood") for (int i = 0; i < 200000; i++) Fail();
        bool is_late = arguments[^1] == "late";
        if (is_late) System.Threading.Thread.Sleep(3000);
        bool churns = arguments.Length > 1 && !is_late;
        long rounds = 0;
        for (; System.Environment.TickCount64 < end; rounds++) {
            if (!churns) { Crunch(300000); continue; }
            Churn();
            Fail();
            if (rounds % 5 == 0) for (int i = 0; i < 10; i++) System.GC.Collect();
        }
        if (!churns) return;
        Wait();
        System.Console.WriteLine($"[{rounds}, {System.GC.CollectionCount(0)}]");
    }
}
"""
CRUNCH_LINE = 6
CHURN_LINE = 12
os.environ.update(DOTNET_CLI_TELEMETRY_OPTOUT="1", DOTNET_NOLOGO="1",
                  DOTNET_GENERATE_ASPNET_CERTIFICATE="0", DOTNET_SYSTEM_GLOBALIZATION_INVARIANT="1")


def needs(program):
    return unittest.skipUnless(shutil.which(program), f"{program} is not installed")


@functools.cache
def find_python():
    """One that can name its functions to perf."""
    probe = "import sys; sys.activate_stack_trampoline('perf'); sys.deactivate_stack_trampoline()"
    for name in (sys.executable, "python3.12", "python3.13", "python3.14", "python3.15"):
        if shutil.which(name):
            with subprocess.Popen([name, "-c", probe], stderr=subprocess.DEVNULL) as child:
                pass
            Path(f"/tmp/perf-{child.pid}.map").unlink(missing_ok=True)
            if child.returncode == 0:
                return name
    return None


@unittest.skipIf(not shutil.which("perf") or subprocess.run(
    ["perf", "record", "-B", "--no-bpf-event", "-o", "/dev/null", "true"],
    capture_output=True).returncode, "perf may not record here")
class RuntimeTest(CliTest):
    trace = "t.hotloupe"

    def record(self, *arguments):
        before = set(os.listdir(self.folder))
        said = self.run_cli("record", "-o", self.trace, *arguments).stderr.decode()
        new = {name for name in set(os.listdir(self.folder)) - before if ".runtimes" not in name}
        self.assertEqual(new, {self.trace})
        for process in self.json("info", self.trace)["processes"]:
            for name in ("perf-%d.map", "jit-%d.dump", "hotloupe-events-%d.nettrace",
                         "hotloupe-rundown-%d.nettrace", "hotloupe-java-%d.code"):
                self.assertFalse(Path("/tmp", name % process["pid"]).exists(), name)
        return said

    def find(self, name, *options):
        """The only row of that name."""
        row, = [row for row in self.json("functions", self.trace, "--limit", "0", *options)["rows"]
                if row["function"].partition("(")[0] == name]
        return row

    def assert_hottest(self, name, module):
        rows = self.json("functions", self.trace)["rows"]
        self.assertEqual(rows[0]["function"], self.find(name)["function"])
        self.assertRegex(rows[0]["module"], module)

    def assert_whole_stacks(self, name, root):
        self.assertGreater(self.find(name, "--include", root)["total"],
                           0.95 * self.find(name)["total"])

    def attach(self, *command):
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE) as child:
            try:
                child.stdout.readline()
                return self.record("--duration", "1s", str(child.pid))
            finally:
                child.kill()


@needs("node")
class Node(RuntimeTest):
    script = "a script whose name is long.js"

    def setUp(self):
        super().setUp()
        self.write(self.script, SCRIPT)

    def assert_crunches(self, script):
        self.assert_hottest("crunch", script)
        self.assert_whole_stacks("crunch", "node::Start")
        line = self.json("lines", self.trace)["rows"][0]
        self.assertEqual((Path(line["file"]).name, line["line"]), (script, 3))
        code = self.json("assembly", self.trace, "--function", "crunch", "--limit", "0")["rows"]
        self.assertEqual({row["line"] for row in code if "sqrt" in row["text"]}, {3})
        self.assertGreater(sum(row["total"] for row in code), self.find("crunch")["total"] / 2)

    def test_a_wrapped_script_has_lines_and_code(self):
        said = self.record("--", "sh", "-c", 'node "$0"; true', self.script)
        self.assertRegex(said, 'Node ran with NODE_OPTIONS="--perf-prof')
        self.assertNotIn("JAVA_TOOL_OPTIONS", said)
        self.assert_crunches(self.script)

    def test_a_script_that_is_stopped_keeps_its_lines_and_code(self):
        """It never returns to its event loop, where a handler of the signal would run."""
        self.write("deaf.js", SCRIPT.replace("for (let n", "process.on('SIGTERM', () => {});\n"
                                             "for (let n"))
        for self.trace, script in ("t.hotloupe", self.script), ("t.data", "deaf.js"):
            self.record("--duration=2s", "--", "sh", "-c", 'node "$0" 1e9; true', script)
            self.assert_crunches(script)

    def test_the_users_flags_stay(self):
        self.write("title.js", "require('fs').writeFileSync('title', process.title)")
        self.write("title", "")
        self.record("--env", "NODE_OPTIONS=--title=mine", "--", "node", "title.js")
        self.assertEqual((self.folder / "title").read_text(), "mine")

    def test_it_can_be_left_alone(self):
        said = self.record("--no-runtime-setup", "--", "node", self.script)
        self.assertNotIn("NODE_OPTIONS", said)
        self.assertIn(b"start Node with --perf-prof", self.run_cli("functions", self.trace).stderr)

    def test_the_users_own_files_stay(self):
        self.run_cli("record", "-o", self.trace, "--", "node", "--perf-prof", self.script)
        self.assertEqual(len(list(self.folder.glob("jit-*.dump"))), 1)

    def test_perfs_own_file_has_the_lists_beside_it(self):
        self.trace = "t.data"
        self.record("--", "node", self.script)
        self.assert_hottest("crunch", self.script)


@unittest.skipUnless(find_python(), "Python 3.12 or later is not installed")
class Python(RuntimeTest):
    def test_the_interpreter_is_folded(self):
        self.write("mill.py", PYTHON)
        self.record("--", find_python(), "mill.py")
        self.assert_hottest("crunch", "mill.py")
        self.assert_whole_stacks("crunch", "mill.py!work")
        top = self.json("lines", self.trace)["rows"][0]
        self.assertEqual((top["function"], Path(top["file"]).name), ("crunch", "mill.py"))
        self.assertNotIn("_PyEval", top["callee"] or "")
        self.assertIn("--recorder py-spy",
                      self.run_cli("source", self.trace, "--function=crunch").stderr.decode())
        self.assertGreater(self.find("_PyEval_EvalFrameDefault", "--ignore-saved-steps")["self"], 0)

    def test_without_names_a_note_says_how_to_get_them(self):
        self.write("mill.py", PYTHON)
        self.record("--no-runtime-setup", "--", find_python(), "mill.py")
        self.assertIn("-X perf", self.run_cli("functions", self.trace).stderr.decode())


@needs("javac")
class Java(RuntimeTest):
    def setUp(self):
        super().setUp()
        self.write("Crunch.java", JAVA)
        subprocess.run(["javac", "Crunch.java"], cwd=self.folder, check=True)
        self.java = ["java", "-XX:CompileCommand=quiet",
                     "-XX:CompileCommand=dontinline,Crunch::crunch",
                     "-XX:CompileCommand=dontinline,java.util.Arrays::hashCode", "Crunch"]

    def assert_crunches(self):
        self.assert_hottest("Crunch.crunch", f"^{self.folder.name}$")
        self.assert_whole_stacks("Crunch.crunch", "JavaMain")
        self.assert_whole_stacks("Crunch.crunch", "Crunch.main")
        total = self.find("Crunch.crunch")["total"]
        for function, number in ("Crunch.crunch", 4), ("Crunch.main", 11):
            rows = self.json("source", self.trace, "--function", function)["rows"]
            row = max(rows, key=lambda row: row["total"])
            self.assertEqual((Path(row["file"]).name, row["line"]), ("Crunch.java", number))
            self.assertGreater(row["total"], 0.9 * total)

    def test_compiled_methods_have_lines_and_code(self):
        self.record("--", "sh", "-c", '"$@"; true', "sh", *self.java, "1000")
        self.assert_crunches()
        code = self.json("assembly", self.trace, "--function=Crunch.crunch", "--limit=0")["rows"]
        self.assertEqual({row["line"] for row in code if "div" in row["text"]}, {4})

    @unittest.skipUnless(platform.machine() == "x86_64", "the interpreter is read only on x86-64")
    def test_interpreted_methods_have_names_and_lines(self):
        for self.trace in "t.hotloupe", "t.data":
            self.record("--", "java", "-Xint", "Crunch", "1000")
            self.assert_crunches()

    def test_inlined_methods_have_frames(self):
        self.write("Loop.java", LOOP)
        subprocess.run(["javac", "Loop.java"], cwd=self.folder, check=True)
        said = self.run_cli("record", "-o", self.trace, "--", "java", "-Xbatch",
                            "-XX:CompileCommand=compileonly,Loop::main", "-XX:-TieredCompilation",
                            "-XX:CompileCommand=inline,Crunch::crunch", "-XX:CompileThreshold=100",
                            "-XX:CompileCommand=compileonly,Crunch::crunch",
                            "-XX:+PrintInlining", "Loop").stdout
        self.assertRegex(said, rb"Crunch::crunch .*inline")
        self.assert_hottest("Crunch.crunch", f"^{self.folder.name}$")
        self.assert_whole_stacks("Crunch.crunch", "Loop.main")
        code = self.json("assembly", self.trace, "--function=Loop.main", "--limit=0")["rows"]
        self.assertIn(5, [row["line"] for row in code if "div" in row["text"]])

    def test_a_program_that_is_killed_keeps_its_lines(self):
        self.record("--", "sh", "-c", '"$@" > out & until [ -s out ]; do sleep 0.1; done; sleep 2;'
                    "kill -KILL $!; wait; rm out", "sh", *self.java, "600000")
        self.assert_crunches()
        for process in self.json("info", self.trace)["processes"]:
            self.assertFalse(Path(f"/tmp/.java_pid{process['pid']}").exists())

    def test_it_prints_only_which_flags_it_has_picked_up(self):
        done = self.run_cli("record", "-o", self.trace, "--",
                            "java", "-Xcheck:jni", "Crunch", "500")
        self.assertRegex(done.stdout, rb"\Aready\n-?\d+\n\Z")
        self.assertEqual([line for line in done.stderr.decode().splitlines()
                          if not re.match("hotloupe-cli:|(NOTE: )?Picked up", line)], [])

    def test_it_starts_where_it_cannot_write(self):
        jail = ["unshare", "--map-root-user", "--mount", "sh", "-c",
                'mount --rbind /tmp /tmp && mount -o remount,bind,ro /tmp && exec "$@"', "sh"]
        if subprocess.run([*jail, "test", "!", "-w", "/tmp"], capture_output=True).returncode:
            self.skipTest("/tmp cannot be made read-only here")
        done = self.run_cli("record", "-o", self.trace, "--", *jail, *self.java, "100")
        self.assertRegex(done.stdout,  # no flag silences Java 25's warning alone
                         rb"\Aready\n-?\d+\n(Warning: Failed to create .* for perf map\n)?\Z")

    def test_without_the_agent_compiled_methods_have_names(self):
        for flag in "-XX:+DisableAttachMechanism", "-XX:-EnableDynamicAgentLoading":
            self.record(f"--env=JAVA_TOOL_OPTIONS={flag}", "--", *self.java, "1000")
            self.assert_hottest("Crunch.crunch", r"^perf-\d+\.map")
            self.assert_whole_stacks("Crunch.crunch", "JavaMain")
            (self.folder / self.trace).unlink()

    def test_methods_are_in_their_jars(self):
        self.write("Loop.java", LOOP)
        subprocess.run("javac Loop.java && jar cf 'the mill.jar' Crunch.class && "
                       "jar cf loop.jar Loop.class", shell=True, cwd=self.folder, check=True)
        for self.trace in "t.hotloupe", "t.data":
            self.record("--", *self.java[:-1], "-cp", "loop.jar:the mill.jar", "Loop")
            homes = {"Crunch.crunch": "the mill.jar", "Loop.main": "loop.jar",
                     "java.util.Arrays.hashCode": "java.base"}
            self.assertEqual({name: self.find(name)["module"] for name in homes}, homes)
            self.assertEqual({row["module"] for row in self.json("lines", self.trace)["rows"]},
                             {"the mill.jar", "loop.jar", None})

    def test_it_is_asked_for_its_names(self):
        self.attach(*self.java, "600000")
        self.assert_hottest("Crunch.crunch", r"^perf-\d+\.map")
        said = self.run_cli("functions", self.trace).stderr.decode()
        self.assertIn("-XX:+PreserveFramePointer", said)
        self.assertNotIn("-fno-omit-frame-pointer", said)


@needs("dotnet")
class DotNet(RuntimeTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.project = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.project)
        (cls.project / "mill.csproj").write_text(PROJECT)
        (cls.project / "Program.cs").write_text(CSHARP)
        subprocess.run(["dotnet", "build", "-c", "Release", "-o", "out", "--disable-build-servers"],
                       cwd=cls.project, check=True, stdout=subprocess.DEVNULL,
                       env=os.environ | {"HOME": str(cls.project)})
        cls.mill = ["dotnet", str(cls.project / "out/mill.dll")]

    def assert_line(self, function, number, *options):
        row = self.json("lines", self.trace, *options)["rows"][0]
        self.assertEqual((row["function"].partition("(")[0], Path(row["file"]).name, row["line"]),
                         (function, "Program.cs", number))
        return row

    def assert_crunches(self, *options):
        self.assert_hottest("Mill.Program.Crunch", "^mill.dll")
        self.assert_line("Mill.Program.Crunch", CRUNCH_LINE, *options)

    def list_markers(self, name, *options):
        rows = self.json("markers", self.trace, "--limit=0", *options)["rows"]
        return [row for row in rows if row["name"] == name]

    def test_methods_have_names_lines_and_code(self):
        self.record("--", *self.mill, "1000")
        self.assert_crunches()
        self.assert_whole_stacks("Mill.Program.Crunch", "coreclr_execute_assembly")
        self.assertNotRegex(self.text("info", self.trace), r"perf-\d+\.map")
        code = self.json("assembly", self.trace, "--function=Mill.Program.Crunch", "--limit=0")
        self.assertEqual({row["line"] for row in code["rows"] if "div" in row["text"]},
                         {CRUNCH_LINE})
        rows = self.json("functions", self.trace, "--limit=0")["rows"]
        self.assertIn("System.Console.dll", [row["module"] for row in rows
                                             if row["function"].startswith("System.Console.")])

    def test_a_loop_that_is_optimized_as_it_runs_keeps_its_caller(self):
        self.record("--env=DOTNET_TC_CallCountThreshold=0xffff", "--", *self.mill, "1000")
        self.assert_whole_stacks("Mill.Program.Crunch", "Mill.Program.Main")

    def check_events(self):
        said = self.run_cli("record", "-o", self.trace, "--", *self.mill, "1500", "churn").stdout
        rounds, collections = json.loads(said.splitlines()[-1])
        self.assertEqual(len(self.list_markers("GC")), collections)
        self.assertEqual(len(self.list_markers("Exception", "--include=Mill.Program.Fail")), rounds)
        self.assertEqual(len(self.list_markers("Contention", "--include=Mill.Program.Wait")), 1)
        self.assertTrue(any("Churn" in row["fields"]["method"] for row in self.list_markers("JIT")))
        row = self.assert_line("Mill.Program.Churn", CHURN_LINE, "--metric=allocated")
        self.assertAlmostEqual(row["total"] / (rounds * 20000 * 1024), 1, delta=0.02)
        process = self.json("gc", self.trace)["rows"][0]
        self.assertEqual(process["collections"], collections)
        self.assertEqual(self.find("[GC]", "--include=category:GC")["module"], "libcoreclr.so")

    def test_events_agree_with_the_programs_own_counts(self):
        self.check_events()

    def test_perfs_own_file_has_the_events_beside_it(self):
        self.trace = "t.data"
        self.check_events()

    def test_a_flood_of_exceptions_is_counted(self):
        self.record("--", *self.mill, "0", "flood")
        notes = {note["kind"]: note for note in self.json("info", self.trace)["notes"]}
        if "dotnet-lost-events" in notes:
            self.skipTest("the runtime could not write its events fast enough")
        left_out = re.search(r"left out: ([\d,]+)", json.dumps(notes))
        marked = len(self.list_markers("Exception"))
        self.assertGreaterEqual(marked, 100000)
        self.assertEqual(marked + (int(left_out[1].replace(",", "")) if left_out else 0), 200000)

    def test_damaged_events_leave_the_names(self):
        self.trace = "t.data"
        self.record("--", *self.mill, "300")
        events, = self.folder.glob("t.data.runtimes/*.nettrace")
        whole = events.read_bytes()
        chance = random.Random(1)
        for _ in range(8):
            damaged = bytearray(whole[:chance.randrange(1, len(whole))])
            for _ in range(chance.randrange(20)):
                damaged[chance.randrange(len(damaged))] = chance.randrange(256)
            events.write_bytes(damaged)
            rows = self.json("functions", self.trace, "--limit=0")["rows"]
            self.assertTrue(any("Mill.Program.Crunch" in row["function"] for row in rows))
        events.write_bytes(bytes(len(whole)))
        self.assertIn(b"events is damaged", self.run_cli("functions", self.trace).stderr)

    def test_programs_that_are_stopped_keep_their_lines(self):
        self.record("--duration=3s", "--", "sh", "-c", '"$@" & "$@"; true', "sh", *self.mill,
                    "600000")
        pids = [row["pid"] for row in self.json("info", self.trace)["processes"]
                if row["name"] == "dotnet"]
        self.assertEqual(len(pids), 2)
        for pid in pids:
            self.assert_crunches(f"--pid={pid}")

    def test_the_users_own_events_stay(self):
        said = self.run_cli("record", "-o", self.trace, "--env=DOTNET_EnableEventPipe=1",
                            "--env=DOTNET_EventPipeOutputPath=own.nettrace",
                            "--", *self.mill, "500")
        self.assertNotIn(b"EventPipe", said.stderr)
        self.assert_hottest("Mill.Program.Crunch", "^mill.dll")
        self.assertIn(b"Crunch", self.run_cli("functions", "own.nettrace").stdout)

    def test_it_is_asked_for_its_names_and_lines(self):
        self.attach(*self.mill, "600000")
        self.assert_crunches()
        self.trace = "t.data"
        self.attach(*self.mill, "600000")
        self.assert_crunches()

    def test_what_it_compiles_after_attaching_has_code(self):
        with subprocess.Popen([*self.mill, "600000", "late"], stdout=subprocess.PIPE) as child:
            self.addCleanup(child.kill)
            child.stdout.readline()
            self.record("--duration=6s", str(child.pid))
            child.kill()
        if os.geteuid() != 0:
            self.skipTest("this user may not read the memory of a process that it did not start")
        code = self.json("assembly", self.trace, "--function=Mill.Program.Crunch", "--limit=0")
        self.assertEqual({row["line"] for row in code["rows"] if "div" in row["text"]},
                         {CRUNCH_LINE})

    def test_it_is_asked_for_its_events(self):
        self.attach(*self.mill, "600000", "churn")
        self.assert_line("Mill.Program.Churn", CHURN_LINE, "--metric=allocated")
        self.assertTrue(self.list_markers("GC"))


main()
