/* The parts of a trace that steps on time keep. */
#pragma once

#include <hotloupe-host/query.h>

/* Ranges of time that do not touch, in order. */
typedef struct {
    GArray *starts; /* int64_t */
    GArray *before; /* int64_t: the length of all earlier ones; one more entry has the whole */
    GArray *frames; /* HlTimeRange: those that the last HL_STEP_SLOWEST picked; or NULL */
} HlTimeSet;

/* What a step on time keeps of `within`, which may be NULL. It sees the markers of the processes
 * that have their byte set in `processes`. */
HlTimeSet *hl_time_set_new(const HlProfile *profile, const HlStep *step, const HlTimeSet *within,
                           const bool *processes);

/* For each thread, its time on the path of a HL_STEP_PATH_OF. That is within its set in `earlier`,
 * or if that is NULL, within `within`, which may be NULL too. */
GPtrArray *hl_time_sets_new_for_path(const HlProfile *profile, const HlStep *step,
                                     const HlTimeSet *within, const GPtrArray *earlier);
void hl_time_set_free(HlTimeSet *set);

/* How much of a range lies in the set. If any does, `last_ns` gets its last moment. */
int64_t hl_time_set_measure(const HlTimeSet *set, HlTimeRange range, int64_t *last_ns);

/* The HlTimeRange in which it overlaps a range. A NULL set is all time. */
GArray *hl_time_set_list(const HlTimeSet *set, HlTimeRange range);

/* How many of its frames lie in the set and in a range, counting parts of them. */
double hl_time_set_count_frames(const HlTimeSet *set, HlTimeRange range);
