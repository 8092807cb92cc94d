/* Draws a bar for each frame, and over them the part that the other time views show.
 *
 * Where there are more frames than room, a bar is the worst of several, and zooming in on time also
 * narrows the frames shown, until each has a bar. */
#include "frames.h"

#include <glib/gi18n-lib.h>
#include <math.h>

enum {
    PADDING = 12,
    TOP = 8,
    BOTTOM = 6,
    LEAST_PITCH = 3,
    LARGEST_PITCH = 40,
    CONTEXT = 4, /* frames shown for each that is in the visible time, at least */
    FIGURE_HEIGHT = 20,
};

typedef struct {
    HlView *view;
    HlAnalysis *analysis;
    HlTimeAxis *axis; /* for its keys and its wheel */
    Frames *frames;   /* NULL until the first arrive */
    uint32_t first;   /* the frames that are shown */
    uint32_t count;
    double drag_x;
    bool is_panning;
    char detail[256];
} FramesView;

void *frames_view_create(HlView *view)
{
    FramesView self = {view, hl_view_get_analysis(view), hl_time_axis_new(view, 0)};
    return g_memdup2(&self, sizeof self);
}

void frames_view_destroy(void *state)
{
    FramesView *self = state;
    g_clear_pointer(&self->frames, frames_free);
    hl_time_axis_free(self->axis);
    g_free(self);
}

/* NULL unless there are some. */
static const Frames *get_frames(const FramesView *self)
{
    return self->frames && self->frames->starts->len > 0 ? self->frames : NULL;
}

static uint32_t count_bars(const FramesView *self)
{
    return MIN(self->count, (uint32_t)MAX(hl_time_axis_get_width(self->axis) / LEAST_PITCH, 1));
}

static double get_pitch(const FramesView *self)
{
    return fmin(hl_time_axis_get_width(self->axis) / count_bars(self), LARGEST_PITCH);
}

/* The left edge of a frame, which may be the one past the last. */
static double get_x(const FramesView *self, double index)
{
    double along = (index - self->first) / self->count;
    return HL_AXIS_LEFT + CLAMP(along, 0, 1) * count_bars(self) * get_pitch(self);
}

static uint32_t find_worst(const FramesView *self, const Frames *frames, uint32_t bar)
{
    const int64_t *lengths = (const void *)frames->lengths->data;
    uint32_t worst = self->first + (uint32_t)((uint64_t)bar * self->count / count_bars(self));
    uint32_t end = self->first + (uint32_t)(((uint64_t)bar + 1) * self->count / count_bars(self));
    for (uint32_t i = worst + 1; i < end; i++)
        worst = lengths[i] > lengths[worst] ? i : worst;
    return worst;
}

static uint32_t find_frame_at(const FramesView *self, const Frames *frames, double x)
{
    double bar = (x - HL_AXIS_LEFT) / get_pitch(self);
    return find_worst(self, frames, (uint32_t)CLAMP(bar, 0, count_bars(self) - 1));
}

/* The frames shown stay put for as long as they suit the visible time. */
static void choose_shown(FramesView *self, const Frames *frames, bool is_new)
{
    HlTimeRange visible = hl_analysis_get_visible_time(self->analysis);
    uint32_t first = frames_find(frames, visible.start_ns);
    uint32_t end = frames_find(frames, visible.end_ns - 1) + 1;
    uint64_t wanted = MAX((uint64_t)(hl_time_axis_get_width(self->axis) / LEAST_PITCH), 1);
    while (wanted < (uint64_t)CONTEXT * (end - first))
        wanted *= 2;
    uint32_t count = (uint32_t)MIN(wanted, frames->starts->len);
    if (!is_new && count == self->count && first >= self->first && end <= self->first + count)
        return;
    int64_t start = ((int64_t)first + end - count) / 2;
    self->count = count;
    self->first = (uint32_t)CLAMP(start, 0, frames->starts->len - count);
}

typedef struct {
    HlSnapshot *snapshot;
    HlOptions *options;
    Frames *frames;
} Work;

static void work_run(void *data, GCancellable *cancellable)
{
    Work *work = data;
    work->frames = frames_new_for_view(work->snapshot, work->options);
}

