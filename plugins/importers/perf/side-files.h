/* Files that a program writes for the profiler, and announces by mapping them. */
#pragma once

#include "changes.h"

#include <hotloupe/builder.h>
#include <hotloupe/source.h>

/* Whether the change maps a file whose name is the regular expression `stem`, and then `ending`. */
bool perf_side_file_is_announced(const PerfChange *change, const char *stem, const char *ending);

/* For the path of such a change. NULL if it is not found. */
HlSource *perf_side_file_open(const char *path, HlBuilder *builder);
