#!/usr/bin/env python3
"""Times `hotloupe-cli functions` against md5sum on an ETL file of a million samples.

Usage: loading-etl.py HOTLOUPE_CLI WRITE_ETL TRACE

TRACE is written first, unless it is newer than its writer.
"""
import sys
from pathlib import Path

from races import make_once, race, read_json

MAX_RATIO = 1.2
SAMPLES = 1_000_000


def main() -> int:
    cli, writer, trace = sys.argv[1:]
    make_once(Path(trace), Path(writer), lambda to: [writer, to, "plain", str(SAMPLES)])

    # Speed counts only if the answer is right: every stack reaches one of the two roots.
    rows = read_json(cli, "functions", trace, "--count")["rows"]
    roots = ("App.Function0()", "App.Function1()")
    rooted = sum(row["total"] for row in rows if row["function"] in roots)
    if rooted != SAMPLES:
        sys.exit(f"{rooted} of {SAMPLES} samples have their whole stack")
    return 0 if race([cli, "functions", trace], "md5sum", ["md5sum", trace], MAX_RATIO) else 1


if __name__ == "__main__":
    sys.exit(main())
