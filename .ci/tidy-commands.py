#!/usr/bin/env python3
"""Filters compile_commands.json, so that clang-tidy does no work twice or in vain.

A file that several programs share is checked once for each set of macros that it mentions. The
libraries' headers become the system's, in which clang gathers no findings to throw away.
"""
import json
import pathlib
import re
import sys

commands: dict[tuple[str, ...], dict[str, str]] = {}
for entry in json.load(sys.stdin):
    path = pathlib.Path(entry["directory"], entry["file"])
    text = path.read_text(encoding="utf-8") if path.exists() else ""
    macros = [name for name in re.findall(r"-D(\w+)", entry["command"]) if name in text]
    entry["command"] = entry["command"].replace(" -I/usr/", " -isystem /usr/")
    commands.setdefault((entry["file"], *macros), entry)
json.dump(list(commands.values()), sys.stdout)
