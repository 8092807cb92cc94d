#!/usr/bin/env python3
"""Draws an SVG at the sizes that Windows asks for, and packs those PNGs as an icon file.

Usage: make-icon.py RSVG_CONVERT SVG ICO
"""
import struct
import subprocess
import sys
from pathlib import Path

SIZES = [16, 24, 32, 48, 64, 256]
ENTRY = struct.Struct("<BBxxHHII")


def main(converter: str, drawing: str, icon: str) -> None:
    directory = struct.pack("<HHH", 0, 1, len(SIZES))
    start = len(directory) + ENTRY.size * len(SIZES)
    images = b""
    for size in SIZES:
        image = subprocess.check_output([converter, "-w", str(size), "-h", str(size), drawing])
        directory += ENTRY.pack(size % 256, size % 256, 1, 32, len(image), start + len(images))
        images += image
    Path(icon).write_bytes(directory + images)


if __name__ == "__main__":
    main(*sys.argv[1:])
