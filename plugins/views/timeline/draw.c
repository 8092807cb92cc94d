/* Paints the timeline. Charts made for another zoom are stretched until theirs arrive. */
#include "frame-list.h"
#include "timeline.h"

#include <glib/gi18n-lib.h>
#include <math.h>

enum {
    MOST_FRAME_THREADS = 64, /* whose frames lie between two of one thread */
    PADDING = 12,
    INDENT = 12,
    LEAST_BOX_WIDTH = 29, /* a narrower marker is solid, with its label beside it */
    LEAST_LABEL_GAP = 60,
    CHART_GAP = 3, /* above a track's highest level */
};

#define LEAST_READY_SHARE 0.05 /* every wake-up takes a moment */

typedef struct {
    Timeline *self;
    HlCanvas *canvas;
    const HlSnapshot *snapshot; /* the charts' own */
    const HlViewport *viewport;
} Pen;

static HlColor color(const Pen *pen, HlColorRole role)
{
    return hl_canvas_get_color(pen->canvas, role);
}

static void fill(const Pen *pen, HlRect rect, HlColorRole role)
{
    hl_canvas_fill(pen->canvas, rect, 0, color(pen, role));
}

/* One rectangle for each run of equal heights, all on whole device pixels, which cairo fills
 * without any tessellation. Any level at all gets a pixel. */
static void draw_columns(const Pen *pen, HlRect row, const double *levels, double peak, HlColor ink,
                         bool is_centred)
{
    const Charts *charts = pen->self->charts;
    cairo_t *cr = hl_canvas_get_cairo(pen->canvas);
    double scale = pen->viewport->scale;
    double left = hl_time_axis_get_x(pen->self->axis, charts->time.start_ns);
    double pitch =
        (hl_time_axis_get_x(pen->self->axis, charts->time.end_ns) - left) / charts->n_columns;
    double limit = HL_AXIS_LEFT + hl_time_axis_get_width(pen->self->axis);
    double bottom = round((row.y + row.height - 1) * scale);
    double middle = round((row.y + row.height / 2) * scale);
    double run_x = 0;
    double run_height = 0;
    for (int column = 0; levels && column <= charts->n_columns; column++) {
        double level = column < charts->n_columns ? fmin(levels[column] / peak, 1) : 0;
        double height =
            level > 0 ? fmax(round(level * (row.height - 1 - CHART_GAP) * scale), 1) : 0;
        if (height == run_height)
            continue;
        double x = round(CLAMP(left + column * pitch, HL_AXIS_LEFT, limit) * scale);
        if (run_height > 0)
            cairo_rectangle(cr, run_x / scale,
                            (is_centred ? round(middle - run_height / 2) : bottom - run_height) /
                                scale,
                            (x - run_x) / scale, run_height / scale);
        run_x = x;
        run_height = height;
    }
    hl_canvas_set_color(pen->canvas, ink);
    cairo_fill(cr);
}

static void draw_levels(const Pen *pen, HlRect row, const double *levels, double peak, HlColor ink)
{
    draw_columns(pen, row, levels, peak, ink, false);
}

/* A name, its id if that fits, and a figure flush right. */
static void draw_label(const Pen *pen, HlRect rect, const char *name, int64_t os_id,
                       const char *figure, HlTextStyle style)
{
    HlCanvas *canvas = pen->canvas;
    HlColor ink = color(pen, HL_COLOR_TEXT);
    rect.width = HL_AXIS_LEFT - 8 - rect.x;
    rect.width -=
        8 + hl_canvas_draw_text(canvas, rect, figure, style | HL_TEXT_RIGHT | HL_TEXT_WHOLE, ink);
    double used = hl_canvas_draw_text(canvas, rect, name, style, ink) + 6;
    g_autofree char *id = g_strdup_printf("%" G_GINT64_FORMAT, os_id);
    if (os_id >= 0)
        hl_canvas_draw_text(canvas, (HlRect){rect.x + used, rect.y, rect.width - used, rect.height},
                            id, HL_TEXT_TINY | HL_TEXT_WHOLE, color(pen, HL_COLOR_SECONDARY_TEXT));
}

