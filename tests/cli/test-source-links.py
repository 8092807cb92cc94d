#!/usr/bin/env python3
"""Source that a PDB holds, or says where to get. The real linker and compiler write the PDBs."""
import json
import os
import shutil
import unittest

import dotnet
import harness
import windows_recording

GAME = windows_recording.GAME
SRCSRV = """SRCSRV: ini ------
VERSION=2
SRCSRV: variables ------
{}
SRCSRV: source files ------
C:\\CI\\Game\\other.c*src/other.c*v1
C:\\CI\\Game\\game.c*src/game.c*v1*HOME
SRCSRV: end ------
""".replace("\n", "\r\n")


class Linked(harness.CliTest):
    def setUp(self):
        super().setUp()
        self.served = self.folder / "served/v1/src/game.c"
        self.served.parent.mkdir(parents=True)
        self.served.write_text(GAME)
        self.server = self.serve()
        self.environment = os.environ | {"XDG_CACHE_HOME": str(self.folder / "cache")}

    def serve(self):
        server = windows_recording.Server(self.folder / "served")
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return server

    def show(self, *words):
        return self.text("source", *self.subject, *words, env=self.environment)

    def show_allowed(self):
        return self.show("--source-host", self.server.url)


@unittest.skipUnless(windows_recording.has_tools(), "needs clang and lld")
class Native(Linked):
    subject = ("game.etl", "--function", "play", "--symbols", "store")

    def link(self, **streams):
        for name in "build", "store":
            shutil.rmtree(self.folder / name, ignore_errors=True)
        windows_recording.record(self.folder, streams)

    def link_to_server(self):
        self.link(sourcelink=json.dumps({"documents": {
            "C:\\*": self.server.url + "/shorter/*",
            "c:\\ci\\game\\*": self.server.url + "/v1/src/*"}}))

    def test_only_an_allowed_host_is_asked_and_only_once(self):
        self.link_to_server()
        other = self.serve()
        self.assertNotIn("return 7", self.show())
        self.assertNotIn("return 7", self.show("--source-host", other.url))
        self.assertEqual(self.server.requests + other.requests, [])
        self.assertIn("return 7", self.show_allowed())
        self.assertIn("return 7", self.show_allowed())
        self.assertEqual(self.server.requests, ["/v1/src/game.c"])

    def test_a_file_with_another_checksum_is_refused(self):
        self.link_to_server()
        self.served.write_text(GAME.replace("7", "8"))
        self.assertNotIn("return", self.show_allowed())
        self.served.write_text(GAME)
        self.assertIn("return 7", self.show_allowed())

    def test_a_saved_profile_keeps_the_address(self):
        self.link_to_server()
        self.run_cli("convert", "game.etl", "--symbols", "store", "-o", "saved.hotloupe",
                     env=self.environment)
        self.subject = ("saved.hotloupe", "--function", "play")
        self.assertIn("return 7", self.show_allowed())

    def test_srcsrv_with_variables_and_functions(self):
        self.link(srcsrv=SRCSRV.format(
            f"HOME={self.server.url}\r\nSRCSRVCMD=\r\n"
            "SRCSRVTRG=%fnvar%(%var4%)/%VAR3%/%fnbksl%(src/)%fnfile%(%var1%)"))
        self.assertIn("return 7", self.show_allowed())
        self.assertEqual(self.server.requests, ["/v1/src/game.c"])

    def test_srcsrv_without_a_plain_address_does_nothing(self):
        address = f"SRCSRVTRG={self.server.url}/v1/src/game.c"
        doubling = "".join(f"\r\nV{i}=%V{i + 1}%%V{i + 1}%" for i in range(60))
        for variables in (f"{address}\r\nSRCSRVCMD=touch {self.folder}/ran", f"{address}%var9%",
                          f"{address}%V0%{doubling}\r\nV60=", f"{address}%SRCSRVTRG%",
                          f"SRCSRVTRG={self.served.as_uri()}", f"SRCSRVTRG={self.served}"):
            self.link(srcsrv=SRCSRV.format(variables))
            self.assertNotIn("return 7", self.show_allowed(), variables)
        self.assertEqual(self.server.requests, [])
        self.assertFalse((self.folder / "ran").exists())

    def test_damaged_streams(self):
        self.link(srcsrv=SRCSRV.format("SRCSRVTRG=%fnvar%(%fnfile%(%var2%"),
                  sourcelink='{"documents": {"*": 5, "c:*": [')
        self.assertNotIn("return 7", self.show_allowed())


@unittest.skipUnless(dotnet.find_version() >= dotnet.OLDEST_SDK, "needs .NET's SDK")
class Managed(Linked):
    subject = ("trace", "--function", "Depot.Program.Nap")

    def record(self, *properties):
        program = dotnet.build(self.folder / "project", "portable",
                               f"PathMap={self.folder}/project=/_", *properties)
        dotnet.record(self.folder / "trace", program)
        (self.folder / "project/Program.cs").unlink()

    def test_embedded_source(self):
        (self.folder / "project").mkdir()
        self.write("project/template.txt", "which the program names in a #line")
        self.record("EmbedAllSources=true")
        self.assertIn("Thread.Sleep(500)", self.show())

    def test_source_link(self):
        shutil.copy(dotnet.SOURCE, self.served.parent)
        self.write("links.json", json.dumps({"documents": {"/_/*": self.server.url + "/v1/src/*"}}))
        self.record(f"SourceLink={self.folder}/links.json", "EmbedUntrackedSources=false")
        self.assertNotIn("Thread.Sleep(500)", self.show())
        self.assertEqual(self.server.requests, [])
        self.assertIn("Thread.Sleep(500)", self.show_allowed())


if __name__ == "__main__":
    harness.main()
