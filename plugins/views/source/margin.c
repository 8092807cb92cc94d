/* Draws what stands between the weights and the text:
 *
 *     ┌ for     99.8%  ▸      a bracket for each loop, branch and case that has weight,
 *     │ ┌ if    69.6%  ▸      and an arrow where a line unfolds to its instructions
 *     │ └
 *     └
 */
#include "view.h"

#include <math.h>

enum {
    INSET = 6,
    LANE = 8,
    MAX_LANES = 8, /* deeper brackets share the last */
    HOOK = 6,
    LABEL_WIDTH = 88,
    SHARE_WIDTH = 44,
    ARROW_WIDTH = 16,
    LEAST_VIEW_WITH_LABELS = 500, /* a narrower one needs the room for the text */
};

bool source_has_room_for_labels(const SourceView *self)
{
    return hl_view_get_viewport(self->view)->width - side_columns_get_width(&self->columns) >=
           LEAST_VIEW_WITH_LABELS;
}

double source_measure_margin(const SourceView *self)
{
    if (self->listing->depth == 0)
        return ARROW_WIDTH;
    return INSET + LANE * MIN(self->listing->depth, MAX_LANES) +
           (self->has_labels ? LABEL_WIDTH : 0) + ARROW_WIDTH;
}

static double get_middle(const SourceView *self, uint32_t row)
{
    return self->margin.y + ((double)row - self->margin_row + 0.5) * HL_SHEET_ROW_HEIGHT;
}

static uint32_t get_last_row(const SourceView *self, uint32_t line)
{
    return source_get_line_row(self, line) +
           (source_is_unfolded(self, line) ? listing_get_line(self->listing, line)->n_instructions
                                           : 0);
}

static void draw_bracket(const SourceView *self, HlCanvas *canvas, const Bracket *bracket,
                         uint32_t end_row)
{
    uint32_t first = source_get_line_row(self, bracket->first);
    uint32_t last = get_last_row(self, bracket->last);
    if (bracket->total == 0 || last < self->margin_row)
        return;
    bool is_loop = bracket->construct.kind == CONSTRUCT_LOOP;
    HlColor color = hl_canvas_get_color(canvas, is_loop ? HL_COLOR_TYPE : HL_COLOR_SECONDARY_TEXT);
    double x = floor(self->margin.x) + INSET + LANE * MIN(bracket->depth, MAX_LANES - 1) + 0.5;
    /* The path ends just out of sight, since cairo would work out every dash. */
    double top =
        floor(get_middle(self, first < self->margin_row ? self->margin_row - 1 : first)) + 0.5;
    double bottom = floor(get_middle(self, MIN(last, end_row + 1))) + 0.5;

    cairo_t *cr = hl_canvas_get_cairo(canvas);
    cairo_save(cr);
    hl_canvas_set_color(canvas, color);
    cairo_set_line_width(cr, 1);
    cairo_set_dash(cr, (const double[]){3}, is_loop ? 0 : 1, 0);
    cairo_move_to(cr, x + HOOK, top);
    cairo_line_to(cr, x, top);
    if (last > first) {
        cairo_line_to(cr, x, bottom);
        cairo_line_to(cr, x + HOOK, bottom);
    }
    cairo_stroke(cr);
    cairo_restore(cr);
    if (first < self->margin_row || !self->has_labels)
        return;

    double y = get_middle(self, first) - HL_SHEET_ROW_HEIGHT / 2.0;
    double right = self->margin.x + self->margin.width - ARROW_WIDTH;
    HlRect word = {x + HOOK + 3, y, right - SHARE_WIDTH - x - HOOK, HL_SHEET_ROW_HEIGHT};
    HlRect share = {right - SHARE_WIDTH, y, SHARE_WIDTH, HL_SHEET_ROW_HEIGHT};
    hl_canvas_draw_text(canvas, word, bracket->construct.keyword, HL_TEXT_TINY, color);
    hl_canvas_draw_text(canvas, share, hl_format_share(bracket->total, self->listing->whole).text,
                        HL_TEXT_TINY | HL_TEXT_BOLD | HL_TEXT_RIGHT | HL_TEXT_SQUEEZED, color);
}

static bool has_arrow(const SourceView *self, uint32_t index)
{
    const Row *row = source_get_row(self, index);
    return row->kind == ROW_LINE && listing_get_line(self->listing, row->line)->n_instructions > 0;
}

static void draw_arrow(const SourceView *self, HlCanvas *canvas, uint32_t row)
{
    cairo_t *cr = hl_canvas_get_cairo(canvas);
    bool is_open = source_is_unfolded(self, source_get_row(self, row)->line);
    cairo_save(cr);
    hl_canvas_set_color(canvas,
                        hl_canvas_get_color(canvas, is_open ? HL_COLOR_TEXT : HL_COLOR_BAR));
    cairo_translate(cr, self->margin.x + self->margin.width - ARROW_WIDTH / 2.0,
                    get_middle(self, row));
    cairo_rotate(cr, is_open ? G_PI_2 : 0);
    cairo_move_to(cr, -2, -3.5);
    cairo_line_to(cr, 2.5, 0);
    cairo_line_to(cr, -2, 3.5);
    cairo_fill(cr);
    cairo_restore(cr);
}

void source_draw_margin(void *state, HlCanvas *canvas, HlRect area, uint32_t first, uint32_t end)
{
    SourceView *self = state;
    self->margin = side_columns_draw(&self->columns, canvas, area, first, end);
    self->margin_row = first;
    for (guint i = 0; i < self->listing->brackets->len; i++) {
        const Bracket *bracket = listing_get_bracket(self->listing, i);
        if (source_get_line_row(self, bracket->first) >= end)
            break;
        draw_bracket(self, canvas, bracket, end);
    }
    for (uint32_t row = first; row < end; row++) {
        if (has_arrow(self, row))
            draw_arrow(self, canvas, row);
    }
}

uint32_t source_find_arrow(const SourceView *self, double x, double y)
{
    HlRect arrows = self->margin;
    arrows.x += arrows.width - ARROW_WIDTH;
    arrows.width = ARROW_WIDTH;
    if (!hl_rect_contains(arrows, x, y))
        return HL_NONE;
    uint32_t row = self->margin_row + (uint32_t)((y - arrows.y) / HL_SHEET_ROW_HEIGHT);
    return row < self->rows->len && has_arrow(self, row) ? source_get_row(self, row)->line
                                                         : HL_NONE;
}
