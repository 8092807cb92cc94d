/* See tracepoints.h. trace-cmd.dat(5) describes the data. A layout reads:
 *
 *     name: sched_process_exec
 *     ID: 311
 *     format:
 *         field:__data_loc char[] filename;  offset:8;   size:4;  signed:0;
 *         field:pid_t pid;                   offset:12;  size:4;  signed:1;
 */
#include "tracepoints.h"

#include "recording.h"
#include <hotloupe/keyed-table.h>

#define MAGIC "\x17\x08\x44tracing"

enum {
    MAX_LAYOUT_BYTES = 64 << 10,
    MAX_FIELDS = 64,
    MAX_TEXT_BYTES = 4096,
    MAX_SPELLED_BYTES = 64, /* of an array that is no text */
};

typedef enum {
    AS_UNSIGNED,
    AS_SIGNED,
    AS_POINTER,
    AS_TEXT,
    AS_BYTES,
} Spelling;

typedef enum {
    IN_PLACE,
    FROM_START, /* the field holds a 16-bit offset and length: __data_loc */
    FROM_FIELD, /* likewise, but counted from the field's end: __rel_loc */
} Placement;

typedef struct {
    char *name;
    uint64_t offset;
    uint64_t size;  /* 0 for an array that takes the rest */
    uint64_t count; /* of the integers that share the size */
    Spelling spelling;
    Placement placement;
} Field;

typedef struct {
    HlRowKey id;
    char *name;
    GArray *fields;
} Layout;

struct PerfTracepoints {
    GHashTable *layouts;
};

static void layout_clear(void *data)
{
    Layout *layout = data;
    for (guint i = 0; i < layout->fields->len; i++)
        g_free(g_array_index(layout->fields, Field, i).name);
    g_array_unref(layout->fields);
    g_free(layout->name);
}

PerfTracepoints *perf_tracepoints_new(void)
{
    PerfTracepoints *tracepoints = g_new0(PerfTracepoints, 1);
    tracepoints->layouts = hl_keyed_table_new(layout_clear);
    return tracepoints;
}

void perf_tracepoints_free(PerfTracepoints *tracepoints)
{
    g_hash_table_unref(tracepoints->layouts);
    g_free(tracepoints);
}

/* --- Layouts --- */

/* The number after `label`, or 0. */
static uint64_t find_number(const char *text, const char *label)
{
    const char *at = strstr(text, label);
    return at ? g_ascii_strtoull(at + strlen(label), NULL, 10) : 0;
}

static bool is_integer_size(uint64_t size)
{
    return size == 1 || size == 2 || size == 4 || size == 8;
}

static Spelling choose_spelling(const Field *field, const char *declaration, bool is_signed)
{
    bool is_array = strchr(declaration, '[');
    bool is_pointer = strchr(declaration, '*');
    if (is_array && !is_pointer && strstr(declaration, "char") && !strstr(declaration, "unsigned"))
        return AS_TEXT;
    if (field->placement != IN_PLACE || field->count == 0 || field->size > MAX_SPELLED_BYTES ||
        field->size % field->count != 0 || !is_integer_size(field->size / field->count))
        return AS_BYTES;
    return is_pointer ? AS_POINTER : is_signed ? AS_SIGNED : AS_UNSIGNED;
}

static void add_field(Layout *layout, char *line)
{
    char *declaration = g_strchug(line);
    char *numbers = strchr(declaration, ';');
    if (!g_str_has_prefix(declaration, "field:") || !numbers)
        return;
    declaration += strlen("field:");
    *numbers++ = '\0';

    Field field = {.offset = find_number(numbers, "offset:"),
                   .size = find_number(numbers, "size:")};
    field.placement = g_str_has_prefix(declaration, "__data_loc")  ? FROM_START
                      : g_str_has_prefix(declaration, "__rel_loc") ? FROM_FIELD
                                                                   : IN_PLACE;
    field.count = strchr(declaration, '[') ? find_number(declaration, "[") : 1;
    field.spelling = choose_spelling(&field, declaration, find_number(numbers, "signed:") != 0);

    /* The name is the last word before any bounds, which can hold spaces themselves. */
    char *bounds = g_str_has_suffix(declaration, "]") ? strchr(declaration, '[') : NULL;
    if (bounds)
        *bounds = '\0';
    const char *name = strrchr(declaration, ' ');
    if (name && !g_str_has_prefix(name, " common_")) {
        field.name = g_strdup(name + 1);
        g_array_append_val(layout->fields, field);
    }
}

static void add_layout(PerfTracepoints *tracepoints, const char *system, HlCursor bytes)
{
    bytes.left = MIN(bytes.left, MAX_LAYOUT_BYTES);
    g_autofree char *text = perf_dup_text(bytes);
    if (!g_str_has_prefix(text, "name: "))
        return;
    Layout *layout = hl_keyed_table_ensure(tracepoints->layouts,
                                           HL_ROW_KEY(find_number(text, "\nID: ")), sizeof *layout);
    if (layout->name)
        return;
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    layout->name = g_strdup_printf("%.255s:%s", system, lines[0] + strlen("name: "));
    layout->fields = g_array_new(FALSE, FALSE, sizeof(Field));
    for (char **line = lines + 1; *line && layout->fields->len < MAX_FIELDS; line++)
        add_field(layout, *line);
}

static void read_system(PerfTracepoints *tracepoints, const char *system, HlCursor *data)
{
    for (uint32_t count = hl_cursor_u32(data); count > 0 && !data->failed; count--)
        add_layout(tracepoints, system, hl_cursor_slice(data, hl_cursor_u64(data)));
}

