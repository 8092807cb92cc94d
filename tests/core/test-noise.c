/* Draws runs from one distribution, and counts how often a comparison cries wolf. */
#include "support.h"

#include <hotloupe-host/query.h>
#include <math.h>

enum {
    N_FUNCTIONS = 12,
    N_TRIALS = 200,
};

typedef struct {
    int n_before;
    int n_after;
    HlScale scale;
    double before_length; /* as a part of the other side's */
    bool has_uneven_weights;
    double drift;     /* by how much a whole run varies */
    double own_drift; /* and the first function on top of that */
    double slowdown;  /* of the first function, after */
} Setting;

static double draw_normal(GRand *rand)
{
    return sqrt(-2 * log(1 - g_rand_double(rand))) * cos(2 * G_PI * g_rand_double(rand));
}

/* The samples of function f arrive at random, 300 / (f + 1) of them in a unit of time. */
static HlSymbols *draw_run(GRand *rand, const Setting *setting, bool is_before)
{
    g_autoptr(HlBuilder) builder = hl_builder_new("test", NULL);
    HlThreadId thread = hl_builder_add_thread(builder, hl_builder_add_process(builder, 1, 0), 1, 0);
    HlMetricId metric = hl_builder_add_metric(builder, "cpu", HL_UNIT_NANOSECONDS, true);
    double length = is_before ? setting->before_length : 1;
    double speed = exp(setting->drift * draw_normal(rand));
    hl_builder_include_time(builder, 0);
    hl_builder_include_time(builder, (int64_t)(length * 1e9));
    for (int function = 0; function < N_FUNCTIONS; function++) {
        HlFrameId frame =
            hl_builder_add_frame(builder, &(HlFrame){sizeof(HlFrame), HL_NONE,
                                                     .name = (char[]){(char)('a' + function), 0}});
        HlStackHandle stack = hl_builder_add_stack(builder, HL_NONE, &frame, 1, HL_ROOT_FIRST);
        double rate = speed * 300 / (function + 1);
        if (function == 0)
            rate *=
                exp(setting->own_drift * draw_normal(rand)) * (1 + setting->slowdown * !is_before);
        for (double time = 0; (time -= log(1 - g_rand_double(rand)) / rate) < length;) {
            double weight = setting->has_uneven_weights ? exp(draw_normal(rand) + function % 3) : 1;
            hl_builder_add_sample(builder, metric, (int64_t)(time * 1e9), thread, 0, stack,
                                  (int64_t)(1000 * weight));
        }
    }
    g_autoptr(HlProfile) profile = hl_builder_finish(builder, NULL);
    return test_symbolize(profile, false);
}

static bool is_anything_flagged(GRand *rand, const Setting *setting)
{
    g_autoptr(GPtrArray) before = hl_runs_new();
    g_autoptr(GPtrArray) after = hl_runs_new();
    g_autoptr(HlSymbols) first = draw_run(rand, setting, false);
    for (int i = 1; i < setting->n_after + setting->n_before; i++)
        g_ptr_array_add(i < setting->n_after ? after : before,
                        draw_run(rand, setting, i >= setting->n_after));
    g_autoptr(HlComparison) comparison = hl_comparison_new(
        &(HlComparison){HL_BASELINE_FILES, setting->scale, .before = before, .after = after});
    g_autoptr(HlSnapshot) snapshot =
        hl_snapshot_new(&(HlQuery){first, .comparison = comparison}, NULL, NULL, NULL);
    bool is_flagged = hl_compare_node(snapshot, HL_ROOT, false).is_significant;
    for (HlFunctionId id = 0; id < N_FUNCTIONS; id++)
        is_flagged |= hl_compare_function(snapshot, id, true).is_significant;
    return is_flagged;
}

static int count_flagged(const Setting *setting, int n_trials)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    int count = 0;
    for (int i = 0; i < n_trials; i++)
        count += is_anything_flagged(rand, setting);
    g_test_message("%d of %d comparisons flag something", count, n_trials);
    return count;
}

/* The manual promises 1%. The count may be two standard deviations over that. With -m thorough
 * there are twenty times as many trials. */
static void test_false_alarms(const void *data)
{
    const Setting *setting = data;
    int n_trials = g_test_thorough() ? 20 * N_TRIALS : N_TRIALS;
    double expected = n_trials * 0.01;
    g_assert_cmpint(count_flagged(setting, n_trials), <=, (int)(expected + 2 * sqrt(expected)));
}

static void test_real_change(const void *setting)
{
    g_assert_cmpint(count_flagged(setting, 40), >=, 38);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *path;
        Setting setting;
    } cases[] = {
        {"/noise/pair", {1, 1, HL_SCALE_ABSOLUTE, 1}},
        {"/noise/uneven-weights", {1, 1, HL_SCALE_ABSOLUTE, 1, true}},
        {"/noise/shares", {1, 1, HL_SCALE_SHARE, 0.3, .drift = 0.5}},
        {"/noise/short-baseline", {1, 1, HL_SCALE_RATE, 0.03}},
        {"/noise/noisy-machine", {3, 3, HL_SCALE_ABSOLUTE, 1, .drift = 0.2}},

        {"/noise/noisy-function", {3, 3, HL_SCALE_ABSOLUTE, 1, .own_drift = 0.15}},
        {"/noise/three-runs", {2, 1, HL_SCALE_ABSOLUTE, 1, .drift = 0.2}},
        {"/noise/three-runs-little-drift", {2, 1, HL_SCALE_ABSOLUTE, 1, .drift = 0.07}},
        {"/noise/three-runs-noisy-function", {2, 1, HL_SCALE_ABSOLUTE, 1, .own_drift = 0.1}},
        {"/noise/four-runs", {2, 2, HL_SCALE_ABSOLUTE, 1, .drift = 0.2}},
        {"/noise/five-runs", {4, 1, HL_SCALE_ABSOLUTE, 1, .drift = 0.2}},
        {"/change/three-runs", {2, 1, HL_SCALE_ABSOLUTE, 1, .slowdown = 1.5}},
        {"/noise/five-and-one", {5, 1, HL_SCALE_ABSOLUTE, 1, .drift = 0.2}},
        {"/change/pair", {1, 1, HL_SCALE_ABSOLUTE, 1, .slowdown = 0.5}},
        {"/change/runs", {5, 5, HL_SCALE_ABSOLUTE, 1, .drift = 0.02, .slowdown = 0.5}},
    };
    test_init(&argc, &argv);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_test_add_data_func(cases[i].path, &cases[i].setting,
                             cases[i].setting.slowdown > 0 ? test_real_change : test_false_alarms);
    return g_test_run();
}
