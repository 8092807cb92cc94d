/* The timeline's pointer, keys and actions. */
#include "timeline.h"

#include <glib/gi18n-lib.h>
#include <math.h>

enum {
    GRIP = 4,        /* how near a range's edge a drag moves that edge */
    HOVER_REACH = 3, /* how far either side of the pointer samples count */
    HOVER_FRAMES = 8,
    PAN_STEP = 48,
    KEY_STEPS = 20, /* presses of an arrow key to cross the visible time */
    LEAST_VISIBLE_NS = 1000,
};

#define WHEEL_ZOOM 1.3
#define BUTTON_ZOOM 2.0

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

static HlTimeRange get_span(const Timeline *self)
{
    return hl_snapshot_get_samples(hl_view_get_snapshot(self->view))->span;
}

static void show_time(Timeline *self, double start_ns, double length_ns)
{
    HlTimeRange span = get_span(self);
    int64_t length = span.end_ns - span.start_ns;
    if (length_ns < (double)length)
        length = (int64_t)length_ns;
    int64_t start = (int64_t)CLAMP(start_ns, 0, (double)(span.end_ns - length));
    start = MIN(start, span.end_ns - length);
    hl_analysis_set_visible_time(self->analysis, (HlTimeRange){start, start + length});
}

static void zoom_by(Timeline *self, double factor, int64_t anchor_ns)
{
    double length = (double)MAX(get_visible_length(self), 1);
    double along =
        (double)(anchor_ns - hl_analysis_get_visible_time(self->analysis).start_ns) / length;
    length = fmax(length / factor, LEAST_VISIBLE_NS);
    show_time(self, (double)anchor_ns - CLAMP(along, 0, 1) * length, length);
}

static void pan_by(Timeline *self, double distance)
{
    double length = (double)get_visible_length(self);
    double start = (double)hl_analysis_get_visible_time(self->analysis).start_ns;
    if (distance != 0)
        show_time(self, start + length * distance / timeline_get_chart_width(self), length);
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

/* If `x` is at an edge of the range, gives the other edge. */
static bool find_opposite_edge(const Timeline *self, double x, int64_t *edge_ns)
{
    HlTimeRange range = hl_analysis_get_selected_range(self->analysis);
    double to_start = fabs(x - timeline_get_x(self, range.start_ns));
    double to_end = fabs(x - timeline_get_x(self, range.end_ns));
    *edge_ns = to_start < to_end ? range.end_ns : range.start_ns;
    return has_range(self) && fmin(to_start, to_end) <= GRIP;
}

static HlNodeId find_stack_at(const Timeline *self, double x, double y)
{
    const Track *track = timeline_get_track(self, find_track(self, y));
    if (!self->charts || x < NAMES_WIDTH || y < RULER_HEIGHT || (y >= HEADER_HEIGHT && !track))
        return HL_NONE;
    HlSnapshot *snapshot = hl_view_get_snapshot(self->view);
    HlTimeRange near = {timeline_get_time(self, x - HOVER_REACH),
                        timeline_get_time(self, x + HOVER_REACH) + 1};
    HlNodeId node = find_heaviest_stack(snapshot, track, near);
    /* Zoomed far in, the pointer is inside the interval of the sample that follows. */
    if (node == HL_NONE && hl_snapshot_get_unit(snapshot) == HL_UNIT_NANOSECONDS) {
        near.end_ns += MIN(self->charts->survey->heaviest, INT64_MAX - near.end_ns);
        node = find_heaviest_stack(snapshot, track, near);
    }
    return node;
}

static const char *describe_stack(Timeline *self, HlNodeId node, int64_t time_ns)
{
    const HlSnapshot *snapshot = hl_view_get_snapshot(self->view);
    const HlTree *tree = hl_snapshot_get_tree(snapshot);
    g_string_printf(self->detail, _("Heaviest stack at %s"),
                    hl_format_time(time_ns, get_visible_length(self) / 500).text);
    for (int i = 0; node != HL_ROOT && i <= HOVER_FRAMES; node = tree->parent[node], i++) {
        g_autofree char *name =
            hl_name_shorten(hl_snapshot_get_function(snapshot, tree->function[node])->name);
        g_string_append_printf(self->detail, "\n%s%s", i > 0 ? "← " : "",
                               i < HOVER_FRAMES ? name : "…");
    }
    return self->detail->str;
}

/* The marker in the column at `x`, or in the nearest one within reach. */
static HlMarkerId find_marker_at(const Timeline *self, double x, double y)
{
    const Charts *charts = self->charts;
    const HlMarkerId *shown =
        charts && x >= NAMES_WIDTH ? charts_get_markers(charts, find_track(self, y)) : NULL;
    if (!shown)
        return HL_NONE;
    double origin = timeline_get_x(self, charts->time.start_ns);
    double width = timeline_get_x(self, charts->time.end_ns) - origin;
    static const double offsets[] = {0, -COLUMN_WIDTH, COLUMN_WIDTH, -2 * COLUMN_WIDTH,
                                     2 * COLUMN_WIDTH};
    for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++) {
        double column = (x + offsets[i] - origin) / width * charts->n_columns;
        if (column >= 0 && column < charts->n_columns && shown[(int)column] != HL_NONE)
            return shown[(int)column];
    }
    return HL_NONE;
}

