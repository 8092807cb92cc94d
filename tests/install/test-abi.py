#!/usr/bin/env python3
"""The headers and the library keep the baseline, and each kind of break would be caught.

Usage: test-abi.py LIBRARY
"""
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "build-aux"))
import api  # noqa: E402

SYMBOLS = api.list_symbols(sys.argv[1])
BASELINE = api.BASELINE.read_text().splitlines()


class Baseline(unittest.TestCase):
    def list_faults_after(self, header, old, new):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(shutil.copytree(api.HEADERS, folder + "/headers")) / header
            self.assertIn(old, path.read_text())
            path.write_text(path.read_text().replace(old, new, 1))
            return api.find_faults(BASELINE, api.list_facts(path.parent), SYMBOLS)

    def test_nothing_is_broken(self):
        self.assertEqual(api.find_faults(BASELINE, api.list_facts(api.HEADERS), SYMBOLS), [])

    def test_no_declaration_is_overlooked(self):
        text = "".join(path.read_text() for path in api.HEADERS.glob("*.h"))
        declared = re.findall(r"^HL_API [^(]*?(\w+)\(|^typedef struct [^{;]*{[^}]*} (\w+);"
                              r"|^    (HL_\w+)(?: =.*)?,", text, re.MULTILINE)
        self.assertGreater(len(declared), 300)
        self.assertLessEqual(set(map("".join, declared)),
                             {re.match(r"\w+", fact)[0] for fact in BASELINE})

    def test_the_library_exports_only_what_a_header_declares(self):
        text = "".join(path.read_text() for path in api.HEADERS.parent.glob("*/*.h"))
        declared = set(re.findall(r"HL_API [^(;]*?(\w+)\(", text))
        declared |= {f"{name}_get_type" for name in re.findall(r"_TYPE\(\w+, (\w+),", text)}
        self.assertEqual({name for name in SYMBOLS - declared if not name.startswith("_")}, set())

    def test_each_header_compiles_by_itself_with_its_macros(self):
        flags = subprocess.run(["pkg-config", "--cflags", "gio-2.0", "cairo"], check=True,
                               capture_output=True, text=True).stdout.split()
        uses = {"view.h": "const void *const used[] = {HL_ZOOM_ACTIONS, HL_WITH_OPTION};"}
        for path in api.HEADERS.glob("*.h"):
            subprocess.run(["cc", "-fsyntax-only", "-Werror", "-xc", "-", f"-I{api.HEADERS.parent}",
                            *flags], check=True, text=True,
                           input=f"#include <hotloupe/{path.name}>\n{uses.get(path.name, '')}\n")

    def test_a_symbol_that_disappears(self):
        faults = api.find_faults(BASELINE, BASELINE, SYMBOLS - {"hl_table_new"})
        self.assertRegex(*faults, "Not exported: hl_table_new:")

    def test_breaks(self):
        for header, old, new in [
            ("profile.h", "    int64_t pid;", "    int extra;\n    int64_t pid;"),
            ("profile.h", "int64_t tid;", "int32_t tid;"),
            ("types.h", "    int64_t end_ns;", "    int64_t end_ns;\n    int extra;"),
            ("types.h", "    HL_UNIT_BYTES,", "    HL_UNIT_METERS,\n    HL_UNIT_BYTES,"),
            ("types.h", "uint32_t HlNodeId", "uint64_t HlNodeId"),
            ("table.h", "hl_table_add_number(HlTable *table, int64_t", "hl_table_add_number(int"),
            ("plugin.h", "(*probe)(const uint8_t *head, size_t length)", "(*probe)(void *head)"),
            ("plugin.h", "65536", "4096"),
        ]:
            with self.subTest(new):
                self.assertRegex(self.list_faults_after(header, old, new)[0], "^Broken")

    def test_what_is_no_break(self):
        self.assertEqual(self.list_faults_after("table.h", "int64_t number);", "int64_t n);"), [])
        self.assertRegex(*self.list_faults_after("profile.h", "} HlThread;",
                                                 "int more;\n} HlThread;"), "^Not in the baseline")
        self.assertRegex(self.list_faults_after("profile.h", "} HlThread;",
                                                "HlProcess own;\n} HlThread;")[0], "may grow")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
