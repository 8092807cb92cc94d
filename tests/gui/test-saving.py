#!/usr/bin/env python3
"""Compares two runs in the real window, writes notes, and saves.

Usage: test-saving.py HOTLOUPE HOTLOUPE_CLI
"""
import json
import os
import sys

from cases import choose_file, expect_small, run_case, start_small
from desktop import wait_for

HOTLOUPE, CLI = map(os.path.abspath, sys.argv[1:3])
MUCH_MORE = "#f39c55"
OLD, NEW = "old" + "W" * 40, "new" + "W" * 40  # too wide for the bar


def test_saving(desktop):
    (desktop.home / OLD).write_text("main;parse 4000\nmain;gone 900\n")
    (desktop.home / NEW).write_text("main;parse 8000\n")
    window = start_small(desktop, HOTLOUPE, NEW)
    desktop.focus(f"{NEW} – Hotloupe")
    desktop.press("ctrl+b")
    choose_file(desktop, "Compare With", desktop.home / OLD)
    desktop.focus(f"{NEW} – Hotloupe")
    wait_for("boxes in the colour of an increase", lambda: desktop.count_pixels(MUCH_MORE) > 10000)
    desktop.copy("ctrl+shift+l", lambda text: text.startswith("hotloupe-cli compare ")
                 and f"--baseline {desktop.home / OLD} " in text)
    expect_small(desktop)

    desktop.press("ctrl+n")
    desktop.type("parse doubled")
    desktop.press("ctrl+shift+s")
    desktop.focus("Export a Report\\?")
    desktop.expect_text("It holds what the filter keeps.*")
    desktop.press("alt+e")
    report = desktop.home / "told.html"
    choose_file(desktop, "Export Report", report)
    wait_for("the report", report.exists)
    assert "parse doubled" in report.read_text() and "gone" in report.read_text()
    desktop.focus(f"{NEW} – Hotloupe")

    desktop.press("ctrl+q")
    desktop.focus("Save Your Notes\\?")
    desktop.press("Escape")
    desktop.focus(f"{NEW} – Hotloupe")
    desktop.press("ctrl+q")
    desktop.focus("Save Your Notes\\?")
    desktop.press("alt+s")
    desktop.focus("Save the Profile\\?")
    desktop.expect_text("Save…")
    desktop.press("alt+s")
    choose_file(desktop, "Save Profile", desktop.home / "kept.hotloupe")
    assert window.wait(40) == 0
    info = json.loads(desktop.run(CLI, "info", "kept.hotloupe", "--format", "json"))
    assert (info["user_notes"], info["metrics"][0]["weight"]) == ("parse doubled", 8000)


run_case(test_saving)
