/* Reads the events that a .NET process writes beside its jitdump, where our recorder has told it
 * to. The jitdump names all code, and the events add its assembly and lines. They also give the
 * markers, counters and allocations of clr/activity.h. */
#pragma once

#include "clr/pauses.h"
#include "survey.h"
#include "tasks.h"

/* What all such processes share. */
typedef struct {
    const PerfRecording *recording;
    const PerfSurvey *survey;
    PerfTasks *tasks;
    HlBuilder *builder;
    ClrPauses *pauses;
    HlMetricId allocations; /* or HL_NONE */
    uint64_t n_exceptions;
    uint64_t n_unmarked_exceptions;
    uint64_t n_lost_events;
    const char *damaged_file; /* or NULL */
} PerfDotnet;

void perf_dotnet_explain(const PerfDotnet *dotnet);

/* Those of one process. */
typedef struct PerfDotnetEvents PerfDotnetEvents;

/* NULL if there are none beside the jitdump that this change announces. */
PerfDotnetEvents *perf_dotnet_events_new(PerfDotnet *dotnet, const PerfChange *dump);
void perf_dotnet_events_free(PerfDotnetEvents *events);

/* Reads what is new about code. Unless it `is_last`, the file may still grow. */
void perf_dotnet_events_read_code(PerfDotnetEvents *events, bool is_last);

/* Completes the `code` of a PERF_CHANGE_JIT_CODE that was made at about that time. Returns false if
 * its events are still to come. */
bool perf_dotnet_events_describe(PerfDotnetEvents *events, PerfChange *change, int64_t made_ns);

/* Adds what the runtime did up to a time, for which all tasks and mappings are in the builder.
 * HL_TIME_MAX ends the reading. */
void perf_dotnet_events_read_activity(PerfDotnetEvents *events, int64_t until_ns);

/* The time up to which its pauses are known. */
int64_t perf_dotnet_events_get_known_time(const PerfDotnetEvents *events);
