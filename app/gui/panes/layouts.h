/* The named layouts: their presets, their boards, and the switcher. */
#pragma once

#include "widgets/trace-box.h"

#define GUI_TYPE_LAYOUTS (gui_layouts_get_type())
G_DECLARE_FINAL_TYPE(GuiLayouts, gui_layouts, GUI, LAYOUTS, GuiTraceBox)

/* Adds "reset-layout", "next-pane" and "layout". The last shows the layout with the id that it is
 * given, such as "code", if that one is offered. Call it before giving an analysis. */
void gui_layouts_add_actions(GuiLayouts *self, GActionMap *actions);

/* Starts as `earlier` stands, whatever the settings hold by now. Call it before giving an analysis.
 */
void gui_layouts_inherit(GuiLayouts *self, GuiLayouts *earlier);

/* The buttons for the header bar. */
GtkWidget *gui_layouts_get_switcher(GuiLayouts *self);
