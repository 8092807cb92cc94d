/* The bar of a comparison: its two sides, their totals, and how they are scaled. */
#include "gui.h"

#include <hotloupe-host/load.h>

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
    GCancellable *loading; /* or NULL */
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

/* The index of the step that keeps the slowest frames, or the filter's length. */
static guint find_slowest_step(const GPtrArray *filter)
{
    guint index = 0;
    while (index < filter->len && ((HlStep *)filter->pdata[index])->kind != HL_STEP_SLOWEST)
        index++;
    return index;
}

/* NULL stops comparing. The step that came with a comparison of frames goes with it. */
static void compare(CompareBar *self, const HlComparison *wanted)
{
    HlAnalysis *analysis = self->part.analysis;
    const GPtrArray *filter = hl_analysis_get_query(analysis)->filter;
    if (get_comparison(self) && get_comparison(self)->kind == HL_BASELINE_TYPICAL &&
        !(wanted && wanted->kind == HL_BASELINE_TYPICAL) &&
        find_slowest_step(filter) < filter->len) {
        g_autoptr(GPtrArray) without = hl_filter_replace(filter, find_slowest_step(filter), NULL);
        hl_analysis_set_filter(analysis, without);
    }
    g_autoptr(HlComparison) comparison = wanted ? hl_comparison_new(wanted) : NULL;
    hl_analysis_set_comparison(analysis, comparison);
}

static void show_layout(CompareBar *self)
{
    gtk_widget_activate_action(self->part.widget, "trace.layout", "s", "compare");
}

/* --- Other files --- */

typedef struct {
    GStrv paths;
    GStrv folders;
    GPtrArray *servers;
    bool is_after;
    GPtrArray *runs;
} Loading;

static void loading_free(void *data)
{
    Loading *loading = data;
    g_strfreev(loading->paths);
    g_strfreev(loading->folders);
    g_ptr_array_unref(loading->servers);
    g_ptr_array_unref(loading->runs);
    g_free(loading);
}

static void load_in_thread(GTask *task, void *widget, void *data, GCancellable *cancellable)
{
    const Loading *loading = data;
    HlLoadOptions options = {.folders = (const char *const *)loading->folders};
    GError *error = NULL;
    for (char **path = loading->paths; *path && !error; path++) {
        g_autoptr(HlProfile) profile =
            hl_load_profile_with(gui_get_registry(), *path, &options, NULL, cancellable, &error);
        g_autoptr(HlSymbolizer) symbolizer =
            profile ? hl_symbolizer_new(profile, gui_get_registry(), options.folders, true) : NULL;
        if (symbolizer)
            g_ptr_array_add(loading->runs,
                            hl_symbolizer_name_run(symbolizer, loading->servers, cancellable));
    }
    if (error)
        g_task_return_error(task, error);
    else
        g_task_return_boolean(task, TRUE);
}

static void stop_loading(CompareBar *self)
{
    g_cancellable_cancel(self->loading);
    g_clear_object(&self->loading);
}

static void on_loaded(GObject *source, GAsyncResult *result, void *data)
{
    CompareBar *self = data;
    g_autoptr(GError) error = NULL;
    if (!g_task_propagate_boolean(G_TASK(result), &error) &&
        g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return; /* and the bar may be gone */
    const Loading *loading = g_task_get_task_data(G_TASK(result));
    const HlComparison *old = get_comparison(self);
    HlComparison wanted = old && old->kind == HL_BASELINE_FILES ? *old : (HlComparison){0};
    *(loading->is_after ? &wanted.after : &wanted.before) = loading->runs;
    stop_loading(self);
    gui_part_queue_refresh(&self->part, 0);
    if (error)
        gui_alert(self->part.widget, _("The Trace Did Not Open"), error->message);
    else if (wanted.before)
        compare(self, &wanted);
}

static void load(CompareBar *self, const char *const *paths, bool is_after)
{
    if (g_strv_length((GStrv)paths) > HL_MAX_RUNS / 2) {
        g_autofree char *text = g_strdup_printf(_("A side has at most %d runs."), HL_MAX_RUNS / 2);
        gui_toast(self->part.widget, text);
        return;
    }
    Loading loading = {g_strdupv((GStrv)paths), gui_list_symbol_folders(),
                       gui_servers_list_allowed(), is_after, hl_runs_new()};
    stop_loading(self);
    self->loading = g_cancellable_new();
    g_autoptr(GTask) task = g_task_new(NULL, self->loading, on_loaded, self);
    g_task_set_task_data(task, g_memdup2(&loading, sizeof loading), loading_free);
    g_task_run_in_thread(task, load_in_thread);
    gui_part_queue_refresh(&self->part, 0);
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
    compare(self, &(HlComparison){HL_BASELINE_RANGE, HL_SCALE_RATE, range});
    show_layout(self);
}

static void compare_frames_of(CompareBar *self, const char *marker)
{
    const GPtrArray *filter = hl_analysis_get_query(self->part.analysis)->filter;
    g_autoptr(GPtrArray) slowest =
        hl_filter_replace(filter, find_slowest_step(filter),
                          &(HlStep){sizeof(HlStep), HL_STEP_SLOWEST, .pattern = marker});
    hl_analysis_set_filter(self->part.analysis, slowest);
    compare(self, &(HlComparison){HL_BASELINE_TYPICAL, HL_SCALE_RATE});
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
    stop_loading(data);
    compare(data, NULL);
}

static void cancel_loading(CompareBar *self)
{
    stop_loading(self);
    gui_part_queue_refresh(&self->part, 0);
}

static void on_scale_picked(CompareBar *self)
{
    if (self->is_refreshing || !get_comparison(self))
        return;
    HlComparison wanted = *get_comparison(self);
    wanted.scale = gtk_drop_down_get_selected(GTK_DROP_DOWN(self->scale));
    compare(self, &wanted);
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
    const GPtrArray *filter = hl_analysis_get_query(self->part.analysis)->filter;
    if (get_comparison(self) && get_comparison(self)->kind == HL_BASELINE_TYPICAL &&
        find_slowest_step(filter) == filter->len)
        compare(self, NULL);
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
    gtk_widget_set_visible(self->loading_box, self->loading != NULL);
    g_autoptr(GVariant) layout =
        g_action_get_state(g_action_map_lookup_action(self->actions, "layout"));
    gtk_widget_set_visible(self->part.widget,
                           shown || self->loading ||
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

GtkWidget *gui_compare_bar_new(HlAnalysis *analysis, GActionMap *actions)
{
    static const GActionEntry entries[] = {{"compare-files", choose_baseline},
                                           {"compare-more-runs", choose_runs},
                                           {"compare-range", compare_range},
                                           {"compare-frames", compare_frames},
                                           {"stop-comparing", stop_comparing}};
    GtkWidget *bar = gui_add_box(NULL, GTK_ORIENTATION_HORIZONTAL, 8, "compare-bar");
    CompareBar *self = gui_part_attach(bar, sizeof *self, analysis, refresh);
    self->actions = actions;
    g_action_map_add_action_entries(actions, entries, G_N_ELEMENTS(entries), self);
    add_controls(self);
    gtk_widget_set_visible(bar, FALSE);
    g_signal_connect_swapped(bar, "destroy", G_CALLBACK(stop_loading), self);
    g_signal_connect_object(g_action_map_lookup_action(actions, "layout"), "notify::state",
                            G_CALLBACK(follow_layout), bar, G_CONNECT_SWAPPED);
    g_signal_connect_object(analysis, "request", G_CALLBACK(on_request), bar, G_CONNECT_SWAPPED);
    return bar;
}
