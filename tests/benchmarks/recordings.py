"""Records workload.py's program. The file's name picks the settings."""
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

import workload

RECORD = ["perf", "record", "--quiet", "--no-buildid-cache", "--no-bpf-event", "-e", "cpu-clock"]
OPTIONS_AND_SECONDS = {
    "frames-1m.data": (["-F", "25000", "-g", "-m", "16M"], 10),
    "frames-10m.data": (["-F", "25000", "-g", "-m", "16M"], 100),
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

    print(f"Recording {recording}: {THREADS * seconds_per_thread} s of CPU time.", flush=True)
    program = workload.build(recording.parent)
    subprocess.run([*command, str(program), str(THREADS), str(seconds_per_thread)], check=True)
    partial.replace(recording)
