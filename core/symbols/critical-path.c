/* Follows wake-ups backwards. See hotloupe/waits.h.
 *
 *     main      ── blocked ─────────────────┐ running
 *     worker    running ┌─ blocked ─┐ running ┘
 *     writer            └─ running ─┘
 *     path      worker  │  writer   │ worker │ main
 */
#include "model/profile-private.h"

#include <hotloupe-host/symbolizer.h>
#include <hotloupe/waits.h>

enum {
    LONGEST_CHAIN = 64, /* of wakers, which bounds the work for each stretch */
};

struct HlStretches {
    HlWaitJudge *judge; /* only for its schedules */
    const HlMetric *wall;
    uint32_t *firsts; /* in `rows`, for each thread and one more */
    uint32_t *rows;   /* of `wall`, by thread and then by time */
};

/* --- One thread's time --- */

HlStretches *hl_stretches_new(const HlSymbols *symbols)
{
    static const HlMetric none;
    const HlProfile *profile = hl_symbols_get_profile(symbols);
    HlMetricId id = hl_profile_find_span_metric(profile, HL_METRIC_WALL);
    const HlMetric *wall = id == HL_NONE ? &none : hl_profile_get_metric(profile, id);
    HlStretches *self = g_new(HlStretches, 1);
    *self = (HlStretches){hl_wait_judge_new(symbols), wall,
                          g_new0(uint32_t, profile->threads.count + 2),
                          g_new(uint32_t, wall->count + 1)};
    hl_wait_judge_get_schedule(self->judge, 0); /* after which they no longer change */
    for (uint32_t row = 0; row < wall->count; row++)
        self->firsts[wall->thread[row] + 2]++;
    for (HlThreadId thread = 0; thread < profile->threads.count; thread++)
        self->firsts[thread + 2] += self->firsts[thread + 1];
    for (uint32_t row = 0; row < wall->count; row++)
        self->rows[self->firsts[wall->thread[row] + 1]++] = row;
    return self;
}

void hl_stretches_free(HlStretches *stretches)
{
    hl_wait_judge_free(stretches->judge);
    g_free(stretches->firsts);
    g_free(stretches->rows);
    g_free(stretches);
}

/* The place in `rows` of the thread's first sample that ends after a time. */
static uint32_t find_row(const HlStretches *self, HlThreadId thread, int64_t time_ns)
{
    uint32_t first = self->firsts[thread];
    for (uint32_t end = self->firsts[thread + 1]; first < end;) {
        uint32_t middle = first + (end - first) / 2;
        if (self->wall->time_ns[self->rows[middle]] < time_ns)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* Cuts a stretch where its thread's stack changes. */
static void add_stacks(const HlStretches *self, HlStretch whole, GArray *list)
{
    const HlMetric *wall = self->wall;
    uint32_t place = find_row(self, whole.thread, whole.time.start_ns);
    while (whole.time.start_ns < whole.time.end_ns) {
        HlStretch part = {whole.time, whole.thread, whole.state, HL_NONE, HL_NO_LABELS};
        uint32_t row = place < self->firsts[whole.thread + 1] ? self->rows[place] : HL_NONE;
        int64_t start_ns =
            row == HL_NONE ? HL_TIME_MAX : wall->time_ns[row] + 1 - wall->weight[row];
        if (start_ns > part.time.start_ns) {
            part.time.end_ns = MIN(part.time.end_ns, start_ns);
        } else {
            part.time.end_ns = CLAMP(wall->time_ns[row] + 1, part.time.start_ns, part.time.end_ns);
            part.sample = row;
            part.stack = wall->stack[row];
            part.labels = wall->labels ? wall->labels[row] : HL_NO_LABELS;
            place++;
        }
        if (part.time.start_ns < part.time.end_ns)
            g_array_append_val(list, part);
        whole.time.start_ns = part.time.end_ns;
    }
}

/* The thread's state from the start of a range on, for as long as it lasts there. `waker` gets the
 * thread that ended it, or started the thread, or else HL_NONE. */
static HlStretch find_state(const HlStretches *self, HlThreadId thread, HlTimeRange range,
                            HlThreadId *waker)
{
    HlStretch stretch = {range, thread, HL_THREAD_UNKNOWN};
    const HlSchedule *schedule = hl_wait_judge_get_schedule(self->judge, thread);
    *waker = HL_NONE;
    if (!schedule || schedule->count == 0)
        return stretch;
    uint32_t index = hl_schedule_find(schedule, range.start_ns);
    bool is_unborn = index == HL_NONE;
    uint32_t next = is_unborn ? 0 : index + 1;
    if (next < schedule->count)
        stretch.time.end_ns = MIN(range.end_ns, schedule->time_ns[next]);
    stretch.state = is_unborn ? HL_THREAD_UNKNOWN : schedule->state[index];
    uint32_t wake = is_unborn || stretch.state == HL_THREAD_BLOCKED
                        ? hl_schedule_find_wake(schedule, is_unborn ? 0 : index)
                        : HL_NONE;
    *waker = wake == HL_NONE ? HL_NONE : schedule->waker[wake];
    return stretch;
}

void hl_stretches_list_own(const HlStretches *stretches, HlThreadId thread, HlTimeRange range,
                           GArray *list)
{
    while (range.start_ns < range.end_ns) {
        HlStretch stretch = find_state(stretches, thread, range, &(HlThreadId){0});
        add_stacks(stretches, stretch, list);
        range.start_ns = stretch.time.end_ns;
    }
}

/* --- The path --- */

static bool has_thread(const HlStretch *chain, guint length, HlThreadId thread)
{
    while (length > 0 && chain[length - 1].thread != thread)
        length--;
    return length > 0;
}

/* Each link of the chain waits for the next. Where the last is unknown, because events were lost,
 * the path stays with the last that is known. Lost events can also make a circle. */
void hl_stretches_list_path(const HlStretches *stretches, HlThreadId thread, HlTimeRange range,
                            GArray *list)
{
    HlStretch chain[LONGEST_CHAIN];
    HlThreadId wakers[LONGEST_CHAIN];
    g_return_if_fail(thread != HL_NONE);
    for (guint length = 0; range.start_ns < range.end_ns;) {
        while (length > 0 && chain[length - 1].time.end_ns <= range.start_ns)
            length--;
        for (HlThreadId next = length ? wakers[length - 1] : thread;
             next != HL_NONE && length < LONGEST_CHAIN && !has_thread(chain, length, next);
             next = wakers[length++]) {
            HlTimeRange left = {range.start_ns,
                                length ? chain[length - 1].time.end_ns : range.end_ns};
            chain[length] = find_state(stretches, next, left, &wakers[length]);
        }
        g_assert(length > 0);
        guint known = length - 1;
        while (known > 0 && chain[known].state == HL_THREAD_UNKNOWN)
            known--;
        HlStretch stretch = chain[known];
        stretch.time = (HlTimeRange){range.start_ns, chain[length - 1].time.end_ns};
        add_stacks(stretches, stretch, list);
        range.start_ns = stretch.time.end_ns;
    }
}
