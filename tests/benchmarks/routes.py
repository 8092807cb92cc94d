"""The ways to get a view of a trace: the window, the command line and HTTP."""
import contextlib
import subprocess
import time
import urllib.parse
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path

from races import Run, measure

Options = dict[str, str]  # flags without their dashes; a switch is "true"
Route = Callable[[str, Options], Run]  # takes a view's id


def time_call(call: Callable[[], object]) -> Run:
    started = time.perf_counter()
    call()
    return Run(time.perf_counter() - started, cpu_seconds=0, peak_mb=0)


@contextlib.contextmanager
def serve(cli: str, *arguments: str) -> Iterator[Callable[[str], bytes]]:
    """Gives a function that fetches what lies under /api/."""
    with subprocess.Popen([cli, "serve", *arguments], stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout
        try:
            address, token = server.stdout.readline().strip().split("?token=")
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            opener.addheaders = [("Authorization", "Bearer " + token)]

            def fetch(route: str) -> bytes:
                with opener.open(f"{address}api/{route}") as response:
                    return bytes(response.read())

            yield fetch
        finally:
            server.terminate()


@contextlib.contextmanager
def open_window(open_views: str, trace: str, function: str) -> Iterator[Route]:
    with subprocess.Popen([open_views, trace, function], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True) as window:
        def show(view: str, options: Options) -> None:
            assert window.stdin and window.stdout
            print(view, *map("=".join, options.items()), file=window.stdin, flush=True)
            assert window.stdout.readline(), f"{view} has ended the program"

        show("functions", {})  # which waits for the trace, and loads the fonts
        yield lambda view, options: time_call(lambda: show(view, options))


@contextlib.contextmanager
def open_routes(cli: str, open_views: str, trace: str, function: str,
                scratch: Path) -> Iterator[dict[str, Route]]:
    """Each has `function` selected. Tables are cut to 30 rows."""
    def run(*command: str, options: Options) -> Run:
        return measure([cli, *command, trace, f"--function={function}",
                        *(f"--{key}" if value == "true" else f"--{key}={value}"
                          for key, value in options.items())])

    with (open_window(open_views, trace, function) as window,
          serve(cli, trace, "--function", function) as fetch):
        def ask(path: str, options: Options) -> Run:
            return time_call(lambda: fetch(f"{path}?{urllib.parse.urlencode(options)}"))

        yield {
            "window": window,
            "command": lambda view, options: run(view, options=options),
            "render": lambda view, options: run("render", f"--view={view}", "-o",
                                                str(scratch / "picture.png"), options=options),
            "HTTP": lambda view, options: ask(view, options | {"limit": "30"}),
            "HTTP picture": lambda view, options: ask(view + ".png", options),
        }
