/* See layouts.h. */
#include "layouts.h"

static const char *name_code(const NettraceType *type, uint32_t code)
{
    static const char *const names[] = {
        [NETTRACE_BOOLEAN_32] = "bool32",
        [NETTRACE_UTF16_UNIT] = "wchar",
        [NETTRACE_INT8] = "i8",
        "u8",
        "i16",
        "u16",
        "i32",
        "u32",
        "i64",
        [NETTRACE_UINT64] = "u64",
        [NETTRACE_FLOAT] = "f32",
        [NETTRACE_DOUBLE] = "f64",
        [NETTRACE_GUID] = "guid",
        [NETTRACE_UTF16_TEXT] = "wstr",
        [NETTRACE_VARINT] = "varint",
        [NETTRACE_VARUINT] = "varuint",
        [NETTRACE_UTF8_UNIT] = "char",
        [NETTRACE_BOOLEAN_8] = "bool8",
    };
    if (code == NETTRACE_DATE)
        return type->has_short_dates ? "filetime" : "systemtime";
    return code < G_N_ELEMENTS(names) && names[code] ? names[code] : "unknown";
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than a type's fields may nest. */
static void append_type(GString *layout, const NettraceType *type, uint32_t index)
{
    const NettraceField *fields = (const void *)type->fields->data;
    const NettraceField *field = &fields[index];
    if (field->code == NETTRACE_OBJECT) {
        g_string_append_c(layout, '{');
        for (uint32_t i = index + 1; i < field->end; i = fields[i].end) {
            hl_layout_append_name(g_string_append_c(layout, ' '), fields[i].name);
            append_type(g_string_append_c(layout, ':'), type, i);
        }
        g_string_append_c(layout, '}');
    } else if (field->end > index + 1) {
        append_type(layout, type, index + 1);
        if (field->code == NETTRACE_FIXED_ARRAY)
            g_string_append_printf(layout, "[%u]", field->length);
        else
            g_string_append(layout, field->code == NETTRACE_ARRAY            ? "[#]"
                                    : field->code == NETTRACE_RELATIVE_ARRAY ? "[@]"
                                                                             : "[@@]");
    } else {
        g_string_append(layout, name_code(type, field->code));
    }
}

static void append_fields(GString *layout, const NettraceType *type, const char *prefix,
                          uint32_t first, uint32_t end)
{
    const NettraceField *fields = (const void *)type->fields->data;
    for (uint32_t i = first; i < end; i = fields[i].end) {
        g_autofree char *key =
            g_strconcat(prefix, *prefix && *fields[i].name ? "." : "", fields[i].name, NULL);
        if (fields[i].code == NETTRACE_OBJECT) {
            append_fields(layout, type, key, i + 1, fields[i].end);
        } else {
            hl_layout_append_name(g_string_append_c(layout, ' '), key);
            append_type(g_string_append_c(layout, ':'), type, i);
        }
    }
}
/* NOLINTEND(misc-no-recursion) */

char *nettrace_type_dup_layout(const NettraceType *type)
{
    GString *layout = g_string_new(NULL);
    append_fields(layout, type, "", 0, type->fields->len);
    return g_string_free(layout, FALSE);
}

const char *nettrace_get_text(const HlEventReader *values, const char *key)
{
    const HlValue *value = hl_event_reader_find(values, key);
    return value ? value->text : "";
}

uint64_t nettrace_get_number(const HlEventReader *values, const char *key)
{
    const HlValue *value = hl_event_reader_find(values, key);
    return value ? (uint64_t)value->integer : 0;
}
