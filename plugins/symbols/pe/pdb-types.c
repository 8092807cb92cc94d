/* See pdb-types.h. Records are numbered in sequence and vary in length, so one is found by walking
 * from the nearest whose place is known. The file gives such a place every few kilobytes. */
#include "pdb-types.h"

#include "codeview.h"
#include "names.h"
#include "pdb-layout.h"

enum {
    MAX_SCOPE_BYTES = 64 << 10
};

typedef struct {
    MsfStream *stream;
    uint32_t first_index;
    uint32_t count;
    uint32_t *offsets; /* of each record in the stream, or 0 while it is unknown */
} Table;

struct PdbTypes {
    Table ids;
    Table types;
    GHashTable *names; /* by id */
};

static void table_init(Table *table, Msf *msf, uint32_t stream)
{
    table->stream = msf_get_stream(msf, stream);
    HlCursor header = msf_stream_read(table->stream, 0, TYPES_HEADER_BYTES);
    uint32_t start = MAX(u32_at(header, TYPES_HEADER_SIZE), TYPES_HEADER_BYTES);
    table->first_index = u32_at(header, TYPES_FIRST_INDEX);
    table->count = MIN(u32_at(header, TYPES_END_INDEX) - table->first_index,
                       msf_stream_get_size(table->stream) / RECORD_BODY);
    table->offsets = g_new0(uint32_t, table->count + 1);
    table->offsets[0] = start;

    HlCursor hints =
        msf_stream_read(msf_get_stream(msf, u16_at(header, TYPES_HASH_STREAM)),
                        u32_at(header, TYPES_HINTS_OFFSET), u32_at(header, TYPES_HINTS_SIZE));
    while (hints.left >= HINT_BYTES) {
        HlCursor hint = hl_cursor_slice(&hints, HINT_BYTES);
        uint32_t row = u32_at(hint, HINT_INDEX) - table->first_index;
        if (row > 0 && row < table->count)
            table->offsets[row] = start + u32_at(hint, HINT_OFFSET);
    }
}

static Record table_find(Table *table, uint32_t index)
{
    uint32_t row = index - table->first_index;
    if (row >= table->count)
        return (Record){0};
    uint32_t known = row;
    while (!table->offsets[known])
        known--;
    for (; known < row; known++) {
        uint64_t offset = table->offsets[known];
        table->offsets[known + 1] = MIN(offset + record_measure(table->stream, offset), UINT32_MAX);
    }
    return record_read(table->stream, table->offsets[row]);
}

static HlCursor skip_number(HlCursor bytes)
{
    switch (hl_cursor_u16(&bytes)) {
    case LF_CHAR:
        return bytes_from(bytes, sizeof(uint8_t));
    case LF_SHORT:
    case LF_USHORT:
        return bytes_from(bytes, sizeof(uint16_t));
    case LF_LONG:
    case LF_ULONG:
        return bytes_from(bytes, sizeof(uint32_t));
    case LF_QUADWORD:
    case LF_UQUADWORD:
        return bytes_from(bytes, sizeof(uint64_t));
    default:
        return bytes;
    }
}

static const char *get_type_name(Record type)
{
    switch (type.kind) {
    case LF_CLASS:
    case LF_STRUCTURE:
    case LF_INTERFACE:
        return string_at(skip_number(bytes_from(type.body, CLASS_SIZE)), 0);
    case LF_CLASS2:
    case LF_STRUCTURE2:
        return string_at(skip_number(skip_number(bytes_from(type.body, CLASS2_MEMBER_COUNT))), 0);
    case LF_UNION:
        return string_at(skip_number(bytes_from(type.body, UNION_SIZE)), 0);
    case LF_ENUM:
        return string_at(type.body, ENUM_NAME);
    default:
        return "";
    }
}

static void append_string(GString *text, Table *ids, uint32_t id)
{
    Record string = table_find(ids, id);
    if (string.kind != LF_STRING_ID)
        return;
    Record list = table_find(ids, u32_at(string.body, STRING_ID_PREFIXES));
    uint32_t count = list.kind == LF_SUBSTR_LIST ? hl_cursor_u32(&list.body) : 0;
    for (; count > 0 && list.body.left > 0 && text->len < MAX_SCOPE_BYTES; count--) {
        Record prefix = table_find(ids, hl_cursor_u32(&list.body));
        g_string_append(text, string_at(prefix.body, STRING_ID_TEXT));
    }
    g_string_append(text, string_at(string.body, STRING_ID_TEXT));
}

static char *spell_function(PdbTypes *self, Record function)
{
    uint32_t scope_index = u32_at(function.body, FUNCTION_ID_SCOPE);
    g_autoptr(GString) scope = g_string_new(NULL);
    if (function.kind == LF_FUNC_ID)
        append_string(scope, &self->ids, scope_index);
    else if (function.kind == LF_MFUNC_ID)
        g_string_append(scope, get_type_name(table_find(&self->types, scope_index)));
    else
        return NULL;
    return name_from_scope(scope->str, string_at(function.body, FUNCTION_ID_NAME));
}

const char *pdb_types_get_function_name(PdbTypes *types, uint32_t id)
{
    char *name = g_hash_table_lookup(types->names, GUINT_TO_POINTER(id));
    if (!name) {
        name = spell_function(types, table_find(&types->ids, id));
        g_hash_table_insert(types->names, GUINT_TO_POINTER(id), name);
    }
    return name;
}

uint32_t pdb_types_get_function_type(PdbTypes *types, uint32_t id)
{
    return u32_at(table_find(&types->ids, id).body, FUNCTION_ID_TYPE);
}

PdbTypes *pdb_types_new(const PdbFile *file)
{
    PdbTypes *self = g_new(PdbTypes, 1);
    table_init(&self->ids, file->msf, STREAM_IDS);
    table_init(&self->types, file->msf, STREAM_TYPES);
    self->names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return self;
}

void pdb_types_free(PdbTypes *types)
{
    g_hash_table_unref(types->names);
    g_free(types->types.offsets);
    g_free(types->ids.offsets);
    g_free(types);
}
