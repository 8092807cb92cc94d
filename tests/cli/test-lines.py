#!/usr/bin/env python3
"""Whose code is whose, and the views Lines and Summary.

Usage: test-lines.py HOTLOUPE_CLI
"""
import collections
import json
import os
import random
import shutil
import subprocess
import unittest

import target
from harness import MS, CliTest, main, without_labels

APP = "/absent/app"
LIBC = "/usr/lib/libc.so.6"
STL = "/usr/bin/../lib/gcc/x86_64-linux-gnu/12/../../../../include/c++/12/bits/stl_algo.h"

# Each is a name, a module, a place or None, and whether it is the user's.
FUNCTIONS = [
    ("main", APP, "/src/shop/main.cpp:10", True),
    ("main", APP, "/src/shop/main.cpp:20", True),
    ("std::hash<Item>::operator()(Item const&)", APP, "/src/shop/item.h:7", True),
    ("relative", APP, "src/core/lib.rs:3", True),
    ("sort_items", APP, STL + ":1850", False),
    ("serde::parse", APP, "/home/me/.cargo/registry/src/serde-1.0/src/de.rs:5", False),
    ("push", APP, "/rustc/90b35a6/library/alloc/src/vec/mod.rs:9", False),
    ("grow", APP, "C:\\Program Files\\Microsoft Visual Studio\\2022\\include\\vector:80", False),
    ("_int_malloc", LIBC, "/build/glibc/malloc/malloc.c:4000", False),
    ("deflate", "/usr/lib/libz.so.1", "./deflate.c:12", False),
    ("engine::step", "/absent/libengine.so", None, True),
    ("void shop::sum<std::vector<int> >(std::string const&)", APP, None, True),
    ("std::string shop::name<int>(int)", APP, None, True),
    ("shop::Item* std::find<shop::Item*>(shop::Item*)", APP, None, False),
    ("<shop::Item as core::fmt::Display>::fmt", APP, None, True),
    ("<alloc::vec::Vec<shop::Item> as shop::Sum>::sum", APP, None, False),
    ("<&T as core::fmt::Debug>::fmt", APP, None, False),
    ("core::ptr::drop_in_place<shop::Item>", APP, None, False),
    ("Shop.Cart.Add(System.String)", APP, None, True),
    ("System.String.Concat(Shop.Item)", APP, None, False),
    ("memcpy", APP, None, False),
    ("_start", APP, None, False),
]

DERIVES = """\
#[derive(
    Clone,
    PartialEq,
)]
struct Key(u8);
impl std::fmt::Debug for Key {
    fn fmt(&self, _: &mut std::fmt::Formatter) -> std::fmt::Result { Ok(()) }
}
    #[cfg_attr(all(), derive(Debug))]
struct Tag;
impl Clone for Tag { fn clone(&self) -> Tag { Tag } }
#[derive(Debug)] struct Unit; impl Default for Unit { fn default() -> Unit { Unit } }
fn main() { Unit::default(); println!("{:?}{:?}{}", Key(1), Tag.clone(), Key(1).clone()==Key(2)); }
"""


def make_script(samples):
    return "".join(
        f"app 1/{tid} {1 + index / 1000:.6f}: {MS} cpu-clock:\n"
        + "".join(f"\t10 {name} ({module})\n" + (f"  {place}\n" if place else "")
                  for name, module, place, _ in reversed(stack)) + "\n"
        for index, (tid, stack) in enumerate(samples))


