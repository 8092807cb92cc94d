/* Threads that are blocked when a recording attaches to their process. perf sees nothing of them
 * until they run, so their stacks are read from /proc, which does not disturb them, and are written
 * as perf's own samples of a context switch. Those are marked as taken in user code, as no real one
 * is. */
#pragma once

#include <hotloupe/cursor.h>

typedef struct PerfSleepers PerfSleepers;

PerfSleepers *perf_sleepers_new(int pid, int stack_bytes);
void perf_sleepers_free(PerfSleepers *self);

/* Any thread. The first call takes the threads that are blocked. A later one takes those of them
 * that have not run since, so that the trace lasts until then. */
void perf_sleepers_look(PerfSleepers *self);

/* Takes the start of each of perf's records, to learn how its samples are laid out. */
void perf_sleepers_note_record(PerfSleepers *self, uint32_t type, HlCursor body);

/* Appends the records that are due. */
void perf_sleepers_write(PerfSleepers *self, GByteArray *records);
