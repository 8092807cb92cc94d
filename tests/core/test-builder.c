/* The builder: address spaces, reused ids, order of time, and the failed state. */
#include "support.h"

#include <hotloupe-host/query.h>

/* A builder with process 0, its thread 0, and metric 0. */
static HlBuilder *start(void)
{
    HlBuilder *builder = hl_builder_new("test", NULL);
    hl_builder_add_thread(builder, hl_builder_add_process(builder, 7, HL_TIME_MIN), 7, HL_TIME_MIN);
    hl_builder_add_metric(builder, "cycles", HL_UNIT_COUNT, false);
    return builder;
}

static HlProfile *finish(HlBuilder *builder)
{
    g_autoptr(GError) error = NULL;
    HlProfile *profile = hl_builder_finish(builder, &error);
    g_assert_no_error(error);
    return profile;
}

static HlFrameId add_named(HlBuilder *builder, const char *name)
{
    return hl_builder_add_frame(builder, &(HlFrame){sizeof(HlFrame), HL_NONE, .name = name});
}

/* --- Address spaces, against a plain list of changes --- */

enum {
    N_SPACES = 4, /* and the kernel's */
    N_MODULES = 5,
    N_ADDRESSES = 64,
    N_TIMES = 12,
};

typedef struct {
    HlMapping mapping; /* a fork or an exec has no module */
    bool is_whole_space;
    HlProcessId parent;
} Change;

typedef struct {
    HlFrameId frame;
    HlModuleId module;
    uint64_t address;
    bool is_return;
} Expected;

static const Change *find_latest(const GArray *changes, HlProcessId space, int64_t time_ns,
                                 uint64_t address)
{
    const Change *latest = NULL;
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = &g_array_index(changes, Change, i);
        const HlMapping *map = &change->mapping;
        bool covers =
            change->is_whole_space || (address >= map->start && address - map->start < map->length);
        if (covers && map->space == space && map->time_ns <= time_ns &&
            (!latest || map->time_ns >= latest->mapping.time_ns))
            latest = change;
    }
    return latest;
}

static Expected resolve_plainly(const GArray *changes, HlProcessId space, int64_t time_ns,
                                uint64_t address, bool is_return)
{
    uint64_t instruction = is_return && address > 0 ? address - 1 : address;
    const Change *change = find_latest(changes, space, time_ns, instruction);
    while (change && change->parent != HL_NONE)
        change = find_latest(changes, change->parent, change->mapping.time_ns, instruction);
    if (!change || change->mapping.module == HL_NONE)
        return (Expected){.module = HL_NONE};
    const HlMapping *map = &change->mapping;
    return (Expected){0, map->module, address - map->start + map->offset, is_return};
}

/* At the very bottom or the very top of the address space. */
static uint64_t pick_address(GRand *rand)
{
    return (uint64_t)(int64_t)g_rand_int_range(rand, -N_ADDRESSES / 2, N_ADDRESSES / 2);
}

static HlProcessId pick_space(GRand *rand)
{
    HlProcessId space = g_rand_int_range(rand, 0, N_SPACES + 1);
    return space < N_SPACES ? space : HL_KERNEL_SPACE;
}

static Change change_at_random(HlBuilder *builder, GRand *rand)
{
    Change change = {{.size = sizeof(HlMapping), .module = HL_NONE}, .parent = HL_NONE};
    HlMapping *map = &change.mapping;
    map->space = pick_space(rand);
    map->time_ns = g_rand_int_range(rand, 0, N_TIMES);
    int kind = map->space == HL_KERNEL_SPACE ? 2 : g_rand_int_range(rand, 0, 10);
    change.is_whole_space = kind < 2;
    if (kind == 0 && map->space > 0) {
        change.parent = g_rand_int_range(rand, 0, (int)map->space);
        hl_builder_inherit_space(builder, map->space, change.parent, map->time_ns);
    } else if (change.is_whole_space) {
        hl_builder_clear_space(builder, map->space, map->time_ns);
    } else {
        map->start = pick_address(rand);
        map->length = g_rand_int_range(rand, 0, N_ADDRESSES / 2);
        map->offset = g_rand_int_range(rand, 1, 1000);
        map->module = kind == 9 ? HL_NONE : (HlModuleId)g_rand_int_range(rand, 0, N_MODULES);
        hl_builder_map(builder, map);
    }
    return change;
}

