/* See compare-bar.h. */
#include "bars/compare-bar.h"

#include "bars/baselines.h"
#include "widgets/chooser.h"
#include "widgets/menus.h"
#include "widgets/messages.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>
#include <hotloupe-host/view.h>
#include <hotloupe/format.h>

enum {
    NAME_CHARS = 48
};

struct _GuiCompareBar {
    GuiTraceBox parent;
    GActionMap *actions; /* the workspace's, which outlive it */
    GtkWidget *while_comparing;
    GtkWidget *change;
    GtkWidget *loading_box;
    GtkWidget *scale;
    bool is_refreshing;
    GtkMenuButton *before_button;
    GMenuModel *before_menu; /* its lasting part */
    GtkWidget *before_name;
    GtkWidget *before_total;
    GtkWidget *after_name;
    GtkWidget *after_total;
};

G_DEFINE_FINAL_TYPE(GuiCompareBar, gui_compare_bar, GUI_TYPE_TRACE_BOX)

static const HlComparison *get_comparison(const GuiCompareBar *self)
{
    return hl_analysis_get_query(self->parent.analysis)->comparison;
}

static const HlProfile *get_profile(const GuiCompareBar *self)
{
    return hl_snapshot_get_profile(hl_analysis_get_snapshot(self->parent.analysis));
}

static void show_layout(GuiCompareBar *self)
{
    gtk_widget_activate_action(GTK_WIDGET(self), "trace.layout", "s", "compare");
}

/* --- Other files --- */

static void load(GuiCompareBar *self, const char *const *paths, bool is_after)
{
    if (g_strv_length((GStrv)paths) > HL_MAX_RUNS / 2) {
        g_autofree char *text = g_strdup_printf(_("A side has at most %d runs."), HL_MAX_RUNS / 2);
        gui_toast(GTK_WIDGET(self), text);
        return;
    }
    hl_document_compare_files(self->parent.document, paths, !is_after);
    show_layout(self);
}

static void on_baseline_chosen(GtkWidget *bar, const char *const *paths)
{
    load(GUI_COMPARE_BAR(bar), paths, false);
}

static void on_runs_chosen(GtkWidget *bar, const char *const *paths)
{
    load(GUI_COMPARE_BAR(bar), paths, true);
}

/* --- Actions --- */

static void choose_baseline(GSimpleAction *action, GVariant *parameter, void *data)
{
    gui_choose_paths(data, _("Compare With"), on_baseline_chosen);
}

static void choose_runs(GSimpleAction *action, GVariant *parameter, void *data)
{
    gui_choose_paths(data, _("More Runs of This Side"), on_runs_chosen);
}

static void compare_path(GSimpleAction *action, GVariant *path, void *data)
{
    load(data, (const char *const[]){g_variant_get_bytestring(path), NULL}, false);
}

static void compare_window(GSimpleAction *action, GVariant *id, void *data)
{
    GuiCompareBar *self = data;
    g_autoptr(HlAnalysis) baseline = gui_dup_window_analysis(g_variant_get_uint32(id));
    if (!baseline) /* closed since the menu opened */
        return;
    hl_document_cancel_runs(self->parent.document);
    gui_compare_with_open(self->parent.analysis, baseline);
    show_layout(self);
}

static void compare_range(GSimpleAction *action, GVariant *parameter, void *data)
{
    GuiCompareBar *self = data;
    HlTimeRange range = hl_analysis_get_selected_range(self->parent.analysis);
    hl_analysis_select_range(self->parent.analysis, (HlTimeRange){0, 0}, false);
    hl_analysis_compare(self->parent.analysis,
                        &(HlComparison){HL_BASELINE_RANGE, HL_SCALE_RATE, range});
    show_layout(self);
}

static void compare_frames_of(GuiCompareBar *self, const char *marker)
{
    hl_analysis_compare_frames(self->parent.analysis, marker);
    show_layout(self);
}

static void compare_frames(GSimpleAction *action, GVariant *parameter, void *data)
{
    GuiCompareBar *self = data;
    const char *marker = hl_profile_find_frame_marker(get_profile(self));
    if (marker)
        compare_frames_of(self, marker);
    else
        gui_toast(GTK_WIDGET(self),
                  _("Open the Frames view, choose the marker, and compare from its menu"));
}

