#!/usr/bin/env python3
"""Installs, switches, removes and checks the fixtures, and has them crash.

Usage: test-plugins.py HOTLOUPE_CLI
"""
import json
import os
import shutil
import signal
import subprocess
import time
import unittest
from unittest import mock

import target
from harness import CLI, CliTest, main

BUILD = CLI.parents[2]
FIXTURES = BUILD / "tests/plugins"
SO = target.MODULE_ENDING
RENDER = ["render", "sums.folded", "--view", "sample", "--size", "64x64", "-o", "out.svg"]
REFUSED = {"library": "not a Hotloupe plugin", "no-symbol": "hl_absent_function",
           "no-library": "library" + SO, "newer-abi": "needs plugin interface",
           "no-callback": "required callback", "command": "“render” has the name of a command",
           "bad-text": "lacks a name"}
if target.IS_WINE:  # which makes up a function that is missing
    del REFUSED["no-symbol"]


def crash_status(fault):
    """On Windows it is 3 after abort(), or the exception's code, of which Wine keeps a byte."""
    kind = fault.split(":")[1]
    if not target.IS_WINDOWS:
        return -signal.SIGABRT if kind == "abort" else -signal.SIGSEGV
    code = {"abort": 3, "crash": 0xC0000005, "recurse": 0xC00000FD}[kind]
    return code & 0xFF if target.IS_WINE else code


def fixture(name):
    return FIXTURES / (name + SO)


class PluginTest(CliTest):
    def setUp(self):
        super().setUp()
        self.own = self.folder / "data/hotloupe/plugins"
        self.state = self.folder / "config/hotloupe/plugins.ini"
        self.record = self.folder / "data/hotloupe/plugin-crash.ini"
        patch = mock.patch.dict(
            os.environ, XDG_DATA_HOME=target.spell(self.folder / "data"), LD_LIBRARY_PATH="",
            XDG_CONFIG_HOME=target.spell(self.folder / "config"), G_DEBUG="",
            ASAN_OPTIONS=os.environ.get("ASAN_OPTIONS", "") + ":handle_segv=0:handle_sigbus=0")
        patch.start()
        self.addCleanup(patch.stop)

    def added(self, *flags):
        rows = self.json("plugins", *flags)["plugins"]
        return [row for row in rows if row["origin"] != "bundled"]

    def states(self, *flags):
        return [(row["id"], row["version"], row["state"]) for row in self.added(*flags)]

    def install(self, name):
        return self.run_cli("plugins", "install", fixture(name)).stderr.decode()