static void resolve_at_random(HlBuilder *builder, GRand *rand, const GArray *changes,
                              GArray *expected)
{
    HlProcessId space = pick_space(rand);
    int64_t time_ns = g_rand_int_range(rand, -1, N_TIMES + 1);
    bool starts_at_leaf = g_rand_boolean(rand);
    uint64_t addresses[3];
    HlFrameId frames[3];
    for (int i = 0; i < 3; i++)
        addresses[i] = pick_address(rand);
    hl_builder_resolve(builder, space, time_ns, addresses, 3, starts_at_leaf, frames);
    for (int i = 0; i < 3; i++) {
        Expected one =
            resolve_plainly(changes, space, time_ns, addresses[i], i > 0 || !starts_at_leaf);
        one.frame = frames[i];
        g_array_append_val(expected, one);
    }
}

static void check_address_spaces(guint32 seed)
{
    g_test_message("seed %u", seed);
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    g_autoptr(HlBuilder) builder = hl_builder_new("test", NULL);
    for (int i = 0; i < N_SPACES; i++)
        hl_builder_add_process(builder, i, HL_TIME_MIN);
    for (int i = 0; i < N_MODULES; i++)
        hl_builder_add_module(builder, &(HlModule){sizeof(HlModule), &"abcde"[i]});

    /* The second round's changes come after addresses were resolved. */
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(Change));
    g_autoptr(GArray) expected = g_array_new(FALSE, FALSE, sizeof(Expected));
    for (int round = 0; round < 2; round++) {
        for (guint32 i = 0; i < seed; i++) {
            Change change = change_at_random(builder, rand);
            g_array_append_val(changes, change);
        }
        for (int i = 0; i < 500; i++)
            resolve_at_random(builder, rand, changes, expected);
    }

    g_autoptr(HlProfile) profile = finish(builder);
    for (guint i = 0; i < expected->len; i++) {
        const Expected *one = &g_array_index(expected, Expected, i);
        const HlFrame *frame = hl_profile_get_frame(profile, one->frame);
        g_assert_cmpuint(frame->module, ==, one->module);
        g_assert_cmphex(frame->address, ==, one->address);
        g_assert_cmpint((frame->flags & HL_FRAME_RETURN_ADDRESS) != 0, ==, one->is_return);
    }
}

static void test_address_spaces(void)
{
    for (guint32 seed = 0; seed < 60; seed++)
        check_address_spaces(seed);
}

/* --- Rows --- */

static void test_reused_ids(void)
{
    g_autoptr(HlBuilder) builder = hl_builder_new("test", NULL);
    HlProcessId later = hl_builder_add_process(builder, 7, 500);
    HlProcessId first = hl_builder_add_process(builder, 7, 100);
    hl_builder_end_process(builder, first, 200);
    g_assert_cmpuint(hl_builder_find_process(builder, 7, HL_TIME_MIN), ==, first);
    g_assert_cmpuint(hl_builder_find_process(builder, 7, 499), ==, first);
    g_assert_cmpuint(hl_builder_find_process(builder, 7, 500), ==, later);
    g_assert_cmpuint(hl_builder_find_process(builder, 7, HL_TIME_MAX), ==, later);
    g_assert_cmpuint(hl_builder_find_process(builder, 8, 500), ==, HL_NONE);

    HlThreadId replaced = hl_builder_add_thread(builder, first, 9, 100);
    HlThreadId replacing = hl_builder_add_thread(builder, later, 9, 100);
    g_assert_cmpuint(replaced, !=, replacing);
    g_assert_cmpuint(hl_builder_find_thread(builder, 9, 100), ==, replacing);
    g_assert_cmpuint(hl_builder_find_thread(builder, 7, 100), ==, HL_NONE);
}

static void test_equal_rows_merge(void)
{
    g_autoptr(HlBuilder) builder = start();
    HlModule module = {sizeof module, "C:\\app\\app.exe", .build_id = "aa"};
    HlModuleId id = hl_builder_add_module(builder, &module);
    g_assert_cmpuint(hl_builder_add_module(builder, &module), ==, id);
    module.build_id = "bb";
    g_assert_cmpuint(hl_builder_add_module(builder, &module), !=, id);
    HlFrameId frame = add_named(builder, "caf\xe9");
    g_assert_cmpuint(add_named(builder, "caf\xe9"), ==, frame);
    HlMetricId second = hl_builder_add_metric(builder, "cycles", HL_UNIT_COUNT, false);

    g_autoptr(HlProfile) profile = finish(builder);
    g_assert_cmpstr(hl_profile_get_module(profile, id)->name, ==, "app.exe");
    g_assert_cmpstr(hl_profile_get_frame(profile, frame)->name, ==, "caf\ufffd");
    g_assert_cmpstr(hl_profile_get_metric(profile, second)->name, ==, "cycles-2");
}

