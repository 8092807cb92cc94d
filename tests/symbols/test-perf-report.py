#!/usr/bin/env python3
"""Records a program, and checks each function's samples against `perf report`.

Usage: test-perf-report.py HOTLOUPE_CLI [RECORDING]
"""
import collections
import itertools
import json
import os
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile

FIXTURES = pathlib.Path(__file__).resolve().parent / "fixtures"


def skip(reason):
    print("Skipped:", reason)
    sys.exit(77)


def run(*command):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout


def key(module, function):
    """Pools what has no symbol. perf misnames stubs, or counts them as the `_init` before them."""
    pooled = re.search(r"^\[|^0x|^0+$|@plt$|^_init$", function)
    return module, "(no symbol)" if pooled else function


def count_with_perf(recording):
    report = run("perf", "report", "-i", recording, "--stdio", "--no-children", "-g", "none",
                 "-n", "--sort", "dso,sym", "-t", "\t", "--no-inline")
    counts = collections.Counter()
    for samples, module, function in re.findall(r"^ *[\d.]+% *\t *(\d+) *\t(.*?) *\t\[.\] (.*?) *$",
                                                report, re.MULTILINE):
        counts[key(module, function)] += int(samples)
    return counts


def count_with_hotloupe(cli, recording, *flags):
    table = run(cli, "functions", recording, "--count", "--no-inlines", "--format", "json", *flags)
    counts = collections.Counter()
    for row in json.loads(table)["rows"]:
        counts[key(row["module"] or "[unknown]", row["function"])] += row["self"]
    return +counts


def compare(cli, recording):
    theirs = count_with_perf(recording)
    ours = count_with_hotloupe(cli, recording)
    wrong = {name: (ours[name], theirs[name]) for name in ours | theirs
             if ours[name] != theirs[name]}
    assert theirs and not wrong, f"(ours, perf's): {wrong}"
    print(sum(ours.values()), "samples in", len(ours), "functions agree")
    return ours


def cache_vdso():
    """perf names the vdso's functions only from a copy in its cache, which recording makes."""
    run("perf", "record", "-q", "-e", "cpu-clock", "--no-bpf-event", "--buildid-all",
        "-o", "perf.data", "true")


def record(program, *options):
    """Runs the program for longer and longer, until perf has seen enough of it."""
    for doublings in itertools.count():
        command = ["perf", "record", "-q", "-e", "cpu-clock", "-F", "4000", "--no-bpf-event",
                   *options, program, str(50000 << doublings)]
        if subprocess.run(command, stdout=subprocess.DEVNULL).returncode != 0:
            skip("recording is not allowed here")
        if count_with_perf("perf.data")["program", "churn"] >= 20:
            return


def check_without_build_ids(cli):
    """perf names the kernel from the running one without asking, which is right here."""
    for option in "-z", "--no-buildid":
        if subprocess.run(["perf", "record", "--dry-run", option],
                          stderr=subprocess.DEVNULL).returncode == 0:
            record("./program", option)
            ours, theirs = count_with_hotloupe(cli, "perf.data"), count_with_perf("perf.data")
            for name in ours | theirs:
                assert name[0] != "[kernel.kallsyms]" or ours[name] == theirs[name], (option, name)


def record_and_compare(cli, folder):
    if not shutil.which("perf") or not shutil.which("gcc"):
        skip("perf or gcc is not installed")
    run("gcc", "-O2", "-g", "-o", "program", FIXTURES / "program.c", FIXTURES / "digest.c")
    check_without_build_ids(cli)
    record("./program")
    counts = compare(cli, "perf.data")
    assert counts["program", "churn"] > 0

    sysroot = pathlib.Path(folder, "sysroot")
    os.renames("program", sysroot / os.path.abspath("program").lstrip("/"))
    assert count_with_hotloupe(cli, "perf.data") == counts, "perf's cache should have the program"

    shutil.rmtree(".debug")
    uncached = count_with_hotloupe(cli, "perf.data")
    assert uncached["program", "churn"] == 0
    rooted = count_with_hotloupe(cli, "perf.data", "--sysroot", sysroot)
    assert rooted["program", "churn"] == counts["program", "churn"]
    for name in counts:
        if name[0] == "[kernel.kallsyms]":
            assert uncached[name] == counts[name], f"the running kernel should give {name}"


if __name__ == "__main__":
    program, *given = map(os.path.abspath, sys.argv[1:])
    with tempfile.TemporaryDirectory() as temporary:
        os.chdir(temporary)
        os.environ["HOME"] = temporary
        os.environ.pop("PERF_BUILDID_DIR", None)
        if given:
            cache_vdso()
            compare(program, *given)
        else:
            record_and_compare(program, temporary)
