#!/usr/bin/env python3
"""Joins the probe's sources into the one file that a project can take in.

Usage: join.py OUTPUT INTERNAL_HEADER SOURCE...
"""
import sys
from pathlib import Path

LEFT_OUT = ("#pragma once", '#include "internal.h"')


def main() -> None:
    lines = ["/* Hotloupe's probe, under the MIT licence. Compile it as C, beside its header. */",
             "#ifndef HLP_DISABLE", "#define HLP_PRIVATE static"]
    for source in sys.argv[2:]:
        text = Path(source).read_text(encoding="utf-8")
        lines += ["", *(line for line in text.splitlines() if line not in LEFT_OUT)]
    lines += ["", "#endif", "typedef int HlpNothing; /* C wants something in each file */", ""]
    Path(sys.argv[1]).write_text("\n".join(lines), encoding="utf-8")


main()
