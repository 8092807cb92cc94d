/* The choices with which the window recorded its latest traces. They are kept in the settings and
 * not in the trace, so no file from elsewhere can pass for one of them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

void gui_recordings_add(const char *path, GVariant *choices);

/* NULL if the file is not known, or has changed since. `is_of_this_process` tells whether a command
 * would get the same environment as it did then. */
GVariant *gui_recordings_dup_choices(const char *path, bool *is_of_this_process);

/* The choices (GVariant) of the latest recording of each command, newest first. */
GPtrArray *gui_recordings_list_commands(guint most);
