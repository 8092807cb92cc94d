/* Unwinds the copy of the stack in one sample of `perf record --call-graph dwarf`. */
#pragma once

#include "cuts.h"
#include "fields.h"
#include "rules.h"

enum {
    /* The largest copy, if every frame were a bare return address. */
    PERF_MAX_UNWOUND_WORDS = PERF_MAX_RECORD_WORDS,
};

/* The user half of a callchain, as the kernel would write it: an instruction that was interrupted,
 * then return addresses. Around a signal frame, PERF_CONTEXT_USER starts another such run. */
typedef struct {
    uint64_t *words;
    size_t n_words;
    PerfCut cut;
    HlModuleId module; /* of the last address */
} PerfUnwound;

/* `unwound->words` must have room for PERF_MAX_UNWOUND_WORDS. False if the sample has no copy. */
bool perf_unwind(const PerfSample *sample, const char *architecture, HlProcessId process,
                 PerfRuleCache *rules, PerfUnwound *unwound);
