#!/usr/bin/env python3
"""Opens a trace without samples in the real window, weighs its events, and saves it.

Usage: test-events.py HOTLOUPE HOTLOUPE_CLI PROBE_VIEW CASE
"""
import json
import os
import sys
import time

from cases import choose_file, quit_cleanly, read_setting, run_case
from desktop import wait_for
from nettrace import Writer, pack

HOTLOUPE, CLI = map(os.path.abspath, sys.argv[1:3])


def test_events(desktop):
    writer = Writer(4)
    for i, size in enumerate((70, 30, 11)):
        writer.event("Shop", 3, 1000 * i, pack("I", size), name="Read", fields=[("size", 10)])
    writer.event("Shop", 4, 9000, name="Done")
    (desktop.home / "shop.nettrace").write_bytes(writer.finish())
    window = desktop.start(HOTLOUPE, "shop.nettrace")
    desktop.focus("shop.nettrace – Hotloupe")
    desktop.copy("ctrl+c", lambda text: "Read" in text and "Done" in text and "size" not in text)
    desktop.press("Home", "Return")
    desktop.copy("ctrl+c", lambda text: "size" in text and "Done" not in text)

    desktop.press("Home", "Menu")
    desktop.expect_text("Use This Kind as the Metric")
    for key in "Return", "Down", "Down", "Return":
        time.sleep(1)  # the menu slides
        desktop.press(key)
    desktop.copy("ctrl+shift+l", lambda text: "--metric event:Read:size" in text)

    desktop.press("ctrl+s")
    desktop.focus("Save the Profile\\?")
    desktop.press("alt+s")
    saved = desktop.home / "kept.hotloupe"
    choose_file(desktop, "Save Profile", saved)
    wait_for("the file", saved.exists)
    rows = json.loads(desktop.run(CLI, "events", saved, "--format", "json"))["rows"]
    assert [row["fields"].get("size") for row in rows] == [70, 30, 11, None]
    wait_for("a recent file", lambda: saved.name in read_setting(desktop, "recent-files"))
    desktop.focus(".* – Hotloupe")
    quit_cleanly(desktop, window)


run_case(globals()["test_" + sys.argv[4]])
