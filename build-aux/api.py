#!/usr/bin/env python3
"""Reads the public headers, to describe them or to guard them.

Usage: api.py reference OUT.html    writes the API reference
       api.py check LIBRARY         fails if the headers or the library break core/abi.txt
       api.py update                adds what is new to core/abi.txt

The baseline is a list of facts that built plugins rely on, so a break is a fact that is gone.
"""
import html
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HEADERS = ROOT / "core/include/hotloupe"
BASELINE = ROOT / "core/abi.txt"
COMMENT = r"/\*.*?\*/"
PIECE = re.compile(
    rf"\s*(?:(?P<comment>{COMMENT})"
    r"|(?P<skipped>#if.*?#endif|#(?:pragma|include)[^\n]*|G_(?:BEGIN|END)_DECLS|G_DEFINE[^\n]*)"
    r"|(?P<code>#define(?:\\\n|[^\n])*|HL_DEFINE[^\n]*|static inline.*?\n}"
    rf"|(?:typedef )?(?:struct|enum)[^;{{]*{{.*?\n}}[^;]*;|[^;]*;(?: *{COMMENT})?))", re.DOTALL)


@dataclass
class Piece:
    text: str
    is_comment: bool


def read_header(path: Path) -> list[Piece]:
    return [Piece(match["comment"] or match["code"], bool(match["comment"]))
            for match in PIECE.finditer(path.read_text("utf-8")) if not match["skipped"]]


def squeeze(code: str) -> str:
    return " ".join(re.sub(COMMENT, "", code, flags=re.DOTALL).replace("\\\n", " ").split())


def name_of(code: str) -> str | None:
    code = squeeze(code)
    match = (re.match(r"#define (\w+)", code) or re.match(r"typedef [^{]*\(\*(\w+)\)", code)
             or re.match(r"typedef .*\b(\w+);$", code) or re.search(r"(hl_\w+)\(", code))
    return match[1] if match else None


# --- The baseline ---

def drop_parameter_names(code: str) -> str:
    return re.sub(r"(?<=[ *])(?<!\(\*)\w+(?=[,)])", "", code).replace(" ,", ",").replace(" )", ")")


def list_enum_facts(body: str) -> list[str]:
    facts, value = [], -1
    for item in filter(None, map(str.strip, body.split(","))):
        name, _, given = item.partition(" = ")
        number, _, shift = given.partition(" << ")
        value = int(number, 0) << int(shift or 0) if given else value + 1
        facts.append(f"{name} = {value}")
    return facts


def list_struct_facts(name: str, body: str) -> list[str]:
    members = [drop_parameter_names(member.strip()) for member in body.split(";")[:-1]]
    facts = [f"{name}.{place}: {member}" for place, member in enumerate(members)]
    return facts if members[0] == "size_t size" else [*facts, f"{name}: {len(members)} members"]


def plain_marks(code: str) -> str:
    """Both marks for translators expand to the bare string."""
    return code.replace(" HL_N_(", " N_(") if not code.startswith("#define HL_N_") else code


def list_facts(folder: Path) -> list[str]:
    facts = []
    for piece in (piece for path in sorted(folder.glob("*.h")) for piece in read_header(path)):
        code = "" if piece.is_comment else squeeze(piece.text)
        name = name_of(code)
        if match := re.match(r"(?:typedef )?enum [^{]*{(.*)}", code):
            facts += list_enum_facts(match[1])
        elif name and (match := re.match(r"typedef struct [^{]*{(.*)}", code)):
            facts += list_struct_facts(name, match[1])
        elif name and name != "HL_ABI_VERSION":
            facts.append(f"{name}: {drop_parameter_names(re.split(r' {', code)[0])}"
                         if not code.startswith("#") else f"{name}: {plain_marks(code)}")
    return facts


def find_fragile_facts(facts: list[str]) -> list[str]:
    """A struct that may grow must be reached only by pointer, or its growth would move things."""
    growing = [fact.split(".")[0] for fact in facts if fact.endswith(".0: size_t size")]
    by_value = re.compile(rf"\b(?:{'|'.join(growing)})\b(?! \*)")
    return [fact for fact in facts if not re.search(r": (#define|typedef struct)", fact)
            and by_value.search(fact.partition(": ")[2])]


