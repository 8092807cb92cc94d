/* Picks the samples that a filter keeps, and works out how much each step removed or moved. */
#include "query/filtered-samples.h"

#include "model/profile-private.h"
#include "query/filter.h"
#include "query/scopes.h"

#include <hotloupe/parallel.h>

enum {
    BATCH = 1024,
    SPACING = 32, /* spare items, which keep the sums of two parts out of one cache line */
};

typedef struct {
    uint32_t first;
    uint32_t end;
} Rows;

typedef struct {
    const HlQuery *query;
    const HlMetric *metric;
    const HlLeaves *leaves;
    HlFilteredSamples *kept;
    guint *stack_steps; /* the index of each step that works on stacks */
    int64_t *lost;      /* to each step; past the last, what is kept */
    int64_t *moved;     /* by each step */
    HlThreadWeights *threads;
    GPtrArray *paths; /* for each thread, what all steps on time and on paths keep; or NULL */
    guint path_step;  /* the last of the latter, which is charged for them all */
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

/* The first step before `last_step` that drops a sample for its thread or its stack, else that. */
static inline guint find_dropping_step(const Tally *tally, uint32_t row, guint last_step)
{
    HlNodeId node = tally->leaves->has_dropped ? tally->leaves->nodes[row] : HL_ROOT;
    guint step = MIN(last_step, tally->kept->thread_steps[tally->metric->thread[row]]);
    return node > HL_MAX_ROWS ? MIN(step, tally->stack_steps[HL_DROPPED_BY(node)]) : step;
}

/* Counts some of a thread's weight as lost to a step, or past the last as kept. */
static inline void tally_weight(const Tally *tally, HlThreadId thread, int64_t weight, guint step)
{
    tally->lost[step] += weight;
    tally->threads[thread].dropped_and_kept[step == tally->query->filter->len] += weight;
}

static void tally_row(const Tally *tally, uint32_t row, int64_t weight, guint step)
{
    tally_weight(tally, tally->metric->thread[row], weight, step);
    for (uint32_t moved = tally->leaves->moved ? tally->leaves->moved[row] : 0; moved;
         moved &= moved - 1) {
        guint mover = tally->stack_steps[__builtin_ctz(moved)];
        tally->moved[mover] += mover < step ? weight : 0;
    }
}

/* Each part but the first has sums of its own. */
typedef struct {
    Tally tallies[HL_MAX_SLICES];
    uint32_t first;
    guint last_step;
} Tallies;

/* A sample that no step on stacks has dropped fares as its thread does, so those are summed by
 * thread. Listing the others first spares a branch. */
static void sum_batch(const Tally *tally, Rows rows, guint last_step, int64_t *by_thread)
{
    const HlMetric metric = *tally->metric;
    const HlNodeId *nodes = tally->leaves->has_dropped ? tally->leaves->nodes : NULL;
    int64_t uniform = tally->query->count ? 1 : tally->leaves->uniform_weight;
    for (size_t row = rows.first; row < rows.end; row++)
        by_thread[metric.thread[row]] += uniform ? uniform : metric.weight[row];
    if (!nodes)
        return;
    uint32_t dropped[BATCH] = {0};
    size_t count = 0;
    for (uint32_t row = rows.first; row < rows.end; row++) {
        dropped[count] = row;
        count += nodes[row] > HL_MAX_ROWS;
    }
    for (const uint32_t *row = dropped; row < dropped + count; row++) {
        int64_t weight = uniform ? uniform : metric.weight[*row];
        by_thread[metric.thread[*row]] -= weight;
        tally_weight(tally, metric.thread[*row], weight,
                     find_dropping_step(tally, *row, last_step));
    }
}

/* No step on stacks moves a sample that it or an earlier one has dropped. */
static void sum_moved(const Tally *tally, Rows rows, guint last_step)
{
    const HlMetric metric = *tally->metric;
    const uint32_t *moved = tally->leaves->moved;
    const guint *thread_steps = tally->kept->thread_steps;
    int64_t uniform = tally->query->count ? 1 : tally->leaves->uniform_weight;
    uint32_t movers = 0;
    for (size_t row = rows.first; row < rows.end; row++)
        movers |= moved[row];
    for (; movers; movers &= movers - 1) {
        int ordinal = __builtin_ctz(movers);
        guint mover = tally->stack_steps[ordinal];
        int64_t sum = 0;
        for (size_t row = rows.first; mover < last_step && row < rows.end; row++) {
            int64_t counts = moved[row] >> ordinal & (mover < thread_steps[metric.thread[row]]);
            sum += (uniform ? uniform : metric.weight[row]) & -counts;
        }
        tally->moved[mover] += sum;
    }
}

static void tally_some_rows(void *data, HlSlice slice)
{
    const Tallies *all = data;
    const Tally *tally = &all->tallies[slice.index];
    uint32_t n_threads = hl_profile_count_threads(hl_symbols_get_profile(tally->query->symbols));
    g_autofree int64_t *by_thread = g_new0(int64_t, n_threads + SPACING);
    for (uint32_t first = slice.first; first < slice.end; first += BATCH) {
        Rows rows = {all->first + first, all->first + MIN(first + BATCH, slice.end)};
        sum_batch(tally, rows, all->last_step, by_thread);
        if (tally->leaves->moved)
            sum_moved(tally, rows, all->last_step);
    }
    for (HlThreadId id = 0; id < n_threads; id++)
        tally_weight(tally, id, by_thread[id], MIN(all->last_step, tally->kept->thread_steps[id]));
}

/* Counts samples that no time step before `last_step` drops. */
static void tally_rows(const Tally *tally, Rows rows, guint last_step)
{
    uint32_t n_threads = hl_profile_count_threads(hl_symbols_get_profile(tally->query->symbols));
    guint n_steps = tally->query->filter->len;
    guint n_slices = hl_count_slices(rows.end - rows.first);
    Tallies all = {{*tally}, rows.first, last_step};
    for (guint i = 1; i < n_slices; i++) {
        all.tallies[i] = *tally;
        all.tallies[i].lost = g_new0(int64_t, n_steps + SPACING);
        all.tallies[i].moved = g_new0(int64_t, n_steps + SPACING);
        all.tallies[i].threads = g_new0(HlThreadWeights, n_threads + SPACING);
    }
    hl_run_in_slices(rows.end - rows.first, n_slices, tally_some_rows, &all);
    for (const Tally *part = all.tallies + 1; part < all.tallies + n_slices; part++) {
        for (guint step = 0; step <= n_steps; step++) {
            tally->lost[step] += part->lost[step];
            tally->moved[step] += part->moved[step];
        }
        for (HlThreadId id = 0; id < n_threads; id++) {
            tally->threads[id].dropped_and_kept[false] += part->threads[id].dropped_and_kept[false];
            tally->threads[id].dropped_and_kept[true] += part->threads[id].dropped_and_kept[true];
        }
        g_free(part->lost);
        g_free(part->moved);
        g_free(part->threads);
    }
}

static void sum_losses(const Tally *tally)
{
    HlFilteredSamples *kept = tally->kept;
    guint n_steps = tally->query->filter->len;
    for (guint index = n_steps + 1; index-- > 0;)
        kept->step_weights[index] = tally->lost[index] + kept->step_weights[index + 1];
    kept->columns.samples.total_weight = tally->lost[n_steps];
}

/* Notes the steps on stacks and on threads. */
static void list_steps(const Tally *tally, const HlProfile *profile)
{
    const GPtrArray *filter = tally->query->filter;
    HlFilteredSamples *kept = tally->kept;
    for (HlThreadId id = 0; id < hl_profile_count_threads(profile); id++)
        kept->thread_steps[id] = filter->len;
    for (guint index = 0, ordinal = 0; index < filter->len; index++) {
        const HlStep *step = filter->pdata[index];
        if (hl_step_works_on_stacks(step))
            tally->stack_steps[ordinal++] = index;
        else if (!step->disabled && step->kind < HL_STEP_TIME)
            drop_threads(profile, step, index, kept->thread_steps);
    }
}

/* Fills in everything but the columns, and returns the rows in the filter's span. */
static Rows run_time_steps(const Tally *tally)
{
    const GPtrArray *filter = tally->query->filter;
    HlFilteredSamples *kept = tally->kept;
    Rows rows = {0, tally->metric->count};
    for (guint index = 0; index < filter->len; index++) {
        const HlStep *step = filter->pdata[index];
        if (step->disabled || step->kind != HL_STEP_TIME)
            continue;
        Rows inner = narrow_time(tally->metric, step->range, &kept->columns.samples.span);
        tally_rows(tally, (Rows){rows.first, inner.first}, index);
        tally_rows(tally, (Rows){inner.end, rows.end}, index);
        rows = inner;
    }
    tally_rows(tally, rows, filter->len);
    sum_losses(tally);
    return rows;
}

static bool drops_any_thread(const HlQuery *query, const HlProfile *profile,
                             const HlFilteredSamples *kept)
{
    for (HlThreadId id = 0; id < hl_profile_count_threads(profile); id++) {
        if (kept->thread_steps[id] < query->filter->len)
            return true;
    }
    return false;
}

/* If only time is narrowed, the metric's and the shape's own columns serve. */
static HlColumns share_columns(const Tally *tally, Rows rows)
{
    const HlMetric *metric = tally->metric;
    const HlSamples *samples = &tally->kept->columns.samples;
    HlColumns all = {{samples->size, samples->span, samples->total_weight, metric->count,
                      metric->time_ns, metric->thread, tally->leaves->nodes, metric->weight,
                      metric->stack, metric->cpu, metric->labels},
                     tally->leaves->slots};
    return hl_columns_borrow(&all, rows.first, rows.end);
}

typedef struct {
    const guint *thread_steps;
    guint n_steps;
    bool counts;
    HlColumns all;
    HlColumns kept;
    uint32_t n_kept[HL_MAX_SLICES];
} Copy;

static inline bool keeps_row(const Copy *copy, uint32_t row)
{
    return (copy->thread_steps[copy->all.samples.thread[row]] == copy->n_steps) &
           (copy->all.samples.node[row] <= HL_MAX_ROWS);
}

static void count_kept(void *data, HlSlice slice)
{
    Copy *copy = data;
    uint32_t count = 0;
    for (uint32_t row = slice.first; row < slice.end; row++)
        count += keeps_row(copy, row);
    copy->n_kept[slice.index] = count;
}

/* A sample that is dropped is overwritten by the next, which spares a branch. */
static void copy_kept(void *data, HlSlice slice)
{
    Copy copy = *(const Copy *)data;
    const uint32_t *n_kept = ((const Copy *)data)->n_kept;
    const HlSamples *all = &copy.all.samples;
    HlSamples *kept = &copy.kept.samples;
    for (guint i = 0; i < slice.index; i++)
        kept->count += n_kept[i];
    for (uint32_t row = slice.first, end = kept->count + n_kept[slice.index]; kept->count < end;
         row++) {
        bool is_kept = keeps_row(&copy, row);
        if (kept->weight != all->weight)
            ((int64_t *)kept->weight)[kept->count] = copy.counts ? 1 : all->weight[row];
        hl_columns_append_unweighed(&copy.kept, &copy.all, row, all->time_ns[row]);
        kept->count -= !is_kept;
    }
}

static bool copy_columns(const Tally *tally, Rows rows)
{
    HlColumns *kept = &tally->kept->columns;
    Copy copy = {tally->kept->thread_steps, tally->query->filter->len, tally->query->count,
                 share_columns(tally, rows)};
    guint n_slices = hl_count_slices(copy.all.samples.count);
    hl_run_in_slices(copy.all.samples.count, n_slices, count_kept, &copy);
    uint32_t count = 0;
    for (guint i = 0; i < n_slices; i++)
        count += copy.n_kept[i];
    if (!hl_columns_allocate(kept, count, tally->metric->labels))
        return false;
    /* Of weights that are all the same, any will do. */
    if (tally->leaves->uniform_weight && !copy.counts)
        kept->samples.weight = copy.all.samples.weight;
    copy.kept = *kept;
    hl_run_in_slices(copy.all.samples.count, n_slices, copy_kept, &copy);
    kept->samples.count = count;
    return true;
}

/* --- Where steps on time cut samples, or keep more than one range --- */

static bool narrows_time(const HlStep *step)
{
    return !step->disabled && (step->kind == HL_STEP_TIME || step->kind == HL_STEP_DURING ||
                               step->kind == HL_STEP_SLOWEST);
}

static bool follows_path(const HlStep *step)
{
    return !step->disabled && step->kind == HL_STEP_PATH_OF;
}

static bool counts_scopes(const Tally *tally)
{
    return tally->query->count && hl_metric_is_of_scopes(tally->metric);
}

static bool needs_time_sets(const Tally *tally)
{
    if (counts_scopes(tally) || tally->metric->freed_ns)
        return true;
    for (guint i = 0; i < tally->query->filter->len; i++) {
        const HlStep *step = tally->query->filter->pdata[i];
        if (follows_path(step) ||
            (narrows_time(step) && (step->kind != HL_STEP_TIME || tally->metric->has_spans)))
            return true;
    }
    return false;
}

/* A scope counts once, in the first of its pieces that gets furthest through the filter. */
typedef struct {
    uint32_t row;
    guint steps_passed; /* plus 1; 0 if it has no piece yet */
} CountedScope;

/* `sets` has what is left after each step on time, and NULL for the other steps. `scopes` has an
 * item for each marker, or is NULL. */
static void cut_sample(const Tally *tally, HlTimeSet **sets, CountedScope *scopes,
                       const HlColumns *columns, uint32_t row)
{
    const HlSamples *all = &columns->samples;
    guint n_steps = tally->query->filter->len;
    guint last_step = find_dropping_step(tally, row, n_steps);
    int64_t weight = tally->query->count ? 1 : all->weight[row];
    int64_t last_ns = all->time_ns[row];
    HlTimeRange time = {last_ns + 1 - (tally->metric->has_spans ? MAX(all->weight[row], 1) : 1),
                        last_ns + 1};
    bool is_cut = tally->metric->has_spans && !tally->query->count && weight > 0;
    for (guint turn = 0; turn <= last_step; turn++) { /* the paths come last */
        bool is_path = turn == last_step && tally->paths && tally->path_step < last_step;
        guint step = is_path ? tally->path_step : turn;
        const HlTimeSet *set = is_path            ? tally->paths->pdata[all->thread[row]]
                               : turn < last_step ? sets[step]
                                                  : NULL;
        if (!set)
            continue;
        int64_t part = hl_time_set_measure(set, time, &last_ns);
        if (part == 0) {
            last_step = step;
        } else if (is_cut) {
            tally_row(tally, row, weight - part, step);
            weight = part;
        }
    }
    HlMarkerId scope =
        scopes ? hl_find_scope(tally->query->symbols, all, row, HL_NONE, 0) : HL_NONE;
    if (scope == HL_NONE)
        tally_row(tally, row, weight, last_step);
    else if (last_step + 1 > scopes[scope].steps_passed)
        scopes[scope] = (CountedScope){row, last_step + 1};
    else
        return;
    if (last_step == n_steps)
        hl_columns_append(&tally->kept->columns, columns, row, last_ns, weight);
}

/* Of memory that is held for a time, only what is held at the last moment exists. What was
 * allocated before the filter's time is put at its start. */
static void pick_held(const Tally *tally, const HlColumns *all)
{
    HlFilteredSamples *kept = tally->kept;
    HlTimeRange span = kept->columns.samples.span;
    HlTimeRange preview = tally->query->preview;
    if (preview.start_ns < preview.end_ns)
        span.end_ns = MIN(span.end_ns, preview.end_ns);
    int64_t last_ns = span.end_ns - 1;
    if (span.start_ns > last_ns ||
        (kept->times && !hl_time_set_measure(kept->times, span, &last_ns)))
        return;
    guint n_steps = tally->query->filter->len;
    for (uint32_t row = 0; row < all->samples.count && all->samples.time_ns[row] <= last_ns;
         row++) {
        if (tally->metric->freed_ns[row] <= last_ns)
            continue;
        guint step = find_dropping_step(tally, row, n_steps);
        int64_t weight = tally->query->count ? 1 : all->samples.weight[row];
        tally_row(tally, row, weight, step);
        if (step == n_steps)
            hl_columns_append(&kept->columns, all, row,
                              MAX(all->samples.time_ns[row], span.start_ns), weight);
    }
}

/* A byte for each process: whether the filter keeps any of its threads. */
static bool *list_kept_processes(const Tally *tally, const HlProfile *profile)
{
    bool *processes = g_new0(bool, hl_profile_count_processes(profile) + 1);
    for (HlThreadId id = 0; id < hl_profile_count_threads(profile); id++)
        processes[hl_profile_get_thread(profile, id)->process] |=
            tally->kept->thread_steps[id] == tally->query->filter->len;
    return processes;
}

static bool cut_samples(Tally *tally, const HlProfile *profile)
{
    const GPtrArray *filter = tally->query->filter;
    HlFilteredSamples *kept = tally->kept;
    const HlColumns all = share_columns(tally, (Rows){0, tally->metric->count});
    if (!hl_columns_allocate(&kept->columns, all.samples.count, all.samples.labels))
        return false;
    g_autofree HlTimeSet **sets = g_new0(HlTimeSet *, filter->len + 1);
    g_autofree bool *processes = list_kept_processes(tally, profile);
    for (guint i = 0; i < filter->len; i++) {
        const HlStep *step = filter->pdata[i];
        if (narrows_time(step))
            kept->times = sets[i] = hl_time_set_new(profile, step, kept->times, processes);
        if (narrows_time(step) && step->kind == HL_STEP_TIME)
            narrow_time(tally->metric, step->range, &kept->columns.samples.span);
    }
    for (guint i = 0; i < filter->len; i++) {
        if (!follows_path(filter->pdata[i]))
            continue;
        g_autoptr(GPtrArray) earlier = tally->paths;
        tally->paths = hl_time_sets_new_for_path(profile, filter->pdata[i], kept->times, earlier);
        tally->path_step = i;
    }
    uint32_t n_scopes = counts_scopes(tally) ? hl_profile_count_markers(profile) : 0;
    g_autofree CountedScope *scopes = g_new0(CountedScope, n_scopes);
    if (tally->metric->freed_ns)
        pick_held(tally, &all);
    for (uint32_t row = 0; !tally->metric->freed_ns && row < all.samples.count; row++)
        cut_sample(tally, sets, scopes, &all, row);
    for (HlMarkerId id = 0; id < n_scopes; id++) {
        if (scopes[id].steps_passed)
            tally_row(tally, scopes[id].row, 1, scopes[id].steps_passed - 1);
    }
    for (guint i = 0; i < filter->len; i++) {
        if (sets[i] && sets[i] != kept->times)
            hl_time_set_free(sets[i]);
    }
    g_clear_pointer(&tally->paths, g_ptr_array_unref);
    sum_losses(tally);
    return true;
}

/* --- Life --- */

static bool pick_samples(Tally *tally, const HlProfile *profile)
{
    list_steps(tally, profile);
    if (needs_time_sets(tally))
        return cut_samples(tally, profile);
    Rows rows = run_time_steps(tally);
    if (tally->query->count || tally->leaves->has_dropped ||
        drops_any_thread(tally->query, profile, tally->kept))
        return copy_columns(tally, rows);
    tally->kept->columns = share_columns(tally, rows);
    return true;
}

int64_t hl_find_uniform_weight(const int64_t *weights, uint32_t count)
{
    bool is_uniform = count > 0 && memcmp(weights, weights + 1, (count - 1) * sizeof *weights) == 0;
    return is_uniform ? weights[0] : 0;
}

HlFilteredSamples *hl_filtered_samples_new(const HlQuery *query, const HlLeaves *leaves)
{
    const HlProfile *profile = hl_symbols_get_profile(query->symbols);
    uint32_t n_threads = hl_profile_count_threads(profile);
    guint n_steps = query->filter->len;
    HlFilteredSamples *kept = g_atomic_rc_box_new0(HlFilteredSamples);
    HlSamples *samples = &kept->columns.samples;
    samples->size = sizeof *samples;
    samples->span.end_ns = hl_profile_get_duration(profile);
    kept->step_weights = g_new0(int64_t, n_steps + 2);
    kept->moved_weights = g_new0(int64_t, n_steps + SPACING);
    kept->thread_steps = g_new0(guint, n_threads + 1);
    kept->threads = g_new0(HlThreadWeights, n_threads + SPACING);

    g_autofree guint *stack_steps = g_new0(guint, n_steps + 1);
    g_autofree int64_t *lost = g_new0(int64_t, n_steps + SPACING);
    Tally tally = {query, leaves->metric,      leaves,       kept, stack_steps,
                   lost,  kept->moved_weights, kept->threads};
    if (!pick_samples(&tally, profile)) {
        hl_filtered_samples_unref(kept);
        return NULL;
    }
    bool is_known = leaves->uniform_weight && !leaves->metric->has_spans;
    kept->uniform_weight =
        hl_find_uniform_weight(samples->weight, is_known ? MIN(samples->count, 1) : samples->count);
    return kept;
}

static void kept_clear(void *data)
{
    HlFilteredSamples *kept = data;
    hl_columns_clear(&kept->columns);
    g_free(kept->step_weights);
    g_free(kept->moved_weights);
    g_free(kept->thread_steps);
    g_free(kept->threads);
    g_clear_pointer(&kept->times, hl_time_set_free);
}

void hl_filtered_samples_unref(HlFilteredSamples *kept)
{
    g_atomic_rc_box_release_full(kept, kept_clear);
}
