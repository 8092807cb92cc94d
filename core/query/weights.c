/* Weighs the call tree without walking any stack.
 *
 * Samples are added to their slots, and a running sum is taken. A subtree's slots are a run, so its
 * total is one subtraction:
 *
 *     node     all   main  load  read  draw
 *     self                 2     30    7
 *     before               0     2     32    39       total(load) = 32 - 0
 */
#include "query/weights.h"

#include "query/prefetch.h"
#include "query/snapshot.h"

#include <hotloupe/parallel.h>

enum {
    PROBES = 64,
    BLOCK = 1024,
    /* Nodes that are summed without asking whether they weigh anything. */
    STRETCH = HL_SLOT_BLOCK / 2,
};

/* --- Slots --- */

/* Each part takes a run of samples, and has sums of its own. */
typedef struct {
    const HlColumns *columns;
    int64_t usual_weight; /* of nearly all; or 0 */
    void *sums[HL_MAX_SLICES];
    int64_t *before;
} Adding;

static void add_some_samples(void *data, HlSlice slice)
{
    const Adding *self = data;
    const uint32_t *slots = self->columns->slot;
    const int64_t *weights = self->columns->samples.weight;
    int64_t *sums = self->sums[slice.index];
    for (uint32_t i = slice.first; i < slice.end; i++) {
        hl_prefetch_slot(slots, i, slice.end, sums, sizeof *sums);
        sums[slots[i]] += weights[i];
    }
}

/* Samples of the usual weight are counted in bytes, which mostly stay in the cache. The others, and
 * what overflows, go straight to the result. */
static void count_some_samples(void *data, HlSlice slice)
{
    const Adding *self = data;
    const uint32_t *slots = self->columns->slot;
    const int64_t *weights = self->columns->samples.weight;
    int64_t usual = self->usual_weight;
    int64_t *others = self->before + 1;
    uint8_t *counts = self->sums[slice.index];
    for (uint32_t i = slice.first; i < slice.end; i++) {
        hl_prefetch_slot(slots, i, slice.end, counts, sizeof *counts);
        if (G_UNLIKELY(weights[i] != usual))
            __atomic_fetch_add(&others[slots[i]], weights[i], __ATOMIC_RELAXED);
        else if (G_UNLIKELY(++counts[slots[i]] == 0))
            __atomic_fetch_add(&others[slots[i]], usual * (UINT8_MAX + 1), __ATOMIC_RELAXED);
    }
}

/* A timer gives its samples one weight, but for the few that stand for a missed tick as well. */
static int64_t guess_usual_weight(const HlSamples *samples)
{
    int64_t usual = samples->count ? samples->weight[samples->count / 2] : 0;
    uint32_t n_others = 0;
    for (uint64_t probe = 0; usual && probe < PROBES; probe++)
        n_others += samples->weight[samples->count * probe / PROBES] != usual;
    return n_others <= PROBES / 16 ? usual : 0;
}

/* A block at a time, so that `before` goes through memory once. */
static void take_running_sum(const Adding *self, guint n_slices, uint32_t n_slots)
{
    int64_t *before = self->before + 1;
    int64_t usual = self->usual_weight;
    int64_t sum = 0;
    for (uint32_t first = 0; first < n_slots; first += BLOCK) {
        uint32_t end = MIN(first + BLOCK, n_slots);
        for (guint part = 0; part < n_slices; part++) {
            const uint8_t *counts = self->sums[part];
            const int64_t *sums = self->sums[part];
            for (uint32_t slot = first; usual && slot < end; slot++)
                before[slot] += counts[slot] * usual;
            for (uint32_t slot = first; !usual && slot < end; slot++)
                before[slot] += sums[slot];
        }
        for (uint32_t slot = first; slot < end; slot++)
            before[slot] = sum += before[slot];
    }
}

static int64_t *sum_slots(const HlColumns *columns, uint32_t n_slots)
{
    uint32_t count = columns->samples.count;
    int64_t usual = guess_usual_weight(&columns->samples);
    /* Past two, a part pays only if it has more samples to add than slots to clear. */
    guint n_slices = MIN(hl_count_slices(count), count / MAX(n_slots, 1) + 2);
    Adding self = {columns, usual, .before = HL_TRY_ZEROES(int64_t, n_slots)};
    bool has_room = self.before != NULL;
    for (guint i = 0; i < n_slices; i++) {
        self.sums[i] = hl_try_array(n_slots + 1, usual ? 1 : sizeof(int64_t), true);
        has_room &= self.sums[i] != NULL;
    }
    if (has_room) {
        hl_run_in_slices(count, n_slices, usual ? count_some_samples : add_some_samples, &self);
        take_running_sum(&self, n_slices, n_slots);
    } else {
        g_clear_pointer(&self.before, g_free);
    }
    for (guint i = 0; i < n_slices; i++)
        g_free(self.sums[i]);
    return self.before;
}

/* --- Functions --- */

/* Each part takes a run of nodes. */
typedef struct {
    const HlShape *shape;
    const int64_t *before;
    HlFunctionWeights *functions[HL_MAX_SLICES];
} Summing;