static const char *describe_counter(Timeline *self, HlCounterId id, int64_t time_ns)
{
    const HlCounter *counter =
        hl_profile_get_counter(hl_snapshot_get_profile(hl_view_get_snapshot(self->view)), id);
    uint32_t later =
        hl_times_bisect(counter->time_ns, counter->count, time_ns + (time_ns < HL_TIME_MAX));
    if (later == 0)
        return NULL;
    /* Translators: a counter's name, a moment, and its value then. */
    g_string_printf(self->detail, _("%s at %s: %s"), counter->name,
                    hl_format_time(time_ns, get_visible_length(self) / 500).text,
                    hl_format_weight(counter->unit, counter->value[later - 1]).text);
    return self->detail->str;
}

void timeline_hit_test(void *state, double x, double y, HlHit *hit)
{
    Timeline *self = state;
    int64_t time_ns = timeline_get_time(self, x);
    int64_t edge_ns = 0;
    HlTimeRange range = hl_analysis_get_selected_range(self->analysis);
    bool on_button = hl_rect_contains(self->filter_button, x, y);
    if (x >= NAMES_WIDTH)
        hit->cursor = on_button                               ? "pointer"
                      : find_opposite_edge(self, x, &edge_ns) ? "ew-resize"
                                                              : NULL;
    if (on_button || (y < RULER_HEIGHT && x >= NAMES_WIDTH && time_ns >= range.start_ns &&
                      time_ns < range.end_ns))
        hit->subject.kind = HL_SUBJECT_RANGE;

    guint index = find_track(self, y);
    const Track *track = timeline_get_track(self, index);
    HlMarkerId marker = find_marker_at(self, x, y);
    if (track) {
        hit->subject =
            marker != HL_NONE ? (HlSubject){HL_SUBJECT_MARKER, marker} : track_get_subject(track);
        hit->area = timeline_get_track_rect(self, index);
    }
    if (track && track->kind == TRACK_COUNTER && x >= NAMES_WIDTH)
        hit->detail = describe_counter(self, track->id, time_ns);
    HlNodeId node = find_stack_at(self, x, y);
    if (node != HL_NONE)
        hit->detail = describe_stack(self, node, time_ns);
}

void timeline_get_focus(void *state, HlHit *hit)
{
    Timeline *self = state;
    guint index = find_focused_track(self);
    if (timeline_get_track(self, index)) {
        hit->subject = self->focus;
        hit->area = timeline_get_track_rect(self, index);
        hit->area.width = NAMES_WIDTH;
        HlLabel range = hl_format_range(hl_analysis_get_selected_range(self->analysis));
        hit->detail = has_range(self) ? g_string_assign(self->detail, range.text)->str : NULL;
    } else if (has_range(self)) {
        hit->subject.kind = HL_SUBJECT_RANGE;
        hit->area = self->filter_button;
    }
}

