/* The marker list and its summary, and markers and counters in the timeline. */
#include "driver.h"

#include <hotloupe-host/table.h>

enum {
    WIDTH = 1186, /* leaves the timeline's charts 1000 pixels */
    HEIGHT = 400,
    LEFT = 176,
    FIRST_TRACK_Y = 78 + 12,
};

static HlBuilder *start_profile(void)
{
    HlBuilder *builder = hl_builder_new("test", NULL);
    HlProcessId process = hl_builder_add_process(builder, 1, HL_TIME_MIN);
    hl_builder_name_process(builder, process, "server");
    hl_builder_name_thread(builder, hl_builder_add_thread(builder, process, 10, HL_TIME_MIN),
                           "main");
    hl_builder_name_thread(builder, hl_builder_add_thread(builder, process, 11, HL_TIME_MIN),
                           "worker");
    hl_builder_include_time(builder, 0);
    hl_builder_include_time(builder, 1000 * MS - 1);
    return builder;
}

static void add_marker(HlBuilder *builder, const char *name, HlThreadId thread, int64_t start_ns,
                       int64_t end_ns, const char *reason)
{
    hl_builder_add_marker(builder, &(HlMarker){sizeof(HlMarker),
                                               name,
                                               {start_ns, end_ns},
                                               thread,
                                               HL_CATEGORY_GC,
                                               reason != NULL,
                                               &(HlField){"reason", reason}});
}

/* Markers 0 to 4, and a heap that has a spike of one nanosecond. */
static HlAnalysis *analyze_example(void)
{
    HlBuilder *builder = start_profile();
    add_marker(builder, "GC", 0, 100 * MS, 150 * MS, "Große \"Zuteilung\"");
    add_marker(builder, "Pause", 0, 100 * MS, 200 * MS, NULL);
    add_marker(builder, "GC", 1, 500 * MS, 580 * MS, "induced");
    add_marker(builder, "Tick", 1, 700 * MS, 700 * MS, NULL);
    add_marker(builder, "Tick", 1, 900 * MS, 900 * MS, NULL);
    HlCounterId heap = hl_builder_add_counter(builder, 0, "Heap", HL_UNIT_BYTES);
    hl_builder_add_counter_value(builder, heap, 100 * MS, 1000);
    hl_builder_add_counter_value(builder, heap, 600 * MS, 9000);
    hl_builder_add_counter_value(builder, heap, 600 * MS + 1, 2000);
    return analyze_built(builder);
}

static void test_list(void)
{
    g_autoptr(HlAnalysis) analysis = analyze_example();
    g_autoptr(HlView) view = open_view(analysis, "markers", WIDTH, HEIGHT);
    g_assert_cmpstr(hl_view_get_status(view), ==, "5 markers");

    set_option(view, "match", "GROSSE");
    g_autofree char *json = print_table(view, HL_FORMAT_JSON);
    g_assert_cmpstr(json, ==,
                    "[\n  {\"name\": \"GC\", \"start\": 100000000, \"duration\": 50000000, "
                    "\"process\": \"server\", \"thread\": \"main\", \"tid\": 10, "
                    "\"fields\": {\"reason\": \"Große \\\"Zuteilung\\\"\"}}\n]");

    /* A marker is kept whole if any of it is in the range, which excludes its end. */
    set_option(view, "match", "");
    keep_time(view, 150 * MS, 900 * MS);
    g_autofree char *csv = print_table(view, HL_FORMAT_CSV);
    g_assert_cmpstr(csv, ==,
                    "name,start,duration,process,thread,tid,fields\n"
                    "Pause,100000000,100000000,server,main,10,\n"
                    "GC,500000000,80000000,server,worker,11,reason: induced\n"
                    "Tick,700000000,0,server,worker,11,\n");

    hl_analysis_add_step(
        analysis, &(HlStep){sizeof(HlStep), HL_STEP_THREADS, .n_ids = 1, .ids = &(uint32_t){0}});
    hl_view_settle(view);
    g_assert_cmpstr(hl_view_get_status(view), ==, "1 marker");
}

static void test_search_finds_what_a_row_shows(void)
{
    static const char *const searches[][2] = {
        {"SERV", "1 marker"},
        {"client", "2 markers"},
        {"main", "1 marker"},
        {"77", "2 markers"},
        {"7", "0 markers"},
        {"Method: get", "1 marker"},
        {"GET · size: 4096", "1 marker"},
        {"size: GET", "0 markers"},
        {": ", "2 markers"},
    };
    HlBuilder *builder = start_profile();
    HlProcessId client = hl_builder_add_process(builder, 2, HL_TIME_MIN);
    hl_builder_name_process(builder, client, "client");
    HlThreadId unnamed = hl_builder_add_thread(builder, client, 77, HL_TIME_MIN);
    add_marker(builder, "GC", 0, 0, MS, "induced");
    add_marker(builder, "Tick", unnamed, MS, MS, NULL);
    HlField fields[] = {{"method", "GET"}, {"size", NULL}};
    HlFieldNumber numbers[] = {{false}, {true, HL_UNIT_COUNT, 4096}};
    hl_builder_add_marker(builder, &(HlMarker){sizeof(HlMarker),
                                               "Request",
                                               {MS, 2 * MS},
                                               unnamed,
                                               HL_CATEGORY_GC,
                                               2,
                                               fields,
                                               numbers});
    g_autoptr(HlAnalysis) analysis = analyze_built(builder);
    g_autoptr(HlView) view = open_view(analysis, "markers", WIDTH, HEIGHT);
    for (size_t i = 0; i < G_N_ELEMENTS(searches); i++) {
        set_option(view, "match", searches[i][0]);
        g_test_message("%s", searches[i][0]);
        g_assert_cmpstr(hl_view_get_status(view), ==, searches[i][1]);
    }
}

