#!/usr/bin/env python3
"""Prints a manifest with the local runtime in place of GNOME's, and sources that are on disk.

Usage: local-manifest.py MANIFEST DOWNLOAD_FOLDER

Archives come through apt and npm, so that no maker's site is needed. Where Debian has the maker's
own file, it must have the manifest's checksum. The others are the same release, packed anew.
APT_CONFIG must give apt the source packages of the Debian release that has these versions.
"""
import hashlib
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

PLATFORM = "org.hotloupe.LocalPlatform"
SDK = "org.hotloupe.LocalSdk"
BRANCH = "1"
REPACKED = {"binutils", "tree-sitter"}


def run(folder: Path, *command: str) -> str:
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def fetch(url: str, checksum: str, downloads: Path) -> Path:
    match = re.search(r"/([a-z][\w-]*)(?:/archive/refs/tags/[a-z-]*|-)([\d.]+)\.tar\.\w+$", url)
    if not match:
        sys.exit(f"There is no name and version in {url}.")
    name, version = match.groups()
    if name.startswith("tree-sitter-"):
        archive = downloads / f"{name}-{version}.tgz"
        if not archive.exists():
            run(downloads, "npm", "pack", "--silent", "--ignore-scripts", f"{name}@{version}")
        return archive

    pattern = f"{name}_{version}.orig.tar.*[z2]"
    if not any(downloads.glob(pattern)):
        run(downloads, "apt-get", "source", "--download-only", "--tar-only", "--only-source", name)
    for archive in downloads.glob(pattern):
        if name not in REPACKED and hashlib.sha256(archive.read_bytes()).hexdigest() != checksum:
            sys.exit(f"{archive} does not have the checksum that the manifest gives for {url}.")
        return archive
    sys.exit(f"Debian has another version of {name} than {version}.")


def localize(module: dict[str, Any], home: Path, downloads: Path) -> None:
    for inner in module.get("modules", []):
        localize(inner, home, downloads)
    for source in module.get("sources", []):
        if "url" in source:
            source["path"] = str(fetch(source.pop("url"), source.pop("sha256"), downloads))
        else:
            source["path"] = str((home / source["path"]).resolve())


def main() -> None:
    path, downloads = (Path(argument).resolve() for argument in sys.argv[1:])
    # flatpak-builder only warns of a key that it does not know.
    shown = subprocess.run(["flatpak-builder", "--show-manifest", path], cwd=downloads,
                           capture_output=True, text=True)
    if shown.returncode != 0 or shown.stderr:
        sys.exit(f"{path}: {shown.stderr}")
    manifest = json.loads(shown.stdout)
    manifest["sdk"] = f"{SDK}//{BRANCH}"
    if manifest["runtime"] == "org.gnome.Platform":
        manifest |= {"runtime": PLATFORM, "runtime-version": BRANCH}
    localize(manifest, path.parent, downloads)
    json.dump(manifest, sys.stdout, indent=2)


if __name__ == "__main__":
    main()
