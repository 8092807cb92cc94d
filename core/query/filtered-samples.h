/* The samples that a filter keeps, and how much each of its steps removed. Reference-counted. */
#pragma once

#include "query/columns.h"
#include "query/shape.h"
#include "query/time-set.h"

typedef struct {
    int64_t dropped_and_kept[2]; /* what the filter drops, and what it keeps */
} HlThreadWeights;

typedef struct {
    HlColumns columns;
    int64_t uniform_weight;
    int64_t *step_weights;  /* reaching each step, then what is kept */
    guint *thread_steps;    /* for each thread, the step that drops it, else the number of steps */
    int64_t *moved_weights; /* by each step */
    HlThreadWeights *threads;
    HlTimeSet *times; /* that the filter keeps, where `samples.span` does not say it all; or NULL */
} HlFilteredSamples;

static inline const HlMetric *hl_query_get_metric(const HlQuery *query)
{
    return hl_profile_get_metric(hl_symbols_get_profile(query->symbols), query->metric);
}

HlFilteredSamples *hl_filtered_samples_new(const HlQuery *query, const HlLeaves *leaves);
void hl_filtered_samples_unref(HlFilteredSamples *kept);
