/* Draws a graph of the chosen counters, and under it the list in which they are chosen. */
#include "counters.h"
#include "curve-list.h"

#include <glib/gi18n-lib.h>
#include <math.h>

enum {
    LEGEND_LINE = 16,
    PADDING = CURVE_LIST_PADDING,
    MARGIN = 6, /* above and below the curves */
    CHOSEN_AT_FIRST = 3,
};

typedef struct {
    HlView *view;
    HlAnalysis *analysis;
    HlTimeAxis *axis;
    Survey *survey; /* NULL until the first arrives */
    CurveList *list;
    HlLabel figures[N_FIGURES]; /* of the row that is being drawn */
    GString *detail;
} Counters;

void *counters_create(HlView *view)
{
    Counters self = {view, hl_view_get_analysis(view), hl_time_axis_new(view, 0),
                     .list = curve_list_new(view), .detail = g_string_new(NULL)};
    return g_memdup2(&self, sizeof self);
}

void counters_destroy(void *state)
{
    Counters *self = state;
    g_clear_pointer(&self->survey, survey_unref);
    curve_list_free(self->list);
    g_string_free(self->detail, TRUE);
    hl_time_axis_free(self->axis);
    g_free(self);
}

static guint count_rows(const Counters *self)
{
    return self->survey ? self->survey->series->len : 0;
}

typedef struct {
    HlSnapshot *snapshot;
    Survey *survey;
} Work;

static void work_run(void *data, GCancellable *cancellable)
{
    Work *work = data;
    work->survey = survey_new(work->snapshot);
}

static void work_done(void *state, void *data)
{
    Counters *self = state;
    const char *title = NULL;
    const char *advice = NULL;
    g_clear_pointer(&self->survey, survey_unref);
    self->survey = g_steal_pointer(&((Work *)data)->survey);
    if (count_rows(self) == 0)
        survey_explain_emptiness(self->survey, &title, &advice);
    hl_view_set_message(self->view, title, advice);
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    for (guint row = 0; row < count_rows(self); row++) {
        const HlCounter *counter = survey_get(self->survey, row)->counter;
        g_ptr_array_add(keys, g_strdup_printf("%u %s", counter->process, counter->name));
    }
    curve_list_set_rows(self->list, keys, CHOSEN_AT_FIRST);
}

static void work_free(void *data)
{
    Work *work = data;
    g_clear_pointer(&work->survey, survey_unref);
    hl_snapshot_unref(work->snapshot);
    g_free(work);
}

void counters_update(void *state, HlChanges changes)
{
    static const HlJob job = {sizeof job, work_run, work_done, work_free};
    Counters *self = state;
    if (changes & HL_CHANGE_SAMPLES) {
        Work work = {hl_snapshot_ref(hl_view_get_snapshot(self->view))};
        hl_view_start_job(self->view, &job, g_memdup2(&work, sizeof work));
    }
    curve_list_update(self->list);
}

/* --- Drawing --- */

static HlColor get_color(const HlCanvas *canvas, const Series *series)
{
    static const HlCategoryId palette[] = {HL_CATEGORY_APPLICATION, HL_CATEGORY_KERNEL,
                                           HL_CATEGORY_MANAGED,     HL_CATEGORY_LIBRARY,
                                           HL_CATEGORY_GC,          HL_CATEGORY_JIT};
    return hl_canvas_get_solid(canvas, palette[series->id % G_N_ELEMENTS(palette)]);
}

/* The time under one unit of the graph's width, as far as the series reaches. It may be empty. */
static HlTimeRange get_column_time(const Counters *self, const Series *series, double x)
{
    int64_t start_ns = hl_time_axis_get_time(self->axis, x);
    int64_t end_ns = x + 1 < HL_AXIS_LEFT + hl_time_axis_get_width(self->axis)
                         ? hl_time_axis_get_time(self->axis, x + 1)
                         : hl_analysis_get_visible_time(self->analysis).end_ns;
    return (HlTimeRange){MAX(start_ns, series->time.start_ns),
                         MIN(MAX(end_ns, start_ns + 1), series->time.end_ns)};
}

static double get_y(const Series *series, int64_t value, double bottom)
{
    double range = (double)series->extremes.high - (double)series->extremes.low;
    double level = range > 0 ? ((double)value - (double)series->extremes.low) / range : 0.5;
    return bottom - MARGIN -
           CLAMP(level, 0, 1) * fmax(bottom - HL_AXIS_RULER_HEIGHT - 2 * MARGIN, 0);
}

/* Each column spans the extremes of its time, so no spike is lost, and meets the column before. */
static void draw_curve(const Counters *self, HlCanvas *canvas, const Series *series)
{
    double bottom = curve_list_get_graph_bottom(self->list);
    for (int column = 0; column < hl_time_axis_get_width(self->axis); column++) {
        double x = HL_AXIS_LEFT + column;
        HlTimeRange time = get_column_time(self, series, x);
        if (time.start_ns >= time.end_ns)
            continue;
        time.start_ns -= time.start_ns > series->time.start_ns;
        Extremes extremes = series_find_extremes(series, series_find_run(series, time));
        double top = get_y(series, extremes.high, bottom);
        hl_canvas_fill(canvas,
                       (HlRect){x, top - 1, 2, get_y(series, extremes.low, bottom) - top + 2}, 0,
                       get_color(canvas, series));
    }
}

