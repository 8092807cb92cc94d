/* Hands context switches and wake-ups to the builder.
 *
 * Times come from the records of --switch-events, or from sched:sched_switch if it covers the whole
 * system. An older simpleperf has neither, and its waits last until the thread's next sample.
 * A wait's stack is that of the sample that the thread wrote as it left. */
#pragma once

#include "fields.h"
#include "survey.h"
#include "tasks.h"

typedef struct {
    const PerfRecording *recording;
    const PerfSurvey *survey;
    HlBuilder *builder;
    GHashTable *waiting; /* the threads that wait for their next sample; NULL if times are known */
    bool is_own_recording;
} PerfSwitches;

void perf_switches_init(PerfSwitches *switches, const PerfRecording *recording,
                        const PerfSurvey *survey, HlBuilder *builder);
void perf_switches_clear(PerfSwitches *switches);

/* Takes a SWITCH or SWITCH_CPU_WIDE record. */
void perf_switches_add_record(const PerfRecord *record, PerfOrigin origin, PerfTasks *tasks,
                              HlBuilder *builder);

/* Takes any sample. */
/* The wake-ups that our recorder asks for are in the schedules, and would bury all other markers.
 */
bool perf_switches_hide_marker(const PerfSwitches *switches, const PerfEvent *event);

/* Whether our recorder made it up, to give the stack of a thread that was blocked already. */
bool perf_sample_is_only_for_waits(const PerfRecording *recording, const PerfSample *sample);

void perf_switches_add_sample(PerfSwitches *switches, const PerfSample *sample, HlThreadId thread,
                              HlStackHandle stack);

/* Says which half is missing, if the recording has only the times or only the stacks. */
void perf_switches_explain(const PerfRecording *recording, const PerfSurvey *survey,
                           HlBuilder *builder);
