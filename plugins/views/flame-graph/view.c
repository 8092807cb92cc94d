/* Draws the flame graph and takes its input. Layouts are made on a worker; until the next arrives,
 * the last one is drawn at the new zoom. */
#include "flame.h"

#include <glib/gi18n-lib.h>
#include <math.h>

enum {
    PADDING = 8,
    TOP = 6,
    PITCH = 20,
    BOX_HEIGHT = 19,
    LEAST_WIDTH = 3,       /* a narrower call is a sliver */
    LEAST_WITH_VALUE = 70, /* a narrower box cannot fit its share */
    PAN_STEP = 48,
    MAX_LEGEND_COLORS = 6,
};

#define BUTTON_ZOOM 2.0
#define NARROWEST_WINDOW 1e-9

typedef struct {
    HlView *view;
    Layout *layout; /* NULL until the first arrives */
    Span window;
    GArray *zoom_path;   /* the call that the window follows when weights change, or NULL */
    GArray *picked_path; /* the box last selected in the inverted graph, or NULL */
    double laid_out_width;
    bool is_inverted;
    bool by_module;
    bool reveal_selection; /* once the next layout arrives */
    char detail[256];
} Flame;

/* The snapshot, or its baseline. */
static HlSnapshot *get_widths(const Flame *self)
{
    HlSnapshot *snapshot = hl_view_get_snapshot(self->view);
    HlSnapshot *baseline = hl_snapshot_get_baseline(snapshot);
    const char *side = hl_options_get_text(hl_view_get_options(self->view), "widths");
    return baseline && g_str_equal(side, "before") ? baseline : snapshot;
}

static double get_graph_width(const Flame *self)
{
    return fmax(hl_view_get_viewport(self->view)->width - 2 * PADDING, 1);
}

static double get_window_width(const Flame *self)
{
    return self->window.right - self->window.left;
}

static HlRect get_rect(const Flame *self, Span span, guint row)
{
    double scale = get_graph_width(self) / get_window_width(self);
    double left = (fmax(span.left, self->window.left) - self->window.left) * scale;
    double right = (fmin(span.right, self->window.right) - self->window.left) * scale;
    return (HlRect){PADDING + left,
                    TOP + (double)row * PITCH - hl_view_get_viewport(self->view)->scroll_y,
                    right - left - 1, BOX_HEIGHT};
}

/* Whether the layout's node ids are those of the analysis. */
static bool is_current(const Flame *self)
{
    return self->layout && self->layout->is_inverted == self->is_inverted &&
           hl_snapshot_get_tree(self->layout->snapshot) ==
               hl_snapshot_get_tree(hl_view_get_snapshot(self->view));
}

static HlNodeId get_selected_node(const Flame *self)
{
    return hl_analysis_get_selected_node(hl_view_get_analysis(self->view));
}

/* Modules borrow the colours that follow the built-in categories. */
static HlCategoryId get_color_key(const Flame *self, const HlFunction *function)
{
    bool is_marked =
        function->category >= HL_CATEGORY_FIRST_MARK && function->category < HL_CATEGORY_FIRST_OWN;
    if (!self->by_module || is_marked)
        return function->category;
    return function->module == HL_NONE ? HL_CATEGORY_DEFAULT
                                       : HL_CATEGORY_FIRST_OWN + function->module;
}

static HlBoxStyle get_marks(const HlSnapshot *snapshot, const Box *box)
{
    uint32_t flags = hl_snapshot_get_function(snapshot, box->function)->flags;
    bool is_inlined = box->node == HL_NONE
                          ? flags & HL_FUNCTION_INLINED
                          : hl_snapshot_get_tree(snapshot)->flags[box->node] & HL_NODE_INLINED;
    return (is_inlined ? HL_BOX_INLINED : 0) | (flags & HL_FUNCTION_UNNAMED ? HL_BOX_UNNAMED : 0);
}

/* Whether the selection is this box's call path. With only a function selected, every box of that
 * function is. */
