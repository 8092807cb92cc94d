#!/usr/bin/env python3
"""What the desktop and `man` are told, against their own validators and against the programs.

Usage: test-desktop.py HOTLOUPE_CLI HOTLOUPE DESKTOP_FILE METAINFO MIME_FILE
"""
import configparser
import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path
from urllib.parse import urlsplit
from xml.etree import ElementTree

import harness
import nettrace
import windows_recording

CLI, WINDOW, DESKTOP, METAINFO, MIME = (Path(argument).resolve() for argument in sys.argv[1:6])
SOURCE = Path(__file__).resolve().parents[2]
V8 = {"nodes": [{"id": 1, "callFrame": {"functionName": "main", "url": ""}}],
      "samples": [1, 1], "timeDeltas": [1, 1]}
SPEEDSCOPE = {"$schema": "https://www.speedscope.app/file-format-schema.json",
              "shared": {"frames": [{"name": "main"}]},
              "profiles": [{"type": "sampled", "unit": "none", "samples": [[0]], "weights": [1]}]}


class DesktopTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_tool(self, *command, **variables):
        """It must pass with no warning."""
        if not shutil.which(command[0]):
            self.skipTest(f"{command[0]} is not installed")
        result = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=self.folder,
                                env=os.environ | {"GSETTINGS_BACKEND": "memory"} | variables)
        self.assertEqual((result.returncode, result.stderr), (0, ""), result.stdout)
        return result.stdout


class Validators(DesktopTest):
    def test_the_desktop_file(self):
        self.assertEqual(self.run_tool("desktop-file-validate", DESKTOP), "")

    def test_the_appstream_data(self):
        self.run_tool("appstreamcli", "validate", "--no-net", METAINFO)
        component = ElementTree.parse(METAINFO)
        self.assertEqual(component.findtext("launchable"), DESKTOP.name)
        pictures = [urlsplit(image.text).path for image in component.iter("image")]
        self.assertTrue(pictures)
        for picture in pictures:
            self.assertTrue((SOURCE / "docs/pictures" / Path(picture).name).is_file(), picture)

    def test_the_schema(self):
        self.run_tool("glib-compile-schemas", "--strict", "--dry-run", SOURCE / "data")


class ManPages(DesktopTest):
    def read_headings(self, name):
        """The tag of each of the page's paragraphs."""
        page = SOURCE / "data/man" / f"{name}.1"
        self.assertIn(name, self.run_tool("man", "--warnings", "--local-file", page, MANWIDTH="80"))
        tags = re.findall(r"^\.TP\n(?:\.BR? )?(.*)", page.read_text(), re.M)
        return [re.sub(r"\\f.|\\", "", tag) for tag in tags]

    def find_options(self, text):
        return set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", text))

    def test_the_command_line_has_the_commands_and_options_of_its_page(self):
        headings = self.read_headings("hotloupe-cli")
        helps = [self.run_tool(CLI, "--help")]
        commands = re.findall(r"^  ([a-z-]+)  ", helps[0], re.M)
        helps += [self.run_tool(CLI, command, "--help") for command in commands]
        listed = {heading for heading in headings if heading[0].islower()}
        options = self.find_options(" ".join(headings))
        if "flow-graph" not in commands:  # a build without graphviz
            listed.remove("flow-graph")
        self.assertEqual(listed, set(commands))
        self.assertEqual(options, self.find_options(" ".join(helps)) | {"--version"})
        self.assertRegex(self.run_tool(CLI, "--version"), r"\d+\.\d+")

    def test_the_window_has_the_options_of_its_page(self):
        of_glib = {"--help-all", "--help-gapplication"}
        self.assertEqual(self.find_options(" ".join(self.read_headings("hotloupe"))),
                         self.find_options(self.run_tool(WINDOW, "--help")) - of_glib)


