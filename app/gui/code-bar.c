/* The bar above the Code layout: the open functions as tabs, and which samples their code weighs.
 * It also answers what views ask about code. */
#include "gui.h"

enum {
    NAME_CHARS = 40,
    MOST_KEPT = 24,
};

/* A function that stays open. The selected one has a tab too, until another is selected. */
typedef struct {
    HlFunctionId function;
    HlSpot spot; /* where it was left; its file is owned */
} Kept;

typedef struct {
    GuiPart part;
    HlDocument *document;
    GArray *kept;
    HlModuleId locating;
    GtkWidget *tabs;
    GtkWidget *facts;
    GtkWidget *callers;
    GtkWidget *threads;
    GArray *thread_ids; /* for the choices of `threads` after the first */
} CodeBar;

static Kept *find_kept(const CodeBar *self, HlFunctionId function)
{
    for (guint i = 0; i < self->kept->len; i++) {
        if (g_array_index(self->kept, Kept, i).function == function)
            return &g_array_index(self->kept, Kept, i);
    }
    return NULL;
}

static void kept_clear(void *data)
{
    g_free((char *)((Kept *)data)->spot.file);
}

/* --- Tabs --- */

static void show_function(GSimpleAction *action, GVariant *parameter, void *data)
{
    CodeBar *self = data;
    guint index = g_variant_get_uint32(parameter);
    if (index >= self->kept->len)
        return;
    const Kept *kept = &g_array_index(self->kept, Kept, index);
    hl_analysis_select_function(self->part.analysis, kept->function);
    hl_analysis_select_spot(self->part.analysis,
                            hl_spots_touch(&kept->spot, &kept->spot) ? &kept->spot : NULL);
    gtk_widget_activate_action(self->part.widget, "trace.layout", "s", "code");
}

static void close_function(GSimpleAction *action, GVariant *parameter, void *data)
{
    CodeBar *self = data;
    if (g_variant_get_uint32(parameter) < self->kept->len)
        g_array_remove_index(self->kept, g_variant_get_uint32(parameter));
    gui_part_queue_refresh(&self->part, HL_CHANGE_SELECTION);
}

/* The parameter says whether the function is to stay open. */
static void show_code(GSimpleAction *action, GVariant *keeps, void *data)
{
    CodeBar *self = data;
    Kept kept = {hl_analysis_get_selected_function(self->part.analysis)};
    if (g_variant_get_boolean(keeps) && kept.function != HL_NONE &&
        !find_kept(self, kept.function)) {
        if (self->kept->len == MOST_KEPT)
            g_array_remove_index(self->kept, 0);
        g_array_append_val(self->kept, kept);
        gui_part_queue_refresh(&self->part, HL_CHANGE_SELECTION);
    }
    gtk_widget_activate_action(self->part.widget, "trace.layout", "s", "code");
}

static void add_tab(CodeBar *self, HlFunctionId function, guint index)
{
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(self->part.analysis);
    g_autofree char *shortened =
        hl_name_shorten(hl_snapshot_get_function(snapshot, function)->label);
    g_autofree char *name = gui_clip_text(shortened, NAME_CHARS);
    bool is_front = function == hl_analysis_get_selected_function(self->part.analysis);
    GtkWidget *tab = gui_add_box(self->tabs, GTK_ORIENTATION_HORIZONTAL, 0,
                                 is_front ? "function-tab front" : "function-tab");
    gtk_widget_set_valign(tab, GTK_ALIGN_CENTER);
    gtk_box_append(GTK_BOX(tab), g_object_new(GTK_TYPE_BUTTON, "label", name, "has-frame", FALSE,
                                              "focus-on-click", FALSE, "action-target",
                                              g_variant_new_uint32(index), "action-name",
                                              "trace.show-function", NULL));
    g_autofree char *close = g_strdup_printf("trace.close-function(uint32 %u)", index);
    if (index < self->kept->len)
        gui_add_icon_button(tab, "window-close-symbolic", _("Close This Function"), close);
    else
        gui_add_icon_button(tab, "view-pin-symbolic", _("Keep This Function Open"),
                            "trace.show-code(true)");
}

