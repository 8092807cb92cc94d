/* The popover that adds or edits a filter step: a pattern, a picker of processes or threads,
 * heaviest first, or the two ends of a time range. */
#include "step-editor.h"

enum {
    LIST_WIDTH = 440,
    LIST_HEIGHT = 320,
    MOST_CHARS = 300,
};

void gui_editor_apply(GuiEditor *self, const HlStep *step)
{
    gtk_popover_popdown(GTK_POPOVER(self->part.widget));
    if (!self->step) {
        hl_analysis_add_step(self->part.analysis, step);
        return;
    }
    g_autoptr(GPtrArray) filter = hl_filter_replace(self->filter, self->index, step);
    hl_analysis_set_filter(self->part.analysis, filter);
}

static void switch_step(GuiEditor *self)
{
    HlStep step = *self->step;
    step.disabled = !step.disabled;
    gui_editor_apply(self, &step);
}

static void remove_step(GuiEditor *self)
{
    gui_editor_apply(self, NULL);
}

GtkWidget *gui_editor_add_button_row(GuiEditor *self, GtkWidget *page)
{
    GtkWidget *row = gui_add_box(page, GTK_ORIENTATION_HORIZONTAL, 6, NULL);
    if (self->step && self->is_quick)
        gui_add_button(row, _("Show _All"), G_CALLBACK(remove_step), self);
    else if (self->step)
        gui_add_button(row, self->step->disabled ? _("S_witch On") : _("S_witch Off"),
                       G_CALLBACK(switch_step), self);
    gtk_widget_set_hexpand(gui_add_label(row, "", NULL), TRUE);
    return row;
}

/* --- Processes and threads --- */

typedef struct {
    GuiPart part;
    GuiEditor *editor;
    HlStepKind kind;
    GArray *tasks;     /* HlRankedTask */
    bool *checked;     /* by id */
    GListModel *shown; /* what the search leaves; each item's "task" is in `tasks` */
    GtkWidget *search;
    GtkWidget *list;
    GtkWidget *buttons[2];
} Picker;

static const HlRankedTask *get_task(void *item)
{
    return g_object_get_data(item, "task");
}

/* The ticked ones or, with none ticked, all that a search has found. */
static GArray *list_chosen(const Picker *self)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t id = 0; id < self->tasks->len; id++) {
        if (self->checked[id])
            g_array_append_val(ids, id);
    }
    bool by_search = ids->len == 0 && *gtk_editable_get_text(GTK_EDITABLE(self->search));
    for (guint i = 0; by_search && i < g_list_model_get_n_items(self->shown); i++) {
        g_autoptr(GObject) item = g_list_model_get_item(self->shown, i);
        g_array_append_val(ids, get_task(item)->id);
    }
    return ids;
}

static void update_buttons(Picker *self)
{
    g_autoptr(GArray) ids = list_chosen(self);
    for (size_t i = 0; i < G_N_ELEMENTS(self->buttons); i++)
        gtk_widget_set_sensitive(self->buttons[i], ids->len > 0);
}

static void apply_chosen(Picker *self, GtkWidget *cause)
{
    g_autoptr(GArray) ids = list_chosen(self);
    if (ids->len > 0)
        gui_editor_apply(self->editor, &(HlStep){.size = sizeof(HlStep),
                                                 .kind = self->kind,
                                                 .hides = cause == self->buttons[0],
                                                 .n_ids = ids->len,
                                                 .ids = (const void *)ids->data});
}

static void on_toggled(GtkCheckButton *check, Picker *self)
{
    const HlRankedTask *task = get_task(check);
    if (task) {
        self->checked[task->id] = gtk_check_button_get_active(check);
        update_buttons(self);
    }
}

