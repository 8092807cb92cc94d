/* The wire format of protocol buffers. A message is a run of fields, each with a number. */
#pragma once

#include <hotloupe/cursor.h>

G_BEGIN_DECLS

typedef struct {
    uint64_t number;
    bool has_bytes; /* a message, a string, or packed integers */
    uint64_t value; /* of a varint; fields of a fixed size are skipped */
    HlCursor bytes;
} HlProtoField;

/* False at the end of the message, and at a fault, which fails the cursor. */
HL_API bool hl_proto_next(HlCursor *message, HlProtoField *field);

/* Reads the integer fields below HL_PROTO_RECORD_FIELDS by their numbers. Absent ones are 0. */
#define HL_PROTO_RECORD_FIELDS 8
HL_API bool hl_proto_read_record(HlCursor message, uint64_t *values);

/* Appends a repeated field's integers, packed or not, to an array of uint64_t. */
HL_API bool hl_proto_append_integers(HlProtoField field, GArray *integers);

HL_API void hl_proto_put_varint(GString *out, uint64_t value);

/* A value of 0 is left out, as it is the default. */
HL_API void hl_proto_put_integer(GString *out, int number, uint64_t value);

/* Also empties `content`, for the next message. */
HL_API void hl_proto_put_bytes(GString *out, int number, GString *content);

G_END_DECLS
