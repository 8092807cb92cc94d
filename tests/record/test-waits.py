#!/usr/bin/env python3
"""Records a C++ program with planted waits, which it also times by its own clock.

Usage: test-waits.py HOTLOUPE_CLI
"""
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import MS, CliTest, main

SOURCE = r"""
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <pthread.h>
#include <sys/socket.h>
#include <thread>
#include <unistd.h>
using namespace std::chrono;
std::mutex shelf, bell_lock;
std::condition_variable bell;
std::atomic<bool> is_held;
bool is_over;
int pair[2];
#define APART __attribute__((noinline))
APART void restock() {
    std::lock_guard<std::mutex> guard(shelf);
    is_held = true;
    usleep(400000); // RESTOCK
}
APART void pick() {
    auto start = steady_clock::now();
    std::lock_guard<std::mutex> guard(shelf); // PICK
    printf("%ld\n", (long)duration_cast<nanoseconds>(steady_clock::now() - start).count());
}
APART void await_order() {
    char byte;
    if (read(pair[0], &byte, 1) != 1) _exit(1); // ORDER
}
template <class F> std::thread start(const char *name, F work) {
    return std::thread([=] { pthread_setname_np(pthread_self(), name); work(); });
}
int main(int hangs, char **) {
    if (hangs > 1) {
        shelf.lock();
        start("stuck", pick).detach();
        usleep(100000);
        puts("ready");
        fflush(stdout);
        pause();
    }
    socketpair(AF_UNIX, SOCK_STREAM, 0, pair);
    auto spare = start("spare", [] {
        std::unique_lock<std::mutex> guard(bell_lock);
        bell.wait(guard, [] { return is_over; });
    });
    auto stocker = start("stocker", [] { restock(); usleep(1); });
    while (!is_held) usleep(1000);
    auto picker = start("picker", [] { pick(); if (write(pair[1], "", 1) != 1) _exit(1); });
    await_order();
    { std::lock_guard<std::mutex> guard(bell_lock); is_over = true; }
    bell.notify_one();
    for (auto thread : {&spare, &stocker, &picker}) thread->join();
}
"""
RALLY = r"""
#include <cstdio>
#include <sys/resource.h>
#include <thread>
#include <unistd.h>
int there[2], back[2];
__attribute__((noinline)) void play(int in, int out) {
    char ball;
    for (int i = 0; i < 100000; i++)
        if (write(out, "", 1) != 1 || read(in, &ball, 1) != 1) _exit(1);
}
__attribute__((noinline)) void rest(int times) {
    volatile char deep[8000];
    for (deep[0] = 0; deep[0] < times; deep[0] = deep[0] + 1) usleep(100000);
}
int main() {
    if (pipe(there) || pipe(back)) return 1;
    rest(5);
    std::thread other(play, there[0], back[1]);
    play(back[0], there[1]);
    other.join();
    rest(30);
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_nvcsw + usage.ru_nivcsw);
}
"""
needs_wakers = unittest.skipUnless(
    os.access("/sys/kernel/tracing/events/sched/sched_waking/id", os.R_OK),
    "this user may not use tracepoints")


def line_of(word):
    return SOURCE[:SOURCE.index("// " + word)].count("\n") + 1


@unittest.skipIf(not shutil.which("g++") or not shutil.which("perf") or subprocess.run(
    ["perf", "record", "-B", "--no-bpf-event", "-e", "cs:k", "-o", "/dev/null", "true"],
    capture_output=True).returncode, "perf may not record waits here")
