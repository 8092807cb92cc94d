#!/usr/bin/env python3
"""Checks that po/POTFILES lists exactly the files that hold translatable strings."""
import pathlib
import re
import sys

ROOT = pathlib.Path(__file__).resolve().parent.parent
MARKS = re.compile(r'\b(HL_N_|N?C?_|ngettext|g_dngettext)\(|translatable="yes"|<schemalist|'
                   r'<mime-info|<component|\[Desktop Entry]')

marked = {
    path.relative_to(ROOT).as_posix()
    for folder in ["app", "core", "data", "plugins"]
    for path in (ROOT / folder).rglob("*")
    if "example" not in path.parts[-2:]  # it has a domain of its own
    and path.suffix in {".c", ".h", ".js", ".ui", ".xml", ".in"}
    and MARKS.search(path.read_text("utf-8"))
}
listed = set((ROOT / "po/POTFILES").read_text("utf-8").split())
for name in sorted(marked ^ listed):
    print("add to" if name in marked else "remove from", "po/POTFILES:", name)
sys.exit(marked != listed)
