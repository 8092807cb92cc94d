/* The filter bar: Undo and Redo, a chip for each step, the ways to add one, and how much is left.
 */
#include "gui.h"

enum {
    CHIP_CHARS = 36
};

typedef struct {
    GuiPart part;
    GtkWidget *chips;
    GtkWidget *add_button;
    GtkWidget *process_picker;
    GtkWidget *summary;
    GPtrArray *filter;  /* the one that the chips show */
    GPtrArray *removed; /* each chip's label for how much it removed */
} FilterBar;

static guint get_index(GtkWidget *button)
{
    return GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(button), "step"));
}

static void open_editor(GtkMenuButton *button, void *data)
{
    gtk_menu_button_set_popover(
        button, gui_step_editor_new(((GuiPart *)data)->analysis, get_index(GTK_WIDGET(button))));
}

static GtkWidget *editor_button_new(FilterBar *self, guint index, GtkWidget *content)
{
    GtkWidget *button = g_object_new(GTK_TYPE_MENU_BUTTON, "child", content, "has-frame", FALSE,
                                     "valign", GTK_ALIGN_CENTER, NULL);
    g_object_set_data(G_OBJECT(button), "step", GUINT_TO_POINTER(index));
    gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(button), open_editor, self, NULL);
    return button;
}

static void remove_step(GtkWidget *button, void *data)
{
    FilterBar *self = data;
    g_autoptr(GPtrArray) filter = hl_filter_replace(self->filter, get_index(button), NULL);
    hl_analysis_set_filter(self->part.analysis, filter);
}

static void add_chip(FilterBar *self, guint index)
{
    const HlStep *step = self->filter->pdata[index];
    g_autofree char *whole = hl_step_describe(
        step, hl_snapshot_get_profile(hl_analysis_get_snapshot(self->part.analysis)));
    g_autofree char *name = gui_clip_text(whole, CHIP_CHARS);
    gtk_box_append(GTK_BOX(self->chips), g_object_new(GTK_TYPE_IMAGE, "icon-name",
                                                      "pan-end-symbolic", "pixel-size", 12, NULL));
    GtkWidget *chip = gui_add_box(self->chips, GTK_ORIENTATION_HORIZONTAL, 0,
                                  step->disabled ? "chip off" : "chip");
    gtk_widget_set_valign(chip, GTK_ALIGN_CENTER);

    GtkWidget *content = gui_add_box(NULL, GTK_ORIENTATION_HORIZONTAL, 7, NULL);
    gui_add_label(content, name, "numeric");
    g_ptr_array_add(self->removed, gui_add_label(content, "", "secondary numeric"));
    GtkWidget *edit = editor_button_new(self, index, content);
    gtk_widget_set_tooltip_text(edit, _("Edit or Switch Off This Step"));
    gtk_box_append(GTK_BOX(chip), edit);
    GtkWidget *remove =
        gui_add_icon_button(chip, "window-close-symbolic", _("Remove This Step"), NULL);
    g_object_set_data(G_OBJECT(remove), "step", GUINT_TO_POINTER(index));
    g_signal_connect(remove, "clicked", G_CALLBACK(remove_step), self);
}

static void rebuild_chips(FilterBar *self, GPtrArray *filter)
{
    g_ptr_array_unref(self->filter);
    self->filter = g_ptr_array_ref(filter);
    g_ptr_array_set_size(self->removed, 0);
    if (gtk_widget_get_focus_child(self->chips))
        gtk_widget_grab_focus(self->add_button);
    for (GtkWidget *child; (child = gtk_widget_get_first_child(self->chips));)
        gtk_box_remove(GTK_BOX(self->chips), child);
    gui_add_label(self->chips, _("Whole trace"), "secondary");
    for (guint i = 0; i < filter->len; i++)
        add_chip(self, i);
}

char *gui_describe_effect(const HlSnapshot *snapshot, guint index)
{
    const HlStep *step = hl_snapshot_get_query(snapshot)->filter->pdata[index];
    int64_t before = hl_snapshot_get_weight_before_step(snapshot, index);
    int64_t removed = before - hl_snapshot_get_weight_before_step(snapshot, index + 1);
    int64_t part = removed ? removed : hl_snapshot_get_weight_moved_by_step(snapshot, index);
    if (part == 0)
        return NULL;
    double percent = 100 * (double)part / (double)MAX(before, 1);
    percent = part < before ? CLAMP(percent, 0.1, 99.9) : percent;
    int decimals = percent < 9.95 || (percent >= 99.5 && part < before);
    /* Translators: how much a filter step removed. The sign is a true minus. */
    return removed                       ? g_strdup_printf(_("−%.*f%%"), decimals, percent)
           : step->kind == HL_STEP_GROUP ? g_strdup_printf(_("%.*f%% grouped"), decimals, percent)
                                         : g_strdup_printf(_("%.*f%% folded"), decimals, percent);
}

