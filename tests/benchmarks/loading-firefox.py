#!/usr/bin/env python3
"""Times `hotloupe-cli functions --no-symbols` on a Firefox profile against Node, which only reads
and parses it: the least that a viewer in a browser must do.

Usage: loading-firefox.py HOTLOUPE_CLI CACHE_FOLDER RECORDING

The profile is what samply makes of the recording. It is kept in CACHE_FOLDER.
"""
import shutil
import subprocess
import sys
from pathlib import Path

from loading import SKIPPED, race

MAX_RATIO = 0.75
PARSE = "JSON.parse(require('fs').readFileSync(process.argv[1], 'utf8'))"


def convert(recording: Path, profile: Path) -> None:
    if profile.exists() and profile.stat().st_mtime > recording.stat().st_mtime:
        return
    partial = profile.with_suffix(".partial")
    subprocess.run(["samply", "import", recording, "--save-only", "-o", partial], check=True)
    partial.replace(profile)


def main() -> int:
    cli, cache, recording = sys.argv[1:]
    if not shutil.which("samply") or not shutil.which("node"):
        print("Skipped: samply or node is not installed")
        return SKIPPED
    profile = Path(cache, Path(recording).stem + ".samply.json")
    convert(Path(recording), profile)
    print(f"{profile.name} has {profile.stat().st_size / 1e6:.0f} MB.")
    node = ["node", "-e", PARSE, str(profile)]
    met = race(cli, str(profile), "Node's JSON.parse", node, MAX_RATIO,
               options=["--no-symbols"], max_peak_mb=None)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
