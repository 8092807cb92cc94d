/* The timeline's pointer, keys and actions. */
#include "timeline.h"

#include <glib/gi18n-lib.h>
#include <math.h>

enum {
    HOVER_REACH = 3, /* how far either side of the pointer samples count */
};

static const HlProfile *get_profile(const Timeline *self)
{
    return hl_snapshot_get_profile(hl_view_get_snapshot(self->view));
}

static bool has_range(const Timeline *self)
{
    HlTimeRange range = hl_analysis_get_selected_range(self->analysis);
    return range.start_ns < range.end_ns;
}

static int64_t get_visible_length(const Timeline *self)
{
    HlTimeRange visible = hl_analysis_get_visible_time(self->analysis);
    return visible.end_ns - visible.start_ns;
}

static guint find_track(const Timeline *self, double y)
{
    if (y < HEADER_HEIGHT || !self->charts)
        return G_MAXUINT;
    return tracks_find(self->charts->survey->tracks,
                       y - HEADER_HEIGHT + hl_view_get_viewport(self->view)->scroll_y);
}

static guint find_focused_track(const Timeline *self)
{
    for (guint i = 0; self->focus.kind != HL_SUBJECT_NONE && i < timeline_count_tracks(self); i++) {
        HlSubject subject = track_get_subject(timeline_get_track(self, i));
        if (subject.kind == self->focus.kind && subject.id == self->focus.id)
            return i;
    }
    return G_MAXUINT;
}

static HlNodeId find_stack_at(const Timeline *self, double x, double y)
{
    const Track *track = timeline_get_track(self, find_track(self, y));
    if (!self->charts || x < HL_AXIS_LEFT || y < HL_AXIS_RULER_HEIGHT ||
        (y >= HEADER_HEIGHT && !track))
        return HL_NONE;
    HlSnapshot *snapshot = hl_view_get_snapshot(self->view);
    HlTimeRange near = {hl_time_axis_get_time(self->axis, x - HOVER_REACH),
                        hl_time_axis_get_time(self->axis, x + HOVER_REACH) + 1};
    HlNodeId node = find_heaviest_stack(snapshot, track, near);
    /* Zoomed far in, or in a wait, the pointer is inside the interval of the sample that follows.
     */
    const Survey *survey = self->charts->survey;
    if (hl_snapshot_get_unit(snapshot) != HL_UNIT_NANOSECONDS ||
        hl_snapshot_get_tree(survey->snapshot) != hl_snapshot_get_tree(snapshot))
        return node;
    bool has_spans = hl_snapshot_get_metric(snapshot)->has_spans;
    if (track && track->kind == TRACK_THREAD && (node == HL_NONE || has_spans)) {
        HlNodeId covering =
            find_covering_stack(survey, track->id, hl_time_axis_get_time(self->axis, x));
        return covering == HL_NONE ? node : covering;
    }
    near.end_ns += MIN(survey->heaviest, INT64_MAX - near.end_ns);
    return node != HL_NONE || has_spans ? node : find_heaviest_stack(snapshot, track, near);
}

static void describe_stack(Timeline *self, HlNodeId node, int64_t time_ns)
{
    const HlSnapshot *snapshot = hl_view_get_snapshot(self->view);
    const HlTree *tree = hl_snapshot_get_tree(snapshot);
    g_string_append(self->detail, self->detail->len ? "\n" : "");
    g_string_append_printf(self->detail, _("Heaviest stack at %s"),
                           hl_format_time(time_ns, get_visible_length(self) / 500).text);
    for (int i = 0; node != HL_ROOT && i <= HOVER_FRAMES; node = tree->parent[node], i++) {
        const char *name = hl_snapshot_get_function(snapshot, tree->function[node])->label;
        g_string_append_printf(self->detail, "\n%s%s", i > 0 ? "← " : "",
                               i < HOVER_FRAMES ? name : "…");
    }
}

