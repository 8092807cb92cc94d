/* The data-quality button: a count of what could mislead, and a popover that explains each. */
#pragma once

#include "widgets/trace-box.h"

#define GUI_TYPE_QUALITY_BUTTON (gui_quality_button_get_type())
G_DECLARE_FINAL_TYPE(GuiQualityButton, gui_quality_button, GUI, QUALITY_BUTTON, GuiTraceBox)
