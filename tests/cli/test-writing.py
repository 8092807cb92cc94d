#!/usr/bin/env python3
"""An output appears whole or not at all, and is no more readable than its input."""
import contextlib
import os
import signal
import stat
import subprocess
import sys
import unittest
from pathlib import Path

import harness
import serving
import target

OLD = b"main;earlier 1\n"


def measure_output(process, folder):
    """The size of the file in `folder` that the process has open, or 0."""
    with contextlib.suppress(OSError):  # descriptors come and go
        for link in Path(f"/proc/{process.pid}/fd").iterdir():
            if link.readlink().parent == folder:
                return link.stat().st_size
    return 0


@unittest.skipIf(target.IS_WINDOWS or sys.platform != "linux", "looks at descriptors in /proc")
class Interruption(harness.CliTest):
    def setUp(self):
        super().setUp()
        self.output = self.folder.resolve() / "results/out.folded"
        self.output.parent.mkdir()
        try:
            os.close(os.open(self.output.parent, os.O_TMPFILE | os.O_WRONLY))
        except OSError:
            self.skipTest("this file system has no unnamed files")
        stacks = "".join(f"main;{'long' * 100};f{number} 1\n" for number in range(40_000))
        self.size = len(stacks)
        self.write("large.folded", stacks)

    def try_to_interrupt(self, number, old):
        """Signals a conversion that stands still halfway. False if it got past that unseen."""
        self.output.unlink(missing_ok=True)
        if old:
            self.output.write_bytes(old)
        with subprocess.Popen(
                [harness.CLI, "convert", "large.folded", "-o", self.output], cwd=self.folder,
                stderr=subprocess.DEVNULL,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
            while not measure_output(process, self.output.parent):
                if process.poll() is not None:
                    self.assertEqual(process.returncode, 0)
                    return False
            os.kill(process.pid, signal.SIGSTOP)
            os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            is_halfway = 0 < measure_output(process, self.output.parent) < self.size
            os.kill(process.pid, number)
            os.kill(process.pid, signal.SIGCONT)
        if is_halfway:
            self.assertEqual(process.returncode, -number)
        return is_halfway

    def test_nothing_new_is_left(self):
        for number in signal.SIGINT, signal.SIGKILL:
            for old in None, OLD:
                with self.subTest(signal=number, old=old):
                    serving.wait_for(lambda: self.try_to_interrupt(number, old))
                    left = {path: path.read_bytes()[:99] for path in self.output.parent.iterdir()}
                    self.assertEqual(left, {self.output: old} if old else {})


@unittest.skipIf(target.IS_WINDOWS, "files have no modes")
class Modes(harness.CliTest):
    def mode_after(self, *words, **options):
        self.run_cli(*words, umask=0o022, **options)
        return stat.S_IMODE((self.folder / words[-1]).stat().st_mode)

    def test_an_output_is_as_private_as_its_input(self):
        for mode in 0o600, 0o640, 0o644:
            (self.folder / "script.txt").chmod(mode)
            for command, ending in [("convert", "hotloupe"), ("convert", "pb.gz"),
                                    ("convert", "folded"), ("render", "svg")]:
                self.assertEqual(self.mode_after(command, "script.txt", "-o", f"{mode}.{ending}"),
                                 mode, ending)

    def test_a_private_input_by_another_way(self):
        (self.folder / "sums.folded").chmod(0o600)
        with open(self.folder / "sums.folded") as private:
            self.assertEqual(self.mode_after("convert", "-", "-o", "a.pb.gz", stdin=private), 0o600)
        (self.folder / self.write("open.folded", harness.FOLDED)).chmod(0o644)
        self.assertEqual(
            self.mode_after("render", "open.folded", "--baseline", "sums.folded", "-o", "b.svg"),
            0o600)

    def test_a_replaced_file_gets_no_more_readable(self):
        for given, old in (0o600, 0o644), (0o644, 0o600):
            (self.folder / "script.txt").chmod(given)
            (self.folder / self.write("out.folded", OLD)).chmod(old)
            self.assertEqual(self.mode_after("convert", "script.txt", "-o", "out.folded"), 0o600)


harness.main()