static bool is_selected_path(const Flame *self, const Box *box)
{
    const GArray *picked = self->picked_path;
    if (!self->layout->is_inverted)
        return get_selected_node(self) == HL_NONE ||
               (get_selected_node(self) == box->node && is_current(self));
    return !picked || picked->len == 0 ||
           g_array_index(picked, HlFunctionId, picked->len - 1) != box->function ||
           layout_is_path(self->layout, box, picked);
}

/* --- Layouts --- */

static void add_change_legend(HlView *view)
{
    hl_view_add_legend(view, _("−30%"), 0, HL_BOX_LESS | HL_BOX_BY_30_PERCENT);
    hl_view_add_legend(view, _("−10%"), 0, HL_BOX_LESS | HL_BOX_BY_10_PERCENT);
    hl_view_add_legend(view, _("Noise"), 0, HL_BOX_NOISE);
    hl_view_add_legend(view, _("+10%"), 0, HL_BOX_MORE | HL_BOX_BY_10_PERCENT);
    hl_view_add_legend(view, _("+30%"), 0, HL_BOX_MORE | HL_BOX_BY_30_PERCENT);
}

static void update_legend(Flame *self)
{
    const HlSnapshot *snapshot = self->layout->snapshot;
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    HlBoxStyle marks = 0;
    hl_view_clear_legend(self->view);
    if (self->layout->compared) {
        add_change_legend(self->view);
        return;
    }
    for (guint i = 1; i < self->layout->boxes->len; i++) {
        const Box *box = &g_array_index(self->layout->boxes, Box, i);
        if (box->is_slivers)
            continue;
        HlFunctionId id = box->function;
        HlCategoryId key = get_color_key(self, hl_snapshot_get_function(snapshot, id));
        marks |= get_marks(snapshot, box);
        if (self->by_module && key != HL_CATEGORY_DEFAULT &&
            g_hash_table_size(listed) < MAX_LEGEND_COLORS &&
            g_hash_table_add(listed, GUINT_TO_POINTER(key)))
            hl_view_add_legend(self->view, hl_snapshot_get_module_name(snapshot, id), key, 0);
    }
    if (marks & HL_BOX_INLINED)
        hl_view_add_legend(self->view, _("Inlined"), HL_CATEGORY_APPLICATION, HL_BOX_INLINED);
    if (marks & HL_BOX_UNNAMED)
        hl_view_add_legend(self->view, _("No symbols"), HL_CATEGORY_DEFAULT, HL_BOX_UNNAMED);
}

/* The selected call path's box, or the widest box of the selected function. */
static const Box *find_selected_box(const Flame *self, guint *found_row)
{
    HlFunctionId function = hl_analysis_get_selected_function(hl_view_get_analysis(self->view));
    const Box *found = NULL;
    for (guint row = 1;
         function != HL_NONE && is_current(self) && row < layout_count_rows(self->layout); row++) {
        const Box *end = NULL;
        for (const Box *box = layout_get_row(self->layout, row, &end); box < end; box++) {
            if (box->function == function && (!found || box->weight > found->weight) &&
                is_selected_path(self, box)) {
                found = box;
                *found_row = row;
            }
        }
    }
    return found;
}

static void reveal_selection(Flame *self)
{
    guint row = 0;
    if (find_selected_box(self, &row))
        hl_view_reveal(self->view, (double)row * PITCH, PITCH + 2 * TOP);
}

typedef struct {
    HlSnapshot *snapshot;
    HlSnapshot *widths; /* which lasts as long */
    bool is_inverted;
    Span window;
    GArray *zoom_path; /* if not NULL, the window is to be that path's in the inverted graph */
    double least;      /* as a part of the window */
    Layout *layout;
} Work;

static void work_run(void *data, GCancellable *cancellable)
{
    Work *work = data;
    if (work->zoom_path)
        work->window = layout_locate_inverted(work->widths, work->zoom_path);
    work->layout = layout_new(work->snapshot, work->widths, work->is_inverted, work->window,
                              work->least * (work->window.right - work->window.left));
}

