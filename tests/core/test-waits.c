/* The critical path of seeded schedules against a walk through each nanosecond, and the reasons of
 * waits. Wakers are drawn at random, so they make circles, and some switches are lost. */
#include "support.h"

#include <hotloupe-host/query.h>

enum {
    ROUNDS = 300,
    LENGTH = 150,
    N_THREADS = 5,
};

static HlStackHandle add_stack(HlBuilder *builder, const char *calls)
{
    g_auto(GStrv) names = g_strsplit(calls, ";", -1);
    HlStackHandle stack = HL_NONE;
    for (char **name = names; *name; name++) {
        bool is_own = name == names;
        HlModule module = {sizeof module, is_own ? "/home/me/app" : "/usr/lib/libc.so.6"};
        HlFrame frame = {sizeof frame, hl_builder_add_module(builder, &module), .name = *name,
                         .file = is_own ? "/home/me/app.c" : NULL, .line = is_own ? 7 : 0};
        HlFrameId id = hl_builder_add_frame(builder, &frame);
        stack = hl_builder_add_stack(builder, stack, &id, 1, HL_ROOT_FIRST);
    }
    return stack;
}

static HlBuilder *begin_trace(void)
{
    HlBuilder *builder = hl_builder_new("test", NULL);
    HlProcessId process = hl_builder_add_process(builder, 10, HL_TIME_MIN);
    for (int i = 0; i < N_THREADS; i++)
        hl_builder_add_thread(builder, process, 10 + i, HL_TIME_MIN);
    hl_builder_include_time(builder, 0);
    return builder;
}

static void add(HlBuilder *builder, HlSwitchKind kind, int64_t time_ns, HlThreadId thread,
                HlStackHandle stack, HlThreadId waker)
{
    hl_builder_add_switch(builder, &(HlSwitch){sizeof(HlSwitch), kind, time_ns, thread,
                                               HL_CPU_UNKNOWN, stack, waker});
}

static HlProfile *plant(GRand *rand)
{
    g_autoptr(HlBuilder) builder = begin_trace();
    hl_builder_include_time(builder, LENGTH);
    for (HlThreadId thread = 0; thread < N_THREADS; thread++) {
        for (int out = g_rand_int_range(rand, 1, 9); out < LENGTH - 40;) {
            int ready = out + g_rand_int_range(rand, 1, 30);
            int in = ready + g_rand_int_range(rand, 1, 5);
            HlThreadId waker = (HlThreadId)g_rand_int_range(rand, -1, N_THREADS);
            int lost = g_rand_int_range(rand, 0, 25);
            g_autofree char *name = g_strdup_printf("f%u_%d", thread, out);
            if (lost != 0)
                add(builder, HL_SWITCH_BLOCK, out, thread, add_stack(builder, name), HL_NONE);
            if (lost != 1)
                add(builder, HL_SWITCH_WAKE, ready, thread, HL_NONE, waker);
            if (lost != 2)
                add(builder, HL_SWITCH_IN, in, thread, HL_NONE, HL_NONE);
            out = in + g_rand_int_range(rand, 1, 9);
        }
    }
    return hl_builder_finish(builder, NULL);
}

/* `waker` gets the thread that ends it, if it is a wait. */
static HlThreadState find_state(const HlProfile *profile, HlThreadId thread, int64_t time_ns,
                                HlThreadId *waker)
{
    const HlSchedule *schedule = hl_profile_get_schedule(profile, thread);
    HlThreadState state = HL_THREAD_UNKNOWN;
    *waker = HL_NONE;
    for (uint32_t i = 0; i < schedule->count && schedule->time_ns[i] <= time_ns; i++) {
        state = schedule->state[i];
        *waker = state == HL_THREAD_BLOCKED ? schedule->waker[i + 1] : HL_NONE;
    }
    return state;
}

static HlStretch walk(const HlProfile *profile, HlThreadId thread, int64_t time_ns)
{
    HlStretch found = {.thread = thread, .state = HL_THREAD_UNKNOWN, .stack = HL_NONE};
    bool is_seen[N_THREADS] = {0};
    while (thread != HL_NONE && !is_seen[thread]) {
        HlThreadId own = thread;
        is_seen[own] = true;
        HlThreadState state = find_state(profile, own, time_ns, &thread);
        if (state != HL_THREAD_UNKNOWN)
            found = (HlStretch){.thread = own, .state = state, .stack = HL_NONE};
    }
    const HlMetric *wall =
        hl_profile_get_metric(profile, hl_profile_find_span_metric(profile, HL_METRIC_WALL));
    for (uint32_t i = 0; i < wall->count; i++) {
        if (wall->thread[i] == found.thread && time_ns <= wall->time_ns[i] &&
            time_ns > wall->time_ns[i] - wall->weight[i])
            found.stack = wall->stack[i];
    }
    return found;
}

