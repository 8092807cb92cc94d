/* The cells that hold all fields of a marker or an event. */
#include "table/table-private.h"

#include <math.h>

static HlMarker *dup_event(const HlTable *table, HlCell cell)
{
    return hl_event_log_dup_marker(hl_profile_get_events(hl_snapshot_get_profile(table->snapshot)),
                                   (HlEventId)cell.number);
}

char *hl_table_dup_fields(const HlTable *table, uint32_t column, HlCell cell)
{
    bool is_event = hl_table_get_column(table, column)->type == HL_COLUMN_EVENT_FIELDS;
    g_autofree HlMarker *event = is_event ? dup_event(table, cell) : NULL;
    return hl_marker_describe_fields(event ? event : hl_table_get_marker(table, cell), " · ");
}

static void print_value(const HlValue *value, GString *out)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (value->type == HL_VALUE_TEXT)
        hl_append_escaped(out, HL_FORMAT_JSON, value->text);
    else if (value->type == HL_VALUE_BOOLEAN)
        g_string_append(out, value->integer ? "true" : "false");
    else if (value->type == HL_VALUE_REAL)
        g_string_append(out, isfinite(value->real)
                                 ? g_ascii_formatd(digits, sizeof digits, "%.15g", value->real)
                                 : "null");
    else
        g_string_append_printf(
            out, value->type == HL_VALUE_SIGNED ? "%" G_GINT64_FORMAT : "%" G_GUINT64_FORMAT,
            value->integer);
}

void hl_table_print_json_fields(const HlTable *table, uint32_t column, HlCell cell, GString *out)
{
    g_autoptr(HlEventReader) reader = NULL;
    const HlMarker *marker = NULL;
    const HlValue *values = NULL;
    uint32_t count = 0;
    if (hl_table_get_column(table, column)->type == HL_COLUMN_EVENT_FIELDS) {
        reader = hl_event_reader_new();
        values = hl_event_reader_read(
            reader, hl_profile_get_events(hl_snapshot_get_profile(table->snapshot)),
            (HlEventId)cell.number, &count);
    } else {
        marker = hl_table_get_marker(table, cell);
        count = marker->n_fields;
    }
    g_string_append_c(out, '{');
    for (uint32_t i = 0; i < count; i++) {
        HlValue value =
            marker ? (HlValue){marker->fields[i].key, marker->fields[i].value} : values[i];
        hl_append_escaped(g_string_append(out, i ? ", " : ""), HL_FORMAT_JSON, value.key);
        print_value(&value, g_string_append(out, ": "));
    }
    g_string_append_c(out, '}');
}
