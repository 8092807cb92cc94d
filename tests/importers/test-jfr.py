#!/usr/bin/env python3
"""Flight Recorder files that the test writes: names, weights, collections, chunks and damage."""
import collections
import random
import struct

import harness
from flight_recording import HEADER_BYTES, IDS, Chunk, spell_event, spell_number
from importing import ImportTest

MS = harness.MS
MAIN = ("main", 11, "main", 1)
WORKER = ("", 12, "worker", 2)
RUNNABLE = "STATE_RUNNABLE"


def frame(owner, name, line=1, descriptor="()V", tier="JIT compiled", module=None):
    return ((owner, module and ("", module)), name, descriptor), line, 0, tier


def stack(*frames, is_cut=False):
    """From the root. A word is a method of the class App."""
    return is_cut, tuple(frame("App", one) if isinstance(one, str) else one
                         for one in reversed(frames))


def sampled(*stacks, chunk=None):
    chunk = chunk or Chunk()
    for time, one in enumerate(stacks):
        chunk.add("jdk.ExecutionSample", time, MAIN, one, RUNNABLE)
    return chunk


def of_async_profiler(event, **intervals):
    chunk = Chunk().add("jdk.ActiveSetting", 0, 999, "event", event)
    for name, value in intervals.items():
        chunk.add("jdk.ActiveSetting", 0, IDS["jdk.ExecutionSample"], name, str(value))
    return chunk


class Names(ImportTest):
    def test_a_method_is_one_function_in_all_tiers_and_overloads_are_two(self):
        self.load(sampled(
            *(stack("main", frame("com/shop/Cart$Item", "add", 7, "(I)V", tier))
              for tier in ["Interpreted", "JIT compiled", "Inlined"]),
            stack(frame("com/shop/Cart$Item", "add", 9, "([JLjava/util/List;)Lcom/shop/Größe;"))
        ).finish())
        self.assertEqual(self.weigh("self"), {"com.shop.Cart$Item.add(int)": 3,
                                              "com.shop.Cart$Item.add(long[], java.util.List)": 1})

    def test_inlined_frames_can_be_charged_to_their_callers(self):
        self.load(sampled(stack("main", "run", frame("App", "step", tier="Inlined"))).finish())
        self.assertEqual(self.stacks("--no-inlines"), {"App.main();App.run()": 1})

    def test_lines_are_the_users_and_lead_to_the_source(self):
        (self.folder / "com/shop").mkdir(parents=True)
        self.write("com/shop/Cart.java", "class Cart {\n  add(item);\n}\n")
        others = [frame("java/util/ArrayList", "add"), frame("io/netty/Buffer", "copy"),
                  frame("org/springframework/Bean", "get"),
                  frame("com/shop/Cart$$Lambda$7+0x00007f45b806d1c0/1029991479", "run", -1),
                  frame("libc.so.6", "memcpy", 0, "()L;", "Native"),
                  frame("", "vtable stub", 0, "()L;", "Native"),
                  frame("", "do_fault", 0, "(Lk;)L;", "Kernel")]
        self.load(sampled(*(stack(frame("com/shop/Cart$1", "run", 2), other)
                            for other in others)).finish())
        self.assertEqual([(row["file"], row["line"], row["text"], row["self"], row["library"])
                          for row in self.ask("lines")["rows"]],
                         [("com/shop/Cart.java", 2, "add(item);", 7, 7)])
        self.assertIn("com.shop.Cart$$Lambda.run()", self.weigh("self"))

    def test_modules(self):
        self.load(sampled(stack(
            "main", frame("shop/Cart", "add", module=("shop", "file:///usr/src/app/shop-1.jar")),
            frame("java/util/List", "add", module=("java.base", "jrt:/java.base")),
            frame("libjvm.so", "Heap::grow", 0, "()L;", "C++"))).finish())
        self.assertEqual({row["function"]: row["module"] for row in self.ask("functions")["rows"]},
                         {"App.main()": "[java]", "shop.Cart.add()": "shop-1.jar",
                          "java.util.List.add()": "java.base", "Heap::grow": "libjvm.so"})
        self.assertEqual(self.ask("lines")["rows"][0]["file"], "shop/Cart.java")

    def test_each_spelling_of_text(self):
        chunk = Chunk()
        halves = struct.unpack(">3H", "é😀".encode("utf-16-be"))
        of_jvm = "".join(map(chr, halves)).encode(errors="surrogatepass")
        names = [b"\3" + spell_number(len(of_jvm)) + of_jvm,
                 b"\4\3" + b"".join(map(spell_number, halves)), b"\5\2\xe9a",
                 b"\2" + chunk.spell("*java.lang.String", "pooled"), b"\0", b"\1"]
        for tid, name in enumerate(names, 1):
            chunk.add("jdk.ExecutionSample", 0, ("of the system", tid, name, tid), None, None)
        rows = self.load(chunk.finish()).ask("timeline")["rows"]
        self.assertEqual([row["thread"] for row in sorted(rows, key=lambda row: row["tid"])],
                         ["é😀", "é😀", "éa", "pooled", "of the system", "of the system"])

    def test_frames_with_numbers_of_every_length(self):
        dice, stacks, counts = random.Random(1), [], collections.Counter()
        for _ in range(300):
            names = dice.choices("abcd", k=dice.randint(1, 12))
            stacks.append(stack(*((frame("App", name)[0], dice.getrandbits(dice.randint(1, 64)),
                                   dice.getrandbits(dice.randint(1, 64)), "Interpreted")
                                  for name in names)))
            counts[";".join(f"App.{name}()" for name in names)] += 1
        self.assertEqual(self.load(sampled(*stacks).finish()).stacks(), counts)

    def test_a_deep_stack_that_lost_its_root(self):
        self.load(sampled(stack("deep", is_cut=True)).finish())
        self.assertEqual(self.stacks(), {"[cut stack];App.deep()": 1})
        self.assertIn("stackdepth", self.text("info", "trace"))


