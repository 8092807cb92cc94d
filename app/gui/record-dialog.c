/* The Record dialog: the form, then the running recording, then the trace in the window.
 *
 * It stays open for as long as a recording lasts, and so keeps the application alive. */
#include "record-form.h"

#include <glib/gstdio.h>

enum {
    TICK_MS = 100,
    LOG_TAIL_BYTES = 8192,
};

typedef struct {
    GtkWindow *window;
    GWeakRef owner; /* the GuiWindow that gets the trace */
    GtkWidget *header_buttons[2];
    GtkStack *pages;

    GtkWidget *form_page;
    GtkWidget *form;
    GtkWidget *problem;
    GtkLabel *cause;
    GtkLabel *remedy;

    GtkWidget *running_page;
    GtkLabel *phase;
    GtkLabel *clock;
    GtkLabel *detail;
    GtkWidget *log_area;
    GtkLabel *log_text;
    GtkWidget *button;

    Recording *recording;
    bool is_closing;
    char *log;
    char *trace; /* that waits until the user has read a warning */
} Dialog;

static void remove_log(Dialog *self)
{
    if (self->log)
        g_unlink(self->log);
    g_clear_pointer(&self->log, g_free);
}

static void dialog_free(void *data)
{
    Dialog *self = data;
    g_weak_ref_clear(&self->owner);
    g_free(self->trace);
    g_free(self);
}

static void show_page(Dialog *self, GtkWidget *page)
{
    bool is_form = page == self->form_page;
    gtk_stack_set_visible_child(self->pages, page);
    for (size_t i = 0; i < G_N_ELEMENTS(self->header_buttons); i++)
        gtk_widget_set_visible(self->header_buttons[i], is_form);
    g_object_set(gtk_widget_get_ancestor(self->header_buttons[0], ADW_TYPE_HEADER_BAR),
                 "show-start-title-buttons", !is_form, "show-end-title-buttons", !is_form, NULL);
    gtk_window_set_default_widget(self->window, is_form ? self->header_buttons[1] : self->button);
    if (is_form)
        gui_record_form_focus(self->form);
}

static void show_problem(Dialog *self, const GError *error)
{
    g_auto(GStrv) lines = g_strsplit(error->message, "\n", 2);
    gtk_label_set_text(self->cause, lines[0]);
    gtk_label_set_text(self->remedy, lines[1]);
    gtk_widget_set_visible(gtk_widget_get_parent(GTK_WIDGET(self->remedy)), lines[1] != NULL);
    gtk_widget_set_visible(self->problem,
                           !g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED));
    show_page(self, self->form_page);
}

static void copy_remedy(Dialog *self)
{
    gdk_clipboard_set_text(gtk_widget_get_clipboard(self->problem),
                           gtk_label_get_text(self->remedy));
}

/* --- While it records --- */

static void show_log(Dialog *self)
{
    g_autoptr(GFile) file = g_file_new_for_path(self->log);
    g_autoptr(GFileInputStream) stream = g_file_read(file, NULL, NULL);
    char tail[LOG_TAIL_BYTES];
    gsize length = 0;
    if (!stream)
        return;
    g_seekable_seek(G_SEEKABLE(stream), -LOG_TAIL_BYTES, G_SEEK_END, NULL, NULL); /* if so long */
    g_input_stream_read_all(G_INPUT_STREAM(stream), tail, sizeof tail, &length, NULL, NULL);
    g_autofree char *text = g_strchomp(g_utf8_make_valid(tail, (gssize)length));
    if (*text && !g_str_equal(text, gtk_label_get_text(self->log_text)))
        gtk_label_set_text(self->log_text, text);
}

static void scroll_to_end(void *adjustment)
{
    gtk_adjustment_set_value(adjustment, gtk_adjustment_get_upper(adjustment));
    g_object_unref(adjustment);
}

/* This is during layout, which would miss a new value. */
static void on_log_resized(GtkAdjustment *adjustment)
{
    g_idle_add_once(scroll_to_end, g_object_ref(adjustment));
}

/* `label` is NULL while there is nothing to do. */
static void show_step(Dialog *self, const char *phase, const char *label, bool is_stop)
{
    if (g_str_equal(phase, gtk_label_get_text(self->phase)))
        return;
    gtk_label_set_text(self->phase, phase);
    gtk_window_set_title(self->window, phase);
    gtk_button_set_label(GTK_BUTTON(self->button), label ? label : _("_Stop"));
    gtk_widget_set_sensitive(self->button, label != NULL);
    gtk_widget_remove_css_class(self->button, is_stop ? "suggested-action" : "destructive-action");
    gtk_widget_add_css_class(self->button, is_stop ? "destructive-action" : "suggested-action");
    gtk_widget_grab_focus(self->button);
}

