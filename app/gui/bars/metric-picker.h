/* The metric picker. Each metric that has samples is listed twice: by its weight and by its count.
 */
#pragma once

#include "widgets/trace-box.h"

#define GUI_TYPE_METRIC_PICKER (gui_metric_picker_get_type())
G_DECLARE_FINAL_TYPE(GuiMetricPicker, gui_metric_picker, GUI, METRIC_PICKER, GuiTraceBox)
