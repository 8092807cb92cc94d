/* See quality-button.h. */
#include "bars/quality-button.h"

#include "widgets/widgets.h"

#include <glib/gi18n.h>
#include <hotloupe/format.h>

enum {
    POPOVER_WIDTH = 560, /* as in the template */
    MOST_HEIGHT = 440,
    TEXT_CHARS = 30, /* only a least width: the text wraps to the popover */
    MOST_CHARS = 1000,
};

struct _GuiQualityButton {
    GuiTraceBox parent;
    GtkMenuButton *button;
    GtkWidget *icon;
    GtkWidget *badge;
    GPtrArray *notes;
    void *latest; /* the task that is listing them anew; only compared */
    GtkWidget *verdict;
    GtkWidget *soundness;
    GtkWidget *scroller;
    GtkWidget *list;
};

G_DEFINE_FINAL_TYPE(GuiQualityButton, gui_quality_button, GUI_TYPE_TRACE_BOX)

/* `shares` lines up the rows, and takes no room if none has a share. */
static GtkWidget *note_row_new(const HlNote *note, GtkSizeGroup *shares)
{
    GtkWidget *box = gui_add_box(NULL, GTK_ORIENTATION_HORIZONTAL, 14, NULL);
    g_object_set(box, "margin-top", 10, "margin-bottom", 10, "margin-start", 10, "margin-end", 12,
                 NULL);
    HlLabel share = hl_format_share((int64_t)(note->share * 1e6), 1000000);
    GtkWidget *figure =
        gui_add_label(box, note->share >= 0.0005 ? share.text : "", "heading numeric");
    gtk_label_set_xalign(GTK_LABEL(figure), 1);
    gtk_size_group_add_widget(shares, figure);

    GtkWidget *words = gui_add_box(box, GTK_ORIENTATION_VERTICAL, 3, NULL);
    gtk_widget_set_hexpand(words, TRUE);
    const char *texts[] = {note->title, note->cause, note->remedy};
    const char *classes[] = {"strong", "caption secondary", "caption"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts) && texts[i]; i++) {
        g_autofree char *text = gui_clip_text(texts[i], MOST_CHARS);
        gui_add_paragraph(words, text, classes[i], TEXT_CHARS);
    }
    return g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable", FALSE, NULL);
}

static void show_modules(GuiQualityButton *self)
{
    gtk_menu_button_popdown(self->button);
    gtk_widget_activate_action(GTK_WIDGET(self), "trace.modules", NULL);
}

static void fill_popover(GtkMenuButton *button, void *data)
{
    GuiQualityButton *self = data;
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(self->parent.analysis);
    int64_t total = hl_snapshot_get_total(snapshot);
    int64_t sound = total > 0 ? hl_snapshot_sum_sound_weight(snapshot) : 0;
    g_autofree char *verdict =
        g_strdup_printf(_("%s of what is shown has a whole stack and a named function."),
                        hl_format_share(sound, total).text);
    g_object_set(self->verdict, "label", verdict, "visible", total > 0, NULL);
    gtk_progress_bar_set_fraction(GTK_PROGRESS_BAR(self->soundness),
                                  (double)sound / (double)MAX(total, 1));

    for (GtkWidget *row; (row = gtk_widget_get_first_child(self->list));)
        gtk_list_box_remove(GTK_LIST_BOX(self->list), row);
    g_autoptr(GtkSizeGroup) shares = gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL);
    for (guint i = 0; i < self->notes->len; i++)
        gtk_list_box_append(GTK_LIST_BOX(self->list), note_row_new(self->notes->pdata[i], shares));
    /* A scrolled window would measure the wrapped text at its narrowest. */
    int height = 0;
    gtk_widget_measure(self->list, GTK_ORIENTATION_VERTICAL, POPOVER_WIDTH, NULL, &height, NULL,
                       NULL);
    g_object_set(self->scroller, "height-request", MIN(height, MOST_HEIGHT), "visible",
                 self->notes->len > 0, NULL);
}

static void list_notes(GTask *task, void *button, void *snapshot, GCancellable *cancellable)
{
    g_task_return_pointer(task, hl_snapshot_list_notes(snapshot),
                          (GDestroyNotify)g_ptr_array_unref);
}

static void show_notes(GObject *button, GAsyncResult *task, void *data)
{
    GuiQualityButton *self = data;
    g_autoptr(GPtrArray) notes = g_task_propagate_pointer(G_TASK(task), NULL);
    if (!gtk_widget_get_root(GTK_WIDGET(self)) || task != self->latest)
        return;
    g_ptr_array_unref(self->notes);
    self->notes = g_ptr_array_ref(notes);
    gtk_image_set_from_icon_name(GTK_IMAGE(self->icon),
                                 notes->len > 0 ? "dialog-warning-symbolic" : "emblem-ok-symbolic");
    g_object_set(self->badge, "label", hl_format_count(notes->len).text, "visible", notes->len > 0,
                 NULL);
}

static void refresh(GuiTraceBox *box, HlChanges changes)
{
    GuiQualityButton *self = GUI_QUALITY_BUTTON(box);
    if (!(changes & HL_CHANGE_SAMPLES))
        return;
    g_autoptr(GTask) task = self->latest = g_task_new(GTK_WIDGET(self), NULL, show_notes, self);
    g_task_set_task_data(task, hl_snapshot_ref(hl_analysis_get_snapshot(self->parent.analysis)),
                         (GDestroyNotify)hl_snapshot_unref);
    g_task_run_in_thread(task, list_notes);
}

static void gui_quality_button_finalize(GObject *object)
{
    g_ptr_array_unref(GUI_QUALITY_BUTTON(object)->notes);
    G_OBJECT_CLASS(gui_quality_button_parent_class)->finalize(object);
}

static void gui_quality_button_class_init(GuiQualityButtonClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = gui_quality_button_finalize;
    GUI_TRACE_BOX_CLASS(class)->refresh = refresh;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                GUI_RESOURCES "bars/quality-button.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiQualityButton, button);
    gtk_widget_class_bind_template_child(widget_class, GuiQualityButton, icon);
    gtk_widget_class_bind_template_child(widget_class, GuiQualityButton, badge);
    gtk_widget_class_bind_template_child(widget_class, GuiQualityButton, verdict);
    gtk_widget_class_bind_template_child(widget_class, GuiQualityButton, soundness);
    gtk_widget_class_bind_template_child(widget_class, GuiQualityButton, scroller);
    gtk_widget_class_bind_template_child(widget_class, GuiQualityButton, list);
    gtk_widget_class_bind_template_callback(widget_class, gui_hide_tooltip_when_open);
    gtk_widget_class_bind_template_callback(widget_class, show_modules);
}

static void gui_quality_button_init(GuiQualityButton *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->notes = g_ptr_array_new();
    gtk_menu_button_set_create_popup_func(self->button, fill_popover, self, NULL);
}
