/* Names and tooltips for whatever a view says is under the pointer. */
#pragma once

#include <adwaita.h>
#include <hotloupe-host/view.h>

/* NULL if there is nothing to say. */
GtkWidget *gui_subject_tooltip_new(HlAnalysis *analysis, const HlHit *hit);
char *gui_subject_dup_name(HlAnalysis *analysis, HlSubject subject);
char *gui_subject_list_facts(const HlSnapshot *snapshot, HlSubject subject);
/* HL_NONE for the root, and for a subject of another kind. */
HlFunctionId gui_subject_get_function(const HlSnapshot *snapshot, HlSubject subject);

/* The weights of a function, a node, a process or a thread. `self` is -1 where it has no meaning.
 */
void gui_subject_weigh(const HlSnapshot *snapshot, HlSubject subject, int64_t *total,
                       int64_t *self);

/* Returns false without a baseline, and for what is no function or node. */
bool gui_subject_compare(const HlSnapshot *snapshot, HlSubject subject, bool self_only,
                         HlDifference *difference);

/* The time that a table's row stands for, in words; NULL if it stands for none. */
char *gui_hit_dup_range(const HlHit *hit);

/* Its thread, or else its process, or else nothing. */
HlSubject gui_event_get_task(const HlProfile *profile, HlEventId event);
