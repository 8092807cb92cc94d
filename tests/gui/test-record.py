#!/usr/bin/env python3
"""Launches and attaches from the Record dialog, with the real perf and with a plugin.

Usage: test-record.py HOTLOUPE SUBJECT PLUGIN
"""
import os
import shutil
import signal
import sys
from pathlib import Path

from cases import choose_file, list_traces, quit_cleanly, require_perf, run_case, store_tabs
from desktop import wait_for

HOTLOUPE, SUBJECT, PLUGIN = map(os.path.abspath, sys.argv[1:4])
LIVE = "Recording – Hotloupe"
EVENT_TABS = 5  # from the section Sampling to the menu of events


def let_run(desktop, function):
    path = desktop.home / function
    wait_for(function, path.exists)
    goal = path.stat().st_size + 10
    wait_for("ten more rounds", lambda: path.stat().st_size >= goal)


def stand_in_for_perf(desktop):
    """It refuses, and notes its arguments in the file that this returns."""
    stand_in, noted = desktop.home / "perf", desktop.home / "noted"
    stand_in.write_text(f"#!/bin/sh\necho \"$@\" >'{noted}'\nexit 1\n")
    stand_in.chmod(0o755)
    desktop.env["PATH"] = f"{desktop.home}:{desktop.env['PATH']}"
    return noted


def test_record(desktop):
    """A refusal with its remedy, a paused command, and then a process that runs already."""
    desktop.store_settings("record={'is-paused': <true>, 'shows-output': <true>}")
    program = desktop.home / "a b"
    shutil.copyfile(SUBJECT, program)
    window = desktop.start(HOTLOUPE)
    desktop.focus("Hotloupe")
    desktop.press("alt+r")
    desktop.focus("Record")
    desktop.type("'./a b' $HOME")
    desktop.press("Return")
    desktop.copy("alt+y", lambda text: text == f"chmod +x '{program}'")
    program.chmod(0o755)
    desktop.press("alt+r")
    desktop.focus("Paused", is_moving=True)
    (desktop.home / "go").touch()
    let_run(desktop, "late")
    command = Path("/proc", (desktop.home / "pid").read_text(), "cmdline")
    assert command.read_text() == "./a b\0$HOME\0"
    desktop.press("Return")
    desktop.focus(LIVE, is_moving=True)
    let_run(desktop, "late")
    desktop.press("alt+s")
    desktop.focus("a_b-.*hotloupe – Hotloupe", is_moving=True)
    assert not command.exists()
    assert "early" not in desktop.copy("ctrl+c", lambda text: "late" in text and "spin" in text)

    (desktop.home / "go").unlink()
    subject = desktop.start(SUBJECT)
    desktop.press("ctrl+r")
    desktop.focus("Record")
    desktop.press("alt+u", "alt+t")
    desktop.settle()
    desktop.press("Down", "Return")
    desktop.settle()
    desktop.press("Tab")
    desktop.type(f"subject ({subject.pid})")
    desktop.press("Return")
    desktop.focus(LIVE, is_moving=True)
    let_run(desktop, "early")
    desktop.press("alt+s")
    desktop.focus("subject-.*hotloupe – Hotloupe", is_moving=True)
    desktop.copy("ctrl+c", lambda text: "early" in text)
    assert subject.poll() is None
    quit_cleanly(desktop, window)


def test_launcher(desktop):
    """A daemon is left running, and then one is waited for."""
    def launch(*keys):
        for name in ["pid", "early"]:
            (desktop.home / name).unlink(missing_ok=True)
        desktop.press("ctrl+r")
        desktop.focus("Record")
        desktop.press(*keys, "alt+r")
        let_run(desktop, "early")
        return int((desktop.home / "pid").read_text())

    (desktop.home / "launch").write_text(
        f"setsid -f '{SUBJECT}'; until [ -e pid ]; do sleep .01; done")
    desktop.store_settings("record={'command': <'sh launch'>}")
    window = desktop.start(HOTLOUPE)
    desktop.focus("Hotloupe")
    daemon = launch()
    try:
        desktop.focus("Recorded", is_moving=True)
        let_run(desktop, "early")
    finally:
        os.kill(daemon, signal.SIGKILL)
    desktop.press("Return")
    desktop.focus("sh-.*hotloupe – Hotloupe", is_moving=True)

    first, = desktop.home.glob("sh-*")
    daemon = launch("alt+h")
    try:
        (desktop.home / "go").touch()
        let_run(desktop, "late")
        desktop.focus(LIVE, is_moving=True)
    finally:
        os.kill(daemon, signal.SIGKILL)
    second, = wait_for("the trace", lambda: list_traces(desktop) - {first})
    desktop.focus(f"{second.name} – Hotloupe", is_moving=True)
    desktop.copy("ctrl+c", lambda text: "late" in text)
    assert set(desktop.home.glob("sh-*")) == {first, second}
    quit_cleanly(desktop, window)


