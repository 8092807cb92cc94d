/* See timing.h. */
#include "timing.h"

double now_ms(void)
{
    return (double)g_get_monotonic_time() / 1000;
}

void add_time_since(GArray *times, double started_ms)
{
    double elapsed_ms = now_ms() - started_ms;
    g_array_append_val(times, elapsed_ms);
}

static int compare_times(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

double get_median(GArray *times)
{
    g_array_sort(times, compare_times);
    return g_array_index(times, double, times->len / 2);
}

bool judge(const char *name, GArray *times, int target_ms)
{
    double median = get_median(times);
    double worst = g_array_index(times, double, times->len - 1);
    bool met = median <= target_ms;
    g_print("%-36s median %6.1f ms, worst %6.1f ms of %3u; target %3d ms: %s\n", name, median,
            worst, times->len, target_ms, met ? "met" : "MISSED");
    return met;
}

HlAnalysis *open_trace(const HlRegistry *registry, const char *path, GError **error)
{
    HlProgress progress = {0};
    g_autoptr(HlProfile) profile = hl_load_profile(registry, path, &progress, NULL, error);
    if (!profile)
        return NULL;
    g_autoptr(HlSymbolizer) symbolizer = hl_symbolizer_new(profile, registry, NULL, true);
    hl_symbolizer_run(symbolizer, NULL);
    g_autoptr(HlSymbols) symbols = hl_symbolizer_dup_symbols(symbolizer);
    HlQuery query = {.symbols = symbols, .metric = hl_profile_get_default_metric(profile)};
    g_autoptr(HlSnapshot) snapshot = hl_snapshot_new(&query, NULL, NULL, error);
    if (!snapshot)
        return NULL;
    g_print("%u samples, %u call paths, views of %dx%d\n", hl_snapshot_get_samples(snapshot)->count,
            hl_snapshot_get_tree(snapshot)->count, WIDTH, HEIGHT);
    return hl_analysis_new(snapshot);
}

HlView *open_view(const HlRegistry *registry, HlAnalysis *analysis, const char *id)
{
    const HlPart *part = hl_registry_find(registry, HL_PART_VIEW, id);
    g_assert_nonnull(part);
    HlView *view = hl_view_new(part, analysis, NULL, NULL);
    hl_view_set_theme(view, &(HlTheme){.font_family = "Cantarell", .font_scale = 1});
    hl_view_set_size(view, WIDTH, HEIGHT, 1);
    return view;
}
