#!/usr/bin/env python3
"""Builds the probe's example against a moved installation, and runs it on OpenGL.

Usage: test-swarm.py BUILD_FOLDER
"""
import json
import shutil
import sys
from pathlib import Path

import installed
from cases import run_case
from desktop import wait_for

BUILD = Path(sys.argv[1]).resolve()
OVER_BUDGET = "#ff7850"
MS = 1_000_000


def test_swarm(desktop):
    tree = installed.Tree(BUILD, desktop.home)
    copy = shutil.copytree(tree.data / "probe/example", desktop.home / "copy")
    tree.run("meson", "setup", copy / "build", copy, "--werror")
    tree.run("meson", "compile", "-C", copy / "build")
    game = desktop.start(copy / "build/swarm")
    wait_for("a stutter in the overlay", lambda: desktop.count_pixels(OVER_BUDGET) > 50)
    desktop.run(tree.cli, "record", "--recorder", "probe", str(game.pid), "--duration", "3s", "-o",
                "live.hotloupe")
    rows = json.loads(desktop.run(tree.cli, "markers", "live.hotloupe", "--limit", "0", "--format",
                                  "json"))["rows"]
    assert {row["thread"] for row in rows} == {"main", "worker", "GPU"}
    cpu, gpu = ([row["start"] for row in rows if (row["name"], row["thread"]) == ("birds", thread)]
                for thread in ("main", "GPU"))
    # The GPU's times come late, so the first may be of a frame from before the recording.
    gpu = [start for start in gpu if start > cpu[0] - MS]
    assert len(gpu) > 3 and 0 <= len(cpu) - len(gpu) <= 3, (cpu, gpu)
    assert all(drawn > given - MS for given, drawn in zip(cpu, gpu)), (cpu, gpu)
    assert gpu[-1] < cpu[-1] + 1000 * MS


run_case(test_swarm)
