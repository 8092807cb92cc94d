/* The window that shows the installed manual, and the pages that views bring. */
#pragma once

#include <adwaita.h>
#include <hotloupe-host/registry.h>

#define GUI_TYPE_HELP_WINDOW (gui_help_window_get_type())
G_DECLARE_FINAL_TYPE(GuiHelpWindow, gui_help_window, GUI, HELP_WINDOW, GtkWindow)

/* Shows the view's page, or with NULL the first. */
void gui_help_show(GtkApplication *application, const HlComponent *view);
