/* The ways to name a trace for a window: the file dialog, a recent path, the sample, and a drop. */
#pragma once

#include "window/window.h"

#include <adwaita.h>

/* "win.open", "win.open-path" and "win.open-sample". */
void gui_install_open_actions(GtkWidgetClass *widget_class);
void gui_open_drops(GuiWindow *window);
