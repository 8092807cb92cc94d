/* See export.h. */
#include "saving/export.h"

#include "options/options-dialog.h"
#include "settings/plugins.h"
#include "settings/recent.h"
#include "widgets/chooser.h"
#include "widgets/menus.h"
#include "widgets/messages.h"

#include <glib/gi18n.h>
#include <hotloupe-host/saved.h>

typedef struct {
    char *name; /* suggested */
    GStrv inputs;
    bool may_replace_first; /* of the inputs */
    bool is_finished;
    char *path;
    char *losses; /* or NULL */
    GuiExport export;
} Saving;

static void finish(Saving *saving, bool is_written)
{
    if (saving->export.finished && !saving->is_finished)
        saving->export.finished(saving->export.data, is_written);
    saving->is_finished = true;
}

static void saving_free(void *data)
{
    Saving *saving = data;
    finish(saving, false);
    saving->export.free(saving->export.data);
    g_free(saving->name);
    g_strfreev(saving->inputs);
    g_free(saving->losses);
    g_free(saving->path);
    g_free(saving);
}

static void write_in_thread(GTask *task, void *window, void *data, GCancellable *cancellable)
{
    Saving *saving = data;
    GError *error = NULL;
    if (saving->export.describe_losses)
        saving->losses = saving->export.describe_losses(saving->export.data);
    if ((saving->may_replace_first ? hl_rewrite_file : hl_write_file)(
            saving->path, (const char *const *)saving->inputs, saving->export.write,
            saving->export.data, &error))
        g_task_return_boolean(task, TRUE);
    else
        g_task_return_error(task, error);
}

static void on_written(GObject *window, GAsyncResult *result, void *application)
{
    Saving *saving = g_task_get_task_data(G_TASK(result));
    g_autoptr(GError) error = NULL;
    g_autofree char *name = g_filename_display_basename(saving->path);
    g_autofree char *message =
        g_strdup_printf(saving->export.is_save ? _("Saved “%s”") : _("Exported “%s”"), name);
    if (g_task_propagate_boolean(G_TASK(result), &error)) {
        if (gtk_widget_get_mapped(GTK_WIDGET(window)) && saving->losses)
            gui_alert(GTK_WIDGET(window), message, saving->losses);
        else if (gtk_widget_get_mapped(GTK_WIDGET(window)))
            gui_toast(GTK_WIDGET(window), message);
    } else {
        gui_alert(GTK_WIDGET(window),
                  saving->export.is_save ? _("The Profile Was Not Saved") : _("The Export Failed"),
                  error->message);
    }
    if (!error && saving->export.is_save)
        gui_recent_add(saving->path, _("Hotloupe profile"));
    finish(saving, !error);
    g_application_release(application);
}

static void on_chosen(GtkWidget *window, const char *path)
{
    /* The program outlives its last window until the file is whole. */
    GApplication *application = g_application_get_default();
    Saving *saving = g_object_steal_data(G_OBJECT(window), GUI_WHILE_CHOOSING);
    saving->path = g_strdup(path);
    if (saving->export.chosen)
        saving->export.chosen(saving->export.data, path);
    g_application_hold(application);
    g_autoptr(GTask) task = g_task_new(window, NULL, on_written, application);
    g_task_set_task_data(task, saving, saving_free);
    g_task_run_in_thread(task, write_in_thread);
}

static void suggest_name(GtkWidget *window, GtkFileChooser *chooser)
{
    const Saving *saving = g_object_get_data(G_OBJECT(window), GUI_WHILE_CHOOSING);
    g_autoptr(GFile) open = g_file_new_for_path(saving->inputs[0]);
    g_autoptr(GFile) folder = g_file_get_parent(open);
    if (saving->may_replace_first)
        gtk_file_chooser_set_current_folder(chooser, folder, NULL);
    gtk_file_chooser_set_current_name(chooser, saving->name);
}

