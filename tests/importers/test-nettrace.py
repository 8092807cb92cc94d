#!/usr/bin/env python3
"""Generated .nettrace files of each version, against a plain count of what was written."""
import collections
import itertools
import random
import struct

import harness
from importing import ImportTest
from nettrace import PID, RUNTIME, Writer, pack, sized, utf8, var

LAYOUTS = list(itertools.product((4, 5, 6), (True, False), (4, 8)))
US = 1000
TEXT = bytes([19, 23])


def write_random(writer, dice, rounds):
    """Returns the time of each stack."""
    writer.module(0, "/absent/app.dll")
    for i in range(3):
        writer.method(0, f"F{i}", 0x1000 * (i + 1), is_load=True, token=0x06000001 + i)
    expected, time, last = collections.Counter(), 10, {}
    for _ in range(rounds):
        time += dice.randint(1000, 3000)
        sampled = {}
        for tid in [7, *(tid for tid in (8, 264, 1 << 40) if dice.random() < 0.8)]:
            time += dice.randint(1, 9)
            path = [dice.randrange(6) for _ in range(dice.randint(1, 5))]
            writer.sample(time, [0x1000 * (i + 1) + dice.randint(1, 3) for i in path], tid)
            sampled[tid] = time
            expected[";".join(f"App.F{i}()" for i in reversed(path))] += (
                (time - last[tid] if tid in last else 1000) * US)
        last = sampled
        dice.choice([writer.flush, writer.sequence_point, *[int] * 4])()
    for i in range(3, 6):
        writer.method(time, f"F{i}", 0x1000 * (i + 1), token=0x06000001 + i)
    return dict(expected)