class Managing(PluginTest):
    def test_install_replace_switch_and_remove(self):
        self.assertIn("Installed", self.install("first"))
        self.assertEqual(self.json("sample", "sums.folded")["rows"], [{"variant": "first"}])
        (self.own / f"sample{SO}").rename(self.own / f"copied by hand{SO}")
        self.install("second")
        self.assertIn("restarted", self.install("second"))
        self.assertEqual(self.json("sample", "sums.folded")["rows"], [{"variant": "second"}])
        self.assertEqual(os.listdir(self.own), [f"sample{SO}"])

        later = "\n# A note\n[later release]\nkey=value\n"
        self.state.write_text(self.state.read_text() + "channel=beta\n" + later)
        self.run_cli("plugins", "disable", "sample")
        with mock.patch.dict(os.environ, FIXTURE_FAULT="load:crash"):  # so it is not even opened
            self.assertEqual(self.states(), [("sample", "second", "off")])
            self.assert_fails(2, ["sample", "sums.folded"], "no command")
        self.run_cli("plugins", "enable", "sample")
        self.assertEqual(self.states(), [("sample", "second", "loaded")])
        for line in ["channel=beta", *later.split("\n")]:
            self.assertIn(line, self.state.read_text())
        self.assertNotIn("\033", self.text("plugins"))

        self.run_cli("plugins", "remove", "sample")
        self.assertEqual((self.added(), os.listdir(self.own)), ([], []))
        self.assert_fails(2, ["plugins", "remove", "sample"], "no plugin “sample”")

    def test_bundled_plugins_can_only_be_switched(self):
        self.assert_fails(1, ["plugins", "remove", "functions"], "bundled")
        self.run_cli("plugins", "disable", "functions")
        self.assert_fails(2, ["functions", "sums.folded"], "no command")
        self.assert_fails(1, ["plugins", "install", fixture("bundled-id")], "bundled")
        self.run_cli("plugins", "enable", "functions")
        self.run_cli("functions", "sums.folded")

    def test_a_refused_file_leaves_the_installed_one(self):
        self.install("first")
        files = {fixture(name): reason for name, reason in REFUSED.items()}
        files |= {"sums.folded": "cannot be loaded", "absent.so": "absent.so", "data": "data",
                  fixture("rival"): "already provides",
                  self.write("cut", fixture("first").read_bytes()[:3000]): "“cut”"}
        for file, reason in files.items():
            with self.subTest(file):
                self.assert_fails(1, ["plugins", "install", file], reason)
        self.state.write_text("not a key file")
        self.assert_fails(1, ["plugins", "install", fixture("second")], "plugins.ini")
        self.assertEqual(self.states(), [("sample", "first", "loaded")])
        self.assertEqual(os.listdir(self.own), [f"sample{SO}"])

    def test_each_bad_file_is_a_row(self):
        folder = self.folder / "path"
        folder.mkdir()
        reasons = REFUSED | {"second": "already loaded", "rival": "already provides"}
        for name in [*reasons, "first"]:
            shutil.copy(fixture(name), folder / ("z-" * (name == "library") + name + SO))
        (folder / f"text{SO}").write_text("text")
        os.environ["HOTLOUPE_PLUGIN_PATH"] = target.spell(folder)
        rows = {target.find(row["path"]).stem.removeprefix("z-"): row for row in self.added()}
        for name, reason in (reasons | {"text": "cannot be loaded"}).items():
            self.assertEqual((rows[name]["state"], rows[name]["origin"]), ("failed", "path"))
            self.assertIn(reason, rows[name]["reason"])
        self.assertEqual(self.json("sample", "sums.folded")["rows"], [{"variant": "first"}])
        self.assertEqual({row["state"] for row in self.added("--safe-mode")}, {"skipped"})
        self.assert_fails(2, ["--safe-mode", "sample", "sums.folded"], "no command")
        self.run_cli("functions", "sums.folded", "--safe-mode")

    @unittest.skipUnless(target.IS_WINDOWS, "elsewhere, a plugin's rpath does this")
    def test_a_dll_is_found_beside_its_plugin_and_never_in_the_working_folder(self):
        own = self.own / "größer 日本"
        own.mkdir(parents=True)
        shutil.copy(fixture("no-library"), own / f"{own.name}.dll")
        shutil.copy(fixture("library"), self.folder)
        self.assertIn("library.dll is missing", self.added()[0]["reason"])
        shutil.copy(fixture("library"), own)
        self.assertEqual(self.states(), [("sample", "no-library", "loaded")])
        self.assertEqual(self.json("sample", "sums.folded")["rows"], [{"variant": "no-library"}])

    def test_the_name_of_every_command_is_kept_from_views(self):
        commands = self.text("--help").split("\n\n")[1].split("\n")[1:]
        for name in [line.split()[0] for line in commands]:
            with self.subTest(name), mock.patch.dict(os.environ, FIXTURE_COMMAND=name):
                self.assert_fails(1, ["plugins", "install", fixture("command")], f"“{name}”")


