/* The timeline: a ruler, the activity of all threads by category, and tracks of markers, counters
 * and threads.
 *
 * tracks.c lists the rows and survey.c tags the samples. charts.c, events.c and states.c reduce
 * them to pixel columns on a worker, view.c keeps all that up to date, draw.c paints and input.c
 * listens. wakes.c adds who woke whom to both. */
#pragma once

#include <hotloupe/hotloupe.h>

enum {
    ACTIVITY_HEIGHT = 54,
    HEADER_HEIGHT = HL_AXIS_RULER_HEIGHT + ACTIVITY_HEIGHT,
    TRACK_HEIGHT = 24,
    COUNTER_HEIGHT = 48,
    COLUMN_WIDTH = 2,
    HOVER_FRAMES = 8,
    MAX_CATEGORIES = 64, /* later ones are charted as HL_CATEGORY_DEFAULT */
};

/* --- tracks.c --- */

/* In their order within a process. */
typedef enum {
    TRACK_PROCESS,
    TRACK_FRAMES,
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
    guint n_events;  /* that those tell of */
    GArray *numbers; /* of frames: uint32_t for each marker, from 1 on its thread */
    int64_t lowest;  /* of a counter, within the filter's span */
    int64_t highest;
    double top;     /* below the header */
    bool is_alone;  /* the only thread of its process, whose name it may borrow */
    bool is_idle;   /* a thread that only waits for work */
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
bool track_holds_marker(const Track *track, HlMarkerId marker, guint *index);
bool track_holds(const Track *track, const HlProfile *profile, HlThreadId thread);

/* --- survey.c --- */

#define TAG_SELECTED 0x80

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
    guint *thread_tracks;     /* for each thread, or G_MAXUINT */

    /* These are NULL without context switches. The judge is for the view's own thread. */
    HlStretches *stretches;
    HlWaitJudge *judge;
} Survey;

/* Cheap: the first survey_complete() does the work, on any thread. */
Survey *survey_new(HlSnapshot *snapshot, HlFunctionId function, HlNodeId node);
void survey_complete(Survey *survey);
void survey_unref(Survey *survey);

/* The leaf of the thread's sample of time that covers a moment, or HL_NONE. */
HlNodeId find_covering_stack(const Survey *survey, HlThreadId thread, int64_t time_ns);

/* The leaf with the most weight among a track's samples in a range, or HL_NONE. A NULL track is
 * all of them. */
HlNodeId find_heaviest_stack(const HlSnapshot *snapshot, const Track *track, HlTimeRange range);

/* --- charts.c --- */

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
    GPtrArray *states;  /* likewise StateShares */
    double activity_peak;
    double thread_peak;
    bool fits_counters; /* to their range, and not from zero */
} Charts;

/* Charts the tracks from `top` to `bottom`. */
Charts *charts_new(Survey *survey, HlTimeRange time, int n_columns, double top, double bottom,
                   bool fits_counters);
void charts_free(Charts *charts);

/* Categories are stacked: each one's levels include those of the ones before. */
const double *charts_get_category(const Charts *charts, HlCategoryId category);

/* A track has two series: all its samples and the selected ones, or a counter's highs and lows from
 * 0 to 1. Both functions give NULL for a track that was not charted. */
const double *charts_get_track(const Charts *charts, guint track, bool second);
const HlMarkerId *charts_get_markers(const Charts *charts, guint track);

/* --- events.c --- */

HlMarkerId *events_chart_markers(const Charts *charts, const Track *track);
void events_chart_counter(const Charts *charts, const Track *track, double *highs, double *lows);

/* --- states.c --- */

/* How much of a column each state takes, from 0 to 1. */
typedef float StateShares[HL_THREAD_BLOCKED + 1];

StateShares *states_chart(const Charts *charts, const HlSchedule *schedule);

/* Adds the time in each state to `sums`. */
void states_sum(const HlSchedule *schedule, HlTimeRange range, int64_t *sums);

const char *states_get_name(HlThreadState state);
HlColorRole states_get_color(HlThreadState state);

/* Words on the thread that ended a wait, or NULL. The state must not be the last. */
char *states_name_waker(const HlProfile *profile, const HlSchedule *schedule, uint32_t index);

/* Appends a line on a thread's state at a time, if that is known. */
void states_describe(const HlProfile *profile, HlThreadId thread, int64_t time_ns, GString *text);

/* --- view.c --- */

#define FIT_COUNTERS_KEY "fit-counters"

typedef struct {
    HlThreadId thread;
    HlThreadId waker; /* HL_NONE if there is no such wake-up */
    int64_t time_ns;
    HlStackId stack; /* of the waker */
} Wake;

typedef struct {
    HlView *view;
    HlAnalysis *analysis;
    HlTimeAxis *axis;
    Survey *survey; /* the newest; `charts` may still hold an older one */
    Charts *charts; /* NULL until the first arrive */
    HlSubject focus;
    HlMarkerId marker; /* the selected one, once it has been brought into sight */
    GString *detail;
    int64_t cursor_ns; /* where the focused track was clicked, or -1 */
    Wake visit;        /* that the user last went to */
} Timeline;

void *timeline_create(HlView *view);
void timeline_destroy(void *state);
void timeline_update(void *state, HlChanges changes);

guint timeline_count_tracks(const Timeline *self);
const Track *timeline_get_track(const Timeline *self, guint index);
HlRect timeline_get_track_rect(const Timeline *self, guint index);

/* --- draw.c and input.c --- */

void timeline_draw(void *state, HlCanvas *canvas);
bool timeline_handle_event(void *state, const HlEvent *event);
void timeline_hit_test(void *state, double x, double y, HlHit *hit);
void timeline_get_focus(void *state, HlHit *hit);
void timeline_activate(void *state, const char *action);

/* --- wakes.c. These need charts. --- */

/* Each adds to `detail`, and returns false if it has nothing to say. */
bool wakes_describe_wait(Timeline *self, HlThreadId thread, int64_t time_ns);
bool wakes_describe_visit(Timeline *self);

void wakes_go_to_waker(Timeline *self, HlThreadId thread, int64_t time_ns);
void wakes_draw_arrows(const Timeline *self, HlCanvas *canvas, HlThreadId thread);
void wakes_draw_visit(const Timeline *self, HlCanvas *canvas);
