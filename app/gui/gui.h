/* The parts of the window. Those that show a trace are built for one analysis, follow it by
 * themselves, and are thrown away with it. */
#pragma once

#include <adwaita.h>
#include <glib/gi18n.h>
#include <hotloupe-host/document.h>
#include <hotloupe-host/files.h>
#include <hotloupe-host/view.h>
#include <hotloupe/format.h>

/* --- main.c --- */

GSettings *gui_get_settings(void);

/* --- plugins.c and plugins-page.c --- */

void gui_plugins_load(bool is_safe_mode);
const HlRegistry *gui_get_registry(void);

/* Calls `changed` after plugins have come or gone, for as long as the widget lasts. */
void gui_plugins_watch(GtkWidget *widget, void (*changed)(GtkWidget *widget));

/* Each tells of a failure in the widget's window. */
void gui_plugins_install(GtkWidget *widget, const char *file);
void gui_plugins_remove(GtkWidget *widget, const HlPluginRow *row);
void gui_plugins_switch(GtkWidget *widget, const HlPluginRow *row, bool is_on);

/* Offers to switch off the plugin in which Hotloupe last crashed, if it did. */
void gui_plugins_ask_about_crash(GtkWindow *parent);

AdwPreferencesPage *gui_plugins_page_new(void);

/* --- window.c --- */

#define GUI_TYPE_WINDOW (gui_window_get_type())
G_DECLARE_FINAL_TYPE(GuiWindow, gui_window, GUI, WINDOW, AdwApplicationWindow)

GuiWindow *gui_window_new(GtkApplication *application);

/* Opens the trace in this window, or in a new one if this one has a trace already. */
void gui_window_open(GuiWindow *self, GFile *file);
gboolean gui_tell_lack_of_memory(void *application); /* for hl_watch_memory() */

/* Shows plain text for a moment in the widget's window. */
void gui_toast(GtkWidget *widget, const char *text);

/* The same for a failure that has to be read: it stays until it is closed. */
void gui_alert(GtkWidget *widget, const char *title, const char *text);

/* --- opening.c --- */

/* "win.open", "win.open-path" and "win.open-sample". */
void gui_install_open_actions(GtkWidgetClass *widget_class);
void gui_open_drops(GuiWindow *window);

/* --- chooser.c --- */

typedef void (*GuiChooserFunc)(GtkWidget *owner, GtkFileChooser *chooser);
typedef void (*GuiChosenFunc)(GtkWidget *owner, const char *path);

/* The key of an owner's data that is dropped if nothing is chosen. */
#define GUI_WHILE_CHOOSING "gui-while-choosing"

/* `prepare` may be NULL. `chosen` is not called if the user cancels or the owner is gone. */
void gui_choose_path(GtkWidget *owner, const char *title, GtkFileChooserAction action,
                     GuiChooserFunc prepare, GuiChosenFunc chosen);

/* The same for one or more files to open. */
void gui_choose_paths(GtkWidget *owner, const char *title,
                      void (*chosen)(GtkWidget *owner, const char *const *paths));

/* --- export.c --- */

typedef struct {
    const char *title;
    const char *ending; /* of the suggested name */
    HlWriteFunc write;  /* on a worker */
    void *data;
    GDestroyNotify free;
    void (*chosen)(void *data, const char *path);  /* before `write`; may be NULL */
    void (*finished)(void *data, bool is_written); /* may be NULL */
    bool is_save; /* it may replace the saved profile that is open, all of which is in memory */
    char *(*describe_losses)(void *data); /* on the worker; may be NULL, and may return NULL */
} GuiExport;

void gui_export(GtkWidget *widget, const HlSnapshot *snapshot, const GuiExport *export);
void gui_export_profile(GtkWidget *widget, HlSnapshot *snapshot, const char *exporter_id);

/* An item for each exporter. */
void gui_export_fill_menu(GMenu *menu);

/* --- notes.c and saving.c --- */

/* Adds the action "notes", which shows and hides them. */
GtkWidget *gui_notes_new(HlAnalysis *analysis, GActionMap *actions);
char *gui_notes_dup_text(GtkWidget *notes);

/* Whether nothing would be lost if `action` ran now. If not, it asks, and may run it later. */
bool gui_notes_allow(GtkWidget *notes, const char *action);

/* The notes as they were last read or saved; and after a save, the text that went into the file. */
const char *gui_notes_get_stored(GtkWidget *notes);
void gui_notes_take_merged(GtkWidget *notes, const char *typed, const char *merged);

/* Ends a save: `text` is what was saved, or NULL if nothing was. */
void gui_notes_settle(GtkWidget *notes, const char *text);

void gui_save(HlAnalysis *analysis, GtkWidget *notes);

/* --- servers.c, preferences.c and modules.c: where symbols come from --- */

typedef enum {
    GUI_CONSENT_UNASKED,
    GUI_CONSENT_GIVEN,
    GUI_CONSENT_REFUSED,
} GuiConsent;

