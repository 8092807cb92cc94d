/* See flames.h. */
#include "analysis/analysis-private.h"
#include "base/base.h"

#include <hotloupe/flames.h>
#include <math.h>

enum {
    SIDE_MARGIN = 8,
    TOP_MARGIN = 6,
    PITCH = 20,
    LEAST_WITH_GAP = 2, /* a narrower box would vanish in the gap to its neighbour */
};

double hl_flames_get_width(HlView *view)
{
    return fmax(hl_view_get_viewport(view)->width - 2 * SIDE_MARGIN, 1);
}

double hl_flames_locate(HlView *view, double x)
{
    return CLAMP((x - SIDE_MARGIN) / hl_flames_get_width(view), 0, 1);
}

bool hl_flames_place(HlFlameBox *box, int64_t total, HlFlameSpan window, double *left)
{
    box->span = (HlFlameSpan){*left, *left + (double)box->weight / (double)MAX(total, 1)};
    *left = box->span.right;
    return box->span.right > window.left && box->span.left < window.right;
}

void hl_flames_fit_height(HlFlames flames)
{
    guint last = 0;
    for (guint i = 0; i < flames.boxes->len; i++)
        last = MAX(last, hl_flames_get_box(flames.boxes, i)->row);
    hl_view_set_content_height(flames.view, 2 * TOP_MARGIN + (last + 1.0) * PITCH, 0);
}

void hl_flames_reveal(HlFlames flames, guint index)
{
    hl_view_reveal(flames.view, (double)hl_flames_get_box(flames.boxes, index)->row * PITCH,
                   PITCH + 2 * TOP_MARGIN);
}

HlRect hl_flames_get_rect(HlFlames flames, HlFlameSpan span, guint row)
{
    double room = hl_flames_get_width(flames.view);
    double shown = flames.window.right - flames.window.left;
    double left = fmax((span.left - flames.window.left) / shown, 0);
    double width = (fmin((span.right - flames.window.left) / shown, 1) - left) * room;
    return (HlRect){SIDE_MARGIN + left * room,
                    TOP_MARGIN + (double)row * PITCH - hl_view_get_viewport(flames.view)->scroll_y,
                    width >= LEAST_WITH_GAP ? width - 1 : width, PITCH - 1};
}

/* The first box from `*index` on that lies in a row between two heights of the viewport. */
static bool find_between(HlFlames flames, double top, double bottom, guint *index, HlRect *rect)
{
    double offset = hl_view_get_viewport(flames.view)->scroll_y - TOP_MARGIN;
    double first = floor((top + offset) / PITCH);
    double last = floor((bottom + offset) / PITCH);
    for (; *index < flames.boxes->len; ++*index) {
        const HlFlameBox *box = hl_flames_get_box(flames.boxes, *index);
        if (box->row < first || box->row > last ||
            (*index > 0 && box->row == hl_flames_get_box(flames.boxes, box->parent)->row))
            continue;
        *rect = hl_flames_get_rect(flames, box->span, box->row);
        if (rect->width > 0)
            return true;
    }
    return false;
}

guint hl_flames_find_box(HlFlames flames, double x, double y)
{
    HlRect rect;
    for (guint i = 0; find_between(flames, y, y, &i, &rect); i++) {
        if (x >= rect.x && x < rect.x + rect.width + 1)
            return i;
    }
    return HL_NONE;
}

guint hl_flames_find_neighbor(HlFlames flames, guint index, uint32_t key)
{
    guint parent = key == HL_KEY_DOWN ? index : hl_flames_get_box(flames.boxes, index)->parent;
    if (index == 0 && key != HL_KEY_DOWN)
        return HL_NONE;
    if (key == HL_KEY_UP)
        return parent;
    while ((index += key == HL_KEY_LEFT ? -1 : 1) > parent && index < flames.boxes->len) {
        const HlFlameBox *box = hl_flames_get_box(flames.boxes, index);
        if (box->parent == parent && !box->is_slivers)
            return index;
    }
    return HL_NONE;
}

void hl_flames_draw(HlFlames flames, HlCanvas *canvas,
                    void (*draw)(const void *data, HlCanvas *canvas, guint index, HlRect rect),
                    const void *data)
{
    double height = hl_view_get_viewport(flames.view)->height;
    HlRect rect;
    for (guint i = 0; find_between(flames, 0, height, &i, &rect); i++) {
        if (hl_flames_get_box(flames.boxes, i)->is_slivers)
            hl_canvas_fill(canvas, rect, 0, hl_canvas_get_color(canvas, HL_COLOR_GRID));
        else
            draw(data, canvas, i, rect);
    }
}

HlBoxStyle hl_flames_style_function(HlView *view, const HlSnapshot *snapshot, HlFunctionId function,
                                    HlNodeId node)
{
    HlFunctionFlags flags = hl_snapshot_get_function(snapshot, function)->flags;
    bool is_inlined = node == HL_NONE
                          ? flags & HL_FUNCTION_INLINED
                          : hl_snapshot_get_tree(snapshot)->flags[node] & HL_NODE_INLINED;
    bool is_selected = function == hl_analysis_get_selected_function(hl_view_get_analysis(view));
    return (is_inlined ? HL_BOX_INLINED : 0) | (flags & HL_FUNCTION_UNNAMED ? HL_BOX_UNNAMED : 0) |
           (hl_snapshot_is_match(hl_view_get_snapshot(view), function) ? HL_BOX_MATCH : 0) |
           (is_selected ? HL_BOX_RELATED : 0) |
           (flags & HL_FUNCTION_MINE ? HL_BOX_MINE : HL_BOX_OTHERS);
}

void hl_flames_keep_zoom(HlView *view, const HlFlameZoom *zoom)
{
    HlFlameZoom whole;
    hl_struct_copy(&whole, sizeof whole, zoom);
    hl_analysis_keep_flame_zoom(hl_view_get_analysis(view), &whole);
}

const HlFlameZoom *hl_flames_get_kept_zoom(HlView *view)
{
    return &hl_view_get_analysis(view)->flame_zoom;
}
