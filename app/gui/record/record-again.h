/* Finds out how a trace was recorded, and has the Record dialog repeat that. A command that comes
 * from the trace itself is never run before the user has seen it and agreed. */
#pragma once

#include "record-dialog.h"

#include <gtk/gtk.h>
#include <hotloupe-host/query.h>

/* With `asks`, the form is shown even if the user's own choices are known. */
void gui_record_again(GtkWidget *window, const HlSnapshot *snapshot, bool asks);

/* Shows the form for a new recording of the same command, with its waits. */
void gui_record_with_waits(GtkWidget *window, const HlSnapshot *snapshot, GuiPlaceBar place_bar);
