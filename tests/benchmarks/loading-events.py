#!/usr/bin/env python3
"""Times an ETL file of 100,000 samples among ten million events: its functions against md5sum, and
then the view of its events.

Usage: loading-events.py HOTLOUPE_CLI WRITE_ETL EVENTS TRACE
"""
import subprocess
import sys
from pathlib import Path

from races import make_once, race, read_json

MAX_RATIO = 0.5
SAMPLES = 100_000


def main() -> int:
    cli, writer, view, trace = sys.argv[1:]
    make_once(Path(trace), Path(writer), lambda to: [writer, to, "eventful", str(SAMPLES)])
    rows = read_json(cli, "events", trace, "--summary")["rows"]
    if (rows[0]["name"], rows[0]["count"]) != ("Query", 90 * SAMPLES):
        sys.exit(f"The commonest event is {rows[0]}")
    is_fast = race([cli, "functions", trace], "md5sum", ["md5sum", trace], MAX_RATIO)
    sys.stdout.flush()
    return subprocess.run([view, trace], check=False).returncode or (0 if is_fast else 1)


if __name__ == "__main__":
    sys.exit(main())
