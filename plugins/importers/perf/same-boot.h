/* Supplies the build ids of the kernel and the vdso to a recording that lacks them, if it was made
 * on this machine since its last boot. perf writes none into a pipe or with -z, and with
 * --buildid-mmap none for the vdso. */
#pragma once

#include "survey.h"

/* Build ids by path, or an empty table. `kernel` is the mapping that locates it, or NULL. */
GHashTable *perf_list_running_ids(const PerfRecording *recording, const PerfSurvey *survey,
                                  const PerfChange *kernel);
