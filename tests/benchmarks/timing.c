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

static bool report(const char *name, GArray *times, bool by_worst, int target_ms)
{
    double median = get_median(times);
    double worst = g_array_index(times, double, times->len - 1);
    bool met = (by_worst ? worst : median) <= target_ms;
    g_print("%-36s median %6.1f ms, worst %6.1f ms of %3u; target %3d ms: %s\n", name, median,
            worst, times->len, target_ms, met ? "met" : "MISSED");
    return met;
}

bool judge(const char *name, GArray *times, int target_ms)
{
    return report(name, times, false, target_ms);
}

bool judge_worst(const char *name, GArray *times, int target_ms)
{
    return report(name, times, true, target_ms);
}

const HlStep stack_steps[] = {
    {sizeof(HlStep), HL_STEP_INCLUDE, .pattern = "1"},
    {sizeof(HlStep), HL_STEP_EXCLUDE, .pattern = "77"},
    {sizeof(HlStep), HL_STEP_FOCUS, .pattern = "@!.*1"},
    {sizeof(HlStep), HL_STEP_FOLD, .pattern = "@!.*1"},
    {sizeof(HlStep), HL_STEP_COLLAPSE, .pattern = "77"},
    {sizeof(HlStep), HL_STEP_GROUP, .pattern = "!*1=>ones"},
    {sizeof(HlStep), HL_STEP_COLLAPSE_RECURSION},
    {sizeof(HlStep), HL_STEP_FOLD_UNDER, .number = 1},
    {0},
};

HlStep vary_step(const HlStep *step, int repeat)
{
    HlStep other = *step;
    other.range.end_ns = repeat;
    return other;
}

HlStep pick_time_range(HlAnalysis *analysis, GRand *random)
{
    const HlProfile *profile = hl_snapshot_get_profile(hl_analysis_get_snapshot(analysis));
    double duration_ns = (double)hl_profile_get_duration(profile);
    double share = g_rand_double_range(random, 0.01, 0.99);
    double start = g_rand_double_range(random, 0, 1 - share);
    return (HlStep){
        .size = sizeof(HlStep),
        .kind = HL_STEP_TIME,
        .range = {(int64_t)(start * duration_ns), (int64_t)((start + share) * duration_ns)},
    };
}

HlSnapshot *read_trace(const HlRegistry *registry, const char *path, GCancellable *cancellable,
                       GError **error)
{
    HlProgress progress = {0};
    g_autoptr(HlProfile) profile = hl_load_profile(registry, path, &progress, cancellable, error);
    if (!profile)
        return NULL;
    g_autoptr(HlSymbolizer) symbolizer = hl_symbolizer_new(profile, registry, NULL, true);
    hl_symbolizer_run(symbolizer, cancellable);
    g_autoptr(HlSymbols) symbols = hl_symbolizer_dup_symbols(symbolizer);
    HlQuery query = {.symbols = symbols, .metric = hl_profile_get_default_metric(profile)};
    return hl_snapshot_new(&query, NULL, cancellable, error);
}

HlAnalysis *open_trace(const HlRegistry *registry, const char *path, GError **error)
{
    g_autoptr(HlSnapshot) snapshot = read_trace(registry, path, NULL, error);
    if (!snapshot)
        return NULL;
    g_print("%u samples, %u call paths, views of %dx%d\n", hl_snapshot_get_samples(snapshot)->count,
            hl_snapshot_get_tree(snapshot)->count, WIDTH, HEIGHT);
    return hl_analysis_new(snapshot);
}

HlView *open_wide_view(const HlRegistry *registry, HlAnalysis *analysis, const char *id)
{
    const HlComponent *part = hl_registry_find(registry, HL_COMPONENT_VIEW, id);
    g_assert_nonnull(part);
    HlView *view = hl_view_new(part, analysis, NULL, NULL);
    hl_view_set_theme(view, &(HlTheme){.font_family = "Cantarell", .font_scale = 1});
    hl_view_set_size(view, WIDTH, HEIGHT, 1);
    return view;
}
