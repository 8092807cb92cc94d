/* Counts the stacks that lost their roots, by cause, and tells the user what to do about each. */
#pragma once

#include <hotloupe/builder.h>

typedef enum {
    PERF_CUT_NONE,
    PERF_CUT_DEPTH,        /* the kernel's limit on a callchain */
    PERF_CUT_COPY,         /* the stack goes on past its copy */
    PERF_CUT_LARGEST_COPY, /* the same, where no copy can be larger */
    PERF_CUT_BINARY,       /* a module's binary was not found */
    PERF_CUT_RULE,         /* no rule or frame pointer leads to a caller */
    PERF_CUT_JIT,          /* the same, in code that was made at run time */
    PERF_CUT_PROCESSOR,    /* not one whose stacks are unwound */
    PERF_N_CUTS,
} PerfCut;

typedef struct {
    uint64_t by_cause[PERF_N_CUTS];
    GArray *by_missing_binary; /* uint64_t, for each module */
    HlModuleId jit_module;     /* in which the last was cut for PERF_CUT_JIT */
} PerfCuts;

void perf_cuts_init(PerfCuts *cuts);
void perf_cuts_clear(PerfCuts *cuts);

/* Counts one stack. `module` matters only with PERF_CUT_BINARY. */
void perf_cuts_count(PerfCuts *cuts, PerfCut cause, HlModuleId module);

/* Adds the note, if any stack was cut. */
void perf_cuts_explain(const PerfCuts *cuts, uint64_t n_samples, HlBuilder *builder);
