/* Adds up the waits that the filter keeps: by reason, line and thread, and within that by waker. */
#include "waits.h"

static void sum_clear(void *data)
{
    g_clear_pointer(&((Sum *)data)->wakers, g_ptr_array_unref);
    g_clear_pointer(&((Sum *)data)->samples, g_array_unref);
}

static void sum_free(void *data)
{
    sum_clear(data);
    g_free(data);
}

/* Threads of one name and process count as one. For each thread, the first of those. */
static HlThreadId *list_namesakes(const HlProfile *profile)
{
    typedef struct {
        HlRowKey key;
        HlThreadId after_first;
    } Name;
    g_autoptr(GHashTable) names = hl_keyed_table_new(NULL);
    HlThreadId *firsts = g_new(HlThreadId, hl_profile_count_threads(profile) + 1);
    for (HlThreadId id = 0; id < hl_profile_count_threads(profile); id++) {
        const HlThread *thread = hl_profile_get_thread(profile, id);
        Name *name = hl_keyed_table_ensure(
            names, HL_ROW_KEY(thread->process, (uintptr_t)thread->name), sizeof *name);
        name->after_first = name->after_first ? name->after_first : id + 1;
        firsts[id] = name->after_first - 1;
    }
    return firsts;
}

/* Adds to the one like `kind` in `list`. `index` finds those of many lists, which have `owner`s. */
static Sum *add(GHashTable *index, GPtrArray *list, const Sum *owner, Sum kind, int64_t length_ns)
{
    kind.key =
        HL_ROW_KEY((uint64_t)kind.place.function << 32 | kind.place.line,
                   (uint64_t)kind.thread << 32 | kind.state << 8 | kind.reason << 1 | kind.is_idle,
                   owner ? (uintptr_t)owner : (uintptr_t)kind.path);
    Sum *sum = hl_keyed_table_find(index, kind.key);
    if (!sum) {
        sum = g_memdup2(&kind, sizeof kind);
        g_hash_table_add(index, sum);
        g_ptr_array_add(list, sum);
    }
    sum->total_ns += length_ns;
    sum->count++;
    sum->longest_ns = MAX(sum->longest_ns, length_ns);
    return sum;
}

static int compare_sums(const void *left, const void *right)
{
    const Sum *a = *(const Sum *const *)left;
    const Sum *b = *(const Sum *const *)right;
    return a->is_idle != b->is_idle ? a->is_idle - b->is_idle
                                    : (a->total_ns < b->total_ns) - (a->total_ns > b->total_ns);
}

/* The state with which a sample's wait was ended, or HL_NONE. */
static uint32_t find_wake(const HlSchedule *schedule, int64_t time_ns)
{
    return schedule ? hl_schedule_find_wake(schedule, hl_schedule_find(schedule, time_ns))
                    : HL_NONE;
}

static void add_waits(Survey *self)
{
    const HlProfile *profile = hl_snapshot_get_profile(self->waits);
    const HlSamples *samples = hl_snapshot_get_weighed_samples(self->waits);
    g_autoptr(HlWaitJudge) judge = hl_wait_judge_new(hl_snapshot_get_symbols(self->waits));
    g_autofree HlThreadId *namesakes = list_namesakes(profile);
    g_autofree bool *idle = hl_snapshot_list_idle_threads(self->waits);
    GHashTable *index = hl_keyed_table_new(NULL);
    for (uint32_t i = 0; i < samples->count; i++) {
        HlThreadId thread = samples->thread[i];
        Sum wait = {.state = HL_THREAD_BLOCKED,
                    .reason = hl_wait_judge_find_reason(
                        judge, thread, samples->time_ns[i], samples->stack[i],
                        samples->labels ? samples->labels[i] : HL_NO_LABELS),
                    .place = hl_wait_judge_find_place(judge, samples->stack[i]),
                    .thread = namesakes[thread],
                    .is_idle = idle[thread]};
        const HlTransfer *transfer =
            wait.reason == HL_WAIT_IO || wait.reason == HL_WAIT_PAGE_FAULT
                ? hl_wait_judge_find_transfer(judge, thread, samples->time_ns[i])
                : NULL;
        wait.path = transfer && *transfer->path ? transfer->path : NULL;
        Sum *sum = add(index, self->sums, NULL, wait, samples->weight[i]);
        sum->wakers = sum->wakers ? sum->wakers : g_ptr_array_new_with_free_func(sum_free);

        const HlSchedule *schedule = hl_wait_judge_get_schedule(judge, thread);
        uint32_t wake = find_wake(schedule, samples->time_ns[i]);
        wait.thread = wake == HL_NONE ? HL_NONE : namesakes[schedule->waker[wake]];
        wait.place = hl_wait_judge_find_place(judge, wake == HL_NONE ? HL_NONE
                                                                     : schedule->waker_stack[wake]);
        Sum *waker = add(index, sum->wakers, sum, wait, samples->weight[i]);
        if (wake != HL_NONE && !waker->samples)
            waker->samples = g_array_new(FALSE, FALSE, sizeof(uint32_t));
        if (wake != HL_NONE)
            g_array_append_val(waker->samples, i);
    }
    g_hash_table_steal_all(index);
    g_hash_table_unref(index);
}

