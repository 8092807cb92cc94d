/* See tracelogging.h. A schema lists its fields, each struct before its members. */
#include "tracelogging.h"

enum {
    MAX_NESTING = 16
};

typedef struct {
    const char *name;
    uint8_t type;
    uint8_t shape;
    uint8_t format; /* of a struct: how many members it has */
    uint16_t count; /* of a fixed array */
} Field;

static void skip_tags(HlCursor *schema)
{
    while (hl_cursor_u8(schema) & ETL_FIELD_CONTINUES)
        continue;
}

const char *etl_tracelogging_read_name(HlCursor *schema)
{
    hl_cursor_u16(schema); /* its size */
    skip_tags(schema);
    const char *name = hl_cursor_string(schema);
    return schema->failed ? NULL : name;
}

static Field read_field(HlCursor *schema)
{
    Field field = {hl_cursor_string(schema)};
    uint8_t type = hl_cursor_u8(schema);
    uint8_t format = type & ETL_FIELD_CONTINUES ? hl_cursor_u8(schema) : 0;
    if (format & ETL_FIELD_CONTINUES)
        skip_tags(schema);
    field.type = type & ETL_FIELD_TYPE_MASK;
    field.shape = type & ETL_FIELD_SHAPE_MASK;
    field.format = format & ~ETL_FIELD_CONTINUES;
    if (field.shape == ETL_FIELD_FIXED_ARRAY) {
        field.count = hl_cursor_u16(schema);
    } else if (field.shape == ETL_FIELD_CUSTOM) {
        hl_cursor_take(schema, hl_cursor_u16(schema));
        field = (Field){field.name, ETL_FIELD_BINARY};
    }
    return field;
}

static EtlLook find_look(uint8_t format)
{
    static const EtlLook looks[] = {
        [2] = ETL_LOOK_CHARACTER, [3] = ETL_LOOK_BOOLEAN, [4] = ETL_LOOK_HEX,
        [7] = ETL_LOOK_PORT,      [8] = ETL_LOOK_IPV4,    [9] = ETL_LOOK_IPV6,
        [10] = ETL_LOOK_SOCKET,   [14] = ETL_LOOK_HEX, /* an NTSTATUS */
        [15] = ETL_LOOK_HEX,                           /* an HRESULT */
        [37] = ETL_LOOK_HEX,                           /* an address of code */
    };
    return format < G_N_ELEMENTS(looks) ? looks[format] : ETL_LOOK_PLAIN;
}

static void append_shape(GString *layout, const Field *field)
{
    if (field->shape == ETL_FIELD_FIXED_ARRAY)
        g_string_append_printf(layout, "[%u]", field->count);
    else if (field->shape == ETL_FIELD_COUNTED_ARRAY)
        g_string_append(layout, "[#]");
}

/* A struct that is cut short stays open, which ends the layout before it. */
char *etl_tracelogging_dup_layout(HlCursor schema)
{
    GString *layout = g_string_new(NULL);
    Field structs[MAX_NESTING]; /* each `format` counts the members that are still to come */
    for (int depth = 0; schema.left > 0;) {
        Field field = read_field(&schema);
        if (schema.failed || (field.type == ETL_FIELD_STRUCT && depth == MAX_NESTING))
            break;
        etl_begin_field(layout, field.name);
        if (depth > 0)
            structs[depth - 1].format--;
        if (field.type == ETL_FIELD_STRUCT) {
            g_string_append_c(layout, '{');
            structs[depth++] = field;
        } else {
            etl_append_type(layout, field.type, find_look(field.format),
                            field.type == ETL_FIELD_BINARY ? "#" : NULL);
            append_shape(layout, &field);
        }
        while (depth > 0 && structs[depth - 1].format == 0)
            append_shape(g_string_append_c(layout, '}'), &structs[--depth]);
    }
    return g_string_free(layout, FALSE);
}
