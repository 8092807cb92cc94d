/* The second pass over the records: adds the metrics, the samples, and a marker for
 * each sample of a tracepoint. */
#pragma once

#include "stacks.h"
#include "survey.h"
#include "tasks.h"

/* All tasks and mappings must be in the builder already. */
bool perf_read_samples(const PerfRecording *recording, const PerfSurvey *survey, PerfTasks *tasks,
                       PerfStacks *stacks, HlBuilder *builder, double progress_from,
                       GError **error);