static HlLabel format_total(const Pen *pen, int64_t total)
{
    return total > 0 ? hl_format_weight(hl_snapshot_get_unit(pen->snapshot), total) : (HlLabel){""};
}

/* A frame's number, or a marker's name and first field. */
static char *name_marker(const Track *track, HlMarkerId id, const HlMarker *marker)
{
    guint index = 0;
    if (track->kind == TRACK_FRAMES && track_holds_marker(track, id, &index))
        return g_strdup(hl_format_count(g_array_index(track->numbers, uint32_t, index)).text);
    return g_strjoin(" · ", marker->name, marker->n_fields ? marker->fields[0].value : NULL, NULL);
}

/* The duration follows the name if both fit whole. */
static void label_box(const Pen *pen, HlRect rect, const char *name, int64_t length_ns,
                      bool is_selected)
{
    HlRect room = {rect.x + 5, rect.y, rect.width - 10, rect.height};
    double used =
        8 + hl_canvas_draw_text(pen->canvas, room, name, HL_TEXT_SMALL,
                                color(pen, is_selected ? HL_COLOR_SELECTION_TEXT : HL_COLOR_TEXT));
    hl_canvas_draw_text(
        pen->canvas, (HlRect){room.x + used, room.y, room.width - used, room.height},
        hl_format_weight(HL_UNIT_NANOSECONDS, length_ns).text,
        HL_TEXT_SMALL | HL_TEXT_RIGHT | HL_TEXT_WHOLE,
        color(pen, is_selected ? HL_COLOR_SELECTION_TEXT : HL_COLOR_SECONDARY_TEXT));
}

/* A frame that is an instant lasts until the next. */
static int64_t measure_frame(const Pen *pen, const Track *track, HlMarkerId id)
{
    const HlProfile *profile = hl_snapshot_get_profile(pen->snapshot);
    const HlMarker *frame = hl_profile_get_marker(profile, id);
    guint index = 0;
    if (frame->time.end_ns == frame->time.start_ns && track_holds_marker(track, id, &index)) {
        for (guint i = index + 1; i < MIN(track->markers->len, index + MOST_FRAME_THREADS); i++) {
            const HlMarker *next =
                hl_profile_get_marker(profile, g_array_index(track->markers, HlMarkerId, i));
            if (next->thread == frame->thread)
                return next->time.start_ns - frame->time.start_ns;
        }
    }
    return frame->time.end_ns - frame->time.start_ns;
}

/* It is the same at any width, and pale enough to carry text. */
static HlColor get_frame_color(const Pen *pen, const Track *track, HlMarkerId id)
{
    double fps = hl_options_get_number(hl_view_get_options(pen->self->view), "fps");
    bool is_slow = measure_frame(pen, track, id) > frames_get_budget(fps);
    return hl_color_mix(color(pen, HL_COLOR_VIEW),
                        color(pen, is_slow ? HL_COLOR_HOT : HL_COLOR_BAR), 0.55);
}

/* `rect` is its columns, and `gap` the free room after them. */
static void draw_marker(const Pen *pen, const Track *track, HlMarkerId id, HlRect rect, double gap)
{
    const HlMarker *marker = hl_profile_get_marker(hl_snapshot_get_profile(pen->snapshot), id);
    bool is_selected = id == hl_analysis_get_selected_marker(pen->self->analysis);
    g_autofree char *label = NULL;
    if (rect.width >= LEAST_BOX_WIDTH || gap >= LEAST_LABEL_GAP)
        label = name_marker(track, id, marker);
    HlColor ink = is_selected ? color(pen, HL_COLOR_SELECTION)
                  : track->kind == TRACK_FRAMES
                      ? get_frame_color(pen, track, id)
                      : hl_canvas_get_solid(pen->canvas, marker->category);
    if (rect.width >= LEAST_BOX_WIDTH) {
        if (track->kind == TRACK_FRAMES)
            hl_canvas_fill(pen->canvas, rect, 2, ink);
        else
            hl_canvas_draw_box(pen->canvas, rect, marker->category,
                               is_selected ? HL_BOX_SELECTED : 0, NULL, NULL);
        label_box(pen, rect, label, marker->time.end_ns - marker->time.start_ns, is_selected);
        return;
    }
    /* Or many brief pauses would join into one long bar. */
    double length = hl_time_axis_get_x(pen->self->axis, marker->time.end_ns) -
                    hl_time_axis_get_x(pen->self->axis, marker->time.start_ns);
    if (length < 1 && !is_selected)
        rect.width = 1;
    hl_canvas_fill(pen->canvas, rect, 2, ink);
    if (label)
        hl_canvas_draw_text(pen->canvas,
                            (HlRect){rect.x + rect.width + 5, rect.y, gap - 10, rect.height}, label,
                            HL_TEXT_SMALL, color(pen, HL_COLOR_SECONDARY_TEXT));
}

