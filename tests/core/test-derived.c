/* The metrics that the builder derives, and the steps that cut them, against models that go through
 * each nanosecond or byte. */
#include "support.h"

#include <hotloupe-host/query.h>

enum {
    ROUNDS = 200,
    LENGTH = 120, /* of a trace in nanoseconds, and of a heap in bytes */
    N_THREADS = 3,
    N_NAMES = 4,
};

static const char *const names[N_NAMES] = {"a", "b", "c", "d"};

static HlBuilder *begin_trace(void)
{
    HlBuilder *builder = hl_builder_new("test", NULL);
    HlProcessId process = hl_builder_add_process(builder, 1, HL_TIME_MIN);
    for (int i = 0; i < N_THREADS; i++)
        hl_builder_add_thread(builder, process, i, HL_TIME_MIN);
    hl_builder_include_time(builder, 0);
    hl_builder_include_time(builder, LENGTH);
    return builder;
}

static HlProfile *end_trace(HlBuilder *builder)
{
    g_autoptr(GError) error = NULL;
    HlProfile *profile = hl_builder_finish(builder, &error);
    g_assert_no_error(error);
    hl_builder_free(builder);
    return profile;
}

static HlStackHandle add_named_stack(HlBuilder *builder, int name)
{
    HlFrameId frame =
        hl_builder_add_frame(builder, &(HlFrame){sizeof(HlFrame), HL_NONE, .name = names[name]});
    return hl_builder_add_stack(builder, HL_NONE, &frame, 1, HL_ROOT_FIRST);
}

static HlMetricId find_metric(const HlProfile *profile, const char *name)
{
    HlMetricId id = 0;
    while (id < hl_profile_count_metrics(profile) &&
           !g_str_equal(hl_profile_get_metric(profile, id)->name, name))
        id++;
    g_assert_cmpuint(id, <, hl_profile_count_metrics(profile));
    return id;
}

static char *list_stacks(HlProfile *profile, const char *metric)
{
    g_autoptr(HlSymbols) symbols = test_symbolize(profile, false);
    return test_walk_stacks(symbols, find_metric(profile, metric));
}

static void expect_sums(HlProfile *profile, const char *metric, const int *sums)
{
    g_autoptr(GString) expected = g_string_new(NULL);
    for (int i = 0; i < N_NAMES; i++) {
        if (sums[i] > 0)
            g_string_append_printf(expected, "%s %d\n", names[i], sums[i]);
    }
    g_autofree char *found = list_stacks(profile, metric);
    g_assert_cmpstr(found, ==, expected->str);
}

static void add_switch(HlBuilder *builder, HlSwitchKind kind, int time, HlThreadId thread,
                       HlStackHandle stack)
{
    hl_builder_add_switch(builder, &(HlSwitch){sizeof(HlSwitch), kind, time, thread, thread, stack,
                                               (thread + 1) % N_THREADS});
}

typedef struct {
    HlThreadState states[N_THREADS][LENGTH];
    int waits_in[N_THREADS][LENGTH]; /* the name, or -1 while it runs */
    bool is_marked[N_NAMES][LENGTH + 1];
} Model;

/* Each thread runs first and last. A wait's stack comes in each of the three ways. */
static void plant_thread(HlBuilder *builder, GRand *rand, HlThreadId thread, Model *model)
{
    for (int time = 0; time < LENGTH; time++) {
        model->states[thread][time] = HL_THREAD_RUNNING;
        model->waits_in[thread][time] = -1;
    }
    for (int out = g_rand_int_range(rand, 1, 20); out < LENGTH - 31;) {
        int ready = out + g_rand_int_range(rand, 0, 15);
        int in = ready + g_rand_int_range(rand, 1, 15);
        int name = g_rand_int_range(rand, 0, N_NAMES);
        int way = g_rand_int_range(rand, 0, 3);
        HlStackHandle stack = add_named_stack(builder, name);
        add_switch(builder, HL_SWITCH_IN, in, thread, way == 0 ? stack : HL_NONE);
        if (way == 1)
            add_switch(builder, HL_SWITCH_STACK, out, thread, stack);
        add_switch(builder, ready == out ? HL_SWITCH_PREEMPT : HL_SWITCH_BLOCK, out, thread,
                   way == 2 ? stack : HL_NONE);
        if (ready > out)
            add_switch(builder, HL_SWITCH_WAKE, ready, thread, HL_NONE);
        for (int time = out; time < in; time++) {
            model->states[thread][time] = time < ready ? HL_THREAD_BLOCKED : HL_THREAD_READY;
            model->waits_in[thread][time] = name;
        }
        out = in + g_rand_int_range(rand, 1, 20);
    }
}

