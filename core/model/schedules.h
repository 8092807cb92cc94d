/* What core itself needs of hotloupe/waits.h, for a finished profile. */
#pragma once

#include <hotloupe/waits.h>

/* The time that a thread spent in a state. */
int64_t hl_schedule_sum(const HlSchedule *schedule, HlThreadState state);

/* See hl_snapshot_find_main_thread(). `threads` says for each whether it counts, or is NULL. */
HlThreadId hl_profile_find_main_thread(const HlProfile *profile, const bool *threads);
