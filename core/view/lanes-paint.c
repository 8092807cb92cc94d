/* Draws lanes. Bars too narrow for a label, which can be tens of thousands, are merged where they
 * touch and filled one colour at a time. */
#include "view/lanes-private.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/flames.h>
#include <math.h>

enum {
    PADDING = 12,
    INDENT = 12,
    LEAST_LABELLED = 32,
    LEAST_WITH_GAP = 4,
    BARS_AHEAD = 16, /* whose markers, far apart in memory, are fetched while one is drawn */
};

typedef struct {
    HlLanes *self;
    HlCanvas *canvas;
    const HlSnapshot *snapshot; /* the bars' own */
    GHashTable *slivers;        /* HlColor -> GArray of HlRect */
    HlNodeId node;              /* the selection */
    HlMarkerId marker;
} Pen;

typedef struct {
    const char *name;
    HlCategoryId category;
    HlBoxStyle style;
} Look;

static HlColor color(const Pen *pen, HlColorRole role)
{
    return hl_canvas_get_color(pen->canvas, role);
}

static Look get_look(const Pen *pen, HlSubject subject)
{
    if (subject.kind == HL_SUBJECT_MARKER) {
        const HlMarker *marker =
            hl_profile_get_marker(hl_snapshot_get_profile(pen->snapshot), subject.id);
        return (Look){marker->name, hl_paint_for_marker(marker),
                      subject.id == pen->marker ? HL_BOX_SELECTED : 0};
    }
    const HlTree *tree = hl_snapshot_get_tree(pen->snapshot);
    HlFunctionId id = tree->function[subject.id];
    const HlFunction *function = hl_snapshot_get_function(pen->snapshot, id);
    HlBoxStyle style = hl_flames_style_function(pen->self->view, pen->snapshot, id, subject.id);
    if ((style & HL_BOX_RELATED) && (pen->node == HL_NONE || pen->node == subject.id))
        style ^= HL_BOX_RELATED | HL_BOX_SELECTED;
    return (Look){function->label, function->category, style};
}

static HlColor get_sliver_color(const Pen *pen, Look look, bool is_thin)
{
    if (look.style & (HL_BOX_SELECTED | HL_BOX_RELATED))
        return color(pen, HL_COLOR_SELECTION);
    if (look.style & HL_BOX_MATCH)
        return color(pen, HL_COLOR_MATCH);
    HlCategoryId category = hl_category_for_owner(look.category, look.style & HL_BOX_OTHERS);
    return is_thin ? hl_color_mix(hl_canvas_get_tint(pen->canvas, category),
                                  hl_canvas_get_solid(pen->canvas, category), 0.55)
                   : hl_canvas_get_box_tint(pen->canvas, category, look.style);
}

static void add_sliver(const Pen *pen, HlRect rect, HlColor ink)
{
    GArray *rects = g_hash_table_lookup(pen->slivers, GUINT_TO_POINTER(ink));
    if (!rects)
        g_hash_table_insert(pen->slivers, GUINT_TO_POINTER(ink),
                            rects = g_array_new(FALSE, FALSE, sizeof(HlRect)));
    HlRect *last = rects->len ? &g_array_index(rects, HlRect, rects->len - 1) : NULL;
    if (last && last->y == rect.y && rect.x >= last->x && rect.x < last->x + last->width + 0.5)
        last->width = rect.x + rect.width - last->x;
    else
        g_array_append_val(rects, rect);
}

static void fill_slivers(void *ink, void *value, void *data)
{
    HlCanvas *canvas = data;
    const GArray *rects = value;
    cairo_t *cr = hl_canvas_get_cairo(canvas);
    hl_canvas_set_color(canvas, GPOINTER_TO_UINT(ink));
    for (guint i = 0; i < rects->len; i++) {
        HlRect rect = g_array_index(rects, HlRect, i);
        double x = hl_canvas_snap(canvas, rect.x);
        double y = hl_canvas_snap(canvas, rect.y);
        cairo_rectangle(cr, x, y, hl_canvas_snap(canvas, rect.x + rect.width) - x,
                        hl_canvas_snap(canvas, rect.y + rect.height) - y);
    }
    cairo_fill(cr);
}

static void draw_bar(const Pen *pen, const HlBar *bar)
{
    HlRect rect = hl_lanes_get_bar_rect(pen->self, bar);
    Look look = get_look(pen, bar->subject);
    bool is_thin = rect.width < LEAST_WITH_GAP;
    rect.width -= !is_thin;
    if (rect.width < LEAST_LABELLED) {
        add_sliver(pen, rect, get_sliver_color(pen, look, is_thin));
        return;
    }
    g_autoptr(GArray) chain = hl_lanes_follow_chain(pen->self, bar);
    if (chain) {
        hl_canvas_draw_chain(pen->canvas, rect, pen->snapshot, chain, 0, NULL);
        return;
    }
    bool has_value = bar->subject.kind == HL_SUBJECT_MARKER && rect.width > 3 * LEAST_LABELLED;
    hl_canvas_draw_box(
        pen->canvas, rect, look.category, look.style, look.name,
        has_value
            ? hl_format_weight(HL_UNIT_NANOSECONDS, bar->time.end_ns - bar->time.start_ns).text
            : NULL);
}

