#!/usr/bin/env python3
"""Times `hotloupe-cli functions --no-symbols` on a Firefox profile against Node, which only reads
and parses it: the least that a viewer in a browser must do.

Usage: loading-firefox.py HOTLOUPE_CLI CACHE_FOLDER RECORDING

The profile is what samply makes of the recording. It is kept in CACHE_FOLDER.
"""
import os
import sys
from pathlib import Path

from races import NODE_PARSE, make_once, race, require

MAX_RATIO = 0.4


def main() -> int:
    cli, cache, recording = sys.argv[1:]
    require("samply", "node")
    profile = make_once(Path(cache, Path(recording).stem + ".samply.json"), Path(recording),
                        lambda to: ["samply", "import", recording, "--save-only", "-o", to])
    print(f"{profile} has {os.path.getsize(profile) / 1e6:.0f} MB.")
    met = race([cli, "functions", profile, "--no-symbols"], "Node's JSON.parse",
               [*NODE_PARSE, profile], MAX_RATIO, max_peak_mb=None)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
