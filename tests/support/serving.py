"""Starts `hotloupe-cli serve` for a test, and asks it."""
import http.client
import json
import os
import re
import shutil
import subprocess
import time
from urllib.parse import urlencode

import harness
import target


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return result


class ServingTest(harness.CliTest):
    def serve(self, *words, command="serve", **options):
        with open(self.folder / "errors", "wb") as errors:
            server = subprocess.Popen(target.command(harness.CLI, command, *words),
                                      cwd=self.folder, stdin=subprocess.DEVNULL,
                                      stdout=subprocess.PIPE, stderr=errors, **options)
        self.addCleanup(self.stop, server)
        self.address = server.stdout.readline().decode()
        found = re.fullmatch(r"http://127\.0\.0\.1:(\d+)/\?token=([0-9a-f]{32})\n", self.address)
        self.assertTrue(found, self.read("errors"))
        self.port, self.token = int(found[1]), found[2]
        return server

    def serve_recording(self, *words):
        if not shutil.which("perf") or subprocess.run(
                ["perf", "record", "-B", "--no-bpf-event", "-e", "cpu-clock", "-o", "/dev/null",
                 "true"], capture_output=True).returncode:
            self.skipTest("perf is not installed, or may not record")
        return self.serve("--serve", *words, command="record",
                          env=os.environ | {"HOME": str(self.folder)})  # for perf's cache

    def stop(self, server):
        server.terminate()
        rest, _ = server.communicate(timeout=60)
        self.assertEqual(rest, b"")
        self.assertNotRegex(self.read("errors"), b"WARNING|CRITICAL|runtime error")
        if not target.IS_WINDOWS:
            self.assertEqual(server.returncode, 0, self.read("errors").decode())

    def get(self, path, *options, status=200, method="GET", headers=None):
        """`options` are pairs. Returns the response, which has its `body`."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        self.addCleanup(connection.close)
        headers = {"Authorization": "Bearer " + self.token} | (headers or {})
        connection.request(method, path + ("?" + urlencode(options) if options else ""),
                           headers={key: value for key, value in headers.items() if value})
        response = connection.getresponse()
        response.body = response.read()
        self.assertEqual(response.status, status, (path, options, response.body[:500]))
        return response

    def ask(self, route, *options, **settings):
        return json.loads(self.get("/api/" + route, *options, **settings).body)
