#!/usr/bin/env python3
"""Runs the installed Flatpak on a fresh recording. flatpak/check builds it and starts this.

Usage: test-sandbox.py WORK_FOLDER
"""
import json
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from desktop import Desktop, wait_for

APP = "org.hotloupe.Hotloupe"
WORK = Path(sys.argv[1])
SOURCE = Path(__file__).resolve().parents[2]
TREEMAP_BOX = "#d5e4f5"

# Its time goes to a loop of its own, to a function of libc that only the debug file names, to a
# library that the runtime lacks, and to code that it makes as it runs.
PROGRAM = r"""
#include <capstone.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int compare(const void *a, const void *b) { return *(int *)a - *(int *)b; }
static int numbers[400000];

__attribute__((noinline)) static void spin(void) {
    for (volatile int i = 0; i < 100000000; i++) {}
}

int main(void) {
    spin();
    for (int i = 0; i < 400000; i++) numbers[i] = rand();
    qsort(numbers, 400000, sizeof(int), compare);

    csh handle;
    cs_insn *decoded;
    cs_open(CS_ARCH_X86, CS_MODE_64, &handle);
    memset(numbers, 0x90, sizeof numbers);
    cs_disasm(handle, (void *)numbers, 100000, 0, 0, &decoded);

    char path[64];
    char *copy = mmap(NULL, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(copy, spin, 256);
    __builtin___clear_cache(copy, copy + 256);
    sprintf(path, "/tmp/perf-%d.map", getpid());
    fprintf(fopen(path, "w"), "%lx 100 made_at_run_time\n", (long)copy);
    puts(path);
    ((void (*)(void))copy)();
}
"""