static HlProfile *plant_waits(GRand *rand, Model *model)
{
    HlBuilder *builder = begin_trace();
    for (HlThreadId thread = 0; thread < N_THREADS; thread++)
        plant_thread(builder, rand, thread, model);
    for (int i = 0; i < 12; i++) {
        int name = g_rand_int_range(rand, 0, N_NAMES);
        int start = g_rand_int_range(rand, 0, LENGTH - 20);
        int end = start + g_rand_int_range(rand, 0, 20);
        hl_builder_add_marker(builder, &(HlMarker){sizeof(HlMarker), names[name], {start, end}});
        for (int time = start; time < end; time++)
            model->is_marked[name][time] = true;
    }
    HlMetricId ticks = hl_builder_add_metric(builder, "ticks", HL_UNIT_COUNT, false);
    for (int time = 0; time < LENGTH; time++)
        hl_builder_add_sample(builder, ticks, time, 0, 0, add_named_stack(builder, 0), 2);
    return end_trace(builder);
}

static void test_waits(void)
{
    for (guint32 seed = 0; seed < ROUNDS; seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        Model model = {0};
        g_autoptr(HlProfile) profile = plant_waits(rand, &model);
        int sums[N_NAMES] = {0};
        for (HlThreadId thread = 0; thread < N_THREADS; thread++) {
            const HlSchedule *schedule = hl_profile_get_schedule(profile, thread);
            for (int time = 0; time < LENGTH; time++) {
                uint32_t row = hl_times_bisect(schedule->time_ns, schedule->count, time + 1) - 1;
                bool is_woken = row > 0 && schedule->state[row] == HL_THREAD_READY &&
                                schedule->state[row - 1] == HL_THREAD_BLOCKED;
                g_assert_cmpint(schedule->state[row], ==, model.states[thread][time]);
                g_assert_cmpuint(schedule->waker[row], ==,
                                 is_woken ? (thread + 1) % N_THREADS : HL_NONE);
                if (model.waits_in[thread][time] >= 0)
                    sums[model.waits_in[thread][time]]++;
            }
        }
        expect_sums(profile, HL_METRIC_WAIT, sums);
        g_assert_cmpint(
            hl_profile_get_metric(profile, find_metric(profile, HL_METRIC_WALL))->total_weight, ==,
            (int64_t)N_THREADS * LENGTH);
        g_assert_cmpuint(hl_profile_count_notes(profile), ==, 0);
    }
}

static void add_random_step(GRand *rand, const Model *model, GPtrArray **filter, bool *is_kept)
{
    int name = g_rand_int_range(rand, 0, N_NAMES);
    int start = g_rand_int_range(rand, 0, LENGTH / 2);
    HlStep step = {sizeof step, g_rand_boolean(rand) ? HL_STEP_TIME : HL_STEP_DURING,
                   .range = {start, start + g_rand_int_range(rand, 0, LENGTH)},
                   .pattern = names[name]};
    for (int time = 0; time < LENGTH; time++)
        is_kept[time] &= step.kind == HL_STEP_DURING ? model->is_marked[name][time]
                                                     : time >= start && time < step.range.end_ns;
    g_autoptr(GPtrArray) before = *filter;
    *filter = hl_filter_replace(before, G_MAXUINT, &step);
}

static int64_t count_waiting(const Model *model, const bool *is_kept)
{
    int64_t count = 0;
    for (int i = 0; i < N_THREADS * LENGTH; i++)
        count += is_kept[i % LENGTH] && model->waits_in[i / LENGTH][i % LENGTH] >= 0;
    return count;
}

