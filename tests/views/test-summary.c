/* The summary as the window shows it: a paragraph for each finding, which leads to its evidence.
 * tests/cli/test-lines.py checks the sentences on lines and costs. */
#include "driver.h"

enum {
    WIDTH = 380,
    HEIGHT = 600,
};

static void on_request(HlAnalysis *analysis, HlView *view, const HlRequest *request, GString *asked)
{
    g_string_append(asked, request->kind == HL_REQUEST_SHOW_CODE        ? "code;"
                           : request->kind == HL_REQUEST_COMPARE_FRAMES ? request->text
                                                                        : "other;");
}

/* The finding that has these words, as the pointer finds it. */
static HlHit point_at(HlView *view, const char *words)
{
    for (int y = 0; y < HEIGHT; y++) {
        HlHit hit = hl_view_hit_test(view, WIDTH / 2.0, y);
        if (hit.speech && strstr(hit.speech, words))
            return hit;
    }
    g_assert_not_reached();
}

static void click_on(HlView *view, const char *words, int clicks)
{
    HlHit hit = point_at(view, words);
    g_assert_cmpstr(hit.cursor, ==, "pointer");
    click(view, hit.area.x + 1, hit.area.y + hit.area.height - 1, clicks);
}

static void test_pointer_and_keys(void)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int i = 0; i < 200; i++)
        g_string_append_printf(script, "t 1/1 1.%03d: 1 cycles:\n\t%s\n\n", i,
                               i < 140 ? "10 parse (/absent/t)\n  /src/a.c:7"
                                       : "20 print (/absent/t)\n  /src/b.c:9");
    g_autoptr(HlAnalysis) analysis = analyze(script->str);
    g_autoptr(GString) asked = g_string_new(NULL);
    g_signal_connect(analysis, "request", G_CALLBACK(on_request), asked);
    g_autoptr(HlView) view = open_view(analysis, "summary", WIDTH, HEIGHT);
    g_assert_cmpstr(hl_view_get_focus(view).speech, ==, "70.0% is at a.c:7 (parse).");
    g_assert_null(hl_view_hit_test(view, 20, HEIGHT - 1).speech);
    guint plain = paint(view);

    click_on(view, "b.c", 1);
    g_assert_cmpstr(name_selection(view), ==, "print");
    g_assert_cmpstr(hl_analysis_get_selected_spot(analysis)->file, ==, "/src/b.c");
    g_assert_cmpuint(hl_analysis_get_selected_spot(analysis)->line, ==, 9);
    g_assert_cmpuint(paint(view), !=, plain);
    press(view, HL_KEY_DOWN);
    g_assert_cmpstr(name_selection(view), ==, "print");
    press(view, HL_KEY_UP);
    press(view, HL_KEY_UP);
    g_assert_cmpuint(hl_analysis_get_selected_spot(analysis)->line, ==, 7);
    g_assert_cmpstr(asked->str, ==, "");

    hl_analysis_select_function(analysis, HL_NONE);
    g_assert_cmpuint(paint(view), ==, plain);
    press(view, HL_KEY_RETURN);
    g_assert_cmpstr(name_selection(view), ==, "parse");
    click_on(view, "b.c", 2);
    g_assert_cmpstr(name_selection(view), ==, "print");
    g_assert_cmpstr(asked->str, ==, "code;code;");

    /* The keyboard stays on its finding when that moves up. */
    keep_time(view, 90 * MS, 200 * MS);
    g_assert_cmpstr(hl_view_get_focus(view).speech, ==, "54.5% is at b.c:9 (print).");
}

static void test_a_narrower_pane_has_more_lines(void)
{
    g_autoptr(HlAnalysis) analysis = analyze("main;a_function_with_a_rather_long_name 700\n");
    g_autoptr(HlView) view = open_view(analysis, "summary", 900, HEIGHT);
    double height = hl_view_get_scroll(view).content_height;
    hl_view_set_size(view, 200, HEIGHT, 1);
    g_assert_cmpfloat(hl_view_get_scroll(view).content_height, >, height);
    hl_view_set_size(view, 900, HEIGHT, 1);
    g_assert_cmpfloat(hl_view_get_scroll(view).content_height, ==, height);
}

