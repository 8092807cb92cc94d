#!/usr/bin/env python3
"""Watches recordings of the real perf in the window while they run.

Usage: test-live.py HOTLOUPE HOTLOUPE_CLI SUBJECT CASE
"""
import json
import os
import re
import sys
from pathlib import Path

from cases import (expect_small, list_traces, quit_cleanly, read_setting, require_perf, run_case,
                   start_small, store_tabs)
from desktop import wait_for

HOTLOUPE, CLI, SUBJECT = map(os.path.abspath, sys.argv[1:4])
LIVE = "Recording – Hotloupe"
SUMMARY = r"subject · .* samples"
CLOCK = r"\d+:\d\d · .*"


def record(desktop, *views):
    desktop.store_settings(f"record={{'command': <'{SUBJECT} hello'>}}")
    store_tabs(desktop, *views)
    window = start_small(desktop, HOTLOUPE)
    desktop.focus("Hotloupe")
    desktop.press("ctrl+r")
    desktop.focus("Record")
    desktop.press("alt+r")
    desktop.focus(LIVE, is_moving=True)
    desktop.expect_text(SUMMARY)
    return window


def read_text(desktop, pattern):
    return next(text for text in desktop.list_texts(LIVE) if re.fullmatch(pattern, text))


def await_changes(desktop, pattern):
    """Two, since the first may have been under way."""
    for _ in range(2):
        before = read_text(desktop, pattern)
        wait_for("a change", lambda: read_text(desktop, pattern) != before)


def find_trace(desktop):
    trace, = wait_for("the trace", lambda: list_traces(desktop))
    return trace


def stop(desktop):
    desktop.press("alt+s")
    trace = find_trace(desktop)
    desktop.focus(f"{trace.name} – Hotloupe")
    return trace


def list_functions(desktop, trace):
    table = json.loads(desktop.run(CLI, "functions", trace, "--format", "json"))
    return {row["function"] for row in table["rows"]}


def choose_span(desktop, *keys):
    desktop.press("alt+w")
    desktop.expect_text("Last 5 min")
    desktop.settle()
    desktop.press(*keys, "Return")
    desktop.settle()
    desktop.press("F6")


def test_updates(desktop):
    """New functions arrive, and the selection, the notes and the window stay through the end."""
    window = record(desktop, "functions")
    assert not desktop.list_windows("Record(ing)?")
    expect_small(desktop)
    assert "late" not in desktop.copy("ctrl+c", lambda text: "early" in text)
    desktop.press("Down")
    desktop.copy("ctrl+shift+c", lambda name: name == "spin")
    (desktop.home / "go").touch()
    desktop.copy("ctrl+c", lambda text: "early" in text and "late" in text)

    desktop.press("alt+p")
    await_changes(desktop, CLOCK)
    paused = read_text(desktop, SUMMARY)
    await_changes(desktop, CLOCK)
    assert read_text(desktop, SUMMARY) == paused
    desktop.press("alt+p")

    desktop.press("ctrl+n")
    desktop.type("typed ")
    await_changes(desktop, SUMMARY)
    desktop.type("meanwhile")
    desktop.press("alt+u")
    desktop.expect_text(r"\[hello\]")
    desktop.press("Escape")
    desktop.settle()
    live_window, = desktop.list_windows(LIVE)

    trace = stop(desktop)
    assert desktop.list_windows(".* – Hotloupe") == [live_window]
    assert not any(re.fullmatch(CLOCK, text) for text in desktop.list_texts())
    desktop.copy("ctrl+shift+c", lambda name: name == "spin")
    wait_for("a recent file", lambda: trace.name in read_setting(desktop, "recent-files"))
    desktop.press("ctrl+n", "ctrl+n", "ctrl+a")
    desktop.copy("ctrl+c", lambda text: text == "typed meanwhile")
    desktop.press("Delete")
    quit_cleanly(desktop, window)


def test_places(desktop):
    """A table keeps its cursor though that selects nothing, and the filter from it stays."""
    window = record(desktop, "pivot")
    desktop.press("Down", "Down")
    await_changes(desktop, SUMMARY)
    desktop.press("o")
    chip = "subject " + (desktop.home / "pid").read_text()  # of the process, and of the thread
    wait_for("two steps", lambda: desktop.list_texts().count(chip) == 2)
    await_changes(desktop, SUMMARY)
    stop(desktop)
    assert desktop.list_texts().count(chip) == 2
    quit_cleanly(desktop, window)


def test_keeping(desktop):
    """Looking at the end throws nothing away. Only the answer Discard does."""
    def expect_early(is_there):
        desktop.copy("ctrl+c", lambda text: "late" in text and ("early" in text) == is_there)

    def answer(key):
        desktop.press("alt+k")
        desktop.focus("Keep Only the Last 5 s.", is_moving=True)
        desktop.press(key)
        desktop.focus(LIVE, is_moving=True)

    window = record(desktop, "functions")
    (desktop.home / "go").touch()
    choose_span(desktop, "Down")
    expect_early(False)
    answer("Return")
    choose_span(desktop, "Home")
    expect_early(True)

    choose_span(desktop, "Down")
    answer("alt+d")
    desktop.expect_text(".* only the last 5 s are kept")
    functions = list_functions(desktop, stop(desktop))
    assert "late" in functions and "early" not in functions
    quit_cleanly(desktop, window)


def test_closing(desktop):
    """Closing the trace, and then quitting, each end the command and save what was recorded."""
    def take_trace():
        trace = find_trace(desktop)
        assert "early" in list_functions(desktop, trace)
        assert not Path("/proc", (desktop.home / "pid").read_text()).exists()
        return trace

    window = record(desktop, "functions")
    desktop.copy("ctrl+c", lambda text: "early" in text)
    desktop.press("ctrl+shift+w")
    desktop.focus("Hotloupe", is_moving=True)
    trace = take_trace()
    desktop.expect_text(re.escape(trace.name) + ".*")
    trace.unlink()

    desktop.press("ctrl+r")
    desktop.focus("Record")
    desktop.press("alt+r")
    desktop.focus(LIVE, is_moving=True)
    desktop.expect_text(SUMMARY)
    quit_cleanly(desktop, window)
    assert take_trace().name in read_setting(desktop, "recent-files")


require_perf()
run_case(globals()["test_" + sys.argv[4]])
