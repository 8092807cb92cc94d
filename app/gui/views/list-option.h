/* The control for an option that is an ordered list: a button that names the items, and a popover
 * with three columns, for their order, for those that can be added, and for presets. */
#pragma once

#include "views/view-widget.h"
#include "widgets/trace-box.h"

#include <hotloupe-host/options.h>

#define GUI_TYPE_LIST_OPTION (gui_list_option_get_type())
G_DECLARE_FINAL_TYPE(GuiListOption, gui_list_option, GUI, LIST_OPTION, GuiTraceBox)

GtkWidget *gui_list_option_new(GuiViewWidget *widget, const HlOption *option, const char *label);