class MimeTypes(DesktopTest):
    def setUp(self):
        super().setUp()
        self.home = self.folder / "data"
        (self.home / "mime/packages").mkdir(parents=True)
        shutil.copy(MIME, self.home / "mime/packages")
        self.run_tool("update-mime-database", self.home / "mime", XDG_DATA_HOME=str(self.home),
                      PKGSYSTEM_ENABLE_FSYNC="0")
        self.declared = {entry.get("type") for entry in ElementTree.parse(MIME).getroot()}

    def detect(self, files):
        for name, content in files.items():
            (self.folder / name).write_bytes(content)
        text = self.run_tool("gio", "info", "--attributes", "standard::content-type", *files,
                             XDG_DATA_HOME=str(self.home), GIO_USE_VFS="local")
        return dict(zip(files, re.findall(r"content-type: (.*)", text), strict=True))

    def make_traces(self):
        """For each importer, a file's content."""
        (self.folder / "folded").write_text(harness.FOLDED)
        windows_recording.write_trace(self.folder / "etl", windows_recording.KERNEL_TRACE_CONTROL)
        for name in ["firefox", "pprof"]:
            self.run_tool(CLI, "convert", "folded", "--as", name, "-o", name)
        return {name: (self.folder / name).read_bytes()
                for name in ["etl", "firefox", "folded", "pprof"]} | {
            "gperftools": (SOURCE / "tests/fuzz/inputs/gperftools/seed-1").read_bytes(),
            "heaptrack": (SOURCE / "tests/fuzz/inputs/heaptrack/seed-1").read_bytes(),
            "jfr": (SOURCE / "tests/fuzz/inputs/jfr/seed-1").read_bytes(),
            "nettrace": nettrace.Writer().finish(),
            "perf": b"PERFILE2" + bytes(96),
            "perf-script": b"# ========\n# captured on : today\n" + harness.SCRIPT.encode(),
            "probe": (SOURCE / "tests/fuzz/inputs/probe/seed-1").read_bytes(),
            "speedscope": json.dumps(SPEEDSCOPE).encode(),
            "trace-event": b'{"traceEvents": [{"ph": "X", "name": "a", "ts": 1, "dur": 2}]}',
            "v8": json.dumps(V8).encode()}

    def test_every_format_is_known_by_its_name_and_by_its_content(self):
        traces = self.make_traces()
        plugins = json.loads(self.run_tool(CLI, "plugins", "--format", "json"))["plugins"]
        importers = re.findall(r"importer:(\S+)", " ".join(row["provides"] for row in plugins))
        # The system knows programs, and a microprofile dump stays the web page that it also is.
        self.assertEqual(set(traces), set(importers) - {"elf", "pe", "microprofile"})

        with zipfile.ZipFile(self.folder / "zipped", "w") as archive:
            archive.writestr("a.etl", traces["etl"])
        by_content = {
            "a.hotloupe": ((SOURCE / "tests/saved/version-1.hotloupe").read_bytes(),
                           "application/x-hotloupe"),
            "perf.data": (traces["perf"], "application/x-perf-data"),
            "a.perf": (traces["perf"], "application/x-perf-data"),
            "b.perf": (traces["perf-script"], "text/x-perf-script"),
            "a.prof": (traces["gperftools"], "application/x-gperftools-profile"),
            "a.0001.heap": ((SOURCE / "tests/fuzz/inputs/gperftools/seed-2").read_bytes(),
                            "application/x-gperftools-heap"),
            "a.heapprofile": ((SOURCE / "tests/fuzz/inputs/v8/seed-3").read_bytes(),
                              "application/x-v8-heapprofile+json"),
            "a.jfr": (traces["jfr"], "application/x-java-flight-recording"),
            "a.etl": (traces["etl"], "application/x-etl"),
            "a.hlprobe": (traces["probe"], "application/x-hotloupe-probe"),
            "a.nettrace": (traces["nettrace"], "application/x-nettrace"),
            "a.trace.json": (traces["trace-event"], "application/x-trace-event+json"),
            "Firefox 12.00 profile.json": (traces["firefox"], "application/x-firefox-profile+json"),
            "a.jslb": (b"\xdc\xdfJSLB\1\0" + bytes(12), "application/x-firefox-profile-jslb"),
            "a.cpuprofile": (traces["v8"], "application/x-v8-cpuprofile+json"),
            "a.speedscope.json": (traces["speedscope"], "application/x-speedscope+json")}
        cases = by_content | {f"nameless{i}": case for i, case in enumerate(by_content.values())}
        cases |= {
            "c.perf": (harness.SCRIPT.encode(), "text/x-perf-script"),
            "a.etl.zip": ((self.folder / "zipped").read_bytes(), "application/x-etl+zip"),
            "a.pprof": (gzip.compress(traces["pprof"]), "application/x-pprof"),
            "a.pb.gz": (gzip.compress(traces["pprof"]), "application/x-cpu-profile+gzip"),
            "a.heaptrack.gz": (gzip.compress(traces["heaptrack"]), "application/x-heaptrack"),
            "a.folded": (traces["folded"], "text/x-folded-stacks"),
            "profile.json.gz": (gzip.compress(traces["firefox"]), "application/x-cpu-profile+gzip")}
        self.assertEqual(self.detect({name: content for name, (content, _) in cases.items()}),
                         {name: kind for name, (_, kind) in cases.items()})
        self.assertEqual({kind for _, kind in cases.values()}, self.declared)

    def test_other_files_are_left_alone(self):
        settings = b'{"meta": {"version": 1}, "nodes": [], "profiles": []}'
        found = self.detect({
            "profile.json": settings, "settings": settings, "a.json.gz": gzip.compress(settings),
            "notes.txt": b"a;b 1\n", "notes": b"# ========\n# Notes\n", "a.data": bytes(200)})
        self.assertFalse(self.declared.intersection(found.values()), found)

    def test_the_desktop_file_opens_each_type(self):
        entry = configparser.ConfigParser(interpolation=None)
        entry.read(DESKTOP, "utf-8")
        self.assertEqual(set(entry["Desktop Entry"]["MimeType"].split(";")), self.declared | {""})


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
