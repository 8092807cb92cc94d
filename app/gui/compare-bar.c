/* The bar of a comparison: its two sides, their totals, and how they are scaled. */
#include "gui.h"

enum {
    NAME_CHARS = 48
};

typedef struct {
    GuiPart part;
    GActionMap *actions; /* the workspace's, which outlive it */
    GtkWidget *names[2]; /* before, then after */
    GtkWidget *totals[2];
    GtkWidget *while_comparing;
    GtkWidget *change;
    GtkWidget *loading_box;
    GtkWidget *scale;
    HlDocument *document; /* the window's */
    bool is_refreshing;
} CompareBar;

static const HlComparison *get_comparison(const CompareBar *self)
{
    return hl_analysis_get_query(self->part.analysis)->comparison;
}

static const HlProfile *get_profile(const CompareBar *self)
{
    return hl_snapshot_get_profile(hl_analysis_get_snapshot(self->part.analysis));
}

static void show_layout(CompareBar *self)
{
    gtk_widget_activate_action(self->part.widget, "trace.layout", "s", "compare");
}

/* --- Other files --- */

static void load(CompareBar *self, const char *const *paths, bool is_after)
{
    if (g_strv_length((GStrv)paths) > HL_MAX_RUNS / 2) {
        g_autofree char *text = g_strdup_printf(_("A side has at most %d runs."), HL_MAX_RUNS / 2);
        gui_toast(self->part.widget, text);
        return;
    }
    hl_document_compare_files(self->document, paths, !is_after);
    show_layout(self);
}

static void on_baseline_chosen(GtkWidget *bar, const char *const *paths)
{
    load(gui_part_get(bar), paths, false);
}

static void on_runs_chosen(GtkWidget *bar, const char *const *paths)
{
    load(gui_part_get(bar), paths, true);
}

/* --- Actions --- */

static void choose_baseline(GSimpleAction *action, GVariant *parameter, void *data)
{
    gui_choose_paths(((GuiPart *)data)->widget, _("Compare With"), on_baseline_chosen);
}

static void choose_runs(GSimpleAction *action, GVariant *parameter, void *data)
{
    gui_choose_paths(((GuiPart *)data)->widget, _("More Runs of This Side"), on_runs_chosen);
}

static void compare_range(GSimpleAction *action, GVariant *parameter, void *data)
{
    CompareBar *self = data;
    HlTimeRange range = hl_analysis_get_selected_range(self->part.analysis);
    hl_analysis_select_range(self->part.analysis, (HlTimeRange){0, 0}, false);
    hl_analysis_compare(self->part.analysis,
                        &(HlComparison){HL_BASELINE_RANGE, HL_SCALE_RATE, range});
    show_layout(self);
}

static void compare_frames_of(CompareBar *self, const char *marker)
{
    hl_analysis_compare_frames(self->part.analysis, marker);
    show_layout(self);
}

static void compare_frames(GSimpleAction *action, GVariant *parameter, void *data)
{
    CompareBar *self = data;
    const char *marker = hl_profile_find_frame_marker(get_profile(self));
    if (marker)
        compare_frames_of(self, marker);
    else
        gui_toast(self->part.widget,
                  _("Open the Frames view, choose the marker, and compare from its menu"));
}

static void on_request(GtkWidget *bar, HlView *view, const HlRequest *request)
{
    if (request->kind == HL_REQUEST_COMPARE_FRAMES && request->text)
        compare_frames_of(gui_part_get(bar), request->text);
}

static void stop_comparing(GSimpleAction *action, GVariant *parameter, void *data)
{
    CompareBar *self = data;
    hl_document_cancel_runs(self->document);
    hl_analysis_compare(self->part.analysis, NULL);
}

static void cancel_loading(CompareBar *self)
{
    hl_document_cancel_runs(self->document);
}

