/* See filter-bar.h. */
#include "filter/filter-bar.h"

#include "filter/step-edit.h"
#include "filter/step-editor.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>
#include <hotloupe/format.h>

enum {
    CHIP_CHARS = 36
};

struct _GuiFilterBar {
    GuiTraceBox parent;
    GtkWidget *chips;
    GtkWidget *add_button;
    GtkWidget *process_picker;
    GtkWidget *summary;
    GPtrArray *filter;  /* the one that the chips show */
    char *captions;     /* of the chips, a line each */
    GPtrArray *removed; /* each chip's label for how much it removed */
};

G_DEFINE_FINAL_TYPE(GuiFilterBar, gui_filter_bar, GUI_TYPE_TRACE_BOX)

static guint get_index(GtkWidget *button)
{
    return GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(button), "step"));
}

static void open_editor(GtkMenuButton *button, void *data)
{
    gtk_menu_button_set_popover(
        button, gui_step_editor_new(GUI_TRACE_BOX(data)->analysis, get_index(GTK_WIDGET(button))));
}

static void open_editor_from(GuiFilterBar *self, GtkWidget *button, guint index)
{
    g_object_set_data(G_OBJECT(button), "step", GUINT_TO_POINTER(index));
    gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(button), open_editor, self, NULL);
}

/* The picker edits the filter's first step of processes. */
static void open_picker(GtkMenuButton *button, void *data)
{
    HlAnalysis *analysis = GUI_TRACE_BOX(data)->analysis;
    const GPtrArray *filter = hl_analysis_get_query(analysis)->filter;
    guint index = 0;
    while (index < filter->len && ((const HlStep *)filter->pdata[index])->kind != HL_STEP_PROCESSES)
        index++;
    gtk_menu_button_set_popover(button, gui_process_chooser_new(analysis, index));
}

static void add_step(GSimpleAction *action, GVariant *parameter, void *data)
{
    gtk_menu_button_popup(GTK_MENU_BUTTON(GUI_FILTER_BAR(data)->add_button));
}

static void pick_process(GSimpleAction *action, GVariant *parameter, void *data)
{
    GuiFilterBar *self = data;
    if (gtk_widget_get_visible(self->process_picker))
        gtk_menu_button_popup(GTK_MENU_BUTTON(self->process_picker));
}

static void remove_step(GtkWidget *button, void *data)
{
    GuiFilterBar *self = data;
    g_autoptr(GPtrArray) filter = hl_filter_replace(self->filter, get_index(button), NULL);
    hl_analysis_set_filter(self->parent.analysis, filter);
}

static void add_chip(GuiFilterBar *self, guint index)
{
    const HlStep *step = self->filter->pdata[index];
    g_autofree char *whole = hl_step_describe(
        step, hl_snapshot_get_profile(hl_analysis_get_snapshot(self->parent.analysis)));
    g_autofree char *name = gui_clip_text(whole, CHIP_CHARS);
    gtk_box_append(GTK_BOX(self->chips), g_object_new(GTK_TYPE_IMAGE, "icon-name",
                                                      "pan-end-symbolic", "pixel-size", 12, NULL));
    GtkWidget *chip = gui_add_box(self->chips, GTK_ORIENTATION_HORIZONTAL, 0,
                                  step->disabled ? "chip off" : "chip");
    gtk_widget_set_valign(chip, GTK_ALIGN_CENTER);

    GtkWidget *content = gui_add_box(NULL, GTK_ORIENTATION_HORIZONTAL, 7, NULL);
    gui_add_label(content, name, "numeric");
    g_ptr_array_add(self->removed, gui_add_label(content, "", "secondary numeric"));
    GtkWidget *edit = g_object_new(GTK_TYPE_MENU_BUTTON, "child", content, "has-frame", FALSE,
                                   "valign", GTK_ALIGN_CENTER, NULL);
    open_editor_from(self, edit, index);
    gtk_widget_set_tooltip_text(edit, _("Edit or Switch Off This Step"));
    gtk_box_append(GTK_BOX(chip), edit);
    GtkWidget *remove =
        gui_add_icon_button(chip, "window-close-symbolic", _("Remove This Step"), NULL);
    g_object_set_data(G_OBJECT(remove), "step", GUINT_TO_POINTER(index));
    g_signal_connect(remove, "clicked", G_CALLBACK(remove_step), self);
}

/* What the steps start from. */
static char *name_source(const GuiFilterBar *self)
{
    int64_t last_ns = hl_document_get_watched(self->parent.document);
    return last_ns > 0 ? g_strdup_printf(_("Last %g s"), (double)last_ns / 1e9)
                       : g_strdup(_("Whole trace"));
}

