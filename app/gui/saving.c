/* File > Save: asks what may go into a .hotloupe file, and writes it. */
#include "gui.h"

#include <hotloupe-host/saved.h>
#include <hotloupe-host/table.h>

typedef struct {
    GuiPart part; /* of the dialog */
    GtkWidget *notes;
    GtkWidget *code;
    GtkWidget *source;
    GtkWidget *source_row;
    GtkWidget *source_list;
    GCancellable *cancellable;
    HlSnapshot *snapshot; /* whose sources were looked for, or NULL */
    GPtrArray *sources;   /* once they have been found */
} Dialog;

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
                                                saving->known_notes, saving->typed_notes);
    return hl_save(saving->snapshot, &saving->options, stream, NULL, error);
}

static void on_finished(void *data, bool is_written)
{
    Saving *saving = data;
    g_autoptr(GtkWidget) notes = g_weak_ref_get(&saving->notes);
    if (!notes || !gtk_widget_get_root(notes))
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

static void on_response(GtkWidget *dialog, const char *response)
{
    const Dialog *self = gui_part_get(dialog);
    if (!g_str_equal(response, "save")) {
        gui_notes_settle(self->notes, NULL);
        return;
    }
    bool with_source = self->sources && gtk_switch_get_active(GTK_SWITCH(self->source));
    Saving *saving = g_new(Saving, 1);
    *saving = (Saving){hl_snapshot_ref(hl_analysis_get_snapshot(self->part.analysis)),
                       {!gtk_switch_get_active(GTK_SWITCH(self->code)),
                        with_source ? g_ptr_array_ref(self->sources) : NULL,
                        hl_analysis_list_marked_spots(self->part.analysis)},
                       .known_notes = g_strdup(gui_notes_get_stored(self->notes)),
                       .typed_notes = gui_notes_dup_text(self->notes)};
    g_weak_ref_init(&saving->notes, self->notes);
    gui_export(self->notes, saving->snapshot,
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
    Dialog *self = data;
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
    gui_part_queue_refresh(&self->part, 0);
}

static bool awaits_symbols(HlAnalysis *analysis)
{
    const HlSymbols *symbols = hl_snapshot_get_symbols(hl_analysis_get_snapshot(analysis));
    for (HlModuleId id = 0; id < hl_profile_count_modules(hl_symbols_get_profile(symbols)); id++) {
        if (hl_symbols_get_state(symbols, id) == HL_SYMBOLS_PENDING)
            return true;
    }
    return hl_analysis_is_busy(analysis);
}

/* A file that was saved too early would lack names for good. */
static void refresh(void *data, HlChanges changes)
{
    Dialog *self = data;
    if (!self->snapshot && !awaits_symbols(self->part.analysis)) {
        self->snapshot = hl_snapshot_ref(hl_analysis_get_snapshot(self->part.analysis));
        g_autoptr(GTask) task = g_task_new(NULL, self->cancellable, on_found, self);
        g_task_set_task_data(task, hl_snapshot_ref(self->snapshot),
                             (GDestroyNotify)hl_snapshot_unref);
        g_task_run_in_thread(task, find_in_thread);
        adw_action_row_set_subtitle(ADW_ACTION_ROW(self->source_row), _("Looking for them…"));
    }
    adw_message_dialog_set_response_enabled(
        ADW_MESSAGE_DIALOG(self->part.widget), "save",
        self->sources || (self->snapshot && !gtk_switch_get_active(GTK_SWITCH(self->source))));
}

static void on_switched(Dialog *self)
{
    gui_part_queue_refresh(&self->part, 0);
}

/* --- The dialog --- */

static GtkWidget *add_switch(GtkWidget *list, const char *title, const char *subtitle, bool is_on,
                             GtkWidget **control)
{
    *control = g_object_new(GTK_TYPE_SWITCH, "active", is_on, "valign", GTK_ALIGN_CENTER, NULL);
    GtkWidget *row = g_object_new(ADW_TYPE_ACTION_ROW, "title", title, "subtitle", subtitle,
                                  "activatable-widget", *control, NULL);
    adw_action_row_add_suffix(ADW_ACTION_ROW(row), *control);
    gtk_list_box_append(GTK_LIST_BOX(list), row);
    return row;
}

static GtkWidget *make_choices(Dialog *self)
{
    const HlProfile *profile =
        hl_snapshot_get_profile(hl_analysis_get_snapshot(self->part.analysis));
    GtkWidget *box = gui_add_box(NULL, GTK_ORIENTATION_VERTICAL, 12, NULL);
    GtkWidget *list = g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
    gtk_widget_add_css_class(list, "boxed-list");
    gtk_box_append(GTK_BOX(box), list);
    add_switch(list, _("Machine Code"), _("Of the sampled functions, for the code views"), true,
               &self->code);
    self->source_row = add_switch(list, _("Source Files"), _("Loading symbols"),
                                  hl_profile_count_saved_sources(profile) > 0, &self->source);
    self->source_list = gui_add_label(NULL, "", "caption");
    GtkWidget *scroller = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->source_list,
                                       "min-content-height", 110, NULL);
    gtk_widget_set_valign(self->source_list, GTK_ALIGN_START);
    g_object_bind_property(self->source, "active", scroller, "visible", G_BINDING_SYNC_CREATE);
    g_signal_connect_swapped(self->source, "notify::active", G_CALLBACK(on_switched), self);
    gtk_box_append(GTK_BOX(box), scroller);
    if (hl_analysis_get_query(self->part.analysis)->comparison)
        gtk_label_set_xalign(
            GTK_LABEL(gui_add_label(box, _("The baseline is not saved."), "secondary")), 0.5F);
    return box;
}

static void clear(void *data)
{
    Dialog *self = data;
    g_cancellable_cancel(self->cancellable);
    g_object_unref(self->cancellable);
    g_clear_pointer(&self->sources, g_ptr_array_unref);
    g_clear_pointer(&self->snapshot, hl_snapshot_unref);
    g_object_unref(self->notes);
}

void gui_save(HlAnalysis *analysis, GtkWidget *notes)
{
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(
        GTK_WINDOW(gtk_widget_get_root(notes)), _("Save the Profile?"), hl_save_get_warning()));
    Dialog *self = gui_part_attach(GTK_WIDGET(dialog), sizeof *self, analysis, refresh);
    self->part.clear = clear;
    self->notes = g_object_ref(notes);
    self->cancellable = g_cancellable_new();
    adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "save", _("_Save…"), NULL);
    adw_message_dialog_set_response_appearance(dialog, "save", ADW_RESPONSE_SUGGESTED);
    g_object_set(dialog, "default-response", "save", "close-response", "cancel", "extra-child",
                 make_choices(self), NULL);
    g_signal_connect(dialog, "response", G_CALLBACK(on_response), NULL);
    g_signal_connect_swapped(dialog, "unmap", G_CALLBACK(g_cancellable_cancel), self->cancellable);
    gtk_window_present(GTK_WINDOW(dialog));
}
