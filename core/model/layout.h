/* A parsed layout, and the state of reading bytes by one. events.h describes both. */
#pragma once

#include "base/base.h"

#include <hotloupe/events.h>

#define HL_MAX_LAYOUT_DEPTH 16

typedef enum {
    HL_SPELL_UNSIGNED,
    HL_SPELL_SIGNED,
    HL_SPELL_HEX,
    HL_SPELL_REAL,
    HL_SPELL_BOOLEAN,
    HL_SPELL_VARUINT,
    HL_SPELL_VARINT,
    HL_SPELL_PORT,

    /* An array of these is one text. */
    HL_SPELL_CHARACTER,
    HL_SPELL_WIDE_CHARACTER,
    HL_SPELL_BYTE,

    HL_SPELL_STRING,
    HL_SPELL_WIDE_STRING,
    HL_SPELL_COUNTED_WIDE_STRING,
    HL_SPELL_GUID,
    HL_SPELL_FILETIME,
    HL_SPELL_SYSTEMTIME,
    HL_SPELL_SID,
    HL_SPELL_USER_SID,
    HL_SPELL_ADDRESS,
    HL_SPELL_SOCKET,
    HL_SPELL_STRUCT,
    HL_SPELL_ARRAY,
} HlSpelling;

typedef enum {
    HL_LENGTH_FIXED,
    HL_LENGTH_PREFIXED,
    HL_LENGTH_OF_FIELD,
    HL_LENGTH_REST,
    HL_LENGTH_RELATIVE, /* in these two the elements lie elsewhere */
    HL_LENGTH_ABSOLUTE,
} HlLengthKind;

typedef struct {
    uint64_t value;
    const char *name;
} HlNamedValue;

typedef struct {
    const char *name; /* NULL if it is skipped, or is an array's element */
    HlSpelling spelling;
    uint32_t size; /* of a type that has one */
    HlUnit unit;
    uint32_t inner; /* a struct's first member or an array's element; or HL_NONE */
    uint32_t next;  /* or HL_NONE */
    HlLengthKind length_kind;
    uint32_t length; /* or the node that has it */
    uint32_t first_name;
    uint32_t n_names;
    bool names_bits;
} HlLayoutNode;

struct HlLayout {
    GArray *nodes;  /* HlLayoutNode */
    uint32_t first; /* or HL_NONE */
    GArray *names;  /* HlNamedValue; each node's ascend */
    GStringChunk *texts;
    size_t text_size;
    bool is_whole;
};

static inline const HlLayoutNode *hl_layout_get_node(const HlLayout *layout, uint32_t index)
{
    return &g_array_index(layout->nodes, HlLayoutNode, index);
}

HlValueType hl_layout_node_get_type(const HlLayoutNode *node);

struct HlEventReader {
    GArray *values;   /* HlValue */
    GString *text;    /* of them all, each with its NUL */
    GArray *integers; /* uint64_t: what each node last read */
};

/* Appends a value that is no number, struct or array. See field-text.c. */
void hl_append_field_text(GString *text, const HlLayoutNode *node, HlCursor *bytes);
void hl_append_units(GString *text, HlSpelling spelling, HlCursor units);
