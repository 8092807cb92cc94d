/* See record-dialog.h. It lasts as long as a recording does, even while it is hidden, and so keeps
 * the application alive. */
#include "record-dialog.h"
#include "command-output.h"
#include "live-bar.h"
#include "record-form.h"
#include "settings/plugins.h"
#include "settings/recent.h"
#include "settings/recordings.h"
#include "settings/settings.h"
#include "widgets/messages.h"

#include <glib/gi18n.h>
#include <hotloupe/format.h>

enum {
    TICK_MS = 100,
};

enum {
    PROP_SHOWS_FORM = 1,
};

#define GUI_TYPE_RECORD_DIALOG (gui_record_dialog_get_type())
G_DECLARE_FINAL_TYPE(GuiRecordDialog, gui_record_dialog, GUI, RECORD_DIALOG, AdwWindow)

struct _GuiRecordDialog {
    AdwWindow parent_instance;

    GtkWidget *record_button;
    AdwWindowTitle *heading;
    GtkStack *pages;
    GtkLabel *notice;
    GuiRecordForm *form;
    GtkWidget *problem;
    GtkLabel *cause;
    GtkWidget *remedy_line;
    GtkLabel *remedy;
    GtkLabel *phase;
    GtkLabel *clock;
    GtkLabel *detail;
    GtkWidget *step_button;
    GtkWidget *back_button;
    GuiCommandOutput *output;
    GuiCommandOutput *failed_output;

    bool shows_form;
    Recording *recording;
    bool is_repeat;
    bool is_closing;
    bool is_interrupted; /* it was closed before the run had ended */
    GuiOutputFile *log;
    char *unfinished;      /* the file that a live recording writes, or NULL */
    char *printed;         /* the end of the latest command's output, or NULL */
    GuiPlaceBar place_bar; /* NULL if no window is to show the recording while it runs */
    GuiLiveBar *bar;       /* while one does */
    bool is_opened;        /* the trace needs no window, or has one */
    GPtrArray
        *traces; /* of the runs so far. Without a recording, they wait until a warning is read */
};

G_DEFINE_FINAL_TYPE(GuiRecordDialog, gui_record_dialog, ADW_TYPE_WINDOW)

static void set_shows_form(GuiRecordDialog *self, bool shows_form)
{
    self->shows_form = shows_form;
    g_object_notify(G_OBJECT(self), "shows-form");
    gtk_stack_set_visible_child_name(self->pages, shows_form ? "form" : "progress");
    gtk_window_set_default_widget(GTK_WINDOW(self),
                                  shows_form ? self->record_button : self->step_button);
    if (shows_form)
        gtk_widget_grab_focus(GTK_WIDGET(self->form));
}

static void show_problem(GuiRecordDialog *self, const GError *error)
{
    g_auto(GStrv) lines = g_strsplit(error->message, "\n", 2);
    gtk_label_set_text(self->cause, lines[0]);
    gtk_label_set_text(self->remedy, lines[1]);
    gtk_widget_set_visible(self->remedy_line, lines[1] != NULL);
    gui_command_output_show(self->failed_output, self->printed ? self->printed : "");
    gtk_widget_set_visible(GTK_WIDGET(self->failed_output), self->printed && *self->printed);
    gtk_widget_set_visible(self->problem,
                           !g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED));
    adw_window_title_set_subtitle(self->heading, "");
    gtk_window_set_title(GTK_WINDOW(self), _("Record"));
    set_shows_form(self, true);
    gtk_window_present(GTK_WINDOW(self));
}

static void copy_remedy(GtkWidget *widget, const char *action, GVariant *parameter)
{
    GuiRecordDialog *self = GUI_RECORD_DIALOG(widget);
    gdk_clipboard_set_text(gtk_widget_get_clipboard(self->problem),
                           gtk_label_get_text(self->remedy));
}

/* --- While it records --- */

