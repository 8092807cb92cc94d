/* Finds frames: the repeats of one marker, each against a budget. Other views use it too. */
#pragma once

#include <hotloupe/hotloupe.h>

#define FRAMES_USUAL_FPS 60

/* What the filter keeps of them. A marker that lasts is a frame, and an instant starts one. */
typedef struct {
    const char *name; /* of the marker; NULL if there is none to go by */
    int64_t budget_ns;
    GArray *starts;  /* int64_t, ascending */
    GArray *lengths; /* int64_t */
    GArray *markers; /* HlMarkerId */
    GArray *numbers; /* uint32_t, from 1 in the whole trace */
    GArray *slow;    /* uint32_t: the index of each that is over the budget */
    int64_t median_ns;
    int64_t worst_ns;
} Frames;

void frames_list_choices(HlSnapshot *snapshot, HlChoices *choices);

/* With "" for `marker`, it takes the one that looks most like a frame's. */
Frames *frames_new(const HlSnapshot *snapshot, const char *marker, double fps);
void frames_free(void *frames);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Frames, frames_free)

void frames_explain_emptiness(const Frames *frames, const char **title, const char **advice);

/* For an option "fps". */
static inline int64_t frames_get_budget(double fps)
{
    return (int64_t)(1e9 / MAX(fps, 0.001) + 0.5);
}

/* --- These need at least one frame. --- */

/* The last frame that starts by then, or the first. */
uint32_t frames_find(const Frames *frames, int64_t time_ns);

/* The frame whose time is the selected range, or HL_NONE. */
uint32_t frames_find_selected(const Frames *frames, HlAnalysis *analysis);

/* The one before or after that, for a `direction` of -1 or 1. With none selected, the first in
 * sight. */
uint32_t frames_find_next(const Frames *frames, HlAnalysis *analysis, int direction);

void frames_select(const Frames *frames, HlAnalysis *analysis, uint32_t index);

/* Selects it, and shows it in the time views with a frame or two either side. */
void frames_go_to(const Frames *frames, HlAnalysis *analysis, uint32_t index);

/* Its number and its duration, in words. */
char *frames_dup_title(const Frames *frames, uint32_t index, bool with_budget);

static inline HlTimeRange frames_get_time(const Frames *frames, uint32_t index)
{
    int64_t start_ns = g_array_index(frames->starts, int64_t, index);
    return (HlTimeRange){start_ns, start_ns + g_array_index(frames->lengths, int64_t, index)};
}
