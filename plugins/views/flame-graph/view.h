/* What the parts of the flame graph's view share: view.c keeps the layout and the zoom, draw.c
 * paints and input.c listens. */
#pragma once

#include "flame.h"

enum {
    LEAST_WIDTH = 3, /* a narrower call is a sliver */
};

typedef struct {
    HlView *view;
    Layout *layout; /* NULL until the first arrives */
    Span window;
    GArray *zoom_path;   /* the call that the window follows when weights change, or NULL */
    GArray *picked_path; /* the box last selected in the inverted graph, or NULL */
    double laid_out_width;
    bool has_own_zoom; /* so the one that the analysis keeps no longer counts */
    bool is_inverted;
    bool by_module;
    bool reveal_selection; /* once the next layout arrives */
    char *detail;          /* of the last hit */
} Flame;

/* --- view.c --- */

/* The snapshot, or its baseline. */
HlSnapshot *flame_get_widths(const Flame *self);

double flame_get_window_width(const Flame *self);

/* These need a layout. */
HlFlames flame_get_flames(const Flame *self);
HlRect flame_get_rect(const Flame *self, const Box *box);

/* Whether the layout's node ids are those of the analysis. */
bool flame_is_current(const Flame *self);

HlNodeId flame_get_selected_node(const Flame *self);

/* Whether the selection is this box's call path. With only a function selected, every box of that
 * function is. */
bool flame_is_selected_path(const Flame *self, const Box *box);

/* The selected call path's box, or the widest box of the selected function. If there is none,
 * its index is 0. */
guint flame_find_selected(const Flame *self);
const Box *flame_find_selected_box(const Flame *self);

void flame_reveal_selection(Flame *self);
void flame_move_window(Flame *self, double left, double width);
void flame_zoom_to_node(Flame *self, HlNodeId node);
void flame_zoom_to_box(Flame *self, const Box *box);

/* `anchor` is the place that stays still, from 0 at the left edge to 1 at the right. */
void flame_zoom_by(Flame *self, double factor, double anchor);

void flame_pan_by(Flame *self, double distance);

/* --- draw.c --- */

void flame_update_legend(Flame *self);
