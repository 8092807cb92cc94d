/* Turns forks, renames, execs and exits into the builder's processes and threads, and finds the
 * rows that a pid and tid meant at a given time. */
#pragma once

#include "changes.h"

#include <hotloupe/builder.h>

typedef struct {
    HlProcessId process;
    HlThreadId thread;
} PerfTask;

typedef struct PerfTasks PerfTasks;

PerfTasks *perf_tasks_new(const PerfRecording *recording, HlBuilder *builder);
void perf_tasks_free(PerfTasks *tasks);

/* Takes a COMM, FORK or EXIT. They must come in order of time. */
void perf_tasks_apply(PerfTasks *tasks, const PerfChange *change);

/* Both add rows for ids that no record announced. */
HlProcessId perf_tasks_find_process(PerfTasks *tasks, int32_t pid, int64_t time_ns);
PerfTask perf_tasks_find(PerfTasks *tasks, int32_t pid, int32_t tid, int64_t time_ns);
