#!/usr/bin/env python3
"""Times every view, command, importer and exporter on a small input and on one ten times its size.
It flags what costs far more than the function list, and what grows faster than its input.

Usage: sweep.py HOTLOUPE_CLI OPEN_VIEWS WRITE_ETL CACHE_FOLDER SMALL_RECORDING LARGE_RECORDING

HOTLOUPE_BENCHMARK_ONLY is a regular expression that keeps some rows, such as "pivot|import v8".

A new view joins by itself, once for each of its switches. So does an exporter, and an importer of
what it writes. Any other importer needs a writer in traces.py, and fails here until it has one.
"""
import functools
import itertools
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import traces
from races import Run, make_once, measure, read_json
from routes import Options, Route, open_routes

FACTOR = 10
MAX_GROWTH = 2 * FACTOR  # caches alone slow a large input down
MAX_COST_WITH_LOADING = 3
MAX_COST = 10
NEGLIGIBLE_SECONDS = 0.1
TRIES = 3

SAMPLES = [100_000, 1_000_000]
SCOPES = [72_000, 720_000]
GENERATED_SAMPLES = [15_000, 150_000]

# What a view cannot do without, and then more options that are worth a row each.
NEEDED = {"compare": {"baseline-from": "0ns"}, "compare-source": {"baseline-from": "0ns"}}
VARIANTS = {
    "compare": [{"by": "line"}],
    "pivot": [{"by": "thread,stack"}, {"by": "stack,thread"}, {"by": "module,function,thread"}],
}

# These read no trace, or are what other rows go through.
OTHER_COMMANDS = {"convert", "plugins", "record", "render", "serve"}

# These read programs, and what is left of a recording after a crash.
UNTIMED_IMPORTERS = {"elf", "pe", "unfinished"}

Trial = Callable[[int], Run]  # takes 0 for the small input, or 1 for the large


