/* Picks the samples that a filter keeps, and works out how much each step removed or moved. */
#include "query/query-private.h"

typedef struct {
    uint32_t first;
    uint32_t end;
} Rows;

typedef struct {
    const HlQuery *query;
    const HlMetric *metric;
    const HlLeaves *leaves;
    HlKept *kept;
    guint *stack_steps; /* the index of each step that works on stacks */
    int64_t *lost;      /* to each step; past the last, what is kept */
} Tally;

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

/* Counts samples that no time step before `last_step` drops. */
static void tally_rows(const Tally *tally, Rows rows, guint last_step)
{
    const HlMetric *metric = tally->metric;
    HlKept *kept = tally->kept;
    guint n_steps = tally->query->filter->len;
    for (uint32_t i = rows.first; i < rows.end; i++) {
        int64_t weight = tally->query->count ? 1 : metric->weight[i];
        HlNodeId node = tally->leaves->nodes[i];
        guint step = MIN(last_step, kept->thread_steps[metric->thread[i]]);
        if (node > HL_MAX_ROWS)
            step = MIN(step, tally->stack_steps[HL_DROPPED_BY(node)]);
        tally->lost[step] += weight;
        kept->threads[metric->thread[i]].unfiltered += weight;
        kept->threads[metric->thread[i]].total += step == n_steps ? weight : 0;
        for (uint32_t moved = tally->leaves->moved ? tally->leaves->moved[i] : 0; moved;
             moved &= moved - 1) {
            guint mover = tally->stack_steps[__builtin_ctz(moved)];
            kept->moved_weights[mover] += mover < step ? weight : 0;
        }
    }
}

/* Fills in everything but the columns, and returns the rows in the filter's span. */
static Rows run_steps(const Tally *tally, const HlProfile *profile)
{
    const GPtrArray *filter = tally->query->filter;
    HlKept *kept = tally->kept;
    for (HlThreadId id = 0; id < hl_profile_count_threads(profile); id++)
        kept->thread_steps[id] = filter->len;
    for (guint index = 0, ordinal = 0; index < filter->len; index++) {
        const HlStep *step = filter->pdata[index];
        if (hl_step_works_on_stacks(step))
            tally->stack_steps[ordinal++] = index;
        else if (!step->disabled && step->kind < HL_STEP_TIME)
            drop_threads(profile, step, index, kept->thread_steps);
    }

    Rows rows = {0, tally->metric->count};
    for (guint index = 0; index < filter->len; index++) {
        const HlStep *step = filter->pdata[index];
        if (step->disabled || step->kind != HL_STEP_TIME)
            continue;
        Rows inner = narrow_time(tally->metric, step->range, &kept->samples.span);
        tally_rows(tally, (Rows){rows.first, inner.first}, index);
        tally_rows(tally, (Rows){inner.end, rows.end}, index);
        rows = inner;
    }
    tally_rows(tally, rows, filter->len);
    for (guint index = filter->len + 1; index-- > 0;)
        kept->step_weights[index] = tally->lost[index] + kept->step_weights[index + 1];
    kept->samples.total_weight = tally->lost[filter->len];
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

/* If only time is narrowed, the metric's and the shape's own columns serve. */
static void share_columns(const Tally *tally, Rows rows)
{
    const HlMetric *metric = tally->metric;
    HlSamples *samples = &tally->kept->samples;
    samples->count = rows.end - rows.first;
    samples->node = tally->leaves->nodes + rows.first;
    samples->time_ns = metric->time_ns + rows.first;
    samples->thread = metric->thread + rows.first;
    samples->weight = metric->weight + rows.first;
    samples->stack = metric->stack + rows.first;
    samples->cpu = metric->cpu + rows.first;
}

static bool copy_columns(const Tally *tally, Rows rows)
{
    const HlMetric *metric = tally->metric;
    HlKept *kept = tally->kept;
    HlSamples *samples = &kept->samples;
    uint32_t most = rows.end - rows.first;
    HlNodeId *node = kept->own_columns[0] = HL_TRY_ARRAY(HlNodeId, most);
    int64_t *time_ns = kept->own_columns[1] = HL_TRY_ARRAY(int64_t, most);
    HlThreadId *thread = kept->own_columns[2] = HL_TRY_ARRAY(HlThreadId, most);
    int64_t *weight = kept->own_columns[3] = HL_TRY_ARRAY(int64_t, most);
    HlStackId *stack = kept->own_columns[4] = HL_TRY_ARRAY(HlStackId, most);
    uint16_t *cpu = kept->own_columns[5] = HL_TRY_ARRAY(uint16_t, most);
    if (!node || !time_ns || !thread || !weight || !stack || !cpu)
        return false;
    uint32_t count = 0;
    for (uint32_t i = rows.first; i < rows.end; i++) {
        node[count] = tally->leaves->nodes[i];
        time_ns[count] = metric->time_ns[i];
        thread[count] = metric->thread[i];
        weight[count] = tally->query->count ? 1 : metric->weight[i];
        stack[count] = metric->stack[i];
        cpu[count] = metric->cpu[i];
        count += (kept->thread_steps[metric->thread[i]] == tally->query->filter->len) &
                 (node[count] <= HL_MAX_ROWS);
    }
    *samples = (HlSamples){samples->size,
                           samples->span,
                           samples->total_weight,
                           count,
                           time_ns,
                           thread,
                           node,
                           weight,
                           stack,
                           cpu};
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
    uint32_t n_threads = hl_profile_count_threads(profile);
    guint n_steps = query->filter->len;
    HlKept *kept = g_atomic_rc_box_new0(HlKept);
    kept->samples.size = sizeof kept->samples;
    kept->samples.span.end_ns = hl_profile_get_duration(profile);
    kept->step_weights = g_new0(int64_t, n_steps + 2);
    kept->moved_weights = g_new0(int64_t, n_steps + 1);
    kept->thread_steps = g_new0(guint, n_threads + 1);
    kept->threads = g_new0(HlThreadWeights, n_threads + 1);

    g_autofree guint *stack_steps = g_new0(guint, n_steps + 1);
    g_autofree int64_t *lost = g_new0(int64_t, n_steps + 1);
    Tally tally = {query,
                   hl_profile_get_metric(profile, query->metric),
                   &shape->leaves[query->metric],
                   kept,
                   stack_steps,
                   lost};
    Rows rows = run_steps(&tally, profile);
    if (!query->count && !tally.leaves->has_dropped && !drops_any_thread(query, profile, kept)) {
        share_columns(&tally, rows);
    } else if (!copy_columns(&tally, rows)) {
        hl_kept_unref(kept);
        return NULL;
    }
    kept->uniform_weight = find_uniform_weight(&kept->samples);
    return kept;
}

static void kept_clear(void *data)
{
    HlKept *kept = data;
    for (size_t i = 0; i < G_N_ELEMENTS(kept->own_columns); i++)
        g_free(kept->own_columns[i]);
    g_free(kept->step_weights);
    g_free(kept->moved_weights);
    g_free(kept->thread_steps);
    g_free(kept->threads);
}

void hl_kept_unref(HlKept *kept)
{
    g_atomic_rc_box_release_full(kept, kept_clear);
}
