/* The pivot in the window: filtering to rows, markers, previews and the flame graph. Its sums of
 * samples are checked in cli/test-grouping.py. */
#include "driver.h"

#include <hotloupe-host/table.h>

enum {
    WIDTH = 1016, /* leaves a flame graph 1000 pixels */
    HEIGHT = 400,
};

static char *print_csv(const HlTable *table)
{
    GString *text = g_string_new(NULL);
    hl_table_print(table, HL_FORMAT_CSV, UINT32_MAX, text);
    return g_string_free(text, FALSE);
}

static void assert_csv(HlView *view, const char *expected)
{
    g_autoptr(HlTable) table = hl_view_make_table_to_depth(view, UINT32_MAX);
    g_autofree char *csv = print_csv(table);
    g_assert_cmpstr(csv, ==, expected);
}

/* It has what makes plain patterns match too much: modules that differ only in their ending, and
 * functions whose category is not their module's. */
static HlAnalysis *analyze_random(GRand *dice)
{
    static const char *const paths[] = {"C:\\a\\app.exe", "C:\\a\\app.dll",
                                        "C:\\Windows\\System32\\os.dll"};
    static const char *const names[] = {"main", "a;b",  "f(x)|y", "operator->",
                                        "é*",   "walk", "lock",   "free"};
    HlBuilder *builder = hl_builder_new("test", NULL);
    HlMetricId metric = hl_builder_add_metric(builder, "cpu", HL_UNIT_NANOSECONDS, true);
    HlProcessId processes[] = {hl_builder_add_process(builder, 1, HL_TIME_MIN),
                               hl_builder_add_process(builder, 2, HL_TIME_MIN)};
    HlModuleId modules[4] = {HL_NONE};
    for (int i = 0; i < 3; i++) {
        hl_builder_add_thread(builder, processes[i % 2], 10 + i, HL_TIME_MIN);
        modules[i + 1] = hl_builder_add_module(builder, &(HlModule){sizeof(HlModule), paths[i]});
    }
    HlFrameId frames[G_N_ELEMENTS(names)];
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        frames[i] = hl_builder_add_frame(
            builder, &(HlFrame){sizeof(HlFrame), modules[i % 4], .name = names[i],
                                .file = i % 3 == 0   ? NULL
                                        : i % 3 == 1 ? "a.c"
                                                     : "b/a.c",
                                .category = i > 5 ? HL_CATEGORY_GC : HL_CATEGORY_DEFAULT});
    for (int time = 0; time < 40; time++) {
        HlFrameId stack[3];
        int depth = g_rand_int_range(dice, 1, 4);
        for (int i = 0; i < depth; i++)
            stack[i] = frames[g_rand_int_range(dice, 0, G_N_ELEMENTS(frames))];
        HlStackHandle handle = hl_builder_add_stack(builder, HL_NONE, stack, depth, HL_ROOT_FIRST);
        /* A sum of different powers of two tells which samples it holds. */
        hl_builder_add_sample(builder, metric, time, g_rand_int_range(dice, 0, 3),
                              time % 3 ? time % 2 : HL_CPU_UNKNOWN, handle, INT64_C(1) << time);
    }
    return analyze_built(builder);
}

/* The total is the fifth cell from the end. */
static int64_t read_total(const char *line)
{
    g_auto(GStrv) cells = g_strsplit(line, ",", -1);
    return g_ascii_strtoll(cells[g_strv_length(cells) - 5], NULL, 10);
}

static void test_a_row_filters_to_its_samples(void)
{
    static const char *const lists[] = {"process,thread,cpu", "category,module,function",
                                        "file,cpu",           "module,category",
                                        "thread,stack",       "stack,file"};
    for (guint32 seed = 0; seed < 2 * G_N_ELEMENTS(lists); seed++) {
        g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
        g_autoptr(HlAnalysis) analysis = analyze_random(dice);
        g_autoptr(HlView) view = open_view(analysis, "pivot", WIDTH, HEIGHT);
        set_option(view, "by", lists[seed / 2]);
        g_autoptr(HlTable) table = hl_view_make_table_to_depth(view, UINT32_MAX);
        g_autofree char *csv = print_csv(table);
        g_auto(GStrv) lines = g_strsplit(csv, "\n", -1);
        uint32_t n_offered = 0;
        for (uint32_t row = 0; row < hl_table_count_rows(table); row++) {
            g_autoptr(GPtrArray) steps = hl_table_list_steps(table, row);
            if (!steps) {
                g_assert_nonnull(strstr(lines[row + 1], "[self]"));
                continue;
            }
            n_offered++;
            hl_analysis_add_steps(analysis, steps);
            hl_view_settle(view);
            g_assert_cmpint(hl_snapshot_get_total(hl_view_get_snapshot(view)), ==,
                            read_total(lines[row + 1]));
            hl_analysis_travel(analysis, HL_HISTORY_FILTER, -1);
            g_assert_cmpuint(hl_analysis_get_query(analysis)->filter->len, ==, 0);
        }
        g_assert_cmpuint(n_offered, >, hl_table_count_rows(table) * 3 / 4);
    }
}

