"""Writes chunks of a Java Flight Recorder file. Times are microseconds from a chunk's start."""
import functools
import struct
from typing import Any

# A field is NAME:TYPE. With "*" it is the key of a constant, and with "[]" an array.
EVENT = "startTime:long "
LASTING = EVENT + "duration:long "
SAMPLE = EVENT + "sampledThread:*Thread stackTrace:*StackTrace state:*Symbol"
ON_STACK = "eventThread:*Thread stackTrace:*StackTrace "
TYPES = {
    "long": "", "boolean": "", "float": "", "java.lang.String": "",
    "Symbol": "string:java.lang.String",
    "Thread": "osName:java.lang.String osThreadId:long javaName:java.lang.String javaThreadId:long",
    "Module": "name:*Symbol location:*Symbol",
    "Package": "name:*Symbol module:*Module",
    "Class": "name:*Symbol package:*Package",
    "Method": "type:*Class name:*Symbol descriptor:*Symbol",
    "StackFrame": "method:*Method lineNumber:long bytecodeIndex:long type:*Symbol",
    "StackTrace": "truncated:boolean frames:[]StackFrame",
    "Space": "size:long used:long",
    "Statistics": "gcId:long used:long directAllocated:long",
    "jdk.JVMInformation": EVENT + "javaArguments:java.lang.String jvmStartTime:long pid:long",
    "jdk.ActiveSetting": EVENT + "id:long name:java.lang.String value:java.lang.String",
    "jdk.CPULoad": EVENT + "jvmUser:float",
    "jdk.DataLoss": EVENT + "amount:long",
    "jdk.ThreadStart": EVENT + "thread:*Thread parentThread:*Thread",
    "jdk.ExecutionSample": SAMPLE,
    "jdk.NativeMethodSample": SAMPLE,
    "profiler.WallClockSample": SAMPLE + " samples:long",
    "jdk.CPUTimeSample": EVENT + ON_STACK + "samplingPeriod:long",
    "jdk.ObjectAllocationSample": EVENT + ON_STACK + "objectClass:*Class weight:long",
    "jdk.ObjectAllocationInNewTLAB":
        EVENT + ON_STACK + "objectClass:*Class allocationSize:long tlabSize:long",
    "jdk.ObjectAllocationOutsideTLAB": EVENT + ON_STACK + "objectClass:*Class allocationSize:long",
    "jdk.JavaMonitorEnter": LASTING + ON_STACK + "monitorClass:*Class previousOwner:*Thread",
    "jdk.JavaMonitorWait": LASTING + ON_STACK + "monitorClass:*Class",
    "jdk.ThreadPark": LASTING + ON_STACK + "parkedClass:*Class",
    "jdk.GarbageCollection": LASTING + "gcId:long name:*Symbol cause:*Symbol sumOfPauses:long",
    "jdk.GCPhasePause": LASTING + "gcId:long name:java.lang.String",
    "jdk.GCHeapSummary": EVENT + "gcId:long when:*Symbol heapSpace:Space heapUsed:long",
    "jdk.PSHeapSummary": EVENT + "gcId:long when:*Symbol oldObjectSpace:Space",
    "jdk.G1GarbageCollection": LASTING + "gcId:long type:*Symbol",
    "jdk.G1EvacuationOldStatistics": EVENT + "statistics:Statistics",
}
IDS = {name: number for number, name in enumerate(TYPES, 2)}
FIELDS = {name: [field.partition(":")[::2] for field in fields.split()]
          for name, fields in TYPES.items()}
HEADER_BYTES = 68
START_NS = 1_700_000_000 * 10**9
START_TICKS = 5_000_000_000


def spell_number(number: int) -> bytes:
    number %= 1 << 64
    spelled = bytearray()
    while number > 127 and len(spelled) < 8:
        spelled.append(number & 127 | 128)
        number >>= 7
    return bytes([*spelled, number])


