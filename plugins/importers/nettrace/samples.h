/* The samples of a trace: the runtime's own, and those that record-trace takes of a machine. */
#pragma once

#include "stacks.h"
#include "tasks.h"

typedef struct {
    HlBuilder *builder;
    Stacks *stacks;

    /* Each is HL_NONE until it has a sample. */
    HlMetricId wall;
    HlMetricId cpu;
    HlMetricId wait;
    uint64_t n_wall_samples;
    uint64_t n_cut; /* of those */

    HlLabelsId labels[2]; /* outside managed code, and in it */
    GArray *threads;      /* by id, the last sample of each */
    uint64_t round;       /* in which every thread gets one; it counts from 2 */
    uint32_t n_losses;
} Samples;

void samples_init(Samples *samples, HlBuilder *builder, Stacks *stacks);
void samples_clear(Samples *samples);

/* Of the provider Microsoft-DotNETCore-SampleProfiler. */
bool samples_is_in_managed_code(HlCursor *payload);
void samples_add_managed(Samples *samples, NettraceEvent *event, Task task);

/* "cpu" and "cswitch" of the provider Universal.Events. */
void samples_add_cpu(Samples *samples, NettraceEvent *event, Task task);
void samples_add_wait(Samples *samples, NettraceEvent *event, Task task);
