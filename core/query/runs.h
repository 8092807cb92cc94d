/* Puts one query to each run of its comparison. The runs are numbered: the open trace is 0, then
 * come the others on its side, then those of the baseline. */
#pragma once

#include "query/weights.h"

typedef struct {
    HlSymbols *symbols;
    guint first_leaves; /* where its metrics start among a shape's leaves */
    bool is_before;
} HlRunSource;

/* An array of HlRunSource. Without a comparison it has just the open trace. */
GArray *hl_query_list_runs(const HlQuery *query);

/* Whether two queries need the same tree, as far as their comparisons go. */
bool hl_comparisons_share_files(const HlComparison *a, const HlComparison *b);

typedef struct {
    HlWeights *weights;
    double quantum;     /* if not 0, the weight of one sample */
    HlWeights *squares; /* else this weighs each sample by its square, in units of `square_unit` */
    double square_unit;
    bool lacks_counts; /* nothing tells how many samples a row is, so each is taken for one */
    double extent;     /* the time or the number of frames that the filter keeps */
} HlRunWeights;

/* `known` has the weights if the run is the open trace, or is NULL. The squares are left out unless
 * `with_noise`. Clear the result even after a failure. */
bool hl_run_weigh(const HlQuery *query, const HlRunSource *run, const HlShape *shape,
                  uint32_t n_functions, const HlSnapshot *known, bool with_noise,
                  HlRunWeights *result, GError **error);
void hl_run_weights_clear(HlRunWeights *weights);

/* The HlOwnLine of one of a snapshot's runs, with that run's own function ids. If `is_squared`,
 * they are weighed as HlRunWeights' squares are. NULL if memory runs out. */
GPtrArray *hl_run_list_own_lines(const HlSnapshot *snapshot, const HlRunSource *run,
                                 bool is_squared);
