#!/usr/bin/env python3
"""Checks functions, lines and inlined calls on PDBs that MSVC wrote.

Usage: pdb-agreement.py NAME_ADDRESSES, with HOTLOUPE_MSVC_BINARIES naming a folder of C binaries
and their PDBs.

llvm-symbolizer misses inlined calls in such files (docs/pdb.md), so where it differs, the rows that
llvm-pdbutil prints decide. An address that agrees with neither fails the check.
"""
import bisect
import re
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from races import SKIPPED, require
from windows_binaries import (CODE_START, FOLDER_VARIABLE, SYMBOLIZER, Link,
                              list_msvc_binaries, llvm_command, parse_chains, pick_addresses, run)

ADDRESSES = 20_000
NAME_WIDTH = 32  # llvm-pdbutil cuts the names of inlined functions here


@dataclass
class Procedure:
    size: int
    names: set[str] = field(default_factory=set)  # several, if the linker merged equal code
    rows: list[tuple[range, str, int]] = field(default_factory=list)  # inlined code, outer first


class Dump:
    """The first section of a PDB, as llvm-pdbutil prints it."""

    def __init__(self, pdb: Path) -> None:
        def split_modules(option: str) -> dict[str, str]:
            text = subprocess.check_output(["llvm-pdbutil", "dump", option, pdb], text=True)
            pieces = re.split(r"\n *Mod (\d+) \|", text)
            return dict(zip(pieces[1::2], pieces[2::2]))

        self.procedures: dict[int, Procedure] = {}
        inlinees = split_modules("--il")
        for module, symbols in split_modules("--symbols").items():
            first_lines = re.findall(r"(0x\w+) \| +(\d+) \|", inlinees.get(module, ""))
            self.add_procedures(symbols, {inlinee: int(line) for inlinee, line in first_lines})
        self.starts = sorted(self.procedures)

        self.lines: dict[int, int] = {}
        for lines in split_modules("-l").values():
            for rows in re.findall(r"0001:\w+-\w+, line/addr .*\n((?:  .*\d.*\n)+)", lines):
                self.lines.update((CODE_START + int(offset, 16), int(line))
                                  for line, offset in re.findall(r" (\d+) (\w{8})\b", rows))

    def add_procedures(self, symbols: str, first_lines: dict[str, int]) -> None:
        pattern = r"\[size = \d+\] `(.*)`\n.*addr = 0001:(\d+), code size = (\d+)"
        for text in re.split(r"\| S_[GL]PROC32 ", symbols)[1:]:
            if header := re.match(pattern, text):
                procedure = self.procedures.setdefault(CODE_START + int(header[2]),
                                                       Procedure(int(header[3])))
                if not procedure.names:
                    for inlinee, name, steps in re.findall(
                            r"inlinee = (\w+) \((.*)\), parent.*\n((?:[^|\n]*\n)*)", text):
                        procedure.rows += list_rows(name, first_lines[inlinee], steps)
                procedure.names.add(header[1])

    def find(self, address: int) -> tuple[int, Procedure] | None:
        start = self.starts[bisect.bisect(self.starts, address) - 1]
        procedure = self.procedures[start]
        return (start, procedure) if 0 <= address - start < procedure.size else None

    def confirms(self, address: int, chain: list[Link]) -> bool:
        found = self.find(address)
        assert found
        start, procedure = found
        line = next((self.lines[at] for at in range(address, start - 1, -1) if at in self.lines), 0)
        inlined = [(name[:NAME_WIDTH], its_line) for code, name, its_line in procedure.rows
                   if address - start in code]
        return (chain[0].function in procedure.names and chain[0].line == line and
                [(link.function[:NAME_WIDTH], link.line) for link in chain[1:]] == inlined)


def list_rows(name: str, first_line: int, steps: str) -> list[tuple[range, str, int]]:
    rows: list[tuple[range, str, int]] = []
    line = first_line
    open_row: tuple[int, int] | None = None
    for step in steps.splitlines():
        if moved := re.search(r"line (-?\d+) ", step):
            line = first_line + int(moved[1])
        for is_end, offset in re.findall(r"code (end )?(0x\w+)", step):
            if open_row:
                rows.append((range(open_row[0], int(offset, 16)), name, open_row[1]))
            open_row = None if is_end else (int(offset, 16), line)
    return rows


def check(program: str, binary: Path) -> bool:
    dump = Dump(binary.with_suffix(".pdb"))
    addresses = [address for address in pick_addresses(binary, ADDRESSES) if dump.find(address)]
    our_chains = parse_chains(run([program, str(binary)], addresses))
    their_chains = parse_chains(run(llvm_command(binary), addresses))
    counts: Counter[str] = Counter()
    for address, ours, theirs in zip(addresses, our_chains, their_chains, strict=True):
        if ours == theirs:
            counts["equal to llvm-symbolizer"] += 1
        elif not dump.confirms(address, ours):
            counts["WRONG"] += 1
            print(f"{address:#x}: {ours}, but llvm-symbolizer has {theirs}")
        elif ours[0].function != theirs[0].function:
            counts["another name for the same code"] += 1
        elif len(ours) != len(theirs):
            counts["inlined calls that only llvm-pdbutil confirms"] += 1
        else:
            counts["lines that only llvm-pdbutil confirms"] += 1
    print(f"{binary.name}: {len(addresses)} addresses in functions")
    for kind, count in counts.most_common():
        print(f"{count:8} {count / len(addresses):6.1%}  {kind}")
    return bool(addresses) and not counts["WRONG"]


def main() -> int:
    require(SYMBOLIZER, "llvm-pdbutil", "llvm-readobj")
    binaries = list_msvc_binaries()
    if not binaries:
        print(f"Skipped: {FOLDER_VARIABLE} names no folder with binaries and their PDBs")
        return SKIPPED
    return 0 if all([check(sys.argv[1], binary) for binary in binaries]) else 1


if __name__ == "__main__":
    sys.exit(main())
