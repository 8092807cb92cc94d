#!/usr/bin/env python3
"""Times `hotloupe-cli functions` against md5sum on a recording of a busy C# program.

Usage: loading-nettrace.py HOTLOUPE_CLI CACHE_FOLDER
"""
import importlib
import sys
from pathlib import Path
from typing import Any


from races import race, read_json, skip

dotnet: Any = importlib.import_module("dotnet")  # it is among the helpers of the tests

MAX_RATIO = 2
SECONDS = 15


def main() -> int:
    cli, cache = sys.argv[1:]
    if dotnet.find_version() < dotnet.OLDEST_SDK:
        skip("no dotnet with a recent SDK is on the PATH")
    trace = Path(cache, "depot.nettrace").resolve()
    if not trace.exists():
        partial = trace.with_suffix(".partial")
        dotnet.record(partial, dotnet.build(trace.with_suffix("")), "load", str(SECONDS))
        partial.replace(trace)
    print(f"{trace} has {trace.stat().st_size / 1e6:.0f} MB.")

    # Speed counts only if the answer is right.
    top = read_json(cli, "lines", str(trace), "--metric", "allocated", "--limit", "1")["rows"][0]
    if "new byte[1000]" not in (top["text"] or ""):
        sys.exit(f"The line that allocates most is not found: {top}")
    met = race([cli, "functions", str(trace)], "md5sum", ["md5sum", str(trace)], MAX_RATIO)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