class Sweep:
    def __init__(self, cli: str, open_views: str, scratch: Path) -> None:
        self.cli = cli
        self.open_views = open_views
        self.scratch = scratch
        self.flagged: list[str] = []
        self.starts_ns = itertools.count(1)
        listing = subprocess.run([open_views], check=True, stdout=subprocess.PIPE, text=True)
        self.components = [line.split() for line in listing.stdout.splitlines()]

    def list_ids(self, kind: str) -> list[str]:
        return [words[1] for words in self.components if words[0] == kind]

    def list_views(self) -> Iterator[tuple[str, Options]]:
        for kind, view, *switches in self.components:
            if kind == "view":
                yield view, {}
                for options in [{key: "true"} for key in switches] + VARIANTS.get(view, []):
                    yield view, options

    def judge(self, name: str, trial: Trial, usual: Run, max_cost: float) -> None:
        """A flag stands only if the best of a few tries has it, so noise seldom raises one."""
        if not re.search(os.environ.get("HOTLOUPE_BENCHMARK_ONLY", ""), name):
            return
        small = large = float("inf")
        for _ in range(TRIES):
            small = min(small, trial(0).wall_seconds)
            if small > TRIES * max(max_cost * usual.wall_seconds, NEGLIGIBLE_SECONDS):
                self.add_row(f"{name:60}{small:7.3f} s{'not run':>9}{'':21}", ["SLOW"])
                return
            run = trial(1)
            large = min(large, run.wall_seconds)
            cost = large / usual.wall_seconds
            flags = [flag for flag, is_raised in {
                "SLOW": cost > max_cost and large > NEGLIGIBLE_SECONDS,
                "GROWS": large / small > MAX_GROWTH and large > NEGLIGIBLE_SECONDS,
                "MEMORY": run.peak_mb > max_cost * usual.peak_mb,
            }.items() if is_raised]
            if not flags or cost > TRIES * max_cost:
                break
        memory = f"{run.peak_mb:6.0f} MB" if run.peak_mb else ""
        self.add_row(f"{name:60}{small:7.3f} s{large:7.3f} s{large / small:6.1f}{cost:6.1f}"
                     f"{memory:9}", flags)

    def add_row(self, figures: str, flags: list[str]) -> None:
        print(figures, *flags, flush=True)
        if flags:
            self.flagged.append(" ".join([figures, *flags]))

    def show(self, routes: list[Route], view: str, options: Options, size: int) -> Run:
        """Each time in a new range of nearly the whole trace, so that no cache has the answer."""
        start = {"from": f"{next(self.starts_ns)}ns"}
        return routes[size](view, start | NEEDED.get(view, {}) | options)

    def sweep_views(self, label: str, inputs: list[str]) -> None:
        hottest, = read_json(self.cli, "functions", inputs[1], "--limit", "1")["rows"]
        function = hottest["function"]
        with (open_routes(self.cli, self.open_views, inputs[0], function, self.scratch) as small,
              open_routes(self.cli, self.open_views, inputs[1], function, self.scratch) as large):
            for name in large:
                routes = [small[name], large[name]]
                usual = find_best(functools.partial(self.show, routes, "functions", {}))
                for view, options in self.list_views():
                    words = [view, *map("=".join, options.items())]
                    self.judge(f"{label}, {name}: {' '.join(words)}",
                               functools.partial(self.show, routes, view, options), usual,
                               MAX_COST_WITH_LOADING if usual.peak_mb else MAX_COST)

    def run(self, command: list[str], inputs: list[str], size: int) -> Run:
        return measure([self.cli, *command, inputs[size]])

    def sweep_commands(self, label: str, inputs: list[str]) -> None:
        usual = find_best(functools.partial(self.run, ["functions"], inputs))
        text = subprocess.run([self.cli, "help"], check=True, stdout=subprocess.PIPE, text=True)
        for command in re.findall(r"^  (\S+)  ", text.stdout, re.MULTILINE):
            if command not in {*OTHER_COMMANDS, *self.list_ids("view")}:
                self.judge(f"{label}, command: {command}",
                           functools.partial(self.run, [command], inputs), usual,
                           MAX_COST_WITH_LOADING)
        for exporter in self.list_ids("exporter"):
            convert = ["convert", "--as", exporter, "-o", str(self.scratch / "exported")]
            self.judge(f"{label}, export {exporter}", functools.partial(self.run, convert, inputs),
                       usual, MAX_COST)

    def sweep_importer(self, importer: str, make: Callable[[int], str], share: float,
                       usual: Run) -> None:
        """It is held against a recording of as many samples, which is `share` of the usual one."""
        self.judge(f"import {importer}",
                   lambda size: measure([self.cli, "functions", make(size)]),
                   Run(share * usual.wall_seconds, 0, share * usual.peak_mb), MAX_COST)

    def sweep_importers(self, write_etl: str, cache: Path, recordings: list[str]) -> None:
        def generate(importer: str, size: int) -> str:
            return traces.make(cache, importer, GENERATED_SAMPLES[size])

        def generate_etl(size: int) -> str:
            return make_once(self.scratch / f"{size}.etl", Path(write_etl),
                             lambda to: [write_etl, to, "plain", str(SAMPLES[size])])

        def export(importer: str, size: int) -> str:
            return make_once(self.scratch / f"{importer}-{size}", Path(recordings[size]),
                             lambda to: [self.cli, "convert", recordings[size], "--as", importer,
                                         "-o", to])

        usual = find_best(functools.partial(self.run, ["functions"], recordings))
        special: dict[str, Callable[[int], str]] = {"perf": recordings.__getitem__,
                                                    "etl": generate_etl}
        for importer in self.list_ids("importer"):
            if importer in traces.WRITERS:
                self.sweep_importer(importer, functools.partial(generate, importer),
                                    GENERATED_SAMPLES[1] / SAMPLES[1], usual)
            elif importer in special:
                self.sweep_importer(importer, special[importer], 1, usual)
            elif importer in self.list_ids("exporter"):
                self.sweep_importer(importer, functools.partial(export, importer), 1, usual)
            elif importer not in UNTIMED_IMPORTERS:
                self.flagged.append(f"import {importer}: traces.py has no writer for it")


def find_best(trial: Trial) -> Run:
    return min((trial(1) for _ in range(TRIES)), key=lambda run: run.wall_seconds)


def main() -> int:
    cli, open_views, write_etl, cache, *recordings = sys.argv[1:]
    scopes = [traces.make(Path(cache), "trace-event", size) for size in SCOPES]
    print(f"{'':60}{'Small':>9}{'Large':>9}{'Grows':>6}{'Costs':>6}")
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        sweep = Sweep(cli, open_views, Path(scratch))
        for label, inputs in {"samples": recordings, "scopes": scopes}.items():
            sweep.sweep_views(label, inputs)
            sweep.sweep_commands(label, inputs)
        sweep.sweep_importers(write_etl, Path(cache), recordings)
    print(f"\nFlagged: {len(sweep.flagged)}", *sweep.flagged, sep="\n")
    return 1 if sweep.flagged else 0


if __name__ == "__main__":
    sys.exit(main())
