/* An export of a random profile reads back as the samples, markers and counters that were kept. */
#include "firefox-support.h"

#include <hotloupe-host/query.h>

enum {
    N_PROFILES = 60,
    N_THREADS = 5,
    N_FRAMES = 12,
    MAX_DEPTH = 6,
};

static const char *const names[] = {"main", "0x10",  "a\"b\\c\n", "größe",
                                    "type", "x (2)", "Kernel"};

static uint32_t roll(GRand *rand, uint32_t count)
{
    return (uint32_t)g_rand_int_range(rand, 0, (gint32)count);
}

static const char *roll_name(GRand *rand)
{
    return names[roll(rand, G_N_ELEMENTS(names))];
}

/* From single digits to 14 of them. */
static int64_t roll_number(GRand *rand)
{
    return ((int64_t)g_rand_int(rand) << 14 | roll(rand, 1 << 14)) >> roll(rand, 47);
}

static void add_frames(HlBuilder *builder, GRand *rand, HlFrameId *frames)
{
    const HlModule modules[] = {
        {sizeof(HlModule), "/a/lib.so", .build_id = "0123456789"},
        {sizeof(HlModule), "/b/lib.so"},
        {sizeof(HlModule), "C:\\a.dll", .debug_path = "D:\\a.pdb",
         .debug_id = "0123456789ABCDEF0123456789ABCDEF1"},
    };
    HlCategoryId own = hl_builder_add_category(builder, "Layout");
    frames[0] = hl_builder_add_cut_frame(builder);
    for (int i = 1; i < N_FRAMES; i++) {
        uint32_t module = roll(rand, G_N_ELEMENTS(modules) + 1);
        HlFrame frame = {.size = sizeof frame, .module = HL_NONE};
        if (module < G_N_ELEMENTS(modules))
            frame.module = hl_builder_add_module(builder, &modules[module]);
        if (roll(rand, 5) > 0) {
            frame.name = roll_name(rand);
            frame.category = roll(rand, own + 1);
            frame.flags = roll(rand, 4) == 0 ? HL_FRAME_INLINED : 0;
        }
        frames[i] = hl_builder_add_frame(builder, &frame);
    }
}

static void add_marker(HlBuilder *builder, GRand *rand)
{
    const HlField fields[] = {{roll_name(rand), roll_name(rand)}, {roll_name(rand), ""}};
    HlMarker marker = {.size = sizeof marker, .name = roll_name(rand), .fields = fields};
    marker.time.start_ns = roll_number(rand);
    marker.time.end_ns = marker.time.start_ns + (roll(rand, 2) ? roll_number(rand) : 0);
    marker.thread = roll(rand, N_THREADS);
    marker.category = roll(rand, HL_CATEGORY_RUNTIME + 2);
    marker.n_fields = roll(rand, 3);
    hl_builder_add_marker(builder, &marker);
}

/* Ids repeat, as they do when a system reuses them. */
static HlProfile *make_profile(GRand *rand)
{
    g_autoptr(HlBuilder) builder = hl_builder_new("random", NULL);
    if (roll(rand, 4) == 0)
        hl_builder_set_timeless(builder);
    for (uint32_t i = 0; i < N_THREADS; i++) {
        if (i < 3)
            hl_builder_name_process(
                builder, hl_builder_add_process(builder, (int)roll(rand, 4) - 1, HL_TIME_MIN),
                roll(rand, 3) ? roll_name(rand) : "");
        hl_builder_add_thread(builder, i % 3, (int)roll(rand, 4) - 1, HL_TIME_MIN);
        hl_builder_name_thread(builder, i, roll_name(rand));
    }
    HlFrameId frames[N_FRAMES];
    add_frames(builder, rand, frames);
    HlUnit unit = roll(rand, 3);
    hl_builder_add_metric(builder, roll_name(rand), unit, unit == HL_UNIT_NANOSECONDS);
    hl_builder_add_counter(builder, roll(rand, 2) ? 0 : HL_NONE, "level", roll(rand, 3));
    hl_builder_add_counter_value(builder, 0, 0, -5);

    for (uint32_t i = roll(rand, 6) * 8; i > 0; i--) {
        HlFrameId path[MAX_DEPTH];
        uint32_t depth = roll(rand, MAX_DEPTH + 1);
        for (uint32_t j = 0; j < depth; j++)
            path[j] = frames[roll(rand, N_FRAMES)];
        hl_builder_add_sample(builder, 0, roll_number(rand), roll(rand, N_THREADS), 0,
                              hl_builder_add_stack(builder, HL_NONE, path, depth, HL_ROOT_FIRST),
                              roll_number(rand));
        if (i % 4 == 0) {
            add_marker(builder, rand);
            hl_builder_add_counter_value(builder, 0, roll_number(rand), roll_number(rand));
        }
    }
    return hl_builder_finish(builder, NULL);
}

