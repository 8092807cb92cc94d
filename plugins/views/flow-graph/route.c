/* Turns the rows and the places across them into a layout's drawings. An edge passes a row straight
 * down, beside the boxes, and moves across only on a track in the gap between two rows. From the
 * top, a gap holds the bottoms of frames, the tracks, and the labels of the frames that begin. */
#include "layout.h"

#include <math.h>

enum {
    PADDING = 12,
    PORT_INSET = 16, /* from a box's corner to where an edge may leave it */
    SIDE_LANE = 10,  /* from a box to an edge that leads up beside it */
    UPPER_PORT = 13, /* below a box's top, on its side */
    LOWER_PORT = 31,
    TRACK_PITCH = 7,
    GAP_PADDING = 9,
    FRAME_FOOT = 10,
    LABEL_OVERHANG = 4,
};

#define DETAILED_STRETCH 1.75

/* An edge's move across the gap below `row`. */
typedef struct {
    uint32_t row;
    double from;
    double to;
    uint32_t track;
} Move;

typedef struct {
    double left;
    double right;
    uint32_t last_row;
    uint32_t feet; /* how many frames end there, from this one inwards */
} Extent;

typedef struct {
    uint32_t n_tracks; /* below it */
    uint32_t feet;
    bool has_label; /* above it */
} Row;

typedef struct {
    const Layout *layout;
    double *xs;       /* for each entry of `paths`, where the edge is in that row */
    uint32_t *tracks; /* and the track by which it came there */
    Extent *extents;  /* of each frame */
    Row *rows;
    double left;
    double right;
} Plan;

static double get_half_width(const Layout *layout, uint32_t stop)
{
    return stop < layout->nodes->len ? BOX_WIDTH / 2.0 : 0;
}

static bool leads_down(const Layout *layout, const Edge *edge)
{
    return STOP(layout, edge->from)->row < STOP(layout, edge->to)->row;
}

/* --- Across --- */

/* Where an edge that leads up runs beside a node: in line with its neighbouring stop if nothing is
 * in the way, and else close to the box. */
static double find_side_lane(const Layout *layout, uint32_t node, uint32_t neighbour)
{
    const Stop *own = STOP(layout, node);
    double wanted = neighbour < layout->nodes->len ? 0 : STOP(layout, neighbour)->x - own->x;
    double side = wanted > 0 ? 1 : -1;
    double nearest = BOX_WIDTH / 2.0 + SIDE_LANE;
    double distance = fmax(fabs(wanted), nearest);
    for (uint32_t i = 0; i < layout->stops->len; i++) {
        double away = side * (STOP(layout, i)->x - own->x);
        if (STOP(layout, i)->row == own->row && away > 0 &&
            away - get_half_width(layout, i) < distance + BOX_GAP / 2.0)
            distance = nearest;
    }
    return own->x + side * distance;
}

static void place_edge(Plan *plan, const Edge *edge)
{
    const Layout *layout = plan->layout;
    uint32_t last = edge->end - 1;
    for (uint32_t i = edge->first; i <= last; i++)
        plan->xs[i] = STOP(layout, PATH(layout, i))->x;
    if (leads_down(layout, edge)) {
        double middle = plan->xs[edge->first];
        double reach = BOX_WIDTH / 2.0 - PORT_INSET;
        plan->xs[edge->first] = CLAMP(plan->xs[edge->first + 1], middle - reach, middle + reach);
    } else {
        plan->xs[edge->first] =
            find_side_lane(layout, edge->from, PATH(layout, MIN(edge->first + 1, last)));
        plan->xs[last] =
            find_side_lane(layout, edge->to, PATH(layout, MAX(last, edge->first + 1) - 1));
    }
}

/* Moves that part or join may run together. */
static bool collide(const Move *a, const Move *b)
{
    return a->row == b->row && a->from != b->from && a->to != b->to &&
           fmin(a->from, a->to) < fmax(b->from, b->to) + TRACK_PITCH &&
           fmin(b->from, b->to) < fmax(a->from, a->to) + TRACK_PITCH;
}

static uint32_t add_move(GArray *moves, Move move)
{
    g_autofree bool *is_taken = g_new0(bool, moves->len + 1);
    for (guint i = 0; i < moves->len; i++) {
        const Move *other = &g_array_index(moves, Move, i);
        if (other->row == move.row && other->from == move.from && other->to == move.to)
            return other->track;
        is_taken[other->track] |= collide(&move, other);
    }
    while (is_taken[move.track])
        move.track++;
    g_array_append_val(moves, move);
    return move.track;
}

