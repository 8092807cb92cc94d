/* See summary.h. */
#include "base/base.h"
#include "base/crash.h"
#include "symbols/symbols-private.h"

#include <hotloupe/summary.h>

struct HlSummary {
    const HlSnapshot *snapshot;
    GPtrArray *items;
};

static void item_free(void *data)
{
    HlSummaryItem *item = data;
    g_free((char *)item->kind);
    g_free((char *)item->message);
    g_free((char *)item->file);
    g_free((char *)item->figure);
    if (item->request)
        g_free((char *)item->request->text);
    g_free((HlRequest *)item->request);
    g_free(item);
}

void hl_summary_add(HlSummary *summary, const HlSummaryItem *item)
{
    HlSummaryItem copy;
    hl_struct_copy(&copy, sizeof copy, item);
    g_return_if_fail(copy.kind && copy.message);
    g_return_if_fail(copy.function == HL_NONE ||
                     copy.function <
                         hl_symbols_count_functions(hl_snapshot_get_symbols(summary->snapshot)));
    g_return_if_fail(copy.thread == HL_NONE ||
                     copy.thread <
                         hl_profile_count_threads(hl_snapshot_get_profile(summary->snapshot)));
    copy.kind = g_utf8_make_valid(copy.kind, -1);
    copy.message = g_utf8_make_valid(copy.message, -1);
    copy.file = g_strdup(copy.file);
    copy.figure = copy.figure ? g_utf8_make_valid(copy.figure, -1) : NULL;
    if (copy.request) {
        HlRequest *request = g_new(HlRequest, 1);
        hl_struct_copy(request, sizeof *request, copy.request);
        request->text = g_strdup(request->text);
        copy.request = request;
    }
    g_ptr_array_add(summary->items, g_memdup2(&copy, sizeof copy));
}

/* Of equals, one that offers a next step comes first. */
static int compare_items(const void *left, const void *right)
{
    const HlSummaryItem *a = *(const HlSummaryItem *const *)left;
    const HlSummaryItem *b = *(const HlSummaryItem *const *)right;
    return a->total != b->total ? HL_COMPARE(b->total, a->total) : !!b->request - !!a->request;
}

GPtrArray *hl_snapshot_summarize(HlSnapshot *snapshot, GCancellable *cancellable)
{
    HlSummary summary = {snapshot, g_ptr_array_new_with_free_func(item_free)};
    const HlRegistry *registry =
        hl_symbols_get_symbolizer(hl_snapshot_get_symbols(snapshot))->registry;
    const GPtrArray *components = hl_registry_get_components(registry, HL_COMPONENT_SUMMARIZER);
    for (guint i = 0; i < components->len && !g_cancellable_is_cancelled(cancellable); i++) {
        const HlComponent *component = components->pdata[i];
        HL_INSIDE(component->suspect);
        component->summarizer->summarize(snapshot, &summary, cancellable);
    }
    g_ptr_array_sort(summary.items, compare_items);
    g_ptr_array_set_size(summary.items, (int)MIN(summary.items->len, HL_MAX_SUMMARY_ITEMS));
    return summary.items;
}
