#!/usr/bin/env python3
"""Runs a benchmark with the paths of recordings as its last arguments.

Usage: with-recording.py CACHE_FOLDER RECORDING[,RECORDING...] COMMAND...

RECORDING is one of the names in recordings.py. It is recorded at first use and kept in
CACHE_FOLDER; delete that to record again.
HOTLOUPE_BENCHMARK_RECORDING gives the absolute path of a recording to use in place of the last.
"""
import os
import sys
from pathlib import Path

from recordings import record


def main() -> None:
    cache, names, *command = sys.argv[1:]
    recordings = [Path(cache, name).resolve() for name in names.split(",")]
    if given := os.environ.get("HOTLOUPE_BENCHMARK_RECORDING"):
        recordings[-1] = Path(given).resolve()
        if not recordings[-1].is_file():
            sys.exit(f"HOTLOUPE_BENCHMARK_RECORDING names {recordings[-1]}, which is not a file.")
    for recording in recordings:
        if not recording.is_file():
            record(recording)
    os.execvp(command[0], [*command, *map(str, recordings)])


if __name__ == "__main__":
    main()
