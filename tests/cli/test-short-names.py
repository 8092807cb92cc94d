#!/usr/bin/env python3
"""The short names that people see, and the places that take them."""
import random

from harness import CliTest, main

STRING = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"
SHORT = {
    "__memcmp_evex_movbe": "memcmp",
    "cfree@GLIBC_2.2.5": "free",
    "__GI___libc_malloc": "malloc",
    "__GI__IO_fwrite": "_IO_fwrite",
    "__libc_start_main@@GLIBC_2.34": "__libc_start_main",
    "__sin_fma": "sin",
    "memcpy@plt": "memcpy@plt",
    "parse.constprop.0": "parse",
    "log.coldest": "log.coldest",
    f"{STRING}::_M_append(char const*, unsigned long)": "std::string::_M_append",
    f"void std::sort<{STRING}*, main::{{lambda(int)#1}}>({STRING}*) [clone .isra.0]": "std::sort",
    "(anonymous namespace)::Cart::total[abi:cxx11]() const &": "Cart::total",
    "std::ostream& std::operator<< <char>(std::ostream&, char)": "std::operator<<",
    "Grid<int>::operator[](unsigned long)": "Grid::operator[]",
    "Grid<int>::operator+=(Grid<int> const&)": "Grid::operator+=",
    "Order::operator<(Order const&) const": "Order::operator<",
    "bool std::operator==<char>(std::string const&, char const*)": "std::operator==",
    f"{STRING}::~basic_string()": "std::string::~string",
    "Task::operator()(int) const": "Task::operator()",
    "operator new(unsigned long)": "operator new",
    "load(int)::{lambda(int)#2}::operator()(int) const": "lambda in load",
    "save::$_0::operator()() const": "lambda in save",
    "scan()::'lambda0'(int)::operator()(int) const": "lambda in scan",
    "`draw'::`2'::<lambda_1>::operator()": "lambda in draw",
    "<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop": "Vec::drop",
    "<&T as core::fmt::Display>::fmt": "Display::fmt",
    "<[u8]>::to_vec_in::<alloc::alloc::Global>": "[u8]::to_vec_in",
    "core::slice::<impl [T]>::sort": "core::slice::sort",
    "core::iter::range::<impl core::iter::Iterator for core::ops::Range<A>>::next": "Range::next",
    "core::iter::traits::iterator::Iterator::collect": "Iterator::collect",
    "std::collections::hash::map::HashMap<K,V,S>::entry": "HashMap::entry",
    "core::ptr::drop_in_place<shop::Key>": "core::ptr::drop_in_place",
    "core::Engine::run()": "core::Engine::run",
    "std::ranges::__sort_fn::operator()<std::vector<int>&>": "std::ranges::sort",
    "std::__1::ranges::__find_if::__fn::operator()[abi:v160006]<int*>(int*) const":
        "std::ranges::find_if",
    "std::ranges::_Stable_sort_fn::operator()<int *>": "std::ranges::stable_sort",
    "std::ranges::less::operator()<int&, int&>(int&, int&) const": "std::ranges::less::operator()",
    "words::count::{{closure}}::{{closure}}": "closure in words::count",
    "words::{impl#2}::merge::{closure#0}": "closure in words::merge",
    "System.Collections.Generic.List`1[System.__Canon].Add(!0)":
        "System.Collections.Generic.List.Add",
    "Shop.Program+<>c.<Main>b__0_0(int32)": "lambda in Shop.Program.Main",
    "Shop.Cart+<PayAsync>d__3.MoveNext()": "Shop.Cart.PayAsync",
    "Shop.Cart.<Sum>g__Add|0_1(int32[])": "Shop.Cart.Sum.Add",
    "Box`1[Shop.Cart+<PayAsync>d__3].MoveNext(int32)": "Box.MoveNext",
    "main.(*Cart).Total": "main.(*Cart).Total",
    "-[NSView drawRect:]": "-[NSView drawRect:]",
    "render (app.js:12)": "render (app.js:12)",
    "<module>": "<module>",
    "broken<int(": "broken<int(",
}