static void check_cuts(HlQuery *query, const Model *model, GRand *rand)
{
    const HlProfile *profile = hl_symbols_get_profile(query->symbols);
    bool is_kept[LENGTH];
    memset(is_kept, true, sizeof is_kept);
    int64_t waiting[4];
    for (int i = 0; i < 3; i++) {
        waiting[i] = count_waiting(model, is_kept);
        add_random_step(rand, model, &query->filter, is_kept);
        waiting[i + 1] = count_waiting(model, is_kept);
        g_autoptr(HlSnapshot) snapshot = hl_snapshot_new(query, NULL, NULL, NULL);
        g_assert_cmpint(hl_snapshot_get_total(snapshot), ==, waiting[i + 1]);
        for (int step = 0; step <= i; step++)
            g_assert_cmpint(hl_snapshot_get_weight_before_step(snapshot, step), ==, waiting[step]);
        const HlSamples *samples = hl_snapshot_get_samples(snapshot);
        for (uint32_t row = 0; row < samples->count; row++)
            g_assert_true(is_kept[samples->time_ns[row]] &&
                          samples->time_ns[row] >= samples->time_ns[row - (row > 0)]);

        int64_t n_kept = 0;
        for (int time = 0; time < LENGTH; time++)
            n_kept += is_kept[time];
        g_autoptr(HlSnapshot) ticks =
            hl_snapshot_new_for_metric(snapshot, find_metric(profile, "ticks"));
        g_assert_cmpint(hl_snapshot_get_total(ticks), ==, 2 * n_kept);
    }
}

static void test_cuts(void)
{
    for (guint32 seed = 0; seed < ROUNDS; seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        Model model = {0};
        g_autoptr(HlProfile) profile = plant_waits(rand, &model);
        g_autoptr(HlSymbols) symbols = test_symbolize(profile, false);
        int start = g_rand_int_range(rand, 0, LENGTH);
        HlQuery query = {symbols, find_metric(profile, HL_METRIC_WAIT), .filter = hl_filter_new(),
                         .preview = {start, start + g_rand_int_range(rand, 1, LENGTH)}};
        bool is_previewed[LENGTH];
        for (int time = 0; time < LENGTH; time++)
            is_previewed[time] = time >= start && time < query.preview.end_ns;
        g_autoptr(HlSnapshot) previewed = hl_snapshot_new(&query, NULL, NULL, NULL);
        g_assert_cmpint(hl_snapshot_get_total(previewed), ==, count_waiting(&model, is_previewed));
        query.preview = (HlTimeRange){0, 0};
        check_cuts(&query, &model, rand);
        g_ptr_array_unref(query.filter);
    }
}

static void test_wall(void)
{
    HlBuilder *builder = begin_trace();
    HlMetricId cpu = hl_builder_add_metric(builder, "cpu", HL_UNIT_NANOSECONDS, true);
    hl_builder_add_sample(builder, cpu, 10, 0, 0, add_named_stack(builder, 0), 10);
    hl_builder_add_sample(builder, cpu, 56, 0, 0, add_named_stack(builder, 1), 10);
    hl_builder_add_sample(builder, cpu, 30, 1, 0, add_named_stack(builder, 3), 10);
    add_switch(builder, HL_SWITCH_BLOCK, 14, 0, add_named_stack(builder, 2));
    add_switch(builder, HL_SWITCH_IN, 50, 0, HL_NONE);
    add_switch(builder, HL_SWITCH_EXIT, 58, 0, HL_NONE);
    g_autoptr(HlProfile) profile = end_trace(builder);
    expect_sums(profile, HL_METRIC_WALL, (const int[]){10, 4 + 6 + 2, 36, 10});
}

static void test_unpaired(void)
{
    HlBuilder *builder = begin_trace();
    add_switch(builder, HL_SWITCH_BLOCK, 10, 0, add_named_stack(builder, 0));
    add_switch(builder, HL_SWITCH_BLOCK, 20, 0, add_named_stack(builder, 1));
    add_switch(builder, HL_SWITCH_IN, 25, 0, HL_NONE);
    add_switch(builder, HL_SWITCH_IN, 60, 0, add_named_stack(builder, 2));
    add_switch(builder, HL_SWITCH_BLOCK, 100, 0, add_named_stack(builder, 3));
    g_autoptr(HlProfile) profile = end_trace(builder);
    expect_sums(profile, HL_METRIC_WAIT, (const int[]){0, 5, 0, LENGTH - 100});
    g_assert_true(g_str_has_prefix(test_find_note(profile, "unpaired-switches")->cause, "2 "));
    static const uint8_t states[] = {HL_THREAD_RUNNING, HL_THREAD_UNKNOWN, HL_THREAD_BLOCKED,
                                     HL_THREAD_UNKNOWN, HL_THREAD_RUNNING, HL_THREAD_BLOCKED,
                                     HL_THREAD_UNKNOWN};
    const HlSchedule *schedule = hl_profile_get_schedule(profile, 0);
    g_assert_cmpmem(schedule->state, schedule->count, states, sizeof states);
}

