#!/usr/bin/env python3
"""Records with a third party's recorder.

Usage: test-plugin.py HOTLOUPE_CLI PLUGIN
"""
import os
import sys
from pathlib import Path

import target
from harness import CliTest, main

PLUGIN = Path(sys.argv.pop(2)).resolve()
BUNDLED = "wpr" if target.IS_WINDOWS else "perf"
PRETEND = ["record", "--recorder", "pretend"]
# On Windows, 0 keeps the system's rate.
LOW_RATE, RATES = ("-1", "0 to 8190") if target.IS_WINDOWS else ("0", "1 to 100000")


class Recorders(CliTest):
    def setUp(self):
        super().setUp()
        os.environ["HOTLOUPE_PLUGIN_PATH"] = target.spell(PLUGIN.parent)
        for name in ["XDG_CONFIG_HOME", "XDG_DATA_HOME"]:
            os.environ[name] = target.spell(self.folder / "home")

    def read_function(self, name):
        row, = self.json("functions", name)["rows"]
        return row["function"]

    def test_its_options_are_flags(self):
        self.run_cli(*PRETEND, "-o", "a.hotloupe", "--", "app")
        self.assertEqual(self.read_function("a.hotloupe"), "plain_calm_soft")
        self.run_cli("record", "--loud", "--mood", "busy", "--recorder=pretend", "7")
        trace, = self.folder.glob("process-7-*.hotloupe")
        self.assertEqual(self.read_function(trace.name), "plain_busy_loud")

    def test_a_key_that_is_a_flag_of_record_is_set_with_option(self):
        self.run_cli(*PRETEND, "--output", "a.pretend", "--option", "output=a=b", "--option",
                     "loud", "--system")
        self.assertIn(b" a=b_calm_loud ", self.read("a.pretend"))

    def test_the_help_is_that_of_the_chosen_recorder_and_by_default_the_bundled_one(self):
        usual, chosen = self.text("record", "--help"), self.text(*PRETEND, "--help")
        self.assertIn("--stack-size", usual)
        self.assertNotIn("--mood", usual)
        self.assertNotIn("--stack-size", chosen)
        self.assertIn("Mood: calm, busy or mute (default: calm)", chosen)

    def test_wrong_usage(self):
        for words, cause in [
                (["record", "--recorder", "absent"], "no recorder “absent”"),
                (["record", "--rate", LOW_RATE],
                 f"--rate takes a number from {RATES}, not “{LOW_RATE}”."),
                (["record", "--stacks", "x"], "--stacks takes dwarf or frame-pointers, not “x”."),
                ([*PRETEND, "--rate", "5"], "--rate"),
                ([*PRETEND, "--status", "10"], "from 0 to 9"),
                ([*PRETEND, "--option", "size=1"], "no option “size”"),
                ([*PRETEND, "--option", "mood=sad"], "calm, busy, mute")]:
            self.assert_fails(2, [*words, "--", "app"], cause)

    def test_what_it_cannot_do_leaves_no_file(self):
        for words, cause in [(["--delay", "1s"], "a pause or a delay"),
                             (["--mood", "mute"], "gave no reason")]:
            self.assert_fails(1, [*PRETEND, "-o", "a.hotloupe", *words, "--", "app"], cause)
        self.assertEqual(list(self.folder.glob("a.*")), [])

    def test_a_good_trace_outlives_failures_in_a_format_that_has_no_status(self):
        for status, label in [(0, "good"), (1, "bad"), (1, "worse")]:
            self.run_cli(*PRETEND, "-o", "a.pretend", "--status", str(status), "--", label,
                         status=4 if status else 0)
        self.assertEqual({path.suffix: path.read_text().split()[0]
                          for path in self.folder.glob("a.*")},
                         {".pretend": "worse", ".old": "good", ".old-2": "bad"})

    def test_without_the_bundled_one_another_serves_and_without_any_it_says_so(self):
        self.run_cli("plugins", "disable", f"{BUNDLED}-recorder")
        if not target.IS_WINDOWS:
            self.run_cli("plugins", "disable", "py-spy-recorder")
            self.run_cli("plugins", "disable", "recorder-for-java")
        self.run_cli("record", "-o", "a.hotloupe", "--loud", "--", "app")
        self.assertEqual(self.read_function("a.hotloupe"), "plain_calm_loud")
        self.run_cli("plugins", "disable", "pretend")
        self.assert_fails(1, ["record", "--rate", "5", "--", "app"], "There is no recorder.")
        self.assertIn("--recorder", self.text("record", "--help"))


main()
