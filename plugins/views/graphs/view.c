/* Draws the chosen series as steps along the time axis, and under them the list in which they are
 * chosen. Scopes share one scale and each counter has its own. Both fit the frames in sight. */
#include "curve-list.h"
#include "graphs.h"

#include <glib/gi18n-lib.h>
#include <math.h>

enum {
    PADDING = CURVE_LIST_PADDING,
    LEGEND_LINE = 16,
    MARGIN = 6, /* above and below the curves */
    REACH = 3,  /* from the pointer to a spike */
    CHOSEN_AT_FIRST = 4,
    MOST_IN_TOOLTIP = 12,
};

typedef struct {
    HlView *view;
    HlAnalysis *analysis;
    HlTimeAxis *axis;
    CurveList *list;
    Survey *survey;     /* NULL until the first arrives */
    GHashTable *points; /* of each row that has been drawn */
    HlLabel figures[3]; /* of the row that is being drawn */
    GString *detail;
} Graphs;

void *graphs_create(HlView *view)
{
    Graphs self = {view,
                   hl_view_get_analysis(view),
                   hl_time_axis_new(view, 0),
                   curve_list_new(view),
                   .points = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                   .detail = g_string_new(NULL)};
    return g_memdup2(&self, sizeof self);
}

void graphs_destroy(void *state)
{
    Graphs *self = state;
    g_string_free(self->detail, TRUE);
    g_hash_table_unref(self->points);
    g_clear_pointer(&self->survey, survey_unref);
    curve_list_free(self->list);
    hl_time_axis_free(self->axis);
    g_free(self);
}

static bool is_empty(const Graphs *self)
{
    return curve_list_count(self->list) == 0;
}

static const HlProfile *get_profile(const Graphs *self)
{
    return hl_snapshot_get_profile(self->survey->snapshot);
}

typedef struct {
    HlSnapshot *snapshot;
    HlOptions *options;
    Survey *survey;
    Point *points[CHOSEN_AT_FIRST]; /* of the first rows, which are the likeliest to be drawn */
} Work;

static void work_run(void *data, GCancellable *cancellable)
{
    Work *work = data;
    work->survey = survey_new(work->snapshot, work->options);
    for (guint row = 0; row < MIN(work->survey->series->len, CHOSEN_AT_FIRST); row++)
        work->points[row] = series_list_points(survey_get(work->survey, row), &work->survey->slots);
}

static char *dup_key(const Graphs *self, const Series *series)
{
    return g_strdup_printf(
        "%u\t%s\t%s\t%s", series->process,
        series->marker ? hl_profile_get_category_key(get_profile(self), series->marker->category)
                       : "",
        series->device ? series->device->name : "", series->name);
}

static void work_done(void *state, void *data)
{
    Graphs *self = state;
    g_hash_table_remove_all(self->points);
    g_clear_pointer(&self->survey, survey_unref);
    Work *work = data;
    self->survey = g_steal_pointer(&work->survey);
    for (guint row = 0; row < CHOSEN_AT_FIRST; row++)
        g_hash_table_insert(self->points, GUINT_TO_POINTER(row),
                            g_steal_pointer(&work->points[row]));
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    for (guint row = 0; row < self->survey->series->len; row++)
        g_ptr_array_add(keys, dup_key(self, survey_get(self->survey, row)));
    guint n_scopes = self->survey->n_scopes;
    curve_list_set_rows(self->list, keys,
                        n_scopes ? MIN(n_scopes, CHOSEN_AT_FIRST) : CHOSEN_AT_FIRST);
    const char *title = NULL;
    const char *advice = NULL;
    if (is_empty(self))
        survey_explain_emptiness(self->survey, &title, &advice);
    hl_view_set_message(self->view, title, advice);
}

static void work_free(void *data)
{
    Work *work = data;
    for (guint row = 0; row < CHOSEN_AT_FIRST; row++)
        g_free(work->points[row]);
    g_clear_pointer(&work->survey, survey_unref);
    hl_options_unref(work->options);
    hl_snapshot_unref(work->snapshot);
    g_free(work);
}

