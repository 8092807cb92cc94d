/* The step editor's page for the share under which functions are folded. */
#pragma once

#include "filter/step-edit.h"
#include "widgets/trace-box.h"

#define GUI_TYPE_SHARE_PAGE (gui_share_page_get_type())
G_DECLARE_FINAL_TYPE(GuiSharePage, gui_share_page, GUI, SHARE_PAGE, GuiTraceBox)

GtkWidget *gui_share_page_new(GuiStepEdit *edit);
