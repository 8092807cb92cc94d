/* The rows and boxes of a flame graph, so that all such graphs look and behave alike. A view works
 * out which part of the width each box takes. For a tree of rows, hl_table_show_as_flames() does
 * that too. */
#pragma once

#include <hotloupe/view.h>

G_BEGIN_DECLS

/* The width that the boxes share. */
HL_API double hl_flames_get_width(HlView *view);

/* A place in the viewport as a part of that width, from 0 to 1. */
HL_API double hl_flames_locate(HlView *view, double x);

/* Where a box is drawn, from `left` to `right` as parts of the width. Row 0 is on top. */
HL_API HlRect hl_flames_get_rect(HlView *view, double left, double right, uint32_t row);

/* The row at a height in the viewport, or HL_NONE above the first. */
HL_API uint32_t hl_flames_find_row(HlView *view, double y);

/* The rows that are in sight, up to `end`. The graph may have fewer. */
HL_API void hl_flames_get_visible_rows(HlView *view, uint32_t *first, uint32_t *end);

HL_API void hl_flames_set_rows(HlView *view, uint32_t count);
HL_API void hl_flames_reveal_row(HlView *view, uint32_t row);

/* The style of a function's box under the present search and selection. `node` is its call path in
 * `snapshot`, or HL_NONE. A box of the selected function is HL_BOX_RELATED. */
HL_API HlBoxStyle hl_flames_style_function(HlView *view, const HlSnapshot *snapshot,
                                           HlFunctionId function, HlNodeId node);

/* How far a graph is zoomed in. */
typedef struct {
    size_t size;
    bool is_inverted;
    double left; /* as parts of the whole */
    double right;
    GArray *path; /* HlFunctionId, from the top down to the box that fills the width; or NULL */
} HlFlameZoom;

/* The analysis keeps the last zoom, and takes it along when the trace is read again. Until names
 * have been found for all of its path, that is NULL. The result lasts until the next call. */
HL_API void hl_flames_keep_zoom(HlView *view, const HlFlameZoom *zoom);
HL_API const HlFlameZoom *hl_flames_get_kept_zoom(HlView *view);

G_END_DECLS