static void draw_bars(const Pen *pen)
{
    const GArray *bars = pen->self->bars;
    const HlProfile *profile = hl_snapshot_get_profile(pen->snapshot);
    for (guint i = 0; i < bars->len; i++) {
        HlSubject later = g_array_index(bars, HlBar, MIN(i + BARS_AHEAD, bars->len - 1)).subject;
        if (later.kind == HL_SUBJECT_MARKER) {
            const HlMarker *marker = hl_profile_get_marker(profile, later.id);
            __builtin_prefetch(&marker->name);
            __builtin_prefetch(&marker->n_fields);
        }
        draw_bar(pen, &g_array_index(bars, HlBar, i));
    }
}

/* A tall lane's title stays in sight. */
static void draw_lane(const Pen *pen, uint32_t index)
{
    const HlLaneRow *lane = hl_lanes_get_lane(pen->self, index);
    HlRect rect = hl_lanes_get_lane_rect(pen->self, index);
    double height = HL_LANE_ROW_HEIGHT + 2 * HL_LANE_PADDING;
    bool is_main = lane->n_rows == 0 || lane->subject.kind == HL_SUBJECT_THREAD;
    double x = PADDING + (is_main ? 0 : INDENT);
    HlRect text = {x, fmin(fmax(rect.y, HL_AXIS_RULER_HEIGHT), rect.y + rect.height - height),
                   HL_AXIS_LEFT - 8 - x, height};
    if (lane->n_rows == 0)
        hl_canvas_fill(pen->canvas, rect, 0, color(pen, HL_COLOR_BAND));
    if (lane->figure)
        text.width -= 8 + hl_canvas_draw_text(pen->canvas, text, lane->figure,
                                              HL_TEXT_SMALL | HL_TEXT_RIGHT | HL_TEXT_WHOLE,
                                              color(pen, HL_COLOR_SECONDARY_TEXT));
    double used =
        6 + hl_canvas_draw_text(pen->canvas, text, lane->title,
                                is_main ? HL_TEXT_BOLD : HL_TEXT_NORMAL, color(pen, HL_COLOR_TEXT));
    int64_t tid =
        lane->subject.kind == HL_SUBJECT_THREAD
            ? hl_profile_get_thread(hl_snapshot_get_profile(pen->snapshot), lane->subject.id)->tid
            : -1;
    g_autofree char *id = g_strdup_printf("%" G_GINT64_FORMAT, tid);
    if (tid >= 0)
        hl_canvas_draw_text(pen->canvas, (HlRect){text.x + used, text.y, text.width - used, height},
                            id, HL_TEXT_TINY | HL_TEXT_WHOLE, color(pen, HL_COLOR_SECONDARY_TEXT));
    hl_canvas_fill(pen->canvas, (HlRect){0, rect.y + rect.height - 1, rect.width, 1}, 0,
                   color(pen, HL_COLOR_GRID));
}

static void draw_cursor(const Pen *pen)
{
    const HlLanes *self = pen->self;
    HlTimeRange visible = hl_analysis_get_visible_time(self->view->analysis);
    if (self->cursor.subject.kind != HL_SUBJECT_NONE && self->view->viewport.focused &&
        self->cursor.time.end_ns >= visible.start_ns && self->cursor.time.start_ns < visible.end_ns)
        hl_canvas_outline(pen->canvas, hl_lanes_get_bar_rect(self, &self->cursor), 3,
                          color(pen, HL_COLOR_TEXT));
}

void hl_lanes_draw(void *lanes, HlCanvas *canvas)
{
    HlLanes *self = lanes;
    const HlViewport *viewport = &self->view->viewport;
    HlAnalysis *analysis = self->view->analysis;
    if (!self->list)
        return;
    g_autoptr(GHashTable) slivers =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    Pen pen = {self,
               canvas,
               self->list->snapshot,
               slivers,
               hl_lanes_are_current(self) ? hl_analysis_get_selected_node(analysis) : HL_NONE,
               hl_analysis_get_selected_marker(analysis)};
    hl_time_axis_draw_backdrop(self->axis, canvas, HL_AXIS_RULER_HEIGHT, viewport->height);
    for (uint32_t lane = hl_lanes_find_lane(self, viewport->scroll_y);
         lane < self->list->lanes->len && hl_lanes_get_lane_rect(self, lane).y < viewport->height;
         lane++)
        draw_lane(&pen, lane);
    draw_bars(&pen);
    g_hash_table_foreach(slivers, fill_slivers, canvas);
    draw_cursor(&pen);
    hl_time_axis_draw_ruler(self->axis, canvas, _("Thread"), "");
}
