#!/usr/bin/env python3
"""Which code is one function, what it is called, and how namesakes are told apart."""
import random
import subprocess

import target
from harness import CliTest, main

HELPER = """static __attribute__((noinline)) int helper(volatile int *x) {{ {body} return *x; }}
int {caller}(volatile int *x) {{ return helper(x) + 1; }}
"""
MAIN = "int one(int *), two(int *);\nint main(int count) { return one(&count) + two(&count); }\n"


def script(*stacks):
    """A sample for each stack of (name, module), leaf first. They weigh 1, 2, 4, …"""
    return "".join(f"app 1/1 {number + 1}.000000: {2 ** number} cycles:\n"
                   + "".join(f"\t10 {name} ({module})\n" for name, module in stack) + "\n"
                   for number, stack in enumerate(stacks))


class Offsets(CliTest):
    def write_samples(self, name, *stacks):
        """They weigh 1, 2, 4, …"""
        return self.write(name, "".join(
            f"app {number + 1}/{number + 1} {number + 1}.000000: {2 ** number} cycles:\n"
            + "".join(f"\t{line}\n" for line in stack.split(";")) + "\n"
            for number, stack in enumerate(stacks)))

    def totals(self, name):
        return [row["total"] for row in self.json("functions", name)["rows"]
                if row["function"] == "work"]

    def test_namesakes_whole_pages_apart_stay_apart_wherever_processes_load_them(self):
        dice = random.Random(1)
        starts = [0x1830, 0x2830, 0x7830]
        for bases in [0, 0, 0], [dice.randrange(1 << 28) << 12 for _ in range(3)]:
            stacks = [f"{base + start + 6:x} work+0x6 (/absent/app);"
                      f"{base + 0x1108:x} main+0x8 (/absent/app)"
                      for base in bases
                      for start in (dice.sample(starts, 3) if base != bases[0] else starts)]
            self.write("a.txt", "".join(
                f"app {number // 3 + 1} {number + 1}.000000: {2 ** number} cycles:\n\t"
                + stack.replace(";", "\n\t") + "\n\n" for number, stack in enumerate(stacks)))
            expected = [sum(2 ** number for number, stack in enumerate(stacks)
                            if int(stack.split()[0], 16) - bases[number // 3] == start + 6)
                        for start in starts]
            self.assertEqual(self.totals("a.txt"), sorted(expected, reverse=True))

    def test_threads_that_share_a_start_share_a_load(self):
        self.write_samples("a.txt", *(f"{at} work+0x6 (/absent/app);1108 main+0x8 (/absent/app)"
                                      for at in (1836, 2836, 1836)))
        self.assertEqual(self.totals("a.txt"), [5, 2])

    def test_a_thread_that_runs_its_program_again_has_the_same_functions(self):
        self.write("a.txt", "".join(
            f"app 7 {n}.000000: 1 cycles: {n}5500001836 work+0x6 (/absent/app)\n"
            for n in (1, 2, 3)))
        self.assertEqual(self.totals("a.txt"), [3])

    def test_they_tell_static_functions_apart_in_the_text_and_once_it_is_saved(self):
        self.write_samples("a.txt", "1856 work+0x26 (/absent/app)", "1926 work+0x26 (/absent/app)",
                           "185e work+0x2e (/absent/app)", "1900 work+0x0 (/absent/app)")
        self.run_cli("convert", "a.txt", "-o", "a.hotloupe")
        for name in ["a.txt", "a.hotloupe"]:
            self.assertEqual(self.totals(name), [10, 5])
            self.assertRegex(self.text("functions", name), r"work \(0x1900\).*\nwork \(0x1830\)")

    def test_one_function_keeps_one_row(self):
        for stacks in [
                ["55d0a0001856 work+0x26 (/absent/app)", "5612b777785e work+0x2e (/absent/app)"],
                ["7f0010 work+0x10 (/absent/perf-7.map)", "7f0450 work+0x10 (/absent/perf-7.map)"],
                ["1856 work+0x26 (/absent/app)", "1926 work (/absent/app)"],
                ["1856 work+0x26 (inlined);1856 one+0x26 (/absent/app)",
                 "1926 work+0x26 (inlined);1926 two+0x26 (/absent/app)"],
                ["1856 work+0x26 (/absent/app);  a.c:1 (inlined);1856 one+0x26 (/absent/app)",
                 "1926 work+0x26 (/absent/app);  a.c:1 (inlined);1926 two+0x26 (/absent/app)"]]:
            self.assertEqual(self.totals(self.write_samples("a.txt", *stacks)), [3], stacks)

    def test_a_function_that_a_rebuild_has_moved_is_compared_with_itself(self):
        self.write_samples("old.txt", "1856 work+0x26 (/absent/app)")
        self.write_samples("new.txt", "1926 work+0x26 (/absent/app)")
        rows = self.json("compare", "new.txt", "--baseline", "old.txt")["rows"]
        self.assertEqual([row["function"] for row in rows], ["work"])


class Spelling(CliTest):
    def names(self, *given):
        self.write("names.txt", script(*([(name, "/absent/app")] for name in reversed(given))))
        return [row["function"] for row in self.json("functions", "names.txt")["rows"]]

    def test_half_mangled_names_are_finished(self):
        cases = {
            "_$LT$a..Cart$u20$as$u20$core..fmt..Debug$GT$::fmt::h00112233445566ff":
                "<a::Cart as core::fmt::Debug>::fmt",
            "shop::pay::_$u7b$$u7b$closure$u7d$$u7d$": "shop::pay::{{closure}}",
            "shop::total::h0000000000000001.llvm.123": "shop::total",
            "core::ptr::drop_in_place$LT$$RF$mut$u20$T$GT$": "core::ptr::drop_in_place<&mut T>",
            "__dl__ZN6soinfo4linkEv": "soinfo::link()",
            "__dl_strlen": "strlen",
            "__ZN4shop3payEi": "shop::pay(int)",
            "Lshop/Cart$Line;::<init>": "shop.Cart$Line.<init>",
            "LMain;::main": "Main.main",
            "Lshop/Cart;add([[ILjava/lang/String;J)V":
                "shop.Cart.add(int[][], java.lang.String, long)",
            "Lshop/Cart;size()I": "shop.Cart.size()",
            "java/util/HashMap.resize": "java.util.HashMap.resize",
            "shop/Cart$$Lambda$14/0x0000000800c03000.run":
                "shop.Cart$$Lambda$14.0x0000000800c03000.run",
            "java.lang.String[] shop.Cart.names(int, boolean)": "shop.Cart.names(int, boolean)",
            "void Main.run()": "Main.run()",
        }
        self.assertEqual(self.names(*cases), list(cases.values()))

    def test_names_that_only_look_mangled_stay(self):
        names = ["main::$_0::operator()(long) const", "net/http.Get", "src/App.js",
                 "example.com/Shop/cart.New", "Loader::load", "std::unique_ptr<T>::operator->",
                 "JS:*render src/App.js:3", "hash::h1", "unsigned long shop::total(int)",
                 "async main (app.js:3)", "get user.name(id)", "__dl_", "a->b"]
        self.assertEqual(self.names(*names), names)

    def test_a_java_frame_holds_its_inlined_calls(self):
        self.write("java.txt", script([("La/B;::c->La/D;::e->a/F.g", "/absent/jit")]))
        self.assertEqual(self.text("convert", "java.txt", "--as", "folded", "-o", "-"),
                         "a.B.c;a.D.e;a.F.g 1\n")
        self.assertEqual(
            self.text("convert", "java.txt", "--as", "folded", "-o", "-", "--no-inlines"),
            "a.B.c 1\n")


class Copies(CliTest):
    def setUp(self):
        super().setUp()
        self.write("copies.txt", script(
            [("pack", "/absent/32/libz.so"), ("old", "/absent/old")],
            [("pack", "/absent/64/libz.so"), ("new", "/absent/new")],
            [("only", "/absent/64/libz.so")], [("pack", "/absent/libother.so")]))

    def weights(self, *words):
        return {(row["module"], row["function"]): row["total"]
                for row in self.json(*words)["rows"]}

    def test_copies_of_a_module_share_their_functions(self):
        rows = self.json("functions", "copies.txt", "--search", "pack")["rows"]
        self.assertEqual([(row["module"], row["total"]) for row in rows],
                         [("libother.so", 8), ("libz.so", 3)])
        self.assertEqual(self.weights("callers", "copies.txt", "--function", "libz.so!pack"),
                         {("old", "old"): 1, ("new", "new"): 2})

    def test_a_folder_picks_the_functions_of_its_copy(self):
        self.assertEqual(self.json("functions", "copies.txt", "--self", "/32/")["total"], 3)
        self.assertEqual(self.json("functions", "copies.txt", "--self", "/64/")["total"], 7)

    def test_an_ambiguous_name_takes_the_heaviest_and_says_so(self):
        result = self.run_cli("details", "copies.txt", "--function", "pack")
        self.assertRegex(result.stderr.decode(), "heaviest, “libother.so!pack”.*“libz.so!pack”")
        result = self.run_cli("details", "copies.txt", "--function", "libz.so!pack")
        self.assertNotIn(b"heaviest", result.stderr)


@target.needs_elf
class Statics(CliTest):
    """A program that is opened by itself weighs each function by its size."""

    def build(self, folder, *options, padding=0, small="", large="*x += 3; " * 40):
        for name, body in ("one", small), ("two", large):
            (self.folder / folder / name).mkdir(parents=True)
            self.write(f"{folder}/{name}/util.c",
                       "\n" * padding + HELPER.format(caller=name, body=body))
        self.write(f"{folder}/main.c", MAIN)
        subprocess.run(["gcc", "-O1", "-w", *options, "one/util.c", "two/util.c", "main.c", "-o",
                        "app"], cwd=self.folder / folder, check=True)
        return f"{folder}/app"

    def helpers(self, *words):
        return [row for row in self.json(*words)["rows"] if row["function"] == "helper"]

    def sizes(self, program):
        symbols = subprocess.run(["nm", "-nS", self.folder / program], check=True, text=True,
                                 capture_output=True).stdout.splitlines()
        return [int(line.split()[1], 16) for line in symbols if line.endswith(" helper")]

    def test_each_has_a_row_and_a_label(self):
        program = self.build("a", "-g")
        small, large = self.sizes(program)
        rows = self.helpers("functions", program)
        self.assertEqual([(row["label"], row["self"], row["line"]) for row in rows],
                         [("helper (two/util.c:1)", large, 1), ("helper (one/util.c:1)", small, 1)])
        self.assertTrue(rows[0]["file"].endswith("/a/two/util.c"))
        for words in (["functions"], ["functions", "--format", "csv"], ["flame-graph"],
                      ["pivot", "--by", "function"], ["convert", "--as", "folded", "-o", "-"]):
            self.assertIn("helper (one/util.c:1)", self.text(words[0], program, *words[1:]), words)

    def test_the_label_picks_one(self):
        program = self.build("a", "-g")
        small, large = self.sizes(program)
        label = "helper (one/util.c:1)"
        self.assertEqual(self.json("details", program, "--function", label)["rows"][0]["total"],
                         small)
        self.assertEqual(self.json("functions", program, "--self", label)["total"], small)
        self.assertEqual(self.json("functions", program, "--self", "!helper")["total"],
                         small + large)
        result = self.run_cli("details", program, "--function", "helper")
        self.assertIn(label, result.stderr.decode())

    def test_addresses_tell_them_apart_without_debug_information(self):
        program = self.build("a")
        rows = self.helpers("functions", program)
        self.assertCountEqual([row["self"] for row in rows], self.sizes(program))
        self.assertRegex(rows[0]["label"], r"\Ahelper \(0x[0-9a-f]+\)\Z")

    def test_they_stay_apart_in_a_saved_profile(self):
        for folder, options in ("a", ["-g"]), ("b", []):
            program = self.build(folder, *options)
            expected = self.helpers("functions", program)
            self.run_cli("convert", program, "-o", "saved.hotloupe")
            (self.folder / program).unlink()
            self.assertEqual(self.helpers("functions", "saved.hotloupe"), expected)

    def test_a_comparison_pairs_them_across_an_edit(self):
        for options in ["-g"], []:
            before = self.build(f"before{len(options)}", *options)
            after = self.build(f"after{len(options)}", *options, padding=7, small="*x += 5; " * 90)
            rows = self.helpers("compare", after, "--baseline", before)
            self.assertCountEqual([(row["before"], row["after"]) for row in rows],
                                  zip(self.sizes(before), self.sizes(after)))

    def build_cpp(self, folder, text, *options):
        (self.folder / folder).mkdir()
        self.write(f"{folder}/app.cpp", text)
        subprocess.run(["g++", "-g", "-w", *options, "app.cpp", "-o", "app"], check=True,
                       cwd=self.folder / folder)
        return f"{folder}/app"

    def changes(self, name, after, before):
        return sorted((row["before"] > 0, row["after"] > 0, row["change"] != 0) for row in
                      self.json("compare", after, "--baseline", before)["rows"]
                      if name in row["function"])

    def test_a_new_namesake_does_not_shift_the_others(self):
        def program(*sizes):
            return "volatile int x;\n" + "".join(
                f"void run(char (*)[{size}]) {{ {'x += 3; ' * size} }}\n" for size in sizes
            ) + "int main() {}\n"
        names = []
        for folder, sizes in ("a", [90, 20]), ("b", [2, 90, 20]):
            names.append(self.build_cpp(folder, program(*sizes)))
            for size in sizes:  # as lambdas have one name
                subprocess.run(["objcopy", f"--redefine-sym=_Z3runPA{size}_c=run", names[-1]],
                               cwd=self.folder, check=True)
        self.assertEqual(self.changes("run", names[1], names[0]),
                         [(False, True, True), (True, True, False), (True, True, False)])

    def test_what_the_compiler_wrote_is_not_the_users(self):
        text = ("struct Part { Part() {} Part(const Part &) {} ~Part() {} };\n"
                "struct Whole { Part part; };\n"
                "struct Asked { Asked() {} Asked(const Asked &) = default; Part part; };\n"
                "int main() { Whole a, b = a; Asked c, d = c; return [] { return 0; }(); }\n")
        program = self.build_cpp("a", text)
        self.run_cli("convert", program, "-o", "a.hotloupe")
        for trace in program, "a.hotloupe":
            mine = [row["function"] for row in
                    self.json("functions", trace, "--self", "owner:mine")["rows"]
                    if "::" in row["function"]]
            self.assertCountEqual([name for name in mine if "lambda" not in name], [
                "Part::Part()", "Part::Part(Part const&)", "Part::~Part()", "Asked::Asked()"])
            self.assertEqual(len(mine), 5)

    def test_a_clone_is_still_its_function(self):
        text = ("volatile int x; static __attribute__((noinline)) void calc(int n, int unused) "
                "{ while (n--) x++; }\nint main() { calc(500, 1); }\n")
        rows = self.changes("calc", self.build_cpp("b", text, "-O3"), self.build_cpp("a", text))
        self.assertEqual([row[:2] for row in rows], [(True, True)])


if __name__ == "__main__":
    main()
