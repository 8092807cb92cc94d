/* Tells the user something. All text is plain. */
#pragma once

#include <adwaita.h>

/* Shows plain text for a moment in the widget's window. */
void gui_toast(GtkWidget *widget, const char *text);

/* The same for a failure that has to be read: it stays until it is closed. If the widget's window
 * is gone, it goes to another. */
void gui_alert(GtkWidget *widget, const char *title, const char *text);