static char *list_captions(const GuiFilterBar *self)
{
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(self->parent.analysis);
    g_autofree char *source = name_source(self);
    GString *captions = g_string_new(source);
    for (guint i = 0; i < self->filter->len; i++) {
        const HlStep *step = self->filter->pdata[i];
        g_autofree char *text = hl_step_describe(step, hl_snapshot_get_profile(snapshot));
        g_string_append_printf(captions, "%d %s\n", step->disabled, text);
    }
    return g_string_free(captions, FALSE);
}

/* Chips that would look the same stay, and so keep the focus. */
static void rebuild_chips(GuiFilterBar *self, GPtrArray *filter)
{
    g_ptr_array_unref(self->filter);
    self->filter = g_ptr_array_ref(filter);
    g_autofree char *before = self->captions;
    self->captions = list_captions(self);
    if (g_strcmp0(before, self->captions) == 0)
        return;
    g_ptr_array_set_size(self->removed, 0);
    if (gtk_widget_get_focus_child(self->chips))
        gtk_widget_grab_focus(self->add_button);
    gui_empty_box(self->chips);
    g_autofree char *source = name_source(self);
    gui_add_label(self->chips, source, "secondary");
    for (guint i = 0; i < filter->len; i++)
        add_chip(self, i);
}

static void show_removed(GuiFilterBar *self, const HlSnapshot *snapshot)
{
    for (guint i = 0; i < self->filter->len; i++) {
        const HlStep *step = self->filter->pdata[i];
        g_autofree char *text = gui_describe_effect(snapshot, i);
        GtkWidget *label = self->removed->pdata[i];
        gtk_label_set_text(GTK_LABEL(label), text ? text : "");
        gtk_widget_set_visible(label, text != NULL);
        GtkWidget *chip =
            gtk_widget_get_parent(gtk_widget_get_ancestor(label, GTK_TYPE_MENU_BUTTON));
        gui_set_css_class(chip, "emptying", step == hl_snapshot_find_emptying_step(snapshot));
    }
}

static void show_summary(GuiFilterBar *self, const HlSnapshot *snapshot)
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

static void offer_processes(GuiTraceBox *box)
{
    GuiFilterBar *self = GUI_FILTER_BAR(box);
    const HlProfile *profile = hl_snapshot_get_profile(hl_analysis_get_snapshot(box->analysis));
    gtk_widget_set_visible(self->process_picker, hl_profile_count_processes(profile) > 1);
}

static void refresh(GuiTraceBox *box, HlChanges changes)
{
    GuiFilterBar *self = GUI_FILTER_BAR(box);
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(self->parent.analysis);
    GPtrArray *filter = hl_analysis_get_query(self->parent.analysis)->filter;
    bool is_new = filter != self->filter;
    if (changes & GUI_CHANGE_PROFILE)
        offer_processes(box);
    if (is_new || (changes & GUI_CHANGE_PROFILE))
        rebuild_chips(self, filter);
    if (hl_snapshot_get_query(snapshot)->filter == filter &&
        (is_new || (changes & HL_CHANGE_SAMPLES)))
        show_removed(self, snapshot);
    if (changes & HL_CHANGE_WEIGHTS)
        show_summary(self, snapshot);
}

static void gui_filter_bar_finalize(GObject *object)
{
    GuiFilterBar *self = GUI_FILTER_BAR(object);
    g_ptr_array_unref(self->filter);
    g_ptr_array_unref(self->removed);
    g_free(self->captions);
    G_OBJECT_CLASS(gui_filter_bar_parent_class)->finalize(object);
}

static void gui_filter_bar_class_init(GuiFilterBarClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = gui_filter_bar_finalize;
    GUI_TRACE_BOX_CLASS(class)->refresh = refresh;
    GUI_TRACE_BOX_CLASS(class)->set_up = offer_processes;
    gtk_widget_class_set_template_from_resource(widget_class, GUI_RESOURCES "filter/filter-bar.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiFilterBar, chips);
    gtk_widget_class_bind_template_child(widget_class, GuiFilterBar, add_button);
    gtk_widget_class_bind_template_child(widget_class, GuiFilterBar, process_picker);
    gtk_widget_class_bind_template_child(widget_class, GuiFilterBar, summary);
}

static void gui_filter_bar_init(GuiFilterBar *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->filter = hl_filter_new();
    self->removed = g_ptr_array_new();
    open_editor_from(self, self->add_button, G_MAXUINT);
    gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(self->process_picker), open_picker, self,
                                          NULL);
}

void gui_filter_bar_add_actions(GuiFilterBar *self, GActionMap *actions)
{
    static const GActionEntry entries[] = {{"add-step", add_step}, {"pick-process", pick_process}};
    g_action_map_add_action_entries(actions, entries, G_N_ELEMENTS(entries), self);
}
