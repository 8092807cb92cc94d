/* Takes what the user has chosen from one read of a trace to the next. Ids differ between the two,
 * so threads, functions, modules and markers are found again by their names. */
#include "analysis/analysis-private.h"
#include "model/profile-private.h"
#include "query/matching.h"
#include "query/spots.h"

static const HlProfile *get_profile(const HlAnalysis *analysis)
{
    return hl_snapshot_get_profile(analysis->snapshot);
}

static HlTimeRange carry_range(const HlAnalysis *self, const HlAnalysis *earlier, HlTimeRange old)
{
    return hl_profile_match_range(get_profile(earlier), old, get_profile(self));
}

/* --- Functions --- */

static char *dup_full_name(const HlSnapshot *snapshot, HlFunctionId id)
{
    const HlFunction *function = hl_snapshot_get_function(snapshot, id);
    return g_strjoin("!", function->module_name ? function->module_name : "", function->unique_name,
                     NULL);
}

/* `first` may be HL_NONE, and `path` NULL. */
static GStrv list_names(const HlSnapshot *snapshot, HlFunctionId first, const GArray *path)
{
    GPtrArray *names = g_ptr_array_new();
    if (first != HL_NONE)
        g_ptr_array_add(names, dup_full_name(snapshot, first));
    for (guint i = 0; path && i < path->len; i++)
        g_ptr_array_add(names, dup_full_name(snapshot, g_array_index(path, HlFunctionId, i)));
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}

/* Full name -> id + 1. A group that the filter no longer makes is left out. */
static GHashTable *index_functions(const HlSnapshot *snapshot)
{
    GHashTable *ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(snapshot->symbols); id++) {
        if (!(hl_snapshot_get_function(snapshot, id)->flags & HL_FUNCTION_GROUP) ||
            hl_snapshot_get_function_total(snapshot, id) > 0)
            g_hash_table_insert(ids, dup_full_name(snapshot, id), GUINT_TO_POINTER(id + 1));
    }
    return ids;
}

/* NULL unless all of them are found. */
static GArray *find_path(GHashTable *ids, GStrv names)
{
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(HlFunctionId));
    for (; *names; names++) {
        HlFunctionId id = GPOINTER_TO_UINT(g_hash_table_lookup(ids, *names)) - 1;
        if (id == HL_NONE)
            return NULL;
        g_array_append_val(path, id);
    }
    return g_steal_pointer(&path);
}

/* The names are kept until all of them are found. */
static void find_names(const HlSnapshot *snapshot, GHashTable *ids, Selection *selection)
{
    HlFunctionId function = GPOINTER_TO_UINT(g_hash_table_lookup(ids, selection->names[0])) - 1;
    if (function == HL_NONE)
        return;
    selection->function = function;
    hl_groups_unref(selection->groups);
    selection->groups = hl_groups_ref(snapshot->shape->groups);
    selection->path = selection->names[1] ? find_path(ids, selection->names + 1) : NULL;
    if (selection->path || !selection->names[1])
        g_clear_pointer(&selection->names, g_strfreev);
}

void hl_analysis_find_selected_names(HlAnalysis *self)
{
    const GPtrArray *selections = self->histories[HL_HISTORY_SELECTION].entries;
    g_autoptr(GHashTable) ids = NULL;
    for (guint i = 0; i < selections->len; i++) {
        Selection *selection = selections->pdata[i];
        if (!selection->names)
            continue;
        ids = ids ? ids : index_functions(self->snapshot);
        find_names(self->snapshot, ids, selection);
    }
    if (!self->zoom_names)
        return;
    ids = ids ? ids : index_functions(self->snapshot);
    if ((self->flame_zoom.path = find_path(ids, self->zoom_names)))
        g_clear_pointer(&self->zoom_names, g_strfreev);
}

void hl_analysis_keep_flame_zoom(HlAnalysis *self, const HlFlameZoom *zoom)
{
    G_GNUC_UNUSED g_autoptr(GArray) before = self->flame_zoom.path;
    self->flame_zoom = *zoom;
    self->flame_zoom.path = zoom->path ? g_array_ref(zoom->path) : NULL;
    g_clear_pointer(&self->zoom_names, g_strfreev);
}

/* --- Modules, markers and threads --- */

/* The same build of a module, or HL_NONE. */
static HlModuleId find_module(const HlProfile *profile, const HlModule *wanted)
{
    for (HlModuleId id = 0; id < hl_profile_count_modules(profile); id++) {
        const HlModule *module = hl_profile_get_module(profile, id);
        if (g_str_equal(module->path, wanted->path) &&
            g_strcmp0(module->build_id, wanted->build_id) == 0)
            return id;
    }
    return HL_NONE;
}

/* A spot in a module that has been rebuilt keeps its line, and loses its instructions. */
static HlSpot *carry_spot(const HlAnalysis *self, const HlAnalysis *earlier, const HlSpot *old)
{
    HlSpot *spot = hl_spot_copy(old);
    if (spot->module < hl_profile_count_modules(get_profile(earlier)))
        spot->module = find_module(get_profile(self),
                                   hl_profile_get_module(get_profile(earlier), spot->module));
    spot->end = spot->module == HL_NONE ? spot->start : spot->end;
    return spot;
}

