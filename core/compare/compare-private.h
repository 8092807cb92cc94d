/* A comparison is one tree with a vector of weights for each run. The runs are numbered: the open
 * trace is 0, then come the others on its side, then those of the baseline. */
#pragma once

#include "query/query-private.h"

typedef struct {
    HlSymbols *symbols;
    guint first_leaves; /* where its metrics start among a shape's leaves */
    bool is_before;
} HlRunSource;

/* --- runs.c: the same question, put to each run --- */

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

/* --- function-matching.c and matching.c --- */

/* For each function of `other`, the id of the same one among those of `symbols`. Those that have no
 * match are numbered anew, and are in the overlays that are made from then on. */
HlFunctionId *hl_symbols_match_functions(HlSymbols *symbols, const HlSymbols *other);

/* Fails with the reason if `other` has no metric to compare with. */
HlMetricId hl_query_match_metric(const HlQuery *query, const HlProfile *other, GError **error);

/* --- sides.c --- */

typedef struct {
    HlSnapshot *weights;
    HlSnapshot *squares; /* or NULL */
    double variance;     /* of one unit of `squares`, or without them, of `weights` */
    double scale;
    const HlProfile *profile;
    bool is_before;
} HlRun;

enum {
    HL_ENOUGH_RUNS = 6,  /* to show how runs vary */
    HL_MAX_FREEDOM = 200 /* with more degrees of freedom, Student's t counts as normal */
};

typedef struct HlSides {
    GArray *runs; /* HlRun */
    guint n_before;
    HlScale scale;
    HlSnapshot *before;
    HlSnapshot *both;
    const HlProfile *uncounted; /* the first run that lacks counts of samples, or NULL */

    /* See statistics.c. */
    double total;
    double dispersion;
    double common_ratio;    /* after over before, for the function in the middle */
    double common_variance; /* of that, by sampling */
    double critical[HL_MAX_FREEDOM + 1];
} HlSides;

/* For a snapshot that is complete but for this. */
HlSides *hl_sides_new(const HlSnapshot *snapshot, GCancellable *cancellable, GError **error);
void hl_sides_unref(HlSides *sides);

/* --- statistics.c --- */

void hl_sides_calibrate(HlSides *sides);
