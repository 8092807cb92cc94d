/* An open trace: the bars, the panes, and the actions that they and their menus share. */
#include "gui.h"

typedef struct {
    GuiPart part;
    HlDocument *document;
    GSimpleActionGroup *actions;
    GtkWidget *tools;
    GtkWidget *filter_bar;
    GtkWidget *search_bar;
    GtkWidget *layouts;
    GtkWidget *notes;
} Workspace;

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
            hl_analysis_travel(((GuiPart *)data)->analysis, travels[i].history,
                               travels[i].direction);
    }
}

static void refresh(void *data, HlChanges changes)
{
    Workspace *self = data;
    for (size_t i = 0; i < G_N_ELEMENTS(travels); i++) {
        GAction *action = g_action_map_lookup_action(G_ACTION_MAP(self->actions), travels[i].name);
        g_simple_action_set_enabled(
            G_SIMPLE_ACTION(action),
            hl_analysis_can_travel(self->part.analysis, travels[i].history, travels[i].direction));
    }
}

static void search(GSimpleAction *action, GVariant *text, void *data)
{
    gui_search_bar_start(((Workspace *)data)->search_bar, g_variant_get_string(text, NULL));
}

static void select_match(GSimpleAction *action, GVariant *direction, void *data)
{
    hl_analysis_select_match(((GuiPart *)data)->analysis, g_variant_get_int32(direction));
}

static void add_step(GSimpleAction *action, GVariant *parameter, void *data)
{
    gui_filter_bar_add_step(((Workspace *)data)->filter_bar);
}

static void pick_process(GSimpleAction *action, GVariant *parameter, void *data)
{
    gui_filter_bar_pick_process(((Workspace *)data)->filter_bar);
}

static void show_modules(GSimpleAction *action, GVariant *parameter, void *data)
{
    Workspace *self = data;
    gui_modules_show(self->part.widget, self->part.analysis, self->document);
}

static void export_profile(GSimpleAction *action, GVariant *id, void *data)
{
    GuiPart *part = data;
    gui_export_profile(part->widget, hl_analysis_get_snapshot(part->analysis),
                       g_variant_get_string(id, NULL));
}

static void save(GSimpleAction *action, GVariant *parameter, void *data)
{
    Workspace *self = data;
    gui_save(self->part.analysis, self->notes);
}

/* For the view that has the keyboard, or else for the function list. */
static void copy_command(GSimpleAction *action, GVariant *parameter, void *data)
{
    GuiPart *part = data;
    GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(part->widget));
    GtkWidget *widget = focus ? gtk_widget_get_ancestor(focus, GUI_TYPE_VIEW_WIDGET) : NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) folders = gui_list_symbol_folders();
    for (char **folder = folders; *folder; folder++)
        g_strv_builder_add_many(builder, "--symbols", *folder, NULL);
    HlView *view = widget ? gui_view_widget_get_view(GUI_VIEW_WIDGET(widget)) : NULL;
    if (view)
        hl_view_list_arguments(view, builder);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_autofree char *command = hl_snapshot_spell_command(
        hl_analysis_get_snapshot(part->analysis),
        view ? hl_view_get_component(view)->id : "functions", (const char *const *)arguments);
    gdk_clipboard_set_text(gtk_widget_get_clipboard(part->widget), command);
    gui_toast(part->widget, _("The command was copied"));
}

static void copy_name(GSimpleAction *action, GVariant *parameter, void *data)
{
    GuiPart *part = data;
    HlFunctionId function = hl_analysis_get_selected_function(part->analysis);
    if (function != HL_NONE)
        gdk_clipboard_set_text(
            gtk_widget_get_clipboard(part->widget),
            hl_snapshot_get_function(hl_analysis_get_snapshot(part->analysis), function)->name);
}

