/* Sums the visible samples into columns, for the categories and for the tracks in sight.
 *
 * A sample of time stands for the interval that ends at it, and is spread over that. So a busy
 * thread is a level of 1 at any zoom, and not a comb. Levels are gathered as steps up and down and
 * summed at the end, which makes a long sample as cheap as a short one. */
#include "timeline.h"

#include <math.h>

enum {
    TAG_SELECTED = 0x80,
    MAX_HOVERED_SAMPLES = 20000,
};

Survey *survey_new(HlSnapshot *snapshot, HlFunctionId function, HlNodeId node)
{
    Survey *survey = g_atomic_rc_box_new(Survey);
    *survey = (Survey){hl_snapshot_ref(snapshot), function, node, G_ONCE_INIT};
    return survey;
}

static void survey_clear(void *data)
{
    Survey *survey = data;
    g_clear_pointer(&survey->tracks, g_array_unref);
    g_free(survey->tags);
    hl_snapshot_unref(survey->snapshot);
}

void survey_unref(Survey *survey)
{
    g_atomic_rc_box_release_full(survey, survey_clear);
}

static void tag_selected(const Survey *survey)
{
    const HlSamples samples = *hl_snapshot_get_samples(survey->snapshot);
    HlNodeId first = survey->node;
    g_autofree uint8_t *marks =
        first == HL_NONE ? hl_snapshot_mark_calls(survey->snapshot, survey->function) : NULL;
    uint32_t length = marks ? 0 : hl_snapshot_get_tree(survey->snapshot)->end[first] - first;
    uint8_t *tags = survey->tags;
    for (uint32_t i = 0; i < samples.count; i++)
        tags[i] |=
            TAG_SELECTED * (marks ? marks[samples.node[i]] : samples.node[i] - first < length);
}

static void *fill_survey(void *data)
{
    Survey *survey = data;
    const HlSnapshot *snapshot = survey->snapshot;
    const HlSamples *samples = hl_snapshot_get_samples(snapshot);
    uint32_t n_functions = hl_symbols_count_functions(hl_snapshot_get_symbols(snapshot));
    g_autofree uint8_t *categories = g_new0(uint8_t, n_functions + 1);
    for (HlFunctionId id = 0; id < n_functions; id++) {
        HlCategoryId category = hl_snapshot_get_function(snapshot, id)->category;
        categories[id] = category < MAX_CATEGORIES ? category : HL_CATEGORY_DEFAULT;
    }

    uint8_t *tags = survey->tags = hl_snapshot_classify_samples(snapshot, categories);
    const int64_t *weights = samples->weight;
    uint64_t used = 0;
    int64_t heaviest = 0;
    for (uint32_t i = 0, end = samples->count; i < end; i++) {
        used |= UINT64_C(1) << tags[i];
        heaviest = MAX(heaviest, weights[i]);
    }
    if (survey->node != HL_NONE || survey->function != HL_NONE)
        tag_selected(survey);
    survey->used_categories = used;
    survey->heaviest = heaviest;
    survey->tracks = tracks_list(snapshot);
    return NULL;
}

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

