/* A snapshot is made in stages. Each is reference-counted and rests on the one before, so a new
 * snapshot redoes only those from the first that its query changes:
 *
 *     symbols ─▶ HlShape ─▶ HlShape ─▶ HlFilteredSamples ─▶ HlWeights ─▶ HlMatchSet
 *        steps on stacks ┘  other steps ┘            preview ┘    search ┘
 *
 * analysis/answer.c puts them together. */
#pragma once

#include "query/cache.h"
#include "query/search.h"

struct HlSnapshot {
    HlQuery query;
    HlSymbols *symbols; /* the query's, with groups and marks */
    HlQueryCache *cache;
    HlShape *shape;
    HlFilteredSamples *filtered;
    HlWeights *weights;
    HlMatchSet *match_set;
    GPtrArray *own_lines; /* once they have been asked for; or NULL */
    int own_lines_lock;

    /* These are NULL without a comparison. The two snapshots belong to the sides. */
    HlAttachment sides;
    HlSnapshot *baseline;
    HlSnapshot *both;
};

static inline int64_t hl_snapshot_weigh_nodes(const HlSnapshot *snapshot, HlNodeId first,
                                              HlNodeId end)
{
    return hl_weigh_nodes(snapshot->shape->slots, snapshot->weights->before, first, end);
}

/* The same but for its weights, which it takes over. It has no sides. */
HlSnapshot *hl_snapshot_new_with_weights(const HlSnapshot *snapshot, HlWeights *weights);

/* Takes and drops the references that a query holds. A copy always has a filter. */
HlQuery hl_query_copy(const HlQuery *query);
void hl_query_clear(HlQuery *query);

/* Which stages a snapshot for `b` cannot take from one for `a`. Both are copies. */
HlChanges hl_queries_compare(const HlQuery *a, const HlQuery *b);
