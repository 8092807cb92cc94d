/* See task-page.h. */
#include "filter/task-page.h"

#include "widgets/widgets.h"

#include <glib/gi18n.h>
#include <hotloupe/format.h>

enum {
    MOST_CHARS = 300
};

struct _GuiTaskPage {
    GuiTraceBox parent;
    GuiStepEdit *edit;
    HlStepKind kind;
    GArray *tasks;     /* HlRankedTask */
    bool *checked;     /* by id */
    GListModel *shown; /* what the search leaves; each item's "task" is in `tasks` */
    GtkWidget *search;
    GtkWidget *list;
    GtkWidget *hide_button;
    GtkWidget *show_button;
    GtkWidget *buttons;
};

G_DEFINE_FINAL_TYPE(GuiTaskPage, gui_task_page, GUI_TYPE_TRACE_BOX)

static const HlRankedTask *get_task(void *item)
{
    return g_object_get_data(item, "task");
}

/* The ticked ones or, with none ticked, all that a search has found. */
static GArray *list_chosen(const GuiTaskPage *self)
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

static void update_buttons(GuiTaskPage *self)
{
    g_autoptr(GArray) ids = list_chosen(self);
    gtk_widget_set_sensitive(self->show_button, ids->len > 0);
}

static void apply_chosen(GuiTaskPage *self, GtkWidget *cause)
{
    g_autoptr(GArray) ids = list_chosen(self);
    if (ids->len > 0)
        gui_step_edit_apply(self->edit, &(HlStep){.size = sizeof(HlStep),
                                                  .kind = self->kind,
                                                  .hides = cause == self->hide_button,
                                                  .n_ids = ids->len,
                                                  .ids = (const void *)ids->data});
}

static void on_toggled(GtkCheckButton *check, GuiTaskPage *self)
{
    const HlRankedTask *task = get_task(check);
    if (task) {
        self->checked[task->id] = gtk_check_button_get_active(check);
        update_buttons(self);
    }
}

/* An item's string is its name, a line feed, and its details. */
static void bind_row(GuiTaskPage *self, GtkListItem *row)
{
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(self->parent.analysis);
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

static void unbind_row(GuiTaskPage *self, GtkListItem *row)
{
    g_object_set_data(gtk_list_item_get_item(row), "check", NULL);
}

static void on_row_activated(GuiTaskPage *self, guint position)
{
    g_autoptr(GObject) item = g_list_model_get_item(self->shown, position);
    GtkCheckButton *check = g_object_get_data(item, "check");
    if (self->edit->is_quick)
        gui_step_edit_apply(self->edit, &(HlStep){.size = sizeof(HlStep),
                                                  .kind = self->kind,
                                                  .n_ids = 1,
                                                  .ids = &get_task(item)->id});
    else if (check)
        gtk_check_button_set_active(check, !gtk_check_button_get_active(check));
}

/* In the quick picker, Return with nothing typed or ticked takes the heaviest. */
static void on_search_activated(GuiTaskPage *self)
{
    g_autoptr(GArray) ids = list_chosen(self);
    if (ids->len == 0 && self->edit->is_quick && g_list_model_get_n_items(self->shown) > 0)
        on_row_activated(self, 0);
    else
        apply_chosen(self, NULL);
}

/* GTK's own order of focus passes over a list that has never had it. */
static gboolean on_search_key(GuiTaskPage *self, guint key)
{
    GtkWidget *first = gtk_widget_get_first_child(self->list);
    return (key == GDK_KEY_Down || key == GDK_KEY_Tab) && first && gtk_widget_grab_focus(first);
}

static void on_search_stopped(GuiTaskPage *self)
{
    gtk_popover_popdown(self->edit->popover);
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

static GListModel *list_tasks(GuiTaskPage *self)
{
    const HlProfile *profile =
        hl_snapshot_get_profile(hl_analysis_get_snapshot(self->parent.analysis));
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

static void gui_task_page_finalize(GObject *object)
{
    GuiTaskPage *self = GUI_TASK_PAGE(object);
    g_array_unref(self->tasks);
    g_free(self->checked);
    G_OBJECT_CLASS(gui_task_page_parent_class)->finalize(object);
}

static void gui_task_page_class_init(GuiTaskPageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = gui_task_page_finalize;
    gtk_widget_class_set_template_from_resource(widget_class, GUI_RESOURCES "filter/task-page.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiTaskPage, search);
    gtk_widget_class_bind_template_child(widget_class, GuiTaskPage, list);
    gtk_widget_class_bind_template_child(widget_class, GuiTaskPage, buttons);
    gtk_widget_class_bind_template_child(widget_class, GuiTaskPage, hide_button);
    gtk_widget_class_bind_template_child(widget_class, GuiTaskPage, show_button);
    gtk_widget_class_bind_template_callback(widget_class, on_search_activated);
    gtk_widget_class_bind_template_callback(widget_class, update_buttons);
    gtk_widget_class_bind_template_callback(widget_class, on_search_stopped);
    gtk_widget_class_bind_template_callback(widget_class, on_search_key);
    gtk_widget_class_bind_template_callback(widget_class, on_row_activated);
    gtk_widget_class_bind_template_callback(widget_class, bind_row);
    gtk_widget_class_bind_template_callback(widget_class, unbind_row);
    gtk_widget_class_bind_template_callback(widget_class, apply_chosen);
}

static void gui_task_page_init(GuiTaskPage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

GtkWidget *gui_task_page_new(GuiStepEdit *edit, HlStepKind kind)
{
    GuiTaskPage *self = g_object_new(GUI_TYPE_TASK_PAGE, "analysis", edit->analysis, NULL);
    self->edit = edit;
    self->kind = kind;
    self->tasks = hl_snapshot_rank_tasks(hl_analysis_get_snapshot(edit->analysis), kind);
    self->checked = g_new0(bool, self->tasks->len + 1);
    for (uint32_t i = 0; edit->step && i < edit->step->n_ids; i++)
        self->checked[MIN(edit->step->ids[i], self->tasks->len)] = true;
    self->shown = list_tasks(self);
    g_autoptr(GtkNoSelection) rows = gtk_no_selection_new(self->shown);
    gtk_list_view_set_model(GTK_LIST_VIEW(self->list), GTK_SELECTION_MODEL(rows));
    gtk_widget_add_css_class(edit->step && edit->step->hides ? self->hide_button
                                                             : self->show_button,
                             "suggested-action");
    update_buttons(self);
    gui_step_edit_add_button(edit, self->buttons);
    return GTK_WIDGET(self);
}