static void show_tabs(CodeBar *self)
{
    if (gtk_widget_get_focus_child(self->tabs))
        gtk_widget_activate_action(self->part.widget, "trace.next-pane", "i", 0);
    for (GtkWidget *child; (child = gtk_widget_get_first_child(self->tabs));)
        gtk_box_remove(GTK_BOX(self->tabs), child);
    for (guint i = 0; i < self->kept->len; i++)
        add_tab(self, g_array_index(self->kept, Kept, i).function, i);
    HlFunctionId selected = hl_analysis_get_selected_function(self->part.analysis);
    if (selected != HL_NONE && !find_kept(self, selected))
        add_tab(self, selected, self->kept->len);
}

/* --- The scope --- */

static void set_scope(CodeBar *self)
{
    guint thread = gtk_drop_down_get_selected(GTK_DROP_DOWN(self->threads)) - 1;
    hl_analysis_set_code_scope(
        self->part.analysis,
        (HlCodeScope){gtk_drop_down_get_selected(GTK_DROP_DOWN(self->callers)) == 1,
                      thread < self->thread_ids->len
                          ? g_array_index(self->thread_ids, HlThreadId, thread)
                          : HL_NONE});
}

static GtkWidget *add_choice(CodeBar *self, const char *name, GtkStringList *labels)
{
    GtkWidget *choice = gtk_drop_down_new(
        G_LIST_MODEL(labels), gtk_property_expression_new(GTK_TYPE_STRING_OBJECT, NULL, "string"));
    guint count = g_list_model_get_n_items(G_LIST_MODEL(labels));
    g_object_set(choice, "valign", GTK_ALIGN_CENTER, "enable-search", count > 12, NULL);
    gui_name_control(choice, name);
    g_signal_connect_swapped(choice, "notify::selected", G_CALLBACK(set_scope), self);
    gtk_box_append(GTK_BOX(self->part.widget), choice);
    return choice;
}

static void add_choices(CodeBar *self)
{
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(self->part.analysis);
    GtkStringList *labels = gtk_string_list_new((const char *[]){_("All Threads"), NULL});
    g_autoptr(GArray) ranked = hl_snapshot_rank_tasks(snapshot, HL_STEP_THREADS);
    for (guint i = 0; i < ranked->len && g_array_index(ranked, HlRankedTask, i).unfiltered > 0;
         i++) {
        HlStep step = {sizeof step, HL_STEP_THREADS, .n_ids = 1,
                       .ids = &g_array_index(ranked, HlRankedTask, i).id};
        g_autofree char *name = hl_step_describe(&step, hl_snapshot_get_profile(snapshot));
        gtk_string_list_take(labels, gui_clip_text(name, NAME_CHARS));
        g_array_append_val(self->thread_ids, *step.ids);
    }
    self->callers = add_choice(
        self, _("Weigh All Calls, or the Selected Call Path"),
        gtk_string_list_new((const char *[]){_("All Callers"), _("This Call Path"), NULL}));
    self->threads = add_choice(self, _("Weigh All Threads, or One"), labels);
    gtk_widget_set_visible(self->threads, self->thread_ids->len > 1);
}

/* --- Following the analysis --- */

static void refresh(void *data, HlChanges changes)
{
    CodeBar *self = data;
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(self->part.analysis);
    HlFunctionId function = hl_analysis_get_selected_function(self->part.analysis);
    const HlSpot *spot = hl_analysis_get_selected_spot(self->part.analysis);
    Kept *kept = find_kept(self, function);
    if (kept && spot) {
        kept_clear(kept);
        kept->spot = *spot;
        kept->spot.file = g_strdup(spot->file);
    }
    if (!(changes & HL_CHANGE_SELECTION))
        return;
    show_tabs(self);
    const char *module =
        function == HL_NONE ? NULL : hl_snapshot_get_module_name(snapshot, function);
    g_autofree char *facts = gui_clip_text(module ? module : "", NAME_CHARS);
    gtk_label_set_text(GTK_LABEL(self->facts), facts);
    gtk_widget_set_sensitive(self->callers,
                             hl_analysis_get_selected_node(self->part.analysis) != HL_NONE);
}

