/* The view of garbage collections, and its finding in the summary. */
#include "driver.h"

#include <math.h>

static HlBuilder *start_profile(int64_t length_ns)
{
    HlBuilder *builder = hl_builder_new("test", NULL);
    for (int i = 0; i < 2; i++) {
        HlProcessId process = hl_builder_add_process(builder, 7 + i, HL_TIME_MIN);
        hl_builder_name_process(builder, process, i ? "db" : "shop");
        hl_builder_add_thread(builder, process, 7 + i, HL_TIME_MIN);
    }
    hl_builder_include_time(builder, 0);
    hl_builder_include_time(builder, length_ns - 1);
    return builder;
}

static void add_pause(HlBuilder *builder, HlThreadId thread, int64_t start_ns, int64_t end_ns)
{
    hl_builder_add_marker(
        builder,
        &(HlMarker){sizeof(HlMarker), "GC Pause", {start_ns, end_ns}, thread, HL_CATEGORY_GC});
}

static void add_collection(HlBuilder *builder, HlThreadId thread, HlTimeRange time,
                           const char *generation, const char *number, double promoted)
{
    const HlField fields[] = {
        {"generation", generation}, {"reason", "full"}, {"number", number}, {"promoted"}};
    const HlFieldNumber numbers[] = {{0}, {0}, {0}, {true, HL_UNIT_BYTES, promoted}};
    hl_builder_add_marker(builder, &(HlMarker){sizeof(HlMarker), "GC", time, thread, HL_CATEGORY_GC,
                                               G_N_ELEMENTS(fields), fields, numbers});
}

static char *print_whole(HlView *view)
{
    g_autoptr(HlTable) table = hl_view_make_table_to_depth(view, 3);
    GString *text = g_string_new(NULL);
    hl_table_print(table, HL_FORMAT_CSV, UINT32_MAX, text);
    return g_string_free(text, FALSE);
}

/* As .NET has it: a background collection with two pauses, and a blocking one inside it. */
static HlAnalysis *analyze_example(void)
{
    HlBuilder *builder = start_profile(1000);
    add_pause(builder, 0, 100, 120);
    add_collection(builder, 0, (HlTimeRange){110, 500}, "2", "1", 1e6);
    add_pause(builder, 0, 200, 300);
    add_collection(builder, 0, (HlTimeRange){210, 290}, "0", "2", 2e6);
    add_pause(builder, 0, 400, 410);
    add_pause(builder, 0, 600, 605); /* whose collection is lost */
    add_pause(builder, 0, 700, 740);
    add_collection(builder, 0, (HlTimeRange){705, 735}, "0", "4", 4e6);
    HlCounterId heap = hl_builder_add_counter(builder, 0, "GC Heap", HL_UNIT_BYTES);
    hl_builder_add_counter_value(builder, heap, 295, 9000000);
    hl_builder_add_counter_value(builder, heap, 500, 3000000);
    hl_builder_add_counter_value(builder, heap, 736, 5000000);
    HlCounterId rate =
        hl_builder_add_counter(builder, 0, "Allocation Rate", HL_UNIT_BYTES_A_SECOND);
    hl_builder_add_counter_value(builder, rate, 0, 8000000);
    hl_builder_add_counter_value(builder, rate, 250, 0);
    add_collection(builder, 1, (HlTimeRange){0, 10}, "1", "9", NAN);
    return analyze_built(builder);
}

static void test_table(void)
{
    g_autoptr(HlAnalysis) analysis = analyze_example();
    g_autoptr(HlView) view = open_view(analysis, "gc", 1000, 400);
    g_assert_cmpstr(hl_view_get_status(view), ==, "4 collections");
    g_autofree char *csv = print_whole(view);
    g_assert_cmpstr(csv, ==,
                    "depth,process,pid,generation,reason,number,collections,paused,paused_percent,"
                    "longest_pause,heap_before,heap_after,promoted,allocation_rate,start,type\n"
                    "0,shop,7,,,,3,175,17.5,100,,9000000,7000000,2000000,110,\n"
                    "1,shop,7,0,full,,2,140,14,100,,9000000,6000000,,210,\n"
                    "2,shop,7,0,full,2,1,100,10,100,,9000000,2000000,,210,\n"
                    "2,shop,7,0,full,4,1,40,4,40,,5000000,4000000,,705,\n"
                    "1,shop,7,2,full,,1,30,3,20,,3000000,1000000,,110,\n"
                    "2,shop,7,2,full,1,1,30,3,20,,3000000,1000000,,110,\n"
                    "0,db,8,,,,1,,,,,,,,0,\n"
                    "1,db,8,1,full,,1,,,,,,,,0,\n"
                    "2,db,8,1,full,9,1,,,,,,,,0,\n");
}

static void test_a_row_selects_its_time(void)
{
    g_autoptr(HlAnalysis) analysis = analyze_example();
    g_autoptr(HlView) view = open_view(analysis, "gc", 1000, 400);
    press(view, HL_KEY_HOME);
    press(view, HL_KEY_DOWN);
    g_assert_cmpint(hl_analysis_get_selected_range(analysis).start_ns, ==, 210);
    g_assert_cmpint(hl_analysis_get_selected_range(analysis).end_ns, ==, 735);
    press(view, HL_KEY_RIGHT);
    press(view, HL_KEY_DOWN);
    g_assert_cmpint(hl_analysis_get_selected_range(analysis).end_ns, ==, 290);
    g_assert_cmpuint(hl_analysis_get_selected_marker(analysis), !=, HL_NONE);
}

