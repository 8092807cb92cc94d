/* Files that a program writes for the profiler, and announces by mapping them. */
#pragma once

#include "survey.h"

#include <hotloupe/builder.h>
#include <hotloupe/source.h>

/* Whether the change maps a file whose name is the regular expression `stem`, and then `ending`. */
bool perf_side_file_is_announced(const PerfChange *change, const char *stem, const char *ending);

/* The file that such a change maps. NULL if it is not found, and then `is_stale` says whether a
 * later process's file was. */
HlSource *perf_side_file_open(const PerfChange *change, const PerfSurvey *survey,
                              HlBuilder *builder, bool *is_stale);

/* Makes the cause and the remedy of a note about a file that was not opened. */
char *perf_side_file_explain(const char *path, bool is_stale, const char **remedy);

/* For a file that the recorder had written for a live recording alone: gives the disk back what
 * lies before `offset`, in large steps. `n_released` keeps count, and starts as 0. */
void perf_side_file_release(HlSource *source, uint64_t *n_released, uint64_t offset);
