/* Has .NET, Java, Node and Python tell perf about their code, and gathers the files in which they
 * do so into the trace's folder for them. See HL_RUNTIMES_ENDING. */
#pragma once

#include "host.h"

#include <hotloupe/cursor.h>

typedef struct PerfRuntimes PerfRuntimes;

/* `path` is the trace's. */
PerfRuntimes *perf_runtimes_new(const HlRecordTarget *target, const char *path);

/* Gathers the files. Nobody may read the trace any more. */
void perf_runtimes_free(PerfRuntimes *self);

/* For a command: NAME=VALUE, which take the place of the target's and of our own. */
const char *const *perf_runtimes_get_variables(const PerfRuntimes *self);

/* Once perf has been started: looks after the runtimes that its command starts. */
void perf_runtimes_serve(PerfRuntimes *self, const HostChild *perf);

/* Saves what the command's runtimes would lose if a signal ended them now. */
void perf_runtimes_rescue(const PerfRuntimes *self, const HostChild *perf);

/* For a process that runs already: before perf starts, and once it has ended. */
void perf_runtimes_attach(PerfRuntimes *self);
void perf_runtimes_detach(PerfRuntimes *self);

/* Takes each record that perf wrote, on one thread. */
void perf_runtimes_note_record(void *data, uint32_t type, HlCursor body);

/* After the last record: sentences on what was done for the runtimes that ran, or NULL. `perf` is
 * its process id. */
char *perf_runtimes_finish(PerfRuntimes *self, int perf);
