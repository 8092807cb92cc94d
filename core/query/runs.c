/* Puts a query to each run of its comparison. */
#include "query/runs.h"

#include "query/matching.h"
#include "query/own-lines.h"
#include "query/quantum.h"
#include "query/snapshot.h"

#include <math.h>

GArray *hl_query_list_runs(const HlQuery *query)
{
    const HlComparison *comparison = query->comparison;
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(HlRunSource));
    HlRunSource run = {query->symbols};
    g_array_append_val(runs, run);
    guint n_after = comparison ? comparison->after->len : 0;
    for (guint i = 0; comparison && i < n_after + comparison->before->len; i++) {
        run.first_leaves += hl_profile_count_metrics(hl_symbols_get_profile(run.symbols));
        run.is_before = i >= n_after;
        run.symbols =
            run.is_before ? comparison->before->pdata[i - n_after] : comparison->after->pdata[i];
        g_array_append_val(runs, run);
    }
    if (comparison && comparison->kind != HL_BASELINE_FILES)
        g_array_append_vals(runs, &(HlRunSource){query->symbols, 0, true}, 1);
    return runs;
}

static bool has_files(const HlComparison *comparison)
{
    return comparison && comparison->before->len + comparison->after->len > 0;
}

bool hl_comparisons_share_files(const HlComparison *a, const HlComparison *b)
{
    return has_files(a) && has_files(b) ? a->before == b->before && a->after == b->after
                                        : has_files(a) == has_files(b);
}

/* The steps keep their places, since a shape's dropped samples refer to them. */
static GPtrArray *make_own_baseline(const HlQuery *query)
{
    const HlComparison *comparison = query->comparison;
    bool is_range = comparison->kind == HL_BASELINE_RANGE;
    GPtrArray *filter = hl_filter_replace(
        query->filter, G_MAXUINT,
        is_range ? &(HlStep){sizeof(HlStep), HL_STEP_TIME, .range = comparison->range} : NULL);
    for (guint i = 0; i < query->filter->len; i++) {
        HlStep *step = filter->pdata[i];
        step->disabled |= is_range && step->kind == HL_STEP_TIME;
        step->hides |= !is_range && step->kind == HL_STEP_SLOWEST;
    }
    return filter;
}

static bool make_query(const HlQuery *query, const HlRunSource *run, HlQuery *own, GError **error)
{
    const HlProfile *profile = hl_symbols_get_profile(run->symbols);
    *own = (HlQuery){run->symbols, query->metric, query->count, .preview = query->preview};
    if (run->first_leaves > 0) {
        own->filter =
            hl_filter_match_tasks(query->filter, hl_symbols_get_profile(query->symbols), profile);
        own->metric = hl_query_match_metric(query, profile, error);
        own->count &= hl_profile_get_duration(profile) > 0 ||
                      hl_profile_get_duration(hl_symbols_get_profile(query->symbols)) == 0;
    } else if (run->is_before) {
        own->filter = make_own_baseline(query);
        if (query->comparison->kind == HL_BASELINE_RANGE)
            own->preview = (HlTimeRange){0, 0};
    } else {
        own->filter = g_ptr_array_ref(query->filter);
    }
    return own->metric != HL_NONE;
}

/* --- Sampling error --- */

/* In a `unit` that keeps their sum from overflowing. NULL if memory runs out. */
static int64_t *square_weights(const HlSamples *samples, double *unit)
{
    int64_t *squares = HL_TRY_ARRAY(int64_t, samples->count);
    double sum = 0;
    for (uint32_t i = 0; i < samples->count; i++)
        sum += (double)samples->weight[i] * (double)samples->weight[i];
    *unit = fmax(sum, 1) / 0x1p60;
    for (uint32_t i = 0; squares && i < samples->count; i++)
        squares[i] = (int64_t)((double)samples->weight[i] * (double)samples->weight[i] / *unit);
    return squares;
}

static bool add_squares(HlRunWeights *result, const HlShape *shape, uint32_t n_functions)
{
    const HlSamples *samples = &result->weights->columns.samples;
    HlFilteredSamples squared = {hl_columns_borrow(&result->weights->columns, 0, samples->count)};
    g_autofree int64_t *squares = square_weights(samples, &result->square_unit);
    if (!squares)
        return false;
    squared.columns.samples.weight = squares;
    result->squares = hl_weights_new(NULL, shape, &squared, n_functions);
    if (result->squares)
        result->squares->columns.samples.count = 0;
    return result->squares != NULL;
}