class Owners(CliTest):
    def mine(self, *words, functions=FUNCTIONS, **options):
        self.write("trace", make_script([(1, [function]) for function in functions]))
        rows = self.json("functions", "trace", "--self", "owner:mine", *words, **options)["rows"]
        return {row["function"] for row in rows}

    def test_the_rules(self):
        self.assertEqual(self.mine(), {name for name, *_, is_mine in FUNCTIONS if is_mine})

    def test_choices(self):
        usual = self.mine()
        for words, changed in [
            (["--not-mine", "/src/shop/"], {"main", FUNCTIONS[2][0]}),
            (["--not-mine", "src/core"], {"relative"}),
            (["--not-mine", "Shop"], {"Shop.Cart.Add(System.String)", "main", FUNCTIONS[2][0]}),
            (["--not-mine", "Shop."], {"Shop.Cart.Add(System.String)"}),
            (["--not-mine", "core::"], set()),
            (["--not-mine", "/src/lib/../shop"], {"main", FUNCTIONS[2][0]}),
            (["--not-mine", "libengine.so"], {"engine::step"}),
            (["--mine", "serde::"], {"serde::parse"}),
            (["--mine", "libz.so.1"], {"deflate"}),
            (["--not-mine", "serde", "--mine", "serde"], {"serde::parse"}),
            (["--mine", "serde", "--not-mine", "serde"], set()),
        ]:
            self.assertEqual(self.mine(*words) ^ usual, changed, words)

    def test_a_file_of_choices(self):
        (self.folder / "hotloupe").mkdir()
        self.write("hotloupe/owners.ini",
                   "[Mine]\nNamespaces=serde::*\n[Others]\nModules=*/libengine.so\n")
        self.assertEqual(self.mine(env=dict(os.environ, XDG_CONFIG_HOME=str(self.folder)))
                         ^ self.mine(), {"serde::parse", "engine::step"})

    def test_the_frameworks_of_java_are_not_the_users(self):
        functions = [("com.shop.Cart.add(int)", "/absent/all.jar", None, True),
                     ("org.springframework.Bean.get(int)", "/absent/all.jar", None, False),
                     ("io.tiny.Pool.take(int)", "/home/me/.m2/repository/tiny.jar", None, False)]
        self.assertEqual(self.mine(functions=functions), {"com.shop.Cart.add(int)"})

    def test_if_nothing_is_the_users_the_program_is(self):
        functions = [("sort_lines", "/usr/bin/sort", None, True), ("strcoll", LIBC, None, False)]
        self.assertEqual(self.mine(functions=functions), {"sort_lines"})

    @unittest.skipUnless(shutil.which("rustc") and not target.IS_WINDOWS, "needs rustc and ELF")
    def test_what_rust_derives_is_not_the_users(self):
        self.write("shop.rs", DERIVES)
        subprocess.run(["rustc", "-g", "-Awarnings", "shop.rs"], cwd=self.folder, check=True)
        self.run_cli("convert", "shop", "--with-source", "-o", "shop.hotloupe")

        def methods(trace):
            rows = self.json("functions", trace, "--self", "owner:mine", "--limit", "0")["rows"]
            return {row["label"] for row in rows if row["function"].startswith("<shop::")}
        written = {"Key::fmt", "Tag::clone", "Unit::default"}
        self.assertEqual(methods("shop"), written)
        (self.folder / "shop.rs").unlink()
        self.assertEqual(methods("shop.hotloupe"), written)
        self.assertEqual(methods("shop"), written | {"Key::clone", "Key::eq", "Tag::fmt"})

    def test_just_my_code_shows_where_a_library_is_entered(self):
        self.write("trace", make_script([(1, [FUNCTIONS[0], FUNCTIONS[17], FUNCTIONS[8]]),
                                         (1, [FUNCTIONS[0], FUNCTIONS[8]])]))
        steps = ["trace", "--preset", "just-my-code"]
        self.assertIn("core::ptr::drop_in_place (OTHER)", self.text("functions", *steps))
        self.assertEqual(self.json("functions", *steps, "--self", "category:Allocation")["total"],
                         MS)


def sum_naively(samples):
    """For each function and place: self, library and total, and the weight of each callee."""
    sums = collections.defaultdict(lambda: [0, 0, 0])
    callees = collections.defaultdict(collections.Counter)
    for _, stack in samples:
        own = [at for at, function in enumerate(stack) if function[3]]
        keys = [(stack[at][0], stack[at][2]) for at in own] or [(None, None)]
        sums[keys[-1]][0] += MS
        if not stack[-1][3]:
            sums[keys[-1]][1] += MS
            entered = len(keys)  # where the calls on this line began
            while entered > 0 and keys[entered - 1] == keys[-1]:
                entered -= 1
            callee = next(f for f in stack[own[entered]:] if not f[3]) if own else stack[-1]
            callees[keys[-1]][callee[0]] += MS
        for key in set(keys):
            sums[key][2] += MS
    return sums, callees


