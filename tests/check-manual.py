#!/usr/bin/env python3
"""Checks that the manual's links lead somewhere, and that each bundled view has its heading."""
import pathlib
import re
import sys

ROOT = pathlib.Path(__file__).parents[1]


def read_prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.S)


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", read_prose(page), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


problems = []
for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
    for target in re.findall(r"\]\(([^):]*)\)", read_prose(page)):
        name, _, anchor = target.partition("#")
        path = page.parent / name if name else page
        if not path.exists() or anchor and anchor not in list_anchors(path):
            problems.append(f"{page.name} links to {target}, which is not there")
anchors = [anchor for name in ("views", "code", "time", "waits", "events", "comparing")
           for anchor in list_anchors(ROOT / f"docs/{name}.md")]
problems += [f"The view {folder.name} has no heading" for folder in ROOT.glob("plugins/views/*/")
             if folder.is_dir() and anchors.count(folder.name) != 1]
sys.exit("\n".join(problems) or None)
