/* Asks for a report's format, shows the private text that it would hold, and writes it. */
#pragma once

#include <adwaita.h>
#include <hotloupe/analysis.h>

G_DECLARE_FINAL_TYPE(GuiReportDialog, gui_report_dialog, GUI, REPORT_DIALOG, AdwMessageDialog)
#define GUI_TYPE_REPORT_DIALOG gui_report_dialog_get_type()

void gui_report_dialog_show(GtkWidget *widget, HlAnalysis *analysis, const char *notes);
