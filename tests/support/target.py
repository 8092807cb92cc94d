"""The system that the build is for, which is not this one when Windows programs run under Wine."""
import ast
import configparser
import os
import signal
import subprocess
import sys
import unittest
from pathlib import Path, PureWindowsPath

IS_WINDOWS = os.name == "nt" or os.environ.get("HOTLOUPE_TESTS_SYSTEM") == "windows"
IS_WINE = IS_WINDOWS and os.name != "nt"
READS_ELF = not os.environ.get("HOTLOUPE_TESTS_LACK_ELF")
GRAMMARS = Path(os.environ.get("HOTLOUPE_TESTS_GRAMMARS",
                               Path(__file__).resolve().parents[2] / "data/grammars"))
PROGRAM_ENDING = ".exe" if IS_WINDOWS else ""
MODULE_ENDING = ".dll" if IS_WINDOWS else ".so"

needs_elf = unittest.skipUnless(READS_ELF, "this build reads no ELF files")


def describe_toolchain():
    """The C compiler, meson's options, and where pkg-config finds the libraries."""
    if not IS_WINE:
        return "cc", [], {}
    path = os.environ["HOTLOUPE_TESTS_CROSS_FILE"]
    cross = configparser.ConfigParser()
    cross.read(path)
    folders = ast.literal_eval(cross["properties"]["pkg_config_libdir"])
    return (ast.literal_eval(cross["binaries"]["c"]), ["--cross-file", path],
            {"PKG_CONFIG_LIBDIR": os.pathsep.join(folders)})


def command(program, *words):
    return [*["wine"] * IS_WINE, program, *words]


def run(program, *words, **options):
    """As subprocess.run(). Wine's server kills a program that has ended but is not gone half a
    second later, as happens on a busy machine. That loses its status, so it runs once more."""
    result = subprocess.run(command(program, *words), **options)
    if IS_WINE and result.returncode == -signal.SIGKILL:
        print(f"Wine killed {words} as it ended.", file=sys.stderr)
        result = subprocess.run(command(program, *words), **options)
    return result


def spell(path):
    """An absolute Path as the built programs know it. A string stays as it is."""
    return str(PureWindowsPath("Z:", path) if IS_WINE and isinstance(path, Path) else path)


def uri(path):
    return (PureWindowsPath(spell(path)) if IS_WINE else path).as_uri()


def find(spelled):
    """Undoes spell()."""
    return Path("/", *PureWindowsPath(spelled).parts[1:]) if IS_WINE else Path(spelled)