static void work_done(void *state, void *data)
{
    FramesView *self = state;
    const char *title = NULL;
    const char *advice = NULL;
    g_clear_pointer(&self->frames, frames_free);
    self->frames = g_steal_pointer(&((Work *)data)->frames);
    if (get_frames(self))
        choose_shown(self, self->frames, true);
    else
        frames_explain_emptiness(self->frames, &title, &advice);
    hl_view_set_message(self->view, title, advice);
    hl_view_set_status(self->view, self->frames->name);
}

static void work_free(void *data)
{
    Work *work = data;
    g_clear_pointer(&work->frames, frames_free);
    hl_options_unref(work->options);
    hl_snapshot_unref(work->snapshot);
    g_free(work);
}

void frames_view_update(void *state, HlChanges changes)
{
    static const HlJob job = {sizeof job, work_run, work_done, work_free};
    FramesView *self = state;
    if (changes & (HL_CHANGE_SAMPLES | HL_CHANGE_OPTIONS)) {
        Work work = {hl_snapshot_ref(hl_view_get_snapshot(self->view)),
                     hl_options_ref(hl_view_get_options(self->view))};
        hl_view_start_job(self->view, &job, g_memdup2(&work, sizeof work));
    }
    if (get_frames(self))
        choose_shown(self, self->frames, false);
}

/* --- Drawing --- */

static void draw_figures(const Frames *frames, HlCanvas *canvas)
{
    const char *titles[] = {_("Frames"), _("Over budget"), _("Median"), _("Worst")};
    HlLabel figures[] = {hl_format_count(frames->starts->len), hl_format_count(frames->slow->len),
                         hl_format_weight(HL_UNIT_NANOSECONDS, frames->median_ns),
                         hl_format_weight(HL_UNIT_NANOSECONDS, frames->worst_ns)};
    for (int i = 0; i < (int)G_N_ELEMENTS(titles); i++) {
        HlRect rect = {PADDING, 6 + i * FIGURE_HEIGHT, HL_AXIS_LEFT - PADDING - 8, FIGURE_HEIGHT};
        rect.width -= 8 + hl_canvas_draw_text(canvas, rect, figures[i].text, HL_TEXT_RIGHT,
                                              hl_canvas_get_color(canvas, HL_COLOR_TEXT));
        hl_canvas_draw_text(canvas, rect, titles[i], HL_TEXT_NORMAL,
                            hl_canvas_get_color(canvas, HL_COLOR_SECONDARY_TEXT));
    }
}

static void draw_visible_time(const FramesView *self, const Frames *frames, HlCanvas *canvas)
{
    HlTimeRange visible = hl_analysis_get_visible_time(self->analysis);
    uint32_t first = frames_find(frames, visible.start_ns);
    uint32_t end = frames_find(frames, visible.end_ns - 1) + 1;
    HlRect rect = {get_x(self, first), -1, fmax(get_x(self, end) - get_x(self, first), 3),
                   hl_view_get_viewport(self->view)->height + 2};
    if (end - first == frames->starts->len)
        return;
    hl_canvas_fill(canvas, rect, 0, hl_canvas_get_color(canvas, HL_COLOR_SELECTED_ROW));
    hl_canvas_outline(canvas, rect, 0, hl_canvas_get_color(canvas, HL_COLOR_SELECTION));
}

/* One freak frame must not flatten the others, so the scale ends at a few budgets or medians. */
static double get_bar_height(const FramesView *self, const Frames *frames, int64_t length_ns)
{
    double usual = (double)MAX(frames->budget_ns, frames->median_ns);
    double peak = CLAMP((double)frames->worst_ns, 1.25 * usual, 4 * usual);
    double room = fmax(hl_view_get_viewport(self->view)->height - TOP - BOTTOM, 1);
    return fmax(fmin((double)length_ns / peak, 1) * room, 1);
}

static HlRect get_bar_rect(const FramesView *self, const Frames *frames, uint32_t index)
{
    double height = get_bar_height(self, frames, g_array_index(frames->lengths, int64_t, index));
    uint64_t bar = (((uint64_t)index - self->first + 1) * count_bars(self) - 1) / self->count;
    return (HlRect){HL_AXIS_LEFT + (double)bar * get_pitch(self),
                    hl_view_get_viewport(self->view)->height - BOTTOM - height, get_pitch(self) - 1,
                    height};
}

static bool is_shown(const FramesView *self, uint32_t index)
{
    return index >= self->first && index - self->first < self->count;
}