static HlMarkerId carry_marker(const HlAnalysis *self, const HlAnalysis *earlier, HlMarkerId old)
{
    const HlProfile *profile = get_profile(self);
    const HlMarker *wanted =
        old == HL_NONE ? NULL : hl_profile_get_marker(get_profile(earlier), old);
    for (HlMarkerId id = 0; wanted && id < hl_profile_count_markers(profile); id++) {
        const HlMarker *marker = hl_profile_get_marker(profile, id);
        if (marker->time.start_ns == carry_range(self, earlier, wanted->time).start_ns &&
            g_str_equal(marker->name, wanted->name) &&
            hl_profile_get_thread(profile, marker->thread)->tid ==
                hl_profile_get_thread(get_profile(earlier), wanted->thread)->tid)
            return id;
    }
    return HL_NONE;
}

static HlEventId carry_event(const HlAnalysis *self, const HlAnalysis *earlier, HlEventId old)
{
    if (old == HL_NONE)
        return HL_NONE;
    const HlEventLog *log = hl_profile_get_events(get_profile(self));
    const HlEventLog *before = hl_profile_get_events(get_profile(earlier));
    return old < log->count && log->time_ns[old] == before->time_ns[old] ? old : HL_NONE;
}

static HlThreadId carry_thread(const HlAnalysis *self, const HlAnalysis *earlier, HlThreadId old)
{
    g_autoptr(GPtrArray) none = hl_filter_new();
    g_autoptr(GPtrArray) filter = hl_filter_replace(
        none, 0, &(HlStep){sizeof(HlStep), HL_STEP_THREADS, .n_ids = 1, .ids = &old});
    g_autoptr(GPtrArray) matched =
        hl_filter_match_tasks(filter, get_profile(earlier), get_profile(self));
    const HlStep *step = matched->pdata[0];
    return step->n_ids > 0 ? step->ids[0] : HL_NONE;
}

/* --- All of it --- */

static void carry_selections(HlAnalysis *self, const HlAnalysis *earlier)
{
    const History *old = &earlier->histories[HL_HISTORY_SELECTION];
    History *history = &self->histories[HL_HISTORY_SELECTION];
    int64_t duration_ns = hl_profile_get_duration(get_profile(self));
    g_ptr_array_set_size(history->entries, 0);
    for (guint i = 0; i < old->entries->len; i++) {
        const Selection *before = old->entries->pdata[i];
        Selection selection = {
            .function = HL_NONE,
            .marker = carry_marker(self, earlier, before->marker),
            .event = carry_event(self, earlier, before->event),
            .spot = before->spot ? carry_spot(self, earlier, before->spot) : NULL,
            .names = before->function == HL_NONE
                         ? g_strdupv(before->names)
                         : list_names(earlier->snapshot, before->function, before->path),
        };
        HlTimeRange range = carry_range(self, earlier, before->range);
        range = (HlTimeRange){MAX(range.start_ns, 0), MIN(range.end_ns, duration_ns)};
        if (range.start_ns < range.end_ns)
            selection.range = range;
        g_ptr_array_add(history->entries, g_memdup2(&selection, sizeof selection));
    }
    history->current = old->current;
    hl_analysis_restore_selection(self);
}

void hl_analysis_carry_over(HlAnalysis *self, HlAnalysis *earlier, bool keeps_own_baseline)
{
    const History *old = &earlier->histories[HL_HISTORY_FILTER];
    GPtrArray *filters = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < old->entries->len; i++)
        g_ptr_array_add(filters, hl_filter_match_tasks(old->entries->pdata[i], get_profile(earlier),
                                                       get_profile(self)));
    hl_analysis_set_filter_history(self, filters, old->current);
    hl_analysis_set_search(self, earlier->query.search);
    g_autoptr(HlComparison) comparison =
        hl_query_match_comparison(&earlier->query, get_profile(self));
    if (!keeps_own_baseline)
        hl_analysis_set_comparison(self, comparison);
    self->flame_zoom = earlier->flame_zoom;
    self->flame_zoom.path = NULL;
    self->zoom_names = earlier->flame_zoom.path
                           ? list_names(earlier->snapshot, HL_NONE, earlier->flame_zoom.path)
                           : g_strdupv(earlier->zoom_names);
    carry_selections(self, earlier);
    for (guint i = 0; i < earlier->marked_spots->len; i++) {
        HlSpot *spot = carry_spot(self, earlier, earlier->marked_spots->pdata[i]);
        if (!hl_analysis_is_spot_marked(self, spot))
            hl_analysis_toggle_spot_mark(self, spot);
        hl_spot_free(spot);
    }
    self->code_scope = (HlCodeScope){earlier->code_scope.by_path,
                                     carry_thread(self, earlier, earlier->code_scope.thread)};

    /* What showed all of the trace goes on showing all of it. */
    if (!hl_ranges_equal(earlier->visible_time, hl_snapshot_get_samples(earlier->snapshot)->span))
        hl_analysis_set_visible_time(self, carry_range(self, earlier, earlier->visible_time));
}
