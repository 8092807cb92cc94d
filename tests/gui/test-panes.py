#!/usr/bin/env python3
"""Rearranges the panes of the real window, and reads the result from the settings that it stores.

Usage: test-panes.py HOTLOUPE HOTLOUPE_CLI PROBE_VIEW CASE
"""
import json
import os
import sys
from pathlib import Path

from cases import quit_cleanly, read_stored_layouts, run_case, write_script
from desktop import wait_for

HOTLOUPE, CLI, PROBE_VIEW = map(os.path.abspath, sys.argv[1:4])
PROBE = "#12ab34"
FIRST_TAB = (40, 105)


def tab(view, **options):
    return f"{{'view': <'{view}'>, 'options': <@a{{ss}} {options}>}}"


def pane(*tabs):
    return f"{{'tabs': <[{', '.join(tabs)}]>}}"


def beside(first, second):
    return f"{{'first': <{first}>, 'second': <{second}>}}"


def store(desktop, root, version=1):
    layout = f"{{'version': <{version}>, 'root': <{root}>}}"
    desktop.store_settings(f"layouts={{'overview': <{layout}>}}")


def read_stored(desktop):
    """The stored Overview, or None."""
    return read_stored_layouts(desktop).get("overview")


def spell(node):
    """As "[a *b]|([c]/[d])", where the star marks the tab in front, if that is not the first."""
    if "tabs" not in node:
        halves = (spell(half) if "tabs" in half else f"({spell(half)})"
                  for half in (node["first"], node["second"]))
        return ("/" if node.get("stacked") else "|").join(halves)
    return "[" + " ".join(("*" if 0 < index == node.get("front") else "") + each["view"]
                          + "".join(f":{value}" for value in each["options"].values())
                          for index, each in enumerate(node["tabs"])) + "]"


def expect(desktop, layout):
    wait_for(layout, lambda: spell(read_stored(desktop)["root"]) == layout)


def start(desktop, trace):
    window = desktop.start(HOTLOUPE, trace)
    desktop.focus(f"{trace.name} – Hotloupe")
    return window


def test_panes(desktop):
    """Keys and drags, with a missing view, one that does not apply, and a module that is absent."""
    trace = write_script(desktop)
    functions = desktop.run(CLI, "functions", trace, "--limit", 0)
    store(desktop, beside(pane(tab("functions", module="gone"), tab("timeline")),
                          pane(tab("missing", key="kept"), tab("markers"))))
    hidden = "[missing:kept markers]"
    window = start(desktop, trace)
    desktop.copy("ctrl+c", lambda text: text == functions)
    desktop.press("ctrl+d", "ctrl+shift+r", "shift+F6", "ctrl+shift+Prior")
    expect(desktop, f"([timeline functions:gone]|[functions:gone])|{hidden}")

    # Through the divider to the second pane's module menu, for one of the twins alone.
    desktop.press("F6", "shift+Tab", "shift+Tab", "Return")
    desktop.settle()
    desktop.press("Down", "Return")
    expect(desktop, f"([timeline functions:gone]|[functions:app])|{hidden}")

    desktop.drag(FIRST_TAB, (80, 200), (1000, 800), (1000, 840))
    expect(desktop, f"([functions:gone]|([functions:app]/[timeline]))|{hidden}")
    desktop.drag((700, 300), (600, 300), (352, 300))
    wait_for("a quarter", lambda: 0.24 < read_stored(desktop)["root"]["first"]["share"] < 0.26)
    quit_cleanly(desktop, window)

    window = start(desktop, trace)
    desktop.drag(FIRST_TAB, (80, 200), (380, 110), (370, 105))
    expect(desktop, f"([functions:gone functions:app]/[timeline])|{hidden}")
    desktop.press("ctrl+Next", "ctrl+shift+m")
    expect(desktop, f"([functions:gone]/[timeline *functions:app])|{hidden}")
    desktop.press("ctrl+w", "ctrl+w", "ctrl+w", "ctrl+w")
    expect(desktop, hidden)
    desktop.press("Return")  # Open a View
    desktop.settle()
    desktop.press("Return")
    wait_for("a third tab", lambda: len(read_stored(desktop)["root"].get("tabs", [])) == 3)
    quit_cleanly(desktop, window)


def test_layouts(desktop):
    """Switching, rest out of sight, a layout from a later release, and Reset Layout."""
    trace = write_script(desktop)
    lines = desktop.run(CLI, "lines", trace, "--limit", 0)
    desktop.env["HOTLOUPE_PLUGIN_PATH"] = os.path.dirname(PROBE_VIEW)
    updates = desktop.home / "updates"
    store(desktop, pane(tab("timeline")), version=2)
    window = start(desktop, trace)
    desktop.copy("ctrl+c", lambda text: text == lines)
    desktop.press("ctrl+d")
    desktop.settle()  # A view takes no keys until its table has come.
    desktop.press("3")
    by_name = desktop.copy("ctrl+c", lambda text: text != lines)
    assert not updates.exists()

    desktop.press("ctrl+2")
    wait_for("the probe", lambda: desktop.count_pixels(PROBE) > 100000)
    desktop.press("ctrl+1")
    desktop.settle()
    count = int(updates.read_text())
    desktop.press("Home")
    desktop.copy("ctrl+shift+c", lambda name: name == "draw")
    desktop.copy("ctrl+c", lambda text: text == by_name)
    assert int(updates.read_text()) == count
    desktop.press("ctrl+2")
    wait_for("the missed selection", lambda: int(updates.read_text()) > count)
    desktop.press("ctrl+1")
    assert read_stored(desktop)["version"] == 2

    desktop.press("F10")
    desktop.settle()
    desktop.press("r")
    wait_for("the reset", lambda: read_stored(desktop) is None)
    desktop.copy("ctrl+c", lambda text: text == lines)
    desktop.press("ctrl+d")
    quit_cleanly(desktop, window)
    assert "[lines *lines " in spell(read_stored(desktop)["root"])


def test_collections(desktop):
    """The tab of garbage collections is there only if a trace has some."""
    store(desktop, pane(tab("gc"), tab("functions")))
    for folder, in_front in (("jfr", "gc"), ("folded", "functions")):
        trace = Path(__file__).parents[1] / "fuzz/inputs" / folder / "seed-1"
        title = desktop.run(CLI, in_front, trace, "--limit", 0).split()[0]
        window = start(desktop, trace)
        desktop.copy("ctrl+c", lambda text: text.split()[:1] == [title])
        quit_cleanly(desktop, window)


def test_frames(desktop):
    """The Frames tab is there only if a trace's markers are frames."""
    store(desktop, pane(tab("frames"), tab("functions")))
    for name, in_front in (("Frame", "frames"), ("Load", "functions")):
        trace = desktop.home / f"{name}.json"
        trace.write_text(json.dumps([{"name": name, "ph": "X", "ts": 20000 * i, "dur": 9000,
                                      "pid": 1, "tid": 1} for i in range(4)]))
        table = desktop.run(CLI, in_front, trace, "--limit", 0)
        window = start(desktop, trace)
        desktop.copy("ctrl+c", table.__eq__)
        quit_cleanly(desktop, window)


run_case(globals()["test_" + sys.argv[4]])