class Faults(PluginTest):
    def test_a_cairo_error_leaves_the_old_picture(self):
        self.install("first")
        self.run_cli(*RENDER)
        picture = self.read("out.svg")
        self.assertIn(b"rgb(7.0", picture)  # 0x12 of 0xff, in percent
        for fault, cause in {"matrix": "invalid matrix", "finish": "finished"}.items():
            os.environ["FIXTURE_FAULT"] = f"draw:{fault}"
            self.assert_fails(1, RENDER, "could not be drawn", cause)
            self.assertEqual(self.read("out.svg"), picture)

    def test_a_crash_is_blamed_and_remembered(self):
        self.install("first")
        convert = ["convert", "sums.folded", "--as", "sample", "-o", "-"]
        # Windows' loader catches a crash, and refuses the DLL.
        loading = "load:abort" if target.IS_WINDOWS else "load:crash"
        for fault, words in {loading: RENDER, "probe:abort": RENDER, "draw:recurse": RENDER,
                             "job:crash": RENDER, "job:recurse": RENDER, "write:crash": convert,
                             "table:crash": ["sample", "sums.folded"]}.items():
            with self.subTest(fault), mock.patch.dict(os.environ, FIXTURE_FAULT=fault):
                if target.IS_WINE and "recurse" in fault:
                    self.skipTest("Wine leaves a handler no stack")
                self.assertRegex(self.run_cli(*words, status=crash_status(fault)).stderr.decode(),
                                 r"The plugin “.*[Ss]ample.*” crashed")
                self.assertEqual(self.states(), [("sample", "first", "crashed")])
            self.run_cli("plugins", "enable", "sample")
            self.assertFalse(self.record.exists())

    @unittest.skipIf(target.IS_WINDOWS, "needs signals")
    def test_a_kill_inside_the_plugin_is_not_blamed(self):
        self.install("first")
        os.environ["FIXTURE_FAULT"] = "table:hang"
        for number in [signal.SIGKILL, signal.SIGSEGV, signal.SIGABRT]:
            with subprocess.Popen([CLI, "sample", "sums.folded"], cwd=self.folder) as child:
                while not (self.folder / "hanging").exists() and child.poll() is None:
                    time.sleep(0.01)
                meanwhile = self.states()
                child.send_signal(number)
            (self.folder / "hanging").unlink()
            self.assertEqual(child.returncode, -number)
            self.assertEqual(meanwhile + self.states(), 2 * [("sample", "first", "loaded")])

    def test_a_crash_elsewhere_is_not_blamed(self):
        self.install("first")
        os.environ["FIXTURE_FAULT"] = "host:crash"
        self.run_cli(*RENDER, status=crash_status("host:crash"))
        self.assertFalse(self.record.exists())


class Checking(PluginTest):
    def check(self, file, status, *flags):
        result = self.run_cli("plugins", "check", file, "--format", "json", *flags, status=status)
        return json.loads(result.stdout)["checks"]

    def test_each_fault_is_reported_with_its_place(self):
        os.environ["FIXTURE_FAULT"] = "read:critical,fancy:crash"
        rows = self.check(fixture("first"), 1)
        self.assertEqual({(row["part"], row["result"], row["step"]) for row in rows},
                         {("plugin", "passed", None), ("importer:sample", "critical", "reading"),
                          ("exporter:sample", "passed", None),
                          ("view:sample", "crash", "with --fancy=true")})
        self.assertEqual([row["case"] for row in rows[-4:]], ["empty", "tiny", "deep", "large"])
        os.environ["FIXTURE_FAULT"] = "draw:matrix"
        self.assertEqual(self.check(fixture("first"), 1)[-1]["result"], "cairo-error")
        os.environ["FIXTURE_FAULT"] = "load:hang"
        for seconds in [1, 5, 25]:  # until the trial has had the time to start
            row, = self.check(fixture("first"), 1, "--timeout", str(seconds))
            if row["step"]:
                break
        self.assertEqual((row["result"], row["step"]), ("hang", "loading"))
        self.assertFalse(self.record.exists())

    def test_a_sound_plugin_passes(self):
        rows = self.check(fixture("first"), 0)
        self.assertEqual([row["result"] for row in rows], 13 * ["passed"])


if __name__ == "__main__":
    if os.name != "nt":
        import resource
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    main()
