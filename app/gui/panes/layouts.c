/* See layouts.h. */
#include "panes/layouts.h"

#include "layout/layout.h"
#include "panes/board.h"
#include "panes/tab-label.h"
#include "settings/plugins.h"
#include "settings/stored-layouts.h"
#include "views/view-widget.h"
#include "widgets/menus.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>
#include <hotloupe/transfers.h>

/* For writing presets. The format is described in layout-format.c. */
#define TAB(view) "{'view': <'" view "'>}"
#define TAB_WITH(view, option) "{'view': <'" view "'>, 'options': <{'" option "': 'true'}>}"
#define PANE(tabs) "{'tabs': <[" tabs "]>}"
#define BESIDE(size, first, second) "{" size ", 'first': <" first ">, 'second': <" second ">}"
#define ABOVE(size, first, second) BESIDE("'stacked': <true>, " size, first, second)
#define SHARE(first) "'share': <" #first ">"
#define FIRST_IS(pixels) "'fixed': <'first'>, 'size': <" #pixels ">"
#define SECOND_IS(pixels) "'fixed': <'second'>, 'size': <" #pixels ">"
#define FIT_TO_TRACKS "'fixed': <'first'>"
#define AND ","

typedef struct {
    const char *id; /* the settings go by it, so it never changes */
    const char *name;
    const char *first_views[3]; /* the focus starts at the first of these that the layout has */
    const char *needs[4];       /* it is offered if one of these is installed, or it names none */
    const char *root;
} Preset;

// clang-format off
static const Preset presets[] = {
    {"overview", N_("Overview"), {"lines", "functions"}, {NULL},
     BESIDE(SECOND_IS(343),
            ABOVE(FIT_TO_TRACKS,
                  PANE(TAB("timeline")),
                  ABOVE(SHARE(0.55),
                        PANE(TAB("flame-graph")),
                        PANE(TAB("lines") AND TAB("functions") AND TAB("call-tree") AND
                             TAB("callers") AND TAB("pivot") AND TAB("markers") AND TAB("gc") AND
                             TAB("waits") AND TAB("critical-path") AND TAB("io") AND
                             TAB("events")))),
            ABOVE(SHARE(0.55), PANE(TAB("summary")), PANE(TAB("details"))))},
    {"code", N_("Code"), {"source"}, {"source", "assembly", "flow-graph"},
     ABOVE(SHARE(0.76),
           BESIDE(SHARE(0.50),
                  PANE(TAB("source")),
                  BESIDE(SHARE(0.66), PANE(TAB("assembly")), PANE(TAB("flow-graph")))),
           PANE(TAB("lines") AND TAB("functions") AND TAB("loops")))},
    {"time", N_("Time"), {"stack-chart"}, {"stack-chart", "marker-chart", "frames"},
     ABOVE(FIRST_IS(126),
           PANE(TAB("frames")),
           ABOVE(SHARE(0.76),
                 ABOVE(SHARE(0.44),
                       PANE(TAB("timeline")),
                       PANE(TAB("stack-chart") AND TAB("marker-chart") AND TAB("graphs") AND
                            TAB("counters"))),
                 BESIDE(SECOND_IS(343),
                        PANE(TAB("markers") AND TAB("functions") AND TAB("flame-graph") AND
                             TAB("gc") AND TAB("waits") AND TAB("critical-path") AND
                             TAB("io") AND TAB("events")),
                        PANE(TAB("details")))))},
    {"compare", N_("Compare"), {"compare"}, {"compare"},
     BESIDE(SECOND_IS(343),
            ABOVE(SHARE(0.42),
                  PANE(TAB("flame-graph") AND TAB("call-tree") AND TAB("timeline")),
                  PANE(TAB_WITH("compare", "significant-first") AND TAB("compare-source"))),
            PANE(TAB("details")))},
    {"events", N_("Events"), {"events"}, {"events"},
     BESIDE(SECOND_IS(343),
            ABOVE(FIT_TO_TRACKS,
                  PANE(TAB("timeline")),
                  PANE(TAB_WITH("events", "summary") AND TAB("io") AND TAB("markers") AND
                       TAB("processes") AND TAB("flame-graph") AND TAB("pivot"))),
            PANE(TAB("details")))},
};
// clang-format on

struct _GuiLayouts {
    GuiTraceBox parent;
    GtkStack *boards; /* each is made when it is first shown */
    GtkWidget *switcher;
    GtkEventController *keys; /* of the switcher */
    GSimpleAction *action;
    const Preset *current;
    GVariantDict *inherited; /* by id: layouts from before a reload that are still to be shown */
};

G_DEFINE_FINAL_TYPE(GuiLayouts, gui_layouts, GUI_TYPE_TRACE_BOX)

