/* Reads the jit-PID.dump files in which runtimes such as V8, the JVM and .NET list their code. A
 * runtime maps its file, so that the recording has the path. */
#pragma once

#include "dotnet.h"

#include <hotloupe/builder.h>

typedef struct PerfJitDumps PerfJitDumps;

PerfJitDumps *perf_jit_dumps_new(const PerfRecording *recording, PerfSurvey *survey,
                                 PerfDotnet *dotnet, HlBuilder *builder);
void perf_jit_dumps_free(PerfJitDumps *dumps);

/* Adds a PERF_CHANGE_JIT_CODE for each function that was loaded or moved since the last call,
 * keeping the changes in order of time. Unless it `is_last`, the files may still grow. */
void perf_jit_dumps_read(PerfJitDumps *dumps, bool is_last);

/* .NET does not list all its stubs and thunks, and no file has names for them. This is the name for
 * the rest of one of its mappings, or NULL if a symbol reader is to be asked. */
const char *perf_jit_dumps_name_rest(const PerfJitDumps *dumps, const PerfChange *mapping);

/* A runtime may keep its latest records in a buffer. This is the time up to which the code of a
 * process is known, or HL_TIME_MAX if all of it is. */
int64_t perf_jit_dumps_get_known_time(const PerfJitDumps *dumps, int32_t pid);

/* Adds what .NET's events say has happened, up to a time for which the changes are applied. */
void perf_jit_dumps_read_activity(PerfJitDumps *dumps, int64_t until_ns);

/* The time up to which all is known that the samples of a process need. */
int64_t perf_jit_dumps_get_ready_time(const PerfJitDumps *dumps, int32_t pid);

/* Says that the process has started another program, which has no list yet. */
void perf_jit_dumps_end(PerfJitDumps *dumps, int32_t pid, int64_t time_ns);

/* Adds a note for what stood in the way. */
void perf_jit_dumps_explain(const PerfJitDumps *dumps);
