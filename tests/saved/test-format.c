/* The .hotloupe file keeps every column, and no content behind a right checksum does harm. */
#include "support.h"

#include <hotloupe-host/saved.h>
#include <zstd.h>

enum {
    HEADER_BYTES = 16
};

static GBytes *save(HlProfile *profile, const HlSaveOptions *options)
{
    g_autoptr(HlSymbols) symbols = test_symbolize(profile, false);
    const HlSavedWork *work = hl_profile_get_saved_work(profile);
    HlQuery query =
        work ? (HlQuery){symbols, work->metric, work->count, work->filter, .marks = work->marks}
             : (HlQuery){symbols};
    g_autoptr(HlSnapshot) snapshot = hl_snapshot_new(&query, NULL, NULL, NULL);
    g_autoptr(GOutputStream) stream = g_memory_output_stream_new_resizable();
    g_assert_true(!snapshot || hl_save(snapshot, options, stream, NULL, NULL));
    g_output_stream_close(stream, NULL, NULL);
    return g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(stream));
}

static HlProfile *load(GBytes *bytes, GError **error)
{
    return test_load(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes), error);
}

static void add_events(HlBuilder *builder, GRand *rand, HlStackHandle stack, HlCounterId counter)
{
    int64_t time_ns = g_rand_int_range(rand, -1000000, 1000000);
    HlThreadId thread = (HlThreadId)g_rand_int_range(rand, 0, 2);
    HlField field = {"key", g_rand_boolean(rand) ? "größe" : ""};
    hl_builder_add_sample(builder, 0, time_ns, thread,
                          g_rand_boolean(rand) ? HL_CPU_UNKNOWN : thread, stack,
                          (int64_t)g_rand_int(rand) << g_rand_int_range(rand, 0, 16));
    hl_builder_add_counter_value(builder, counter, time_ns, (int64_t)g_rand_int(rand) - INT32_MAX);
    hl_builder_add_marker(builder, &(HlMarker){sizeof(HlMarker),
                                               "marker",
                                               {time_ns, time_ns + thread},
                                               thread,
                                               hl_builder_add_category(builder, "Own"),
                                               thread,
                                               &field});
    hl_builder_add_switch(builder, &(HlSwitch){sizeof(HlSwitch), g_rand_int_range(rand, 0, 5),
                                               time_ns, thread, thread, stack, 1 - thread});
}

static HlProfile *make_profile(GRand *rand, int n_samples)
{
    g_autoptr(HlBuilder) builder = hl_builder_new("test", NULL);
    HlProcessId process = hl_builder_add_process(builder, 7, 50);
    hl_builder_set_command_line(builder, process, "app --secret");
    hl_builder_add_thread(builder, process, -1, HL_TIME_MIN);
    hl_builder_end_thread(builder, hl_builder_add_thread(builder, process, 9, 100), 900);
    hl_builder_add_metric(builder, "cpu", HL_UNIT_NANOSECONDS, true);
    HlCounterId counter = hl_builder_add_counter(builder, process, "heap", HL_UNIT_BYTES);
    HlModuleId module = hl_builder_add_module(
        builder, &(HlModule){sizeof(HlModule), "C:\\a.dll", NULL, HL_MODULE_JIT, .build_id = "ab"});
    HlStackHandle stack = HL_NONE;
    for (int i = 0; i < n_samples; i++) {
        HlFrameId frame = hl_builder_add_frame(
            builder, &(HlFrame){sizeof(HlFrame), i % 2 ? module : HL_NONE, HL_FRAME_HAS_ADDRESS,
                                UINT64_MAX - g_rand_int(rand), i % 3 ? "name" : NULL, "a.c", i});
        stack = hl_builder_add_stack(builder, i % 700 ? stack : HL_NONE, &frame, 1, HL_ROOT_FIRST);
        add_events(builder, rand, stack, counter);
    }
    return hl_builder_finish(builder, NULL);
}

