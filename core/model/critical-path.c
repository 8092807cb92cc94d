/* Follows wake-ups backwards. See hotloupe/waits.h.
 *
 *     main      ── blocked ─────────────────┐ running
 *     worker    running ┌─ blocked ─┐ running ┘
 *     writer            └─ running ─┘
 *     path      worker  │  writer   │ worker │ main
 */
#include "model/critical-path.h"

#include "model/builder-private.h"

enum {
    LONGEST_CHAIN = 64, /* of wakers, which bounds the work for each stretch */
};

struct HlStretches {
    const HlProfile *profile;
    const HlMetric *wall;
    uint32_t *firsts; /* in `rows`, for each thread and one more */
    uint32_t *rows;   /* of `wall`, by thread and then by time */
};

uint32_t hl_schedule_find(const HlSchedule *schedule, int64_t time_ns)
{
    return hl_times_bisect(schedule->time_ns, schedule->count, time_ns + (time_ns < HL_TIME_MAX)) -
           1;
}

uint32_t hl_schedule_find_wake(const HlSchedule *schedule, uint32_t index)
{
    if (index >= schedule->count)
        return HL_NONE;
    index += schedule->state[index] == HL_THREAD_BLOCKED; /* which the last never is */
    return schedule->waker[index] == HL_NONE ? HL_NONE : index;
}

bool hl_profile_has_wakers(const HlProfile *profile)
{
    for (HlThreadId id = 0; id < profile->schedules.count; id++) {
        const HlSchedule *schedule = hl_profile_get_schedule(profile, id);
        for (uint32_t i = 0; i < schedule->count; i++) {
            if (schedule->waker[i] != HL_NONE && !hl_wake_is_by_exit(profile, schedule, i))
                return true;
        }
    }
    return false;
}

bool hl_wake_is_by_exit(const HlProfile *profile, const HlSchedule *schedule, uint32_t wake)
{
    int64_t end_ns = hl_profile_get_thread(profile, schedule->waker[wake])->lifetime.end_ns;
    return end_ns <= schedule->time_ns[wake];
}

int64_t hl_schedule_sum(const HlSchedule *schedule, HlThreadState state)
{
    int64_t sum = 0;
    for (uint32_t i = 0; i + 1 < schedule->count; i++)
        sum += schedule->state[i] == state ? schedule->time_ns[i + 1] - schedule->time_ns[i] : 0;
    return sum;
}

/* --- The main thread --- */

typedef struct {
    HlThreadId first;
    int64_t start_ns;
    int64_t running_ns;
} Candidate;

static bool is_before(const HlProfile *profile, HlThreadId a, HlThreadId b)
{
    const HlThread *first = hl_profile_get_thread(profile, a);
    const HlThread *second = hl_profile_get_thread(profile, b);
    int64_t pid = hl_profile_get_process(profile, first->process)->pid;
    return second->tid != pid &&
           (first->tid == pid || first->lifetime.start_ns < second->lifetime.start_ns);
}

HlThreadId hl_profile_find_main_thread(const HlProfile *profile, const bool *threads)
{
    g_autofree Candidate *all = g_new(Candidate, profile->processes.count + 1);
    for (HlProcessId id = 0; id < profile->processes.count; id++)
        all[id] = (Candidate){HL_NONE, hl_profile_get_process(profile, id)->lifetime.start_ns};
    for (HlThreadId id = 0; id < profile->schedules.count; id++) {
        const HlSchedule *schedule = hl_profile_get_schedule(profile, id);
        Candidate *process = &all[hl_profile_get_thread(profile, id)->process];
        if (schedule->count == 0 || (threads && !threads[id]))
            continue;
        process->running_ns += hl_schedule_sum(schedule, HL_THREAD_RUNNING);
        if (process->first == HL_NONE || is_before(profile, id, process->first))
            process->first = id;
    }
    const Candidate *busiest = NULL;
    const Candidate *earliest = NULL;
    bool is_alone = false; /* at its start, so that it started all the others */
    for (const Candidate *one = all; one < all + profile->processes.count; one++) {
        if (one->first == HL_NONE)
            continue;
        busiest = busiest && busiest->running_ns >= one->running_ns ? busiest : one;
        if (!earliest || one->start_ns <= earliest->start_ns) {
            is_alone = !earliest || one->start_ns < earliest->start_ns;
            earliest = one;
        }
    }
    return is_alone ? earliest->first : busiest ? busiest->first : HL_NONE;
}