static void show_status(Dialog *self, RecordStatus status)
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
    if (self->log)
        show_log(self);
}

static void open_trace(Dialog *self)
{
    g_autoptr(GuiWindow) owner = g_weak_ref_get(&self->owner);
    g_autoptr(GFile) file = g_file_new_for_path(self->trace);
    if (owner && gtk_widget_get_visible(GTK_WIDGET(owner)))
        gui_window_open(owner, file);
    else
        gui_recent_add(self->trace, "");
    gtk_window_destroy(self->window);
}

/* What the user should read before the trace opens, a paragraph for each thing; or "". */
static char *list_warnings(const RecordResult *result)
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
            g_string_append_printf(text, "%s%s", text->len ? "\n\n" : "", warnings[i]);
    }
    return g_string_free(text, FALSE);
}

static gboolean tick(void *data)
{
    Dialog *self = data;
    RecordStatus status = recording_get_status(self->recording);
    show_status(self, status);
    if (status.phase != RECORD_DONE)
        return G_SOURCE_CONTINUE;

    g_autoptr(GError) error = NULL;
    g_auto(RecordResult) result = {0};
    recording_finish(g_steal_pointer(&self->recording), &result, &error);
    g_autofree char *warning = list_warnings(&result);
    self->trace = g_steal_pointer(&result.path);
    remove_log(self);
    if (error && self->is_closing && g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
        gtk_window_destroy(self->window);
    } else if (error) {
        gtk_window_set_title(self->window, _("Record"));
        if (*warning)
            g_prefix_error(&error, "%s ", g_strdelimit(warning, "\n", ' '));
        show_problem(self, error);
    } else if (*warning && !self->is_closing) {
        show_step(self, _("Recorded"), _("_Open the Trace"), false);
        gtk_label_set_text(self->detail, warning);
    } else {
        open_trace(self);
    }
    return G_SOURCE_REMOVE;
}

static void start(Dialog *self)
{
    g_auto(RecordOptions) options = {0};
    g_autoptr(GError) error = NULL;
    if (self->recording || self->trace)
        return;
    if (!gui_record_form_read(self->form, &options, &error)) {
        show_problem(self, error);
        return;
    }
    int log = options.command && !options.hides_output
                  ? g_file_open_tmp("hotloupe-output-XXXXXX", &self->log, NULL)
                  : -1;
    if (log >= 0)
        g_close(log, NULL);
    options.log = g_strdup(self->log);
    gtk_widget_set_visible(self->log_area, self->log != NULL);
    gtk_label_set_text(self->log_text, _("No output yet"));
    gtk_label_set_text(self->phase, "");
    self->is_closing = false;
    self->recording = recording_start(gui_get_registry(), &options);
    show_page(self, self->running_page);
    show_status(self, (RecordStatus){RECORD_STARTING});
    g_timeout_add(TICK_MS, tick, self);
}

static void on_button(Dialog *self)
{
    if (self->trace)
        open_trace(self);
    else if (self->recording && recording_get_status(self->recording).phase == RECORD_PAUSED)
        recording_resume(self->recording);
    else if (self->recording)
        recording_stop(self->recording);
}

/* Closing loses nothing: it stops the recording, and the trace opens. Closing again gives up
 * a conversion, and keeps the recorder's own file. */
static gboolean on_close_request(Dialog *self)
{
    bool is_held = self->recording || self->trace;
    if (self->recording && self->is_closing &&
        recording_get_status(self->recording).phase == RECORD_CONVERTING)
        recording_cancel_conversion(self->recording);
    self->is_closing = true;
    if (self->recording)
        recording_stop(self->recording);
    else if (self->trace)
        open_trace(self);
    return is_held;
}

/* --- Building --- */

static GtkWidget *add_scrolled(GtkWidget *box, GtkWidget *child)
{
    GtkWidget *scrolled = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy",
                                       GTK_POLICY_NEVER, "vexpand", TRUE, "child", child, NULL);
    g_object_set(gtk_scrolled_window_get_child(GTK_SCROLLED_WINDOW(scrolled)), "scroll-to-focus",
                 TRUE, NULL);
    gtk_box_append(GTK_BOX(box), scrolled);
    return scrolled;
}

static void build_form_page(Dialog *self)
{
    self->form_page = gui_add_box(NULL, GTK_ORIENTATION_VERTICAL, 0, NULL);
    self->problem =
        g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 6,
                     "accessible-role", GTK_ACCESSIBLE_ROLE_ALERT, "visible", FALSE, NULL);
    gtk_widget_add_css_class(self->problem, "record-problem");
    gtk_box_append(GTK_BOX(self->form_page), self->problem);
    self->cause = GTK_LABEL(gui_add_paragraph(self->problem, NULL, NULL, 40));
    GtkWidget *line = gui_add_box(self->problem, GTK_ORIENTATION_HORIZONTAL, 6, NULL);
    self->remedy = GTK_LABEL(gui_add_paragraph(line, NULL, "monospace", 40));
    g_object_set(self->remedy, "hexpand", TRUE, "selectable", TRUE, NULL);
    gui_add_button(line, _("Cop_y"), G_CALLBACK(copy_remedy), self);

    self->form = gui_record_form_new();
    gtk_widget_add_css_class(self->form, "record-page");
    add_scrolled(self->form_page, self->form);
}

