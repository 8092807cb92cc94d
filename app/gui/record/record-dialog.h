/* The Record dialog: the form, then the running recording, then the trace in the window. */
#pragma once

#include <gtk/gtk.h>

/* The action "win.record". The trace is opened with the window's action "win.open-path". */
void gui_record_show(GtkWidget *window, const char *action, GVariant *parameter);