/* The marker in the column at `x`, or in the nearest one within reach. */
static HlMarkerId find_marker_at(const Timeline *self, double x, double y)
{
    const Charts *charts = self->charts;
    const HlMarkerId *shown =
        charts && x >= HL_AXIS_LEFT ? charts_get_markers(charts, find_track(self, y)) : NULL;
    if (!shown)
        return HL_NONE;
    double origin = hl_time_axis_get_x(self->axis, charts->time.start_ns);
    double width = hl_time_axis_get_x(self->axis, charts->time.end_ns) - origin;
    static const double offsets[] = {0, -COLUMN_WIDTH, COLUMN_WIDTH, -2 * COLUMN_WIDTH,
                                     2 * COLUMN_WIDTH};
    for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++) {
        double column = (x + offsets[i] - origin) / width * charts->n_columns;
        if (column >= 0 && column < charts->n_columns && shown[(int)column] != HL_NONE)
            return shown[(int)column];
    }
    return HL_NONE;
}

static void describe_counter(Timeline *self, HlCounterId id, int64_t time_ns)
{
    const HlCounter *counter = hl_profile_get_counter(get_profile(self), id);
    uint32_t later =
        hl_times_bisect(counter->time_ns, counter->count, time_ns + (time_ns < HL_TIME_MAX));
    if (later == 0)
        return;
    /* Translators: a counter's name, a moment, and its value then. */
    g_string_printf(self->detail, _("%s at %s: %s"), counter->name,
                    hl_format_time(time_ns, get_visible_length(self) / 500).text,
                    hl_format_weight(counter->unit, counter->value[later - 1]).text);
}

void timeline_hit_test(void *state, double x, double y, HlHit *hit)
{
    Timeline *self = state;
    int64_t time_ns = hl_time_axis_get_time(self->axis, x);
    hl_time_axis_hit_test(self->axis, x, y, hit);
    guint index = find_track(self, y);
    const Track *track = timeline_get_track(self, index);
    HlMarkerId marker = find_marker_at(self, x, y);
    if (track) {
        hit->subject =
            marker != HL_NONE ? (HlSubject){HL_SUBJECT_MARKER, marker} : track_get_subject(track);
        hit->area = timeline_get_track_rect(self, index);
    }
    g_string_truncate(self->detail, 0);
    if (track && track->kind == TRACK_COUNTER && x >= HL_AXIS_LEFT)
        describe_counter(self, track->id, time_ns);
    bool is_in_thread = track && track->kind == TRACK_THREAD && x >= HL_AXIS_LEFT;
    if (is_in_thread)
        states_describe(get_profile(self), track->id, time_ns, self->detail);
    bool is_in_wait = is_in_thread && wakes_describe_wait(self, track->id, time_ns);
    HlNodeId node = is_in_wait ? HL_NONE : find_stack_at(self, x, y);
    if (node != HL_NONE)
        describe_stack(self, node, time_ns);
    hit->detail = self->detail->len ? self->detail->str : NULL;
}

void timeline_get_focus(void *state, HlHit *hit)
{
    Timeline *self = state;
    guint index = find_focused_track(self);
    if (timeline_get_track(self, index)) {
        hit->subject = self->focus;
        hit->area = timeline_get_track_rect(self, index);
        hit->area.width = HL_AXIS_LEFT;
        HlTimeRange range = hl_analysis_get_selected_range(self->analysis);
        g_string_assign(self->detail, hl_format_range(range).text);
        if (self->focus.kind == HL_SUBJECT_THREAD)
            states_describe(get_profile(self), self->focus.id, range.start_ns, self->detail);
        hit->detail = wakes_describe_visit(self) || has_range(self) ? self->detail->str : NULL;
    } else if (has_range(self)) {
        hit->subject.kind = HL_SUBJECT_RANGE;
    }
}

