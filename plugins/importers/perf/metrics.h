/* Gives each event its metric.
 *
 * A processor with several kinds of core has a PMU for each kind, and perf opens `cycles` once on
 * each. Such events also get one metric for their sum. It comes before them, and so is the default
 * where one of them would have been. */
#pragma once

#include "survey.h"

/* Sets `metric` and `sum` in each of the recording's events. */
void perf_add_metrics(const PerfRecording *recording, const PerfSurvey *survey, HlBuilder *builder);
