/* See load.h. */
#include "load.h"

#include <hotloupe-host/load.h>
#include <hotloupe-host/saved.h>

static void load_free(void *data)
{
    GuiLoad *load = data;
    g_clear_pointer(&load->snapshot, hl_snapshot_unref);
    g_clear_pointer(&load->symbolizer, hl_symbolizer_unref);
    g_clear_pointer(&load->swapped, hl_snapshot_unref);
    g_clear_pointer(&load->earlier, hl_snapshot_unref);
    g_clear_pointer(&load->filter, g_ptr_array_unref);
    g_array_unref(load->located);
    g_strfreev(load->symbol_folders);
    g_free(load->path);
    g_free(load);
}

static void read_trace(GuiLoad *load, GCancellable *cancellable, GError **error)
{
    HlLoadOptions options = {(const char *const *)load->symbol_folders,
                             (const void *)load->located->data, load->located->len};
    g_autoptr(HlProfile) profile = hl_load_profile_with(gui_get_registry(), load->path, &options,
                                                        &load->progress, cancellable, error);
    if (!profile)
        return;
    g_autoptr(HlSource) file = hl_profile_get_path(profile)
                                   ? hl_source_open(hl_profile_get_path(profile), NULL, NULL)
                                   : NULL;
    load->file_size = file ? hl_source_measure(file, NULL) : 0;
    load->symbolizer = hl_symbolizer_new(profile, gui_get_registry(), options.folders, true);
    hl_symbolizer_locate_all(load->symbolizer, load->located);
    g_autoptr(HlSymbols) symbols = hl_symbolizer_dup_symbols(load->symbolizer);
    HlQuery plain = {symbols, hl_profile_get_default_metric(profile)};
    const HlSavedWork *work = hl_profile_get_saved_work(profile);
    if (load->earlier) {
        const HlQuery *before = hl_snapshot_get_query(load->earlier);
        HlMetricId metric = hl_query_find_metric(before, profile);
        HlQuery same = {symbols, metric == HL_NONE ? plain.metric : metric, before->count,
                        .marks = before->marks};
        load->snapshot = hl_snapshot_new(&same, NULL, cancellable, NULL);
        load->filter =
            hl_filter_match_tasks(before->filter, hl_snapshot_get_profile(load->earlier), profile);
    } else if (work) { /* whose marks must not keep the file from opening. Its filter can be undone
                        */
        HlQuery saved = {symbols, work->metric, work->count, .marks = work->marks};
        load->snapshot = hl_snapshot_new(&saved, NULL, cancellable, NULL);
        load->filter = g_ptr_array_ref(work->filter);
    }
    if (!load->snapshot)
        load->snapshot = hl_snapshot_new(&plain, NULL, cancellable, error);
}

static void load_in_thread(GTask *task, void *source, void *data, GCancellable *cancellable)
{
    GuiLoad *load = data;
    GError *error = NULL;
    if (!load->swapped)
        read_trace(load, cancellable, &error);
    else if ((load->snapshot = hl_snapshot_new_swapped(load->swapped, cancellable, &error)))
        load->symbolizer =
            hl_symbolizer_ref(hl_symbols_get_symbolizer(hl_snapshot_get_symbols(load->snapshot)));
    if (load->snapshot)
        g_task_return_boolean(task, TRUE);
    else
        g_task_return_error(task, error);
}

GTask *gui_load_start(GuiLoad wanted, GAsyncReadyCallback done, void *data)
{
    GuiLoad *load = g_memdup2(&wanted, sizeof wanted);
    load->symbol_folders = gui_list_symbol_folders();
    load->located =
        load->located ? load->located : g_array_new(FALSE, FALSE, sizeof(HlLocatedFile));
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    GTask *task = g_task_new(NULL, cancellable, done, data);
    g_task_set_task_data(task, load, load_free);
    g_task_run_in_thread(task, load_in_thread);
    return task;
}

char *gui_load_summarize(const GuiLoad *load)
{
    const HlSnapshot *snapshot = load->snapshot;
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    g_autoptr(GArray) ranked = hl_snapshot_rank_tasks(snapshot, HL_STEP_PROCESSES);
    g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
    const char *busiest =
        ranked->len
            ? hl_profile_get_process(profile, g_array_index(ranked, HlRankedTask, 0).id)->name
            : "";
    g_autofree char *name = gui_clip_text(busiest, 40);
    if (*name)
        g_strv_builder_add(parts, name);

    bool has_times = hl_profile_get_duration(profile) > 0;
    if (has_times)
        g_strv_builder_add(
            parts, hl_format_weight(HL_UNIT_NANOSECONDS, hl_profile_get_duration(profile)).text);
    uint32_t count = hl_snapshot_get_metric(snapshot)->count;
    bool has_only_markers = count == 0 && hl_profile_count_markers(profile) > 0;
    count = has_only_markers ? hl_profile_count_markers(profile) : count;
    g_autofree char *samples = g_strdup_printf(
        has_only_markers                 ? ngettext("%s marker", "%s markers", count)
        : hl_profile_is_program(profile) ? ngettext("%s function", "%s functions", count)
        : has_times                      ? ngettext("%s sample", "%s samples", count)
                                         : ngettext("%s stack", "%s stacks", count),
        hl_format_count(count).text);
    g_strv_builder_add(parts, samples);
    g_auto(GStrv) list = g_strv_builder_end(parts);
    return g_strjoinv(" · ", list);
}
