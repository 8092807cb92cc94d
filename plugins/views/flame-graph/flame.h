/* The flame graph: the call tree with its root on top, each call as wide as its total. Inverted, it
 * has the running functions on top, and under each its callers. */
#pragma once

#include <hotloupe/hotloupe.h>

typedef HlFlameSpan Span;

typedef struct {
    HlFlameBox base;
    HlFunctionId function;   /* HL_NONE for the root and for slivers */
    HlNodeId node;           /* HL_NONE in an inverted graph and for slivers */
    HlDifference difference; /* in a comparison */
    guint next_in_chain;     /* the index of the box that continues its chain, or 0 */
    bool is_in_chain;        /* it continues one, so it shares that box's row and is not drawn */
} Box;

/* The boxes that one zoom shows. */
typedef struct {
    HlSnapshot *compared; /* the one that was asked about, if it has a baseline; else NULL */
    HlSnapshot *snapshot; /* that gives the widths */
    bool is_inverted;
    GArray *boxes;
} Layout;

static inline double get_share(const HlSnapshot *snapshot, int64_t weight)
{
    return (double)weight / (double)MAX(hl_snapshot_get_total(snapshot), 1);
}

/* Lays out what lies in `window`, down to boxes of `least` width. `widths` is the snapshot or its
 * baseline. */
Layout *layout_new(HlSnapshot *snapshot, HlSnapshot *widths, bool is_inverted, Span window,
                   double least, const HlChains *chains);
void layout_free(Layout *layout);

static inline const Box *layout_get_box(const Layout *layout, guint index)
{
    return &g_array_index(layout->boxes, Box, index);
}

/* The functions of the chain that a box starts, or NULL. */
GArray *layout_list_chain(const Layout *layout, const Box *box);

/* The functions from the top down to a box, as HlFunctionId. */
GArray *layout_list_path(const Layout *layout, const Box *box);
bool layout_is_path(const Layout *layout, const Box *box, const GArray *path);

/* Where a node lies, even if no layout holds it. */
Span layout_locate(const HlSnapshot *snapshot, HlNodeId node);

/* The same for a path of the inverted graph, which is slow. If there is none, the whole graph. */
Span layout_locate_inverted(HlSnapshot *snapshot, const GArray *path);

void *flame_create(HlView *view);
void flame_destroy(void *state);
void flame_update(void *state, HlChanges changes);
void flame_draw(void *state, HlCanvas *canvas);
bool flame_handle_event(void *state, const HlEvent *event);
void flame_hit_test(void *state, double x, double y, HlHit *hit);
void flame_get_focus(void *state, HlHit *hit);
void flame_activate(void *state, const char *action);
