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

HlRect hl_flames_get_rect(HlView *view, double left, double right, uint32_t row)
{
    double room = hl_flames_get_width(view);
    double width = (fmin(right, 1) - fmax(left, 0)) * room;
    return (HlRect){SIDE_MARGIN + fmax(left, 0) * room,
                    TOP_MARGIN + (double)row * PITCH - hl_view_get_viewport(view)->scroll_y,
                    width >= LEAST_WITH_GAP ? width - 1 : width, PITCH - 1};
}

uint32_t hl_flames_find_row(HlView *view, double y)
{
    double row = floor((y + hl_view_get_viewport(view)->scroll_y - TOP_MARGIN) / PITCH);
    return row >= 0 && row < HL_NONE ? (uint32_t)row : HL_NONE;
}

void hl_flames_get_visible_rows(HlView *view, uint32_t *first, uint32_t *end)
{
    const HlViewport *viewport = hl_view_get_viewport(view);
    *first = (uint32_t)(fmax(viewport->scroll_y - TOP_MARGIN, 0) / PITCH);
    *end = (uint32_t)((viewport->scroll_y + viewport->height) / PITCH) + 1;
}

void hl_flames_set_rows(HlView *view, uint32_t count)
{
    hl_view_set_content_height(view, 2 * TOP_MARGIN + (double)count * PITCH, 0);
}

void hl_flames_reveal_row(HlView *view, uint32_t row)
{
    hl_view_reveal(view, (double)row * PITCH, PITCH + 2 * TOP_MARGIN);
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
