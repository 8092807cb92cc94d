/* Reads perf's pipe while perf is still writing it. */
#pragma once

#include "survey.h"

#include <hotloupe/builder.h>

bool perf_read_live(PerfRecording *recording, PerfSurvey *survey, HlBuilder *builder,
                    GError **error);
