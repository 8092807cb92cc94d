/* See window.h. */
#include "window/window.h"

#include "bars/baselines.h"
#include "options/options-dialog.h"
#include "record/record-again.h"
#include "record/record-dialog.h"
#include "saving/export.h"
#include "saving/notes.h"
#include "settings/documents.h"
#include "settings/plugins.h"
#include "settings/recent.h"
#include "settings/settings.h"
#include "widgets/menus.h"
#include "widgets/messages.h"
#include "widgets/widgets.h"
#include "window/opening.h"
#include "window/recent-list.h"
#include "window/workspace.h"

#include <glib/gi18n.h>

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
    AdwBin *live_bar;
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

    HlDocument *document;
    GStrv import_settings; /* that the document has been given, or NULL */
    HlAnalysis *baseline;  /* for the trace that is being opened, or NULL */
    GStrv more_runs;       /* on that trace's side */
    guint progress_timer;
    char *summary; /* of the open trace */
};

G_DEFINE_FINAL_TYPE(GuiWindow, gui_window, ADW_TYPE_APPLICATION_WINDOW)

static GuiWorkspace *get_workspace(GuiWindow *self)
{
    return GUI_WORKSPACE(adw_bin_get_child(ADW_BIN(self->trace_page)));
}

/* Whether the trace may go now. If not, the user is asked, and `action` may run again. */
static bool may_let_go(GuiWindow *self, const char *action)
{
    GuiWorkspace *workspace = get_workspace(self);
    return !workspace || gui_notes_allow(gui_workspace_get_notes(workspace), action);
}

/* That of the open trace; NULL if it has been switched off. */
static const HlComponent *find_importer(GuiWindow *self)
{
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(hl_document_get_analysis(self->document));
    return hl_registry_find(gui_get_registry(), HL_COMPONENT_IMPORTER,
                            hl_profile_get_format(hl_snapshot_get_profile(snapshot)));
}

static bool is_live(GuiWindow *self)
{
    return self->document && hl_document_get_live(self->document);
}

/* `path` is NULL for no trace. */
static void show_page(GuiWindow *self, GtkWidget *page, const char *path, const char *summary)
{
    g_autofree char *name = path ? g_filename_display_basename(path) : g_strdup("Hotloupe");
    g_autofree char *title = is_live(self) ? g_strdup_printf("%s – Hotloupe", _("Recording"))
                             : path        ? g_strdup_printf("%s – Hotloupe", name)
                                           : g_strdup(name);
    bool has_file = page == self->trace_page && !is_live(self);
    gtk_window_set_title(GTK_WINDOW(self), title);
    g_object_set(self->title, "title", name, "subtitle", summary, NULL);
    gtk_stack_set_visible_child(self->pages, page);
    gui_set_css_class(self->header, "flat", page != self->trace_page);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "win.cancel", page == self->loading_page);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "win.record-again", has_file);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "win.import-options",
                                  has_file && gui_component_has_options(find_importer(self)));
}

static void remove_workspace(GuiWindow *self)
{
    gtk_widget_insert_action_group(GTK_WIDGET(self), "trace", NULL);
    adw_bin_set_child(self->switcher, NULL);
    adw_bin_set_child(self->tools, NULL);
    adw_bin_set_child(ADW_BIN(self->trace_page), NULL);
}

/* A trace stays open while it is read again, in case that fails. */
static void return_to_trace(GuiWindow *self)
{
    show_page(self, self->trace_page, hl_document_get_location(self->document), self->summary);
    gtk_widget_activate_action(adw_bin_get_child(ADW_BIN(self->trace_page)), "trace.next-pane", "i",
                               0);
}

