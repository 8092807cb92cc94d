/* The filter steps and marks that menus and keys offer for a subject, and their actions. */
#pragma once

#include <adwaita.h>
#include <hotloupe-host/analysis.h>

void gui_add_step_actions(GActionMap *actions, HlAnalysis *analysis);
void gui_bind_step_keys(GtkWidgetClass *class);
void gui_subject_append_menu(HlAnalysis *analysis, HlSubject subject, GMenu *menu);
