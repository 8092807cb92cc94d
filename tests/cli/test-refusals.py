#!/usr/bin/env python3
"""A file that is no trace is refused in one short line, which says what it is instead."""
import gzip

import harness
from archiving import pack

BINARY = bytes(range(256))
CAUSES = [
    (b"", "is empty"),
    (bytes(100_000), "nothing but zeros"),
    (b"# callgrind format\nversion: 1\nevents: Ir\n\nfl=a.c\nfn=main\n16 20\n", "Callgrind"),
    (b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"ab" * 32 + b"\nsize 4096\n",
     "git lfs pull"),
    (b"7z\xbc\xaf\x27\x1c\0\4" + BINARY, "7z archive"),
    (b"Rar!\x1a\x07\1\0" + BINARY, "RAR archive"),
    (b"\x04\x22\x4d\x18\x64\x40\xa7" + BINARY, "LZ4"),
    (b"<!DOCTYPE html>\n<title>Sign in</title>\n", "web page"),
    (b"<HTML><body>Not found</body></HTML>\n", "web page"),
    (b'<?xml version="1.0"?>\n<svg width="1200"></svg>\n', "drawn flame graph"),
    (b'{"name": "shop", "version": "1.0"}\n', "It is JSON, but"),
    (b'{"name": "shop", "versi', "ends too soon"),
    (b"Dear reader,\n", "It is not a profile"),
    (BINARY, "It is not a profile"),
]


class Refusals(harness.CliTest):
    def test_each_kind_is_named(self):
        for content, cause in CAUSES:
            for form in content, gzip.compress(content):
                with self.subTest(cause, is_packed=form != content):
                    self.assert_fails(1, ["info", self.write("given", form)], "“given”", cause)

    def test_the_formats_are_not_listed(self):
        told = self.run_cli("info", self.write("letter", "Dear reader,\n"), status=1).stderr
        self.assertLess(len(told), 100, told)

    def test_an_archive_in_an_archive(self):
        inner = pack("inner.zip", {"sums.folded": harness.FOLDED})
        self.write("outer.tar", pack("outer.tar", {"inner.zip": inner}))
        self.assert_fails(1, ["info", "outer.tar/inner.zip"], "archive inside an archive")


harness.main()
