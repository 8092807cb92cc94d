#!/usr/bin/env python3
"""Holds the events of a corpus against TraceEvent's, as its files NAME.baseline.txt have them.

A baseline counts every kind that it does not leave out, and lists the first few events of each,
with long values cut short. Also, no event of the kernel or of .NET may stay undecoded in any trace.

Usage: check-events.py HOTLOUPE_CLI CORPUS
"""
import bisect
import collections
import json
import re
import subprocess
import sys
from pathlib import Path

CLI, CORPUS = sys.argv[1], Path(sys.argv[2])
KNOWN_PROVIDERS = re.compile("Windows Kernel|KernelTraceControl|Microsoft-Windows-DotNETRuntime")
KERNEL_GUIDS = re.findall(
    r"[0-9a-f-]{36}",
    (Path(__file__).parents[2] / "plugins/importers/etl/identity.c").read_text(encoding="utf-8"))

# TraceEvent's slips of the pen, and its second name for the kernel.
RESPELLINGS = {"MSNT_SystemTrace": "Windows Kernel", "Loopup": "Lookup",
               "DeliverEventPhase": "DeliverEventsPhase",
               "SysConfig/Opcode(37)": "SysConfig/DeviceFamily"}
DOS_PATHS = {r"^\\Device\\HarddiskVolume\d+|^\\\?\?\\C:|^(?=\\Windows)": "C:",
             r"^\\SystemRoot": r"C:\\Windows", r"^\\Device\\Mup": r"\\"}
IN_DPC_OR_ISR = 0x3

# Fields that TraceEvent does not show as the event has them, by the end of their kind's name.
RESTATED = {
    # It takes these from elsewhere.
    "ImageID": ["ProcessID"], "SystemConfig/Services": ["ProcessName"],
    # It misses these in Windows 7's versions.
    "SystemConfig/IRQ": ["IRQNum"], "SystemConfig/PnP": ["PdoName", "ServiceName"],
    # It splits these, or names their bits otherwise.
    "DiskIO/Read": ["IrpFlags"], "DiskIO/Write": ["IrpFlags"], "DiskIO/FlushBuffers": ["IrpFlags"],
    "Kernel-File/Create": ["CreateOptions", "ShareAccess"],
    "KernelEnableParameters": ["keywords", "stacks"],
    # It has only a number for these.
    "Runtime/Start": ["StartupFlags"], "ThreadCreated": ["Flags"],
    "AppDomainLoad": ["AppDomainFlags"], "AppDomainUnload": ["AppDomainFlags"],
    "AppDomainDCStop": ["AppDomainFlags"], "PrimitiveTypesTest": ["char_type"],
    "SystemConfig/NIC": ["PhysicalAddr"],
}

Fields = dict[str, str]


def run(*words: str | Path) -> dict:
    return json.loads(subprocess.run([CLI, *words, "--no-symbols", "--format=json"],
                                     capture_output=True, check=True, timeout=600).stdout)


def ask(trace: Path, *words: str) -> list[dict]:
    return run("events", trace, "--limit=0", *words)["rows"]


def is_in_baselines(row: dict) -> bool:
    """TraceEvent drops the samples of a processor that is idle, and loads of precompiled code."""
    if row["name"] == "PerfInfo/Sample":
        return row["tid"] != 0 or int(row["fields"]["Flags"], 16) & IN_DPC_OR_ISR != 0
    if row["name"] == "Method/LoadVerbose":
        return bool({"Dynamic", "Jitted"} & set(row["fields"]["MethodFlags"].split("|")))
    return True


def name_kind(row: dict) -> str:
    return f"{row['provider']}/{row['name']}"


