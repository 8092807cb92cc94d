/* Weighs the call tree without walking any stack.
 *
 * Samples are added to their leaves, and a running sum is taken in depth-first order. A subtree is
 * a run of ids, so its total is one subtraction:
 *
 *     node     all   main  load  read  draw
 *     self     0     1     2     30    7
 *     before   0     0     1     3     33    40       total(load) = 33 - 1
 */
#include "query/query-private.h"

static void sum_functions(const HlTree *tree, HlWeights *weights)
{
    const int64_t *before = weights->before;
    for (HlNodeId node = HL_ROOT + 1; node < tree->count;) {
        HlNodeId end = tree->end[node];
        int64_t total = before[end] - before[node];
        if (total == 0) {
            node = end;
            continue;
        }
        HlFunctionWeights *function = &weights->functions[tree->function[node]];
        function->self += before[node + 1] - before[node];
        if (node >= function->counted_until) { /* else it is a recursive call, already counted */
            function->total += total;
            function->counted_until = end;
        }
        node++;
    }
}

static HlSamples slice(const HlSamples *all, HlTimeRange range)
{
    uint32_t first = hl_times_bisect(all->time_ns, all->count, range.start_ns);
    uint32_t end = hl_times_bisect(all->time_ns, all->count, range.end_ns);
    return (HlSamples){all->size,
                       range,
                       0,
                       end - first,
                       all->time_ns + first,
                       all->thread + first,
                       all->node + first,
                       all->weight + first,
                       all->stack + first,
                       all->cpu + first};
}

static bool pick_weighed(HlWeights *weights, const HlQuery *query, const HlSamples *all)
{
    HlTimeRange range = query ? query->preview : (HlTimeRange){0, 0};
    weights->samples = range.start_ns < range.end_ns ? slice(all, range) : *all;
    if (range.start_ns >= range.end_ns || query->count ||
        !hl_profile_get_metric(hl_symbols_get_profile(query->symbols), query->metric)->has_spans)
        return true;
    HlSamples later = slice(all, (HlTimeRange){range.start_ns, HL_TIME_MAX});
    if (!hl_samples_allocate(&weights->samples, weights->own_columns, later.count))
        return false;
    for (uint32_t i = 0; i < later.count; i++) {
        int64_t start_ns = MAX(later.time_ns[i] + 1 - later.weight[i], range.start_ns);
        int64_t end_ns = MIN(later.time_ns[i] + 1, range.end_ns);
        if (start_ns < end_ns)
            hl_samples_append(&weights->samples, &later, i, end_ns - 1, end_ns - start_ns);
    }
    return true;
}

const HlSamples *hl_snapshot_get_weighed_samples(const HlSnapshot *snapshot)
{
    return &snapshot->weights->samples;
}

HlWeights *hl_weights_new(const HlQuery *query, const HlShape *shape, const HlKept *kept,
                          uint32_t n_functions)
{
    HlWeights *weights = g_atomic_rc_box_new0(HlWeights);
    int64_t *before = weights->before = HL_TRY_ZEROES(int64_t, shape->tree->count);
    weights->functions = HL_TRY_ZEROES(HlFunctionWeights, n_functions);
    if (!before || !weights->functions || !pick_weighed(weights, query, &kept->samples)) {
        hl_weights_unref(weights);
        return NULL;
    }

    const HlSamples *samples = &weights->samples;
    for (uint32_t i = 0, end = samples->count; i < end; i++) {
        __builtin_prefetch(&before[samples->node[MIN(i + HL_LOOK_AHEAD, end - 1)] + 1], 1);
        before[samples->node[i] + 1] += samples->weight[i];
    }
    int64_t sum = 0;
    for (HlNodeId node = 0; node <= shape->tree->count; node++)
        before[node] = sum += before[node];
    weights->samples.total_weight = sum;
    sum_functions(shape->tree, weights);
    return weights;
}

HlWeights *hl_weights_new_summed(const HlTree *tree, int64_t *before, uint32_t n_functions)
{
    HlWeights *weights = g_atomic_rc_box_new(HlWeights);
    *weights = (HlWeights){before, HL_TRY_ZEROES(HlFunctionWeights, n_functions),
                           .samples.size = sizeof(HlSamples)};
    if (!before || !weights->functions) {
        hl_weights_unref(weights);
        return NULL;
    }
    sum_functions(tree, weights);
    return weights;
}

static void weights_clear(void *data)
{
    HlWeights *weights = data;
    for (size_t i = 0; i < G_N_ELEMENTS(weights->own_columns); i++)
        g_free(weights->own_columns[i]);
    g_free(weights->before);
    g_free(weights->functions);
}

void hl_weights_unref(HlWeights *weights)
{
    g_atomic_rc_box_release_full(weights, weights_clear);
}