static void show_zoom(Flame *self)
{
    g_autofree char *status = g_strdup_printf(_("Zoomed to %.3g%%"), 100 * get_window_width(self));
    bool has_boxes = hl_snapshot_get_total(get_widths(self)) > 0;
    hl_view_set_status(self->view, get_window_width(self) < 1 && has_boxes ? status : NULL);
}

static void work_done(void *state, void *data)
{
    Flame *self = state;
    Work *work = data;
    g_clear_pointer(&self->layout, layout_free);
    self->layout = g_steal_pointer(&work->layout);
    if (work->zoom_path && work->zoom_path == self->zoom_path) {
        self->window = work->window;
        show_zoom(self);
    }
    hl_view_set_content_height(self->view,
                               2 * TOP + (double)layout_count_rows(self->layout) * PITCH, 0);
    if (hl_snapshot_get_total(self->layout->snapshot) > 0)
        hl_view_set_message(self->view, NULL, NULL);
    else
        hl_view_explain_emptiness(self->view);
    update_legend(self);
    if (self->reveal_selection)
        reveal_selection(self);
    self->reveal_selection = false;
}

static void work_free(void *data)
{
    Work *work = data;
    g_clear_pointer(&work->layout, layout_free);
    g_clear_pointer(&work->zoom_path, g_array_unref);
    hl_snapshot_unref(work->snapshot);
    g_free(work);
}

static void set_window(Flame *self, double left, double width)
{
    static const HlJob job = {sizeof job, work_run, work_done, work_free};
    width = CLAMP(width, NARROWEST_WINDOW, 1);
    left = CLAMP(left, 0, 1 - width);
    self->window = (Span){left, left + width};
    self->laid_out_width = get_graph_width(self);

    show_zoom(self);
    Work work = {hl_snapshot_ref(hl_view_get_snapshot(self->view)),
                 get_widths(self),
                 self->is_inverted,
                 self->window,
                 self->is_inverted && self->zoom_path ? g_array_ref(self->zoom_path) : NULL,
                 LEAST_WIDTH / self->laid_out_width};
    hl_view_start_job(self->view, &job, g_memdup2(&work, sizeof work));
}

static void move_window(Flame *self, double left, double width)
{
    g_clear_pointer(&self->zoom_path, g_array_unref);
    set_window(self, left, width);
}

static void zoom_to_node(Flame *self, HlNodeId node)
{
    HlSnapshot *snapshot = get_widths(self);
    guint row = 0;
    Span span = {0, 1};
    if (node != HL_NONE && hl_snapshot_get_node_total(snapshot, node) > 0)
        span = layout_locate(snapshot, node, &row);
    move_window(self, span.left, span.right - span.left);
    if (node != HL_NONE)
        self->zoom_path = hl_snapshot_list_path(snapshot, node);
}

static void zoom_to_box(Flame *self, const Box *box)
{
    move_window(self, box->span.left, box->span.right - box->span.left);
    self->zoom_path = layout_list_path(self->layout, box);
}

/* `anchor` is the place that stays still, from 0 at the left edge to 1 at the right. */
static void zoom_by(Flame *self, double factor, double anchor)
{
    double width = fmax(get_window_width(self) / factor, NARROWEST_WINDOW);
    move_window(self, self->window.left + anchor * (get_window_width(self) - width), width);
}

static void pan_by(Flame *self, double distance)
{
    double width = get_window_width(self);
    if (distance != 0 && width < 1)
        move_window(self, self->window.left + distance * width / get_graph_width(self), width);
}

void *flame_create(HlView *view)
{
    Flame *self = g_new(Flame, 1);
    *self = (Flame){.view = view, .window = {0, 1}, .reveal_selection = true};
    return self;
}

void flame_destroy(void *state)
{
    Flame *self = state;
    g_clear_pointer(&self->layout, layout_free);
    g_clear_pointer(&self->zoom_path, g_array_unref);
    g_clear_pointer(&self->picked_path, g_array_unref);
    g_free(self);
}

