/* Paints the timeline. Charts made for another zoom are stretched until theirs arrive. */
#include "timeline.h"

#include <glib/gi18n-lib.h>
#include <math.h>

enum {
    PADDING = 12,
    INDENT = 12,
    LEAST_TICK_GAP = 84,
    LEAST_BOX_WIDTH = 29, /* a narrower marker is solid, with its label beside it */
    LEAST_LABEL_GAP = 60,
    CHART_GAP = 3, /* above a track's highest level */
};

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

static HlRect get_chart_area(const Pen *pen, double y, double height)
{
    return (HlRect){NAMES_WIDTH, y, timeline_get_chart_width(pen->self), height};
}

/* The selected range's place, cut to the charts; no width if it is out of sight. */
static HlRect get_range_rect(const Pen *pen, double y, double height)
{
    HlTimeRange range = hl_analysis_get_selected_range(pen->self->analysis);
    HlRect area = get_chart_area(pen, y, height);
    double left = fmax(timeline_get_x(pen->self, range.start_ns), area.x);
    double right = fmin(timeline_get_x(pen->self, range.end_ns), area.x + area.width);
    return (HlRect){left, y, right > left ? fmax(right - left, 1) : 0, height};
}

/* One rectangle for each run of equal heights, all on whole device pixels, which cairo fills
 * without any tessellation. Any level at all gets a pixel. */
static void draw_levels(const Pen *pen, HlRect row, const double *levels, double peak, HlColor ink)
{
    const Charts *charts = pen->self->charts;
    cairo_t *cr = hl_canvas_get_cairo(pen->canvas);
    double scale = pen->viewport->scale;
    double left = timeline_get_x(pen->self, charts->time.start_ns);
    double pitch = (timeline_get_x(pen->self, charts->time.end_ns) - left) / charts->n_columns;
    double limit = NAMES_WIDTH + timeline_get_chart_width(pen->self);
    double bottom = round((row.y + row.height - 1) * scale);
    double run_x = 0;
    double run_height = 0;
    for (int column = 0; levels && column <= charts->n_columns; column++) {
        double level = column < charts->n_columns ? fmin(levels[column] / peak, 1) : 0;
        double height =
            level > 0 ? fmax(round(level * (row.height - 1 - CHART_GAP) * scale), 1) : 0;
        if (height == run_height)
            continue;
        double x = round(CLAMP(left + column * pitch, NAMES_WIDTH, limit) * scale);
        if (run_height > 0)
            cairo_rectangle(cr, run_x / scale, (bottom - run_height) / scale, (x - run_x) / scale,
                            run_height / scale);
        run_x = x;
        run_height = height;
    }
    hl_canvas_set_color(pen->canvas, ink);
    cairo_fill(cr);
}

/* The smallest of 1, 2, 5, 10, 20, ... nanoseconds that keeps the ticks apart. */
static int64_t choose_tick_step(const Pen *pen)
{
    HlTimeRange visible = hl_analysis_get_visible_time(pen->self->analysis);
    double least = (double)(visible.end_ns - visible.start_ns) * LEAST_TICK_GAP /
                   timeline_get_chart_width(pen->self);
    double power = pow(10, floor(log10(CLAMP(least, 1, 1e17))));
    return (int64_t)(power * (least <= power       ? 1
                              : least <= 2 * power ? 2
                              : least <= 5 * power ? 5
                                                   : 10));
}

/* Draws a line at each tick from `y` down, and if `labelled`, its time. */
static void draw_ticks(const Pen *pen, double y, double height, bool labelled)
{
    HlTimeRange visible = hl_analysis_get_visible_time(pen->self->analysis);
    int64_t step = choose_tick_step(pen);
    for (int64_t tick = visible.start_ns / step; tick <= visible.end_ns / step; tick++) {
        double x = timeline_get_x(pen->self, tick * step);
        if (x < NAMES_WIDTH)
            continue;
        fill(pen, (HlRect){x, y, 1, height}, labelled ? HL_COLOR_BAR : HL_COLOR_GRID);
        if (labelled)
            hl_canvas_draw_text(pen->canvas,
                                (HlRect){x + 5, 0, pen->viewport->width - x - 5, RULER_HEIGHT},
                                hl_format_time(tick * step, step).text,
                                HL_TEXT_TINY | HL_TEXT_WHOLE, color(pen, HL_COLOR_SECONDARY_TEXT));
    }
}

static void draw_backdrop(const Pen *pen, double y, double height)
{
    fill(pen, (HlRect){0, y, pen->viewport->width, height}, HL_COLOR_VIEW);
    fill(pen, get_range_rect(pen, y, height), HL_COLOR_SELECTED_ROW);
    draw_ticks(pen, y, height, false);
}

