/* The columns of a table whose rows are compared with a baseline. */
#include "model/format-private.h"
#include "table/table-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

void hl_table_add_differences(HlTable *table)
{
    static const struct {
        const char *key;
        const char *title;
    } columns[] = {
        [HL_DIFFERENCE_BEFORE] = {"before", N_("Before")},
        [HL_DIFFERENCE_AFTER] = {"after", N_("After")},
        [HL_DIFFERENCE_CHANGE] = {"change", N_("Change")},
        [HL_DIFFERENCE_RELATIVE] = {"relative", N_("Relative")},
        [HL_DIFFERENCE_NOISE] = {"noise", N_("Noise")},
        [HL_DIFFERENCE_SIGNIFICANT] = {"significant", N_("Significant")},
    };
    for (HlDifferencePart part = HL_DIFFERENCE_BEFORE; part <= HL_DIFFERENCE_SIGNIFICANT; part++) {
        hl_table_add_column(table, columns[part].key, _(columns[part].title),
                            part == HL_DIFFERENCE_RELATIVE ? HL_COLUMN_REAL : HL_COLUMN_AMOUNT);
        g_array_index(table->columns, HlColumn, table->columns->len - 1).part = part;
    }
}

bool hl_table_get_difference(const HlTable *table, uint32_t row, HlDifference *difference)
{
    HlOutlineRow place = hl_table_get_outline_row(table, row);
    const HlTable *owner = place.table;
    return owner->source.get_difference &&
           owner->source.get_difference(
               owner->data, owner->order ? owner->order[place.row] : place.row, difference);
}

HlCell hl_table_get_difference_cell(const HlTable *table, uint32_t row, HlDifferencePart part)
{
    HlDifference found;
    HlCell cell = {sizeof cell, .is_blank = !hl_table_get_difference(table, row, &found)};
    if (cell.is_blank)
        return cell;
    int64_t change = found.after - found.before;
    const int64_t numbers[] = {[HL_DIFFERENCE_BEFORE] = found.before,
                               [HL_DIFFERENCE_AFTER] = found.after,
                               [HL_DIFFERENCE_CHANGE] = change,
                               [HL_DIFFERENCE_NOISE] = found.noise,
                               [HL_DIFFERENCE_SIGNIFICANT] = found.is_significant};
    cell.number = numbers[part];
    if (part == HL_DIFFERENCE_RELATIVE && change != 0)
        cell.real = found.before > 0 ? (double)change / (double)found.before : INFINITY;
    return cell;
}

HlLabel hl_table_format_difference(const HlTable *table, HlDifferencePart part, HlCell cell)
{
    /* All these columns have one scale. */
    int64_t usual = MAX(hl_snapshot_get_total(table->snapshot), 1);
    HlUnit unit = hl_snapshot_get_unit(table->snapshot);
    HlLabel label = {""};
    if (part == HL_DIFFERENCE_CHANGE)
        return hl_format_change(unit, cell.number, usual);
    if (part == HL_DIFFERENCE_RELATIVE)
        return hl_format_relative(cell.real);
    if (part == HL_DIFFERENCE_SIGNIFICANT)
        g_strlcpy(label.text, cell.number ? _("yes") : _("no"), sizeof label.text);
    else
        g_snprintf(label.text, sizeof label.text, "%s%.70s", part == HL_DIFFERENCE_NOISE ? "±" : "",
                   hl_format_weight_in_column(unit, cell.number, usual).text);
    return label;
}
