#!/usr/bin/env python3
"""Changes the pivot's keys and presets in the real window, by the keyboard alone.

Usage: test-pivot.py HOTLOUPE HOTLOUPE_CLI PROBE_VIEW CASE
"""
import os
import sys

from cases import quit_cleanly, read_setting, run_case, write_script
from desktop import wait_for

HOTLOUPE = os.path.abspath(sys.argv[1])
LAYOUT = "{'version': <1>, 'root': <{'tabs': <[{'view': <'pivot'>, 'options': <@a{ss} {}>}]>}>}"
FOREIGN = "{'view': <'other'>, 'option': <'by'>, 'name': <'mine'>, 'value': <'x'>, 'later': <7>}"


def press_slowly(desktop, *keys):
    for key in keys:
        desktop.press(key)
        desktop.settle()


def expect_keys(desktop, keys):
    wait_for(keys, lambda: f"'by': '{keys}'" in read_setting(desktop, "layouts"))


def open_keys(desktop, trace):
    window = desktop.start(HOTLOUPE, trace)
    desktop.focus(f"{trace.name} – Hotloupe")
    desktop.press(*["shift+Tab"] * 4)
    press_slowly(desktop, "Return")
    return window


def test_pivot(desktop):
    trace = write_script(desktop)
    desktop.store_settings(f"layouts={{'overview': <{LAYOUT}>}}\npresets=[{FOREIGN}]")
    window = open_keys(desktop, trace)
    press_slowly(desktop, "Delete", "ctrl+Down", "Up", "Right", "Down", "Return")
    expect_keys(desktop, "stack,thread,cpu")
    press_slowly(desktop, "alt+n")
    desktop.type("mine")
    press_slowly(desktop, "Return")
    wait_for("the preset", lambda: "'stack,thread,cpu'" in read_setting(desktop, "presets"))
    press_slowly(desktop, "Up", "Return")
    expect_keys(desktop, "cpu,process,thread")
    press_slowly(desktop, "Escape")
    quit_cleanly(desktop, window)

    window = open_keys(desktop, trace)
    press_slowly(desktop, "Right", "Right", "End", "Return")
    expect_keys(desktop, "stack,thread,cpu")
    press_slowly(desktop, "Delete", "Escape")
    wait_for("the deletion", lambda: read_setting(desktop, "presets") == f"presets=[{FOREIGN}]")
    quit_cleanly(desktop, window)


run_case(globals()["test_" + sys.argv[4]])
