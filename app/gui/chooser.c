/* The system's dialog for choosing a file or a folder. */
#include "gui.h"

static void on_response(GtkWidget *owner, int response, GtkNativeDialog *dialog)
{
    g_autoptr(GtkNativeDialog) held = g_object_steal_data(G_OBJECT(owner), "gui-chooser");
    GuiChosenFunc chosen = g_object_get_data(G_OBJECT(held), "chosen");
    g_autoptr(GFile) file =
        response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(GTK_FILE_CHOOSER(held)) : NULL;
    if (file && g_file_peek_path(file))
        chosen(owner, g_file_peek_path(file));
    else if (file)
        gui_toast(owner, _("That is not a local file. Download it first."));
}

void gui_choose_path(GtkWidget *owner, const char *title, GtkFileChooserAction action,
                     GuiChooserFunc prepare, GuiChosenFunc chosen)
{
    if (g_object_get_data(G_OBJECT(owner), "gui-chooser"))
        return;
    GtkFileChooserNative *dialog = gtk_file_chooser_native_new(
        title, GTK_WINDOW(gtk_widget_get_root(owner)), action, NULL, NULL);
    g_object_set_data_full(G_OBJECT(owner), "gui-chooser", dialog, g_object_unref);
    g_object_set_data(G_OBJECT(dialog), "chosen", chosen);
    if (prepare)
        prepare(owner, GTK_FILE_CHOOSER(dialog));
    g_signal_connect_object(dialog, "response", G_CALLBACK(on_response), owner, G_CONNECT_SWAPPED);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(dialog), TRUE);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(dialog));
}
