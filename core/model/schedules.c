/* Reads schedules, and finds the main thread. See hotloupe/waits.h. */
#include "model/schedules.h"

#include "model/builder-private.h"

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
            if (schedule->waker[i] != HL_NONE)
                return true;
        }
    }
    return false;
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
    g_autofree Candidate *all = g_new0(Candidate, profile->processes.count + 1);
    for (HlProcessId id = 0; id < profile->processes.count; id++)
        all[id] = (Candidate){HL_NONE, hl_profile_get_process(profile, id)->lifetime.start_ns};
    /* Samples are surer than switches, of which a filtered trace lacks some. */
    const HlMetric *cpu = hl_profile_get_metric(profile, hl_profile_get_default_metric(profile));
    bool has_samples = cpu->is_cpu_time && profile->schedules.count > 0;
    for (uint32_t i = 0; has_samples && i < cpu->count; i++)
        all[hl_profile_get_thread(profile, cpu->thread[i])->process].running_ns += cpu->weight[i];
    for (HlThreadId id = 0; id < profile->schedules.count; id++) {
        const HlSchedule *schedule = hl_profile_get_schedule(profile, id);
        Candidate *process = &all[hl_profile_get_thread(profile, id)->process];
        if (schedule->count == 0 || (threads && !threads[id]))
            continue;
        process->running_ns += has_samples ? 0 : hl_schedule_sum(schedule, HL_THREAD_RUNNING);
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

void hl_builder_finish_critical_path(HlBuilder *builder)
{
    const HlProfile *profile = builder->profile;
    HlThreadId thread = hl_profile_find_main_thread(profile, NULL);
    HlMetricId wall = hl_profile_find_span_metric(profile, HL_METRIC_WALL);
    if (thread != HL_NONE && wall != HL_NONE && builder->switches.count > 0)
        builder->path = hl_builder_add_span_metric(builder, HL_METRIC_CRITICAL_PATH);
    if (builder->path == HL_NONE || wall == HL_NONE)
        return;
    HlMetric *path = &HL_AT(&profile->metrics, HlMetricStore, builder->path).metric;
    const char *name = path->name;
    *path = *hl_profile_get_metric(profile, wall);
    path->name = name;
    path->is_path = true;
    path->total_weight = 0;
    for (uint32_t i = 0; i < path->count; i++)
        path->total_weight += path->thread[i] == thread ? path->weight[i] : 0;
}
