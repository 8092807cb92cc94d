#!/usr/bin/env python3
"""Records a program again in the real window after an edit, and chooses baselines from its menu.

Usage: test-again.py HOTLOUPE HOTLOUPE_CLI CASE
"""
import json
import os
import re
import shlex
import shutil
import sys

import mixer
from cases import choose_file, list_traces, quit_cleanly, run_case
from desktop import wait_for

HOTLOUPE, CLI = map(os.path.abspath, sys.argv[1:3])
BEFORE_MENU = (100, 107)


def take_runs(desktop, known, count):
    """Waits for the window of the next recordings, and returns their files, oldest first."""
    wait_for("the traces", lambda: len(list_traces(desktop) - known) == count)
    runs = sorted(list_traces(desktop) - known, key=lambda path: path.stat().st_mtime_ns)
    desktop.focus(f"{runs[0].name} – Hotloupe")
    return runs


def expect_sides(desktop, after, before):
    def has_sides(command):
        words = shlex.split(command) if command.startswith("hotloupe-cli compare ") else []
        files = [word for word in words if word.startswith("/") or word == "--baseline"]
        return files == [*map(str, after),
                         *(word for path in before for word in ("--baseline", str(path)))]
    desktop.copy("ctrl+shift+l", has_sides)


def read_texts(desktop, trace):
    lines = json.loads(desktop.run(CLI, "lines", trace, "--not-mine", "noise", "--format", "json"))
    return [row["text"] for row in lines["rows"]]


def test_again(desktop):
    """One key repeats all choices. Each trace keeps its own names and source."""
    project = mixer.build(desktop, "first")
    desktop.env["FLAVOR"] = "mint"
    desktop.store_settings(f"record={{'command': <\"./mixer 'a b'\">, 'perf.rate': <'500'>, "
                           f"'working-folder': <'{project}'>}}")
    window = desktop.start(HOTLOUPE)
    desktop.focus("Hotloupe")
    desktop.press("ctrl+r")
    desktop.focus("Record")
    desktop.press("alt+r")
    first, = take_runs(desktop, set(), 1)
    content = first.read_bytes()

    desktop.press("ctrl+r")  # other choices, which must not be the ones to be repeated
    desktop.focus("Record")
    desktop.type("./absent")
    desktop.press("Return")
    desktop.expect_text(".*absent.* .*")
    desktop.press("Escape")
    desktop.focus(f"{first.name} – Hotloupe")

    mixer.build(desktop, "second")
    desktop.press("shift+F5")
    second, = take_runs(desktop, {first}, 1)
    expect_sides(desktop, [second], [first])
    desktop.copy("ctrl+c", lambda text: "stir" in text)
    desktop.copy("ctrl+shift+l", lambda command: re.search("--by.line", command))

    desktop.press("F10")
    desktop.settle()
    desktop.press("o")
    desktop.focus("Record")
    desktop.press("alt+n")
    desktop.type("2")
    desktop.press("alt+r")
    pair = take_runs(desktop, {first, second}, 2)
    expect_sides(desktop, pair, [second])
    desktop.press("shift+F5")
    expect_sides(desktop, take_runs(desktop, {first, second, *pair}, 2), pair)
    quit_cleanly(desktop, window)

    # A new start may have another environment, so it shows the choices first.
    window = desktop.start(HOTLOUPE, first)
    desktop.focus(f"{first.name} – Hotloupe")
    desktop.press("shift+F5")
    desktop.focus("Record")
    assert {"./mixer 'a b'", str(project)} <= set(desktop.list_texts("Record"))
    assert (project / "runs").read_text() == "a b mint\n" * 6

    shutil.rmtree(project)
    assert first.read_bytes() == content
    for trace, version in (first, "first"), (second, "second"):
        assert read_texts(desktop, trace)[0].endswith(f"// the {version} call")
        metric, = json.loads(desktop.run(CLI, "info", trace, "--format", "json"))["metrics"]
        assert metric["weight"] == metric["samples"] * 2_000_000
    desktop.env["XDG_CACHE_HOME"] = str(desktop.home / "elsewhere")
    assert not any(read_texts(desktop, pair[0]))


