/* A window, which shows one of four pages: the start, the progress of a load, its failure, or the
 * trace.
 *
 * Properties:
 *   analysis  HlAnalysis, or NULL without a trace */
#pragma once

#include <adwaita.h>

#define GUI_TYPE_WINDOW (gui_window_get_type())
G_DECLARE_FINAL_TYPE(GuiWindow, gui_window, GUI, WINDOW, AdwApplicationWindow)

GuiWindow *gui_window_new(GtkApplication *application);

/* Opens the trace in this window, or in a new one if this one has a trace already. */
void gui_window_open(GuiWindow *self, GFile *file);
gboolean gui_tell_lack_of_memory(void *application); /* for hl_watch_memory() */
