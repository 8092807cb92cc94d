#!/usr/bin/env python3
"""Copies and exports from the real window, whose functions have names that look like code.

Usage: test-export.py HOTLOUPE HOTLOUPE_CLI PROBE_VIEW CASE
"""
import csv
import html
import json
import os
import re
import resource
import sys
from xml.etree import ElementTree

from cases import choose_file, quit_cleanly, run_case, show_functions, spell_samples
from desktop import wait_for

HOTLOUPE, CLI = map(os.path.abspath, sys.argv[1:3])
NAMES = ["</td><script>alert(1)</script>", "=1+1", "a|*b*[c](d)", "größe\x1b[2J", "]]></svg>&"]
N_PLAIN = 20100  # more than the clipboard takes
TITLE = "names.txt – Hotloupe"


def start(desktop, n_plain):
    stacks = [f"{name} {900 - index}" for index, name in enumerate(NAMES)]
    stacks += [f"f{index} 1" for index in range(n_plain)]
    (desktop.home / "names.txt").write_text("\n".join(stacks) + "\n")
    # With that signal ignored, a write past the limit on file sizes fails as on a full disk.
    window = desktop.start("sh", "-c", 'trap "" XFSZ; exec "$0" names.txt', HOTLOUPE)
    desktop.focus(TITLE)
    show_functions(desktop)
    return window


def print_functions(desktop, kind):
    return desktop.run(CLI, "functions", "names.txt", "--limit", 0, "--format", kind)


def pick(desktop, opening_key, *steps):
    """Goes through a menu and its submenus, each step being the keys that lead to the next."""
    desktop.press(opening_key)
    for keys in steps:
        desktop.settle()
        desktop.press(*keys)


def paste(desktop, target):
    return desktop.run("xclip", "-selection", "clipboard", "-t", target, "-o")


def test_copy(desktop):
    """Each format under its own type and as plain text, from both menus."""
    window = start(desktop, 0)
    for place, kind in enumerate(["csv", "markdown", "html"], start=2):
        pick(desktop, "shift+F10", ["a"], ["Down"] * place + ["Return"])
        expected = print_functions(desktop, kind)
        charset = '<meta charset="utf-8">\n' if kind == "html" else ""
        target = f"text/{kind}"
        wait_for(target, lambda target=target: target in paste(desktop, "TARGETS"))
        assert paste(desktop, target) == charset + expected
        assert paste(desktop, "UTF8_STRING") == expected

    pick(desktop, "ctrl+t", ["a"], ["Down", "Return"])
    wait_for("plain text alone", lambda: "text/html" not in paste(desktop, "TARGETS"))
    assert paste(desktop, "UTF8_STRING") == print_functions(desktop, "text")

    pick(desktop, "shift+F10", ["p"])
    wait_for("a picture", lambda: "image/png" in paste(desktop, "TARGETS"))
    width, colors = desktop.run("sh", "-c", "xclip -selection clipboard -t image/png -o |"
                                " convert - -format '%w %k' info:").split()
    assert int(width) > 1000 and int(colors) > 20
    quit_cleanly(desktop, window)


def save(desktop, title, name):
    choose_file(desktop, title, desktop.home / name)
    desktop.focus(TITLE, is_moving=True)
    wait_for(name, lambda: (desktop.home / name).exists() and (desktop.home / name).stat().st_size)
    return desktop.home / name


def test_export(desktop):
    """Whole tables in the user's order, pictures, a profile, and a write that fails halfway."""
    window = start(desktop, N_PLAIN)
    desktop.press("ctrl+e")
    page = save(desktop, "Export Table", "table.html")
    desktop.press("ctrl+shift+e")
    drawing = save(desktop, "Export Picture", "picture.svg")
    pick(desktop, "F10", ["e"], ["Down", "Return"])
    profile = save(desktop, "Export Profile", "profile")
    desktop.press("1", "ctrl+e")
    table = save(desktop, "Export Table", "table.csv")
    wait_for("the last row", lambda: table.read_bytes().count(b"\n") == 1 + len(NAMES) + N_PLAIN)

    before = table.read_bytes()
    resource.prlimit(window.pid, resource.RLIMIT_FSIZE, (100000, 100000))
    desktop.press("1", "ctrl+e")
    desktop.focus("Export Table")
    desktop.press("ctrl+a")
    desktop.type(str(table))
    desktop.settle()
    desktop.press("Return")
    desktop.expect_text("Replace")
    desktop.settle()
    desktop.press("alt+r")
    desktop.focus("The Export Failed")
    assert table.read_bytes() == before
    desktop.press("Escape")
    desktop.focus(TITLE)
    quit_cleanly(desktop, window)

    shown = [name.replace("\x1b", "\\x1b") for name in NAMES]
    text = page.read_text(encoding="utf-8")
    assert text.startswith("<!DOCTYPE html>") and text.endswith("</html>\n")
    assert '<meta charset="utf-8">' in text and "<script" not in text
    cells = [html.unescape(cell) for cell in re.findall(r"<tr><td[^>]*>([^<]*)</td>", text)]
    assert cells[:len(NAMES)] == shown and len(cells) == len(NAMES) + N_PLAIN

    tags = {element.tag.split("}")[1] for element in ElementTree.parse(drawing).iter()}
    assert "path" in tags and not tags & {"script", "image"}

    names = [row["function"] for row in csv.DictReader(before.decode().splitlines())]
    assert "'=1+1" in names and names.index("a|*b*[c](d)") < names.index("f0")
    assert names.index("f0") < names.index(shown[3])

    def weigh(path):
        rows = json.loads(desktop.run(CLI, "functions", path, "--format", "json"))["rows"]
        return sorted(row["self"] for row in rows if row["self"])
    assert weigh(profile) == weigh("names.txt")


def test_losses(desktop):
    """An export that leaves a metric out is written, and then an alert says so."""
    samples = [("app", 7, "parse")] * 3
    (desktop.home / "names.txt").write_text(spell_samples(samples)
                                            + spell_samples(samples[:1], "page-faults"))
    window = desktop.start(HOTLOUPE, "names.txt")
    desktop.focus(TITLE)
    pick(desktop, "F10", ["e"], ["Down", "Return"])
    choose_file(desktop, "Export Profile", desktop.home / "profile")
    desktop.focus("Exported “profile”")
    info = json.loads(desktop.run(CLI, "info", "profile", "--format", "json"))
    assert [metric["weight"] for metric in info["metrics"]] == [3_000_000]
    desktop.press("Escape")
    desktop.focus(TITLE)
    quit_cleanly(desktop, window)


run_case(globals()["test_" + sys.argv[4]])
