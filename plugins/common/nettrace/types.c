/* See types.h. Versions 4, 5 and 6 of the format each have a way to describe fields. */
#include "types.h"

#include "windows-values.h"

enum {
    MAX_FIELDS = 512,
    MAX_DEPTH = 16,
    MAX_NAME_BYTES = 256,

    TAG_OPCODE = 1, /* in version 5 */
    TAG_FIELDS = 2,

    OPTION_OPCODE = 1,
    OPTION_KEYWORDS = 3,
    OPTION_MESSAGE = 4,
    OPTION_DESCRIPTION = 5,
    OPTION_PAIR = 6,
    OPTION_GUID = 7,
    OPTION_LEVEL = 8,
    OPTION_VERSION = 9,
};

char *nettrace_read_text(HlCursor *cursor)
{
    HlCursor text = hl_cursor_slice(cursor, hl_cursor_varint(cursor));
    return text.left ? g_strndup((const char *)text.at, text.left) : g_strdup("");
}

static void clear_field(void *field)
{
    g_free(((NettraceField *)field)->name);
}

static NettraceField *get_field(GArray *fields, guint index)
{
    return &g_array_index(fields, NettraceField, index);
}

/* Takes the name over, which may be NULL. Returns the field's index. */
static guint open_field(GArray *fields, char *name, uint32_t code, HlCursor *row, int depth)
{
    if (name && strlen(name) > MAX_NAME_BYTES)
        name[MAX_NAME_BYTES] = '\0';
    NettraceField field = {name, code, 0, fields->len + 1};
    g_array_append_val(fields, field);
    row->failed |= fields->len > MAX_FIELDS || depth > MAX_DEPTH;
    return fields->len - 1;
}