static void test_a_lone_thread_leads_to_its_time_alone(void)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int ms = 0; ms < 200; ms++) {
        int tid = ms == 20 ? 2 : ms == 30 ? 3 : ms == 150 ? 4 : 1;
        append_sample(script, ms == 90 ? 9 : 1, ms == 90 ? 9 : tid, ms, "main");
    }
    g_autoptr(HlAnalysis) analysis = analyze(script->str);
    g_autoptr(HlView) view = open_view(analysis, "summary", WIDTH, HEIGHT);
    click_on(view, "does 98.5% of its process’s work. 3 others share the rest.", 1);
    HlTimeRange range = hl_analysis_get_selected_range(analysis);
    g_assert_cmpint(range.start_ns, ==, 31 * MS);
    g_assert_cmpint(range.end_ns, ==, 149 * MS + 1);
    click_on(view, "is in main", 1);
    g_assert_cmpint(hl_analysis_get_selected_range(analysis).end_ns, ==, 0);
}

/* Frames that follow each other, on a thread that has a sample in each millisecond. */
static HlAnalysis *analyze_frames(const int *lengths_ms, int count, bool are_instants)
{
    HlBuilder *builder = hl_builder_new("test", NULL);
    HlMetricId metric = hl_builder_add_metric(builder, "cpu", HL_UNIT_NANOSECONDS, true);
    HlThreadId thread = hl_builder_add_thread(builder, hl_builder_add_process(builder, 1, 0), 1, 0);
    HlFrameId frame =
        hl_builder_add_frame(builder, &(HlFrame){sizeof(HlFrame), HL_NONE, .name = "main"});
    int64_t start_ns = 0;
    for (int i = 0; i < count + are_instants; i++) {
        int64_t end_ns = start_ns + (i < count ? lengths_ms[i] * MS : 0);
        hl_builder_add_marker(builder, &(HlMarker){sizeof(HlMarker),
                                                   "Frame",
                                                   {start_ns, are_instants ? start_ns : end_ns},
                                                   thread});
        for (; start_ns < end_ns; start_ns += MS)
            hl_builder_add_sample(builder, metric, start_ns, thread, 0,
                                  hl_builder_add_stack(builder, HL_NONE, &frame, 1, HL_ROOT_FIRST),
                                  MS);
    }
    return analyze_built(builder);
}

static int64_t weigh_slow_frames(HlSnapshot *snapshot)
{
    g_autoptr(GPtrArray) items = hl_snapshot_summarize(snapshot, NULL);
    for (guint i = 0; i < items->len; i++) {
        const HlSummaryItem *item = items->pdata[i];
        if (g_str_equal(item->kind, "slow-frames"))
            return item->total;
    }
    return -1;
}

static void test_slow_frames_lead_to_the_slowest(void)
{
    static const int lengths_ms[] = {10, 10, 30, 10, 16, 50, 10, 10};
    for (int are_instants = 0; are_instants <= 1; are_instants++) {
        g_autoptr(HlAnalysis) analysis = analyze_frames(lengths_ms, 8, are_instants);
        g_autoptr(GString) asked = g_string_new(NULL);
        g_signal_connect(analysis, "request", G_CALLBACK(on_request), asked);
        g_autoptr(HlView) view = open_view(analysis, "summary", WIDTH, HEIGHT);
        g_assert_cmpint(weigh_slow_frames(hl_view_get_snapshot(view)), ==, 80 * MS);
        click_on(view, "2 of 8 frames take over 16.7 ms. The slowest takes 50.0 ms", 1);
        g_assert_cmpuint(hl_analysis_get_selected_marker(analysis), ==, are_instants ? HL_NONE : 5);
        g_assert_cmpint(hl_analysis_get_selected_range(analysis).start_ns, ==, 76 * MS);
        g_assert_cmpint(hl_analysis_get_selected_range(analysis).end_ns, ==, 126 * MS);
        press(view, HL_KEY_RETURN);
        g_assert_cmpstr(asked->str, ==, "Frame");
        keep_time(view, 0, 70 * MS);
        g_assert_cmpint(weigh_slow_frames(hl_view_get_snapshot(view)), ==, 30 * MS);
    }
}

