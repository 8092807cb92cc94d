"""Writes small traces in the formats of other programs, and asks what they hold."""
import json

import harness
from protobuf import message


def speedscope(frames, *profiles, **others):
    frames = [{"name": frame} if isinstance(frame, str) else frame for frame in frames]
    return {"shared": {"frames": frames}, "profiles": list(profiles)} | others


def evented(events, **others):
    """An event is (opens, frame, time), in microseconds."""
    return {"unit": "microseconds", "events": [
        {"type": "O" if opens else "C", "frame": frame, "at": time} for opens, frame, time in events
    ]} | others


def event(phase, name, time, **others):
    return {"ph": phase, "name": name, "ts": time, "pid": 1, "tid": 2} | others


def pprof(types, samples, drop="", keep="", default=""):
    """A sample is its locations from the root, and its values. A location is its functions from the
    outermost, joined by "+". A function is "name" or "name@file@first line", which may be followed
    by "#line"."""
    strings, functions, locations = {"": 0}, {}, {}

    def number(table, key, first=1):
        return table.setdefault(key, len(table) + first)

    def text(string):
        return number(strings, string, 0)

    def line_of(frame):
        function, _, line = frame.partition("#")
        return message((1, number(functions, function)), (2, int(line or 0)))

    fields = [(1, message((1, text(name)), (2, text(unit)))) for name, unit in types]
    fields += [(2, message(*((1, number(locations, place)) for place in reversed(stack)),
                           *((2, value) for value in values))) for stack, values in samples]
    fields += [(4, message((1, row),
                           *((4, line_of(frame)) for frame in reversed(place.split("+")))))
               for place, row in locations.items()]
    for function, row in functions.items():
        name, file, line = function.split("@") if "@" in function else (function, "", 0)
        fields.append((5, message((1, row), (2, text(name)), (4, text(file)), (5, int(line)))))
    fields += [(7, text(drop)), (8, text(keep)), (14, text(default))]
    return message(*fields, *((6, string.encode()) for string in strings))


def firefox(names, samples, functions=None, **others):
    """Each name is a stack of one frame."""
    rows = list(range(len(names)))
    return {"meta": {"preprocessedProfileVersion": 55}, "threads": [{
        "stringArray": names, "funcTable": {"name": rows} | (functions or {}),
        "frameTable": {"func": rows}, "stackTable": {"frame": rows, "prefix": [None] * len(rows)},
        "samples": {"time": list(range(len(samples["stack"])))} | samples}]} | others


class ImportTest(harness.CliTest):
    def load(self, content):
        """Makes it the file that the other methods ask about."""
        self.write("trace", content if isinstance(content, (str, bytes)) else json.dumps(content))
        return self

    def ask(self, view, *words):
        return self.json(view, "trace", *words)

    def stacks(self, *words):
        lines = self.text("convert", "trace", "--as", "folded", "-o", "-", *words).splitlines()
        return {line.rpartition(" ")[0]: float(line.rpartition(" ")[2]) for line in lines}

    def weigh(self, column, *words):
        return {row["function"]: row[column] for row in self.ask("functions", *words)["rows"]
                if row[column]}

    def metrics(self):
        return {metric["name"]: metric["weight"] for metric in self.ask("info")["metrics"]}

    def notes(self):
        return [note["kind"] for note in self.ask("info")["notes"] if note["kind"] != "few-samples"]

    def markers(self):
        """The name, start and end of each, in microseconds."""
        return sorted((row["name"], row["start"] / 1000, (row["start"] + row["duration"]) / 1000)
                      for row in self.ask("markers")["rows"])
