/* Unwinds the copy of the stack in one sample of `perf record --call-graph dwarf`. */
#pragma once

#include "cuts.h"
#include "fields.h"
#include "rules.h"

enum {
    /* The largest copy, if every frame were a bare return address. */
    PERF_MAX_UNWOUND_WORDS = PERF_MAX_RECORD_WORDS,
};

/* The top byte of a word that is no address. */
#define PERF_HINT_TAG (UINT64_C(0x4a) << 56)
#define PERF_HINT_VALUE (UINT64_MAX >> 8)

/* The user half of a callchain, as the kernel would write it: an instruction that was interrupted,
 * then return addresses. Around a signal frame, PERF_CONTEXT_USER starts another such run.
 *
 * In a JVM, an address in code that was made at run time may be followed by the three words of
 * PerfJavaHints, each with PERF_HINT_TAG. */
typedef struct {
    uint64_t *words;
    size_t n_words;
    PerfCut cut;
    HlModuleId module; /* of the last address */
} PerfUnwound;

/* `unwound->words` must have room for PERF_MAX_UNWOUND_WORDS. False if the sample has no copy. */
bool perf_unwind(const PerfSample *sample, const char *architecture, HlProcessId process,
                 bool is_jvm, PerfRuleCache *rules, PerfUnwound *unwound);
