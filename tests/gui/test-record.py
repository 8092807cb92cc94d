#!/usr/bin/env python3
"""Launches and attaches from the Record dialog, with the real perf.

Usage: test-record.py HOTLOUPE SUBJECT
"""
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from cases import quit_cleanly, run_case, skip
from desktop import wait_for

HOTLOUPE, SUBJECT = map(os.path.abspath, sys.argv[1:3])


def let_run(desktop, function):
    path = desktop.home / function
    wait_for(function, path.exists)
    goal = path.stat().st_size + 10
    wait_for("ten more rounds", lambda: path.stat().st_size >= goal)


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
    desktop.focus("Recording", is_moving=True)
    let_run(desktop, "late")
    desktop.press("Return")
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
    desktop.focus("Recording", is_moving=True)
    let_run(desktop, "early")
    desktop.press("Escape")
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
        desktop.focus("Recording", is_moving=True)
    finally:
        os.kill(daemon, signal.SIGKILL)
    second, = wait_for("the trace", lambda: set(desktop.home.glob("sh-*.hotloupe")) - {first})
    desktop.focus(f"{second.name} – Hotloupe", is_moving=True)
    desktop.copy("ctrl+c", lambda text: "late" in text)
    assert set(desktop.home.glob("sh-*")) == {first, second}
    quit_cleanly(desktop, window)


if not shutil.which("perf") or subprocess.run(
        ["perf", "record", "-B", "--no-bpf-event", "-e", "cpu-clock", "-o", "/dev/null", "true"],
        capture_output=True).returncode:
    skip("perf is not installed, or may not record")
run_case(test_record)
run_case(test_launcher)
