/* A snapshot is four layers. Each is reference-counted and rests on the one before, so a new
 * snapshot redoes only those from the first that its query changes:
 *
 *     symbols ─▶ HlShape ─▶ HlKept ─▶ HlWeights ─▶ HlMatchSet
 *                  metric, filter ┘  preview ┘     search ┘
 *
 * A constructor returns NULL when memory runs out. */
#pragma once

#include "base/base.h"

#include <hotloupe-host/query.h>

/* How many rows ahead a loop asks for the memory that it will jump to. */
#define HL_LOOK_AHEAD 32

typedef struct {
    HlTree tree;
    HlNodeId *stack_nodes; /* for each stack, the node at its leaf */
} HlShape;

HlShape *hl_shape_new(const HlSymbols *symbols);
void hl_shape_unref(HlShape *shape);

typedef struct {
    HlSamples samples;
    void *own_columns[4];   /* those that are not the metric's own */
    int64_t uniform_weight; /* of every sample, or 0 if they differ */
    int64_t *step_weights;  /* reaching each step, then what is kept */
    guint *thread_steps;    /* for each thread, the step that drops it, else the number of steps */
    int64_t *thread_unfiltered;
    int64_t *thread_totals;
} HlKept;

HlKept *hl_kept_new(const HlQuery *query, const HlShape *shape);
void hl_kept_unref(HlKept *kept);

typedef struct {
    int64_t self;
    int64_t total;
    HlNodeId counted_until; /* the end of its last subtree that was added to `total` */
} HlFunctionWeights;

typedef struct {
    /* For each node, and one past the last: the self weight of all earlier nodes. */
    int64_t *before;
    HlFunctionWeights *functions;
} HlWeights;

HlWeights *hl_weights_new(const HlQuery *query, const HlShape *shape, const HlKept *kept);
void hl_weights_unref(HlWeights *weights);

typedef struct {
    HlMatches matches;
    GBytes *flags; /* one byte for each function; NULL without a search */
} HlMatchSet;

/* `known` has the flags for the same search and symbols, or is NULL. */
HlMatchSet *hl_match_set_new(const HlSnapshot *snapshot, const HlMatchSet *known,
                             GCancellable *cancellable);
void hl_match_set_unref(HlMatchSet *set);

struct HlSnapshot {
    HlQuery query;
    HlShape *shape;
    HlKept *kept;
    HlWeights *weights;
    HlMatchSet *match_set;
};

/* Takes and drops the references that a query holds. A copy always has a filter. */
HlQuery hl_query_copy(const HlQuery *query);
void hl_query_clear(HlQuery *query);

#define HL_ACTIVITY_BINS 52
#define HL_ACTIVITY_BATCH 64

typedef struct {
    int64_t bins[HL_ACTIVITY_BINS];
} HlActivity;

/* When each of up to HL_ACTIVITY_BATCH functions was on the stack, over the filter's span. */
void hl_snapshot_sum_activity(const HlSnapshot *snapshot, const HlFunctionId *functions,
                              uint32_t count, HlActivity *activities);
