/* The window's plugins: changes to them, made here or by another process, and who hears of those.
 */
#pragma once

#include <adwaita.h>
#include <hotloupe-host/registry.h>

void gui_plugins_load(bool is_safe_mode);
const HlRegistry *gui_get_registry(void);

/* Calls `changed` after plugins have come or gone, for as long as the widget lasts. */
void gui_plugins_watch(GtkWidget *widget, void (*changed)(GtkWidget *widget));

/* Each tells of a failure in the widget's window. */
void gui_plugins_install(GtkWidget *widget, const char *file);
void gui_plugins_remove(GtkWidget *widget, const HlPluginRow *row);
void gui_plugins_switch(GtkWidget *widget, const HlPluginRow *row, bool is_on);

/* Offers to switch off the plugin in which Hotloupe last crashed, if it did. */
void gui_plugins_ask_about_crash(GtkWindow *parent);