Survey *survey_new(const HlSnapshot *snapshot)
{
    HlMetricId metric =
        hl_profile_find_span_metric(hl_snapshot_get_profile(snapshot), HL_METRIC_WAIT);
    Survey *self = g_atomic_rc_box_new(Survey);
    *self = (Survey){metric == HL_NONE ? NULL : hl_snapshot_new_weighing(snapshot, metric),
                     g_ptr_array_new_with_free_func(sum_free)};
    if (self->waits)
        add_waits(self);
    g_ptr_array_sort(self->sums, compare_sums);
    for (guint i = 0; i < self->sums->len; i++)
        g_ptr_array_sort(((Sum *)self->sums->pdata[i])->wakers, compare_sums);
    return self;
}

static void survey_clear(void *data)
{
    g_clear_pointer(&((Survey *)data)->waits, hl_snapshot_unref);
    g_ptr_array_unref(((Survey *)data)->sums);
}

void survey_unref(Survey *survey)
{
    g_atomic_rc_box_release_full(survey, survey_clear);
}

const Sum *sum_get_waker(const Sum *wait)
{
    for (guint i = 0; i < wait->wakers->len; i++) {
        if (((Sum *)wait->wakers->pdata[i])->thread != HL_NONE)
            return wait->wakers->pdata[i];
    }
    return NULL;
}

Sum sum_of_stretch(HlWaitJudge *judge, const HlStretch *stretch)
{
    return (Sum){.state = stretch->state,
                 .reason =
                     stretch->state == HL_THREAD_BLOCKED
                         ? hl_wait_judge_find_reason(judge, stretch->thread, stretch->time.start_ns,
                                                     stretch->stack, stretch->labels)
                         : HL_WAIT_OTHER,
                 .place = hl_wait_judge_find_place(judge, stretch->stack),
                 .thread = stretch->thread};
}

GPtrArray *survey_list_doings(const Survey *survey, const Sum *waker)
{
    const HlSamples *samples = hl_snapshot_get_weighed_samples(survey->waits);
    g_autoptr(HlWaitJudge) judge = hl_wait_judge_new(hl_snapshot_get_symbols(survey->waits));
    g_autoptr(HlStretches) all = hl_stretches_new(hl_snapshot_get_symbols(survey->waits));
    g_autoptr(GArray) stretches = g_array_new(FALSE, FALSE, sizeof(HlStretch));
    GHashTable *index = hl_keyed_table_new(NULL);
    GPtrArray *sums = g_ptr_array_new_with_free_func(sum_free);
    for (guint i = 0; i < waker->samples->len; i++) {
        uint32_t sample = g_array_index(waker->samples, uint32_t, i);
        const HlSchedule *schedule = hl_wait_judge_get_schedule(judge, samples->thread[sample]);
        uint32_t wake = find_wake(schedule, samples->time_ns[sample]);
        HlTimeRange blocked = {MAX(schedule->time_ns[MAX(wake, 1) - 1], samples->span.start_ns),
                               MIN(schedule->time_ns[wake], samples->span.end_ns)};
        g_autoptr(GArray) times = hl_snapshot_list_times(survey->waits, blocked);
        g_array_set_size(stretches, 0);
        for (guint j = 0; j < times->len; j++)
            hl_stretches_list_own(all, schedule->waker[wake], g_array_index(times, HlTimeRange, j),
                                  stretches);
        for (guint j = 0; j < stretches->len; j++) {
            const HlStretch *stretch = &g_array_index(stretches, HlStretch, j);
            Sum doing = sum_of_stretch(judge, stretch);
            doing.thread = waker->thread;
            add(index, sums, NULL, doing, stretch->time.end_ns - stretch->time.start_ns);
        }
    }
    g_hash_table_steal_all(index);
    g_hash_table_unref(index);
    g_ptr_array_sort(sums, compare_sums);
    return sums;
}
