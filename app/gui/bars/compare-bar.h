/* The bar of a comparison: its two sides, their totals, and how they are scaled. */
#pragma once

#include "widgets/trace-box.h"

#define GUI_TYPE_COMPARE_BAR (gui_compare_bar_get_type())
G_DECLARE_FINAL_TYPE(GuiCompareBar, gui_compare_bar, GUI, COMPARE_BAR, GuiTraceBox)

/* Adds the actions that start and stop a comparison, and follows the map's "layout". */
void gui_compare_bar_add_actions(GuiCompareBar *self, GActionMap *actions);