static void add_marker(HlBuilder *builder, const char *name, int64_t start_ns, int64_t end_ns)
{
    HlField field = {"of", name};
    hl_builder_add_marker(builder, &(HlMarker){sizeof(HlMarker), name, .time = {start_ns, end_ns},
                                               .n_fields = 1, .fields = &field});
}

static void test_markers_and_counters_are_sorted(void)
{
    g_autoptr(HlBuilder) builder = start();
    add_marker(builder, "c", 1030, 1090);
    add_marker(builder, "a", 1010, 0);
    add_marker(builder, "d", 1030, 1040);
    add_marker(builder, "b", 1020, 1025);
    HlCounterId heap = hl_builder_add_counter(builder, 0, "heap", HL_UNIT_BYTES);
    hl_builder_add_counter_value(builder, heap, 1050, 3);
    hl_builder_add_counter_value(builder, heap, 1000, -1);
    hl_builder_add_counter_value(builder, heap, 1050, 2);
    g_autoptr(HlProfile) profile = finish(builder);
    g_assert_cmpint(hl_profile_get_duration(profile), ==, 91);

    const HlTimeRange times[] = {{10, 10}, {20, 25}, {30, 90}, {30, 40}};
    g_assert_cmpuint(hl_profile_count_markers(profile), ==, 4);
    for (HlMarkerId id = 0; id < 4; id++) {
        const HlMarker *marker = hl_profile_get_marker(profile, id);
        g_assert_cmpmem(marker->name, strlen(marker->name), &"abcd"[id], 1);
        g_assert_cmpstr(marker->fields[0].value, ==, marker->name);
        g_assert_cmpmem(&marker->time, sizeof marker->time, &times[id], sizeof times[id]);
    }
    const HlCounter *counter = hl_profile_get_counter(profile, heap);
    const int64_t time_ns[] = {0, 50, 50};
    const int64_t values[] = {-1, 3, 2};
    g_assert_cmpmem(counter->time_ns, counter->count * sizeof(int64_t), time_ns, sizeof time_ns);
    g_assert_cmpmem(counter->value, counter->count * sizeof(int64_t), values, sizeof values);
}

static void test_timeless_ignores_times(void)
{
    g_autoptr(HlBuilder) builder = start();
    hl_builder_add_sample(builder, 0, HL_TIME_MAX, 0, 0, HL_NONE, 1);
    hl_builder_add_sample(builder, 0, HL_TIME_MIN, 0, 0, HL_NONE, 1);
    hl_builder_set_timeless(builder);
    g_autoptr(HlProfile) profile = finish(builder);
    g_assert_cmpint(hl_profile_get_duration(profile), ==, 0);
    g_assert_cmpint(hl_profile_get_metric(profile, 0)->time_ns[1], ==, 0);
}

static void test_deep_stack(void)
{
    enum {
        DEPTH = 100000
    };
    g_autoptr(HlBuilder) builder = start();
    g_autofree HlFrameId *frames = g_new(HlFrameId, DEPTH);
    for (int i = 0; i < DEPTH; i++)
        frames[i] = add_named(builder, i % 2 ? "pong" : "ping");
    HlStackHandle whole = hl_builder_add_stack(builder, HL_NONE, frames, DEPTH, HL_ROOT_FIRST);
    HlStackHandle stepwise = HL_NONE;
    for (int i = 0; i < DEPTH; i++)
        stepwise = hl_builder_add_stack(builder, stepwise, &frames[i], 1, HL_ROOT_FIRST);
    hl_builder_add_sample(builder, 0, 0, 0, 0, whole, 2);
    hl_builder_add_sample(builder, 0, 1, 0, 0, stepwise, 3);
    g_autoptr(HlProfile) profile = finish(builder);
    g_assert_cmpuint(hl_profile_count_stacks(profile), ==, DEPTH);

    g_autoptr(HlSymbols) symbols = test_symbolize(profile, false);
    g_autoptr(HlSnapshot) snapshot = hl_snapshot_new(&(HlQuery){symbols}, NULL, NULL, NULL);
    g_autoptr(GArray) path = hl_snapshot_list_path(snapshot, DEPTH);
    HlFunctionId ping = hl_snapshot_find_function(snapshot, "ping");
    g_assert_cmpuint(path->len, ==, DEPTH);
    g_assert_cmpint(hl_snapshot_get_node_self(snapshot, DEPTH), ==, 5);
    g_assert_cmpint(hl_snapshot_get_function_total(snapshot, ping), ==, 5);
    g_assert_cmpint(hl_snapshot_get_function_self(snapshot, ping), ==, 0);
}