#define ASSERT_SAME(a, b, column)                                                                  \
    g_assert_cmpmem((a)->column, (a)->count * sizeof *(a)->column, (b)->column,                    \
                    (b)->count * sizeof *(b)->column)

static void assert_same_samples(const HlMetric *a, const HlMetric *b)
{
    g_assert_cmpstr(a->name, ==, b->name);
    g_assert_true(a->unit == b->unit && a->has_spans == b->has_spans &&
                  a->is_cpu_time == b->is_cpu_time && a->total_weight == b->total_weight);
    ASSERT_SAME(a, b, time_ns);
    ASSERT_SAME(a, b, thread);
    ASSERT_SAME(a, b, stack);
    ASSERT_SAME(a, b, weight);
    ASSERT_SAME(a, b, cpu);
}

static void assert_same_threads(const HlProfile *ours, const HlProfile *theirs)
{
    for (HlThreadId id = 0; id < hl_profile_count_threads(ours); id++) {
        const HlSchedule *a = hl_profile_get_schedule(ours, id);
        const HlSchedule *b = hl_profile_get_schedule(theirs, id);
        ASSERT_SAME(a, b, time_ns);
        ASSERT_SAME(a, b, state);
        ASSERT_SAME(a, b, waker);
        g_assert_cmpmem(&hl_profile_get_thread(ours, id)->lifetime, sizeof(HlTimeRange),
                        &hl_profile_get_thread(theirs, id)->lifetime, sizeof(HlTimeRange));
    }
}

static void assert_same_rows(const HlProfile *ours, const HlProfile *theirs)
{
    g_assert_cmpuint(hl_profile_count_markers(ours), ==, hl_profile_count_markers(theirs));
    for (HlMarkerId id = 0; id < hl_profile_count_markers(ours); id++) {
        const HlMarker *a = hl_profile_get_marker(ours, id);
        const HlMarker *b = hl_profile_get_marker(theirs, id);
        g_autofree char *fields = hl_marker_describe_fields(a, ",");
        g_autofree char *kept = hl_marker_describe_fields(b, ",");
        g_assert_cmpstr(fields, ==, kept);
        g_assert_true(a->time.start_ns == b->time.start_ns && a->time.end_ns == b->time.end_ns &&
                      a->thread == b->thread && a->category == b->category);
    }
    for (HlFrameId id = 0; id < hl_profile_count_frames(ours); id++) {
        const HlFrame *a = hl_profile_get_frame(ours, id);
        const HlFrame *b = hl_profile_get_frame(theirs, id);
        g_assert_cmpstr(a->name, ==, b->name);
        g_assert_true(a->address == b->address && a->module == b->module && a->line == b->line &&
                      a->flags == b->flags);
    }
}

static void test_every_column_is_kept(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    for (int n_samples = 2; n_samples < 20000; n_samples *= 9) {
        g_autoptr(HlProfile) ours = make_profile(rand, n_samples);
        g_autoptr(GBytes) bytes = save(ours, &(HlSaveOptions){0});
        g_autoptr(HlProfile) theirs = load(bytes, NULL);
        g_assert_cmpint(hl_profile_get_duration(ours), ==, hl_profile_get_duration(theirs));
        g_assert_cmpuint(hl_profile_count_metrics(ours), ==, hl_profile_count_metrics(theirs));
        for (HlMetricId id = 0; id < hl_profile_count_metrics(ours); id++)
            assert_same_samples(hl_profile_get_metric(ours, id), hl_profile_get_metric(theirs, id));
        g_assert_cmpmem(
            hl_profile_get_stacks(ours), hl_profile_count_stacks(ours) * sizeof(HlStack),
            hl_profile_get_stacks(theirs), hl_profile_count_stacks(theirs) * sizeof(HlStack));
        ASSERT_SAME(hl_profile_get_counter(ours, 0), hl_profile_get_counter(theirs, 0), time_ns);
        ASSERT_SAME(hl_profile_get_counter(ours, 0), hl_profile_get_counter(theirs, 0), value);
        g_assert_cmpstr(hl_profile_get_process(theirs, 0)->command_line, ==, "app --secret");
        assert_same_threads(ours, theirs);
        assert_same_rows(ours, theirs);
    }
}

