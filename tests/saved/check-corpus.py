#!/usr/bin/env python3
"""Saves each trace of a corpus, and holds the saved profile's tables against the trace's.

Usage: check-corpus.py HOTLOUPE_CLI CORPUS
"""
import concurrent.futures
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tables import list_tables

CLI, CORPUS = sys.argv[1], Path(sys.argv[2])


def run(*words):
    return subprocess.run([CLI, *words], capture_output=True, check=True, timeout=600).stdout


def check(trace):
    """The views that differ; None for a file that is no trace."""
    if subprocess.run([CLI, "info", trace], capture_output=True).returncode:
        return None
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "saved.hotloupe")
        run("convert", trace, "--with-source", "-o", saved)
        ours, theirs = list_tables(run, saved), list_tables(run, trace)
    return [view for view in theirs if ours.get(view) != theirs[view]]


def main():
    traces = sorted(path for path in CORPUS.rglob("*") if path.is_file())
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        results = {trace: views for trace, views in zip(traces, pool.map(check, traces))
                   if views is not None}
    for trace, views in results.items():
        if views:
            print(f"{trace}: {json.dumps(views)} differ")
    n_same = sum(not views for views in results.values())
    print(f"{n_same} of {len(results)} traces give the same tables after saving")
    return 0 if n_same == len(results) > 0 else 1


if __name__ == "__main__":
    sys.exit(main())
