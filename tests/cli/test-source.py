#!/usr/bin/env python3
"""The table of the source view: its weights, its loops and branches, and how files are found."""
import collections
import json
import os
import random
import re
import shutil
import subprocess
import unittest
import zlib

import harness
import target
import windows_recording

needs_grammars = unittest.skipUnless(
    os.environ.get("HOTLOUPE_TESTS_NEED_GRAMMARS")
    or (target.GRAMMARS / "go/version").exists(),
    "needs build-aux/grammars to have run")

# A comment names the construct that starts on its line, and how many lines that has.
C = """\
int before(void) { for (;;) {} }
int work(int n) // first
{
    for (int i = 0; i < n; i++) { // loop 10
        if (i & 1) { // branch 2
            n--;
        } else if (i & 2) { // branch 2
            n++;
        } else { // branch 4
            while (n > 9) // loop 2
                n /= 2;
        }
    }
    do { // loop 9
        switch (n) { // branch 7
        case 1: // case 3
            n += 2;
            break;
        default: // case 2
            n--;
        }
    } while (n > 0);
    return n;
} // last
int after(void) { return 1; }
"""
CPP = """\
namespace shapes {
template <class T> int Grid<T>::work(const std::vector<T> &all) // first
{
    for (const auto &cell : all) { // loop 7
        auto size = [&](int k) {
            return k * cell.width;
        };
        if constexpr (sizeof(T) > 4) // branch 2
            sum += size(2);
    }
    switch (sum) { // branch 5
    case Mode::fast: { // case 3
        return 1;
    }
    }
    if (sum) return 2; else return 3; // branch 1
} // last
}
"""
RUST = """\
impl Grid {
    fn work(&self, mut n: u32) -> u32 { // first
        'outer: for i in 0..n { // loop 8
            while let Some(x) = self.next() { // loop 3
                n += x;
            }
            loop { // loop 3
                break 'outer;
            }
        }
        match n { // branch 6
            0 => n += 1, // case 1
            _ => { // case 3
                n *= 2;
            }
        }
        if n > 3 { // branch 2
            n
        } else { // branch 3
            0
        }
    } // last
}
"""
C_SHARP = """\
class Grid {
    public int Work(int[] all) // first
    {
        foreach (var n in all) // loop 13
        {
            if (n > 0) // branch 4
            {
                sum += n;
            }
            else if (n < -9) // branch 2
                sum = 0;
            else // branch 3
                for (int i = 0; i < 3; i++) // loop 2
                    sum--;
            count++;
        }
        switch (sum) // branch 6
        {
            case 1: // case 3
                sum++;
                break;
        }
        return sum switch { // branch 4
            0 => 1, // case 1
            _ => 2, // case 1
        };
    } // last
}
"""
PYTHON = """\
class Grid:
    def work(self, cells):  # // first
        for cell in cells:  # // loop 10
            if cell < 0:  # // branch 2
                self.low += 1
            elif cell < 9:  # // branch 3
                while cell:  # // loop 2
                    cell -= 1
            elif cell < 99:  # // branch 2
                pass
            else:  # // branch 2
                self.high += 1
        squares = [  # // loop 3
            cell * cell for cell in cells
        ]
        if squares:  # // branch 2
            cells.sort(key=lambda cell: -cell)
        else:  # // branch 3
            if cells:  # // branch 2
                return 0
        match cells:  # // branch 5
            case [one]:  # // case 2
                return one
            case _:  # // case 2
                pass
        return 1  # // last
"""
JAVASCRIPT = """\
class Grid {
  async work(cells) { // first
    for (const cell of cells) { // loop 9
      if (cell < 0) { // branch 2
        this.low++;
      } else if (cell < 9) { // branch 2
        cells.map(each => each + 1);
      } else { // branch 3
        for await (const part of cell) this.high++; // loop 1
      }
    }
    switch (cells.length) { // branch 7
      case 1: // case 3
        this.low = `${cells}`;
        break;
      default: // case 2
        do this.low--; while (this.low > 0); // loop 1
    }
  } // last
}
"""
TYPESCRIPT = JAVASCRIPT.replace("async work(cells)", "private async work<T>(cells: T[]): Job<T>")
JAVA = """\
class Grid {
    <T> int work(List<T> cells) { // first
        for (T cell : cells) { // loop 10
            if (cell == null) { // branch 2
                low++;
            } else if (low > 9) { // branch 2
                cells.forEach(each -> high++);
            } else { // branch 4
                while (low > 0) // loop 2
                    low--;
            }
        }
        switch (low) { // branch 5
            case 1: // case 3
                high++;
                break;
        }
        return switch (high) { // branch 6
            case 0 -> 1; // case 1
            default -> { // case 3
                yield 2;
            }
        };
    } // last
}
"""
GO = """\
package grid

func (g *Grid[T]) work(cells []T, done chan int) { // first
    for i := range cells { // loop 9
        if n := i * 2; n > 9 { // branch 2
            g.low++
        } else if i > 2 { // branch 2
            g.high++
        } else { // branch 3
            go func() { g.low-- }()
        }
    }
    switch g.low { // branch 6
    case 1, 2: // case 2
        g.high++
    default: // case 2
        g.high--
    }
    switch any(cells).(type) { // branch 4
    case []int: // case 2
        return
    }
    select { // branch 4
    case <-done: // case 2
        return
    }
} // last
"""


