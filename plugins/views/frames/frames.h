/* The view of the frames, which draws them and takes the input. */
#pragma once

#include "frame-list.h"

static inline Frames *frames_new_for_view(const HlSnapshot *snapshot, const HlOptions *options)
{
    return frames_new(snapshot, hl_options_get_text(options, "marker"),
                      hl_options_get_number(options, "fps"));
}

void *frames_view_create(HlView *view);
void frames_view_destroy(void *state);
void frames_view_update(void *state, HlChanges changes);
void frames_view_draw(void *state, HlCanvas *canvas);
bool frames_view_handle_event(void *state, const HlEvent *event);
void frames_view_hit_test(void *state, double x, double y, HlHit *hit);
void frames_view_get_focus(void *state, HlHit *hit);
void frames_view_activate(void *state, const char *action);