class Container(ImportTest):
    def test_random_samples_in_every_layout(self):
        for seed, layout in enumerate(LAYOUTS):
            with self.subTest(layout):
                writer = Writer(*layout)
                expected = write_random(writer, random.Random(seed), 60)
                self.assertEqual(self.load(writer.finish()).stacks(), expected)
                self.assertEqual(self.notes(), ["wall-time"])

    def test_a_cut_file_has_its_whole_events(self):
        for version in 4, 6:
            writer = Writer(version)
            writer.method(0, "Run", 0x1000, is_load=True)
            for i in range(9):
                writer.sample(1000 * i + 1, [0x1001])
            whole, counts = writer.finish(), []
            for size in range(len(whole) - 50, len(whole), 3):
                info = self.load(whole[:size]).ask("info")
                self.assertIn("cut-short", [note["kind"] for note in info["notes"]])
                counts.append(info["metrics"][0]["samples"])
            self.assertEqual(counts, sorted(counts))
            self.assertLess(0, counts[0])
            self.assertLess(counts[0], 8)
            self.assertEqual(counts[-1], 9)

    def test_refusals(self):
        good = Writer().finish()
        for content, cause in [(good[:70], "within its header"),
                               (Writer(7).finish(), "version 7"),
                               (good[:85] + b"\3" + good[86:], "damaged")]:
            self.assert_fails(1, ["info", self.write("bad", content)], cause)

    def test_damage_is_noted(self):
        for version in 4, 6:
            writer = Writer(version)
            writer.sample(1, [1])
            writer.flush()
            for content in writer.data + bytes(200), writer.data + b"\xff" * 200:
                self.assertTrue({"damaged", "cut-short"} & set(self.load(content).notes()))
            writer.event(RUNTIME, 1, 5, b"\1")
            writer.sample(10**15, [1])
            self.assertIn("single events: 2", str(self.load(writer.finish()).ask("info")["notes"]))
            self.assertEqual(self.metrics(), {"wall": 1000 * US})

    def test_lost_events_are_counted_and_weigh_nothing(self):
        for version in 4, 6:
            writer = Writer(version)
            writer.sample(0, [1], lost=1)
            writer.sample(90_000, [1], lost=20)
            writer.sequences[writer.get_thread(99)] += 300
            writer.sequence_point()
            writer.sample(200_000, [1])
            self.assertIn("dropped: 321", str(self.load(writer.finish()).ask("info")["notes"]))
            self.assertEqual(self.metrics(), {"wall": 3000 * US})

    def test_fields(self):
        fields = [("small", 5), ("large", 12), ("at", [("x", 14), ("", [("on", 3)])]), ("who", 18)]
        payload = pack("bQdIt", -2, 2**64 - 1, 1.5, 1, "é<b>")
        expected = {"small": "-2", "large": str(2**64 - 1), "at.x": "1.5", "at.on": "true",
                    "who": "é<b>"}
        for version in 4, 6:
            if version == 6:
                fields += [("step", 20), ("pair", bytes([22, 8, 2, 0])), ("far", bytes([24, 23])),
                           ("text", TEXT), ("when", 16), ("unknown", 99), ("later", 6)]
                payload += var(5) + pack("HHHH", 1, 2, 20, 3) + sized(b"hi")
                payload += struct.pack("<8H", 2020, 2, 1, 3, 4, 5, 6, 7) + b"end"
                expected |= {"step": "-3", "pair": "[1, 2]", "far": "end", "text": "hi",
                             "when": "2020-02-03T04:05:06.007"}
            writer = Writer(version)
            writer.event("Mine", 1, 0, payload, name="Load", fields=fields)
            rows = self.load(writer.finish()).ask("markers")["rows"]
            self.assertEqual([(row["name"], row["fields"]) for row in rows], [("Load", expected)])

    def test_events_and_their_spans(self):
        for version in 4, 6:
            writer = Writer(version)
            for time, number, name, size in ((0, 1, "LoadStart", 5), (10, 3, "Read", 70),
                                             (20, 3, "Read", 30), (50, 2, "LoadStop", 0)):
                writer.event("Mine", number, time, pack("I", size), name=name,
                             fields=[("size", 10)])
            writer.event("Mine", 9, 60, b"\xab")
            trace = self.load(writer.finish())
            rows = trace.ask("events")["rows"]
            self.assertEqual([(row["name"], row["fields"]) for row in rows[1:]],
                             [("Read", {"size": 70}), ("Read", {"size": 30}),
                              ("LoadStop", {"size": 0}), ("EventID(9)", {"bytes": "ab"})])
            self.assertEqual(rows[0]["duration"], rows[3]["time"] - rows[0]["time"])
            self.assertEqual(trace.ask("functions", "--metric", "event:Read:size")["total"], 100)
            self.assertEqual(len(trace.ask("events", "--kind", "read")["rows"]), 2)
            self.assertEqual(len(trace.ask("events", "--kind", "Read", "--during", "Load",
                                           "--where", "size>50")["rows"]), 1)

    def test_a_number_is_not_compared_as_text(self):
        writer = Writer(6)
        for time, size in enumerate((7, 70, 700)):
            writer.event("Mine", 1, time, pack("I", size), name="Read", fields=[("size", 10)])
        trace = self.load(writer.finish())
        for where, count in ("size>64", 2), ("size!~k", 3):
            self.assertEqual(len(trace.ask("events", "--where", where)["rows"]), count, where)
        for where in "size>64k", "size!=1ms":
            self.run_cli("events", "trace", "--where", where, status=2)

    def test_a_named_event_without_fields_shows_its_bytes(self):
        writer = Writer(4)
        writer.event("Mine", 1, 0, b"\1\2", name="Order", fields=[])
        writer.event("Mine", 2, 1, b"", name="Tick", fields=[])
        rows = self.load(writer.finish()).ask("events")["rows"]
        self.assertEqual([row["fields"] or {} for row in rows], [{"bytes": "0102"}, {}])

    def test_wrong_kinds_and_fields_are_refused(self):
        writer = Writer(4)
        writer.event("Mine", 3, 0, pack("I", 5), name="Read", fields=[("size", 10)])
        name = self.write("one.nettrace", writer.finish())
        for words, part in ((["events", name, "--kind", "Write"], "no kind of event"),
                            (["events", name, "--where", "bytes>1"], "bytes"),
                            (["events", name, "--kind", "Read", "--where", "duration>1"],
                             "duration"),
                            (["functions", name, "--metric", "event:Read:bytes"], "It has: size.")):
            self.assertIn(part, self.run_cli(*words, status=2).stderr.decode())

    def test_a_label_overrides_the_version(self):
        writer = Writer(6)
        writer.block(8, pack("II", 1, 2) + b"\x85" + utf8("a") + utf8("b")
                     + b"\6" + utf8("n") + var(300) + b"\x8a\1")
        for labels in 1, 2:
            writer.event(RUNTIME, 80, labels, pack("tt", "E", "m"), version=0, labels=labels)
        rows = self.load(writer.finish()).ask("markers")["rows"]
        self.assertEqual([row["fields"] or {} for row in rows], [{}, {"type": "E", "message": "m"}])

    def test_mutants(self):
        writers = [Writer(4), Writer(6)]
        for writer in writers:
            write_random(writer, random.Random(1), 5)
        self.assert_mutants_never_crash([writer.finish() for writer in writers], range(256))


