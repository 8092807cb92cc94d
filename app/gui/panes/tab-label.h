/* A tab on the screen: its view, whose options and state it remembers, and its label in the pane's
 * strip. The view's widget owns the label.
 *
 * Signals:
 *   changed                the tab has new options or a new state to remember
 *   rearranged (GuiTab *)  the tab has come to the front; or with NULL, it has been closed */
#pragma once

#include "layout/layout.h"
#include "widgets/trace-box.h"

#define GUI_TYPE_TAB_LABEL (gui_tab_label_get_type())
G_DECLARE_FINAL_TYPE(GuiTabLabel, gui_tab_label, GUI, TAB_LABEL, GtkBox)

/* Makes the tab's view, as its `widget`, and returns its label for the strip. `board` owns the
 * layout. */
GuiTabLabel *gui_tab_start(GuiTab *tab, GuiLayout *layout, GuiTraceBox *board);
GtkWidget *gui_tab_get_label(const GuiTab *tab);

/* Takes the view's present options and state into the tab, if it has a view. */
void gui_tab_note_view(GuiTab *tab);

/* Undoes gui_tab_start(). The tab keeps its place and its options. */
void gui_tab_stop(GuiTab *tab);
void gui_tab_close(GuiTab *tab);

/* The tab of a view's widget, which is what a drag carries; NULL if it has been closed. */
GuiTab *gui_tab_from_widget(void *widget);
