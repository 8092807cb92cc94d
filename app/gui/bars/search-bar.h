/* The search bar: text or a regular expression, and the share that it matches. */
#pragma once

#include "widgets/trace-box.h"

#define GUI_TYPE_SEARCH_BAR (gui_search_bar_get_type())
G_DECLARE_FINAL_TYPE(GuiSearchBar, gui_search_bar, GUI, SEARCH_BAR, GuiTraceBox)

/* Adds "search", which takes the text to start with, and "select-match". */
void gui_search_bar_add_actions(GuiSearchBar *self, GActionMap *actions);

void gui_search_bar_connect_toggle(GuiSearchBar *self, GtkToggleButton *toggle);