static GBytes *read_version_1(void)
{
    g_autoptr(GFile) file = g_file_new_build_filename(SOURCE_FOLDER, "version-1.hotloupe", NULL);
    return g_file_load_bytes(file, NULL, NULL, NULL);
}

static void test_version_1_has_the_users_work(void)
{
    g_autoptr(GBytes) bytes = read_version_1();
    g_autoptr(HlProfile) profile = load(bytes, NULL);
    const HlSavedWork *work = hl_profile_get_saved_work(profile);
    g_assert_cmpstr(work->notes, ==, "Größe\nof the loop");
    g_assert_true(work->filter->len == 4 && work->marks->len == 1 && work->spots->len == 1);
    const HlStep *last = work->filter->pdata[3];
    g_assert_true(last->disabled && last->kind == HL_STEP_FOLD_UNDER && last->number == 2.5);
    g_assert_cmpstr(((HlStep *)work->marks->pdata[0])->pattern, ==, "turbulence");
    g_assert_cmpuint(((HlSpot *)work->spots->pdata[0])->line, ==, 30);
}

static void test_any_changed_bit_is_noticed(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(2);
    g_autoptr(HlProfile) profile = make_profile(rand, 3);
    g_autoptr(GBytes) whole = save(profile, &(HlSaveOptions){0});
    size_t size = g_bytes_get_size(whole);
    for (size_t i = 0; i < size; i++) {
        g_autofree uint8_t *bytes = g_memdup2(g_bytes_get_data(whole, NULL), size);
        bytes[i] ^= 1 << g_rand_int_range(rand, 0, 8);
        g_autoptr(HlProfile) opened = test_load(bytes, (gssize)size, NULL);
        /* A few bits of zstd's own headers change nothing of the content. */
        g_autoptr(GBytes) again = opened ? save(opened, &(HlSaveOptions){0}) : NULL;
        g_assert_true(!again || g_bytes_equal(again, whole));
    }
}

/* Saving again walks every name and lists all the code. */
static void test_crafted_content(void)
{
    g_autoptr(GBytes) original = read_version_1();
    size_t size = 0;
    const uint8_t *file = g_bytes_get_data(original, &size);
    size_t room = 4 << 20;
    g_autofree uint8_t *plain = g_malloc(room);
    g_autofree uint8_t *packed = g_malloc(room);
    size_t length = ZSTD_decompress(plain, room, file + HEADER_BYTES, size - HEADER_BYTES);
    g_assert_false(ZSTD_isError(length));
    memcpy(packed, file, HEADER_BYTES);
    g_autoptr(GRand) rand = g_rand_new_with_seed(3);
    int n_opened = 0;
    for (int round = 0; round < 120; round++) {
        g_autofree uint8_t *mutant = g_memdup2(plain, length);
        mutant[g_rand_int_range(rand, 0, (int)length)] = (uint8_t)g_rand_int(rand);
        size = ZSTD_compress(packed + HEADER_BYTES, room - HEADER_BYTES, mutant, length, 1);
        g_autoptr(GError) error = NULL;
        g_autoptr(HlProfile) profile = test_load(packed, (gssize)(HEADER_BYTES + size), &error);
        g_assert_true(profile || g_error_matches(error, HL_ERROR, HL_ERROR_DAMAGED));
        if (profile && ++n_opened % 2)
            g_bytes_unref(save(profile, &(HlSaveOptions){0}));
    }
    g_assert_true(n_opened > 0 && n_opened < 120);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/saved/every-column", test_every_column_is_kept);
    g_test_add_func("/saved/version-1", test_version_1_has_the_users_work);
    g_test_add_func("/saved/changed-bits", test_any_changed_bit_is_noticed);
    g_test_add_func("/saved/crafted", test_crafted_content);
    return g_test_run();
}
