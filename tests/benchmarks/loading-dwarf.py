#!/usr/bin/env python3
"""Times `hotloupe-cli functions`, with symbols, on a DWARF recording against `samply import`, which
unwinds it too but loads no symbols. First it checks that the stacks are unwound and named.

Usage: loading-dwarf.py HOTLOUPE_CLI generated|real RECORDING
"""
import math
import sys
import tempfile
from pathlib import Path

from races import race, read_json

MAX_RATIO = 0.5
MAX_RATIO_IF_GENERATED = 0.3
PLANTED_SHARES = {"via_parse": 0.6, "via_index": 0.3, "via_flush": 0.1}
MAX_STANDARD_ERRORS = 4
MIN_CALLERS = 5


def has_planted_callers(cli: str, recording: str) -> bool:
    table = read_json(cli, "callers", recording, "--function", "hot_checksum", "--count",
                      "--depth", "1")
    counts = {row["function"]: row["total"] for row in table["rows"] if row["role"] == "caller"}
    total = sum(counts.values())
    is_right = counts.keys() == PLANTED_SHARES.keys() and all(
        abs(counts[name] - share * total)
        <= MAX_STANDARD_ERRORS * math.sqrt(total * share * (1 - share))
        for name, share in PLANTED_SHARES.items())
    print(f"Callers of hot_checksum {counts}; target 6:3:1: {'met' if is_right else 'MISSED'}")
    return is_right


def has_names_and_callers(cli: str, recording: str) -> bool:
    """Without unwinding no function has callees, and without symbols its name is in brackets."""
    table = read_json(cli, "functions", recording, "--count")
    count: int = sum(not row["function"].startswith("[") and "+0x" not in row["function"]
                     and row["total"] - row["self"] > table["total"] / 4 for row in table["rows"])
    is_right = count >= MIN_CALLERS
    print(f"{count} named functions call others in a quarter of the {table['total']:,} samples;"
          f" target {MIN_CALLERS}: {'met' if is_right else 'MISSED'}")
    return is_right


def main() -> int:
    cli, program, recording = sys.argv[1:]
    is_generated = program == "generated"
    if not (has_planted_callers if is_generated else has_names_and_callers)(cli, recording):
        return 1
    with tempfile.TemporaryDirectory() as folder:
        samply = ["samply", "import", recording, "--save-only", "-o", str(Path(folder, "out.json"))]
        met = race([cli, "functions", recording], "samply import", samply,
                   MAX_RATIO_IF_GENERATED if is_generated else MAX_RATIO)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
