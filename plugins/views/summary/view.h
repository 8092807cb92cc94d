/* The callbacks of the summary's picture. */
#pragma once

#include <hotloupe/hotloupe.h>

HlSubject summary_get_subject(const HlSummaryItem *item);

void *summary_create(HlView *view);
void summary_destroy(void *state);
void summary_update(void *state, HlChanges changes);
void summary_draw(void *state, HlCanvas *canvas);
bool summary_handle_event(void *state, const HlEvent *event);
void summary_hit_test(void *state, double x, double y, HlHit *hit);
void summary_get_focus(void *state, HlHit *hit);