static void on_scale_picked(CompareBar *self)
{
    if (self->is_refreshing || !get_comparison(self))
        return;
    HlComparison wanted = *get_comparison(self);
    wanted.scale = gtk_drop_down_get_selected(GTK_DROP_DOWN(self->scale));
    hl_analysis_compare(self->part.analysis, &wanted);
}

/* --- Showing --- */

static void enable(const CompareBar *self, const char *action, bool is_enabled)
{
    g_simple_action_set_enabled(G_SIMPLE_ACTION(g_action_map_lookup_action(self->actions, action)),
                                is_enabled);
}

static char *describe_after(const CompareBar *self, const HlSnapshot *snapshot)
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

static void show_side(CompareBar *self, int side, const char *name, const char *total)
{
    g_autofree char *label = gui_clip_text(name, NAME_CHARS);
    gtk_label_set_text(GTK_LABEL(self->names[side]), label);
    gtk_label_set_text(GTK_LABEL(self->totals[side]), total);
}

static void show_totals(CompareBar *self, const HlSnapshot *snapshot)
{
    HlDifference total = hl_compare_node(snapshot, HL_ROOT, false);
    HlUnit unit = hl_snapshot_get_unit(snapshot);
    g_autofree char *before =
        hl_comparison_describe_baseline(hl_snapshot_get_query(snapshot)->comparison);
    g_autofree char *after = describe_after(self, snapshot);
    g_autofree char *change = hl_snapshot_describe_change(snapshot);
    show_side(self, 0, before, hl_format_weight(unit, total.before).text);
    show_side(self, 1, after, hl_format_weight(unit, total.after).text);
    gtk_label_set_text(GTK_LABEL(self->change), change);
    const char *tone = !total.is_significant        ? "secondary"
                       : total.after > total.before ? "more"
                                                    : "less";
    gtk_widget_set_css_classes(self->change, (const char *[]){"numeric", tone, NULL});
}

static void refresh(void *data, HlChanges changes)
{
    CompareBar *self = data;
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(self->part.analysis);
    const HlComparison *comparison = get_comparison(self);
    const HlComparison *shown = hl_snapshot_get_query(snapshot)->comparison;
    bool has_files = shown && shown->kind == HL_BASELINE_FILES;
    HlTimeRange range = hl_analysis_get_selected_range(self->part.analysis);
    enable(self, "compare-range", range.start_ns < range.end_ns);
    enable(self, "compare-frames", hl_profile_count_markers(get_profile(self)) > 1);
    enable(self, "compare-more-runs", has_files);
    enable(self, "stop-comparing", comparison != NULL);
    gtk_widget_action_set_enabled(GTK_WIDGET(gtk_widget_get_root(self->part.widget)),
                                  "win.swap-sides", has_files);
    if (shown)
        show_totals(self, snapshot);
    else
        show_side(self, 0, _("Choose a Baseline"), "");
    self->is_refreshing = true;
    if (comparison)
        gtk_drop_down_set_selected(GTK_DROP_DOWN(self->scale), comparison->scale);
    self->is_refreshing = false;
    gtk_widget_set_visible(self->while_comparing, shown != NULL);
    gtk_widget_set_visible(self->loading_box, hl_document_is_reading_runs(self->document));
    g_autoptr(GVariant) layout =
        g_action_get_state(g_action_map_lookup_action(self->actions, "layout"));
    gtk_widget_set_visible(self->part.widget,
                           shown || hl_document_is_reading_runs(self->document) ||
                               g_str_equal(g_variant_get_string(layout, NULL), "compare"));
}

static void follow_layout(GtkWidget *bar)
{
    gui_part_queue_refresh(gui_part_get(bar), 0);
}

/* --- Life --- */

