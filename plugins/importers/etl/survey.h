/* The first pass over a recording, which collects everything but the addresses of stacks. */
#pragma once

#include "coverage.h"
#include "journal.h"
#include "keys.h"
#include "transfers.h"

typedef struct {
    int64_t ticks;    /* first, for ticks.h */
    uint32_t new_tid; /* that comes in, or is woken */
    uint32_t old_tid; /* that leaves, or wakes */
    uint16_t cpu;
    uint8_t kind;   /* HlSwitchKind, for the old thread; or HL_SWITCH_WAKE */
    uint8_t reason; /* of a wait */
    bool is_from_interrupt;
} EtlSwitch;

typedef struct {
    uint64_t address;
    uint64_t bytes;
    uint32_t pid; /* of the owner */
    uint32_t flags;
    bool frees;
} EtlMemory;

typedef struct EtlReadings EtlReadings;

typedef struct {
    EtlJournal journal;
    EtlLanes lanes;
    EtlCoverage coverage;
    EtlKeys *keys;              /* until stacks are joined */
    EtlJournal managed;         /* the records of ETL_EVENT_MANAGED, unsorted */
    uint64_t n_samples;         /* but for idle ones */
    int64_t first_sample_ticks; /* idle or not; above the last if there is none */
    int64_t last_sample_ticks;
    GArray *switches;          /* EtlSwitch */
    GArray *memory;            /* EtlMemory */
    GArray *compact_switches;  /* see compact-switches.h */
    EtlReadings *readings;     /* see switch-counters.h */
    GArray *heap_calls;        /* see heaps.h */
    HlMetricId commits_metric; /* for virtual memory beside heaps; or HL_NONE */
    GArray *wake_ups;          /* EtlSwitch, if all events are logged */
    EtlTransfers *transfers;
    bool logs_all;
    bool wants_only_samples;
    int64_t first_ticks; /* see EtlPass */
    int64_t last_ticks;
    bool has_stacks;
    EtlDamage damage;
} EtlSurvey;

/* Takes the progress from 0 to `progress`. */
EtlSurvey *etl_survey_new(const EtlRecording *recording, HlBuilder *builder, double progress,
                          GError **error);
void etl_survey_free(EtlSurvey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EtlSurvey, etl_survey_free)
