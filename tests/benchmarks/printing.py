#!/usr/bin/env python3
"""Times the first 30 rows of the largest trees, as text, against those of `functions`.

Usage: printing.py HOTLOUPE_CLI RECORDING
"""
import sys

from races import race

MAX_RATIO = 1.5
COMMANDS = [["pivot", "--by", "thread,stack"], ["flame-graph", "--invert"]]


def main() -> int:
    cli, recording = sys.argv[1:]
    met = [race([cli, command, recording, *options], "hotloupe-cli functions",
                [cli, "functions", recording], MAX_RATIO) for command, *options in COMMANDS]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
