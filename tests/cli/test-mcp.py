#!/usr/bin/env python3
"""`mcp`, through the official SDK's client, and message by message where that would not err."""
import base64
import http.server
import json
import os
import random
import shutil
import subprocess
import threading
import unittest
from pathlib import Path

import harness
import target
from serving import wait_for

HERE = Path(__file__).parent
ECHO = harness.CLI.parents[2] / "tests/cli" / ("served-view" + target.MODULE_ENDING)
REVISION = "2026-07-28"
META = {"io.modelcontextprotocol/protocolVersion": REVISION,
        "io.modelcontextprotocol/clientCapabilities": {}}


def request(number, method, **params):
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": {"_meta": META} | params}


def read_text(result):
    return "\n".join(part["text"] for part in result["content"])


class McpTest(harness.CliTest):
    def add_plugin(self):
        (self.folder / "plugins").mkdir()
        shutil.copy(ECHO, self.folder / "plugins")
        return os.environ | {"HOTLOUPE_PLUGIN_PATH": str(self.folder / "plugins")}

    def talk(self, words, messages, **options):
        lines = [each if isinstance(each, bytes) else json.dumps(each).encode()
                 for each in messages]
        done = self.run_cli("mcp", *words, input=b"\n".join(lines), **options)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def call(self, words, *calls, **options):
        answers = self.talk(words, [request(number, "tools/call", name=name, arguments=arguments)
                                    for number, (name, arguments) in enumerate(calls)], **options)
        self.assertEqual(len(answers), len(calls))
        return [answer["result"] for answer in sorted(answers, key=lambda each: each["id"])]


@unittest.skipUnless((HERE / "../../node_modules/@modelcontextprotocol").exists(),
                     "`npm ci` has not installed the SDK")
class Sdk(McpTest):
    def ask(self, mode, words, *calls, **options):
        job = {"command": [str(word) for word in target.command(harness.CLI, "mcp", *words)],
               "mode": mode, "calls": calls}
        return json.loads(subprocess.run(
            ["node", (HERE / "mcp-client.mjs").resolve()], input=json.dumps(job).encode(),
            cwd=self.folder, stdout=subprocess.PIPE, check=True, timeout=100, **options).stdout)

    def test_tools_answer_as_commands_in_each_revision(self):
        cases = [("functions", {}, []),
                 ("functions", {"pid": 10, "from": "100ms", "count": True, "format": "json"},
                  ["--pid=10", "--from=100ms", "--count", "--format=json"]),
                 ("functions", {"fold": "parse", "include": "parse"},
                  ["--fold=parse", "--include=parse"]),
                 ("functions", {"include": "parse", "fold": "parse"},
                  ["--include=parse", "--fold=parse"]),
                 ("functions", {"more_arguments": ["tid=11", "tid=20"]}, ["--tid=11", "--tid=20"]),
                 ("call-tree", {"invert": True, "depth": 0}, ["--invert", "--depth=0"]),
                 ("callers", {"function": "main", "count": False}, ["--function=main"])]
        printed = [self.text(name, "script.txt", *flags) for name, _, flags in cases]
        self.run_cli("render", "script.txt", "--view=timeline", "--size=300x100", "-o", "out.png")
        for mode, revision in [({"pin": REVISION}, REVISION), ("legacy", "2025-11-25")]:
            answer = self.ask(mode, ["script.txt"], *[case[:2] for case in cases],
                              ("render", {"view": "timeline", "size": "300x100"}))
            self.assertEqual(answer["revision"], revision)
            *tables, picture = [result["content"][0] for result in answer["results"]]
            self.assertEqual([table["text"] for table in tables], printed)
            self.assertEqual(base64.b64decode(picture["data"]), self.read("out.png"))

    def test_a_plugins_view_is_a_tool_with_typed_arguments(self):
        answer = self.ask("auto", ["script.txt"], ("echo", {"word": "größe", "format": "json"}),
                          ("echo", {"file": "x"}), env=self.add_plugin())
        tools = {tool["name"]: tool["inputSchema"]["properties"] for tool in answer["tools"]}
        self.assertLess({*harness.VIEWS, "compare", "list_traces", "open_trace", "render"},
                        set(tools))
        types = {key: value["type"] for key, value in tools["echo"].items()}
        self.assertLessEqual({"wait": "boolean", "word": "string", "pid": "integer",
                              "fold-under": "number", "include": "string"}.items(), types.items())
        self.assertFalse({"file", "symbols", "debuginfod", "output"} & set(types))
        self.assertIn("process", tools["pivot"]["by"]["description"])
        echoed, refused = answer["results"]
        self.assertEqual(json.loads(echoed["content"][0]["text"])["rows"][0]["word"], "größe")
        self.assertTrue(refused["isError"])


