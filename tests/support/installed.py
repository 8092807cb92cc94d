"""A build that is installed under a temporary prefix and then moved, and its plugins."""
import json
import os
import shlex
import subprocess
from pathlib import Path

import target


class Tree:
    def __init__(self, build, folder):
        # Without meson's ways to the build tree, and without a display.
        unwanted = {"LD_LIBRARY_PATH", "GSETTINGS_SCHEMA_DIR", "DISPLAY", "WAYLAND_DISPLAY"}
        self.env = {name: value for name, value in os.environ.items() if name not in unwanted}
        self.env["PATH"] = os.pathsep.join(place for place in self.env["PATH"].split(os.pathsep)
                                           if not Path(place).is_relative_to(build))
        self.env["WINEPATH"] = ";".join(place for place in self.env.get("WINEPATH", "").split(";")
                                        if not Path(place).is_relative_to(build))
        self.env["GSETTINGS_BACKEND"] = "memory"
        self.folder = folder
        self.run("meson", "install", "-C", build, "--no-rebuild", "--destdir", folder / "staged")
        options = json.loads(self.run("meson", "introspect", "--buildoptions", build))
        places = {option["name"]: option["value"] for option in options}
        prefix = Path(places["prefix"])
        self.root = folder / "moved héré"
        (folder / "staged" / prefix.relative_to(prefix.anchor)).rename(self.root)
        self.programs = self.root / places["bindir"]
        self.cli = self.programs / f"hotloupe-cli{target.PROGRAM_ENDING}"
        self.data = self.root / places["datadir"] / "hotloupe"
        self.manual = self.root / places["datadir"] / "doc/hotloupe"
        self.grammars = self.root / places["libdir"] / "hotloupe" / "grammars"
        # pkgconf puts a backslash before each byte of a letter that is not ASCII.
        (folder / "plain").symlink_to(self.root)
        self.env["PKG_CONFIG_PATH"] = str(folder / "plain" / places["libdir"] / "pkgconfig")

    def run(self, *command, **variables):
        if str(command[0]).endswith(".exe"):
            command = target.command(*command)
        return subprocess.run(command, check=True, encoding="utf-8", stdout=subprocess.PIPE,
                              env=self.env | variables, cwd=self.folder.anchor).stdout

    def compile(self, source):
        """With pkg-config alone, into a folder of its own."""
        plugin = self.folder / source.stem / (source.stem + target.MODULE_ENDING)
        plugin.parent.mkdir()
        compiler, _, variables = target.describe_toolchain()
        flags = shlex.split(self.run("pkg-config", "--cflags", "--libs", "hotloupe-1", **variables))
        self.run(compiler, "-shared", "-fPIC", "-Wall", "-Werror", source, "-o", plugin, *flags)
        return plugin
