#!/usr/bin/env python3
"""Records a Java program, and compares what Hotloupe reads with what the JDK's `jfr print` does."""
import collections
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import harness
from importing import ImportTest

SOURCES = Path(__file__).resolve().parent / "java"
PROGRAM = SOURCES / "com/shop/Main.java"
PRIMITIVES = dict(zip("BCDFIJSZ", "byte char double float int long short boolean".split()))
EVENTS = "ExecutionSample,ObjectAllocation*,JavaMonitorEnter,GarbageCollection,GCPhasePause," \
         "GCHeapSummary"


def spell_method(method):
    parameters = [PRIMITIVES.get(letter, name) + "[]" * len(brackets) for brackets, name, letter
                  in re.findall(r"(\[*)(?:L([^;]*);|(\w))", method["descriptor"].partition(")")[0])]
    owner = re.sub(r"(?<=\$\$Lambda).*|[+./]0x0.*", "", method["type"]["name"])
    return f"{owner}.{method['name']}({', '.join(parameters)})".replace("/", ".")


def spell_stack(event):
    trace = event["stackTrace"]
    names = [spell_method(frame["method"]) for frame in reversed(trace["frames"])]
    return ";".join(["[cut stack]"] * trace["truncated"] + names)


def to_nanoseconds(duration):
    return float(duration[2:-1]) * 1e9


class Recorded(ImportTest):
    def run_tool(self, *command):
        return subprocess.run(command, cwd=self.folder, check=True, capture_output=True,
                              timeout=100).stdout

    def record(self, collector, *options):
        """Returns the events of each type."""
        self.run_tool("javac", "-d", ".", PROGRAM)
        self.run_tool("java", "-Xmx96m", f"-XX:+Use{collector}GC",
                      "-XX:StartFlightRecording=filename=trace,settings=profile", *options,
                      "com.shop.Main")
        shutil.copy(self.folder / "trace", self.folder / "copy.jfr")
        printed = self.run_tool("jfr", "print", "--json", "--stack-depth", "99", "--events", EVENTS,
                                "copy.jfr")
        events = collections.defaultdict(list)
        for event in json.loads(printed)["recording"]["events"]:
            events[event["type"].removeprefix("jdk.")].append(event["values"])
        return events

    def check_samples(self, samples):
        self.assertEqual(self.stacks("--metric", "samples"),
                         collections.Counter(map(spell_stack, samples)))
        lines = collections.Counter(
            next((frame["lineNumber"] for frame in sample["stackTrace"]["frames"]
                  if re.fullmatch(r"com/shop/Main(\$Mixer)?", frame["method"]["type"]["name"])),
                 None)
            for sample in samples)
        found = collections.Counter()
        for row in self.ask("lines", "--metric", "samples")["rows"]:
            found[row["line"]] += row["self"]
        self.assertEqual(+found, lines)

    def check_collections(self, events):
        row, = self.ask("gc", "--depth", "3")["rows"]
        heaps = {(heap["gcId"], heap["when"]): heap["heapUsed"] for heap in events["GCHeapSummary"]}
        found = {one["number"]: one for kind in row["children"] for one in kind["children"]}
        self.assertEqual((row["process"], row["collections"]),
                         ("com.shop.Main", len(events["GarbageCollection"])))
        for collection in events["GarbageCollection"]:
            number = collection["gcId"]
            pauses = [to_nanoseconds(pause["duration"]) for pause in events["GCPhasePause"]
                      if pause["gcId"] == number]
            self.assertEqual(found[number]["reason"], collection["cause"])
            self.assertAlmostEqual(found[number]["paused"], sum(pauses), delta=100)
            if (number, "After GC") in heaps:
                self.assertAlmostEqual(found[number]["heap_after"],
                                       heaps[number, "After GC"], delta=1)

    def test_g1(self):
        events = self.record("G1")
        self.check_samples(events["ExecutionSample"])
        self.check_collections(events)

        in_order = sorted(events["ObjectAllocationSample"], key=lambda one: one["startTime"][:-1])
        weights = [one["weight"] for one in in_order if one["eventThread"]["javaName"] == "main"]
        table = self.ask("functions", "--metric", "allocated", "--thread", "main")
        self.assertEqual(table["total"], sum(weights[1:]))

        waits = collections.Counter()
        for event in events["JavaMonitorEnter"]:
            waits[spell_stack(event)] += to_nanoseconds(event["duration"])
        found = self.stacks("--metric", "contention")
        for stack, length in waits.items():
            self.assertAlmostEqual(found[stack], length, delta=100)
        longest = max(events["JavaMonitorEnter"], key=lambda one: to_nanoseconds(one["duration"]))
        line = longest["stackTrace"]["frames"][0]["lineNumber"]
        row = self.ask("lines", "--metric", "contention", "--symbols", SOURCES)["rows"][0]
        self.assertEqual((row["function"], row["line"], row["text"]),
                         ("com.shop.Main.queue()", line,
                          PROGRAM.read_text().splitlines()[line - 1].strip()))

    def test_parallel_in_several_chunks(self):
        """Each recording that starts begins a chunk."""
        events = self.record("Parallel", "-XX:StartFlightRecording=name=a",
                             "-XX:StartFlightRecording=name=b,delay=1s")
        self.assertNotRegex(self.run_tool("jfr", "summary", "copy.jfr"), rb"Chunks: 1\b")
        self.check_samples(events["ExecutionSample"])
        self.check_collections(events)


if __name__ == "__main__":
    if not all(map(shutil.which, ["java", "javac", "jfr"])):
        print("Skipped: no JDK is installed.")
        sys.exit(77)
    harness.main()
