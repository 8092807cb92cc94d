/* Puts a table's row into words, for a screen reader. */
#include "table/table-private.h"

#include <glib/gi18n-lib.h>

static char *dup_value(const HlTable *table, uint32_t row, uint32_t index)
{
    const HlColumn *column = hl_table_get_column(table, index);
    HlCell cell = hl_table_get_shown_cell(table, row, index);
    if (column->is_hidden || column->type == HL_COLUMN_ACTIVITY || cell.is_blank)
        return NULL;
    if (hl_column_is_text(column))
        return hl_table_dup_text(table, index, cell);
    if (column->type != HL_COLUMN_WEIGHT)
        return g_strdup(hl_table_format_number(table, index, cell, cell.number).text);
    const HlSnapshot *snapshot = hl_table_get_weigher(table, index);
    return g_strdup_printf("%s, %s",
                           hl_format_weight(hl_snapshot_get_unit(snapshot), cell.number).text,
                           hl_format_share(cell.number, hl_snapshot_get_total(snapshot)).text);
}

/* The column that tells a row from the others. */
static uint32_t find_name_column(const HlTable *table, HlOutlineRow place)
{
    if (hl_table_is_tree(table))
        return place.column;
    for (uint32_t i = 0; i < table->columns->len; i++) {
        HlColumnType type = hl_table_get_column(table, i)->type;
        if (type == HL_COLUMN_FUNCTION || type == HL_COLUMN_MARKER)
            return i;
    }
    return 0;
}

void hl_table_describe_row(const HlTable *table, uint32_t row, GStrvBuilder *phrases)
{
    HlOutlineRow place = hl_table_get_outline_row(table, row);
    if (place.flags & HL_ROW_IS_HEADING) {
        g_strv_builder_add(phrases, hl_table_get_section_title(place.table, place.row));
        return;
    }
    uint32_t name_column = find_name_column(table, place);
    g_autofree char *name =
        name_column < table->columns->len ? dup_value(table, row, name_column) : NULL;
    g_strv_builder_add(phrases, name && *name ? name : _("Unnamed"));
    for (uint32_t i = 0; i < table->columns->len; i++) {
        g_autofree char *value = i == name_column ? NULL : dup_value(table, row, i);
        g_autofree char *phrase =
            value && *value ? g_strconcat(hl_table_get_column(table, i)->title, ": ", value, NULL)
                            : NULL;
        if (phrase)
            g_strv_builder_add(phrases, phrase);
    }

    bool is_listed = !table->flame_column;
    if (is_listed && (place.flags & HL_ROW_HAS_CHILDREN))
        g_strv_builder_add(phrases, place.flags & HL_ROW_IS_OPEN ? _("Expanded") : _("Collapsed"));
    g_autofree char *position =
        hl_table_is_tree(table)
            ? g_strdup_printf(_("Level %s"), hl_format_count(place.depth + 1).text)
            : g_strdup_printf(_("Row %s of %s"), hl_format_count(row + 1).text,
                              hl_format_count(table->n_rows).text);
    g_strv_builder_add(phrases, position);
}
