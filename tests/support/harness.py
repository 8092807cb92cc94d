"""Runs the hotloupe-cli that the first argument names, in a fresh folder for each test."""
import hashlib
import json
import os
import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import target

CLI = Path(sys.argv[1]).resolve()
PLAIN_VIEWS = ["functions", "flame-graph", "timeline"]  # no tree, and no blank cells
VIEWS = [*PLAIN_VIEWS, "details", "pivot"]
MS = 1_000_000
SEEDS = os.environ.get("HOTLOUPE_TESTS_SEEDS")  # a folder, for tests/fuzz/run

FOLDED = "main 1\nmain;load 2\nmain;load;read 3\nmain;ui::draw(int, char) 5\n"

# The weights are powers of two, so a sum tells which samples it holds.
SCRIPT = """\
server 10/10 1.000000: 1000000 cpu-clock:
\t10 parse+0x1 (/absent/server)
\t20 main+0x1 (/absent/server)

worker 10/11 1.100000: 2000000 cpu-clock:
\t10 memcpy+0x1 (/absent/libc.so.6)
\t30 work+0x1 (/absent/server)

db 20/20 1.200000: 4000000 cpu-clock:
\t10 hash+0x1 (inlined)
\t10 query+0x1 (/absent/db)

server 10/10 1.300000: 8000000 cpu-clock:
\t20 main+0x1 (/absent/server)

db 20/20 1.400000: 7 page-faults:
\t10 query+0x1 (/absent/db)

"""


def without_labels(row):
    """A row of JSON, with the keys that CSV has too."""
    return {key: value for key, value in row.items() if key.split("_")[-1] != "label"}


class CliTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.write("sums.folded", FOLDED)
        self.write("script.txt", SCRIPT)

    def write(self, name, content):
        data = content.encode() if isinstance(content, str) else content
        (self.folder / name).write_bytes(data)
        if SEEDS and len(data) <= 128 << 10:
            Path(SEEDS, f"{hashlib.md5(data).hexdigest()}-{Path(name).name}").write_bytes(data)
        return name

    def read(self, name):
        return (self.folder / name).read_bytes()

    def run_cli(self, *words, status=0, **options):
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        options.setdefault("stdout", subprocess.PIPE)
        result = target.run(CLI, *words, cwd=self.folder, timeout=60, stderr=subprocess.PIPE,
                            **options)
        self.assertEqual(result.returncode, status, (words, result.stderr))
        return result

    def text(self, *words, **options):
        return self.run_cli(*words, **options).stdout.decode()

    def json(self, *words, **options):
        return json.loads(self.text(*words, "--format", "json", **options))

    def assert_fails(self, status, words, *parts, **options):
        """It prints nothing but one line on standard error, which holds each of `parts`."""
        result = self.run_cli(*words, status=status, **options)
        self.assertFalse(result.stdout)
        self.assertRegex(result.stderr.decode(), r"\Ahotloupe-cli: [^\n]+\n\Z")
        for part in parts:
            self.assertIn(part, result.stderr.decode())

    def assert_mutants_never_crash(self, originals, alphabet):
        """Copies of each original, with a few bytes from `alphabet`, open or are refused."""
        dice = random.Random(1)
        for original in originals:
            for _ in range(25):
                mutant = bytearray(original)
                for _ in range(dice.randint(1, 3)):
                    mutant[dice.randrange(len(mutant))] = dice.choice(alphabet)
                self.write("mutant", mutant)
                result = target.run(CLI, "functions", "mutant", cwd=self.folder,
                                    capture_output=True, timeout=60)
                self.assertIn(result.returncode, (0, 1), mutant)
                self.assertNotRegex(result.stderr, b"Sanitizer|runtime error")


def main():
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
