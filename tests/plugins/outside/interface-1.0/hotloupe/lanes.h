/* A painter for calls or markers as bars along the shared time axis, in lanes of rows. It draws
 * them, selects them, and takes the pointer and the keys. A view says only which bars there are:
 *
 *     static void *create(HlView *view) { return hl_lanes_new(view, &source); }
 *     static const HlViewType type = {..., .create = create, HL_LANES_CALLBACKS};
 */
#pragma once

#include <hotloupe/time-axis.h>

G_BEGIN_DECLS

typedef struct HlLaneList HlLaneList;
typedef struct HlBarList HlBarList;

typedef struct {
    size_t size;
    const char *title;  /* must last as long as the index */
    const char *figure; /* a few words beside it, which are copied; or NULL */
    HlSubject subject;
    uint32_t n_rows; /* with none, it is a heading for the lanes after it */
} HlLane;

/* Lanes are numbered from 0 as they are added. */
HL_API void hl_lane_list_add(HlLaneList *lanes, const HlLane *lane);

/* A few words for the pane's header, and the message for having no lanes. All are copied. */
HL_API void hl_lane_list_set_status(HlLaneList *lanes, const char *status);
HL_API void hl_lane_list_set_empty_message(HlLaneList *lanes, const char *title,
                                           const char *advice);

/* The subject is a node or a marker. A row's bars come in order of time, and do not overlap. */
HL_API void hl_bar_list_add(HlBarList *bars, uint32_t row, HlTimeRange time, HlSubject subject);

/* The part of a lane that is in sight. */
typedef struct {
    size_t size;
    uint32_t lane;
    uint32_t first_row;
    uint32_t end_row;
    HlTimeRange time;
    int64_t step_ns; /* one bar in each row is enough for this much time */
} HlLaneWindow;

typedef struct {
    size_t size;

    /* On a worker, for each filter and each set of options: adds the lanes, and returns an index.
     */
    void *(*make_index)(HlSnapshot *snapshot, const HlOptions *options, HlLaneList *lanes);
    GDestroyNotify free_index;

    /* For each frame, so its time must follow the number of steps and not the size of the trace. */
    void (*list_bars)(void *index, const HlLaneWindow *window, HlBarList *bars);

    /* Optional. Corrects the time of a bar that was listed roughly, for a tooltip. */
    void (*measure_bar)(void *index, uint32_t lane, HlSubject subject, int64_t near_ns,
                        HlTimeRange *time);
} HlLaneSource;

/* `source` must outlive it. */
HL_API void *hl_lanes_new(HlView *view, const HlLaneSource *source);
HL_API void hl_lanes_free(void *lanes);
HL_API void hl_lanes_update(void *lanes, HlChanges changes);
HL_API void hl_lanes_draw(void *lanes, HlCanvas *canvas);
HL_API bool hl_lanes_handle_event(void *lanes, const HlEvent *event);
HL_API void hl_lanes_hit_test(void *lanes, double x, double y, HlHit *hit);
HL_API void hl_lanes_get_focus(void *lanes, HlHit *hit);
HL_API void hl_lanes_activate(void *lanes, const char *action);

#define HL_LANES_CALLBACKS                                                                         \
    .destroy = hl_lanes_free, .update = hl_lanes_update, .draw = hl_lanes_draw,                    \
    .event = hl_lanes_handle_event, .hit_test = hl_lanes_hit_test,                                 \
    .get_focus = hl_lanes_get_focus, .activate = hl_lanes_activate

G_END_DECLS
