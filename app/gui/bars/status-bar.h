/* The status bar: Back and Forward, the sums of the selection, and the progress of symbols. */
#pragma once

#include "widgets/trace-box.h"

#define GUI_TYPE_STATUS_BAR (gui_status_bar_get_type())
G_DECLARE_FINAL_TYPE(GuiStatusBar, gui_status_bar, GUI, STATUS_BAR, GuiTraceBox)
