/* The Record dialog: the form, then the running recording, then the trace in the window. */
#pragma once

#include <gtk/gtk.h>
#include <hotloupe-host/document.h>
#include <stdbool.h>

/* Puts the bar into an AdwBin of `window`, or of a new one if that has a trace, and returns that
 * window's document. */
typedef HlDocument *(*GuiPlaceBar)(GtkWidget *window, GtkWidget *bar);

/* A recording that cannot be shown while it runs is opened with the action "win.open-path".
 * The form starts from `choices`, or with NULL from the last ones. `notice` stands above it, or is
 * NULL. */
void gui_record_show(GtkWidget *window, GuiPlaceBar place_bar, GVariant *choices,
                     const char *notice);

/* The same for one or more runs, which go to "win.open-runs". */
void gui_record_repeat(GtkWidget *window, GVariant *choices, const char *notice,
                       bool starts_at_once);