def spell_perf_script(places, weights):
    """One function, work(), of one module, with a sample at each (file, line)."""
    return "".join(f"app 1 1.000001: {weight} cycles:\n\t10 work (/gone/program)\n"
                   f"  {target.spell(file)}:{line}\n\n"
                   for (file, line), weight in zip(places, weights))


class SourceTest(harness.CliTest):
    def profile(self, samples):
        """Each sample is a weight and then frames, root first, as (name, file, line)."""
        frames = list(dict.fromkeys(frame for _, *stack in samples for frame in stack))
        return self.write("profile.json", json.dumps({
            "$schema": "https://www.speedscope.app/file-format-schema.json",
            "shared": {"frames": [{"name": name, "file": target.spell(file), "line": line}
                                  for name, file, line in frames]},
            "profiles": [{"type": "sampled", "name": "main", "unit": "none", "startValue": 0,
                          "endValue": 1, "weights": [weight for weight, *_ in samples],
                          "samples": [[frames.index(frame) for frame in stack]
                                      for _, *stack in samples]}]}))

    def rows(self, trace, *words, function="work", **variables):
        environment = os.environ | {"XDG_CACHE_HOME": str(self.folder / "cache")} | variables
        return self.json("source", trace, "--function", function, *words, env=environment)["rows"]

    def row(self, recorded, *words, line=1, **variables):
        rows = self.rows(self.profile([(7, ("work", recorded, line))]), *words, **variables)
        self.assertEqual([(row["line"], row["self"]) for row in rows if row["total"]], [(line, 7)])
        return next(row for row in rows if row["line"] == line)

    def place(self, name, content):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / self.write(name, content)

    def shell(self, command):
        return subprocess.run(command, shell=True, cwd=self.folder, check=True, text=True,
                              stdout=subprocess.PIPE).stdout

    def serve(self):
        server = windows_recording.Server(self.folder / "store")
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return server


@needs_grammars
class Constructs(SourceTest):
    def check(self, name, source, line_end="\n"):
        path = self.place(name, source.replace("\n", line_end))
        lines = dict(enumerate(source.splitlines(), 1))
        first, last = (number for number in lines if re.search("// (first|last)", lines[number]))
        dice = random.Random(name)
        samples = []
        for _ in range(200):
            stack = [("work", path, dice.randint(first + 1, last - 1))
                     for _ in range(dice.choice([1, 1, 2, 3]))]
            samples.append((dice.randint(1, 1000), *stack, *dice.choice([[], [("leaf", path, 1)]])))

        def total(start, count):
            return sum(weight for weight, *stack in samples if any(
                name == "work" and start <= line < start + count for name, _, line in stack))

        expected = []
        for number in range(first, last + 1):
            mark = re.search(r"// (loop|branch|case) (\d+)", lines[number])
            expected.append({
                "file": target.spell(path), "line": number, "text": lines[number], "warning": None,
                "self": sum(each[0] for each in samples if each[-1] == ("work", path, number)),
                "total": total(number, 1), "construct": mark and mark[1],
                "construct_total": mark and total(number, int(mark[2]))})
        self.assertEqual(self.rows(self.profile(samples)), expected)

    def test_c(self):
        self.check("work.c", C)

    def test_cpp(self):
        self.check("work.hpp", CPP)

    def test_rust(self):
        self.check("work.rs", RUST)

    def test_c_sharp(self):
        self.check("Work.cs", C_SHARP, "\r\n")

    def test_python(self):
        self.check("work.py", PYTHON)

    def test_javascript(self):
        self.check("work.mjs", JAVASCRIPT)

    def test_typescript(self):
        self.check("work.ts", TYPESCRIPT)

    def test_java(self):
        self.check("Grid.java", JAVA)

    def test_go(self):
        self.check("work.go", GO)

    def test_more_than_65535_siblings_are_right_or_plain(self):
        # The old libraries that lose count of them also leak them.
        options = os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0"
        path = self.place("work.c", "//\n" * 70000 + "void work() {\nfor (;;);\n}")
        rows = self.rows(self.profile([(7, ("work", path, 70002))]), ASAN_OPTIONS=options)
        self.assertIn([(row["text"], row["construct_total"], bool(row["warning"])) for row in rows],
                      [[("for (;;);", None, True)],
                       [("void work() {", None, False), ("for (;;);", 7, False),
                        ("}", None, False)]])