def find_faults(baseline: list[str], facts: list[str], symbols: set[str]) -> list[str]:
    known, present = set(baseline), set(facts)
    return ([f"Broken: {fact}" for fact in baseline if fact not in present]
            + [f"Not exported: {fact}" for fact in baseline
               if ": HL_API " in fact and fact.split(":")[0] not in symbols]
            + [f"Holds or passes by value a struct that may grow: {fact}"
               for fact in find_fragile_facts(facts)]
            + [f"Not in the baseline yet (run build-aux/api.py update): {fact}"
               for fact in facts if fact not in known])


def list_symbols(library: str) -> set[str]:
    listing = subprocess.run(["nm", "--dynamic", "--defined-only", library], check=True, text=True,
                             stdout=subprocess.PIPE).stdout
    return {line.split()[-1] for line in listing.splitlines()}


# --- The reference ---

PAGE = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="color-scheme" content="light dark">
<title>Hotloupe API</title>
<style>body {{ font: 16px/1.5 sans-serif; max-width: 62em; margin: auto; padding: 1em }}
pre {{ background: #8882; padding: .6em; overflow-x: auto }} a {{ text-decoration: none }}
:target {{ outline: 2px solid #1c71d8 }}</style>
<h1>Hotloupe API</h1>
<p>Include <code>&lt;hotloupe/hotloupe.h&gt;</code>. Start with <a href="#plugin.h">plugin.h</a>,
and <a href="#types.h">types.h</a> for the conventions.</p>
<ul>{contents}</ul>
{body}
</html>
"""


def link(text: str, names: set[str]) -> str:
    return re.sub(r"\b(?:hl_|Hl|HL_)\w+",
                  lambda word: f'<a href="#{word[0]}">{word[0]}</a>' if word[0] in names
                  else word[0], html.escape(text))


def strip_comment(comment: str) -> str:
    return re.sub(r"\n \* ?", "\n", comment[3:-2]).rstrip()


def describe(piece: Piece, names: set[str]) -> str:
    if not piece.is_comment:
        code = re.sub(r"\n{.*", ";", piece.text, flags=re.DOTALL).removeprefix("HL_API ")
        code = code.replace("\n" + " " * len("HL_API "), "\n") if "HL_API" in piece.text else code
        name = name_of(piece.text)
        return f'<pre id="{name}">{link(code, names)}</pre>' if name else (
            f"<pre>{link(code, names)}</pre>")
    text = strip_comment(piece.text)
    if heading := re.match(r"--- ([^.]*?)\.? ?((?<=\. ).*)?---\s*(.*)", text, re.DOTALL):
        text = (heading[2] or "") + heading[3]
    return (f"<h3>{html.escape(heading[1])}</h3>" if heading else "") + "".join(
        f"<pre>{link(part, names)}</pre>" if part.startswith(" ") or "\n " in part
        else "<p>" + re.sub(r"`(.*?)`", r"<code>\1</code>", link(part, names)) + "</p>"
        for part in text.split("\n\n") if part)


def write_reference(path: Path) -> None:
    headers = {header.name: read_header(header) for header in sorted(HEADERS.glob("*.h"))}
    del headers["hotloupe.h"]
    names = {name for pieces in headers.values() for piece in pieces
             if not piece.is_comment and (name := name_of(piece.text))}
    contents = "".join(
        f'\n<li><a href="#{name}">{name}</a>: '
        + html.escape(re.split(r"[.:]\s", strip_comment(pieces[0].text))[0].rstrip("."))
        for name, pieces in headers.items())
    body = "\n".join(f'<h2 id="{name}">{name}</h2>\n'
                     + "\n".join(describe(piece, names) for piece in pieces)
                     for name, pieces in headers.items())
    path.write_text(PAGE.format(contents=contents, body=body), "utf-8")


def main(command: str = "", argument: str = "") -> int:
    if command == "reference" and argument:
        write_reference(Path(argument))
        return 0
    facts = list_facts(HEADERS)
    baseline = BASELINE.read_text("utf-8").splitlines()
    if command == "check" and argument:
        faults = find_faults(baseline, facts, list_symbols(argument))
    elif command == "update":
        faults = [f"Broken: {fact}" for fact in baseline if fact not in facts]
        if not faults:
            BASELINE.write_text("".join(fact + "\n" for fact in facts), "utf-8")
    else:
        faults = [__doc__]
    for fault in faults:
        print(fault, file=sys.stderr)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:3]))
