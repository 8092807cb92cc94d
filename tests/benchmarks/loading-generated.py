#!/usr/bin/env python3
"""Times `hotloupe-cli functions` on one of traces.py's files, against a peer that only reads it.

Usage: loading-generated.py HOTLOUPE_CLI CACHE_FOLDER IMPORTER
"""
import os
import statistics
import sys
from pathlib import Path

import traces
from races import NODE_PARSE, ROUNDS, measure, race, read_json

# The size of each trace, and the weight of a sample or a scope.
INPUTS = {
    "folded": (150_000, 1),
    "jfr": (500_000, 1),
    "pprof": (150_000, 1),
    "speedscope": (300_000, 10**6),
    "trace-event": (720_000, 10**6),
}
MAX_RATIOS_TO_CHECKSUM = {"folded": 1.5, "jfr": 2}
MAX_RATIO_TO_NODE = 0.5


def main() -> int:
    cli, cache, importer = sys.argv[1:]
    size, weight = INPUTS[importer]
    trace = traces.make(Path(cache), importer, size)
    megabytes = os.path.getsize(trace) / 1e6
    print(f"{trace} has {megabytes:.0f} MB.")
    ours = [cli, "functions", trace]
    if (total := read_json(*ours, "--limit", "1")["total"]) != size * weight:
        sys.exit(f"The trace weighs {total}, and not {size * weight}.")

    if importer == "pprof":  # which has neither a peer nor a target
        seconds = statistics.median(measure(ours).wall_seconds for _ in range(ROUNDS))
        print(f"{'hotloupe-cli functions':28}{seconds:.2f} s wall, {megabytes / seconds:.0f} MB/s")
        return 0
    if importer in MAX_RATIOS_TO_CHECKSUM:
        return 0 if race(ours, "md5sum", ["md5sum", trace], MAX_RATIOS_TO_CHECKSUM[importer]) else 1
    met = race(ours, "Node's JSON.parse", [*NODE_PARSE, trace], MAX_RATIO_TO_NODE, max_peak_mb=None)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