static void test_markers(void)
{
    static const struct {
        const char *name;
        HlTimeRange time;
        const char *why;
    } markers[] = {{"GC", {0, 10}, "full"},
                   {"GC", {20, 50}, "full"},
                   {"GC", {60, 65}},
                   {"Tick", {70, 70}, "timer"}};
    HlBuilder *builder = hl_builder_new("test", NULL);
    HlThreadId thread = hl_builder_add_thread(
        builder, hl_builder_add_process(builder, 1, HL_TIME_MIN), 1, HL_TIME_MIN);
    for (size_t i = 0; i < G_N_ELEMENTS(markers); i++)
        hl_builder_add_marker(builder,
                              &(HlMarker){sizeof(HlMarker), markers[i].name, markers[i].time,
                                          thread, HL_CATEGORY_GC, markers[i].why != NULL,
                                          &(HlField){"why, 100%", markers[i].why}});
    g_autoptr(HlAnalysis) analysis = analyze_built(builder);
    g_autoptr(HlView) view = open_view(analysis, "pivot", WIDTH, HEIGHT);
    set_option(view, "by", "marker,field:why%2C 100%25");
    assert_csv(view, "depth,marker,field:why%2C 100%25,total,count,min,max,mean\n"
                     "0,GC,,45,3,5,30,15\n1,GC,full,40,2,10,30,20\n1,GC,,5,1,5,5,5\n"
                     "0,Tick,,0,1,0,0,0\n1,Tick,timer,0,1,0,0,0\n");
    press(view, HL_KEY_DOWN);
    g_assert_cmpuint(hl_analysis_get_selected_marker(analysis), ==, 1);
    g_assert_false(press(view, 'o'));

    set_option(view, "by", "category,marker");
    keep_time(view, 15, 68);
    assert_csv(view, "depth,category,marker,total,count,min,max,mean\n0,GC,,35,2,5,30,17\n1,GC,GC,"
                     "35,2,5,30,17\n");
}

static HlAnalysis *analyze_example(void)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int i = 0; i < 10; i++)
        append_sample(script, 1, i < 6 ? 10 : 11, i,
                      i % 2   ? "main;odd"
                      : i < 8 ? "main;even"
                              : "main");
    return analyze(script->str);
}

static void test_preview(void)
{
    g_autoptr(HlAnalysis) analysis = analyze_example();
    g_autoptr(HlView) view = open_view(analysis, "pivot", WIDTH, HEIGHT);
    set_option(view, "by", "function");
    hl_analysis_select_range(analysis, (HlTimeRange){7 * MS, 8 * MS}, true);
    hl_view_settle(view);
    assert_csv(
        view, "depth,function,total,count,min,max,mean\n0,odd,1000000,1,1000000,1000000,1000000\n");
}

static double get_y(int depth)
{
    return 18 + 20 * depth;
}

static void test_flames(void)
{
    g_autoptr(HlAnalysis) analysis = analyze_example();
    g_autoptr(HlView) view = open_view(analysis, "pivot", WIDTH, HEIGHT);
    set_option(view, "by", "thread,stack");
    set_option(view, "flames", "true");
    guint whole = paint(view);
    HlHit hit = hl_view_hit_test(view, 700, get_y(3));
    g_assert_cmpstr(name_subject(view, hit.subject), ==, "odd");
    g_assert_cmpfloat_with_epsilon(hit.area.x, 608, 0.01);
    g_assert_cmpfloat_with_epsilon(hit.area.width, 199, 0.01);
    g_assert_cmpstr(hit.detail, ==, "This box: 2.00 ms · 20.0%");

    click(view, 700, get_y(3), 1);
    g_assert_cmpstr(name_selection(view), ==, "odd");
    press(view, HL_KEY_RIGHT);
    g_assert_cmpstr(name_selection(view), ==, "even");
    click(view, 700, get_y(1), 2);
    g_assert_cmpfloat_with_epsilon(hl_view_hit_test(view, 100, get_y(3)).area.width, 499, 0.01);
    press(view, HL_KEY_ESCAPE);
    press(view, HL_KEY_UP);
    hl_analysis_select_function(analysis, HL_NONE);
    g_assert_cmpuint(paint(view), ==, whole);

    /* The zoom ends with the row that it was on. */
    click(view, 700, get_y(1), 2);
    keep_time(view, 0, 3 * MS);
    g_assert_cmpstr(name_at(view, 100, get_y(3)), ==, "even");
    click(view, 100, get_y(3), 1);
    press(view, 'o');
    g_assert_cmpint(hl_snapshot_get_total(hl_view_get_snapshot(view)), ==, 2 * MS);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/pivot/a-row-filters-to-its-samples", test_a_row_filters_to_its_samples);
    g_test_add_func("/pivot/markers", test_markers);
    g_test_add_func("/pivot/preview", test_preview);
    g_test_add_func("/pivot/flames", test_flames);
    return g_test_run();
}
