/* The step editor's page for processes or threads, heaviest first. */
#pragma once

#include "filter/step-edit.h"
#include "widgets/trace-box.h"

#define GUI_TYPE_TASK_PAGE (gui_task_page_get_type())
G_DECLARE_FINAL_TYPE(GuiTaskPage, gui_task_page, GUI, TASK_PAGE, GuiTraceBox)

GtkWidget *gui_task_page_new(GuiStepEdit *edit, HlStepKind kind);