static bool is_installed(const char *view)
{
    return hl_registry_find(gui_get_registry(), HL_COMPONENT_VIEW, view) != NULL;
}

static const HlProfile *get_profile(const GuiLayouts *self)
{
    return hl_snapshot_get_profile(hl_analysis_get_snapshot(self->parent.analysis));
}

static bool is_offered(const GuiLayouts *self, const Preset *preset)
{
    if (g_str_equal(preset->id, "events") && !hl_profile_has_event_log(get_profile(self)))
        return false;
    bool is_met = !preset->needs[0];
    for (size_t i = 0; i < G_N_ELEMENTS(preset->needs) && preset->needs[i]; i++)
        is_met = is_met || is_installed(preset->needs[i]);
    return is_met;
}

/* --- Remembering --- */

static GuiLayout *load(GuiLayouts *self, const Preset *preset)
{
    g_autoptr(GVariant) stored = g_variant_dict_lookup_value(self->inherited, preset->id, NULL);
    g_variant_dict_remove(self->inherited, preset->id);
    stored = stored ? stored : gui_layouts_dup_stored(preset->id);
    GuiLayout *layout = stored ? gui_layout_read(stored) : NULL;
    if (layout)
        return layout;
    g_autoptr(GVariant) root = g_variant_parse(NULL, preset->root, NULL, NULL, NULL);
    g_autoptr(GVariant) first = g_variant_ref_sink(
        g_variant_new_parsed("{'version': <%i>, 'root': %v}", GUI_LAYOUT_VERSION, root));
    return gui_layout_read(first);
}

static bool has_collections(const HlProfile *profile)
{
    for (HlMarkerId id = 0; id < hl_profile_count_markers(profile); id++) {
        const HlMarker *marker = hl_profile_get_marker(profile, id);
        if (marker->category == HL_CATEGORY_GC && g_str_equal(marker->name, "GC"))
            return true;
    }
    return false;
}

static bool has_samples(const HlProfile *profile)
{
    for (HlMetricId id = 0; id < hl_profile_count_metrics(profile); id++) {
        if (hl_profile_get_metric(profile, id)->count > 0)
            return true;
    }
    return false;
}

static bool has_something_to_show(const GuiTab *tab, const HlProfile *profile)
{
    if (!is_installed(tab->view))
        return false;
    if (g_str_equal(tab->view, "timeline") && hl_profile_has_event_log(profile) &&
        !has_samples(profile) && !hl_profile_get_schedule(profile, 0))
        return hl_profile_count_markers(profile) + hl_profile_count_counters(profile) > 0;
    if (g_strv_contains((const char *const[]){"timeline", "stack-chart", NULL}, tab->view))
        return hl_profile_get_duration(profile) > 0;
    if (g_strv_contains((const char *const[]){"summary", "lines", NULL}, tab->view))
        return !hl_profile_is_program(profile);
    if (g_strv_contains((const char *const[]){"waits", "critical-path", NULL}, tab->view))
        return hl_profile_get_schedule(profile, 0) ||
               (g_str_equal(tab->view, "waits") &&
                hl_profile_find_span_metric(profile, HL_METRIC_WAIT) != HL_NONE);
    if (g_str_equal(tab->view, "counters"))
        return hl_profile_count_counters(profile) > 0;
    uint32_t n_transfers = 0;
    hl_profile_get_transfers(profile, &n_transfers);
    if (g_str_equal(tab->view, "io"))
        return n_transfers > 0;
    if (g_str_equal(tab->view, "events"))
        return hl_profile_has_event_log(profile) || hl_profile_count_markers(profile) > 0;
    if (g_str_equal(tab->view, "gc"))
        return has_collections(profile);
    if (g_strv_contains((const char *const[]){"frames", "graphs", NULL}, tab->view) &&
        !g_hash_table_contains(tab->options, "marker"))
        return hl_profile_find_frame_marker(profile) != NULL;
    return !g_strv_contains(
               (const char *const[]){"markers", "marker-chart", "frames", "graphs", NULL},
               tab->view) ||
           hl_profile_count_markers(profile) > 0;
}

static bool has_lines(const HlSymbols *symbols)
{
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(symbols); id++) {
        const HlFunction *function = hl_symbols_get_function(symbols, id);
        if (function->line > 0 && (function->flags & HL_FUNCTION_MINE))
            return true;
    }
    return false;
}

static bool compares_files_with_lines(const HlQuery *query)
{
    const HlComparison *comparison = query->comparison;
    return comparison && comparison->kind == HL_BASELINE_FILES && comparison->before->len > 0 &&
           has_lines(query->symbols) && has_lines(comparison->before->pdata[0]);
}