static void on_request(GtkWidget *bar, HlView *view, const HlRequest *request)
{
    if (request->kind == HL_REQUEST_COMPARE_FRAMES && request->text)
        compare_frames_of(GUI_COMPARE_BAR(bar), request->text);
}

static void stop_comparing(GSimpleAction *action, GVariant *parameter, void *data)
{
    GuiCompareBar *self = data;
    hl_document_cancel_runs(self->parent.document);
    hl_analysis_compare(self->parent.analysis, NULL);
}

static void cancel_loading(GuiCompareBar *self)
{
    hl_document_cancel_runs(self->parent.document);
}

static void on_scale_picked(GuiCompareBar *self)
{
    if (self->is_refreshing || !self->parent.analysis || !get_comparison(self))
        return;
    HlComparison wanted = *get_comparison(self);
    wanted.scale = gtk_drop_down_get_selected(GTK_DROP_DOWN(self->scale));
    hl_analysis_compare(self->parent.analysis, &wanted);
}

/* --- Showing --- */

static void enable(const GuiCompareBar *self, const char *action, bool is_enabled)
{
    g_simple_action_set_enabled(G_SIMPLE_ACTION(g_action_map_lookup_action(self->actions, action)),
                                is_enabled);
}

static char *describe_after(const GuiCompareBar *self, const HlSnapshot *snapshot)
{
    const HlComparison *comparison = hl_snapshot_get_query(snapshot)->comparison;
    const char *path = hl_profile_get_path(get_profile(self));
    guint count = comparison->after->len + 1;
    if (comparison->kind == HL_BASELINE_TYPICAL)
        return g_strdup(_("Slowest frames"));
    if (comparison->kind == HL_BASELINE_RANGE)
        return g_strdup(hl_format_range(hl_snapshot_get_weighed_samples(snapshot)->span).text);
    return count > 1 ? g_strdup_printf(ngettext("%u run", "%u runs", count), count)
                     : g_filename_display_basename(path ? path : "-");
}

static void show_side(GtkWidget *name_label, GtkWidget *total_label, const char *name,
                      const char *total)
{
    g_autofree char *label = gui_clip_text(name, NAME_CHARS);
    gtk_label_set_text(GTK_LABEL(name_label), label);
    gtk_label_set_text(GTK_LABEL(total_label), total);
}

static void show_totals(GuiCompareBar *self, const HlSnapshot *snapshot)
{
    HlDifference total = hl_compare_node(snapshot, HL_ROOT, false);
    HlUnit unit = hl_snapshot_get_unit(snapshot);
    g_autofree char *before =
        hl_comparison_describe_baseline(hl_snapshot_get_query(snapshot)->comparison);
    g_autofree char *after = describe_after(self, snapshot);
    g_autofree char *change = hl_snapshot_describe_change(snapshot);
    show_side(self->before_name, self->before_total, before,
              hl_format_weight(unit, total.before).text);
    show_side(self->after_name, self->after_total, after, hl_format_weight(unit, total.after).text);
    gtk_label_set_text(GTK_LABEL(self->change), change);
    const char *tone = !total.is_significant        ? "secondary"
                       : total.after > total.before ? "more"
                                                    : "less";
    gtk_widget_set_css_classes(self->change, (const char *[]){"numeric", tone, NULL});
}

static void refresh(GuiTraceBox *box, HlChanges changes)
{
    GuiCompareBar *self = GUI_COMPARE_BAR(box);
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(self->parent.analysis);
    const HlComparison *comparison = get_comparison(self);
    const HlComparison *shown = hl_snapshot_get_query(snapshot)->comparison;
    bool has_files = shown && shown->kind == HL_BASELINE_FILES;
    HlTimeRange range = hl_analysis_get_selected_range(self->parent.analysis);
    enable(self, "compare-range", range.start_ns < range.end_ns);
    enable(self, "compare-frames", hl_profile_count_markers(get_profile(self)) > 1);
    enable(self, "compare-more-runs", has_files);
    enable(self, "stop-comparing", comparison != NULL);
    gtk_widget_action_set_enabled(GTK_WIDGET(gtk_widget_get_root(GTK_WIDGET(self))),
                                  "win.swap-sides", has_files);
    if (shown)
        show_totals(self, snapshot);
    else
        show_side(self->before_name, self->before_total, _("Choose a Baseline"), "");
    self->is_refreshing = true;
    if (comparison)
        gtk_drop_down_set_selected(GTK_DROP_DOWN(self->scale), comparison->scale);
    self->is_refreshing = false;
    gtk_widget_set_visible(self->while_comparing, shown != NULL);

    g_autoptr(GVariant) layout =
        g_action_get_state(g_action_map_lookup_action(self->actions, "layout"));
    gtk_widget_set_visible(GTK_WIDGET(self),
                           shown || hl_document_is_reading_runs(self->parent.document) ||
                               g_str_equal(g_variant_get_string(layout, NULL), "compare"));
}