static bool filter_focused_track(Timeline *self, bool hides)
{
    HlStep step = {.size = sizeof step,
                   .kind =
                       self->focus.kind == HL_SUBJECT_THREAD ? HL_STEP_THREADS : HL_STEP_PROCESSES,
                   .hides = hides,
                   .n_ids = 1,
                   .ids = &self->focus.id};
    if (find_focused_track(self) == G_MAXUINT)
        return false;
    hl_analysis_add_step(self->analysis, &step);
    return true;
}

static void step_between_tracks(Timeline *self, int direction)
{
    guint focused = find_focused_track(self);
    guint index = focused == G_MAXUINT ? 0 : focused + (guint)direction;
    const Track *track = timeline_get_track(self, index);
    while (track && track_get_subject(track).kind == HL_SUBJECT_NONE)
        track = timeline_get_track(self, index += focused == G_MAXUINT ? 1 : (guint)direction);
    if (track) {
        self->focus = track_get_subject(track);
        self->visit.waker = HL_NONE;
        hl_view_reveal(self->view, HEADER_HEIGHT + track->top, TRACK_HEIGHT);
    } else if (direction < 0) {
        hl_view_scroll_to(self->view, 0);
    }
}

static void handle_click(Timeline *self, const HlEvent *event)
{
    const Track *track = timeline_get_track(self, find_track(self, event->y));
    self->focus = track ? track_get_subject(track) : (HlSubject){HL_SUBJECT_NONE, 0};
    self->cursor_ns = event->x < HL_AXIS_LEFT ? -1 : hl_time_axis_get_time(self->axis, event->x);
    self->visit.waker = HL_NONE;
    hl_view_set_status(self->view, NULL);
    if (event->x < HL_AXIS_LEFT) {
        if (event->clicks == 2)
            filter_focused_track(self, false);
    } else if (find_marker_at(self, event->x, event->y) != HL_NONE) {
        hl_analysis_select_marker(self->analysis, find_marker_at(self, event->x, event->y));
    } else if (has_range(self)) {
        hl_analysis_select_range(self->analysis, (HlTimeRange){0, 0}, false);
    } else {
        hl_analysis_select_node(self->analysis, find_stack_at(self, event->x, event->y));
    }
}

void timeline_activate(void *state, const char *action)
{
    Timeline *self = state;
    if (!g_str_equal(action, "go-to-waker")) {
        hl_time_axis_activate(self->axis, action);
        return;
    }
    /* Without a click, the moment is the middle of what is selected, or in sight. */
    HlTimeRange range = has_range(self) ? hl_analysis_get_selected_range(self->analysis)
                                        : hl_analysis_get_visible_time(self->analysis);
    bool has_cursor = self->cursor_ns >= 0 && (!has_range(self) || self->visit.waker != HL_NONE);
    if (find_focused_track(self) == G_MAXUINT || self->focus.kind != HL_SUBJECT_THREAD)
        hl_view_set_status(self->view, _("Click a thread’s wait first"));
    else
        wakes_go_to_waker(self, self->focus.id,
                          has_cursor ? self->cursor_ns
                                     : range.start_ns + (range.end_ns - range.start_ns) / 2);
}

bool timeline_handle_event(void *state, const HlEvent *event)
{
    Timeline *self = state;
    bool is_key = event->type == HL_EVENT_KEY && !(event->modifiers & HL_MODIFIER_CONTROL);
    if (hl_time_axis_handle_event(self->axis, event))
        return true;
    if (event->type == HL_EVENT_CLICK)
        handle_click(self, event);
    else if (is_key && (event->key == HL_KEY_UP || event->key == HL_KEY_DOWN))
        step_between_tracks(self, event->key == HL_KEY_UP ? -1 : 1);
    else
        return is_key && (event->key == HL_KEY_RETURN || event->key == HL_KEY_DELETE) &&
               filter_focused_track(self, event->key == HL_KEY_DELETE);
    return true;
}
