/* The Record dialog: the form, then the running recording, then the trace in the window. */
#pragma once

#include <gtk/gtk.h>
#include <stdbool.h>

/* The action "win.record". The trace is opened with the window's action "win.open-path". */
void gui_record_show(GtkWidget *window, const char *action, GVariant *parameter);

/* The same, starting from these choices, for one or more runs, which go to "win.open-runs".
 * `notice` stands above the form, or is NULL. */
void gui_record_repeat(GtkWidget *window, GVariant *choices, const char *notice,
                       bool starts_at_once);
