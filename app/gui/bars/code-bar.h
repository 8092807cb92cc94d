/* The bar above the Code layout: the open functions as tabs, and which samples their code weighs.
 * It also answers what views ask about code. */
#pragma once

#include "widgets/trace-box.h"

#define GUI_TYPE_CODE_BAR (gui_code_bar_get_type())
G_DECLARE_FINAL_TYPE(GuiCodeBar, gui_code_bar, GUI, CODE_BAR, GuiTraceBox)

/* Adds "show-code", "show-function" and "close-function", and follows the map's "layout". */
void gui_code_bar_add_actions(GuiCodeBar *self, GActionMap *actions);