/* One that could not be read is dropped with all that it holds. */
static void close_field(GArray *fields, guint index, const HlCursor *row)
{
    if (row->failed)
        g_array_set_size(fields, index);
    else
        get_field(fields, index)->end = fields->len;
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than MAX_DEPTH. */
static void read_fields_4(GArray *fields, HlCursor *row, int depth)
{
    for (uint32_t left = hl_cursor_u32(row); left > 0 && !row->failed; left--) {
        uint32_t code = hl_cursor_u32(row);
        guint index = open_field(fields, NULL, code, row, depth);
        if (code == NETTRACE_OBJECT && !row->failed)
            read_fields_4(fields, row, depth + 1);
        g_autofree char *name = win_read_text(row);
        get_field(fields, index)->name = g_strndup(name, MIN(strlen(name), MAX_NAME_BYTES));
        row->failed |= code == NETTRACE_ARRAY; /* this version cannot say of what */
        close_field(fields, index, row);
    }
}

static void read_fields_5(GArray *fields, HlCursor *row, int depth)
{
    for (uint32_t left = hl_cursor_u32(row); left > 0 && !row->failed; left--) {
        HlCursor own = hl_cursor_slice(row, hl_cursor_u32(row) - (uint32_t)sizeof(uint32_t));
        char *name = win_read_text(&own);
        uint32_t code = hl_cursor_u32(&own);
        guint index = open_field(fields, name, code, &own, depth);
        guint inner = index;
        if (code == NETTRACE_ARRAY) {
            code = hl_cursor_u32(&own);
            inner = open_field(fields, NULL, code, &own, depth);
        }
        if (code == NETTRACE_OBJECT && !own.failed)
            read_fields_5(fields, &own, depth + 1);
        close_field(fields, inner, &own);
        close_field(fields, index, &own);
        row->failed |= own.failed;
    }
}

static void read_fields_6(GArray *fields, HlCursor *row, int depth);

static void read_type_6(GArray *fields, char *name, HlCursor *row, int depth)
{
    uint8_t code = hl_cursor_u8(row);
    guint index = open_field(fields, name, code, row, depth);
    bool is_array = code == NETTRACE_ARRAY || code == NETTRACE_FIXED_ARRAY ||
                    code == NETTRACE_RELATIVE_ARRAY || code == NETTRACE_ABSOLUTE_ARRAY;
    if (is_array && !row->failed)
        read_type_6(fields, NULL, row, depth + 1);
    if (code == NETTRACE_FIXED_ARRAY)
        get_field(fields, index)->length = hl_cursor_u16(row);
    if (code == NETTRACE_OBJECT && !row->failed)
        read_fields_6(fields, row, depth + 1);
    close_field(fields, index, row);
}

static void read_fields_6(GArray *fields, HlCursor *row, int depth)
{
    for (uint32_t left = hl_cursor_u16(row); left > 0 && !row->failed; left--) {
        HlCursor own = hl_cursor_slice(row, hl_cursor_u16(row));
        read_type_6(fields, nettrace_read_text(&own), &own, depth);
        row->failed |= own.failed;
    }
}
/* NOLINTEND(misc-no-recursion) */

static bool parse_4(NettraceType *type, HlCursor row, uint32_t *key)
{
    *key = hl_cursor_u32(&row);
    type->provider = win_read_text(&row);
    type->id = hl_cursor_u32(&row);
    type->name = win_read_text(&row);
    hl_cursor_u64(&row); /* keywords */
    uint32_t version = hl_cursor_u32(&row);
    type->version = (uint8_t)MIN(version, UINT8_MAX);
    hl_cursor_u32(&row); /* the level */
    if (row.failed)
        return false;
    type->has_short_dates = true;
    read_fields_4(type->fields, &row, 0);
    while (row.left > 0 && !row.failed) {
        uint32_t size = hl_cursor_u32(&row);
        uint8_t tag = hl_cursor_u8(&row);
        HlCursor data = hl_cursor_slice(&row, size);
        if (tag == TAG_OPCODE)
            type->opcode = hl_cursor_u8(&data);
        if (tag == TAG_FIELDS && type->fields->len == 0)
            read_fields_5(type->fields, &data, 0);
    }
    return true;
}

static void read_options(NettraceType *type, HlCursor options)
{
    static const uint8_t sizes[] = {[OPTION_KEYWORDS] = 8, [OPTION_GUID] = 16, [OPTION_LEVEL] = 1};
    while (options.left > 0) {
        uint8_t kind = hl_cursor_u8(&options);
        if (kind == OPTION_VERSION) {
            type->version = hl_cursor_u8(&options);
        } else if (kind == OPTION_OPCODE) {
            type->opcode = hl_cursor_u8(&options);
        } else if (kind == OPTION_MESSAGE || kind == OPTION_DESCRIPTION || kind == OPTION_PAIR) {
            for (int i = 0; i < (kind == OPTION_PAIR ? 2 : 1); i++)
                hl_cursor_take(&options, hl_cursor_varint(&options));
        } else if (kind < G_N_ELEMENTS(sizes) && sizes[kind]) {
            hl_cursor_take(&options, sizes[kind]);
        } else {
            return;
        }
    }
}

/* Early versions of record-trace describe each counted text as one UTF-8 unit. */
static void widen_units(NettraceType *type)
{
    GArray *fields = type->fields;
    for (guint i = 0; i < fields->len; i = get_field(fields, i)->end) {
        if (get_field(fields, i)->code != NETTRACE_UTF8_UNIT)
            continue;
        get_field(fields, i)->code = NETTRACE_ARRAY;
        NettraceField unit = {NULL, NETTRACE_UTF8_UNIT, 0, i + 1};
        g_array_insert_val(fields, i + 1, unit);
        for (guint j = i; j < fields->len; j++)
            get_field(fields, j)->end++;
    }
}

static bool parse_6(NettraceType *type, HlCursor row, uint32_t *key)
{
    *key = (uint32_t)hl_cursor_varint(&row);
    type->provider = nettrace_read_text(&row);
    type->id = (uint32_t)hl_cursor_varint(&row);
    type->name = nettrace_read_text(&row);
    if (row.failed)
        return false;
    read_fields_6(type->fields, &row, 0);
    if (g_str_has_prefix(type->provider, "Universal."))
        widen_units(type);
    if (!row.failed)
        read_options(type, hl_cursor_slice(&row, hl_cursor_u16(&row)));
    return true;
}

NettraceType *nettrace_type_parse(HlCursor row, uint32_t file_version, uint32_t *key)
{
    NettraceType *type = g_new0(NettraceType, 1);
    type->fields = g_array_new(FALSE, FALSE, sizeof(NettraceField));
    g_array_set_clear_func(type->fields, clear_field);
    if (!(file_version < 6 ? parse_4(type, row, key) : parse_6(type, row, key)))
        g_clear_pointer(&type, nettrace_type_free);
    return type;
}

void nettrace_type_free(NettraceType *type)
{
    g_free(type->provider);
    g_free(type->name);
    g_array_unref(type->fields);
    g_free(type);
}
