/* Queries that follow call paths through the tree. */
#include "query/query-private.h"

static int compare_children(const void *left, const void *right, void *data)
{
    const HlSnapshot *snapshot = data;
    HlNodeId a = *(const HlNodeId *)left;
    HlNodeId b = *(const HlNodeId *)right;
    int order = HL_COMPARE(hl_snapshot_get_node_total(snapshot, b),
                           hl_snapshot_get_node_total(snapshot, a));
    const HlFunctionId *function = snapshot->shape->tree->function;
    return order ? order
                 : strcmp(hl_snapshot_get_function(snapshot, function[a])->name,
                          hl_snapshot_get_function(snapshot, function[b])->name);
}

void hl_snapshot_append_children(const HlSnapshot *snapshot, HlNodeId node, int64_t least,
                                 GArray *children)
{
    const HlTree *tree = snapshot->shape->tree;
    guint first = children->len;
    for (HlNodeId child = node + 1; child < tree->end[node]; child = tree->end[child]) {
        if (hl_snapshot_get_node_total(snapshot, child) >= MAX(least, 1))
            g_array_append_val(children, child);
    }
    if (children->len > first + 1)
        g_qsort_with_data(&g_array_index(children, HlNodeId, first), (int)(children->len - first),
                          sizeof(HlNodeId), compare_children, (void *)snapshot);
}

GArray *hl_snapshot_list_path(const HlSnapshot *snapshot, HlNodeId node)
{
    const HlTree *tree = snapshot->shape->tree;
    guint depth = 0;
    for (HlNodeId at = node; at != HL_ROOT; at = tree->parent[at])
        depth++;
    GArray *path = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(HlFunctionId)), depth);
    for (HlNodeId at = node; at != HL_ROOT; at = tree->parent[at])
        g_array_index(path, HlFunctionId, --depth) = tree->function[at];
    return path;
}

HlNodeId hl_snapshot_find_path(const HlSnapshot *snapshot, const GArray *path)
{
    const HlTree *tree = snapshot->shape->tree;
    HlNodeId node = HL_ROOT;
    for (guint depth = 0; depth < path->len; depth++) {
        HlNodeId child = node + 1;
        while (child < tree->end[node] &&
               tree->function[child] != g_array_index(path, HlFunctionId, depth))
            child = tree->end[child];
        if (child >= tree->end[node])
            return HL_NONE;
        node = child;
    }
    return node;
}

uint8_t *hl_snapshot_mark_calls(const HlSnapshot *snapshot, HlFunctionId function)
{
    const HlTree *tree = snapshot->shape->tree;
    uint8_t *marks = g_new0(uint8_t, tree->count);
    for (HlNodeId node = HL_ROOT + 1; node < tree->count; node++) {
        if (tree->function[node] == function) {
            memset(marks + node, 1, tree->end[node] - node);
            node = tree->end[node] - 1;
        }
    }
    return marks;
}

/* Adds each sample's weight to the sum of every bit that its node has. Summing by whole bytes first
 * leaves the loop over the samples without a branch. */
static void sum_by_bit(const HlSamples *samples, uint32_t first, uint32_t end,
                       const uint32_t *node_bits, int64_t *sums)
{
    int64_t by_byte[4][256] = {0};
    for (uint32_t i = first; i < end; i++) {
        __builtin_prefetch(&node_bits[samples->node[MIN(i + HL_LOOK_AHEAD, end - 1)]]);
        uint32_t bits = node_bits[samples->node[i]];
#pragma GCC unroll 4
        for (int byte = 0; byte < 4; byte++)
            by_byte[byte][bits >> 8 * byte & 0xff] += samples->weight[i];
    }
    for (int bit = 0; bit < HL_ACTIVITY_BATCH; bit++) {
        for (int value = 0; value < 256; value++)
            sums[bit] += by_byte[bit / 8][value] * (value >> bit % 8 & 1);
    }
}

/* Spreads each span over the bins that it touches. */
static void spread_spans(const HlSamples *samples, const uint32_t *node_bits,
                         HlActivity *activities)
{
    double width = (double)(samples->span.end_ns - samples->span.start_ns) / HL_ACTIVITY_BINS;
    for (uint32_t i = 0; i < samples->count; i++) {
        double to = (double)(samples->time_ns[i] + 1 - samples->span.start_ns);
        double from = MAX(to - (double)samples->weight[i], 0);
        for (int bin = (int)(from / width); bin < HL_ACTIVITY_BINS && bin * width < to; bin++) {
            int64_t part = (int64_t)(MIN(to, (bin + 1) * width) - MAX(from, bin * width));
            for (uint32_t bits = node_bits[samples->node[i]]; bits; bits &= bits - 1)
                activities[__builtin_ctz(bits)].bins[bin] += part;
        }
    }
}

/* Each function is a bit, and each node gets the bits of the functions on its path. */
void hl_snapshot_sum_activity(const HlSnapshot *snapshot, const HlFunctionId *functions,
                              uint32_t count, HlActivity *activities)
{
    const HlTree *tree = snapshot->shape->tree;
    const HlSamples *samples = &snapshot->kept->samples;
    g_autofree uint32_t *bits =
        HL_TRY_ZEROES(uint32_t, hl_symbols_count_functions(snapshot->symbols));
    g_autofree uint32_t *on_path = HL_TRY_ZEROES(uint32_t, tree->count);
    memset(activities, 0, count * sizeof *activities);
    if (!bits || !on_path || samples->span.end_ns <= samples->span.start_ns)
        return;
    for (uint32_t i = 0; i < count; i++)
        bits[functions[i]] |= 1U << i;
    uint32_t last = 0; /* most nodes follow their parent, and need not wait for its store */
    for (HlNodeId node = HL_ROOT + 1; node < tree->count; node++) {
        HlNodeId parent = tree->parent[node];
        last = (parent + 1 == node ? last : on_path[parent]) | bits[tree->function[node]];
        on_path[node] = last;
    }

    if (hl_snapshot_get_metric(snapshot)->has_spans && !snapshot->query.count) {
        spread_spans(samples, on_path, activities);
        return;
    }
    int64_t length = samples->span.end_ns - samples->span.start_ns;
    for (uint32_t bin = 0, first = 0; bin < HL_ACTIVITY_BINS; bin++) {
        int64_t end_ns = samples->span.start_ns + length / HL_ACTIVITY_BINS * (bin + 1) +
                         length % HL_ACTIVITY_BINS * (bin + 1) / HL_ACTIVITY_BINS;
        uint32_t end = hl_times_bisect(samples->time_ns, samples->count, end_ns);
        int64_t sums[HL_ACTIVITY_BATCH] = {0};
        sum_by_bit(samples, first, end, on_path, sums);
        for (uint32_t i = 0; i < count; i++)
            activities[i].bins[bin] = sums[i];
        first = end;
    }
}