static void draw_graph(const Counters *self, HlCanvas *canvas)
{
    double bottom = curve_list_get_graph_bottom(self->list);
    hl_time_axis_draw_backdrop(self->axis, canvas, HL_AXIS_RULER_HEIGHT,
                               bottom - HL_AXIS_RULER_HEIGHT);
    HlRect line = {PADDING, HL_AXIS_RULER_HEIGHT + MARGIN, HL_AXIS_LEFT - 2 * PADDING, LEGEND_LINE};
    for (guint row = 0; row < count_rows(self); row++) {
        const Series *series = survey_get(self->survey, row);
        if (!curve_list_is_chosen(self->list, row))
            continue;
        draw_curve(self, canvas, series);
        if (line.y + 2 * LEGEND_LINE > bottom)
            continue;
        curve_draw_name(canvas, line, series->counter->name, get_color(canvas, series));
        /* Translators: the lowest and the highest value of a counter. */
        g_autofree char *scale =
            g_strdup_printf(_("%s to %s"), series_format_figure(series, FIGURE_MIN).text,
                            series_format_figure(series, FIGURE_MAX).text);
        hl_canvas_draw_text(canvas,
                            (HlRect){line.x + HL_SWATCH_ROOM, line.y + LEGEND_LINE,
                                     line.width - HL_SWATCH_ROOM, LEGEND_LINE},
                            scale, HL_TEXT_SMALL,
                            hl_canvas_get_color(canvas, HL_COLOR_SECONDARY_TEXT));
        line.y += 2 * LEGEND_LINE + MARGIN;
    }
}

static CurveRow get_row(void *data, const HlCanvas *canvas, guint index)
{
    Counters *self = data;
    const Series *series = survey_get(self->survey, index);
    CurveRow row = {series->counter->name,
                    series->process ? hl_process_get_label(series->process) : "",
                    .color = get_color(canvas, series)};
    for (Figure figure = 0; figure < N_FIGURES; figure++) {
        self->figures[figure] = series_format_figure(series, figure);
        row.figures[figure] = self->figures[figure].text;
    }
    return row;
}

void counters_draw(void *state, HlCanvas *canvas)
{
    Counters *self = state;
    if (count_rows(self) == 0)
        return;
    draw_graph(self, canvas);
    hl_time_axis_draw_ruler(self->axis, canvas, "", "");
    CurveRow titles = {_("Counter"), _("Process")};
    for (Figure figure = 0; figure < N_FIGURES; figure++)
        titles.figures[figure] = figure_get_title(figure);
    curve_list_draw(self->list, canvas, &titles, get_row, self);
}

/* --- Input --- */

static void describe_row(Counters *self, guint row, HlHit *hit)
{
    const Series *series = survey_get(self->survey, row);
    g_string_printf(self->detail,
                    curve_list_is_chosen(self->list, row) ? _("%s, in the graph") : "%s",
                    series->counter->name);
    for (Figure figure = 0; figure < N_FIGURES; figure++)
        g_string_append_printf(self->detail, "\n%s: %s", figure_get_title(figure),
                               series_format_figure(series, figure).text);
    hit->subject = (HlSubject){HL_SUBJECT_COUNTER, series->id};
    hit->area = curve_list_get_row_rect(self->list, row);
    hit->speech = self->detail->str;
}

/* Gives the highest value of each curve in the column under the pointer. */
static void describe_moment(Counters *self, double x, HlHit *hit)
{
    int64_t time_ns = hl_time_axis_get_time(self->axis, x);
    int64_t step_ns = MAX(hl_time_axis_get_time(self->axis, x + 1) - time_ns, 1);
    g_string_assign(self->detail, hl_format_time(time_ns, step_ns).text);
    for (guint row = 0; row < count_rows(self); row++) {
        const Series *series = survey_get(self->survey, row);
        HlTimeRange time = get_column_time(self, series, floor(x));
        if (time.start_ns >= time.end_ns || !curve_list_is_chosen(self->list, row))
            continue;
        int64_t value = series_find_extremes(series, series_find_run(series, time)).high;
        g_string_append_printf(self->detail, "\n%s: %s", series->counter->name,
                               hl_format_weight(series->counter->unit, value).text);
    }
    hit->detail = self->detail->str;
}

void counters_hit_test(void *state, double x, double y, HlHit *hit)
{
    Counters *self = state;
    if (curve_list_find_row(self->list, y) < count_rows(self)) {
        describe_row(self, curve_list_find_row(self->list, y), hit);
        hit->cursor = "pointer";
    } else if (y < curve_list_get_graph_bottom(self->list)) {
        hl_time_axis_hit_test(self->axis, x, y, hit);
        if (x >= HL_AXIS_LEFT && y >= HL_AXIS_RULER_HEIGHT)
            describe_moment(self, x, hit);
    }
}

void counters_get_focus(void *state, HlHit *hit)
{
    Counters *self = state;
    if (count_rows(self) > 0)
        describe_row(self, curve_list_get_focus(self->list), hit);
}

void counters_activate(void *state, const char *action)
{
    hl_time_axis_activate(((Counters *)state)->axis, action);
}

bool counters_handle_event(void *state, const HlEvent *event)
{
    Counters *self = state;
    return count_rows(self) > 0 && (curve_list_handle_event(self->list, event) ||
                                    hl_time_axis_handle_event(self->axis, event));
}
