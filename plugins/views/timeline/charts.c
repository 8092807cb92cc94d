/* Sums the visible samples into columns, for the categories and for the tracks in sight.
 *
 * A sample of time stands for the interval that ends at it, and is spread over that. So a busy
 * thread is a level of 1 at any zoom, and not a comb. Levels are gathered as steps up and down and
 * summed at the end, which makes a long sample as cheap as a short one. */
#include "timeline.h"

/* The series are the categories, then each track whole and selected. Each has two spare columns
 * for steps past its end. */
static double *get_series(const Charts *charts, size_t series)
{
    return charts->levels + series * ((size_t)charts->n_columns + 2);
}

static size_t get_track_series(const Charts *charts, guint track)
{
    return MAX_CATEGORIES + 2 * (size_t)(track - charts->first_track);
}

/* Raises the level by `height` from `from` to `to`, which count in columns. */
static inline void add_block(double *steps, double from, double to, double height)
{
    int first = (int)from;
    int last = (int)to;
    steps[first] += height * (1 - (from - first));
    steps[first + 1] += height * (from - first);
    steps[last] -= height * (1 - (to - last));
    steps[last + 1] -= height * (to - last);
}

/* For each thread, the series of its own track and of its process's; 0 for one not in sight. */
typedef size_t Targets[2];

static Targets *list_targets(const Charts *charts)
{
    const HlProfile *profile = hl_snapshot_get_profile(charts->survey->snapshot);
    Targets *targets = g_new0(Targets, hl_profile_count_threads(profile) + 1);
    g_autofree size_t *by_process = g_new0(size_t, hl_profile_count_processes(profile) + 1);
    for (guint i = charts->first_track; i < charts->first_track + charts->n_tracks; i++) {
        const Track *track = &g_array_index(charts->survey->tracks, Track, i);
        if (track->kind == TRACK_THREAD)
            targets[track->id][0] = get_track_series(charts, i);
        else if (track->kind == TRACK_PROCESS)
            by_process[track->id] = get_track_series(charts, i);
    }
    for (HlThreadId id = 0; id < hl_profile_count_threads(profile); id++)
        targets[id][1] = by_process[hl_profile_get_thread(profile, id)->process];
    return targets;
}

/* Raises each series that a sample counts in. */
static void spread_sample(Charts *charts, const size_t *targets, uint8_t tag, double from,
                          double to)
{
    add_block(get_series(charts, tag & ~TAG_SELECTED), from, to, 1);
    for (int level = 0; level < 2; level++) {
        if (targets[level])
            add_block(get_series(charts, targets[level]), from, to, 1);
        if (targets[level] && (tag & TAG_SELECTED))
            add_block(get_series(charts, targets[level] + 1), from, to, 1);
    }
}

/* The weight of the samples that lie wholly in the column at hand, for each series. A sample counts
 * only in its innermost track, as selected or as not, until the column is closed. */
typedef struct {
    size_t n_series;
    int64_t *weights;
    size_t *outer; /* for a thread's series, that of its process; else 0 */
    size_t *inner; /* for each thread; past the last series if it has no track in sight */
} Column;

static Column column_new(const Charts *charts, Targets *targets)
{
    uint32_t n_threads =
        hl_profile_count_threads(hl_snapshot_get_profile(charts->survey->snapshot));
    size_t n_series = get_track_series(charts, charts->first_track + charts->n_tracks);
    Column self = {n_series, g_new0(int64_t, n_series + 2), g_new0(size_t, n_series),
                   g_new(size_t, n_threads + 1)};
    for (HlThreadId id = 0; id < n_threads; id++) {
        self.inner[id] = targets[id][0]   ? targets[id][0]
                         : targets[id][1] ? targets[id][1]
                                          : n_series;
        self.outer[targets[id][0]] = targets[id][1];
    }
    return self;
}

static inline void column_add(Column self, HlThreadId thread, uint8_t tag, int64_t weight)
{
    self.weights[tag & ~TAG_SELECTED] += weight;
    self.weights[self.inner[thread] + tag / TAG_SELECTED] += weight;
}

static void column_close(Column self, Charts *charts, int column, double scale)
{
    int64_t *weights = self.weights;
    for (size_t series = MAX_CATEGORIES; series < self.n_series; series += 2) {
        if (self.outer[series]) {
            weights[self.outer[series]] += weights[series];
            weights[self.outer[series] + 1] += weights[series + 1];
        }
    }
    for (size_t series = MAX_CATEGORIES; series < self.n_series; series += 2)
        weights[series] += weights[series + 1];
    for (size_t series = 0; series < self.n_series; series++) {
        if (weights[series])
            add_block(get_series(charts, series), column, column + 1,
                      (double)weights[series] * scale);
    }
    memset(weights, 0, (self.n_series + 2) * sizeof *weights);
}

