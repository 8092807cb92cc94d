#!/usr/bin/python3
"""Uses the real window as a screen reader does, through AT-SPI. pyatspi is the system Python's.

Usage: test-access.py HOTLOUPE HOTLOUPE_CLI PROGRAM CASE SAMPLER_PLUGIN
"""
import importlib.util
import json
import os
import pathlib
import re
import sys

from cases import open_sampler, quit_cleanly, run_case, skip, store_tabs, write_script
from desktop import wait_for

HOTLOUPE, CLI, PROGRAM = map(os.path.abspath, sys.argv[1:4])
BUS_CONFIG = "/usr/share/defaults/at-spi2/accessibility.conf"
MANUAL = pathlib.Path(__file__).parents[2] / "docs"
MARKED = {"meta": {"version": 27, "interval": 1, "startTime": 0, "categories": []}, "libs": [],
          "threads": [{"name": "main", "pid": 1, "tid": 1, "stringTable": ["run", "Pause"],
                       "frameTable": {"schema": {"location": 0}, "data": [[0]]},
                       "stackTable": {"schema": {"prefix": 0, "frame": 1}, "data": [[None, 0]]},
                       "samples": {"schema": {"stack": 0, "time": 1}, "data": [[0, 0], [0, 9]]},
                       "markers": {"schema": {"name": 0, "startTime": 1, "endTime": 2, "phase": 3},
                                   "data": [[1, 2, 5, 1]]}}]}


class Reader:
    """Hears of changes from events alone, as a screen reader does."""

    def __init__(self, desktop):
        address = f"unix:path={desktop.home}/bus"
        os.environ["AT_SPI_BUS_ADDRESS"] = desktop.env["AT_SPI_BUS_ADDRESS"] = address
        del desktop.env["GTK_A11Y"]
        os.environ.pop("G_DEBUG", None)
        # GTK and AT-SPI's registry also need a session bus. This one starts no portals.
        desktop.env["DBUS_SESSION_BUS_ADDRESS"] = address
        desktop.start("env", "G_DEBUG=", "dbus-daemon", "--config-file", BUS_CONFIG, "--address",
                      address)
        wait_for("the bus", (desktop.home / "bus").exists)
        import pyatspi
        from gi.repository import GLib
        self.context = GLib.MainContext.default()
        self.root = pyatspi.Registry.getDesktop(0)
        self.heard = []
        self.desktop = desktop
        pyatspi.Registry.registerEventListener(
            lambda event: self.heard.append(f"{event.source.name}: {event.any_data}"),
            "object:property-change:accessible-description")

    def expect(self, pattern, *keys):
        def has_heard():
            while self.context.iteration(False):
                pass
            return self.heard and re.fullmatch(pattern, self.heard[-1])
        if keys:
            self.desktop.press(*keys)
        try:
            wait_for(pattern, has_heard)
        except AssertionError as error:
            raise AssertionError(self.heard) from error

    def walk(self, node=None):
        for child in self.root if node is None else node:
            if child is not None:
                yield child
                yield from self.walk(child)


def open_views(desktop, path, *views):
    store_tabs(desktop, *views)
    window = desktop.start(HOTLOUPE, path)
    desktop.focus(f"{os.path.basename(path)} – Hotloupe")
    return window


