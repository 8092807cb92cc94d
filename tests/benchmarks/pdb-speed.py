#!/usr/bin/env python3
"""Times the naming of 10,000 addresses from a PDB of about 26 MB, against llvm-symbolizer.

Usage: pdb-speed.py NAME_ADDRESSES

The PDB is the largest in the folder that HOTLOUPE_MSVC_BINARIES names, or else a generated one.
The two programs take turns, and a first round, which fills the page cache, does not count.
"""
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from races import judge, require
from windows_binaries import (SYMBOLIZER, list_msvc_binaries, llvm_command, parse_chains,
                              pick_addresses, run)

ADDRESSES = 10_000
ROUNDS = 3
MAX_RATIO = 1.0
OBJECTS = 650
FUNCTIONS_PER_OBJECT = 60

FUNCTION = """
static inline int inner{n}(int value) {{ sink = value; return sink * {n}; }}
static inline int middle{n}(int value) {{ return inner{n}(value) + inner{n}(sink); }}
__attribute__((used)) static int outer{n}(int count)
{{
    int sum = middle{n}(count);
    while (sink < count)
        sum ^= middle{n}(sum);
    return sum;
}}
"""


def generate(folder: Path) -> Path:
    """Links many copies of an object file whose functions are all static."""
    require("clang", "lld-link")
    functions = (FUNCTION.format(n=n) for n in range(FUNCTIONS_PER_OBJECT))
    (folder / "unit.c").write_text("static volatile int sink;\n" + "".join(functions))
    subprocess.run(["clang", "--target=x86_64-pc-windows-msvc", "-O2", "-g", "-gcodeview", "-c",
                    "unit.c", "-o", "unit.obj"], cwd=folder, check=True)
    objects = [shutil.copy(folder / "unit.obj", folder / f"{n}.obj") for n in range(OBJECTS)]
    subprocess.run(["lld-link", "/dll", "/noentry", "/debug", "/out:generated.dll", *objects],
                   cwd=folder, check=True)
    return folder / "generated.dll"


def measure(command: list[str], addresses: list[int]) -> float:
    started = time.perf_counter()
    output = run(command, addresses)
    seconds = time.perf_counter() - started
    if sum(chain[0].line > 0 for chain in parse_chains(output)) < len(addresses) / 2:
        sys.exit(f"{command[0]} found no line for most addresses")
    return seconds


def main() -> int:
    require(SYMBOLIZER, "llvm-readobj")
    with tempfile.TemporaryDirectory() as folder:
        binary = next(iter(list_msvc_binaries()), None) or generate(Path(folder))
        pdb = binary.with_suffix(".pdb")
        print(f"{pdb.name}, {pdb.stat().st_size / 1e6:.0f} MB")
        addresses = pick_addresses(binary, ADDRESSES)
        rounds = [(measure([sys.argv[1], str(binary)], addresses),
                   measure(llvm_command(binary), addresses)) for _ in range(1 + ROUNDS)][1:]
    for name, seconds in zip(("Hotloupe", SYMBOLIZER), zip(*rounds)):
        print(f"{name:24}{statistics.median(seconds):.2f} s wall")
    ratio = statistics.median(ours / theirs for ours, theirs in rounds)
    return 0 if judge("Wall time over LLVM's", ratio, MAX_RATIO, "times") else 1


if __name__ == "__main__":
    sys.exit(main())
