#!/usr/bin/env python3
"""Times requests to `hotloupe-cli serve` for the top 50 functions, each in a new time range.

Usage: serving.py HOTLOUPE_CLI RECORDING

Each range is drawn at random and is at least half of the trace. The time is the client's, from
connecting to having parsed the answer.
"""
import json
import random
import statistics
import sys
import time

from races import judge
from routes import serve

ROUNDS = 40
ROWS = 50
MAX_MS = 100


def main() -> int:
    cli, recording = sys.argv[1:]
    with serve(cli, recording) as fetch:
        duration_ms = json.loads(fetch("info"))["duration"] // 10**6
        dice = random.Random(1)
        times_ms = []
        for _ in range(ROUNDS):
            start = dice.randrange(duration_ms // 4)
            end = duration_ms - dice.randrange(duration_ms // 4)
            started = time.perf_counter()
            answer = json.loads(fetch(f"functions?limit={ROWS}&from={start}ms&to={end}ms"))
            times_ms.append(1000 * (time.perf_counter() - started))
            assert len(answer["rows"]) == ROWS
    print(f"{ROUNDS} requests took {min(times_ms):.0f} to {max(times_ms):.0f} ms")
    return 0 if judge("Median", statistics.median(times_ms), MAX_MS, "ms") else 1


if __name__ == "__main__":
    sys.exit(main())
