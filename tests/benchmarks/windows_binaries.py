"""What the two benchmarks of PDBs share: finding binaries, and having their addresses named."""
import os
import random
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

FOLDER_VARIABLE = "HOTLOUPE_MSVC_BINARIES"
SYMBOLIZER = os.environ.get("LLVM_SYMBOLIZER", "llvm-symbolizer")
CODE_START = 0x1000


class Link(NamedTuple):
    function: str
    file: str
    line: int


def list_msvc_binaries() -> list[Path]:
    """Those that have a PDB beside them, the one with the largest PDB first."""
    folder = os.environ.get(FOLDER_VARIABLE)
    binaries = [path for path in (Path(folder).iterdir() if folder else [])
                if path.suffix in (".dll", ".exe") and path.with_suffix(".pdb").exists()]
    return sorted(binaries, key=lambda path: -path.with_suffix(".pdb").stat().st_size)


def pick_addresses(binary: Path, count: int) -> list[int]:
    sections = subprocess.check_output(["llvm-readobj", "--sections", binary], text=True)
    text = re.search(r"Name: \.text.*\s+VirtualSize: (\w+)\s+VirtualAddress: (\w+)", sections)
    assert text and int(text[2], 16) == CODE_START
    return sorted(random.Random(1).sample(range(CODE_START, CODE_START + int(text[1], 16)), count))


def llvm_command(binary: Path) -> list[str]:
    return [SYMBOLIZER, f"--obj={binary}", "--relative-address", "--functions=short"]


def run(command: list[str], addresses: list[int]) -> str:
    return subprocess.check_output(command, input="".join(f"{a}\n" for a in addresses), text=True)


def parse_chains(output: str) -> list[list[Link]]:
    """Each address's links, outermost first."""
    chains: list[list[Link]] = [[]]
    for function, file, line, is_last in re.findall(r"(.*)\n(.*):(\d+):\d+\n(\n?)", output):
        chains[-1].insert(0, Link(function, file, int(line)))
        if is_last:
            chains.append([])
    return chains[:-1]