class Labels(CliTest):
    def write_stacks(self, name, stacks):
        """Each is its names, the leaf first, and its weight. "module!name" picks a module."""
        def frame(text):
            module, _, function = text.partition("!") if text[:3] == "lib" else ("app", "", text)
            return f"\t10 {function} (/absent/{module})\n"
        self.write(name, "".join(f"app 1/1 {number + 1}.000000: {weight} cycles:\n"
                                 + "".join(map(frame, stack)) + "\n"
                                 for number, (stack, weight) in enumerate(stacks)))

    def labels(self, *names):
        self.write_stacks("a.txt", [([name], len(names) - at) for at, name in enumerate(names)])
        return [row["label"] for row in self.json("functions", "a.txt")["rows"]]

    def test_names_are_short_and_json_keeps_the_whole_ones(self):
        self.assertEqual(dict(zip(SHORT, self.labels(*SHORT))), SHORT)
        self.assertEqual([row["function"] for row in self.json("functions", "a.txt")["rows"]],
                         list(SHORT))

    def test_look_alikes_get_the_least_that_tells_them_apart(self):
        self.assertEqual(
            self.labels(f"std::vector<{STRING}, std::allocator<{STRING} > >::clear()",
                        "std::vector<shop::Item, std::allocator<shop::Item> >::clear()",
                        "add(int)", f"add({STRING} const&)", "step", "step.cold",
                        "<a::P as core::fmt::Debug>::fmt", "<a::P as core::fmt::Display>::fmt",
                        "__memmove_avx_unaligned_erms", "__memmove_avx_unaligned",
                        "f<A<B<C<Left> > > >()", "f<A<B<C<Right> > > >()", "pack", "libz.so!pack"),
            ["std::vector<std::string>::clear", "std::vector<Item>::clear", "add(int)",
             "add(std::string const&)", "step", "step.cold", "<P as Debug>::fmt",
             "<P as Display>::fmt", "memmove", "__memmove_avx_unaligned", "f<…Left…>",
             "f<…Right…>", "pack", "pack (libz.so)"])

    def test_a_lambda_among_the_arguments_loses_the_function_around_it(self):
        self.assertEqual(
            self.labels("call<main::$_0::operator()() const::{lambda(int)#1}&, int>()",
                        "call<int>()",
                        "a::map::<(), <a::List>::entry::{closure#0}>", "a::map::<u8>"),
            ["call<{lambda}&, int>", "call<int>", "a::map<(), {closure}>", "a::map<u8>"])

    def test_an_async_body_keeps_the_plain_name_and_lambdas_are_numbered(self):
        self.assertEqual(
            self.labels("A.B+<Pay>d__3.MoveNext()", "A.B.Pay()", "A.B+<>c.<Run>b__4_0(int32)",
                        "A.B+<>c__DisplayClass4_0.<Run>b__1()"),
            ["A.B.Pay", "A.B.Pay()", "lambda in A.B.Run #0", "lambda in A.B.Run #1"])

    def test_the_last_of_the_look_alikes_needs_no_hint(self):
        long = "Very" * 20
        self.assertEqual(self.labels("shop::sum<int>(int)", f"shop::sum<{long}>({long})"),
                         ["shop::sum<int>", "shop::sum"])

    def test_no_two_labels_are_alike_whatever_the_names(self):
        dice = random.Random(7)
        pieces = ["a", "b", "::", "<", ">", "(", ")", "[", "]", "{lambda()#1}", "::operator()", ",",
                  " as ", "<impl ", " #2", ".cold", "`", "'lambda", "$_", "basic_string<char", "é",
                  "operator", "{{closure}}", "+<>c.", ">b__", "@G", "__GI_", "{impl#"]
        names = sorted({"f" + "".join(dice.choices(pieces, k=dice.randrange(9))) + "g"
                        for _ in range(4000)})
        labels = self.labels(*names)
        self.assertGreater(len(labels), 3000)
        self.assertEqual(len(set(labels)), len(labels))

    def test_scopes_keep_their_words(self):
        self.write("a.folded", "GC(young) 3\nLoad level[2] 2\n")
        self.assertEqual([row["label"] for row in self.json("functions", "a.folded")["rows"]],
                         ["GC(young)", "Load level[2]"])

    def test_either_spelling_finds_a_function(self):
        whole = f"{STRING}::append(char const*)"
        self.write_stacks("a.txt", [([whole, "main"], 5), (["cfree@GLIBC_2.2.5", "main"], 2)])
        for name in whole, "std::string::append", "app!std::string::append":
            rows = self.json("callers", "a.txt", "--function", name)["rows"]
            self.assertEqual(rows[0]["total"], 5)
        for text in "basic_string", "std::string":
            self.assertEqual([row["total"] for row in
                              self.json("functions", "a.txt", "--search", text)["rows"]], [5])
        self.assertEqual(self.json("functions", "a.txt", "--self", "std::string::")["total"], 5)

    def test_a_namespace_is_not_looked_for_in_types(self):
        self.write_stacks("a.txt", [
            ([f"parse({STRING} const&)"], 1), (["Table<std::mutex>::add()"], 2),
            ([f"{STRING} convert<int>(int)"], 4), (["void std::sort<Row*>(Row*, Row*)"], 8),
            (["Shop.Pay(class System.String)"], 16), (["System.String.Concat()"], 32)])
        for pattern, total in (("std::", 8), ("!std::*", 8), ("System.", 32), ("@std::", 15),
                               ("parse(std::", 1), ("mutex", 2)):
            self.assertEqual(self.json("functions", "a.txt", "--self", pattern)["total"], total)

    def test_a_text_table_stays_aligned(self):
        self.write_stacks("a.txt", [(["n::" * 30 + "f"], 3), (["x" * 500], 2), (["g"], 1)])
        lines = self.text("functions", "a.txt").splitlines()[1:4]
        self.assertEqual(len({line.index(" app") for line in lines}), 1)

    def test_a_step_merges_the_instances_of_a_template(self):
        self.write_stacks("a.txt", [(["List<int>::add(int)", "main"], 1),
                                    (["List<Row>::add(Row)", "main"], 2),
                                    (["List<int>::add(int)", "List<Row>::add(Row)", "main"], 4),
                                    (["Set<int>::add(int)", "main"], 8)])
        self.assertEqual({row["label"]: (row["self"], row["total"]) for row in
                          self.json("functions", "a.txt", "--merge-templates")["rows"]},
                         {"List::add<…>": (7, 7), "Set::add": (8, 8), "main": (0, 15)})

    def test_compare_knows_a_function_under_other_arguments_and_suffixes(self):
        self.write_stacks("old.txt", [(["void std::sort<Row*, main::{lambda(Row)#1}>(Row*)"], 5000),
                                      (["scan.isra.0"], 300), (["add(int)"], 20)])
        self.write_stacks("new.txt", [(["void std::sort<Key*, main::{lambda(Key)#2}>(Key*)"], 500),
                                      (["scan.constprop.1"], 301), (["add(long)"], 21)])
        self.assertEqual({row["label"]: (row["before"], row["after"]) for row in
                          self.json("compare", "new.txt", "--baseline", "old.txt")["rows"]},
                         {"std::sort": (5000, 500), "scan": (300, 301), "add": (0, 21),
                          "add (other run)": (20, 0)})


if __name__ == "__main__":
    main()