void graphs_update(void *state, HlChanges changes)
{
    static const HlJob job = {sizeof job, work_run, work_done, work_free};
    Graphs *self = state;
    curve_list_update(self->list);
    if (changes & (HL_CHANGE_SAMPLES | HL_CHANGE_OPTIONS)) {
        Work work = {hl_snapshot_ref(hl_view_get_snapshot(self->view)),
                     hl_options_ref(hl_view_get_options(self->view))};
        hl_view_start_job(self->view, &job, g_memdup2(&work, sizeof work));
    }
}

/* --- Curves --- */

/* The frames from `first` up to `end`. */
typedef struct {
    uint32_t first;
    uint32_t end;
} Span;

typedef struct {
    const Series *series;
    const Point *points;
    double low; /* its scale */
    double high;
} Curve;

static Span find_frames(const Graphs *self, HlTimeRange time)
{
    const Slots *slots = &self->survey->slots;
    return (Span){hl_times_bisect(slots->ends, slots->count, time.start_ns + 1),
                  hl_times_bisect(slots->starts, slots->count, time.end_ns)};
}

/* HL_NONE if none of these frames has a value. */
static uint32_t find_highest(const Point *points, Span span)
{
    uint32_t highest = HL_NONE;
    double value = -INFINITY;
    for (uint32_t i = span.first; i < span.end; i++) {
        if (points[i].value > value) {
            highest = i;
            value = points[i].value;
        }
    }
    return highest;
}

static const Point *get_points(const Graphs *self, guint row)
{
    Point *points = g_hash_table_lookup(self->points, GUINT_TO_POINTER(row));
    if (!points) {
        points = series_list_points(survey_get(self->survey, row), &self->survey->slots);
        g_hash_table_insert(self->points, GUINT_TO_POINTER(row), points);
    }
    return points;
}

/* The chosen series, as Curve. */
static GArray *list_curves(const Graphs *self)
{
    GArray *curves = g_array_new(FALSE, FALSE, sizeof(Curve));
    Span span = find_frames(self, hl_analysis_get_visible_time(self->analysis));
    double longest = 0;
    for (guint row = 0; row < curve_list_count(self->list); row++) {
        if (!curve_list_is_chosen(self->list, row))
            continue;
        Curve curve = {survey_get(self->survey, row), get_points(self, row)};
        for (uint32_t i = span.first; i < span.end; i++) {
            curve.low = MIN(curve.points[i].value, curve.low); /* NAN leaves both as they are */
            curve.high = MAX(curve.points[i].value, curve.high);
        }
        longest = curve.series->counter ? longest : MAX(longest, curve.high);
        g_array_append_val(curves, curve);
    }
    for (guint i = 0; i < curves->len; i++) {
        Curve *curve = &g_array_index(curves, Curve, i);
        curve->high = curve->series->counter ? curve->high : longest;
    }
    return curves;
}

static double get_y(const Graphs *self, const Curve *curve, double value)
{
    double bottom = curve_list_get_graph_bottom(self->list) - MARGIN;
    double level = curve->high > curve->low ? (value - curve->low) / (curve->high - curve->low) : 0;
    return round(bottom - CLAMP(level, 0, 1) * fmax(bottom - HL_AXIS_RULER_HEIGHT - MARGIN, 0));
}

/* --- Drawing --- */

/* A GPU's scope often has the name of the one that issued it, so its shade differs. */
static HlColor get_color(const HlCanvas *canvas, const Series *series)
{
    HlCategoryId of_name = hl_paint_for_name(series->name);
    HlCategoryId paint = series->marker ? hl_paint_for_marker(series->marker) : of_name;
    return hl_color_mix(hl_canvas_get_solid(canvas, paint),
                        hl_canvas_get_color(canvas, HL_COLOR_TEXT),
                        series->device && paint == of_name ? 0.45 : 0);
}

static double get_x(const Graphs *self, int64_t time_ns)
{
    return floor(CLAMP(hl_time_axis_get_x(self->axis, time_ns), HL_AXIS_LEFT,
                       HL_AXIS_LEFT + hl_time_axis_get_width(self->axis)));
}

