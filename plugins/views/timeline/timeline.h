/* The timeline: a ruler, the activity of all threads by category, and tracks of markers, counters
 * and threads.
 *
 * tracks.c lists the rows, charts.c and events.c reduce them to pixel columns on a worker, view.c
 * keeps both up to date, draw.c paints and input.c listens. */
#pragma once

#include <hotloupe/hotloupe.h>

enum {
    NAMES_WIDTH = 176,
    RULER_HEIGHT = 24,
    ACTIVITY_HEIGHT = 54,
    HEADER_HEIGHT = RULER_HEIGHT + ACTIVITY_HEIGHT,
    TRACK_HEIGHT = 24,
    COUNTER_HEIGHT = 48,
    RIGHT_MARGIN = 10,
    COLUMN_WIDTH = 2,
    MAX_CATEGORIES = 64, /* later ones are charted as HL_CATEGORY_DEFAULT */
};

/* --- tracks.c --- */

/* In their order within a process. */
typedef enum {
    TRACK_PROCESS,
    TRACK_MARKERS,
    TRACK_COUNTER,
    TRACK_THREAD,
} TrackKind;

typedef struct {
    TrackKind kind;
    uint32_t id;         /* of the process, the markers' category, the counter or the thread */
    HlProcessId process; /* HL_NONE for a counter of the whole system */
    int64_t total;
    GArray *markers; /* HlMarkerId, ascending */
    int64_t lowest;  /* of a counter, within the filter's span */
    int64_t highest;
    double top;     /* below the header */
    bool is_alone;  /* the only thread of its process, whose name it may borrow */
    bool is_nested; /* under its process's own track */
} Track;

/* What the filter keeps, by process, heaviest first. If there are several processes, each that is
 * more than one thread gets a track of its own. */
GArray *tracks_list(const HlSnapshot *snapshot);

/* The index of the track at `y` below the header, or past the last, the number of tracks. */
guint tracks_find(const GArray *tracks, double y);

double track_get_height(const Track *track);
HlSubject track_get_subject(const Track *track);
const char *track_get_name(const Track *track, const HlProfile *profile, int64_t *os_id);
bool track_holds(const Track *track, const HlProfile *profile, HlThreadId thread);

/* --- charts.c --- */

/* What the charts need to know of each sample, worked out once for each filter and selection. */
typedef struct {
    HlSnapshot *snapshot;
    HlFunctionId function; /* the selection */
    HlNodeId node;
    GOnce once;
    GArray *tracks;
    uint8_t *tags; /* for each sample: its category, and TAG_SELECTED */
    int64_t heaviest;
    uint64_t used_categories; /* a bit for each */
} Survey;

/* Cheap: the work is done by the first charts_new() that gets it. */
Survey *survey_new(HlSnapshot *snapshot, HlFunctionId function, HlNodeId node);
void survey_unref(Survey *survey);

/* Levels for each column of `time`. For a metric of time a level is threads running; for others it
 * is the column's weight. */
typedef struct {
    Survey *survey;
    HlTimeRange time;
    int n_columns;
    guint first_track;
    guint n_tracks;
    double *levels;
    GPtrArray *markers; /* for each charted track: an HlMarkerId for each column, or NULL */
    double activity_peak;
    double thread_peak;
} Charts;

/* Charts the tracks from `top` to `bottom`. */
Charts *charts_new(Survey *survey, HlTimeRange time, int n_columns, double top, double bottom);
void charts_free(Charts *charts);

/* Categories are stacked: each one's levels include those of the ones before. */
const double *charts_get_category(const Charts *charts, HlCategoryId category);

/* A track has two series: all its samples and the selected ones, or a counter's highs and lows from
 * 0 to 1. Both functions give NULL for a track that was not charted. */
const double *charts_get_track(const Charts *charts, guint track, bool second);
const HlMarkerId *charts_get_markers(const Charts *charts, guint track);

/* The leaf with the most weight among a track's samples in a range, or HL_NONE. A NULL track is
 * all of them. */
HlNodeId find_heaviest_stack(const HlSnapshot *snapshot, const Track *track, HlTimeRange range);

/* --- events.c --- */

HlMarkerId *events_chart_markers(const Charts *charts, const Track *track);
void events_chart_counter(const Charts *charts, const Track *track, double *highs, double *lows);

/* --- view.c --- */

typedef enum {
    DRAG_NONE,
    DRAG_SELECT,
    DRAG_PAN,
} DragKind;

typedef struct {
    HlView *view;
    HlAnalysis *analysis;
    Survey *survey; /* the newest; `charts` may still hold an older one */
    Charts *charts; /* NULL until the first arrive */
    HlSubject focus;
    HlMarkerId marker; /* the selected one, once it has been brought into sight */
    DragKind drag;
    int64_t anchor_ns;    /* the end of the range that a drag leaves in place */
    HlRect filter_button; /* where it was last drawn */
    GString *detail;
} Timeline;

void *timeline_create(HlView *view);
void timeline_destroy(void *state);
void timeline_update(void *state, HlChanges changes);

double timeline_get_chart_width(const Timeline *self);
double timeline_get_x(const Timeline *self, int64_t time_ns);
int64_t timeline_get_time(const Timeline *self, double x);
guint timeline_count_tracks(const Timeline *self);
const Track *timeline_get_track(const Timeline *self, guint index);
HlRect timeline_get_track_rect(const Timeline *self, guint index);

/* --- draw.c and input.c --- */

void timeline_draw(void *state, HlCanvas *canvas);
bool timeline_handle_event(void *state, const HlEvent *event);
void timeline_hit_test(void *state, double x, double y, HlHit *hit);
void timeline_get_focus(void *state, HlHit *hit);
void timeline_activate(void *state, const char *action);
