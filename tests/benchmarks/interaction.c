/* Times what a user waits for once a trace is open, with the views driven as the window drives them
 * and drawn into an image surface. A target is held against the median: the worst case is shown
 * too, but on a shared machine it measures the neighbours.
 *
 * Usage: interaction RECORDING */
#include "timing.h"

#include <glib/gstdio.h>

enum {
    SEED = 1,
    RANGES = 30,
    DRAWS = 60,
    ZOOM_SWEEPS = 5,
    ZOOM_STEPS = 20, /* of the wheel, in and then out again */
    RANGE_TARGET_MS = 100,
    DRAW_TARGET_MS = 8,
    SELECTIONS = 21,
    DETAILS_WIDTH = 343,
    DETAILS_TARGET_MS = 50,
    GROUPING_TARGET_MS = 250,
    OPENING_TARGET_MS = 50,
    STEP_TARGET_MS = 250,
    REPLY_TARGET_MS = 50,
    FRAME_TARGET_MS = 16,
    REPEATS = 7,
    MANY_ROWS = 1000000,
};

typedef struct {
    HlAnalysis *analysis;
    HlView *flame_graph;
    HlView *functions;
    cairo_t *cr;
    GRand *random;
} Bench;

/* Either view's job can end while the other is waited for, but neither starts one for the other. */
static void settle(const Bench *bench)
{
    hl_view_settle(bench->flame_graph);
    hl_view_settle(bench->functions);
}

static void draw(const Bench *bench, HlView *view)
{
    hl_view_draw(view, bench->cr);
    cairo_surface_flush(cairo_get_target(bench->cr));
    g_assert_cmpint(cairo_status(bench->cr), ==, CAIRO_STATUS_SUCCESS);
}

/* An empty picture would be quick to draw. */
static void assert_shows(HlView *view, HlSubjectKind kind)
{
    const double y_in_first_rows = 35;
    g_assert_cmpint(hl_view_hit_test(view, WIDTH / 10.0, y_in_first_rows).subject.kind, ==, kind);
}

static bool time_ranges(const Bench *bench)
{
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
    int64_t whole_total = hl_snapshot_get_total(hl_analysis_get_snapshot(bench->analysis));
    for (int i = 0; i < RANGES; i++) {
        HlStep step = pick_time_range(bench->analysis, bench->random);
        double started_ms = now_ms();
        hl_analysis_add_step(bench->analysis, &step);
        settle(bench);
        draw(bench, bench->flame_graph);
        draw(bench, bench->functions);
        add_time_since(times, started_ms);

        int64_t total = hl_snapshot_get_total(hl_analysis_get_snapshot(bench->analysis));
        g_assert_true(total > 0 && total < whole_total);
        assert_shows(bench->flame_graph, HL_SUBJECT_NODE);
        assert_shows(bench->functions, HL_SUBJECT_FUNCTION);
        hl_analysis_travel(bench->analysis, HL_HISTORY_FILTER, -1);
        settle(bench);
    }
    return judge("New time range, to both views drawn", times, RANGE_TARGET_MS);
}

static void time_one_draw(const Bench *bench, GArray *times)
{
    double started_ms = now_ms();
    draw(bench, bench->flame_graph);
    add_time_since(times, started_ms);
    assert_shows(bench->flame_graph, HL_SUBJECT_NODE);
}

static bool time_still_draws(const Bench *bench)
{
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
    for (int i = 0; i < DRAWS; i++)
        time_one_draw(bench, times);
    return judge("Flame graph draw", times, DRAW_TARGET_MS);
}

/* Each step of the wheel is drawn twice: at once from the old layout, and then from its own. */
static bool time_zooming_draws(const Bench *bench)
{
    g_autoptr(GArray) at_once = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) laid_out = g_array_new(FALSE, FALSE, sizeof(double));
    for (int sweep = 0; sweep < ZOOM_SWEEPS; sweep++) {
        HlEvent wheel = {
            .size = sizeof wheel,
            .type = HL_EVENT_SCROLL,
            .modifiers = HL_MODIFIER_CONTROL,
            .x = g_rand_double_range(bench->random, 0, WIDTH),
        };
        for (int step = 0; step < 2 * ZOOM_STEPS; step++) {
            wheel.dy = step < ZOOM_STEPS ? -1 : 1;
            hl_view_send(bench->flame_graph, &wheel);
            g_assert_true(step > 0 || hl_view_is_busy(bench->flame_graph));
            time_one_draw(bench, at_once);
            settle(bench);
            time_one_draw(bench, laid_out);
        }
    }
    bool met = judge("  zooming, before the new layout", at_once, DRAW_TARGET_MS);
    return judge("  zooming, with the new layout", laid_out, DRAW_TARGET_MS) && met;
}

