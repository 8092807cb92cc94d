/* The user's command for opening a file at a line. It needs no toolkit. */
#pragma once

#include <glib.h>

/* Splits `command` as a shell would, and then fills in {file} and {line}. Without {file}, the file
 * comes last. It is an error if the file's name could be taken for anything but a file. */
GStrv gui_editor_command_expand(const char *command, const char *file, guint32 line,
                                GError **error);
