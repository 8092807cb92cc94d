/* The stack chart, the marker chart, frames, graphs and the states of threads. */
#include "driver.h"

enum {
    AXIS_WIDTH = 1000,
    WIDTH = HL_AXIS_LEFT + AXIS_WIDTH + 10,
    HEIGHT = 400,
    ROW = 20,
    FIRST_ROW_Y = HL_AXIS_RULER_HEIGHT + 10,
    HEADING_HEIGHT = 24,
};

static HlBuilder *begin_trace(int64_t length_ns)
{
    HlBuilder *builder = hl_builder_new("test", NULL);
    HlProcessId process = hl_builder_add_process(builder, 1, HL_TIME_MIN);
    for (int i = 0; i < 2; i++)
        hl_builder_name_thread(builder, hl_builder_add_thread(builder, process, 7 + i, HL_TIME_MIN),
                               i ? "worker" : "main");
    hl_builder_include_time(builder, 0);
    hl_builder_include_time(builder, length_ns - 1);
    return builder;
}

static double get_x(HlView *view, double time_ns)
{
    HlTimeRange visible = hl_analysis_get_visible_time(hl_view_get_analysis(view));
    return HL_AXIS_LEFT + AXIS_WIDTH * (time_ns - (double)visible.start_ns) /
                              (double)(visible.end_ns - visible.start_ns);
}

static const HlMarker *get_marker(HlView *view, HlSubject subject)
{
    return subject.kind == HL_SUBJECT_MARKER
               ? hl_profile_get_marker(hl_snapshot_get_profile(hl_view_get_snapshot(view)),
                                       subject.id)
               : NULL;
}

/* --- Seeded scopes, against a list of what is open in each millisecond --- */

enum {
    N_SLOTS = 100,
    MAX_DEPTH = 5,
};

typedef const char *Plan[MAX_DEPTH][N_SLOTS];

static void plant_scopes(HlBuilder *builder, GRand *rand, Plan plan)
{
    static const char *const names[] = {"a", "b", "c"};
    int ends[MAX_DEPTH + 1] = {N_SLOTS}; /* of the trace, then of the open scope in each row */
    for (int slot = 0; slot < N_SLOTS; slot++) {
        for (int row = 0; row < MAX_DEPTH && ends[row] > slot; row++) {
            if (ends[row + 1] > slot || g_rand_int_range(rand, 0, 3) == 0)
                continue;
            const char *name = names[g_rand_int_range(rand, 0, G_N_ELEMENTS(names))];
            ends[row + 1] = g_rand_int_range(rand, slot + 1, MIN(ends[row], slot + 30) + 1);
            hl_builder_add_scope(
                builder, &(HlMarker){sizeof(HlMarker), name, {slot * MS, ends[row + 1] * MS}});
            for (int i = slot; i < ends[row + 1]; i++)
                plan[row][i] = name;
        }
    }
}

static void compare_with_plan(HlView *stacks, HlView *markers, Plan plan)
{
    for (int slot = 0; slot < N_SLOTS; slot++) {
        double x = get_x(stacks, (slot + 0.5) * MS);
        for (int row = 0; row < MAX_DEPTH && x > HL_AXIS_LEFT && x < HL_AXIS_LEFT + AXIS_WIDTH;
             row++) {
            double y = FIRST_ROW_Y + row * ROW;
            const char *expected = plan[row][slot] ? plan[row][slot] : "";
            const HlMarker *marker =
                get_marker(markers, hl_view_hit_test(markers, x, y + HEADING_HEIGHT).subject);
            g_assert_cmpstr(name_at(stacks, x, y), ==, expected);
            g_assert_cmpstr(marker ? marker->name : "", ==, expected);
        }
    }
}

static void test_scopes_are_where_they_were(void)
{
    for (guint32 seed = 0; seed < 20; seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        Plan plan = {0};
        HlBuilder *builder = begin_trace(N_SLOTS * MS);
        plant_scopes(builder, rand, plan);
        g_autoptr(HlAnalysis) analysis = analyze_built(builder);
        g_autoptr(HlView) stacks = open_view(analysis, "stack-chart", WIDTH, HEIGHT);
        g_autoptr(HlView) markers = open_view(analysis, "marker-chart", WIDTH, HEIGHT);
        compare_with_plan(stacks, markers, plan);
        for (const char *key = "wwwdddwas"; *key; key++) {
            g_assert_true(press(seed % 2 ? stacks : markers, (uint32_t)*key));
            compare_with_plan(stacks, markers, plan);
        }
    }
}

