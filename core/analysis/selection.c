/* What is selected, marked and in sight, for all views at once. */
#include "analysis/analysis-private.h"
#include "query/spots.h"

static Selection *get_selection(HlAnalysis *self)
{
    return hl_analysis_get_current(self, HL_HISTORY_SELECTION);
}

static void selection_free(void *data)
{
    Selection *selection = data;
    g_clear_pointer(&selection->path, g_array_unref);
    g_clear_pointer(&selection->spot, hl_spot_free);
    hl_groups_unref(selection->groups);
    g_strfreev(selection->names);
    g_free(selection);
}

static void set_preview(HlAnalysis *self, HlTimeRange range)
{
    if (!hl_ranges_equal(range, self->query.preview)) {
        self->query.preview = range;
        hl_analysis_ask(self);
    }
}

static void remember_selection(HlAnalysis *self, HlFunctionId function, GArray *path)
{
    Selection selection = {function,
                           path ? g_array_ref(path) : NULL,
                           self->selected_range,
                           HL_NONE,
                           HL_NONE,
                           .groups = hl_groups_ref(self->snapshot->shape->groups)};
    const Selection *before =
        self->histories[HL_HISTORY_SELECTION].entries->len > 0 ? get_selection(self) : NULL;
    if (before && before->groups && before->function == function && !path) {
        hl_groups_unref(selection.groups);
        selection.groups = hl_groups_ref(before->groups);
    }
    if (before && before->spot && before->function == function)
        selection.spot = hl_spot_copy(before->spot);
    hl_analysis_remember(self, HL_HISTORY_SELECTION, g_memdup2(&selection, sizeof selection));
}

void hl_analysis_select_function(HlAnalysis *analysis, HlFunctionId function)
{
    const Selection *selection = get_selection(analysis);
    g_return_if_fail(function == HL_NONE ||
                     function < hl_symbols_count_functions(analysis->snapshot->symbols));
    if (selection->function == function && !selection->path && selection->marker == HL_NONE &&
        selection->event == HL_NONE)
        return;
    remember_selection(analysis, function, NULL);
    analysis->selected_node = HL_NONE;
    hl_analysis_announce(analysis, HL_CHANGE_SELECTION);
}

void hl_analysis_select_node(HlAnalysis *analysis, HlNodeId node)
{
    const HlTree *tree = hl_snapshot_get_tree(analysis->snapshot);
    if (node == HL_ROOT || node >= tree->count) {
        hl_analysis_select_function(analysis, HL_NONE);
    } else if (node != analysis->selected_node) {
        g_autoptr(GArray) path = hl_snapshot_list_path(analysis->snapshot, node);
        remember_selection(analysis, tree->function[node], path);
        analysis->selected_node = node;
        hl_analysis_announce(analysis, HL_CHANGE_SELECTION);
    }
}

static void select_moment(HlAnalysis *self, HlMarkerId marker, HlEventId event, HlTimeRange time)
{
    if (marker == get_selection(self)->marker && event == get_selection(self)->event)
        return;
    time.start_ns = MAX(time.start_ns, 0);
    time.end_ns =
        MIN(time.end_ns, hl_profile_get_duration(hl_snapshot_get_profile(self->snapshot)));
    self->selected_range = time.start_ns < time.end_ns ? time : (HlTimeRange){0, 0};
    self->selected_node = HL_NONE;
    remember_selection(self, HL_NONE, NULL);
    get_selection(self)->marker = marker;
    get_selection(self)->event = event;
    set_preview(self, (HlTimeRange){0, 0});
    hl_analysis_announce(self, HL_CHANGE_SELECTION | HL_CHANGE_RANGE);
}

void hl_analysis_select_marker(HlAnalysis *analysis, HlMarkerId marker)
{
    const HlProfile *profile = hl_snapshot_get_profile(analysis->snapshot);
    g_return_if_fail(marker == HL_NONE || marker < hl_profile_count_markers(profile));
    select_moment(analysis, marker, HL_NONE,
                  marker == HL_NONE ? (HlTimeRange){0, 0}
                                    : hl_profile_get_marker(profile, marker)->time);
}

void hl_analysis_select_event(HlAnalysis *analysis, HlEventId event)
{
    const HlEventLog *log = hl_profile_get_events(hl_snapshot_get_profile(analysis->snapshot));
    g_return_if_fail(event == HL_NONE || event < log->count);
    select_moment(analysis, HL_NONE, event,
                  event == HL_NONE ? (HlTimeRange){0, 0}
                                   : (HlTimeRange){log->time_ns[event],
                                                   log->time_ns[event] + log->duration_ns[event]});
}

HlEventId hl_analysis_get_selected_event(HlAnalysis *analysis)
{
    return get_selection(analysis)->event;
}

HlMarkerId hl_analysis_get_selected_marker(HlAnalysis *analysis)
{
    return get_selection(analysis)->marker;
}

void hl_analysis_select_match(HlAnalysis *analysis, int direction)
{
    const GArray *matches = hl_snapshot_get_matches(analysis->snapshot)->functions;
    if (matches->len == 0)
        return;
    guint next = direction > 0 ? 0 : matches->len - 1;
    for (guint i = 0; i < matches->len; i++) {
        if (g_array_index(matches, HlFunctionId, i) == hl_analysis_get_selected_function(analysis))
            next = (i + matches->len + (guint)direction) % matches->len;
    }
    hl_analysis_select_function(analysis, g_array_index(matches, HlFunctionId, next));
}

