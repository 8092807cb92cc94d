/* See hotloupe/time-axis.h. */
#include "view/time-axis-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

enum {
    RIGHT_MARGIN = 10,
    GRIP = 4,       /* how near a range's edge a drag moves that edge */
    KEY_STEPS = 20, /* presses of a key to cross the visible time */
    LEAST_VISIBLE_NS = 100,
};

HlTimeAxis *hl_time_axis_new(HlView *view, HlAxisFlags flags)
{
    return g_memdup2(&(HlTimeAxis){view, hl_view_get_analysis(view), flags}, sizeof(HlTimeAxis));
}

void hl_time_axis_free(HlTimeAxis *axis)
{
    g_free(axis);
}

bool hl_view_explain_timelessness(HlView *view)
{
    const HlSnapshot *snapshot = hl_view_get_snapshot(view);
    bool is_timeless = hl_profile_get_duration(hl_snapshot_get_profile(snapshot)) == 0 &&
                       hl_snapshot_get_metric(snapshot)->count > 0;
    if (is_timeless)
        hl_view_set_message(
            view, _("This profile has no times"),
            _("It holds only sums. For a timeline, open the recording that it was made from."));
    return is_timeless;
}

double hl_time_axis_get_width(const HlTimeAxis *axis)
{
    return fmax(hl_view_get_viewport(axis->view)->width - HL_AXIS_LEFT - RIGHT_MARGIN, 2);
}

double hl_time_axis_get_x(const HlTimeAxis *axis, int64_t time_ns)
{
    HlTimeRange visible = hl_analysis_get_visible_time(axis->analysis);
    return HL_AXIS_LEFT + hl_time_axis_get_width(axis) * (double)(time_ns - visible.start_ns) /
                              (double)MAX(visible.end_ns - visible.start_ns, 1);
}

int64_t hl_time_axis_get_time(const HlTimeAxis *axis, double x)
{
    HlTimeRange visible = hl_analysis_get_visible_time(axis->analysis);
    double along = (x - HL_AXIS_LEFT) / hl_time_axis_get_width(axis);
    if (along >= 1)
        return visible.end_ns;
    return visible.start_ns +
           (int64_t)(fmax(along, 0) * (double)(visible.end_ns - visible.start_ns));
}

/* --- Input --- */

static bool has_range(const HlTimeAxis *self)
{
    HlTimeRange range = hl_analysis_get_selected_range(self->analysis);
    return range.start_ns < range.end_ns;
}

static int64_t get_visible_length(const HlTimeAxis *self)
{
    HlTimeRange visible = hl_analysis_get_visible_time(self->analysis);
    return visible.end_ns - visible.start_ns;
}

static HlTimeRange get_span(const HlTimeAxis *self)
{
    return hl_snapshot_get_samples(hl_view_get_snapshot(self->view))->span;
}

static void show_time(HlTimeAxis *self, double start_ns, double length_ns)
{
    HlTimeRange span = get_span(self);
    int64_t length = span.end_ns - span.start_ns;
    if (length_ns < (double)length)
        length = (int64_t)length_ns;
    int64_t start = (int64_t)CLAMP(start_ns, 0, (double)(span.end_ns - length));
    start = MIN(start, span.end_ns - length);
    hl_analysis_set_visible_time(self->analysis, (HlTimeRange){start, start + length});
}

static void zoom_by(HlTimeAxis *self, double factor, int64_t anchor_ns)
{
    double length = (double)MAX(get_visible_length(self), 1);
    double along =
        (double)(anchor_ns - hl_analysis_get_visible_time(self->analysis).start_ns) / length;
    length = fmax(length / factor, LEAST_VISIBLE_NS);
    show_time(self, (double)anchor_ns - CLAMP(along, 0, 1) * length, length);
}

static void pan_by(HlTimeAxis *self, double distance)
{
    double length = (double)get_visible_length(self);
    double start = (double)hl_analysis_get_visible_time(self->analysis).start_ns;
    if (distance != 0)
        show_time(self, start + length * distance / hl_time_axis_get_width(self), length);
}

/* If `x` is at an edge of the range, gives the other edge. */
static bool find_opposite_edge(const HlTimeAxis *self, double x, int64_t *edge_ns)
{
    HlTimeRange range = hl_analysis_get_selected_range(self->analysis);
    double to_start = fabs(x - hl_time_axis_get_x(self, range.start_ns));
    double to_end = fabs(x - hl_time_axis_get_x(self, range.end_ns));
    *edge_ns = to_start < to_end ? range.end_ns : range.start_ns;
    return has_range(self) && fmin(to_start, to_end) <= GRIP;
}

static bool filter_to_range(HlTimeAxis *self)
{
    HlStep step = {.size = sizeof step,
                   .kind = HL_STEP_TIME,
                   .range = hl_analysis_get_selected_range(self->analysis)};
    if (!has_range(self))
        return false;
    self->drag = HL_DRAG_NONE;
    hl_analysis_add_step(self->analysis, &step);
    return true;
}

