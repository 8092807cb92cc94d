/* See hotloupe/lanes.h. */
#include "view/lanes-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

enum {
    HOVER_REACH = 3,
    SEARCHED_ROWS = 4096, /* by a key, for the next that has a bar in sight */
};

/* --- Lanes --- */

static double get_height(const HlLaneRow *lane)
{
    return MAX(lane->n_rows, 1) * (double)HL_LANE_ROW_HEIGHT + 2 * HL_LANE_PADDING;
}

void hl_lane_list_add(HlLaneList *lanes, const HlLane *lane)
{
    HlLane whole;
    hl_struct_copy(&whole, sizeof whole, lane);
    HlLaneRow row = {whole.title, g_strdup(whole.figure), whole.subject, whole.n_rows,
                     lanes->height};
    g_array_append_val(lanes->lanes, row);
    lanes->height += get_height(&row);
}

void hl_lane_list_set_status(HlLaneList *lanes, const char *status)
{
    g_free(lanes->status);
    lanes->status = g_strdup(status);
}

void hl_lane_list_set_empty_message(HlLaneList *lanes, const char *title, const char *advice)
{
    g_free(lanes->empty_title);
    g_free(lanes->empty_advice);
    lanes->empty_title = g_strdup(title);
    lanes->empty_advice = g_strdup(advice);
}

static void lane_list_free(void *data)
{
    HlLaneList *list = data;
    if (list->index && list->source.free_index)
        list->source.free_index(list->index);
    for (guint i = 0; list->lanes && i < list->lanes->len; i++)
        g_free(g_array_index(list->lanes, HlLaneRow, i).figure);
    g_clear_pointer(&list->lanes, g_array_unref);
    hl_chains_free(list->chains);
    g_clear_pointer(&list->snapshot, hl_snapshot_unref);
    g_clear_pointer(&list->options, hl_options_unref);
    g_free(list->status);
    g_free(list->empty_title);
    g_free(list->empty_advice);
    g_free(list);
}

