/* Draws a function's name as lists show it: its colour, a dimmed qualifier, and tags. */
#include "symbols/names.h"
#include "draw/canvas-private.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/format.h>

enum {
    SWATCH = 8,
};

static HlRect centered(HlRect rect, double width, double height)
{
    return (HlRect){rect.x, rect.y + (rect.height - height) / 2, width, height};
}

static void advance(HlRect *rect, double distance)
{
    rect->x += distance;
    rect->width -= distance;
}

static void draw_tag(HlCanvas *canvas, HlRect rect, const char *tag)
{
    HlRect pill = centered(rect, hl_canvas_measure_text(canvas, tag, HL_TEXT_TINY) + 12, 16);
    if (pill.width > rect.width)
        return;
    hl_canvas_outline(canvas, pill, 4, hl_canvas_get_color(canvas, HL_COLOR_DIVIDER));
    hl_canvas_draw_text(canvas, pill, tag, HL_TEXT_TINY | HL_TEXT_CENTERED,
                        hl_canvas_get_color(canvas, HL_COLOR_SECONDARY_TEXT));
}

void hl_canvas_draw_swatch(HlCanvas *canvas, HlRect rect, HlCategoryId category)
{
    hl_canvas_fill(canvas, centered(rect, SWATCH, SWATCH), 2,
                   hl_canvas_get_solid(canvas, category));
}

/* So that the direction of a change does not rest on colour alone. */
static void draw_arrow(HlCanvas *canvas, HlRect rect, HlBoxStyle style)
{
    double tip = style & HL_BOX_MORE ? -1 : 1;
    cairo_move_to(canvas->cr, rect.x + SWATCH / 2.0, rect.y + rect.height / 2 + 4 * tip);
    cairo_rel_line_to(canvas->cr, 4.5, -7 * tip);
    cairo_rel_line_to(canvas->cr, -9, 0);
    hl_canvas_set_color(canvas, hl_canvas_get_change_ink(canvas, style));
    cairo_fill(canvas->cr);
}

void hl_canvas_draw_function(HlCanvas *canvas, HlRect rect, const HlFunction *function,
                             HlBoxStyle style)
{
    HlColor ink = hl_canvas_get_color(canvas, HL_COLOR_TEXT);
    HlColor dim = hl_canvas_get_color(canvas, HL_COLOR_SECONDARY_TEXT);
    bool is_marked =
        function->category >= HL_CATEGORY_FIRST_MARK && function->category < HL_CATEGORY_FIRST_OWN;
    if (style & (HL_BOX_MORE | HL_BOX_LESS))
        draw_arrow(canvas, rect, style);
    else if ((style & HL_BOX_NOISE) && !is_marked)
        ink = style & (HL_BOX_SELECTED | HL_BOX_MATCH) ? ink : dim;
    else if (function->flags & HL_FUNCTION_UNNAMED)
        hl_canvas_hatch(canvas, centered(rect, SWATCH, SWATCH), dim);
    else
        hl_canvas_draw_swatch(
            canvas, rect,
            hl_category_for_owner(function->category, !(function->flags & HL_FUNCTION_MINE)));
    advance(&rect, HL_SWATCH_ROOM);

    const char *name = function->label;
    size_t own_start = hl_name_measure_qualifier(name);
    size_t own_end = hl_name_find_place(name).name_length;
    if (name[own_end] != ' ' || own_end <= own_start)
        own_end = strlen(name);
    g_autofree char *qualifier = g_strndup(name, own_start);
    g_autofree char *own = g_strndup(name + own_start, own_end - own_start);
    const char *place = name + own_end;

    /* The place may be all that tells two rows apart, so the name gives way to it. */
    double place_width =
        fmin(hl_canvas_measure_text(canvas, place, HL_TEXT_NORMAL), rect.width * 0.6);
    rect.width -= place_width;
    HlTextStyle own_style = style & HL_BOX_SELECTED ? HL_TEXT_BOLD : HL_TEXT_NORMAL;
    double own_width = hl_canvas_measure_text(canvas, own, own_style);
    /* The qualifier gives way first, down to a third of the room. */
    HlRect qualifier_rect = rect;
    qualifier_rect.width = fmin(hl_canvas_measure_text(canvas, qualifier, HL_TEXT_NORMAL),
                                fmax(rect.width - own_width, rect.width / 3));

    if (style & HL_BOX_MATCH) {
        HlRect mark = centered(rect, fmin(qualifier_rect.width + own_width, rect.width) + 6, 18);
        mark.x -= 3;
        hl_canvas_fill(canvas, mark, 3, hl_canvas_get_color(canvas, HL_COLOR_MATCH));
    }
    advance(&rect, hl_canvas_draw_text(canvas, qualifier_rect, qualifier, HL_TEXT_NORMAL,
                                       style & HL_BOX_MATCH ? ink : dim));
    advance(&rect, hl_canvas_draw_text(canvas, rect, own, own_style, ink));
    rect.width += place_width;
    advance(&rect, hl_canvas_draw_text(canvas, rect, place, HL_TEXT_NORMAL, dim) + 8);
    if (function->flags & HL_FUNCTION_OF_OTHER_RUN)
        draw_tag(canvas, rect, _("not in this trace"));
    else if (function->flags & HL_FUNCTION_UNNAMED)
        draw_tag(canvas, rect, _("no symbols"));
    else if (function->flags & HL_FUNCTION_INLINED)
        draw_tag(canvas, rect, _("inlined"));
}
