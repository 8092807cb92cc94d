/* The timeline: a ruler, the activity of all threads by category, and a track for each thread.
 *
 * tracks.c lists the rows, charts.c sums samples into pixel columns on a worker, view.c keeps both
 * up to date, draw.c paints and input.c listens. */
#pragma once

#include <hotloupe/hotloupe.h>

enum {
    NAMES_WIDTH = 176,
    RULER_HEIGHT = 24,
    ACTIVITY_HEIGHT = 54,
    HEADER_HEIGHT = RULER_HEIGHT + ACTIVITY_HEIGHT,
    TRACK_HEIGHT = 24,
    RIGHT_MARGIN = 10,
    COLUMN_WIDTH = 2,
    MAX_CATEGORIES = 32, /* later ones are charted as HL_CATEGORY_DEFAULT */
};

/* --- tracks.c --- */

typedef struct {
    HlSubject subject; /* a process or a thread */
    HlProcessId process;
    int64_t total;
    bool is_nested; /* a thread under its process's own track */
} Track;

/* The threads that have weight, heaviest first. If there are several processes, the threads are
 * grouped by process, and one with several threads gets a track of its own above them. */
GArray *tracks_list(const HlSnapshot *snapshot);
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
    uint32_t used_categories; /* a bit for each */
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
    double activity_peak;
    double thread_peak;
} Charts;

Charts *charts_new(Survey *survey, HlTimeRange time, int n_columns, guint first_track,
                   guint n_tracks);
void charts_free(Charts *charts);

/* Categories are stacked: each one's levels include those of the ones before. */
const double *charts_get_category(const Charts *charts, HlCategoryId category);

/* NULL for a track that was not charted. */
const double *charts_get_track(const Charts *charts, guint track, bool selected);

/* The leaf with the most weight among a track's samples in a range, or HL_NONE. A NULL track is
 * all of them. */
HlNodeId find_heaviest_stack(const HlSnapshot *snapshot, const Track *track, HlTimeRange range);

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