void flame_update(void *state, HlChanges changes)
{
    Flame *self = state;
    self->by_module =
        g_str_equal(hl_options_get_text(hl_view_get_options(self->view), "colors"), "module");
    bool was_inverted = self->is_inverted;
    self->is_inverted = hl_options_get_switch(hl_view_get_options(self->view), "invert");
    if (self->is_inverted != was_inverted) {
        hl_view_scroll_to(self->view, 0);
        move_window(self, 0, 1);
    } else if ((changes & (HL_CHANGE_WEIGHTS | HL_CHANGE_OPTIONS)) && self->zoom_path &&
               !self->is_inverted) {
        zoom_to_node(self,
                     hl_snapshot_find_path(hl_view_get_snapshot(self->view), self->zoom_path));
    } else if ((changes & (HL_CHANGE_WEIGHTS | HL_CHANGE_OPTIONS)) ||
               self->laid_out_width != get_graph_width(self)) {
        set_window(self, self->window.left, get_window_width(self));
    }
    if ((changes & HL_CHANGE_SELECTION) && !(changes & HL_CHANGE_TREE))
        reveal_selection(self);
}

/* --- Drawing --- */

static void draw_call(const Flame *self, HlCanvas *canvas, const Box *box, HlRect rect)
{
    const HlSnapshot *snapshot = self->layout->snapshot;
    HlFunctionId id = box->function;
    const HlDifference *difference = self->layout->compared ? &box->difference : NULL;
    HlBoxStyle change = difference ? hl_box_style_for_difference(difference) : 0;
    HlLabel share = {""};
    if (difference &&
        (id == HL_NONE || (difference->is_significant && rect.width >= LEAST_WITH_VALUE)))
        share = hl_format_growth(difference->before, difference->after);
    else if (id == HL_NONE)
        share = hl_format_weight(hl_snapshot_get_unit(snapshot), box->weight);
    else if (!difference && rect.width >= LEAST_WITH_VALUE)
        share = hl_format_share(box->weight, hl_snapshot_get_total(snapshot));
    if (id == HL_NONE) {
        hl_canvas_draw_box(canvas, rect, HL_CATEGORY_SYSTEM, change, _("All samples"), share.text);
        return;
    }
    const HlFunction *function = hl_snapshot_get_function(snapshot, id);
    HlBoxStyle style = get_marks(snapshot, box) | change;
    if (id == hl_analysis_get_selected_function(hl_view_get_analysis(self->view)))
        style |= is_selected_path(self, box) ? HL_BOX_SELECTED : HL_BOX_RELATED;
    if (hl_snapshot_is_match(hl_view_get_snapshot(self->view), id))
        style |= HL_BOX_MATCH;
    hl_canvas_draw_box(canvas, rect, get_color_key(self, function), style, function->name,
                       *share.text ? share.text : NULL);
}

void flame_draw(void *state, HlCanvas *canvas)
{
    const Flame *self = state;
    if (!self->layout)
        return;
    const HlViewport *viewport = hl_view_get_viewport(self->view);
    guint first = (guint)(fmax(viewport->scroll_y - TOP, 0) / PITCH);
    guint last = (guint)((viewport->scroll_y + viewport->height) / PITCH);
    for (guint row = first; row <= last && row < layout_count_rows(self->layout); row++) {
        const Box *end = NULL;
        for (const Box *box = layout_get_row(self->layout, row, &end); box < end; box++) {
            HlRect rect = get_rect(self, box->span, row);
            if (rect.width > 0 && box->is_slivers)
                hl_canvas_fill(canvas, rect, 0, hl_canvas_get_color(canvas, HL_COLOR_GRID));
            else if (rect.width > 0)
                draw_call(self, canvas, box, rect);
        }
    }
}

/* --- Input --- */

static const Box *find_box(const Flame *self, double x, double y, guint *row)
{
    double place = floor((y + hl_view_get_viewport(self->view)->scroll_y - TOP) / PITCH);
    if (!is_current(self) || place < 0 || place >= layout_count_rows(self->layout))
        return NULL;
    *row = (guint)place;
    const Box *end = NULL;
    for (const Box *box = layout_get_row(self->layout, *row, &end); box < end; box++) {
        HlRect rect = get_rect(self, box->span, *row);
        if (x >= rect.x && x < rect.x + rect.width + 1)
            return box;
    }
    return NULL;
}

