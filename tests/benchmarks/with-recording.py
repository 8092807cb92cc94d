#!/usr/bin/env python3
"""Runs a benchmark with the path of a recording of workload.py's program as its last argument.

Usage: with-recording.py CACHE_FOLDER RECORDING COMMAND...

RECORDING is one of:
  frames-1m.data  a million samples with stacks from frame pointers: about 350 MB
  dwarf-20k.data  20,000 samples with copies of the stack: about 170 MB

It is recorded at first use and kept in CACHE_FOLDER; delete that to record again.
HOTLOUPE_BENCHMARK_RECORDING gives the absolute path of a recording to use instead.
"""
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

import workload

RECORD = ["perf", "record", "--quiet", "--no-buildid-cache", "--no-bpf-event", "-e", "cpu-clock"]
OPTIONS_AND_SECONDS = {
    "frames-1m.data": (["-F", "25000", "-g", "-m", "16M"], 10),
    "dwarf-20k.data": (["-F", "4000", "--call-graph", "dwarf", "-m", "64M"], 1.25),
}
THREADS = 4
SKIPPED = 77


def skip(reason: str) -> NoReturn:
    print("Skipped:", reason)
    sys.exit(SKIPPED)


def record(recording: Path) -> None:
    if not shutil.which("perf") or not shutil.which("gcc"):
        skip("perf or gcc is not installed")
    recording.parent.mkdir(parents=True, exist_ok=True)
    partial = recording.with_suffix(".partial")
    options, seconds_per_thread = OPTIONS_AND_SECONDS[recording.name]
    command = [*RECORD, *options, "-o", str(partial)]

    # With --strict-freq, since perf would otherwise take fewer samples where the rate is limited.
    trial = subprocess.run([*command, "--strict-freq", "true"], check=False)
    partial.unlink(missing_ok=True)
    if trial.returncode != 0:
        skip(f"this is not allowed here: {' '.join(RECORD + options)}")

    print(f"Recording {recording}, which takes about a minute.", flush=True)
    program = workload.build(recording.parent)
    subprocess.run([*command, str(program), str(THREADS), str(seconds_per_thread)], check=True)
    partial.replace(recording)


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