def read_baseline(path: Path) -> tuple[dict[str, int], list[tuple[float, str, Fields]]]:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    for theirs, ours in RESPELLINGS.items():
        text = text.replace(theirs, ours)
    text = re.sub(r"(?m)^.*Windows Kernel/EventTrace[ :].*", "", text)  # the file's header
    counts = {kind: int(count) for kind, count in re.findall(r"(?m)^COUNT (.*):(\d+)$", text)}
    events = [(float(time.replace(",", "")), kind, dict(re.findall(r"(\w+)=(.*?); ", fields)))
              for time, kind, fields in re.findall(
                  r"(?m)^EVENT ([\d,.]+): (.*?) PID=.*? DataLen=\d+; (.*)$", text)]
    return counts, events


def parse_number(text: str) -> int | None:
    is_number = re.fullmatch(r"-?[\d,]+|0x[0-9a-fA-F]+", text)
    return int(text.replace(",", ""), 16 if "x" in text else 10) if is_number else None


def agrees(theirs: str, ours: object) -> bool:
    text = str(ours)
    numbers = parse_number(theirs), parse_number(text)
    if None not in numbers:
        return numbers[1] - numbers[0] in (0, 2**16, 2**32, 2**64)  # TraceEvent's have signs
    if re.match(r"\d\d/\d\d/\d\d ", theirs):
        return re.sub(r"\D", "", text)[2:].startswith(re.sub(r"\D", "", theirs)[:12])
    if re.match(r"C:|\\\\", theirs):  # it turns NT paths into DOS paths
        for start, replacement in DOS_PATHS.items():
            text = re.sub(start, replacement, text)
    theirs, text = (re.sub(r", |\|", ",", each).strip() for each in (theirs, text))
    return text.startswith(theirs[:-3]) if theirs.endswith("...") else text == theirs


def compare(trace: Path, baseline: Path, tally: collections.Counter) -> list[str]:
    counts, events = read_baseline(baseline)
    ours = collections.defaultdict(list)
    for row in filter(is_in_baselines, ask(trace)):
        ours[name_kind(row)].append(row)
    faults = [f"{kind}: {len(ours[kind])} events, not {count}"
              for kind, count in counts.items() if len(ours[kind]) != count]
    tally["counts"] += len(counts)
    zero_ns = -run("info", trace)["time_zero"]
    for time_ms, kind, fields in events:
        first, end = (bisect.bisect(ours[kind], zero_ns + time_ms * 1e6 + slack_ns,
                                    key=lambda row: row["time"]) for slack_ns in (-1000, 1000))
        restated = [key for end, keys in RESTATED.items() if kind.endswith(end) for key in keys]
        fields = {key: value for key, value in fields.items() if key not in restated}
        differences = [
            [f"{kind}: {key} is {row['fields'][key]!r}, not {value!r}"
             for key, value in fields.items()
             if key in row["fields"] and not agrees(value, row["fields"][key])]
            for row in ours[kind][first:end]]
        faults += min(differences, key=len, default=[f"{kind}: none at {time_ms} ms"])
        tally["events"] += 1
        tally["fields"] += sum(len(fields.keys() & row["fields"].keys())
                               for row in ours[kind][first:end][:1])
    return faults


def list_undecoded(trace: Path) -> list[str]:
    return [f"{name_kind(row)}: {row['count']} undecoded" for row in ask(trace, "--summary")
            if row["name"].startswith("EventID(")
            and (KNOWN_PROVIDERS.match(row["provider"]) or row["provider"] in KERNEL_GUIDS)]


def main() -> int:
    if not CORPUS.is_dir():
        print(f"Skipped: there is no corpus in {CORPUS}.")
        return 0
    tally = collections.Counter()
    for trace in sorted(CORPUS.rglob("*")):
        if not re.search(r"\.etl|\.nettrace|diagsession", trace.name):
            continue
        faults = list_undecoded(trace)
        baseline = trace.with_name(trace.name.split(".etl")[0] + ".baseline.txt")
        if baseline.exists():
            faults += compare(trace, baseline, tally)
        for fault in faults:
            print(f"{trace.name}: {fault}")
        tally.update(traces=1, faults=len(faults))
    print(", ".join(f"{key}: {count}" for key, count in tally.items()))
    return int(tally["faults"] > 0 or tally["traces"] == 0)


if __name__ == "__main__":
    sys.exit(main())
