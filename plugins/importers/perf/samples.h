/* The second pass over the records: adds the metrics, the samples, and a marker for
 * each sample of a tracepoint. A sample's task and mappings must be in the builder before it. */
#pragma once

#include "jitdump.h"
#include "stacks.h"
#include "tasks.h"

typedef struct PerfSamples PerfSamples;

PerfSamples *perf_samples_new(const PerfRecording *recording, const PerfSurvey *survey,
                              PerfTasks *tasks, const PerfJitDumps *dumps, const PerfJava *java,
                              ClrPauses *pauses, GTree *replacements, PerfStacks *stacks,
                              HlBuilder *builder);
void perf_samples_free(PerfSamples *pass);

/* Adds all of a file. */
bool perf_samples_read(PerfSamples *pass, double progress_from, GError **error);

/* For a live recording: takes a sample or a switch. The builder is in use until the flush. */
void perf_samples_add(PerfSamples *pass, const PerfRecord *record);
void perf_samples_flush(PerfSamples *pass);

/* Says, after a flush, that mappings have been added. */
void perf_samples_outdate_mappings(PerfSamples *pass);