def test_again_later(desktop):
    """A file's command waits for consent. Of three runs the second fails, and is left out."""
    desktop.env["FLAVOR"] = "mint"
    line = "<b>$HOME mint\n"
    trace = mixer.record(desktop, CLI, "<b>$HOME", str(2 * len(line)))
    runs = desktop.home / "project/runs"
    window = desktop.start(HOTLOUPE, trace)
    desktop.focus(f"{trace.name} – Hotloupe")
    desktop.press("shift+F5")
    desktop.focus("Record")
    desktop.expect_text("This command comes from the trace.*" + re.escape("./mixer '<b>$HOME' 28"))
    desktop.press("Escape")
    desktop.focus(f"{trace.name} – Hotloupe")
    assert runs.read_text() == line

    desktop.press("shift+F5")
    desktop.focus("Record")
    desktop.press("alt+n")
    desktop.type("3")
    desktop.press("alt+r")
    desktop.focus("Recorded", is_moving=True)
    desktop.expect_text(".*status 1.*The last run is not compared.*")
    desktop.press("Return")
    good, _ = take_runs(desktop, set(), 2)
    expect_sides(desktop, [good], [trace])
    assert runs.read_text() == line * 3
    quit_cleanly(desktop, window)


def test_again_closed(desktop):
    """Closing the dialog ends the series, and the run that it cut short is not compared."""
    trace = mixer.record(desktop, CLI, "once")
    (desktop.home / "project/launch").write_text(
        "./mixer again; if [ -e seen ]; then touch waits; sleep 1000; fi; touch seen")
    window = desktop.start(HOTLOUPE, trace)
    desktop.focus(f"{trace.name} – Hotloupe")
    desktop.press("shift+F5")
    desktop.focus("Record")
    desktop.type("sh launch")
    desktop.press("alt+n")
    desktop.type("5")
    desktop.press("alt+r")
    wait_for("the second run", (desktop.home / "project/waits").exists)
    desktop.focus("Recording", is_moving=True)
    desktop.expect_text("Run 2 of 5")
    desktop.press("Escape")
    whole, _ = take_runs(desktop, set(), 2)
    expect_sides(desktop, [whole], [trace])
    quit_cleanly(desktop, window)


def test_baselines(desktop):
    """An open window's trace, whose file has changed since; then a recent one."""
    recent = desktop.home / "recent"
    recent.write_text("main;from_recent 5\n")
    opened = desktop.home / "open_one"
    opened.write_text("main;from_window 5\n")
    window = desktop.start(HOTLOUPE, recent)
    desktop.focus("recent – Hotloupe")
    quit_cleanly(desktop, window)

    window = desktop.start(HOTLOUPE, opened)
    desktop.focus("open_one – Hotloupe")
    opened.write_text("main;rewritten 5\n")
    trace = desktop.home / "newest"
    trace.write_text("main;own 5\n")
    desktop.press("ctrl+o")
    choose_file(desktop, "Open Trace", trace)
    desktop.focus("newest – Hotloupe")
    desktop.press("shift+F5")
    desktop.expect_text("The trace does not hold its command.*")
    desktop.focus("Record")
    desktop.press("Escape")
    desktop.focus("newest – Hotloupe")
    desktop.press("ctrl+4")
    for keys, baseline, name in ([], opened, "from_window"), (["Down"], recent, "from_recent"):
        desktop.settle()
        desktop.do("mousemove", *BEFORE_MENU, "click", 1)
        desktop.expect_text("Open Windows")
        desktop.settle()
        assert [text.split()[0] for text in desktop.list_texts() if " — " in text] == [
            "open_one", "recent"]
        desktop.press(*keys, "Return")
        expect_sides(desktop, [trace], [baseline])
        desktop.copy("ctrl+c", lambda text: name in text and "own" in text)
    quit_cleanly(desktop, window)


run_case(globals()["test_" + sys.argv[3].replace("-", "_")])