/* An item's string is its name, a line feed, and its details. */
static void bind_row(Picker *self, GtkListItem *row)
{
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(self->part.analysis);
    GtkStringObject *item = gtk_list_item_get_item(row);
    const HlRankedTask *task = get_task(item);
    g_auto(GStrv) lines = g_strsplit(gtk_string_object_get_string(item), "\n", 2);

    GtkWidget *content = gui_add_box(NULL, GTK_ORIENTATION_HORIZONTAL, 12, NULL);
    GtkWidget *words = gui_add_box(content, GTK_ORIENTATION_VERTICAL, 0, NULL);
    g_object_set(words, "hexpand", TRUE, NULL);
    for (int i = 0; i < 2; i++)
        g_object_set(gui_add_label(words, lines[i], i ? "caption secondary" : NULL), "ellipsize",
                     PANGO_ELLIPSIZE_END, "max-width-chars", 1, NULL);
    g_autofree char *markers = g_strdup_printf(ngettext("%s marker", "%s markers", task->n_markers),
                                               hl_format_count(task->n_markers).text);
    gui_add_label(content,
                  task->unfiltered == 0
                      ? markers
                      : hl_format_weight(hl_snapshot_get_unit(snapshot), task->unfiltered).text,
                  "numeric");
    if (task->unfiltered > 0)
        g_object_set(gui_add_label(content,
                                   hl_format_share(task->unfiltered,
                                                   hl_snapshot_get_weight_before_step(snapshot, 0))
                                       .text,
                                   "numeric secondary"),
                     "width-chars", 6, "xalign", 1.0, NULL);

    GtkWidget *check = g_object_new(GTK_TYPE_CHECK_BUTTON, "valign", GTK_ALIGN_CENTER, "active",
                                    self->checked[task->id], "focusable", FALSE, NULL);
    g_object_set_data(G_OBJECT(check), "task", (void *)task);
    g_object_set_data(G_OBJECT(item), "check", check);
    g_signal_connect(check, "toggled", G_CALLBACK(on_toggled), self);
    gtk_box_prepend(GTK_BOX(content), check);
    gtk_list_item_set_child(row, content);
}

static void unbind_row(Picker *self, GtkListItem *row)
{
    g_object_set_data(gtk_list_item_get_item(row), "check", NULL);
}

static void on_row_activated(Picker *self, guint position)
{
    g_autoptr(GObject) item = g_list_model_get_item(self->shown, position);
    GtkCheckButton *check = g_object_get_data(item, "check");
    if (self->editor->is_quick)
        gui_editor_apply(self->editor, &(HlStep){.size = sizeof(HlStep),
                                                 .kind = self->kind,
                                                 .n_ids = 1,
                                                 .ids = &get_task(item)->id});
    else if (check)
        gtk_check_button_set_active(check, !gtk_check_button_get_active(check));
}

/* In the quick picker, Return with nothing typed or ticked takes the heaviest. */
static void on_search_activated(Picker *self)
{
    g_autoptr(GArray) ids = list_chosen(self);
    if (ids->len == 0 && self->editor->is_quick && g_list_model_get_n_items(self->shown) > 0)
        on_row_activated(self, 0);
    else
        apply_chosen(self, NULL);
}

/* GTK's own order of focus passes over a list that has never had it. */
static gboolean on_search_key(Picker *self, guint key)
{
    GtkWidget *first = gtk_widget_get_first_child(self->list);
    return (key == GDK_KEY_Down || key == GDK_KEY_Tab) && first && gtk_widget_grab_focus(first);
}

static char *describe_task(const HlProfile *profile, HlStepKind kind, uint32_t id)
{
    const HlThread *thread = kind == HL_STEP_THREADS ? hl_profile_get_thread(profile, id) : NULL;
    const HlProcess *process = hl_profile_get_process(profile, thread ? thread->process : id);
    const char *more = thread ? hl_process_get_label(process) : process->command_line;
    g_autofree char *name = gui_clip_text(
        thread ? hl_thread_get_label(thread) : hl_process_get_label(process), MOST_CHARS);
    g_autofree char *detail = gui_clip_text(more ? more : "", MOST_CHARS);
    return g_strdup_printf("%s\n%" G_GINT64_FORMAT "%s%s", name,
                           thread ? thread->tid : process->pid, *detail ? " · " : "", detail);
}

