/* Frames: the repeats of one marker, each against a budget. list.c finds them, and view.c draws
 * them and takes the input. */
#pragma once

#include <hotloupe/hotloupe.h>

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
Frames *frames_new(const HlSnapshot *snapshot, const HlOptions *options);
void frames_free(void *frames);
void frames_explain_emptiness(const Frames *frames, const char **title, const char **advice);

static inline HlTimeRange frames_get_time(const Frames *frames, uint32_t index)
{
    int64_t start_ns = g_array_index(frames->starts, int64_t, index);
    return (HlTimeRange){start_ns, start_ns + g_array_index(frames->lengths, int64_t, index)};
}

void *frames_view_create(HlView *view);
void frames_view_destroy(void *state);
void frames_view_update(void *state, HlChanges changes);
void frames_view_draw(void *state, HlCanvas *canvas);
bool frames_view_handle_event(void *state, const HlEvent *event);
void frames_view_hit_test(void *state, double x, double y, HlHit *hit);
void frames_view_get_focus(void *state, HlHit *hit);
void frames_view_activate(void *state, const char *action);
