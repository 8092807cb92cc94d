#!/usr/bin/env python3
"""Times the real window from its start until every view in it has drawn the trace.

Usage: first-picture.py HOTLOUPE HOTLOUPE_CLI TRACE...

The peers are the window without a trace, and `hotloupe-cli functions` on the trace. The window
should need no more than the two together. It runs on Xvfb and draws in software, as in tests/gui.
"""
import importlib
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from races import ROUNDS, judge, measure, require

desktops: Any = importlib.import_module("desktop")  # that of the tests, which has no annotations

MAX_RATIO = 1
POLL_SECONDS = 0.004
MIN_FINAL_PIXELS = 0.95


def poll(is_done: Callable[[], object]) -> None:
    deadline = time.monotonic() + desktops.PATIENCE_S
    while not is_done():
        assert time.monotonic() < deadline, "the window shows no picture"
        time.sleep(POLL_SECONDS)


def wait_for_frame(desktop: Any) -> None:
    before = desktop.ask("frame")
    poll(lambda: desktop.ask("frame") != before)


def time_window(desktop: Any, program: str, *trace: str) -> float:
    title = " – ".join([*(Path(path).name for path in trace), "Hotloupe"])
    started = time.perf_counter()
    window = desktop.start(program, *trace)
    desktop.pid = window.pid
    poll(Path(desktop.home, f"probe-{window.pid}").exists)
    poll(lambda: any(shown == title for shown, _ in desktop.ask("text")))
    wait_for_frame(desktop)  # which gives the views their size, and so starts their work
    poll(lambda: not desktop.ask("busy"))
    wait_for_frame(desktop)
    seconds = time.perf_counter() - started

    # The time counts only if nothing more was to come.
    first = memoryview(desktop.read_screen()).cast("I")
    time.sleep(0.3)
    desktop.settle()
    final = memoryview(desktop.read_screen()).cast("I")
    assert sum(a == b for a, b in zip(first, final)) > MIN_FINAL_PIXELS * len(final)
    window.terminate()
    window.wait()
    return seconds


def race(desktop: Any, program: str, cli: str, trace: str) -> bool:
    rounds = [(time_window(desktop, program, trace), time_window(desktop, program),
               measure([cli, "functions", trace]).wall_seconds) for _ in range(1 + ROUNDS)][1:]
    names = [Path(trace).name, "without a trace", "hotloupe-cli functions"]
    for name, times in zip(names, zip(*rounds)):
        print(f"{name:28}{statistics.median(times):.2f} s wall")
    ratio = statistics.median(whole / (empty + reading) for whole, empty, reading in rounds)
    return judge("Ratio to those two", ratio, MAX_RATIO, "times")


def main() -> int:
    program, cli, *traces = (str(Path(argument).absolute()) for argument in sys.argv[1:])
    require("Xvfb")
    with tempfile.TemporaryDirectory() as home:
        desktop = desktops.Desktop(home)
        try:
            met = [race(desktop, program, cli, trace) for trace in traces]
        finally:
            desktop.close()
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
