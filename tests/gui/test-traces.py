#!/usr/bin/env python3
"""Which trace the real window shows, and what of it: archives, F5, steps and changes.

Usage: test-traces.py HOTLOUPE HOTLOUPE_CLI CASE
"""
import array
import os
import shlex
import sys

from archiving import pack
from cases import (choose_file, expect_small, quit_cleanly, run_case, show_functions,
                   spell_samples, start_small)
from desktop import WIDTH, wait_for

HOTLOUPE, CLI = map(os.path.abspath, sys.argv[1:3])
MARK_RED = "#f9a8a8"
MORE_INK = 0xa34700
FIRST_CHIP = (210, 70)


def expect_rows(desktop, *names):
    """Returns the focused table, once it lists these functions."""
    return desktop.copy("ctrl+c", lambda text: [row.split()[0] for row in text.splitlines()[1:]]
                        == list(names))


def copy_command(desktop, view):
    """The words after the program's name."""
    return shlex.split(desktop.copy("ctrl+shift+l",
                                    lambda text: text.startswith(f"hotloupe-cli {view} ")))[1:]


def compare_with(desktop, title, name):
    desktop.press("ctrl+b")
    choose_file(desktop, "Compare With", desktop.home / name)
    desktop.focus(title)


def test_archive(desktop):
    """The bar leads to the other trace, which F5, the command and the recent files then mean."""
    leaves = {f"runs/{leaf}_{'W' * 60}.folded": leaf for leaf in ("parse", "draw")}
    (desktop.home / "runs.tar.gz").write_bytes(
        pack("runs.tar.gz", {name: f"main;{leaf} 5\n" for name, leaf in leaves.items()}))
    window = start_small(desktop, HOTLOUPE, "runs.tar.gz")
    desktop.focus("runs.tar.gz – Hotloupe")
    first = desktop.copy("ctrl+c", lambda text: "parse" in text or "draw" in text)
    (member, leaf), = [each for each in leaves.items() if each[1] not in first]
    title = f"{leaf}_W+.folded – Hotloupe"
    expect_small(desktop)

    desktop.press("alt+a")
    desktop.settle()
    desktop.press("Return")
    desktop.focus(title)
    show_functions(desktop)
    expect_rows(desktop, leaf, "main")
    desktop.press("F5")
    desktop.focus(title)
    assert f"{desktop.home}/runs.tar.gz/{member}" in copy_command(desktop, "functions")
    quit_cleanly(desktop, window)

    window = desktop.start(HOTLOUPE)
    desktop.focus("Hotloupe")
    desktop.press(*["Tab"] * 4, "Return")  # past Record, Open Sample and Clear
    desktop.focus(title)
    expect_rows(desktop, leaf, "main")
    quit_cleanly(desktop, window)


def add_step(desktop, *keys):
    desktop.press("ctrl+l")
    desktop.settle()
    desktop.press(*keys)
    desktop.settle()


def keep_time(desktop, start, end):
    add_step(desktop, "alt+r")
    desktop.press("alt+f", "ctrl+a")
    desktop.type(f"{start}\t{end}")
    desktop.press("Return")
    desktop.settle()


def test_order(desktop):
    """Time, Fold Under 1%, Time. Only in the first range is `rare` under 1% and `some` over it."""
    leaves = ["work"] * 200 + ["rare"] * 3 + ["some"] * 6 + ["work"] * 791
    (desktop.home / "run").write_text(spell_samples(("app", 7, leaf) for leaf in leaves))
    window = desktop.start(HOTLOUPE, "run")
    desktop.focus("run – Hotloupe")
    show_functions(desktop)
    keep_time(desktop, "0ms", "400ms")
    add_step(desktop, *["shift+Tab"] * 4, "Return")  # past the three pages, to the last preset
    keep_time(desktop, "190ms", "290ms")
    desktop.press("shift+F6")
    table = desktop.copy("ctrl+c", lambda text: "91.0%" in text)
    assert "some" in table and "rare" not in table
    assert desktop.run(CLI, *copy_command(desktop, "functions")) == table
    quit_cleanly(desktop, window)


