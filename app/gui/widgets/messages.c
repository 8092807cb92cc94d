/* See messages.h. */
#include "widgets/messages.h"

#include <glib/gi18n.h>

void gui_toast(GtkWidget *widget, const char *text)
{
    GtkRoot *root = gtk_widget_get_root(widget);
    g_autofree char *markup = g_markup_escape_text(text, -1);
    g_autoptr(AdwToast) toast = g_object_new(ADW_TYPE_TOAST, "title", markup, "timeout", 3, NULL);
    GtkWidget *content = ADW_IS_APPLICATION_WINDOW(root)
                             ? adw_application_window_get_content(ADW_APPLICATION_WINDOW(root))
                             : NULL;
    if (ADW_IS_TOAST_OVERLAY(content))
        adw_toast_overlay_add_toast(ADW_TOAST_OVERLAY(content), g_steal_pointer(&toast));
    else if (ADW_IS_PREFERENCES_WINDOW(root))
        adw_preferences_window_add_toast(ADW_PREFERENCES_WINDOW(root), g_steal_pointer(&toast));
}

void gui_alert(GtkWidget *widget, const char *title, const char *text)
{
    GtkApplication *application = GTK_APPLICATION(g_application_get_default());
    GtkWindow *parent = GTK_WINDOW(gtk_widget_get_root(widget));
    if (!parent || !gtk_widget_get_visible(GTK_WIDGET(parent)))
        parent = gtk_application_get_active_window(application);
    GtkWidget *dialog = adw_message_dialog_new(parent, title, text);
    gtk_window_set_title(GTK_WINDOW(dialog), title);
    if (!parent) /* the program must last until it has been read */
        gtk_window_set_application(GTK_WINDOW(dialog), application);
    adw_message_dialog_add_response(ADW_MESSAGE_DIALOG(dialog), "close", _("_Close"));
    gtk_window_present(GTK_WINDOW(dialog));
}
