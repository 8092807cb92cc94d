/* Sums when functions were on the stack, for sparklines. Each function is a bit, and each node gets
 * the bits of the functions on its path. */
#include "base/parts.h"
#include "query/query-private.h"

typedef struct {
    const HlTree *tree;
    const HlSamples *samples;
    const uint32_t *function_bits;
    uint32_t *node_bits;
    HlActivity *activities;
    uint32_t count; /* of the activities */
} Summing;

static void mark_some_paths(void *data, HlSlice slice)
{
    const Summing self = *(const Summing *)data;
    const HlTree tree = *self.tree;
    HlNodeId first = MAX(slice.first, HL_ROOT + 1);
    if (first >= slice.end)
        return;
    /* Any parent before the slice is a caller of its first node. For each bit, this is the
     * outermost of those that has it. */
    HlNodeId outermost[HL_ACTIVITY_BATCH];
    memset(outermost, 0xff, sizeof outermost);
    for (HlNodeId at = tree.parent[first]; at != HL_ROOT; at = tree.parent[at]) {
        for (uint32_t bits = self.function_bits[tree.function[at]]; bits; bits &= bits - 1)
            outermost[__builtin_ctz(bits)] = at;
    }
    uint32_t bits = 0;
    for (HlNodeId node = first; node < slice.end; node++) {
        HlNodeId parent = tree.parent[node];
        if (G_UNLIKELY(parent < first)) {
            bits = 0;
            for (int bit = 0; bit < HL_ACTIVITY_BATCH; bit++)
                bits |= (uint32_t)(outermost[bit] <= parent) << bit;
        } else {
            /* Most follow their parent, and need not wait for its store. The root has no bits. */
            uint32_t follows = -(uint32_t)(parent + 1 == node);
            bits = (bits & follows) | self.node_bits[parent & ~follows];
        }
        self.node_bits[node] = bits |= self.function_bits[tree.function[node]];
    }
}

/* The first sample of a bin, or of the one after the last. */
static uint32_t find_bin(const HlSamples *samples, uint32_t bin)
{
    int64_t length = samples->span.end_ns - samples->span.start_ns;
    return hl_times_bisect(samples->time_ns, samples->count,
                           samples->span.start_ns + length / HL_ACTIVITY_BINS * bin +
                               length % HL_ACTIVITY_BINS * bin / HL_ACTIVITY_BINS);
}

/* Summing by whole bytes first leaves the loop over the samples without a branch. */
static void sum_some_bins(void *data, HlSlice slice)
{
    const Summing self = *(const Summing *)data;
    const HlSamples samples = *self.samples;
    for (uint32_t bin = slice.first; bin < slice.end; bin++) {
        int64_t by_byte[4][256] = {0};
        for (uint32_t i = find_bin(&samples, bin), end = find_bin(&samples, bin + 1); i < end;
             i++) {
            __builtin_prefetch(&self.node_bits[samples.node[MIN(i + HL_LOOK_AHEAD, end - 1)]]);
            uint32_t bits = self.node_bits[samples.node[i]];
            int64_t weight = samples.weight[i];
#pragma GCC unroll 4
            for (int byte = 0; byte < 4; byte++)
                by_byte[byte][bits >> 8 * byte & 0xff] += weight;
        }
        for (uint32_t bit = 0; bit < self.count; bit++) {
            for (int value = 0; value < 256; value++)
                self.activities[bit].bins[bin] += by_byte[bit / 8][value] * (value >> bit % 8 & 1);
        }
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

void hl_snapshot_sum_activity(const HlSnapshot *snapshot, const HlFunctionId *functions,
                              uint32_t count, HlActivity *activities)
{
    const HlTree *tree = snapshot->shape->tree;
    const HlSamples *samples = &snapshot->kept->samples;
    g_autofree uint32_t *function_bits =
        HL_TRY_ZEROES(uint32_t, hl_symbols_count_functions(snapshot->symbols));
    g_autofree uint32_t *node_bits = HL_TRY_ZEROES(uint32_t, tree->count);
    memset(activities, 0, count * sizeof *activities);
    if (!function_bits || !node_bits || samples->span.end_ns <= samples->span.start_ns)
        return;
    for (uint32_t i = 0; i < count; i++)
        function_bits[functions[i]] |= 1U << i;
    Summing self = {tree, samples, function_bits, node_bits, activities, count};
    hl_run_in_parts(tree->count, hl_count_parts(tree->count), mark_some_paths, &self);
    if (hl_snapshot_get_metric(snapshot)->has_spans && !snapshot->query.count)
        spread_spans(samples, node_bits, activities);
    else
        hl_run_in_parts(HL_ACTIVITY_BINS, hl_count_parts(samples->count), sum_some_bins, &self);
}
