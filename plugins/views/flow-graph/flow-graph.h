/* The flow graph view: a function's blocks as boxes, and the jumps between them as edges. */
#pragma once

#include "layout.h"

/* --- page.c: what is made on a worker --- */

typedef struct {
    HlCost cost;
    uint32_t hottest; /* an instruction: its first, if none has weight */
} Heat;

typedef struct {
    HlCode *code;
    Layout *layout;    /* NULL if there are no instructions, or if graphviz failed */
    Heat *heats;       /* of each node */
    GArray *hot_nodes; /* those with weight, heaviest first */
} Page;

/* Takes `code` over. `before` may be empty; its layout is used again if that fits. */
void page_init(Page *page, HlCode *code, const Page *before, GCancellable *cancellable);
void page_clear(Page *page);

/* A merged node stands for the block that has its hottest instruction. */
const HlBlock *page_get_block(const Page *page, uint32_t node);
HlSpot page_get_spot(const Page *page, uint32_t node);

/* "B4" or "12 blocks", and then such as "entry · line 222". */
char *page_dup_name(const Page *page, uint32_t node);
char *page_dup_tags(const Page *page, uint32_t node);

/* --- The view --- */

typedef enum {
    STATE_SELECTED = 1 << 0,
    STATE_MARKED = 1 << 1,
} State;

typedef struct {
    HlView *view;
    Page page;       /* empty until the first arrives */
    uint8_t *states; /* of each node */
    uint32_t cursor; /* a node, if there is a layout */

    /* Left and Right go through the other ways that the last Up or Down could have gone. */
    uint32_t origin; /* or HL_NONE */
    bool went_down;

    double zoom;        /* past 1, boxes list their instructions */
    double scroll_x;    /* the host keeps the other */
    bool is_fitted;     /* and it stays so when the size changes */
    double start_width; /* of the viewport, when the zoom was last chosen for the user */
    GVariant *place;    /* as it was in an earlier profile of a recording, until the first page */
    char *detail;
} FlowGraph;

void *flow_graph_create(HlView *view);
void flow_graph_destroy(void *state);
void flow_graph_update(void *state, HlChanges changes);
void flow_graph_draw(void *state, HlCanvas *canvas);
bool flow_graph_handle_event(void *state, const HlEvent *event);
void flow_graph_hit_test(void *state, double x, double y, HlHit *hit);
void flow_graph_get_focus(void *state, HlHit *hit);
void flow_graph_activate(void *state, const char *action);

/* --- camera.c: which part of which drawing is in sight. All need a layout. --- */

#define ZOOM_STEP 1.25

const Drawing *camera_get_drawing(const FlowGraph *self);
double camera_get_scale(const FlowGraph *self);

/* From the viewport to the drawing, and back. */
Point camera_find_point(const FlowGraph *self, double x, double y);
HlRect camera_place_rect(const FlowGraph *self, HlRect rect);

void camera_pan(FlowGraph *self, double dx, double dy);
void camera_zoom(FlowGraph *self, double zoom, double x, double y);
void camera_fit(FlowGraph *self);

/* After a change of size or of layout. */
void camera_update(FlowGraph *self);

/* Brings the cursor's hottest instruction to the middle at this zoom. */
void camera_center(FlowGraph *self, double zoom);

/* The same at a zoom that can be read, and if it can be, shows the whole width. */
void camera_start(FlowGraph *self);

/* Moves only if the cursor is out of sight. */
void camera_reveal(FlowGraph *self);