/* The servers of the settings, then those of the environment. `n_in_settings` may be NULL. */
GPtrArray *gui_servers_list(guint *n_in_settings);
GPtrArray *gui_servers_list_allowed(void);
void gui_servers_store(const GPtrArray *servers, guint count);
GuiConsent gui_server_get_consent(const char *label);
void gui_server_set_consent(const char *label, bool is_allowed);
GStrv gui_list_symbol_folders(void);

/* A document that follows the settings. */
HlDocument *gui_document_new(void);

/* Asks for consent when a server could help. */
GtkWidget *gui_server_bar_new(HlAnalysis *analysis);

/* An unseen widget that locates source files and opens them in an editor when a view asks. */
GtkWidget *gui_source_requests_new(HlAnalysis *analysis);

void gui_preferences_show(GtkWindow *parent);
void gui_modules_show(GtkWidget *workspace, HlAnalysis *analysis, HlDocument *document);

/* --- recent.c --- */

void gui_recent_add(const char *path, const char *summary);

/* The busiest process, the length and the number of samples, as far as the trace has them. */
char *gui_summarize_trace(const HlSnapshot *snapshot);

/* Both are NULL when there are no recent traces. */
GtkWidget *gui_recent_list_new(void);
GMenuModel *gui_recent_menu_new(void);

/* --- workspace.c: everything under the header bar --- */

GtkWidget *gui_workspace_new(HlAnalysis *analysis, HlDocument *document);

/* The buttons for the header bar, and the actions that go by the prefix "trace". */
GtkWidget *gui_workspace_get_tools(GtkWidget *workspace);
GtkWidget *gui_workspace_get_switcher(GtkWidget *workspace);
GActionGroup *gui_workspace_get_actions(GtkWidget *workspace);

GtkWidget *gui_workspace_get_notes(GtkWidget *workspace);

GtkWidget *gui_archive_bar_new(const HlProfile *profile);

/* Adds the actions that start and stop a comparison. */
GtkWidget *gui_compare_bar_new(HlDocument *document, GActionMap *actions);

GtkWidget *gui_filter_bar_new(HlAnalysis *analysis);
void gui_filter_bar_add_step(GtkWidget *bar);
void gui_filter_bar_pick_process(GtkWidget *bar);
/* "−52%" or "1.9% folded", as a share of what reached the step; NULL if it changed no weight. */
char *gui_describe_effect(const HlSnapshot *snapshot, guint index);

/* Adds the actions "show-code", "show-function" and "close-function" beside those of the layouts.
 */
GtkWidget *gui_code_bar_new(HlAnalysis *analysis, HlDocument *document, GActionMap *actions);

GtkWidget *gui_search_bar_new(HlAnalysis *analysis);
void gui_search_bar_start(GtkWidget *bar, const char *text);
GtkWidget *gui_status_bar_new(HlAnalysis *analysis, HlDocument *document);
GtkWidget *gui_metric_picker_new(HlAnalysis *analysis);
GtkWidget *gui_process_picker_new(HlAnalysis *analysis);
GtkWidget *gui_quality_button_new(HlAnalysis *analysis);

/* A popover that edits the filter's step at `index`, or past the end, adds one. */
GtkWidget *gui_step_editor_new(HlAnalysis *analysis, guint index);

/* The same for a step of processes, where one click on a row picks that process alone. */
GtkWidget *gui_process_chooser_new(HlAnalysis *analysis, guint index);

/* --- layouts.c: the panes, in named arrangements --- */

/* Adds the actions "reset-layout", "next-pane" and "layout". The last shows the layout with the id
 * that it is given, such as "code", if that one is offered. */
GtkWidget *gui_layouts_new(HlAnalysis *analysis, GActionMap *actions);
GtkWidget *gui_layouts_get_switcher(GtkWidget *layouts);

/* --- view-widget.c and view-controls.c --- */

#define GUI_TYPE_VIEW_WIDGET (gui_view_widget_get_type())
G_DECLARE_FINAL_TYPE(GuiViewWidget, gui_view_widget, GUI, VIEW_WIDGET, GtkWidget)

/* Emits "changed" when the view's status, legend or busy state may be new. */
GtkWidget *gui_view_widget_new(const HlComponent *part, HlAnalysis *analysis);
HlView *gui_view_widget_get_view(GuiViewWidget *self);

/* The view's legend, status, options and buttons, for its pane's header. */
GtkWidget *gui_view_controls_new(GuiViewWidget *widget);
bool gui_view_controls_take_input(GtkWidget *controls);

/* The view's actions that have no button, Copy and Export. They go by the prefix "view". */
void gui_view_append_menu(HlView *view, GMenu *menu);
GSimpleActionGroup *gui_view_actions_new(GuiViewWidget *widget);

/* --- view-export.c: the part of those that copies and exports --- */

void gui_view_add_export_actions(GuiViewWidget *widget, GActionMap *actions);
void gui_view_append_export_menu(HlView *view, GMenu *menu);
void gui_view_add_shortcuts(GtkEventController *keys);