def test_reader(desktop):
    reader = Reader(desktop)
    window = open_views(desktop, write_script(desktop), "functions", "flame-graph", "call-tree",
                        "callers", "details", "pivot", "timeline", "stack-chart")
    parse = r"parse\. .*Self: 30.0 ms, 60.0%.*"
    reader.expect(rf"Functions: {parse}Row 1 of 3", "Down")
    reader.expect(r"Functions: draw\. .*Total: 20.0 ms, 40.0%.*Row 2 of 3", "Down")
    reader.expect(r"Flame Graph: draw\. Total: 20.0 ms, 40.0%.*", "ctrl+Page_Down")
    reader.expect(rf"Flame Graph: {parse}", "Left")
    reader.expect(rf"Call Tree: {parse}Level 2", "ctrl+Page_Down")
    reader.expect(r"Call Tree: main\. .*Expanded\. Level 1", "Up")
    reader.expect(r"Call Tree: main\. .*Collapsed\. Level 1", "Left")
    desktop.press("ctrl+Page_Down")
    desktop.settle()
    reader.expect(r"Callers: parse\. .*30.0 ms.*", "End", "Up")
    reader.expect(r"Details: parse\. Total: 30.0 ms.*", "ctrl+Page_Down")
    reader.expect(r"Details: Callers: main\. 30.0 ms, 100.*", "Down", "Down")
    reader.expect(r"Details: Fold", "End")
    reader.expect(r"Pivot: .*50.0 ms.*Level 1", "ctrl+Page_Down", "Home")
    reader.expect(r"Timeline: left\. Total: 30.0 ms, 60.0%\. Thread 8.*", "ctrl+Page_Down", "Down")
    reader.expect(r"Timeline: left\. .* – .*", "shift+Right")
    reader.expect(r"Stack Chart: parse\. .*Here for 29.0 ms.*", "ctrl+Page_Down", "Down", "Down")

    roles = {"push button", "button", "toggle button", "check box", "combo box", "page tab"}
    controls = [node for node in reader.walk() if node.getRoleName() in roles]
    assert len(controls) > 15
    nameless = [node for node in controls if not node.name and not node.parent.name]
    assert not nameless, [(node.getRoleName(), node.queryComponent().getExtents(1))
                          for node in nameless]
    quit_cleanly(desktop, window)

    (desktop.home / "marked.json").write_text(json.dumps(MARKED))
    window = open_views(desktop, "marked.json", "markers", "assembly")
    reader.expect(r"Markers: Pause\. .*Duration: 3.00 ms.*Row 1 of 1", "Down")
    reader.expect(r"Assembly: No function is selected.*", "ctrl+Page_Down")
    quit_cleanly(desktop, window)


def test_reader_code(desktop):
    reader = Reader(desktop)
    window = open_views(desktop, PROGRAM, "functions", "source", "assembly", "flow-graph")
    rows = json.loads(desktop.run(CLI, "functions", PROGRAM, "--format", "json"))["rows"]
    row = [row["function"] for row in rows].index("first_phase")
    reader.expect(r"Functions: first_phase\..*", *["Down"] * (row + 1))
    reader.expect(r"Source: \d+\. .*first_phase\(void\)", "ctrl+Page_Down")
    first_line = pathlib.Path(__file__).with_name("phases.c").read_text().splitlines()[0]
    reader.expect(rf"Source: 1\. {re.escape(first_line)}", "Home")
    reader.expect(r"Assembly: .*\. ret\b.*", "ctrl+Page_Down", "End")
    reader.expect(r"Flow Graph: B1 · entry · line 8\. \d+ instructions", "ctrl+Page_Down", "Home")
    quit_cleanly(desktop, window)


def test_reader_sampler(desktop):
    """A row that stands for a range of time, a counter, and an option's description."""
    reader = Reader(desktop)
    window = open_sampler(desktop, HOTLOUPE, sys.argv[5], "phases", "gauge")
    reader.expect(r"Phases: early\. Row 1 of 2\. Range 1\.0+ – 3\.0+ ms", "Down")
    reader.expect(r"Gauge: <b>Queue\. Lowest 3, highest 12 · app", "ctrl+Page_Down")
    assert ("Level", "How high it stands") in [(node.name, node.description)
                                               for node in reader.walk()]
    quit_cleanly(desktop, window)


def test_help(desktop):
    reader = Reader(desktop)
    window = open_views(desktop, write_script(desktop), "call-tree")
    desktop.press("F1")
    desktop.focus("Call Tree – Manual")
    texts = [node.name for node in reader.walk() if node.getRoleName() == "label"]
    for page in MANUAL.glob("*.md"):
        assert page.read_text().splitlines()[0].removeprefix("# ") in texts, page
    assert any(text.startswith("The call tree is the flame graph as a table") for text in texts)
    desktop.press("Escape")
    wait_for("the manual to close", lambda: not desktop.find_window(".* – Manual"))

    desktop.focus("threads.txt – Hotloupe")
    button, = (node for node in reader.walk() if node.name == "Help for This View"
               and "button" in node.getRoleName())
    button.queryAction().doAction(0)
    desktop.focus("Call Tree – Manual")
    desktop.do("mousemove", 60, 114, "click", 1)
    desktop.focus("The window – Manual")

    def try_next_link():
        desktop.press("Tab", "Return")
        # Each answer takes a turn of the program's main loop, so the keys are handled after these.
        for _ in range(30):
            button.queryAction().getName(0)
        return desktop.find_window("Recording – Manual")
    wait_for("the first link to be followed", try_next_link)
    desktop.press("alt+Left")
    desktop.focus("The window – Manual")
    quit_cleanly(desktop, window)


if not importlib.util.find_spec("pyatspi") or not os.path.exists(BUS_CONFIG):
    skip("pyatspi or AT-SPI's bus is not installed")
run_case(globals()["test_" + sys.argv[4].replace("-", "_")])
