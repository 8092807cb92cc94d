#!/usr/bin/env python3
"""Traces in tar and zip archives, and the locations that name one of several."""
import itertools
import re

import harness
from archiving import pack

RUNS = {"runs/old.folded": "main;parse 3\n", "runs/new größe.folded": "main;parse 5\nmain;draw 9\n"}
WEIGHTS = dict(zip(RUNS, [3, 14]))
ARCHIVES = ["runs.zip", "runs.tar", "runs.tar.gz"]
LETTER = {"README": "Dear reader,\n"}


class Archives(harness.CliTest):
    def remarks(self, location):
        return [note["message"] for note in self.json("info", location)["notes"]
                if note["kind"] == "several-traces"]

    def weigh(self, location):
        return self.json("functions", location)["total"]

    def test_a_single_trace_opens_as_itself(self):
        expected = self.json("functions", "script.txt")
        for name in [*ARCHIVES, "runs.tar.xz", "runs.tar.bz2"]:
            with self.subTest(name):
                content = pack(name, LETTER | {"deep/down/script.txt": harness.SCRIPT})
                self.assertEqual(self.json("functions", self.write("no-ending", content)), expected)
                self.assertEqual(self.json("functions", "-", input=content), expected)
                self.assertEqual(self.remarks("no-ending"), [])

    def test_the_note_names_what_opened_and_a_way_to_the_other(self):
        for name in ARCHIVES:
            with self.subTest(name):
                remark, = self.remarks(self.write(name, pack(name, LETTER | RUNS)))
                opened, other, location = re.search(
                    r"\. (.+) was opened\. It also holds: (.+)\. To open .* as in (.+)\.$",
                    remark).groups()
                self.assertCountEqual([opened, other], RUNS)
                self.assertEqual(self.weigh(name), WEIGHTS[opened])
                self.assertEqual(self.weigh(location), WEIGHTS[other])

    def test_a_location_opens_its_member_without_a_note(self):
        for name, member in itertools.product(ARCHIVES, RUNS):
            self.write(name, pack(name, RUNS))
            self.assertEqual(self.weigh(f"{name}/{member}"), WEIGHTS[member], (name, member))
            self.assertEqual(self.remarks(f"{name}/{member}"), [])

    def test_members_of_a_tar_that_was_made_of_the_current_folder(self):
        self.write("dot.tar", pack("dot.tar", {"./" + name: text for name, text in RUNS.items()}))
        for member, weight in WEIGHTS.items():
            self.assertEqual(self.weigh(f"dot.tar/{member}"), weight)

    def test_two_members_are_compared(self):
        old, new = (f"runs.tar.gz/{member}" for member in RUNS)
        self.write("runs.tar.gz", pack("runs.tar.gz", RUNS))
        rows = self.json("compare", new, "--baseline", old)["rows"]
        changes = {row["function"]: row["change"] for row in rows if row["change"]}
        self.assertEqual(changes, {"parse": 2, "draw": 9})

    def test_what_is_no_trace_is_refused(self):
        for name in ARCHIVES:
            self.write(name, pack(name, LETTER | RUNS))
            self.assert_fails(1, ["info", f"{name}/absent"], "absent")
            self.assert_fails(1, ["info", f"{name}/README"], "README", "not a profile")
            self.write(name, pack(name, LETTER))
            self.assert_fails(1, ["info", name], name, "holds no profile")

    def test_an_archive_is_not_written_over_by_its_member(self):
        content = pack("runs.zip", RUNS)
        self.write("runs.zip", content)
        self.run_cli("convert", "runs.zip/runs/old.folded", "--as", "folded", "-o", "runs.zip",
                     status=1)
        self.assertEqual(self.read("runs.zip"), content)


harness.main()
