#!/usr/bin/env python3
"""Source, Assembly and Lines with other metrics beside the chosen one."""
import collections
import random
import shutil
import subprocess

import harness
import listings
import target

EVENTS = ["cycles", "instructions", "cache-misses"]

# fill() is inlined twice. Its time is in warm(), and most of its page faults are in cold().
TWO_HOSTS = """
#include <sys/mman.h>
static inline __attribute__((always_inline)) void fill(volatile char *at, long size, long step) {
    for (long i = 0; i < size; i += step)
        at[i] = 1;
}
static char *take(long size) {
    char *at = mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(at, size, MADV_NOHUGEPAGE);
    return at;
}
__attribute__((noinline)) void warm(char *at) {
    for (int round = 0; round < 3000; round++)
        fill(at, 1 << 16, 1);
}
__attribute__((noinline)) void cold(char *at) { fill(at, 1 << 22, 1 << 12); }
int main(void) {
    warm(take(1 << 16));
    cold(take(1 << 22));
}
"""


class SideBySide(harness.CliTest):
    def write_random_trace(self, dice):
        """Its samples are (event, tid, weight, stack), and a frame is (function, file, line)."""
        files = [target.spell(self.write(name, "work()\n" * 40)) for name in ["a.py", "b.py"]]
        samples, text = [], ""
        for index in range(120):
            event = EVENTS[index % 3]
            # Some lines have only the later events, and stacks are often recursive.
            stack = [(f"f{(function := dice.randrange(2))}", dice.choice(files),
                      20 * function + dice.randint(1, 6 + 6 * (index % 3)))
                     for _ in range(dice.randint(1, 4))]
            tid, weight = dice.randint(1, 2), dice.randint(1, 999)
            samples.append((event, tid, weight, stack))
            text += f"app 1/{tid} 1.{index:06}: {weight} {event}:\n"
            for function, file, line in stack:
                address = 100 * files.index(file) + line
                text += f"\t{address:x} {function} (/absent/app)\n  {file}:{line}\n"
            text += "\n"
        self.write("trace.txt", text)
        return samples

    def assert_column(self, rows, key, expected):
        self.assertTrue(expected)
        self.assertEqual({(row["file"], row["line"]): row[key] for row in rows if row[key]},
                         expected, key)

    def assert_ratios(self, rows, key, event):
        for row in rows:
            if row[key]:
                self.assertAlmostEqual(row[f"ratio:{event}"], row[f"{key}:{event}"] / row[key],
                                       delta=1e-5 * row[f"ratio:{event}"])
            else:
                self.assertIsNone(row[f"ratio:{event}"])

    def test_lines_equal_plain_sums(self):
        for seed in range(3):
            samples = self.write_random_trace(random.Random(seed))
            words = ["trace.txt", "--metric", "cycles", "--with", "all", "--tid", "2"]
            lines = self.json("lines", *words)["rows"]
            source = self.json("source", *words, "--function", "f0")["rows"]
            for event in EVENTS:
                selfs, own_selfs, totals = (collections.Counter() for _ in range(3))
                for _, _, weight, stack in (each for each in samples if each[:2] == (event, 2)):
                    selfs[stack[0][1:]] += weight
                    if stack[0][0] == "f0":
                        own_selfs[stack[0][1:]] += weight
                    totals.update({frame[1:]: weight for frame in stack if frame[0] == "f0"})
                ending = "" if event == "cycles" else f":{event}"
                self.assert_column(lines, "self" + ending, selfs)
                self.assert_column(source, "self" + ending, own_selfs)
                self.assert_column(source, "total" + ending, totals)
                if ending:
                    self.assert_ratios(lines, "self", event)
                    self.assert_ratios(source, "total", event)
            self.assertIn(0, [row["self"] for row in lines])

    @target.needs_elf
    def test_instructions_of_a_real_recording_equal_perf_scripts(self):
        self.write("app.c", TWO_HOSTS)
        listings.run("gcc", "-O2", "-g", "-fno-pie", "-no-pie", "app.c", "-o", "app",
                     cwd=self.folder)
        if not shutil.which("perf") or subprocess.run(
                "perf record --no-bpf-event -N -e cpu-clock/freq=2000,name=clock/u"
                " -e page-faults/period=1,name=faults/u -o perf.data ./app".split(),
                cwd=self.folder, capture_output=True).returncode:
            self.skipTest("perf cannot record here")
        script = listings.run("perf", "script", "-F", "event,ip", cwd=self.folder)
        counts = collections.Counter((event[:-1], int(address, 16))
                                     for event, address in map(str.split, script.splitlines()))
        for chosen, other in [("clock", "faults"), ("faults", "clock")]:
            rows = self.json("assembly", "perf.data", "--function", "fill", "--count",
                             "--metric", chosen, "--with", other)["rows"]
            rows = [row for row in rows if row["inlined"] == "fill"]
            self.assertEqual([(row["self"], row[f"self:{other}"]) for row in rows],
                             [(counts[chosen, address := int(row["address"], 16)],
                               counts[other, address]) for row in rows])
            self.assertEqual(sum(row["self" if chosen == "faults" else "self:faults"]
                                 for row in rows), 1024 if chosen == "faults" else 16)


harness.main()