void gui_export(GtkWidget *widget, const HlSnapshot *snapshot, const GuiExport *export)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    const char *input = hl_profile_get_path(profile);
    g_autofree char *stem = input ? g_filename_display_basename(input) : g_strdup(_("profile"));
    bool is_again = export->is_save && hl_profile_get_saved_work(profile) &&
                    g_str_has_suffix(stem, export->ending);
    stem[is_again ? strlen(stem) - strlen(export->ending) : strcspn(stem + 1, ".") + 1] = '\0';
    Saving saving = {g_strconcat(stem, export->ending, NULL), hl_snapshot_list_inputs(snapshot),
                     is_again, .export = *export};
    GtkWidget *window = GTK_WIDGET(gtk_widget_get_root(widget));
    g_object_set_data_full(G_OBJECT(window), GUI_WHILE_CHOOSING, g_memdup2(&saving, sizeof saving),
                           saving_free);
    gui_choose_path(window, export->title, GTK_FILE_CHOOSER_ACTION_SAVE, suggest_name, on_chosen);
}

/* --- Profiles --- */

typedef struct {
    const HlComponent *exporter;
    HlSnapshot *snapshot;
    HlOptions *options; /* NULL for the initial ones */
} Conversion;

static bool write_profile(GOutputStream *stream, void *data, GError **error)
{
    const Conversion *conversion = data;
    return hl_component_export(conversion->exporter, conversion->snapshot, conversion->options,
                               stream, NULL, error);
}

static char *describe_losses(void *data)
{
    const Conversion *conversion = data;
    return hl_snapshot_describe_export_losses(conversion->snapshot, conversion->exporter->exporter);
}

static void conversion_free(void *data)
{
    Conversion *conversion = data;
    g_clear_pointer(&conversion->options, hl_options_unref);
    hl_snapshot_unref(conversion->snapshot);
    g_free(data);
}

/* Takes over the conversion. */
static void convert(GtkWidget *widget, Conversion *conversion)
{
    const char *const *patterns = conversion->exporter->exporter->patterns;
    const char *ending = patterns && patterns[0] ? strchr(patterns[0], '.') : NULL;
    gui_export(widget, conversion->snapshot,
               &(GuiExport){_("Export Profile"), ending ? ending : "", write_profile, conversion,
                            conversion_free, .describe_losses = describe_losses});
}

static void on_options_chosen(GuiOptionsDialog *dialog, const char *response, GtkWidget *widget)
{
    Conversion *conversion = g_object_steal_data(G_OBJECT(dialog), "conversion");
    conversion->options = gui_options_dialog_dup_options(dialog, NULL);
    convert(widget, conversion);
}

void gui_export_profile(GtkWidget *widget, HlSnapshot *snapshot, const char *exporter_id)
{
    const HlComponent *exporter =
        hl_registry_find(gui_get_registry(), HL_COMPONENT_EXPORTER, exporter_id);
    if (!exporter) /* switched off since its menu opened */
        return;
    Conversion *conversion =
        g_memdup2(&(Conversion){exporter, hl_snapshot_ref(snapshot)}, sizeof *conversion);
    if (!gui_component_has_options(exporter)) {
        convert(widget, conversion);
        return;
    }
    GuiOptionsDialog *dialog = gui_options_dialog_show(widget, _("Export Options"), _("_Export…"),
                                                       exporter, NULL, snapshot);
    g_object_set_data_full(G_OBJECT(dialog), "conversion", conversion, conversion_free);
    g_signal_connect_object(dialog, "response::apply", G_CALLBACK(on_options_chosen),
                            gtk_widget_get_root(widget), 0);
}

void gui_export_fill_menu(GMenu *menu)
{
    const GPtrArray *parts = hl_registry_get_components(gui_get_registry(), HL_COMPONENT_EXPORTER);
    g_menu_remove_all(menu);
    for (guint i = 0; i < parts->len; i++) {
        const HlComponent *part = parts->pdata[i];
        g_autofree char *label =
            g_strconcat(hl_plugin_translate(part->plugin, part->exporter->name), "…", NULL);
        if (!g_str_equal(part->id, HL_SAVED_FORMAT)) /* which has Save */
            gui_menu_append(menu, label, "trace.export", g_variant_new_string(part->id));
    }
}
