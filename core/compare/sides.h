/* The two sides of a comparison: one tree, with a vector of weights for each run. */
#pragma once

#include "query/snapshot.h"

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

/* Completes a snapshot that has a comparison. `same` is one with the same weights, or NULL. */
bool hl_snapshot_add_sides(HlSnapshot *snapshot, const HlSnapshot *same, GCancellable *cancellable,
                           GError **error);

/* NULL without a comparison. */
static inline const HlSides *hl_snapshot_get_sides(const HlSnapshot *snapshot)
{
    return snapshot->sides.data;
}

/* --- statistics.c --- */

void hl_sides_calibrate(HlSides *sides);
