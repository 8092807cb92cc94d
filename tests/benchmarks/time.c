/* Times the time views on 5 million nested scopes of 10,000 threads, with context switches and a
 * counter. A frame is a change of zoom or place and the drawing after it. */
#include "timing.h"

#include <hotloupe/builder.h>

enum {
    N_THREADS = 10000,
    N_SCOPES = 5000000,
    DEPTH = 5,
    N_BUSY_THREADS = 8, /* which have half of the scopes */
    N_FRAMES = 100000,
    N_ZOOMS = 60,
    FRAME_TARGET_MS = 16,
};

#define LENGTH_NS INT64_C(100000000000)

static void add_thread(HlBuilder *builder, GRand *rand, HlThreadId thread, int64_t n_scopes)
{
    static const char *const names[] = {"update", "physics", "draw", "audio", "stream", "script"};
    int64_t pitch = LENGTH_NS / (n_scopes / DEPTH);
    for (int64_t at = 0; at + pitch <= LENGTH_NS; at += pitch) {
        HlTimeRange time = {at, at + (int64_t)((double)pitch * g_rand_double_range(rand, 0.5, 1))};
        hl_builder_add_switch(builder, &(HlSwitch){sizeof(HlSwitch), HL_SWITCH_IN, time.start_ns,
                                                   thread, HL_CPU_UNKNOWN, HL_NONE});
        hl_builder_add_switch(builder, &(HlSwitch){sizeof(HlSwitch), HL_SWITCH_BLOCK, time.end_ns,
                                                   thread, HL_CPU_UNKNOWN, HL_NONE});
        for (int depth = 0; depth < DEPTH; depth++) {
            int name = g_rand_int_range(rand, 0, G_N_ELEMENTS(names));
            hl_builder_add_scope(builder, &(HlMarker){sizeof(HlMarker), names[name], time, thread,
                                                      HL_CATEGORY_APPLICATION + name % 3});
            time.start_ns += (time.end_ns - time.start_ns) / 8;
            time.end_ns -= (time.end_ns - time.start_ns) / 8;
        }
    }
}

static HlAnalysis *analyze(void)
{
    g_autoptr(HlBuilder) builder = hl_builder_new("benchmark", NULL);
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    HlProcessId process = hl_builder_add_process(builder, 1, HL_TIME_MIN);
    for (int i = 0; i < N_THREADS; i++)
        add_thread(builder, rand, hl_builder_add_thread(builder, process, i, HL_TIME_MIN),
                   N_SCOPES / 2 / (i < N_BUSY_THREADS ? N_BUSY_THREADS : N_THREADS));
    HlCounterId counter = hl_builder_add_counter(builder, process, "level", HL_UNIT_COUNT);
    for (int64_t i = 0; i < N_FRAMES; i++) {
        int64_t at = i * (LENGTH_NS / N_FRAMES);
        hl_builder_add_marker(builder, &(HlMarker){sizeof(HlMarker), "Frame", {at, at}});
        hl_builder_add_counter_value(builder, counter, at, g_rand_int_range(rand, 0, 100));
    }
    g_autoptr(HlProfile) profile = hl_builder_finish(builder, NULL);
    g_autoptr(HlRegistry) no_readers = hl_registry_new();
    g_autoptr(HlSymbolizer) symbolizer = hl_symbolizer_new(profile, no_readers, NULL, false);
    g_autoptr(HlSymbols) symbols = hl_symbolizer_dup_symbols(symbolizer);
    g_autoptr(HlSnapshot) snapshot = hl_snapshot_new(&(HlQuery){symbols}, NULL, NULL, NULL);
    g_print("%u markers, %u threads, views of %dx%d\n", hl_profile_count_markers(profile),
            hl_profile_count_threads(profile), WIDTH, HEIGHT);
    return hl_analysis_new(snapshot);
}

/* The slowest zoom counts, each by the median of three frames. */
static bool measure(HlView *view, cairo_t *cr)
{
    HlAnalysis *analysis = hl_view_get_analysis(view);
    g_autoptr(GArray) slowest = NULL;
    double slowest_ms = 0;
    double length_ns = (double)LENGTH_NS;
    for (int zoom = 0; zoom < N_ZOOMS; zoom++) {
        g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
        for (int64_t i = 0; i < 3; i++) {
            int64_t start_ns = (LENGTH_NS - (int64_t)length_ns) / (i + 2);
            double started_ms = now_ms();
            hl_analysis_set_visible_time(
                analysis, (HlTimeRange){start_ns, start_ns + (int64_t)length_ns - i});
            double moving_ms = now_ms() - started_ms;
            hl_view_settle(view);
            started_ms = now_ms() - moving_ms;
            hl_view_draw(view, cr);
            add_time_since(times, started_ms);
        }
        if (get_median(times) > slowest_ms) {
            slowest_ms = get_median(times);
            g_clear_pointer(&slowest, g_array_unref);
            slowest = g_steal_pointer(&times);
        }
        length_ns *= 0.72;
    }
    g_autofree char *name =
        g_strdup_printf("%s, at its slowest zoom", hl_view_get_component(view)->id);
    return judge(name, slowest, FRAME_TARGET_MS);
}

int main(void)
{
    static const char *const ids[] = {"timeline", "stack-chart", "marker-chart", "frames",
                                      "graphs"};
    g_autoptr(HlRegistry) registry = hl_registry_new();
    hl_registry_load_all(registry);
    g_autoptr(HlAnalysis) analysis = analyze();
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, WIDTH, HEIGHT);
    cairo_t *cr = cairo_create(surface);
    bool is_met = true;
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++) {
        double started_ms = now_ms();
        g_autoptr(HlView) view = open_wide_view(registry, analysis, ids[i]);
        hl_view_settle(view);
        g_print("%s is ready after %.0f ms on a worker\n", ids[i], now_ms() - started_ms);
        is_met &= measure(view, cr);
    }
    cairo_destroy(cr);
    cairo_surface_destroy(surface);
    return !is_met;
}
