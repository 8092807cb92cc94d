"""Writes and reads the wire format of protocol buffers."""
import collections
import io


def varint(value):
    value %= 1 << 64
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def message(*fields):
    return b"".join(varint(number << 3) + varint(value) if isinstance(value, int)
                    else varint(number << 3 | 2) + varint(len(value)) + value
                    for number, value in fields)


def read_varint(stream):
    byte, = stream.read(1)
    return byte if byte < 128 else byte & 127 | read_varint(stream) << 7


def parse(data):
    """The values of each field by its number: integers, or bytes."""
    fields, stream = collections.defaultdict(list), io.BytesIO(data)
    while stream.tell() < len(data):
        key, value = read_varint(stream), read_varint(stream)
        assert key & 7 in (0, 2), key
        fields[key >> 3].append(stream.read(value) if key & 7 else value)
    return fields


def unpack(values):
    """The integers of a repeated field, whether or not it is packed."""
    data = b"".join(varint(value) if isinstance(value, int) else value for value in values)
    stream, numbers = io.BytesIO(data), []
    while stream.tell() < len(data):
        numbers.append(read_varint(stream))
    return numbers