static double measure_extent(const HlQuery *own, const HlFilteredSamples *kept)
{
    HlTimeRange range = kept->columns.samples.span;
    if (own->preview.start_ns < own->preview.end_ns)
        range = (HlTimeRange){CLAMP(own->preview.start_ns, range.start_ns, range.end_ns),
                              CLAMP(own->preview.end_ns, range.start_ns, range.end_ns)};
    if (!kept->times)
        return (double)(range.end_ns - range.start_ns);
    return kept->times->frames ? hl_time_set_count_frames(kept->times, range)
                               : (double)hl_time_set_measure(kept->times, range, &(int64_t){0});
}

bool hl_run_weigh(const HlQuery *query, const HlRunSource *run, const HlShape *shape,
                  uint32_t n_functions, const HlSnapshot *known, bool with_noise,
                  HlRunWeights *result, GError **error)
{
    HlQuery own;
    *result = (HlRunWeights){0};
    bool is_comparable = make_query(query, run, &own, error);
    G_GNUC_UNUSED g_autoptr(GPtrArray) filter = own.filter;
    if (!is_comparable)
        return false;
    const HlLeaves *leaves = &shape->leaves[run->first_leaves + own.metric];
    HlFilteredSamples *kept =
        known ? g_atomic_rc_box_acquire(known->filtered) : hl_filtered_samples_new(&own, leaves);
    if (!kept)
        return hl_fail_memory(error);
    result->weights = known ? g_atomic_rc_box_acquire(known->weights)
                            : hl_weights_new(&own, shape, kept, n_functions);
    result->extent = measure_extent(&own, kept);
    const HlProfile *profile = hl_symbols_get_profile(run->symbols);
    bool has_times = hl_profile_get_duration(profile) > 0;
    bool is_exact = hl_profile_is_program(profile);
    result->quantum = is_exact    ? 0
                      : own.count ? 1
                      : has_times ? (double)kept->uniform_weight
                                  : hl_metric_find_quantum(leaves->metric);
    result->lacks_counts =
        !is_exact && !has_times && result->quantum == 0 && leaves->metric->total_weight > 0;
    bool has_room = result->weights && (result->quantum > 0 || is_exact || !with_noise ||
                                        add_squares(result, shape, n_functions));
    if (result->weights && !known) /* they are another profile's, and go with `kept` */
        result->weights->columns.samples.count = 0;
    hl_filtered_samples_unref(kept);
    return has_room || hl_fail_memory(error);
}

void hl_run_weights_clear(HlRunWeights *weights)
{
    g_clear_pointer(&weights->weights, hl_weights_unref);
    g_clear_pointer(&weights->squares, hl_weights_unref);
}

static GPtrArray *list_squared_lines(const HlSymbols *symbols, HlSamples samples)
{
    g_autofree int64_t *squares = square_weights(&samples, &(double){0});
    samples.weight = squares;
    return squares ? hl_own_lines_new(symbols, &samples) : NULL;
}

GPtrArray *hl_run_list_own_lines(const HlSnapshot *snapshot, const HlRunSource *run,
                                 bool is_squared)
{
    HlQuery own;
    bool is_comparable = make_query(&snapshot->query, run, &own, NULL);
    G_GNUC_UNUSED g_autoptr(GPtrArray) filter = own.filter;
    HlFilteredSamples *kept =
        is_comparable ? hl_filtered_samples_new(
                            &own, &snapshot->shape->leaves[run->first_leaves + own.metric])
                      : NULL;
    HlWeights *weights = kept ? hl_weights_new(&own, snapshot->shape, kept,
                                               hl_symbols_count_functions(snapshot->symbols))
                              : NULL;
    GPtrArray *lines = !weights     ? NULL
                       : is_squared ? list_squared_lines(run->symbols, weights->columns.samples)
                                    : hl_own_lines_new(run->symbols, &weights->columns.samples);
    g_clear_pointer(&weights, hl_weights_unref);
    g_clear_pointer(&kept, hl_filtered_samples_unref);
    return lines;
}
