/* The types of events, which a .nettrace file describes before it uses them. */
#pragma once

#include <hotloupe/cursor.h>

typedef enum {
    NETTRACE_OBJECT = 1,
    NETTRACE_BOOLEAN_32 = 3,
    NETTRACE_UTF16_UNIT = 4,
    NETTRACE_INT8 = 5, /* then UINT8, INT16 and so on */
    NETTRACE_UINT64 = 12,
    NETTRACE_FLOAT = 13,
    NETTRACE_DOUBLE = 14,
    NETTRACE_DATE = 16,
    NETTRACE_GUID = 17,
    NETTRACE_UTF16_TEXT = 18,
    NETTRACE_ARRAY = 19,
    NETTRACE_VARINT = 20,
    NETTRACE_VARUINT = 21,
    NETTRACE_FIXED_ARRAY = 22,
    NETTRACE_UTF8_UNIT = 23,
    NETTRACE_RELATIVE_ARRAY = 24, /* these two lie elsewhere in the payload */
    NETTRACE_ABSOLUTE_ARRAY = 25,
    NETTRACE_BOOLEAN_8 = 26,
} NettraceCode;

/* Fields are listed depth first. An object is followed by its members, and an array by its element.
 */
typedef struct {
    char *name;
    uint32_t code;   /* NettraceCode */
    uint32_t length; /* of a fixed array */
    uint32_t end;    /* the index after all that lies within it */
} NettraceField;

typedef struct {
    uint32_t number; /* counts the types of one reading, from 0 */
    char *provider;
    char *name; /* "" for the runtime's own events, which have no fields either */
    uint32_t id;
    uint8_t version;
    uint8_t opcode;
    bool has_short_dates; /* they are FILETIMEs before version 6 of the format */
    GArray *fields;       /* NettraceField; up to the first whose description cannot be read */
} NettraceType;

/* Parses a row of metadata. `key` gets the number by which events refer to it. NULL if damaged. */
NettraceType *nettrace_type_parse(HlCursor row, uint32_t file_version, uint32_t *key);
void nettrace_type_free(NettraceType *type);

/* A text of version 6: its length, and UTF-8. */
char *nettrace_read_text(HlCursor *cursor);
