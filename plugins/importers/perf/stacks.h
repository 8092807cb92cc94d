/* Turns callchains into the builder's stacks. */
#pragma once

#include "fields.h"

#include <hotloupe/builder.h>

typedef struct PerfStacks PerfStacks;

PerfStacks *perf_stacks_new(HlBuilder *builder);
void perf_stacks_free(PerfStacks *stacks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PerfStacks, perf_stacks_free)

/* Takes the body of a record with the user half of some samples' chains. These must all come
 * before the first sample. `event` gives the depth limit. */
void perf_stacks_add_deferred(PerfStacks *stacks, const PerfEvent *event, HlProcessId process,
                              int64_t time_ns, HlCursor body);

HlStackHandle perf_stacks_add(PerfStacks *stacks, const PerfSample *sample, HlProcessId process);

/* How many samples have had a chain that stops at the depth limit. */
uint64_t perf_stacks_count_cut(const PerfStacks *stacks);