/* Of the frames that start in one column, the highest stands for all, so no spike is lost. */
static void draw_curve(const Graphs *self, HlCanvas *canvas, const Curve *curve)
{
    const Slots *slots = &self->survey->slots;
    Span span = find_frames(self, hl_analysis_get_visible_time(self->analysis));
    HlColor ink = get_color(canvas, curve->series);
    HlRect last = {0};
    for (uint32_t at = span.first, end = 0; at < span.end; at = end) {
        double x = get_x(self, slots->starts[at]);
        end = hl_times_bisect(slots->starts, span.end, hl_time_axis_get_time(self->axis, x + 1));
        end = MAX(end, at + 1);
        /* A wide frame is not hidden by a narrow one just before it. */
        end -= end > at + 1 && get_x(self, slots->ends[end - 1]) > x + 2;
        uint32_t highest = find_highest(curve->points, (Span){at, end});
        if (highest == HL_NONE)
            continue;
        HlRect step = {x, get_y(self, curve, curve->points[highest].value) - 1,
                       fmax(get_x(self, slots->ends[end - 1]) - x, 1), 2};
        if (last.width > 0 && last.x + last.width >= x - 1 && last.y != step.y)
            hl_canvas_fill(canvas, (HlRect){x, fmin(last.y, step.y), 1, fabs(last.y - step.y) + 2},
                           0, ink);
        hl_canvas_fill(canvas, step, 0, ink);
        last = step;
    }
}

/* Its name, and that of its thread if it is apart from others. */
static char *dup_title(const Series *series)
{
    return g_strjoin(" · ", series->name,
                     series->device && *series->device->name ? series->device->name : NULL, NULL);
}

/* Each curve has its value in the selected frame, or else its mean. */
static void draw_legend(const Graphs *self, HlCanvas *canvas, const GArray *curves, uint32_t frame)
{
    HlRect line = {PADDING, HL_AXIS_RULER_HEIGHT + 2, HL_AXIS_LEFT - PADDING - 8, LEGEND_LINE};
    for (guint i = 0;
         i < curves->len && line.y + LEGEND_LINE <= curve_list_get_graph_bottom(self->list); i++) {
        const Curve *curve = &g_array_index(curves, Curve, i);
        double value = frame == HL_NONE ? curve->series->mean : curve->points[frame].value;
        HlRect name = line;
        if (!isnan(value))
            name.width -=
                6 + hl_canvas_draw_text(canvas, line, series_format(curve->series, value).text,
                                        HL_TEXT_SMALL | HL_TEXT_RIGHT,
                                        hl_canvas_get_color(canvas, HL_COLOR_SECONDARY_TEXT));
        g_autofree char *title = dup_title(curve->series);
        curve_draw_name(canvas, name, title, get_color(canvas, curve->series));
        line.y += LEGEND_LINE;
    }
}

/* The top of the first curve's scale, which is that of all scopes. */
static void draw_scale(const Graphs *self, HlCanvas *canvas, const Curve *curve)
{
    HlLabel label = series_format(curve->series, curve->high);
    HlRect rect = {HL_AXIS_LEFT + 4, get_y(self, curve, curve->high) + 3,
                   hl_canvas_measure_text(canvas, label.text, HL_TEXT_TINY) + 8, 15};
    hl_canvas_fill(canvas, rect, 3, (hl_canvas_get_color(canvas, HL_COLOR_VIEW) & ~0xffU) | 0xd0);
    hl_canvas_draw_text(canvas, rect, label.text, HL_TEXT_TINY | HL_TEXT_CENTERED,
                        hl_canvas_get_color(canvas, HL_COLOR_TEXT));
}

