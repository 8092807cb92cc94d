#!/usr/bin/env python3
"""Makes a folder that runs on a Windows machine with nothing installed, and a zip of it.

Usage: bundle.py BUILD_FOLDER LIBRARY_PREFIX OUTPUT_FOLDER

LIBRARY_PREFIX holds what the build was linked to: in MSYS2, $MINGW_PREFIX. It prints the folder's
path. OBJDUMP names the objdump to use.
"""
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parents[2]

# What the libraries open as they run, which no import table names.
NEEDED = [
    "bin/gdbus.exe",
    "bin/gspawn-win64-helper*.exe",
    "share/glib-2.0/schemas/org.gtk.gtk4.Settings.*.xml",
    "share/icons/Adwaita/index.theme",
    "share/icons/Adwaita/symbolic*",
    "share/licenses",
]
# The same, but only MSYS2 has it. The cross-build has neither TLS nor SVG, and has dot built in.
NEEDED_IN_MSYS2 = [
    "lib/gdk-pixbuf-2.0/*/loaders.cache",
    "lib/gdk-pixbuf-2.0/*/loaders/*svg*.dll",
    "lib/gio/modules/libgioopenssl.dll",  # which trusts the certificates that Windows does
    "share/icons/Adwaita/scalable",
    "share/icons/hicolor/index.theme",
]
CATALOGUES = ["glib20.mo", "gtk40.mo", "libadwaita.mo"]


def introspect(build: Path, topic: str) -> Any:
    return json.loads((build / "meson-info" / f"intro-{topic}.json").read_bytes())


def install(build: Path, folder: Path) -> None:
    options = {option["name"]: option["value"] for option in introspect(build, "buildoptions")}
    prefix = Path(options["prefix"])
    with tempfile.TemporaryDirectory(dir=folder.parent) as stage:
        subprocess.run(["meson", "install", "-C", build, "--quiet", "--strip", "--destdir", stage],
                       check=True, stdout=sys.stderr)
        (stage / prefix.relative_to(prefix.anchor)).rename(folder)
    for import_library in folder.glob("lib/hotloupe/plugins/*.dll.a"):
        import_library.unlink()
    shutil.copy(SOURCE / "LICENSE", folder / "LICENSE.txt")


class Bundle:
    def __init__(self, libraries: Path, folder: Path) -> None:
        self.libraries = libraries
        self.folder = folder

    def take(self, path: Path) -> None:
        copy = self.folder / path.relative_to(self.libraries)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
            shutil.copytree(path, copy, dirs_exist_ok=True)
        else:
            shutil.copy(path, copy)

    def take_all(self, *patterns: str) -> None:
        """Fails unless one of the patterns matches."""
        paths = [path for pattern in patterns for path in self.libraries.glob(pattern)]
        if not paths:
            sys.exit(f"{self.libraries} has no {' or '.join(patterns)}.")
        for path in paths:
            self.take(path)

    def take_translations(self) -> None:
        for language in self.folder.glob("share/locale/*/LC_MESSAGES"):
            for name in CATALOGUES:
                catalogue = self.libraries / language.relative_to(self.folder) / name
                if catalogue.exists():
                    self.take(catalogue)

    def take_dot(self) -> None:
        """graphviz finds its layouts through a list, of which only dot's entry is kept."""
        self.take_all("bin/*gvplugin_dot_layout*.dll", "lib/graphviz/*gvplugin_dot_layout*.dll")
        self.take_all("bin/config[0-9]*", "lib/graphviz/config[0-9]*")
        for listing in self.folder.rglob("config[0-9]*"):
            entries = re.findall(rb"(?ms)^\S*dot_layout.*?^}", listing.read_bytes())
            listing.write_bytes(entries[0] + b"\n")

    def take_imported_dlls(self) -> None:
        """A DLL that the prefix lacks is one of Windows'."""
        available = {dll.name.lower(): dll for dll in self.libraries.glob("bin/*.dll")}
        for own in self.folder.glob("bin/*.dll"):
            available.pop(own.name.lower(), None)
        importers = [*self.folder.rglob("*.exe"), *self.folder.rglob("*.dll")]
        while importers:
            headers = subprocess.check_output(
                [os.environ.get("OBJDUMP", "objdump"), "-p", importers.pop()],
                env=os.environ | {"LC_ALL": "C"})
            for name in re.findall(rb"DLL Name: (\S+)", headers):
                if dll := available.pop(name.decode().lower(), None):
                    self.take(dll)
                    importers.append(dll)


def main(build: Path, libraries: Path, output: Path) -> None:
    folder = output / f"hotloupe-{introspect(build, 'projectinfo')['version']}-windows"
    output.mkdir(parents=True, exist_ok=True)
    if folder.exists():
        shutil.rmtree(folder)
    install(build, folder)

    bundle = Bundle(libraries, folder)
    is_msys2 = "MSYSTEM" in os.environ
    for pattern in NEEDED + (NEEDED_IN_MSYS2 if is_msys2 else []):
        bundle.take_all(pattern)
    if is_msys2 and (folder / "lib/hotloupe/plugins/flow-graph.dll").exists():
        bundle.take_dot()
    bundle.take_translations()
    bundle.take_imported_dlls()
    subprocess.run(["glib-compile-schemas", folder / "share/glib-2.0/schemas"], check=True)

    shutil.make_archive(str(folder), "zip", output, folder.name)
    print(folder)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
