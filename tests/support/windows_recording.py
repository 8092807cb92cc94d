"""A Windows program with its PDB, a small ETW trace of it, and a symbol server on loopback."""
import functools
import http.server
import re
import shutil
import struct
import subprocess
import threading
import uuid

TOOLS = ["clang", "lld-link", "llvm-readobj"]
GAME = "int play(void) { return 7; }\n"
BASE = 0x140000000
KERNEL_TRACE_CONTROL = uuid.UUID("b3e675d7-2554-4f18-830b-2762732560de")


def has_tools():
    return all(map(shutil.which, TOOLS))


def wide(text):
    return (text + "\0").encode("utf-16-le")


def system_record(group, opcode, version, ticks, payload):
    return struct.pack("<HBBHBBIIqQ", version, 2, 0xC0, 32 + len(payload), opcode, group, 0, 0,
                       ticks, 0) + payload


def buffer(kind, records):
    body = b"".join(record + bytes(-len(record) % 8) for record in records)
    header = struct.pack("<I44xIHH16x", 65536, 72 + len(body), 0x20, kind)
    return (header + body).ljust(65536, b"\xff")


def write_trace(path, guid, addresses=(BASE + 0x1000,) * 200, start_ticks=0):
    """game.exe (pid 100) has a sample at each address; other.exe (pid 200) has 100."""
    records = []
    early = start_ticks + 1
    for pid, name in [(100, "game"), (200, "other")]:
        records += [
            system_record(3, 3, 4, early, struct.pack("<QIIIiQII", 0, pid, 4, 0, 259, 0, 0, 0)
                          + f"{name}.exe\0".encode() + wide(f"{name}.exe --fast") + 2 * wide("")),
            system_record(5, 3, 3, early, struct.pack("<II64x", pid, pid + 1)),
            struct.pack("<HBBBBHIIq16sQ", 48 + 32 + len(name) + 5, 0x14, 0xC0, 36, 0, 2, 0, pid,
                        early, KERNEL_TRACE_CONTROL.bytes_le, 0)
            + struct.pack("<QI16sI", BASE, pid, guid.bytes_le, 1) + f"{name}.pdb\0".encode(),
            system_record(0x14, 3, 3, early, struct.pack("<QQI36x", BASE, 0x4000, pid)
                          + wide(f"C:\\Games\\{name}.exe")),
        ]
    for i, address in enumerate([*addresses, *[BASE + 0x1000] * 100]):
        sample = struct.pack("<QIHH", address, 101 if i < len(addresses) else 201, 1, 0)
        records.append(system_record(0x0F, 46, 2, start_ticks + 10000 * (i + 1), sample))
    header = struct.pack("<I4BII16xIIII8x16x176xqqqII", 65536, 10, 0, 1, 5, 22000, 1, 1, 2, 1, 8,
                         0, 10_000_000, 133 * 10**15, 1, 0)
    header += wide("Relogger") + wide("[multiple files]")
    path.write_bytes(buffer(4, [system_record(0, 0, 2, start_ticks, header)]) + buffer(0, records))


def read_guid(program):
    listing = subprocess.run(["llvm-readobj", "--coff-debug-directory", program], check=True,
                             capture_output=True, text=True).stdout
    opening, digits = re.search(r"PDBGUID: ([({])(.*)[)}]", listing).groups()
    return uuid.UUID(bytes_le=bytes.fromhex(digits)) if opening == "(" else uuid.UUID(digits)


def record(folder, streams=None):
    """Leaves game.etl in `folder`, and its PDB in the symbol store `folder`/store.

    `streams` are texts for the PDB, by name. It then has its source under C:\\CI\\Game."""
    build = folder / "build"
    build.mkdir()
    (build / "game.c").write_text(GAME)
    run = functools.partial(subprocess.run, cwd=build, check=True, capture_output=True, text=True)
    run(["clang", "--target=x86_64-pc-windows-msvc", "-g", "-gcodeview", "-c", "game.c",
         *(["-fdebug-compilation-dir=."] if streams else [])])
    options = ["/pdbsourcepath:C:\\CI\\Game"] if streams else []
    for name, text in (streams or {}).items():
        (build / name).write_bytes(text.encode())
        options.append(f"/pdbstream:{name}={name}")
    run(["lld-link", "/debug", "/nodefaultlib", "/entry:play", "/subsystem:console", "game.o",
         *options])
    guid = read_guid(build / "game.exe")
    write_trace(folder / "game.etl", guid)
    pdb = folder / "store/game.pdb" / f"{guid.hex.upper()}1/game.pdb"
    pdb.parent.mkdir(parents=True)
    return (build / "game.pdb").rename(pdb)


class Server(http.server.ThreadingHTTPServer):
    """Serves a folder, and keeps the paths that it was asked for in `requests`.

    While `refusal` is set, that status is the answer to everything."""

    def __init__(self, folder):
        class Handler(http.server.SimpleHTTPRequestHandler):
            def send_head(self):
                if self.server.refusal:
                    return self.send_error(self.server.refusal)
                return super().send_head()

            def log_request(self, *_):
                self.server.requests.append(self.path)

            def log_error(self, *_):
                pass

        super().__init__(("127.0.0.1", 0), functools.partial(Handler, directory=folder))
        self.requests = []
        self.refusal = None
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()
