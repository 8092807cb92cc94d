/* Runs slow work off the calling thread, and reports back in its main context.
 *
 * Of each HlJob, one runs and one waits. A newer one replaces the one that waits, so a burst of
 * changes costs two runs, and something is always finishing during a drag. */
#pragma once

#include "base/crash.h"

#include <hotloupe/view.h>

typedef struct HlJobs HlJobs;

/* `finished` is called after each job's `done`. */
HlJobs *hl_jobs_new(void (*finished)(void *owner), void *owner);

/* Says whose code the jobs are. */
void hl_jobs_set_suspect(HlJobs *jobs, const HlSuspect *suspect);

/* Cancels what runs. No `done` is called after this. */
void hl_jobs_close(HlJobs *jobs);

void hl_jobs_start(HlJobs *jobs, const HlJob *job, void *state, void *data);
bool hl_jobs_are_busy(const HlJobs *jobs);
