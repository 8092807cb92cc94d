#!/usr/bin/env python3
"""The PKGBUILD has the project's version, and asks for the packages of packages.txt."""
import re
import subprocess
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]


def read(expression):
    script = f"MINGW_PACKAGE_PREFIX=prefix; source build-aux/windows/PKGBUILD; echo {expression}"
    return subprocess.check_output(["bash", "-ec", script], cwd=SOURCE, text=True).split()


class Recipe(unittest.TestCase):
    def test_the_version(self):
        project = (SOURCE / "meson.build").read_text()
        self.assertEqual(read("$pkgver"), re.findall(r"^  version: '(.*)'", project, re.M))

    def test_the_packages(self):
        rows = map(str.split, (SOURCE / "build-aux/packages.txt").read_text().splitlines())
        self.assertCountEqual(
            read("${depends[@]} ${makedepends[@]}"),
            [f"prefix-{row[4]}" for row in rows if row[:1] == ["product"] and row[4] != "-"])


if __name__ == "__main__":
    unittest.main()