static void show_removed(FilterBar *self, const HlSnapshot *snapshot)
{
    for (guint i = 0; i < self->filter->len; i++) {
        const HlStep *step = self->filter->pdata[i];
        g_autofree char *text = gui_describe_effect(snapshot, i);
        GtkWidget *label = self->removed->pdata[i];
        gtk_label_set_text(GTK_LABEL(label), text ? text : "");
        gtk_widget_set_visible(label, text != NULL);
        GtkWidget *chip =
            gtk_widget_get_parent(gtk_widget_get_ancestor(label, GTK_TYPE_MENU_BUTTON));
        (step == hl_snapshot_find_emptying_step(snapshot)
             ? gtk_widget_add_css_class
             : gtk_widget_remove_css_class)(chip, "emptying");
    }
}

static void show_summary(FilterBar *self, const HlSnapshot *snapshot)
{
    HlUnit unit = hl_snapshot_get_unit(snapshot);
    int64_t shown = hl_snapshot_get_total(snapshot);
    int64_t whole = hl_snapshot_get_weight_before_step(snapshot, 0);
    g_autofree char *metric = gui_clip_text(hl_snapshot_get_metric_label(snapshot), CHIP_CHARS);
    g_autofree char *markup =
        shown == whole
            /* Translators: a weight, then the name of the metric, such as "CPU time". */
            ? g_markup_printf_escaped(_("Showing all <b>%s</b> %s"),
                                      hl_format_weight(unit, whole).text, metric)
            : g_markup_printf_escaped(_("Showing <b>%s</b> of %s %s"),
                                      hl_format_weight(unit, shown).text,
                                      hl_format_weight(unit, whole).text, metric);
    gtk_label_set_markup(GTK_LABEL(self->summary), markup);
}

static void refresh(void *data, HlChanges changes)
{
    FilterBar *self = data;
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(self->part.analysis);
    GPtrArray *filter = hl_analysis_get_query(self->part.analysis)->filter;
    bool is_new = filter != self->filter;
    if (is_new)
        rebuild_chips(self, filter);
    if (hl_snapshot_get_query(snapshot)->filter == filter &&
        (is_new || (changes & HL_CHANGE_SAMPLES)))
        show_removed(self, snapshot);
    if (changes & HL_CHANGE_WEIGHTS)
        show_summary(self, snapshot);
}

static void clear(void *data)
{
    FilterBar *self = data;
    g_ptr_array_unref(self->filter);
    g_ptr_array_unref(self->removed);
}

GtkWidget *gui_filter_bar_new(HlAnalysis *analysis)
{
    GtkWidget *bar = gui_add_box(NULL, GTK_ORIENTATION_HORIZONTAL, 0, "filter-bar");
    FilterBar *self = gui_part_attach(bar, sizeof *self, analysis, refresh);
    self->part.clear = clear;
    self->filter = hl_filter_new();
    self->removed = g_ptr_array_new();
    gui_add_icon_button(bar, "edit-undo-symbolic", _("Undo Filter Change"), "trace.undo");
    gui_add_icon_button(bar, "edit-redo-symbolic", _("Redo Filter Change"), "trace.redo");

    self->chips = gui_add_box(NULL, GTK_ORIENTATION_HORIZONTAL, 5, NULL);
    gtk_box_append(GTK_BOX(bar),
                   g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->chips, "hscrollbar-policy",
                                GTK_POLICY_EXTERNAL, "vscrollbar-policy", GTK_POLICY_NEVER,
                                "propagate-natural-width", TRUE, "margin-start", 6, "margin-end", 8,
                                NULL));
    GtkWidget *content = gui_add_box(NULL, GTK_ORIENTATION_HORIZONTAL, 4, NULL);
    gtk_box_append(GTK_BOX(content), gtk_image_new_from_icon_name("list-add-symbolic"));
    gui_add_label(content, _("Add Filter"), NULL);
    self->add_button = editor_button_new(self, G_MAXUINT, content);
    gtk_widget_add_css_class(self->add_button, "add");
    gtk_box_append(GTK_BOX(bar), self->add_button);
    self->process_picker = gui_process_picker_new(analysis);
    gtk_box_append(GTK_BOX(bar), self->process_picker);
    self->summary = gui_add_label(bar, "", "secondary numeric");
    g_object_set(self->summary, "hexpand", TRUE, "xalign", 1.0, "margin-start", 12, "margin-end", 6,
                 "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    gui_add_icon_button(bar, "utilities-terminal-symbolic", _("Copy as Command"),
                        "trace.copy-command");
    return bar;
}

void gui_filter_bar_add_step(GtkWidget *bar)
{
    gtk_menu_button_popup(GTK_MENU_BUTTON(((FilterBar *)gui_part_get(bar))->add_button));
}

void gui_filter_bar_pick_process(GtkWidget *bar)
{
    GtkWidget *picker = ((FilterBar *)gui_part_get(bar))->process_picker;
    if (gtk_widget_get_visible(picker))
        gtk_menu_button_popup(GTK_MENU_BUTTON(picker));
}
