/* The step editor's page for a typed pattern. It tries the step on a worker at each key, and shows
 * what it would match and remove. */
#pragma once

#include "filter/step-edit.h"
#include "widgets/trace-box.h"

#define GUI_TYPE_PATTERN_PAGE (gui_pattern_page_get_type())
G_DECLARE_FINAL_TYPE(GuiPatternPage, gui_pattern_page, GUI, PATTERN_PAGE, GuiTraceBox)

GtkWidget *gui_pattern_page_new(GuiStepEdit *edit);
bool gui_pattern_page_can_edit(HlStepKind kind);