def spell_event(kind: int, content: bytes) -> bytes:
    """The size is padded to four bytes, as the JDK pads it."""
    size = 4 + len(spell_number(kind)) + len(content)
    padded = [size >> shift & 127 | (128 if shift < 21 else 0) for shift in (0, 7, 14, 21)]
    return bytes(padded) + spell_number(kind) + content


def spell_string(text: str | bytes) -> bytes:
    """Bytes are taken to be spelled already."""
    if isinstance(text, bytes):
        return text
    return b"\3" + spell_number(len(text.encode())) + text.encode()


def spell_metadata() -> bytes:
    strings: dict[str, int] = {}

    def element(name: str, attributes: dict[str, str], children: list[bytes]) -> bytes:
        words = [strings.setdefault(word, len(strings))
                 for word in [name, *(word for pair in attributes.items() for word in pair)]]
        numbers = [words[0], len(attributes), *words[1:], len(children)]
        return b"".join([*map(spell_number, numbers), *children])

    def field(name: str, kind: str) -> bytes:
        return element("field", {"name": name, "class": str(IDS[kind.lstrip("*[]")])}
                       | ({"constantPool": "true"} if "*" in kind else {})
                       | ({"dimension": "1"} if "[" in kind else {}), [])

    classes = [element("class", {"name": name, "id": str(IDS[name])},
                       [field(*pair) for pair in fields]) for name, fields in FIELDS.items()]
    root = element("root", {}, [element("metadata", {}, classes)])
    return spell_event(0, b"".join([bytes(3), spell_number(len(strings)),
                                    *map(spell_string, strings), root]))


class Chunk:
    """A struct is a tuple of its fields, or the value of its only one. A constant is given by its
    content, or is None. Constants are written at each flush, after the events that use them."""

    def __init__(self, start_us: int = 0, duration_us: int = 1_000_000) -> None:
        self.times = START_NS + 1000 * start_us, 1000 * duration_us
        self.body = bytearray(spell_metadata())
        self.keys: dict[tuple[str, Any], bytes] = {}
        self.unwritten: dict[str, list[bytes]] = {}
        self.last_flush = 0
        self.spell_item = functools.cache(self.spell)

    def spell(self, kind: str, value: Any) -> bytes:
        if kind[0] == "*":
            known = b"\0" if value is None else self.keys.get((kind, value))
            return known or self.pool(kind, value)
        if kind[0] == "[":
            return spell_number(len(value)) + b"".join(self.spell_item(kind[2:], one)
                                                       for one in value)
        if kind == "java.lang.String":
            return spell_string(value)
        if not FIELDS[kind]:
            return struct.pack(">f", value) if kind == "float" else spell_number(value)
        values = value if len(FIELDS[kind]) > 1 else [value]
        return b"".join(self.spell(field, one)
                        for (_, field), one in zip(FIELDS[kind], values, strict=True))

    def pool(self, kind: str, value: Any) -> bytes:
        key = self.keys[kind, value] = spell_number(1 + len(self.keys))
        content = self.spell(kind[1:], value)
        self.unwritten.setdefault(kind[1:], []).append(key + content)
        return key

    def add(self, event: str, time_us: int, *values: Any) -> "Chunk":
        self.body += spell_event(IDS[event], self.spell(event, (START_TICKS + time_us, *values)))
        return self

    def flush(self) -> int:
        """Returns the length of the chunk so far."""
        pools = [spell_number(IDS[kind]) + spell_number(len(rows)) + b"".join(rows)
                 for kind, rows in self.unwritten.items()]
        here = HEADER_BYTES + len(self.body)
        back = spell_number(self.last_flush - here if self.last_flush else 0)
        self.body += spell_event(1, b"".join([bytes(2), back, b"\1", spell_number(len(pools)),
                                              *pools]))
        self.unwritten, self.last_flush = {}, here
        return HEADER_BYTES + len(self.body)

    def finish(self) -> bytes:
        return struct.pack(">4sHH7qI", b"FLR", 2, 1, self.flush(), self.last_flush, HEADER_BYTES,
                           *self.times, START_TICKS, 1_000_000, 1) + self.body