static void time_until_drawn(const Bench *bench, HlView *view, double started_ms, GArray *times)
{
    hl_view_settle(view);
    draw(bench, view);
    add_time_since(times, started_ms);
}

static bool time_steps(const Bench *bench)
{
    bool met = true;
    for (const HlStep *step = stack_steps; step->size; step++) {
        g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
        for (int repeat = 0; repeat < REPEATS; repeat++) {
            HlStep fresh = vary_step(step, repeat);
            double started_ms = now_ms();
            hl_analysis_add_step(bench->analysis, &fresh);
            settle(bench);
            draw(bench, bench->flame_graph);
            time_until_drawn(bench, bench->functions, started_ms, times);
            assert_shows(bench->functions, HL_SUBJECT_FUNCTION);
            hl_analysis_travel(bench->analysis, HL_HISTORY_FILTER, -1);
            settle(bench);
        }
        g_autofree char *name = hl_step_describe(step, NULL);
        met &= judge(name, times, STEP_TARGET_MS);
    }
    return met;
}

static bool time_inverting(const Bench *bench, HlView *view, const char *name)
{
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        double started_ms = now_ms();
        g_assert_true(hl_view_set_option(view, "invert", "true", NULL));
        time_until_drawn(bench, view, started_ms, times);
        assert_shows(view, HL_SUBJECT_FUNCTION);
        hl_view_set_option(view, "invert", "false", NULL);
        hl_view_settle(view);
    }
    return judge(name, times, REPLY_TARGET_MS);
}

/* Walks down the inverted tree's hottest path, whose rows stand for the most call paths. */
static bool time_tree_keys(const Bench *bench, HlView *tree)
{
    g_autoptr(GArray) selecting = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) expanding = g_array_new(FALSE, FALSE, sizeof(double));
    hl_view_set_option(tree, "invert", "true", NULL);
    hl_view_settle(tree);
    for (int i = 0; i < 2 * REPEATS; i++) {
        double started_ms = now_ms();
        g_assert_true(hl_view_send(tree, &(HlEvent){sizeof(HlEvent), HL_EVENT_KEY,
                                                    .key = i % 2 ? HL_KEY_RIGHT : HL_KEY_DOWN}));
        settle(bench);
        draw(bench, bench->flame_graph);
        draw(bench, bench->functions);
        time_until_drawn(bench, tree, started_ms, i % 2 ? expanding : selecting);
    }
    bool met = judge("New selection, to three views drawn", selecting, REPLY_TARGET_MS);
    return judge("Expanding a row", expanding, REPLY_TARGET_MS) && met;
}

static bool time_scrolling(const Bench *bench, const HlRegistry *registry)
{
    g_autoptr(GString) folded = g_string_new(NULL);
    for (int i = 0; i < MANY_ROWS; i++)
        g_string_append_printf(folded, "Space::function_%d %d\n", i, i % 997 + 1);
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp("XXXXXX.folded", &path, NULL), NULL);
    g_assert_true(g_file_set_contents(path, folded->str, (gssize)folded->len, NULL));
    g_autoptr(HlAnalysis) analysis = open_trace(registry, path, NULL);
    g_unlink(path);
    g_autoptr(HlView) table = open_wide_view(registry, analysis, "functions");
    hl_view_settle(table);
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
    for (int i = 0; i < DRAWS; i++) {
        double started_ms = now_ms();
        hl_view_set_scroll(table, hl_view_get_scroll(table).content_height * i / DRAWS);
        time_until_drawn(bench, table, started_ms, times);
        assert_shows(table, HL_SUBJECT_FUNCTION);
    }
    return judge("A million rows, a new page each frame", times, FRAME_TARGET_MS);
}

/* The functions of random samples and their callers, so mostly heavy ones. */
static bool time_details(const Bench *bench, HlView *view)
{
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
    const HlSamples *samples = hl_snapshot_get_samples(hl_view_get_snapshot(view));
    const HlTree *tree = hl_snapshot_get_tree(hl_view_get_snapshot(view));
    hl_view_set_size(view, DETAILS_WIDTH, HEIGHT, 1);
    hl_view_settle(view);
    HlNodeId node = HL_ROOT;
    for (int i = 0; i < SELECTIONS; i++, node = tree->parent[node]) {
        if (node == HL_ROOT)
            node = samples->node[g_rand_int_range(bench->random, 0, (int)samples->count)];
        hl_analysis_select_function(bench->analysis, HL_NONE);
        hl_view_settle(view);
        double started_ms = now_ms();
        hl_analysis_select_function(bench->analysis, tree->function[node]);
        time_until_drawn(bench, view, started_ms, times);
        g_assert_cmpuint(hl_view_hit_test(view, 100, 20).subject.id, ==, tree->function[node]);
    }
    hl_analysis_select_function(bench->analysis, HL_NONE);
    return judge("Details of a new selection", times, DETAILS_TARGET_MS);
}