static void describe_box(Flame *self, const Box *box, guint row, HlHit *hit)
{
    const HlSnapshot *snapshot = self->layout->snapshot;
    hit->area = get_rect(self, box->span, row);
    if (box->is_slivers) {
        hit->detail = _("Calls too narrow to draw. Zoom in to see them.");
    } else if (box->node != HL_NONE || box->function == HL_NONE) {
        hit->subject = (HlSubject){HL_SUBJECT_NODE, box->function == HL_NONE ? HL_ROOT : box->node};
    } else {
        const HlDifference *difference = &box->difference;
        g_snprintf(self->detail, sizeof self->detail, _("This box: %s, %s"),
                   hl_format_weight(hl_snapshot_get_unit(snapshot), box->weight).text,
                   self->layout->compared
                       ? hl_format_growth(difference->before, difference->after).text
                       : hl_format_share(box->weight, hl_snapshot_get_total(snapshot)).text);
        hit->subject = (HlSubject){HL_SUBJECT_FUNCTION, box->function};
        hit->detail = self->detail;
    }
}

void flame_hit_test(void *state, double x, double y, HlHit *hit)
{
    guint row = 0;
    const Box *box = find_box(state, x, y, &row);
    hit->outlined = box != NULL;
    if (box)
        describe_box(state, box, row, hit);
}

void flame_get_focus(void *state, HlHit *hit)
{
    guint row = 0;
    const Box *box = find_selected_box(state, &row);
    if (box)
        describe_box(state, box, row, hit);
}

/* An inverted path is no selection that views share, so the graph keeps it itself. */
static void pick_inverted(Flame *self, const Box *box)
{
    g_clear_pointer(&self->picked_path, g_array_unref);
    self->picked_path = layout_list_path(self->layout, box);
    hl_analysis_select_function(hl_view_get_analysis(self->view), box->function);
    reveal_selection(self);
}

/* Among the boxes that are drawn. Those with one parent are neighbours in the layout. */
static void walk_inverted(Flame *self, uint32_t key)
{
    guint row = 0;
    const Box *from = find_selected_box(self, &row);
    const Box *boxes = (const void *)self->layout->boxes->data;
    const Box *end = boxes + self->layout->boxes->len;
    const Box *to = NULL;
    if (!from || key == HL_KEY_DOWN) {
        for (to = boxes + 1; to < end && boxes + to->parent != (from ? from : boxes);)
            to++;
    } else {
        to = key == HL_KEY_UP ? boxes + from->parent : from + (key == HL_KEY_LEFT ? -1 : 1);
        to = to == end || key == HL_KEY_UP || to->parent == from->parent ? to : end;
    }
    if (to < end && to->function != HL_NONE)
        pick_inverted(self, to);
}

/* Where the keyboard starts from: the selection, or the root. */
static HlNodeId get_focused_node(const Flame *self)
{
    guint row = 0;
    const Box *box = find_selected_box(self, &row);
    HlNodeId node = box ? box->node : get_selected_node(self);
    return node != HL_NONE && hl_snapshot_get_node_total(get_widths(self), node) > 0 ? node
                                                                                     : HL_ROOT;
}

static HlNodeId find_neighbour(const HlSnapshot *snapshot, HlNodeId node, uint32_t key)
{
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(HlNodeId));
    HlNodeId parent = hl_snapshot_get_tree(snapshot)->parent[node];
    if (key == HL_KEY_DOWN || node == HL_ROOT) {
        hl_snapshot_append_children(snapshot, node, 1, nodes);
        return nodes->len > 0 ? g_array_index(nodes, HlNodeId, 0) : node;
    }
    if (key == HL_KEY_UP)
        return parent == HL_ROOT ? node : parent;
    hl_snapshot_append_children(snapshot, parent, 1, nodes);
    for (guint i = 0; i < nodes->len; i++) {
        guint next = key == HL_KEY_LEFT ? i - 1 : i + 1;
        if (g_array_index(nodes, HlNodeId, i) == node && next < nodes->len)
            return g_array_index(nodes, HlNodeId, next);
    }
    return node;
}