static GListModel *list_tasks(Picker *self)
{
    const HlProfile *profile =
        hl_snapshot_get_profile(hl_analysis_get_snapshot(self->part.analysis));
    GListStore *store = g_list_store_new(GTK_TYPE_STRING_OBJECT);
    for (guint i = 0; i < self->tasks->len; i++) {
        HlRankedTask *task = &g_array_index(self->tasks, HlRankedTask, i);
        if (task->unfiltered == 0 && task->n_markers == 0 && !self->checked[task->id])
            continue;
        g_autofree char *text = describe_task(profile, self->kind, task->id);
        g_autoptr(GtkStringObject) item = gtk_string_object_new(text);
        g_object_set_data(G_OBJECT(item), "task", task);
        g_list_store_append(store, item);
    }
    return gui_searched_model_new(G_LIST_MODEL(store), self->search);
}

static void picker_clear(void *data)
{
    Picker *self = data;
    g_array_unref(self->tasks);
    g_free(self->checked);
}

static GtkWidget *picker_new(GuiEditor *editor, HlStepKind kind)
{
    GtkWidget *page = gui_add_box(NULL, GTK_ORIENTATION_VERTICAL, 8, NULL);
    Picker *self = gui_part_attach(page, sizeof *self, editor->part.analysis, NULL);
    self->part.clear = picker_clear;
    self->editor = editor;
    self->kind = kind;
    self->tasks = hl_snapshot_rank_tasks(hl_analysis_get_snapshot(self->part.analysis), kind);
    self->checked = g_new0(bool, self->tasks->len + 1);
    for (uint32_t i = 0; editor->step && i < editor->step->n_ids; i++)
        self->checked[MIN(editor->step->ids[i], self->tasks->len)] = true;

    self->search =
        g_object_new(GTK_TYPE_SEARCH_ENTRY, "placeholder-text", _("Search by name or id"), NULL);
    gtk_box_append(GTK_BOX(page), self->search);
    self->shown = list_tasks(self);
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_signal_connect_swapped(factory, "bind", G_CALLBACK(bind_row), self);
    g_signal_connect_swapped(factory, "unbind", G_CALLBACK(unbind_row), self);
    GtkWidget *list = self->list =
        gtk_list_view_new(GTK_SELECTION_MODEL(gtk_no_selection_new(self->shown)), factory);
    gtk_widget_add_css_class(list, "task-list");
    gtk_list_view_set_single_click_activate(GTK_LIST_VIEW(list), TRUE);
    gtk_box_append(GTK_BOX(page),
                   g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", list, "hscrollbar-policy",
                                GTK_POLICY_NEVER, "width-request", LIST_WIDTH, "height-request",
                                LIST_HEIGHT, NULL));

    GtkWidget *row = gui_editor_add_button_row(editor, page);
    self->buttons[0] = gui_add_button(row, _("_Hide"), G_CALLBACK(apply_chosen), self);
    self->buttons[1] = gui_add_button(row, _("_Show Only"), G_CALLBACK(apply_chosen), self);
    gtk_widget_add_css_class(self->buttons[!(editor->step && editor->step->hides)],
                             "suggested-action");
    g_signal_connect_swapped(list, "activate", G_CALLBACK(on_row_activated), self);
    g_signal_connect_swapped(self->search, "activate", G_CALLBACK(on_search_activated), self);
    g_signal_connect_swapped(self->search, "notify::text", G_CALLBACK(update_buttons), self);
    g_signal_connect_swapped(self->search, "stop-search", G_CALLBACK(gtk_popover_popdown),
                             editor->part.widget);
    GtkEventController *keys = gtk_event_controller_key_new();
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_search_key), self);
    gtk_widget_add_controller(self->search, keys);
    update_buttons(self);
    return page;
}

/* --- Time --- */

typedef struct {
    GuiPart part;
    GuiEditor *editor;
    GtkWidget *entries[2];
    GtkWidget *hint;
} TimePage;

