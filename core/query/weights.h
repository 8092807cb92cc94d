/* The sums of filtered samples over the nodes and functions of a shape. Reference-counted. */
#pragma once

#include "query/filtered-samples.h"

typedef struct {
    int64_t self;
    int64_t total;
} HlFunctionWeights;

typedef struct {
    /* For each slot, and one past the last: the weight of all earlier slots. */
    int64_t *before;
    HlFunctionWeights *functions;
    HlColumns columns; /* that were weighed */
} HlWeights;

/* The self weight of the nodes from `first` up to `end`. */
static inline int64_t hl_weigh_nodes(const HlSlots *slots, const int64_t *before, HlNodeId first,
                                     HlNodeId end)
{
    return before[hl_slots_count_before(slots, end)] - before[hl_slots_count_before(slots, first)];
}

/* Takes `before` over, which may be NULL for lack of memory. It has no samples. */
HlWeights *hl_weights_new_summed(const HlShape *shape, int64_t *before, uint32_t n_functions);

/* `query` gives the previewed range, and may be NULL. */
HlWeights *hl_weights_new(const HlQuery *query, const HlShape *shape, const HlFilteredSamples *kept,
                          uint32_t n_functions);
void hl_weights_unref(HlWeights *weights);
