/* Copies a table's cells out, each with its value and with the words that print.c would give it. */
#include "table/table-private.h"

#include <hotloupe-host/grid.h>
#include <math.h>

static const char *keep(HlGrid *grid, const char *text)
{
    return text ? g_string_chunk_insert_const(grid->texts, text) : NULL;
}

static HlGridColumn copy_column(HlGrid *grid, const HlTable *table, uint32_t index)
{
    const HlColumn *column = hl_table_get_column(table, index);
    const HlSnapshot *weigher = hl_table_get_weigher(table, index);
    return (HlGridColumn){keep(grid, column->key),
                          keep(grid, column->title),
                          column->part == HL_DIFFERENCE_SIGNIFICANT ? HL_COLUMN_BOOLEAN
                                                                    : column->type,
                          hl_column_is_text(column),
                          column->is_omitted,
                          weigher ? hl_snapshot_get_unit(weigher) : HL_UNIT_COUNT,
                          weigher ? hl_snapshot_get_total(weigher) : 0};
}

static HlGridCell copy_cell(HlGrid *grid, const HlTable *table, uint32_t row, uint32_t index,
                            const int64_t *largest)
{
    const HlColumn *column = hl_table_get_column(table, index);
    HlCell cell = hl_table_get_cell(table, row, index);
    HlCell shown = hl_table_get_shown_cell(table, row, index);
    HlGridCell copy = {.number = NAN};
    if (hl_column_is_text(column)) {
        g_autofree char *words = hl_table_dup_text(table, index, shown);
        g_autofree char *text = hl_table_dup_text(table, index, cell);
        copy.shown = keep(grid, words);
        copy.text = keep(grid, text);
    } else if (!cell.is_blank) {
        copy.number = column->type == HL_COLUMN_REAL       ? cell.real
                      : column->type == HL_COLUMN_UNSIGNED ? (double)(uint64_t)cell.number
                                                           : (double)cell.number;
        if (!shown.is_blank)
            copy.shown = keep(grid, hl_table_format_in_column(table, index, shown, largest).text);
    }
    if (column->type == HL_COLUMN_FUNCTION && !cell.is_blank && cell.number != HL_NONE) {
        copy.number = (double)cell.number;
        copy.module =
            keep(grid, hl_snapshot_get_module_name(table->snapshot, (HlFunctionId)cell.number));
    }
    return copy;
}

HlGrid *hl_grid_new(const HlTable *table, uint32_t limit)
{
    HlGrid *grid = g_new0(HlGrid, 1);
    grid->texts = g_string_chunk_new(1 << 16);
    grid->is_tree = hl_table_is_tree(table);
    grid->n_all_rows = hl_table_count_rows(table);
    grid->columns = g_new0(HlGridColumn, table->columns->len + 1);
    g_autofree uint32_t *origins = g_new0(uint32_t, table->columns->len + 1);
    g_autofree int64_t *largest = g_new0(int64_t, table->columns->len + 1);
    for (uint32_t i = 0; i < table->columns->len; i++) {
        HlColumnType type = hl_table_get_column(table, i)->type;
        if (type == HL_COLUMN_ACTIVITY)
            continue;
        largest[i] = type == HL_COLUMN_WEIGHT ? hl_table_find_largest(table, i) : 0;
        origins[grid->n_columns] = i;
        grid->columns[grid->n_columns++] = copy_column(grid, table, i);
    }
    limit = MIN(limit, grid->n_all_rows);
    grid->rows = g_new0(HlGridRow, limit);
    grid->cells = g_new(HlGridCell, (size_t)limit * grid->n_columns);
    for (uint32_t row = 0; grid->n_rows < limit; row++) {
        HlOutlineRow place = hl_table_get_outline_row(table, row);
        if (place.flags & HL_ROW_IS_HEADING)
            continue;
        HlGridRow *copy = &grid->rows[grid->n_rows];
        *copy = (HlGridRow){place.depth, 0, place.indent, place.flags & HL_ROW_HAS_CHILDREN};
        for (uint32_t i = 0; i < grid->n_columns; i++) {
            *hl_grid_get_cell(grid, grid->n_rows, i) =
                copy_cell(grid, table, row, origins[i], largest);
            copy->column = origins[i] == place.column ? i : copy->column;
        }
        grid->n_rows++;
    }
    return grid;
}

void hl_grid_free(HlGrid *grid)
{
    g_string_chunk_free(grid->texts);
    g_free(grid->columns);
    g_free(grid->rows);
    g_free(grid->cells);
    g_free(grid);
}

uint32_t hl_grid_find_column(const HlGrid *grid, const char *key)
{
    for (uint32_t i = 0; i < grid->n_columns; i++) {
        if (g_str_equal(grid->columns[i].key, key))
            return i;
    }
    return HL_NONE;
}