def spell_stacks(samples):
    """Each is a thread, a weight, and frames from the root: (name, file, line, is_inlined)."""
    return "".join(
        f"app 1/{tid} {1 + index / 1000:.6f}: {weight} cycles:\n"
        + "".join(f"\t{address:x} {name} ({'inlined' if is_inlined else '/gone/program'})\n"
                  f"  {target.spell(file)}:{line}\n"
                  for address, (name, file, line, is_inlined) in reversed(place_frames(stack)))
        + "\n" for index, (tid, weight, stack) in enumerate(samples))


def place_frames(stack):
    """Gives each frame an address, which those that are inlined into it share."""
    groups = []
    for frame in stack:
        groups += [] if frame[3] else [[]]
        groups[-1].append(frame)
    return [(zlib.crc32(repr(group).encode()), frame) for group in groups for frame in group]


@needs_grammars
class WholeFile(SourceTest):
    def test_every_line_and_construct_weighs_what_a_plain_walk_says(self):
        path = self.place("src/work.c", C)
        spellings = [path, path, f"{path.parent}/../src/./work.c"]
        lines = dict(enumerate(C.splitlines(), 1))
        constructs = {number: int(mark[2]) for number, text in lines.items()
                      if (mark := re.search(r"// (loop|branch|case) (\d+)", text))} | {1: 1}
        for seed in range(3):
            dice = random.Random(seed)

            def pick(depth):
                name, file, line = dice.choice([
                    ("work", path, dice.randint(3, 24)),
                    (f"work<{dice.randint(1, 2)}>", dice.choice(spellings), dice.randint(3, 24)),
                    ("before", path, 1), ("after", path, 25), ("sort", "/usr/include/work.c", 5)])
                return name, file, line, depth > 0 and dice.random() < 0.4

            samples = [(dice.randint(1, 2), dice.randint(1, 99),
                        [pick(depth) for depth in range(dice.randint(1, 6))]) for _ in range(300)]
            trace = self.write("work.txt", spell_stacks(samples))
            for steps, kept in [
                ([], samples),
                (["--tid", "2", "--from", "100ms"], [s for s in samples[100:] if s[0] == 2]),
                (["--exclude", "after", "--fold", "before"],
                 [s for s in samples if all(frame[0] != "after" for frame in s[2])]),
            ]:
                def weigh(first, count, part=slice(None)):
                    return sum(weight for _, weight, stack in kept if any(
                        file in spellings and first <= line < first + count
                        for _, file, line, _ in stack[part]))

                rows = self.rows(trace, "--whole-file", *steps)
                self.assertEqual(
                    [(row["line"], row["self"], row["total"], row["construct_total"])
                     for row in rows],
                    [(number, weigh(number, 1, slice(-1, None)), weigh(number, 1),
                      weigh(number, constructs[number]) if number in constructs else None)
                     for number in lines])

    def test_a_loop_counts_the_lines_that_it_includes(self):
        path = self.place("work.c", """\
void work(int n) {
    for (;;) {
        if (n) {
#include "steps/body.inc"
        }
        while (n) {
#  include "twice.inc"
        }
        while (n) {
#include "twice.inc"
#include "nobody.inc"
        }
    }
}
""")
        body, twice = (("work", f"/gone/{name}.inc", 1, False) for name in ("steps/body", "twice"))
        own = ("work", path, 3, False)
        trace = self.write("work.txt", spell_stacks([
            (1, 100, [own]), (1, 1, [body]), (1, 2, [twice]), (1, 4, [own, body, body]),
            (1, 8, [own, ("sort", "/usr/include/sort.h", 7, True)])]))
        for words in [], ["--whole-file"]:
            self.assertEqual({row["line"]: row["construct_total"]
                              for row in self.rows(trace, *words) if row["construct"]},
                             {2: 115, 3: 113, 6: 0, 9: 0})