class Waits(CliTest):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.program = Path(folder.name, "depot")
        cls.program.with_suffix(".cpp").write_text(SOURCE)
        subprocess.run(["g++", "-O2", "-g", "-pthread", "depot.cpp", "-o", "depot"],
                       cwd=folder.name, check=True)

    def record(self, *words):
        """Returns how long the program says that it waited for the lock."""
        return int(self.text("record", "-o", "t.hotloupe", *words, "--", self.program))

    def rows(self, view, *words):
        return self.json(view, "t.hotloupe", "--limit", "0", *words)["rows"]

    def find(self, rows, **wanted):
        return next(row for row in rows if wanted.items() <= row.items())

    def test_a_plain_recording_says_that_it_waits(self):
        self.record("--rate=10000")  # so that its start has a sample
        self.assertIn("--waits", self.find(self.rows("summary"), kind="mostly-waiting")["message"])
        self.assertEqual(self.rows("waits"), [])

    def test_reasons_and_lines(self):
        waited = self.record("--waits")
        rows = self.rows("waits")
        lock = self.find(rows, reason="lock", thread="picker")
        self.assertEqual((lock["function"], lock["line"]), ("pick()", line_of("PICK")))
        self.assertAlmostEqual(lock["total"] / waited, 1, delta=0.1)
        self.assertEqual(self.find(rows, reason="network")["line"], line_of("ORDER"))
        sleep = self.find(rows, reason="sleep", line=line_of("RESTOCK"))
        self.assertEqual((sleep["count"], sleep["waker"]), (1, None))
        self.assertGreaterEqual(sleep["max"], 390 * MS)
        self.assertEqual({row["thread"] for row in rows if row["idle"]}, {"spare"})
        self.assertEqual(rows[-1]["thread"], "spare")
        self.assertEqual(self.rows("timeline", "--metric", "wait")[-1]["thread"], "spare")
        self.assertEqual(sum(row["total"] for row in rows),
                         self.json("functions", "t.hotloupe", "--metric", "wait")["total"])

    @needs_wakers
    def test_wakers(self):
        self.record("--waits")
        lock = self.find(self.rows("waits"), reason="lock", thread="picker")
        self.assertEqual((lock["waker"], lock["waker_function"]), ("stocker", "restock()"))
        self.assertRegex(self.text("waits", "t.hotloupe", "--depth", "3", "--thread", "picker"),
                         rf"Woken by +restock.*\n +Sleep +restock +depot.cpp +{line_of('RESTOCK')}")
        self.assertRegex(self.find(self.rows("summary"), kind="contended-lock")["message"],
                         rf"depot.cpp:{line_of('PICK')} \(pick\).*stocker.*\(restock\)")

    @needs_wakers
    def test_the_path_leads_two_threads_away(self):
        self.record("--waits")
        rows = self.rows("critical-path", "--from", "1ms", "--to", "350ms")
        ends = [row["start"] + row["duration"] for row in rows]
        self.assertEqual([MS, *ends], [*(row["start"] for row in rows), 350 * MS])
        longest = max(rows, key=lambda row: row["duration"])
        self.assertEqual((longest["thread"], longest["state"]), ("stocker", "sleep"))
        for words in (["critical-path"], ["wall", "--path-of", "picker"],
                      ["critical-path", "--path-of=picker"]):
            self.assertEqual(self.rows("lines", "--metric", *words)[0]["line"], line_of("RESTOCK"))
        spare = self.find(self.rows("timeline"), thread="spare")["tid"]
        rows = self.rows("critical-path", f"--of={spare}")
        self.assertLessEqual({"spare", "stocker"}, {row["thread"] for row in rows})

    def test_a_rally_copies_less_of_the_stack_while_it_lasts(self):
        self.write("rally.cpp", RALLY)
        subprocess.run("g++ -O2 -g -pthread rally.cpp -o rally".split(),
                       cwd=self.folder, check=True)
        done = self.run_cli("record", "--waits", "-o", "t.hotloupe", "--", "./rally")
        if b"switched very often" not in done.stderr:
            self.skipTest("this machine switches too slowly")
        info = self.json("info", "t.hotloupe")
        self.assertNotIn("brief", str(info["metrics"]))
        counted = self.json("functions", "t.hotloupe", "--metric=context-switches")["total"]
        self.assertLess(counted, int(done.stdout) + 100)
        if "lost-samples" not in str(info["notes"]):
            self.assertGreater(counted, int(done.stdout) - 100)
        most = max(self.rows("waits"), key=lambda row: row["count"])
        self.assertEqual(most["function"], "play(int, int)")
        for words in ("--to=450ms",), (f"--from={info['duration'] // MS - 450}ms",):
            rows = self.rows("functions", "--metric=wait", *words)
            self.assertGreaterEqual(self.find(rows, function="main")["total"],
                                    self.find(rows, function="rest(int)")["total"])

    def attach_to_hung(self, *words):
        """Returns whether its stacks may be read."""
        with subprocess.Popen([self.program, "hang"], stdout=subprocess.PIPE) as hung:
            self.addCleanup(hung.kill)
            hung.stdout.readline()
            may_debug = os.access(f"/proc/{hung.pid}/mem", os.R_OK) and os.geteuid() == 0
            self.run_cli("record", *words, "--duration=500ms", "-o", "t.hotloupe", str(hung.pid))
            hung.kill()
        return may_debug

    def test_a_plain_recording_of_a_blocked_program_says_that_it_waits(self):
        self.attach_to_hung()
        info = self.json("info", "t.hotloupe")
        self.assertGreater(info["duration"], 300 * MS)
        self.assertEqual(info["threads"], 2)
        self.assertIn("--waits", self.find(self.rows("summary"), kind="mostly-waiting")["message"])

    def test_threads_that_are_blocked_throughout(self):
        may_debug = self.attach_to_hung("--waits")
        stuck = self.find(self.rows("waits"), thread="stuck")
        self.assertEqual((stuck["count"], stuck["idle"]), (1, 0))
        self.assertGreater(stuck["total"], 400 * MS)
        if may_debug:
            self.assertEqual((stuck["reason"], stuck["line"]), ("lock", line_of("PICK")))
        self.assertEqual(self.json("functions", "t.hotloupe", "--metric", "context-switches",
                                   "--count")["total"], 0)


if __name__ == "__main__":
    main()