/* Samples that lie wholly in one column, as nearly all of a long trace do, are summed first. */
static void add_samples(Charts *charts, bool is_time)
{
    const Survey *survey = charts->survey;
    const HlSamples samples = *hl_snapshot_get_samples(survey->snapshot);
    g_autofree Targets *targets = list_targets(charts);
    HlTimeRange time = charts->time;
    int64_t reach =
        is_time ? MIN(survey->heaviest, samples.span.end_ns - MIN(time.end_ns, samples.span.end_ns))
                : 0;
    uint32_t end = hl_times_bisect(samples.time_ns, samples.count, time.end_ns + reach);
    int n_columns = charts->n_columns;
    double per_ns = n_columns / (double)MAX(time.end_ns - time.start_ns, 1);
    size_t n_series = get_track_series(charts, charts->first_track + charts->n_tracks);
    g_autofree int64_t *sums = g_new0(int64_t, n_series);
    g_autofree int64_t *of_tracks = g_new0(int64_t, n_series);
    const uint8_t *tags = survey->tags;

    uint32_t i = hl_times_bisect(samples.time_ns, samples.count, time.start_ns);
    for (int column = 0; column <= n_columns; column++) {
        double left_ns = column / per_ns;
        double right_ns = column < n_columns ? (column + 1) / per_ns : INFINITY;
        for (; i < end && (double)(samples.time_ns[i] - time.start_ns) < right_ns; i++) {
            int64_t at_ns = samples.time_ns[i] - time.start_ns;
            int64_t weight = samples.weight[i];
            const size_t *own = targets[samples.thread[i]];
            if (is_time && (column == n_columns || (double)(at_ns - weight) < left_ns)) {
                double to = MIN((double)at_ns * per_ns, n_columns);
                spread_sample(charts, own, tags[i], CLAMP((double)(at_ns - weight) * per_ns, 0, to),
                              to);
                continue;
            }
            bool is_selected = tags[i] & TAG_SELECTED;
            sums[tags[i] & ~TAG_SELECTED] += weight;
            of_tracks[own[0] + is_selected] += weight;
            of_tracks[own[1] + is_selected] += weight;
        }
        for (size_t series = MAX_CATEGORIES; series < n_series; series += 2) {
            sums[series] = of_tracks[series] + of_tracks[series + 1];
            sums[series + 1] = of_tracks[series + 1];
        }
        for (size_t series = 0; series < n_series && column < n_columns; series++) {
            if (sums[series])
                add_block(get_series(charts, series), column, column + 1,
                          (double)sums[series] * (is_time ? per_ns : 1));
        }
        memset(sums, 0, n_series * sizeof *sums);
        memset(of_tracks, 0, n_series * sizeof *of_tracks);
    }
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

Charts *charts_new(Survey *survey, HlTimeRange time, int n_columns, double top, double bottom)
{
    g_once(&survey->once, fill_survey, survey);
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
                 g_ptr_array_new_with_free_func(g_free)};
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

HlNodeId find_covering_stack(const Survey *survey, HlThreadId thread, int64_t time_ns)
{
    const HlSamples *samples = hl_snapshot_get_samples(survey->snapshot);
    for (uint32_t i = hl_times_bisect(samples->time_ns, samples->count, time_ns);
         i < samples->count && samples->time_ns[i] - time_ns < survey->heaviest; i++) {
        if (samples->thread[i] == thread)
            return samples->time_ns[i] - time_ns < samples->weight[i] ? samples->node[i] : HL_NONE;
    }
    return HL_NONE;
}

HlNodeId find_heaviest_stack(const HlSnapshot *snapshot, const Track *track, HlTimeRange range)
{
    const HlSamples *samples = hl_snapshot_get_samples(snapshot);
    uint32_t first = hl_times_bisect(samples->time_ns, samples->count, range.start_ns);
    uint32_t end = hl_times_bisect(samples->time_ns, samples->count, range.end_ns);
    /* This runs as the pointer moves, so a crowded range is narrowed to its middle. */
    if (end > first + MAX_HOVERED_SAMPLES) {
        first += (end - first - MAX_HOVERED_SAMPLES) / 2;
        end = first + MAX_HOVERED_SAMPLES;
    }
    g_autoptr(GHashTable) sums = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    HlNodeId heaviest = HL_NONE;
    int64_t most = 0;
    for (uint32_t i = first; i < end; i++) {
        if (track && !track_holds(track, hl_snapshot_get_profile(snapshot), samples->thread[i]))
            continue;
        int64_t *sum = g_hash_table_lookup(sums, GUINT_TO_POINTER(samples->node[i]));
        if (!sum)
            g_hash_table_insert(sums, GUINT_TO_POINTER(samples->node[i]), sum = g_new0(int64_t, 1));
        *sum += samples->weight[i];
        if (*sum > most) {
            most = *sum;
            heaviest = samples->node[i];
        }
    }
    return heaviest;
}
