#!/usr/bin/env python3
"""Uses the real window as a person would, and reads its answers from the clipboard and the screen.

Usage: test-window.py HOTLOUPE HOTLOUPE_CLI PHASES DRAG_SOURCE CASE
"""
import json
import os
import shutil
import sys

import windows_recording
from cases import (choose_file, expect_small, quit_cleanly, read_setting, run_case,
                   show_functions, skip, start_small, write_script)
from desktop import wait_for

HOTLOUPE, CLI, PHASES, DRAG_SOURCE = map(os.path.abspath, sys.argv[1:5])
SELECTED_ROW = "#e1edfb"
MATCH = "#ffe45c"
MARK_RED = "#f9a8a8"
ERROR_TEXTS = ["#c01c28", "#c30000"]  # of libadwaita 1.2 and 1.9
DARK_VIEW = "#1e1e1e"
TIMELINE_Y = 170  # in the chart of all threads


def expect_functions(desktop, trace, *options):
    """The focused function list must be what the command line prints."""
    expected = desktop.run(CLI, "functions", trace, "--limit", 0, *options)
    desktop.copy("ctrl+c", lambda text: text == expected)
    return expected


def test_recording(desktop):
    """A fresh recording, through the file dialog, to a selected function and a time range."""
    trace = desktop.home / "fresh perf.data"
    if shutil.which("perf"):
        desktop.run("perf", "record", "-g", "-e", "cpu-clock", "-F", 999, "--no-bpf-event", "-o",
                    trace, PHASES)
    if not trace.exists() or not trace.stat().st_size:
        skip("perf cannot record here")
    window = desktop.start(HOTLOUPE)
    desktop.focus("Hotloupe")
    desktop.press("ctrl+o")
    choose_file(desktop, "Open Trace", trace)
    desktop.focus("fresh perf.data – Hotloupe")
    show_functions(desktop)
    assert expect_functions(desktop, trace).splitlines()[1].startswith("first_phase ")

    assert desktop.count_pixels(SELECTED_ROW) < 1000
    desktop.press("Down")
    desktop.copy("ctrl+shift+c", lambda name: name == "first_phase")
    wait_for("a selected row", lambda: desktop.count_pixels(SELECTED_ROW) > 15000)

    # The last twentieth of the timeline is the second phase alone.
    desktop.drag((1000, TIMELINE_Y), (1020, TIMELINE_Y), (1060, TIMELINE_Y))
    desktop.press("Return", "F6", "F6")
    desktop.copy("ctrl+c", lambda text: "second_phase" in text and "first_phase" not in text)
    desktop.copy("ctrl+shift+c", lambda name: name == "first_phase")

    desktop.press("ctrl+z")
    expect_functions(desktop, trace)
    quit_cleanly(desktop, window)


def test_filters(desktop):
    """The thread picker, a typed time range, Undo and Redo, and the search, by keyboard alone.

    Two processes and a long metric bring out every control, and the window must still be small.
    """
    trace = write_script(desktop)
    trace.write_text(trace.read_text().replace("7/9", "9/9")
                     .replace("cpu-clock", "mem_load_retired.l3_miss_remote"))
    window = start_small(desktop, HOTLOUPE, trace)
    desktop.focus("threads.txt – Hotloupe")
    show_functions(desktop)
    desktop.press("ctrl+l")
    desktop.settle()
    desktop.press("alt+t")
    desktop.settle()
    desktop.type("right")
    desktop.press("Return")
    desktop.settle()
    desktop.press("shift+F6")
    assert "parse" not in expect_functions(desktop, trace, "--thread", "right")

    desktop.press("ctrl+l")
    desktop.settle()
    desktop.press("alt+r")
    desktop.settle()
    desktop.press("alt+f", "ctrl+a")
    desktop.type("25ms\t37ms")
    desktop.press("Return")
    desktop.settle()
    desktop.press("shift+F6")
    narrowed = ("--thread", "right", "--from", "25ms", "--to", "37ms")
    expect_functions(desktop, trace, *narrowed)
    desktop.press("ctrl+z", "ctrl+z")
    expect_functions(desktop, trace)
    desktop.press("ctrl+shift+z")
    expect_functions(desktop, trace, "--thread", "right")

    assert desktop.count_pixels(MATCH) == 0
    desktop.press("ctrl+f")
    desktop.type("DRA")
    wait_for("a yellow box", lambda: desktop.count_pixels(MATCH) > 5000)
    desktop.press("Return", "shift+F6")
    desktop.copy("ctrl+shift+c", lambda name: name == "draw")
    expect_small(desktop)
    quit_cleanly(desktop, window)


