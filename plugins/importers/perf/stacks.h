/* Turns callchains into the builder's stacks. */
#pragma once

#include "cuts.h"
#include "java.h"
#include "unwind.h"

#include <hotloupe/builder.h>

typedef struct PerfStacks PerfStacks;

PerfStacks *perf_stacks_new(const PerfJava *java, HlBuilder *builder);
void perf_stacks_free(PerfStacks *stacks);

/* Takes the body of a record with the user half of some samples' chains. These must all come
 * before the first sample. `event` gives the depth limit. */
void perf_stacks_add_deferred(PerfStacks *stacks, const PerfEvent *event, HlProcessId process,
                              int64_t time_ns, HlCursor body);

/* `unwound` is the user half of the stack, or NULL if the sample has no copy of that. */
HlStackHandle perf_stacks_add(PerfStacks *stacks, const PerfSample *sample, HlProcessId process,
                              const PerfUnwound *unwound);

const PerfCuts *perf_stacks_get_cuts(const PerfStacks *stacks);
