#!/usr/bin/env python3
"""Starts the real window with settings that release 1.0 stored. Never change their file.

Usage: test-frozen.py HOTLOUPE HOTLOUPE_CLI
"""
import os
import pathlib
import sys

from cases import quit_cleanly, read_setting, read_stored_layouts, run_case, write_script
from desktop import wait_for

HOTLOUPE, CLI = map(os.path.abspath, sys.argv[1:3])
FROZEN = (pathlib.Path(__file__).parent / "frozen/settings-1.0.ini").read_text("utf-8")
DARK_VIEW = "#1e1e1e"
TITLE = "threads.txt – Hotloupe"


def test_frozen(desktop):
    (desktop.home / "config/glib-2.0/settings/keyfile").write_text(FROZEN, "utf-8")
    layouts = read_stored_layouts(desktop)
    window = desktop.start(HOTLOUPE)
    desktop.focus("Hotloupe")
    desktop.expect_text("perf-script · left · 49.0 ms .*")  # the recent trace
    desktop.press("ctrl+comma")
    desktop.focus("Preferences")
    desktop.expect_text("/usr/lib")
    desktop.do("mousemove", 322, 28, "click", 1)
    desktop.expect_text(r"edit \+\{line\} \{file\}")
    desktop.press("Escape")
    desktop.focus("Hotloupe")
    quit_cleanly(desktop, window)

    # Callers is in front of its pane, and the pivot has a pane and keys of its own.
    trace = write_script(desktop)
    window = desktop.start(HOTLOUPE, trace)
    desktop.focus(TITLE)
    wait_for("dark views", lambda: desktop.count_pixels(DARK_VIEW) > 500000)
    desktop.copy("ctrl+shift+l", lambda text: text.startswith("hotloupe-cli callers "))
    desktop.press("F6")
    pivot = desktop.run(CLI, "pivot", trace, "--by", "stack,thread", "--limit", 0)
    desktop.copy("ctrl+c", lambda text: text.split() == " ".join(pivot.splitlines()[:2]).split())
    desktop.copy("ctrl+shift+l", lambda text: "stack,thread" in text)
    desktop.press("shift+Tab", "shift+Tab", "shift+Tab", "Return")
    desktop.expect_text("mine")  # the preset
    desktop.press("Escape")
    desktop.settle()

    desktop.press("ctrl+2")
    desktop.settle()
    assert desktop.list_texts().count("Source") == 2
    desktop.press("ctrl+d")
    wait_for("the new tab", lambda: read_stored_layouts(desktop) != layouts)
    quit_cleanly(desktop, window)
    stored = read_stored_layouts(desktop)
    source_pane = layouts["code"]["root"]["first"]["first"]["first"]
    source_pane.update(tabs=source_pane["tabs"] * 2, front=1)
    assert stored == layouts
    for key in "presets", "symbol-folders", "editor-command", "color-scheme":
        assert read_setting(desktop, key) in FROZEN.splitlines()


run_case(test_frozen)