HlThreadId hl_profile_find_scheduled_thread(const HlProfile *profile, const char *text)
{
    gint64 tid = 0;
    bool is_number = g_ascii_string_to_signed(text, 10, 0, G_MAXINT64, &tid, NULL);
    for (HlThreadId id = 0; *text && id < profile->schedules.count; id++) {
        const HlThread *thread = hl_profile_get_thread(profile, id);
        if (hl_profile_get_schedule(profile, id)->count > 0 &&
            (is_number ? thread->tid == tid : g_str_equal(thread->name, text)))
            return id;
    }
    return HL_NONE;
}

/* --- One thread's time --- */

HlStretches *hl_stretches_new(const HlProfile *profile)
{
    static const HlMetric none;
    HlMetricId id = hl_profile_find_span_metric(profile, HL_METRIC_WALL);
    const HlMetric *wall = id == HL_NONE ? &none : hl_profile_get_metric(profile, id);
    HlStretches *self = g_new(HlStretches, 1);
    *self = (HlStretches){profile, wall, g_new0(uint32_t, profile->threads.count + 2),
                          g_new(uint32_t, wall->count + 1)};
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
static HlStretch find_state(const HlProfile *profile, HlThreadId thread, HlTimeRange range,
                            HlThreadId *waker)
{
    HlStretch stretch = {range, thread, HL_THREAD_UNKNOWN};
    const HlSchedule *schedule = hl_profile_get_schedule(profile, thread);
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
        HlStretch stretch = find_state(stretches->profile, thread, range, &(HlThreadId){0});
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
void hl_profile_walk_path(const HlProfile *profile, HlThreadId thread, HlTimeRange range,
                          void (*visit)(void *data, HlStretch stretch), void *data)
{
    HlStretch chain[LONGEST_CHAIN];
    HlThreadId wakers[LONGEST_CHAIN];
    for (guint length = 0; range.start_ns < range.end_ns;) {
        while (length > 0 && chain[length - 1].time.end_ns <= range.start_ns)
            length--;
        for (HlThreadId next = length ? wakers[length - 1] : thread;
             next != HL_NONE && length < LONGEST_CHAIN && !has_thread(chain, length, next);
             next = wakers[length++]) {
            HlTimeRange left = {range.start_ns,
                                length ? chain[length - 1].time.end_ns : range.end_ns};
            chain[length] = find_state(profile, next, left, &wakers[length]);
        }
        guint known = length - 1;
        while (known > 0 && chain[known].state == HL_THREAD_UNKNOWN)
            known--;
        HlStretch stretch = chain[known];
        stretch.time = (HlTimeRange){range.start_ns, chain[length - 1].time.end_ns};
        visit(data, stretch);
        range.start_ns = stretch.time.end_ns;
    }
}

typedef struct {
    const HlStretches *stretches;
    GArray *list;
} Listing;

static void list_stretch(void *data, HlStretch stretch)
{
    add_stacks(((Listing *)data)->stretches, stretch, ((Listing *)data)->list);
}

void hl_stretches_list_path(const HlStretches *stretches, HlThreadId thread, HlTimeRange range,
                            GArray *list)
{
    hl_profile_walk_path(stretches->profile, thread, range, list_stretch,
                         &(Listing){stretches, list});
}

HlMetricId hl_builder_add_critical_path(HlBuilder *builder)
{
    const HlProfile *profile = builder->profile;
    HlThreadId thread = hl_profile_find_main_thread(profile, NULL);
    if (thread == HL_NONE)
        return HL_NONE;
    g_autoptr(HlStretches) stretches = hl_stretches_new(profile);
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(HlStretch));
    hl_stretches_list_path(stretches, thread, (HlTimeRange){0, profile->duration_ns}, path);
    HlMetricId metric = hl_builder_add_span_metric(builder, HL_METRIC_CRITICAL_PATH);
    builder->n_stack_handles = profile->stacks.count; /* which are ids by now */
    for (guint i = 0; i < path->len; i++) {
        const HlStretch *stretch = &g_array_index(path, HlStretch, i);
        builder->labels = stretch->labels;
        if (stretch->stack != HL_NONE)
            hl_builder_add_span(builder, metric,
                                (HlTimeRange){builder->first_ns + stretch->time.start_ns,
                                              builder->first_ns + stretch->time.end_ns},
                                stretch->thread, HL_CPU_UNKNOWN, stretch->stack);
    }
    return metric;
}
