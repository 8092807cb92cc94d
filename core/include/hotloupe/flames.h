/* The one flame graph: it places boxes, finds them, walks among them and paints them. A view says
 * which boxes there are and what each shows. For a tree of rows, hl_table_show_as_flames() does
 * that too. */
#pragma once

#include <hotloupe/view.h>

G_BEGIN_DECLS

/* Part of the graph's width. The whole graph is 0 to 1. */
typedef struct {
    double left;
    double right;
} HlFlameSpan;

/* The first member of a view's own box. Those are kept in a GArray, in which the root is first, and
 * each box comes after its parent and after its siblings to the left. */
typedef struct {
    HlFlameSpan span;
    int64_t weight;
    guint parent;    /* an index; the root's is 0 */
    guint row;       /* 0 is on top. A box in its parent's row is hidden behind it */
    bool is_slivers; /* stands for all the siblings that are too narrow to draw */
} HlFlameBox;

static inline HlFlameBox *hl_flames_get_box(const GArray *boxes, guint index)
{
    return (void *)(boxes->data + (size_t)index * g_array_get_element_size((GArray *)boxes));
}

/* Puts a box at `left`, which it moves past the box. `total` is the root's weight. Returns whether
 * any of it lies in the window. Any thread. */
HL_API bool hl_flames_place(HlFlameBox *box, int64_t total, HlFlameSpan window, double *left);

/* The boxes that a view shows, and the part of them that fills its width. */
typedef struct {
    HlView *view;
    const GArray *boxes;
    HlFlameSpan window;
} HlFlames;

/* The width that the boxes share. */
HL_API double hl_flames_get_width(HlView *view);

/* A place in the viewport as a part of that width, from 0 to 1. */
HL_API double hl_flames_locate(HlView *view, double x);

/* Makes the view as high as the boxes need. */
HL_API void hl_flames_fit_height(HlFlames flames);
HL_API void hl_flames_reveal(HlFlames flames, guint index);

HL_API HlRect hl_flames_get_rect(HlFlames flames, HlFlameSpan span, guint row);

/* The index of the box at a place in the viewport, or HL_NONE. */
HL_API guint hl_flames_find_box(HlFlames flames, double x, double y);

/* Where an arrow key leads: to the parent, the first child or a sibling. HL_NONE if there is none.
 */
HL_API guint hl_flames_find_neighbor(HlFlames flames, guint index, uint32_t key);

/* Paints the slivers, and has `draw` paint each other box in sight. */
HL_API void hl_flames_draw(HlFlames flames, HlCanvas *canvas,
                           void (*draw)(const void *data, HlCanvas *canvas, guint index,
                                        HlRect rect),
                           const void *data);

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