static void show_error(GuiWindow *self, const char *message)
{
    if (hl_document_get_analysis(self->document)) {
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

static void offer_reload(GuiWindow *self)
{
    adw_toast_overlay_add_toast(
        self->toasts,
        g_object_new(ADW_TYPE_TOAST, "title", _("More stacks can be unwound now"), "timeout", 0,
                     "button-label", _("_Reload"), "action-name", "win.reload", NULL));
}

static void add_to_recent(GuiWindow *self, const HlProfile *profile)
{
    const char *path = is_live(self) ? NULL : hl_profile_get_path(profile);
    g_autoptr(HlSource) file = path ? hl_source_open(path, NULL, NULL) : NULL;
    int64_t bytes = file ? hl_source_measure(file, NULL) : 0;
    if (bytes <= 0)
        return;
    g_autofree char *size = g_format_size((guint64)bytes);
    g_autofree char *line =
        g_strjoin(" · ", hl_profile_get_format(profile), self->summary, size, NULL);
    gui_recent_add(hl_document_get_location(self->document), line);
}

static void forget_baseline(GuiWindow *self)
{
    g_clear_object(&self->baseline);
    g_clear_pointer(&self->more_runs, g_strfreev);
}

static void show_trace(GuiWindow *self)
{
    HlAnalysis *analysis = hl_document_get_analysis(self->document);
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(analysis);
    bool is_reloaded = hl_document_is_reloaded(self->document);
    GuiWorkspace *workspace =
        gui_workspace_new(self->document, is_reloaded ? get_workspace(self) : NULL);
    remove_workspace(self);
    g_signal_connect_object(analysis, "failed", G_CALLBACK(on_query_failed), self,
                            G_CONNECT_SWAPPED);

    gtk_widget_insert_action_group(GTK_WIDGET(self), "trace", gui_workspace_get_actions(workspace));
    adw_bin_set_child(self->switcher, gui_workspace_get_switcher(workspace));
    adw_bin_set_child(self->tools, gui_workspace_get_tools(workspace));
    adw_bin_set_child(ADW_BIN(self->trace_page), GTK_WIDGET(workspace));
    g_free(self->summary);
    self->summary = gui_summarize_trace(snapshot);
    return_to_trace(self);
    g_object_notify(G_OBJECT(self), "analysis");
    if (self->baseline)
        gui_compare_with_open(analysis, self->baseline);
    if (self->more_runs && *self->more_runs)
        hl_document_compare_files(self->document, (const char *const *)self->more_runs, false);
    forget_baseline(self);
    if (!is_reloaded && hl_analysis_get_query(analysis)->comparison)
        gtk_widget_activate_action(GTK_WIDGET(self), "trace.layout", "s", "compare");
    add_to_recent(self, hl_snapshot_get_profile(snapshot));
}

static void on_advanced(GuiWindow *self)
{
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(hl_document_get_analysis(self->document));
    g_free(self->summary);
    self->summary = gui_summarize_trace(snapshot);
    show_page(self, self->trace_page, hl_document_get_location(self->document), self->summary);
    add_to_recent(self, hl_snapshot_get_profile(snapshot));
}

static gboolean show_progress(void *data)
{
    GuiWindow *self = data;
    double fraction = hl_document_get_progress(self->document);
    if (fraction > 0)
        gtk_progress_bar_set_fraction(self->progress, READING_SHARE * fraction);
    else
        gtk_progress_bar_pulse(self->progress);
    return G_SOURCE_CONTINUE;
}

static void follow_opening(GuiWindow *self)
{
    const char *location = hl_document_get_opening(self->document);
    g_clear_handle_id(&self->progress_timer, g_source_remove);
    if (location || (is_live(self) && !hl_document_get_analysis(self->document))) {
        self->progress_timer = g_timeout_add(PROGRESS_INTERVAL_MS, show_progress, self);
        gtk_progress_bar_set_fraction(self->progress, 0);
        show_page(self, self->loading_page, location, _("Opening…"));
        gtk_widget_grab_focus(self->cancel_button);
    } else if (hl_document_get_analysis(self->document) &&
               gtk_stack_get_visible_child(self->pages) != self->trace_page) {
        return_to_trace(self);
    }
}

static void on_opening_failed(GuiWindow *self, const GError *error)
{
    forget_baseline(self);
    show_error(self, error->message);
}

static void forget_document(GuiWindow *self)
{
    g_clear_handle_id(&self->progress_timer, g_source_remove);
    if (self->document) {
        g_signal_handlers_disconnect_by_data(self->document, self);
        adw_bin_set_child(self->live_bar, NULL);
        hl_document_cancel_opening(self->document);
    }
    g_clear_object(&self->document);
    forget_baseline(self);
    g_clear_pointer(&self->import_settings, g_strfreev);
    g_clear_pointer(&self->summary, g_free);
}

static void show_start_page(GuiWindow *self)
{
    forget_document(self);
    show_page(self, self->start_page, NULL, "");
    gtk_widget_grab_focus(self->start_button);
    remove_workspace(self);
    self->document = gui_document_new();
    g_object_connect(self->document, "swapped-signal::notify::analysis", show_trace, self,
                     "swapped-signal::notify::opening", follow_opening, self,
                     "swapped-signal::notify::is-live", follow_opening, self,
                     "swapped-signal::advanced", on_advanced, self, "swapped-signal::failed",
                     on_opening_failed, self, "swapped-signal::binary-found", offer_reload, self,
                     NULL);
    g_object_notify(G_OBJECT(self), "analysis");
}

static bool is_opening(GuiWindow *self)
{
    return hl_document_get_opening(self->document) != NULL;
}

gboolean gui_tell_lack_of_memory(void *application)
{
    const char *message = _("There is not enough memory. Restart Hotloupe to get it back.");
    for (GList *each = gtk_application_get_windows(application); each; each = each->next) {
        if (GUI_IS_WINDOW(each->data) && is_opening(each->data)) {
            hl_document_cancel_opening(GUI_WINDOW(each->data)->document);
            show_error(each->data, message);
        } else {
            gui_toast(each->data, message);
        }
    }
    return G_SOURCE_REMOVE;
}

/* This one, or a new one if this one is taken. */
static GuiWindow *find_free_window(GuiWindow *self)
{
    if (!is_opening(self) && !is_live(self) && !get_workspace(self))
        return self;
    GuiWindow *other = gui_window_new(gtk_window_get_application(GTK_WINDOW(self)));
    gtk_window_present(GTK_WINDOW(other));
    return other;
}

static HlDocument *place_live_bar(GtkWidget *window, GtkWidget *bar)
{
    GuiWindow *self = find_free_window(GUI_WINDOW(window));
    adw_bin_set_child(self->live_bar, bar);
    gtk_widget_realize(bar); /* so that it notices when it is taken out, however soon */
    return self->document;
}

static void record(GtkWidget *widget, const char *action, GVariant *parameter)
{
    gui_record_show(widget, place_live_bar, NULL, NULL);
}

static void record_waits(GtkWidget *widget, const char *action, GVariant *parameter)
{
    HlAnalysis *analysis = hl_document_get_analysis(GUI_WINDOW(widget)->document);
    gui_record_with_waits(widget, hl_analysis_get_snapshot(analysis), place_live_bar);
}

void gui_window_open(GuiWindow *self, GFile *file)
{
    self = find_free_window(self);
    if (!g_file_peek_path(file)) {
        g_autofree char *name = g_file_get_parse_name(file);
        g_autofree char *message = g_strdup_printf(
            _("Cannot open “%s”: It is not a local file. Download it first."), name);
        show_error(self, message);
        return;
    }
    hl_document_open(self->document, g_file_peek_path(file));
}

/* The parameter may also be a URI. */
static void open_path(GtkWidget *widget, const char *action, GVariant *path)
{
    g_autoptr(GFile) file = g_file_new_for_commandline_arg(g_variant_get_bytestring(path));
    gui_window_open(GUI_WINDOW(widget), file);
}

/* The runs get a window of their own, with this one's trace as their baseline. */
static void open_runs(GtkWidget *widget, const char *action, GVariant *parameter)
{
    HlAnalysis *baseline = hl_document_get_analysis(GUI_WINDOW(widget)->document);
    g_autofree const char **paths = g_variant_get_bytestring_array(parameter, NULL);
    GuiWindow *other = gui_window_new(gtk_window_get_application(GTK_WINDOW(widget)));
    g_set_object(&other->baseline, baseline);
    other->more_runs = g_strdupv((char **)paths + 1);
    hl_document_open(other->document, paths[0]);
    gtk_window_present(GTK_WINDOW(other));
}

/* The parameter says whether to show the form in any case. */
static void record_again(GtkWidget *widget, const char *action, GVariant *asks)
{
    HlAnalysis *analysis = hl_document_get_analysis(GUI_WINDOW(widget)->document);
    if (gui_awaits_symbols(analysis))
        gui_toast(widget, _("Wait until the function names have been found"));
    else
        gui_record_again(widget, hl_analysis_get_snapshot(analysis), g_variant_get_boolean(asks));
}

static void reload(GtkWidget *widget, const char *action, GVariant *parameter)
{
    GuiWindow *self = GUI_WINDOW(widget);
    if (hl_document_get_analysis(self->document) && !is_opening(self) && may_let_go(self, action) &&
        !hl_document_reload(self->document))
        gui_toast(widget, _("The trace’s file cannot be read again"));
}

static void on_import_options_chosen(GuiOptionsDialog *dialog, const char *response,
                                     GuiWindow *self)
{
    g_strfreev(self->import_settings);
    self->import_settings = gui_options_dialog_dup_settings(dialog);
    hl_document_set_import_options(self->document, (const char *const *)self->import_settings);
    gtk_widget_activate_action(GTK_WIDGET(self), "win.reload", NULL);
}

static void choose_import_options(GtkWidget *widget, const char *action, GVariant *parameter)
{
    GuiWindow *self = GUI_WINDOW(widget);
    const HlComponent *importer = find_importer(self);
    if (!importer)
        return;
    g_autoptr(HlOptions) values =
        hl_options_parse(importer, NULL, (const char *const *)self->import_settings, NULL);
    g_signal_connect_object(
        gui_options_dialog_show(widget, _("Import Options"), _("_Reload"), importer, values, NULL),
        "response::apply", G_CALLBACK(on_import_options_chosen), self, 0);
}

static void swap_sides(GtkWidget *widget, const char *action, GVariant *parameter)
{
    GuiWindow *self = GUI_WINDOW(widget);
    if (!is_opening(self) && may_let_go(self, action))
        hl_document_swap_sides(self->document);
}

static void close_trace(GtkWidget *widget, const char *action, GVariant *parameter)
{
    GuiWindow *self = GUI_WINDOW(widget);
    if (gtk_stack_get_visible_child(self->pages) == self->start_page) {
        gtk_window_close(GTK_WINDOW(self));
    } else if (is_opening(self) && hl_document_get_analysis(self->document)) {
        hl_document_cancel_opening(self->document);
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

static void gui_window_get_property(GObject *object, guint id, GValue *value, GParamSpec *property)
{
    HlDocument *document = GUI_WINDOW(object)->document;
    g_value_set_object(value, document ? hl_document_get_analysis(document) : NULL);
}

static void gui_window_dispose(GObject *object)
{
    forget_document(GUI_WINDOW(object));
    G_OBJECT_CLASS(gui_window_parent_class)->dispose(object);
}

static void gui_window_class_init(GuiWindowClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = gui_window_dispose;
    GTK_WINDOW_CLASS(class)->close_request = gui_window_close_request;
    G_OBJECT_CLASS(class)->get_property = gui_window_get_property;
    g_object_class_install_property(G_OBJECT_CLASS(class), 1,
                                    g_param_spec_object("analysis", NULL, NULL, HL_TYPE_ANALYSIS,
                                                        G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
    gui_install_open_actions(widget_class);
    gtk_widget_class_install_action(widget_class, "win.open-runs", "aay", open_runs);
    gtk_widget_class_install_action(widget_class, "win.record-again", "b", record_again);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_F5, GDK_SHIFT_MASK,
                                        "win.record-again", "b", FALSE);
    gtk_widget_class_install_action(widget_class, "win.open-path", "ay", open_path);
    gtk_widget_class_install_action(widget_class, "win.record", NULL, record);
    gtk_widget_class_install_action(widget_class, "win.record-waits", NULL, record_waits);
    gtk_widget_class_install_action(widget_class, "win.close-trace", NULL, close_trace);
    gtk_widget_class_install_action(widget_class, "win.reload", NULL, reload);
    gtk_widget_class_install_action(widget_class, "win.swap-sides", NULL, swap_sides);
    gtk_widget_class_install_action(widget_class, "win.import-options", NULL,
                                    choose_import_options);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_F5, 0, "win.reload", NULL);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_F1, 0, "app.help", NULL);
    gtk_widget_class_install_action(widget_class, "win.cancel", NULL, close_trace);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "win.cancel", NULL);

    gtk_widget_class_set_template_from_resource(widget_class, GUI_RESOURCES "window/window.ui");
#define BIND(child) gtk_widget_class_bind_template_child(widget_class, GuiWindow, child)
    BIND(header);
    BIND(title);
    BIND(open_button);
    BIND(switcher);
    BIND(tools);
    BIND(menu_button);
    BIND(toasts);
    BIND(live_bar);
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
    gui_open_drops(GTK_WIDGET(self));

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
