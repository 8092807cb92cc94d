#!/usr/bin/env python3
"""Whole real libraries: instructions against llvm-objdump, and graphs against plain set algebra."""
import bisect
import glob
import shutil

import harness
import listings


def reach(successors, root, without=None):
    seen, waiting = set(), [root]
    while waiting:
        block = waiting.pop()
        if block not in seen and block != without:
            seen.add(block)
            waiting += successors[block]
    return seen


class Libraries(harness.CliTest):
    def check_instructions(self, functions, library):
        theirs = listings.objdump(library)
        starts = sorted(theirs)
        count = 0
        for function in functions:
            ours = {address: target for address, _, target in function["instructions"]}
            count += len(ours)
            self.assertEqual(ours, {address: theirs.get(address) for address in ours},
                             function["name"])
            # Within a block, theirs have no instruction that ours lack.
            addresses = list(ours)
            ends = [block.first for block in function["blocks"][1:]] + [len(ours)]
            for block, end in zip(function["blocks"], ends):
                first = bisect.bisect_left(starts, addresses[block.first])
                self.assertEqual(starts[first:first + end - block.first],
                                 addresses[block.first:end], function["name"])
        # The rest is padding between functions.
        self.assertGreater(count, 0.95 * len(theirs))

    def check_graph(self, function):
        blocks, loops = function["blocks"], function["loops"]
        successors = [block.successors for block in blocks]
        entry, = [i for i, block in enumerate(blocks) if block.flags & listings.ENTRY]
        reached = reach(successors, entry)
        dominated = {a: reached - reach(successors, entry, without=a) for a in reached}
        predecessors = [[a for a in reached if b in successors[a]] for b in range(len(blocks))]
        bodies = {}
        for b in reached:
            above = [a for a in reached if a != b and b in dominated[a]]
            self.assertEqual(blocks[b].dominator,
                             min(above, key=lambda a: len(dominated[a]), default=-1))
            for latch in set(predecessors[b]) & dominated[b]:
                bodies.setdefault(b, {b}).update(reach(predecessors, latch, without=b))
        for b in reached:
            ours, loop = [], blocks[b].loop
            while loop >= 0:
                ours.append(loops[loop].header)
                loop = loops[loop].parent
            self.assertEqual(ours, sorted((header for header in bodies if b in bodies[header]),
                                          key=lambda header: len(bodies[header])))
            self.assertEqual(loops[blocks[b].loop].depth if ours else 0, len(ours))
        return len(bodies)

    def check(self, *patterns):
        libraries = [path for pattern in patterns for path in glob.glob(pattern)]
        if not libraries or not shutil.which("llvm-objdump"):
            self.skipTest("llvm-objdump or the library is not installed")
        functions = listings.list_code(libraries[0])
        self.check_instructions(functions, libraries[0])
        self.assertGreater(sum(self.check_graph(function) for function in functions[::3]
                               if 0 < len(function["blocks"]) < 80), 100)

    def test_x86_64(self):
        self.check("/usr/lib/x86_64-linux-gnu/libc.so.6", "/usr/x86_64-linux-gnu/lib/libc.so.6")

    def test_arm64(self):
        self.check("/usr/aarch64-linux-gnu/lib/libc.so.6", "/usr/lib/aarch64-linux-gnu/libc.so.6")


if __name__ == "__main__":
    harness.main()
