#!/usr/bin/env python3
"""`record --serve` with the real perf, as scripts use it.

Usage: test-serve.py HOTLOUPE_CLI SUBJECT
"""
import signal
import socket
import sys
from pathlib import Path

import harness
import serving
from serving import wait_for

SUBJECT = Path(sys.argv.pop(2)).resolve()


class Live(serving.ServingTest):
    def list_functions(self, *options):
        return {row["function"] for row in self.ask("functions", *options)["rows"]}

    def await_early(self):
        wait_for(lambda: self.ask("live")["update"])
        wait_for(lambda: "early" in self.list_functions())

    def test_updates_and_then_the_trace(self):
        server = self.serve_recording("-o", "out.hotloupe", "--", SUBJECT)
        self.await_early()
        status = self.ask("live")
        self.assertEqual((status["name"], status["is_saved"]), ("out.hotloupe", False))
        first = ("update", status["update"])
        table = self.ask("functions", first)

        (self.folder / "go").touch()
        wait_for(lambda: self.ask("functions", first) == table and "late" in self.list_functions())
        self.assertEqual(self.ask("functions", first), table)
        wait_for(lambda: "early" not in self.list_functions(("last", "500ms")))
        self.assertLessEqual({"early", "late"}, self.list_functions())
        self.assertNotIn("early", self.list_functions(("include", "late")))

        server.send_signal(signal.SIGINT)
        wait_for(lambda: self.ask("live", ("last", "1s"))["is_saved"])
        self.assertEqual(self.get("/api/functions").body.decode(),
                         self.text("functions", "out.hotloupe", "--format=json"))
        for option in first, ("last", "1s"):
            self.ask("functions", option, status=410)
        self.ask("functions", ("update", self.ask("live")["update"]))
        wait_for(lambda: b"Serving the trace" in self.read("errors"))
        server.send_signal(signal.SIGINT)
        self.assertEqual(server.wait(60), 0)

    def test_guards(self):
        self.serve_recording("--", SUBJECT)
        for path in "/", "/api/live", "/api/functions":
            self.get(path, status=401, headers={"Authorization": "Bearer wrong"})
            self.get(path, status=403, headers={"Host": "example.test"})
        self.await_early()
        for option in ("last", "5"), ("last", "-1s"), ("update", "x"), ("symbols", "."):
            self.ask("functions", option, status=400)
        self.ask("functions", ("update", 1000000), status=410)

    def test_a_request_to_end_saves_the_trace(self):
        server = self.serve_recording("-o", "out.hotloupe", "--", SUBJECT)
        self.await_early()
        server.terminate()
        self.assertEqual(server.wait(60), 0)
        self.assertIn("early", self.text("functions", "out.hotloupe"))

    def test_the_recorders_own_file_is_served_in_the_end(self):
        server = self.serve_recording("-o", "out.data", "--", SUBJECT)
        rounds = self.folder / "early"
        wait_for(lambda: rounds.exists() and rounds.stat().st_size > 10)
        self.assertEqual(self.ask("live")["update"], 0)
        self.ask("functions", status=503)
        server.send_signal(signal.SIGINT)
        self.await_early()

    def test_a_port_that_is_taken_keeps_the_command_from_running(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            port = taken.getsockname()[1]
            self.assert_fails(1, ["record", "--serve", f"--port={port}", "--", SUBJECT],
                              "Cannot listen")
        self.assertFalse((self.folder / "pid").exists())


harness.main()
