"""Writes .nettrace files after the format's documents. It shares no code with the importer."""
import struct

RUNTIME = "Microsoft-Windows-DotNETRuntime"
RUNDOWN = RUNTIME + "Rundown"
SAMPLER = "Microsoft-DotNETCore-SampleProfiler"
BLOCKS = {"EventBlock": 2, "MetadataBlock": 3, "SPBlock": 4, "StackBlock": 5}
START_TICKS = 5_000_000
PID = 40


def var(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + var(number >> 7)


def wide(text):
    return (text + "\0").encode("utf-16-le")


def utf8(text):
    return var(len(text.encode())) + text.encode()


def sized(content):
    return struct.pack("<H", len(content)) + content


def pack(layout, *values):
    """As struct.pack(), with "t" for a text in UTF-16."""
    return b"".join(wide(value) if letter == "t" else struct.pack("<" + letter, value)
                    for letter, value in zip(layout, values, strict=True))


def describe_old(fields):
    """A field is a name and a code, or for an object a list of fields."""
    return pack("I", len(fields)) + b"".join(
        (pack("I", 1) + describe_old(kind) if isinstance(kind, list) else pack("I", kind))
        + wide(name) for name, kind in fields)


def describe_new(fields):
    """Here a code may also be the bytes of a whole type."""
    return pack("H", len(fields)) + b"".join(
        sized(utf8(name) + (b"\1" + describe_new(kind) if isinstance(kind, list)
                            else kind if isinstance(kind, bytes) else bytes([kind])))
        for name, kind in fields)


class Writer:
    """Times are in microseconds, which are its ticks."""

    def __init__(self, version=4, packed=True, width=8, pid=PID):
        self.is_old, self.packed, self.width, self.pid = version < 6, packed, width, pid
        self.types, self.threads, self.sequences, self.stacks, self.rows = {}, {}, {}, {}, []
        self.new_stacks = []
        trace = bytes(16) + pack("qqI", START_TICKS, 10**6, width)
        if self.is_old:
            self.data = b"Nettrace" + pack("I", 20) + b"!FastSerialization.1"
            self.data += self.open_object("Trace", version) + trace
            self.data += pack("III", pid, 2, 10**6) + b"\6"
        else:
            self.data = b"Nettrace" + pack("III", 0, version, 1)
            pairs = [utf8("ProcessId") + utf8(str(pid))] if pid else []
            self.block(1, trace + pack("I", len(pairs)) + b"".join(pairs))

    @staticmethod
    def open_object(name, version=2):
        return b"\5\5\1" + pack("III", version, version, len(name)) + name.encode() + b"\6"

    def block(self, kind, content):
        if self.is_old:
            self.data += self.open_object(kind) + pack("I", len(content))
            self.data += bytes(-len(self.data) % 4) + content + b"\6"
        else:
            self.data += pack("I", BLOCKS.get(kind, kind) << 24 | len(content)) + content

    def encode_rows(self, rows):
        out, last = pack("HHqq", 20, self.packed, 0, 0), (0,) * 7
        for *row, payload in rows:
            kind, sequence, writer, thread, stack, ticks, labels = row
            if not self.packed:
                body = pack("IIQQIIQ", kind, sequence, thread, writer, 1, stack, ticks)
                body += (bytes(32) if self.is_old else pack("I", labels))
                body += pack("I", len(payload)) + payload
                out += pack("I", len(body)) + body + bytes(-len(body) % 4 * self.is_old)
                continue
            step = (sequence - last[1] - 1) % 2**32
            parts = [(1, kind != last[0], var(kind)),
                     (2, step or writer != last[2], var(step) + var(writer) + var(1)),
                     (4, thread != last[3], var(thread)), (8, stack != last[4], var(stack)),
                     (0, True, var((ticks - last[5]) % 2**64)),
                     (16, self.is_old and ticks % 3 == 0, bytes(16)),
                     (16, labels != last[6], var(labels)), (128, True, var(len(payload)))]
            out += bytes([sum(bit for bit, is_there, _ in parts if is_there)])
            out += b"".join(part for _, is_there, part in parts if is_there) + payload
            last = row
        return out

    def get_type(self, provider, number, name, version, fields):
        key = provider, number, name, version
        if key not in self.types:
            row = self.types[key] = len(self.types) + 1
            if self.is_old:
                payload = pack("ItItQII", row, provider, number, name, 0, version, 5)
                payload += describe_old(fields)
                self.block("MetadataBlock", self.encode_rows([(0, 1, 0, 0, 0, 0, 0, payload)]))
            else:
                self.block("MetadataBlock", sized(b"") + sized(
                    var(row) + utf8(provider) + var(number) + utf8(name) + describe_new(fields)
                    + sized(b"\4" + utf8("a message") + b"\x09" + bytes([version]))))
        return self.types[key]

    def get_thread(self, tid, pid=None):
        if self.is_old:
            return tid
        if (pid, tid) not in self.threads:
            row = self.threads[pid, tid] = len(self.threads) + 1
            self.block(6, sized(var(row) + b"\1" + utf8(f"t{tid}") + b"\3" + var(tid)
                                + (b"\2" + var(pid) if pid else b"")))
        return self.threads[pid, tid]

    def event(self, provider, number, time, payload=b"", *, tid=7, pid=None, stack=(), version=1,
              name="", fields=(), writer=None, lost=0, labels=0):
        kind = self.get_type(provider, number, name, version, fields)
        thread = self.get_thread(tid, pid)
        writer = self.get_thread(writer) if writer else thread
        self.sequences[writer] = self.sequences.get(writer, 0) + 1 + lost
        if stack and tuple(stack) not in self.stacks:
            self.stacks[tuple(stack)] = len(self.stacks) + 1
            self.new_stacks.append(b"".join(one.to_bytes(self.width, "little") for one in stack))
        self.rows.append((kind, self.sequences[writer], writer, thread,
                          self.stacks.get(tuple(stack), 0), START_TICKS + time, labels, payload))

    def flush(self):
        if self.new_stacks:
            count = len(self.new_stacks)
            self.block("StackBlock", pack("II", len(self.stacks) - count + 1, count)
                       + b"".join(pack("I", len(stack)) + stack for stack in self.new_stacks))
        if self.rows:
            self.block("EventBlock", self.encode_rows(self.rows))
        self.rows, self.new_stacks = [], []

    def sequence_point(self):
        self.flush()
        pairs = [pack("QI", *pair) if self.is_old else var(pair[0]) + var(pair[1])
                 for pair in self.sequences.items()]
        self.block("SPBlock", bytes(8 if self.is_old else 12) + pack("I", len(pairs))
                   + b"".join(pairs))
        self.stacks = {}

    def finish(self):
        self.flush()
        return self.data + (b"\1" if self.is_old else bytes(4))

    def sample(self, time, stack, tid=7, kind=2, lost=0):
        """The stack is leaf first."""
        self.event(SAMPLER, 0, time, pack("I", kind), tid=tid, stack=stack, writer=99, lost=lost)

    def module(self, time, path, guid=bytes(16), pdb="", age=1):
        self.event(RUNDOWN, 154, time, pack("QQIIttH", 1, 1, 0, 0, path, "", 0) + guid
                   + pack("It", age, pdb) + bytes(16) + pack("It", 0, ""), version=2)

    def method(self, time, name, address, size=0x100, *, is_load=False, token=0x06000001, tier=0,
               places=None):
        """`places` are pairs of a native offset and an IL offset."""
        provider = RUNTIME if is_load else RUNDOWN
        events = [(143 if is_load else 144, pack("QQQIIItttH", token, 1, address, size, token,
                                                 8 | tier << 7, "App", name, "void  ()", 0))]
        if places:
            natives, ils = zip(*places)
            events.insert(is_load, (190 if is_load else 150, pack("QQBH", token, 0, 0, len(ils))
                                    + pack("i" * 2 * len(ils), *ils, *natives) + bytes(2)))
        for number, payload in events:
            self.event(provider, number, time, payload)
