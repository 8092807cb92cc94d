/* The counters of a trace over the filter's time. A value holds until the next one, and the last
 * until its process ends. */
#pragma once

#include <hotloupe/hotloupe.h>

/* --- survey.c --- */

typedef struct {
    int64_t low;
    int64_t high;
} Extremes;

/* A counter's values from `first` up to `end`. */
typedef struct {
    uint32_t first;
    uint32_t end;
} Run;

typedef struct {
    HlCounterId id;
    const HlCounter *counter;
    const HlProcess *process; /* NULL for the whole system */
    HlTimeRange time;         /* from the first moment that the filter keeps, to the last */
    GArray *runs;             /* Run: the values that hold in the filter's time */
    Extremes *blocks;         /* of each so many values */
    Extremes extremes;
    double mean;
    int64_t last;
} Series;

typedef struct {
    HlSnapshot *snapshot;
    GArray *series; /* of the counters that have a value in the filter's time */
} Survey;

Survey *survey_new(HlSnapshot *snapshot);
void survey_unref(void *survey); /* it is an atomic GLib box */
void survey_explain_emptiness(const Survey *survey, const char **title, const char **advice);

static inline const Series *survey_get(const Survey *survey, guint row)
{
    return &g_array_index(survey->series, Series, row);
}

/* The values that hold at some moment of a range, which lies within the series' time. */
Run series_find_run(const Series *series, HlTimeRange range);
Extremes series_find_extremes(const Series *series, Run run);

typedef enum {
    FIGURE_MIN,
    FIGURE_MAX,
    FIGURE_MEAN,
    FIGURE_LAST,
    N_FIGURES,
} Figure;

const char *figure_get_title(Figure figure);
HlLabel series_format_figure(const Series *series, Figure figure);

/* --- view.c --- */

void *counters_create(HlView *view);
void counters_destroy(void *state);
void counters_update(void *state, HlChanges changes);
void counters_draw(void *state, HlCanvas *canvas);
bool counters_handle_event(void *state, const HlEvent *event);
void counters_hit_test(void *state, double x, double y, HlHit *hit);
void counters_get_focus(void *state, HlHit *hit);
void counters_activate(void *state, const char *action);
