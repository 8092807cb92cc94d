#!/usr/bin/env python3
"""What the real window shows of a recorded C++ program: at first, and as its frames change.

Usage: test-own-code.py HOTLOUPE HOTLOUPE_CLI CASE
"""
import os
import shlex
import shutil
import sys

import mixer
from cases import choose_file, quit_cleanly, run_case, show_functions

HOTLOUPE, CLI = map(os.path.abspath, sys.argv[1:3])
FIRST_LINE = (50, 650)
FOLDER, NAMESPACE, MODULE = range(1, 4)  # of the choices, below the submenu's title


def start(desktop, trace):
    window = desktop.start(HOTLOUPE, trace)
    desktop.focus(f"{trace.name} – Hotloupe")
    return window


def expect_hottest(desktop, place):
    """Returns the focused Lines, once it starts with this file and line."""
    return desktop.copy("ctrl+c", lambda text: [row.split()[:2] for row in text.splitlines()[1:2]]
                        == [[place[0], str(place[1])]])


def test_first_screen(desktop):
    """Summary and Lines need no click, and each leads to the line in the source."""
    trace = mixer.record(desktop, CLI, "once")
    hot_text = mixer.LIBRARY.splitlines()[mixer.LIBRARY_LINE[1] - 1].strip()
    window = start(desktop, trace)
    expect_hottest(desktop, mixer.LIBRARY_LINE)

    def expect_source():
        desktop.expect_text("Source")
        desktop.settle()
        desktop.press("shift+Down")
        desktop.copy("ctrl+c", lambda text: text.strip() == hot_text)
        desktop.press("ctrl+1")
        desktop.settle()

    desktop.press("ctrl+2")  # with nothing selected
    expect_source()
    expect_hottest(desktop, mixer.LIBRARY_LINE)
    desktop.press("Return")
    expect_source()
    expect_hottest(desktop, mixer.LIBRARY_LINE)
    desktop.press("End")
    desktop.do("mousemove", *FIRST_LINE, "click", "--repeat", 2, "--delay", 0, 1)
    expect_source()
    desktop.press("End", "F6")
    summary = desktop.run(CLI, "summary", trace)
    assert "noise.h:3" in summary
    desktop.copy("ctrl+c", lambda text: text == summary)
    desktop.press("Home", "Return")
    expect_source()
    quit_cleanly(desktop, window)


def choose(desktop, heading, *keys):
    """Picks an item of the submenu for the owner of the first line's function."""
    desktop.settle()
    desktop.press("Home", "shift+F10")
    desktop.expect_text(heading)
    desktop.settle()
    desktop.press("y")
    desktop.expect_text("Forget All Choices")
    desktop.settle()
    desktop.press(*keys, "Return")


def test_owners(desktop):
    """Each kind of choice moves the time to another line, also for other programs that run."""
    trace = mixer.record(desktop, CLI, "once")
    other = trace.with_name("other.hotloupe")
    other.write_bytes(trace.read_bytes())
    own_file = desktop.home / "config/hotloupe/owners.ini"
    own_file.parent.mkdir(exist_ok=True)
    own_file.write_text("[Others]\n# by hand\nModules=*/libvendor.so\n")
    other_window = start(desktop, other)
    window = start(desktop, trace)
    at_first = expect_hottest(desktop, mixer.LIBRARY_LINE)

    for kind in FOLDER, NAMESPACE:
        choose(desktop, "This Is Not My Code", *["Down"] * kind)
        lines = expect_hottest(desktop, mixer.CALLING_LINE)
        assert lines == desktop.run(CLI, "lines", trace, "--limit", 0)
        desktop.focus(f"{other.name} – Hotloupe")
        expect_hottest(desktop, mixer.CALLING_LINE)
        choose(desktop, "This Is Not My Code", *["Down"] * (NAMESPACE + 1))  # it has no namespace
        expect_hottest(desktop, mixer.LIBRARY_LINE)
        desktop.focus(f"{trace.name} – Hotloupe")
        assert expect_hottest(desktop, mixer.LIBRARY_LINE) == at_first

    choose(desktop, "This Is Not My Code", *["Down"] * MODULE)
    desktop.copy("ctrl+c", lambda text: text.splitlines()[1].startswith("Outside your code"))
    choose(desktop, "This Is My Code", *["Down"] * NAMESPACE)
    expect_hottest(desktop, mixer.LIBRARY_LINE)
    assert "# by hand\nModules=*/libvendor.so\n" in own_file.read_text()

    own_file.write_text("Dear reader,\n")
    desktop.copy("ctrl+c", lambda text: text == at_first)
    choose(desktop, "This Is Not My Code", *["Down"] * FOLDER)
    desktop.focus("The Choice Was Not Saved")
    assert own_file.read_text() == "Dear reader,\n"
    desktop.press("Escape")
    desktop.focus(f"{trace.name} – Hotloupe")
    quit_cleanly(desktop, window)
    assert other_window.poll() is None


def test_inlines(desktop):
    """The switch is remembered, and the copied command follows it."""
    trace = mixer.record(desktop, CLI, "once")

    def expect_first(name):
        table = desktop.copy("ctrl+c", lambda text: text.splitlines()[1].startswith(name))
        command = desktop.copy("ctrl+shift+l", lambda text: text.startswith("hotloupe-cli "))
        assert desktop.run(CLI, *shlex.split(command)[1:], "--limit", 0) == table
        return table

    def switch():
        desktop.press("F10")
        desktop.settle()
        desktop.press("f", "Escape")
        desktop.settle()

    window = start(desktop, trace)
    show_functions(desktop)
    with_inlines = expect_first("noise::stir")
    switch()
    assert "stir" not in expect_first("mix_first")
    quit_cleanly(desktop, window)

    window = start(desktop, trace)
    expect_first("mix_first")
    switch()
    assert expect_first("noise::stir") == with_inlines

    # A copy is the baseline, so the sides agree only if both follow the switch.
    copy = shutil.copy(trace, desktop.home / "copy")
    desktop.press("Home", "ctrl+Return", "ctrl+b")  # an inlined function stays open meanwhile
    choose_file(desktop, "Compare With", copy)
    desktop.focus(f"{trace.name} – Hotloupe")
    desktop.copy("ctrl+c", lambda text: "Before" in text and "stir" in text)
    switch()
    table = desktop.copy("ctrl+c", lambda text: "Before" in text and "stir" not in text)
    assert "mix_first" in table and "new" not in table.split()
    desktop.press("alt+1")
    desktop.settle()
    quit_cleanly(desktop, window)


run_case(globals()["test_" + sys.argv[3].replace("-", "_")])
