/* Makes the part of a view's table that a command or a request asks for. */
#include "table/table-private.h"
#include "view/view-private.h"

#include <glib/gi18n-lib.h>

typedef struct {
    const HlSnapshot *snapshot;
    uint32_t function_column; /* or HL_NONE to keep what does not match too */
    uint32_t total_column;    /* or HL_NONE */
    double least_total;
} Sieve;

static bool keeps_row(const HlTable *table, uint32_t row, const void *data)
{
    const Sieve *sieve = data;
    if (hl_table_get_section_title(table, row))
        return true;
    if (sieve->total_column != HL_NONE &&
        (double)hl_table_get_cell(table, row, sieve->total_column).number < sieve->least_total)
        return false;
    return sieve->function_column == HL_NONE ||
           hl_snapshot_is_match(
               sieve->snapshot,
               (HlFunctionId)hl_table_get_cell(table, row, sieve->function_column).number);
}

static uint32_t find_column(const HlTable *table, const char *key, HlColumnType type)
{
    uint32_t column = hl_table_find_column(table, key);
    return column != HL_NONE && hl_table_get_column(table, column)->type == type ? column : HL_NONE;
}

/* Headings are not printed, so they have no number. */
static uint32_t find_row(const HlTable *table, uint32_t number)
{
    for (uint32_t row = 0; row < table->n_rows; row++) {
        if (!(hl_table_get_outline_row(table, row).flags & HL_ROW_IS_HEADING) && number-- == 0)
            return row;
    }
    return HL_NONE;
}

static HlTable *make_excerpt(HlView *view, HlTable *top, const HlExcerpt *excerpt,
                             GCancellable *cancellable, GError **error)
{
    const HlSnapshot *snapshot = hl_view_get_snapshot(view);
    HlOutlineRules one_level = {view->openings, .depth = 1};
    g_autoptr(HlTable) table = hl_table_arrange(top, &one_level, cancellable);
    Sieve sieve = {snapshot, HL_NONE, HL_NONE,
                   excerpt->min_share * (double)hl_snapshot_get_total(snapshot)};
    if (hl_snapshot_get_query(snapshot)->search && !hl_table_is_tree(table))
        sieve.function_column = find_column(top, "function", HL_COLUMN_FUNCTION);
    if (excerpt->min_share > 0)
        sieve.total_column = find_column(top, "total", HL_COLUMN_WEIGHT);

    HlOutlineRules rules = {view->openings, excerpt->depth, .keeps_data = &sieve};
    if (sieve.function_column != HL_NONE || sieve.total_column != HL_NONE)
        rules.keeps = keeps_row;
    if (excerpt->depth == HL_USUAL_DEPTH)
        rules.depth = excerpt->under->len > 0                   ? 1
                      : top->tree_flags & HL_TREE_PRINTED_WHOLE ? UINT32_MAX
                                                                : 0;
    if (rules.depth > 1) /* what starts open is not much */
        rules.row_limit = excerpt->row_limit;
    if (excerpt->under->len == 0)
        return hl_table_arrange(top, &rules, cancellable);

    for (guint level = 0; level < excerpt->under->len; level++) {
        uint32_t number = g_array_index(excerpt->under, uint32_t, level);
        uint32_t row = find_row(table, number);
        if (row == HL_NONE) {
            g_set_error(error, HL_ERROR, HL_ERROR_USAGE,
                        _("Level %u of the table has no row %u. Both count from 0."), level,
                        number);
            return NULL;
        }
        g_autoptr(HlTable) above = table;
        table = hl_outline_descend(
            above, row, level + 1 < excerpt->under->len ? &one_level : &rules, cancellable);
    }
    return g_steal_pointer(&table);
}

HlTable *hl_view_make_excerpt(HlView *view, const HlExcerpt *excerpt, GCancellable *cancellable,
                              GError **error)
{
    HL_INSIDE(view->component->suspect);
    HlSnapshot *snapshot = hl_view_get_snapshot(view);
    g_autoptr(HlOptions) options = hl_options_copy(view->options);
    if (!hl_snapshot_get_query(snapshot)->search && excerpt->min_share == 0 &&
        excerpt->under->len == 0)
        options->row_limit = excerpt->row_limit;
    g_autoptr(HlTable) top = view->component->view->make_table(snapshot, options, cancellable);
    g_autoptr(HlTable) table = top ? make_excerpt(view, top, excerpt, cancellable, error) : NULL;
    if ((top && !table) || g_cancellable_set_error_if_cancelled(cancellable, error))
        return NULL;
    if (!top)
        g_set_error(error, HL_ERROR, HL_ERROR_PLUGIN, _("The view “%s” made no table."),
                    view->component->id);
    return g_steal_pointer(&table);
}