/* --- The failed state --- */

#define ASSERT_FAILS(call)                                                                         \
    G_STMT_START                                                                                   \
    {                                                                                              \
        g_autoptr(HlBuilder) builder = start();                                                    \
        g_autoptr(GError) error = NULL;                                                            \
        call;                                                                                      \
        carry_on(builder);                                                                         \
        g_assert_null(hl_builder_finish(builder, &error));                                         \
        g_assert_error(error, HL_ERROR, HL_ERROR_DAMAGED);                                         \
    }                                                                                              \
    G_STMT_END

/* An importer need not check each call. */
static void carry_on(HlBuilder *builder)
{
    HlFrameId frame = add_named(builder, "main");
    HlStackHandle stack = hl_builder_add_stack(builder, HL_NONE, &frame, 1, HL_ROOT_FIRST);
    hl_builder_add_sample(builder, 0, 0, 0, 0, stack, 1);
}

static void test_wrong_ids(void)
{
    HlFrameId frame = HL_NONE;
    ASSERT_FAILS(hl_builder_add_thread(builder, 1, 8, 0));
    ASSERT_FAILS(hl_builder_name_process(builder, HL_NONE, "x"));
    ASSERT_FAILS(hl_builder_end_thread(builder, 1, 0));
    ASSERT_FAILS(hl_builder_add_module(builder, &(HlModule){sizeof(HlModule), .category = 99}));
    ASSERT_FAILS(hl_builder_map(builder, &(HlMapping){sizeof(HlMapping), .length = 1}));
    ASSERT_FAILS(hl_builder_inherit_space(builder, 0, 0, 0));
    ASSERT_FAILS(hl_builder_clear_space(builder, 1, 0));
    ASSERT_FAILS(hl_builder_resolve(builder, 1, 0, &(uint64_t){0}, 1, true, &frame));
    ASSERT_FAILS(hl_builder_add_frame(builder, &(HlFrame){sizeof(HlFrame), .module = 0}));
    ASSERT_FAILS(hl_builder_add_stack(builder, HL_NONE, &frame, 1, HL_ROOT_FIRST));
    ASSERT_FAILS(hl_builder_add_stack(builder, 0, NULL, 0, HL_ROOT_FIRST));
    ASSERT_FAILS(hl_builder_add_sample(builder, 1, 0, 0, 0, HL_NONE, 1));
    ASSERT_FAILS(hl_builder_add_sample(builder, 0, 0, 1, 0, HL_NONE, 1));
    ASSERT_FAILS(hl_builder_add_sample(builder, 0, 0, 0, 0, 0, 1));
    ASSERT_FAILS(hl_builder_add_marker(builder, &(HlMarker){sizeof(HlMarker), .thread = 1}));
    ASSERT_FAILS(hl_builder_add_counter(builder, 1, "heap", HL_UNIT_BYTES));
    ASSERT_FAILS(hl_builder_add_counter_value(builder, 0, 0, 0));
}

static void test_impossible_numbers(void)
{
    ASSERT_FAILS(hl_builder_add_sample(builder, 0, 0, 0, 0, HL_NONE, -1));
    ASSERT_FAILS(hl_builder_add_sample(builder, 0, 0, 0, 0, HL_NONE, INT64_MAX));
    ASSERT_FAILS(hl_builder_add_sample(builder, 0, HL_TIME_MIN, 0, 0, HL_NONE, 1));
    ASSERT_FAILS(add_marker(builder, "endless", 0, HL_TIME_MAX));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/builder/address-spaces", test_address_spaces);
    g_test_add_func("/builder/reused-ids", test_reused_ids);
    g_test_add_func("/builder/equal-rows-merge", test_equal_rows_merge);
    g_test_add_func("/builder/markers-and-counters", test_markers_and_counters_are_sorted);
    g_test_add_func("/builder/deep-stack", test_deep_stack);
    g_test_add_func("/builder/wrong-ids", test_wrong_ids);
    g_test_add_func("/builder/impossible-numbers", test_impossible_numbers);
    g_test_add_func("/builder/timeless", test_timeless_ignores_times);
    return g_test_run();
}
