/* See answer.h. */
#include "analysis/answer.h"

#include "compare/sides.h"
#include "query/filter.h"
#include "query/matching.h"
#include "query/own-lines.h"
#include "query/pattern.h"
#include "symbols/symbols-private.h"

#include <hotloupe/parallel.h>

static HlSymbols *dup_marked_symbols(const HlQuery *query, GError **error)
{
    g_autoptr(HlSymbols) symbols = hl_symbols_dup_latest(query->symbols);
    if (query->marks->len == 0)
        return g_steal_pointer(&symbols);
    g_autofree uint8_t *categories = g_new0(uint8_t, hl_symbols_count_functions(symbols) + 1);
    for (guint i = 0; i < query->marks->len; i++) {
        const HlStep *mark = query->marks->pdata[i];
        g_autoptr(HlPatterns) patterns = hl_patterns_new(mark->pattern, false, error);
        g_autofree uint8_t *matches =
            patterns ? hl_patterns_match_all(patterns, G_MAXUINT, symbols, error) : NULL;
        if (!matches)
            return NULL;
        for (HlFunctionId id = 0; id < hl_symbols_count_functions(symbols); id++)
            categories[id] = matches[id] ? (uint8_t)mark->number : categories[id];
    }
    return hl_symbols_dup_recolored(symbols, categories);
}

static bool has_preview(const HlSnapshot *self)
{
    return self->query.preview.start_ns < self->query.preview.end_ns;
}

static bool add_shape(HlSnapshot *self, const HlSnapshot *previous, HlChanges changes,
                      GCancellable *cancellable, GError **error)
{
    if (!(changes & HL_CHANGE_SAMPLES)) {
        self->shape = g_atomic_rc_box_acquire(previous->shape);
        self->symbols = hl_symbols_ref(previous->symbols);
        return true;
    }
    self->shape = hl_query_cache_dup_shape(self->cache, &self->query,
                                           previous ? previous->shape : NULL, cancellable, error);
    self->symbols = self->shape ? dup_marked_symbols(&self->query, error) : NULL;
    return self->symbols && !g_cancellable_set_error_if_cancelled(cancellable, error);
}

static bool add_weights(HlSnapshot *self, const HlSnapshot *previous, HlChanges changes,
                        GCancellable *cancellable, GError **error)
{
    const HlQuery *query = &self->query;
    uint32_t n_functions = hl_symbols_count_functions(self->symbols);
    if (!(changes & HL_CHANGE_SAMPLES)) {
        self->filtered = g_atomic_rc_box_acquire(previous->filtered);
        self->weights =
            changes & HL_CHANGE_WEIGHTS ? NULL : g_atomic_rc_box_acquire(previous->weights);
    } else if (!has_preview(self)) {
        self->filtered = hl_query_cache_find_samples(self->cache, query, self->shape, n_functions,
                                                     &self->weights);
    }
    if (!self->filtered &&
        !(self->filtered = hl_filtered_samples_new(query, &self->shape->leaves[query->metric])))
        return hl_fail_memory(error);
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
        return false;
    if (!self->weights &&
        !(self->weights = hl_weights_new(query, self->shape, self->filtered, n_functions)))
        return hl_fail_memory(error);
    if (!has_preview(self))
        hl_query_cache_store_samples(self->cache, query, self->shape, self->filtered, n_functions,
                                     self->weights);
    return true;
}

HlSnapshot *hl_snapshot_new_in(HlQueryCache *cache, const HlQuery *query,
                               const HlSnapshot *previous, GCancellable *cancellable,
                               GError **error)
{
    g_autoptr(HlSnapshot) self = g_atomic_rc_box_new0(HlSnapshot);
    self->query = hl_query_copy(query);
    self->cache = g_atomic_rc_box_acquire(cache);
    previous = previous && previous->cache == cache ? previous : NULL;
    HlChanges changes = previous ? hl_queries_compare(&previous->query, &self->query) : ~0U;
    if (!add_shape(self, previous, changes, cancellable, error) ||
        !add_weights(self, previous, changes, cancellable, error))
        return NULL;
    bool same_search =
        previous && previous->symbols == self->symbols && previous->query.search == query->search;
    self->match_set = hl_match_set_new(self, same_search ? previous->match_set : NULL, cancellable);
    if (query->comparison &&
        !hl_snapshot_add_sides(self, changes & HL_CHANGE_WEIGHTS ? NULL : previous, cancellable,
                               error))
        return NULL;
    return g_cancellable_set_error_if_cancelled(cancellable, error) ? NULL : g_steal_pointer(&self);
}

