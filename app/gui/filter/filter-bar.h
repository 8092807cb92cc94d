/* The filter bar: Undo and Redo, a chip for each step, the ways to add one, and how much is left.
 */
#pragma once

#include "widgets/trace-box.h"

#define GUI_TYPE_FILTER_BAR (gui_filter_bar_get_type())
G_DECLARE_FINAL_TYPE(GuiFilterBar, gui_filter_bar, GUI, FILTER_BAR, GuiTraceBox)

/* Adds "add-step" and "pick-process". */
void gui_filter_bar_add_actions(GuiFilterBar *self, GActionMap *actions);