/* Arrows move the range, or the view if there is none. With Shift they move the range's end. */
static void step_sideways(HlTimeAxis *self, int direction, bool extends)
{
    if (!extends && !has_range(self)) {
        pan_by(self, direction * hl_time_axis_get_width(self) / KEY_STEPS);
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

void hl_time_axis_reveal(HlTimeAxis *axis, HlTimeRange range)
{
    HlTimeRange visible = hl_analysis_get_visible_time(axis->analysis);
    double length = (double)get_visible_length(axis);
    if (range.end_ns < visible.start_ns || range.start_ns >= visible.end_ns)
        show_time(axis, (double)range.start_ns - length / 4, length);
}

/* The middle of the selected range, or else of the visible time. */
static int64_t get_middle(const HlTimeAxis *self)
{
    HlTimeRange around = has_range(self) ? hl_analysis_get_selected_range(self->analysis)
                                         : hl_analysis_get_visible_time(self->analysis);
    return around.start_ns + (around.end_ns - around.start_ns) / 2;
}

void hl_time_axis_activate(HlTimeAxis *axis, const char *action)
{
    if (g_str_equal(action, "zoom-fit"))
        hl_analysis_set_visible_time(axis->analysis, get_span(axis));
    else if (hl_action_get_zoom(action) != 1)
        zoom_by(axis, hl_action_get_zoom(action), get_middle(axis));
    else if (g_str_equal(action, "zoom-to-selection") && has_range(axis))
        hl_analysis_set_visible_time(axis->analysis,
                                     hl_analysis_get_selected_range(axis->analysis));
}

static int64_t get_zoom_anchor(const HlTimeAxis *self, const HlEvent *event)
{
    return event->x >= HL_AXIS_LEFT ? hl_time_axis_get_time(self, event->x) : get_middle(self);
}

static bool handle_key(HlTimeAxis *self, const HlEvent *event)
{
    switch (event->key) {
    case 'w':
    case 's':
        zoom_by(self, event->key == 'w' ? HL_WHEEL_ZOOM : 1 / HL_WHEEL_ZOOM,
                get_zoom_anchor(self, event));
        return true;
    case 'a':
    case 'd':
        pan_by(self, (event->key == 'a' ? -2 : 2) * hl_time_axis_get_width(self) / KEY_STEPS);
        return true;
    case HL_KEY_LEFT:
    case HL_KEY_RIGHT:
        step_sideways(self, event->key == HL_KEY_LEFT ? -1 : 1,
                      event->modifiers & HL_MODIFIER_SHIFT);
        return true;
    case HL_KEY_RETURN:
        return filter_to_range(self);
    case HL_KEY_ESCAPE:
        if (!has_range(self))
            return false;
        self->drag = HL_DRAG_NONE;
        hl_analysis_select_range(self->analysis, (HlTimeRange){0, 0}, false);
        return true;
    default:
        return false;
    }
}

static bool drag_pans(const HlTimeAxis *self, double y)
{
    return (self->flags & HL_AXIS_DRAG_PANS) && y >= HL_AXIS_RULER_HEIGHT;
}

static void begin_drag(HlTimeAxis *self, const HlEvent *event)
{
    bool is_shifted = event->modifiers & HL_MODIFIER_SHIFT;
    self->drag = event->x < HL_AXIS_LEFT - GRIP            ? HL_DRAG_NONE
                 : drag_pans(self, event->y) != is_shifted ? HL_DRAG_PAN
                                                           : HL_DRAG_SELECT;
    if (!find_opposite_edge(self, event->x, &self->anchor_ns))
        self->anchor_ns = hl_time_axis_get_time(self, event->x);
}

static void continue_drag(HlTimeAxis *self, const HlEvent *event)
{
    int64_t time_ns = hl_time_axis_get_time(self, event->x);
    if (self->drag == HL_DRAG_PAN) {
        pan_by(self, -event->dx);
        hl_view_scroll_to(self->view, hl_view_get_viewport(self->view)->scroll_y - event->dy);
    } else if (self->drag == HL_DRAG_SELECT) {
        hl_analysis_select_range(
            self->analysis,
            (HlTimeRange){MIN(time_ns, self->anchor_ns), MAX(time_ns, self->anchor_ns)},
            event->type == HL_EVENT_DRAG);
    }
}

bool hl_time_axis_handle_event(HlTimeAxis *axis, const HlEvent *event)
{
    bool sideways = event->modifiers & HL_MODIFIER_SHIFT;
    bool with_control = event->modifiers & HL_MODIFIER_CONTROL;
    switch (event->type) {
    case HL_EVENT_CLICK:
        return hl_rect_contains(axis->filter_button, event->x, event->y) && filter_to_range(axis);
    case HL_EVENT_DRAG_BEGIN:
        begin_drag(axis, event);
        return true;
    case HL_EVENT_DRAG:
    case HL_EVENT_DRAG_END:
        continue_drag(axis, event);
        return true;
    case HL_EVENT_SCROLL:
        if (with_control)
            zoom_by(axis, hl_event_get_gesture(event).zoom, get_zoom_anchor(axis, event));
        else
            pan_by(axis, hl_event_get_gesture(event).dx);
        return with_control || sideways;
    case HL_EVENT_KEY:
        return !with_control && handle_key(axis, event);
    default:
        return false;
    }
}

void hl_time_axis_hit_test(const HlTimeAxis *axis, double x, double y, HlHit *hit)
{
    int64_t time_ns = hl_time_axis_get_time(axis, x);
    HlTimeRange range = hl_analysis_get_selected_range(axis->analysis);
    bool on_button = hl_rect_contains(axis->filter_button, x, y);
    if (x < HL_AXIS_LEFT)
        return;
    bool on_edge = !drag_pans(axis, y) && find_opposite_edge(axis, x, &(int64_t){0});
    hit->cursor = on_button ? "pointer" : on_edge ? "ew-resize" : NULL;
    if (on_button ||
        (y < HL_AXIS_RULER_HEIGHT && time_ns >= range.start_ns && time_ns < range.end_ns))
        hit->subject.kind = HL_SUBJECT_RANGE;
}
