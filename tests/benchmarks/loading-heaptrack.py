#!/usr/bin/env python3
"""Times `hotloupe-cli functions` against heaptrack_print on ten million allocations.

Usage: loading-heaptrack.py HOTLOUPE_CLI CACHE_FOLDER
"""
import sys
from pathlib import Path

from races import make_once, measure, race, read_json, require

MAX_RATIO = 0.5
MAX_PEAK_MB = 1000
ALLOCATIONS = 10_000_000


def main() -> int:
    cli, cache = sys.argv[1:]
    require("g++", "heaptrack", "heaptrack_print")
    source = Path(__file__).parent / "workload/allocator.cpp"
    program = make_once(Path(cache, "allocator").resolve(), source,
                        lambda path: ["g++", "-O2", "-g", str(source), "-o", path])
    trace = Path(cache, "allocator.heaptrack.gz").resolve()
    if not trace.exists() or trace.stat().st_mtime < Path(program).stat().st_mtime:
        trace.unlink(missing_ok=True)
        measure([cli, "record", "--recorder", "heaptrack", "-o", str(trace), "--", program])

    # Speed counts only if the answer is right.
    count = read_json(cli, "info", str(trace))["metrics"][0]["samples"]
    if not ALLOCATIONS <= count < 1.01 * ALLOCATIONS:
        sys.exit(f"It has {count} allocations.")
    met = race([cli, "functions", str(trace)], "heaptrack_print", ["heaptrack_print", str(trace)],
               MAX_RATIO, MAX_PEAK_MB)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
