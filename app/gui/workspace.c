/* An open trace: the bars, the panes, and the actions that they and their menus share. */
#include "gui.h"

enum {
    N_PANES = 3,
    BARS_HEIGHT = 64,
    TIMELINE_BASE_HEIGHT = 112, /* its tab strip, ruler and activity chart */
    TIMELINE_TRACK_HEIGHT = 24,
    TIMELINE_MOST_TRACKS = 7,
};

typedef struct {
    GuiPart part;
    HlSymbolizer *symbolizer;
    GSimpleActionGroup *actions;
    GtkWidget *process_picker;
    GtkWidget *tools;
    GtkWidget *filter_bar;
    GtkWidget *search_bar;
    GtkWidget *pane_area;
    GtkWidget *panes[N_PANES];
} Workspace;

/* --- Panes --- */

static GtkWidget *split(GtkWidget *top, GtkWidget *bottom, int position, bool top_grows)
{
    return g_object_new(GTK_TYPE_PANED, "orientation", GTK_ORIENTATION_VERTICAL, "start-child", top,
                        "end-child", bottom, "position", position, "resize-start-child", top_grows,
                        "shrink-start-child", FALSE, "shrink-end-child", FALSE, NULL);
}

static gboolean hide_split_when_empty(GBinding *binding, const GValue *from, GValue *to,
                                      void *split)
{
    g_value_set_boolean(to, gtk_widget_get_visible(gtk_paned_get_start_child(split)) ||
                                gtk_widget_get_visible(gtk_paned_get_end_child(split)));
    return TRUE;
}

static void lay_out_panes(Workspace *self, int height)
{
    static const char *const overview[N_PANES] = {"timeline", "flame-graph", "functions"};
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(self->part.analysis);
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    bool has_times = hl_profile_get_duration(profile) > 0;
    for (int i = 0; i < N_PANES; i++) {
        self->panes[i] = gui_pane_new(self->part.analysis);
        if (i > 0 || has_times)
            gui_pane_open_view(self->panes[i], overview[i], true);
    }
    gui_pane_open_view(self->panes[N_PANES - 1], "callers", false);
    bool has_markers = hl_profile_count_markers(profile) > 0;
    if (has_markers)
        gui_pane_open_view(self->panes[N_PANES - 1], "markers",
                           hl_snapshot_get_metric(snapshot)->count == 0);

    /* As many tracks as there are busy threads and processes, while the other views keep room. */
    int n_tracks = has_markers || hl_profile_count_counters(profile) > 0
                       ? TIMELINE_MOST_TRACKS
                       : (int)MIN(hl_profile_count_processes(profile) - 1, 1);
    for (HlThreadId id = 0;
         id < hl_profile_count_threads(profile) && n_tracks < TIMELINE_MOST_TRACKS; id++)
        n_tracks += hl_snapshot_get_thread_total(snapshot, id) > 0;
    n_tracks = MAX(MIN(n_tracks, (height / 3 - TIMELINE_BASE_HEIGHT) / TIMELINE_TRACK_HEIGHT), 1);
    int timeline = has_times ? TIMELINE_BASE_HEIGHT + n_tracks * TIMELINE_TRACK_HEIGHT : 0;

    GtkWidget *lower = split(self->panes[1], self->panes[2], (height - timeline) * 11 / 20, true);
    for (int i = 1; i < N_PANES; i++)
        g_object_bind_property_full(self->panes[i], "visible", lower, "visible", G_BINDING_DEFAULT,
                                    hide_split_when_empty, NULL, lower, NULL);
    adw_bin_set_child(ADW_BIN(self->pane_area), split(self->panes[0], lower, timeline, false));
}

static void focus_next_pane(GSimpleAction *action, GVariant *parameter, void *data)
{
    Workspace *self = data;
    int direction = g_variant_get_int32(parameter);
    GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(self->part.widget));
    int at = direction > 0 ? N_PANES - 1 : 0;
    for (int i = 0; i < N_PANES; i++)
        at = focus && gtk_widget_is_ancestor(focus, self->panes[i]) ? i : at;
    for (int tries = 0; tries < N_PANES; tries++) {
        at = (at + N_PANES + direction) % N_PANES;
        if (gui_pane_focus(self->panes[at]))
            return;
    }
}

static void reset_panes(GSimpleAction *action, GVariant *parameter, void *data)
{
    Workspace *self = data;
    lay_out_panes(self, gtk_widget_get_height(self->pane_area));
}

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
    GtkWidget *picker = ((Workspace *)data)->process_picker;
    if (gtk_widget_get_visible(picker))
        gtk_menu_button_popup(GTK_MENU_BUTTON(picker));
}

static void show_modules(GSimpleAction *action, GVariant *parameter, void *data)
{
    Workspace *self = data;
    gui_modules_show(self->part.widget, self->part.analysis, self->symbolizer);
}

