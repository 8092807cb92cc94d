/* Times the code views, driven as the window drives them and drawn into an image surface.
 *
 * Usage: code RECORDING */
#include "../views/planted.h"
#include "timing.h"

enum {
    SOURCE,
    ASSEMBLY,
    FLOW_GRAPH,
    N_VIEWS,
};

enum {
    FUNCTIONS = 31,
    FILTERS = 9,
    HUGE_BLOCKS = 10000, /* of 5 instructions */
    HOT_BLOCKS = 2000,
    FRAMES = 200,
    OPEN_TARGET_MS = 100,
    FILTER_TARGET_MS = 300,
    LAYOUT_TARGET_MS = 1000,
    FRAME_TARGET_MS = 16,
};

static const char *const view_ids[N_VIEWS] = {"source", "assembly", "flow-graph"};
static const char *recording;
static cairo_t *cr;

static void report(const char *name, GArray *times, int target_ms)
{
    if (!judge(name, times, target_ms))
        g_test_fail();
    g_array_set_size(times, 0);
}

static HlView *open_pane(HlAnalysis *analysis, const char *id)
{
    HlView *view = open_wide_view(test_registry(), analysis, id);
    hl_view_set_size(view, WIDTH / 2.0, HEIGHT, 1);
    return view;
}

static void show(HlView *view)
{
    hl_view_settle(view);
    hl_view_draw(view, cr);
    cairo_surface_flush(cairo_get_target(cr));
}

/* Functions of random samples, none of which has been open before. */
static void time_opening(HlAnalysis *analysis, GRand *random)
{
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GHashTable) opened = g_hash_table_new(NULL, NULL);
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(analysis);
    const HlSamples *samples = hl_snapshot_get_samples(snapshot);
    HlView *views[N_VIEWS];
    for (int i = 0; i < N_VIEWS; i++)
        show(views[i] = open_pane(analysis, view_ids[i]));
    for (int tries = 0; times->len < FUNCTIONS; tries++) {
        g_assert_cmpint(tries, <, 100 * FUNCTIONS);
        HlNodeId node = samples->node[g_rand_int_range(random, 0, (int)samples->count)];
        HlFunctionId function = hl_snapshot_get_tree(snapshot)->function[node];
        if (!g_hash_table_add(opened, GUINT_TO_POINTER(function)))
            continue;
        double started_ms = now_ms();
        hl_analysis_select_function(analysis, function);
        bool has_code = true;
        for (int i = 0; i < N_VIEWS; i++) {
            show(views[i]);
            has_code &= hl_view_get_focus(views[i]).detail != NULL;
        }
        if (has_code)
            add_time_since(times, started_ms);
    }
    report("A new function, in three views", times, OPEN_TARGET_MS);
    for (int i = 0; i < N_VIEWS; i++)
        hl_view_free(views[i]);
}

static void time_loops(HlAnalysis *analysis, GRand *random)
{
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
    int64_t duration_ns =
        hl_profile_get_duration(hl_snapshot_get_profile(hl_analysis_get_snapshot(analysis)));
    double started_ms = now_ms();
    g_autoptr(HlView) view = open_pane(analysis, "loops");
    show(view);
    g_print("The first list of loops, on a worker: %.0f ms\n", now_ms() - started_ms);
    for (int i = 0; i < FILTERS; i++) {
        int64_t start_ns = duration_ns * g_rand_int_range(random, 1, 50) / 100;
        started_ms = now_ms();
        hl_analysis_add_step(analysis, &(HlStep){sizeof(HlStep), HL_STEP_TIME,
                                                 .range = {start_ns, start_ns + duration_ns / 2}});
        show(view);
        add_time_since(times, started_ms);
        g_assert_cmpint(hl_view_hit_test(view, 50, 35).subject.kind, ==, HL_SUBJECT_FUNCTION);
        hl_analysis_travel(analysis, HL_HISTORY_FILTER, -1);
        hl_view_settle(view);
    }
    report("Loops under a new filter", times, FILTER_TARGET_MS);
}

static void measure_recording(void)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(HlAnalysis) analysis = open_trace(test_registry(), recording, &error);
    g_assert_no_error(error);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    time_opening(analysis, random);
    time_loops(analysis, random);
}

static void time_scrolling(HlView *view, const char *name)
{
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
    for (int i = 0; i < FRAMES; i++) {
        double started_ms = now_ms();
        hl_view_set_scroll(view, hl_view_get_scroll(view).content_height * i / FRAMES);
        show(view);
        add_time_since(times, started_ms);
    }
    report(name, times, FRAME_TARGET_MS);
}

static void measure_huge(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) plants = g_array_new(TRUE, TRUE, sizeof(Plant));
    append_random_function(text, "huge", HUGE_BLOCKS, 0, random);
    for (int i = 0; i < HOT_BLOCKS; i++) {
        g_autofree char *label =
            g_strdup_printf("huge_%d", g_rand_int_range(random, 0, HUGE_BLOCKS));
        g_array_append_vals(plants, &(Plant){g_intern_string(label), HOT_BLOCKS / (i + 1)}, 1);
    }
    g_autoptr(HlAnalysis) analysis = analyze_planted(text->str, (const void *)plants->data);
    if (!analysis)
        return;
    select_named(analysis, "huge");
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
    double started_ms = now_ms();
    g_autoptr(HlView) assembly = open_pane(analysis, view_ids[ASSEMBLY]);
    g_autoptr(HlView) graph = open_pane(analysis, view_ids[FLOW_GRAPH]);
    g_autoptr(GArray) callbacks = g_array_new(FALSE, FALSE, sizeof(double));
    while (hl_view_is_busy(assembly) || hl_view_is_busy(graph)) {
        double called_ms = now_ms();
        if (g_main_context_iteration(NULL, FALSE))
            add_time_since(callbacks, called_ms);
        else
            g_usleep(1000);
    }
    add_time_since(times, started_ms);
    g_assert_nonnull(hl_view_get_focus(graph).detail);
    report("50,000 instructions, on workers", times, LAYOUT_TARGET_MS);
    report("  taking in their results", callbacks, FRAME_TARGET_MS);
    for (int i = 0; i < FRAMES; i++) {
        started_ms = now_ms();
        hl_view_activate(graph, "cooler");
        add_time_since(times, started_ms);
    }
    report("  a new spot, to both views", times, FRAME_TARGET_MS);
    time_scrolling(assembly, "  scrolling the assembly by pages");
    time_scrolling(graph, "  scrolling the graph");
    hl_view_activate(graph, "zoom-to-selection");
    time_scrolling(graph, "  and zoomed in");
    hl_view_activate(graph, "zoom-fit");
    time_scrolling(graph, "  and all of it");
}

int main(int argc, char **argv)
{
    binaries_init(&argc, &argv);
    if (argc != 2) {
        g_printerr("Usage: %s RECORDING\n", argv[0]);
        return 2;
    }
    recording = argv[1];
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, WIDTH, HEIGHT);
    cr = cairo_create(surface);
    g_test_add_func("/code/recording", measure_recording);
    g_test_add_func("/code/huge", measure_huge);
    int status = g_test_run();
    cairo_destroy(cr);
    cairo_surface_destroy(surface);
    return status;
}
