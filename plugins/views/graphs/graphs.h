/* Scopes and counters, frame by frame. Nothing is stored for each series and frame, since most
 * pairs may be empty: a series is walked through the frames when its values are wanted. */
#pragma once

#include "frame-list.h"

/* A counter, or the scopes of one name, category and process. Threads without an id, such as a
 * GPU's, each have series of their own. */
typedef struct {
    const char *name;
    HlUnit unit;
    HlProcessId process; /* or HL_NONE */
    HlSubject subject;
    uint64_t key; /* the same under any filter */

    const HlCounter *counter; /* NULL for scopes, which have the next four */
    const HlMarker *marker;   /* the first */
    const HlThread *device;   /* or NULL */
    GArray *starts;           /* int64_t, ascending */
    GArray *ends;             /* the same, and in an order of their own */

    double mean; /* of the frames that have a value */
    double max;
    double calls;   /* in a frame, as a mean */
    uint32_t worst; /* the first frame that has `max` */
} Series;

/* The frames' times, cut so that none overlaps the next. */
typedef struct {
    uint32_t count;
    const int64_t *starts;
    int64_t *ends;
    int64_t *before;   /* the sum of the lengths before each, and of all */
    uint32_t *longest; /* of each so many frames */
} Slots;

/* --- series.c --- */

void slots_init(Slots *slots, const Frames *frames);
void slots_clear(Slots *slots);

/* Sets its figures. Returns false if no frame has any of it. */
bool series_sum_up(Series *series, const Slots *slots);

typedef struct {
    double value; /* NAN before a counter's first */
    uint32_t calls;
} Point;

/* One for each frame. */
Point *series_list_points(const Series *series, const Slots *slots);

int64_t round_value(double value);
HlLabel series_format(const Series *series, double value);
HlLabel format_calls(double calls);

/* --- survey.c --- */

typedef struct {
    HlSnapshot *snapshot;
    Frames *frames;
    Slots slots;
    GArray *series; /* the scopes, heaviest first, and then the counters */
    guint n_scopes;
} Survey;

Survey *survey_new(HlSnapshot *snapshot, const HlOptions *options);
void survey_unref(void *survey); /* it is an atomic GLib box */
void survey_explain_emptiness(const Survey *survey, const char **title, const char **advice);

static inline const Series *survey_get(const Survey *survey, guint row)
{
    return &g_array_index(survey->series, Series, row);
}

/* --- view.c --- */

void *graphs_create(HlView *view);
void graphs_destroy(void *state);
void graphs_update(void *state, HlChanges changes);
void graphs_draw(void *state, HlCanvas *canvas);
bool graphs_handle_event(void *state, const HlEvent *event);
void graphs_hit_test(void *state, double x, double y, HlHit *hit);
void graphs_get_focus(void *state, HlHit *hit);
void graphs_activate(void *state, const char *action);
