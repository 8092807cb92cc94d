#!/usr/bin/env python3
"""`serve`, as scripts use it. Its page is tested in a browser, by tests/page/."""
import json
import os
import random
import re
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote

import harness
import nettrace
import serving
import target

ECHO = harness.CLI.parents[2] / "tests/cli" / ("served-view" + target.MODULE_ENDING)


def spell_flags(options):
    return [f"--{key}={value}" if value != "" else f"--{key}" for key, value in options]


class Routes(serving.ServingTest):
    def test_a_pivot_of_events_has_them_read(self):
        writer = nettrace.Writer()
        for time, count in enumerate([3, 40, 500]):
            writer.sample(time, [0x1000])
            writer.event(nettrace.RUNTIME, 13, time, nettrace.pack("IH", count, 0))
        self.serve(self.write("trace", writer.finish()))
        row, = self.ask("pivot", ("kind", "GC/FinalizersStop"), ("by", "process"),
                        ("columns", "total:Count,p50:Count"))["rows"]
        self.assertEqual((row["total:Count"], row["p50:Count"]), (543, 40))

    def test_tables_are_those_of_the_commands(self):
        self.serve("script.txt")
        views = [view["id"] for view in self.ask("help")["views"] if view["has_table"]]
        self.assertLessEqual(set(harness.VIEWS), set(views))
        needs = {"compare": [("baseline-to", "150ms")]}
        requests = [(view, needs.get(view, [("function", "main")])) for view in ["info", *views]]
        requests += [
            ("functions", [("from", "100ms"), ("to", "250ms"), ("count", ""), ("limit", 2)]),
            ("functions", [("fold", "parse"), ("include", "parse")]),
            ("functions", [("include", "parse"), ("fold", "parse")]),
            ("functions", [("pid", 10), ("pid", 20), ("group", "{%}!->größe $1")]),
            ("functions", [("metric", "page-faults"), ("format", "csv")]),
            ("call-tree", [("invert", ""), ("depth", 0), ("format", "text")]),
            ("markers", [("match", "a&b")]),
            ("processes", [("flat", "")]),
            ("pivot", [("by", "process"), ("columns", "p90,count")]),
            ("lines", [("with", "page-faults"), ("from", "100ms")]),
            ("source", [("with", "all"), ("function", "main")]),
            ("assembly", [("with", "all"), ("function", "main")]),
        ]
        with ThreadPoolExecutor(4) as pool:
            responses = pool.map(lambda each: self.get("/api/" + each[0], *each[1]), requests)
            for (route, options), response in zip(requests, responses):
                printed = self.text(route, "script.txt", "--format=json", *spell_flags(options))
                self.assertEqual(response.body.decode(), printed, (route, options))

    def test_pictures_are_those_of_render(self):
        self.serve("script.txt")
        options = [("size", "300x120"), ("dark", ""), ("search", "MAIN")]
        views = ["flame-graph", "timeline", "functions"]
        with ThreadPoolExecutor(3) as pool:
            responses = pool.map(lambda view: self.get(f"/api/{view}.png", *options), views)
            for view, response in zip(views, responses):
                self.run_cli("render", "script.txt", "--view", view, "-o", "out.png",
                             *spell_flags(options))
                self.assertEqual(response.body, self.read("out.png"))
                self.assertEqual(response.headers["Content-Type"], "image/png")
        flames = self.get("/api/flame-graph.png", *options).body
        self.assertNotEqual(self.get("/api/flame-graph.png", *options[:2]).body, flames)
        self.assertEqual(self.get("/api/flame-graph.png", ("dark", "false"), options[0]).body,
                         self.get("/api/flame-graph.png", options[0]).body)
        self.assertIn(b"<svg", self.get("/api/flame-graph.svg").body)
        self.assertTrue(self.get("/api/flame-graph.pdf").body.startswith(b"%PDF"))
        for view in self.ask("help")["views"]:
            picture = self.get(f"/api/{view['id']}.png", ("function", "main"), options[0],
                               *[("baseline-to", "150ms")] * (view["id"] == "compare"))
            self.assertTrue(picture.body.startswith(b"\x89PNG"))

    def test_opening_row_after_row_gives_the_whole_tree(self):
        dice = random.Random(1)
        self.serve(self.write("tree.folded", "".join(
            f"{';'.join(dice.choices('abc', k=dice.randint(1, 4)))} {dice.randint(1, 99)}\n"
            for _ in range(25))))

        def open_rows(view, options, path):
            rows = self.ask(view, *options, ("depth", 1), ("under", ".".join(path)))["rows"]
            for index, row in enumerate(rows):
                if row.pop("expandable", False):
                    row["children"] = open_rows(view, options, [*path, str(index)])
            return rows

        def prune(rows, least):
            kept = [dict(row) for row in rows if row["total"] >= least]
            for row in kept:
                if "children" in row:
                    below = prune(row.pop("children"), least)
                    row |= {"children": below} if below else {"expandable": True}
            return kept

        for view, *options in [("call-tree",), ("call-tree", ("invert", "true")),
                               ("callers", ("function", "b")), ("pivot", ("by", "function,stack"))]:
            whole = self.ask(view, *options, ("depth", 0))
            self.assertIn("children", whole["rows"][0])
            self.assertEqual(open_rows(view, options, []), whole["rows"])
            self.assertEqual(self.ask(view, *options, ("depth", 0), ("min-percent", 7))["rows"],
                             prune(whole["rows"], 0.07 * whole["total"]))

    def test_search_counts_notes_and_namesakes(self):
        self.serve(self.write("twins.txt", harness.SCRIPT.replace("work+", "query+")))
        response = self.get("/api/functions", ("search", "A"), ("limit", 1))
        self.assertEqual([row["function"] for row in json.loads(response.body)["rows"]], ["main"])
        self.assertEqual(response.headers["Hotloupe-Rows"], "3")  # and hash and parse
        notes = self.get("/api/functions", ("thread", "größe\r\n")).headers.get_all("Hotloupe-Note")
        self.assertIn("Nothing in the trace matches --thread größe\r\n.", map(unquote, notes))
        for name, callee in [("query", "hash"), ("db!query", "hash"), ("server!query", "memcpy")]:
            self.assertEqual(self.ask("callers", ("function", name))["rows"][0]["function"], callee)

    def test_the_servers_own_options_come_first(self):
        self.serve("script.txt", "--process", "server", "--count", "--port", "0")
        self.assertEqual(self.ask("functions")["total"], 3)
        self.assertEqual(self.ask("functions", ("include", "main"))["total"], 2)
        self.assertEqual(self.ask("functions", ("process", "db"))["total"], 0)
        self.assert_fails(1, ["serve", "script.txt", "--port", str(self.port)], str(self.port))
        self.assert_fails(2, ["serve", "script.txt", "--port", "65536"], "65535")
        self.assert_fails(1, ["serve", "absent"], "absent")

    def test_the_servers_steps_are_named(self):
        self.run_cli("convert", "script.txt", "-o", "saved.hotloupe", "--exclude", "memcpy")
        self.serve("saved.hotloupe", "--fold", "parse")
        steps = self.ask("info")["server_steps"]
        self.assertRegex(steps, "memcpy.*; .*parse")
        answer = self.get("/api/functions", ("exclude", "hash"))
        self.assertEqual(unquote(answer.headers.get_all("Hotloupe-Note")[0]), steps)

        self.serve("saved.hotloupe", "--ignore-saved-steps")
        self.assertNotIn("server_steps", self.ask("info", ("exclude", "hash")))


