/* Prints a grid for the page. */
#include "page.h"

#include <math.h>

static void print_text(GString *out, const char *text)
{
    if (text)
        hl_append_escaped(out, HL_FORMAT_JSON, text);
    else
        g_string_append(out, "null");
}

static void print_column(const HlGridColumn *column, GString *out)
{
    print_text(g_string_append(out, "{\"key\":"), column->key);
    print_text(g_string_append(out, ",\"title\":"), column->is_omitted ? NULL : column->title);
    print_text(g_string_append(out, ",\"kind\":"), column->type == HL_COLUMN_FUNCTION ? "function"
                                                   : column->type == HL_COLUMN_WEIGHT ? "weight"
                                                   : column->is_text                  ? "text"
                                                                                      : "number");
    g_string_append_printf(out, ",\"whole\":%" G_GINT64_FORMAT "}", column->whole);
}

static void print_cell(const HlGridColumn *column, const HlGridCell *cell, bool is_terse,
                       GString *out)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE] = "null";
    if (!column->is_text && isfinite(cell->number))
        g_ascii_dtostr(digits, sizeof digits, cell->number);
    if (is_terse && column->is_text) {
        print_text(out, column->type == HL_COLUMN_FUNCTION ? cell->shown : cell->text);
    } else if (is_terse) {
        g_string_append(out, digits);
    } else {
        print_text(g_string_append_c(out, '['), cell->shown);
        g_string_append_c(out, ',');
        if (column->type == HL_COLUMN_FUNCTION && isfinite(cell->number))
            print_text(out, cell->module ? cell->module : "");
        else
            g_string_append(out, digits);
        g_string_append_c(out, ']');
    }
}

void page_print_grid(const HlGrid *grid, bool is_terse, GString *out)
{
    g_string_append_printf(out, "{\"count\":%u,\"columns\":[", grid->n_all_rows);
    for (uint32_t i = 0; i < grid->n_columns; i++)
        print_column(&grid->columns[i], g_string_append(out, i ? "," : ""));
    g_string_append(out, "],\"rows\":[");
    for (uint32_t row = 0; row < grid->n_rows; row++) {
        const HlGridRow *place = &grid->rows[row];
        g_string_append_printf(out, "%s\n[%u,%u,%d", row ? "," : "",
                               is_terse ? place->depth : place->indent, place->column,
                               place->has_children);
        for (uint32_t i = 0; i < grid->n_columns; i++)
            print_cell(&grid->columns[i], hl_grid_get_cell(grid, row, i), is_terse,
                       g_string_append_c(out, ','));
        g_string_append_c(out, ']');
    }
    g_string_append(out, "]}");
}
