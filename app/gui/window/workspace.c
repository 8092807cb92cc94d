/* See workspace.h. */
#include "window/workspace.h"

#include "bars/archive-bar.h"
#include "bars/code-bar.h"
#include "bars/compare-bar.h"
#include "bars/metric-picker.h"
#include "bars/quality-button.h"
#include "bars/search-bar.h"
#include "bars/server-bar.h"
#include "bars/status-bar.h"
#include "filter/filter-bar.h"
#include "panes/layouts.h"
#include "saving/export.h"
#include "saving/report-dialog.h"
#include "saving/save-dialog.h"
#include "settings/settings.h"
#include "views/event-menu.h"
#include "views/owner-menu.h"
#include "views/step-menu.h"
#include "views/view-widget.h"
#include "widgets/messages.h"
#include "widgets/widgets.h"
#include "window/modules-window.h"
#include "window/source-requests.h"

#include <glib/gi18n.h>

struct _GuiWorkspace {
    GuiTraceBox parent;
    GSimpleActionGroup *actions;
    GtkWidget *tools;
    GtkToggleButton *search_toggle;
    GuiFilterBar *filter_bar;
    GuiSearchBar *search_bar;
    GuiCodeBar *code_bar;
    GuiCompareBar *compare_bar;
    GuiLayouts *layouts;
    GuiNotes *notes;
    bool saves_with_events; /* once they are read */
};

G_DEFINE_FINAL_TYPE(GuiWorkspace, gui_workspace, GUI_TYPE_TRACE_BOX)

/* --- Actions on the analysis --- */

static const struct {
    const char *name;
    HlHistoryKind history;
    int direction;
} travels[] = {
    {"undo", HL_HISTORY_FILTER, -1},
    {"redo", HL_HISTORY_FILTER, 1},
    {"back", HL_HISTORY_SELECTION, -1},
    {"forward", HL_HISTORY_SELECTION, 1},
};

static void travel(GSimpleAction *action, GVariant *parameter, void *data)
{
    for (size_t i = 0; i < G_N_ELEMENTS(travels); i++) {
        if (g_str_equal(g_action_get_name(G_ACTION(action)), travels[i].name))
            hl_analysis_travel(GUI_TRACE_BOX(data)->analysis, travels[i].history,
                               travels[i].direction);
    }
}

static void refresh(GuiTraceBox *box, HlChanges changes)
{
    GuiWorkspace *self = GUI_WORKSPACE(box);
    for (size_t i = 0; i < G_N_ELEMENTS(travels); i++) {
        GAction *action = g_action_map_lookup_action(G_ACTION_MAP(self->actions), travels[i].name);
        g_simple_action_set_enabled(G_SIMPLE_ACTION(action),
                                    hl_analysis_can_travel(self->parent.analysis,
                                                           travels[i].history,
                                                           travels[i].direction));
    }
}

static void show_modules(GSimpleAction *action, GVariant *parameter, void *data)
{
    GuiWorkspace *self = data;
    gui_modules_window_show(GTK_WIDGET(self), self->parent.document);
}

static void export_profile(GSimpleAction *action, GVariant *id, void *data)
{
    GuiTraceBox *box = data;
    gui_export_profile(GTK_WIDGET(box), hl_analysis_get_snapshot(box->analysis),
                       g_variant_get_string(id, NULL));
}

static void save(GSimpleAction *action, GVariant *parameter, void *data)
{
    GuiWorkspace *self = data;
    /* The file is to hold the events too. The workspace that has them goes on from here. */
    self->saves_with_events =
        hl_profile_has_unread_events(
            hl_snapshot_get_profile(hl_analysis_get_snapshot(self->parent.analysis))) &&
        !self->saves_with_events && hl_document_read_events(self->parent.document, NULL);
    if (!self->saves_with_events)
        gui_save_dialog_show(self->parent.analysis, self->notes);
}

static void export_report(GSimpleAction *action, GVariant *parameter, void *data)
{
    GuiWorkspace *self = data;
    g_autofree char *notes = gui_notes_dup_text(self->notes);
    gui_report_dialog_show(data, self->parent.analysis, notes);
}

static gboolean resume_saving(void *self)
{
    if (gtk_widget_get_root(self))
        save(NULL, NULL, self);
    return G_SOURCE_REMOVE;
}

/* For the view that has the keyboard, or else for the function list. */
static void copy_command(GSimpleAction *action, GVariant *parameter, void *data)
{
    GuiTraceBox *box = data;
    GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(GTK_WIDGET(box)));
    GtkWidget *widget = focus ? gtk_widget_get_ancestor(focus, GUI_TYPE_VIEW_WIDGET) : NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) folders = gui_list_symbol_folders();
    for (char **folder = folders; *folder; folder++)
        g_strv_builder_add_many(builder, "--symbols", *folder, NULL);
    if (!g_settings_get_boolean(gui_get_settings(), "inlined-frames"))
        g_strv_builder_add(builder, "--no-inlines");
    HlView *view = widget ? gui_view_widget_get_view(GUI_VIEW_WIDGET(widget)) : NULL;
    if (view)
        hl_view_list_arguments(view, builder);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_autofree char *command = hl_snapshot_spell_command(
        hl_analysis_get_snapshot(box->analysis),
        view ? hl_view_get_component(view)->id : "functions", (const char *const *)arguments);
    gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(box)), command);
    gui_toast(GTK_WIDGET(box), _("The command was copied"));
}