static void check_path(const HlProfile *profile, HlThreadId thread, HlTimeRange range)
{
    g_autoptr(HlStretches) stretches = hl_stretches_new(profile);
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(HlStretch));
    hl_stretches_list_path(stretches, thread, range, path);
    int64_t time_ns = range.start_ns;
    for (guint i = 0; i < path->len; i++) {
        const HlStretch *stretch = &g_array_index(path, HlStretch, i);
        g_assert_cmpint(stretch->time.start_ns, ==, time_ns);
        g_assert_cmpint(stretch->time.end_ns, >, time_ns);
        for (; time_ns < stretch->time.end_ns; time_ns++) {
            HlStretch expected = walk(profile, thread, time_ns);
            g_assert_cmpuint(stretch->thread, ==, expected.thread);
            g_assert_cmpuint(stretch->state, ==, expected.state);
            g_assert_cmpuint(stretch->stack, ==, expected.stack);
        }
    }
    g_assert_cmpint(time_ns, ==, range.end_ns);
}

/* Each stack has the weight that it has on the thread's path. `steps` ends in NULL. */
static void check_weights(HlSnapshot *whole, const char *metric, const HlStep *const *steps,
                          HlThreadId thread, HlTimeRange range)
{
    const HlProfile *profile = hl_snapshot_get_profile(whole);
    g_autoptr(HlSnapshot) snapshot = hl_snapshot_new_with_steps(
        whole, hl_profile_find_span_metric(profile, metric), steps, NULL, NULL);
    g_autofree int64_t *left = g_new0(int64_t, hl_profile_count_stacks(profile));
    int64_t total = 0;
    for (int64_t time_ns = range.start_ns; time_ns < range.end_ns; time_ns++) {
        HlStackId stack = walk(profile, thread, time_ns).stack;
        total += stack != HL_NONE;
        if (stack != HL_NONE)
            left[stack]++;
    }
    const HlSamples *samples = hl_snapshot_get_samples(snapshot);
    for (uint32_t i = 0; i < samples->count; i++)
        left[samples->stack[i]] -= samples->weight[i];
    for (HlStackId id = 0; id < hl_profile_count_stacks(profile); id++)
        g_assert_cmpint(left[id], ==, 0);
    g_assert_cmpint(samples->total_weight, ==, total);
}

static void test_paths(void)
{
    for (guint32 seed = 0; seed < ROUNDS; seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        g_autoptr(HlProfile) profile = plant(rand);
        HlThreadId thread = (HlThreadId)g_rand_int_range(rand, 0, N_THREADS);
        HlTimeRange range = {g_rand_int_range(rand, 0, 50), g_rand_int_range(rand, 51, LENGTH + 2)};
        check_path(profile, thread, range);

        g_autoptr(HlSymbols) symbols = test_symbolize(profile, false);
        g_autoptr(HlSnapshot) whole = hl_snapshot_new(&(HlQuery){symbols}, NULL, NULL, NULL);
        g_autofree char *tid = g_strdup_printf("%u", 10 + thread);
        const HlStep time = {sizeof time, HL_STEP_TIME, .range = range};
        const HlStep path = {sizeof path, HL_STEP_PATH_OF, .pattern = tid};
        check_weights(whole, HL_METRIC_CRITICAL_PATH, (const HlStep *[]){&time, NULL}, 0, range);
        check_weights(whole, HL_METRIC_WALL,
                      seed % 2 ? (const HlStep *[]){&time, &path, NULL}
                               : (const HlStep *[]){&path, &time, &path, NULL},
                      thread, range);
    }
}

static HlThreadId find_waker(const HlProfile *profile, HlThreadId thread, int64_t time_ns)
{
    const HlSchedule *schedule = hl_profile_get_schedule(profile, thread);
    uint32_t wake = hl_schedule_find_wake(schedule, hl_schedule_find(schedule, time_ns));
    return wake == HL_NONE ? HL_NONE : schedule->waker[wake];
}

