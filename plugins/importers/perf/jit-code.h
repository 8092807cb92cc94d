/* The machine code and the lines of one function from a jitdump file. */
#pragma once

#include <hotloupe/builder.h>
#include <hotloupe/cursor.h>

typedef struct {
    GArray *places; /* HlBodyPlace */
    GBytes *bytes;  /* or NULL */
} PerfJitCode;

/* `lines` is the body of the debug record that came before the function, or is empty. Its addresses
 * lie `shift` past their instructions. The names of files go into `strings`. */
PerfJitCode *perf_jit_code_new(uint64_t start, uint64_t length, HlCursor code, HlCursor lines,
                               uint32_t shift, GStringChunk *strings);
void perf_jit_code_free(PerfJitCode *self);
