/* See opening.h. */
#include "window/opening.h"

#include "settings/plugins.h"
#include "widgets/chooser.h"

#include <glib/gi18n.h>
#include <hotloupe-host/install.h>

static void on_chosen(GtkWidget *window, const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    gui_window_open(GUI_WINDOW(window), file);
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

static void open_path(GtkWidget *widget, const char *action, GVariant *path)
{
    on_chosen(widget, g_variant_get_bytestring(path));
}

static void open_sample(GtkWidget *widget, const char *action, GVariant *parameter)
{
    g_autofree char *folder = hl_install_dup_folder(HL_FOLDER_DATA);
    g_autoptr(GFile) file = g_file_new_build_filename(folder, "sample", "sample.hotloupe", NULL);
    gui_window_open(GUI_WINDOW(widget), file);
}

void gui_install_open_actions(GtkWidgetClass *widget_class)
{
    gtk_widget_class_install_action(widget_class, "win.open", NULL, choose_file);
    gtk_widget_class_install_action(widget_class, "win.open-path", "ay", open_path);
    gtk_widget_class_install_action(widget_class, "win.open-sample", NULL, open_sample);
}

static gboolean on_drop(GuiWindow *window, const GValue *value)
{
    for (const GSList *file = g_value_get_boxed(value); file; file = file->next)
        gui_window_open(window, file->data);
    return TRUE;
}

void gui_open_drops(GuiWindow *window)
{
    GtkDropTarget *target = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
    g_signal_connect_swapped(target, "drop", G_CALLBACK(on_drop), window);
    gtk_widget_add_controller(GTK_WIDGET(window), GTK_EVENT_CONTROLLER(target));
}