static void copy_name(GSimpleAction *action, GVariant *parameter, void *data)
{
    GuiTraceBox *box = data;
    HlFunctionId function = hl_analysis_get_selected_function(box->analysis);
    if (function != HL_NONE)
        gdk_clipboard_set_text(
            gtk_widget_get_clipboard(GTK_WIDGET(box)),
            hl_snapshot_get_function(hl_analysis_get_snapshot(box->analysis), function)->name);
}

static void add_actions(GuiWorkspace *self)
{
    static const GActionEntry entries[] = {
        {"undo", travel},
        {"redo", travel},
        {"back", travel},
        {"forward", travel},
        {"modules", show_modules},
        {"save", save},
        {"report", export_report},
        {"export", export_profile, "s"},
        {"copy-command", copy_command},
        {"copy-name", copy_name},
    };
    GActionMap *actions = G_ACTION_MAP(self->actions);
    g_action_map_add_action_entries(actions, entries, G_N_ELEMENTS(entries), self);
    gui_layouts_add_actions(self->layouts, actions);
    gui_filter_bar_add_actions(self->filter_bar, actions);
    gui_search_bar_add_actions(self->search_bar, actions);
    gui_code_bar_add_actions(self->code_bar, actions);
    gui_compare_bar_add_actions(self->compare_bar, actions);
    gui_notes_add_actions(self->notes, actions);
}

/* --- Life --- */

static void gui_workspace_finalize(GObject *object)
{
    g_object_unref(GUI_WORKSPACE(object)->actions);
    G_OBJECT_CLASS(gui_workspace_parent_class)->finalize(object);
}

static void set_up(GuiTraceBox *box)
{
    GuiWorkspace *self = GUI_WORKSPACE(box);
    gui_add_step_actions(G_ACTION_MAP(self->actions), box->analysis);
    gui_add_owner_actions(G_ACTION_MAP(self->actions), box);
    gui_add_event_actions(G_ACTION_MAP(self->actions), box);
    gui_answer_source_requests(GTK_WIDGET(self), box->analysis);
}

static void gui_workspace_class_init(GuiWorkspaceClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = gui_workspace_finalize;
    GUI_TRACE_BOX_CLASS(class)->refresh = refresh;
    GUI_TRACE_BOX_CLASS(class)->set_up = set_up;
    g_type_ensure(GUI_TYPE_ARCHIVE_BAR);
    g_type_ensure(GUI_TYPE_SERVER_BAR);
    g_type_ensure(GUI_TYPE_FILTER_BAR);
    g_type_ensure(GUI_TYPE_SEARCH_BAR);
    g_type_ensure(GUI_TYPE_CODE_BAR);
    g_type_ensure(GUI_TYPE_COMPARE_BAR);
    g_type_ensure(GUI_TYPE_LAYOUTS);
    g_type_ensure(GUI_TYPE_NOTES);
    g_type_ensure(GUI_TYPE_STATUS_BAR);
    g_type_ensure(GUI_TYPE_METRIC_PICKER);
    g_type_ensure(GUI_TYPE_QUALITY_BUTTON);
    gtk_widget_class_set_template_from_resource(widget_class, GUI_RESOURCES "window/workspace.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiWorkspace, filter_bar);
    gtk_widget_class_bind_template_child(widget_class, GuiWorkspace, search_bar);
    gtk_widget_class_bind_template_child(widget_class, GuiWorkspace, code_bar);
    gtk_widget_class_bind_template_child(widget_class, GuiWorkspace, compare_bar);
    gtk_widget_class_bind_template_child(widget_class, GuiWorkspace, layouts);
    gtk_widget_class_bind_template_child(widget_class, GuiWorkspace, notes);
    gtk_widget_class_bind_template_child(widget_class, GuiWorkspace, tools);
    gtk_widget_class_bind_template_child(widget_class, GuiWorkspace, search_toggle);
}

static void gui_workspace_init(GuiWorkspace *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->actions = g_simple_action_group_new();
    add_actions(self);
    gui_search_bar_connect_toggle(self->search_bar, self->search_toggle);
}

GuiWorkspace *gui_workspace_new(HlDocument *document, GuiWorkspace *earlier)
{
    GuiWorkspace *self = g_object_new(GUI_TYPE_WORKSPACE, NULL);
    if (earlier)
        gui_layouts_inherit(self->layouts, earlier->layouts);
    g_object_set(self, "document", document, NULL);
    if (earlier)
        gui_notes_inherit(self->notes, earlier->notes);
    if (earlier && earlier->saves_with_events)
        g_idle_add_full(G_PRIORITY_DEFAULT_IDLE, resume_saving, g_object_ref(self), g_object_unref);
    return self;
}

GtkWidget *gui_workspace_get_tools(GuiWorkspace *self)
{
    return self->tools;
}

GtkWidget *gui_workspace_get_switcher(GuiWorkspace *self)
{
    return gui_layouts_get_switcher(self->layouts);
}

GActionGroup *gui_workspace_get_actions(GuiWorkspace *self)
{
    return G_ACTION_GROUP(self->actions);
}

GuiNotes *gui_workspace_get_notes(GuiWorkspace *self)
{
    return self->notes;
}
