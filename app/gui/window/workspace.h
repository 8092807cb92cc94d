/* An open trace: the bars, the panes, and the actions that they and their menus share. */
#pragma once

#include "saving/notes.h"
#include "widgets/trace-box.h"

#define GUI_TYPE_WORKSPACE (gui_workspace_get_type())
G_DECLARE_FINAL_TYPE(GuiWorkspace, gui_workspace, GUI, WORKSPACE, GuiTraceBox)

/* Its panes start as those of `earlier` stand, unless that is NULL. */
GuiWorkspace *gui_workspace_new(HlDocument *document, GuiWorkspace *earlier);

/* The buttons for the header bar, and the actions that go by the prefix "trace". */
GtkWidget *gui_workspace_get_tools(GuiWorkspace *self);
GtkWidget *gui_workspace_get_switcher(GuiWorkspace *self);
GActionGroup *gui_workspace_get_actions(GuiWorkspace *self);

GuiNotes *gui_workspace_get_notes(GuiWorkspace *self);
