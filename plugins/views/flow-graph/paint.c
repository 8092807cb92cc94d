/* Draws the part of the graph that is in sight, in the drawing's own units. */
#include "flow-graph.h"

#include <glib/gi18n-lib.h>
#include <math.h>

enum {
    RADIUS = 6,
    INSET = 8,
    HEAT_WIDTH = 38,
    HEAT_INSET = 5,
    ARROW_LENGTH = 6,
    STUB_LENGTH = 8,
    BLEED = 16, /* past the viewport, where cut shapes end */
};

#define LEAST_TEXT_SCALE 0.5
#define CODE_STYLE (HL_TEXT_MONO | HL_TEXT_TINY)

typedef struct {
    const FlowGraph *graph;
    const Page *page;
    const Drawing *drawing;
    HlCanvas *canvas;
    cairo_t *cr;
    double scale;
    HlRect sight;
    int64_t whole;
} Pen;

static HlColor color(const Pen *pen, HlColorRole role)
{
    return hl_canvas_get_color(pen->canvas, role);
}

static HlColor tint(const Pen *pen, HlColorRole role, double amount)
{
    return hl_color_mix(color(pen, HL_COLOR_VIEW), color(pen, role), amount);
}

/* cairo's coordinates overflow on shapes that reach far out of sight. */
static Point confine(const Pen *pen, Point point)
{
    HlRect sight = pen->sight;
    return (Point){CLAMP(point.x, sight.x, sight.x + sight.width),
                   CLAMP(point.y, sight.y, sight.y + sight.height)};
}

/* Returns whether any of it is left. */
static bool cut(const Pen *pen, HlRect *rect)
{
    Point start = confine(pen, (Point){rect->x, rect->y});
    Point end = confine(pen, (Point){rect->x + rect->width, rect->y + rect->height});
    *rect = (HlRect){start.x, start.y, end.x - start.x, end.y - start.y};
    return rect->width > 0 && rect->height > 0;
}

static void skip(HlRect *rect, double width)
{
    rect->x += width;
    rect->width -= width;
}

/* --- Loops --- */

static void draw_frame(const Pen *pen, uint32_t index)
{
    HlRect rect = pen->drawing->frames[index];
    if (!cut(pen, &rect))
        return;
    uint32_t loop = FRAME(pen->page->layout, index)->loop;
    uint32_t depth = hl_code_get_loop(pen->page->code, loop)->depth;
    hl_canvas_fill(pen->canvas, rect, RADIUS + 2,
                   tint(pen, HL_COLOR_TYPE, 0.03 * MIN(depth + 1, 5)));
    hl_canvas_outline(pen->canvas, rect, RADIUS + 2, tint(pen, HL_COLOR_TYPE, 0.45));
    if (pen->scale < LEAST_TEXT_SCALE)
        return;
    HlRect label = pen->drawing->labels[index];
    HlLabel share =
        pen->whole > 0
            ? hl_format_share(hl_code_get_loop_cost(pen->page->code, loop).total, pen->whole)
            : (HlLabel){""};
    HlTextStyle bold = HL_TEXT_TINY | HL_TEXT_BOLD;
    HlRect words = label;
    words.width -= hl_canvas_measure_text(pen->canvas, share.text, bold) + 4;
    skip(&label,
         4 + hl_canvas_draw_text(pen->canvas, words, depth > 1 ? _("Inner loop") : _("Loop"),
                                 HL_TEXT_TINY, color(pen, HL_COLOR_TYPE)));
    hl_canvas_draw_text(pen->canvas, label, share.text, bold, color(pen, HL_COLOR_TYPE));
}

/* --- Edges --- */

