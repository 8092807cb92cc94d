/* time-axis.c maps time to position and takes the input; time-axis-paint.c draws. */
#pragma once

#include <hotloupe/time-axis.h>

typedef enum {
    HL_DRAG_NONE,
    HL_DRAG_SELECT,
    HL_DRAG_PAN,
} HlDragKind;

struct HlTimeAxis {
    HlView *view;
    HlAnalysis *analysis;
    HlAxisFlags flags;
    HlDragKind drag;
    int64_t anchor_ns;    /* the end of the range that a drag leaves in place */
    HlRect filter_button; /* where it was last drawn */
};
