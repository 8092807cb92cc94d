/* See chooser.h. */
#include "widgets/chooser.h"

#include "widgets/messages.h"

#include <glib/gi18n.h>
#include <stdbool.h>

typedef void (*ChosenManyFunc)(GtkWidget *owner, const char *const *paths);

static void on_response(GtkWidget *owner, int response, GtkNativeDialog *dialog)
{
    g_autoptr(GObject) held = g_object_steal_data(G_OBJECT(owner), "gui-chooser");
    GuiChosenFunc chosen = g_object_get_data(held, "chosen");
    ChosenManyFunc chosen_many = g_object_get_data(held, "chosen-many");
    g_autoptr(GListModel) files =
        response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_files(GTK_FILE_CHOOSER(held)) : NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    bool are_local = true;
    for (guint i = 0; files && i < g_list_model_get_n_items(files); i++) {
        g_autoptr(GFile) file = g_list_model_get_item(files, i);
        are_local &= g_file_peek_path(file) != NULL;
        if (are_local)
            g_strv_builder_add(builder, g_file_peek_path(file));
    }
    g_auto(GStrv) paths = g_strv_builder_end(builder);
    if (!are_local)
        gui_toast(owner, _("That is not a local file. Download it first."));
    if (are_local && *paths && chosen)
        chosen(owner, *paths);
    else if (are_local && *paths)
        chosen_many(owner, (const char *const *)paths);
    else
        g_object_set_data(G_OBJECT(owner), GUI_WHILE_CHOOSING, NULL);
}

static void show(GtkWidget *owner, const char *title, GtkFileChooserAction action,
                 GuiChooserFunc prepare, const char *key, GCallback chosen)
{
    if (g_object_get_data(G_OBJECT(owner), "gui-chooser"))
        return;
    GtkFileChooserNative *dialog = gtk_file_chooser_native_new(
        title, GTK_WINDOW(gtk_widget_get_root(owner)), action, NULL, NULL);
    g_object_set_data_full(G_OBJECT(owner), "gui-chooser", dialog, g_object_unref);
    g_object_set_data(G_OBJECT(dialog), key, chosen);
    if (prepare)
        prepare(owner, GTK_FILE_CHOOSER(dialog));
    g_signal_connect_object(dialog, "response", G_CALLBACK(on_response), owner, G_CONNECT_SWAPPED);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(dialog), TRUE);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(dialog));
}

void gui_choose_path(GtkWidget *owner, const char *title, GtkFileChooserAction action,
                     GuiChooserFunc prepare, GuiChosenFunc chosen)
{
    show(owner, title, action, prepare, "chosen", G_CALLBACK(chosen));
}

static void allow_several(GtkWidget *owner, GtkFileChooser *chooser)
{
    gtk_file_chooser_set_select_multiple(chooser, TRUE);
}

void gui_choose_paths(GtkWidget *owner, const char *title, ChosenManyFunc chosen)
{
    show(owner, title, GTK_FILE_CHOOSER_ACTION_OPEN, allow_several, "chosen-many",
         G_CALLBACK(chosen));
}