static void fit_to_trace(GuiLayout *layout, HlAnalysis *analysis)
{
    static const char *const by_line[] = {"by", "line"};
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(analysis);
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    g_autoptr(GPtrArray) tabs = gui_layout_list_tabs(layout);
    for (guint i = 0; i < tabs->len; i++) {
        GuiTab *tab = tabs->pdata[i];
        tab->is_shown = has_something_to_show(tab, profile);
        if (g_str_equal(tab->view, "markers"))
            tab->is_urgent =
                hl_snapshot_get_metric(snapshot)->count == 0 && !hl_profile_has_event_log(profile);
        if (g_str_equal(tab->view, "compare") &&
            compares_files_with_lines(hl_analysis_get_query(analysis)))
            tab->suggestion = by_line;
    }
}

/* Tabs whose view is still there stay as they are. */
static void fit_to_plugins(GuiBoard *board)
{
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(board->parent.analysis);
    g_autoptr(GPtrArray) tabs = gui_layout_list_tabs(board->layout);
    for (guint i = 0; i < tabs->len; i++) {
        GuiTab *tab = tabs->pdata[i];
        if (tab->widget && hl_view_get_component(gui_view_widget_get_view(tab->widget)) !=
                               hl_registry_find(gui_get_registry(), HL_COMPONENT_VIEW, tab->view))
            gui_tab_stop(tab);
        if (!tab->widget)
            tab->is_shown = has_something_to_show(tab, hl_snapshot_get_profile(snapshot));
    }
    gui_board_refresh(board);
}

/* A recording may bring something for a tab that had nothing to show. */
static void reveal_tabs(GuiBoard *board)
{
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(board->parent.analysis);
    g_autoptr(GPtrArray) tabs = gui_layout_list_tabs(board->layout);
    bool has_more = false;
    for (guint i = 0; i < tabs->len; i++) {
        GuiTab *tab = tabs->pdata[i];
        if (!tab->is_shown && has_something_to_show(tab, hl_snapshot_get_profile(snapshot)))
            tab->is_shown = has_more = true;
    }
    if (has_more)
        gui_board_refresh(board);
    gui_board_fit_tracks(board);
}

static void refresh(GuiTraceBox *box, HlChanges changes)
{
    if (!(changes & GUI_CHANGE_PROFILE))
        return;
    for (GtkWidget *board = gtk_widget_get_first_child(GTK_WIDGET(GUI_LAYOUTS(box)->boards)); board;
         board = gtk_widget_get_next_sibling(board))
        reveal_tabs(GUI_BOARD(board));
}

/* --- Switching --- */

static GuiBoard *get_board(GuiLayouts *self)
{
    return GUI_BOARD(gtk_stack_get_visible_child(self->boards));
}

static void show(GuiLayouts *self, const Preset *preset)
{
    self->current = preset;
    if (!gtk_stack_get_child_by_name(self->boards, preset->id)) {
        GuiLayout *layout = load(self, preset);
        fit_to_trace(layout, self->parent.analysis);
        gtk_stack_add_named(
            self->boards,
            gui_board_new(self->parent.analysis, preset->id, layout, preset->first_views),
            preset->id);
    }
    GtkRoot *root = gtk_widget_get_root(GTK_WIDGET(self));
    if (root) /* or the stack would move the focus to the board's first control */
        gtk_root_set_focus(root, NULL);
    gtk_stack_set_visible_child_name(self->boards, preset->id);
    g_simple_action_set_state(self->action, g_variant_new_string(preset->id));
    if (root)
        gui_board_move_focus(get_board(self), 0);
}

static void switch_layout(GSimpleAction *action, GVariant *id, void *data)
{
    GuiLayouts *self = data;
    for (const Preset *preset = presets; preset < presets + G_N_ELEMENTS(presets); preset++) {
        if (g_str_equal(preset->id, g_variant_get_string(id, NULL)) && is_offered(self, preset) &&
            preset != self->current)
            show(self, preset);
    }
}

static void reset_layout(GSimpleAction *action, GVariant *parameter, void *data)
{
    GuiLayouts *self = data;
    GtkWidget *board = gtk_stack_get_visible_child(self->boards);
    gui_keep_until_idle(board);
    gtk_stack_remove(self->boards, board);
    gui_layouts_store(self->current->id, NULL);
    show(self, self->current);
}

static void focus_next_pane(GSimpleAction *action, GVariant *direction, void *data)
{
    gui_board_move_focus(get_board(data), g_variant_get_int32(direction));
}

