/* Has a view make its table, and puts the rows in the user's order. */
#include "table/table-private.h"
#include "view/view-private.h"

HlTableWork *hl_table_work_new(HlView *view)
{
    HlTableWork work = {
        .type = view->component->view,
        .suspect = view->component->suspect,
        .snapshot = hl_snapshot_ref(hl_view_get_snapshot(view)),
        .options = hl_options_ref(view->options),
        .sort_key = g_strdup(view->sort_key),
        .sort_reversed = view->sort_reversed,
        .openings = hl_openings_copy(view->openings),
    };
    return g_memdup2(&work, sizeof work);
}

void hl_table_work_run(void *data, GCancellable *cancellable)
{
    HlTableWork *work = data;
    HL_INSIDE(work->suspect);
    if (work->progress)
        hl_table_progress_attach(work->progress, cancellable);
    g_autoptr(HlTable) made =
        work->type->make_table && !work->previous
            ? work->type->make_table(work->snapshot, work->options, cancellable)
            : NULL;
    if (!made && !work->previous)
        return;
    g_autoptr(HlChains) chains =
        work->has_chains ? hl_chains_new(work->snapshot, work->options) : NULL;
    HlOutlineRules rules = {work->openings,      work->depth,  work->sort_key,
                            work->sort_reversed, work->flames, .chains = chains};
    if (work->depth == HL_USUAL_DEPTH)
        rules.depth = made && (made->tree_flags & HL_TREE_PRINTED_WHOLE) ? UINT32_MAX : 0;
    HlTable *table = work->table = made ? hl_table_arrange(made, &rules, cancellable)
                                        : hl_outline_rearrange(work->previous, &rules, cancellable);
    work->largest = g_new0(int64_t, table->columns->len + 1);
    if (table->flame_column && work->flames.zoom)
        work->boxes = hl_table_flames_lay_out(table, &work->flames, &work->window);
    for (uint32_t i = 0; i < table->columns->len && !work->boxes; i++) {
        if (!hl_column_is_text(hl_table_get_column(table, i)))
            work->largest[i] = hl_table_find_largest(table, i);
    }
}

void hl_table_work_free(void *data)
{
    HlTableWork *work = data;
    g_clear_pointer(&work->table, hl_table_unref);
    g_clear_pointer(&work->previous, hl_table_unref);
    g_clear_pointer(&work->flames.zoom, g_array_unref);
    g_clear_pointer(&work->boxes, g_array_unref);
    g_hash_table_unref(work->openings);
    hl_options_unref(work->options);
    hl_snapshot_unref(work->snapshot);
    g_clear_pointer(&work->progress, g_atomic_rc_box_release);
    g_free(work->largest);
    g_free(work->sort_key);
    g_free(work);
}

HlTable *hl_view_make_table(HlView *view)
{
    return hl_view_make_table_to_depth(view, 0);
}

HlTable *hl_view_make_table_to_depth(HlView *view, uint32_t depth)
{
    HlTableWork *work = hl_table_work_new(view);
    work->depth = depth;
    hl_table_work_run(work, NULL);
    HlTable *table = g_steal_pointer(&work->table);
    hl_table_work_free(work);
    return table;
}
