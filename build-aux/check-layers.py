#!/usr/bin/env python3
"""Checks, by the symbols of built objects, that each folder uses only the folders before it.

Usage: check-layers.py [--no-circles] OBJECT_FOLDER LAYER...

The layers are named lowest first. Folders that are joined by a comma stand side by side, and none
of them may use another. With --no-circles, no object may lead back to itself through others either.
"""
import graphlib
import subprocess
import sys
from collections import defaultdict
from pathlib import Path


def list_symbols(objects: list[Path]) -> tuple[dict[str, str], list[tuple[str, str]]]:
    """Returns the object that defines each symbol, and each object's uses of others' symbols."""
    listing = subprocess.run(["nm", "--portability", "--print-file-name", "--extern-only",
                              *(path.name for path in objects)], cwd=objects[0].parent,
                             check=True, capture_output=True, text=True).stdout
    definers, uses = {}, []
    for line in listing.splitlines():
        name, symbol, kind = line.split()[:3]
        if kind == "U":
            uses.append((name.rstrip(":"), symbol))
        else:
            definers[symbol] = name.rstrip(":")
    return definers, uses


def find_circle(definers: dict[str, str], uses: list[tuple[str, str]]) -> list[str]:
    order: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
    for user, symbol in uses:
        if symbol in definers:
            order.add(definers[symbol], user)
    try:
        order.prepare()
    except graphlib.CycleError as error:
        return ["A circle: " + " uses ".join(error.args[1])]
    return []


def find_faults(objects: list[Path], layers: list[str], allows_circles: bool) -> list[str]:
    ranks = {folder: rank for rank, layer in enumerate(layers) for folder in layer.split(",")}
    # Meson names the object of FOLDER/FILE.c FOLDER_FILE.c.o.
    folders = {path.name: path.name.partition("_")[0] for path in objects}
    faults = [f"{name} is in no layer" for name, folder in folders.items() if folder not in ranks]
    if faults:
        return faults
    definers, uses = list_symbols(objects)
    upward = defaultdict(list)
    for user, symbol in uses:
        own, other = folders[user], folders[definers.get(symbol, user)]
        if own != other and ranks[other] >= ranks[own]:
            upward[user, definers[symbol]].append(symbol)
    faults = [f"{user} uses {definer}: {' '.join(symbols)}"
              for (user, definer), symbols in sorted(upward.items())]
    return faults + ([] if allows_circles else find_circle(definers, uses))


def main() -> int:
    folder, *layers = (word for word in sys.argv[1:] if word != "--no-circles")
    objects = sorted(Path(folder).glob("*_*.c.o*"))
    objects = [path for path in objects if path.suffix in (".o", ".obj")]
    faults = (find_faults(objects, layers, "--no-circles" not in sys.argv) if objects
              else ["There are no objects."])
    print(*faults, sep="\n", end="\n" if faults else "")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
