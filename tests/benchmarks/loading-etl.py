#!/usr/bin/env python3
"""Times `hotloupe-cli functions` against md5sum on an ETL file of a million samples.

Usage: loading-etl.py HOTLOUPE_CLI WRITE_ETL TRACE

TRACE is written first, unless it is newer than its writer. The method is that of loading.py.
"""
import json
import shutil
import subprocess
import sys
from pathlib import Path

from loading import SKIPPED, race

MAX_RATIO = 3
SAMPLES = 1_000_000


def main() -> int:
    cli, writer, trace = sys.argv[1:]
    if not shutil.which("md5sum"):
        print("Skipped: md5sum is not installed")
        return SKIPPED
    if not Path(trace).exists() or Path(trace).stat().st_mtime < Path(writer).stat().st_mtime:
        subprocess.run([writer, trace, "plain", str(SAMPLES)], check=True)

    # Speed counts only if the answer is right: every stack reaches one of the two roots.
    command = [cli, "functions", trace, "--count", "--format", "json"]
    rows = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["rows"]
    roots = ("App.Function0()", "App.Function1()")
    rooted = sum(row["total"] for row in rows if row["function"] in roots)
    if rooted != SAMPLES:
        sys.exit(f"{rooted} of {SAMPLES} samples have their whole stack")
    return 0 if race(cli, trace, "md5sum", ["md5sum", trace], MAX_RATIO) else 1


if __name__ == "__main__":
    sys.exit(main())