/* The row above the gap that an edge crosses to come to this entry of its path. */
static uint32_t get_gap(const Layout *layout, uint32_t entry)
{
    return MIN(STOP(layout, PATH(layout, entry - 1))->row, STOP(layout, PATH(layout, entry))->row);
}

static void place_edges(Plan *plan)
{
    const Layout *layout = plan->layout;
    g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(Move));
    for (uint32_t i = 0; i < layout->edges->len; i++) {
        const Edge *edge = EDGE(layout, i);
        place_edge(plan, edge);
        for (uint32_t k = edge->first + 1; k < edge->end; k++) {
            if (plan->xs[k - 1] == plan->xs[k])
                continue;
            Row *row = &plan->rows[get_gap(layout, k)];
            plan->tracks[k] =
                add_move(moves, (Move){get_gap(layout, k), plan->xs[k - 1], plan->xs[k]});
            row->n_tracks = MAX(row->n_tracks, plan->tracks[k] + 1);
        }
    }
}

static void take_in(Plan *plan, uint32_t frame, Extent part)
{
    plan->left = fmin(plan->left, part.left);
    plan->right = fmax(plan->right, part.right);
    if (frame == HL_NONE)
        return;
    Extent *extent = &plan->extents[frame];
    extent->left = fmin(extent->left, part.left - FRAME_MARGIN);
    extent->right = fmax(extent->right, part.right + FRAME_MARGIN);
    if (part.last_row > extent->last_row)
        extent->feet = 0;
    if (part.last_row >= extent->last_row) {
        extent->last_row = part.last_row;
        extent->feet = MAX(extent->feet, part.feet + 1);
    }
}

static void place_frames(Plan *plan)
{
    const Layout *layout = plan->layout;
    for (uint32_t i = 0; i < layout->frames->len; i++)
        plan->extents[i] = (Extent){INFINITY, -INFINITY};
    for (uint32_t i = 0; i < layout->stops->len; i++) {
        const Stop *stop = STOP(layout, i);
        double half = get_half_width(layout, i);
        take_in(plan, stop->frame, (Extent){stop->x - half, stop->x + half, stop->row});
    }
    for (uint32_t i = 0; i < layout->frames->len; i++) {
        Row *last = &plan->rows[plan->extents[i].last_row];
        last->feet = MAX(last->feet, plan->extents[i].feet);
        plan->rows[STOP(layout, FRAME(layout, i)->header)->row].has_label = true;
        take_in(plan, FRAME(layout, i)->parent, plan->extents[i]);
    }
}

/* --- Down --- */

typedef struct {
    const Plan *plan;
    Drawing *drawing;
    double stretch;
} Pen;

static double to_x(const Pen *pen, double x)
{
    return round(PADDING + (x - pen->plan->left) * pen->stretch);
}

static double get_top(const Pen *pen, uint32_t row)
{
    return pen->drawing->levels[2 * row + 1];
}

static double get_bottom(const Pen *pen, uint32_t row)
{
    return pen->drawing->levels[2 * row + 2];
}

static double get_track_y(const Pen *pen, uint32_t row, uint32_t track)
{
    return get_bottom(pen, row) + pen->plan->rows[row].feet * FRAME_FOOT + GAP_PADDING +
           track * TRACK_PITCH;
}

static void draw_boxes(const Pen *pen, bool is_detailed)
{
    const Layout *layout = pen->plan->layout;
    Drawing *drawing = pen->drawing;
    g_autofree double *heights = g_new0(double, layout->n_rows);
    for (uint32_t i = 0; i < layout->nodes->len; i++) {
        const Stop *stop = STOP(layout, i);
        uint32_t n_lines =
            is_detailed && NODE(layout, i)->n_blocks == 1 ? NODE(layout, i)->n_instructions : 1;
        drawing->boxes[i] =
            (HlRect){to_x(pen, stop->x - BOX_WIDTH / 2.0), 0, round(BOX_WIDTH * pen->stretch),
                     BOX_HEIGHT + (n_lines - 1.0) * LINE_HEIGHT};
        heights[stop->row] = fmax(heights[stop->row], drawing->boxes[i].height);
    }
    double y = PADDING;
    for (uint32_t i = 0; i < layout->n_rows; i++) {
        const Row *row = &pen->plan->rows[i];
        drawing->levels[2 * i + 1] = y + (row->has_label ? LABEL_HEIGHT : 0);
        drawing->levels[2 * i + 2] = get_top(pen, i) + heights[i];
        y = get_track_y(pen, i, MAX(row->n_tracks, 1)) + GAP_PADDING;
    }
    drawing->height = drawing->levels[2 * layout->n_rows + 1] = y;
    for (uint32_t i = 0; i < layout->nodes->len; i++)
        drawing->boxes[i].y = get_top(pen, STOP(layout, i)->row);
}

