#!/usr/bin/env python3
"""Times `hotloupe-cli functions` against perf's flat report, and measures its memory.

Usage: loading.py HOTLOUPE_CLI RECORDING

The two take turns, so that a busy machine slows both. A first round, which fills the page cache,
does not count. The ratio is the median of the rounds' ratios.
"""
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass

ROUNDS = 7
MAX_RATIO = 1
MAX_PEAK_MB = 500
SKIPPED = 77


@dataclass
class Run:
    wall_seconds: float
    cpu_seconds: float
    peak_mb: float


def measure(command: list[str]) -> Run:
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert process.stderr
        messages = process.stderr.read().decode(errors="replace")
        _, status, usage = os.wait4(process.pid, 0)
    wall_seconds = time.perf_counter() - started
    if status != 0:
        sys.exit(f"{' '.join(command)} failed:\n{messages}")
    return Run(wall_seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def describe(name: str, runs: tuple[Run, ...]) -> None:
    walls = [run.wall_seconds for run in runs]
    cpu = statistics.median(run.cpu_seconds for run in runs)
    print(f"{name:24}{statistics.median(walls):.2f} s wall ({min(walls):.2f} to {max(walls):.2f}),"
          f" {cpu:.2f} s CPU, {max(run.peak_mb for run in runs):.0f} MB")


def judge(name: str, figure: float, target: float, unit: str) -> bool:
    met = figure <= target
    print(f"{name:24}{figure:.2f} {unit}; target {target} {unit}: {'met' if met else 'MISSED'}")
    return met


def race(cli: str, trace: str, peer: str, peer_command: list[str], max_ratio: float,
         options: Sequence[str] = (), max_peak_mb: int | None = MAX_PEAK_MB) -> bool:
    """Without `max_peak_mb`, the peer's memory is the target."""
    our_command = [cli, "functions", trace, *options]
    rounds = [(measure(our_command), measure(peer_command)) for _ in range(1 + ROUNDS)][1:]
    ours, theirs = zip(*rounds)

    describe("hotloupe-cli functions", ours)
    describe(peer, theirs)
    ratio = statistics.median(our.wall_seconds / their.wall_seconds for our, their in rounds)
    is_fast = judge("Ratio of wall times", ratio, max_ratio, "times")
    target_mb = max_peak_mb or int(min(run.peak_mb for run in theirs))
    is_small = judge("Peak memory", max(run.peak_mb for run in ours), target_mb, "MB")
    return is_fast and is_small


def main() -> int:
    cli, recording = sys.argv[1:]
    if not shutil.which("perf"):
        print("Skipped: perf is not installed")
        return SKIPPED
    report = ["perf", "report", "-i", recording, "--stdio", "--no-children", "-g", "none"]
    return 0 if race(cli, recording, "perf report", report, MAX_RATIO) else 1


if __name__ == "__main__":
    sys.exit(main())