static void walk(Flame *self, uint32_t key)
{
    HlSnapshot *snapshot = hl_view_get_snapshot(self->view);
    HlNodeId node = find_neighbour(get_widths(self), get_focused_node(self), key);
    hl_analysis_select_node(hl_view_get_analysis(self->view), node);

    /* Follow it out of the window, or into the slivers. */
    guint row = 0;
    Span span = layout_locate(snapshot, node, &row);
    double width = span.right - span.left;
    if (get_rect(self, span, row).width < LEAST_WIDTH && width > 0) {
        double wanted =
            fmin(get_window_width(self), width * get_graph_width(self) / (4 * LEAST_WIDTH));
        move_window(self, span.left - fmax(wanted - width, 0) / 2, wanted);
        self->reveal_selection = true;
    }
}

void flame_activate(void *state, const char *action)
{
    Flame *self = state;
    guint row = 0;
    const Box *box = find_selected_box(self, &row);
    HlRect rect = box ? get_rect(self, box->span, row) : (HlRect){PADDING, 0, 0, 0};
    double anchor = CLAMP((rect.x + rect.width / 2 - PADDING) / get_graph_width(self), 0, 1);
    if (g_str_equal(action, "zoom-to-selection") && box && self->is_inverted)
        zoom_to_box(self, box);
    else if (g_str_equal(action, "zoom-to-selection"))
        zoom_to_node(self, self->is_inverted ? HL_NONE : get_focused_node(self));
    else if (g_str_equal(action, "zoom-fit"))
        zoom_to_node(self, HL_NONE);
    else
        zoom_by(self, g_str_equal(action, "zoom-in") ? BUTTON_ZOOM : 1 / BUTTON_ZOOM, anchor);
}

static bool handle_key(Flame *self, uint32_t key)
{
    if (key >= HL_KEY_LEFT && key <= HL_KEY_DOWN && is_current(self))
        (self->is_inverted ? walk_inverted : walk)(self, key);
    else if (key == HL_KEY_ESCAPE && get_window_width(self) < 1)
        zoom_to_node(self, HL_NONE);
    else if (key == HL_KEY_ESCAPE &&
             hl_analysis_get_selected_function(hl_view_get_analysis(self->view)) != HL_NONE)
        hl_analysis_select_function(hl_view_get_analysis(self->view), HL_NONE);
    else
        return false;
    return true;
}

static bool handle_scroll(Flame *self, const HlEvent *event)
{
    if (event->modifiers & HL_MODIFIER_CONTROL) {
        zoom_by(self, pow(HL_WHEEL_ZOOM, -event->dy),
                CLAMP((event->x - PADDING) / get_graph_width(self), 0, 1));
        return true;
    }
    bool sideways = event->modifiers & HL_MODIFIER_SHIFT;
    pan_by(self, PAN_STEP * (event->dx + (sideways ? event->dy : 0)));
    return sideways;
}

static bool handle_click(Flame *self, const HlEvent *event)
{
    guint row = 0;
    const Box *box = find_box(self, event->x, event->y, &row);
    if (!box || box->is_slivers)
        return false;
    if (event->clicks > 1)
        zoom_to_box(self, box);
    else if (self->is_inverted)
        pick_inverted(self, box);
    return event->clicks > 1 || self->is_inverted;
}

bool flame_handle_event(void *state, const HlEvent *event)
{
    Flame *self = state;
    switch (event->type) {
    case HL_EVENT_CLICK:
        return handle_click(self, event);
    case HL_EVENT_DRAG:
        pan_by(self, -event->dx);
        hl_view_scroll_to(self->view, hl_view_get_viewport(self->view)->scroll_y - event->dy);
        return true;
    case HL_EVENT_SCROLL:
        return handle_scroll(self, event);
    case HL_EVENT_KEY:
        return event->modifiers == 0 && handle_key(self, event->key);
    default:
        return false;
    }
}