/* Each box is as long as the marker in its place, also where a call follows one of its name. */
static void test_each_call_is_a_box(void)
{
    for (guint32 seed = 0; seed < 20; seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        Plan plan = {0};
        HlBuilder *builder = begin_trace(N_SLOTS * MS);
        plant_scopes(builder, rand, plan);
        g_autoptr(HlAnalysis) analysis = analyze_built(builder);
        g_autoptr(HlView) stacks = open_view(analysis, "stack-chart", WIDTH, HEIGHT);
        g_autoptr(HlView) markers = open_view(analysis, "marker-chart", WIDTH, HEIGHT);
        for (int i = 0; i < MAX_DEPTH * N_SLOTS; i++) {
            int row = i / N_SLOTS;
            double x = get_x(stacks, (i % N_SLOTS + 0.5) * MS);
            double y = FIRST_ROW_Y + row * ROW;
            if (!plan[row][i % N_SLOTS])
                continue;
            HlRect call = hl_view_hit_test(markers, x, y + HEADING_HEIGHT).area;
            HlRect box = hl_view_hit_test(stacks, x, y).area;
            g_assert_cmpfloat_with_epsilon(box.x, call.x, 0.5);
            g_assert_cmpfloat_with_epsilon(box.width, call.width, 0.5);
        }
    }
}

static uint32_t get_pixel(HlView *view, double x, double y)
{
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 1, 1);
    cairo_t *cr = cairo_create(surface);
    cairo_translate(cr, -(int)x, -(int)y);
    hl_view_draw(view, cr);
    cairo_surface_flush(surface);
    uint32_t pixel = 0;
    memcpy(&pixel, cairo_image_surface_get_data(surface), sizeof pixel);
    cairo_destroy(cr);
    cairo_surface_destroy(surface);
    return pixel & 0xffffff;
}

static void test_two_calls_have_a_gap(void)
{
    HlBuilder *builder = begin_trace(100 * MS);
    for (int64_t at = 0; at < 100 * MS; at += 50 * MS)
        hl_builder_add_scope(builder, &(HlMarker){sizeof(HlMarker), "a", {at, at + 50 * MS}});
    g_autoptr(HlAnalysis) analysis = analyze_built(builder);
    g_autoptr(HlView) view = open_view(analysis, "stack-chart", WIDTH, HEIGHT);
    uint32_t inside = get_pixel(view, get_x(view, 40 * MS), FIRST_ROW_Y);
    g_assert_cmphex(get_pixel(view, get_x(view, 90 * MS), FIRST_ROW_Y), ==, inside);
    g_assert_cmphex(get_pixel(view, get_x(view, 50 * MS) - 0.5, FIRST_ROW_Y), !=, inside);
}

static void test_stack_chart_keys(void)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int i = 0; i <= 100; i++)
        append_sample(script, 1, 1, i,
                      i <= 30   ? "main;load"
                      : i == 31 ? "main;blink"
                                : "main;draw");
    g_autoptr(HlAnalysis) analysis = analyze(script->str);
    g_autoptr(HlView) view = open_view(analysis, "stack-chart", WIDTH, HEIGHT);
    static const struct {
        uint32_t key;
        const char *name;
        const char *length;
    } steps[] = {{HL_KEY_DOWN, "main", "100 ms"},    {HL_KEY_DOWN, "load", "30.0 ms"},
                 {HL_KEY_RIGHT, "blink", "1.00 ms"}, {HL_KEY_RIGHT, "draw", "69.0 ms"},
                 {HL_KEY_RIGHT, "draw", "69.0 ms"},  {HL_KEY_LEFT, "blink", "1.00 ms"}};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        press(view, steps[i].key);
        g_assert_cmpstr(name_selection(view), ==, steps[i].name);
        g_assert_nonnull(strstr(hl_view_get_focus(view).detail, steps[i].length));
    }
    press(view, 'z');
    g_assert_cmpstr(name_at(view, HL_AXIS_LEFT + 100, FIRST_ROW_Y + ROW), ==, "blink");
    g_assert_cmpstr(name_at(view, HL_AXIS_LEFT + 900, FIRST_ROW_Y + ROW), ==, "blink");

    HlTimeRange before = hl_analysis_get_visible_time(analysis);
    send_event(view, (HlEvent){.type = HL_EVENT_DRAG_BEGIN, .x = 800, .y = 200});
    send_event(view, (HlEvent){.type = HL_EVENT_DRAG_END, .x = 300, .y = 200, .dx = -500});
    g_assert_cmpint(hl_analysis_get_visible_time(analysis).start_ns, ==,
                    (before.start_ns + before.end_ns) / 2);
}

