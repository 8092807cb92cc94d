/* The machine code and the lines of the functions in a jitdump file. */
#pragma once

#include <hotloupe/builder.h>
#include <hotloupe/cursor.h>

typedef struct {
    GArray *places; /* HlBodyPlace */
    GBytes *bytes;  /* or NULL */

    /* What .NET's events add. */
    HlModuleId assembly; /* or HL_NONE */
    uint32_t method;     /* as in HlBody */
} PerfJitCode;

PerfJitCode *perf_jit_code_new(void);
void perf_jit_code_free(PerfJitCode *self);

/* Reads that of one file. */
typedef struct PerfJitReader PerfJitReader;

/* The names of files go into `strings`. */
PerfJitReader *perf_jit_reader_new(bool is_v8, GStringChunk *strings);
void perf_jit_reader_free(PerfJitReader *self);

/* Takes the body of a debug record, which is about the next function. */
void perf_jit_reader_take_lines(PerfJitReader *self, HlCursor lines);

PerfJitCode *perf_jit_reader_take_function(PerfJitReader *self, const char *name, uint64_t start,
                                           uint64_t length, HlCursor code);
