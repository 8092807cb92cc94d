"""A small C++ project to record. It runs for a set amount of processor time, on any machine."""
import shutil
import subprocess

from cases import require_perf, skip

LIBRARY = """namespace noise {
__attribute__((always_inline)) inline unsigned stir(unsigned value) {
    for (int i = 0; i < 100000; i++) { value = value * 31 + 7; asm volatile("" : "+r"(value)); }
    return value;
}
}
"""
PROGRAM = """#include "../vendor/noise.h"
#include <cstdio>
#include <cstdlib>
#include <ctime>
__attribute__((noinline)) unsigned mix_VERSION(unsigned value) {
    while (clock() < CLOCKS_PER_SEC / 4)
        value = noise::stir(value); // the VERSION call
    return value;
}
int main(int argc, char **argv) {
    FILE *runs = fopen("runs", "a+");
    fprintf(runs, "%s %s\\n", argv[1], getenv("FLAVOR"));
    fflush(runs);
    volatile unsigned result = mix_VERSION(argc);
    return argc > 2 && ftell(runs) > atoi(argv[2]);
}
"""
LIBRARY_LINE = ("noise.h", 3)
CALLING_LINE = ("mixer.cpp", 7)


def build(desktop, version):
    """Makes project/mixer, whose function and comment are named after the version.

    Each run adds its first argument and $FLAVOR to the file `runs` of its working folder. It fails
    if that file is then longer than a second argument says.
    """
    require_perf()
    if not shutil.which("c++"):
        skip("there is no C++ compiler")
    project = desktop.home / "project"
    for name, text in ("vendor/noise.h", LIBRARY), ("src/mixer.cpp", PROGRAM):
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text.replace("VERSION", version))
    subprocess.run(["c++", "-O2", "-g", "-o", "mixer", "src/mixer.cpp"], cwd=project, check=True)
    return project


def record(desktop, cli, *arguments):
    """Records the first version from the command line, into the folder above the project."""
    project = build(desktop, "first")
    trace = desktop.home / "first.hotloupe"
    subprocess.run([cli, "record", "-o", trace, "--", "./mixer", *arguments], cwd=project,
                   env=desktop.env, check=True)
    return trace
