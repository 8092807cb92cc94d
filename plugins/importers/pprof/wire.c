/* The wire format of protocol buffers. A field is a varint of its number and type, then its value.
 */
#include "pprof.h"

enum {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_BYTES = 2,
    WIRE_FIXED32 = 5,
    TYPE_BITS = 3,
};

static uint64_t read_varint(HlCursor *cursor)
{
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        uint8_t byte = hl_cursor_u8(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    hl_cursor_take(cursor, UINT64_MAX);
    return 0;
}

bool wire_next(HlCursor *message, Field *field)
{
    if (message->left == 0)
        return false;
    uint64_t tag = read_varint(message);
    int type = tag & ((1 << TYPE_BITS) - 1);
    *field = (Field){.number = tag >> TYPE_BITS, .has_bytes = type == WIRE_BYTES};
    if (type == WIRE_VARINT)
        field->value = read_varint(message);
    else if (type == WIRE_BYTES)
        field->bytes = hl_cursor_slice(message, read_varint(message));
    else
        hl_cursor_take(message, type == WIRE_FIXED64 ? 8 : type == WIRE_FIXED32 ? 4 : UINT64_MAX);
    return !message->failed;
}

bool wire_read_record(HlCursor message, uint64_t *values)
{
    memset(values, 0, WIRE_RECORD_FIELDS * sizeof *values);
    for (Field field; wire_next(&message, &field);) {
        if (field.number < WIRE_RECORD_FIELDS)
            values[field.number] = field.value;
    }
    return !message.failed;
}

bool wire_append_integers(Field field, GArray *integers)
{
    if (!field.has_bytes)
        g_array_append_val(integers, field.value);
    while (field.bytes.left > 0)
        g_array_append_vals(integers, &(uint64_t){read_varint(&field.bytes)}, 1);
    return !field.bytes.failed;
}

void wire_put_varint(GString *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        g_string_append_c(out, (char)(value | 0x80));
    g_string_append_c(out, (char)value);
}

void wire_put_integer(GString *out, int number, uint64_t value)
{
    if (value != 0) {
        wire_put_varint(out, number << TYPE_BITS | WIRE_VARINT);
        wire_put_varint(out, value);
    }
}

void wire_put_bytes(GString *out, int number, GString *content)
{
    wire_put_varint(out, number << TYPE_BITS | WIRE_BYTES);
    wire_put_varint(out, content->len);
    g_string_append_len(out, content->str, (gssize)content->len);
    g_string_truncate(content, 0);
}
