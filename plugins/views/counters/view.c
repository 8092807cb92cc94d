/* Draws a graph of the chosen counters, and under it the list in which they are chosen. */
#include "counters.h"

#include <glib/gi18n-lib.h>
#include <math.h>

enum {
    ROW_HEIGHT = 24,
    LEGEND_LINE = 16,
    PADDING = 12,
    MARGIN = 6, /* above and below the curves */
    BOX_SIZE = 10,
    FIGURE_WIDTH = 92,
    CHOSEN_AT_FIRST = 3,
};

typedef struct {
    HlView *view;
    HlAnalysis *analysis;
    HlTimeAxis *axis;
    Survey *survey;     /* NULL until the first arrives */
    GHashTable *chosen; /* of keys, which also hold after the trace is read again */
    guint focus;
    GString *detail;
} Counters;

void *counters_create(HlView *view)
{
    Counters self = {view, hl_view_get_analysis(view), hl_time_axis_new(view, 0),
                     .chosen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     .detail = g_string_new(NULL)};
    g_auto(GStrv) keys = g_strsplit(hl_view_get_saved_state(view), "\n", -1);
    for (char **key = keys; *key; key++)
        g_hash_table_add(self.chosen, g_strdup(*key));
    return g_memdup2(&self, sizeof self);
}

void counters_destroy(void *state)
{
    Counters *self = state;
    g_clear_pointer(&self->survey, survey_unref);
    g_hash_table_unref(self->chosen);
    g_string_free(self->detail, TRUE);
    hl_time_axis_free(self->axis);
    g_free(self);
}

static guint count_rows(const Counters *self)
{
    return self->survey ? self->survey->series->len : 0;
}

/* --- The choice --- */

static char *dup_key(const Counters *self, guint row)
{
    const HlCounter *counter = survey_get(self->survey, row)->counter;
    return g_strdelimit(g_strdup_printf("%u %s", counter->process, counter->name), "\n", ' ');
}

static bool is_chosen(const Counters *self, guint row)
{
    g_autofree char *key = dup_key(self, row);
    return g_hash_table_contains(self->chosen, key);
}

static void toggle(Counters *self, guint row)
{
    g_autofree char *key = dup_key(self, row);
    if (!g_hash_table_remove(self->chosen, key))
        g_hash_table_add(self->chosen, g_steal_pointer(&key));
    g_autoptr(GString) state = g_string_new(NULL);
    for (guint i = 0; i < count_rows(self); i++) {
        g_autofree char *other = dup_key(self, i);
        if (g_hash_table_contains(self->chosen, other))
            g_string_append_printf(state, "%s\n", other);
    }
    hl_view_save_state(self->view, state->str);
}

static void choose_some(Counters *self)
{
    for (guint row = 0; row < count_rows(self); row++) {
        if (is_chosen(self, row))
            return;
    }
    for (guint row = 0; row < MIN(count_rows(self), CHOSEN_AT_FIRST); row++)
        g_hash_table_add(self->chosen, dup_key(self, row));
}

/* --- Layout --- */

/* The list takes the room that it needs, up to half. */
static double get_graph_bottom(const Counters *self)
{
    double height = hl_view_get_viewport(self->view)->height;
    double list = fmin((count_rows(self) + 1.0) * ROW_HEIGHT, fmax(height / 2, 2 * ROW_HEIGHT));
    return floor(fmax(height - list, HL_AXIS_RULER_HEIGHT));
}

static double get_list_top(const Counters *self)
{
    return get_graph_bottom(self) + ROW_HEIGHT;
}

static HlRect get_row_rect(const Counters *self, guint row)
{
    const HlViewport *viewport = hl_view_get_viewport(self->view);
    return (HlRect){0, get_list_top(self) + (double)row * ROW_HEIGHT - viewport->scroll_y,
                    viewport->width, ROW_HEIGHT};
}

/* It may be past the last. */
static guint find_row(const Counters *self, double y)
{
    double row = (y - get_row_rect(self, 0).y) / ROW_HEIGHT;
    return y < get_list_top(self) ? count_rows(self) : (guint)CLAMP(row, 0, count_rows(self));
}

