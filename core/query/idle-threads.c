/* Which thread is the main one, and which only wait for work. See hotloupe/waits.h. */
#include "model/schedules.h"

enum {
    LEAST_WAITING = 200, /* times as long as it ran */
    LEAST_FOR_WORK = 9,  /* times as long as for anything else */
};

HlThreadId hl_snapshot_find_main_thread(const HlSnapshot *snapshot)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    g_autofree bool *kept = g_new(bool, hl_profile_count_threads(profile) + 1);
    for (HlThreadId id = 0; id < hl_profile_count_threads(profile); id++)
        kept[id] = hl_snapshot_keeps_thread(snapshot, id);
    return hl_profile_find_main_thread(profile, kept);
}

/* A library's own thread may wait for its work in any way. A thread of the program that has no
 * stack may be the one that hangs. */
static bool is_for_work(const HlSnapshot *snapshot, HlWaitJudge *judge, const HlMetric *waits,
                        uint32_t row, HlProcessId program)
{
    HlWaitReason reason =
        hl_wait_judge_find_reason(judge, waits->thread[row], waits->time_ns[row], waits->stack[row],
                                  waits->labels ? waits->labels[row] : HL_NO_LABELS);
    if (reason != HL_WAIT_OTHER && reason != HL_WAIT_NETWORK && reason != HL_WAIT_SLEEP)
        return reason == HL_WAIT_CONDITION;
    HlFunctionId function = hl_wait_judge_find_place(judge, waits->stack[row]).function;
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    return hl_profile_get_thread(profile, waits->thread[row])->process != program ||
           (function != HL_NONE &&
            !(hl_snapshot_get_function(snapshot, function)->flags & HL_FUNCTION_MINE));
}

bool *hl_snapshot_list_idle_threads(const HlSnapshot *snapshot)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    uint32_t n_threads = hl_profile_count_threads(profile);
    bool *idle = g_new0(bool, n_threads + 1);
    HlThreadId main_thread = hl_snapshot_find_main_thread(snapshot);
    HlMetricId metric = hl_profile_find_span_metric(profile, HL_METRIC_WAIT);
    if (main_thread == HL_NONE || metric == HL_NONE)
        return idle;
    for (HlThreadId id = 0; id < n_threads; id++) {
        const HlSchedule *schedule = hl_profile_get_schedule(profile, id);
        idle[id] =
            id != main_thread && hl_schedule_sum(schedule, HL_THREAD_BLOCKED) / LEAST_WAITING >
                                     hl_schedule_sum(schedule, HL_THREAD_RUNNING);
    }
    const HlMetric *waits = hl_profile_get_metric(profile, metric);
    HlProcessId program = hl_profile_get_thread(profile, main_thread)->process;
    g_autoptr(HlWaitJudge) judge = hl_wait_judge_new(hl_snapshot_get_symbols(snapshot));
    g_autofree double *leads = g_new0(double, n_threads);
    for (uint32_t row = 0; row < waits->count; row++) {
        if (idle[waits->thread[row]])
            leads[waits->thread[row]] +=
                (double)waits->weight[row] *
                (is_for_work(snapshot, judge, waits, row, program) ? 1 : -LEAST_FOR_WORK);
    }
    for (HlThreadId id = 0; id < n_threads; id++)
        idle[id] &= leads[id] > 0;
    return idle;
}
