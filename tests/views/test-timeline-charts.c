/* The timeline's levels, against the overlap of each seeded sample with each column. */
#include "driver.h"
#include "timeline.h"

enum {
    SEEDS = 60,
    N_THREADS = 7,
    N_SAMPLES = 600,
    LENGTH_NS = 100000,
};

static HlAnalysis *plant(GRand *rand, HlUnit unit)
{
    HlBuilder *builder = hl_builder_new("test", NULL);
    HlMetricId metric = hl_builder_add_metric(builder, "planted", unit, false);
    HlProcessId process = 0;
    for (int i = 0; i < N_THREADS; i++) {
        process = i % 3 ? process : hl_builder_add_process(builder, 1 + i, HL_TIME_MIN);
        hl_builder_add_thread(builder, process, 1 + i, HL_TIME_MIN);
    }
    HlStackHandle stacks[3];
    for (int i = 0; i < 3; i++) {
        HlFrameId frame = hl_builder_add_frame(
            builder, &(HlFrame){.size = sizeof(HlFrame),
                                .module = HL_NONE,
                                .category = i ? HL_CATEGORY_KERNEL : HL_CATEGORY_LIBRARY,
                                .name = (char[]){(char)('a' + i), '\0'}});
        stacks[i] = hl_builder_add_stack(builder, HL_NONE, &frame, 1, HL_ROOT_FIRST);
    }
    hl_builder_include_time(builder, 0);
    hl_builder_include_time(builder, LENGTH_NS - 1);
    int heaviest = 1 << g_rand_int_range(rand, 1, 16);
    for (int i = 0; i < N_SAMPLES; i++) {
        /* Round times fall on the edges of columns. */
        int64_t time_ns = g_rand_int_range(rand, 0, LENGTH_NS);
        HlThreadId thread = (HlThreadId)g_rand_int_range(rand, 0, N_THREADS);
        hl_builder_add_sample(builder, metric, i % 2 ? time_ns : time_ns - time_ns % 1000, thread,
                              0, stacks[i % 3], g_rand_int_range(rand, 1, heaviest));
    }
    return analyze_built(builder);
}

/* What a sample adds to the level of a column. */
static double measure(const Charts *charts, uint32_t row, int column)
{
    const HlSnapshot *snapshot = charts->survey->snapshot;
    const HlSamples *samples = hl_snapshot_get_samples(snapshot);
    int64_t width = (charts->time.end_ns - charts->time.start_ns) / charts->n_columns;
    int64_t left = charts->time.start_ns + column * width;
    int64_t at = samples->time_ns[row];
    if (hl_snapshot_get_unit(snapshot) != HL_UNIT_NANOSECONDS)
        return at >= left && at < left + width ? (double)samples->weight[row] : 0;
    int64_t overlap = MIN(at, left + width) - MAX(at - samples->weight[row], left);
    return (double)MAX(overlap, 0) / (double)width;
}

static void check_column(const Charts *charts, int column)
{
    const Survey *survey = charts->survey;
    const HlSamples *samples = hl_snapshot_get_samples(survey->snapshot);
    double categories[MAX_CATEGORIES] = {0};
    double tracks[2 * N_THREADS][2] = {0};
    for (uint32_t row = 0; row < samples->count; row++) {
        double level = measure(charts, row, column);
        HlFunctionId leaf = hl_snapshot_get_tree(survey->snapshot)->function[samples->node[row]];
        categories[hl_snapshot_get_function(survey->snapshot, leaf)->category] += level;
        for (guint i = 0; level > 0 && i < survey->tracks->len; i++) {
            if (track_holds(&g_array_index(survey->tracks, Track, i),
                            hl_snapshot_get_profile(survey->snapshot), samples->thread[row])) {
                tracks[i][false] += level;
                tracks[i][true] += leaf == survey->function ? level : 0;
            }
        }
    }
    double stacked = 0;
    for (HlCategoryId id = 0; id < MAX_CATEGORIES; id++) {
        stacked += categories[id];
        g_assert_cmpfloat_with_epsilon(charts_get_category(charts, id)[column], stacked, 1e-5);
    }
    for (guint i = charts->first_track; i < charts->first_track + charts->n_tracks; i++) {
        for (int second = 0; second < 2; second++)
            g_assert_cmpfloat_with_epsilon(charts_get_track(charts, i, second)[column],
                                           tracks[i][second], 1e-5);
    }
}

static void test_levels(void)
{
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        g_autoptr(HlAnalysis) analysis =
            plant(rand, seed % 3 ? HL_UNIT_NANOSECONDS : HL_UNIT_COUNT);
        HlSnapshot *snapshot = hl_analysis_get_snapshot(analysis);
        Survey *survey = survey_new(snapshot, hl_snapshot_find_function(snapshot, "b"), HL_NONE);
        int n_columns = g_rand_int_range(rand, 1, 25);
        int64_t width_ns = 250 << g_rand_int_range(rand, 0, 4);
        int64_t start_ns = INT64_C(1000) * g_rand_int_range(rand, 0, 50);
        double top = TRACK_HEIGHT * g_rand_int_range(rand, 0, 4);
        Charts *charts =
            charts_new(survey, (HlTimeRange){start_ns, start_ns + n_columns * width_ns}, n_columns,
                       top, top + TRACK_HEIGHT * g_rand_int_range(rand, 1, 10), false);
        g_assert_cmpuint(charts->n_tracks, >, 0);
        for (int column = 0; column < n_columns; column++)
            check_column(charts, column);
        charts_free(charts);
        survey_unref(survey);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/timeline-charts/levels", test_levels);
    return g_test_run();
}