/* With nothing selected, the code starts at the function that runs most. */
static void on_shown(CodeBar *self)
{
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(self->part.analysis);
    if (hl_analysis_get_selected_function(self->part.analysis) != HL_NONE)
        return;
    HlFunctionId hottest = HL_NONE;
    int64_t most = 0;
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(hl_snapshot_get_symbols(snapshot));
         id++) {
        hottest = hl_snapshot_get_function_self(snapshot, id) > most ? id : hottest;
        most = MAX(most, hl_snapshot_get_function_self(snapshot, id));
    }
    hl_analysis_select_function(self->part.analysis, hottest);
}

static void follow_layout(GtkWidget *bar, GParamSpec *property, GAction *layout)
{
    g_autoptr(GVariant) id = g_action_get_state(layout);
    gtk_widget_set_visible(bar, g_str_equal(g_variant_get_string(id, NULL), "code"));
    if (gtk_widget_get_visible(bar))
        on_shown(gui_part_get(bar));
}

/* --- Requests --- */

static void on_located(GtkWidget *bar, const char *path)
{
    CodeBar *self = gui_part_get(bar);
    hl_document_locate(self->document, self->locating, path);
}

static void on_request(GtkWidget *bar, HlView *view, const HlRequest *request)
{
    CodeBar *self = gui_part_get(bar);
    const HlProfile *profile =
        hl_snapshot_get_profile(hl_analysis_get_snapshot(self->part.analysis));
    if (request->kind == HL_REQUEST_SHOW_CODE || request->kind == HL_REQUEST_SHOW_CODE_APART) {
        gtk_widget_activate_action(bar, "trace.show-code", "b",
                                   request->kind == HL_REQUEST_SHOW_CODE_APART);
    } else if (request->kind == HL_REQUEST_COPY && request->text) {
        g_autofree char *text = g_utf8_make_valid(request->text, -1);
        gdk_clipboard_set_text(gtk_widget_get_clipboard(bar), text);
    } else if (request->kind == HL_REQUEST_LOCATE_BINARY &&
               request->module < hl_profile_count_modules(profile)) {
        self->locating = request->module;
        gui_choose_path(bar, _("Locate Binary or Debug File"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL,
                        on_located);
    }
}

/* --- Life --- */

static void clear(void *data)
{
    CodeBar *self = data;
    g_object_unref(self->document);
    g_array_unref(self->kept);
    g_array_unref(self->thread_ids);
}

GtkWidget *gui_code_bar_new(HlAnalysis *analysis, HlDocument *document, GActionMap *actions)
{
    static const GActionEntry entries[] = {{"show-code", show_code, "b"},
                                           {"show-function", show_function, "u"},
                                           {"close-function", close_function, "u"}};
    GtkWidget *bar = gui_add_box(NULL, GTK_ORIENTATION_HORIZONTAL, 4, "filter-bar view-controls");
    CodeBar *self = gui_part_attach(bar, sizeof *self, analysis, refresh);
    self->part.clear = clear;
    self->document = g_object_ref(document);
    self->kept = g_array_new(FALSE, FALSE, sizeof(Kept));
    g_array_set_clear_func(self->kept, kept_clear);
    self->thread_ids = g_array_new(FALSE, FALSE, sizeof(HlThreadId));
    g_action_map_add_action_entries(actions, entries, G_N_ELEMENTS(entries), self);

    gui_add_icon_button(bar, "go-previous-symbolic", _("Back"), "trace.back");
    gui_add_icon_button(bar, "go-next-symbolic", _("Forward"), "trace.forward");
    self->tabs = gui_add_box(NULL, GTK_ORIENTATION_HORIZONTAL, 4, NULL);
    gtk_box_append(GTK_BOX(bar),
                   g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->tabs, "hscrollbar-policy",
                                GTK_POLICY_EXTERNAL, "vscrollbar-policy", GTK_POLICY_NEVER,
                                "propagate-natural-width", TRUE, NULL));
    self->facts = gui_add_label(bar, "", "secondary");
    g_object_set(self->facts, "hexpand", TRUE, "margin-start", 6, "ellipsize", PANGO_ELLIPSIZE_END,
                 NULL);
    add_choices(self);
    gtk_widget_set_visible(bar, FALSE);
    g_signal_connect_object(g_action_map_lookup_action(actions, "layout"), "notify::state",
                            G_CALLBACK(follow_layout), bar, G_CONNECT_SWAPPED);
    g_signal_connect_object(analysis, "request", G_CALLBACK(on_request), bar, G_CONNECT_SWAPPED);
    return bar;
}