/* `label` is NULL while there is nothing to do. */
static void show_step(GuiRecordDialog *self, const char *phase, const char *label, bool is_stop)
{
    if (g_str_equal(phase, gtk_label_get_text(self->phase)))
        return;
    gtk_label_set_text(self->phase, phase);
    gtk_window_set_title(GTK_WINDOW(self), phase);
    gtk_button_set_label(GTK_BUTTON(self->step_button), label ? label : _("_Stop"));
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "record.proceed", label != NULL);
    gtk_widget_remove_css_class(self->step_button,
                                is_stop ? "suggested-action" : "destructive-action");
    gtk_widget_add_css_class(self->step_button,
                             is_stop ? "destructive-action" : "suggested-action");
    gtk_widget_grab_focus(self->step_button);
}

static void show_status(GuiRecordDialog *self, RecordStatus status)
{
    g_autofree char *clock = record_spell_clock(status);
    gtk_label_set_text(self->clock, clock);
    gtk_label_set_text(self->detail, status.phase < RECORD_RUNNING
                                         ? ""
                                         : hl_format_weight(HL_UNIT_BYTES, status.size).text);
    if (status.phase == RECORD_STARTING)
        show_step(self, _("Starting…"), NULL, true);
    else if (status.phase == RECORD_PAUSED)
        show_step(self, _("Paused"), _("_Begin"), false);
    else if (status.phase == RECORD_DELAYED)
        show_step(self, _("About to Record"), _("_Cancel"), true);
    else if (status.phase == RECORD_RUNNING)
        show_step(self, _("Recording"), _("_Stop"), true);
    else if (status.phase == RECORD_SAVING)
        show_step(self, _("Saving…"), NULL, true);
    else if (status.phase == RECORD_CONVERTING)
        show_step(self, _("Converting…"), NULL, true);
}

/* --- In a window --- */

static void stop(GuiRecordDialog *self)
{
    recording_stop(self->recording);
}

static void stop_and_close(GuiRecordDialog *self)
{
    self->is_closing = true;
    stop(self);
}

/* Once there is something to see, a window shows the recording, and the dialog hides. */
static void go_live(GuiRecordDialog *self)
{
    GtkWindow *owner = gtk_window_get_transient_for(GTK_WINDOW(self));
    g_autoptr(HlLiveTrace) live = recording_dup_live(self->recording);
    if (!owner || !live || hl_live_trace_get_status(live).version == 0)
        return;
    self->bar = g_object_ref_sink(g_object_new(GUI_TYPE_LIVE_BAR, NULL));
    g_object_connect(self->bar, "swapped-signal::stop", stop, self, "swapped-signal::abandoned",
                     stop_and_close, self, NULL);
    gtk_widget_hide(GTK_WIDGET(self));
    self->unfinished = g_strdup(hl_live_trace_get_journal(live));
    gui_recent_add(self->unfinished, _("Unfinished recording")); /* for after a crash */
    gui_live_bar_follow(self->bar, self->place_bar(GTK_WIDGET(owner), GTK_WIDGET(self->bar)), live);
    gtk_window_set_transient_for(GTK_WINDOW(self),
                                 GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self->bar))));
}

/* `path` may be NULL. A trace whose window was closed is left among the recent ones. */
static void end_live(GuiRecordDialog *self, const char *path)
{
    g_autoptr(GuiLiveBar) bar = g_steal_pointer(&self->bar);
    g_autofree char *unfinished = g_steal_pointer(&self->unfinished);
    gui_recent_remove(unfinished);
    g_signal_handlers_disconnect_by_data(bar, self);
    self->is_opened = gui_live_bar_finish(bar, path) || self->is_closing;
    if (path && self->is_closing)
        gui_recent_add(path, "");
}

static void show_progress(GuiRecordDialog *self, RecordStatus status)
{
    if (status.phase == RECORD_RUNNING && self->place_bar && !self->bar && !self->is_closing)
        go_live(self);
    g_free(self->printed);
    self->printed = self->log ? gui_output_file_dup_tail(self->log) : NULL;
    if (self->bar)
        gui_live_bar_show_status(self->bar, status, self->printed);
    if (self->printed)
        gui_command_output_show(self->output, self->printed);
    show_status(self, status);
}

