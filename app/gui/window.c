/* A window, which shows one of four pages: the start, the progress of a load, its failure, or the
 * trace. */
#include "load.h"

enum {
    PROGRESS_INTERVAL_MS = 50,
};

/* Reading the file is this much of the bar; the call tree is the rest. */
#define READING_SHARE 0.85

struct _GuiWindow {
    AdwApplicationWindow parent;
    GtkWidget *header;
    AdwWindowTitle *title;
    AdwSplitButton *open_button;
    AdwBin *switcher;
    AdwBin *tools;
    GtkMenuButton *menu_button;
    AdwToastOverlay *toasts;
    GtkStack *pages;
    GtkWidget *start_page;
    GtkWidget *start_button;
    AdwClamp *recent;
    GtkWidget *loading_page;
    GtkProgressBar *progress;
    GtkWidget *cancel_button;
    GtkWidget *error_page;
    GtkWidget *retry_button;
    GtkWidget *trace_page;
    GMenu *export_menu;

    GTask *loading;
    guint progress_timer;

    /* Of the open trace. */
    char *path;
    char *summary;
    HlAnalysis *analysis;
    HlSymbolizer *symbolizer;
    bool *was_missing; /* for each module: the importer missed its binary, and so did the readers */
};

G_DEFINE_FINAL_TYPE(GuiWindow, gui_window, ADW_TYPE_APPLICATION_WINDOW)

void gui_toast(GtkWidget *widget, const char *text)
{
    GtkRoot *root = gtk_widget_get_root(widget);
    g_autofree char *markup = g_markup_escape_text(text, -1);
    g_autoptr(AdwToast) toast = g_object_new(ADW_TYPE_TOAST, "title", markup, "timeout", 3, NULL);
    if (GUI_IS_WINDOW(root))
        adw_toast_overlay_add_toast(GUI_WINDOW(root)->toasts, g_steal_pointer(&toast));
    else if (ADW_IS_PREFERENCES_WINDOW(root))
        adw_preferences_window_add_toast(ADW_PREFERENCES_WINDOW(root), g_steal_pointer(&toast));
}

void gui_alert(GtkWidget *widget, const char *title, const char *text)
{
    GtkWidget *dialog =
        adw_message_dialog_new(GTK_WINDOW(gtk_widget_get_root(widget)), title, text);
    adw_message_dialog_add_response(ADW_MESSAGE_DIALOG(dialog), "close", _("_Close"));
    gtk_window_present(GTK_WINDOW(dialog));
}

/* Whether the trace may go now. If not, the user is asked, and `action` may run again. */
static bool may_let_go(GuiWindow *self, const char *action)
{
    GtkWidget *workspace = adw_bin_get_child(ADW_BIN(self->trace_page));
    return !workspace || gui_notes_allow(gui_workspace_get_notes(workspace), action);
}

/* `path` is NULL for no trace. */
static void show_page(GuiWindow *self, GtkWidget *page, const char *path, const char *summary)
{
    g_autofree char *name = path ? g_filename_display_basename(path) : g_strdup("Hotloupe");
    g_autofree char *title = path ? g_strdup_printf("%s – Hotloupe", name) : g_strdup(name);
    gtk_window_set_title(GTK_WINDOW(self), title);
    g_object_set(self->title, "title", name, "subtitle", summary, NULL);
    gtk_stack_set_visible_child(self->pages, page);
    (page == self->trace_page ? gtk_widget_remove_css_class
                              : gtk_widget_add_css_class)(self->header, "flat");
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "win.cancel", page == self->loading_page);
}

static void stop_loading(GuiWindow *self)
{
    g_clear_handle_id(&self->progress_timer, g_source_remove);
    if (self->loading)
        g_cancellable_cancel(g_task_get_cancellable(self->loading));
    g_clear_object(&self->loading);
}

static void forget_trace(GuiWindow *self)
{
    if (self->analysis)
        g_signal_handlers_disconnect_by_data(self->analysis, self);
    g_clear_object(&self->analysis);
    g_clear_pointer(&self->symbolizer, hl_symbolizer_unref);
    g_clear_pointer(&self->was_missing, g_free);
    g_clear_pointer(&self->path, g_free);
    g_clear_pointer(&self->summary, g_free);
}