class Sandbox(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        # Not in /tmp, which has a permission of its own.
        cls.home = Path(cls.enterClassContext(tempfile.TemporaryDirectory(dir=WORK)))
        cls.desktop = Desktop(cls.home)
        cls.addClassCleanup(cls.desktop.close)
        cls.desktop.env |= {"DEBUGINFOD_URLS": "", "_NT_SYMBOL_PATH": "", "LC_ALL": "C.UTF-8",
                            "HOTLOUPE_PLUGIN_PATH": ""}
        (cls.home / "program.c").write_text(PROGRAM)
        flags = cls.call("pkg-config", "--cflags", "--libs", "capstone").split()
        cls.call("cc", "-g", "-O1", "-fno-stack-protector", "program.c", "-o", "program", *flags)
        # Without perf's cache, which would hold a copy of each binary.
        jit_map = cls.call("perf", "record", "--quiet", "--no-buildid-cache", "--no-bpf-event",
                           "-e", "cpu-clock", "-o", "perf.data", "./program")
        cls.addClassCleanup(Path(jit_map.strip()).unlink)

    @classmethod
    def call(cls, *command):
        result = subprocess.run(command, env=cls.desktop.env, cwd=cls.home, text=True,
                                capture_output=True, timeout=120)
        # graphviz reports so when it lacks the plugin for dot.
        assert result.returncode == 0 and "Error:" not in result.stderr, (command, result.stderr)
        return result.stdout

    def inside(self, program, *words, options=()):
        return self.call("flatpak", "run", f"--command={program}", *options, APP, *words)

    def table(self, *words, options=()):
        return json.loads(self.inside("hotloupe-cli", *words, "--format", "json", options=options))

    def test_the_machine_is_out_of_sight_or_read_only(self):
        script = "for f; do test -e $f && echo $f; done; touch written 2>/dev/null; true"
        host_only = ["/usr/bin/perf", "/usr/include/stdio.h", "/usr/lib/debug/.build-id"]
        self.assertEqual(self.inside("sh", "-c", script, "-", "perf.data", *host_only),
                         "perf.data\n")
        self.assertFalse((self.home / "written").exists())

    def test_every_plugin_loads(self):
        rows = self.table("plugins")["plugins"]
        self.assertEqual({row["state"] for row in rows}, {"loaded"})
        folders = [path.parent for path in SOURCE.glob("plugins/*/*/meson.build")]
        self.assertCountEqual([row["id"] for row in rows if row["origin"] == "bundled"],
                              [folder.name for folder in folders
                               if folder.parent.name != "recorders"]
                              + ["heaptrack-recorder", "perf-recorder", "py-spy-recorder",
                                 "recorder-for-java"])
        self.assertEqual([(row["id"], row["origin"]) for row in rows if row["origin"] != "bundled"],
                         [("treemap", "extension")])

    def test_the_functions_have_the_names_and_counts_of_perf_report(self):
        report = self.call("perf", "report", "--stdio", "--fields", "sample,symbol")
        theirs = {name: int(count)
                  for count, name in re.findall(r"^ *(\d+) +\[\.\] (\w+)\S* *$", report, re.M)}
        rows = self.table("functions", "perf.data", "--count", "--no-inlines")["rows"]
        ours = {row["function"].partition(".")[0]: row["self"] for row in rows}
        for name in ["spin", "msort_with_tmp", "made_at_run_time"]:
            self.assertEqual(ours.get(name), theirs[name], name)

    def test_libraries_come_from_the_system_and_never_from_the_runtime(self):
        # The local runtime's libc is the very file that was recorded.
        for options, state in [([], "loaded"), (["--nofilesystem=host"], "missing")]:
            modules = self.table("info", "perf.data", options=options)["modules"]
            self.assertEqual([row["symbols"] for row in modules
                              if row["name"].startswith(("libcapstone.", "libc."))], [state] * 2)

    def test_the_build_id_of_the_kernel_can_be_read(self):
        self.assertEqual(self.inside("cksum", "/sys/kernel/notes"),
                         self.call("cksum", "/sys/kernel/notes"))

    def test_source_is_found_under_usr(self):
        (self.home / "header.txt").write_text(
            "a 1/1 1.0: 1 cpu-clock:\n\t10 swap+0x1 (/absent)\n  /usr/include/byteswap.h:1\n\n")
        row = self.table("source", "header.txt", "--function", "swap")["rows"][0]
        self.assertEqual(row["text"], Path("/usr/include/byteswap.h").read_text().split("\n")[0])

    def test_the_bundled_libraries_parse_decode_and_lay_out(self):
        words = ["perf.data", "--function", "spin"]
        lines = self.table("source", *words)["rows"]
        self.assertIn("loop", [row.get("construct") for row in lines])
        self.assertIn("ret", [row["text"] for row in self.table("assembly", *words)["rows"]])
        self.inside("hotloupe-cli", "render", *words, "--view", "flow-graph", "-o", "graph.png",
                    options=[f"--filesystem={self.home}"])
        (self.home / "graph.png").replace(WORK / "graph.png")

    def test_a_compressed_recording_is_unpacked(self):
        self.call("xz", "--keep", "perf.data")
        self.assertEqual(self.table("functions", "perf.data.xz"),
                         self.table("functions", "perf.data"))

    def record(self, *words, options):
        result = subprocess.run(
            ["dbus-run-session", "flatpak", "run", "--command=hotloupe-cli", *options, APP,
             "record", *words],
            env=self.desktop.env, cwd=self.home, text=True, capture_output=True, timeout=120)
        return result.returncode, result.stdout, result.stderr

    def test_recording_goes_through_the_host_once_that_is_allowed(self):
        allowed = [f"--filesystem={self.home}", "--talk-name=org.freedesktop.Flatpak"]
        for options, remedy in [(allowed[:1], f"flatpak override --user {allowed[1]} {APP}"),
                                (allowed[1:], "--filesystem=")]:
            status, _, said = self.record("--", "true", options=options)
            self.assertEqual(status, 1)
            self.assertIn(remedy, said)
        self.assertIn("did not start", self.record("--", "absent", options=allowed)[2])

        # Only the host has awk. This one must be killed, and its shell with it.
        script = "trap '' TERM; awk 'BEGIN { for (;;); }' & echo $!; wait"
        status, pid, said = self.record("-o", "host.json.gz", "--delay", "100ms", "--duration",
                                        "1s", "--", "sh", "-c", script, options=allowed)
        self.assertEqual(status, 0, said)
        wait_for("awk to be gone", lambda: not Path("/proc", str(int(pid))).exists())
        self.assertTrue(self.table("functions", "host.json.gz", "--include", "awk")["total"])

        with subprocess.Popen(["awk", "BEGIN { for (;;); }"]) as busy:
            try:
                status, _, said = self.record("--duration", "500ms", str(busy.pid), options=allowed)
                self.assertIsNone(busy.poll())
            finally:
                busy.kill()
        self.assertEqual(status, 0, said)
        trace, = self.home.glob("awk-*.hotloupe")
        self.assertTrue(self.table("functions", trace.name)["total"])

    def test_the_window_shows_the_extension(self):
        settings = self.home / ".var/app" / APP / "config/glib-2.0/settings/keyfile"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text("[org/hotloupe/Hotloupe]\nsymbol-servers=@a(ss) []\nlayouts={'overview'"
                            ": <{'version': <1>, 'root': <{'tabs': <[{'view': <'treemap'>}]>}>}>}")
        window = self.desktop.start("flatpak", "run", "--die-with-parent", APP, "perf.data")
        self.desktop.focus("perf.data – Hotloupe")
        try:
            wait_for("the treemap", lambda: self.desktop.count_pixels(TREEMAP_BOX) > 100000)
        finally:
            self.desktop.run("import", "-window", "root", WORK / "window.png")
        expected = self.inside("hotloupe-cli", "treemap", "perf.data", "--limit", "0")
        self.assertIn("msort_with_tmp", expected)
        self.desktop.copy("ctrl+c", lambda text: text == expected)
        self.desktop.press("ctrl+q")
        self.assertEqual(window.wait(40), 0)

    def test_the_desktop_gets_the_exported_files(self):
        for pattern in ["applications/{}.desktop", "icons/hicolor/scalable/apps/{}.svg",
                        "mime/packages/{}.xml"]:
            self.assertTrue((WORK / "user/exports/share" / pattern.format(APP)).is_file(), pattern)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1], verbosity=2)
