/* See opening.h. */
#include "window/opening.h"

#include "settings/plugins.h"
#include "widgets/chooser.h"

#include <glib/gi18n.h>
#include <hotloupe-host/install.h>

static void on_chosen(GtkWidget *window, const char *path)
{
    gtk_widget_activate_action(window, "win.open-path", "^ay", path);
}

static void add_filters(GtkWidget *window, GtkFileChooser *chooser)
{
    /* Content decides the format, and traces have all sorts of names, so all files come first. */
    g_autoptr(GtkFileFilter) all = g_object_new(GTK_TYPE_FILE_FILTER, "name", _("All Files"), NULL);
    gtk_file_filter_add_pattern(all, "*");
    gtk_file_chooser_add_filter(chooser, all);
    const GPtrArray *parts = hl_registry_get_components(gui_get_registry(), HL_COMPONENT_IMPORTER);
    for (guint i = 0; i < parts->len; i++) {
        const HlComponent *part = parts->pdata[i];
        g_autoptr(GtkFileFilter) filter =
            g_object_new(GTK_TYPE_FILE_FILTER, "name",
                         hl_plugin_translate(part->plugin, part->importer->name), NULL);
        for (const char *const *pattern = part->importer->patterns; pattern && *pattern; pattern++)
            gtk_file_filter_add_pattern(filter, *pattern);
        gtk_file_chooser_add_filter(chooser, filter);
    }
}

static void choose_file(GtkWidget *widget, const char *action, GVariant *parameter)
{
    gui_choose_path(widget, _("Open Trace"), GTK_FILE_CHOOSER_ACTION_OPEN, add_filters, on_chosen);
}

static void open_sample(GtkWidget *widget, const char *action, GVariant *parameter)
{
    g_autofree char *folder = hl_install_dup_folder(HL_FOLDER_DATA);
    g_autofree char *path = g_build_filename(folder, "sample", "sample.hotloupe", NULL);
    on_chosen(widget, path);
}

void gui_install_open_actions(GtkWidgetClass *widget_class)
{
    gtk_widget_class_install_action(widget_class, "win.open", NULL, choose_file);
    gtk_widget_class_install_action(widget_class, "win.open-sample", NULL, open_sample);
}

static gboolean on_drop(GtkWidget *window, const GValue *value)
{
    for (const GSList *file = g_value_get_boxed(value); file; file = file->next) {
        g_autofree char *uri = g_file_get_uri(file->data);
        on_chosen(window, uri);
    }
    return TRUE;
}

void gui_open_drops(GtkWidget *window)
{
    GtkDropTarget *target = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
    g_signal_connect_swapped(target, "drop", G_CALLBACK(on_drop), window);
    gtk_widget_add_controller(window, GTK_EVENT_CONTROLLER(target));
}
