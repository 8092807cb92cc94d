#!/usr/bin/env python3
"""Opens a trace and one ten times its size with `hotloupe-cli functions`, and compares the costs.

Usage: scaling.py HOTLOUPE_CLI FOLDER etl WRITE_ETL
       scaling.py HOTLOUPE_CLI FOLDER perf LARGE

Both are made in FOLDER and deleted afterwards. The ETL files take 11 GB, and the recordings 4 GB.
They should fit in memory beside Hotloupe, or else this measures the disk. The two take turns, after
a run of each that counts its samples. LARGE then times the views on the larger recording.
"""
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from races import Run, describe, judge, measure, read_json
from recordings import record

ROUNDS = 3
FACTOR = 10
ETL_SAMPLES_IN_A_GB = 2_660_000
ETL_MIN_SPEED = 0.8
ETL_MAX_PEAK_MB = 4000
PERF_MAX_GROWTH = 12


def count_samples(cli: str, trace: Path) -> int:
    return int(read_json(cli, "functions", str(trace), "--count", "--limit", "1")["total"])


def race(cli: str, traces: list[Path]) -> tuple[float, list[tuple[Run, ...]]]:
    """Returns how many times longer the second takes, and the runs of each."""
    rounds = [[measure([cli, "functions", str(trace)]) for trace in traces] for _ in range(ROUNDS)]
    runs = list(zip(*rounds))
    for trace, own in zip(traces, runs):
        describe(f"{trace.stat().st_size / 1e9:.2f} GB", own)
    cpu = statistics.median(large.cpu_seconds / small.cpu_seconds for small, large in rounds)
    print(f"{'Growth of CPU time':28}{cpu:.2f} times")
    wall = statistics.median(large.wall_seconds / small.wall_seconds for small, large in rounds)
    return wall, runs


def find_peak_mb(runs: tuple[Run, ...]) -> float:
    return max(run.peak_mb for run in runs)


def scale_etl(cli: str, folder: Path, writer: str) -> bool:
    traces = [folder / "small.etl", folder / "large.etl"]
    counts = [ETL_SAMPLES_IN_A_GB, FACTOR * ETL_SAMPLES_IN_A_GB]
    for trace, count in zip(traces, counts):
        subprocess.run([writer, str(trace), "plain", str(count)], check=True)
    os.sync()
    if [count_samples(cli, trace) for trace in traces] != counts:
        sys.exit("Samples are missing.")
    growth, (_, large) = race(cli, traces)
    is_fast = judge("Growth of wall time", growth, FACTOR / ETL_MIN_SPEED, "times")
    return judge("Peak memory", find_peak_mb(large), ETL_MAX_PEAK_MB, "MB") and is_fast


def scale_perf(cli: str, folder: Path, views: str) -> bool:
    traces = [folder / "frames-1m.data", folder / "frames-10m.data"]
    for trace in traces:
        record(trace)
    os.sync()
    few, many = (count_samples(cli, trace) for trace in traces)
    print(f"{'Samples':28}{few:,} and {many:,}")
    growth, (small, large) = race(cli, traces)
    is_fast = judge("Growth of wall time", growth, PERF_MAX_GROWTH, "times")
    memory = find_peak_mb(large) / find_peak_mb(small)
    is_small = judge("Growth of memory", memory, PERF_MAX_GROWTH, "times")
    sys.stdout.flush()
    is_lively = subprocess.run([views, str(traces[1])], check=False).returncode == 0
    return is_fast and is_small and is_lively


def main() -> int:
    cli, parent, kind, program = sys.argv[1:]
    with tempfile.TemporaryDirectory(dir=parent) as name:
        folder = Path(name).resolve()
        is_met = (scale_etl if kind == "etl" else scale_perf)(cli, folder, program)
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