@needs_grammars
class HotLoops(SourceTest):
    def loops(self, weights, rest=0):
        """Half of each line's weight is in a library."""
        path = self.place("work.c", C)
        library = ("sort", "/usr/include/sort.h", 5, False)
        samples = [(1, weight, [("work", path, line, False), *callees])
                   for line, weight in weights.items() for callees in ([], [library])]
        samples.append((1, 2 * rest, [("work", path, 4, False), ("after", path, 25, False)]))
        rows = self.json("summary", self.write("work.txt", spell_stacks(samples)))["rows"]
        return [(row["line"], row["total"] // 2, row["message"])
                for row in rows if row["kind"] == "hot-loop"]

    def test_lines_that_are_hot_only_together(self):
        self.assertEqual(self.loops({4: 5, 5: 7, 6: 8, 8: 5}, rest=75),
                         [(4, 25, "25.0% is in the loop at work.c:4–13 (work).")])

    def test_a_cool_loop_or_one_with_a_hot_line_is_no_finding(self):
        self.assertEqual(self.loops({4: 3, 5: 3, 6: 3}, rest=91), [])
        self.assertEqual(self.loops({4: 5, 5: 7, 6: 12}, rest=76), [])
        self.assertEqual(self.loops({3: 9, 6: 9, 17: 9, 23: 9}), [])

    def test_of_nested_loops_the_inner_one_is_named(self):
        path = self.place("a.c", "void f() {\nfor (;;) {\na();\nfor (;;) {\nb();\nc();\n}}}")
        trace = self.write("a.txt", spell_stacks(
            [(1, 10, [("f", path, line, False)]) for line in range(2, 7)]))
        self.assertEqual([(row["line"], row["total"]) for row in self.json("summary", trace)["rows"]
                          if row["kind"] == "hot-loop"], [(4, 30)])


class Texts(SourceTest):
    def test_a_missing_or_broken_grammar_leaves_plain_text(self):
        path = self.place("work.c", "void work() { for (;;); }")
        grammars = {"HOTLOUPE_GRAMMAR_DIR": str(self.folder / "grammars")}
        self.assertIn("C grammar is not installed", self.row(path, **grammars)["warning"])
        self.place("grammars/c/parser" + target.MODULE_ENDING, "not a module")
        row = self.row(path, **grammars)
        self.assertIn("C grammar is incompatible", row["warning"])
        self.assertEqual((row["text"], row["construct"]), (path.read_text(), None))

    def test_files_as_people_save_them(self):
        long = "x = 1; " * 30000
        for content, text in [
            (b"a\r\n\tb\r\n", "\tb"),
            (f"a\n{long}".encode(), long),
            (b"a\n// caf\xe9 \0!\n", "// caf\ufffd \ufffd!"),
            ("a\n// é\n".encode("utf-8-sig"), "// é"),
            ("\ufeffa\r\n// é\r\n".encode("utf-16-le"), "// é"),
            ("\ufeffa\r\n// é\r\n".encode("utf-16-be"), "// é"),
            (b"", None),
        ]:
            with self.subTest(content[:20]):
                path = self.place("work.c", content)
                self.assertEqual(self.row(path, line=2)["text"], text)
                self.run_cli("render", "profile.json", "--view", "source", "--function", "work",
                             "-o", "source.png")

    def test_no_line_is_lost_in_another_file_a_missing_one_or_past_the_end(self):
        own, other = self.place("a.py", "1\n2\n3\n"), self.place("b.py", "x\ny\n")
        places = [(own, 1), (own, 3), (own, 2_000_000_000), (other, 2), ("/gone/c.py", 5)]
        trace = self.write("work.txt", spell_perf_script(places, [16, 8, 4, 2, 1]))
        self.assertCountEqual([(row["text"], row["total"]) for row in self.rows(trace)],
                              [("1", 16), ("2", 0), ("3", 8), (None, 4), ("y", 2), (None, 1)])

    def test_a_v8_profile_needs_no_binary(self):
        path = self.place("my app.js", "// app\nfunction work() {}\n")
        frame = {"functionName": "work", "url": target.uri(path), "lineNumber": 1}
        self.write("app.cpuprofile", json.dumps({
            "nodes": [{"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2]},
                      {"id": 2, "callFrame": frame, "positionTicks": [{"line": 2, "ticks": 2}]}],
            "startTime": 0, "endTime": 3, "samples": [2, 2], "timeDeltas": [1, 1]}))
        rows = self.rows("app.cpuprofile", "--count")
        self.assertEqual([(row["text"], row["self"]) for row in rows], [("function work() {}", 2)])


class Places(SourceTest):
    def test_what_is_never_read(self):
        server = self.serve()
        path = self.place("store/work.py", "text")
        if hasattr(os, "mkfifo"):
            os.mkfifo(self.folder / "pipe.py")
        with open(self.folder / "huge.py", "wb") as huge:
            huge.truncate((32 << 20) + 1)
        for recorded in ["/dev/zero", self.folder / "pipe.py", self.folder / "huge.py", self.folder,
                         f"/{path}", f"file://elsewhere{path}", f"{server.url}/work.py",
                         "/a" * 100000]:
            with self.subTest(str(recorded)[:80]):
                row = self.row(recorded)
                self.assertEqual((row["text"], row["warning"]), (None, "The file was not found"))
        self.assertEqual(server.requests, [])
        self.assertEqual(self.row(target.uri(path))["text"], "text")

    def test_folders(self):
        self.place("root/build/src/work.py", "whole")
        self.place("root/work.py", "name")
        self.place("work.py", "a stranger beside the trace")
        self.assertEqual(self.row("/build/src/work.py", "--sysroot", "root")["text"], "whole")
        self.assertEqual(self.row("/other/work.py", "--symbols", "root")["text"], "name")
        self.assertEqual(self.row("./root/work.py")["text"], "name")
        self.assertIsNone(self.row("/other/work.py")["text"])

    def test_the_map(self):
        self.place("here/Src/Über.py", "text")
        for recorded, start, text in [
            ("/build/x/../Src/Über.py", "/build/", "text"),
            ("/build/src/Über.py", "/build", "text" if target.IS_WINDOWS else None),
            ("/builder/Src/Über.py", "/build", None),
            ("D:\\A\\Work\\SRC/über.PY", "d:/a/work", "text"),
            ("file:///D:/a/Src/%C3%9Cber.py", "D:\\a", "text"),
            ("\\\\nas\\code\\src\\Über.py", "\\\\NAS\\code", "text"),
            ("webpack://app/Src/Über.py?v=3", "webpack://app", "text"),
        ]:
            with self.subTest(recorded):
                row = self.row(recorded, "--source-map", "/no=thing", f"--source-map={start}=here")
                self.assertEqual(row["text"], text)
        self.assert_fails(2, ["info", "sums.folded", "--source-map", "here"], "FROM=TO")


PROGRAM = """\
static inline __attribute__((always_inline)) unsigned mix(unsigned x)
{
    return (x ^ x >> 7) * 2654435761u;
}
__attribute__((noinline)) unsigned leaf(unsigned x)
{
    volatile unsigned slow = x;
    return slow / 7 + slow % 13;
}
__attribute__((noinline)) unsigned work(void)
{
    volatile unsigned sum = 1;
    for (unsigned i = 0; i < 1000000; i++) {
        sum += mix(sum + i);
        if (i & 1)
            sum += leaf(sum);
    }
    return sum;
}
#include <time.h>
int main(void) { while (clock() < CLOCKS_PER_SEC / 4) work(); }
"""


@target.needs_elf
@unittest.skipUnless(shutil.which("perf") and shutil.which("gcc"), "needs perf and gcc")
class Perf(SourceTest):
    def setUp(self):
        super().setUp()
        self.source = self.place("my src/work.c", PROGRAM)
        self.shell("gcc -g -no-pie -Wl,--build-id -o work 'my src/work.c'")
        try:
            self.shell("perf record -q -N --no-bpf-event -g -F 8000 -e cpu-clock:u "
                       "-o perf.data ./work")
        except subprocess.CalledProcessError:
            self.skipTest("perf cannot record here")

    def test_lines_weigh_what_perf_script_and_addr2line_say(self):
        script = self.shell("perf script -i perf.data -F ip,sym,symoff --no-inline")
        start = int(re.search(r"(\w+) T work\n", self.shell("nm work"))[1], 16)
        places = collections.Counter()
        for sample in script.strip().split("\n\n"):
            for depth, frame in enumerate(sample.strip().splitlines()):
                if offset := re.search(r" work\+(0x\w+)", frame):
                    places[start + int(offset[1], 16) - (depth > 0), depth == 0] += 1
        own, total = collections.Counter(), collections.Counter()
        for (address, is_leaf), count in places.items():
            chain = re.findall(r"work\.c:(\d+)", self.shell(f"addr2line -i -e work {address:x}"))
            total[int(chain[-1])] += count
            own[int(chain[-1])] += count * (is_leaf and len(chain) == 1)
        self.assertTrue(total[14] > own[14] and total[16] > own[16], (own, total))
        self.assertEqual({row["line"]: (row["self"], row["total"])
                          for row in self.rows("perf.data", "--count") if row["total"]},
                         {line: (own[line], total[line]) for line in total})

    def test_a_newer_file_is_doubted_and_debuginfod_has_the_one_that_was_built(self):
        def first_row(**variables):
            row = self.rows("perf.data", **variables)[0]
            return row["text"], "Newer than the binary" in (row["warning"] or "")

        built = PROGRAM.splitlines()[9]
        server = self.serve()
        self.assertEqual(first_row(DEBUGINFOD_URLS=server.url), (built, False))
        build_id = re.search(r"Build ID: (\w+)", self.shell("readelf -n work"))[1]
        self.place(f"store/buildid/{build_id}/source{self.source}", PROGRAM)
        self.source.write_text(PROGRAM.upper())
        os.utime(self.source, (0, self.source.stat().st_mtime + 60))
        self.assertEqual(first_row(), (built.upper(), True))
        self.assertEqual([path for path in server.requests if "/source/" in path], [])

        self.assertEqual(first_row(DEBUGINFOD_URLS=server.url), (built, False))
        self.source.unlink()
        self.assertEqual(first_row(), (built, False))
        self.assertEqual([path for path in server.requests if "/source/" in path],
                         [f"/buildid/{build_id}/source{self.folder}/my%20src/work.c"])


@unittest.skipUnless(windows_recording.has_tools(), "needs clang, lld and llvm")
class Windows(SourceTest):
    SOURCE = "int work(int n)\n{\n    int sum = 0;\n    while (n-- > 0)\n        sum += n * n;\n" \
             "    return sum;\n}\n"

    def setUp(self):
        super().setUp()
        self.place("game.c", self.SOURCE.replace("\n", "\r\n"))
        self.shell("clang --target=x86_64-pc-windows-msvc -g -gcodeview -c game.c "
                   r"'-fdebug-compilation-dir=D:\Agent\Game' && rm game.c && "
                   "lld-link /debug /nodefaultlib /entry:work /subsystem:console game.o")
        code = self.shell("llvm-objdump -d --no-show-raw-insn game.exe")
        starts = [int(start, 16) for start in re.findall(r"^(14\w+):", code, re.MULTILINE)]
        self.addresses = random.Random(1).choices(starts, k=200)
        windows_recording.write_trace(self.folder / "game.etl",
                                      windows_recording.read_guid(self.folder / "game.exe"),
                                      self.addresses)

    def test_lines_weigh_what_llvm_symbolizer_says(self):
        self.place("here/GAME.C", self.SOURCE)
        listing = self.shell("llvm-symbolizer -e game.exe " + " ".join(map(hex, self.addresses)))
        counts = collections.Counter(map(int, re.findall(r"game\.c:(\d+)", listing)))
        self.assertGreater(len(counts), 3)
        rows = self.rows("game.etl", "--count", "--source-map", "d:/agent/game=here")
        lines = self.SOURCE.splitlines()
        self.assertEqual({row["line"]: (row["self"], row["text"]) for row in rows if row["total"]},
                         {line: (counts[line], lines[line - 1]) for line in counts})
        self.assertNotIn("Differs", rows[0]["warning"] or "")

    def test_the_checksum_picks_among_files_and_warns(self):
        self.place("new/game.c", self.SOURCE.replace("int work", "long work"))
        self.place("old/game.c", self.SOURCE)
        new, old = (f"--source-map=D:\\Agent\\Game={folder}" for folder in ("new", "old"))
        self.assertIn("Differs from the build", self.rows("game.etl", new)[0]["warning"])
        self.assertNotIn("Differs", self.rows("game.etl", new, old)[0]["warning"] or "")


if __name__ == "__main__":
    harness.main()