static bool filter_to_range(Timeline *self)
{
    HlStep step = {.size = sizeof step,
                   .kind = HL_STEP_TIME,
                   .range = hl_analysis_get_selected_range(self->analysis)};
    if (!has_range(self))
        return false;
    self->drag = DRAG_NONE;
    hl_analysis_add_step(self->analysis, &step);
    return true;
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

void timeline_activate(void *state, const char *action)
{
    Timeline *self = state;
    HlTimeRange around = has_range(self) ? hl_analysis_get_selected_range(self->analysis)
                                         : hl_analysis_get_visible_time(self->analysis);
    if (g_str_equal(action, "zoom-fit"))
        hl_analysis_set_visible_time(self->analysis, get_span(self));
    else if (g_str_equal(action, "zoom-to-selection"))
        hl_analysis_set_visible_time(self->analysis, around);
    else
        zoom_by(self, g_str_equal(action, "zoom-in") ? BUTTON_ZOOM : 1 / BUTTON_ZOOM,
                around.start_ns + (around.end_ns - around.start_ns) / 2);
}

/* Arrows move the range, or the view if there is none. With Shift they move the range's end. */
static void step_sideways(Timeline *self, int direction, bool extends)
{
    if (!extends && !has_range(self)) {
        pan_by(self, direction * timeline_get_chart_width(self) / KEY_STEPS);
        return;
    }
    HlTimeRange visible = hl_analysis_get_visible_time(self->analysis);
    HlTimeRange range = has_range(self) ? hl_analysis_get_selected_range(self->analysis)
                                        : (HlTimeRange){visible.start_ns, visible.start_ns};
    int64_t distance = direction * MAX(get_visible_length(self) / KEY_STEPS, 1);
    distance = MIN(distance, get_span(self).end_ns - range.end_ns);
    if (!extends) {
        distance = MAX(distance, get_span(self).start_ns - range.start_ns);
        range.start_ns += distance;
    }
    range.end_ns += distance;
    hl_analysis_select_range(self->analysis, range, false);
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
        hl_view_reveal(self->view, HEADER_HEIGHT + track->top, TRACK_HEIGHT);
    } else if (direction < 0) {
        hl_view_scroll_to(self->view, 0);
    }
}

static bool handle_key(Timeline *self, const HlEvent *event)
{
    switch (event->key) {
    case HL_KEY_LEFT:
    case HL_KEY_RIGHT:
        step_sideways(self, event->key == HL_KEY_LEFT ? -1 : 1,
                      event->modifiers & HL_MODIFIER_SHIFT);
        return true;
    case HL_KEY_UP:
    case HL_KEY_DOWN:
        step_between_tracks(self, event->key == HL_KEY_UP ? -1 : 1);
        return true;
    case HL_KEY_RETURN:
        return filter_to_range(self) || filter_focused_track(self, false);
    case HL_KEY_DELETE:
        return filter_focused_track(self, true);
    case HL_KEY_ESCAPE:
        if (!has_range(self))
            return false;
        self->drag = DRAG_NONE;
        hl_analysis_select_range(self->analysis, (HlTimeRange){0, 0}, false);
        return true;
    default:
        return false;
    }
}

static void handle_click(Timeline *self, const HlEvent *event)
{
    const Track *track = timeline_get_track(self, find_track(self, event->y));
    if (hl_rect_contains(self->filter_button, event->x, event->y)) {
        filter_to_range(self);
        return;
    }
    self->focus = track ? track_get_subject(track) : (HlSubject){HL_SUBJECT_NONE, 0};
    if (event->x < NAMES_WIDTH) {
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

static void begin_drag(Timeline *self, const HlEvent *event)
{
    self->drag = event->x < NAMES_WIDTH - GRIP          ? DRAG_NONE
                 : event->modifiers & HL_MODIFIER_SHIFT ? DRAG_PAN
                                                        : DRAG_SELECT;
    if (!find_opposite_edge(self, event->x, &self->anchor_ns))
        self->anchor_ns = timeline_get_time(self, event->x);
}

static void continue_drag(Timeline *self, const HlEvent *event)
{
    int64_t time_ns = timeline_get_time(self, event->x);
    if (self->drag == DRAG_PAN)
        pan_by(self, -event->dx);
    else if (self->drag == DRAG_SELECT)
        hl_analysis_select_range(
            self->analysis,
            (HlTimeRange){MIN(time_ns, self->anchor_ns), MAX(time_ns, self->anchor_ns)},
            event->type == HL_EVENT_DRAG);
}

bool timeline_handle_event(void *state, const HlEvent *event)
{
    Timeline *self = state;
    bool sideways = event->modifiers & HL_MODIFIER_SHIFT;
    bool with_control = event->modifiers & HL_MODIFIER_CONTROL;
    switch (event->type) {
    case HL_EVENT_CLICK:
        handle_click(self, event);
        return true;
    case HL_EVENT_DRAG_BEGIN:
        begin_drag(self, event);
        return true;
    case HL_EVENT_DRAG:
    case HL_EVENT_DRAG_END:
        continue_drag(self, event);
        return true;
    case HL_EVENT_SCROLL:
        if (with_control)
            zoom_by(self, pow(WHEEL_ZOOM, -event->dy), timeline_get_time(self, event->x));
        else
            pan_by(self, PAN_STEP * (event->dx + (sideways ? event->dy : 0)));
        return with_control || sideways;
    case HL_EVENT_KEY:
        return !with_control && handle_key(self, event);
    default:
        return false;
    }
}
