#!/usr/bin/env python3
"""The window's memory.

Usage: test-memory.py HOTLOUPE CASE
"""
import os
import pathlib
import re
import resource
import sys

from cases import choose_file, quit_cleanly, run_case, write_script
from desktop import wait_for

HOTLOUPE = os.path.abspath(sys.argv[1])
MB = 1 << 20


def measure(window, key):
    status = pathlib.Path(f"/proc/{window.pid}/status").read_text()
    return int(re.search(key + r":\s+(\d+) kB", status)[1]) << 10


def test_running_out(desktop):
    """The locations of one pprof sample take memory through GLib, which would abort."""
    os.mkfifo(desktop.home / "large")
    desktop.env["MALLOC_ARENA_MAX"] = "1"  # or each thread would hold spare address space
    window = desktop.start(HOTLOUPE, "large")
    with open(desktop.home / "large", "wb") as pipe:
        desktop.focus("large – Hotloupe", is_moving=True)
        limit = measure(window, "VmSize") + 150 * MB
        resource.prlimit(window.pid, resource.RLIMIT_AS, (limit, resource.RLIM_INFINITY))
        pipe.write(b"\x0a\x04\x08\x01\x10\x01\x32\x00\x32\x01a")  # a sample type and its strings
        pipe.write(b"\x12\x80\x80\x80\x10\x0a\xfb\xff\xff\x0f" + b"\x01" * (32 * MB - 5))
    desktop.focus("Hotloupe")
    resource.prlimit(window.pid, resource.RLIMIT_AS, (resource.RLIM_INFINITY,) * 2)
    desktop.press("ctrl+o")
    choose_file(desktop, "Open Trace", write_script(desktop))
    desktop.focus("threads.txt – Hotloupe")
    quit_cleanly(desktop, window)


def test_reopening(desktop):
    desktop.env["MALLOC_ARENA_MAX"] = "1"
    window = desktop.start(HOTLOUPE)
    sizes = []
    for _ in range(10 + 50):
        desktop.focus("Hotloupe")
        sizes.append(measure(window, "RssAnon"))
        desktop.press("Tab", "Tab", "Return")  # past Record to Open Sample
        desktop.focus("sample.hotloupe – Hotloupe")
        desktop.press("ctrl+shift+w")
        wait_for("the start page", lambda: desktop.find_window("Hotloupe"))
    print("MB:", *(f"{size / MB:.1f}" for size in sizes[::5]))
    assert min(sizes[-5:]) < max(sizes[5:10]) + 3 * MB
    quit_cleanly(desktop, window)


run_case(globals()["test_" + sys.argv[2]])
