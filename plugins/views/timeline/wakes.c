/* The waits in a thread's track: their tooltip, the arrows from their wakers, and the way there. */
#include "timeline.h"

#include <glib/gi18n-lib.h>
#include <math.h>

enum {
    ARROW_HEAD = 3,
    LEAST_ARROW_GAP = 24,
};

static const HlProfile *get_profile(const Timeline *self)
{
    return hl_snapshot_get_profile(self->charts->survey->snapshot);
}

static guint find_thread_track(const Timeline *self, HlThreadId thread)
{
    return self->charts->survey->thread_tracks[thread];
}

/* --- Words --- */

/* The HlFunctionId of a stack, from its root down to its place. */
static GArray *list_path(const Timeline *self, HlStackId stack, HlLocation place)
{
    const HlSymbols *symbols = hl_snapshot_get_symbols(self->charts->survey->snapshot);
    const HlStack *stacks = hl_profile_get_stacks(get_profile(self));
    GArray *path = g_array_new(FALSE, FALSE, sizeof(HlFunctionId));
    for (; stack != HL_NONE && place.function != HL_NONE; stack = stacks[stack].parent) {
        uint32_t count = 0;
        const HlLocation *chain = hl_symbols_get_chain(symbols, stacks[stack].frame, &count);
        while (count-- > 0) {
            HlFunctionId id = chain[count].function;
            if (path->len == 0 && id != place.function &&
                hl_symbols_get_function(symbols, id)->flags & HL_FUNCTION_MINE)
                g_array_append_val(path, place.function); /* which a tail call took off it */
            if (path->len > 0 || id == place.function)
                g_array_append_val(path, id);
        }
    }
    HlFunctionId *ids = (void *)path->data;
    for (guint i = 0; i < path->len / 2; i++) {
        HlFunctionId outer = ids[path->len - 1 - i];
        ids[path->len - 1 - i] = ids[i];
        ids[i] = outer;
    }
    return path;
}

/* From the user's own frame outwards. */
static void append_stack(Timeline *self, HlStackId stack)
{
    const HlSymbols *symbols = hl_snapshot_get_symbols(self->charts->survey->snapshot);
    HlLocation place = hl_wait_judge_find_place(self->charts->survey->judge, stack);
    g_autoptr(GArray) path = list_path(self, stack, place);
    g_autofree char *first = path->len ? hl_symbols_dup_place(symbols, place) : NULL;
    if (first)
        g_string_append_printf(self->detail, "\n%s", first);
    for (guint i = 2; i <= MIN(path->len, HOVER_FRAMES); i++)
        g_string_append_printf(
            self->detail, "\n← %s",
            hl_symbols_get_function(symbols, g_array_index(path, HlFunctionId, path->len - i))
                ->label);
}

bool wakes_describe_wait(Timeline *self, HlThreadId thread, int64_t time_ns)
{
    const Survey *survey = self->charts->survey;
    if (!survey->stretches || time_ns < 0 || time_ns == HL_TIME_MAX)
        return false;
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(HlStretch));
    hl_stretches_list_own(survey->stretches, thread, (HlTimeRange){time_ns, time_ns + 1}, list);
    const HlStretch *now = (const void *)list->data;
    if (now->state != HL_THREAD_BLOCKED && now->state != HL_THREAD_READY)
        return false;
    HlWaitReason reason =
        hl_wait_judge_find_reason(survey->judge, thread, time_ns, now->stack, now->labels);
    g_string_append_c(self->detail, '\n');
    /* Translators: why a thread waited, such as "Lock". */
    g_string_append_printf(self->detail, _("Reason: %s"), hl_wait_reason_get_name(reason));
    const HlTransfer *transfer = reason == HL_WAIT_IO || reason == HL_WAIT_PAGE_FAULT
                                     ? hl_wait_judge_find_transfer(survey->judge, thread, time_ns)
                                     : NULL;
    if (transfer && *transfer->path)
        g_string_append_printf(self->detail, "\n%s", transfer->path);
    append_stack(self, now->stack);
    return true;
}

bool wakes_describe_visit(Timeline *self)
{
    const Wake *wake = &self->visit;
    if (wake->waker == HL_NONE || self->focus.kind != HL_SUBJECT_THREAD ||
        self->focus.id != wake->waker)
        return false;
    /* Translators: a thread, and a moment. */
    g_string_printf(self->detail, _("Wakes %s at %s"),
                    hl_profile_get_thread_title(get_profile(self), wake->thread),
                    hl_format_time(wake->time_ns, 1000).text);
    append_stack(self, wake->stack);
    return true;
}

/* --- The way to the waker --- */

static Wake get_wake(const HlSchedule *schedule, HlThreadId thread, uint32_t index)
{
    uint32_t wake = hl_schedule_find_wake(schedule, index);
    return wake == HL_NONE ? (Wake){thread, HL_NONE}
                           : (Wake){thread, schedule->waker[wake], schedule->time_ns[wake],
                                    schedule->waker_stack[wake]};
}