/* One long marker among a crowd, and one on a thread far below. */
static void test_marker_chart_in_a_crowd(void)
{
    HlBuilder *builder = begin_trace(1000 * MS);
    for (int64_t at = 0; at < 1000 * MS; at += 20000) {
        bool is_long = at == 500 * MS + 20000;
        HlMarker marker = {
            sizeof marker, is_long ? "long" : "short", {at, at + (is_long ? 30 * MS : 9)}};
        hl_builder_add_marker(builder, &marker);
        at += is_long ? 30 * MS : 0;
    }
    for (int i = 0; i < 70; i++)
        hl_builder_add_marker(builder, &(HlMarker){sizeof(HlMarker), "deep", {i, 900 * MS}, 1});
    g_autoptr(HlAnalysis) analysis = analyze_built(builder);
    g_autoptr(HlView) view = open_view(analysis, "marker-chart", WIDTH, HEIGHT);
    g_assert_true(g_str_has_suffix(hl_view_get_status(view), ": 6"));
    click(view, get_x(view, 515 * MS), FIRST_ROW_Y + HEADING_HEIGHT, 1);
    g_assert_cmpstr(get_marker(view, hl_view_get_focus(view).subject)->name, ==, "long");
    press(view, HL_KEY_LEFT);
    g_assert_cmpint(hl_analysis_get_selected_range(analysis).start_ns, ==, 500 * MS);

    hl_analysis_select_marker(analysis, 60);
    hl_view_settle(view);
    HlHit focus = hl_view_get_focus(view);
    g_assert_cmpuint(focus.subject.id, ==, 60);
    g_assert_cmpuint(hl_view_hit_test(view, 500, focus.area.y + 5).subject.id, ==, 60);
    g_assert_cmpfloat(focus.area.y, <, HEIGHT);
}

/* Of `count` frames of 10 ms, those numbered 4 and 8 take 40 ms. */
static HlAnalysis *analyze_frames(int count, const char *name, bool as_instants)
{
    HlBuilder *builder = begin_trace(1);
    int64_t at = 0;
    for (int number = 1; number <= count + as_instants; number++) {
        int64_t length = (number == 4 || number == 8 ? 40 : 10) * MS;
        hl_builder_add_marker(
            builder, &(HlMarker){sizeof(HlMarker), name, {at, as_instants ? at : at + length}});
        at += length;
    }
    hl_builder_add_marker(builder, &(HlMarker){sizeof(HlMarker), name, {0, at}, 1});
    return analyze_built(builder);
}

static void test_frames(const void *as_instants)
{
    g_autoptr(HlAnalysis) analysis = analyze_frames(10, "frame", as_instants);
    g_autoptr(HlView) view = open_view(analysis, "frames", WIDTH, 100);
    press(view, ']');
    g_assert_cmpstr(hl_view_get_focus(view).speech, ==, "Frame 4 · 40.0 ms, over budget");
    g_assert_cmpint(hl_analysis_get_selected_range(analysis).start_ns, ==, 30 * MS);
    g_assert_cmpint(hl_analysis_get_selected_range(analysis).end_ns, ==, 70 * MS);
    g_assert_cmpint(hl_analysis_get_visible_time(analysis).start_ns, ==, 10 * MS);
    press(view, ']');
    press(view, HL_KEY_RIGHT);
    g_assert_cmpstr(hl_view_get_focus(view).speech, ==, "Frame 9 · 10.0 ms");
    click(view, HL_AXIS_LEFT + 60, 90, 1);
    g_assert_cmpstr(hl_view_get_focus(view).speech, ==, "Frame 2 · 10.0 ms");

    keep_time(view, 20 * MS, 75 * MS);
    set_option(view, "fps", "40");
    g_autofree char *csv = print_table(view, HL_FORMAT_CSV);
    g_assert_cmpstr(csv, ==,
                    "frame,start,duration,over_budget\n3,20000000,10000000,\n"
                    "4,30000000,40000000,15000000\n5,70000000,10000000,\n");
}