/* --- list-option.c and presets.c --- */

GtkWidget *gui_list_option_new(GuiViewWidget *widget, const HlOption *option, const char *label);

/* The presets that the user has saved for a view's option. A NULL `value` deletes one. */
void gui_presets_append(HlChoices *presets, const char *view, const char *option);
void gui_presets_store(const char *view, const char *option, const char *name, const char *value);

/* --- subject.c: what the pointer or the focus is on --- */

/* NULL if there is nothing to say. */
GtkWidget *gui_subject_tooltip_new(HlAnalysis *analysis, const HlHit *hit);
char *gui_subject_dup_name(HlAnalysis *analysis, HlSubject subject);
char *gui_subject_list_facts(const HlSnapshot *snapshot, HlSubject subject);
/* HL_NONE for the root, and for a subject of another kind. */
HlFunctionId gui_subject_get_function(const HlSnapshot *snapshot, HlSubject subject);

/* The weights of a function, a node, a process or a thread. `self` is -1 where it has no meaning.
 */
void gui_subject_weigh(const HlSnapshot *snapshot, HlSubject subject, int64_t *total,
                       int64_t *self);

/* Returns false without a baseline, and for what is no function or node. */
bool gui_subject_compare(const HlSnapshot *snapshot, HlSubject subject, bool self_only,
                         HlDifference *difference);

/* --- speech.c --- */

char *gui_view_dup_speech(HlView *view);

/* --- help.c and markdown.c --- */

/* Shows the view's page, or with NULL the first. */
void gui_help_show(GtkApplication *application, const HlComponent *view);

/* `follow_link` is a swapped handler of GtkLabel's "activate-link". */
GtkWidget *gui_markdown_new(const char *markdown, GCallback follow_link, void *data);
GtkWidget *gui_markdown_find_heading(GtkWidget *markdown, const char *anchor);

/* --- step-menu.c --- */

void gui_add_step_actions(GActionMap *actions, HlAnalysis *analysis);
void gui_bind_step_keys(GtkWidgetClass *class);
void gui_subject_append_menu(HlAnalysis *analysis, HlSubject subject, GMenu *menu);

/* --- widgets.c --- */

/* Gives a widget zeroed private data that goes with it, and that holds the analysis. The data
 * starts with a GuiPart. `refresh`, if not NULL, is called once the widget is built and after each
 * burst of changes, from the main loop, so it may destroy the widgets that caused them. */
typedef struct GuiPart GuiPart;
struct GuiPart {
    GtkWidget *widget;
    HlAnalysis *analysis;
    void (*refresh)(void *part, HlChanges changes);
    GDestroyNotify clear; /* frees what the rest of the data holds; may be NULL */
    HlChanges changes;
    guint idle;
};

void *gui_part_attach(GtkWidget *widget, size_t size, HlAnalysis *analysis,
                      void (*refresh)(void *part, HlChanges changes));
void *gui_part_get(GtkWidget *widget);
void gui_part_queue_refresh(GuiPart *part, guint changes);

/* These append to `box` unless it is NULL. `classes` are separated by spaces, or NULL. */
GtkWidget *gui_add_box(GtkWidget *box, GtkOrientation orientation, int spacing,
                       const char *classes);
GtkWidget *gui_add_label(GtkWidget *box, const char *text, const char *classes);
GtkWidget *gui_add_paragraph(GtkWidget *box, const char *text, const char *classes,
                             int width_chars);
GtkWidget *gui_add_button(GtkWidget *box, const char *label, GCallback clicked, void *data);
GtkWidget *gui_add_icon_button(GtkWidget *box, const char *icon, const char *name,
                               const char *action);

/* Gives a control without a label its tooltip and its name for screen readers. */
void gui_name_control(GtkWidget *widget, const char *name);

/* The GtkStringObjects of `model`, which it takes over, that hold the text of `entry`. */
GListModel *gui_searched_model_new(GListModel *model, GtkWidget *entry);

/* Appends an item whose label is plain text. `target` may be NULL. */
void gui_menu_append(GMenu *menu, const char *label, const char *action, GVariant *target);

/* The same, showing a key such as "<Control>w", which may be NULL. */
void gui_menu_append_with_key(GMenu *menu, const char *label, const char *action, GVariant *target,
                              const char *key);

/* Has a shortcut controller run an action on a key. `target` may be NULL. */
void gui_add_shortcut(GtkEventController *keys, const char *key, const char *action,
                      GVariant *target);

/* Keeps a widget alive until the event that removes it has been handled. */
void gui_keep_until_idle(void *widget);

/* Appends a new section, which the menu owns. */
GMenu *gui_menu_add_section(GMenu *menu);

/* Has `focus` place the focus whenever the button's present menu closes. `widget` holds
 * the button, and is its argument. */
void gui_focus_after_menu(GtkMenuButton *button, void (*focus)(GtkWidget *), GtkWidget *widget);

/* Text from a trace on one line, cut to at most `length` characters. */
char *gui_clip_text(const char *text, glong length);
