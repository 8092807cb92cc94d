#!/usr/bin/env python3
"""Runs a benchmark with the path of a recording as its last argument.

Usage: with-recording.py CACHE_FOLDER RECORDING COMMAND...

RECORDING is one of the names in recordings.py. It is recorded at first use and kept in
CACHE_FOLDER; delete that to record again.
HOTLOUPE_BENCHMARK_RECORDING gives the absolute path of a recording to use instead.
"""
import os
import sys
from pathlib import Path

from recordings import record


def main() -> None:
    cache, name, *command = sys.argv[1:]
    given = os.environ.get("HOTLOUPE_BENCHMARK_RECORDING")
    recording = Path(given or Path(cache, name)).resolve()
    if not recording.is_file():
        if given:
            sys.exit(f"HOTLOUPE_BENCHMARK_RECORDING names {recording}, which is not a file.")
        record(recording)
    os.execvp(command[0], [*command, str(recording)])


if __name__ == "__main__":
    main()
