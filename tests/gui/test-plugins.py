#!/usr/bin/env python3
"""Installs a view through Preferences, switches it, and starts again after it has crashed.

Usage: test-plugins.py HOTLOUPE HOTLOUPE_CLI PLUGIN
"""
import json
import os
import resource
import signal
import sys

from cases import choose_file, quit_cleanly, run_case, write_script
from desktop import wait_for

HOTLOUPE, CLI, PLUGIN = map(os.path.abspath, sys.argv[1:4])
GREEN = "#12ab34"
LAYOUT = """layouts={'overview': <{'version': <1>, 'root': <{
    'first': <{'tabs': <[{'view': <'functions'>}]>}>,
    'second': <{'tabs': <[{'view': <'sample'>}]>}>}>}>}""".replace("\n", "")


def expect_view(desktop, is_shown):
    wait_for(f"the view to be {'shown' if is_shown else 'gone'}",
             lambda: (desktop.count_pixels(GREEN) > 10000) == is_shown)


def list_states(desktop):
    rows = json.loads(desktop.run(CLI, "plugins", "--format", "json"))["plugins"]
    return [row["state"] for row in rows if row["origin"] == "user"]


def test_plugins(desktop):
    trace = write_script(desktop)
    title = f"{trace.name} – Hotloupe"
    desktop.store_settings(LAYOUT)
    desktop.env["ASAN_OPTIONS"] += ":handle_segv=0"
    window = desktop.start(HOTLOUPE, trace)
    desktop.focus(title, is_moving=True)
    desktop.press("ctrl+comma")
    desktop.focus("Preferences")
    desktop.press("alt+p")
    desktop.settle()
    desktop.press("alt+i")
    desktop.focus(r"Install a Plugin\?", is_moving=True)
    desktop.press("Return")
    choose_file(desktop, "Install Plugin", PLUGIN)
    expect_view(desktop, True)
    desktop.run(CLI, "plugins", "disable", "sample")
    expect_view(desktop, False)
    desktop.run(CLI, "plugins", "enable", "sample")
    expect_view(desktop, True)
    window.terminate()

    desktop.env["FIXTURE_FAULT"] = "job:crash"
    assert desktop.start(HOTLOUPE, trace).wait(40) == -signal.SIGSEGV
    window = desktop.start(HOTLOUPE, trace)
    desktop.focus("Switch Off “<b>Sample &.*", is_moving=True)
    desktop.press("Return")
    wait_for("the plugin to be off", lambda: list_states(desktop) == ["off"])
    desktop.focus(title, is_moving=True)
    quit_cleanly(desktop, window)

    desktop.run(CLI, "plugins", "enable", "sample")
    desktop.env["FIXTURE_FAULT"] = "load:crash"
    window = desktop.start(HOTLOUPE, "--safe-mode", trace)
    desktop.focus(title, is_moving=True)
    quit_cleanly(desktop, window)


resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
run_case(test_plugins)
