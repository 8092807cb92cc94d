#!/usr/bin/env python3
"""Saves a recording, and holds the saved profile's size and loading time against the recording's.

Usage: saving.py HOTLOUPE_CLI RECORDING
"""
import os
import sys
import tempfile

from races import judge, measure, race


def main() -> int:
    cli, recording = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        saved = os.path.join(folder, "saved.hotloupe")
        saving = measure([cli, "convert", recording, "-o", saved])
        print(f"{'Saving':28}{saving.wall_seconds:.2f} s wall")
        is_small = judge("Size", os.path.getsize(saved) / os.path.getsize(recording), 0.1, "times")
        is_fast = race([cli, "functions", saved], "the same, of perf.data",
                       [cli, "functions", recording], 0.5)
    return 0 if is_small and is_fast else 1


if __name__ == "__main__":
    sys.exit(main())
