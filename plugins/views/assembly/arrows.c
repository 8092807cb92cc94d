/* The arrows of jumps, in the margin. Jumps to one block share a lane. */
#include "assembly.h"

#include <math.h>

enum {
    MAX_LANES = 8, /* a jump that finds none free is drawn only at the cursor */
    LANE_WIDTH = 6,
    STUB = 14,
};

typedef struct {
    uint32_t top;
    uint32_t bottom;
    guint first; /* its arrows */
    guint end;
} Bunch;

static int compare_targets(const void *a, const void *b)
{
    return (((const Arrow *)a)->to > ((const Arrow *)b)->to) -
           (((const Arrow *)a)->to < ((const Arrow *)b)->to);
}

static int compare_lengths(const void *left, const void *right)
{
    const Bunch *a = left;
    const Bunch *b = right;
    return (a->bottom - a->top > b->bottom - b->top) - (a->bottom - a->top < b->bottom - b->top);
}

double arrows_lay_out(GArray *arrows)
{
    g_array_sort(arrows, compare_targets);
    Arrow *items = (void *)arrows->data;
    g_autoptr(GArray) bunches = g_array_new(FALSE, FALSE, sizeof(Bunch));
    uint32_t last_row = 0;
    for (guint first = 0, end = 0; first < arrows->len; first = end) {
        Bunch bunch = {items[first].to, items[first].to, first};
        for (; end < arrows->len && items[end].to == items[first].to; end++)
            bunch = (Bunch){MIN(bunch.top, items[end].from), MAX(bunch.bottom, items[end].from),
                            first, end + 1};
        last_row = MAX(last_row, bunch.bottom);
        g_array_append_val(bunches, bunch);
    }
    g_array_sort(bunches, compare_lengths);

    g_autofree uint8_t *taken = g_new0(uint8_t, last_row + 1); /* a bit for each lane */
    uint32_t n_lanes = 0;
    for (guint i = 0; i < bunches->len; i++) {
        Bunch bunch = g_array_index(bunches, Bunch, i);
        unsigned used = 0;
        for (uint32_t row = bunch.top; row <= bunch.bottom && used != UINT8_MAX; row++)
            used |= taken[row];
        uint32_t lane = (uint32_t)g_bit_nth_lsf(~used, -1);
        for (uint32_t row = bunch.top; row <= bunch.bottom && lane < MAX_LANES; row++)
            taken[row] |= 1U << lane;
        for (guint k = bunch.first; k < bunch.end; k++)
            items[k].lane = lane;
        n_lanes = MAX(n_lanes, lane + 1);
    }
    return n_lanes ? STUB + n_lanes * LANE_WIDTH : 0;
}

static void draw_arrow(HlCanvas *canvas, const Arrow *arrow, HlRect area, uint32_t first,
                       uint32_t end)
{
    cairo_t *cr = hl_canvas_get_cairo(canvas);
    double ends[2];
    for (int i = 0; i < 2; i++) {
        double row = CLAMP((double)(i ? arrow->to : arrow->from), first - 1.0, end);
        ends[i] = floor(area.y + (row - first + 0.5) * HL_SHEET_ROW_HEIGHT) + 0.5;
    }
    double right = area.x + area.width - 1;
    double x = floor(right - STUB + 3 - arrow->lane * (double)LANE_WIDTH) + 0.5;
    double turn = ends[1] > ends[0] ? 3 : -3;
    cairo_move_to(cr, right, ends[0]);
    cairo_line_to(cr, x + 3, ends[0]);
    cairo_line_to(cr, x, ends[0] + turn);
    cairo_line_to(cr, x, ends[1] - turn);
    cairo_line_to(cr, x + 3, ends[1]);
    cairo_line_to(cr, right - 4, ends[1]);
    cairo_stroke(cr);
    cairo_move_to(cr, right, ends[1]);
    cairo_rel_line_to(cr, -6, -3);
    cairo_rel_line_to(cr, 0, 6);
    cairo_fill(cr);
}

void arrows_draw(const GArray *arrows, HlCanvas *canvas, HlRect area, uint32_t first, uint32_t end,
                 uint32_t cursor)
{
    static const HlColorRole layers[] = {HL_COLOR_BAR, HL_COLOR_TYPE, HL_COLOR_SELECTION};
    for (size_t layer = 0; layer < G_N_ELEMENTS(layers); layer++) {
        hl_canvas_set_color(canvas, hl_canvas_get_color(canvas, layers[layer]));
        cairo_set_line_width(hl_canvas_get_cairo(canvas), layer ? 1.4 : 1);
        unsigned passing = 0; /* the lanes whose line through the whole view is drawn */
        for (guint i = 0; i < arrows->len; i++) {
            const Arrow *arrow = &g_array_index(arrows, Arrow, i);
            uint32_t top = MIN(arrow->from, arrow->to);
            uint32_t bottom = MAX(arrow->from, arrow->to);
            bool is_current = arrow->from == cursor || arrow->to == cursor;
            bool passes = top < first && bottom >= end;
            if ((is_current ? 2 : arrow->is_back_edge) != layer || top >= end || bottom < first ||
                (arrow->lane >= MAX_LANES && !is_current) ||
                (passes && (passing & 1U << arrow->lane)))
                continue;
            passing |= (unsigned)passes << arrow->lane;
            draw_arrow(canvas, arrow, area, first, end);
        }
    }
}
