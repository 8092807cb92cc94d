/* The Modules window: each module under the filter, the state of its symbols, every place that was
 * searched for them, and Locate. */
#pragma once

#include <adwaita.h>
#include <hotloupe-host/document.h>

#define GUI_TYPE_MODULES_WINDOW (gui_modules_window_get_type())
G_DECLARE_FINAL_TYPE(GuiModulesWindow, gui_modules_window, GUI, MODULES_WINDOW, AdwWindow)

void gui_modules_window_show(GtkWidget *parent, HlDocument *document);
