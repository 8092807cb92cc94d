"""Reads a program's functions with list-code, and its instructions with llvm-objdump."""
import collections
import json
import re
import subprocess

import harness
import target

LIST_CODE = harness.CLI.parents[2] / f"tests/code/list-code{target.PROGRAM_ENDING}"
CALL, DATA = 1, 6
ENTRY, UNRESOLVED, FILLER = 1, 4, 8
Block = collections.namedtuple("Block", "first flags dominator loop successors")
Loop = collections.namedtuple("Loop", "header parent depth is_vector")


def run(*command, **options):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


def list_code(program):
    listing = run(*target.command(LIST_CODE, target.spell(program)))
    functions = [json.loads(line) for line in listing.splitlines()]
    for function in functions:
        function["blocks"] = [Block(*block) for block in function["blocks"]]
        function["loops"] = [Loop(*loop) for loop in function["loops"]]
    return functions


def objdump(program):
    """{address: direct target or 0}. It prints some prefixes on a line of their own."""
    listing = run("llvm-objdump", "--disassemble", "--disassemble-zeroes", "--no-show-raw-insn",
                  program)
    instructions = {}
    prefix = None
    for address, text in re.findall(r"^ *([0-9a-f]+): +\t(.*)", listing, re.MULTILINE):
        start = prefix or int(address, 16)
        prefix = start if text.strip() in ("lock", "data16", "rep", "rex64", "cs") else None
        jump = re.match(r"(?:j\w+|call\w*|loop\w*|xbegin|bl?|b\.\w+|[ct]bn?z)\t(?:.*, )?"
                        r"0x([0-9a-f]+) <", text)
        instructions[start] = int(jump[1], 16) if jump else 0
    return instructions