/* A label lies over the left half of the header, since edges come in at its middle. */
static void draw_frames(const Pen *pen)
{
    const Layout *layout = pen->plan->layout;
    for (uint32_t i = 0; i < layout->frames->len; i++) {
        Extent extent = pen->plan->extents[i];
        HlRect header = pen->drawing->boxes[FRAME(layout, i)->header];
        double top = header.y - LABEL_HEIGHT;
        double left = to_x(pen, extent.left);
        pen->drawing->frames[i] =
            (HlRect){left, top, to_x(pen, extent.right) - left,
                     get_bottom(pen, extent.last_row) + extent.feet * FRAME_FOOT - top};
        pen->drawing->labels[i] =
            (HlRect){header.x - LABEL_OVERHANG, top, header.width / 2 - 2, LABEL_HEIGHT};
    }
}

static void add_point(GArray *line, double x, double y)
{
    g_array_append_vals(line, &(Point){x, y}, 1);
}

static double get_side(HlRect box, double lane)
{
    return lane < box.x ? box.x : box.x + box.width;
}

static GArray *draw_edge(const Pen *pen, const Edge *edge)
{
    const Plan *plan = pen->plan;
    GArray *line = g_array_new(FALSE, FALSE, sizeof(Point));
    HlRect from = pen->drawing->boxes[edge->from];
    HlRect to = pen->drawing->boxes[edge->to];
    bool is_down = leads_down(plan->layout, edge);
    bool is_own = edge->from == edge->to;
    double x = to_x(pen, plan->xs[edge->first]);
    double y = from.y + (is_down ? from.height : is_own ? from.height - UPPER_PORT : UPPER_PORT);
    if (!is_down)
        add_point(line, get_side(from, x), y);
    add_point(line, x, y);
    for (uint32_t i = edge->first + 1; i < edge->end; i++) {
        if (plan->xs[i] == plan->xs[i - 1])
            continue;
        y = get_track_y(pen, get_gap(plan->layout, i), plan->tracks[i]);
        add_point(line, x, y);
        x = to_x(pen, plan->xs[i]);
        add_point(line, x, y);
    }
    y = to.y + (is_down ? 0 : is_own ? UPPER_PORT : LOWER_PORT);
    add_point(line, x, y);
    if (!is_down)
        add_point(line, get_side(to, x), y);
    return line;
}

static void draw(const Plan *plan, Drawing *drawing, bool is_detailed)
{
    const Layout *layout = plan->layout;
    Pen pen = {plan, drawing, is_detailed ? DETAILED_STRETCH : 1};
    *drawing = (Drawing){
        .width = to_x(&pen, plan->right) + PADDING,
        .boxes = g_new0(HlRect, layout->nodes->len + 1),
        .frames = g_new0(HlRect, layout->frames->len + 1),
        .labels = g_new0(HlRect, layout->frames->len + 1),
        .lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
        .levels = g_new0(double, 2 * layout->n_rows + 2),
    };
    draw_boxes(&pen, is_detailed);
    draw_frames(&pen);
    for (uint32_t i = 0; i < layout->edges->len; i++)
        g_ptr_array_add(drawing->lines, draw_edge(&pen, EDGE(layout, i)));
}

void route(Layout *layout)
{
    g_autofree double *xs = g_new0(double, layout->paths->len + 1);
    g_autofree uint32_t *tracks = g_new0(uint32_t, layout->paths->len + 1);
    g_autofree Extent *extents = g_new0(Extent, layout->frames->len + 1);
    g_autofree Row *rows = g_new0(Row, layout->n_rows);
    Plan plan = {layout, xs, tracks, extents, rows, INFINITY, -INFINITY};
    place_edges(&plan);
    place_frames(&plan);
    for (uint32_t i = 0; i < layout->paths->len; i++)
        take_in(&plan, HL_NONE, (Extent){xs[i], xs[i]});
    draw(&plan, &layout->brief, false);
    draw(&plan, &layout->detailed, true);
}
