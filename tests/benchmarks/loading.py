#!/usr/bin/env python3
"""Times `hotloupe-cli functions` against perf's flat report.

Usage: loading.py HOTLOUPE_CLI RECORDING
"""
import sys

from races import race

MAX_RATIO = 0.6


def main() -> int:
    cli, recording = sys.argv[1:]
    report = ["perf", "report", "-i", recording, "--stdio", "--no-children", "-g", "none"]
    return 0 if race([cli, "functions", recording], "perf report", report, MAX_RATIO) else 1


if __name__ == "__main__":
    sys.exit(main())
