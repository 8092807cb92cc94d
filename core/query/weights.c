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

static void find_weighed(const HlQuery *query, const HlSamples *samples, uint32_t *first,
                         uint32_t *end)
{
    bool previews = query->preview.start_ns < query->preview.end_ns;
    *first =
        previews ? hl_times_bisect(samples->time_ns, samples->count, query->preview.start_ns) : 0;
    *end = previews ? hl_times_bisect(samples->time_ns, samples->count, query->preview.end_ns)
                    : samples->count;
}

void hl_snapshot_get_weighed_samples(const HlSnapshot *snapshot, uint32_t *first, uint32_t *end)
{
    find_weighed(&snapshot->query, &snapshot->kept->samples, first, end);
}

HlWeights *hl_weights_new(const HlQuery *query, const HlShape *shape, const HlKept *kept,
                          uint32_t n_functions)
{
    HlWeights *weights = g_atomic_rc_box_new0(HlWeights);
    int64_t *before = weights->before = HL_TRY_ZEROES(int64_t, shape->tree->count);
    weights->functions = HL_TRY_ZEROES(HlFunctionWeights, n_functions);
    if (!before || !weights->functions) {
        hl_weights_unref(weights);
        return NULL;
    }

    const HlSamples *samples = &kept->samples;
    uint32_t first = 0;
    uint32_t end = 0;
    find_weighed(query, samples, &first, &end);
    for (uint32_t i = first; i < end; i++) {
        __builtin_prefetch(&before[samples->node[MIN(i + HL_LOOK_AHEAD, end - 1)] + 1], 1);
        before[samples->node[i] + 1] += samples->weight[i];
    }
    int64_t sum = 0;
    for (HlNodeId node = 0; node <= shape->tree->count; node++)
        before[node] = sum += before[node];
    sum_functions(shape->tree, weights);
    return weights;
}

static void weights_clear(void *data)
{
    HlWeights *weights = data;
    g_free(weights->before);
    g_free(weights->functions);
}

void hl_weights_unref(HlWeights *weights)
{
    g_atomic_rc_box_release_full(weights, weights_clear);
}