static void focus_panes(GtkWidget *bar)
{
    gtk_widget_activate_action(bar, "trace.next-pane", "i", 0);
}

static void fill_before_menu(GtkMenuButton *button, void *data)
{
    GuiCompareBar *self = data;
    g_autoptr(GMenu) menu = g_menu_new();
    gui_append_baselines(menu, self->parent.analysis);
    g_menu_append_section(menu, NULL, self->before_menu);
    gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
    gui_focus_after_menu(button, focus_panes, GTK_WIDGET(self));
}

static void follow_layout(GtkWidget *bar)
{
    gui_trace_box_queue_refresh(bar, 0);
}

/* --- Life --- */

static void set_up(GuiTraceBox *box)
{
    GuiCompareBar *self = GUI_COMPARE_BAR(box);
    g_object_bind_property(box->document, "is-reading-runs", self->loading_box, "visible",
                           G_BINDING_SYNC_CREATE);
    g_signal_connect_object(box->document, "notify::is-reading-runs", G_CALLBACK(follow_layout),
                            self, G_CONNECT_SWAPPED);
    g_signal_connect_object(box->analysis, "request", G_CALLBACK(on_request), self,
                            G_CONNECT_SWAPPED);
}

static void gui_compare_bar_class_init(GuiCompareBarClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    GUI_TRACE_BOX_CLASS(class)->refresh = refresh;
    GUI_TRACE_BOX_CLASS(class)->set_up = set_up;
    gtk_widget_class_set_template_from_resource(widget_class, GUI_RESOURCES "bars/compare-bar.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiCompareBar, before_name);
    gtk_widget_class_bind_template_child(widget_class, GuiCompareBar, before_button);
    gtk_widget_class_bind_template_child(widget_class, GuiCompareBar, before_menu);
    gtk_widget_class_bind_template_child(widget_class, GuiCompareBar, before_total);
    gtk_widget_class_bind_template_child(widget_class, GuiCompareBar, loading_box);
    gtk_widget_class_bind_template_child(widget_class, GuiCompareBar, while_comparing);
    gtk_widget_class_bind_template_child(widget_class, GuiCompareBar, after_name);
    gtk_widget_class_bind_template_child(widget_class, GuiCompareBar, after_total);
    gtk_widget_class_bind_template_child(widget_class, GuiCompareBar, change);
    gtk_widget_class_bind_template_child(widget_class, GuiCompareBar, scale);
    gtk_widget_class_bind_template_callback(widget_class, gui_hide_tooltip_when_open);
    gtk_widget_class_bind_template_callback(widget_class, cancel_loading);
    gtk_widget_class_bind_template_callback(widget_class, on_scale_picked);
}

static void gui_compare_bar_init(GuiCompareBar *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_menu_button_set_create_popup_func(self->before_button, fill_before_menu, self, NULL);
}

void gui_compare_bar_add_actions(GuiCompareBar *self, GActionMap *actions)
{
    static const GActionEntry entries[] = {
        {"compare-files", choose_baseline},   {"compare-more-runs", choose_runs},
        {"compare-path", compare_path, "ay"}, {"compare-window", compare_window, "u"},
        {"compare-range", compare_range},     {"compare-frames", compare_frames},
        {"stop-comparing", stop_comparing}};
    g_action_map_add_action_entries(actions, entries, G_N_ELEMENTS(entries), self);
    self->actions = actions;
    g_signal_connect_object(g_action_map_lookup_action(actions, "layout"), "notify::state",
                            G_CALLBACK(follow_layout), self, G_CONNECT_SWAPPED);
}