class Weights(ImportTest):
    def test_the_jdks_samples(self):
        chunk = Chunk().add("jdk.NativeMethodSample", 0, MAIN, stack("read"), RUNNABLE)
        self.load(sampled(stack("run"), None, chunk=chunk).finish())
        self.assertEqual(self.stacks(), {"App.run()": 1, "[no stack]": 1})
        self.load(chunk.add("jdk.CPUTimeSample", 5, MAIN, stack("run"), 4000).finish())
        self.assertEqual(self.metrics(), {"samples": 2, "native-samples": 1, "cpu-time": 4 * MS})

    def test_async_profilers_settings_hold_for_its_later_chunks(self):
        for event, interval, expected in [("cpu", 0, {"cpu-time": 20 * MS}),
                                          ("itimer", 3 * MS, {"cpu-time": 6 * MS}),
                                          ("wall", 0, {"wall": 100 * MS}),
                                          ("cache-misses", 1000, {"samples": 2})]:
            first = sampled(stack("run"), chunk=of_async_profiler(event, interval=interval))
            self.load(first.finish() + sampled(stack("run"), chunk=Chunk(10**6)).finish())
            self.assertEqual(self.metrics(), expected)

    def test_cpu_and_wall_time_together(self):
        chunk = of_async_profiler("cpu", interval=MS, wall=20 * MS)
        chunk.add("jdk.ExecutionSample", 1, MAIN, stack("run"), "STATE_DEFAULT")
        chunk.add("jdk.ExecutionSample", 2, MAIN, stack("run"), RUNNABLE)
        chunk.add("profiler.WallClockSample", 3, MAIN, stack("nap"), "STATE_SLEEPING", 4)
        self.assertEqual(self.load(chunk.finish()).metrics(), {"cpu-time": MS, "wall": 100 * MS})

    def test_a_first_sample_counts_only_if_its_thread_is_younger_than_the_recording(self):
        chunk = Chunk().add("jdk.ThreadStart", 0, MAIN, None)
        chunk.add("jdk.ThreadStart", 0, WORKER, MAIN)
        for time, thread, name, size in [(9, MAIN, "[[I", 1), (2, MAIN, "Old", 10**9),
                                         (3, WORKER, "[Ljava/lang/String;", 2)]:
            chunk.add("jdk.ObjectAllocationSample", time, thread, stack("run"), (name, None), size)
        self.assertEqual(self.load(chunk.finish()).stacks("--metric", "allocated"),
                         {"App.run();[new int[][]]": 1, "App.run();[new java.lang.String[]]": 2})

    def test_buffers_take_the_place_of_samples(self):
        chunk, where = Chunk(), (MAIN, stack("run"), ("App", None))
        chunk.add("jdk.ObjectAllocationSample", 1, *where, 7)
        chunk.add("jdk.ObjectAllocationSample", 2, *where, 7)
        chunk.add("jdk.ObjectAllocationInNewTLAB", 2, *where, 16, 1000)
        chunk.add("jdk.ObjectAllocationOutsideTLAB", 3, *where, 200)
        self.assertEqual(self.load(chunk.finish()).metrics()["allocated"], 1200)

    def test_a_sample_is_spread_over_the_time_that_it_stands_for(self):
        chunk = Chunk().add("jdk.GarbageCollection", 0, 10**6, 1, "Z", "Timer", 0)
        for time, size in (100_000, 1), (600_000, 50 * 10**6):
            chunk.add("jdk.ObjectAllocationSample", time, MAIN, stack("run"), ("App", None), size)
        self.load(chunk.finish())
        for start, end, rate in (0, 1000, 50), (0, 100, 0), (200, 300, 100), (600, 1000, 0):
            row, = self.ask("gc", "--from", f"{start}ms", "--to", f"{end}ms")["rows"]
            self.assertAlmostEqual(row["allocation_rate"] / 1e6, rate, 3)

    def test_only_waits_for_a_lock_are_contention(self):
        locks = "java/util/concurrent/locks/"
        chunk = Chunk().add("jdk.JavaMonitorEnter", 0, 1, MAIN, stack("a"), ("Cart", None), WORKER)
        chunk.add("jdk.ThreadPark", 10, 2, MAIN, stack("b"), (locks + "ReentrantLock$Sync", None))
        chunk.add("jdk.ThreadPark", 20, 4, MAIN, stack("c"), (locks + "Queue$Condition", None))
        chunk.add("jdk.JavaMonitorWait", -500, 508, WORKER, stack("d"), ("Cart", None))
        self.load(chunk.finish())
        self.assertEqual(self.stacks("--metric", "contention"), {"App.a()": 1000, "App.b()": 2000})
        self.assertEqual(self.metrics()["wait"], 15_000)
        self.assertEqual(self.stacks("--metric", "wait", "--label", "wait-reason=Object.wait"),
                         {"App.d()": 8000})
        self.assertEqual(self.markers(), [("Contention", 0, 1), ("Contention", 10, 12)])
        self.assertEqual(self.ask("markers")["rows"][0]["fields"],
                         {"class": "Cart", "owner": "worker"})


