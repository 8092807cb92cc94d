#!/usr/bin/env python3
"""Writes seeded traces of any size, in the formats that need no recorder.

Usage: traces.py IMPORTER SIZE FILE

SIZE is the number of samples, or in a format without samples, of scopes. Each weighs a millisecond,
if the format knows of time. The stacks are walks through workload.py's layers of functions.
"""
import functools
import itertools
import json
import random
import struct
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import flight_recording
import workload
from races import make_once

Stack = list[int]  # the numbers of functions, from the root

THREADS = 4
SCOPE_DEPTH = 8
SCOPES_IN_A_FRAME = 200
SAMPLES_IN_A_CHUNK = 50_000
LAYERS = workload.CallGraph(functions=4000, layers=56, seed=1).layers
NAMES = [name for layer in LAYERS for name in layer]


def walk_stacks() -> Iterator[Stack]:
    """Without end. Few functions have several callees, so stacks share long beginnings."""
    dice = random.Random(1)
    starts = list(itertools.accumulate(map(len, LAYERS), initial=0))
    choices: list[list[int]] = []
    for depth, layer in enumerate(LAYERS[:-1]):
        for _ in layer:
            shares = dice.choice(workload.CALL_SHARES)
            callees = [dice.randrange(starts[depth + 1], starts[depth + 2]) for _ in shares]
            choices.append([callee for callee, share in zip(callees, shares)
                            for _ in range(round(share * 100))])
    while True:
        stack = [dice.randrange(starts[1])]
        for choice in dice.choices(range(100), k=dice.randrange(workload.SHALLOWEST_LEAF,
                                                                len(LAYERS))):
            stack.append(choices[stack[-1]][choice])
        yield stack


def list_samples(count: int) -> Iterator[Stack]:
    return itertools.islice(walk_stacks(), count)


def list_distinct(count: int) -> Iterable[tuple[int, ...]]:
    seen: dict[tuple[int, ...], None] = {}
    stacks = walk_stacks()
    while len(seen) < count:
        seen[tuple(next(stacks))] = None
    return seen


