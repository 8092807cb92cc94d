/* The steps from a survey to a profile. A file takes each once, and a live recording again and
 * again. */
#pragma once

#include "mappings.h"
#include "probe/reader.h"
#include "samples.h"

typedef struct {
    PerfRecording *recording;
    PerfSurvey *survey;
    HlBuilder *builder;
    PerfTasks *tasks;
    PerfJava *java;
    PerfStacks *stacks;
    PerfDotnet dotnet;
    PerfJitDumps *dumps;
    PerfMappings mappings;
    PerfSamples *samples;
    ProbeHost probe_host;
    ProbesBeside *probes;
    HlTimeRange
        life; /* from the first exec to the last exit, or while attached; each 0 until then */
} PerfReading;

/* The survey must know the events, and be settled. */
PerfReading *perf_reading_new(PerfRecording *recording, PerfSurvey *survey, HlBuilder *builder);
void perf_reading_free(PerfReading *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PerfReading, perf_reading_free)

/* Gives the builder the tasks, mappings, and the events of .NET and of probes up to a time.
 * HL_TIME_MAX says that no more come. */
void perf_reading_apply_changes(PerfReading *self, int64_t last_ns);

/* Adds the notes that hold so far. */
void perf_reading_explain(const PerfReading *self);

/* Adds what is known only after the last sample, and the notes. */
void perf_reading_finish(const PerfReading *self);
