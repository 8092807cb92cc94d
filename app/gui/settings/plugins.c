/* See plugins.h. */
#include "settings/plugins.h"

#include "widgets/messages.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>
#include <hotloupe-host/plugins.h>

/* They last until the process ends, since a cancelled load may still be using the registry. */
static HlRegistry *registry;
static GFileMonitor *monitor;
static GHashTable *watchers; /* widget -> its callback */
static char *announced;      /* the rows when the watchers last heard */

const HlRegistry *gui_get_registry(void)
{
    return registry;
}

/* --- Following changes --- */

static char *spell_rows(void)
{
    GString *text = g_string_new(NULL);
    const GPtrArray *rows = hl_registry_get_rows(registry);
    for (guint i = 0; i < rows->len; i++) {
        const HlPluginRow *row = rows->pdata[i];
        g_string_append_printf(text, "%s %d %s\n", row->path, row->state,
                               row->reason ? row->reason : "");
    }
    return g_string_free(text, FALSE);
}

static void announce(void)
{
    g_autofree char *before = announced;
    announced = spell_rows();
    if (g_strcmp0(before, announced) == 0)
        return;
    g_autoptr(GList) widgets = g_hash_table_get_keys(watchers);
    for (GList *widget = widgets; widget; widget = widget->next) {
        void (*changed)(GtkWidget *) = g_hash_table_lookup(watchers, widget->data);
        if (changed)
            changed(widget->data);
    }
}

static void forget_watcher(GtkWidget *widget)
{
    g_hash_table_remove(watchers, widget);
}

void gui_plugins_watch(GtkWidget *widget, void (*changed)(GtkWidget *widget))
{
    g_hash_table_insert(watchers, widget, changed);
    g_signal_connect(widget, "destroy", G_CALLBACK(forget_watcher), NULL);
}

static void reload(void)
{
    hl_registry_load_all(registry);
    announce();
}

static void on_state_file_changed(GFileMonitor *source, GFile *file, GFile *other,
                                  GFileMonitorEvent event)
{
    if (event == G_FILE_MONITOR_EVENT_CHANGES_DONE_HINT)
        reload();
}

void gui_plugins_load(bool is_safe_mode)
{
    hl_plugins_watch_for_crashes();
    watchers = g_hash_table_new(NULL, NULL);
    registry = hl_registry_new();
    hl_registry_set_flags(registry,
                          HL_REGISTRY_HOLD_CRASHED | (is_safe_mode ? HL_REGISTRY_SAFE_MODE : 0));
    reload();
    g_autofree char *path = hl_plugins_dup_state_file();
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700); /* or the monitor would poll for it */
    g_autoptr(GFile) file = g_file_new_for_path(path);
    monitor = g_file_monitor_file(file, G_FILE_MONITOR_NONE, NULL, NULL);
    if (monitor)
        g_signal_connect(monitor, "changed", G_CALLBACK(on_state_file_changed), NULL);
}

/* --- Making changes --- */

void gui_plugins_switch(GtkWidget *widget, const HlPluginRow *row, bool is_on)
{
    g_autoptr(GError) error = NULL;
    if (!hl_registry_switch(registry, row, is_on, &error)) {
        gui_alert(widget, _("The Plugin Was Not Switched"), error->message);
        g_clear_pointer(&announced, g_free); /* so that its switch moves back */
    }
    announce();
}

void gui_plugins_remove(GtkWidget *widget, const HlPluginRow *row)
{
    g_autoptr(GError) error = NULL;
    if (!hl_registry_remove(registry, row, &error))
        gui_alert(widget, _("The Plugin Was Not Removed"), error->message);
    announce();
}

static void try_in_thread(GTask *task, void *source, void *file, GCancellable *cancellable)
{
    GError *error = NULL;
    HlCandidate *candidate = hl_candidate_new(file, &error);
    if (candidate)
        g_task_return_pointer(task, candidate, (GDestroyNotify)hl_candidate_free);
    else
        g_task_return_error(task, error);
}

static void on_tried(GObject *source, GAsyncResult *result, void *data)
{
    GtkWidget *widget = GTK_WIDGET(source);
    g_autoptr(GError) error = NULL;
    g_autoptr(HlCandidate) candidate = g_task_propagate_pointer(G_TASK(result), &error);
    const HlPluginRow *row = candidate ? hl_registry_install(registry, candidate, &error) : NULL;
    gtk_widget_set_sensitive(widget, TRUE);
    announce();
    if (!row) {
        gui_alert(widget, _("The Plugin Was Not Installed"), error->message);
    } else if (row->needs_restart) {
        gui_alert(widget, _("Restart to Use the New Version"),
                  _("The plugin is installed. This window has an earlier one loaded, and keeps it "
                    "until Hotloupe is restarted."));
    } else {
        g_autofree char *text = g_strdup_printf(_("“%s” is installed"), row->name);
        gui_toast(widget, text);
    }
}

void gui_plugins_install(GtkWidget *widget, const char *file)
{
    g_autoptr(GTask) task = g_task_new(widget, NULL, on_tried, NULL);
    g_task_set_task_data(task, g_strdup(file), g_free);
    gtk_widget_set_sensitive(widget, FALSE);
    g_task_run_in_thread(task, try_in_thread);
}

/* --- After a crash --- */

/* With no answer, the plugin stays out of this run and the next start asks again. */
static void on_crash_answered(GtkWindow *dialog, const char *response, void *row)
{
    if (!g_str_equal(response, "close"))
        gui_plugins_switch(GTK_WIDGET(dialog), row, g_str_equal(response, "keep"));
}

void gui_plugins_ask_about_crash(GtkWindow *parent)
{
    const GPtrArray *rows = hl_registry_get_rows(registry);
    for (guint i = 0; i < rows->len; i++) {
        HlPluginRow *row = rows->pdata[i];
        if (row->state != HL_PLUGIN_CRASHED)
            continue;
        g_autofree char *name = gui_clip_text(row->name, 60);
        g_autofree char *heading = g_strdup_printf(_("Switch Off “%s”?"), name);
        AdwMessageDialog *dialog =
            ADW_MESSAGE_DIALOG(adw_message_dialog_new(parent, heading, NULL));
        gtk_window_set_title(GTK_WINDOW(dialog), heading);
        adw_message_dialog_format_body(dialog,
                                       _("Hotloupe crashed inside this plugin. You can switch it "
                                         "on again in Preferences.\n\n%s"),
                                       row->path);
        adw_message_dialog_add_responses(dialog, "keep", _("_Keep It On"), "off", _("Switch _Off"),
                                         NULL);
        adw_message_dialog_set_response_appearance(dialog, "off", ADW_RESPONSE_SUGGESTED);
        adw_message_dialog_set_default_response(dialog, "off");
        g_signal_connect(dialog, "response", G_CALLBACK(on_crash_answered), row);
        gtk_window_present(GTK_WINDOW(dialog));
    }
}