static void show_start_page(GuiWindow *self)
{
    stop_loading(self);
    forget_trace(self);
    show_page(self, self->start_page, NULL, "");
    gtk_widget_grab_focus(self->start_button);
    gtk_widget_insert_action_group(GTK_WIDGET(self), "trace", NULL);
    adw_bin_set_child(self->switcher, NULL);
    adw_bin_set_child(self->tools, NULL);
    adw_bin_set_child(ADW_BIN(self->trace_page), NULL);
}

/* A trace stays open while it is read again, in case that fails. */
static void return_to_trace(GuiWindow *self)
{
    show_page(self, self->trace_page, self->path, self->summary);
    gtk_widget_activate_action(adw_bin_get_child(ADW_BIN(self->trace_page)), "trace.next-pane", "i",
                               0);
}

static void show_error(GuiWindow *self, const char *message)
{
    if (self->analysis) {
        return_to_trace(self);
        gui_alert(GTK_WIDGET(self), _("The Trace Did Not Open"), message);
        return;
    }
    g_autofree char *markup = g_markup_escape_text(message, -1);
    adw_status_page_set_description(ADW_STATUS_PAGE(self->error_page), markup);
    show_page(self, self->error_page, NULL, "");
    gtk_widget_grab_focus(self->retry_button);
}

/* --- Loading --- */

static void on_query_failed(GuiWindow *self, const GError *error)
{
    if (g_error_matches(error, HL_ERROR, HL_ERROR_UNSUPPORTED))
        gui_alert(GTK_WIDGET(self), _("These Cannot Be Compared"), error->message);
    else
        gui_toast(GTK_WIDGET(self), error->message);
}

/* Stacks are unwound while the file is read, so a binary that turns up later needs another read. */
static void offer_reload(GuiWindow *self, HlChanges changes)
{
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(self->analysis);
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    bool has_turned_up = false;
    for (HlModuleId id = 0; (changes & HL_CHANGE_TREE) && id < hl_profile_count_modules(profile);
         id++) {
        HlSymbolState state = hl_symbols_get_state(hl_snapshot_get_symbols(snapshot), id);
        has_turned_up |= self->was_missing[id] && state == HL_SYMBOLS_LOADED;
        self->was_missing[id] = state > HL_SYMBOLS_LOADED && hl_profile_missed_binary(profile, id);
    }
    if (has_turned_up)
        adw_toast_overlay_add_toast(
            self->toasts,
            g_object_new(ADW_TYPE_TOAST, "title", _("More stacks can be unwound now"), "timeout", 0,
                         "button-label", _("_Reload"), "action-name", "win.reload", NULL));
}

static void show_trace(GuiWindow *self, const GuiLoad *load)
{
    g_autoptr(HlAnalysis) earlier = self->analysis ? g_object_ref(self->analysis) : NULL;
    show_start_page(self);
    HlAnalysis *analysis = self->analysis = hl_analysis_new(load->snapshot);
    self->symbolizer = hl_symbolizer_ref(load->symbolizer);
    self->was_missing =
        g_new0(bool, hl_profile_count_modules(hl_snapshot_get_profile(load->snapshot)) + 1);
    g_signal_connect_swapped(analysis, "failed", G_CALLBACK(on_query_failed), self);
    g_signal_connect_swapped(analysis, "changed", G_CALLBACK(offer_reload), self);
    if (load->filter && load->filter->len > 0)
        hl_analysis_set_filter(analysis, load->filter);
    HlComparison *comparison =
        load->earlier ? hl_snapshot_get_query(load->earlier)->comparison : NULL;
    if (comparison)
        hl_analysis_set_comparison(analysis, comparison);
    if (load->earlier)
        hl_analysis_take_marked_spots(analysis, earlier);
    hl_analysis_load_symbols(analysis, load->symbolizer);

    GtkWidget *workspace = gui_workspace_new(analysis, load->symbolizer);
    gtk_widget_insert_action_group(GTK_WIDGET(self), "trace", gui_workspace_get_actions(workspace));
    adw_bin_set_child(self->switcher, gui_workspace_get_switcher(workspace));
    adw_bin_set_child(self->tools, gui_workspace_get_tools(workspace));
    adw_bin_set_child(ADW_BIN(self->trace_page), workspace);
    self->path = g_strdup(load->path);
    self->summary = gui_load_summarize(load);
    return_to_trace(self);
    if (load->swapped || comparison)
        gtk_widget_activate_action(workspace, "trace.layout", "s", "compare");

    if (load->file_size > 0) {
        g_autofree char *size = g_format_size((guint64)load->file_size);
        g_autofree char *line =
            g_strjoin(" · ", hl_profile_get_format(hl_snapshot_get_profile(load->snapshot)),
                      self->summary, size, NULL);
        gui_recent_add(load->path, line);
    }
}

