/* See save-dialog.h. */
#include "saving/save-dialog.h"

#include "saving/export.h"
#include "settings/plugins.h"
#include "widgets/trace-box.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>
#include <hotloupe-host/saved.h>
#include <hotloupe-host/table.h>

struct _GuiSaveDialog {
    AdwMessageDialog parent;
    GuiTraceBox *choices;
    GuiNotes *notes;
    GtkWidget *code;
    GtkWidget *source;
    GtkWidget *source_row;
    GtkWidget *source_list;
    GCancellable *cancellable;
    HlSnapshot *snapshot; /* whose sources were looked for, or NULL */
    GPtrArray *sources;   /* once they have been found */
    GtkWidget *baseline_note;
};

G_DEFINE_FINAL_TYPE(GuiSaveDialog, gui_save_dialog, ADW_TYPE_MESSAGE_DIALOG)

/* --- Writing --- */

typedef struct {
    HlSnapshot *snapshot;
    HlSaveOptions options;
    GWeakRef notes;
    char *known_notes; /* that the open profile's file had when this window last read or wrote it */
    char *typed_notes;
    char *path;
} Saving;

static void on_path_chosen(void *data, const char *path)
{
    ((Saving *)data)->path = g_strdup(path);
}

static bool write_profile(GOutputStream *stream, void *data, GError **error)
{
    Saving *saving = data;
    saving->options.notes = hl_save_merge_notes(gui_get_registry(), saving->path,
                                                hl_snapshot_get_profile(saving->snapshot),
                                                saving->known_notes, saving->typed_notes, NULL);
    return hl_save(saving->snapshot, &saving->options, stream, NULL, error);
}

static void on_finished(void *data, bool is_written)
{
    Saving *saving = data;
    g_autoptr(GuiNotes) notes = g_weak_ref_get(&saving->notes);
    if (!notes || !gtk_widget_get_root(GTK_WIDGET(notes)))
        return;
    if (is_written)
        gui_notes_take_merged(notes, saving->typed_notes, saving->options.notes);
    gui_notes_settle(notes, is_written ? saving->options.notes : NULL);
}

static void saving_free(void *data)
{
    Saving *saving = data;
    if (saving->options.sources)
        g_ptr_array_unref((GPtrArray *)saving->options.sources);
    g_ptr_array_unref((GPtrArray *)saving->options.spots);
    g_free((char *)saving->options.notes);
    g_free(saving->known_notes);
    g_free(saving->typed_notes);
    g_free(saving->path);
    g_weak_ref_clear(&saving->notes);
    hl_snapshot_unref(saving->snapshot);
    g_free(saving);
}

static void on_response(GuiSaveDialog *self, const char *response)
{
    if (!g_str_equal(response, "save")) {
        gui_notes_settle(self->notes, NULL);
        return;
    }
    bool with_source = self->sources && gtk_switch_get_active(GTK_SWITCH(self->source));
    Saving *saving = g_new(Saving, 1);
    *saving = (Saving){hl_snapshot_ref(hl_analysis_get_snapshot(self->choices->analysis)),
                       {!gtk_switch_get_active(GTK_SWITCH(self->code)),
                        with_source ? g_ptr_array_ref(self->sources) : NULL,
                        hl_analysis_list_marked_spots(self->choices->analysis)},
                       .known_notes = g_strdup(gui_notes_get_stored(self->notes)),
                       .typed_notes = gui_notes_dup_text(self->notes)};
    g_weak_ref_init(&saving->notes, self->notes);
    gui_export(GTK_WIDGET(self->notes), saving->snapshot,
               &(GuiExport){_("Save Profile"), HL_SAVED_ENDING, write_profile, saving, saving_free,
                            on_path_chosen, on_finished, .is_save = true});
}

/* --- The source files --- */

static void find_in_thread(GTask *task, void *dialog, void *snapshot, GCancellable *cancellable)
{
    g_task_return_pointer(task,
                          hl_symbols_find_sources(hl_snapshot_get_symbols(snapshot), cancellable),
                          (GDestroyNotify)g_ptr_array_unref);
}

