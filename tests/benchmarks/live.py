#!/usr/bin/env python3
"""Records four busy threads with the default settings, and measures what that costs.

Usage: live.py HOTLOUPE_CLI
"""
import contextlib
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import workload
from races import judge, read_json, require

ROUNDS = 5
MAX_DISK_MB = 20
MAX_SECONDS_TO_OPEN = 0.5


@dataclass
class Round:
    slowdown: float
    disk_mb: float
    seconds_to_open: float
    has_lost_samples: bool


def measure_folder(folder: Path) -> int:
    size = 0
    for path in folder.iterdir():
        with contextlib.suppress(FileNotFoundError):
            size += path.stat().st_size
    return size


def run_round(cli: str, program: str) -> Round:
    start, end = map(float, subprocess.check_output([program]).split())
    alone = end - start
    with tempfile.TemporaryDirectory() as folder:
        trace = str(Path(folder, "crowd.hotloupe"))
        most = 0
        with subprocess.Popen([cli, "record", "-o", trace, "--", program], stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as recording:
            while recording.poll() is None:
                most = max(most, measure_folder(Path(folder)))
                time.sleep(0.02)
            printed, messages = recording.communicate()
        if recording.returncode != 0:
            sys.exit(messages.decode())
        subprocess.run([cli, "functions", trace], check=True, capture_output=True)
        opened = time.clock_gettime(time.CLOCK_MONOTONIC)
        kinds = [note["kind"] for note in read_json(cli, "info", trace)["notes"]]
    start, end = map(float, printed.split())
    return Round((end - start) / alone, most / 1e6, opened - end, "lost-samples" in kinds)


def main() -> int:
    require("perf", "g++")
    with tempfile.TemporaryDirectory() as folder:
        program = str(Path(folder, "crowd"))
        subprocess.run(["g++", "-O2", "-g", "-pthread", workload.FIXED_SOURCES / "crowd.cpp", "-o",
                        program], check=True)
        rounds = [run_round(sys.argv[1], program) for _ in range(ROUNDS)]
    slowdown = statistics.median(r.slowdown for r in rounds)
    print(f"{'The program takes':28}{slowdown:.2f} times as long")
    met = [judge("Runs that lost samples", sum(r.has_lost_samples for r in rounds), 0, "runs"),
           judge("Most on disk", max(r.disk_mb for r in rounds), MAX_DISK_MB, "MB"),
           judge("From its end to a table", statistics.median(r.seconds_to_open for r in rounds),
                 MAX_SECONDS_TO_OPEN, "s")]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