static void test_slow_frame_among_many(void)
{
    g_autoptr(HlAnalysis) analysis = analyze_frames(50000, "tick", false);
    g_autoptr(HlView) view = open_view(analysis, "frames", WIDTH, 100);
    g_assert_null(hl_view_hit_test(view, HL_AXIS_LEFT + 1, 90).detail);
    set_option(view, "marker", "tick");
    click(view, HL_AXIS_LEFT + 1, 90, 1);
    g_assert_cmpstr(hl_view_get_focus(view).speech, ==, "Frame 4 · 40.0 ms, over budget");
    g_assert_cmpstr(hl_view_hit_test(view, HL_AXIS_LEFT + 1, 90).detail, ==, "Frame 1 · 10.0 ms");
}

/* The frame that starts at 32 ms is slow, and the one before it is not. */
static void test_timeline_colors_frames_by_the_budget(const void *as_instants)
{
    uint32_t colors[2][2];
    for (int is_wide = 0; is_wide <= 1; is_wide++) {
        HlBuilder *builder = begin_trace(is_wide ? 100 * MS : 2000 * MS);
        int64_t late = is_wide ? MS / 20 : MS; /* half a pixel */
        const int64_t edges[] = {10 * MS + late, 20 * MS + late, 32 * MS + late, 50 * MS + late,
                                 60 * MS + late};
        for (int i = 0; i < 4; i++)
            hl_builder_add_marker(
                builder,
                &(HlMarker){sizeof(HlMarker), "Frame", {edges[i], edges[i + !as_instants]}});
        g_autoptr(HlAnalysis) analysis = analyze_built(builder);
        g_autoptr(HlView) view = open_view(analysis, "timeline", WIDTH, HEIGHT);
        double offset = as_instants ? 0.1 : 2;
        double x[] = {get_x(view, 20 * MS) + offset, get_x(view, 32 * MS) + offset};
        int y = HL_AXIS_RULER_HEIGHT;
        while (y < HEIGHT && !get_marker(view, hl_view_hit_test(view, x[0], y).subject))
            y++;
        for (int i = 0; i < 2; i++)
            colors[is_wide][i] = get_pixel(view, x[i], y + 10);
        set_option(view, "fps", "30");
        g_assert_cmphex(get_pixel(view, x[1], y + 10), ==, colors[is_wide][0]);
    }
    g_assert_cmphex(colors[0][0], !=, colors[0][1]);
    g_assert_cmpmem(colors[0], sizeof colors[0], colors[1], sizeof colors[1]);
}

/* In frames of 10 ms, "draw" takes 4 ms, and "load" 1 ms but for 9 ms in the frame `spike`. */
static HlAnalysis *analyze_spike(int64_t count, int64_t spike)
{
    HlBuilder *builder = begin_trace(1);
    static const HlField red = {"color", "#Ff0000"};
    for (int64_t i = 1, at = 0; i <= count; i++, at += 10 * MS) {
        hl_builder_add_marker(builder, &(HlMarker){sizeof(HlMarker), "Frame", {at, at + 10 * MS}});
        hl_builder_add_scope(
            builder,
            &(HlMarker){
                sizeof(HlMarker), "draw", {at, at + 4 * MS}, .n_fields = 1, .fields = &red});
        hl_builder_add_scope(
            builder,
            &(HlMarker){sizeof(HlMarker), "load", {at, at + (i == spike ? 9 : 1) * MS}, 1});
    }
    return analyze_built(builder);
}

