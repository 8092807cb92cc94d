/* What core itself needs of hotloupe/waits.h, for a finished profile. */
#pragma once

#include <hotloupe/waits.h>

/* The time that a thread spent in a state. */
int64_t hl_schedule_sum(const HlSchedule *schedule, HlThreadState state);

/* Whether the waker had ended by then. `wake` is from hl_schedule_find_wake(). */
bool hl_wake_is_by_exit(const HlProfile *profile, const HlSchedule *schedule, uint32_t wake);

/* See hl_snapshot_find_main_thread(). `threads` says for each whether it counts, or is NULL. */
HlThreadId hl_profile_find_main_thread(const HlProfile *profile, const bool *threads);

/* As hl_stretches_list_path(), but without stacks. */
void hl_profile_walk_path(const HlProfile *profile, HlThreadId thread, HlTimeRange range,
                          void (*visit)(void *data, HlStretch stretch), void *data);
