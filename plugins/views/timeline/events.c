/* Reduces a track's markers, or a counter's values, to the columns of a chart. */
#include "timeline.h"

static int get_column(const Charts *charts, int64_t time_ns)
{
    double along = (double)(time_ns - charts->time.start_ns) /
                   (double)MAX(charts->time.end_ns - charts->time.start_ns, 1);
    return (int)CLAMP(along * charts->n_columns, 0, charts->n_columns - 1);
}

/* The first column at or after this one that has no marker yet. */
static int find_free(int *next_free, int column)
{
    while (next_free[column] != column)
        column = next_free[column] = next_free[next_free[column]];
    return column;
}

static int64_t get_length(const HlMarker *marker)
{
    return marker->time.end_ns - marker->time.start_ns;
}

/* A later marker covers an earlier one, so going backwards fills each column once. Of those that
 * start in one column, the longest shows. */
HlMarkerId *events_chart_markers(const Charts *charts, const Track *track)
{
    const HlProfile *profile = hl_snapshot_get_profile(charts->survey->snapshot);
    HlMarkerId *shown = g_new(HlMarkerId, charts->n_columns);
    g_autofree int *next_free = g_new0(int, charts->n_columns + 1);
    for (int column = 0; column <= charts->n_columns; column++)
        next_free[column] = column;
    memset(shown, 0xff, charts->n_columns * sizeof *shown); /* HL_NONE */

    for (guint i = track->markers->len; i-- > 0;) {
        HlMarkerId id = g_array_index(track->markers, HlMarkerId, i);
        const HlMarker *marker = hl_profile_get_marker(profile, id);
        if (marker->time.start_ns >= charts->time.end_ns ||
            marker->time.end_ns < charts->time.start_ns)
            continue;
        int first = get_column(charts, marker->time.start_ns);
        int last = get_column(charts, MAX(marker->time.end_ns - 1, marker->time.start_ns));
        if (shown[first] != HL_NONE && marker->time.start_ns >= charts->time.start_ns &&
            get_length(marker) > get_length(hl_profile_get_marker(profile, shown[first])))
            shown[first] = id;
        for (int column = find_free(next_free, first); column <= last;
             column = find_free(next_free, column)) {
            shown[column] = id;
            next_free[column] = column + 1;
        }
    }
    return shown;
}

/* A value holds until the next. Each column has the extremes of its time, so no spike is lost. */
void events_chart_counter(const Charts *charts, const Track *track, double *highs, double *lows)
{
    const HlProfile *profile = hl_snapshot_get_profile(charts->survey->snapshot);
    const HlCounter *counter = hl_profile_get_counter(profile, track->id);
    /* A fitted one keeps a tenth of the height below its lowest value. */
    double spread = (double)track->highest - (double)track->lowest;
    double base = charts->fits_counters && spread > 0 ? (double)track->lowest - spread / 9
                                                      : (double)MIN(track->lowest, 0);
    double range = MAX((double)track->highest - base, 1);
    int last = charts->n_columns - 1;
    if (counter->process != HL_NONE) {
        int64_t end_ns = MAX(hl_profile_get_process(profile, counter->process)->lifetime.end_ns,
                             counter->time_ns[counter->count - 1]);
        last = end_ns < charts->time.start_ns ? -1 : get_column(charts, end_ns);
    }

    uint32_t next = hl_times_bisect(counter->time_ns, counter->count, charts->time.start_ns + 1);
    for (int column = 0; column <= last; column++) {
        uint32_t first = MAX(next, 1) - 1;
        while (next < counter->count && counter->time_ns[next] < charts->time.end_ns &&
               get_column(charts, counter->time_ns[next]) <= column)
            next++;
        for (uint32_t i = first; i < next; i++) {
            double level = MAX(((double)counter->value[i] - base) / range, G_MINDOUBLE);
            highs[column] = MAX(highs[column], level);
            lows[column] = i == first ? level : MIN(lows[column], level);
        }
    }
}
