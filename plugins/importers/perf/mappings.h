/* Turns MMAP and KSYMBOL records, and JIT code, into the builder's modules and mappings. */
#pragma once

#include "survey.h"
#include "tasks.h"

#define PERF_PRECOMPILED_CODE "[precompiled code]"

typedef struct {
    const PerfRecording *recording;
    HlBuilder *builder;
    PerfTasks *tasks;
    int64_t recorded_at;
    bool has_kernel;
    GTree *jit_code; /* HlRowKey: the process and start of each function that a jitdump has named */
    GTree *files;    /* HlRowKey: the process, end and start of the code of each binary */
    GTree *replacements;     /* see replacements.h */
    GHashTable *running_ids; /* by path: the build ids that this machine supplies */
} PerfMappings;

void perf_mappings_init(PerfMappings *mappings, const PerfRecording *recording,
                        const PerfSurvey *survey, PerfTasks *tasks, HlBuilder *builder);

/* If the kernel was sampled but cannot be located, gives it all kernel addresses. */
void perf_mappings_cover_kernel(PerfMappings *mappings, const PerfSurvey *survey);

/* Whether it maps memory that no file is behind, as a JIT does. */
bool perf_change_is_anonymous(const PerfChange *change);

void perf_mappings_clear(PerfMappings *mappings);

void perf_mappings_apply(const PerfMappings *mappings, const PerfChange *change);

/* Takes a COMM, FORK or EXIT, after the tasks have. */
void perf_mappings_follow_task(const PerfMappings *mappings, const PerfChange *change);
