#!/usr/bin/env python3
"""Times requests to `hotloupe-cli serve` for the top 50 functions, each in a new time range.

Usage: serving.py HOTLOUPE_CLI RECORDING

Each range is drawn at random and is at least half of the trace. The time is the client's, from
connecting to having parsed the answer.
"""
import json
import random
import statistics
import subprocess
import sys
import time
import urllib.request
from typing import Any

from races import judge

ROUNDS = 40
ROWS = 50
MAX_MS = 100


def main() -> int:
    cli, recording = sys.argv[1:]
    with subprocess.Popen([cli, "serve", recording], stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        address, token = server.stdout.readline().strip().split("?token=")
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        opener.addheaders = [("Authorization", "Bearer " + token)]

        def ask(route: str) -> Any:
            with opener.open(f"{address}api/{route}") as response:
                return json.load(response)

        try:
            duration_ms = ask("info")["duration"] // 10**6
            dice = random.Random(1)
            times_ms = []
            for _ in range(ROUNDS):
                start = dice.randrange(duration_ms // 4)
                end = duration_ms - dice.randrange(duration_ms // 4)
                started = time.perf_counter()
                answer = ask(f"functions?limit={ROWS}&from={start}ms&to={end}ms")
                times_ms.append(1000 * (time.perf_counter() - started))
                assert len(answer["rows"]) == ROWS
        finally:
            server.terminate()
    print(f"{ROUNDS} requests took {min(times_ms):.0f} to {max(times_ms):.0f} ms")
    return 0 if judge("Median", statistics.median(times_ms), MAX_MS, "ms") else 1


if __name__ == "__main__":
    sys.exit(main())