/* --- Afterwards --- */

static void open_trace(GuiRecordDialog *self)
{
    GtkWindow *owner = gtk_window_get_transient_for(GTK_WINDOW(self));
    if (!self->is_opened && owner && gtk_widget_get_visible(GTK_WIDGET(owner)))
        gtk_widget_activate_action_variant(
            GTK_WIDGET(owner), self->is_repeat ? "win.open-runs" : "win.open-path",
            self->is_repeat
                ? g_variant_new_bytestring_array((void *)self->traces->pdata, self->traces->len)
                : g_variant_new_bytestring(self->traces->pdata[0]));
    gtk_window_destroy(GTK_WINDOW(self));
}

static void show_warning(GuiRecordDialog *self, const char *warning, bool has_failed)
{
    show_step(self, _("Recorded"), self->is_opened ? _("_Close") : _("_Open the Trace"), false);
    gtk_label_set_text(self->detail, warning);
    gtk_widget_set_visible(self->back_button, has_failed);
    if (has_failed && self->printed && *self->printed)
        gtk_widget_show(GTK_WIDGET(self->output));
    gtk_window_present(GTK_WINDOW(self));
}

/* After a command has failed. Its traces are left among the recent ones. */
static void go_back(GtkWidget *widget, const char *action, GVariant *parameter)
{
    GuiRecordDialog *self = GUI_RECORD_DIALOG(widget);
    g_autofree char *warning = g_strdelimit(g_strdup(gtk_label_get_text(self->detail)), "\n", ' ');
    g_autoptr(GError) error = g_error_new_literal(G_IO_ERROR, G_IO_ERROR_FAILED, warning);
    for (guint i = 0; i < self->traces->len && !self->is_opened; i++)
        gui_recent_add(self->traces->pdata[i], "");
    g_ptr_array_set_size(self->traces, 0);
    show_problem(self, error);
}

static GString *add_paragraph(GString *text)
{
    return g_string_append(text, text->len ? "\n\n" : "");
}

/* What the user should read before the trace opens, a paragraph for each thing; or "". */
static GString *list_warnings(const RecordResult *result)
{
    g_autofree char *children =
        result->left_running
            ? g_strjoin(" ", result->left_running,
                        _("To go on recording such children, switch on Wait for Children."), NULL)
            : NULL;
    const char *warnings[] = {result->failure, result->cut_short, children, result->older,
                              result->privacy};
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(warnings); i++) {
        if (warnings[i])
            g_string_append(add_paragraph(text), warnings[i]);
    }
    return text;
}

/* A run that did only part of the work would pass for a fast one beside the others. */
static void take_run(GuiRecordDialog *self, const RecordResult *result, GString *warning)
{
    g_autoptr(GVariant) choices = gui_record_form_dup_choices(self->form);
    gui_recordings_add(result->path, choices);
    bool is_whole = !result->failure && !result->cut_short && !self->is_interrupted;
    if (is_whole || self->traces->len == 0) {
        g_ptr_array_add(self->traces, g_strdup(result->path));
        return;
    }
    g_autofree char *name = g_filename_display_name(result->path);
    g_string_append_printf(add_paragraph(warning),
                           _("The last run is not compared. It is kept as “%s”."), name);
}

static bool start_run(GuiRecordDialog *self, GError **error);

