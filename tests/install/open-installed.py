#!/usr/bin/env python3
"""Opens the sample with both programs of an installation. build-aux/check-dist starts this.

Usage: open-installed.py PREFIX
"""
import json
import sys
from pathlib import Path

from cases import quit_cleanly, run_case

PREFIX = Path(sys.argv[1])


def test_installed(desktop):
    desktop.env.pop("LD_LIBRARY_PATH", None)
    desktop.env |= {"DEBUGINFOD_URLS": "", "_NT_SYMBOL_PATH": "", "HOTLOUPE_PLUGIN_PATH": ""}
    cli = PREFIX / "bin/hotloupe-cli"
    sample = PREFIX / "share/hotloupe/sample/sample.hotloupe"
    for plugin in json.loads(desktop.run(cli, "plugins", "--format", "json"))["plugins"]:
        assert plugin["state"] == "loaded" and Path(plugin["path"]).is_relative_to(PREFIX), plugin
    assert any(PREFIX.rglob("grammars/c/parser.so"))
    expected = desktop.run(cli, "functions", sample, "--limit", 0)
    assert expected.splitlines()[1].startswith("memmove "), expected

    window = desktop.start(PREFIX / "bin/hotloupe", sample)
    desktop.focus("sample.hotloupe – Hotloupe")
    desktop.copy("ctrl+c", lambda text: "intersect_box" in text)
    desktop.press("ctrl+Next")  # from Lines to Functions
    desktop.copy("ctrl+c", lambda text: text == expected)
    quit_cleanly(desktop, window)
    print(f"Both programs in {PREFIX} opened the sample.")


if __name__ == "__main__":
    run_case(test_installed)