static HlSnapshot *take_snapshot(HlProfile *profile, const HlStep *step, bool count)
{
    g_autoptr(HlSymbols) symbols = test_symbolize(profile, false);
    g_autoptr(GPtrArray) empty = hl_filter_new();
    g_autoptr(GPtrArray) filter = step ? hl_filter_replace(empty, 0, step) : NULL;
    return hl_snapshot_new(&(HlQuery){symbols, 0, count, filter}, NULL, NULL, NULL);
}

static HlProfile *export_and_load(HlSnapshot *snapshot)
{
    const HlComponent *part = hl_registry_find(test_registry(), HL_COMPONENT_EXPORTER, "firefox");
    g_autoptr(GOutputStream) stream = g_memory_output_stream_new_resizable();
    g_autoptr(GError) error = NULL;
    g_assert_true(part->exporter->write(snapshot, stream, NULL, &error));
    GMemoryOutputStream *memory = G_MEMORY_OUTPUT_STREAM(stream);
    HlProfile *profile = test_load(g_memory_output_stream_get_data(memory),
                                   (gssize)g_memory_output_stream_get_data_size(memory), &error);
    g_assert_no_error(error);
    assert_spelled(spell_notes(profile), "");
    return profile;
}

static GString *start_line(const HlProfile *profile, HlThreadId id, int64_t time_ns, int64_t size)
{
    const HlThread *thread = hl_profile_get_thread(profile, id);
    const HlProcess *process = hl_profile_get_process(profile, thread->process);
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%d %s / %d %s at %" G_GINT64_FORMAT " for %" G_GINT64_FORMAT,
                    (int)process->pid, process->name, (int)thread->tid, thread->name, time_ns,
                    size);
    return line;
}