def test_other_recorder(desktop):
    """It is chosen, its rows set its options, and both are remembered."""
    def record(*keys):
        before = list_traces(desktop)
        desktop.press(*keys, "alt+r")
        trace, = wait_for("the trace", lambda: list_traces(desktop) - before)
        desktop.focus(f"{trace.name} – Hotloupe", is_moving=True)

    desktop.env["HOTLOUPE_PLUGIN_PATH"] = os.path.dirname(PLUGIN)
    desktop.store_settings("record={'command': <'app'>}")
    window = desktop.start(HOTLOUPE)
    desktop.focus("Hotloupe")
    desktop.press("ctrl+r")
    desktop.focus("Record")
    desktop.press("alt+i")
    desktop.settle()
    desktop.press("Home", "Return")
    desktop.settle()
    desktop.press("Tab", "space")
    desktop.settle()
    desktop.press("Tab", "Tab", "Tab", "Tab", "ctrl+a")
    desktop.type("typed")
    record("Tab", "space")
    desktop.copy("ctrl+c", lambda text: "typed_calm_loud" in text)

    desktop.press("ctrl+r")
    desktop.focus("Record")
    record()
    desktop.copy("ctrl+c", lambda text: "typed_calm_loud" in text)
    quit_cleanly(desktop, window)


def test_failure(desktop):
    """What the command printed is shown, and leads back to the form. Its variables are repeated."""
    (desktop.home / "fail").write_text("echo \"<b>no $FLAVOR\" | tee -a said >&2; test -e mended")
    desktop.store_settings("record={'command': <'sh fail'>}")
    window = desktop.start(HOTLOUPE)
    desktop.focus("Hotloupe")
    desktop.press("ctrl+r")
    desktop.focus("Record")
    desktop.press("Tab", "Tab")
    desktop.type("FLAVOR")
    desktop.press("Return")
    desktop.expect_text("“FLAVOR” is not NAME=VALUE.*")
    desktop.press("Tab", "Tab", "End")
    desktop.type("='wild mint' B=1")
    desktop.press("Return")
    desktop.focus("Recorded")
    assert {"<b>no wild mint", "Open the Trace"} <= set(desktop.list_texts("Recorded"))
    desktop.press("alt+b")
    desktop.focus("Record")
    assert {"<b>no wild mint", "The program ended with status 1.", "sh fail"} <= set(
        desktop.list_texts("Record"))

    failed = list_traces(desktop)
    (desktop.home / "mended").touch()
    desktop.press("alt+r")
    trace, = wait_for("the trace", lambda: list_traces(desktop) - failed)
    desktop.focus(f"{trace.name} – Hotloupe")
    desktop.press("shift+F5")
    wait_for("three runs", lambda: (desktop.home / "said").read_text() == "<b>no wild mint\n" * 3)
    quit_cleanly(desktop, window)


def test_choosers(desktop):
    """A recent command brings its variables, a program keeps the arguments, and events add up."""
    def pick(*keys):
        desktop.press("space")
        desktop.settle()
        desktop.press(*keys, "Return")
        desktop.settle()

    noted = stand_in_for_perf(desktop)
    program = desktop.home / "my program"
    shutil.copy(SUBJECT, program)
    entries = ["'command': <'new'>", "'command': <'new'>",
               "'command': <'\"o ld\" -x 1'>, 'environment': <'A=b'>"]
    desktop.store_settings(
        "recordings=[" + ", ".join(f"{{'choices': <{{{entry}}}>}}" for entry in entries) + "]")
    desktop.start(HOTLOUPE)
    desktop.focus("Hotloupe")
    desktop.press("ctrl+r")
    desktop.focus("Record")
    desktop.press("Tab")
    pick("Down")
    assert {'"o ld" -x 1', "A=b"} <= set(desktop.list_texts("Record"))
    desktop.press("Tab", "Tab", "space")
    choose_file(desktop, "Choose a Program", program)
    desktop.focus("Record")
    desktop.expect_text(f"'{program}' -x 1")

    desktop.press("alt+m")
    desktop.settle()
    desktop.press(*["Tab"] * EVENT_TABS)
    pick("Up")
    pick("Down")
    desktop.expect_text("page-faults,cycles")
    desktop.press("alt+r")
    words = wait_for("perf to run", lambda: noted.exists() and noted.read_text())
    assert "page-faults" in words and "cycles" in words


def test_settings_of_first_release(desktop):
    """They reach perf."""
    noted = stand_in_for_perf(desktop)
    desktop.store_settings("record={'command': <'true'>, 'has-waits': <true>, 'rate': <2500.0>, "
                           "'stacks': <uint32 0>, 'stack-kb': <8.0>, 'is-system-wide': <true>}")
    desktop.start(HOTLOUPE)
    desktop.focus("Hotloupe")
    desktop.press("ctrl+r")
    desktop.focus("Record")
    desktop.press("alt+r")
    words = wait_for("perf to run", lambda: noted.exists() and noted.read_text()).split()
    assert {"--switch-events", "--freq=2500", "--call-graph=dwarf,8192", "--all-cpus"} <= set(words)


def test_offer_to_record_waits(desktop):
    """Summary leads to the form, which then looks at waiting."""
    noted = stand_in_for_perf(desktop)
    (desktop.home / "idle.txt").write_text("".join(
        f"app 7/7 {second}.000000: 1000000 cpu-clock:\n\t20 main (/bin/app)\n\n"
        for second in range(1, 4)))
    store_tabs(desktop, "summary")
    desktop.start(HOTLOUPE, "idle.txt")
    desktop.focus("idle.txt – Hotloupe")
    desktop.press("Return")
    desktop.focus("Record")
    desktop.expect_text("Also where threads wait, and for whom")
    desktop.type("true")
    desktop.press("alt+r")
    wait_for("perf to run", lambda: noted.exists() and "--switch-events" in noted.read_text())


run_case(test_offer_to_record_waits)
run_case(test_other_recorder)
run_case(test_settings_of_first_release)
run_case(test_choosers)
require_perf()
run_case(test_record)
run_case(test_failure)
run_case(test_launcher)
