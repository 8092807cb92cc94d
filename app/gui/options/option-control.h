/* The control for an option that a plugin declares. Its name is the option's key. */
#pragma once

#include <adwaita.h>
#include <hotloupe-host/options.h>

/* A text or a list gets a GtkEditable of `entry_type`. `snapshot` is NULL for an importer. */
GtkWidget *gui_option_control_new(const HlOption *option, const HlOptions *values,
                                  HlSnapshot *snapshot, GType entry_type);

/* Gives any control the option's key, label and description. */
void gui_option_control_describe(GtkWidget *control, const HlPlugin *plugin,
                                 const HlOption *option);

/* `changed` is a handler of "notify", and gets `object` for as long as that lasts. */
void gui_option_control_watch(GtkWidget *control, GCallback changed, void *object);

/* NULL if nothing is chosen. */
char *gui_option_control_dup_value(GtkWidget *control);

/* Has a switch or a choice follow a value that was set elsewhere. Other controls stay as they are.
 */
void gui_option_control_show(GtkWidget *control, const char *value);
