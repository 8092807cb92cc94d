/* Reads the marker-*.txt files in which a program lists what it was doing, as samply does. A thread
 * maps its file, so that the recording has the path. Each line is "START END NAME", in nanoseconds
 * of CLOCK_MONOTONIC. */
#pragma once

#include "survey.h"
#include "tasks.h"

/* Adds the markers that lie within the recording, and a note for what stood in the way. */
void perf_marker_files_read(const PerfRecording *recording, const PerfSurvey *survey,
                            PerfTasks *tasks, HlBuilder *builder);