static void add_scope(HlBuilder *builder, int name, int64_t start, int64_t end, HlThreadId thread)
{
    hl_builder_add_scope(builder, &(HlMarker){sizeof(HlMarker), names[name], {start, end}, thread});
}

static void test_scopes(void)
{
    HlBuilder *builder = begin_trace();
    add_scope(builder, 2, 20, 30, 0);
    add_scope(builder, 0, 10, 50, 0);
    add_scope(builder, 1, 10, 50, 0);
    add_scope(builder, 3, 45, 70, 0);
    add_scope(builder, 3, 60, 60, 0);
    add_scope(builder, 1, 2, 5, 1);
    add_scope(builder, 0, HL_TIME_MIN, 8, 1);
    add_scope(builder, 2, 100, HL_TIME_MAX, 1);
    g_autoptr(HlProfile) profile = end_trace(builder);
    g_autofree char *stacks = list_stacks(profile, HL_METRIC_SCOPES);
    g_assert_cmpstr(stacks, ==, "a 5\na;b 28\na;b;c 10\na;b;d 5\nc 20\nd 20\n");
    g_assert_cmpuint(hl_profile_count_markers(profile), ==, 8);
    g_assert_true(g_regex_match_simple("^\\D*1\\D*1\\D*1\\D*$",
                                       test_find_note(profile, "broken-scopes")->cause, 0, 0));
}

/* Times are multiples of 10 µs, so no overlap is put down to rounding. Each scope has its own name.
 */
static void test_overlapping_scopes(void)
{
    for (guint32 seed = 0; seed < ROUNDS; seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        HlBuilder *builder = begin_trace();
        int64_t lengths[N_NAMES];
        bool is_covered[LENGTH] = {false};
        int64_t covered = 0;
        for (int name = 0; name < N_NAMES; name++) {
            int64_t start = g_rand_int_range(rand, 0, 8);
            lengths[name] = g_rand_int_range(rand, 1, 8);
            add_scope(builder, name, start * 10000, (start + lengths[name]) * 10000, 0);
            for (int64_t time = start; time < start + lengths[name]; time++) {
                covered += !is_covered[time];
                is_covered[time] = true;
            }
        }
        g_autoptr(HlProfile) profile = end_trace(builder);
        g_autoptr(HlSymbols) symbols = test_symbolize(profile, false);
        g_autoptr(HlSnapshot) timed = hl_snapshot_new(&(HlQuery){symbols}, NULL, NULL, NULL);
        g_autoptr(HlSnapshot) counted =
            hl_snapshot_new(&(HlQuery){symbols, .count = true}, NULL, NULL, NULL);
        g_assert_cmpint(hl_snapshot_get_total(timed), ==, covered * 10000);
        g_assert_cmpint(hl_snapshot_get_total(counted), ==, N_NAMES);
        for (int name = 0; name < N_NAMES; name++) {
            HlFunctionId id = hl_snapshot_find_function(timed, names[name]);
            g_assert_cmpint(hl_snapshot_get_function_total(timed, id), ==, lengths[name] * 10000);
            g_assert_cmpint(hl_snapshot_get_function_self(counted, id), ==, 1);
        }
    }
}

static void test_tangled_scopes(void)
{
    enum {
        N_SCOPES = 5000
    };
    HlBuilder *builder = begin_trace();
    for (int64_t i = 0; i < N_SCOPES; i++)
        add_scope(builder, 0, i * 10000, (N_SCOPES + i) * 10000, 0);
    g_autoptr(HlProfile) profile = end_trace(builder);
    g_assert_nonnull(test_find_note(profile, "tangled-scopes"));
    g_autoptr(HlSymbols) symbols = test_symbolize(profile, false);
    g_autofree char *stacks = test_walk_stacks(symbols, 0);
    g_assert_cmpstr(stacks, ==, "");
    g_assert_cmpuint(hl_profile_count_markers(profile), ==, N_SCOPES);
}

