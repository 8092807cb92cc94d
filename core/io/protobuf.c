/* See protobuf.h. A field is a varint of its number and type, then its value. */
#include <hotloupe/protobuf.h>

enum {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_BYTES = 2,
    WIRE_FIXED32 = 5,
    TYPE_BITS = 3,
};

bool hl_proto_next(HlCursor *message, HlProtoField *field)
{
    if (message->left == 0)
        return false;
    uint64_t tag = hl_cursor_varint(message);
    int type = tag & ((1 << TYPE_BITS) - 1);
    *field = (HlProtoField){.number = tag >> TYPE_BITS, .has_bytes = type == WIRE_BYTES};
    if (type == WIRE_VARINT)
        field->value = hl_cursor_varint(message);
    else if (type == WIRE_BYTES)
        field->bytes = hl_cursor_slice(message, hl_cursor_varint(message));
    else
        hl_cursor_take(message, type == WIRE_FIXED64 ? 8 : type == WIRE_FIXED32 ? 4 : UINT64_MAX);
    return !message->failed;
}

bool hl_proto_read_record(HlCursor message, uint64_t *values)
{
    memset(values, 0, HL_PROTO_RECORD_FIELDS * sizeof *values);
    for (HlProtoField field; hl_proto_next(&message, &field);) {
        if (field.number < HL_PROTO_RECORD_FIELDS)
            values[field.number] = field.value;
    }
    return !message.failed;
}

bool hl_proto_append_integers(HlProtoField field, GArray *integers)
{
    if (!field.has_bytes)
        g_array_append_val(integers, field.value);
    while (field.bytes.left > 0) {
        uint64_t run[64];
        guint count = 0;
        while (count < G_N_ELEMENTS(run) && field.bytes.left > 0)
            run[count++] = hl_cursor_varint(&field.bytes);
        g_array_append_vals(integers, run, count);
    }
    return !field.bytes.failed;
}

void hl_proto_put_varint(GString *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        g_string_append_c(out, (char)(value | 0x80));
    g_string_append_c(out, (char)value);
}

void hl_proto_put_integer(GString *out, int number, uint64_t value)
{
    if (value != 0) {
        hl_proto_put_varint(out, number << TYPE_BITS | WIRE_VARINT);
        hl_proto_put_varint(out, value);
    }
}

void hl_proto_put_bytes(GString *out, int number, GString *content)
{
    hl_proto_put_varint(out, number << TYPE_BITS | WIRE_BYTES);
    hl_proto_put_varint(out, content->len);
    g_string_append_len(out, content->str, (gssize)content->len);
    g_string_truncate(content, 0);
}
