#!/usr/bin/env python3
"""The text of `perf script` as people pass it on, and its events that need care."""
import re

import harness
from importing import ImportTest

# A thread's name may look like an address.
HEADERS = {
    "all fields": "cc1    70/71    [001]  5.00000{0}:       1000 cycles: ",
    "no time": "cc1    71       1000 cycles: ",
    "only a thread": "cc1    71 ",
    "none": "",
}
CHAINS = ["\tffffffff81000010 schedule+0x10 ([kernel.kallsyms])\n"
          "\t            1234 add+0x4 (/absent/app)\n\t            1100 main+0x20 (/absent/app)\n",
          "\t            1238 add+0x8 (/absent/app)\n  app.c:7\n"
          "\t            1100 main+0x20 (/absent/app)\n"] * 2

ABOVE = ("me@box:~/src$ perf record -g ./app && perf script\n"
         "[ perf record: Woken up 1 times to write data ]\n"
         "[ perf record: Captured and wrote 0.031 MB perf.data (4 samples) ]\n"
         "Warning:\nKernel address maps (/proc/{kallsyms,modules}) were restricted.\n\n"
         + "Failed to open /lib/a.so, continuing without symbols\n" * 40)


def each_line(pattern, replacement):
    return lambda text: re.sub(pattern, replacement, text, flags=re.MULTILINE)


EDITS = {
    "tabs to spaces": str.expandtabs,
    "tabs lost": each_line("\t", ""),
    "stripped": each_line(r"^[ \t]+|[ \t]+$", ""),
    "two spaces": each_line(r"^[ \t]+", "  "),
    "indented by spaces": each_line("^", "    "),
    "indented by tabs": each_line("^", "\t"),
    "quoted": each_line("^", "> "),
    "quoted twice": lambda text: each_line("^", ">> ")(text.expandtabs()),
    "no-break spaces": lambda text: text.expandtabs().replace("  ", "\xa0 "),
    "decimal commas": each_line(r"5\.", "5,"),
}


def sample(event, period, function, time="1.000001"):
    return f"app 7 [000] {time}: {period} {event}:\n\t10 {function} (/absent/app)\n\n"


class PassedOn(ImportTest):
    def describe(self, text):
        self.load(text)
        return self.stacks(), self.ask("timeline")["rows"], self.ask("info")["duration"]

    def test_chains(self):
        for fields, header in HEADERS.items():
            text = "".join(f"{header.format(i)}\n{chain}\n" for i, chain in enumerate(CHAINS))
            expected = self.describe(text)
            self.assertEqual(self.stacks("--count"), {"main;add": 2, "main;add;schedule": 2})
            for name, edit in EDITS.items():
                with self.subTest(fields=fields, edit=name):
                    self.assertEqual(self.describe(edit(text)), expected)
                    self.assertEqual(self.notes(), [])
            with self.subTest(fields=fields, edit="other output"):
                self.assertEqual(self.describe(ABOVE + text + "me@box:~/src$ \n"), expected)

    def test_samples_on_one_line(self):
        for fields in "all fields", "no time":
            text = "".join(f"             {HEADERS[fields].format(i)}            1234 {name}+0x4 "
                           "(/absent/app)\n" for i, name in enumerate("aab"))
            for name, edit in (EDITS | {"other output": lambda text: ABOVE + text}).items():
                with self.subTest(fields=fields, edit=name):
                    self.assertEqual(self.load(edit(text)).stacks(), {"a": 2000, "b": 1000})

    def test_indented_samples_of_one_frame_make_no_chain(self):
        self.load("\t             1234 a\n\t             1238 b\n")
        self.assertEqual(self.stacks(), {"a": 1, "b": 1})

    def test_a_blank_line_after_every_line(self):
        self.assertEqual(self.describe(harness.SCRIPT.replace("\n", "\n\n")),
                         self.describe(harness.SCRIPT))

    def test_the_cores_of_a_hybrid_cpu_add_up(self):
        for form in "{}/cycles/", "{}/cycles/P", "{}/cycles:ppp/", "{}/cycles,period=9/u":
            atom, core = form.format("cpu_atom"), form.format("cpu_core")
            self.load(sample("faults", 1, "a") + sample(atom, 2, "b") + sample(core, 40, "c"))
            self.assertEqual(self.metrics(), {"cycles": 42, "faults": 1, atom: 2, core: 40})
            self.assertEqual(self.stacks(), {"b": 2, "c": 40})

    def test_other_events_do_not_add_up(self):
        events = {"cpu_atom/cycles/u": 1, "cpu_core/cycles/u": 2, "cpu_core/cycles/k": 4,
                  "cpu_core/branches/": 8, "cpu_atom/instructions/": 16}
        self.load("".join(sample(event, period, "a") for event, period in events.items()))
        self.assertEqual(self.metrics(), events | {"cycles:u": 3})

    def test_time_off_the_cpu(self):
        summed = sample("offcpu-time", 3_000_000_000, "wait", "18446744069.414584")
        self.load(sample("offcpu-time", 500, "poll") + sample("cycles", 9, "a", "1.000003")
                  + summed)
        self.assertEqual(self.stacks(), {"a": 9})
        self.assertEqual(self.stacks("--metric", "offcpu-time"), {"poll": 500, "wait": 3e9})
        self.assertEqual(self.ask("functions", "--metric", "offcpu-time")["unit"], "ns")
        self.assertEqual(self.ask("info")["duration"], 2001)
        self.assertEqual(self.load(summed).ask("info")["duration"], 0)


if __name__ == "__main__":
    harness.main()