static void test_pages(void)
{
    for (guint32 seed = 0; seed < ROUNDS; seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        HlBuilder *builder = begin_trace();
        int owners[LENGTH + 30] = {0}; /* one more than the name */
        int allocated[N_NAMES] = {0};
        int live[N_NAMES] = {0};
        int level = 0;
        bool has_stray = false;
        for (int time = 0; time < 30; time++) {
            int name = g_rand_int_range(rand, 0, N_NAMES);
            bool frees = time > 0 && g_rand_boolean(rand);
            HlMemoryEvent event = {sizeof event, frees ? HL_MEMORY_FREE : HL_MEMORY_COMMIT, time,
                                   .stack = add_named_stack(builder, name)};
            event.address = g_rand_int_range(rand, 0, LENGTH);
            event.bytes = g_rand_int_range(rand, 1, 30);
            hl_builder_add_memory_event(builder, &event);
            int before = level;
            for (int *owner = owners + event.address; owner < owners + event.address + event.bytes;
                 owner++) {
                allocated[name] += !frees && !*owner;
                level += frees ? -(*owner != 0) : !*owner;
                *owner = frees ? 0 : *owner ? *owner : name + 1;
            }
            has_stray |= frees && level == before;
        }
        for (size_t i = 0; i < G_N_ELEMENTS(owners); i++)
            live[MAX(owners[i], 1) - 1] += owners[i] > 0;
        g_autoptr(HlProfile) profile = end_trace(builder);
        expect_sums(profile, HL_METRIC_ALLOCATED, allocated);
        expect_sums(profile, HL_METRIC_LIVE, live);
        const HlCounter *counter = hl_profile_get_counter(profile, 0);
        g_assert_cmpint(counter->value[counter->count - 1], ==, level);
        g_assert_cmpint(test_find_note(profile, "stray-frees") != NULL, ==, has_stray);
    }
}

/* A step for each page in each commit would take many minutes. */
static void test_commits_over_many_pages(void)
{
    enum {
        PAGES = 60000
    };
    HlBuilder *builder = begin_trace();
    HlStackHandle stack = add_named_stack(builder, 0);
    for (int i = 0; i < 2 * PAGES; i++)
        hl_builder_add_memory_event(
            builder, &(HlMemoryEvent){sizeof(HlMemoryEvent), HL_MEMORY_COMMIT, i, 0, 0, stack,
                                      i < PAGES ? i : 0, i < PAGES ? 1 : PAGES + 5});
    g_autoptr(HlProfile) profile = end_trace(builder);
    expect_sums(profile, HL_METRIC_LIVE, (const int[N_NAMES]){PAGES + 5});
}

static void test_blocks(void)
{
    static const struct {
        HlMemoryKind kind;
        int name;
        uint64_t address;
        uint64_t bytes;
    } events[] = {
        {HL_MEMORY_ALLOCATE, 0, 16, 1000}, {HL_MEMORY_ALLOCATE, 1, 32, 2000},
        {HL_MEMORY_ALLOCATE, 2, 48, 3000}, {HL_MEMORY_FREE, 0, 32, 0},
        {HL_MEMORY_ALLOCATE, 3, 48, 4000}, {HL_MEMORY_RESERVE, 0, 4096, 4096},
        {HL_MEMORY_FREE, 0, 4096, 4096},
    };
    HlBuilder *builder = begin_trace();
    for (size_t i = G_N_ELEMENTS(events); i-- > 0;)
        hl_builder_add_memory_event(
            builder, &(HlMemoryEvent){sizeof(HlMemoryEvent), events[i].kind, (int64_t)i, 0, 0,
                                      add_named_stack(builder, events[i].name), events[i].address,
                                      events[i].bytes});
    g_autoptr(HlProfile) profile = end_trace(builder);
    expect_sums(profile, HL_METRIC_ALLOCATED, (const int[]){1000, 2000, 3000, 4000});
    expect_sums(profile, HL_METRIC_LIVE, (const int[]){1000, 0, 0, 4000});
    g_assert_cmpuint(hl_profile_count_notes(profile), ==, 0);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/derived/waits", test_waits);
    g_test_add_func("/derived/cuts", test_cuts);
    g_test_add_func("/derived/wall", test_wall);
    g_test_add_func("/derived/unpaired", test_unpaired);
    g_test_add_func("/derived/scopes", test_scopes);
    g_test_add_func("/derived/overlapping-scopes", test_overlapping_scopes);
    g_test_add_func("/derived/tangled-scopes", test_tangled_scopes);
    g_test_add_func("/derived/pages", test_pages);
    g_test_add_func("/derived/commits-over-many-pages", test_commits_over_many_pages);
    g_test_add_func("/derived/blocks", test_blocks);
    return g_test_run();
}