static void test_wakes_that_are_not_where_they_belong(void)
{
    const int64_t ms = 1000000;
    g_autoptr(HlBuilder) builder = begin_trace();
    for (HlThreadId thread = 0; thread < 3; thread++)
        add(builder, HL_SWITCH_IN, 0, thread, HL_NONE, HL_NONE);
    add(builder, HL_SWITCH_WAKE, ms - 10, 1, HL_NONE, 2); /* just before it blocks */
    add(builder, HL_SWITCH_BLOCK, ms, 1, HL_NONE, HL_NONE);
    add(builder, HL_SWITCH_IN, 2 * ms, 1, HL_NONE, HL_NONE);
    hl_builder_end_thread(builder, 2, 10 * ms);
    for (HlThreadId thread = 0; thread < 2; thread++) {
        add(builder, HL_SWITCH_BLOCK, 5 * ms, thread, HL_NONE, HL_NONE);
        add(builder, HL_SWITCH_IN, 11 * ms, thread, HL_NONE, HL_NONE);
    }
    g_autoptr(HlProfile) profile = hl_builder_finish(builder, NULL);
    g_assert_cmpuint(find_waker(profile, 1, ms + 1), ==, 2);
    g_assert_cmpuint(find_waker(profile, 0, 6 * ms), ==, 2);
    g_assert_cmpuint(find_waker(profile, 1, 6 * ms), ==, HL_NONE); /* which only slept */
}

static void test_reasons(void)
{
    static const char *const cases[][3] = {
        {"own;std::mutex::lock();pthread_mutex_lock;futex_wait", NULL, "lock"},
        {"own;std::condition_variable::wait(int);pthread_mutex_lock", NULL, "condition"},
        {"own;<std::sys::sync::mutex::futex::Mutex>::lock_contended", NULL, "lock"},
        {"own;System.Threading.Monitor.Enter(System.Object);pthread_cond_wait", NULL, "lock"},
        {"own;RtlEnterCriticalSection;NtWaitForAlertByThreadId", "WrAlertByThreadId", "lock"},
        {"own;read;vfs_read;sock_read_iter", NULL, "network"},
        {"own;read;vfs_read;io_schedule", NULL, "io"},
        {"own;memcpy;asm_exc_page_fault;io_schedule", NULL, "page-fault"},
        {"own;std::thread::join()", NULL, "join"},
        {"own;usleep", NULL, "sleep"},
        {"own;usleep", "Preempted", "preempted"},
        {"own;unheard_of", "WrQueue", "condition"},
        {"own;unheard_of", "Uninterruptible", "io"},
        {"own;unheard_of", "Sleeping", "other"},
    };
    g_autoptr(HlBuilder) builder = begin_trace();
    for (int64_t i = 0; i < (int64_t)G_N_ELEMENTS(cases); i++) {
        hl_builder_add_switch(builder,
                              &(HlSwitch){sizeof(HlSwitch), HL_SWITCH_BLOCK, 10 * i, 0, 0,
                                          add_stack(builder, cases[i][0]), HL_NONE, cases[i][1]});
        add(builder, HL_SWITCH_IN, 10 * i + 5, 0, HL_NONE, HL_NONE);
    }
    g_autoptr(HlProfile) profile = hl_builder_finish(builder, NULL);
    g_autoptr(HlSymbols) symbols = test_symbolize(profile, false);
    g_autoptr(HlWaitJudge) judge = hl_wait_judge_new(symbols);
    const HlMetric *waits =
        hl_profile_get_metric(profile, hl_profile_find_span_metric(profile, HL_METRIC_WAIT));
    g_assert_cmpuint(waits->count, ==, G_N_ELEMENTS(cases));
    for (uint32_t i = 0; i < waits->count; i++) {
        HlWaitReason reason = hl_wait_judge_find_reason(judge, 0, waits->time_ns[i],
                                                        waits->stack[i], waits->labels[i]);
        g_assert_cmpstr(hl_wait_reason_get_key(reason), ==, cases[i][2]);
        g_assert_cmpuint(hl_wait_judge_find_place(judge, waits->stack[i]).line, ==, 7);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/waits/paths", test_paths);
    g_test_add_func("/waits/wakes-that-are-not-where-they-belong",
                    test_wakes_that_are_not_where_they_belong);
    g_test_add_func("/waits/reasons", test_reasons);
    return g_test_run();
}
