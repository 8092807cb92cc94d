/* The popover that adds or edits a filter step. It has a page for each kind of step. */
#pragma once

#include <adwaita.h>
#include <hotloupe-host/analysis.h>

#define GUI_TYPE_STEP_EDITOR (gui_step_editor_get_type())
G_DECLARE_FINAL_TYPE(GuiStepEditor, gui_step_editor, GUI, STEP_EDITOR, GtkPopover)

/* A popover that edits the filter's step at `index`, or past the end, adds one. */
GtkWidget *gui_step_editor_new(HlAnalysis *analysis, guint index);

/* The same for a step of processes, where one click on a row picks that process alone. */
GtkWidget *gui_process_chooser_new(HlAnalysis *analysis, guint index);
