/* The flame graph: the call tree with its root on top, each call as wide as its total. */
#pragma once

#include <hotloupe/hotloupe.h>

/* Part of the graph's width. The whole graph is 0 to 1. */
typedef struct {
    double left;
    double right;
} Span;

typedef struct {
    Span span;
    HlNodeId node;   /* for slivers, their caller */
    bool is_slivers; /* stands for all the siblings that are too narrow to draw */
} Box;

/* The boxes that one zoom shows, row after row, each row from the left. */
typedef struct {
    HlSnapshot *snapshot;
    GArray *boxes;
    GArray *row_starts; /* guint, for each row and one past the last */
} Layout;

/* Lays out what lies in `window`, down to boxes of `least` width. Its cost follows the boxes. */
Layout *layout_new(HlSnapshot *snapshot, Span window, double least);
void layout_free(Layout *layout);
guint layout_count_rows(const Layout *layout);

/* A row's boxes, from the result up to `end`. */
const Box *layout_get_row(const Layout *layout, guint row, const Box **end);

/* Where a node lies, even if no layout holds it, and its row. */
Span layout_locate(const HlSnapshot *snapshot, HlNodeId node, guint *row);

void *flame_create(HlView *view);
void flame_destroy(void *state);
void flame_update(void *state, HlChanges changes);
void flame_draw(void *state, HlCanvas *canvas);
bool flame_handle_event(void *state, const HlEvent *event);
void flame_hit_test(void *state, double x, double y, HlHit *hit);
void flame_get_focus(void *state, HlHit *hit);
void flame_activate(void *state, const char *action);