class Guards(serving.ServingTest):
    def setUp(self):
        super().setUp()
        (self.folder / "plugins").mkdir()
        shutil.copy(ECHO, self.folder / "plugins")
        self.serve("script.txt", env=os.environ | {
            "HOTLOUPE_PLUGIN_PATH": target.spell(self.folder / "plugins")})

    def connect(self, text):
        client = socket.create_connection(("127.0.0.1", self.port), timeout=60)
        self.addCleanup(client.close)
        client.sendall(text.encode("latin-1"))
        return client

    def head(self, path, method="GET"):
        return (f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
                f"Authorization: Bearer {self.token}\r\n")

    def test_the_token_and_the_host(self):
        anonymous = {"Authorization": None}
        for path in ["/", "/?token=", "/api/info", "/api/flame-graph.png", "/absent",
                     "/api/info?token=" + self.token, f"/?token={self.token}0"]:
            self.get(path, status=401, headers=anonymous)
        for wrong in ["Bearer ", "Bearer " + self.token[:-1], "Basic " + self.token, self.token]:
            self.get("/api/info", status=401, headers={"Authorization": wrong})
        page = self.get("/?token=" + self.token, headers=anonymous)
        self.assertIn(b"<title>script.txt</title>", page.body)
        self.assertIn("default-src 'none'", page.headers["Content-Security-Policy"])
        for host in ["example.org", "localhost.example.org", "127.0.0.1.example.org:80"]:
            self.get("/api/info", status=403, headers={"Host": host})
        for host in ["localhost:1234", "LOCALHOST", "[::1]:80"]:
            self.get("/api/info", headers={"Host": host})
        self.assertRegex(self.connect("GET / HTTP/1.0\r\n\r\n").recv(100), rb"\AHTTP/1.\d 403")
        self.get("/api/info", method="DELETE", status=405)
        self.assertEqual(self.get("/api/info", method="HEAD").body, b"")
        for path in ["/absent", "/api/", "/api/convert", "/api/plugins", "/api/info.png",
                     "/api/functions.txt", "/script.txt", "/api/%ff"]:
            self.get(path, status=404)
        if os.path.exists("/proc/net/tcp") and not target.IS_WINE:
            with open("/proc/net/tcp") as table:
                listening = re.findall(rf"(\w+):{self.port:04X} 0+:0000 0A", table.read())
            self.assertEqual(listening, ["0100007F"])

    def test_no_option_names_a_file(self):
        """A new flag must be added here if requests are to have it."""
        served = set("""metric count function search format limit depth under min-percent size dark
            pid process tid thread hide-pid hide-process hide-tid hide-thread cpu from to during
            include exclude self focus focus-path fold collapse collapse-recursion group fold-under
            preset mark with module baseline-from baseline-to slow-frames slowest scale
            label hide-label merge-templates path-of""".split())
        flags = {"safe-mode", "", "o", "-output"}
        for command in ["functions", "render", "convert", "serve"]:
            flags |= set(re.findall(r"--([a-z-]+)", self.text(command, "--help")))
        self.assertLessEqual({"help", "output", "symbols", "source-map", "debuginfod"}, flags)
        for flag in flags - served:
            for route in ["functions", "functions.png"]:
                self.assertEqual(self.ask(route, (flag, "made"), status=400),
                                 {"error": f"This route takes no option “{flag}”."})
        self.assertFalse((self.folder / "made").exists())

    def test_a_third_partys_view(self):
        self.assertEqual(self.ask("echo", ("word", "--file=a b+&"))["rows"],
                         [{"word": "--file=a b+&", "file": ""}])
        self.assertIn("no option “file”", self.ask("echo", ("file", "x"), status=400)["error"])
        self.assertTrue(self.get("/api/echo.png").body.startswith(b"\x89PNG"))
        self.assertIn({"id": "echo", "name": "Echo", "has_table": True, "options": [
            {"key": "wait", "type": "switch", "label": "Wait"},
            {"key": "word", "type": "text", "label": "Word"}]}, self.ask("help")["views"])

    def test_bad_options_get_their_cause(self):
        for route, cause in [
                ("functions?limit=many", "“many”"), ("functions?metric=x", "It has: cpu-clock"),
                ("functions?from=1", "its unit"), ("functions?include=%40(", "--include"),
                ("functions?module=x", "cannot be “x”"), ("functions?count=yes", "true, false"),
                ("functions?include=%ff", "UTF-8"), ("functions?include=a%00", "UTF-8"),
                ("functions?size=64x64", "“size”"), ("functions?min-percent=nan", "0 to 100"),
                ("callers", "--function"), ("callers?function=x", "no function “x”"),
                ("call-tree?under=0.9", "no row 9"), ("call-tree?under=-1", "row numbers"),
                ("flame-graph.png?size=1x1", "from 64"),
                ("flame-graph.png?size=16384x16384", "pixels, which is the limit"),
                ("functions?" + "pid=1&" * 101, "more than 100 options")]:
            self.assertIn(cause, self.ask(route, status=400)["error"])

    def test_oversized_requests(self):
        self.assertIn("16 KB", self.ask("functions", ("include", "a" * 20000), status=414)["error"])
        for header in ["Content-Length: 99999999999", "Transfer-Encoding: chunked"]:
            client = self.connect(self.head("/api/info", "POST") + header + "\r\n\r\n")
            with client.makefile("rb") as answer:
                self.assertRegex(answer.read(), rb"(?s)\AHTTP/1.1 413 .*no body")
        client = self.connect(self.head("/api/info"))
        with self.assertRaises(ConnectionError):
            for _ in range(1000):
                client.sendall(b"Padding: 123456789\r\n" * 5000)
        self.ask("info")

    def test_slow_and_dropped_clients_hold_up_nobody(self):
        silent = [self.connect("GET /api/in" * (index % 2)) for index in range(220)]
        self.assertEqual(silent[0].recv(1), b"")
        self.connect(self.head("/api/flame-graph.svg") + "\r\n")  # and never reads
        self.connect(self.head("/api/functions") + "\r\n").close()
        busy = self.connect(self.head("/api/echo?wait") + "\r\n")
        serving.wait_for((self.folder / "waiting").exists)
        self.assertEqual(self.ask("functions")["total"], 15 * harness.MS)
        self.get("/api/flame-graph.png")
        self.assertFalse((self.folder / "cancelled").exists())
        busy.close()
        serving.wait_for((self.folder / "cancelled").exists)

    def test_damaged_requests(self):
        dice = random.Random(1)
        original = self.head("/api/call-tree?under=0.0&group=%7B%25%7D!-%3E$1&from=1ms&invert")
        for _ in range(150):
            mutant = list(original)
            for _ in range(dice.randint(1, 3)):
                mutant[dice.randrange(90)] = dice.choice("%&=?/.:#@ \0\xff09aF")
            answer = self.connect("".join(mutant) + "\r\n").recv(100)
            self.assertRegex(answer, rb"\AHTTP/1.\d (200|4\d\d|505)", "".join(mutant))


harness.main()
