#!/usr/bin/env python3
"""Times `hotloupe-cli functions`, with symbols, on a DWARF recording against `samply import`, which
unwinds it too but loads no symbols. First it checks the callers that workload.py plants.

Usage: loading-dwarf.py HOTLOUPE_CLI RECORDING
"""
import json
import math
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from loading import SKIPPED, race

MAX_RATIO = 0.6
PLANTED_SHARES = {"via_parse": 0.6, "via_index": 0.3, "via_flush": 0.1}
MAX_STANDARD_ERRORS = 4


def has_planted_callers(cli: str, recording: str) -> bool:
    table = subprocess.run([cli, "callers", recording, "--function", "hot_checksum", "--count",
                            "--depth", "1", "--format", "json"], check=True, stdout=subprocess.PIPE)
    counts = {row["function"]: row["total"] for row in json.loads(table.stdout)["rows"]
              if row["role"] == "caller"}
    total = sum(counts.values())
    is_right = counts.keys() == PLANTED_SHARES.keys() and all(
        abs(counts[name] - share * total)
        <= MAX_STANDARD_ERRORS * math.sqrt(total * share * (1 - share))
        for name, share in PLANTED_SHARES.items())
    print(f"Callers of hot_checksum {counts}; target 6:3:1: {'met' if is_right else 'MISSED'}")
    return is_right


def main() -> int:
    cli, recording = sys.argv[1:]
    if not has_planted_callers(cli, recording):
        return 1
    if not shutil.which("samply"):
        print("Skipped: samply is not installed")
        return SKIPPED
    with tempfile.TemporaryDirectory() as folder:
        samply = ["samply", "import", recording, "--save-only", "-o", str(Path(folder, "out.json"))]
        return 0 if race(cli, recording, "samply import", samply, MAX_RATIO) else 1


if __name__ == "__main__":
    sys.exit(main())