static void apply_times(TimePage *self)
{
    HlStep step = {.size = sizeof step, .kind = HL_STEP_TIME};
    int64_t *ends[] = {&step.range.start_ns, &step.range.end_ns};
    const char *fault = NULL;
    for (int i = 0; i < 2; i++) {
        g_autofree char *text =
            g_strdelimit(g_strdup(gtk_editable_get_text(GTK_EDITABLE(self->entries[i]))), ",", '.');
        if (!hl_parse_time(g_strstrip(text), ends[i]))
            fault = _("Give each time with its unit, such as 1.5s or 200ms.");
    }
    if (!fault && step.range.start_ns >= step.range.end_ns)
        fault = _("The start must come before the end.");
    if (fault)
        g_object_set(self->hint, "label", fault, "css-classes",
                     (const char *[]){"caption", "error", NULL}, NULL);
    else
        gui_editor_apply(self->editor, &step);
}

static GtkWidget *time_page_new(GuiEditor *editor)
{
    HlAnalysis *analysis = editor->part.analysis;
    GtkWidget *page = gui_add_box(NULL, GTK_ORIENTATION_VERTICAL, 8, NULL);
    TimePage *self = gui_part_attach(page, sizeof *self, analysis, NULL);
    self->editor = editor;
    HlTimeRange range =
        editor->step ? editor->step->range : hl_analysis_get_selected_range(analysis);
    if (range.start_ns >= range.end_ns)
        range = hl_analysis_get_visible_time(analysis);

    GtkWidget *row = gui_add_box(page, GTK_ORIENTATION_HORIZONTAL, 8, NULL);
    for (int i = 0; i < 2; i++) {
        char seconds[G_ASCII_DTOSTR_BUF_SIZE];
        g_ascii_formatd(seconds, sizeof seconds, "%.15g",
                        (double)(i ? range.end_ns : range.start_ns) / 1e9);
        g_autofree char *text = g_strconcat(seconds, "s", NULL);
        GtkWidget *label = gtk_label_new_with_mnemonic(i ? _("t_o") : _("_From"));
        self->entries[i] = g_object_new(GTK_TYPE_ENTRY, "text", text, "width-chars", 13,
                                        "max-width-chars", 13, "hexpand", TRUE, NULL);
        gtk_label_set_mnemonic_widget(GTK_LABEL(label), self->entries[i]);
        g_signal_connect_swapped(self->entries[i], "activate", G_CALLBACK(apply_times), self);
        gtk_box_append(GTK_BOX(row), label);
        gtk_box_append(GTK_BOX(row), self->entries[i]);
    }
    self->hint =
        gui_add_label(page, _("Times count from the start of the trace."), "caption secondary");
    gtk_widget_add_css_class(gui_add_button(gui_editor_add_button_row(editor, page),
                                            _("_Show Only"), G_CALLBACK(apply_times), self),
                             "suggested-action");
    return page;
}

/* --- Steps with a number, or with nothing to edit --- */

static void apply_share(GtkSpinButton *spin)
{
    gtk_spin_button_update(spin);
    gui_editor_apply(
        g_object_get_data(G_OBJECT(spin), "editor"),
        &(HlStep){sizeof(HlStep), HL_STEP_FOLD_UNDER, .number = gtk_spin_button_get_value(spin)});
}

static GtkWidget *plain_page_new(GuiEditor *editor)
{
    GtkWidget *page = gui_add_box(NULL, GTK_ORIENTATION_VERTICAL, 8, NULL);
    if (!editor->step || editor->step->kind != HL_STEP_FOLD_UNDER) {
        gui_editor_add_button_row(editor, page);
        return page;
    }
    GtkWidget *spin = gtk_spin_button_new_with_range(0, 100, 0.1);
    g_object_set(spin, "value", editor->step->number, "digits", 2, NULL);
    g_object_set_data(G_OBJECT(spin), "editor", editor);
    g_object_set(gui_add_label(page, _("Fold functions under this _percentage"), NULL),
                 "use-underline", TRUE, "mnemonic-widget", spin, NULL);
    gtk_box_append(GTK_BOX(page), spin);
    g_signal_connect_data(gtk_editable_get_delegate(GTK_EDITABLE(spin)), "activate",
                          G_CALLBACK(apply_share), spin, NULL, G_CONNECT_SWAPPED);
    gtk_widget_add_css_class(gui_add_button(gui_editor_add_button_row(editor, page), _("_Apply"),
                                            G_CALLBACK(apply_share), spin),
                             "suggested-action");
    return page;
}