static CurveRow get_row(void *data, const HlCanvas *canvas, guint row)
{
    Graphs *self = data;
    const Series *series = survey_get(self->survey, row);
    const HlProfile *profile = get_profile(self);
    g_string_assign(self->detail,
                    series->marker ? hl_profile_get_category_name(profile, series->marker->category)
                                   : _("Counter"));
    if (series->device && *series->device->name)
        g_string_append_printf(self->detail, " · %s", series->device->name);
    if (series->process != HL_NONE && hl_profile_count_processes(profile) > 1)
        g_string_append_printf(
            self->detail, " · %s",
            hl_process_get_label(hl_profile_get_process(profile, series->process)));
    self->figures[0] = series_format(series, series->mean);
    self->figures[1] = series_format(series, series->max);
    self->figures[2] = format_calls(series->calls);
    return (CurveRow){series->name,
                      self->detail->str,
                      {self->figures[0].text, self->figures[1].text, self->figures[2].text},
                      get_color(canvas, series)};
}

void graphs_draw(void *state, HlCanvas *canvas)
{
    Graphs *self = state;
    if (is_empty(self))
        return;
    const Frames *frames = self->survey->frames;
    uint32_t selected = frames_find_selected(frames, self->analysis);
    g_autoptr(GArray) curves = list_curves(self);
    hl_time_axis_draw_backdrop(self->axis, canvas, HL_AXIS_RULER_HEIGHT,
                               curve_list_get_graph_bottom(self->list) - HL_AXIS_RULER_HEIGHT);
    for (guint i = curves->len; i-- > 0;)
        draw_curve(self, canvas, &g_array_index(curves, Curve, i));
    if (curves->len > 0)
        draw_scale(self, canvas, &g_array_index(curves, Curve, 0));
    draw_legend(self, canvas, curves, selected);
    g_autofree char *title = selected == HL_NONE ? g_strdup(_("Mean of a frame"))
                                                 : frames_dup_title(frames, selected, false);
    hl_time_axis_draw_ruler(self->axis, canvas, title, "");
    curve_list_draw(self->list, canvas,
                    &(CurveRow){_("Name"), _("Category"), {_("Mean"), _("Highest"), _("Calls")}},
                    get_row, self);
}

/* --- Input --- */

/* Where frames are narrow, it is the spike whose top is nearest to the pointer. May be HL_NONE. */
static uint32_t find_frame_at(const Graphs *self, const GArray *curves, double x, double y)
{
    if (x < HL_AXIS_LEFT || y < HL_AXIS_RULER_HEIGHT ||
        y >= curve_list_get_graph_bottom(self->list))
        return HL_NONE;
    const Slots *slots = &self->survey->slots;
    int64_t time_ns = hl_time_axis_get_time(self->axis, x);
    Span under = find_frames(self, (HlTimeRange){time_ns, time_ns + 1});
    uint32_t found = under.first < under.end ? under.first : HL_NONE;
    if (found != HL_NONE &&
        get_x(self, slots->ends[found]) - get_x(self, slots->starts[found]) > REACH)
        return found;
    Span near = find_frames(self, (HlTimeRange){hl_time_axis_get_time(self->axis, x - REACH),
                                                hl_time_axis_get_time(self->axis, x + REACH) + 1});
    double least = INFINITY;
    for (guint i = 0; i < curves->len; i++) {
        const Curve *curve = &g_array_index(curves, Curve, i);
        uint32_t highest = find_highest(curve->points, near);
        double distance = highest == HL_NONE
                              ? INFINITY
                              : fabs(get_y(self, curve, curve->points[highest].value) - y);
        found = distance < least ? highest : found;
        least = fmin(distance, least);
    }
    return found;
}

static void append_point(Graphs *self, const Series *series, Point point)
{
    if (isnan(point.value))
        return;
    g_autofree char *title = dup_title(series);
    g_string_append_printf(self->detail, "\n%s: %s", title,
                           series_format(series, point.value).text);
    if (!series->counter)
        g_string_append_printf(g_string_append(self->detail, " · "),
                               g_dngettext(GETTEXT_PACKAGE, "%s call", "%s calls", point.calls),
                               hl_format_count(point.calls).text);
}