def test_editing(desktop):
    """Each chip opens the page for its step, or for a kind with no page, just its switch."""
    leaves = ["work"] * 95 + ["rare"] * 3 + ["other"] * 2
    (desktop.home / "run").write_text(spell_samples(("app", 7, leaf) for leaf in leaves))
    window = desktop.start(HOTLOUPE, "run")
    desktop.focus("run – Hotloupe")
    show_functions(desktop)

    def edit_only_step(shown, *keys):
        desktop.do("mousemove", *FIRST_CHIP, "click", 1)
        desktop.expect_text(shown)
        desktop.settle()
        desktop.press(*keys)
        desktop.settle()
        desktop.press("shift+F6")

    add_step(desktop, "r", "a", "r", "e", "Return")
    edit_only_step("rare", "ctrl+a", "o", "t", "h", "Return")
    expect_rows(desktop, "other", "main")
    desktop.press("ctrl+z", "ctrl+z")
    add_step(desktop, *["shift+Tab"] * 4, "Return")  # Fold Under 1%
    edit_only_step(r"1\.00", "ctrl+a", "4", "Return")
    expect_rows(desktop, "work", "main")
    desktop.press("ctrl+z", "ctrl+z", "r")
    desktop.copy("ctrl+shift+l", lambda text: "recursion" in text)
    edit_only_step("Switch Off", "alt+w")
    desktop.copy("ctrl+shift+l", lambda text: "recursion" not in text)
    quit_cleanly(desktop, window)


def test_reload(desktop):
    """The file becomes runs whose threads and metrics come in other orders, and once junk."""
    def write_run(name, tid, leaf, is_reversed):
        samples = [("left", 8, "parse")] * 30 + [("right", tid, leaf)] * 20
        parts = [spell_samples([("left", 8, "idle"), ("right", tid, "idle")]),
                 spell_samples(samples, "page-faults")]
        if is_reversed:
            parts = [spell_samples(samples[::-1], "page-faults"), parts[0]]
        (desktop.home / name).write_text("".join(parts))

    write_run("old", 9, "draw", False)
    desktop.run(CLI, "convert", "old", "--as=hotloupe", "-o", "run", "--metric=page-faults",
                "--tid=9", "--mark=red:main")
    title = "run – Hotloupe"
    window = desktop.start(HOTLOUPE, "run")
    desktop.focus(title)
    show_functions(desktop)
    expect_rows(desktop, "draw", "main")
    for tid, leaf, is_reversed in (9, "fill", True), (12, "blur", False):
        write_run("run", tid, leaf, is_reversed)
        desktop.press("F5")
        expect_rows(desktop, leaf, "main")
        wait_for("a red box", lambda: desktop.count_pixels(MARK_RED) > 5000)

    (desktop.home / "run").write_text("Dear reader,\n")
    desktop.press("F5")
    desktop.focus("The Trace Did Not Open")
    desktop.press("Escape")
    desktop.focus(title)
    assert f"--tid {tid}" in " ".join(copy_command(desktop, "functions"))
    expect_rows(desktop, "blur", "main")

    compare_with(desktop, title, "old")
    copy_command(desktop, "compare")
    write_run("run", 13, "sort", True)
    desktop.press("F5")
    table = desktop.copy("ctrl+c", lambda text: "sort" in text)
    assert "draw" in table and "parse" not in table and "idle" not in table
    quit_cleanly(desktop, window)


def count_marks_of_increase(desktop):
    """How many things lie apart, in the ink of an increase, in the lowest row that has any."""
    def is_ink(pixel):
        return all(abs((pixel >> at & 255) - (MORE_INK >> at & 255)) < 40 for at in (0, 8, 16))

    pixels = array.array("I", desktop.read_screen())
    inks = set(filter(is_ink, set(pixels)))
    places = [divmod(index, WIDTH) for index, pixel in enumerate(pixels) if pixel in inks]
    columns = sorted({x for y, x in places if y > places[-1][0] - 16})
    return sum(right - left > 16 for left, right in zip([-WIDTH, *columns], columns))


def test_change(desktop):
    """Compare's row has an arrow, the change, the relative change and a bar."""
    for name, count in ("old", 200), ("new", 600):
        (desktop.home / name).write_text(spell_samples([("app", 7, "parse")] * count))
    window = desktop.start(HOTLOUPE, "new")
    desktop.focus("new – Hotloupe")
    compare_with(desktop, "new – Hotloupe", "old")
    wait_for("the change of 400 ms", lambda: count_marks_of_increase(desktop) == 4)
    quit_cleanly(desktop, window)


run_case(globals()["test_" + sys.argv[3]])
