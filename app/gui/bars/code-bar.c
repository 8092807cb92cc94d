/* See code-bar.h. */
#include "bars/code-bar.h"

#include "widgets/chooser.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>
#include <hotloupe-host/view.h>
#include <hotloupe/format.h>
#include <hotloupe/own-lines.h>

enum {
    NAME_CHARS = 40,
    MOST_OPEN = 24,
    SEARCHABLE_THREADS = 12,
};

/* A function that stays open. The selected one has a tab too, until another is selected. */
typedef struct {
    HlFunctionId function;
    char *name;  /* by which it is found again when the analysis advances */
    HlSpot spot; /* where it was left; its file is owned */
} OpenFunction;

struct _GuiCodeBar {
    GuiTraceBox parent;
    GArray *open;
    HlModuleId locating;
    GtkWidget *tabs;
    char *tabs_key; /* what they show */
    GtkWidget *facts;
    GtkWidget *callers;
    GtkWidget *threads;
    GtkStringList *thread_names;
    GArray *thread_ids; /* for the choices of `threads` after the first */
};

G_DEFINE_FINAL_TYPE(GuiCodeBar, gui_code_bar, GUI_TYPE_TRACE_BOX)

static OpenFunction *find_open(const GuiCodeBar *self, HlFunctionId function)
{
    for (guint i = 0; i < self->open->len; i++) {
        if (g_array_index(self->open, OpenFunction, i).function == function)
            return &g_array_index(self->open, OpenFunction, i);
    }
    return NULL;
}

static void open_function_clear(void *data)
{
    g_free((char *)((OpenFunction *)data)->spot.file);
    g_free(((OpenFunction *)data)->name);
}

static char *dup_full_name(const HlSnapshot *snapshot, HlFunctionId id)
{
    const HlFunction *function = hl_snapshot_get_function(snapshot, id);
    return g_strjoin("!", function->module_name ? function->module_name : "", function->unique_name,
                     NULL);
}

static HlFunctionId find_function(const HlSnapshot *snapshot, HlFunctionId first, const char *name)
{
    for (HlFunctionId id = first;
         id < hl_symbols_count_functions(hl_snapshot_get_symbols(snapshot)); id++) {
        g_autofree char *each = dup_full_name(snapshot, id);
        if (g_str_equal(each, name))
            return id;
    }
    return HL_NONE;
}

static void find_open_again(GuiCodeBar *self)
{
    uint32_t n_lasting = hl_analysis_count_lasting_functions(self->parent.analysis);
    for (guint i = self->open->len; i-- > 0;) {
        OpenFunction *open = &g_array_index(self->open, OpenFunction, i);
        if (open->function >= n_lasting)
            open->function = find_function(hl_analysis_get_snapshot(self->parent.analysis),
                                           n_lasting, open->name);
        if (open->function == HL_NONE)
            g_array_remove_index(self->open, i);
    }
}

/* --- Tabs --- */

static void show_function(GSimpleAction *action, GVariant *parameter, void *data)
{
    GuiCodeBar *self = data;
    guint index = g_variant_get_uint32(parameter);
    if (index >= self->open->len)
        return;
    const OpenFunction *open = &g_array_index(self->open, OpenFunction, index);
    hl_analysis_select_function(self->parent.analysis, open->function);
    hl_analysis_select_spot(self->parent.analysis,
                            hl_spots_touch(&open->spot, &open->spot) ? &open->spot : NULL);
    gtk_widget_activate_action(GTK_WIDGET(self), "trace.layout", "s", "code");
}

static void close_function(GSimpleAction *action, GVariant *parameter, void *data)
{
    GuiCodeBar *self = data;
    if (g_variant_get_uint32(parameter) < self->open->len)
        g_array_remove_index(self->open, g_variant_get_uint32(parameter));
    gui_trace_box_queue_refresh(self, HL_CHANGE_SELECTION);
}

/* The parameter says whether the function is to stay open. */
static void show_code(GSimpleAction *action, GVariant *keeps, void *data)
{
    GuiCodeBar *self = data;
    OpenFunction open = {hl_analysis_get_selected_function(self->parent.analysis)};
    if (g_variant_get_boolean(keeps) && open.function != HL_NONE &&
        !find_open(self, open.function)) {
        if (self->open->len == MOST_OPEN)
            g_array_remove_index(self->open, 0);
        open.name = dup_full_name(hl_analysis_get_snapshot(self->parent.analysis), open.function);
        g_array_append_val(self->open, open);
        gui_trace_box_queue_refresh(self, HL_CHANGE_SELECTION);
    }
    gtk_widget_activate_action(GTK_WIDGET(self), "trace.layout", "s", "code");
}

