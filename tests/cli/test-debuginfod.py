#!/usr/bin/env python3
"""Downloads from a debuginfod server on the loopback address, their failures and their caches."""
import os
import re
import shutil
import socket
import subprocess
import unittest

import harness
import target
import windows_recording
from protobuf import message

BUILD_ID = "c0ffee" * 6 + "0123"
NAMED, UNNAMED = "spin", "[app]"


@target.needs_elf
@unittest.skipUnless(shutil.which("gcc"), "needs gcc")
class Debuginfod(harness.CliTest):
    def setUp(self):
        """A profile with one address in a program that only the server has."""
        super().setUp()
        self.program = self.folder / "store/buildid" / BUILD_ID / "debuginfo"
        self.program.parent.mkdir(parents=True)
        self.write("app.c", "static int spin(int n) { return n * n; }\nvoid *entry = spin;\n")
        for name, flag in ("debuginfo", "-g"), ("executable", "-s"):
            subprocess.run(["gcc", flag, "-shared", "-nostdlib", f"-Wl,--build-id=0x{BUILD_ID}",
                            "-o", self.program.with_name(name), self.folder / "app.c"], check=True)
        symbols = subprocess.check_output(["nm", self.program], text=True)
        address = int(re.search(r"(\w+) t spin", symbols)[1], 16)
        base, strings = 1 << 30, ["", "cpu", "nanoseconds", "/absent/app", BUILD_ID]
        self.write("app.pb", message(
            (1, message((1, 1), (2, 2))), (2, message((1, 1), (2, 1000))),
            (3, message((1, 1), (2, base), (3, 2 * base), (5, 3), (6, 4))),
            (4, message((1, 1), (2, 1), (3, base + address + 1))),
            *((6, text.encode()) for text in strings)))

        self.server = windows_recording.Server(self.folder / "store")
        self.addCleanup(self.server.server_close)
        self.addCleanup(self.server.shutdown)
        self.cache = self.folder / "cache/hotloupe/debuginfod"
        self.environment = {key: value for key, value in os.environ.items()
                            if not key.startswith(("DEBUGINFOD_", "HOTLOUPE_SYMBOL_"))}
        self.environment |= {"HOME": str(self.folder), "XDG_CACHE_HOME": str(self.folder / "cache"),
                             "DEBUGINFOD_URLS": self.server.url}

    def hottest(self, **variables):
        table = self.json("functions", "app.pb", env=self.environment | variables)
        return table["rows"][0]["function"]

    def failures(self, **variables):
        notes = self.json("info", "app.pb", env=self.environment | variables)["notes"]
        return [note["message"] for note in notes if note["kind"] == "failed-download"]

    def plant(self, path, content, used_at=None):
        (self.folder / path).parent.mkdir(parents=True)
        self.write(path, content)
        if used_at:
            os.utime(self.folder / path, (used_at, used_at))
        return self.folder / path

    def test_a_download_is_kept(self):
        self.assertEqual(self.hottest(DEBUGINFOD_URLS=""), UNNAMED)
        self.assertEqual(self.hottest(), NAMED)
        self.assertIn(f"/buildid/{BUILD_ID}/debuginfo", self.server.requests)
        self.assertEqual(self.hottest(DEBUGINFOD_URLS=""), NAMED)

    def test_forbidden_is_a_miss(self):
        self.server.refusal = 403
        self.assertEqual(self.failures(), [])
        self.assertTrue(self.server.requests)
        self.server.refusal, self.server.requests = None, []
        self.assertEqual(self.hottest(), UNNAMED)
        self.assertEqual(self.server.requests, [])
        shutil.rmtree(self.folder / "cache/hotloupe/misses")
        self.assertEqual(self.hottest(), NAMED)

    def test_a_failure_is_noted_and_not_remembered(self):
        self.server.refusal = 503
        failure, = self.failures()
        self.assertIn(self.server.url, failure)
        self.assertIn("503", failure)
        self.server.refusal = None
        self.assertEqual(self.failures(), [])
        self.assertEqual(self.hottest(), NAMED)

    def test_a_failure_is_not_noted_if_the_next_server_helps(self):
        self.server.refusal = 503
        urls = f"{self.server.url} {(self.folder / 'store').as_uri()}"
        self.assertEqual(self.failures(DEBUGINFOD_URLS=urls), [])
        self.assertTrue(self.server.requests)

    def test_silence_ends_after_the_timeout(self):
        """The server never answers, and the other variable alone would wait for ever."""
        with socket.create_server(("127.0.0.1", 0)) as silent:
            failure, = self.failures(DEBUGINFOD_URLS=f"http://127.0.0.1:{silent.getsockname()[1]}",
                                     DEBUGINFOD_TIMEOUT="1", HOTLOUPE_SYMBOL_TIMEOUT="0")
        self.assertIn("timed out", failure)

    def test_a_folder_is_read_in_place(self):
        store = (self.folder / "store").rename(self.folder / "my store")
        self.assertEqual(self.hottest(DEBUGINFOD_URLS=store.as_uri()), NAMED)
        self.assertEqual(list(self.cache.glob("*/*")), [])

    def test_the_cache_of_debuginfods_client(self):
        for folder, variables in [("cache/debuginfod_client", {}), (".debuginfod_client_cache", {}),
                                  ("mine", {"DEBUGINFOD_CACHE_PATH": str(self.folder / "mine")})]:
            with self.subTest(folder):
                self.plant(f"{folder}/{BUILD_ID}/debuginfo", self.program.read_bytes())
                self.assertEqual(self.hottest(DEBUGINFOD_URLS="", **variables), NAMED)
                shutil.rmtree(self.folder / folder)

    def test_the_clients_copy_spares_a_download_but_its_miss_does_not(self):
        copy = self.plant(f"cache/debuginfod_client/{BUILD_ID}/debuginfo",
                          self.program.read_bytes())
        self.assertEqual(self.hottest(), NAMED)
        self.assertNotIn(f"/buildid/{BUILD_ID}/debuginfo", self.server.requests)
        copy.write_bytes(b"")
        self.assertEqual(self.hottest(), NAMED)
        self.assertIn(f"/buildid/{BUILD_ID}/debuginfo", self.server.requests)

    def test_what_went_unused_longest_is_trimmed(self):
        names = ["debuginfod_client/aa/debuginfo", "hotloupe/debuginfod/bb/debuginfo",
                 "hotloupe/symbols/a.pdb/1/a.pdb", "hotloupe/debuginfod/cc/debuginfo",
                 "hotloupe/debuginfod/dd/debuginfo"]
        files = [self.plant("cache/" + name, bytes(900_000), 1_000_000_000 + day * 86400)
                 for day, name in enumerate(names)]
        self.assertEqual(self.hottest(HOTLOUPE_SYMBOL_CACHE_MB="2"), NAMED)
        self.assertEqual([file.exists() for file in files], [True, False, False, True, True])

    def test_a_download_larger_than_the_cache_is_still_used(self):
        self.assertEqual(self.hottest(HOTLOUPE_SYMBOL_CACHE_MB="0"), NAMED)


harness.main()
