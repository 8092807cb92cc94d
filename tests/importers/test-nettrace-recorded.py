#!/usr/bin/env python3
"""Records a C# program, and compares the trace with what the runtime told that program."""
import collections
import json
import random
import shutil
import sys
import tempfile
import uuid
from pathlib import Path

import dotnet
import harness
from importing import ImportTest
from nettrace import Writer

SKIPPED = 77

# Who calls Fail() with each message, as the window names it.
CALLERS = {
    "local function": "Depot.Program.FailEverywhere.Local",
    "lambda": "lambda in Depot.Program.FailEverywhere",
    "async lambda": "lambda in Depot.Program.FailEverywhere",
    "async": "Depot.Shelf.FetchAsync",
    "iterator": "Depot.Shelf.Walk",
    "overload of int": "Depot.Program.Pick",
    "overload of string": "Depot.Program.Pick",
}


class Recorded(ImportTest):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.home = Path(folder.name)
        cls.program = dotnet.build(cls.home / "portable")
        cls.facts = json.loads(dotnet.record(cls.home / "usual.nettrace", cls.program))
        cls.pdb = json.loads(dotnet.run(cls.program, "statements", cls.program.with_suffix(".pdb")))

    def setUp(self):
        super().setUp()
        self.load((self.home / "usual.nettrace").read_bytes())

    def list_markers(self, name):
        return [row for row in self.ask("markers")["rows"] if row["name"] == name]

    def weigh_line(self, text, *words):
        return sum(row["total"] for row in self.ask("lines", *words)["rows"]
                   if text in (row["text"] or ""))

    def test_samples_are_wall_time(self):
        self.assertEqual(self.notes(), ["wall-time"])
        self.assertEqual(self.ask("info")["processes"][0]["name"], "depot.dll")
        # Each end of the nap may be off by one round, which is long on a busy machine.
        weight = self.weigh_line("Thread.Sleep(500)")
        self.assertAlmostEqual(weight / self.facts["nap"], 1, delta=0.2)

    def test_allocation_ticks(self):
        top = self.ask("lines", "--metric", "allocated", "--label", "type=System.Byte[]")["rows"][0]
        self.assertIn("new byte[1000]", top["text"])
        weight = top["self"]
        self.assertAlmostEqual(weight / self.facts["allocated"], 1, delta=0.01)

    def test_random_allocations_replace_the_ticks(self):
        if dotnet.find_version() < 10:
            self.skipTest("they came with .NET 10")
        dotnet.record(self.folder / "trace", self.program,
                      keywords=dotnet.USUAL_KEYWORDS | dotnet.RANDOM_ALLOCATIONS)
        weight = self.weigh_line("new byte[1000]", "--metric", "allocated")
        self.assertAlmostEqual(weight / self.facts["allocated"], 1, delta=0.12)  # six deviations

    def test_collections(self):
        by_number = {int(row["fields"]["number"]): row["fields"] for row in self.list_markers("GC")}
        self.assertEqual(sorted(by_number), list(range(1, self.facts["number"] + 1)))
        last = by_number[self.facts["number"]]
        self.assertEqual((last["generation"], last["reason"], last["type"]),
                         ("2", "induced", "blocking"))
        self.assertEqual(int(last["heap before"]), self.facts["sizeBefore"])
        self.assertEqual(int(last["heap after"]), self.facts["sizeAfter"])
        # The runtime's event leaves the few pinned objects out of this one.
        self.assertAlmostEqual(int(last["promoted"]) / self.facts["promoted"], 0.95, delta=0.05)

    def test_exceptions_and_contention(self):
        self.assertEqual([row["fields"] for row in self.list_markers("Exception")],
                         [{"type": "System.InvalidOperationException", "message": message}
                          for message in self.facts["lines"]])
        self.assertGreater(max(row["duration"] for row in self.list_markers("Contention")),
                           40 * harness.MS)

    def test_event_source(self):
        self.assertEqual([row["fields"] for row in self.list_markers("Shipped")], [
            {"city": "Köln", "parcels": "-3", "kilos": "2.5", "urgent": "true",
             "due": "2020-02-03T04:05:06.0000000Z", "id": "01020304-0506-0708-090a-0b0c0d0e0f10"}])

    def assert_callers(self, facts):
        """Fail() allocates a large array, and its caller's line is the compiler's own."""
        rows = self.ask("lines", "--metric", "allocated", "--include", "Depot.Program.Fail")["rows"]
        labels = {row["line"]: row["label"] for row in rows}
        for message, line in facts["lines"].items():
            self.assertTrue(labels.get(line, "").startswith(CALLERS[message]), (message, labels))

    def test_lines_and_names_of_made_up_methods(self):
        self.assert_callers(self.facts)

    def test_embedded_pdb(self):
        program = dotnet.build(self.folder / "embedded", "embedded")
        self.assertEqual(list(program.parent.glob("*.pdb")), [])
        self.assert_callers(json.loads(dotnet.record(self.folder / "trace", program)))

    def test_edited_source_is_noticed(self):
        source = self.home / "portable/Program.cs"
        words = ["source", "--function", "Depot.Program.Nap"]
        self.assertNotIn("differs", str(self.ask(*words)).lower())
        self.addCleanup(shutil.copy, dotnet.SOURCE, source)
        source.write_bytes(source.read_bytes().replace(b"Sleep(500)", b"Sleep(501)"))
        self.assertIn("differs", str(self.ask(*words)).lower())

    def write_statements(self, path, guid):
        """A trace with a sample of a random weight in each statement. Returns each line's sum."""
        writer, dice, expected, time = Writer(), random.Random(1), collections.Counter(), 1000
        writer.module(0, path, guid, "C:\\built\\depot.pdb")
        writer.sample(time, [1])
        for i, (token, offset, file, line) in enumerate(self.pdb["points"], 1):
            writer.method(i, f"M{i}", i << 8, is_load=i % 2 == 0, token=token,
                          places=[(0, -2), (8, offset), (16, -1)])
            time += (weight := dice.randint(1, 10**6))
            writer.sample(time, [(i << 8) + 15])
            expected[file, line] += weight * 1000
        self.load(writer.finish())
        return dict(expected)

    def list_lines(self, *words):
        return {(row["file"], row["line"]): row["self"]
                for row in self.ask("lines", "--mine", "App", *words)["rows"] if row["line"]}

    def test_every_statement_from_a_symbol_store(self):
        guid = bytes.fromhex(self.pdb["guid"])
        store = self.folder / "store/depot.pdb" / (uuid.UUID(bytes_le=guid).hex + "FFFFFFFF")
        store.mkdir(parents=True)
        shutil.copy(self.program.with_suffix(".pdb"), store)
        expected = self.write_statements("/absent/depot.dll", guid)
        self.assertEqual(self.list_lines(), {})
        self.assertEqual(self.list_lines("--symbols", "store"), expected)

    def test_another_build_is_refused(self):
        self.write_statements(str(self.program), b"\1" * 16)
        self.assertEqual(self.list_lines(), {})
        self.assertEqual(self.ask("info")["modules"][0]["symbols"], "mismatch")


if __name__ == "__main__":
    if dotnet.find_version() < dotnet.OLDEST_SDK:
        print(f"Skipped: no dotnet with SDK {dotnet.OLDEST_SDK} or later is on the PATH.")
        sys.exit(SKIPPED)
    harness.main()
