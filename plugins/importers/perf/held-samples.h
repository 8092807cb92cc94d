/* Samples of a live recording that wait, already unwound, until a runtime has written out the names
 * of its code. */
#pragma once

#include "java.h"
#include "jitdump.h"
#include "unwind-queue.h"

/* An empty one has zeroes after its first two members. */
typedef struct {
    const PerfJitDumps *dumps;
    const PerfJava *java;
    GQueue samples;
    size_t n_bytes;
} PerfHeldSamples;

/* Keeps a copy of a sample that has to wait, and returns whether it did. */
bool perf_held_samples_add(PerfHeldSamples *self, const PerfSample *sample, PerfTask task,
                           const PerfUnwound *unwound);

/* Delivers those whose code is known by now, and the oldest ones if there are too many. */
void perf_held_samples_release(PerfHeldSamples *self, PerfDeliver deliver, void *data);

void perf_held_samples_clear(PerfHeldSamples *self);