/* A thread that runs at that time got there through the wait before. */
void wakes_go_to_waker(Timeline *self, HlThreadId thread, int64_t time_ns)
{
    const HlSchedule *schedule = survey_get_schedule(self->charts->survey, thread);
    uint32_t index = schedule ? hl_schedule_find(schedule, time_ns) : HL_NONE;
    while (index != HL_NONE && schedule->state[index] != HL_THREAD_BLOCKED)
        index--;
    Wake wake = index == HL_NONE ? (Wake){thread, HL_NONE} : get_wake(schedule, thread, index);
    guint track = wake.waker == HL_NONE ? G_MAXUINT : find_thread_track(self, wake.waker);
    hl_view_set_status(self->view, wake.waker == HL_NONE ? _("No thread is known to have woken it")
                                   : track == G_MAXUINT  ? _("The filter hides its waker")
                                                         : NULL);
    if (track == G_MAXUINT)
        return;
    self->visit = wake;
    self->focus = (HlSubject){HL_SUBJECT_THREAD, wake.waker};
    self->cursor_ns = wake.time_ns;
    hl_view_reveal(self->view, HEADER_HEIGHT + timeline_get_track(self, track)->top, TRACK_HEIGHT);
    hl_time_axis_reveal(self->axis, (HlTimeRange){wake.time_ns, wake.time_ns});
    HlLocation place = hl_wait_judge_find_place(self->charts->survey->judge, wake.stack);
    g_autoptr(GArray) path = list_path(self, wake.stack, place);
    HlNodeId node =
        path->len ? hl_snapshot_find_path(hl_view_get_snapshot(self->view), path) : HL_NONE;
    if (node == HL_NONE) /* the filter has reshaped it */
        hl_analysis_select_function(self->analysis, place.function);
    else
        hl_analysis_select_node(self->analysis, node);
    if (place.file)
        hl_analysis_select_spot(self->analysis, &(HlSpot){place.file, place.line, HL_NONE});
}

/* --- Arrows --- */

static double get_middle(const Timeline *self, guint track)
{
    return timeline_get_track_rect(self, track).y + TRACK_HEIGHT / 2.0;
}

static void draw_arrow(const Timeline *self, HlCanvas *canvas, Wake wake, HlColor ink, double width)
{
    guint from = wake.waker == HL_NONE ? G_MAXUINT : find_thread_track(self, wake.waker);
    guint to = from == G_MAXUINT ? G_MAXUINT : find_thread_track(self, wake.thread);
    double x = hl_time_axis_get_x(self->axis, wake.time_ns);
    if (to == G_MAXUINT || x < HL_AXIS_LEFT ||
        x > HL_AXIS_LEFT + hl_time_axis_get_width(self->axis))
        return;
    cairo_t *cr = hl_canvas_get_cairo(canvas);
    double height = hl_view_get_viewport(self->view)->height;
    double start = CLAMP(get_middle(self, from), 0, height + TRACK_HEIGHT);
    double direction = from < to ? 1 : -1;
    double tip = CLAMP(get_middle(self, to) - 2 * direction, 0, height + TRACK_HEIGHT);
    double head = ARROW_HEAD + width - 1;
    x = floor(x) + fmod(width, 2) / 2;
    hl_canvas_set_color(canvas, ink);
    cairo_rectangle(cr, x - width / 2, start, width, tip - 2 * head * direction - start);
    cairo_move_to(cr, x, tip);
    cairo_rel_line_to(cr, -head, -2 * head * direction);
    cairo_rel_line_to(cr, 2 * head, 0);
    cairo_fill(cr);
    cairo_arc(cr, x, start, width + 0.5, 0, 2 * G_PI);
    cairo_fill(cr);
}

/* Only waits that are wide enough get one, or the arrows would hide all else. */
void wakes_draw_arrows(const Timeline *self, HlCanvas *canvas, HlThreadId thread)
{
    const HlSchedule *schedule = survey_get_schedule(self->charts->survey, thread);
    HlColor ink = hl_canvas_get_color(canvas, HL_COLOR_SECONDARY_TEXT);
    double limit = HL_AXIS_LEFT + hl_time_axis_get_width(self->axis);
    for (int x = HL_AXIS_LEFT; schedule && x < limit; x += LEAST_ARROW_GAP) {
        uint32_t index = hl_schedule_find(schedule, hl_time_axis_get_time(self->axis, x));
        if (index == HL_NONE || schedule->state[index] != HL_THREAD_BLOCKED)
            continue;
        double end = fmin(hl_time_axis_get_x(self->axis, schedule->time_ns[index + 1]), limit);
        if (end - hl_time_axis_get_x(self->axis, schedule->time_ns[index]) >= LEAST_ARROW_GAP)
            draw_arrow(self, canvas, get_wake(schedule, thread, index), (ink & ~0xffU) | 0x80, 1);
        x = MAX(x, (int)end + 1 - LEAST_ARROW_GAP);
    }
}

void wakes_draw_visit(const Timeline *self, HlCanvas *canvas)
{
    draw_arrow(self, canvas, self->visit, hl_canvas_get_color(canvas, HL_COLOR_SELECTION), 2);
}