HlFunctionId hl_analysis_get_selected_function(HlAnalysis *analysis)
{
    return get_selection(analysis)->function;
}

HlNodeId hl_analysis_get_selected_node(HlAnalysis *analysis)
{
    return analysis->selected_node;
}

void hl_analysis_select_spot(HlAnalysis *analysis, const HlSpot *spot)
{
    Selection *selection = get_selection(analysis);
    HlSpot *copy = spot ? hl_spot_copy(spot) : NULL;
    g_clear_pointer(&selection->spot, hl_spot_free);
    selection->spot = copy;
    hl_analysis_announce(analysis, HL_CHANGE_SPOT);
}

const HlSpot *hl_analysis_get_selected_spot(HlAnalysis *analysis)
{
    return get_selection(analysis)->spot;
}

static gboolean touches(const void *a, const void *b)
{
    return hl_spots_touch(a, b);
}

bool hl_analysis_is_spot_marked(HlAnalysis *analysis, const HlSpot *spot)
{
    return g_ptr_array_find_with_equal_func(analysis->marked_spots, spot, touches, NULL);
}

void hl_analysis_toggle_spot_mark(HlAnalysis *analysis, const HlSpot *spot)
{
    GPtrArray *marked = analysis->marked_spots;
    guint before = marked->len;
    for (guint index = 0; g_ptr_array_find_with_equal_func(marked, spot, touches, &index);)
        g_ptr_array_remove_index(marked, index);
    if (marked->len == before && hl_spots_touch(spot, spot))
        g_ptr_array_add(marked, hl_spot_copy(spot));
    hl_analysis_announce(analysis, HL_CHANGE_SPOT);
}

GPtrArray *hl_analysis_list_marked_spots(HlAnalysis *analysis)
{
    GPtrArray *spots = g_ptr_array_new_with_free_func((GDestroyNotify)hl_spot_free);
    for (guint i = 0; i < analysis->marked_spots->len; i++)
        g_ptr_array_add(spots, hl_spot_copy(analysis->marked_spots->pdata[i]));
    return spots;
}

void hl_analysis_set_code_scope(HlAnalysis *analysis, HlCodeScope scope)
{
    analysis->code_scope = scope;
    hl_analysis_announce(analysis, HL_CHANGE_SELECTION);
}

HlCodeScope hl_analysis_get_code_scope(HlAnalysis *analysis)
{
    return analysis->code_scope;
}

void hl_analysis_select_range(HlAnalysis *analysis, HlTimeRange range, bool preview)
{
    const Selection *selection = get_selection(analysis);
    HlMarkerId marker = selection->marker;
    HlEventId event = selection->event;
    if (range.start_ns >= range.end_ns)
        range = (HlTimeRange){0, 0};
    analysis->selected_range = range;
    if (!preview && !hl_ranges_equal(range, selection->range))
        remember_selection(analysis, selection->function, selection->path);

    set_preview(analysis, preview ? range : (HlTimeRange){0, 0});
    hl_analysis_announce(analysis,
                         HL_CHANGE_RANGE | (marker != get_selection(analysis)->marker ||
                                                    event != get_selection(analysis)->event
                                                ? HL_CHANGE_SELECTION
                                                : 0));
}

HlTimeRange hl_analysis_get_selected_range(HlAnalysis *analysis)
{
    return analysis->selected_range;
}

void hl_analysis_set_visible_time(HlAnalysis *analysis, HlTimeRange range)
{
    HlTimeRange span = hl_snapshot_get_samples(analysis->snapshot)->span;
    uint64_t wanted =
        range.end_ns > range.start_ns ? (uint64_t)range.end_ns - (uint64_t)range.start_ns : 1;
    int64_t length = (int64_t)MIN(wanted, (uint64_t)(span.end_ns - span.start_ns));
    range.start_ns = CLAMP(range.start_ns, span.start_ns, span.end_ns - length);
    range.end_ns = range.start_ns + length;
    if (!hl_ranges_equal(range, analysis->visible_time)) {
        analysis->visible_time = range;
        hl_analysis_announce(analysis, HL_CHANGE_VISIBLE_TIME);
    }
}

HlTimeRange hl_analysis_get_visible_time(HlAnalysis *analysis)
{
    return analysis->visible_time;
}

void hl_analysis_find_selected_node(HlAnalysis *self)
{
    hl_analysis_find_selected_names(self);
    const Selection *selection = get_selection(self);
    self->selected_node =
        selection->path ? hl_snapshot_find_path(self->snapshot, selection->path) : HL_NONE;
}

void hl_analysis_restore_selection(HlAnalysis *self)
{
    self->selected_range = get_selection(self)->range;
    set_preview(self, (HlTimeRange){0, 0});
    hl_analysis_find_selected_node(self);
    hl_analysis_announce(self, HL_CHANGE_SELECTION | HL_CHANGE_RANGE);
}

void hl_analysis_start_selection(HlAnalysis *self)
{
    self->histories[HL_HISTORY_SELECTION].entries = g_ptr_array_new_with_free_func(selection_free);
    self->selected_node = self->code_scope.thread = HL_NONE;
    self->visible_time = hl_snapshot_get_samples(self->snapshot)->span;
    remember_selection(self, HL_NONE, NULL);
    self->marked_spots = g_ptr_array_new_with_free_func((GDestroyNotify)hl_spot_free);
}