void perf_tracepoints_read(PerfTracepoints *tracepoints, HlCursor data)
{
    const uint8_t *magic = hl_cursor_take(&data, strlen(MAGIC));
    if (!magic || memcmp(magic, MAGIC, strlen(MAGIC)) != 0)
        return;
    hl_cursor_string(&data); /* the version */
    data.big_endian = hl_cursor_u8(&data) != 0;
    hl_cursor_u8(&data);  /* the size of a long */
    hl_cursor_u32(&data); /* and of a page */
    for (int i = 0; i < 2; i++) {
        hl_cursor_string(&data); /* "header_page", then "header_event" */
        hl_cursor_take(&data, hl_cursor_u64(&data));
    }
    read_system(tracepoints, "ftrace", &data);
    for (uint32_t count = hl_cursor_u32(&data); count > 0 && !data.failed; count--)
        read_system(tracepoints, hl_cursor_string(&data), &data);
}

const char *perf_tracepoints_get_name(const PerfTracepoints *tracepoints, uint64_t id)
{
    const Layout *layout = hl_keyed_table_find(tracepoints->layouts, HL_ROW_KEY(id));
    return layout ? layout->name : NULL;
}

/* --- Markers --- */

/* The cursor has failed if they are not all in `raw`. */
static HlCursor find_bytes(const Field *field, HlCursor raw)
{
    HlCursor rest = raw;
    hl_cursor_take(&rest, field->offset);
    HlCursor bytes = hl_cursor_slice(&rest, field->size > 0 ? field->size : rest.left);
    if (field->placement == IN_PLACE)
        return bytes;
    uint32_t place = hl_cursor_u32(&bytes);
    HlCursor origin = field->placement == FROM_START ? raw : rest;
    origin.failed |= bytes.failed;
    hl_cursor_take(&origin, place & UINT16_MAX);
    return hl_cursor_slice(&origin, place >> 16);
}

static uint64_t read_integer(HlCursor bytes, bool is_signed)
{
    size_t size = bytes.left;
    uint64_t value = size == 1   ? hl_cursor_u8(&bytes)
                     : size == 2 ? hl_cursor_u16(&bytes)
                     : size == 4 ? hl_cursor_u32(&bytes)
                                 : hl_cursor_u64(&bytes);
    uint64_t sign = is_signed && size > 0 && size < 8 ? UINT64_C(1) << (8 * size - 1) : 0;
    return (value ^ sign) - sign;
}

int64_t perf_tracepoints_read_integer(const PerfTracepoints *tracepoints, uint64_t id, HlCursor raw,
                                      const char *name)
{
    const Layout *layout = hl_keyed_table_find(tracepoints->layouts, HL_ROW_KEY(id));
    for (guint i = 0; layout && i < layout->fields->len; i++) {
        const Field *field = &g_array_index(layout->fields, Field, i);
        if (g_str_equal(field->name, name))
            return (int64_t)read_integer(find_bytes(field, raw), field->spelling == AS_SIGNED);
    }
    return 0;
}

static char *spell_bytes(HlCursor bytes)
{
    GString *hex = g_string_new(NULL);
    for (size_t i = 0; i < MIN(bytes.left, MAX_SPELLED_BYTES); i++)
        g_string_append_printf(hex, "%02x", bytes.at[i]);
    if (bytes.left > MAX_SPELLED_BYTES)
        g_string_append(hex, "…");
    return g_string_free(hex, FALSE);
}

static char *spell_integers(const Field *field, HlCursor bytes)
{
    GString *text = g_string_new(NULL);
    while (bytes.left > 0) {
        HlCursor one = hl_cursor_slice(&bytes, field->size / field->count);
        uint64_t value = read_integer(one, field->spelling == AS_SIGNED);
        if (field->spelling == AS_POINTER)
            g_string_append_printf(text, "0x%" G_GINT64_MODIFIER "x", value);
        else if (field->spelling == AS_SIGNED)
            g_string_append_printf(text, "%" G_GINT64_FORMAT, (int64_t)value);
        else
            g_string_append_printf(text, "%" G_GUINT64_FORMAT, value);
        g_string_append(text, bytes.left > 0 ? ", " : "");
    }
    return g_string_free(text, FALSE);
}

static char *spell_value(const Field *field, HlCursor bytes)
{
    if (field->spelling == AS_TEXT)
        return perf_dup_text(hl_cursor_slice(&bytes, MIN(bytes.left, MAX_TEXT_BYTES)));
    return field->spelling == AS_BYTES ? spell_bytes(bytes) : spell_integers(field, bytes);
}

void perf_tracepoints_add_marker(const PerfTracepoints *tracepoints, uint64_t id, HlCursor raw,
                                 HlMarker marker, HlBuilder *builder)
{
    const Layout *layout = hl_keyed_table_find(tracepoints->layouts, HL_ROW_KEY(id));
    HlField fields[MAX_FIELDS];
    HlFieldNumber numbers[MAX_FIELDS];
    uint32_t count = 0;
    for (guint i = 0; layout && i < layout->fields->len; i++) {
        const Field *field = &g_array_index(layout->fields, Field, i);
        HlCursor bytes = find_bytes(field, raw);
        if (bytes.failed)
            continue;
        bool is_signed = field->spelling == AS_SIGNED;
        uint64_t bits = read_integer(bytes, is_signed);
        numbers[count] =
            (HlFieldNumber){field->spelling <= AS_SIGNED && field->count == 1, HL_UNIT_COUNT,
                            is_signed ? (double)(int64_t)bits : (double)bits};
        fields[count++] = (HlField){field->name, spell_value(field, bytes)};
    }
    marker.numbers = numbers;
    marker.fields = fields;
    marker.n_fields = count;
    hl_builder_add_marker(builder, &marker);
    for (uint32_t i = 0; i < count; i++)
        g_free((char *)fields[i].value);
}
