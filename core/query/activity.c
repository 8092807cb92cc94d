/* Sums when functions were on the stack, for sparklines. Each function is a bit, and each slot gets
 * the bits of the functions on its path. */
#include "query/prefetch.h"
#include "query/snapshot.h"

#include <hotloupe/parallel.h>

enum {
    BATCH = 256
};

typedef struct {
    const HlShape *shape;
    const HlColumns *columns;
    const uint32_t *function_bits;
    uint32_t *slot_bits;
    HlActivity *activities;
    uint32_t count; /* of the activities */
} Summing;

/* A call's slots are a run, so its bits are flipped at the two ends, and carried along later. Only
 * the slots in `own` are this part's. */
static inline void flip_call(const Summing *self, const HlSlots *slots, HlSlice own, HlNodeId node)
{
    const HlTree *tree = self->shape->tree;
    uint32_t bits = self->function_bits[tree->function[node]];
    uint32_t first = hl_slots_count_before(slots, node);
    uint32_t end = MAX(first + hl_slots_get_reach(slots, tree, node), own.first);
    first = MAX(first, own.first);
    if (first < own.end)
        self->slot_bits[first] ^= bits;
    if (end < own.end)
        self->slot_bits[end] ^= bits;
}

static void mark_some_slots(void *data, HlSlice slice)
{
    const Summing self = *(const Summing *)data;
    const HlTree tree = *self.shape->tree;
    const HlSlots slots = *self.shape->slots;
    HlNodeId first = MAX(slice.first, HL_ROOT + 1);
    if (first >= slice.end)
        return;
    HlSlice own = {.first = hl_slots_count_before(&slots, first),
                   .end = hl_slots_count_before(&slots, slice.end)};
    for (HlNodeId at = tree.parent[first]; at != HL_ROOT; at = tree.parent[at])
        flip_call(&self, &slots, own, at);
    /* Listing the calls first, a batch at a time, spares a branch. */
    HlNodeId calls[BATCH] = {0};
    for (HlNodeId node = first; node < slice.end;) {
        size_t count = 0;
        for (HlNodeId soon = node + BATCH; soon < MIN(node + 2 * BATCH, slice.end);
             soon += HL_IDS_IN_LINE)
            __builtin_prefetch(&tree.function[soon]);
#pragma GCC unroll 8
        for (HlNodeId end = MIN(node + BATCH, slice.end); node < end; node++) {
            calls[count] = node;
            count += self.function_bits[tree.function[node]] != 0;
        }
        for (size_t i = 0; i < count; i++)
            flip_call(&self, &slots, own, calls[i]);
    }
    uint32_t bits = 0;
    for (uint32_t slot = own.first; slot < own.end; slot++)
        self.slot_bits[slot] = bits ^= self.slot_bits[slot];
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
    const HlSamples samples = self.columns->samples;
    const uint32_t *slots = self.columns->slot;
    for (uint32_t bin = slice.first; bin < slice.end; bin++) {
        int64_t by_byte[4][256] = {0};
        for (uint32_t i = find_bin(&samples, bin), end = find_bin(&samples, bin + 1); i < end;
             i++) {
            hl_prefetch_slot(slots, i, end, self.slot_bits, sizeof *self.slot_bits);
            uint32_t bits = self.slot_bits[slots[i]];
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
static void spread_spans(const HlColumns *columns, const uint32_t *slot_bits,
                         HlActivity *activities)
{
    const HlSamples *samples = &columns->samples;
    double width = (double)(samples->span.end_ns - samples->span.start_ns) / HL_ACTIVITY_BINS;
    for (uint32_t i = 0; i < samples->count; i++) {
        double to = (double)(samples->time_ns[i] + 1 - samples->span.start_ns);
        double from = MAX(to - (double)samples->weight[i], 0);
        for (int bin = (int)(from / width); bin < HL_ACTIVITY_BINS && bin * width < to; bin++) {
            int64_t part = (int64_t)(MIN(to, (bin + 1) * width) - MAX(from, bin * width));
            for (uint32_t bits = slot_bits[columns->slot[i]]; bits; bits &= bits - 1)
                activities[__builtin_ctz(bits)].bins[bin] += part;
        }
    }
}

void hl_snapshot_sum_activity(const HlSnapshot *snapshot, const HlFunctionId *functions,
                              uint32_t count, HlActivity *activities)
{
    const HlTree *tree = snapshot->shape->tree;
    const HlColumns *columns = &snapshot->filtered->columns;
    const HlSamples *samples = &columns->samples;
    g_autofree uint32_t *function_bits =
        HL_TRY_ZEROES(uint32_t, hl_symbols_count_functions(snapshot->symbols));
    g_autofree uint32_t *slot_bits = HL_TRY_ZEROES(uint32_t, snapshot->shape->slots->count);
    memset(activities, 0, count * sizeof *activities);
    if (!function_bits || !slot_bits || samples->span.end_ns <= samples->span.start_ns)
        return;
    for (uint32_t i = 0; i < count; i++)
        function_bits[functions[i]] |= 1U << i;
    Summing self = {snapshot->shape, columns, function_bits, slot_bits, activities, count};
    hl_run_in_slices(tree->count, hl_count_slices(tree->count), mark_some_slots, &self);
    if (hl_snapshot_get_metric(snapshot)->has_spans && !snapshot->query.count)
        spread_spans(columns, slot_bits, activities);
    else
        hl_run_in_slices(HL_ACTIVITY_BINS, hl_count_slices(samples->count), sum_some_bins, &self);
}
