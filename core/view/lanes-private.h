/* lanes.c keeps the bars that are in sight and takes the input; lanes-paint.c draws them. */
#pragma once

#include "query/chains.h"
#include "view/view-private.h"

#include <hotloupe/lanes.h>

enum {
    HL_LANE_ROW_HEIGHT = 20,
    HL_LANE_PADDING = 2, /* above its first row, and below its last */
    HL_LANE_STEP = 2,    /* the width that one bar stands for, at least */
};

typedef struct {
    const char *title;
    char *figure;
    HlSubject subject;
    uint32_t n_rows;
    double top; /* below the ruler */
} HlLaneRow;

struct HlLaneList {
    HlLaneSource source;
    HlSnapshot *snapshot;
    HlOptions *options;
    HlChains *chains; /* or NULL */
    void *index;
    GArray *lanes; /* HlLaneRow */
    double height;
    char *status;
    char *empty_title;
    char *empty_advice;
};

typedef struct {
    HlTimeRange time;
    HlSubject subject;
    uint32_t lane;
    uint32_t row;
} HlBar;

struct HlBarList {
    GArray *bars; /* HlBar */
    uint32_t lane;
};

typedef struct {
    HlView *view;
    HlLaneSource source;
    HlTimeAxis *axis;
    HlLaneList *list;  /* NULL until the first arrives */
    GArray *bars;      /* those in sight */
    HlBar cursor;      /* its subject is HL_SUBJECT_NONE if there is none */
    HlMarkerId marker; /* the selected one, once it has been brought into sight */
    char *detail;      /* of the last hit */
} HlLanes;

static inline const HlLaneRow *hl_lanes_get_lane(const HlLanes *self, uint32_t lane)
{
    return &g_array_index(self->list->lanes, HlLaneRow, lane);
}

/* The lane at a height below the ruler, or past the last their number. */
uint32_t hl_lanes_find_lane(const HlLanes *self, double y);

/* In the viewport. A bar's is cut to the axis. */
HlRect hl_lanes_get_lane_rect(const HlLanes *self, uint32_t lane);
HlRect hl_lanes_get_bar_rect(const HlLanes *self, const HlBar *bar);

/* Whether the bars' node ids are those of the view's snapshot. */
bool hl_lanes_are_current(const HlLanes *self);

/* The functions of the chain that a bar stands for, or NULL. */
GArray *hl_lanes_follow_chain(const HlLanes *self, const HlBar *bar);