/* Against a count of each nanosecond, with pauses that overlap and that the filter cuts. */
static void test_random_pauses(void)
{
    enum {
        LENGTH = 300,
        PAUSED_COLUMN = 7,
    };
    for (guint32 seed = 0; seed < 30; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        HlBuilder *builder = start_profile(LENGTH);
        add_collection(builder, 0, (HlTimeRange){0, LENGTH - 1}, "2", "1", 0);
        bool is_paused[LENGTH] = {0};
        for (int i = 0; i < 12; i++) {
            int start = g_rand_int_range(random, 0, LENGTH - 40);
            int end = start + g_rand_int_range(random, 0, 40);
            add_pause(builder, 0, start, end);
            memset(is_paused + start, true, (size_t)(end - start));
        }
        g_autoptr(HlAnalysis) analysis = analyze_built(builder);
        g_autoptr(HlView) view = open_view(analysis, "gc", 1000, 400);
        int from = g_rand_int_range(random, 0, LENGTH / 2);
        int to = g_rand_int_range(random, LENGTH / 2, LENGTH);
        keep_time(view, from, to);
        int expected = 0;
        for (int time = from; time < to; time++)
            expected += is_paused[time];

        g_autofree char *csv = print_whole(view);
        g_auto(GStrv) lines = g_strsplit(csv, "\n", -1);
        for (int depth = 0; depth < 3; depth++) {
            g_auto(GStrv) cells = g_strsplit(lines[1 + depth], ",", -1);
            g_assert_cmpint(g_ascii_strtoll(cells[PAUSED_COLUMN], NULL, 10), ==, expected);
            g_assert_cmpfloat_with_epsilon(g_ascii_strtod(cells[PAUSED_COLUMN + 1], NULL),
                                           100.0 * expected / (to - from), 1e-6);
        }
    }
}

static void allocate(HlBuilder *builder, HlThreadId thread, uint32_t line, int64_t bytes)
{
    const HlFrame frames[] = {
        {sizeof(HlFrame), HL_NONE, .name = "fill", .file = "Cart.java", .line = line},
        {sizeof(HlFrame), HL_NONE, .name = "java.util.List.add"}};
    HlFrameId ids[] = {hl_builder_add_frame(builder, &frames[0]),
                       hl_builder_add_frame(builder, &frames[1])};
    hl_builder_add_sample(builder, 1, 0, thread, HL_CPU_UNKNOWN,
                          hl_builder_add_stack(builder, HL_NONE, ids, 2, HL_ROOT_FIRST), bytes);
}

/* The finding's message and weight, or NULL. */
static char *summarize(int64_t collecting_ns, int64_t paused_ns)
{
    HlBuilder *builder = start_profile(1000 * MS);
    HlMetricId cpu = hl_builder_add_metric(builder, "cpu", HL_UNIT_NANOSECONDS, true);
    hl_builder_add_metric(builder, HL_METRIC_ALLOCATED, HL_UNIT_BYTES, false);
    hl_builder_add_sample(builder, cpu, 0, 0, HL_CPU_UNKNOWN, HL_NONE, 800);
    hl_builder_add_sample(builder, cpu, 0, 1, HL_CPU_UNKNOWN, HL_NONE, 200);
    allocate(builder, 0, 5, 1000);
    allocate(builder, 0, 6, 3000);
    allocate(builder, 1, 7, 9000);
    add_collection(builder, 0, (HlTimeRange){0, collecting_ns}, "2", "1", 0);
    add_pause(builder, 0, 0, paused_ns);
    g_autoptr(HlAnalysis) analysis = analyze_built(builder);
    g_autoptr(GPtrArray) items = hl_snapshot_summarize(hl_analysis_get_snapshot(analysis), NULL);
    for (guint i = 0; i < items->len; i++) {
        const HlSummaryItem *item = items->pdata[i];
        if (g_str_equal(item->kind, "heavy-collector"))
            return g_strdup_printf("%s %d, at %u", item->message, (int)item->total, item->line);
    }
    return NULL;
}

static void test_finding(void)
{
    g_autofree char *paused = summarize(250 * MS, 250 * MS);
    g_assert_cmpstr(paused, ==,
                    "The garbage collector pauses shop for 25.0% of the time, and for up to 250 ms "
                    "at once. Of your code, Cart.java:6 (fill) allocates most: 75.0% of 4.00 kB. "
                    "200, at 6");
    g_autofree char *busy = summarize(500 * MS, MS);
    g_assert_true(g_str_has_prefix(busy, "The garbage collector of shop is at work for 50.0% of"));
    g_autofree char *light = summarize(490 * MS, 90 * MS);
    g_assert_null(light);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/gc/table", test_table);
    g_test_add_func("/gc/a-row-selects-its-time", test_a_row_selects_its_time);
    g_test_add_func("/gc/random-pauses", test_random_pauses);
    g_test_add_func("/gc/finding", test_finding);
    return g_test_run();
}
