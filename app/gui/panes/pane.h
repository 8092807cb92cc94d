/* A pane: a strip of tabs, the controls of the view in front, and a menu of what can be done with
 * its tabs. In a narrow pane the controls have a row of their own.
 *
 * Signals:
 *   rearranged (GuiTab *)  it has changed the layout's tree. The tab is to get the focus, or is
 * NULL */
#pragma once

#include "layout/layout.h"
#include "widgets/trace-box.h"

#define GUI_TYPE_PANE (gui_pane_get_type())
G_DECLARE_FINAL_TYPE(GuiPane, gui_pane, GUI, PANE, GuiTraceBox)

GtkWidget *gui_pane_new(HlAnalysis *analysis, GuiLayout *layout, GuiNode *node);

/* The tabs that it shows must have been started. */
void gui_pane_update(GtkWidget *pane);
void gui_pane_focus(GtkWidget *pane);
int gui_pane_get_header_height(GtkWidget *pane);
