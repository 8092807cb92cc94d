/* The first pass over the records: everything that must be known before a sample can be placed,
 * and the counts that the notes report. */
#pragma once

#include "changes.h"
#include "rings.h"

typedef struct {
    struct PerfSurveyPass *pass;
    PerfChanges changes;
    PerfEnd end;
    PerfRings rings;

    uint64_t n_samples;
    uint64_t n_unreadable;   /* records */
    int64_t first_sample_ns; /* HL_TIME_MAX if no sample has a time */
    int64_t last_sample_ns;  /* 0 then */
    int64_t last_ns;         /* of any sample or change */
    int64_t ended_at;        /* the Unix second by which the last record was written, or 0 */
    bool has_kernel_samples;
    bool has_stack_copies;
    bool has_deferred_chains;
    bool has_hardware_trace;
    bool has_switches;
    bool is_system_wide;       /* it has seen the idle thread or the first process */
    bool has_partial_mappings; /* perf gave up listing those of a running process */

    /* Of all samples, how many... */
    uint64_t n_with_branch_stack; /* that stands for the user half of the callchain */
    uint64_t n_without_chain;
    uint64_t n_wait_totals;

    /* Doubles, so that no count in a file can overflow them. */
    double n_lost;
    double n_throttled; /* an estimate of the samples not taken; 0 where the rate is unknown */
    uint64_t n_throttles;
} PerfSurvey;

/* It also completes `recording` with what a pipe has among its records. */
PerfSurvey *perf_survey_new(PerfRecording *recording);

/* Takes the next record. False if the pass cannot go on. */
bool perf_survey_add(PerfSurvey *survey, const PerfRecord *record, GError **error);

/* Brings the sums up to date with the records so far. */
void perf_survey_settle(PerfSurvey *survey);

/* After the last record. */
bool perf_survey_finish(PerfSurvey *survey, PerfRecords *records, GError **error);

void perf_survey_free(PerfSurvey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PerfSurvey, perf_survey_free)