class Runtime(ImportTest):
    def test_tiers_are_one_function_and_an_address_is_used_again(self):
        writer = Writer()
        writer.method(0, "Run", 0x1000, is_load=True, tier=3)
        writer.method(0, "Run", 0x2000, is_load=True, tier=4)
        writer.method(2500, "Other", 0x1000, is_load=True, token=0x06000002)
        for time, address in enumerate([0x1001, 0x2001, 0x1001], 1):
            writer.sample(1000 * time, [address])
        writer.module(9000, "/absent/app.dll")
        rows = self.load(writer.finish()).ask("functions")["rows"]
        self.assertEqual([(row["function"], row["module"], row["self"]) for row in rows],
                         [("App.Run()", "app.dll", 2000 * US),
                          ("App.Other()", "app.dll", 1000 * US)])

    def test_a_full_stack_is_cut(self):
        writer = Writer()
        writer.sample(0, [1] * 100)
        writer.sample(1000, [1] * 99)
        notes = self.load(writer.finish()).ask("info")["notes"]
        self.assertIn("50", {note["kind"]: note["message"] for note in notes}["cut-stacks"])

    def test_a_background_collection_around_another(self):
        for width in 4, 8:
            def history(before):
                return bytes(26 + 7 * width) + pack("I", 2) + 2 * (
                    before.to_bytes(width, "little") + b"\1" * 9 * width)

            def statistics(size):
                return pack("QQ", size, 1) * 4 + bytes(30)

            events = [  # by thread, and not by time
                (8, 204, 50, history(100), 3), (8, 2, 51, pack("IIH", 1, 2, 0), 1),
                (8, 4, 52, statistics(25), 1),
                (7, 9, 10, pack("IIH", 1, 0, 0), 1), (7, 1, 11, pack("IIIIH", 1, 2, 4, 1, 0), 1),
                (7, 1, 12, pack("IIIIH", 2, 0, 0, 0, 0), 1), (7, 204, 13, history(10), 3),
                (7, 204, 13, history(20), 3), (7, 2, 14, pack("IIH", 2, 0, 0), 1),
                (7, 4, 15, statistics(5), 1), (7, 3, 20, b"\0\0", 1),
                (99, 9, 16, pack("IIH", 0, 0, 0), 1), (99, 3, 17, b"\0\0", 1)]
            writer = Writer(width=width)
            for tid, number, time, payload, version in events:
                writer.event(RUNTIME, number, time, payload, tid=tid, version=version)
            self.assertEqual(self.load(writer.finish()).markers(),
                             [("GC", 1, 41), ("GC", 2, 4), ("GC Pause", 0, 10)])
            rows = self.ask("markers")["rows"]
            self.assertEqual([list(row["fields"].values()) for row in rows], [
                ["collection"], ["2", "large allocation", "background", "1", "200", "100", "4"],
                ["0", "small allocation", "blocking", "2", "60", "20", "4"]])

    def test_allocations_count_once(self):
        writer = Writer()
        for time, kind in enumerate("AAB"):
            writer.event(RUNTIME, 10, time * 20_000, pack("IIHQQt", 0, 0, 0, 1000 << time, 0, kind),
                         version=2)
        self.assertEqual(self.load(writer.finish()).metrics(), {"allocated": 7000})
        self.assertEqual(self.weigh("self", "--label", "type=A"), {"[new A]": 3000})

        # A small object stands for 100 KB, and a huge one for itself.
        for size in 1, 10**8:
            writer.event(RUNTIME, 303, 5, pack("IHQtQQQ", 0, 0, 0, "C", 0, size, 0), version=0)
        self.assertEqual(self.load(writer.finish()).weigh("self"), {"[new C]": 10**8 + 102400})


class Machine(ImportTest):
    def setUp(self):
        super().setUp()
        self.writer = Writer(6, pid=0)
        self.text_code = TEXT

    def tell(self, name, time, pid=PID, provider="System", stack=(), **values):
        fields = [(key, self.text_code if isinstance(value, str) else 21)
                  for key, value in values.items()]
        payload = b"".join(sized(value.encode()) if isinstance(value, str) else var(value)
                           for value in values.values())
        self.writer.event("Universal." + provider, 0, time, payload, name=name, fields=fields,
                          pid=pid, stack=stack)

    def map(self, time, number, path, function):
        self.tell("ProcessMapping", time, Id=number, StartAddress=0x1000, EndAddress=0x1fff,
                  FileOffset=0, FileName=path, MetadataId=number)
        self.tell("ProcessSymbol", time, Id=1, MappingId=number, StartAddress=0x1000,
                  EndAddress=0x10ff, Name=function)

    def sample(self, time, weight, address=0x10ff):
        self.tell("cpu", time, provider="Events", stack=[address], Value=weight)

    def test_mappings_over_time(self):
        for self.text_code in TEXT, 23:
            self.writer = Writer(6, pid=0)
            self.tell("ExistingProcess", 0, NamespaceId=1, Name="first", NamespaceName="")
            self.tell("ProcessMappingMetadata", 0, Id=1, VersionMetadata="",
                      SymbolMetadata='{"type": "ELF", "build_id": "ab12"}')
            self.map(0, 1, "/absent/below.so", "below")
            self.sample(1, 1)
            self.map(10, 2, "/absent/above.so", "above")
            self.sample(11, 2)
            self.tell("ProcessMappingUnload", 20, Id=2, StartAddress=0x1080, EndAddress=0x1fff)
            self.sample(20, 4)
            self.sample(21, 8, 0x1001)
            self.tell("cswitch", 29, provider="Events", stack=[0x1001], Value=6)
            self.tell("ProcessExit", 30)
            self.tell("ProcessCreate", 40, NamespaceId=1, Name="second", NamespaceName="")
            self.map(40, 3, "", "later")
            self.sample(41, 16)
            self.assertEqual(self.load(self.writer.finish()).stacks("--process", "first"),
                             {"below": 5, "above": 10})
            self.assertEqual(self.stacks("--process", "second"), {"later": 16})
            self.assertEqual(self.stacks("--metric", "wait"), {"above": 6 * US})
            self.assertIn("ab12", str(self.ask("info")["modules"]))
            self.assertEqual(self.notes(), [])


if __name__ == "__main__":
    harness.main()