static void draw_budget(const FramesView *self, const Frames *frames, HlCanvas *canvas)
{
    const HlViewport *viewport = hl_view_get_viewport(self->view);
    double y = viewport->height - BOTTOM - get_bar_height(self, frames, frames->budget_ns);
    HlColor ink = hl_canvas_get_color(canvas, HL_COLOR_TEXT);
    for (int x = 0; x + 4 < hl_time_axis_get_width(self->axis); x += 7)
        hl_canvas_fill(canvas, (HlRect){HL_AXIS_LEFT + x, y, 4, 1}, 0, ink);
    g_autofree char *label = g_strdup_printf(
        _("Budget %s"), hl_format_weight(HL_UNIT_NANOSECONDS, frames->budget_ns).text);
    HlRect rect = {HL_AXIS_LEFT + 4, y - 17,
                   hl_canvas_measure_text(canvas, label, HL_TEXT_TINY) + 8, 15};
    /* Translucent, so that it hides no bar. */
    hl_canvas_fill(canvas, rect, 3, (hl_canvas_get_color(canvas, HL_COLOR_VIEW) & ~0xffU) | 0xb0);
    hl_canvas_draw_text(canvas, rect, label, HL_TEXT_TINY | HL_TEXT_CENTERED, ink);
}

static const char *describe(FramesView *self, const Frames *frames, uint32_t index)
{
    g_autofree char *title = frames_dup_title(frames, index, true);
    g_strlcpy(self->detail, title, sizeof self->detail);
    return self->detail;
}

static void draw_selected(FramesView *self, const Frames *frames, HlCanvas *canvas, uint32_t index)
{
    HlRect bar = get_bar_rect(self, frames, index);
    const char *text = describe(self, frames, index);
    HlRect label = {bar.x + bar.width + 6, 3,
                    hl_canvas_measure_text(canvas, text, HL_TEXT_SMALL) + 10, 18};
    if (label.x + label.width > hl_view_get_viewport(self->view)->width)
        label.x = bar.x - 6 - label.width;
    hl_canvas_fill(canvas, bar, 0, hl_canvas_get_color(canvas, HL_COLOR_SELECTION));
    hl_canvas_fill(canvas, label, 4, hl_canvas_get_color(canvas, HL_COLOR_SELECTION));
    hl_canvas_draw_text(canvas, label, text, HL_TEXT_SMALL | HL_TEXT_CENTERED,
                        hl_canvas_get_color(canvas, HL_COLOR_SELECTION_TEXT));
}

void frames_view_draw(void *state, HlCanvas *canvas)
{
    FramesView *self = state;
    const Frames *frames = get_frames(self);
    if (!frames)
        return;
    draw_figures(frames, canvas);
    draw_visible_time(self, frames, canvas);
    for (uint32_t bar = 0; bar < count_bars(self); bar++) {
        uint32_t index = find_worst(self, frames, bar);
        bool is_slow = g_array_index(frames->lengths, int64_t, index) > frames->budget_ns;
        hl_canvas_fill(canvas, get_bar_rect(self, frames, index), 0,
                       hl_canvas_get_color(canvas, is_slow ? HL_COLOR_HOT : HL_COLOR_BAR));
    }
    draw_budget(self, frames, canvas);
    if (is_shown(self, frames_find_selected(frames, self->analysis)))
        draw_selected(self, frames, canvas, frames_find_selected(frames, self->analysis));
    hl_canvas_fill(canvas,
                   (HlRect){HL_AXIS_LEFT - 1, 0, 1, hl_view_get_viewport(self->view)->height}, 0,
                   hl_canvas_get_color(canvas, HL_COLOR_DIVIDER));
}

/* --- Input --- */

static void describe_frame(FramesView *self, const Frames *frames, uint32_t index, HlHit *hit)
{
    hit->subject =
        (HlSubject){HL_SUBJECT_MARKER, g_array_index(frames->markers, HlMarkerId, index)};
    hit->speech = hit->detail = describe(self, frames, index);
    if (is_shown(self, index))
        hit->area = get_bar_rect(self, frames, index);
}

static bool is_over_bars(const FramesView *self, double x)
{
    return x >= HL_AXIS_LEFT && x < get_x(self, self->first + self->count);
}

void frames_view_hit_test(void *state, double x, double y, HlHit *hit)
{
    FramesView *self = state;
    const Frames *frames = get_frames(self);
    hit->outlined = frames && is_over_bars(self, x);
    if (hit->outlined)
        describe_frame(self, frames, find_frame_at(self, frames, x), hit);
}