def test_steps(desktop):
    """Typed patterns, right and wrong; the keys of steps; a mark; and the command for it all."""
    trace = desktop.home / "it's $(here).folded"
    hostile = "<i>`touch pwned`\x1b[201~'$x"
    trace.write_text(f"main;load;{hostile} 5\nmain;draw;walk 3\nmain;draw;{'a' * 60}! 1\n")
    window = desktop.start(HOTLOUPE, trace)
    desktop.focus(".*here.*")
    show_functions(desktop)
    desktop.press("ctrl+l")
    desktop.settle()
    desktop.press("alt+x")
    for wrong in "a{", "@^(a|aa)+$":
        desktop.type(wrong)
        wait_for("a red message", lambda: sum(map(desktop.count_pixels, ERROR_TEXTS)) > 10)
        desktop.press("Return", "ctrl+a", "BackSpace")
        wait_for("the message to go", lambda: not any(map(desktop.count_pixels, ERROR_TEXTS)))
    desktop.type("WALK")
    desktop.press("Return")
    desktop.settle()
    desktop.press("shift+F6")
    expect_functions(desktop, trace, "--exclude", "walk")

    desktop.press("Down", "k", "Escape")
    wait_for("a red box", lambda: desktop.count_pixels(MARK_RED) > 5000)
    desktop.press("Down", "m")
    expected = expect_functions(desktop, trace, "--exclude", "walk", "--fold", "pwned")
    command = desktop.copy("ctrl+shift+l", lambda text: text.startswith("hotloupe-cli functions"))
    assert command.isprintable()
    assert desktop.run("bash", "-c", CLI + command.removeprefix("hotloupe-cli")) == expected
    assert not (desktop.home / "pwned").exists()

    with trace.open("a") as more:
        more.write("main;later 9\n")
    desktop.press("F5")
    desktop.settle()
    assert "later" in expect_functions(desktop, trace, "--exclude", "walk", "--fold", "pwned")
    quit_cleanly(desktop, window)


def test_code(desktop):
    """From a function to its instructions, a binary that is located, and two functions in tabs."""
    program = shutil.copy(PHASES, desktop.home / "phases")

    def expect_code(view, function):
        expected = desktop.run(CLI, view, PHASES, "--function", function, "--limit", 0)
        desktop.copy("ctrl+c", lambda text: text == expected)

    window = desktop.start(HOTLOUPE, program)
    desktop.focus("phases – Hotloupe")
    names = [row.split()[0] for row in expect_functions(desktop, program).splitlines()[1:]]
    os.remove(program)
    desktop.press(*["Down"] * (names.index("first_phase") + 1), "ctrl+Return")
    desktop.settle()
    desktop.press("F6", "Return")
    choose_file(desktop, "Locate Binary or Debug File", PHASES)
    desktop.focus("phases – Hotloupe")
    expect_code("assembly", "first_phase")

    desktop.press("ctrl+1", "Home", *["Down"] * names.index("main"), "Return")
    expect_code("assembly", "main")
    desktop.press("alt+1")
    expect_code("assembly", "first_phase")
    desktop.press("alt+Left")
    expect_code("assembly", "main")
    desktop.press("Home", "Down", "shift+Down")
    desktop.copy("ctrl+c", lambda text: text.count("\n") == 1)
    quit_cleanly(desktop, window)