static void fill_switcher(GuiLayouts *self)
{
    gui_empty_box(self->switcher);
    if (self->keys)
        gtk_widget_remove_controller(GTK_WIDGET(self), self->keys);
    gtk_box_append(GTK_BOX(self->switcher),
                   g_object_new(GTK_TYPE_SEPARATOR, "margin-top", 6, "margin-bottom", 6,
                                "margin-end", 4, NULL));

    /* Before the focused view, for which a digit sorts a table. */
    GtkEventController *keys = self->keys = gtk_shortcut_controller_new();
    gtk_shortcut_controller_set_scope(GTK_SHORTCUT_CONTROLLER(keys), GTK_SHORTCUT_SCOPE_MANAGED);
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    int count = 0;
    for (const Preset *preset = presets; preset < presets + G_N_ELEMENTS(presets); preset++) {
        if (!is_offered(self, preset))
            continue;
        g_autofree char *key = g_strdup_printf("<Control>%d", ++count);
        gui_add_shortcut(keys, key, "trace.layout", g_variant_new_string(preset->id));
        gtk_box_append(GTK_BOX(self->switcher),
                       g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", _(preset->name), "has-frame",
                                    FALSE, "focus-on-click", FALSE, "action-target",
                                    g_variant_new_string(preset->id), "action-name", "trace.layout",
                                    NULL));
    }
    gtk_widget_add_controller(GTK_WIDGET(self), keys);
    gtk_widget_set_visible(self->switcher, count > 1);
}

static void on_plugins_changed(GtkWidget *widget)
{
    GuiLayouts *self = GUI_LAYOUTS(widget);
    for (GtkWidget *board = gtk_widget_get_first_child(GTK_WIDGET(self->boards)); board;
         board = gtk_widget_get_next_sibling(board))
        fit_to_plugins(GUI_BOARD(board));
    fill_switcher(self);
    if (!is_offered(self, self->current))
        show(self, &presets[0]);
}

void gui_layouts_inherit(GuiLayouts *self, GuiLayouts *earlier)
{
    g_variant_dict_unref(self->inherited);
    self->inherited = g_variant_dict_ref(earlier->inherited);
    for (GtkWidget *board = gtk_widget_get_first_child(GTK_WIDGET(earlier->boards)); board;
         board = gtk_widget_get_next_sibling(board))
        g_variant_dict_insert_value(self->inherited, GUI_BOARD(board)->id,
                                    gui_board_write_layout(GUI_BOARD(board)));
    self->current = earlier->current;
}

GtkWidget *gui_layouts_get_switcher(GuiLayouts *self)
{
    return self->switcher;
}

/* --- Life --- */

static void gui_layouts_finalize(GObject *object)
{
    GuiLayouts *self = GUI_LAYOUTS(object);
    g_variant_dict_unref(self->inherited);
    g_object_unref(self->action);
    G_OBJECT_CLASS(gui_layouts_parent_class)->finalize(object);
}

static void on_request(GuiLayouts *self, HlView *view, const HlRequest *request)
{
    if (request->kind == HL_REQUEST_SHOW_VIEW && request->text && is_installed(request->text))
        gui_board_show_view(get_board(self), request->text);
    else if (request->kind == HL_REQUEST_RECORD_WAITS)
        gtk_widget_activate_action(GTK_WIDGET(self), "win.record-waits", NULL);
}

static void set_up(GuiTraceBox *box)
{
    GuiLayouts *self = GUI_LAYOUTS(box);
    g_signal_connect_object(box->analysis, "request", G_CALLBACK(on_request), self,
                            G_CONNECT_SWAPPED);
    fill_switcher(self);
    gui_plugins_watch(GTK_WIDGET(self), on_plugins_changed);
    const Preset *events = &presets[G_N_ELEMENTS(presets) - 1];
    if (!self->current || !is_offered(self, self->current))
        self->current =
            !has_samples(get_profile(self)) && is_offered(self, events) ? events : &presets[0];
    show(self, self->current);
}

static void gui_layouts_class_init(GuiLayoutsClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = gui_layouts_finalize;
    GUI_TRACE_BOX_CLASS(class)->set_up = set_up;
    GUI_TRACE_BOX_CLASS(class)->refresh = refresh;
    gtk_widget_class_set_template_from_resource(widget_class, GUI_RESOURCES "panes/layouts.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiLayouts, boards);
    gtk_widget_class_bind_template_child(widget_class, GuiLayouts, switcher);
}

static void gui_layouts_init(GuiLayouts *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->inherited = g_variant_dict_new(NULL);
}

void gui_layouts_add_actions(GuiLayouts *self, GActionMap *actions)
{
    static const GActionEntry entries[] = {{"layout", NULL, "s", "''", switch_layout},
                                           {"reset-layout", reset_layout},
                                           {"next-pane", focus_next_pane, "i"}};
    g_action_map_add_action_entries(actions, entries, G_N_ELEMENTS(entries), self);
    self->action = g_object_ref(G_SIMPLE_ACTION(g_action_map_lookup_action(actions, "layout")));
}
