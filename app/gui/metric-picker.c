/* The metric picker. Each metric that has samples is listed twice: by its weight and by its count.
 */
#include "gui.h"

enum {
    NAME_CHARS = 28,
    LEAST_CHARS = 7,
};

typedef struct {
    HlMetricId metric;
    bool count;
} Choice;

typedef struct {
    GuiPart part;
    GArray *choices;
} Picker;

static void on_picked(Picker *self)
{
    guint index = gtk_drop_down_get_selected(GTK_DROP_DOWN(self->part.widget));
    const HlQuery *query = hl_analysis_get_query(self->part.analysis);
    if (index >= self->choices->len)
        return;
    Choice choice = g_array_index(self->choices, Choice, index);
    if (choice.metric != query->metric || choice.count != query->count)
        hl_analysis_set_metric(self->part.analysis, choice.metric, choice.count);
}

/* A metric that the baseline lacks is taken back. */
static void refresh(void *data, HlChanges changes)
{
    Picker *self = data;
    const HlQuery *query = hl_analysis_get_query(self->part.analysis);
    for (guint i = 0; i < self->choices->len; i++) {
        Choice choice = g_array_index(self->choices, Choice, i);
        if (choice.metric == query->metric && choice.count == query->count)
            gtk_drop_down_set_selected(GTK_DROP_DOWN(self->part.widget), i);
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

static void clear(void *data)
{
    g_array_unref(((Picker *)data)->choices);
}

GtkWidget *gui_metric_picker_new(HlAnalysis *analysis)
{
    const HlProfile *profile = hl_snapshot_get_profile(hl_analysis_get_snapshot(analysis));
    GtkStringList *labels = gtk_string_list_new(NULL);
    GtkWidget *widget = gtk_drop_down_new(G_LIST_MODEL(labels), NULL);
    Picker *self = gui_part_attach(widget, sizeof *self, analysis, refresh);
    self->part.clear = clear;
    let_shrink(GTK_DROP_DOWN(widget));
    self->choices = g_array_new(FALSE, FALSE, sizeof(Choice));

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
            gtk_string_list_take(labels,
                                 count ? g_strdup_printf(_("%s samples"), name) : g_strdup(name));
        }
    }
    gtk_widget_set_visible(widget, self->choices->len > 1);
    refresh(self, 0);
    gui_name_control(widget, _("Metric"));
    g_signal_connect_swapped(widget, "notify::selected", G_CALLBACK(on_picked), self);
    return widget;
}
