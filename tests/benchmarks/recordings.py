"""Records the programs that the benchmarks measure on. The file's name picks the program."""
import resource
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import workload
from races import require, skip

RECORD = ["perf", "record", "--quiet", "--no-buildid-cache", "--no-bpf-event", "-e", "cpu-clock"]
FRAME_POINTERS = ["-g", "-m", "16M"]
COPIES_OF_8_KB = ["--call-graph", "dwarf", "-m", "64M"]
COPIES_OF_16_KB = ["--call-graph", "dwarf,16384", "-m", "64M"]
THREADS = 4

# A command, and the seconds of processor time that it takes.
Job = tuple[list[str], float]


def run_generated(folder: Path, seconds: float) -> Job:
    require("gcc")
    return [str(workload.build(folder)), str(THREADS), str(seconds / THREADS)], seconds


def build_libraries(compiler: str) -> list[str]:
    require(compiler, "pkg-config")
    flags = subprocess.run(["pkg-config", "--cflags", "eigen3", "nlohmann_json"], check=False,
                           stdout=subprocess.PIPE, text=True)
    if flags.returncode != 0:
        skip("Eigen or nlohmann/json is not installed")
    return [compiler, "-std=c++17", "-O2", "-g", *flags.stdout.split(),
            str(workload.FIXED_SOURCES / "libraries.cpp")]


def run_libraries(folder: Path, seconds: float) -> Job:
    program = str(folder / "libraries")
    subprocess.run([*build_libraries("g++"), "-o", program], check=True)
    return [program, str(seconds)], seconds


def rehearse(command: list[str]) -> Job:
    """A compiler cannot be told how long to run, so it runs once to find out."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return command, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def run_clang(folder: Path) -> Job:
    return rehearse([*build_libraries("clang++"), "-c", "-o", str(folder / "libraries.o")])


def run_rustc(folder: Path) -> Job:
    require("rustc")
    return rehearse(["rustc", "-O", "--edition", "2021", "--out-dir", str(folder),
                     str(workload.FIXED_SOURCES / "ledger.rs")])


@dataclass
class Recipe:
    samples: int
    options: list[str]
    prepare: Callable[[Path], Job]


RECIPES = {
    "frames-100k.data": Recipe(100_000, FRAME_POINTERS, lambda to: run_generated(to, 4)),
    "frames-1m.data": Recipe(1_000_000, FRAME_POINTERS, lambda to: run_generated(to, 40)),
    "frames-10m.data": Recipe(10_000_000, FRAME_POINTERS, lambda to: run_generated(to, 400)),
    "dwarf-20k.data": Recipe(20_000, COPIES_OF_8_KB, lambda to: run_generated(to, 5)),
    "cpp-25k.data": Recipe(25_000, COPIES_OF_16_KB, lambda to: run_libraries(to, 10)),
    "clang-33k.data": Recipe(33_000, COPIES_OF_16_KB, run_clang),
    "rustc-20k.data": Recipe(20_000, COPIES_OF_16_KB, run_rustc),
}


def record(recording: Path) -> None:
    require("perf")
    recording.parent.mkdir(parents=True, exist_ok=True)
    recipe = RECIPES[recording.name]
    print(f"Recording {recording}", flush=True)
    program, seconds = recipe.prepare(recording.parent)
    partial = recording.with_suffix(".partial")
    command = [*RECORD, *recipe.options, "-F", str(round(recipe.samples / seconds))]

    # With --strict-freq, since perf would otherwise take fewer samples where the rate is limited.
    trial = subprocess.run([*command, "-o", str(partial), "--strict-freq", "true"], check=False)
    partial.unlink(missing_ok=True)
    if trial.returncode != 0:
        skip(f"this is not allowed here: {' '.join(command)}")

    subprocess.run([*command, "-o", str(partial), *program], check=True, stdout=subprocess.DEVNULL)
    partial.replace(recording)