class Lines(CliTest):
    def test_the_rows_are_those_of_a_plain_walk_under_any_filter(self):
        for seed, (most_frames, deepest) in enumerate([(2, 1), (3, 1), (7, 1), (12, 1), (12, 700)]):
            dice = random.Random(seed)
            samples = [(dice.randint(1, 2), dice.choices(FUNCTIONS, k=dice.randint(1, most_frames)))
                       for _ in range(300)] + [(2, dice.choices(FUNCTIONS, k=deepest))]
            self.write("trace", make_script(samples))
            for steps, kept in [
                ([], samples),
                (["--tid", "2", "--from", "100ms"], [s for s in samples[100:] if s[0] == 2]),
                (["--exclude", "deflate", "--fold", "main", "--preset", "just-my-code"],
                 [s for s in samples if FUNCTIONS[9] not in s[1]]),
            ]:
                table = self.json("lines", "trace", *steps,
                                  env={**os.environ, "HOTLOUPE_QUERY_THREADS": str(seed + 1)})
                rows = {(row["function"], row["file"] and f"{row['file']}:{row['line']}"): row
                        for row in table["rows"]}
                sums, callees = sum_naively(kept)
                self.assertEqual({key: [row["self"], row["library"], row["total"]]
                                  for key, row in rows.items()}, sums)
                for key, row in rows.items():
                    self.assertEqual(callees[key][row["callee"]],
                                     max(callees[key].values(), default=0))
                weights = [row["self"] for row in table["rows"]]
                self.assertEqual(weights, sorted(weights, reverse=True))
                self.assertEqual(sum(weights), table["total"])

    def test_a_frame_with_inlined_calls_is_as_its_calls_one_by_one(self):
        dice = random.Random(1)
        names = ["Lshop/Cart;::add", "Lshop/Cart;::sum", "Ljava/util/List;::sort", "Ljava/A;::b"]
        for length in 1, 9:
            stacks = [[dice.choices(names, k=dice.randint(1, 3)) for _ in range(length)]
                      for _ in range(200)]
            self.write("inlined", make_script([(1, [("->".join(frame), APP, None, None)
                                                    for frame in stack]) for stack in stacks]))
            self.write("called", make_script([(1, [(name, APP, None, None) for frame in stack
                                                   for name in frame]) for stack in stacks]))
            self.assertEqual(self.json("lines", "inlined"), self.json("lines", "called"))

    def test_a_lambda_shares_the_row_of_its_line(self):
        caller, sort, malloc = FUNCTIONS[0], FUNCTIONS[4], FUNCTIONS[8]
        compare = ("main::{lambda}::operator()", APP, caller[2], True)
        self.write("trace", make_script([(1, [caller, sort]), (1, [caller, sort, compare]),
                                         (1, [caller, sort, compare, malloc])]))
        self.assertEqual([(row["function"], row["self"], row["library"], row["callee"])
                          for row in self.json("lines", "trace")["rows"]],
                         [(compare[0], 3 * MS, 2 * MS, "sort_items")])

    def test_a_line_of_a_header_is_one_row_in_all_modules_and_by_all_paths(self):
        self.write("trace", make_script([(1, [("dot", module, place, True)]) for module, place in [
            (APP, "/src/vec.h:7"), ("/absent/libengine.so", "/src/vec.h:7"),
            (APP, "/src/engine/../vec.h:7"), (APP, "/other/vec.h:7")]]))
        self.assertEqual([row["self"] for row in self.json("lines", "trace")["rows"]], [3 * MS, MS])

    def test_a_row_has_the_text_of_its_line(self):
        self.write("shop.c", "int main(void)\r\n\t  sort(<items>);\r\n")
        self.write("trace", make_script(
            [(1, [("main", APP, f"/gone/shop.c:{line}", True)]) for line in (2, 2, 3)]))
        self.assertEqual([row["text"] for row in
                          self.json("lines", "trace", "--source-map", "/gone=.")["rows"]],
                         ["sort(<items>);", None])