static void export_profile(GSimpleAction *action, GVariant *id, void *data)
{
    GuiPart *part = data;
    gui_export_profile(part->widget, hl_analysis_get_snapshot(part->analysis),
                       g_variant_get_string(id, NULL));
}

static void filter_to_range(GSimpleAction *action, GVariant *parameter, void *data)
{
    HlAnalysis *analysis = ((GuiPart *)data)->analysis;
    hl_analysis_add_step(analysis, &(HlStep){.size = sizeof(HlStep),
                                             .kind = HL_STEP_TIME,
                                             .range = hl_analysis_get_selected_range(analysis)});
}

/* The parameter is the step's kind, whether it hides, and its ids. */
static void filter_tasks(GSimpleAction *action, GVariant *parameter, void *data)
{
    guint32 kind = 0;
    gboolean hides = FALSE;
    g_autoptr(GVariant) ids = NULL;
    g_variant_get(parameter, "(ub@au)", &kind, &hides, &ids);
    gsize count = 0;
    HlStep step = {.size = sizeof step,
                   .kind = kind,
                   .hides = hides,
                   .ids = g_variant_get_fixed_array(ids, &count, sizeof(uint32_t))};
    step.n_ids = (uint32_t)count;
    hl_analysis_add_step(((GuiPart *)data)->analysis, &step);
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
        {"export", export_profile, "s"},
        {"filter-to-range", filter_to_range},
        {"filter-tasks", filter_tasks, "(ubau)"},
        {"copy-name", copy_name},
        {"next-pane", focus_next_pane, "i"},
        {"reset-panes", reset_panes},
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
        {"<Control><Shift>c", "trace.copy-name"},
        {"F6", "trace.next-pane", "1"},
        {"<Shift>F6", "trace.next-pane", "-1"},
    };
    self->actions = g_simple_action_group_new();
    g_action_map_add_action_entries(G_ACTION_MAP(self->actions), entries, G_N_ELEMENTS(entries),
                                    self);

    GtkEventController *controller = gtk_shortcut_controller_new();
    gtk_shortcut_controller_set_scope(GTK_SHORTCUT_CONTROLLER(controller),
                                      GTK_SHORTCUT_SCOPE_MANAGED);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        GtkShortcut *shortcut = gtk_shortcut_new(gtk_shortcut_trigger_parse_string(keys[i][0]),
                                                 gtk_named_action_new(keys[i][1]));
        g_autoptr(GVariant) argument =
            keys[i][2] ? g_variant_parse(NULL, keys[i][2], NULL, NULL, NULL) : NULL;
        gtk_shortcut_set_arguments(shortcut, argument);
        gtk_shortcut_controller_add_shortcut(GTK_SHORTCUT_CONTROLLER(controller), shortcut);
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
    self->process_picker = gui_process_picker_new(self->part.analysis);
    gtk_box_append(GTK_BOX(self->tools), self->process_picker);
    gtk_box_append(GTK_BOX(self->tools), gui_metric_picker_new(self->part.analysis));
    gtk_box_append(GTK_BOX(self->tools), search_button);
    gtk_box_append(GTK_BOX(self->tools), gui_quality_button_new(self->part.analysis));
}

static void clear(void *data)
{
    Workspace *self = data;
    hl_symbolizer_unref(self->symbolizer);
    g_object_unref(self->actions);
    g_object_unref(self->tools);
}

GtkWidget *gui_workspace_new(HlAnalysis *analysis, HlSymbolizer *symbolizer, int height)
{
    GtkWidget *box = gui_add_box(NULL, GTK_ORIENTATION_VERTICAL, 0, NULL);
    Workspace *self = gui_part_attach(box, sizeof *self, analysis, refresh);
    self->part.clear = clear;
    self->symbolizer = hl_symbolizer_ref(symbolizer);
    self->filter_bar = gui_filter_bar_new(analysis);
    self->search_bar = gui_search_bar_new(analysis);
    self->pane_area = g_object_new(ADW_TYPE_BIN, "vexpand", TRUE, NULL);
    gtk_box_append(GTK_BOX(box), gui_server_bar_new(analysis, symbolizer));
    gtk_box_append(GTK_BOX(box), self->filter_bar);
    gtk_box_append(GTK_BOX(box), self->search_bar);
    gtk_box_append(GTK_BOX(box), self->pane_area);
    gtk_box_append(GTK_BOX(box), gui_status_bar_new(analysis, symbolizer));
    lay_out_panes(self, height - BARS_HEIGHT);
    add_actions(self);
    add_tools(self);
    return box;
}

GtkWidget *gui_workspace_get_tools(GtkWidget *workspace)
{
    return ((Workspace *)gui_part_get(workspace))->tools;
}

GActionGroup *gui_workspace_get_actions(GtkWidget *workspace)
{
    return G_ACTION_GROUP(((Workspace *)gui_part_get(workspace))->actions);
}
