/* Times the views of the Overview layout on a trace of ten million samples: how long a filter takes
 * to reach them, the longest that the main loop is held meanwhile, and how soon a load that is
 * cancelled stops. Filters are judged by the median, and the other two by the worst case.
 *
 * Usage: large TRACE */
#include "timing.h"

enum {
    SEED = 1,
    RANGES = 21,
    REPEATS = 3,
    CANCELS = 20,
    RANGE_TARGET_MS = 330,
    STEP_TARGET_MS = 500,
    STALL_TARGET_MS = 50,
    CANCEL_TARGET_MS = 200,
};

static const struct {
    const char *id;
    int width;
    int height;
} layout[] = {
    {"timeline", WIDTH, 150},
    {"flame-graph", WIDTH - 343, 400},
    {"functions", WIDTH - 343, 350},
    {"details", 343, 750},
};

typedef struct {
    HlAnalysis *analysis;
    HlView *views[G_N_ELEMENTS(layout)];
    cairo_t *cr;
} Bench;

/* --- The main loop is held from the end of one poll to the start of the next --- */

static GArray *stalls;
static double held_since_ms;

static void end_stall(void)
{
    add_time_since(stalls, held_since_ms);
    held_since_ms = now_ms();
}

static int poll_and_time(GPollFD *fds, guint count, int timeout_ms)
{
    end_stall();
    int result = g_poll(fds, count, timeout_ms);
    held_since_ms = now_ms();
    return result;
}

/* No view starts a job for another, but the analysis starts one for each. */
static void settle_and_draw(const Bench *bench)
{
    for (size_t i = 0; i < G_N_ELEMENTS(layout); i++)
        hl_view_settle(bench->views[i]);
    end_stall();
    for (size_t i = 0; i < G_N_ELEMENTS(layout); i++)
        hl_view_draw(bench->views[i], bench->cr);
    cairo_surface_flush(cairo_get_target(bench->cr));
    g_assert_cmpint(cairo_status(bench->cr), ==, CAIRO_STATUS_SUCCESS);
    end_stall();
}

static void time_step(const Bench *bench, const HlStep *step, GArray *times)
{
    double started_ms = now_ms();
    hl_analysis_add_step(bench->analysis, step);
    settle_and_draw(bench);
    add_time_since(times, started_ms);
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(bench->analysis);
    g_assert_cmpuint(hl_snapshot_get_query(snapshot)->filter->len, ==, 1);
    g_assert_cmpint(hl_snapshot_get_total(snapshot), >, 0);
    hl_analysis_travel(bench->analysis, HL_HISTORY_FILTER, -1);
    settle_and_draw(bench);
}

static bool time_filters(const Bench *bench)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
    for (int i = 0; i < RANGES; i++) {
        HlStep step = pick_time_range(bench->analysis, random);
        time_step(bench, &step, times);
    }
    bool met = judge("New time range", times, RANGE_TARGET_MS);
    for (const HlStep *step = stack_steps; step->size; step++) {
        g_array_set_size(times, 0);
        for (int i = 0; i < REPEATS; i++) {
            HlStep fresh = vary_step(step, i);
            time_step(bench, &fresh, times);
        }
        g_autofree char *name = hl_step_describe(step, NULL);
        met &= judge(name, times, STEP_TARGET_MS);
    }
    return met;
}

static bool time_views(const HlRegistry *registry, HlAnalysis *analysis)
{
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, WIDTH, HEIGHT);
    Bench bench = {analysis, .cr = cairo_create(surface)};
    for (size_t i = 0; i < G_N_ELEMENTS(layout); i++) {
        bench.views[i] = open_wide_view(registry, analysis, layout[i].id);
        hl_view_set_size(bench.views[i], layout[i].width, layout[i].height, 1);
    }
    stalls = g_array_new(FALSE, FALSE, sizeof(double));
    settle_and_draw(&bench);
    g_array_set_size(stalls, 0); /* the first picture loads the fonts */

    g_main_context_set_poll_func(NULL, poll_and_time);
    bool met = time_filters(&bench);
    g_main_context_set_poll_func(NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(layout); i++)
        hl_view_free(bench.views[i]);
    cairo_destroy(bench.cr);
    cairo_surface_destroy(surface);
    met &= judge_worst("Main loop held", stalls, STALL_TARGET_MS);
    g_clear_pointer(&stalls, g_array_unref);
    return met;
}

/* --- Cancel --- */

typedef struct {
    const HlRegistry *registry;
    const char *path;
    GCancellable *cancellable;
} Load;

static void *load(void *data)
{
    const Load *self = data;
    return read_trace(self->registry, self->path, self->cancellable, NULL);
}

static bool time_cancelling(const HlRegistry *registry, const char *path, double load_ms)
{
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
    for (int i = 0; i < CANCELS; i++) {
        g_autoptr(GCancellable) cancellable = g_cancellable_new();
        Load work = {registry, path, cancellable};
        GThread *thread = g_thread_new("load", load, &work);
        g_usleep((gulong)(load_ms * 1000 * (i + 0.5) / CANCELS));
        double started_ms = now_ms();
        g_cancellable_cancel(cancellable);
        g_autoptr(HlSnapshot) whole = g_thread_join(thread);
        if (!whole)
            add_time_since(times, started_ms);
    }
    g_assert_cmpuint(times->len, >, CANCELS / 2);
    return judge_worst("Cancel, until the memory is free", times, CANCEL_TARGET_MS);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        g_printerr("Usage: %s TRACE\n", argv[0]);
        return 2;
    }
    g_autoptr(HlRegistry) registry = hl_registry_new();
    hl_registry_load_all(registry);
    g_autoptr(GError) error = NULL;
    double started_ms = now_ms();
    HlAnalysis *analysis = open_trace(registry, argv[1], &error);
    if (!analysis) {
        g_printerr("%s\n", error->message);
        return 1;
    }
    double load_ms = now_ms() - started_ms;
    bool met = time_views(registry, analysis);
    g_object_unref(analysis);
    return time_cancelling(registry, argv[1], load_ms) && met ? 0 : 1;
}