class Summary(CliTest):
    def findings(self, *stacks):
        self.write("trace", make_script([sample for *sample, count in stacks
                                         for _ in range(count)]))
        return [tuple(without_labels(row).values())
                for row in self.json("summary", "trace")["rows"]]

    def test_it_names_the_line_and_what_it_costs(self):
        first, second, sort, malloc = (FUNCTIONS[at] for at in (0, 1, 4, 8))
        self.assertEqual(
            self.findings((1, [first, sort], 90), (1, [first, sort, malloc, FUNCTIONS[20]], 60),
                          (1, [second, malloc], 15), (1, [second], 25), (1, [FUNCTIONS[2]], 10)),
            [("hot-line", "75.0% is under sort_items, called at main.cpp:10 (main). Of that, 40.0% "
              "allocates.", 150 * MS, "main", "/src/shop/main.cpp", 10),
             ("hot-line", "20.0% is at main.cpp:20 (main). Of that, 37.5% allocates.", 40 * MS,
              "main", "/src/shop/main.cpp", 20)])

    def test_a_cost_that_the_hot_lines_do_not_tell_has_a_finding(self):
        first, second, third, sort, malloc, memcpy = (FUNCTIONS[at] for at in (0, 1, 3, 4, 8, 20))
        self.assertEqual(
            [row[:3] for row in self.findings(
                (1, [first], 68), (1, [first, sort, malloc], 34), (1, [first, sort, memcpy], 68),
                (1, [second, malloc], 18), (1, [third, malloc], 12))],
            [("hot-line", "85.0% is at main.cpp:10 (main), mostly under sort_items. Of that, 40.0% "
              "copies. Another 20.0% allocates.", 170 * MS),
             ("allocation", "32.0% allocates or frees memory. Of that, 53.1% comes from "
              "main.cpp:10 (main).", 64 * MS)])

    def test_a_second_line_of_a_function_must_be_hotter_than_that_of_another(self):
        first, second, other = FUNCTIONS[:3]
        rows = self.findings((1, [first], 136), (1, [second], 36), (1, [other], 28))
        self.assertEqual([row[5] for row in rows], [10, 7])

    def test_without_lines_and_outside_the_users_code(self):
        step, deflate = FUNCTIONS[10], FUNCTIONS[9]
        self.assertEqual(
            [row[:4] for row in self.findings((1, [step, deflate], 120), (1, [deflate], 80))],
            [("hot-line", "60.0% is under deflate, called by engine::step.", 120 * MS, step[0]),
             ("outside", "40.0% has none of your code on its stack, and is mostly in deflate.",
              80 * MS, "deflate")])

    def test_allocated_bytes_are_not_said_to_allocate(self):
        self.write("trace", json.dumps({
            "$schema": "https://www.speedscope.app/file-format-schema.json",
            "shared": {"frames": [{"name": "grow"}, {"name": "malloc"}]},
            "profiles": [{"type": "sampled", "name": "main", "unit": "bytes",
                          "samples": [[0, 1]] * 200, "weights": [64] * 200}]}))
        self.assertEqual([row["message"] for row in self.json("summary", "trace")["rows"]],
                         ["100.0% is under malloc, called by grow."])

    def test_a_doubt_leads_to_the_code_that_has_no_names(self):
        rows = self.findings((1, FUNCTIONS[:1], 120),
                             (1, [FUNCTIONS[0], ("[unknown]", "/absent/liba.so", None, True)], 30),
                             (1, [FUNCTIONS[0], ("[unknown]", "/absent/libx.so", None, True)], 50))
        self.assertEqual([row[2:4] for row in rows if row[0] == "doubt"], [(50 * MS, "[libx.so]")])

    def test_a_lone_thread_and_a_doubt(self):
        def kinds(*counts):
            return {row[0] for row in self.findings(
                *((tid, FUNCTIONS[:1], count) for tid, count in enumerate(counts, 1)))}
        self.assertEqual(kinds(170, 10, 10, 10), {"hot-line", "one-thread"})
        self.assertEqual(kinds(140, 20, 20, 20), {"hot-line"})
        self.assertEqual(kinds(190, 10), {"hot-line"})
        self.assertEqual(kinds(5), {"hot-line", "doubt"})


main()