/* Another search makes a snapshot that has not listed its lines yet. */
static bool time_own_lines(const Bench *bench, const HlRegistry *registry)
{
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
    for (int i = 0; i < REPEATS; i++) {
        g_autoptr(GRegex) search = hl_search_new("nothing", false, NULL);
        hl_analysis_set_search(bench->analysis, search);
        settle(bench);
        double started_ms = now_ms();
        g_autoptr(HlView) lines = open_wide_view(registry, bench->analysis, "lines");
        g_autoptr(HlView) summary = open_wide_view(registry, bench->analysis, "summary");
        hl_view_settle(lines);
        draw(bench, lines);
        time_until_drawn(bench, summary, started_ms, times);
        assert_shows(lines, HL_SUBJECT_FUNCTION);
    }
    hl_analysis_set_search(bench->analysis, NULL);
    return judge("Lines and Summary of all samples", times, RANGE_TARGET_MS);
}

static void press(HlView *view, uint32_t key)
{
    hl_view_send(view, &(HlEvent){sizeof(HlEvent), HL_EVENT_KEY, .key = key});
}

/* Groups, opens the heaviest row, and then draws the grouping as a flame graph. */
static bool time_pivot(const Bench *bench, HlView *view, const char *keys)
{
    g_autoptr(GArray) grouping = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) opening = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) flames = g_array_new(FALSE, FALSE, sizeof(double));
    for (int i = 0; i < REPEATS; i++) {
        hl_view_settle(view);
        double started_ms = now_ms();
        g_assert_true(hl_view_set_option(view, "by", keys, NULL));
        time_until_drawn(bench, view, started_ms, grouping);

        press(view, HL_KEY_HOME);
        press(view, HL_KEY_LEFT);
        hl_view_settle(view);
        double closed_height = hl_view_get_scroll(view).content_height;
        started_ms = now_ms();
        press(view, HL_KEY_RIGHT);
        time_until_drawn(bench, view, started_ms, opening);
        g_assert_cmpfloat(hl_view_get_scroll(view).content_height, >, closed_height);

        started_ms = now_ms();
        g_assert_true(hl_view_set_option(view, "flames", "true", NULL));
        time_until_drawn(bench, view, started_ms, flames);
        g_assert_true(hl_view_set_option(view, "flames", "false", NULL));
        hl_view_settle(view);
        press(view, '0');
    }
    g_autofree char *name = g_strconcat("Pivot by ", keys, NULL);
    bool met = judge(name, grouping, GROUPING_TARGET_MS);
    met &= judge("  opening its heaviest row", opening, OPENING_TARGET_MS);
    return judge("  as a flame graph", flames, GROUPING_TARGET_MS) && met;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        g_printerr("Usage: %s RECORDING\n", argv[0]);
        return 2;
    }
    g_autoptr(HlRegistry) registry = hl_registry_new();
    hl_registry_load_all(registry);
    g_autoptr(GError) error = NULL;
    g_autoptr(HlAnalysis) analysis = open_trace(registry, argv[1], &error);
    if (!analysis) {
        g_printerr("%s\n", error->message);
        return 1;
    }

    g_autoptr(HlView) flame_graph = open_wide_view(registry, analysis, "flame-graph");
    g_autoptr(HlView) functions = open_wide_view(registry, analysis, "functions");
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, WIDTH, HEIGHT);
    Bench bench = {analysis, flame_graph, functions, cairo_create(surface), random};

    /* The first picture loads the fonts, and is part of opening the trace. */
    settle(&bench);
    draw(&bench, flame_graph);
    draw(&bench, functions);

    bool met = time_ranges(&bench);
    met &= time_own_lines(&bench, registry);
    met &= time_still_draws(&bench);
    met &= time_zooming_draws(&bench);

    met &= time_steps(&bench);
    met &= time_inverting(&bench, flame_graph, "Inverting the flame graph");
    g_autoptr(HlView) tree = open_wide_view(registry, analysis, "call-tree");
    hl_view_settle(tree);
    met &= time_inverting(&bench, tree, "Inverting the call tree");
    met &= time_tree_keys(&bench, tree);
    met &= time_scrolling(&bench, registry);

    hl_view_set_paused(flame_graph, true);
    hl_view_set_paused(tree, true);
    hl_view_set_paused(functions, true);
    g_autoptr(HlView) details = open_wide_view(registry, analysis, "details");
    met &= time_details(&bench, details);
    hl_view_set_paused(details, true);
    g_autoptr(HlView) pivot = open_wide_view(registry, analysis, "pivot");
    met &= time_pivot(&bench, pivot, "process,stack");
    met &= time_pivot(&bench, pivot, "module,function,thread");
    met &= time_pivot(&bench, pivot, "stack,thread");
    cairo_destroy(bench.cr);
    cairo_surface_destroy(surface);
    return met ? 0 : 1;
}