static void test_a_steady_pace_is_no_finding(void)
{
    static const int paces[][5] = {{33, 34, 33, 35, 33}, {16, 17, 17, 18, 16}, {2, 2, 16, 2, 2}};
    for (size_t i = 0; i < G_N_ELEMENTS(paces); i++) {
        g_autoptr(HlAnalysis) analysis = analyze_frames(paces[i], 5, false);
        g_assert_cmpint(weigh_slow_frames(hl_analysis_get_snapshot(analysis)), ==, -1);
    }
}

/* In the metric of scopes, a sample is a span. This one lasts for many frames. */
static void test_spans_count_only_within_slow_frames(void)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    for (int round = 0; round < 20; round++) {
        HlBuilder *builder = hl_builder_new("test", NULL);
        HlProcessId process = hl_builder_add_process(builder, 1, 0);
        HlThreadId thread = hl_builder_add_thread(builder, process, 1, 0);
        HlTimeRange scope = {g_rand_int_range(dice, 0, 150) * MS,
                             g_rand_int_range(dice, 151, 300) * MS};
        hl_builder_add_scope(builder, &(HlMarker){sizeof(HlMarker), "work", scope, thread});
        int64_t expected = 0;
        for (int64_t i = 0, start_ns = 0; i < 20; i++) {
            HlTimeRange time = {start_ns,
                                start_ns + (i % 4 ? 5 : g_rand_int_range(dice, 17, 40)) * MS};
            hl_builder_add_marker(builder, &(HlMarker){sizeof(HlMarker), "Frame", time, thread});
            for (; start_ns < time.end_ns; start_ns += MS)
                expected +=
                    i % 4 == 0 && scope.start_ns <= start_ns && start_ns < scope.end_ns ? MS : 0;
        }
        g_autoptr(HlAnalysis) analysis = analyze_built(builder);
        g_assert_true(hl_snapshot_get_metric(hl_analysis_get_snapshot(analysis))->has_spans);
        g_assert_cmpint(weigh_slow_frames(hl_analysis_get_snapshot(analysis)), ==, expected);
    }
}

static void test_a_log_without_samples_does_not_wait(void)
{
    for (int is_log = 0; is_log <= 1; is_log++) {
        HlBuilder *builder = hl_builder_new("test", NULL);
        hl_builder_add_metric(builder, "cpu-time", HL_UNIT_NANOSECONDS, true);
        hl_builder_include_time(builder, 0);
        hl_builder_include_time(builder, 5000 * MS);
        if (is_log)
            hl_builder_offer_events(builder);
        g_autoptr(HlAnalysis) analysis = analyze_built(builder);
        g_autoptr(GPtrArray) items =
            hl_snapshot_summarize(hl_analysis_get_snapshot(analysis), NULL);
        bool waits = false;
        for (guint i = 0; i < items->len; i++)
            waits |= g_str_equal(((HlSummaryItem *)items->pdata[i])->kind, "mostly-waiting");
        g_assert_cmpint(waits, ==, !is_log);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/summary/pointer-and-keys", test_pointer_and_keys);
    g_test_add_func("/summary/wrapping", test_a_narrower_pane_has_more_lines);
    g_test_add_func("/summary/lone-thread", test_a_lone_thread_leads_to_its_time_alone);
    g_test_add_func("/summary/slow-frames", test_slow_frames_lead_to_the_slowest);
    g_test_add_func("/summary/steady-pace", test_a_steady_pace_is_no_finding);
    g_test_add_func("/summary/spans", test_spans_count_only_within_slow_frames);
    g_test_add_func("/summary/unsampled", test_a_log_without_samples_does_not_wait);
    return g_test_run();
}