def test_opening(desktop):
    """A drop, the recent files, the dark style, the sample, Cancel, and a file of another kind."""
    trace = write_script(desktop, "<b>dropped & co.txt")
    window = desktop.start(HOTLOUPE)
    desktop.focus("Hotloupe")
    files = desktop.start(DRAG_SOURCE, trace)
    desktop.focus("Files")
    desktop.drag((40, 40), (60, 60), (300, 300), (400, 400), (410, 410))
    desktop.focus("<b>dropped & co.txt – Hotloupe")
    files.terminate()
    quit_cleanly(desktop, window)

    desktop.store_settings("color-scheme='dark'")
    window = desktop.start(HOTLOUPE)
    desktop.focus("Hotloupe")
    desktop.press(*["Tab"] * 4, "Return")  # past Record, Open Sample and Clear
    desktop.focus("<b>dropped & co.txt – Hotloupe")
    wait_for("dark views", lambda: desktop.count_pixels(DARK_VIEW) > 500000)
    desktop.press("ctrl+shift+w")
    desktop.focus("Hotloupe")
    desktop.press("Tab", "Tab", "Return")
    desktop.focus("sample.hotloupe – Hotloupe")
    quit_cleanly(desktop, window)

    os.mkfifo(desktop.home / "endless")
    window = desktop.start(HOTLOUPE, "endless")
    with open(desktop.home / "endless", "w"):
        desktop.focus("endless – Hotloupe", is_moving=True)
        desktop.press("Escape")
        desktop.focus("Hotloupe")
    quit_cleanly(desktop, window)

    (desktop.home / "letter").write_text("Dear reader,\n")
    window = desktop.start(HOTLOUPE, "letter")
    desktop.focus("Hotloupe")
    desktop.press("Return")  # Open Another Trace
    desktop.focus("Open Trace")
    assert window.poll() is None


def test_symbols(desktop):
    """The process picker, Locate, and a server that hears nothing until the user agrees, once."""
    if not windows_recording.has_tools():
        skip("clang, lld or llvm is not installed")
    pdb = windows_recording.record(desktop.home)
    server = windows_recording.Server(desktop.home / "store")
    desktop.env["_NT_SYMBOL_PATH"] = "srv*" + server.url

    def start():
        window = desktop.start(HOTLOUPE, "game.etl")
        desktop.focus("game.etl – Hotloupe")
        return window

    def expect_rows(*names):
        desktop.copy("ctrl+c", lambda text: [row.split()[0] for row in text.splitlines()[1:]]
                     == list(names))

    window = start()
    show_functions(desktop)
    expect_rows("[game.exe]", "[other.exe]")
    desktop.press("ctrl+m")
    desktop.focus("Modules")
    desktop.press("alt+l")
    choose_file(desktop, "Locate Binary or Debug File", pdb)
    desktop.focus("Modules")
    desktop.press("Escape")
    desktop.focus("game.etl – Hotloupe")
    expect_rows("play", "[other.exe]")
    quit_cleanly(desktop, window)

    window = start()
    desktop.press("ctrl+p")
    desktop.settle()
    desktop.type("game")
    desktop.press("Return")
    desktop.settle()
    desktop.press("shift+F6")
    expect_rows("[game.exe]")
    assert server.requests == []
    desktop.press("alt+d")
    expect_rows("play")
    assert len(server.requests) == 1
    quit_cleanly(desktop, window)

    window = start()
    wait_for("a request without a question", lambda: "other.pdb" in server.requests[-1])
    quit_cleanly(desktop, window)


def test_hosts(desktop):
    """The host that a PDB names for its source hears nothing until the user agrees."""
    if not windows_recording.has_tools():
        skip("clang, lld or llvm is not installed")
    server = windows_recording.Server(desktop.home / "build")
    links = json.dumps({"documents": {"C:\\CI\\Game\\*": server.url + "/*"}})
    windows_recording.record(desktop.home, {"sourcelink": links}).rename(desktop.home / "game.pdb")
    window = desktop.start(HOTLOUPE, "game.etl")
    desktop.focus("game.etl – Hotloupe")
    desktop.press("Down", "Return")
    desktop.settle()
    assert server.requests == []
    desktop.press("Return")
    desktop.copy("ctrl+c", lambda text: "return 7" in text)
    assert server.requests == ["/game.c"], server.requests
    quit_cleanly(desktop, window)
    assert f"('source', '{server.url}')" in read_setting(desktop, "symbol-servers")


run_case(globals()["test_" + sys.argv[5]])
