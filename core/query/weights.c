/* Weighs the call tree without walking any stack.
 *
 * Samples are added to their leaves, and a running sum is taken in depth-first order. A subtree is
 * a run of ids, so its total is one subtraction:
 *
 *     node     all   main  load  read  draw
 *     self     0     1     2     30    7
 *     before   0     0     1     3     33    40       total(load) = 33 - 1
 */
#include "base/parts.h"
#include "query/query-private.h"

enum {
    BATCH = 4096
};

/* Each part of the work takes a run of nodes. */
typedef struct {
    const HlTree *tree;
    const HlSamples *samples;
    bool is_uniform;
    int64_t *before;
    HlFunctionWeights *functions[HL_MAX_PARTS];
} Weighing;

/* The slice is of `before`. Listing its samples first, a batch at a time, spares a branch. */
static void sum_nodes(void *data, HlSlice slice)
{
    const Weighing *self = data;
    int64_t *before = self->before;
    uint32_t length = slice.end - slice.first;
    int64_t sum = 0;
    for (uint32_t start = 0, end = self->samples->count; start < end; start += BATCH) {
        uint32_t rows[BATCH];
        uint32_t count = 0;
        /* If all weigh the same, the first batch's weights serve from the cache. */
        const int64_t *weights = self->samples->weight + (self->is_uniform ? 0 : start);
        const HlNodeId *nodes = self->samples->node + start;
        for (uint32_t i = 0, size = MIN(BATCH, end - start); i < size; i++) {
            rows[count] = i;
            count += nodes[i] + 1 - slice.first < length;
            sum += weights[i] & -(int64_t)(nodes[i] + 1 < slice.first);
        }
        for (uint32_t i = 0; i < count; i++) {
            __builtin_prefetch(&before[nodes[rows[MIN(i + HL_LOOK_AHEAD, count - 1)]] + 1], 1);
            before[nodes[rows[i]] + 1] += weights[rows[i]];
        }
    }
    for (uint32_t i = slice.first; i < slice.end; i++)
        before[i] = sum += before[i];
}

static void sum_some_functions(void *data, HlSlice slice)
{
    const Weighing *self = data;
    const HlFunctionId *function_of = self->tree->function;
    const HlNodeId *end_of = self->tree->end;
    const int64_t *before = self->before;
    HlFunctionWeights *functions = self->functions[slice.index];
    HlNodeId node = MAX(slice.first, HL_ROOT + 1);
    if (node >= slice.end)
        return;
    /* Earlier slices count the callers of this one's first node. */
    for (HlNodeId at = self->tree->parent[node]; at != HL_ROOT; at = self->tree->parent[at])
        functions[function_of[at]].counted_until = end_of[at];
    while (node < slice.end) {
        HlNodeId end = end_of[node];
        int64_t total = before[end] - before[node];
        if (total == 0) {
            node = end;
            continue;
        }
        HlFunctionWeights *function = &functions[function_of[node]];
        function->self += before[node + 1] - before[node];
        if (node >= function->counted_until) { /* else it is a recursive call, already counted */
            function->total += total;
            function->counted_until = end;
        }
        node++;
    }
}

static bool sum_functions(const HlTree *tree, HlWeights *weights, uint32_t n_functions)
{
    Weighing self = {tree, .before = weights->before};
    guint n_parts = hl_count_parts(tree->count);
    bool has_room = true;
    for (guint i = 0; i < n_parts; i++)
        has_room &= (self.functions[i] = HL_TRY_ZEROES(HlFunctionWeights, n_functions)) != NULL;
    if (has_room)
        hl_run_in_parts(tree->count, n_parts, sum_some_functions, &self);
    weights->functions = self.functions[0];
    for (guint i = 1; i < n_parts; i++) {
        for (HlFunctionId id = 0; has_room && id < n_functions; id++) {
            weights->functions[id].self += self.functions[i][id].self;
            weights->functions[id].total += self.functions[i][id].total;
        }
        g_free(self.functions[i]);
    }
    return has_room;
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
    const HlTree *tree = shape->tree;
    HlWeights *weights = g_atomic_rc_box_new0(HlWeights);
    weights->before = HL_TRY_ZEROES(int64_t, tree->count);
    if (weights->before && pick_weighed(weights, query, &kept->samples)) {
        bool is_uniform = kept->uniform_weight && !weights->own_columns[0];
        hl_run_in_parts(tree->count + 1, hl_count_parts(tree->count), sum_nodes,
                        &(Weighing){tree, &weights->samples, is_uniform, weights->before});
        weights->samples.total_weight = weights->before[tree->count];
        if (sum_functions(tree, weights, n_functions))
            return weights;
    }
    hl_weights_unref(weights);
    return NULL;
}

HlWeights *hl_weights_new_summed(const HlTree *tree, int64_t *before, uint32_t n_functions)
{
    HlWeights *weights = g_atomic_rc_box_new(HlWeights);
    *weights = (HlWeights){before, .samples.size = sizeof(HlSamples)};
    if (before && sum_functions(tree, weights, n_functions))
        return weights;
    hl_weights_unref(weights);
    return NULL;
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
