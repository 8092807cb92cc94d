/* See metric-picker.h. */
#include "bars/metric-picker.h"

#include "widgets/widgets.h"

#include <glib/gi18n.h>

enum {
    NAME_CHARS = 28,
    LEAST_CHARS = 7,
};

typedef struct {
    HlMetricId metric;
    bool count;
} Choice;

struct _GuiMetricPicker {
    GuiTraceBox parent;
    GtkDropDown *list;
    GtkStringList *labels;
    GArray *choices;
};

G_DEFINE_FINAL_TYPE(GuiMetricPicker, gui_metric_picker, GUI_TYPE_TRACE_BOX)

static void on_picked(GuiMetricPicker *self)
{
    guint index = gtk_drop_down_get_selected(self->list);
    const HlQuery *query = hl_analysis_get_query(self->parent.analysis);
    if (index >= self->choices->len)
        return;
    Choice choice = g_array_index(self->choices, Choice, index);
    if (choice.metric != query->metric || choice.count != query->count)
        hl_analysis_set_metric(self->parent.analysis, choice.metric, choice.count);
}

static bool has_labels(const GuiMetricPicker *self, const GPtrArray *labels)
{
    bool is_same = g_list_model_get_n_items(G_LIST_MODEL(self->labels)) == labels->len;
    for (guint i = 0; is_same && i < labels->len; i++)
        is_same = g_str_equal(gtk_string_list_get_string(self->labels, i), labels->pdata[i]);
    return is_same;
}

static void list_choices(GuiTraceBox *box)
{
    GuiMetricPicker *self = GUI_METRIC_PICKER(box);
    const HlProfile *profile = hl_snapshot_get_profile(hl_analysis_get_snapshot(box->analysis));
    g_autoptr(GPtrArray) labels = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    g_array_set_size(self->choices, 0);
    for (int count = 0; count < (hl_profile_get_duration(profile) > 0 ? 2 : 1); count++) {
        for (HlMetricId id = 0; id < hl_profile_count_metrics(profile); id++) {
            const HlMetric *metric = hl_profile_get_metric(profile, id);
            /* The other spans are pieces, whose number means nothing. */
            if (metric->count == 0 ||
                (count && metric->has_spans && !g_str_equal(metric->name, HL_METRIC_WAIT)))
                continue;
            Choice choice = {id, count};
            g_autofree char *name = gui_clip_text(hl_metric_get_label(profile, metric), NAME_CHARS);
            g_array_append_val(self->choices, choice);
            /* Translators: a metric's name, when each of its samples counts as one. */
            g_ptr_array_add(labels,
                            count ? g_strdup_printf(_("%s samples"), name) : g_strdup(name));
        }
    }
    gtk_widget_set_visible(GTK_WIDGET(self), self->choices->len > 1);
    if (has_labels(self, labels))
        return;
    g_signal_handlers_block_by_func(self->list, on_picked, self);
    gtk_string_list_splice(self->labels, 0, g_list_model_get_n_items(G_LIST_MODEL(self->labels)),
                           (const char *const *)labels->pdata);
    g_signal_handlers_unblock_by_func(self->list, on_picked, self);
}

/* A metric that the baseline lacks is taken back. */
static void refresh(GuiTraceBox *box, HlChanges changes)
{
    GuiMetricPicker *self = GUI_METRIC_PICKER(box);
    const HlQuery *query = hl_analysis_get_query(self->parent.analysis);
    if (changes & GUI_CHANGE_PROFILE)
        list_choices(box);
    for (guint i = 0; i < self->choices->len; i++) {
        Choice choice = g_array_index(self->choices, Choice, i);
        if (choice.metric == query->metric && choice.count == query->count)
            gtk_drop_down_set_selected(self->list, i);
    }
}

static void show_choice(GtkListItemFactory *factory, GtkListItem *item)
{
    GtkWidget *label =
        gui_add_label(NULL, gtk_string_object_get_string(gtk_list_item_get_item(item)), NULL);
    g_object_set(label, "ellipsize", PANGO_ELLIPSIZE_END, "width-chars", LEAST_CHARS, NULL);
    gtk_list_item_set_child(item, label);
}

/* The button gives way in a narrow window, while the list keeps whole names. */
static void let_shrink(GtkDropDown *picker)
{
    g_autoptr(GtkListItemFactory) factory = gtk_signal_list_item_factory_new();
    g_signal_connect(factory, "bind", G_CALLBACK(show_choice), NULL);
    gtk_drop_down_set_list_factory(picker, gtk_drop_down_get_factory(picker));
    gtk_drop_down_set_factory(picker, factory);
}

static void gui_metric_picker_finalize(GObject *object)
{
    g_array_unref(GUI_METRIC_PICKER(object)->choices);
    G_OBJECT_CLASS(gui_metric_picker_parent_class)->finalize(object);
}

static void gui_metric_picker_class_init(GuiMetricPickerClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = gui_metric_picker_finalize;
    GUI_TRACE_BOX_CLASS(class)->refresh = refresh;
    GUI_TRACE_BOX_CLASS(class)->set_up = list_choices;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                GUI_RESOURCES "bars/metric-picker.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiMetricPicker, list);
    gtk_widget_class_bind_template_child(widget_class, GuiMetricPicker, labels);
}

static void gui_metric_picker_init(GuiMetricPicker *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->choices = g_array_new(FALSE, FALSE, sizeof(Choice));
    let_shrink(self->list);
    g_signal_connect_swapped(self->list, "notify::selected", G_CALLBACK(on_picked), self);
}
