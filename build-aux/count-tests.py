#!/usr/bin/env python3
"""Sums up meson's testlog.json as "N passed, N failed, N skipped".

meson counts programs, which hides a case that one of them skipped. This counts each case of a
program that speaks TAP, and any other program as one.

Usage: count-tests.py LOG
"""
import json
import re
import sys
from collections import Counter
from pathlib import Path

TAP_CASE = re.compile(r"^(not )?ok\b(.*)$", re.MULTILINE)
TAP_DIRECTIVE = re.compile(r"#\s*(SKIP|TODO)", re.IGNORECASE)
VERDICTS = {"OK": "passed", "EXPECTEDFAIL": "passed", "SKIP": "skipped"}


def count_cases(result: str, output: str) -> Counter[str]:
    counts = Counter(
        "skipped" if TAP_DIRECTIVE.search(rest) else "failed" if negation else "passed"
        for negation, rest in TAP_CASE.findall(output)
    )
    verdict = VERDICTS.get(result, "failed")
    # A program can crash, hang or leak after all the cases that it reported have passed.
    if not counts or (verdict == "failed" and not counts["failed"]):
        counts[verdict] += 1
    return counts


def main() -> None:
    counts: Counter[str] = Counter()
    with Path(sys.argv[1]).open(encoding="utf-8") as log:
        for program in map(json.loads, log):
            counts += count_cases(program["result"], program["stdout"] or "")
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")


if __name__ == "__main__":
    main()