static void draw_markers(const Pen *pen, HlRect row, guint index)
{
    const HlMarkerId *shown = charts_get_markers(pen->self->charts, index);
    const Charts *charts = pen->self->charts;
    double origin = hl_time_axis_get_x(pen->self->axis, charts->time.start_ns);
    double pitch =
        (hl_time_axis_get_x(pen->self->axis, charts->time.end_ns) - origin) / charts->n_columns;
    double limit = HL_AXIS_LEFT + hl_time_axis_get_width(pen->self->axis);
    for (int first = 0, next = 0; shown && first < charts->n_columns; first = next) {
        int end = first + 1;
        while (end < charts->n_columns && shown[end] == shown[first])
            end++;
        for (next = end; next < charts->n_columns && shown[next] == HL_NONE;)
            next++;
        double left = CLAMP(origin + first * pitch, HL_AXIS_LEFT, limit);
        double right = CLAMP(origin + end * pitch, HL_AXIS_LEFT, limit);
        if (shown[first] != HL_NONE && right > left)
            draw_marker(
                pen, timeline_get_track(pen->self, index), shown[first],
                (HlRect){left, row.y + 3, right - left - (right - left > 3), row.height - 7},
                fmin(origin + next * pitch, limit) - right);
    }
}

/* The lows, drawn a little lower in the tint, leave a line along the highs. */
static void draw_counter(const Pen *pen, HlRect row, guint index, double text_x)
{
    const Track *track = timeline_get_track(pen->self, index);
    HlUnit unit = hl_profile_get_counter(hl_snapshot_get_profile(pen->snapshot), track->id)->unit;
    HlLabel lowest = hl_format_weight(unit, track->lowest);
    HlLabel highest = hl_format_weight(unit, track->highest);
    g_autofree char *range = g_strjoin(
        " – ", lowest.text, g_str_equal(lowest.text, highest.text) ? NULL : highest.text, NULL);
    hl_canvas_draw_text(pen->canvas, (HlRect){text_x, row.y + 22, HL_AXIS_LEFT - 8 - text_x, 18},
                        range, HL_TEXT_SMALL, color(pen, HL_COLOR_SECONDARY_TEXT));
    hl_canvas_push_clip(pen->canvas, row);
    draw_levels(pen, row, charts_get_track(pen->self->charts, index, false), 1,
                hl_canvas_get_solid(pen->canvas, HL_CATEGORY_MANAGED));
    row.y += 1.5;
    draw_levels(pen, row, charts_get_track(pen->self->charts, index, true), 1,
                hl_canvas_get_tint(pen->canvas, HL_CATEGORY_MANAGED));
    hl_canvas_pop_clip(pen->canvas);
}

/* Each state is a band about the middle of the row, as high as its share of the column allows. */
static void draw_state(const Pen *pen, HlRect row, StateShares *shares, HlThreadState state)
{
    static const double heights[] = {
        [HL_THREAD_RUNNING] = 12, [HL_THREAD_READY] = 8, [HL_THREAD_BLOCKED] = 2};
    const Charts *charts = pen->self->charts;
    g_autofree double *levels = g_new0(double, charts->n_columns + 1);
    for (int i = 0; i < charts->n_columns; i++) {
        double height = shares[i][state] * heights[state];
        if (state == HL_THREAD_READY) /* so that it shows from behind */
            height += shares[i][HL_THREAD_RUNNING] * heights[HL_THREAD_RUNNING];
        levels[i] = shares[i][state] > (state == HL_THREAD_READY ? LEAST_READY_SHARE : 0)
                        ? 2 * fmax(round(height / 2), state == HL_THREAD_BLOCKED ? 1 : 2)
                        : 0;
    }
    draw_columns(pen, row, levels, row.height - 1 - CHART_GAP, color(pen, states_get_color(state)),
                 true);
}

