/* A pane: a strip of tabs, the controls of the view in front, and a menu of what can be done with
 * its tabs. In a narrow pane the controls have a row of their own. */
#pragma once

#include "layout/layout.h"
#include "panes/board.h"
#include "widgets/trace-box.h"

#define GUI_TYPE_PANE (gui_pane_get_type())
G_DECLARE_FINAL_TYPE(GuiPane, gui_pane, GUI, PANE, GuiTraceBox)

GtkWidget *gui_pane_new(GuiBoard *board, GuiNode *node);
void gui_pane_update(GtkWidget *pane);
void gui_pane_focus(GtkWidget *pane);
int gui_pane_get_header_height(GtkWidget *pane);