/* The keys reach the workspace after the focused widget, so an entry keeps its own Undo. */
static void add_actions(Workspace *self)
{
    static const GActionEntry entries[] = {
        {"undo", travel},
        {"redo", travel},
        {"back", travel},
        {"forward", travel},
        {"search", search, "s"},
        {"select-match", select_match, "i"},
        {"add-step", add_step},
        {"pick-process", pick_process},
        {"modules", show_modules},
        {"save", save},
        {"export", export_profile, "s"},
        {"copy-command", copy_command},
        {"copy-name", copy_name},
    };
    static const char *const keys[][3] = {
        {"<Control>z", "trace.undo"},
        {"<Control><Shift>z|<Control>y", "trace.redo"},
        {"<Alt>Left", "trace.back"},
        {"<Alt>Right", "trace.forward"},
        {"<Control>f", "trace.search", "''"},
        {"<Control>g", "trace.select-match", "1"},
        {"<Control><Shift>g", "trace.select-match", "-1"},
        {"<Control>l", "trace.add-step"},
        {"<Control>p", "trace.pick-process"},
        {"<Control>m", "trace.modules"},
        {"<Control>s", "trace.save"},
        {"<Control>n", "trace.notes"},
        {"<Control>b", "trace.compare-files"},
        {"<Control><Shift>c", "trace.copy-name"},
        {"<Control><Shift>l", "trace.copy-command"},
        {"F6", "trace.next-pane", "1"},
        {"<Shift>F6", "trace.next-pane", "-1"},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(self->actions), entries, G_N_ELEMENTS(entries),
                                    self);
    gui_add_step_actions(G_ACTION_MAP(self->actions), self->part.analysis);

    GtkEventController *controller = gtk_shortcut_controller_new();
    gtk_shortcut_controller_set_scope(GTK_SHORTCUT_CONTROLLER(controller),
                                      GTK_SHORTCUT_SCOPE_MANAGED);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        g_autoptr(GVariant) argument =
            keys[i][2] ? g_variant_parse(NULL, keys[i][2], NULL, NULL, NULL) : NULL;
        gui_add_shortcut(controller, keys[i][0], keys[i][1], argument);
    }
    for (guint32 i = 0; i < 9; i++) {
        g_autofree char *key = g_strdup_printf("<Alt>%u", i + 1);
        gui_add_shortcut(controller, key, "trace.show-function", g_variant_new_uint32(i));
    }
    gtk_widget_add_controller(self->part.widget, controller);
}

/* --- Life --- */

static void add_tools(Workspace *self)
{
    self->tools = g_object_ref_sink(gui_add_box(NULL, GTK_ORIENTATION_HORIZONTAL, 6, NULL));
    GtkWidget *search_button =
        g_object_new(GTK_TYPE_TOGGLE_BUTTON, "icon-name", "edit-find-symbolic", NULL);
    gui_name_control(search_button, _("Search Functions"));
    g_object_bind_property(search_button, "active", self->search_bar, "search-mode-enabled",
                           G_BINDING_BIDIRECTIONAL);
    gtk_box_append(GTK_BOX(self->tools), gui_metric_picker_new(self->part.analysis));
    gtk_box_append(GTK_BOX(self->tools), search_button);
    gtk_box_append(GTK_BOX(self->tools), gui_quality_button_new(self->part.analysis));
}

static void clear(void *data)
{
    Workspace *self = data;
    g_object_unref(self->document);
    g_object_unref(self->actions);
    g_object_unref(self->tools);
}

GtkWidget *gui_workspace_new(HlAnalysis *analysis, HlDocument *document)
{
    GtkWidget *box = gui_add_box(NULL, GTK_ORIENTATION_VERTICAL, 0, NULL);
    Workspace *self = gui_part_attach(box, sizeof *self, analysis, refresh);
    self->part.clear = clear;
    self->document = g_object_ref(document);
    self->filter_bar = gui_filter_bar_new(analysis);
    self->search_bar = gui_search_bar_new(analysis);
    self->actions = g_simple_action_group_new();
    self->layouts = gui_layouts_new(analysis, G_ACTION_MAP(self->actions));
    gtk_box_append(GTK_BOX(box), gui_archive_bar_new(
                                     hl_snapshot_get_profile(hl_analysis_get_snapshot(analysis))));
    gtk_box_append(GTK_BOX(box), gui_server_bar_new(analysis));
    gtk_box_append(GTK_BOX(box), gui_source_requests_new(analysis));
    gtk_box_append(GTK_BOX(box), self->filter_bar);
    gtk_box_append(GTK_BOX(box), self->search_bar);
    gtk_box_append(GTK_BOX(box), gui_code_bar_new(analysis, document, G_ACTION_MAP(self->actions)));
    gtk_box_append(GTK_BOX(box), gui_compare_bar_new(document, G_ACTION_MAP(self->actions)));
    gtk_box_append(GTK_BOX(box), self->layouts);
    self->notes = gui_notes_new(analysis, G_ACTION_MAP(self->actions));
    gtk_box_append(GTK_BOX(box), self->notes);
    gtk_box_append(GTK_BOX(box), gui_status_bar_new(analysis, document));
    add_actions(self);
    add_tools(self);
    return box;
}

GtkWidget *gui_workspace_get_tools(GtkWidget *workspace)
{
    return ((Workspace *)gui_part_get(workspace))->tools;
}

GtkWidget *gui_workspace_get_switcher(GtkWidget *workspace)
{
    return gui_layouts_get_switcher(((Workspace *)gui_part_get(workspace))->layouts);
}

GActionGroup *gui_workspace_get_actions(GtkWidget *workspace)
{
    return G_ACTION_GROUP(((Workspace *)gui_part_get(workspace))->actions);
}

GtkWidget *gui_workspace_get_notes(GtkWidget *workspace)
{
    return ((Workspace *)gui_part_get(workspace))->notes;
}