static void append_path(GString *line, const HlSnapshot *snapshot, HlNodeId node)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    const HlTree *tree = hl_snapshot_get_tree(snapshot);
    for (; node != HL_ROOT; node = tree->parent[node]) {
        const HlFunction *function = hl_snapshot_get_function(snapshot, tree->function[node]);
        g_string_append_printf(line, " < %s %s %d %d", function->name,
                               hl_profile_get_category_name(profile, function->category),
                               function->flags & (HL_FUNCTION_CUT | HL_FUNCTION_NO_STACK),
                               tree->flags[node]);
        if (function->module == HL_NONE)
            continue;
        const HlModule *module = hl_profile_get_module(profile, function->module);
        g_string_append_printf(line, " %s %s %s", module->path,
                               module->build_id ? module->build_id : "",
                               module->debug_id ? module->debug_id : "");
    }
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Sorted, since samples of the same time have no order. */
static char *spell_snapshot(const HlSnapshot *snapshot)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    const HlSamples *samples = hl_snapshot_get_samples(snapshot);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(lines, g_strdup_printf("%s in %d over %" G_GINT64_FORMAT,
                                           hl_snapshot_get_metric(snapshot)->name,
                                           hl_snapshot_get_unit(snapshot),
                                           hl_profile_get_duration(profile)));
    for (uint32_t i = 0; i < samples->count; i++) {
        GString *line =
            start_line(profile, samples->thread[i], samples->time_ns[i], samples->weight[i]);
        append_path(line, snapshot, samples->node[i]);
        g_ptr_array_add(lines, g_string_free(line, FALSE));
    }
    for (HlMarkerId id = 0; id < hl_profile_count_markers(profile); id++) {
        if (!hl_snapshot_keeps_marker(snapshot, id))
            continue;
        const HlMarker *marker = hl_profile_get_marker(profile, id);
        GString *line = start_line(profile, marker->thread, marker->time.start_ns,
                                   marker->time.end_ns - marker->time.start_ns);
        g_autofree char *fields = hl_marker_describe_fields(marker, ", ");
        g_string_append_printf(line, " %s %s %s", marker->name,
                               hl_profile_get_category_name(profile, marker->category), fields);
        g_ptr_array_add(lines, g_string_free(line, FALSE));
    }
    g_ptr_array_sort(lines, compare_lines);
    g_ptr_array_add(lines, NULL);
    return g_strjoinv("\n", (char **)lines->pdata);
}

static void test_round_trip(void)
{
    for (guint32 seed = 0; seed < N_PROFILES; seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        g_autoptr(HlProfile) profile = make_profile(rand);
        HlStep step = {sizeof step, HL_STEP_THREADS, .hides = true, .n_ids = 2,
                       .ids = (const uint32_t[]){0, 2}};
        g_autoptr(HlSnapshot) before =
            take_snapshot(profile, seed % 2 ? &step : NULL, seed % 5 == 0);
        g_autoptr(HlProfile) copy = export_and_load(before);
        g_autoptr(HlSnapshot) after = take_snapshot(copy, NULL, false);

        g_autofree char *expected = spell_snapshot(before);
        assert_spelled(spell_snapshot(after), expected);
        if (hl_profile_get_duration(profile) > 0) {
            g_autofree char *counters = spell_counters(profile);
            assert_spelled(spell_counters(copy), counters);
        }
    }
}

/* The file starts with the range, and a counter with the level that it had by then. */
static void test_range(void)
{
    g_autoptr(HlProfile) profile = load_json("%s", gecko_example);
    HlStep step = {sizeof step, HL_STEP_TIME, .range = {11500000, 12000001}};
    g_autoptr(HlSnapshot) snapshot = take_snapshot(profile, &step, false);
    g_autoptr(HlProfile) copy = export_and_load(snapshot);
    g_assert_cmpint(hl_profile_get_duration(copy), ==, 500001);
    assert_spelled(spell_metrics(copy), "wall-time=0");
    assert_spelled(spell_markers(copy), "");
    assert_spelled(spell_counters(copy), "malloc of 2 in bytes: 0=100 500=60\n");
}

static void test_no_threads(void)
{
    g_autoptr(HlBuilder) builder = hl_builder_new("empty", NULL);
    hl_builder_add_metric(builder, "cpu-time", HL_UNIT_NANOSECONDS, true);
    g_autoptr(HlProfile) profile = hl_builder_finish(builder, NULL);
    g_autoptr(HlSnapshot) snapshot = take_snapshot(profile, NULL, false);
    g_autoptr(HlProfile) copy = export_and_load(snapshot);
    assert_spelled(spell_metrics(copy), "cpu-time=0");
    g_assert_cmpint(hl_profile_get_metric(copy, 0)->unit, ==, HL_UNIT_NANOSECONDS);
    g_assert_true(hl_profile_get_metric(copy, 0)->is_cpu_time);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/firefox/export/round-trip", test_round_trip);
    g_test_add_func("/firefox/export/range", test_range);
    g_test_add_func("/firefox/export/no-threads", test_no_threads);
    return g_test_run();
}