static gboolean tick(void *data)
{
    GuiRecordDialog *self = data;
    RecordStatus status = recording_get_status(self->recording);
    show_progress(self, status);
    if (status.phase != RECORD_DONE)
        return G_SOURCE_CONTINUE;

    g_autoptr(GError) error = NULL;
    g_auto(RecordResult) result = {0};
    recording_finish(g_steal_pointer(&self->recording), &result, &error);
    g_autoptr(GString) warning = list_warnings(&result);
    g_clear_pointer(&self->log, gui_output_file_free);
    if (self->bar)
        end_live(self, result.path);
    if (result.remark && gtk_window_get_transient_for(GTK_WINDOW(self)))
        gui_toast(GTK_WIDGET(gtk_window_get_transient_for(GTK_WINDOW(self))), result.remark);
    if (result.path)
        take_run(self, &result, warning);
    if (!error && warning->len == 0 && !self->is_closing &&
        self->traces->len < gui_record_form_count_runs(self->form) && start_run(self, &error))
        return G_SOURCE_REMOVE;
    if (error && self->traces->len > 0) {
        g_string_append(add_paragraph(warning), error->message);
        g_clear_error(&error);
    }

    if (error && self->is_closing && g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
        gtk_window_destroy(GTK_WINDOW(self));
    } else if (error) {
        if (warning->len > 0)
            g_prefix_error(&error, "%s ", g_strdelimit(warning->str, "\n", ' '));
        show_problem(self, error);
    } else if (warning->len > 0 && !self->is_closing) {
        show_warning(self, warning->str, result.failure != NULL);
    } else {
        open_trace(self);
    }
    return G_SOURCE_REMOVE;
}

static bool start_run(GuiRecordDialog *self, GError **error)
{
    g_auto(RecordOptions) options = {0};
    g_clear_pointer(&self->printed, g_free);
    if (!gui_record_form_read(self->form, &options, error))
        return false;
    guint n_runs = gui_record_form_count_runs(self->form);
    g_autofree char *run = g_strdup_printf(_("Run %u of %u"), self->traces->len + 1, n_runs);
    adw_window_title_set_subtitle(self->heading, n_runs > 1 ? run : "");
    self->log = options.command ? gui_output_file_new() : NULL;
    options.log = self->log ? g_strdup(gui_output_file_get_path(self->log)) : NULL;
    gtk_widget_set_visible(GTK_WIDGET(self->output), self->log && !options.hides_output);
    options.hides_output &= !self->log; /* it is needed if the command fails */
    gui_command_output_show(self->output, "");
    gtk_widget_hide(self->back_button);
    gtk_label_set_text(self->phase, "");
    self->is_closing = self->is_interrupted = self->is_opened = false;
    self->recording = recording_start(gui_get_registry(), &options);
    set_shows_form(self, false);
    show_status(self, (RecordStatus){RECORD_STARTING});
    g_timeout_add(TICK_MS, tick, self);
    return true;
}

static void start(GtkWidget *widget, const char *action, GVariant *parameter)
{
    GuiRecordDialog *self = GUI_RECORD_DIALOG(widget);
    g_autoptr(GError) error = NULL;
    if (self->recording || self->traces->len > 0)
        return;
    if (!start_run(self, &error))
        show_problem(self, error);
    g_autoptr(GVariant) choices = gui_record_form_dup_choices(self->form);
    if (!self->is_repeat)
        g_settings_set_value(gui_get_settings(), "record", choices);
}

static void proceed(GtkWidget *widget, const char *action, GVariant *parameter)
{
    GuiRecordDialog *self = GUI_RECORD_DIALOG(widget);
    if (!self->recording && self->traces->len > 0)
        open_trace(self);
    else if (self->recording && recording_get_status(self->recording).phase == RECORD_PAUSED)
        recording_resume(self->recording);
    else if (self->recording)
        recording_stop(self->recording);
}

/* Closing loses nothing: it stops the recording, and the trace opens. Closing again gives up
 * a conversion, and keeps the recorder's own file. */
static gboolean gui_record_dialog_close_request(GtkWindow *window)
{
    GuiRecordDialog *self = GUI_RECORD_DIALOG(window);
    bool is_held = self->recording || self->traces->len > 0;
    if (self->recording && self->is_closing &&
        recording_get_status(self->recording).phase == RECORD_CONVERTING)
        recording_cancel_conversion(self->recording);
    self->is_closing = true;
    self->is_interrupted |=
        self->recording && recording_get_status(self->recording).phase <= RECORD_RUNNING;
    if (self->recording)
        recording_stop(self->recording);
    else if (is_held)
        open_trace(self);
    return is_held || GTK_WINDOW_CLASS(gui_record_dialog_parent_class)->close_request(window);
}

