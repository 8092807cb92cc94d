/* Applies a filter to a metric's samples, and works out how much each step removed. */
#include "query/query-private.h"

/* The samples that are left after some steps: a run of rows, less the threads dropped so far. */
typedef struct {
    uint32_t first;
    uint32_t end;
} Rows;

static void drop_threads(const HlProfile *profile, const HlStep *step, guint index,
                         guint *thread_steps)
{
    bool by_thread = step->kind == HL_STEP_THREADS;
    uint32_t n_threads = hl_profile_count_threads(profile);
    uint32_t n_ids = by_thread ? n_threads : hl_profile_count_processes(profile);
    g_autofree bool *listed = g_new0(bool, n_ids + 1);
    for (uint32_t i = 0; i < step->n_ids; i++)
        listed[MIN(step->ids[i], n_ids)] = true;
    for (HlThreadId id = 0; id < n_threads; id++) {
        if (listed[by_thread ? id : hl_profile_get_thread(profile, id)->process] == step->hides)
            thread_steps[id] = MIN(thread_steps[id], index);
    }
}

static Rows narrow_time(const HlMetric *metric, HlTimeRange range, HlTimeRange *span)
{
    span->start_ns = CLAMP(range.start_ns, span->start_ns, span->end_ns);
    span->end_ns = CLAMP(range.end_ns, span->start_ns, span->end_ns);
    return (Rows){hl_times_bisect(metric->time_ns, metric->count, span->start_ns),
                  hl_times_bisect(metric->time_ns, metric->count, span->end_ns)};
}

static void sum_threads(const HlMetric *metric, bool count, Rows rows, int64_t *sums,
                        uint32_t n_threads)
{
    memset(sums, 0, n_threads * sizeof *sums);
    for (uint32_t i = rows.first; i < rows.end; i++)
        sums[metric->thread[i]] += count ? 1 : metric->weight[i];
}

/* Fills in everything but the columns, and returns the rows in the filter's span. */
static Rows run_steps(const HlQuery *query, const HlProfile *profile, const HlMetric *metric,
                      HlKept *kept)
{
    const GPtrArray *filter = query->filter;
    uint32_t n_threads = hl_profile_count_threads(profile);
    int64_t *totals = kept->thread_totals;
    Rows rows = {0, metric->count};
    for (HlThreadId id = 0; id < n_threads; id++)
        kept->thread_steps[id] = filter->len;
    sum_threads(metric, query->count, rows, totals, n_threads);
    memcpy(kept->thread_unfiltered, totals, n_threads * sizeof *totals);

    for (guint index = 0; index <= filter->len; index++) {
        for (HlThreadId id = 0; id < n_threads; id++) {
            totals[id] = kept->thread_steps[id] < index ? 0 : totals[id];
            kept->step_weights[index] += totals[id];
        }
        const HlStep *step = index < filter->len ? filter->pdata[index] : NULL;
        if (!step || step->disabled)
            continue;
        if (step->kind == HL_STEP_TIME) {
            rows = narrow_time(metric, step->range, &kept->samples.span);
            sum_threads(metric, query->count, rows, totals, n_threads);
        } else {
            drop_threads(profile, step, index, kept->thread_steps);
        }
    }
    kept->samples.total_weight = kept->step_weights[filter->len];
    return rows;
}

static bool drops_any_thread(const HlQuery *query, const HlProfile *profile, const HlKept *kept)
{
    for (HlThreadId id = 0; id < hl_profile_count_threads(profile); id++) {
        if (kept->thread_steps[id] < query->filter->len)
            return true;
    }
    return false;
}

/* With no thread dropped, the metric's own columns serve, and only the nodes are new. */
static bool share_columns(const HlMetric *metric, const HlShape *shape, Rows rows, HlKept *kept)
{
    HlSamples *samples = &kept->samples;
    samples->count = rows.end - rows.first;
    HlNodeId *node = kept->own_columns[0] = HL_TRY_ARRAY(HlNodeId, samples->count);
    for (uint32_t i = 0; node && i < samples->count; i++)
        node[i] = shape->stack_nodes[metric->stack[rows.first + i]];
    samples->node = node;
    samples->time_ns = metric->time_ns + rows.first;
    samples->thread = metric->thread + rows.first;
    samples->weight = metric->weight + rows.first;
    return node != NULL;
}

static bool copy_columns(const HlQuery *query, const HlMetric *metric, const HlShape *shape,
                         Rows rows, HlKept *kept)
{
    uint32_t most = rows.end - rows.first;
    HlNodeId *node = kept->own_columns[0] = HL_TRY_ARRAY(HlNodeId, most);
    int64_t *time_ns = kept->own_columns[1] = HL_TRY_ARRAY(int64_t, most);
    HlThreadId *thread = kept->own_columns[2] = HL_TRY_ARRAY(HlThreadId, most);
    int64_t *weight = kept->own_columns[3] = HL_TRY_ARRAY(int64_t, most);
    if (!node || !time_ns || !thread || !weight)
        return false;
    uint32_t count = 0;
    for (uint32_t i = rows.first; i < rows.end; i++) {
        if (kept->thread_steps[metric->thread[i]] < query->filter->len)
            continue;
        node[count] = shape->stack_nodes[metric->stack[i]];
        time_ns[count] = metric->time_ns[i];
        thread[count] = metric->thread[i];
        weight[count++] = query->count ? 1 : metric->weight[i];
    }
    HlSamples *samples = &kept->samples;
    samples->count = count;
    samples->node = node;
    samples->time_ns = time_ns;
    samples->thread = thread;
    samples->weight = weight;
    return true;
}

static int64_t find_uniform_weight(const HlSamples *samples)
{
    for (uint32_t i = 1; i < samples->count; i++) {
        if (samples->weight[i] != samples->weight[0])
            return 0;
    }
    return samples->count > 0 ? samples->weight[0] : 0;
}

HlKept *hl_kept_new(const HlQuery *query, const HlShape *shape)
{
    const HlProfile *profile = hl_symbols_get_profile(query->symbols);
    const HlMetric *metric = hl_profile_get_metric(profile, query->metric);
    uint32_t n_threads = hl_profile_count_threads(profile);
    HlKept *kept = g_atomic_rc_box_new0(HlKept);
    kept->samples.size = sizeof kept->samples;
    kept->samples.span.end_ns = hl_profile_get_duration(profile);
    kept->step_weights = g_new0(int64_t, query->filter->len + 1);
    kept->thread_steps = g_new0(guint, n_threads + 1);
    kept->thread_unfiltered = g_new0(int64_t, n_threads + 1);
    kept->thread_totals = g_new0(int64_t, n_threads + 1);

    Rows rows = run_steps(query, profile, metric, kept);
    bool must_copy = query->count || drops_any_thread(query, profile, kept);
    if (must_copy ? copy_columns(query, metric, shape, rows, kept)
                  : share_columns(metric, shape, rows, kept))
        kept->uniform_weight = find_uniform_weight(&kept->samples);
    else
        g_clear_pointer(&kept, hl_kept_unref);
    return kept;
}

static void kept_clear(void *data)
{
    HlKept *kept = data;
    for (size_t i = 0; i < G_N_ELEMENTS(kept->own_columns); i++)
        g_free(kept->own_columns[i]);
    g_free(kept->step_weights);
    g_free(kept->thread_steps);
    g_free(kept->thread_unfiltered);
    g_free(kept->thread_totals);
}

void hl_kept_unref(HlKept *kept)
{
    g_atomic_rc_box_release_full(kept, kept_clear);
}