static void set_height(const Counters *self)
{
    double top = get_list_top(self);
    hl_view_set_content_height(self->view, top + (double)count_rows(self) * ROW_HEIGHT, top);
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
    self->focus = MIN(self->focus, MAX(count_rows(self), 1) - 1);
    if (count_rows(self) == 0)
        survey_explain_emptiness(self->survey, &title, &advice);
    hl_view_set_message(self->view, title, advice);
    choose_some(self);
    set_height(self);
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
    set_height(self);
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
    double bottom = get_graph_bottom(self);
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

/* Draws its box and its name. */
static void draw_name(HlCanvas *canvas, HlRect rect, const Series *series, bool is_shown,
                      HlTextStyle style)
{
    HlRect box = {rect.x, rect.y + (rect.height - BOX_SIZE) / 2, BOX_SIZE, BOX_SIZE};
    if (is_shown)
        hl_canvas_fill(canvas, box, 2, get_color(canvas, series));
    else
        hl_canvas_outline(canvas, box, 2, hl_canvas_get_color(canvas, HL_COLOR_SECONDARY_TEXT));
    rect.x += HL_SWATCH_ROOM;
    rect.width -= HL_SWATCH_ROOM;
    hl_canvas_draw_text(canvas, rect, series->counter->name, style,
                        hl_canvas_get_color(canvas, HL_COLOR_TEXT));
}

static void draw_graph(const Counters *self, HlCanvas *canvas)
{
    double bottom = get_graph_bottom(self);
    hl_time_axis_draw_backdrop(self->axis, canvas, HL_AXIS_RULER_HEIGHT,
                               bottom - HL_AXIS_RULER_HEIGHT);
    HlRect line = {PADDING, HL_AXIS_RULER_HEIGHT + MARGIN, HL_AXIS_LEFT - 2 * PADDING, LEGEND_LINE};
    for (guint row = 0; row < count_rows(self); row++) {
        const Series *series = survey_get(self->survey, row);
        if (!is_chosen(self, row))
            continue;
        draw_curve(self, canvas, series);
        if (line.y + 2 * LEGEND_LINE > bottom)
            continue;
        draw_name(canvas, line, series, true, HL_TEXT_SMALL);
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

/* Draws the cells after the name, or without a series their titles. Returns the name's room. */
static HlRect draw_cells(HlCanvas *canvas, HlRect row, const Series *series)
{
    HlTextStyle style = series ? HL_TEXT_NORMAL : HL_TEXT_SMALL;
    HlColor ink = hl_canvas_get_color(canvas, series ? HL_COLOR_TEXT : HL_COLOR_SECONDARY_TEXT);
    double width = fmin(FIGURE_WIDTH, row.width / 7);
    double names = row.width - 2 * PADDING - N_FIGURES * width;
    for (Figure figure = 0; figure < N_FIGURES; figure++) {
        HlLabel label = series ? series_format_figure(series, figure) : (HlLabel){""};
        hl_canvas_draw_text(
            canvas, (HlRect){PADDING + names + figure * width, row.y, width, row.height},
            series ? label.text : figure_get_title(figure), style | HL_TEXT_RIGHT, ink);
    }
    const char *process = !series           ? _("Process")
                          : series->process ? hl_process_get_label(series->process)
                                            : "";
    hl_canvas_draw_text(canvas, (HlRect){PADDING + 0.6 * names, row.y, 0.4 * names, row.height},
                        process, style, ink);
    return (HlRect){PADDING, row.y, 0.6 * names - PADDING, row.height};
}

static void draw_list(const Counters *self, HlCanvas *canvas)
{
    const HlViewport *viewport = hl_view_get_viewport(self->view);
    double top = get_list_top(self);
    HlRect titles = {0, top - ROW_HEIGHT, viewport->width, ROW_HEIGHT};
    hl_canvas_fill(canvas, (HlRect){0, titles.y, titles.width, viewport->height - titles.y}, 0,
                   hl_canvas_get_color(canvas, HL_COLOR_VIEW));
    hl_canvas_fill(canvas, (HlRect){0, titles.y, titles.width, 1}, 0,
                   hl_canvas_get_color(canvas, HL_COLOR_DIVIDER));
    hl_canvas_draw_text(canvas, draw_cells(canvas, titles, NULL), _("Counter"), HL_TEXT_SMALL,
                        hl_canvas_get_color(canvas, HL_COLOR_SECONDARY_TEXT));
    hl_canvas_push_clip(canvas, (HlRect){0, top, viewport->width, fmax(viewport->height - top, 0)});
    for (guint row = find_row(self, top);
         row < count_rows(self) && get_row_rect(self, row).y < viewport->height; row++) {
        HlRect rect = get_row_rect(self, row);
        const Series *series = survey_get(self->survey, row);
        if (row == self->focus && viewport->focused)
            hl_canvas_fill(canvas, rect, 0, hl_canvas_get_color(canvas, HL_COLOR_SELECTED_ROW));
        draw_name(canvas, draw_cells(canvas, rect, series), series, is_chosen(self, row),
                  HL_TEXT_NORMAL);
    }
    hl_canvas_pop_clip(canvas);
}

void counters_draw(void *state, HlCanvas *canvas)
{
    Counters *self = state;
    if (count_rows(self) == 0)
        return;
    draw_graph(self, canvas);
    hl_time_axis_draw_ruler(self->axis, canvas, "", "");
    draw_list(self, canvas);
}

/* --- Input --- */

static void describe_row(Counters *self, guint row, HlHit *hit)
{
    const Series *series = survey_get(self->survey, row);
    g_string_printf(self->detail, is_chosen(self, row) ? _("%s, in the graph") : "%s",
                    series->counter->name);
    for (Figure figure = 0; figure < N_FIGURES; figure++)
        g_string_append_printf(self->detail, "\n%s: %s", figure_get_title(figure),
                               series_format_figure(series, figure).text);
    hit->subject = (HlSubject){HL_SUBJECT_COUNTER, series->id};
    hit->area = get_row_rect(self, row);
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
        if (time.start_ns >= time.end_ns || !is_chosen(self, row))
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
    if (find_row(self, y) < count_rows(self)) {
        describe_row(self, find_row(self, y), hit);
        hit->cursor = "pointer";
    } else if (y < get_graph_bottom(self)) {
        hl_time_axis_hit_test(self->axis, x, y, hit);
        if (x >= HL_AXIS_LEFT && y >= HL_AXIS_RULER_HEIGHT)
            describe_moment(self, x, hit);
    }
}

void counters_get_focus(void *state, HlHit *hit)
{
    Counters *self = state;
    if (count_rows(self) > 0)
        describe_row(self, self->focus, hit);
}

void counters_activate(void *state, const char *action)
{
    hl_time_axis_activate(((Counters *)state)->axis, action);
}

static bool handle_key(Counters *self, uint32_t key)
{
    guint last = count_rows(self) - 1;
    if (key == ' ')
        toggle(self, self->focus);
    else if (key == HL_KEY_UP || key == HL_KEY_HOME)
        self->focus = key == HL_KEY_HOME ? 0 : MAX(self->focus, 1) - 1;
    else if (key == HL_KEY_DOWN || key == HL_KEY_END)
        self->focus = key == HL_KEY_END ? last : MIN(self->focus + 1, last);
    else
        return false;
    hl_view_reveal(self->view, get_list_top(self) + (double)self->focus * ROW_HEIGHT, ROW_HEIGHT);
    return true;
}

bool counters_handle_event(void *state, const HlEvent *event)
{
    Counters *self = state;
    if (count_rows(self) == 0)
        return false;
    if (event->type == HL_EVENT_KEY && handle_key(self, event->key))
        return true;
    if (event->type == HL_EVENT_CLICK && find_row(self, event->y) < count_rows(self)) {
        self->focus = find_row(self, event->y);
        toggle(self, self->focus);
        return true;
    }
    return hl_time_axis_handle_event(self->axis, event);
}
