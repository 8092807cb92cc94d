/* Has the document read a trace's events, and offers each kind of them as a metric. */
#pragma once

#include "widgets/trace-box.h"

#include <hotloupe/table.h>

/* Adds "weigh-events", and answers the views' requests. The box must have its document. */
void gui_add_event_actions(GActionMap *actions, GuiTraceBox *box);

/* For an event, a kind of them, or a marker. */
void gui_append_event_menu(GMenu *menu, const HlProfile *profile, HlSubject subject);