/* --- The class --- */

static void gui_record_dialog_get_property(GObject *object, guint id, GValue *value,
                                           GParamSpec *spec)
{
    if (id == PROP_SHOWS_FORM)
        g_value_set_boolean(value, GUI_RECORD_DIALOG(object)->shows_form);
    else
        G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
}

static void gui_record_dialog_finalize(GObject *object)
{
    g_ptr_array_unref(GUI_RECORD_DIALOG(object)->traces);
    g_free(GUI_RECORD_DIALOG(object)->printed);
    G_OBJECT_CLASS(gui_record_dialog_parent_class)->finalize(object);
}

static void gui_record_dialog_class_init(GuiRecordDialogClass *class)
{
    GObjectClass *object_class = G_OBJECT_CLASS(class);
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    object_class->get_property = gui_record_dialog_get_property;
    object_class->finalize = gui_record_dialog_finalize;
    GTK_WINDOW_CLASS(class)->close_request = gui_record_dialog_close_request;
    g_object_class_install_property(
        object_class, PROP_SHOWS_FORM,
        g_param_spec_boolean("shows-form", NULL, NULL, FALSE,
                             G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));

    gtk_widget_class_install_action(widget_class, "record.start", NULL, start);
    gtk_widget_class_install_action(widget_class, "record.proceed", NULL, proceed);
    gtk_widget_class_install_action(widget_class, "record.go-back", NULL, go_back);
    gtk_widget_class_install_action(widget_class, "record.copy-remedy", NULL, copy_remedy);

    g_type_ensure(GUI_TYPE_COMMAND_OUTPUT);
    g_type_ensure(GUI_TYPE_RECORD_FORM);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/org/hotloupe/Hotloupe/record/record-dialog.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiRecordDialog, record_button);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordDialog, pages);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordDialog, heading);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordDialog, notice);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordDialog, form);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordDialog, problem);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordDialog, cause);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordDialog, remedy_line);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordDialog, remedy);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordDialog, phase);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordDialog, clock);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordDialog, detail);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordDialog, step_button);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordDialog, back_button);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordDialog, output);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordDialog, failed_output);
}

static void gui_record_dialog_init(GuiRecordDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->traces = g_ptr_array_new_with_free_func(g_free);
}

/* NULL if there is no recorder. */
static GuiRecordDialog *show(GtkWidget *window, GVariant *choices, const char *notice,
                             bool is_repeat)
{
    g_autoptr(GError) error = NULL;
    if (!record_find_default_recorder(gui_get_registry(), &error)) {
        gui_toast(window, error->message);
        return NULL;
    }
    GuiRecordDialog *self =
        g_object_new(GUI_TYPE_RECORD_DIALOG, "application",
                     gtk_window_get_application(GTK_WINDOW(window)), "transient-for", window,
                     "default-height", CLAMP(gtk_widget_get_height(window) - 40, 440, 780), NULL);
    self->is_repeat = is_repeat;
    gui_record_form_load(self->form, choices, is_repeat);
    g_object_set(self->notice, "label", notice ? notice : "", "visible", notice != NULL, NULL);
    set_shows_form(self, true);
    gtk_window_present(GTK_WINDOW(self));
    return self;
}

void gui_record_show(GtkWidget *window, GuiPlaceBar place_bar, GVariant *choices,
                     const char *notice)
{
    g_autoptr(GVariant) last = g_settings_get_value(gui_get_settings(), "record");
    GuiRecordDialog *self = show(window, choices ? choices : last, notice, false);
    if (self)
        self->place_bar = place_bar;
}

void gui_record_repeat(GtkWidget *window, GVariant *choices, const char *notice,
                       bool starts_at_once)
{
    GuiRecordDialog *self = show(window, choices, notice, true);
    if (!self)
        return;
    adw_window_title_set_title(self->heading, _("Record Again and Compare"));
    if (starts_at_once && gui_record_form_is_complete(self->form))
        start(GTK_WIDGET(self), NULL, NULL);
}
