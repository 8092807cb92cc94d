/* Makes a view's controls from what it declares: its legend, status, options and actions. */
#pragma once

#include "views/view-widget.h"
#include "widgets/trace-box.h"

#define GUI_TYPE_VIEW_CONTROLS (gui_view_controls_get_type())
G_DECLARE_FINAL_TYPE(GuiViewControls, gui_view_controls, GUI, VIEW_CONTROLS, GuiTraceBox)

GtkWidget *gui_view_controls_new(GuiViewWidget *widget);

/* Whether it shows any option or button. */
bool gui_view_controls_take_input(GuiViewControls *self);
