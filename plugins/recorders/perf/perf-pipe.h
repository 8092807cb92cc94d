/* The pipe through which perf hands over its records, and what they say of how far it got. */
#pragma once

#include "host.h"
#include "perf-file.h"
#include "sleepers.h"

typedef struct PerfPipe PerfPipe;

/* `path` is the recorder's. `visit` may be NULL. So may `sleepers`, whose records are put between
 * perf's. */
PerfPipe *perf_pipe_new(const char *path, PerfVisit visit, void *data, PerfSleepers *sleepers,
                        GError **error);
void perf_pipe_free(PerfPipe *self);

/* The end for perf. The caller closes it. */
int perf_pipe_take_input(PerfPipe *self);

/* Call this before perf is first given an order. */
void perf_pipe_set_writer(PerfPipe *self, HostChild *perf);

/* As HlRecorder's `read`. */
int64_t perf_pipe_read(PerfPipe *self, void *buffer, size_t size);

/* How often a thread has left its processor in the records so far. Any thread. */
uint64_t perf_pipe_count_switches(PerfPipe *self);

/* For when nobody reads any more: what perf still writes is thrown away. */
void perf_pipe_abandon(PerfPipe *self);

typedef struct {
    bool has_sample;
    bool has_start;    /* of any program */
    bool has_exit;     /* of perf's own child */
    unsigned n_starts; /* then the programs that it has run, one after the other */
} PerfProgress;

/* Once perf has ended: waits until its last record has been read. */
PerfProgress perf_pipe_get_progress(PerfPipe *self);
