/* The source view as a table: one row for each line. */
#include "view.h"

#include <glib/gi18n-lib.h>

enum {
    FILE_NAME,
    LINE,
    SELF,
    TOTAL,
    CONSTRUCT,
    CONSTRUCT_TOTAL,
    TEXT,
    WARNING,
    N_COLUMNS,
};

typedef struct {
    Listing *listing;
    GPtrArray *texts;    /* for each line, or NULL */
    GPtrArray *warnings; /* for each part, or NULL */
} Rows;

static char *dup_text(const Listing *listing, const Line *line)
{
    const Text *text = listing_get_part(listing, line->part)->text;
    size_t length = 0;
    const char *bytes = text ? text_get_line(text, line->number, &length) : NULL;
    return bytes ? g_utf8_make_valid(bytes, (gssize)length) : NULL;
}

static void get_cell(void *data, uint32_t row, uint32_t column, HlCell *cell)
{
    static const char *const kinds[] = {
        [CONSTRUCT_LOOP] = "loop", [CONSTRUCT_BRANCH] = "branch", [CONSTRUCT_CASE] = "case"};
    const Rows *rows = data;
    const Line *line = listing_get_line(rows->listing, row);
    if (column >= N_COLUMNS)
        cell->number = rows->listing->sides->metrics[1 + column - N_COLUMNS].costs[row].self;
    else if (column == FILE_NAME)
        cell->text = listing_get_part(rows->listing, line->part)->recorded;
    else if (column == LINE)
        cell->number = line->number;
    else if (column == SELF || column == TOTAL)
        cell->number = column == SELF ? line->cost.self : line->cost.total;
    else if (column == TEXT)
        cell->text = rows->texts->pdata[row];
    else if (column == WARNING)
        cell->text =
            row == 0 || line[-1].part != line->part ? rows->warnings->pdata[line->part] : NULL;
    else if (line->bracket == HL_NONE)
        cell->is_blank = true;
    else if (column == CONSTRUCT)
        cell->text = kinds[listing_get_bracket(rows->listing, line->bracket)->construct.kind];
    else
        cell->number = listing_get_bracket(rows->listing, line->bracket)->total;
}

static int64_t weigh(void *data, uint32_t row, uint32_t column, const HlSnapshot *snapshot)
{
    return side_metrics_weigh(((Rows *)data)->listing->sides, row, snapshot);
}

static void rows_free(void *data)
{
    Rows *rows = data;
    listing_unref(rows->listing);
    g_ptr_array_unref(rows->texts);
    g_ptr_array_unref(rows->warnings);
    g_free(rows);
}

HlTable *source_make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    static const HlRowSource source = {sizeof source, get_cell, NULL, rows_free, .weigh = weigh};
    ListingUse use =
        hl_options_get_switch(options, "whole-file") ? LISTING_FOR_FILE : LISTING_FOR_FUNCTION;
    Listing *listing = listing_new(snapshot, options, use, NULL, cancellable);
    if (!listing)
        return NULL;
    Rows *rows = g_new(Rows, 1);
    *rows = (Rows){listing, g_ptr_array_new_with_free_func(g_free),
                   g_ptr_array_new_with_free_func(g_free)};
    for (uint32_t i = 0; i < listing->lines->len; i++)
        g_ptr_array_add(rows->texts, dup_text(listing, listing_get_line(listing, i)));
    for (uint32_t i = 0; i < listing->parts->len; i++)
        g_ptr_array_add(rows->warnings, part_dup_warning(listing_get_part(listing, i)));
    HlTable *table = hl_table_new_lazy(snapshot, listing->lines->len, &source, rows);
    hl_table_add_column(table, "file", _("File"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "line", _("Line"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "self", _("Self"), HL_COLUMN_WEIGHT);
    hl_table_add_column(table, "total", _("Total"), HL_COLUMN_WEIGHT);
    hl_table_add_column(table, "construct", _("Starts"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "construct_total", _("Its Total"), HL_COLUMN_WEIGHT);
    hl_table_add_column(table, "text", _("Text"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "warning", _("Warning"), HL_COLUMN_TEXT);
    side_metrics_add_self_columns(listing->sides, table);
    side_metrics_add_columns(table, options, "total");
    if (!listing_has_place(listing)) {
        const char *title = NULL;
        const char *advice = NULL;
        listing_explain(listing, &title, &advice);
        hl_table_set_empty_message(table, title, advice);
    }
    return table;
}
