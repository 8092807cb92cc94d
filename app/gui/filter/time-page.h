/* The step editor's page for the two ends of a time range. */
#pragma once

#include "filter/step-edit.h"
#include "widgets/trace-box.h"

#define GUI_TYPE_TIME_PAGE (gui_time_page_get_type())
G_DECLARE_FINAL_TYPE(GuiTimePage, gui_time_page, GUI, TIME_PAGE, GuiTraceBox)

GtkWidget *gui_time_page_new(GuiStepEdit *edit);
