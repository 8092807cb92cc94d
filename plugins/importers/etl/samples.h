/* Turns the events of a survey into samples, with a metric for each source. Those of the
 * .NET runtime go to `activity`. */
#pragma once

#include "clr/activity.h"
#include "halves.h"
#include "survey.h"

/* Counts of the timer's and the hardware counters' samples. */
typedef struct {
    uint64_t n_with_stack;
    uint64_t n_cut;
} EtlTally;

EtlTally etl_add_samples(const EtlRecording *recording, EtlSurvey *survey, const EtlHalves *halves,
                         ClrActivity *activity, ClrPauses *pauses, HlBuilder *builder);