static void on_loaded(GObject *source, GAsyncResult *result, void *data)
{
    GuiWindow *self = data;
    g_autoptr(GError) error = NULL;
    /* A load that was cancelled may have outlived its window. */
    if (!g_task_propagate_boolean(G_TASK(result), &error) &&
        g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return;
    stop_loading(self);
    if (error)
        show_error(self, error->message);
    else
        show_trace(self, g_task_get_task_data(G_TASK(result)));
}

static gboolean show_progress(void *data)
{
    GuiWindow *self = data;
    GuiLoad *load = g_task_get_task_data(self->loading);
    double fraction = hl_progress_get(&load->progress);
    if (fraction > 0)
        gtk_progress_bar_set_fraction(self->progress, READING_SHARE * fraction);
    else
        gtk_progress_bar_pulse(self->progress);
    return G_SOURCE_CONTINUE;
}

static void start_loading(GuiWindow *self, GuiLoad wanted)
{
    self->loading = gui_load_start(wanted, on_loaded, self);
    self->progress_timer = g_timeout_add(PROGRESS_INTERVAL_MS, show_progress, self);
    gtk_progress_bar_set_fraction(self->progress, 0);
    show_page(self, self->loading_page, wanted.path, _("Opening…"));
    gtk_widget_grab_focus(self->cancel_button);
}

gboolean gui_tell_lack_of_memory(void *application)
{
    const char *message = _("There is not enough memory. Restart Hotloupe to get it back.");
    for (GList *each = gtk_application_get_windows(application); each; each = each->next) {
        if (GUI_IS_WINDOW(each->data) && GUI_WINDOW(each->data)->loading) {
            stop_loading(each->data);
            show_error(each->data, message);
        } else {
            gui_toast(each->data, message);
        }
    }
    return G_SOURCE_REMOVE;
}

void gui_window_open(GuiWindow *self, GFile *file)
{
    if (self->loading || adw_bin_get_child(ADW_BIN(self->trace_page))) {
        self = gui_window_new(gtk_window_get_application(GTK_WINDOW(self)));
        gtk_window_present(GTK_WINDOW(self));
    }
    if (!g_file_peek_path(file)) {
        g_autofree char *name = g_file_get_parse_name(file);
        g_autofree char *message = g_strdup_printf(
            _("Cannot open “%s”: It is not a local file. Download it first."), name);
        show_error(self, message);
        return;
    }
    start_loading(self, (GuiLoad){g_file_get_path(file)});
}

static void reload(GtkWidget *widget, const char *action, GVariant *parameter)
{
    GuiWindow *self = GUI_WINDOW(widget);
    if (!self->analysis || self->loading || !may_let_go(self, action))
        return;
    HlSnapshot *snapshot = hl_analysis_get_snapshot(self->analysis);
    const char *path = hl_profile_get_path(hl_snapshot_get_profile(snapshot));
    if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        gui_toast(widget, _("The trace’s file cannot be read again"));
        return;
    }
    start_loading(self, (GuiLoad){hl_profile_dup_location(hl_snapshot_get_profile(snapshot)),
                                  .located = hl_symbolizer_list_located(self->symbolizer),
                                  hl_snapshot_ref(snapshot)});
}

static void swap_sides(GtkWidget *widget, const char *action, GVariant *parameter)
{
    GuiWindow *self = GUI_WINDOW(widget);
    HlSnapshot *snapshot = self->analysis ? hl_analysis_get_snapshot(self->analysis) : NULL;
    const HlComparison *comparison = snapshot ? hl_snapshot_get_query(snapshot)->comparison : NULL;
    if (!comparison || comparison->before->len == 0 || self->loading || !may_let_go(self, action))
        return;
    start_loading(self, (GuiLoad){hl_profile_dup_location(
                                      hl_symbols_get_profile(comparison->before->pdata[0])),
                                  .swapped = hl_snapshot_ref(snapshot)});
}

