#!/usr/bin/env python3
"""The limits of docs/limits.md that no importer's own test meets, and a lack of memory."""
import gzip
import io
import json
import lzma
import os
import subprocess
import unittest
import zipfile

import harness
import target

MB = 1 << 20
PPROF_HEAD = b"\x0a\x04\x08\x01\x10\x01\x32\x00\x32\x01a"  # one sample type, and two strings
DUMP_HEAD = "<html>\nvar DumpHost = 'game';\n"


def wrap(number, content):
    """A field of a protocol buffer."""
    length, size = bytearray(), len(content)
    while size >= 0x80:
        length.append(size & 0x7f | 0x80)
        size >>= 7
    return bytes([number << 3 | 2, *length, size]) + content


class Limits(harness.CliTest):
    def assert_refused(self, content, *parts):
        self.assert_fails(1, ["info", self.write("large", content)], "“large”", "limit", *parts)

    def test_a_long_string(self):
        self.assert_refused('[{"ph": "X", "ts": 1, "dur": 1, "name": "' + "a" * 65 * MB + '"}]',
                            "64 MB")

    def test_a_long_name_stays_whole(self):
        name = "f" * MB
        self.write("long.folded", f"main;{name} 1\n")
        self.assertEqual(self.json("functions", "long.folded")["rows"][0]["function"], name)
        self.run_cli("render", "long.folded", "-o", "long.png")

    def test_many_members(self):
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for number in range(100_001):
                archive.writestr(zipfile.ZipInfo(str(number)), b"")
        self.assert_refused(content.getvalue(), "100000 files")

    def test_endless_expansion(self):
        """The content is valid, so only the limit can refuse it."""
        piece = lzma.compress(b"main;on_event 1\n" * (MB // 4), preset=1)
        self.assert_refused(piece * 1000, "2000 times its size")

    def test_pprof(self):
        self.assert_refused(PPROF_HEAD + PPROF_HEAD[:6] * 1024, "1,024 sample types")
        function = wrap(5, b"\x08\x01\x10\x01")

        def make(n_inlined, n_locations):
            location = wrap(4, b"\x08\x01" + wrap(4, b"\x08\x01") * n_inlined)
            sample = wrap(2, wrap(1, b"\x01" * n_locations) + b"\x10\x01")
            return PPROF_HEAD + function + location + sample

        self.assert_refused(make(257, 1), "255 inlined")
        self.assert_refused(make(256, 4 * MB), "16 million frames")

    def test_microprofile(self):
        self.assert_refused(DUMP_HEAD + "var ts0 = [" + "[]," * 3_100_000 + "];\n", "256 MB")
        self.assert_refused(DUMP_HEAD + "var CounterInfo = [" + "0," * 10_001 + "];\n",
                            "10000 counters")


@unittest.skipIf(target.IS_WINDOWS or os.environ.get("HOTLOUPE_TESTS_SANITIZED"),
                 "it limits the address space")
class Memory(harness.CliTest):
    def run_within(self, megabytes, name):
        return subprocess.run(
            ["sh", "-c", f'ulimit -v {megabytes << 10} && exec "$@"', "-", harness.CLI, "functions",
             name], cwd=self.folder, capture_output=True, timeout=60,
            env=os.environ | {"MALLOC_ARENA_MAX": "1"})

    def test_running_out_is_a_message(self):
        """From the least in which a tiny trace opens, each file gets more until it opens too."""
        least = next(size for size in range(48, 1000, 16)
                     if self.run_within(size, "sums.folded").returncode == 0)
        events = [{"ph": "X", "ts": i, "dur": 1, "tid": i % 999, "name": f"f{i}"}
                  for i in range(60_000)]
        for name, content in [
                ("names.folded", "".join(f"main;f{i % 99};g{i} 1\n" for i in range(100_000))),
                ("scopes.json", json.dumps(events)),
                ("strings.pb.gz", gzip.compress(PPROF_HEAD + b"\x32\x00" * MB))]:
            self.write(name, content)
            for size in range(least, least + 400, 8):
                result = self.run_within(size, name)
                if result.returncode == 0:
                    break
                self.assertEqual(result.returncode, 1, (name, size, result.stderr))
                self.assertIn(b"not enough memory", result.stderr)
                self.assertIn(name.encode(), result.stderr)
            self.assertEqual(result.returncode, 0)
            self.assertGreater(size, least)


harness.main()