/* --- The popover --- */

static GtkWidget *page_new(GuiEditor *self, HlStepKind kind)
{
    if (kind == HL_STEP_PROCESSES || kind == HL_STEP_THREADS)
        return picker_new(self, kind);
    if (kind == HL_STEP_TIME)
        return time_page_new(self);
    return hl_step_kind_has_pattern(kind) ? gui_pattern_page_new(self) : plain_page_new(self);
}

static void focus_page(GtkStack *pages)
{
    GtkWidget *page = gtk_stack_get_visible_child(pages);
    if (page && gtk_widget_get_root(page) && !gtk_widget_get_focus_child(page))
        gtk_widget_child_focus(page, GTK_DIR_TAB_FORWARD);
}

static void editor_clear(void *data)
{
    g_ptr_array_unref(((GuiEditor *)data)->filter);
}

static GuiEditor *editor_new(HlAnalysis *analysis, guint index, GtkWidget *box)
{
    GtkWidget *popover = g_object_new(GTK_TYPE_POPOVER, "child", box, NULL);
    GuiEditor *self = gui_part_attach(popover, sizeof *self, analysis, NULL);
    self->part.clear = editor_clear;
    self->index = index;
    self->filter = g_ptr_array_ref(hl_analysis_get_query(analysis)->filter);
    self->step = index < self->filter->len ? self->filter->pdata[index] : NULL;
    return self;
}

GtkWidget *gui_process_chooser_new(HlAnalysis *analysis, guint index)
{
    GtkWidget *box = gui_add_box(NULL, GTK_ORIENTATION_VERTICAL, 8, NULL);
    GuiEditor *self = editor_new(analysis, index, box);
    self->is_quick = true;
    gtk_box_append(GTK_BOX(box), picker_new(self, HL_STEP_PROCESSES));
    return self->part.widget;
}

GtkWidget *gui_step_editor_new(HlAnalysis *analysis, guint index)
{
    const HlProfile *profile = hl_snapshot_get_profile(hl_analysis_get_snapshot(analysis));
    GtkWidget *box = gui_add_box(NULL, GTK_ORIENTATION_VERTICAL, 8, NULL);
    GuiEditor *self = editor_new(analysis, index, box);
    GtkWidget *popover = self->part.widget;
    if (self->step) {
        gtk_box_append(GTK_BOX(box), page_new(self, self->step->kind));
        return popover;
    }

    GtkStack *pages = g_object_new(GTK_TYPE_STACK, "vhomogeneous", FALSE, NULL);
    gtk_stack_add_titled(pages, page_new(self, HL_STEP_INCLUDE), NULL, _("F_unctions"));
    if (hl_profile_count_processes(profile) > 1)
        gtk_stack_add_titled(pages, page_new(self, HL_STEP_PROCESSES), NULL, _("_Processes"));
    gtk_stack_add_titled(pages, page_new(self, HL_STEP_THREADS), NULL, _("_Threads"));
    if (hl_profile_get_duration(profile) > 0)
        gtk_stack_add_titled(pages, page_new(self, HL_STEP_TIME), NULL, _("Time _Range"));
    for (GtkWidget *page = gtk_widget_get_first_child(GTK_WIDGET(pages)); page;
         page = gtk_widget_get_next_sibling(page))
        gtk_stack_page_set_use_underline(gtk_stack_get_page(pages, page), TRUE);
    gtk_box_append(GTK_BOX(box), g_object_new(GTK_TYPE_STACK_SWITCHER, "stack", pages, NULL));
    gtk_box_append(GTK_BOX(box), GTK_WIDGET(pages));
    g_signal_connect_after(pages, "notify::visible-child", G_CALLBACK(focus_page), NULL);
    g_signal_connect_object(popover, "show", G_CALLBACK(focus_page), pages,
                            G_CONNECT_SWAPPED | G_CONNECT_AFTER);
    return popover;
}