static void add_tab(GuiCodeBar *self, HlFunctionId function, guint index)
{
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(self->parent.analysis);
    const char *shortened = hl_snapshot_get_function(snapshot, function)->label;
    g_autofree char *name = gui_clip_text(shortened, NAME_CHARS);
    bool is_front = function == hl_analysis_get_selected_function(self->parent.analysis);
    GtkWidget *tab = gui_add_box(self->tabs, GTK_ORIENTATION_HORIZONTAL, 0,
                                 is_front ? "function-tab front" : "function-tab");
    gtk_widget_set_valign(tab, GTK_ALIGN_CENTER);
    gtk_box_append(GTK_BOX(tab), g_object_new(GTK_TYPE_BUTTON, "label", name, "has-frame", FALSE,
                                              "focus-on-click", FALSE, "action-target",
                                              g_variant_new_uint32(index), "action-name",
                                              "trace.show-function", NULL));
    g_autofree char *close = g_strdup_printf("trace.close-function(uint32 %u)", index);
    if (index < self->open->len)
        gui_add_icon_button(tab, "window-close-symbolic", _("Close This Function"), close);
    else
        gui_add_icon_button(tab, "view-pin-symbolic", _("Keep This Function Open"),
                            "trace.show-code(true)");
}

static char *make_tabs_key(const GuiCodeBar *self)
{
    HlFunctionId selected = hl_analysis_get_selected_function(self->parent.analysis);
    g_autofree char *front =
        selected == HL_NONE
            ? NULL
            : dup_full_name(hl_analysis_get_snapshot(self->parent.analysis), selected);
    GString *key = g_string_new(front);
    for (guint i = 0; i < self->open->len; i++)
        g_string_append_printf(key, "\n%s", g_array_index(self->open, OpenFunction, i).name);
    return g_string_free(key, FALSE);
}

/* Tabs that would be the same stay, and so keep the focus. */
static void show_tabs(GuiCodeBar *self)
{
    g_autofree char *before = self->tabs_key;
    self->tabs_key = make_tabs_key(self);
    if (g_strcmp0(before, self->tabs_key) == 0)
        return;
    if (gtk_widget_get_focus_child(self->tabs))
        gtk_widget_activate_action(GTK_WIDGET(self), "trace.next-pane", "i", 0);
    gui_empty_box(self->tabs);
    for (guint i = 0; i < self->open->len; i++)
        add_tab(self, g_array_index(self->open, OpenFunction, i).function, i);
    HlFunctionId selected = hl_analysis_get_selected_function(self->parent.analysis);
    if (selected != HL_NONE && !find_open(self, selected))
        add_tab(self, selected, self->open->len);
}

/* --- The scope --- */

static void set_scope(GuiCodeBar *self)
{
    if (!self->parent.analysis) /* the template is being built */
        return;
    guint thread = gtk_drop_down_get_selected(GTK_DROP_DOWN(self->threads)) - 1;
    hl_analysis_set_code_scope(
        self->parent.analysis,
        (HlCodeScope){gtk_drop_down_get_selected(GTK_DROP_DOWN(self->callers)) == 1,
                      thread < self->thread_ids->len
                          ? g_array_index(self->thread_ids, HlThreadId, thread)
                          : HL_NONE});
}

static bool lists_thread(const GuiCodeBar *self, HlThreadId id)
{
    for (guint i = 0; i < self->thread_ids->len; i++) {
        if (g_array_index(self->thread_ids, HlThreadId, i) == id)
            return true;
    }
    return false;
}

/* Those that a recording adds come last. */
static void list_threads(GuiCodeBar *self)
{
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(self->parent.analysis);
    bool is_first = self->thread_ids->len == 0;
    g_autoptr(GArray) ranked = hl_snapshot_rank_tasks(snapshot, HL_STEP_THREADS);
    for (guint i = 0; i < ranked->len && g_array_index(ranked, HlRankedTask, i).unfiltered > 0;
         i++) {
        HlStep step = {sizeof step, HL_STEP_THREADS, .n_ids = 1,
                       .ids = &g_array_index(ranked, HlRankedTask, i).id};
        if (!is_first && lists_thread(self, *step.ids))
            continue;
        g_autofree char *name = hl_step_describe(&step, hl_snapshot_get_profile(snapshot));
        gtk_string_list_take(self->thread_names, gui_clip_text(name, NAME_CHARS));
        g_array_append_val(self->thread_ids, *step.ids);
    }
    g_object_set(self->threads, "visible", self->thread_ids->len > 1, "enable-search",
                 self->thread_ids->len >= SEARCHABLE_THREADS, NULL);
}

/* --- Following the analysis --- */

static void refresh(GuiTraceBox *box, HlChanges changes)
{
    GuiCodeBar *self = GUI_CODE_BAR(box);
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(self->parent.analysis);
    HlFunctionId function = hl_analysis_get_selected_function(self->parent.analysis);
    const HlSpot *spot = hl_analysis_get_selected_spot(self->parent.analysis);
    OpenFunction *open = find_open(self, function);
    if (open && spot) {
        g_free((char *)open->spot.file);
        open->spot = *spot;
        open->spot.file = g_strdup(spot->file);
    }
    if (!(changes & HL_CHANGE_SELECTION))
        return;
    show_tabs(self);
    const char *module =
        function == HL_NONE ? NULL : hl_snapshot_get_module_name(snapshot, function);
    g_autofree char *facts = gui_clip_text(module ? module : "", NAME_CHARS);
    gtk_label_set_text(GTK_LABEL(self->facts), facts);
    gtk_widget_set_sensitive(self->callers,
                             hl_analysis_get_selected_node(self->parent.analysis) != HL_NONE);
}

