#!/usr/bin/env python3
"""What the real window offers to plugins, tried with sampler/sampler.c.

Usage: test-sampler.py HOTLOUPE SAMPLER_PLUGIN CASE
"""
import os
import re
import sys

from cases import choose_file, open_sampler, quit_cleanly, read_setting, run_case, write_script
from desktop import wait_for

HOTLOUPE, PLUGIN = map(os.path.abspath, sys.argv[1:3])
TITLE = "trace – Hotloupe"
GAUGE = "#12ab34"
FIRST_ROW = (60, 160)
SIDEWAYS_BAR_Y = 863


def start(desktop, *views):
    return open_sampler(desktop, HOTLOUPE, PLUGIN, *views)


def expect_gauge(desktop, pattern):
    report = desktop.home / "gauge"
    return wait_for(pattern, lambda: report.exists() and re.search(pattern, report.read_text()))


def open_main_menu(desktop):
    desktop.press("F10")
    desktop.expect_text("Close Trace")
    desktop.settle()


def test_pointer(desktop):
    """Motion and leaving, and a scroll bar that is there only while the content is wide."""
    window = start(desktop, "gauge")
    desktop.do("mousemove", 300, 400)
    x = int(expect_gauge(desktop, r"pointer=(29\d|300) ")[1])  # less the window's frame
    desktop.do("mousemove_relative", 120, 0)
    expect_gauge(desktop, f"pointer={x + 120} ")
    desktop.do("mousemove", 700, 70)
    expect_gauge(desktop, "pointer=-1 ")
    desktop.settle()
    whole = desktop.count_pixels(GAUGE)

    desktop.press("w")
    wait_for("the scroll bar", lambda: desktop.count_pixels(GAUGE) < whole - 1500)
    desktop.drag((100, SIDEWAYS_BAR_Y), (700, SIDEWAYS_BAR_Y), (1399, SIDEWAYS_BAR_Y))
    expect_gauge(desktop, "right=5000 ")
    desktop.do("mousemove", 700, 70)
    desktop.press("w")
    expect_gauge(desktop, "scroll=0 ")
    wait_for("the scroll bar to go", lambda: desktop.count_pixels(GAUGE) > whole - 100)
    quit_cleanly(desktop, window)


def test_state(desktop):
    """A view's state, its options and the shown layout last across F5, and into a copy of it."""
    window = start(desktop, "gauge")
    expect_gauge(desktop, "state= ")
    desktop.press("7")
    quit_cleanly(desktop, window)
    assert "'state': <'7'>" in read_setting(desktop, "layouts")

    window = start(desktop)
    expect_gauge(desktop, "state=7 ")
    desktop.press("8", "ctrl+d")
    expect_gauge(desktop, "state=8 ")
    desktop.press("ctrl+2")
    expect_gauge(desktop, "state= ")
    desktop.press("5", "shift+Tab", "shift+Tab", "shift+Tab", "Up")
    expect_gauge(desktop, "state= .* level=1 ")
    desktop.press("F5")
    expect_gauge(desktop, "state=5 .* level=1 ")
    desktop.settle()
    desktop.press("ctrl+1")
    expect_gauge(desktop, "state=8 .* level=0 ")
    quit_cleanly(desktop, window)


def test_numbers(desktop):
    """A number stays in its range. It has a fraction only if its option allows one."""
    window = start(desktop, "gauge")
    desktop.expect_text(r"0\.25")
    desktop.press("shift+Tab", "shift+Tab", "ctrl+a")
    desktop.type("1.125")
    desktop.press("Return")
    expect_gauge(desktop, r"level=0 gain=1\.125$")
    desktop.press("shift+Tab", *["Down"] * 4)
    expect_gauge(desktop, "level=-2 ")
    desktop.press("Up")
    expect_gauge(desktop, "level=-1 ")
    desktop.press("ctrl+a")
    desktop.type("1.75")
    desktop.press("Return")
    expect_gauge(desktop, "level=2 ")
    desktop.press(*["Up"] * 3)
    expect_gauge(desktop, "level=3 ")
    quit_cleanly(desktop, window)


def test_exporter(desktop):
    window = start(desktop, "gauge")
    open_main_menu(desktop)
    desktop.press("e")
    desktop.expect_text("Sampler…")
    exporters = [text for text in desktop.list_texts() if text.endswith("…")]
    desktop.press(*["Down"] * (exporters.index("Sampler…") + 1), "Return")
    desktop.focus("Export Options")
    desktop.expect_text("How <many> to write")
    desktop.press("Tab", "space", "shift+Tab", "ctrl+a", "7", "alt+e")
    choose_file(desktop, "Export Profile", desktop.home / "out")
    wait_for("the file", (desktop.home / "out").exists)
    desktop.focus(TITLE)
    quit_cleanly(desktop, window)
    assert (desktop.home / "out").read_text() == "7 true"


def test_importer(desktop):
    """The menu offers options only if the importer has any. They last across F5."""
    window = start(desktop, "functions")
    for before, after in ("first", "second"), ("second", "third"):
        desktop.copy("ctrl+c", lambda text, name=before: name in text)
        open_main_menu(desktop)
        desktop.press("i")
        desktop.focus("Import Options")
        desktop.expect_text(before, "Import Options")
        desktop.type(after)
        desktop.press("alt+r")
        wait_for("the dialog to close", lambda: not desktop.find_window("Import Options"))
        desktop.focus(TITLE)
        desktop.press("F5")
        desktop.settle()
    desktop.copy("ctrl+c", lambda text: "third" in text)
    quit_cleanly(desktop, window)

    window = desktop.start(HOTLOUPE, write_script(desktop))
    desktop.focus("threads.txt – Hotloupe")
    open_main_menu(desktop)
    assert "Import Options…" not in desktop.list_texts()
    desktop.press("Escape")
    desktop.settle()
    quit_cleanly(desktop, window)


def test_tooltips(desktop):
    window = start(desktop, "phases", "gauge")
    desktop.do("mousemove", *FIRST_ROW)
    desktop.expect_text(r"Range 1\.0+ – 3\.0+ ms")
    desktop.do("mousemove_relative", 0, 24)
    desktop.expect_text(r"Range 5\.0+ – 8\.0+ ms")
    desktop.press("ctrl+Page_Down")
    desktop.settle()
    desktop.do("mousemove", 400, 400)
    desktop.expect_text("<b>Queue")
    desktop.expect_text("Lowest 3, highest 12 · app")
    quit_cleanly(desktop, window)


run_case(globals()["test_" + sys.argv[3]])
