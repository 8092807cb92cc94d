/* Reads the jit-PID.dump files in which runtimes such as V8, the JVM and .NET list their code. A
 * runtime maps its file, so that the recording has the path. */
#pragma once

#include "survey.h"

#include <hotloupe/builder.h>

/* Adds a PERF_CHANGE_JIT_CODE for each function that was loaded or moved, keeping `changes` in
 * order of time, and a note for what stood in the way. */
void perf_jitdump_add_changes(const PerfRecording *recording, PerfSurvey *survey,
                              HlBuilder *builder);
