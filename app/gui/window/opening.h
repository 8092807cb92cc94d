/* The ways to name a trace for a window: the file dialog, the sample, and a drop. Each ends in the
 * window's action "win.open-path". */
#pragma once

#include <adwaita.h>

/* "win.open" and "win.open-sample". */
void gui_install_open_actions(GtkWidgetClass *widget_class);
void gui_open_drops(GtkWidget *window);