class Collections(ImportTest):
    def fields(self):
        return [row["fields"] for row in self.ask("markers")["rows"] if row["name"] == "GC"]

    def test_the_parts_of_a_collection_may_lie_in_two_chunks(self):
        first = Chunk().add("jdk.GCHeapSummary", 999_000, 7, "Before GC", (0, 0), 900)
        second = Chunk(10**6)
        second.add("jdk.GarbageCollection", -1000, 3000, 7, "G1New", "Full eden", 2000)
        second.add("jdk.GCHeapSummary", 2000, 7, "After GC", (0, 0), 300)
        second.add("jdk.G1EvacuationOldStatistics", 1000, (7, 40, 2))
        second.add("jdk.GCPhasePause", -500, 2000, 7, "GC Pause")
        self.load(first.finish() + second.finish())
        self.assertEqual(self.markers(),
                         [("GC", 999_000, 1002_000), ("GC Pause", 999_500, 1001_500)])
        self.assertEqual(self.fields(), [
            {"generation": "young", "reason": "Full eden", "type": "blocking", "number": "7",
             "heap before": "900", "heap after": "300", "promoted": "42"}])

    def test_kinds_of_collection(self):
        chunk = Chunk()
        for number, name in enumerate(["ParallelScavenge", "ParallelOld", "G1New", "G1Old", "New"]):
            chunk.add("jdk.GarbageCollection", 100 * number, 50, number, name, "", 10)
            chunk.add("jdk.PSHeapSummary", 0, number, "Before GC", (0, 100))
            chunk.add("jdk.PSHeapSummary", 0, number, "After GC", (0, 130))
        self.load(chunk.add("jdk.G1GarbageCollection", 200, 50, 2, "Mixed").finish())
        self.assertEqual([(one["generation"], one["type"], one.get("promoted"))
                          for one in self.fields()],
                         [("young", "blocking", "30"), ("full", "blocking", None),
                          ("mixed", "blocking", None), ("old", "background", None),
                          ("unknown", "background", None)])
        self.assertEqual([marker[1:] for marker in self.markers() if marker[0] == "GC Pause"],
                         [(0, 10), (100, 110), (200, 210)])


