#!/usr/bin/env python3
"""Builds the example against a moved installation, installs it in that window, and uses it.

Usage: test-example.py BUILD_FOLDER
"""
import sys
from pathlib import Path

import installed
from cases import choose_file, quit_cleanly, run_case, write_script
from desktop import wait_for

BUILD = Path(sys.argv[1]).resolve()
BOX = "#d5e4f5"
SELECTED = "#1c71d8"
LAYOUT = """layouts={'overview': <{'version': <1>, 'root': <{'tabs': <[
    {'view': <'functions'>}, {'view': <'treemap'>}]>}>}>}""".replace("\n", "")


def test_example(desktop):
    tree = installed.Tree(BUILD, desktop.home)
    plugin = tree.compile(tree.manual / "example/treemap.c")
    cli = tree.programs / "hotloupe-cli"
    desktop.env.pop("LD_LIBRARY_PATH", None)
    trace = write_script(desktop)
    title = f"{trace.name} – Hotloupe"
    desktop.store_settings(LAYOUT)

    window = desktop.start(tree.programs / "hotloupe", trace)
    desktop.focus(title)
    desktop.press("ctrl+comma")
    desktop.focus("Preferences")
    desktop.press("alt+p")
    desktop.settle()
    desktop.press("alt+i")
    desktop.focus(r"Install a Plugin\?")
    desktop.press("Return")
    choose_file(desktop, "Install Plugin", plugin)
    wait_for("the command", lambda: "parse" in desktop.run(cli, "treemap", trace))
    desktop.focus("Preferences")
    desktop.press("Escape")
    desktop.focus(title)
    assert desktop.count_pixels(BOX) == 0
    desktop.press("ctrl+Next")
    wait_for("the treemap", lambda: desktop.count_pixels(BOX) > 500000)

    desktop.do("mousemove", 300, 400, "click", 1)
    wait_for("a selected box", lambda: desktop.count_pixels(SELECTED) > 300000)
    desktop.copy("ctrl+shift+c", lambda name: name == "parse")
    desktop.press("x")
    expected = desktop.run(cli, "treemap", trace, "--exclude", "parse", "--limit", 0)
    desktop.copy("ctrl+c", lambda text: text == expected)
    desktop.press("F1")
    desktop.focus("Treemap – Manual")
    desktop.press("Escape")
    desktop.focus(title)
    quit_cleanly(desktop, window)

    window = desktop.start(tree.programs / "hotloupe", trace)
    desktop.focus(title)
    wait_for("the restored treemap", lambda: desktop.count_pixels(BOX) > 500000)
    quit_cleanly(desktop, window)


run_case(test_example)