void frames_view_get_focus(void *state, HlHit *hit)
{
    const Frames *frames = get_frames(state);
    uint32_t index =
        frames ? frames_find_selected(frames, ((FramesView *)state)->analysis) : HL_NONE;
    if (index != HL_NONE)
        describe_frame(state, frames, index, hit);
}

static void go_to_slow(FramesView *self, const Frames *frames, int direction)
{
    uint32_t from = frames_find_selected(frames, self->analysis);
    guint count = frames->slow->len;
    for (guint i = 0; i < count; i++) {
        uint32_t index = g_array_index(frames->slow, uint32_t, direction > 0 ? i : count - 1 - i);
        if (from == HL_NONE || (direction > 0 ? index > from : index < from)) {
            frames_go_to(frames, self->analysis, index);
            return;
        }
    }
}

void frames_view_activate(void *state, const char *action)
{
    FramesView *self = state;
    const Frames *frames = get_frames(self);
    if (frames && g_str_has_suffix(action, "-slow"))
        go_to_slow(self, frames, g_str_equal(action, "next-slow") ? 1 : -1);
    else if (frames && g_str_equal(action, "compare"))
        hl_view_request(self->view, &(HlRequest){sizeof(HlRequest), HL_REQUEST_COMPARE_FRAMES,
                                                 HL_NONE, frames->name});
    else
        hl_time_axis_activate(self->axis, action);
}

/* A drag takes the visible time along, or from the whole trace, picks the frames that it covers. */
static void drag(FramesView *self, const Frames *frames, const HlEvent *event)
{
    HlTimeRange visible = hl_analysis_get_visible_time(self->analysis);
    HlTimeRange from = frames_get_time(frames, find_frame_at(self, frames, self->drag_x));
    HlTimeRange to = frames_get_time(frames, find_frame_at(self, frames, event->x));
    int64_t length = visible.end_ns - visible.start_ns;
    if (self->is_panning)
        visible = (HlTimeRange){to.start_ns - length / 2, to.start_ns - length / 2 + length};
    else
        visible = (HlTimeRange){MIN(from.start_ns, to.start_ns), MAX(from.end_ns, to.end_ns)};
    if (self->is_panning || event->type == HL_EVENT_DRAG_END)
        hl_analysis_set_visible_time(self->analysis, visible);
    if (!self->is_panning)
        hl_analysis_select_range(self->analysis, visible, event->type == HL_EVENT_DRAG);
}

static bool step(FramesView *self, const Frames *frames, uint32_t key)
{
    if (key == HL_KEY_LEFT || key == HL_KEY_RIGHT)
        frames_go_to(frames, self->analysis,
                     frames_find_next(frames, self->analysis, key == HL_KEY_LEFT ? -1 : 1));
    else if (key == HL_KEY_HOME || key == HL_KEY_END)
        frames_go_to(frames, self->analysis, key == HL_KEY_HOME ? 0 : frames->starts->len - 1);
    else
        return key == HL_KEY_UP || key == HL_KEY_DOWN; /* or the focus would leave the view */
    return true;
}

bool frames_view_handle_event(void *state, const HlEvent *event)
{
    FramesView *self = state;
    const Frames *frames = get_frames(self);
    if (!frames || (event->type == HL_EVENT_KEY && step(self, frames, event->key)))
        return frames != NULL;
    HlTimeRange visible = hl_analysis_get_visible_time(self->analysis);
    HlEvent centred = *event; /* the pointer's place means no time here */
    centred.x = 0;
    switch (event->type) {
    case HL_EVENT_CLICK:
        if (is_over_bars(self, event->x))
            frames_go_to(frames, self->analysis, find_frame_at(self, frames, event->x));
        return true;
    case HL_EVENT_DRAG_BEGIN:
        self->drag_x = event->x;
        self->is_panning = !(event->modifiers & HL_MODIFIER_SHIFT) &&
                           (frames_find(frames, visible.start_ns) > 0 ||
                            frames_find(frames, visible.end_ns - 1) + 1 < frames->starts->len);
        return true;
    case HL_EVENT_DRAG:
    case HL_EVENT_DRAG_END:
        drag(self, frames, event);
        return true;
    default:
        return hl_time_axis_handle_event(self->axis, &centred);
    }
}