static Point step_towards(Point from, Point to, double most)
{
    double length = fabs(to.x - from.x) + fabs(to.y - from.y);
    double share = length > 0 ? fmin(most / length, 0.5) : 0;
    return (Point){from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
}

static void draw_arrowhead(const Pen *pen, Point before, Point tip)
{
    double dx = ARROW_LENGTH * ((tip.x > before.x) - (tip.x < before.x));
    double dy = ARROW_LENGTH * ((tip.y > before.y) - (tip.y < before.y));
    cairo_move_to(pen->cr, tip.x, tip.y);
    cairo_line_to(pen->cr, tip.x - dx - 0.6 * dy, tip.y - dy - 0.6 * dx);
    cairo_line_to(pen->cr, tip.x - dx + 0.6 * dy, tip.y - dy + 0.6 * dx);
    cairo_fill(pen->cr);
}

static void draw_line(const Pen *pen, const GArray *line, HlColor ink, double width)
{
    const Point *points = (const void *)line->data;
    Point before = confine(pen, points[0]);
    Point tip = confine(pen, points[line->len - 1]);
    cairo_save(pen->cr);
    cairo_translate(pen->cr, fmod(width, 2) / 2, fmod(width, 2) / 2);
    cairo_move_to(pen->cr, before.x, before.y);
    for (guint i = 1; i + 1 < line->len; i++) {
        Point corner = confine(pen, points[i]);
        double radius = pen->scale < LEAST_TEXT_SCALE ? 0 : RADIUS;
        Point start = step_towards(corner, before, radius);
        Point end = step_towards(corner, confine(pen, points[i + 1]), radius);
        cairo_line_to(pen->cr, start.x, start.y);
        if (radius > 0)
            cairo_curve_to(pen->cr, corner.x, corner.y, corner.x, corner.y, end.x, end.y);
        before = corner;
    }
    Point end = step_towards(tip, before, ARROW_LENGTH / 2.0);
    cairo_line_to(pen->cr, end.x, end.y);
    hl_canvas_set_color(pen->canvas, ink);
    cairo_set_line_width(pen->cr, fmax(width, 0.6 / pen->scale));
    cairo_stroke(pen->cr);
    draw_arrowhead(pen, before, tip);
    cairo_restore(pen->cr);
}

static bool is_in_sight(const Pen *pen, const GArray *line)
{
    const Point *points = (const void *)line->data;
    for (guint i = 1; i < line->len; i++) {
        Point a = points[i - 1];
        Point b = points[i];
        if (cut(pen, &(HlRect){fmin(a.x, b.x), fmin(a.y, b.y), fabs(a.x - b.x) + 1,
                               fabs(a.y - b.y) + 1}))
            return true;
    }
    return false;
}

/* The cursor's come last, since edges share their way. */
static void draw_edges(const Pen *pen, bool of_cursor)
{
    const Layout *layout = pen->page->layout;
    uint32_t cursor = pen->graph->cursor;
    for (uint32_t i = 0; i < layout->edges->len; i++) {
        const Edge *edge = EDGE(layout, i);
        const GArray *line = pen->drawing->lines->pdata[i];
        if ((edge->from == cursor || edge->to == cursor) != of_cursor || !is_in_sight(pen, line))
            continue;
        HlColor ink = edge->is_back_edge ? color(pen, HL_COLOR_TYPE)
                      : of_cursor        ? color(pen, HL_COLOR_SELECTION)
                                         : tint(pen, HL_COLOR_SECONDARY_TEXT, 0.7);
        draw_line(pen, line, ink, edge->is_back_edge || of_cursor ? 2 : 1);
    }
}

/* --- Boxes --- */

typedef struct {
    const Pen *pen;
    HlRect room;
} Typist;

static void type_piece(void *data, const char *text, size_t length, HlColorRole role)
{
    Typist *typist = data;
    HlCanvas *canvas = typist->pen->canvas;
    if (typist->room.width <= 0)
        return;
    g_autofree char *piece = g_strndup(text, length);
    double width = hl_canvas_measure_text(canvas, piece, CODE_STYLE);
    HlColor ink = color(typist->pen, role);
    if (piece[strspn(piece, " ")] &&
        hl_canvas_draw_text(canvas, typist->room, piece, CODE_STYLE, ink) == 0)
        hl_canvas_draw_text(canvas, (HlRect){typist->room.x, typist->room.y, INSET, LINE_HEIGHT},
                            "…", CODE_STYLE, ink);
    skip(&typist->room, width);
}

static void type_tightly(void *data, const char *text, size_t length, HlColorRole role)
{
    type_piece(data, text, *text == ' ' && strspn(text, " ") >= length ? 1 : length, role);
}

static bool lists_instructions(const Pen *pen, uint32_t node)
{
    const Layout *layout = pen->page->layout;
    return pen->drawing == &layout->detailed && NODE(layout, node)->n_blocks == 1;
}

static void draw_instructions(const Pen *pen, uint32_t node, HlRect box)
{
    const HlCode *code = pen->page->code;
    HlRect room = {box.x + INSET, box.y + TITLE_HEIGHT, box.width - 2 * INSET, LINE_HEIGHT};
    if (!lists_instructions(pen, node)) {
        hl_code_spell_instruction(code, pen->page->heats[node].hottest, type_tightly,
                                  &(Typist){pen, room});
        return;
    }
    const HlBlock *block = page_get_block(pen->page, node);
    uint32_t hidden = (uint32_t)fmax((pen->sight.y - room.y) / LINE_HEIGHT, 0);
    room.y += (double)hidden * LINE_HEIGHT;
    skip(&room, HEAT_WIDTH + 3);
    for (uint32_t i = block->first + hidden;
         i < block->end && room.y < pen->sight.y + pen->sight.height; i++) {
        hl_code_spell_instruction(code, i, type_piece, &(Typist){pen, room});
        hl_canvas_draw_heat(pen->canvas,
                            (HlRect){box.x + HEAT_INSET, room.y, HEAT_WIDTH, LINE_HEIGHT - 1},
                            hl_code_get_instruction_cost(code, i).total, pen->whole);
        room.y += LINE_HEIGHT;
    }
}

/* A detailed box may be wider than the pane, so its heat stands at the left. */
static void draw_title(const Pen *pen, uint32_t node, HlRect box)
{
    g_autofree char *name = page_dup_name(pen->page, node);
    g_autofree char *tags = page_dup_tags(pen->page, node);
    int64_t total = pen->page->heats[node].cost.total;
    HlRect room = {box.x + INSET, box.y + 4, box.width - 2 * INSET, LINE_HEIGHT + 1};
    HlRect heat = {box.x + HEAT_INSET, room.y, HEAT_WIDTH, room.height};
    if (lists_instructions(pen, node)) {
        skip(&room, HEAT_WIDTH + 3);
    } else if (total > 0) {
        heat.x = box.x + box.width - HEAT_WIDTH - HEAT_INSET;
        room.width -= HEAT_WIDTH;
    }
    skip(&room, INSET + hl_canvas_draw_text(pen->canvas, room, name, HL_TEXT_SMALL | HL_TEXT_BOLD,
                                            color(pen, HL_COLOR_TEXT)));
    hl_canvas_draw_text(pen->canvas, room, tags, HL_TEXT_TINY, color(pen, HL_COLOR_SECONDARY_TEXT));
    hl_canvas_draw_heat(pen->canvas, heat, total, pen->whole);
}

/* A bar lies on the entry and under an exit, and dots trail from a jump to who knows where. */
static void draw_ends(const Pen *pen, HlBlockFlags flags, HlRect box)
{
    HlRect bar = {box.x + RADIUS, box.y, box.width - 2 * RADIUS, 2};
    if (flags & HL_BLOCK_ENTRY)
        hl_canvas_fill(pen->canvas, bar, 0, color(pen, HL_COLOR_SECONDARY_TEXT));
    bar.y += box.height - bar.height;
    if (flags & HL_BLOCK_EXIT)
        hl_canvas_fill(pen->canvas, bar, 0, color(pen, HL_COLOR_SECONDARY_TEXT));
    for (int y = 2; y < STUB_LENGTH && (flags & HL_BLOCK_UNRESOLVED); y += 4)
        hl_canvas_fill(pen->canvas,
                       (HlRect){box.x + box.width / 2 - 1, box.y + box.height + y, 2, 2}, 0,
                       color(pen, HL_COLOR_KEYWORD));
}

static HlColor get_fill(const Pen *pen, uint32_t node)
{
    HlColor heat =
        hl_canvas_get_heat(pen->canvas, pen->page->heats[node].cost.total, MAX(pen->whole, 1));
    if (pen->scale < LEAST_TEXT_SCALE && heat != color(pen, HL_COLOR_VIEW))
        return heat;
    if (pen->graph->states[node] & STATE_SELECTED)
        return color(pen, HL_COLOR_SELECTED_ROW);
    if (pen->graph->states[node] & STATE_MARKED)
        return hl_color_mix(color(pen, HL_COLOR_VIEW),
                            hl_canvas_get_tint(pen->canvas, HL_CATEGORY_SPOT_MARK), 0.45);
    return color(pen, pen->scale < LEAST_TEXT_SCALE ? HL_COLOR_DIVIDER : HL_COLOR_BAND);
}

static HlRect grow(HlRect rect, double by)
{
    return (HlRect){rect.x - by, rect.y - by, rect.width + 2 * by, rect.height + 2 * by};
}

static void draw_node(const Pen *pen, uint32_t index)
{
    const Node *node = NODE(pen->page->layout, index);
    HlRect box = pen->drawing->boxes[index];
    HlRect seen = box;
    if (!cut(pen, &seen))
        return;
    bool is_cursor = index == pen->graph->cursor;
    bool has_text = pen->scale >= LEAST_TEXT_SCALE;
    double radius = has_text ? RADIUS : 0;
    HlColor outline = is_cursor || (pen->graph->states[index] & STATE_SELECTED)
                          ? color(pen, HL_COLOR_SELECTION)
                          : tint(pen, HL_COLOR_BAR, 0.8);
    if (node->n_blocks > 1 && has_text)
        hl_canvas_outline(pen->canvas, (HlRect){seen.x + 3, seen.y + 3, seen.width, seen.height},
                          radius, outline);
    if (is_cursor) {
        double width =
            (hl_view_get_viewport(pen->graph->view)->focused ? 2 : 1) / fmin(pen->scale, 1);
        hl_canvas_fill(pen->canvas, grow(seen, width), radius + 1, outline);
    }
    hl_canvas_fill(pen->canvas, seen, radius, get_fill(pen, index));
    if (has_text)
        hl_canvas_outline(pen->canvas, seen, radius, outline);
    if (pen->graph->states[index] & STATE_MARKED)
        hl_canvas_fill(pen->canvas,
                       (HlRect){box.x + 1, seen.y + 4, 3 / fmin(pen->scale, 1), seen.height - 8}, 0,
                       hl_canvas_get_solid(pen->canvas, HL_CATEGORY_SPOT_MARK));
    if (!has_text)
        return;
    draw_ends(pen, node->flags, (HlRect){box.x, seen.y, box.width, seen.height});
    if (seen.y == box.y)
        draw_title(pen, index, box);
    draw_instructions(pen, index, box);
}

void flow_graph_draw(void *state, HlCanvas *canvas)
{
    const FlowGraph *self = state;
    const Layout *layout = self->page.layout;
    if (!layout)
        return;
    const HlViewport *viewport = hl_view_get_viewport(self->view);
    double scale = camera_get_scale(self);
    Point corner = camera_find_point(self, 0, 0);
    HlRect sight = {corner.x, corner.y, viewport->width / scale, viewport->height / scale};
    Pen pen = {self,
               &self->page,
               camera_get_drawing(self),
               canvas,
               hl_canvas_get_cairo(canvas),
               scale,
               grow(sight, TITLE_HEIGHT + BLEED / scale),
               hl_code_get_cost(self->page.code).total};
    cairo_save(pen.cr);
    cairo_scale(pen.cr, scale, scale);
    cairo_translate(pen.cr, -corner.x, -corner.y);
    for (uint32_t i = layout->frames->len; i-- > 0;)
        draw_frame(&pen, i);
    draw_edges(&pen, false);
    draw_edges(&pen, true);
    for (uint32_t i = 0; i < layout->nodes->len; i++)
        draw_node(&pen, i);
    cairo_restore(pen.cr);
}