uint32_t hl_lanes_find_lane(const HlLanes *self, double y)
{
    uint32_t first = 0;
    for (uint32_t end = self->list->lanes->len; first < end;) {
        uint32_t middle = first + (end - first) / 2;
        const HlLaneRow *lane = hl_lanes_get_lane(self, middle);
        if (lane->top + get_height(lane) <= y)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

HlRect hl_lanes_get_lane_rect(const HlLanes *self, uint32_t lane)
{
    const HlViewport *viewport = &self->view->viewport;
    const HlLaneRow *row = hl_lanes_get_lane(self, lane);
    return (HlRect){0, HL_AXIS_RULER_HEIGHT + row->top - viewport->scroll_y, viewport->width,
                    get_height(row)};
}

bool hl_lanes_are_current(const HlLanes *self)
{
    return hl_snapshot_get_tree(self->list->snapshot) ==
           hl_snapshot_get_tree(hl_view_get_snapshot(self->view));
}

/* --- Bars --- */

void hl_bar_list_add(HlBarList *bars, uint32_t row, HlTimeRange time, HlSubject subject)
{
    g_array_append_vals(bars->bars, &(HlBar){time, subject, bars->lane, row}, 1);
}

HlRect hl_lanes_get_bar_rect(const HlLanes *self, const HlBar *bar)
{
    double limit = HL_AXIS_LEFT + hl_time_axis_get_width(self->axis);
    double left = hl_time_axis_get_x(self->axis, bar->time.start_ns);
    double right = hl_time_axis_get_x(self->axis, bar->time.end_ns);
    left = CLAMP(left, HL_AXIS_LEFT, limit - HL_LANE_STEP);
    return (HlRect){left,
                    hl_lanes_get_lane_rect(self, bar->lane).y + HL_LANE_PADDING +
                        (double)bar->row * HL_LANE_ROW_HEIGHT,
                    CLAMP(right, left + HL_LANE_STEP, limit) - left, HL_LANE_ROW_HEIGHT - 1};
}

GArray *hl_lanes_follow_chain(const HlLanes *self, const HlBar *bar)
{
    return bar->subject.kind == HL_SUBJECT_NODE
               ? hl_chains_follow(self->list->chains, bar->subject.id)
               : NULL;
}

static void list_bars(HlLanes *self, HlLaneWindow window, GArray *bars)
{
    window.size = sizeof window;
    window.end_row = MIN(window.end_row, hl_lanes_get_lane(self, window.lane)->n_rows);
    if (window.first_row < window.end_row && window.time.start_ns < window.time.end_ns)
        self->source.list_bars(self->list->index, &window, &(HlBarList){bars, window.lane});
}

static HlLaneWindow get_visible_window(const HlLanes *self, uint32_t lane)
{
    HlTimeRange time = hl_analysis_get_visible_time(self->view->analysis);
    double n_steps = hl_time_axis_get_width(self->axis) / HL_LANE_STEP;
    return (HlLaneWindow){
        .lane = lane,
        .time = time,
        .step_ns = (int64_t)ceil((double)(time.end_ns - time.start_ns) / n_steps),
    };
}

static void list_visible_bars(HlLanes *self)
{
    const HlViewport *viewport = &self->view->viewport;
    g_array_set_size(self->bars, 0);
    for (uint32_t lane = hl_lanes_find_lane(self, viewport->scroll_y);
         lane < self->list->lanes->len; lane++) {
        double top = hl_lanes_get_lane_rect(self, lane).y + HL_LANE_PADDING;
        if (top >= viewport->height)
            break;
        HlLaneWindow window = get_visible_window(self, lane);
        window.first_row = (uint32_t)(fmax(HL_AXIS_RULER_HEIGHT - top, 0) / HL_LANE_ROW_HEIGHT);
        window.end_row = (uint32_t)ceil((viewport->height - top) / HL_LANE_ROW_HEIGHT);
        list_bars(self, window, self->bars);
    }
}

static void reveal(HlLanes *self, const HlBar *bar)
{
    hl_view_reveal(self->view,
                   hl_lanes_get_bar_rect(self, bar).y + self->view->viewport.scroll_y -
                       HL_LANE_PADDING,
                   HL_LANE_ROW_HEIGHT + 2 * HL_LANE_PADDING);
    hl_time_axis_reveal(self->axis, bar->time);
}

/* Brings a marker that another view has selected into sight. It lies under its thread's heading. */
static void follow_marker(HlLanes *self)
{
    HlMarkerId id = hl_analysis_get_selected_marker(self->view->analysis);
    bool is_new = id != self->marker && id != HL_NONE;
    self->marker = id;
    if (!is_new)
        return;
    const HlMarker *marker =
        hl_profile_get_marker(hl_snapshot_get_profile(self->list->snapshot), id);
    g_autoptr(GArray) bars = g_array_new(FALSE, FALSE, sizeof(HlBar));
    HlTimeRange start = {marker->time.start_ns, marker->time.start_ns + 1};
    bool is_its_thread = false;
    for (uint32_t lane = 0; lane < self->list->lanes->len; lane++) {
        HlSubject subject = hl_lanes_get_lane(self, lane)->subject;
        if (subject.kind == HL_SUBJECT_THREAD)
            is_its_thread = subject.id == marker->thread;
        if (is_its_thread)
            list_bars(self, (HlLaneWindow){0, lane, 0, UINT32_MAX, start, 1}, bars);
    }
    for (guint i = 0; i < bars->len; i++) {
        const HlBar *bar = &g_array_index(bars, HlBar, i);
        if (bar->subject.kind == HL_SUBJECT_MARKER && bar->subject.id == id) {
            self->cursor = *bar;
            reveal(self, bar);
        }
    }
}

/* --- Life --- */

void *hl_lanes_new(HlView *view, const HlLaneSource *source)
{
    HlLanes *self = g_new(HlLanes, 1);
    *self = (HlLanes){.view = view,
                      .axis = hl_time_axis_new(view, HL_AXIS_DRAG_PANS),
                      .bars = g_array_new(FALSE, FALSE, sizeof(HlBar)),
                      .marker = HL_NONE};
    hl_struct_copy(&self->source, sizeof self->source, source);
    return self;
}

void hl_lanes_free(void *lanes)
{
    HlLanes *self = lanes;
    g_clear_pointer(&self->list, lane_list_free);
    hl_time_axis_free(self->axis);
    g_array_unref(self->bars);
    g_free(self->detail);
    g_free(self);
}

static void make_index(void *data, GCancellable *cancellable)
{
    HlLaneList *list = data;
    list->chains = hl_chains_new(list->snapshot, list->options);
    list->index = list->source.make_index(list->snapshot, list->options, list);
}

/* The job's data leaves with the earlier list. */
static void take_index(void *state, void *data)
{
    HlLanes *self = state;
    HlLaneList *list = self->list = self->list ? self->list : g_new0(HlLaneList, 1);
    HlLaneList before = *list;
    *list = *(HlLaneList *)data;
    *(HlLaneList *)data = before;

    HlBar cursor = self->cursor;
    self->cursor.subject.kind = HL_SUBJECT_NONE;
    self->marker = HL_NONE;
    hl_view_set_content_height(self->view, HL_AXIS_RULER_HEIGHT + list->height,
                               HL_AXIS_RULER_HEIGHT);
    hl_view_set_status(self->view, list->status);
    if (list->lanes->len == 0 && !list->empty_title)
        hl_view_explain_emptiness(self->view);
    else
        hl_view_set_message(self->view, list->lanes->len ? NULL : list->empty_title,
                            list->empty_advice);
    follow_marker(self);
    list_visible_bars(self);

    /* Chains have opened or closed, so the cursor's call may be in another row. */
    bool is_same_call = cursor.subject.kind == HL_SUBJECT_NODE &&
                        !(hl_snapshot_compare(before.snapshot, list->snapshot) & HL_CHANGE_SAMPLES);
    for (guint i = 0; is_same_call && i < self->bars->len; i++) {
        const HlBar *bar = &g_array_index(self->bars, HlBar, i);
        if (bar->subject.id == cursor.subject.id && bar->lane == cursor.lane) {
            self->cursor = cursor;
            self->cursor.row = bar->row;
        }
    }
}

void hl_lanes_update(void *lanes, HlChanges changes)
{
    static const HlJob job = {sizeof job, make_index, take_index, lane_list_free};
    HlLanes *self = lanes;
    if (hl_view_explain_timelessness(self->view))
        return;
    if (changes & (HL_CHANGE_SAMPLES | HL_CHANGE_OPTIONS)) {
        HlLaneList list = {self->source, hl_snapshot_ref(hl_view_get_snapshot(self->view)),
                           hl_options_ref(self->view->options),
                           .lanes = g_array_new(FALSE, FALSE, sizeof(HlLaneRow))};
        hl_view_start_job(self->view, &job, g_memdup2(&list, sizeof list));
    }
    if (self->list)
        follow_marker(self);
    if (self->list && (changes & (HL_CHANGE_VISIBLE_TIME | HL_CHANGE_VIEWPORT)))
        list_visible_bars(self);
}

/* --- What is where --- */

/* The bar of the row at `y` that is nearest to `x`, if it is within reach. */
static const HlBar *find_nearest(const HlLanes *self, const GArray *bars, double x, double y,
                                 double reach)
{
    const HlBar *nearest = NULL;
    for (guint i = 0; i < bars->len; i++) {
        const HlBar *bar = &g_array_index(bars, HlBar, i);
        HlRect rect = hl_lanes_get_bar_rect(self, bar);
        double distance = fmax(rect.x - x, x - rect.x - rect.width);
        if (y >= rect.y && y < rect.y + HL_LANE_ROW_HEIGHT && distance < reach) {
            nearest = bar;
            reach = distance;
        }
    }
    return nearest;
}

static const HlBar *find_bar(const HlLanes *self, double x, double y)
{
    return x >= HL_AXIS_LEFT && y >= HL_AXIS_RULER_HEIGHT
               ? find_nearest(self, self->bars, x, y, HOVER_REACH)
               : NULL;
}

static HlBar measure(const HlLanes *self, HlBar bar, int64_t near_ns)
{
    if (self->source.measure_bar)
        self->source.measure_bar(self->list->index, bar.lane, bar.subject,
                                 CLAMP(near_ns, bar.time.start_ns, bar.time.end_ns), &bar.time);
    return bar;
}

static HlSubject get_subject(const HlLanes *self, const HlBar *bar)
{
    if (bar->subject.kind != HL_SUBJECT_NODE || hl_lanes_are_current(self))
        return bar->subject;
    return (HlSubject){HL_SUBJECT_FUNCTION,
                       hl_snapshot_get_tree(self->list->snapshot)->function[bar->subject.id]};
}

static void describe(HlLanes *self, HlBar bar, HlHit *hit)
{
    hit->subject = get_subject(self, &bar);
    hit->area = hl_lanes_get_bar_rect(self, &bar);
    int64_t length_ns = bar.time.end_ns - bar.time.start_ns;
    g_free(self->detail);
    g_autoptr(GArray) chain = hl_lanes_follow_chain(self, &bar);
    if (chain) {
        hit->detail = self->detail = hl_chain_dup_detail(self->list->snapshot, chain);
        hit->cursor = "pointer";
        return;
    }
    hit->detail = self->detail =
        bar.subject.kind == HL_SUBJECT_MARKER
            ? NULL
            /* Translators: how long a call lasted, and when it began. */
            : g_strdup_printf(_("Here for %s, from %s"),
                              hl_format_weight(HL_UNIT_NANOSECONDS, length_ns).text,
                              hl_format_time(bar.time.start_ns, length_ns / 10).text);
}

void hl_lanes_hit_test(void *lanes, double x, double y, HlHit *hit)
{
    HlLanes *self = lanes;
    hl_time_axis_hit_test(self->axis, x, y, hit);
    if (!self->list || y < HL_AXIS_RULER_HEIGHT)
        return;
    const HlBar *bar = find_bar(self, x, y);
    uint32_t lane =
        hl_lanes_find_lane(self, y - HL_AXIS_RULER_HEIGHT + self->view->viewport.scroll_y);
    if (bar) {
        describe(self, measure(self, *bar, hl_time_axis_get_time(self->axis, x)), hit);
        hit->outlined = true;
    } else if (x < HL_AXIS_LEFT && lane < self->list->lanes->len) {
        hit->subject = hl_lanes_get_lane(self, lane)->subject;
    }
}

void hl_lanes_get_focus(void *lanes, HlHit *hit)
{
    HlLanes *self = lanes;
    if (self->cursor.subject.kind != HL_SUBJECT_NONE)
        describe(self, self->cursor, hit);
}

/* --- Input --- */

static void move_cursor(HlLanes *self, HlBar bar)
{
    self->cursor = bar;
    self->marker = bar.subject.kind == HL_SUBJECT_MARKER ? bar.subject.id : HL_NONE;
    g_autoptr(GArray) chain = hl_lanes_follow_chain(self, &bar);
    if (!chain)
        hl_analysis_select_subject(self->view->analysis, get_subject(self, &bar));
}

static bool open_chain(HlLanes *self, const HlBar *bar)
{
    g_autoptr(GArray) chain = hl_lanes_follow_chain(self, bar);
    if (chain)
        hl_view_open_chain(self->view, chain);
    return chain != NULL;
}

static void zoom_to_cursor(HlLanes *self)
{
    HlTimeRange time = self->cursor.time;
    int64_t margin = MAX((time.end_ns - time.start_ns) / 20, 1);
    if (time.end_ns > time.start_ns)
        hl_analysis_set_visible_time(self->view->analysis,
                                     (HlTimeRange){time.start_ns - margin, time.end_ns + margin});
}

/* To the next bar of the cursor's row, however far off. The search widens until it finds one. */
static void step_sideways(HlLanes *self, int direction)
{
    HlBar from = self->cursor;
    HlTimeRange span = hl_snapshot_get_samples(self->list->snapshot)->span;
    g_autoptr(GArray) bars = g_array_new(FALSE, FALSE, sizeof(HlBar));
    int64_t edge_ns =
        direction < 0 ? from.time.start_ns : MAX(from.time.end_ns, from.time.start_ns + 1);
    int64_t room = direction < 0 ? edge_ns - span.start_ns : span.end_ns - edge_ns;
    for (int64_t reach = 1; bars->len == 0 && reach / 2 < room; reach *= 2) {
        int64_t length = MIN(reach, room);
        HlTimeRange time = direction < 0 ? (HlTimeRange){edge_ns - length, edge_ns}
                                         : (HlTimeRange){edge_ns, edge_ns + length};
        list_bars(self,
                  (HlLaneWindow){0, from.lane, from.row, from.row + 1, time, MAX(length / 4096, 1)},
                  bars);
        if (reach > INT64_MAX / 2)
            break;
    }
    if (bars->len == 0)
        return;
    HlBar to = g_array_index(bars, HlBar, direction < 0 ? bars->len - 1 : 0);
    move_cursor(self, measure(self, to, direction < 0 ? to.time.end_ns - 1 : to.time.start_ns));
    reveal(self, &self->cursor);
}

/* To the nearest bar in the next row that has any in sight. */
static void step_vertically(HlLanes *self, int direction)
{
    bool has_cursor = self->cursor.subject.kind != HL_SUBJECT_NONE;
    HlRect rect = has_cursor ? hl_lanes_get_bar_rect(self, &self->cursor) : (HlRect){HL_AXIS_LEFT};
    double x = rect.x + fmin(rect.width / 2, HL_LANE_STEP);
    int64_t lane = has_cursor ? self->cursor.lane : 0;
    int64_t row = has_cursor ? (int64_t)self->cursor.row + direction : 0;
    g_autoptr(GArray) bars = g_array_new(FALSE, FALSE, sizeof(HlBar));
    for (int tries = 0; bars->len == 0 && tries < SEARCHED_ROWS; tries++, row += direction) {
        if (row < 0 || row >= hl_lanes_get_lane(self, (uint32_t)lane)->n_rows) {
            lane += direction;
            if (lane < 0 || lane >= self->list->lanes->len)
                return;
            row = direction < 0 ? (int64_t)hl_lanes_get_lane(self, (uint32_t)lane)->n_rows - 1 : 0;
        }
        HlLaneWindow window = get_visible_window(self, (uint32_t)lane);
        window.first_row = (uint32_t)row;
        window.end_row = window.first_row + 1;
        list_bars(self, window, bars);
    }
    if (bars->len == 0)
        return;
    double y = hl_lanes_get_bar_rect(self, &g_array_index(bars, HlBar, 0)).y;
    move_cursor(self, measure(self, *find_nearest(self, bars, x, y, INFINITY),
                              hl_time_axis_get_time(self->axis, x)));
    reveal(self, &self->cursor);
}

static bool handle_key(HlLanes *self, const HlEvent *event)
{
    bool has_cursor = self->cursor.subject.kind != HL_SUBJECT_NONE;
    if (event->key == HL_KEY_RETURN)
        return open_chain(self, &self->cursor);
    if (event->modifiers || event->key < HL_KEY_LEFT || event->key > HL_KEY_DOWN)
        return false;
    if (!has_cursor || event->key >= HL_KEY_UP)
        step_vertically(self, has_cursor && event->key == HL_KEY_UP ? -1 : 1);
    else
        step_sideways(self, event->key == HL_KEY_LEFT ? -1 : 1);
    return true;
}

bool hl_lanes_handle_event(void *lanes, const HlEvent *event)
{
    HlLanes *self = lanes;
    if (!self->list || self->list->lanes->len == 0)
        return hl_time_axis_handle_event(self->axis, event);
    const HlBar *bar = event->type == HL_EVENT_CLICK ? find_bar(self, event->x, event->y) : NULL;
    if (bar) {
        move_cursor(self, measure(self, *bar, hl_time_axis_get_time(self->axis, event->x)));
        if (!open_chain(self, bar) && event->clicks == 2)
            zoom_to_cursor(self);
        return true;
    }
    return (event->type == HL_EVENT_KEY && handle_key(self, event)) ||
           hl_time_axis_handle_event(self->axis, event);
}

void hl_lanes_activate(void *lanes, const char *action)
{
    HlLanes *self = lanes;
    HlTimeRange range = hl_analysis_get_selected_range(self->view->analysis);
    if (g_str_equal(action, "zoom-to-selection") && range.start_ns >= range.end_ns &&
        self->cursor.subject.kind != HL_SUBJECT_NONE)
        zoom_to_cursor(self);
    else
        hl_time_axis_activate(self->axis, action);
}