static void add_side(CompareBar *self, GtkWidget *box, int side, GMenu *menu)
{
    const char *title = side == 0 ? _("Before") : _("After");
    gui_add_label(box, title, "secondary");
    self->names[side] = g_object_new(GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
    GtkWidget *chooser =
        g_object_new(GTK_TYPE_MENU_BUTTON, "child", self->names[side], "always-show-arrow", TRUE,
                     "menu-model", menu, "valign", GTK_ALIGN_CENTER, NULL);
    gui_name_control(chooser, title);
    gtk_box_append(GTK_BOX(box), chooser);
    self->totals[side] = gui_add_label(box, "", "numeric");
}

static void add_controls(CompareBar *self)
{
    GtkWidget *bar = self->part.widget;
    g_autoptr(GMenu) before = g_menu_new();
    gui_menu_append(before, _("Other Files…"), "trace.compare-files", NULL);
    gui_menu_append(before, _("The Selected Time Range"), "trace.compare-range", NULL);
    gui_menu_append(before, _("Typical Frames, Against the Slowest"), "trace.compare-frames", NULL);
    gui_menu_append(gui_menu_add_section(before), _("Stop Comparing"), "trace.stop-comparing",
                    NULL);
    add_side(self, bar, 0, before);

    self->loading_box = gui_add_box(bar, GTK_ORIENTATION_HORIZONTAL, 8, NULL);
    gtk_box_append(GTK_BOX(self->loading_box),
                   g_object_new(GTK_TYPE_SPINNER, "spinning", TRUE, NULL));
    gui_add_label(self->loading_box, _("Opening…"), "secondary");
    gui_add_button(self->loading_box, _("_Cancel"), G_CALLBACK(cancel_loading), self);

    GtkWidget *box = self->while_comparing = gui_add_box(bar, GTK_ORIENTATION_HORIZONTAL, 8, NULL);
    gui_add_icon_button(box, "object-flip-horizontal-symbolic", _("Swap the Sides"),
                        "win.swap-sides");
    g_autoptr(GMenu) after = g_menu_new();
    gui_menu_append(after, _("More Runs of This Side…"), "trace.compare-more-runs", NULL);
    add_side(self, box, 1, after);
    self->change = gui_add_label(box, "", NULL);
    g_object_set(self->change, "hexpand", TRUE, "margin-start", 10, "ellipsize",
                 PANGO_ELLIPSIZE_END, NULL);
    self->scale = gtk_drop_down_new_from_strings(
        (const char *const[]){_("Absolute"), _("As Shares"), _("As Rates"), NULL});
    gtk_widget_set_valign(self->scale, GTK_ALIGN_CENTER);
    gui_name_control(self->scale, _("Scale the baseline to the same total, or the same time"));
    g_signal_connect_swapped(self->scale, "notify::selected", G_CALLBACK(on_scale_picked), self);
    gtk_box_append(GTK_BOX(box), self->scale);
    gui_add_icon_button(box, "window-close-symbolic", _("Stop Comparing"), "trace.stop-comparing");
}

GtkWidget *gui_compare_bar_new(HlDocument *document, GActionMap *actions)
{
    HlAnalysis *analysis = hl_document_get_analysis(document);
    static const GActionEntry entries[] = {{"compare-files", choose_baseline},
                                           {"compare-more-runs", choose_runs},
                                           {"compare-range", compare_range},
                                           {"compare-frames", compare_frames},
                                           {"stop-comparing", stop_comparing}};
    GtkWidget *bar = gui_add_box(NULL, GTK_ORIENTATION_HORIZONTAL, 8, "compare-bar");
    CompareBar *self = gui_part_attach(bar, sizeof *self, analysis, refresh);
    self->actions = actions;
    self->document = document;
    g_action_map_add_action_entries(actions, entries, G_N_ELEMENTS(entries), self);
    add_controls(self);
    gtk_widget_set_visible(bar, FALSE);
    g_signal_connect_object(document, "notify::is-reading-runs", G_CALLBACK(follow_layout), bar,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(g_action_map_lookup_action(actions, "layout"), "notify::state",
                            G_CALLBACK(follow_layout), bar, G_CONNECT_SWAPPED);
    g_signal_connect_object(analysis, "request", G_CALLBACK(on_request), bar, G_CONNECT_SWAPPED);
    return bar;
}