class Chunks(ImportTest):
    def test_each_jvm_is_a_process(self):
        self.load(b"".join(
            sampled(stack("run"), chunk=Chunk(10**6 * i))
            .add("jdk.JVMInformation", 0, command, 5, pid).finish()
            for i, (pid, command) in enumerate([(7, "lib/shop.jar -v"), (8, "Db"), (8, "Db")])))
        rows = self.ask("timeline")["rows"]
        self.assertEqual([(row["process"], row["pid"], row["total"]) for row in rows],
                         [("Db", 8, 2), ("shop.jar", 7, 1)])

    def test_a_cut_file_has_the_samples_whose_stacks_were_written(self):
        dice = random.Random(1)
        file, counts, whole_at = b"", collections.Counter(), {}
        for number in range(3):
            chunk = Chunk(10**6 * number)
            for _ in range(3):
                for time in range(5):
                    # Each is new, so none is whole before the next flush.
                    names = [*dice.choices("abc", k=dice.randrange(4)), f"f{len(counts)}"]
                    chunk.add("jdk.CPULoad", time, 0.5)
                    chunk.add("jdk.ExecutionSample", time, MAIN, stack(*names), RUNNABLE)
                    counts[";".join(f"App.{name}()" for name in names)] += 1
                whole_at[len(file) + chunk.flush()] = dict(counts)
            file += chunk.finish()
        self.assertEqual((self.load(file).stacks(), self.notes()), (counts, []))
        anywhere = dice.sample(range(len(file)), 12)
        for length in [*whole_at, *(end - 1 for end in whole_at), *anywhere]:
            self.load(file[:max(length, 4)])
            ends = [end for end in whole_at if end <= length]
            if ends:
                self.assertEqual((self.stacks(), self.notes()), (whole_at[ends[-1]], ["cut-short"]))
            else:
                self.assert_fails(1, ["info", "trace"], "cut short")

    def test_a_chunk_that_the_jvm_was_still_writing(self):
        file = bytearray(sampled(stack("run")).finish())
        file[HEADER_BYTES - 4] = 3
        self.load(bytes(file) + 20 * spell_event(IDS["jdk.DataLoss"], bytes(2)))
        self.assertEqual((self.stacks(), self.notes()), ({"App.run()": 1}, ["cut-short"]))

    def test_a_damaged_chunk_spares_the_next(self):
        damaged = sampled(stack("lost"))
        damaged.body += bytes(1)
        self.load(damaged.finish() + sampled(stack("run"), chunk=Chunk(10**6)).finish())
        self.assertEqual((self.stacks(), self.notes()), ({"App.run()": 1}, ["damaged"]))

    def test_lost_events(self):
        self.load(sampled(stack("run")).add("jdk.DataLoss", 0, 100).finish())
        self.assertEqual(self.notes(), ["lost-events"])

    def test_refusals(self):
        file = sampled(stack("run")).finish()
        self.load(file[:4] + b"\0\0\0\x09" + file[8:])
        self.assert_fails(1, ["info", "trace"], "version 0.9")
        self.load(file[:HEADER_BYTES] + bytes(len(file) - HEADER_BYTES))
        self.assert_fails(1, ["info", "trace"], "damaged")
        chunk, owner = Chunk(), ("", 1, b"\4" + spell_number(10**5) + 10**5 * b"a", 1)
        for time in range(1000):
            chunk.add("jdk.JavaMonitorEnter", time, 1, MAIN, None, None, owner)
        self.load(chunk.finish())
        self.assert_fails(1, ["info", "trace"], "256 times")


if __name__ == "__main__":
    harness.main()