static void describe_row(Graphs *self, guint row, HlHit *hit)
{
    const Series *series = survey_get(self->survey, row);
    g_autofree char *title = dup_title(series);
    g_string_printf(self->detail,
                    curve_list_is_chosen(self->list, row) ? _("%s, in the graph") : "%s", title);
    g_string_append_printf(
        g_string_append_c(self->detail, '\n'),
        /* Translators: a scope's time or a counter's value, twice, and a frame's number. */
        _("Mean of a frame: %s\nHighest: %s, in frame %s\nCalls in a frame: %s"),
        series_format(series, series->mean).text, series_format(series, series->max).text,
        hl_format_count(g_array_index(self->survey->frames->numbers, uint32_t, series->worst)).text,
        format_calls(series->calls).text);
    hit->area = curve_list_get_row_rect(self->list, row);
    hit->speech = self->detail->str;
}

void graphs_hit_test(void *state, double x, double y, HlHit *hit)
{
    Graphs *self = state;
    if (is_empty(self))
        return;
    guint row = curve_list_find_row(self->list, y);
    if (row < curve_list_count(self->list)) {
        describe_row(self, row, hit);
        hit->detail = hit->speech;
        hit->cursor = "pointer";
        return;
    }
    double bottom = curve_list_get_graph_bottom(self->list);
    if (y < bottom)
        hl_time_axis_hit_test(self->axis, x, y, hit);
    g_autoptr(GArray) curves = list_curves(self);
    uint32_t frame = find_frame_at(self, curves, x, y);
    if (frame == HL_NONE)
        return;
    g_autofree char *title = frames_dup_title(self->survey->frames, frame, false);
    g_string_assign(self->detail, title);
    for (guint i = 0; i < MIN(curves->len, MOST_IN_TOOLTIP); i++)
        append_point(self, g_array_index(curves, Curve, i).series,
                     g_array_index(curves, Curve, i).points[frame]);
    double left = get_x(self, self->survey->slots.starts[frame]);
    hit->area = (HlRect){left, HL_AXIS_RULER_HEIGHT,
                         fmax(get_x(self, self->survey->slots.ends[frame]) - left, 2),
                         bottom - HL_AXIS_RULER_HEIGHT};
    hit->outlined = true;
    hit->detail = self->detail->str;
}

void graphs_get_focus(void *state, HlHit *hit)
{
    Graphs *self = state;
    if (is_empty(self))
        return;
    guint row = curve_list_get_focus(self->list);
    uint32_t frame = frames_find_selected(self->survey->frames, self->analysis);
    describe_row(self, row, hit);
    if (frame != HL_NONE && curve_list_is_chosen(self->list, row)) {
        g_autofree char *title = frames_dup_title(self->survey->frames, frame, false);
        g_string_append_printf(self->detail, "\n%s", title);
        append_point(self, survey_get(self->survey, row), get_points(self, row)[frame]);
        hit->speech = self->detail->str;
    }
}

static void select_frame(Graphs *self, uint32_t frame)
{
    frames_select(self->survey->frames, self->analysis, frame);
    hl_time_axis_reveal(self->axis, frames_get_time(self->survey->frames, frame));
}

void graphs_activate(void *state, const char *action)
{
    Graphs *self = state;
    if (!g_str_equal(action, "highest"))
        hl_time_axis_activate(self->axis, action);
    else if (!is_empty(self))
        select_frame(self, survey_get(self->survey, curve_list_get_focus(self->list))->worst);
}

bool graphs_handle_event(void *state, const HlEvent *event)
{
    Graphs *self = state;
    if (is_empty(self) || curve_list_handle_event(self->list, event))
        return !is_empty(self);
    const Frames *frames = self->survey->frames;
    if (event->type == HL_EVENT_KEY && (event->key == HL_KEY_LEFT || event->key == HL_KEY_RIGHT)) {
        select_frame(self,
                     frames_find_next(frames, self->analysis, event->key == HL_KEY_LEFT ? -1 : 1));
        return true;
    }
    g_autoptr(GArray) curves = event->type == HL_EVENT_CLICK ? list_curves(self) : NULL;
    uint32_t frame = curves ? find_frame_at(self, curves, event->x, event->y) : HL_NONE;
    if (frame == HL_NONE)
        return hl_time_axis_handle_event(self->axis, event);
    (event->clicks > 1 ? frames_go_to : frames_select)(frames, self->analysis, frame);
    return true;
}