static int compare_lengths(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

/* Nested markers of one name. Self time is counted a nanosecond at a time. */
static void test_summary_against_naive(void)
{
    enum {
        SPAN = 400,
        TRIES = 300
    };
    for (guint32 seed = 1; seed <= 30; seed++) {
        g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
        HlBuilder *builder = start_profile();
        HlTimeRange added[TRIES];
        int lengths[TRIES];
        bool is_covered[2][SPAN] = {0};
        int count = 0;
        int total = 0;
        int self = 0;
        for (int try = 0; try < TRIES; try++) {
            int start = g_rand_int_range(dice, 0, SPAN);
            int end = start + g_rand_int_range(dice, 0, (SPAN - start) / (1 + try % 9) + 1);
            bool crosses = false;
            for (int i = count % 2; i < count; i += 2)
                crosses |=
                    (added[i].start_ns < start && start < added[i].end_ns &&
                     added[i].end_ns < end) ||
                    (start < added[i].start_ns && added[i].start_ns < end && end < added[i].end_ns);
            if (crosses)
                continue;
            add_marker(builder, "Scope", count % 2, start, end, NULL);
            for (int at = start; at < end; at++) {
                self += !is_covered[count % 2][at];
                is_covered[count % 2][at] = true;
            }
            added[count] = (HlTimeRange){start, end};
            total += lengths[count++] = end - start;
        }
        qsort(lengths, count, sizeof *lengths, compare_lengths);
        int p99 = 0;
        while (100 * (p99 + 1) < 99 * count)
            p99++;

        g_autoptr(HlAnalysis) analysis = analyze_built(builder);
        g_autoptr(HlView) view = open_view(analysis, "markers", WIDTH, HEIGHT);
        set_option(view, "summary", "true");
        g_autofree char *csv = print_table(view, HL_FORMAT_CSV);
        g_autofree char *expected = g_strdup_printf(
            "name,count,total,self,mean,median,p99,max\nScope,%d,%d,%d,%d,%d,%d,%d\n", count, total,
            self, total / count, lengths[(count - 1) / 2], lengths[p99], lengths[count - 1]);
        g_assert_cmpstr(csv, ==, expected);
    }
}

/* So the summary of a range is that of the same range exported. */
static void test_self_ignores_dropped_markers(void)
{
    g_autoptr(HlAnalysis) analysis = analyze_example();
    g_autoptr(HlView) view = open_view(analysis, "markers", WIDTH, HEIGHT);
    set_option(view, "summary", "true");
    keep_time(view, 160 * MS, 300 * MS);
    g_autofree char *csv = print_table(view, HL_FORMAT_CSV);
    g_assert_nonnull(strstr(csv, "\nPause,1,100000000,100000000,"));
}

static void test_summary_leads_to_the_worst(void)
{
    g_autoptr(HlAnalysis) analysis = analyze_example();
    G_GNUC_UNUSED g_autoptr(HlView) timeline = open_view(analysis, "timeline", WIDTH, HEIGHT);
    g_autoptr(HlView) view = open_view(analysis, "markers", WIDTH, HEIGHT);
    set_option(view, "summary", "true");
    g_autofree char *csv = print_table(view, HL_FORMAT_CSV);
    g_assert_nonnull(strstr(csv, "\nPause,1,100000000,50000000,"));

    hl_analysis_set_visible_time(analysis, (HlTimeRange){0, 200 * MS});
    press(view, HL_KEY_DOWN);
    g_assert_cmpuint(hl_analysis_get_selected_marker(analysis), ==, 2);
    g_assert_cmpint(hl_analysis_get_selected_range(analysis).end_ns, ==, 580 * MS);
    g_assert_cmpint(hl_analysis_get_visible_time(analysis).start_ns, ==, 450 * MS);

    press(view, HL_KEY_ESCAPE);
    g_assert_cmpint(hl_analysis_get_selected_range(analysis).end_ns, ==, 0);
    hl_analysis_travel(analysis, HL_HISTORY_SELECTION, -1);
    g_assert_cmpuint(hl_view_get_focus(view).subject.id, ==, 2);
}

static uint32_t find_marker(HlView *view, double x)
{
    HlSubject subject = hl_view_hit_test(view, LEFT + x, FIRST_TRACK_Y).subject;
    return subject.kind == HL_SUBJECT_MARKER ? subject.id : HL_NONE;
}

static void test_timeline(void)
{
    g_autoptr(HlAnalysis) analysis = analyze_example();
    g_autoptr(HlView) view = open_view(analysis, "timeline", WIDTH, HEIGHT);
    g_autoptr(HlView) list = open_view(analysis, "markers", WIDTH, HEIGHT);
    g_assert_cmpuint(find_marker(view, 50), ==, HL_NONE);
    g_assert_cmpuint(find_marker(view, 125), ==, 1); /* the collection lies over its pause */
    g_assert_cmpuint(find_marker(view, 175), ==, 0);
    g_assert_cmpuint(find_marker(view, 703), ==, 3);

    click(view, LEFT + 540, FIRST_TRACK_Y, 1);
    g_assert_cmpuint(hl_view_get_focus(list).subject.id, ==, 2);
    g_assert_null(hl_view_hit_test(view, LEFT + 50, FIRST_TRACK_Y + 30).detail);
    g_assert_cmpstr(hl_view_hit_test(view, LEFT + 800, FIRST_TRACK_Y + 30).detail, ==,
                    "Heap at 0.800 s: 2.00 kB");
}

/* A character for each pixel of the charts at this height: '#' where it has the colour. */
static char *read_row(HlView *view, int y, uint32_t color)
{
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
    cairo_t *cr = cairo_create(surface);
    hl_view_draw(view, cr);
    cairo_surface_flush(surface);
    const uint32_t *row =
        (const uint32_t *)cairo_image_surface_get_data(surface) + (size_t)WIDTH * y;
    GString *text = g_string_new(NULL);
    for (int x = LEFT; x < WIDTH; x++)
        g_string_append_c(text, (row[x] & 0xffffff) == color ? '#' : '.');
    cairo_destroy(cr);
    cairo_surface_destroy(surface);
    return g_string_free(text, FALSE);
}

static void test_a_spike_is_drawn(void)
{
    g_autoptr(HlAnalysis) analysis = analyze_example();
    g_autoptr(HlView) view = open_view(analysis, "timeline", WIDTH, HEIGHT);
    g_autofree char *row = read_row(view, FIRST_TRACK_Y + 18, 0x4bb0bf);
    for (int x = 0; row[x]; x++)
        g_assert_cmpint(row[x] == '#', ==, x == 600 || x == 601);
}

static void test_brief_markers_do_not_join(void)
{
    HlBuilder *builder = start_profile();
    for (int64_t ms = 0; ms < 10; ms++)
        add_marker(builder, "GC", 0, ms * MS + 1000, ms * MS + 2000, NULL);
    add_marker(builder, "GC", 0, 14 * MS + 1000, 18 * MS - 1000, NULL);
    g_autoptr(HlAnalysis) analysis = analyze_built(builder);
    g_autoptr(HlView) view = open_view(analysis, "timeline", WIDTH, HEIGHT);
    g_autofree char *row = read_row(view, FIRST_TRACK_Y, 0xc2456f);
    row[20] = '\0';
    g_assert_cmpstr(row, ==, "#.#.#.#.#.....###...");
}

static void test_frames_have_the_first_track(void)
{
    HlBuilder *builder = start_profile();
    add_marker(builder, "Frame", 0, 100 * MS, 200 * MS, NULL);
    add_marker(builder, "GC", 0, 120 * MS, 150 * MS, NULL);
    add_marker(builder, "Frame", 0, 200 * MS, 300 * MS, NULL);
    g_autoptr(HlAnalysis) analysis = analyze_built(builder);
    g_autoptr(HlView) view = open_view(analysis, "timeline", WIDTH, HEIGHT);
    g_assert_cmpuint(find_marker(view, 130), ==, 0);
    g_assert_cmpuint(find_marker(view, 250), ==, 2);
    g_assert_cmpuint(hl_view_hit_test(view, LEFT + 130, FIRST_TRACK_Y + 24).subject.id, ==, 1);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/markers/list", test_list);
    g_test_add_func("/markers/search", test_search_finds_what_a_row_shows);
    g_test_add_func("/markers/summary-against-naive", test_summary_against_naive);
    g_test_add_func("/markers/summary-leads-to-the-worst", test_summary_leads_to_the_worst);
    g_test_add_func("/markers/self-ignores-dropped-markers", test_self_ignores_dropped_markers);
    g_test_add_func("/markers/timeline", test_timeline);
    g_test_add_func("/markers/a-spike-is-drawn", test_a_spike_is_drawn);
    g_test_add_func("/markers/brief-ones-do-not-join", test_brief_markers_do_not_join);
    g_test_add_func("/markers/frames-have-the-first-track", test_frames_have_the_first_track);
    return g_test_run();
}
