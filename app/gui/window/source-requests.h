/* What views ask of the window about source files: to locate one, and to open one in an editor.
 */
#pragma once

#include <adwaita.h>
#include <hotloupe-host/analysis.h>

/* For as long as the widget lasts. */
void gui_answer_source_requests(GtkWidget *widget, HlAnalysis *analysis);
