/* The call tree of one set of symbols, and what recent queries have made of it: shapes by the steps
 * that led to them, and weights by their filter and metric. So going back to an earlier question
 * costs nothing. What was used longest ago goes first, to stay within a budget of memory.
 *
 * It is reference-counted, and any thread may use it. */
#pragma once

#include "query/weights.h"

typedef struct HlQueryCache HlQueryCache;

/* Builds the tree. */
HlQueryCache *hl_query_cache_new(const HlQuery *query, GCancellable *cancellable, GError **error);
void hl_query_cache_unref(HlQueryCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlQueryCache, hl_query_cache_unref)

/* Whether the query needs this tree. The functions below take only queries that do. */
bool hl_query_cache_serves(const HlQueryCache *cache, const HlQuery *query);

/* The shape after all of the filter's steps on stacks. `known` is a shape of this tree that may be
 * a step on the way, or NULL. */
HlShape *hl_query_cache_dup_shape(HlQueryCache *cache, const HlQuery *query, HlShape *known,
                                  GCancellable *cancellable, GError **error);

/* What was stored for the same shape, filter and metric. Each result is a reference, or NULL. The
 * weights are those without a preview, and only if they are for `n_functions`. */
HlFilteredSamples *hl_query_cache_find_samples(HlQueryCache *cache, const HlQuery *query,
                                               const HlShape *shape, uint32_t n_functions,
                                               HlWeights **weights);
void hl_query_cache_store_samples(HlQueryCache *cache, const HlQuery *query, HlShape *shape,
                                  HlFilteredSamples *samples, uint32_t n_functions,
                                  HlWeights *weights);

/* A place for code/sites.c, which has its own lock. */
HlAttachment *hl_query_cache_get_sites(HlQueryCache *cache);
