/* Sums up each counter over the filter's time. */
#include "counter-cells.h"
#include "counters.h"

#include <glib/gi18n-lib.h>
#include <math.h>

enum {
    BLOCK_VALUES = 256,
};

static const Extremes no_extremes = {INT64_MAX, INT64_MIN};

static Extremes join(Extremes a, Extremes b)
{
    return (Extremes){MIN(a.low, b.low), MAX(a.high, b.high)};
}

Run series_find_run(const Series *series, HlTimeRange range)
{
    const HlCounter *counter = series->counter;
    uint32_t first = hl_times_bisect(counter->time_ns, counter->count, range.start_ns);
    if (first > 0 && (first == counter->count || counter->time_ns[first] > range.start_ns))
        first--;
    return (Run){first, hl_times_bisect(counter->time_ns, counter->count, range.end_ns)};
}

Extremes series_find_extremes(const Series *series, Run run)
{
    const int64_t *values = series->counter->value;
    Extremes extremes = no_extremes;
    for (uint32_t i = run.first; i < run.end;) {
        bool is_block = series->blocks && i % BLOCK_VALUES == 0 && run.end - i >= BLOCK_VALUES;
        extremes = join(extremes, is_block ? series->blocks[i / BLOCK_VALUES]
                                           : (Extremes){values[i], values[i]});
        i += is_block ? BLOCK_VALUES : 1;
    }
    return extremes;
}

static void index_blocks(Series *series)
{
    uint32_t count = series->counter->count / BLOCK_VALUES;
    Extremes *blocks = g_new(Extremes, count);
    for (uint32_t i = 0; i < count; i++)
        blocks[i] = series_find_extremes(series, (Run){i * BLOCK_VALUES, (i + 1) * BLOCK_VALUES});
    series->blocks = blocks;
}

/* The sum of each value times the nanoseconds for which it holds. */
static double integrate(const HlCounter *counter, Run run, HlTimeRange range)
{
    double area = 0;
    for (uint32_t i = run.first; i < run.end; i++) {
        int64_t end_ns = i + 1 < run.end ? counter->time_ns[i + 1] : range.end_ns;
        area +=
            (double)counter->value[i] * (double)(end_ns - MAX(counter->time_ns[i], range.start_ns));
    }
    return area;
}

static void add_series(const Survey *survey, HlCounterId id)
{
    const HlProfile *profile = hl_snapshot_get_profile(survey->snapshot);
    const HlCounter *counter = hl_profile_get_counter(profile, id);
    Series series = {id, counter, .extremes = no_extremes};
    HlTimeRange life = {counter->time_ns[0], hl_profile_get_duration(profile)};
    if (counter->process != HL_NONE) {
        series.process = hl_profile_get_process(profile, counter->process);
        life.end_ns = MIN(life.end_ns, MAX(series.process->lifetime.end_ns,
                                           counter->time_ns[counter->count - 1] + 1));
    }
    g_autoptr(GArray) times = hl_snapshot_list_times(survey->snapshot, life);
    series.runs = g_array_new(FALSE, FALSE, sizeof(Run));
    index_blocks(&series);
    int64_t length_ns = 0;
    uint32_t listed = 0;
    for (guint i = 0; i < times->len; i++) {
        HlTimeRange range = g_array_index(times, HlTimeRange, i);
        Run run = series_find_run(&series, range);
        if (range.start_ns >= range.end_ns)
            continue;
        series.time =
            (HlTimeRange){length_ns ? series.time.start_ns : range.start_ns, range.end_ns};
        series.extremes = join(series.extremes, series_find_extremes(&series, run));
        series.mean += integrate(counter, run, range);
        series.last = counter->value[run.end - 1];
        length_ns += range.end_ns - range.start_ns;
        g_array_append_vals(series.runs, &(Run){MAX(run.first, listed), run.end}, 1);
        listed = run.end;
    }
    series.mean /= (double)MAX(length_ns, 1);
    g_array_append_val(survey->series, series);
    if (length_ns == 0)
        g_array_remove_index(survey->series, survey->series->len - 1);
}

static void clear_series(void *data)
{
    Series *series = data;
    g_array_unref(series->runs);
    g_free(series->blocks);
}

Survey *survey_new(HlSnapshot *snapshot)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    Survey *survey = g_atomic_rc_box_new(Survey);
    *survey = (Survey){hl_snapshot_ref(snapshot), g_array_new(FALSE, FALSE, sizeof(Series))};
    g_array_set_clear_func(survey->series, clear_series);
    g_autofree bool *is_kept = list_kept_processes(snapshot);
    for (HlCounterId id = 0; id < hl_profile_count_counters(profile); id++) {
        const HlCounter *counter = hl_profile_get_counter(profile, id);
        if (counter->count > 0 && (counter->process == HL_NONE || is_kept[counter->process]))
            add_series(survey, id);
    }
    return survey;
}

static void clear_survey(void *data)
{
    Survey *survey = data;
    g_array_unref(survey->series);
    hl_snapshot_unref(survey->snapshot);
}

void survey_unref(void *survey)
{
    g_atomic_rc_box_release_full(survey, clear_survey);
}

void survey_explain_emptiness(const Survey *survey, const char **title, const char **advice)
{
    *title = _("No Counters");
    *advice =
        hl_profile_count_counters(hl_snapshot_get_profile(survey->snapshot)) > 0
            ? _("No counter has a value in the time and the processes that the filter keeps.")
            : _("This trace has no values that change over time, such as the size of a heap.");
}

const char *figure_get_title(Figure figure)
{
    const char *titles[] = {_("Lowest"), _("Highest"), _("Mean"), _("Last")};
    return titles[figure];
}

HlLabel series_format_figure(const Series *series, Figure figure)
{
    HlUnit unit = series->counter->unit;
    if (figure != FIGURE_MEAN)
        return hl_format_weight(unit, figure == FIGURE_MIN   ? series->extremes.low
                                      : figure == FIGURE_MAX ? series->extremes.high
                                                             : series->last);
    /* The mean of a small count needs its fraction. */
    if (unit == HL_UNIT_COUNT && fabs(series->mean) < 1000)
        return hl_format_weight(HL_UNIT_MILLIONTHS, llround(series->mean * 1e6));
    return hl_format_weight(unit, llround(CLAMP(series->mean, -0x1p62, 0x1p62)));
}
