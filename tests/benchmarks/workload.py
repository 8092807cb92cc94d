#!/usr/bin/env python3
"""Generates and compiles a C program whose profile is large and lifelike.

Run it as FOLDER/wl THREADS CPU_SECONDS_PER_THREAD.

Its call graph is layered, random and seeded, with skewed weights: hot paths and a long tail. It has
self and mutual recursion, helpers inlined two deep, named threads, a shared library and leaves in
libc. The fixed parts are in workload/.

The planted answer: hot_checksum() in libwl.so is the hottest function, its HOT LINE is the hottest
line, and via_parse, via_index and via_flush call it as 6:3:1. There are two traps. The timer's skid
puts the samples on the line after HOT LINE. And gcc gives that leaf no frame, so stacks from frame
pointers skip via_*; only `--call-graph dwarf` shows the true callers.
"""
import argparse
import random
import subprocess
from pathlib import Path

FIXED_SOURCES = Path(__file__).resolve().parent / "workload"
COMPILER = ["gcc", "-O2", "-g", "-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer",
            "-fno-optimize-sibling-calls", f"-I{FIXED_SOURCES}"]

NOUNS = """ast token page btree row glyph socket frame mesh cache queue shard plan expr scope
           buffer""".split()
VERBS = """parse visit lookup insert merge flush resolve encode decode walk emit scan update
           dispatch""".split()

# How a function divides its calls among its callees. Most have one.
CALL_SHARES = [[1.0]] * 4 + [[0.97, 0.03]] * 2 + [[0.85, 0.1, 0.05], [0.6, 0.25, 0.1, 0.05]]

# Chances are out of 1024, the range of roll(). No path ends in the first layers.
ALWAYS = 1024
CHANCE_OF_GOING_DEEPER = 985
SHALLOWEST_LEAF = 16


class CallGraph:
    """Layers of function names. A function calls only itself, the next layer and the leaves."""

    def __init__(self, functions: int, layers: int, seed: int) -> None:
        self.random = random.Random(seed)
        self.layers: list[list[str]] = []
        # Narrow near the root and wide near the leaves, like a real program.
        widths = [min(1.3 ** depth, 150) for depth in range(layers)]
        named = 0
        for width in widths:
            count = max(2, round(width * functions / sum(widths)))
            self.layers.append([self.make_name(named + i) for i in range(count)])
            named += count

    def make_name(self, number: int) -> str:
        pick = self.random.choice
        return f"{pick(NOUNS)}_{pick(VERBS)}_{pick(NOUNS)}_{number}"

    def write_calls(self, name: str, depth: int) -> list[str]:
        lines = []
        if self.random.random() < 0.05:
            lines.append(f"if (roll(state) < 500) return {name}(state, x + 1) ^ x;")
        chance = ALWAYS if depth < SHALLOWEST_LEAF else CHANCE_OF_GOING_DEEPER
        callees = self.layers[depth + 1]
        limit = 0.0
        for share in self.random.choice(CALL_SHARES):
            limit += share * chance
            callee = callees[int(len(callees) * self.random.random() ** 2)]
            lines.append(f"if (dice < {round(limit)}) "
                         f"return {callee}(state, x + {self.random.randrange(99)}) ^ x;")
        return lines

    def write_own_work(self) -> list[str]:
        lines = [f"for (int i = 0; i < {self.random.randrange(300, 3000)}; i++)",
                 f"    x = mix(x, {self.random.getrandbits(31) | 1}u);"]
        kind = self.random.random()
        if kind < 0.25:
            lines += ["dice = roll(state);",
                      "x += dice < 614 ? via_parse(state, x) : "
                      "dice < 922 ? via_index(state, x) : via_flush(state, x);"]
        elif kind < 0.35:
            lines.append("x += recurse_even(state, x, roll(state) % 12);")
        elif kind < 0.45:
            lines.append("for (int i = 0; i < 20; i++) "
                         "memmove(state->copy, state->bytes, 1000 + roll(state));")
        return lines

    def write_function(self, name: str, depth: int) -> str:
        calls = self.write_calls(name, depth) if depth + 1 < len(self.layers) else []
        lines = ["unsigned dice = roll(state);", *calls, *self.write_own_work(), "return x;"]
        body = "".join(f"    {line}\n" for line in lines)
        return f"FRAMED uint64_t {name}(State *state, uint64_t x)\n{{\n{body}}}\n"

    def write_file(self, depths: range) -> str:
        declarations = [f"Function {name};" for layer in self.layers for name in layer]
        functions = [self.write_function(name, depth)
                     for depth in depths for name in self.layers[depth]]
        return "\n".join(['#include "workload.h"', *declarations, *functions])


def build(folder: Path, functions: int = 4000, layers: int = 56, seed: int = 1) -> Path:
    """Returns the program. The deepest third of its layers is in libwl.so, beside it."""
    graph = CallGraph(functions, layers, seed)
    first_in_library = layers * 2 // 3
    roots = f"Function *const roots[2] = {{{graph.layers[0][1]}, {graph.layers[0][0]}}};\n"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "app.c").write_text(graph.write_file(range(first_in_library)) + roots)
    (folder / "lib.c").write_text(graph.write_file(range(first_in_library, layers)))
    for arguments in (
        ["-fPIC", "-shared", "-o", "libwl.so", "lib.c", str(FIXED_SOURCES / "leaves.c")],
        ["-pthread", "-o", "wl", "app.c", str(FIXED_SOURCES / "main.c"), "-L.", "-lwl",
         "-Wl,-rpath,$ORIGIN"],
    ):
        subprocess.run(COMPILER + arguments, cwd=folder, check=True)
    return folder / "wl"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--functions", type=int, default=4000)
    parser.add_argument("--layers", type=int, default=56)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print(build(options.folder, options.functions, options.layers, options.seed))


if __name__ == "__main__":
    main()