/* In the middle of a wait, if the whole text fits. */
static bool label_wait(const Pen *pen, HlRect wait, const char *text)
{
    double width = hl_canvas_measure_text(pen->canvas, text, HL_TEXT_TINY) + 10;
    if (width + 16 >= wait.width)
        return false;
    HlRect rect = {wait.x + (wait.width - width) / 2, wait.y + 4, width, wait.height - 9};
    hl_canvas_fill(pen->canvas, rect, 3, color(pen, HL_COLOR_VIEW));
    hl_canvas_draw_text(pen->canvas, rect, text, HL_TEXT_TINY | HL_TEXT_CENTERED,
                        color(pen, HL_COLOR_SECONDARY_TEXT));
    return true;
}

/* Each wait that is wide enough gets its length, and with more room its waker. */
static void label_waits(const Pen *pen, HlRect row, HlThreadId thread)
{
    const HlProfile *profile = hl_snapshot_get_profile(pen->snapshot);
    const HlSchedule *schedule = survey_get_schedule(pen->self->charts->survey, thread);
    const HlTimeAxis *axis = pen->self->axis;
    double limit = HL_AXIS_LEFT + hl_time_axis_get_width(axis);
    for (int x = HL_AXIS_LEFT; x < limit;) {
        uint32_t index = hl_schedule_find(schedule, hl_time_axis_get_time(axis, x));
        x += LEAST_LABEL_GAP;
        if (index == HL_NONE || schedule->state[index] != HL_THREAD_BLOCKED)
            continue;
        double left = fmax(hl_time_axis_get_x(axis, schedule->time_ns[index]), HL_AXIS_LEFT);
        double right = fmin(hl_time_axis_get_x(axis, schedule->time_ns[index + 1]), limit);
        HlRect wait = {left, row.y, right - left, row.height};
        HlLabel length = hl_format_weight(HL_UNIT_NANOSECONDS,
                                          schedule->time_ns[index + 1] - schedule->time_ns[index]);
        g_autofree char *waker = states_name_waker(profile, schedule, index);
        g_autofree char *both = g_strjoin(" · ", length.text, waker, NULL);
        if (wait.width > LEAST_LABEL_GAP && !label_wait(pen, wait, both))
            label_wait(pen, wait, length.text);
        x = MAX(x, (int)right + 1);
    }
}

static void draw_samples(const Pen *pen, HlRect row, guint index, bool is_process)
{
    const Charts *charts = pen->self->charts;
    const double *selected = charts_get_track(charts, index, true);
    StateShares *shares = selected ? charts->states->pdata[index - charts->first_track] : NULL;
    if (shares) {
        for (HlThreadState state = HL_THREAD_BLOCKED; state > HL_THREAD_UNKNOWN; state--)
            draw_state(pen, row, shares, state);
        label_waits(pen, row, timeline_get_track(pen->self, index)->id);
        draw_levels(pen, (HlRect){0, row.y + row.height - 8, row.width, 8}, selected,
                    charts->thread_peak, color(pen, HL_COLOR_SELECTION));
        return;
    }
    double peak = is_process ? charts->activity_peak : charts->thread_peak;
    HlColor ink =
        hl_color_mix(color(pen, HL_COLOR_BAR), color(pen, HL_COLOR_VIEW), is_process ? 0 : 0.35);
    draw_levels(pen, row, charts_get_track(charts, index, false), peak, ink);
    draw_levels(pen, row, selected, peak, color(pen, HL_COLOR_SELECTION));
}