class Tools(McpTest):
    def test_answers_are_short_and_say_how_to_get_more(self):
        self.write("wide.folded", "".join(f"f{number} 1\n" for number in range(50)))
        text, data, whole = self.call(["wide.folded"], ("functions", {}),
                                      ("functions", {"format": "json"}),
                                      ("functions", {"limit": 0}))
        for result in text, data:
            self.assertIn("the first 30 of 50 rows. For more, raise “limit”.", read_text(result))
        self.assertEqual(len(json.loads(data["content"][0]["text"])["rows"]), 30)
        self.assertEqual(len(whole["content"][0]["text"].splitlines()), 51)

    def test_mistakes_name_arguments(self):
        results = self.call(["script.txt"], ("callers", {}), ("functions", {"from": "soon"}),
                            ("functions", {"colour": 1}), ("render", {"view": "absent"}))
        for result, words in zip(results, ["“function”", "“from” takes", "“colour”", "“absent”"]):
            self.assertTrue(result["isError"])
            self.assertIn(words, read_text(result))
            self.assertNotIn("--", read_text(result))

    def test_traces_are_listed_opened_and_compared(self):
        (self.folder / "runs").mkdir()
        self.write("runs/old.folded", "main;a 1000\nmain;b 1000\n")
        self.write("runs/new.folded", "main;a 4000\nmain;b 1000\n")
        self.write("runs/notes.txt", "These are no stacks.\n")
        listed, opened, compared, unnamed, unlisted = self.call(
            ["runs", "script.txt"], ("list_traces", {"format": "json"}),
            ("open_trace", {"trace": "script.txt"}),
            ("compare", {"trace": "runs/new.folded", "baseline": "runs/old.folded"}),
            ("functions", {}), ("functions", {"trace": "sums.folded"}))
        self.assertCountEqual([row["trace"] for row in json.loads(read_text(listed))],
                              ["runs/old.folded", "runs/new.folded", "script.txt"])
        self.assertEqual(read_text(opened), self.text("info", "script.txt"))
        self.assertEqual(compared["content"][0]["text"],
                         self.text("compare", "runs/new.folded", "--baseline", "runs/old.folded"))
        self.assertIn("several traces", read_text(unnamed))
        self.assertIn("not among", read_text(unlisted))

    def test_it_reads_nothing_that_it_was_not_given(self):
        for result in self.call([], ("functions", {}), ("functions", {"trace": "script.txt"})):
            self.assertTrue(result["isError"])
        self.assertIn(b"absent", self.run_cli("mcp", "absent", status=2).stderr)

    def test_only_a_flag_allows_downloads(self):
        asked = []

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                asked.append(self.path)
                self.send_error(404)

            def log_message(self, *words):
                pass

        server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        address = f"http://127.0.0.1:{server.server_port}"
        frames = {"address": [16], "func": [0], "length": 1}
        self.write("native.json", json.dumps({
            "meta": {"preprocessedProfileVersion": 50, "interval": 1, "startTime": 0},
            "libs": [{"name": "app", "path": "/absent/app", "codeId": "ab" * 20}],
            "threads": [{"name": "main", "pid": "1", "tid": 1, "stringArray": ["0x10", "app"],
                         "samples": {"stack": [0], "time": [0], "length": 1},
                         "stackTable": {"frame": [0], "prefix": [None], "length": 1},
                         "frameTable": frames,
                         "funcTable": {"name": [0], "resource": [0], "length": 1},
                         "resourceTable": {"lib": [0], "name": [1], "type": [1], "length": 1}}]}))
        env = os.environ | {"DEBUGINFOD_URLS": address, "XDG_CACHE_HOME": str(self.folder / "c")}
        self.call(["native.json"], ("functions", {}), env=env)
        self.assertEqual(asked, [])
        self.call(["native.json", "--debuginfod", address], ("functions", {}), env=env)
        self.assertTrue(asked)


class Protocol(McpTest):
    def test_faults_get_their_codes_and_the_server_goes_on(self):
        later = META | {"io.modelcontextprotocol/protocolVersion": "2099-01-01"}
        answers = self.talk(["script.txt"], [
            b"{", b"[]", b" " + b"1" * (2 << 20), request(None, "tools/list"), request("a", "none"),
            request(2, "tools/call", name="absent"), request(3, "tools/list", _meta=later),
            request(4, "server/discover", _meta={}), b"", {"jsonrpc": "2.0", "method": "unknown"},
            request(5, "tools/call", name="functions", arguments=[]),
            request(6, "server/discover")])
        self.assertEqual([(each.get("id"), each.get("error", {}).get("code")) for each in answers],
                         [(None, -32700), (None, -32600), (None, -32600), (None, -32600),
                          ("a", -32601), (2, -32602), (3, -32022), (4, -32602), (5, -32602),
                          (6, None)])
        self.assertEqual(answers[6]["error"]["data"],
                         {"supported": [REVISION], "requested": "2099-01-01"})

    def test_damaged_messages_get_only_messages(self):
        dice = random.Random(1)
        sound = json.dumps(request(1, "tools/call", name="pivot",
                                   arguments={"by": "thread", "pid": [10, 20]})).encode()
        lines = [bytearray(sound) for _ in range(300)]
        for line in lines:
            line[dice.randrange(len(line))] = dice.choice(b'\0\xff"{}[]:,0a\\')
        answers = self.talk(["script.txt"], [*map(bytes, lines), request("last", "tools/list")])
        self.assertIn("last", [answer.get("id") for answer in answers])
        self.assertTrue(all(("result" in answer) != ("error" in answer) for answer in answers))

    def test_a_cancelled_call_stops_and_is_not_answered(self):
        with subprocess.Popen(target.command(harness.CLI, "mcp", "script.txt"), cwd=self.folder,
                              env=self.add_plugin(), stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              bufsize=0) as server:
            self.addCleanup(server.kill)
            call = request("slow", "tools/call", name="echo", arguments={"wait": True})
            server.stdin.write(json.dumps(call).encode() + b"\n")
            wait_for((self.folder / "waiting").exists)
            cancel = {"jsonrpc": "2.0", "method": "notifications/cancelled",
                      "params": {"requestId": "slow"}}
            self.assertEqual(server.communicate(json.dumps(cancel).encode(), timeout=60)[0], b"")
        self.assertTrue((self.folder / "cancelled").exists())


harness.main()