/* The first of the rows from `first` up to `end` that is `offset_ns` or more into the charts. */
static uint32_t find_row(const Charts *charts, uint32_t first, uint32_t end, double offset_ns)
{
    const int64_t *times = hl_snapshot_get_samples(charts->survey->snapshot)->time_ns;
    while (first < end) {
        uint32_t middle = first + (end - first) / 2;
        if ((double)(times[middle] - charts->time.start_ns) < offset_ns)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* Samples that lie wholly in one column, as nearly all of a long trace do, are summed first. Only
 * the first few of a column can reach into the one before. */
static void add_samples(Charts *charts, bool is_time)
{
    const Survey *survey = charts->survey;
    const HlSamples samples = *hl_snapshot_get_samples(survey->snapshot);
    g_autofree Targets *targets = list_targets(charts);
    HlTimeRange time = charts->time;
    int64_t longest_ns = is_time ? survey->heaviest : 0;
    int64_t reach = MIN(longest_ns, samples.span.end_ns - MIN(time.end_ns, samples.span.end_ns));
    uint32_t end = hl_times_bisect(samples.time_ns, samples.count, time.end_ns + reach);
    int n_columns = charts->n_columns;
    double per_ns = n_columns / (double)MAX(time.end_ns - time.start_ns, 1);
    const Column sums = column_new(charts, targets);
    const uint8_t *tags = survey->tags;

    uint32_t i = hl_times_bisect(samples.time_ns, end, time.start_ns);
    for (int column = 0; column <= n_columns; column++) {
        double left_ns = column / per_ns;
        uint32_t next = column < n_columns ? find_row(charts, i, end, (column + 1) / per_ns) : end;
        for (uint32_t clear = find_row(charts, i, next, left_ns + (double)longest_ns); i < clear;
             i++) {
            int64_t at_ns = samples.time_ns[i] - time.start_ns;
            double from_ns = (double)(at_ns - samples.weight[i]);
            double to = MIN((double)at_ns * per_ns, n_columns);
            if (from_ns < left_ns)
                spread_sample(charts, targets[samples.thread[i]], tags[i],
                              CLAMP(from_ns * per_ns, 0, to), to);
            else
                column_add(sums, samples.thread[i], tags[i], samples.weight[i]);
        }
        if (column == n_columns)
            break;
        for (; i < next; i++)
            column_add(sums, samples.thread[i], tags[i], samples.weight[i]);
        column_close(sums, charts, column, is_time ? per_ns : 1);
    }
    g_free(sums.weights);
    g_free(sums.outer);
    g_free(sums.inner);
}

/* Turns steps into levels on top of `base`, which may be NULL, and returns the highest. */
static double sum_steps(const Charts *charts, size_t series, const double *base)
{
    double *levels = get_series(charts, series);
    double level = 0;
    double peak = 0;
    for (int column = 0; column < charts->n_columns; column++) {
        level += levels[column];
        levels[column] =
            (level > 1e-6 ? level : 0) + (base ? base[column] : 0); /* rounding leaves dust */
        peak = MAX(peak, levels[column]);
    }
    return peak;
}

static void finish_track(Charts *charts, guint index)
{
    const Track *track = &g_array_index(charts->survey->tracks, Track, index);
    size_t series = get_track_series(charts, index);
    g_ptr_array_add(charts->markers, track->markers ? events_chart_markers(charts, track) : NULL);
    const HlSchedule *schedule =
        track->kind == TRACK_THREAD
            ? hl_profile_get_schedule(hl_snapshot_get_profile(charts->survey->snapshot), track->id)
            : NULL;
    g_ptr_array_add(charts->states,
                    schedule && schedule->count ? states_chart(charts, schedule) : NULL);
    if (track->kind == TRACK_COUNTER) {
        events_chart_counter(charts, track, get_series(charts, series),
                             get_series(charts, series + 1));
        return;
    }
    double peak = sum_steps(charts, series, NULL);
    sum_steps(charts, series + 1, NULL);
    if (track->kind == TRACK_THREAD)
        charts->thread_peak = MAX(charts->thread_peak, peak);
}

Charts *charts_new(Survey *survey, HlTimeRange time, int n_columns, double top, double bottom,
                   bool fits_counters)
{
    survey_complete(survey);
    guint first_track = tracks_find(survey->tracks, top);
    guint n_tracks = tracks_find(survey->tracks, bottom) - first_track;
    Charts *charts = g_new(Charts, 1);
    *charts =
        (Charts){g_atomic_rc_box_acquire(survey),
                 time,
                 n_columns,
                 first_track,
                 n_tracks,
                 g_new0(double, (MAX_CATEGORIES + 2 * (size_t)n_tracks) * ((size_t)n_columns + 2)),
                 g_ptr_array_new_with_free_func(g_free),
                 g_ptr_array_new_with_free_func(g_free),
                 .fits_counters = fits_counters};
    bool is_time = hl_snapshot_get_unit(survey->snapshot) == HL_UNIT_NANOSECONDS;
    add_samples(charts, is_time);

    for (size_t series = 0; series < MAX_CATEGORIES; series++)
        charts->activity_peak =
            sum_steps(charts, series, series ? get_series(charts, series - 1) : NULL);
    for (guint i = first_track; i < first_track + n_tracks; i++)
        finish_track(charts, i);
    charts->thread_peak = is_time ? 1 : MAX(charts->thread_peak, 1);
    charts->activity_peak = MAX(charts->activity_peak, 1);
    return charts;
}

void charts_free(Charts *charts)
{
    survey_unref(charts->survey);
    g_free(charts->levels);
    g_ptr_array_unref(charts->markers);
    g_ptr_array_unref(charts->states);
    g_free(charts);
}

const double *charts_get_category(const Charts *charts, HlCategoryId category)
{
    return get_series(charts, category);
}

const double *charts_get_track(const Charts *charts, guint track, bool second)
{
    if (track < charts->first_track || track >= charts->first_track + charts->n_tracks)
        return NULL;
    return get_series(charts, get_track_series(charts, track) + second);
}

const HlMarkerId *charts_get_markers(const Charts *charts, guint track)
{
    return charts_get_track(charts, track, false)
               ? charts->markers->pdata[track - charts->first_track]
               : NULL;
}