/* With nothing selected, the code starts at the user's hottest line. Without one, it starts at the
 * function that weighs most. */
static void on_shown(GuiCodeBar *self)
{
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(self->parent.analysis);
    if (hl_analysis_get_selected_function(self->parent.analysis) != HL_NONE)
        return;
    bool has_run = !hl_profile_is_program(hl_snapshot_get_profile(snapshot));
    g_autoptr(GPtrArray) lines = has_run ? hl_snapshot_list_own_lines(snapshot) : NULL;
    for (guint i = 0; lines && i < lines->len; i++) {
        const HlOwnLine *line = lines->pdata[i];
        if (line->function == HL_NONE)
            continue;
        hl_analysis_select_function(self->parent.analysis, line->function);
        if (line->file)
            hl_analysis_select_spot(self->parent.analysis,
                                    &(HlSpot){line->file, line->line, HL_NONE});
        return;
    }
    HlFunctionId hottest = HL_NONE;
    int64_t most = 0;
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(hl_snapshot_get_symbols(snapshot));
         id++) {
        hottest = hl_snapshot_get_function_self(snapshot, id) > most ? id : hottest;
        most = MAX(most, hl_snapshot_get_function_self(snapshot, id));
    }
    hl_analysis_select_function(self->parent.analysis, hottest);
}

static void follow_layout(GtkWidget *bar, GParamSpec *property, GAction *layout)
{
    g_autoptr(GVariant) id = g_action_get_state(layout);
    gtk_widget_set_visible(bar, g_str_equal(g_variant_get_string(id, NULL), "code"));
    if (gtk_widget_get_visible(bar) && GUI_TRACE_BOX(bar)->analysis)
        on_shown(GUI_CODE_BAR(bar));
}

/* --- Requests --- */

static void on_located(GtkWidget *bar, const char *path)
{
    GuiCodeBar *self = GUI_CODE_BAR(bar);
    hl_document_locate(self->parent.document, self->locating, path);
}

static void on_request(GtkWidget *bar, HlView *view, const HlRequest *request)
{
    GuiCodeBar *self = GUI_CODE_BAR(bar);
    const HlProfile *profile =
        hl_snapshot_get_profile(hl_analysis_get_snapshot(self->parent.analysis));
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

static void gui_code_bar_finalize(GObject *object)
{
    GuiCodeBar *self = GUI_CODE_BAR(object);
    g_array_unref(self->open);
    g_array_unref(self->thread_ids);
    g_free(self->tabs_key);
    G_OBJECT_CLASS(gui_code_bar_parent_class)->finalize(object);
}

static void set_up(GuiTraceBox *box)
{
    GuiCodeBar *self = GUI_CODE_BAR(box);
    list_threads(self);
    g_signal_connect_object(box->document, "advanced", G_CALLBACK(list_threads), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(box->document, "advanced", G_CALLBACK(find_open_again), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(box->analysis, "request", G_CALLBACK(on_request), self,
                            G_CONNECT_SWAPPED);
    if (gtk_widget_get_visible(GTK_WIDGET(self)))
        on_shown(self);
}

static void gui_code_bar_class_init(GuiCodeBarClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = gui_code_bar_finalize;
    GUI_TRACE_BOX_CLASS(class)->refresh = refresh;
    GUI_TRACE_BOX_CLASS(class)->set_up = set_up;
    gtk_widget_class_set_template_from_resource(widget_class, GUI_RESOURCES "bars/code-bar.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiCodeBar, tabs);
    gtk_widget_class_bind_template_child(widget_class, GuiCodeBar, facts);
    gtk_widget_class_bind_template_child(widget_class, GuiCodeBar, callers);
    gtk_widget_class_bind_template_child(widget_class, GuiCodeBar, threads);
    gtk_widget_class_bind_template_child(widget_class, GuiCodeBar, thread_names);
    gtk_widget_class_bind_template_callback(widget_class, set_scope);
}

static void gui_code_bar_init(GuiCodeBar *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->open = g_array_new(FALSE, FALSE, sizeof(OpenFunction));
    g_array_set_clear_func(self->open, open_function_clear);
    self->thread_ids = g_array_new(FALSE, FALSE, sizeof(HlThreadId));
}

void gui_code_bar_add_actions(GuiCodeBar *self, GActionMap *actions)
{
    static const GActionEntry entries[] = {{"show-code", show_code, "b"},
                                           {"show-function", show_function, "u"},
                                           {"close-function", close_function, "u"}};
    g_action_map_add_action_entries(actions, entries, G_N_ELEMENTS(entries), self);
    g_signal_connect_object(g_action_map_lookup_action(actions, "layout"), "notify::state",
                            G_CALLBACK(follow_layout), self, G_CONNECT_SWAPPED);
}