static void sum_some_functions(void *data, HlSlice slice)
{
    const Summing *self = data;
    const HlTree tree = *self->shape->tree;
    const HlSlots slots = *self->shape->slots;
    const int64_t *before = self->before;
    HlFunctionWeights *functions = self->functions[slice.index];
    HlNodeId node = MAX(slice.first, HL_ROOT + 1);
    if (node >= slice.end)
        return;
    for (uint32_t slot = hl_slots_count_before(&slots, node),
                  end = hl_slots_count_before(&slots, slice.end);
         slot < end; slot++)
        functions[slots.function[slot]].self += before[slot + 1] - before[slot];

    while (node < slice.end) {
        if (hl_weigh_nodes(&slots, before, node, tree.end[node]) == 0) {
            node = tree.end[node];
            continue;
        }
        const int64_t *of_block = before + slots.before_block[node / HL_SLOT_BLOCK];
        size_t end = MIN((node / STRETCH + 1) * STRETCH, slice.end);
#pragma GCC unroll 4
        for (size_t at = node; at < end; at++) {
            const int64_t *first = of_block + slots.before_node[at];
            functions[tree.function[at]].total +=
                first[hl_slots_get_reach(&slots, &tree, at)] - *first;
        }
        node = (HlNodeId)end;
    }
}

static bool sum_functions(const HlShape *shape, HlWeights *weights, uint32_t n_functions)
{
    Summing self = {shape, weights->before};
    guint n_slices = hl_count_slices(shape->tree->count);
    bool has_room = true;
    for (guint i = 0; i < n_slices; i++)
        has_room &= (self.functions[i] = HL_TRY_ZEROES(HlFunctionWeights, n_functions)) != NULL;
    if (has_room)
        hl_run_in_slices(shape->tree->count, n_slices, sum_some_functions, &self);
    weights->functions = self.functions[0];
    for (guint i = 1; i < n_slices; i++) {
        for (HlFunctionId id = 0; has_room && id < n_functions; id++) {
            weights->functions[id].self += self.functions[i][id].self;
            weights->functions[id].total += self.functions[i][id].total;
        }
        g_free(self.functions[i]);
    }
    return has_room;
}

/* --- Life --- */

static HlColumns borrow_range(const HlColumns *all, HlTimeRange range)
{
    const HlSamples *samples = &all->samples;
    HlColumns some =
        hl_columns_borrow(all, hl_times_bisect(samples->time_ns, samples->count, range.start_ns),
                          hl_times_bisect(samples->time_ns, samples->count, range.end_ns));
    some.samples.span = range;
    return some;
}

static bool pick_weighed(HlColumns *weighed, const HlQuery *query, const HlColumns *all)
{
    bool has_preview = query && !hl_query_get_metric(query)->freed_ns;
    HlTimeRange range = has_preview ? query->preview : (HlTimeRange){0, 0};
    *weighed = range.start_ns < range.end_ns ? borrow_range(all, range)
                                             : hl_columns_borrow(all, 0, all->samples.count);
    if (range.start_ns >= range.end_ns || query->count || !hl_query_get_metric(query)->has_spans)
        return true;
    HlColumns later = borrow_range(all, (HlTimeRange){range.start_ns, HL_TIME_MAX});
    if (!hl_columns_allocate(weighed, later.samples.count, later.samples.labels))
        return false;
    for (uint32_t i = 0; i < later.samples.count; i++) {
        int64_t after_ns = later.samples.time_ns[i] + 1;
        int64_t start_ns = MAX(after_ns - later.samples.weight[i], range.start_ns);
        int64_t end_ns = MIN(after_ns, range.end_ns);
        if (start_ns < end_ns)
            hl_columns_append(weighed, &later, i, end_ns - 1, end_ns - start_ns);
    }
    return true;
}

const HlSamples *hl_snapshot_get_weighed_samples(const HlSnapshot *snapshot)
{
    return &snapshot->weights->columns.samples;
}

HlWeights *hl_weights_new(const HlQuery *query, const HlShape *shape, const HlFilteredSamples *kept,
                          uint32_t n_functions)
{
    HlWeights *weights = g_atomic_rc_box_new0(HlWeights);
    HlColumns *weighed = &weights->columns;
    uint32_t n_slots = shape->slots->count;
    if (pick_weighed(weighed, query, &kept->columns))
        weights->before = sum_slots(weighed, n_slots);
    if (weights->before && sum_functions(shape, weights, n_functions)) {
        weighed->samples.total_weight = weights->before[n_slots];
        return weights;
    }
    hl_weights_unref(weights);
    return NULL;
}

HlWeights *hl_weights_new_summed(const HlShape *shape, int64_t *before, uint32_t n_functions)
{
    HlWeights *weights = g_atomic_rc_box_new(HlWeights);
    *weights = (HlWeights){before, .columns.samples.size = sizeof(HlSamples)};
    if (before && sum_functions(shape, weights, n_functions))
        return weights;
    hl_weights_unref(weights);
    return NULL;
}

static void weights_clear(void *data)
{
    HlWeights *weights = data;
    hl_columns_clear(&weights->columns);
    g_free(weights->before);
    g_free(weights->functions);
}

void hl_weights_unref(HlWeights *weights)
{
    g_atomic_rc_box_release_full(weights, weights_clear);
}