static void draw_track(const Pen *pen, guint index)
{
    const Track *track = timeline_get_track(pen->self, index);
    HlRect row = timeline_get_track_rect(pen->self, index);
    HlSubject subject = track_get_subject(track);
    if (subject.kind != HL_SUBJECT_NONE && subject.kind == pen->self->focus.kind &&
        subject.id == pen->self->focus.id) {
        HlRect name = {0, row.y, HL_AXIS_LEFT - 1, row.height};
        fill(pen, name, HL_COLOR_SELECTED_ROW);
        if (pen->viewport->focused)
            hl_canvas_outline(pen->canvas, name, 0, color(pen, HL_COLOR_SELECTION));
    }
    int64_t os_id = 0;
    const char *name = track_get_name(track, hl_snapshot_get_profile(pen->snapshot), &os_id);
    double x = PADDING + (track->is_nested ? INDENT : 0);
    HlLabel figure =
        track->markers ? hl_format_count(track->n_events) : format_total(pen, track->total);
    /* Translators: of a thread that only waits for work. */
    const char *idle = _("idle");
    draw_label(pen, (HlRect){x, row.y, 0, TRACK_HEIGHT}, name, os_id,
               track->is_idle ? idle : figure.text,
               track->kind == TRACK_PROCESS ? HL_TEXT_BOLD : HL_TEXT_NORMAL);

    if (track->markers)
        draw_markers(pen, row, index);
    else if (track->kind == TRACK_COUNTER)
        draw_counter(pen, row, index, x);
    else
        draw_samples(pen, row, index, track->kind == TRACK_PROCESS);
    fill(pen, (HlRect){0, row.y + row.height - 1, row.width, 1}, HL_COLOR_GRID);
}

static void draw_activity(const Pen *pen)
{
    const Charts *charts = pen->self->charts;
    const HlSamples *samples = hl_snapshot_get_samples(pen->snapshot);
    HlRect row = {0, HL_AXIS_RULER_HEIGHT, pen->viewport->width, ACTIVITY_HEIGHT};
    for (HlCategoryId category = MAX_CATEGORIES; category-- > 0;) {
        if (charts->survey->used_categories & (UINT64_C(1) << category))
            draw_levels(pen, row, charts_get_category(charts, category),
                        charts->activity_peak * 1.08, hl_canvas_get_solid(pen->canvas, category));
    }
    draw_label(pen, (HlRect){PADDING, row.y + 6, 0, 22}, _("All threads"), -1,
               format_total(pen, samples->total_weight).text, HL_TEXT_BOLD);
    if (samples->count > 0 && hl_snapshot_get_metric(pen->snapshot)->is_cpu_time &&
        hl_snapshot_get_unit(pen->snapshot) == HL_UNIT_NANOSECONDS) {
        double cores = (double)samples->total_weight /
                       (double)MAX(samples->span.end_ns - samples->span.start_ns, 1);
        g_autofree char *average =
            g_strdup_printf(_("%.*f cores on average"), cores < 0.95 ? 2 : 1, cores);
        hl_canvas_draw_text(pen->canvas,
                            (HlRect){PADDING, row.y + 27, HL_AXIS_LEFT - 2 * PADDING, 18}, average,
                            HL_TEXT_SMALL, color(pen, HL_COLOR_SECONDARY_TEXT));
    }
    fill(pen, (HlRect){0, HEADER_HEIGHT - 1, row.width, 1}, HL_COLOR_GRID);
}

void timeline_draw(void *state, HlCanvas *canvas)
{
    Timeline *self = state;
    if (!self->charts)
        return;
    Pen pen = {self, canvas, self->charts->survey->snapshot, hl_view_get_viewport(self->view)};
    hl_time_axis_draw_backdrop(self->axis, canvas, HEADER_HEIGHT, pen.viewport->height);
    guint first = tracks_find(self->charts->survey->tracks, pen.viewport->scroll_y);
    guint end = first;
    while (end < timeline_count_tracks(self) &&
           timeline_get_track_rect(self, end).y < pen.viewport->height)
        draw_track(&pen, end++);
    for (guint i = first; i < end; i++) {
        if (timeline_get_track(self, i)->kind == TRACK_THREAD)
            wakes_draw_arrows(self, canvas, timeline_get_track(self, i)->id);
    }
    wakes_draw_visit(self, canvas);
    hl_time_axis_draw_backdrop(self->axis, canvas, HL_AXIS_RULER_HEIGHT, ACTIVITY_HEIGHT);
    draw_activity(&pen);
    hl_time_axis_draw_ruler(self->axis, canvas, _("Track"),
                            hl_snapshot_get_metric_label(pen.snapshot));
}