static void test_graphs(void)
{
    g_autoptr(HlAnalysis) analysis = analyze_spike(20000, 12345);
    g_autoptr(HlView) view = open_view(analysis, "graphs", WIDTH, HEIGHT);
    double x = get_x(view, 123445 * MS) + 2;
    g_assert_cmpstr(hl_view_hit_test(view, x, 40).detail, ==,
                    "Frame 12345 · 10.0 ms\ndraw: 4.00 ms · 1 call\nload: 9.00 ms · 1 call");
    int n_red = 0;
    for (int y = 190; y < 196; y++) /* 4 of 9 ms up */
        n_red += get_pixel(view, 500, y) == 0xff0000;
    g_assert_cmpint(n_red, ==, 2);
    click(view, x, 40, 1);
    g_assert_cmpint(hl_analysis_get_selected_range(analysis).start_ns, ==, 123440 * MS);
    press(view, HL_KEY_LEFT);
    g_assert_cmpint(hl_analysis_get_selected_range(analysis).start_ns, ==, 123430 * MS);
    press(view, ' ');
    g_assert_null(strstr(hl_view_hit_test(view, x, 40).detail, "draw"));
    g_assert_true(g_str_has_suffix(hl_view_get_saved_state(view), "\tload\n"));
    press(view, HL_KEY_DOWN);
    press(view, 'h');
    g_assert_true(g_str_has_suffix(hl_view_get_focus(view).speech,
                                   "Frame 12345 · 10.0 ms\nload: 9.00 ms · 1 call"));

    /* A search leaves the choice as it was. */
    set_option(view, "match", "DRAW");
    g_assert_nonnull(strstr(hl_view_hit_test(view, x, 40).detail, "draw"));
    set_option(view, "match", "");
    g_assert_null(strstr(hl_view_hit_test(view, x, 40).detail, "draw"));
}

static void test_a_marker_has_its_color(void)
{
    g_autoptr(HlAnalysis) analysis = analyze_spike(2, 0);
    g_autoptr(HlView) view = open_view(analysis, "marker-chart", WIDTH, HEIGHT);
    uint32_t pixel = get_pixel(view, get_x(view, 2 * MS), FIRST_ROW_Y + HEADING_HEIGHT + ROW);
    g_assert_cmphex(pixel >> 16, ==, 0xff); /* a pale red */
    g_assert_cmphex(pixel >> 8 & 0xff, ==, pixel & 0xff);
    g_assert_cmphex(pixel & 0xff, <, 0xc0);
}

static void test_states(void)
{
    HlBuilder *builder = begin_trace(100 * MS);
    HlFrameId frame =
        hl_builder_add_frame(builder, &(HlFrame){sizeof(HlFrame), HL_NONE, .name = "lock"});
    HlStackHandle stack = hl_builder_add_stack(builder, HL_NONE, &frame, 1, HL_ROOT_FIRST);
    static const HlSwitchKind kinds[] = {HL_SWITCH_BLOCK, HL_SWITCH_WAKE, HL_SWITCH_IN};
    static const int64_t times[] = {20 * MS, 60 * MS, 70 * MS};
    for (int i = 0; i < 3; i++)
        hl_builder_add_switch(builder,
                              &(HlSwitch){sizeof(HlSwitch), kinds[i], times[i], 0, 0, stack, 1});
    g_autoptr(HlAnalysis) analysis = analyze_built(builder);
    g_autoptr(HlView) view = open_view(analysis, "timeline", WIDTH, HEIGHT);
    static const struct {
        double at_ms;
        const char *start;
    } places[] = {{10, "Running · 20.0 ms"},
                  {30, "Blocked · 40.0 ms · Woken by worker 8\nReason: Other\nlock"},
                  {65, "Ready · 10.0 ms · Woken by worker 8\n"}};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        const char *detail = hl_view_hit_test(view, get_x(view, places[i].at_ms * MS), 90).detail;
        g_assert_true(g_str_has_prefix(detail, places[i].start));
    }
    keep_time(view, 50 * MS, 80 * MS);
    g_autofree char *csv = print_table(view, HL_FORMAT_CSV);
    g_assert_true(g_str_has_suffix(csv, "main,7,20000000,10000000,10000000,10000000\n"));
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/time/scopes", test_scopes_are_where_they_were);
    g_test_add_func("/time/stack-chart-keys", test_stack_chart_keys);
    g_test_add_func("/time/marker-chart-in-a-crowd", test_marker_chart_in_a_crowd);
    g_test_add_data_func("/time/frames/lasting", NULL, test_frames);
    g_test_add_data_func("/time/frames/instants", "", test_frames);
    g_test_add_func("/time/frames/many", test_slow_frame_among_many);
    g_test_add_func("/time/calls/boxes", test_each_call_is_a_box);
    g_test_add_func("/time/calls/gap", test_two_calls_have_a_gap);
    g_test_add_data_func("/time/budget/lasting", NULL, test_timeline_colors_frames_by_the_budget);
    g_test_add_data_func("/time/budget/instants", "", test_timeline_colors_frames_by_the_budget);
    g_test_add_func("/time/graphs", test_graphs);
    g_test_add_func("/time/marker-color", test_a_marker_has_its_color);
    g_test_add_func("/time/states", test_states);
    return g_test_run();
}
