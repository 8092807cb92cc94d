/* The data-quality button: a count of what could mislead, and a popover that explains each. */
#include "gui.h"

enum {
    POPOVER_WIDTH = 560,
    MOST_HEIGHT = 440,
    TEXT_CHARS = 30, /* only a least width: the text wraps to the popover */
    MOST_CHARS = 1000,
};

typedef struct {
    GuiPart part;
    GtkWidget *icon;
    GtkWidget *badge;
    GPtrArray *notes;
    void *latest; /* the task that is listing them anew; only compared */
} Quality;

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

static void show_modules(GtkWidget *popover)
{
    gtk_popover_popdown(GTK_POPOVER(popover));
    gtk_widget_activate_action(popover, "trace.modules", NULL);
}

static void fill_popover(GtkMenuButton *button, void *data)
{
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(((GuiPart *)data)->analysis);
    GtkWidget *box = gui_add_box(NULL, GTK_ORIENTATION_VERTICAL, 10, NULL);
    g_object_set(box, "width-request", POPOVER_WIDTH, "margin-top", 8, "margin-bottom", 6,
                 "margin-start", 8, "margin-end", 8, NULL);
    GtkWidget *heading = gui_add_box(box, GTK_ORIENTATION_VERTICAL, 2, NULL);
    gui_add_label(heading, _("Data Quality"), "title-4");
    int64_t total = hl_snapshot_get_total(snapshot);
    if (total > 0) {
        int64_t sound = hl_snapshot_sum_sound_weight(snapshot);
        g_autofree char *verdict =
            g_strdup_printf(_("%s of what is shown has a whole stack and a named function."),
                            hl_format_share(sound, total).text);
        gui_add_paragraph(heading, verdict, "secondary", TEXT_CHARS);
        GtkWidget *bar =
            g_object_new(GTK_TYPE_PROGRESS_BAR, "fraction", (double)sound / (double)total, NULL);
        gtk_widget_add_css_class(bar, "soundness");
        gtk_box_append(GTK_BOX(box), bar);
    }

    const GPtrArray *notes = ((Quality *)data)->notes;
    if (notes->len == 0) {
        gui_add_label(box, _("Nothing was found that would mislead."), NULL);
    } else {
        GtkWidget *list = g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE,
                                       "margin-top", 3, "margin-bottom", 4, "margin-start", 3,
                                       "margin-end", 3, "valign", GTK_ALIGN_START, NULL);
        gtk_widget_add_css_class(list, "boxed-list");
        g_autoptr(GtkSizeGroup) shares = gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL);
        for (guint i = 0; i < notes->len; i++)
            gtk_list_box_append(GTK_LIST_BOX(list), note_row_new(notes->pdata[i], shares));
        /* A scrolled window would measure the wrapped text at its narrowest. */
        int height = 0;
        GtkWidget *scroller = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", list,
                                           "hscrollbar-policy", GTK_POLICY_NEVER, NULL);
        gtk_box_append(GTK_BOX(box), scroller);
        gtk_widget_measure(list, GTK_ORIENTATION_VERTICAL, POPOVER_WIDTH, NULL, &height, NULL,
                           NULL);
        gtk_widget_set_size_request(scroller, -1, MIN(height, MOST_HEIGHT));
    }
    GtkWidget *popover =
        g_object_new(GTK_TYPE_POPOVER, "child", box, "halign", GTK_ALIGN_END, NULL);
    g_object_set(gui_add_button(box, _("Show _Modules"), G_CALLBACK(show_modules), popover),
                 "halign", GTK_ALIGN_END, NULL);
    gtk_menu_button_set_popover(button, popover);
}

static void list_notes(GTask *task, void *button, void *snapshot, GCancellable *cancellable)
{
    g_task_return_pointer(task, hl_snapshot_list_notes(snapshot),
                          (GDestroyNotify)g_ptr_array_unref);
}

static void show_notes(GObject *button, GAsyncResult *task, void *data)
{
    Quality *self = data;
    g_autoptr(GPtrArray) notes = g_task_propagate_pointer(G_TASK(task), NULL);
    if (!gtk_widget_get_root(self->part.widget) || task != self->latest)
        return;
    g_ptr_array_unref(self->notes);
    self->notes = g_ptr_array_ref(notes);
    gtk_image_set_from_icon_name(GTK_IMAGE(self->icon),
                                 notes->len > 0 ? "dialog-warning-symbolic" : "emblem-ok-symbolic");
    g_object_set(self->badge, "label", hl_format_count(notes->len).text, "visible", notes->len > 0,
                 NULL);
}

static void refresh(void *data, HlChanges changes)
{
    Quality *self = data;
    if (!(changes & HL_CHANGE_SAMPLES))
        return;
    g_autoptr(GTask) task = self->latest = g_task_new(self->part.widget, NULL, show_notes, self);
    g_task_set_task_data(task, hl_snapshot_ref(hl_analysis_get_snapshot(self->part.analysis)),
                         (GDestroyNotify)hl_snapshot_unref);
    g_task_run_in_thread(task, list_notes);
}

static void clear(void *data)
{
    g_ptr_array_unref(((Quality *)data)->notes);
}

GtkWidget *gui_quality_button_new(HlAnalysis *analysis)
{
    GtkWidget *content = gui_add_box(NULL, GTK_ORIENTATION_HORIZONTAL, 4, NULL);
    GtkWidget *button =
        g_object_new(GTK_TYPE_MENU_BUTTON, "child", content, "has-frame", FALSE, NULL);
    Quality *self = gui_part_attach(button, sizeof *self, analysis, refresh);
    self->part.clear = clear;
    self->notes = g_ptr_array_new();
    self->icon = gtk_image_new_from_icon_name("emblem-ok-symbolic");
    gtk_box_append(GTK_BOX(content), self->icon);
    self->badge = gui_add_label(content, "", "badge");
    g_object_set(self->badge, "xalign", 0.5, "valign", GTK_ALIGN_CENTER, "visible", FALSE, NULL);
    gui_name_control(button, _("Data Quality"));
    gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(button), fill_popover, self, NULL);
    return button;
}