typedef struct {
    const HlQuery *query;
    GCancellable *cancellable;
    GError **error;
    HlSnapshot *snapshot;
    GPtrArray *lines;
} FirstAnswer;

/* The lines of all samples need no tree, so they are summed while that is built. */
static void answer_first(void *data, HlSlice slice)
{
    FirstAnswer *self = data;
    const HlQuery *query = self->query;
    if (slice.index == 0) {
        g_autoptr(HlQueryCache) cache = hl_query_cache_new(query, self->cancellable, self->error);
        self->snapshot =
            cache ? hl_snapshot_new_in(cache, query, NULL, self->cancellable, self->error) : NULL;
        return;
    }
    const HlMetric *metric = hl_query_get_metric(query);
    self->lines = hl_own_lines_new(
        query->symbols,
        &(HlSamples){.count = metric->count, .weight = metric->weight, .stack = metric->stack});
}

static bool weighs_all_samples(const HlQuery *query)
{
    return (!query->filter || query->filter->len == 0) && !query->count && !query->comparison &&
           query->preview.start_ns >= query->preview.end_ns &&
           !hl_query_get_metric(query)->freed_ns && !hl_query_get_metric(query)->is_path;
}

HlSnapshot *hl_snapshot_new(const HlQuery *query, HlSnapshot *previous, GCancellable *cancellable,
                            GError **error)
{
    if (previous && hl_query_cache_serves(previous->cache, query))
        return hl_snapshot_new_in(previous->cache, query, previous, cancellable, error);
    FirstAnswer first = {query, cancellable, error};
    hl_run_in_slices(0, query->expects_lines && weighs_all_samples(query) ? 2 : 1, answer_first,
                     &first);
    g_autoptr(GPtrArray) lines = first.lines;
    if (first.snapshot)
        first.snapshot->own_lines = g_steal_pointer(&lines);
    return first.snapshot;
}

HlSnapshot *hl_snapshot_new_with_steps(HlSnapshot *snapshot, HlMetricId metric,
                                       const HlStep *const *steps, GCancellable *cancellable,
                                       GError **error)
{
    g_return_val_if_fail(metric < hl_profile_count_metrics(hl_snapshot_get_profile(snapshot)),
                         NULL);
    g_autoptr(GPtrArray) filter = hl_filter_new();
    for (; *steps; steps++) {
        g_return_val_if_fail((*steps)->kind <= HL_LAST_STEP_KIND, NULL);
        g_ptr_array_add(filter, hl_step_copy(*steps));
        if (!hl_step_check(filter->pdata[filter->len - 1], error))
            return NULL;
    }
    HlQuery query = {snapshot->query.symbols, metric, snapshot->query.count, filter,
                     .marks = snapshot->query.marks};
    return hl_snapshot_new(&query, snapshot, cancellable, error);
}

HlSnapshot *hl_snapshot_new_swapped(const HlSnapshot *snapshot, GCancellable *cancellable,
                                    GError **error)
{
    HlQuery query = snapshot->query;
    const HlComparison *old = query.comparison;
    g_autoptr(GPtrArray) before = hl_runs_new();
    g_autoptr(GPtrArray) after = hl_runs_new();
    g_ptr_array_add(before, hl_symbols_ref(query.symbols));
    for (guint i = 0; i < old->after->len; i++)
        g_ptr_array_add(before, hl_symbols_ref(old->after->pdata[i]));
    for (guint i = 1; i < old->before->len; i++)
        g_ptr_array_add(after, hl_symbols_ref(old->before->pdata[i]));
    const HlProfile *profile = hl_symbols_get_profile(old->before->pdata[0]);
    g_autoptr(GPtrArray) filter =
        hl_filter_match_tasks(query.filter, hl_snapshot_get_profile(snapshot), profile);
    g_autoptr(HlComparison) comparison = hl_comparison_new(
        &(HlComparison){HL_BASELINE_FILES, old->scale, .before = before, .after = after});
    query = (HlQuery){old->before->pdata[0], hl_query_match_metric(&query, profile, error),
                      query.count,           filter,
                      .marks = query.marks,  .comparison = comparison};
    return query.metric == HL_NONE ? NULL : hl_snapshot_new(&query, NULL, cancellable, error);
}