/* A name, its id if that fits, and a figure flush right. */
static void draw_label(const Pen *pen, HlRect rect, const char *name, int64_t os_id,
                       const char *figure, HlTextStyle style)
{
    HlCanvas *canvas = pen->canvas;
    HlColor ink = color(pen, HL_COLOR_TEXT);
    rect.width = NAMES_WIDTH - 8 - rect.x;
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

/* `gap` is the free room after it. */
static void draw_marker(const Pen *pen, HlMarkerId id, HlRect rect, double gap)
{
    const HlMarker *marker = hl_profile_get_marker(hl_snapshot_get_profile(pen->snapshot), id);
    bool is_selected = id == hl_analysis_get_selected_marker(pen->self->analysis);
    g_autofree char *label = NULL;
    if (rect.width >= LEAST_BOX_WIDTH || gap >= LEAST_LABEL_GAP)
        label =
            g_strjoin(" · ", marker->name, marker->n_fields ? marker->fields[0].value : NULL, NULL);
    if (rect.width >= LEAST_BOX_WIDTH) {
        hl_canvas_draw_box(pen->canvas, rect, marker->category, is_selected ? HL_BOX_SELECTED : 0,
                           NULL, NULL);
        hl_canvas_draw_text(pen->canvas, (HlRect){rect.x + 5, rect.y, rect.width - 10, rect.height},
                            label, HL_TEXT_SMALL,
                            color(pen, is_selected ? HL_COLOR_SELECTION_TEXT : HL_COLOR_TEXT));
        return;
    }
    hl_canvas_fill(pen->canvas, rect, 3,
                   is_selected ? color(pen, HL_COLOR_SELECTION)
                               : hl_canvas_get_solid(pen->canvas, marker->category));
    if (label)
        hl_canvas_draw_text(pen->canvas,
                            (HlRect){rect.x + rect.width + 5, rect.y, gap - 10, rect.height}, label,
                            HL_TEXT_SMALL, color(pen, HL_COLOR_SECONDARY_TEXT));
}

static void draw_markers(const Pen *pen, HlRect row, const HlMarkerId *shown)
{
    const Charts *charts = pen->self->charts;
    double origin = timeline_get_x(pen->self, charts->time.start_ns);
    double pitch = (timeline_get_x(pen->self, charts->time.end_ns) - origin) / charts->n_columns;
    double limit = NAMES_WIDTH + timeline_get_chart_width(pen->self);
    for (int first = 0, next = 0; shown && first < charts->n_columns; first = next) {
        int end = first + 1;
        while (end < charts->n_columns && shown[end] == shown[first])
            end++;
        for (next = end; next < charts->n_columns && shown[next] == HL_NONE;)
            next++;
        double left = CLAMP(origin + first * pitch, NAMES_WIDTH, limit);
        double right = CLAMP(origin + end * pitch, NAMES_WIDTH, limit);
        if (shown[first] != HL_NONE && right > left)
            draw_marker(
                pen, shown[first],
                (HlRect){left, row.y + 3, right - left - (right - left > 4), row.height - 7},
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
    hl_canvas_draw_text(pen->canvas, (HlRect){text_x, row.y + 22, NAMES_WIDTH - 8 - text_x, 18},
                        range, HL_TEXT_SMALL, color(pen, HL_COLOR_SECONDARY_TEXT));
    hl_canvas_push_clip(pen->canvas, row);
    draw_levels(pen, row, charts_get_track(pen->self->charts, index, false), 1,
                hl_canvas_get_solid(pen->canvas, HL_CATEGORY_MANAGED));
    row.y += 1.5;
    draw_levels(pen, row, charts_get_track(pen->self->charts, index, true), 1,
                hl_canvas_get_tint(pen->canvas, HL_CATEGORY_MANAGED));
    hl_canvas_pop_clip(pen->canvas);
}

static void draw_samples(const Pen *pen, HlRect row, guint index, bool is_process)
{
    const Charts *charts = pen->self->charts;
    double peak = is_process ? charts->activity_peak : charts->thread_peak;
    HlColor ink =
        hl_color_mix(color(pen, HL_COLOR_BAR), color(pen, HL_COLOR_VIEW), is_process ? 0 : 0.35);
    draw_levels(pen, row, charts_get_track(charts, index, false), peak, ink);
    draw_levels(pen, row, charts_get_track(charts, index, true), peak,
                color(pen, HL_COLOR_SELECTION));
}

static void draw_track(const Pen *pen, guint index)
{
    const Track *track = timeline_get_track(pen->self, index);
    HlRect row = timeline_get_track_rect(pen->self, index);
    HlSubject subject = track_get_subject(track);
    if (subject.kind != HL_SUBJECT_NONE && subject.kind == pen->self->focus.kind &&
        subject.id == pen->self->focus.id) {
        HlRect name = {0, row.y, NAMES_WIDTH - 1, row.height};
        fill(pen, name, HL_COLOR_SELECTED_ROW);
        if (pen->viewport->focused)
            hl_canvas_outline(pen->canvas, name, 0, color(pen, HL_COLOR_SELECTION));
    }
    int64_t os_id = 0;
    const char *name = track_get_name(track, hl_snapshot_get_profile(pen->snapshot), &os_id);
    double x = PADDING + (track->is_nested ? INDENT : 0);
    HlLabel figure =
        track->markers ? hl_format_count(track->markers->len) : format_total(pen, track->total);
    draw_label(pen, (HlRect){x, row.y, 0, TRACK_HEIGHT}, name, os_id, figure.text,
               track->kind == TRACK_PROCESS ? HL_TEXT_BOLD : HL_TEXT_NORMAL);

    if (track->kind == TRACK_MARKERS)
        draw_markers(pen, row, charts_get_markers(pen->self->charts, index));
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
    HlRect row = {0, RULER_HEIGHT, pen->viewport->width, ACTIVITY_HEIGHT};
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
                            (HlRect){PADDING, row.y + 27, NAMES_WIDTH - 2 * PADDING, 18}, average,
                            HL_TEXT_SMALL, color(pen, HL_COLOR_SECONDARY_TEXT));
    }
    fill(pen, (HlRect){0, HEADER_HEIGHT - 1, row.width, 1}, HL_COLOR_GRID);
}

static void draw_ruler(const Pen *pen)
{
    HlRect titles = {PADDING, 0, NAMES_WIDTH - PADDING - 8, RULER_HEIGHT};
    HlColor ink = color(pen, HL_COLOR_SECONDARY_TEXT);
    fill(pen, (HlRect){0, 0, pen->viewport->width, RULER_HEIGHT}, HL_COLOR_VIEW);
    double used = hl_canvas_draw_text(pen->canvas, titles, _("Track"), HL_TEXT_SMALL, ink) + 8;
    hl_canvas_draw_text(
        pen->canvas, (HlRect){titles.x + used, 0, titles.width - used, RULER_HEIGHT},
        hl_snapshot_get_metric_label(pen->snapshot), HL_TEXT_SMALL | HL_TEXT_RIGHT, ink);
    draw_ticks(pen, RULER_HEIGHT - 8, 8, true);
    fill(pen, (HlRect){0, RULER_HEIGHT - 1, pen->viewport->width, 1}, HL_COLOR_DIVIDER);
}

/* The range's edges, and its tab in the ruler, which grows past a narrow range to fit its words. */
static void draw_range(const Pen *pen)
{
    HlCanvas *canvas = pen->canvas;
    HlTimeRange range = hl_analysis_get_selected_range(pen->self->analysis);
    HlRect rect = get_range_rect(pen, 0, pen->viewport->height);
    pen->self->filter_button = (HlRect){0};
    if (rect.width == 0)
        return;
    fill(pen, (HlRect){rect.x, 0, 1, rect.height}, HL_COLOR_SELECTION);
    fill(pen, (HlRect){rect.x + rect.width - 1, 0, 1, rect.height}, HL_COLOR_SELECTION);

    g_autofree char *length =
        g_strdup_printf(_("%s selected"),
                        hl_format_weight(HL_UNIT_NANOSECONDS, range.end_ns - range.start_ns).text);
    double button_width =
        hl_canvas_measure_text(canvas, _("Filter"), HL_TEXT_SMALL | HL_TEXT_BOLD) + 18;
    HlRect tab = {
        rect.x, 0,
        fmax(rect.width, hl_canvas_measure_text(canvas, length, HL_TEXT_SMALL) + 16 + button_width),
        RULER_HEIGHT};
    tab.x = fmin(tab.x, NAMES_WIDTH + timeline_get_chart_width(pen->self) - tab.width);
    HlRect button = pen->self->filter_button =
        (HlRect){tab.x + tab.width - button_width, 0, button_width, RULER_HEIGHT};
    HlColor ink = color(pen, HL_COLOR_SELECTION_TEXT);
    fill(pen, tab, HL_COLOR_SELECTION);
    hl_canvas_draw_text(canvas, (HlRect){tab.x + 8, 0, tab.width, RULER_HEIGHT}, length,
                        HL_TEXT_SMALL, ink);
    hl_canvas_fill(canvas, (HlRect){button.x, 5, 1, RULER_HEIGHT - 10}, 0,
                   hl_color_mix(ink, color(pen, HL_COLOR_SELECTION), 0.4));
    hl_canvas_draw_text(canvas, button, _("Filter"),
                        HL_TEXT_SMALL | HL_TEXT_BOLD | HL_TEXT_CENTERED, ink);
}

void timeline_draw(void *state, HlCanvas *canvas)
{
    Timeline *self = state;
    if (!self->charts)
        return;
    Pen pen = {self, canvas, self->charts->survey->snapshot, hl_view_get_viewport(self->view)};
    draw_backdrop(&pen, HEADER_HEIGHT, pen.viewport->height);
    for (guint i = tracks_find(self->charts->survey->tracks, pen.viewport->scroll_y);
         i < timeline_count_tracks(self) &&
         timeline_get_track_rect(self, i).y < pen.viewport->height;
         i++)
        draw_track(&pen, i);
    draw_backdrop(&pen, RULER_HEIGHT, ACTIVITY_HEIGHT);
    draw_activity(&pen);
    draw_ruler(&pen);
    fill(&pen, (HlRect){NAMES_WIDTH - 1, 0, 1, pen.viewport->height}, HL_COLOR_DIVIDER);
    draw_range(&pen);
}
