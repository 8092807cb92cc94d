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

#define WHEEL_ZOOM 1.3
#define BUTTON_ZOOM 2.0
#define NARROWEST_WINDOW 1e-9

typedef struct {
    HlView *view;
    Layout *layout; /* NULL until the first arrives */
    Span window;
    GArray *zoom_path; /* the call that the window follows when weights change, or NULL */
    double laid_out_width;
    bool by_module;
    bool reveal_selection; /* once the next layout arrives */
} Flame;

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
    return self->layout && hl_snapshot_get_tree(self->layout->snapshot) ==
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

static HlBoxStyle get_marks(const HlSnapshot *snapshot, HlNodeId node)
{
    const HlTree *tree = hl_snapshot_get_tree(snapshot);
    bool is_unnamed =
        hl_snapshot_get_function(snapshot, tree->function[node])->flags & HL_FUNCTION_UNNAMED;
    return (tree->flags[node] & HL_NODE_INLINED ? HL_BOX_INLINED : 0) |
           (is_unnamed ? HL_BOX_UNNAMED : 0);
}

/* --- Layouts --- */

static void update_legend(Flame *self)
{
    const HlSnapshot *snapshot = self->layout->snapshot;
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    HlBoxStyle marks = 0;
    hl_view_clear_legend(self->view);
    for (guint i = 1; i < self->layout->boxes->len; i++) {
        const Box *box = &g_array_index(self->layout->boxes, Box, i);
        if (box->is_slivers)
            continue;
        HlFunctionId id = hl_snapshot_get_tree(snapshot)->function[box->node];
        HlCategoryId key = get_color_key(self, hl_snapshot_get_function(snapshot, id));
        marks |= get_marks(snapshot, box->node);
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
    HlNodeId node = get_selected_node(self);
    const Box *found = NULL;
    for (guint row = 1;
         function != HL_NONE && is_current(self) && row < layout_count_rows(self->layout); row++) {
        const HlTree *tree = hl_snapshot_get_tree(self->layout->snapshot);
        const Box *end = NULL;
        for (const Box *box = layout_get_row(self->layout, row, &end); box < end; box++) {
            bool is_it =
                !box->is_slivers &&
                (node != HL_NONE ? box->node == node : tree->function[box->node] == function);
            if (is_it && (!found || box->span.right - box->span.left >
                                        found->span.right - found->span.left)) {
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
    Span window;
    double least;
    Layout *layout;
} Work;

static void work_run(void *data, GCancellable *cancellable)
{
    Work *work = data;
    work->layout = layout_new(work->snapshot, work->window, work->least);
}

static void work_done(void *state, void *data)
{
    Flame *self = state;
    g_clear_pointer(&self->layout, layout_free);
    self->layout = g_steal_pointer(&((Work *)data)->layout);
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

    g_autofree char *status = g_strdup_printf(_("Zoomed to %.3g%%"), 100 * width);
    bool has_boxes = hl_snapshot_get_total(hl_view_get_snapshot(self->view)) > 0;
    hl_view_set_status(self->view, width < 1 && has_boxes ? status : NULL);
    Work work = {hl_snapshot_ref(hl_view_get_snapshot(self->view)), self->window,
                 LEAST_WIDTH * width / self->laid_out_width, NULL};
    hl_view_start_job(self->view, &job, g_memdup2(&work, sizeof work));
}

static void move_window(Flame *self, double left, double width)
{
    g_clear_pointer(&self->zoom_path, g_array_unref);
    set_window(self, left, width);
}

static void zoom_to_node(Flame *self, HlNodeId node)
{
    HlSnapshot *snapshot = hl_view_get_snapshot(self->view);
    guint row = 0;
    Span span = {0, 1};
    if (node != HL_NONE && hl_snapshot_get_node_total(snapshot, node) > 0)
        span = layout_locate(snapshot, node, &row);
    move_window(self, span.left, span.right - span.left);
    if (node != HL_NONE)
        self->zoom_path = hl_snapshot_list_path(snapshot, node);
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
    g_free(self);
}

void flame_update(void *state, HlChanges changes)
{
    Flame *self = state;
    self->by_module =
        g_str_equal(hl_options_get_text(hl_view_get_options(self->view), "colors"), "module");
    if ((changes & HL_CHANGE_WEIGHTS) && self->zoom_path)
        zoom_to_node(self,
                     hl_snapshot_find_path(hl_view_get_snapshot(self->view), self->zoom_path));
    else if ((changes & (HL_CHANGE_WEIGHTS | HL_CHANGE_OPTIONS)) ||
             self->laid_out_width != get_graph_width(self))
        set_window(self, self->window.left, get_window_width(self));
    if ((changes & HL_CHANGE_SELECTION) && !(changes & HL_CHANGE_TREE))
        reveal_selection(self);
}

/* --- Drawing --- */

static void draw_call(const Flame *self, HlCanvas *canvas, HlNodeId node, HlRect rect)
{
    const HlSnapshot *snapshot = self->layout->snapshot;
    HlLabel share = {""};
    if (rect.width >= LEAST_WITH_VALUE)
        share = hl_format_share(hl_snapshot_get_node_total(snapshot, node),
                                hl_snapshot_get_total(snapshot));
    if (node == HL_ROOT) {
        hl_canvas_draw_box(
            canvas, rect, HL_CATEGORY_SYSTEM, 0, _("All samples"),
            hl_format_weight(hl_snapshot_get_unit(snapshot), hl_snapshot_get_total(snapshot)).text);
        return;
    }
    HlFunctionId id = hl_snapshot_get_tree(snapshot)->function[node];
    const HlFunction *function = hl_snapshot_get_function(snapshot, id);
    HlBoxStyle style = get_marks(snapshot, node);
    if (id == hl_analysis_get_selected_function(hl_view_get_analysis(self->view))) {
        HlNodeId selected = get_selected_node(self);
        style |= selected == HL_NONE || (selected == node && is_current(self)) ? HL_BOX_SELECTED
                                                                               : HL_BOX_RELATED;
    }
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
                draw_call(self, canvas, box->node, rect);
        }
    }
}

/* --- Input --- */

void flame_hit_test(void *state, double x, double y, HlHit *hit)
{
    const Flame *self = state;
    double row = floor((y + hl_view_get_viewport(self->view)->scroll_y - TOP) / PITCH);
    if (!is_current(self) || row < 0 || row >= layout_count_rows(self->layout))
        return;
    const Box *end = NULL;
    for (const Box *box = layout_get_row(self->layout, (guint)row, &end); box < end; box++) {
        HlRect rect = get_rect(self, box->span, (guint)row);
        if (x < rect.x || x >= rect.x + rect.width + 1)
            continue;
        hit->area = rect;
        hit->outlined = true;
        if (box->is_slivers)
            hit->detail = _("Calls too narrow to draw. Zoom in to see them.");
        else
            hit->subject = (HlSubject){HL_SUBJECT_NODE, box->node};
    }
}

void flame_get_focus(void *state, HlHit *hit)
{
    guint row = 0;
    const Box *box = find_selected_box(state, &row);
    if (box) {
        hit->subject = (HlSubject){HL_SUBJECT_NODE, box->node};
        hit->area = get_rect(state, box->span, row);
    }
}

/* Where the keyboard starts from: the selection, or the root. */
static HlNodeId get_focused_node(const Flame *self)
{
    guint row = 0;
    const Box *box = find_selected_box(self, &row);
    HlNodeId node = box ? box->node : get_selected_node(self);
    return node != HL_NONE && hl_snapshot_get_node_total(hl_view_get_snapshot(self->view), node) > 0
               ? node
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
    HlNodeId node = find_neighbour(snapshot, get_focused_node(self), key);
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
    if (g_str_equal(action, "zoom-to-selection"))
        zoom_to_node(self, get_focused_node(self));
    else if (g_str_equal(action, "zoom-fit"))
        zoom_to_node(self, HL_NONE);
    else
        zoom_by(self, g_str_equal(action, "zoom-in") ? BUTTON_ZOOM : 1 / BUTTON_ZOOM, anchor);
}

static bool handle_key(Flame *self, uint32_t key)
{
    if (key >= HL_KEY_LEFT && key <= HL_KEY_DOWN)
        walk(self, key);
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
        zoom_by(self, pow(WHEEL_ZOOM, -event->dy),
                CLAMP((event->x - PADDING) / get_graph_width(self), 0, 1));
        return true;
    }
    bool sideways = event->modifiers & HL_MODIFIER_SHIFT;
    pan_by(self, PAN_STEP * (event->dx + (sideways ? event->dy : 0)));
    return sideways;
}

bool flame_handle_event(void *state, const HlEvent *event)
{
    Flame *self = state;
    HlHit hit = {.size = sizeof hit};
    switch (event->type) {
    case HL_EVENT_CLICK:
        flame_hit_test(self, event->x, event->y, &hit);
        if (event->clicks < 2 || hit.subject.kind != HL_SUBJECT_NODE)
            return false;
        zoom_to_node(self, hit.subject.id);
        return true;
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
