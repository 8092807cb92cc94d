/* Joins stacks to the events that a survey found.
 *
 * An event in the kernel gets its kernel half at once, and its user half when the thread returns to
 * user mode, which can be seconds later and on another CPU. That half is written once, and names
 * only the first event of the visit:
 *
 *     event A, kernel half of A, event B, kernel half of B, ... user half of A (and so of B)
 */
#pragma once

#include "halves.h"
#include "survey.h"

typedef struct {
    uint64_t n_key_uses;    /* by events of the survey */
    uint64_t n_broken_keys; /* uses that led to no stack, or to one that cannot be the event's */
    bool distrusts_keys;    /* so many led to a wrong stack that none is used */
} EtlJoin;

/* Gives each event its halves, in one more pass, or in two if there are stack keys. All mappings
 * must have been made. Takes the progress from `progress` to `end`. */
bool etl_join_stacks(const EtlRecording *recording, EtlSurvey *survey, EtlHalves *halves,
                     HlBuilder *builder, double progress, double end, EtlJoin *join,
                     GError **error);