static GtkLabel *add_centered(GtkWidget *box, const char *classes)
{
    GtkWidget *label = gui_add_paragraph(box, NULL, classes, 40);
    g_object_set(label, "xalign", 0.5, "justify", GTK_JUSTIFY_CENTER, NULL);
    return GTK_LABEL(label);
}

static void build_running_page(Dialog *self)
{
    self->running_page = gui_add_box(NULL, GTK_ORIENTATION_VERTICAL, 24, "record-page");
    GtkWidget *middle = gui_add_box(self->running_page, GTK_ORIENTATION_VERTICAL, 6, NULL);
    g_object_set(middle, "vexpand", TRUE, "valign", GTK_ALIGN_CENTER, NULL);
    self->phase = add_centered(middle, "title-2");
    self->clock = add_centered(middle, "record-clock numeric");
    self->detail = add_centered(middle, "numeric");
    self->button = gui_add_button(middle, "", G_CALLBACK(on_button), self);
    g_object_set(self->button, "halign", GTK_ALIGN_CENTER, "margin-top", 24, "width-request", 160,
                 NULL);
    gtk_widget_add_css_class(self->button, "pill");

    self->log_text = GTK_LABEL(gui_add_paragraph(NULL, NULL, "monospace record-log", 40));
    g_object_set(self->log_text, "selectable", TRUE, "yalign", 0.0, NULL);
    self->log_area = add_scrolled(self->running_page, GTK_WIDGET(self->log_text));
    gtk_widget_add_css_class(self->log_area, "card");
    g_object_set(self->log_area, "min-content-height", 180, "overflow", GTK_OVERFLOW_HIDDEN, NULL);
    g_signal_connect(gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(self->log_area)),
                     "changed", G_CALLBACK(on_log_resized), NULL);
}

static GtkWidget *build_header(Dialog *self)
{
    AdwHeaderBar *header = ADW_HEADER_BAR(adw_header_bar_new());
    GtkWidget *cancel = self->header_buttons[0] = gtk_button_new_with_mnemonic(_("_Cancel"));
    GtkWidget *record = self->header_buttons[1] = gtk_button_new_with_mnemonic(_("_Record"));
    gtk_actionable_set_action_name(GTK_ACTIONABLE(cancel), "window.close");
    gtk_widget_add_css_class(record, "suggested-action");
    g_signal_connect_swapped(record, "clicked", G_CALLBACK(start), self);
    adw_header_bar_set_title_widget(header, adw_window_title_new(_("Record"), NULL));
    adw_header_bar_pack_start(header, cancel);
    adw_header_bar_pack_end(header, record);
    return GTK_WIDGET(header);
}

void gui_record_show(GtkWidget *window, const char *action, GVariant *parameter)
{
    Dialog *self = g_new0(Dialog, 1);
    g_weak_ref_init(&self->owner, window);
    self->window = g_object_new(
        ADW_TYPE_WINDOW, "application", gtk_window_get_application(GTK_WINDOW(window)),
        "transient-for", window, "modal", TRUE, "title", _("Record"), "default-width", 560,
        "default-height", CLAMP(gtk_widget_get_height(window) - 40, 440, 780), NULL);
    g_object_set_data_full(G_OBJECT(self->window), "gui-dialog", self, dialog_free);
    g_signal_connect_swapped(self->window, "close-request", G_CALLBACK(on_close_request), self);
    GtkEventController *keys = gtk_shortcut_controller_new();
    gui_add_shortcut(keys, "Escape", "window.close", NULL);
    gtk_widget_add_controller(GTK_WIDGET(self->window), keys);

    build_form_page(self);
    build_running_page(self);
    self->pages = g_object_new(GTK_TYPE_STACK, "vhomogeneous", FALSE, NULL);
    gtk_stack_add_child(self->pages, self->form_page);
    gtk_stack_add_child(self->pages, self->running_page);
    GtkWidget *content = gui_add_box(NULL, GTK_ORIENTATION_VERTICAL, 0, NULL);
    gtk_box_append(GTK_BOX(content), build_header(self));
    gtk_box_append(GTK_BOX(content), GTK_WIDGET(self->pages));
    adw_window_set_content(ADW_WINDOW(self->window), content);
    show_page(self, self->form_page);
    gtk_window_present(self->window);
}