def list_scopes(count: int) -> Iterator[tuple[int, int, int]]:
    """Each is a function, a start and an end, in nests that leave a millisecond to each scope."""
    for nest, stack in enumerate(list_samples(count // SCOPE_DEPTH)):
        start = nest * SCOPE_DEPTH
        for depth, function in enumerate(stack[-SCOPE_DEPTH:]):
            yield function, start + depth, start + SCOPE_DEPTH


def dump(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def write_folded(size: int) -> bytes:
    return "".join(f"{';'.join(NAMES[function] for function in stack)} 1\n"
                   for stack in list_distinct(size)).encode()


def write_perf_script(size: int) -> bytes:
    lines = [f"\t{0x1000 + 64 * number:x} {name}+0x10 (/absent/wl)\n"
             for number, name in enumerate(NAMES)]
    return "".join(f"wl 7/{7 + i % THREADS} {1 + i / 1000:.6f}: 1000000 cpu-clock:\n"
                   f"{''.join(lines[function] for function in reversed(stack))}\n"
                   for i, stack in enumerate(list_samples(size))).encode()


def write_speedscope(size: int) -> bytes:
    frames = [{"name": name, "file": "app.c", "line": 10 * number}
              for number, name in enumerate(NAMES)]
    profile = {"type": "sampled", "name": "wl", "unit": "milliseconds", "startValue": 0,
               "endValue": size, "samples": list(list_samples(size)), "weights": [1] * size}
    return dump({"$schema": "https://www.speedscope.app/file-format-schema.json",
                 "shared": {"frames": frames}, "profiles": [profile]})


def write_v8(size: int) -> bytes:
    ids: dict[tuple[int, int], int] = {}  # by the parent's id and a function
    children: list[list[int]] = [[], []]

    def enter(parent: int, function: int) -> int:
        if (parent, function) not in ids:
            ids[parent, function] = len(children)
            children[parent].append(len(children))
            children.append([])
        return ids[parent, function]

    samples = [functools.reduce(enter, stack, 1) for stack in list_samples(size)]
    names = [(1, "(root)"), *((node, NAMES[function]) for (_, function), node in ids.items())]
    nodes = [{"id": node, "children": children[node],
              "callFrame": {"functionName": name, "url": "file:///absent/app.js", "lineNumber": 1}}
             for node, name in names]
    return dump({"nodes": nodes, "startTime": 0, "endTime": 1000 * size, "samples": samples,
                 "timeDeltas": [0] + [1000] * (size - 1)})


def write_trace_event(size: int) -> bytes:
    return dump({"traceEvents": [
        {"name": NAMES[function], "cat": "work", "ph": "X", "pid": 7,
         "tid": 7 + i // SCOPE_DEPTH % THREADS, "ts": 1000 * start, "dur": 1000 * (end - start),
         "args": {"detail": f"item {i}"}}
        for i, (function, start, end) in enumerate(list_scopes(size))]})


def write_microprofile(size: int) -> bytes:
    lines = ["<html><script>", "function MakeTimes(scale, ts) { return ts; }",
             "var DumpHost = 'wl';",
             "GroupInfo[0] = MakeGroup(0, \"Work\", 0, 1, 0, 0, 0, 0, '#3355ee');",
             *(f"TimerInfo[{i}] = MakeTimer({i}, \"{name}\", 0, '#3355ee', '#192a77', 0, 0, 0, [], "
               "[], []);" for i, name in enumerate(NAMES)),
             "var ThreadNames = ['Main',];", "var ThreadIds = [7];",
             f"var Frames = Array({size // SCOPES_IN_A_FRAME});"]
    scopes = list_scopes(size)
    for i in range(size // SCOPES_IN_A_FRAME):
        events = []  # a time, 1 to enter or 0 to leave, the order among equals, and a timer
        for function, start, end in itertools.islice(scopes, SCOPES_IN_A_FRAME):
            events += [(start, 1, 0, function), (end, 0, -start, function)]
        times, kinds, _, timers = (list(column) for column in zip(*sorted(events)))
        lines += [f"var tt{i} = [{kinds}];", f"var ts{i} = [MakeTimes(1, {times})];",
                  f"var ti{i} = [{timers}];", f"var tl{i} = [[]];",
                  f"Frames[{i}] = MakeFrame(0, {times[0]}, {times[-1]}, 0, 0, ts{i}, tt{i}, ti{i}, "
                  f"tl{i});"]
    return "\n".join([*lines, "var CSwitchTime = [];", "</script></html>\n"]).encode()


def write_gperftools(size: int) -> bytes:
    words = [0, 3, 0, 1000, 0]  # the header, with the period in microseconds
    for stack in list_distinct(size):
        words += [1, len(stack), *(0x401000 + 64 * function for function in reversed(stack))]
    words += [0, 1, 0]
    maps = b"00400000-00500000 r-xp 00000000 00:00 1 /absent/wl\n"
    return struct.pack(f"<{len(words)}Q", *words) + maps


def write_heaptrack(size: int) -> bytes:
    lines = ["v 10400 3", "X wl", "s a /absent/wl"]
    for number, name in enumerate(NAMES):
        lines += [f"s {len(name):x} {name}", f"i {0x401000 + 64 * number:x} 1 {number + 2:x}"]
    paths: dict[tuple[int, int], int] = {}
    for kind, stack in enumerate(list_distinct(size)):
        caller = 0
        for function in stack:
            if (function, caller) not in paths:
                paths[function, caller] = len(paths) + 1
                lines.append(f"t {function + 1:x} {caller:x}")
            caller = paths[function, caller]
        lines += [f"a 40 {caller:x}", f"c {kind // 100:x}", f"+ {kind:x}"]
    return "\n".join([*lines, "# strings: 0", ""]).encode()


def write_jfr(size: int) -> bytes:
    """Each chunk has its own copy of the stacks and the methods that it uses."""
    frames = [(((f"com/shop/Part{number // 10}", None), name, "(I)V"), 10 * number, 7, "Inlined")
              for number, name in enumerate(NAMES)]
    chunks, stacks = [], walk_stacks()
    for first in range(0, size, SAMPLES_IN_A_CHUNK):
        count = min(size - first, SAMPLES_IN_A_CHUNK)
        chunk = flight_recording.Chunk(1000 * first, 1000 * count)
        for i, stack in enumerate(itertools.islice(stacks, count)):
            chunk.add("jdk.ExecutionSample", 1000 * i, ("wl", 7 + i % THREADS, "wl", 1),
                      (False, tuple(frames[function] for function in reversed(stack))), "RUNNABLE")
        chunks.append(chunk.finish())
    return b"".join(chunks)


@functools.lru_cache(maxsize=2 * len(NAMES))
def spell_varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + spell_varint(
        number >> 7)


def spell_message(*fields: tuple[int, int | bytes]) -> bytes:
    """A protocol buffer, from the numbers and values of its fields."""
    return b"".join(spell_varint(number << 3) + spell_varint(value) if isinstance(value, int)
                    else spell_varint(number << 3 | 2) + spell_varint(len(value)) + value
                    for number, value in fields)


def write_pprof(size: int) -> bytes:
    """Not compressed, so that its size is that of what must be parsed."""
    sample_type, sample, location, function, string = 1, 2, 4, 5, 6
    strings = ["", *NAMES, "samples", "count"]
    fields = [(sample_type, spell_message((1, len(strings) - 2), (2, len(strings) - 1)))]
    for stack in list_distinct(size):
        locations = b"".join(spell_varint(1 + number) for number in reversed(stack))
        fields.append((sample, spell_message((1, locations), (2, 1))))
    for i in range(1, 1 + len(NAMES)):  # the id of a location and its function, and their name
        fields += [(location, spell_message((1, i), (4, spell_message((1, i), (2, 10 * i))))),
                   (function, spell_message((1, i), (2, i)))]
    return spell_message(*fields, *((string, text.encode()) for text in strings))


# By the importer's id.
WRITERS: dict[str, Callable[[int], bytes]] = {
    "folded": write_folded,
    "gperftools": write_gperftools,
    "heaptrack": write_heaptrack,
    "jfr": write_jfr,
    "microprofile": write_microprofile,
    "perf-script": write_perf_script,
    "pprof": write_pprof,
    "speedscope": write_speedscope,
    "trace-event": write_trace_event,
    "v8": write_v8,
}


def make(folder: Path, importer: str, size: int) -> str:
    """In another process, since a command's peak memory is never less than its parent's."""
    return make_once(folder / f"{importer}-{size}.trace", Path(__file__),
                     lambda to: [sys.executable, __file__, importer, str(size), to])


if __name__ == "__main__":
    Path(sys.argv[3]).write_bytes(WRITERS[sys.argv[1]](int(sys.argv[2])))