static void on_found(GObject *source, GAsyncResult *result, void *data)
{
    GuiSaveDialog *self = data;
    GPtrArray *sources = g_task_propagate_pointer(G_TASK(result), NULL);
    if (!sources) /* the dialog is gone */
        return;
    self->sources = sources;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < sources->len; i++) {
        g_autofree char *name = hl_found_source_dup_name(sources->pdata[i]);
        hl_append_escaped(g_string_append(names, i ? "\n" : ""), HL_FORMAT_TEXT, name);
    }
    g_autofree char *count = g_strdup_printf(
        ngettext("The whole text of %u file", "The whole text of %u files", sources->len),
        sources->len);
    gtk_label_set_text(GTK_LABEL(self->source_list), names->str);
    adw_action_row_set_subtitle(ADW_ACTION_ROW(self->source_row),
                                sources->len ? count : _("None was found"));
    g_object_set(self->source, "sensitive", sources->len > 0, "active",
                 sources->len > 0 && gtk_switch_get_active(GTK_SWITCH(self->source)), NULL);
    gui_trace_box_queue_refresh(self->choices, 0);
}

/* A file that was saved too early would lack names for good. */
static void refresh(GuiSaveDialog *self, HlChanges changes)
{
    if (!self->snapshot && !gui_awaits_symbols(self->choices->analysis) &&
        !hl_analysis_is_busy(self->choices->analysis)) {
        self->snapshot = hl_snapshot_ref(hl_analysis_get_snapshot(self->choices->analysis));
        g_autoptr(GTask) task = g_task_new(NULL, self->cancellable, on_found, self);
        g_task_set_task_data(task, hl_snapshot_ref(self->snapshot),
                             (GDestroyNotify)hl_snapshot_unref);
        g_task_run_in_thread(task, find_in_thread);
        adw_action_row_set_subtitle(ADW_ACTION_ROW(self->source_row), _("Looking for them…"));
    }
    adw_message_dialog_set_response_enabled(
        ADW_MESSAGE_DIALOG(self), "save",
        self->sources || (self->snapshot && !gtk_switch_get_active(GTK_SWITCH(self->source))));
}

static void on_switched(GuiSaveDialog *self)
{
    gui_trace_box_queue_refresh(self->choices, 0);
}

/* --- The dialog --- */

static void gui_save_dialog_finalize(GObject *object)
{
    GuiSaveDialog *self = GUI_SAVE_DIALOG(object);
    g_cancellable_cancel(self->cancellable);
    g_object_unref(self->cancellable);
    g_clear_pointer(&self->sources, g_ptr_array_unref);
    g_clear_pointer(&self->snapshot, hl_snapshot_unref);
    g_object_unref(self->notes);
    G_OBJECT_CLASS(gui_save_dialog_parent_class)->finalize(object);
}

static void gui_save_dialog_class_init(GuiSaveDialogClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = gui_save_dialog_finalize;
    g_type_ensure(GUI_TYPE_TRACE_BOX);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                GUI_RESOURCES "saving/save-dialog.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiSaveDialog, choices);
    gtk_widget_class_bind_template_child(widget_class, GuiSaveDialog, code);
    gtk_widget_class_bind_template_child(widget_class, GuiSaveDialog, source_row);
    gtk_widget_class_bind_template_child(widget_class, GuiSaveDialog, source);
    gtk_widget_class_bind_template_child(widget_class, GuiSaveDialog, source_list);
    gtk_widget_class_bind_template_child(widget_class, GuiSaveDialog, baseline_note);
    gtk_widget_class_bind_template_callback(widget_class, on_response);
    gtk_widget_class_bind_template_callback(widget_class, refresh);
    gtk_widget_class_bind_template_callback(widget_class, on_switched);
}

static void gui_save_dialog_init(GuiSaveDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->cancellable = g_cancellable_new();
    g_signal_connect_swapped(self, "unmap", G_CALLBACK(g_cancellable_cancel), self->cancellable);
}

void gui_save_dialog_show(HlAnalysis *analysis, GuiNotes *notes)
{
    const HlProfile *profile = hl_snapshot_get_profile(hl_analysis_get_snapshot(analysis));
    GuiSaveDialog *self =
        g_object_new(GUI_TYPE_SAVE_DIALOG, "transient-for", gtk_widget_get_root(GTK_WIDGET(notes)),
                     "body", hl_save_get_warning(), NULL);
    self->notes = g_object_ref(notes);
    g_object_set(self->choices, "analysis", analysis, NULL);
    gui_hold_while_shown(self, analysis);
    gtk_switch_set_active(GTK_SWITCH(self->source), hl_profile_count_saved_sources(profile) > 0);
    gtk_widget_set_visible(self->baseline_note,
                           hl_analysis_get_query(analysis)->comparison != NULL);
    gtk_window_present(GTK_WINDOW(self));
}