static void close_trace(GtkWidget *widget, const char *action, GVariant *parameter)
{
    GuiWindow *self = GUI_WINDOW(widget);
    if (gtk_stack_get_visible_child(self->pages) == self->start_page) {
        gtk_window_close(GTK_WINDOW(self));
    } else if (self->loading && self->analysis) {
        stop_loading(self);
        return_to_trace(self);
    } else if (may_let_go(self, action)) {
        show_start_page(self);
    }
}

static void show_recent(GuiWindow *self)
{
    g_autoptr(GMenuModel) menu = gui_recent_menu_new();
    adw_split_button_set_menu_model(self->open_button, menu);
    adw_clamp_set_child(self->recent, gui_recent_list_new());
}

/* --- Life --- */

/* GTK leaves the focus inside a menu that closes from a submenu, and no key works after that. */
static void on_menu_closed(GtkWidget *window)
{
    if (!gtk_widget_activate_action(window, "trace.next-pane", "i", 0))
        gtk_widget_grab_focus(GTK_WIDGET(GUI_WINDOW(window)->menu_button));
}

static gboolean gui_window_close_request(GtkWindow *window)
{
    if (!may_let_go(GUI_WINDOW(window), "window.close"))
        return TRUE;
    int width = 0;
    int height = 0;
    gtk_window_get_default_size(window, &width, &height);
    g_settings_set(gui_get_settings(), "window-size", "(ii)", width, height);
    g_settings_set_boolean(gui_get_settings(), "window-maximized", gtk_window_is_maximized(window));
    return GTK_WINDOW_CLASS(gui_window_parent_class)->close_request(window);
}

static void gui_window_dispose(GObject *object)
{
    GuiWindow *self = GUI_WINDOW(object);
    stop_loading(self);
    forget_trace(self);
    G_OBJECT_CLASS(gui_window_parent_class)->dispose(object);
}

static void gui_window_class_init(GuiWindowClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = gui_window_dispose;
    GTK_WINDOW_CLASS(class)->close_request = gui_window_close_request;
    gui_install_open_actions(widget_class);
    gtk_widget_class_install_action(widget_class, "win.record", NULL, gui_record_show);
    gtk_widget_class_install_action(widget_class, "win.close-trace", NULL, close_trace);
    gtk_widget_class_install_action(widget_class, "win.reload", NULL, reload);
    gtk_widget_class_install_action(widget_class, "win.swap-sides", NULL, swap_sides);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_F5, 0, "win.reload", NULL);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_F1, 0, "app.help", NULL);
    gtk_widget_class_install_action(widget_class, "win.cancel", NULL, close_trace);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "win.cancel", NULL);

    gtk_widget_class_set_template_from_resource(widget_class, "/org/hotloupe/Hotloupe/window.ui");
#define BIND(child) gtk_widget_class_bind_template_child(widget_class, GuiWindow, child)
    BIND(header);
    BIND(title);
    BIND(open_button);
    BIND(switcher);
    BIND(tools);
    BIND(menu_button);
    BIND(toasts);
    BIND(pages);
    BIND(start_page);
    BIND(start_button);
    BIND(recent);
    BIND(loading_page);
    BIND(progress);
    BIND(cancel_button);
    BIND(error_page);
    BIND(retry_button);
    BIND(trace_page);
    BIND(export_menu);
}

static void list_exporters(GtkWidget *window)
{
    gui_export_fill_menu(GUI_WINDOW(window)->export_menu);
}

static void gui_window_init(GuiWindow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    gui_open_drops(self);

    GSettings *settings = gui_get_settings();
    int width = 0;
    int height = 0;
    g_settings_get(settings, "window-size", "(ii)", &width, &height);
    g_object_set(self, "default-width", MAX(width, 0), "default-height", MAX(height, 0),
                 "maximized", g_settings_get_boolean(settings, "window-maximized"), NULL);
    g_signal_connect_object(settings, "changed::recent-files", G_CALLBACK(show_recent), self,
                            G_CONNECT_SWAPPED);
    gui_focus_after_menu(self->menu_button, on_menu_closed, GTK_WIDGET(self));
    list_exporters(GTK_WIDGET(self));
    gui_plugins_watch(GTK_WIDGET(self), list_exporters);
    show_recent(self);
    show_start_page(self);
}

GuiWindow *gui_window_new(GtkApplication *application)
{
    return g_object_new(GUI_TYPE_WINDOW, "application", application, NULL);
}
