/* Tells the user what a recording lacks, and what in it was not read. */
#pragma once

#include "survey.h"

#include <hotloupe/builder.h>

void perf_add_notes(const PerfRecording *recording, const PerfSurvey *survey, HlBuilder *builder);
