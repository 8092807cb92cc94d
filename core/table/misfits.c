/* Finds the cells that a plugin has filled in with another type than its column's. */
#include "table/table-private.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/snapshot.h>
#include <math.h>

/* A cell does not say which of its members was set, so zeroes fit everywhere. Text may stand beside
 * a number, as a process's name does beside its id. */
static bool fits(const HlTable *table, HlColumnType type, HlCell cell)
{
    bool has_real = cell.real != 0 && !isnan(cell.real);
    const HlSnapshot *snapshot = table->snapshot;
    switch (type) {
    case HL_COLUMN_TEXT:
        return cell.text || (cell.number == 0 && !has_real);
    case HL_COLUMN_REAL:
        return has_real || (!cell.text && cell.number == 0);
    case HL_COLUMN_FUNCTION:
    case HL_COLUMN_ACTIVITY:
        return snapshot &&
               (cell.number == HL_NONE ||
                (!has_real && cell.number >= 0 &&
                 cell.number < hl_symbols_count_functions(hl_snapshot_get_symbols(snapshot))));
    case HL_COLUMN_MARKER:
    case HL_COLUMN_FIELDS:
        return snapshot && !has_real && cell.number >= 0 &&
               cell.number < hl_profile_count_markers(hl_snapshot_get_profile(snapshot));
    case HL_COLUMN_EVENT_FIELDS:
        return snapshot && !has_real && cell.number >= 0 &&
               cell.number < hl_profile_get_events(hl_snapshot_get_profile(snapshot))->count;
    default:
        return cell.number != 0 || (!cell.text && !has_real);
    }
}

char *hl_table_find_misfit(const HlTable *table, uint32_t limit)
{
    for (uint32_t row = 0; row < MIN(table->n_rows, limit); row++) {
        if (hl_table_get_outline_row(table, row).flags & HL_ROW_IS_HEADING)
            continue;
        for (uint32_t index = 0; index < table->columns->len; index++) {
            const HlColumn *column = hl_table_get_column(table, index);
            HlCell cell = hl_table_get_cell(table, row, index);
            if (!cell.is_blank && column->part == HL_DIFFERENCE_NONE &&
                !fits(table, column->type, cell))
                return g_strdup_printf(
                    _("In row %u, the cell “%s” does not have its column’s type."), row,
                    column->key);
        }
    }
    return NULL;
}
