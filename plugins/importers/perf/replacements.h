/* .NET can replace a method's first tier while that runs in a loop. On x86-64 the new code's frame
 * lies below the old one, and its record has the caller's frame pointer but a return address in the
 * old code. This keeps what is needed to step over both frames. */
#pragma once

#include "jit-code.h"

typedef struct {
    bool is_replacement;
    uint32_t frame_bytes; /* of a first tier, below its record; 0 if unknown */
} PerfTierFrame;

GTree *perf_replacements_new(void);

/* `code` may be NULL. */
void perf_replacements_add(GTree *replacements, HlProcessId process, HlExtent place,
                           const char *tier, const PerfJitCode *code);

PerfTierFrame perf_replacements_find(GTree *replacements, HlProcessId process, uint64_t address);
