"""Times one of our commands against a peer's, and measures its memory.

The two take turns, so that a busy machine slows both. A first round, which fills the page cache,
does not count. The ratio is the median of the rounds' ratios.
"""
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

ROUNDS = 7
MAX_PEAK_MB = 500
SKIPPED = 77
NODE_PARSE = ["node", "-e", "JSON.parse(require('fs').readFileSync(process.argv[1], 'utf8'))"]


@dataclass
class Run:
    wall_seconds: float
    cpu_seconds: float
    peak_mb: float


def skip(reason: str) -> NoReturn:
    print("Skipped:", reason)
    sys.exit(SKIPPED)


def require(*programs: str) -> None:
    for program in programs:
        if not shutil.which(program):
            skip(f"{program} is not installed")


def make_once(path: Path, source: Path, command: Callable[[str], list[str]]) -> str:
    """Runs the command that writes a file, unless `path` is newer than its `source`."""
    if not path.exists() or path.stat().st_mtime < source.stat().st_mtime:
        partial = path.with_suffix(".partial")
        measure(command(str(partial)))  # which shows its messages only if it fails
        partial.replace(path)
    return str(path)


def read_json(*command: str) -> Any:
    return json.loads(subprocess.run([*command, "--format", "json"], check=True,
                                     capture_output=True).stdout)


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
    print(f"{name:28}{statistics.median(walls):.2f} s wall ({min(walls):.2f} to {max(walls):.2f}),"
          f" {cpu:.2f} s CPU, {max(run.peak_mb for run in runs):.0f} MB")


def judge(name: str, figure: float, target: float, unit: str) -> bool:
    met = figure <= target
    print(f"{name:28}{figure:.2f} {unit}; target {target} {unit}: {'met' if met else 'MISSED'}")
    return met


def race(our_command: list[str], peer: str, peer_command: list[str], max_ratio: float,
         max_peak_mb: int | None = MAX_PEAK_MB) -> bool:
    """Without `max_peak_mb`, the peer's memory is the target."""
    require(peer_command[0])
    rounds = [(measure(our_command), measure(peer_command)) for _ in range(1 + ROUNDS)][1:]
    ours, theirs = zip(*rounds)

    describe(f"hotloupe-cli {our_command[1]}", ours)
    describe(peer, theirs)
    ratio = statistics.median(our.wall_seconds / their.wall_seconds for our, their in rounds)
    is_fast = judge("Ratio of wall times", ratio, max_ratio, "times")
    target_mb = max_peak_mb or int(min(run.peak_mb for run in theirs))
    is_small = judge("Peak memory", max(run.peak_mb for run in ours), target_mb, "MB")
    return is_fast and is_small
