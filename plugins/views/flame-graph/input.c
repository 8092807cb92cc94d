/* The flame graph's pointer, keys and buttons. */
#include "view.h"

#include <glib/gi18n-lib.h>
#include <math.h>

static const Box *find_box(const Flame *self, double x, double y)
{
    guint index =
        flame_is_current(self) ? hl_flames_find_box(flame_get_flames(self), x, y) : HL_NONE;
    return index == HL_NONE ? NULL : layout_get_box(self->layout, index);
}

static void describe_box(Flame *self, const Box *box, HlHit *hit)
{
    const HlSnapshot *snapshot = self->layout->snapshot;
    hit->area = flame_get_rect(self, box);
    g_autoptr(GArray) chain = layout_list_chain(self->layout, box);
    g_clear_pointer(&self->detail, g_free);
    if (chain) {
        hit->subject =
            box->node == HL_NONE ? (HlSubject){0} : (HlSubject){HL_SUBJECT_NODE, box->node};
        hit->detail = self->detail = hl_chain_dup_detail(snapshot, chain);
        hit->cursor = "pointer";
    } else if (box->base.is_slivers) {
        hit->detail = _("Calls too narrow to draw. Zoom in to see them.");
    } else if (box->node != HL_NONE || box->function == HL_NONE) {
        hit->subject = (HlSubject){HL_SUBJECT_NODE, box->function == HL_NONE ? HL_ROOT : box->node};
    } else {
        const HlDifference *difference = &box->difference;
        self->detail = g_strdup_printf(
            _("This box: %s, %s"),
            hl_format_weight(hl_snapshot_get_unit(snapshot), box->base.weight).text,
            self->layout->compared
                ? hl_format_growth(difference->before, difference->after).text
                : hl_format_share(box->base.weight, hl_snapshot_get_total(snapshot)).text);
        hit->subject = (HlSubject){HL_SUBJECT_FUNCTION, box->function};
        hit->detail = self->detail;
    }
}

void flame_hit_test(void *state, double x, double y, HlHit *hit)
{
    const Box *box = find_box(state, x, y);
    hit->outlined = box != NULL;
    if (box)
        describe_box(state, box, hit);
}

void flame_get_focus(void *state, HlHit *hit)
{
    const Box *box = flame_find_selected_box(state);
    if (box)
        describe_box(state, box, hit);
}

/* An inverted path is no selection that views share, so the graph keeps it itself. */
static void pick_inverted(Flame *self, const Box *box)
{
    g_clear_pointer(&self->picked_path, g_array_unref);
    self->picked_path = layout_list_path(self->layout, box);
    hl_analysis_select_function(hl_view_get_analysis(self->view), box->function);
    flame_reveal_selection(self);
}

/* Among the boxes that are laid out. */
static void walk_inverted(Flame *self, uint32_t key)
{
    guint from = flame_find_selected(self);
    guint to = hl_flames_find_neighbor(flame_get_flames(self), from, from ? key : HL_KEY_DOWN);
    if (to != HL_NONE && to != 0)
        pick_inverted(self, layout_get_box(self->layout, to));
}

/* Where the keyboard starts from: the selection, or the root. */
static HlNodeId get_focused_node(const Flame *self)
{
    const Box *box = flame_find_selected_box(self);
    HlNodeId node = box ? box->node : flame_get_selected_node(self);
    return node != HL_NONE && hl_snapshot_get_node_total(flame_get_widths(self), node) > 0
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
    HlNodeId node = find_neighbour(flame_get_widths(self), get_focused_node(self), key);
    hl_analysis_select_node(hl_view_get_analysis(self->view), node);

    /* Follow it out of the window, or into the slivers. */
    Span span = layout_locate(snapshot, node);
    double width = span.right - span.left;
    if (hl_flames_get_rect(flame_get_flames(self), span, 0).width < LEAST_WIDTH && width > 0) {
        double wanted = fmin(flame_get_window_width(self),
                             width * hl_flames_get_width(self->view) / (4 * LEAST_WIDTH));
        flame_move_window(self, span.left - fmax(wanted - width, 0) / 2, wanted);
        self->reveal_selection = true;
    }
}

void flame_activate(void *state, const char *action)
{
    Flame *self = state;
    const Box *box = flame_find_selected_box(self);
    HlRect rect = box ? flame_get_rect(self, box) : (HlRect){0};
    double anchor = hl_flames_locate(self->view, rect.x + rect.width / 2);
    if (g_str_equal(action, "zoom-to-selection") && box && self->is_inverted)
        flame_zoom_to_box(self, box);
    else if (g_str_equal(action, "zoom-to-selection"))
        flame_zoom_to_node(self, self->is_inverted ? HL_NONE : get_focused_node(self));
    else if (g_str_equal(action, "zoom-fit"))
        flame_zoom_to_node(self, HL_NONE);
    else
        flame_zoom_by(self, hl_action_get_zoom(action), anchor);
}

static bool handle_key(Flame *self, uint32_t key)
{
    if (key >= HL_KEY_LEFT && key <= HL_KEY_DOWN && flame_is_current(self))
        (self->is_inverted ? walk_inverted : walk)(self, key);
    else if (key == HL_KEY_ESCAPE && flame_get_window_width(self) < 1)
        flame_zoom_to_node(self, HL_NONE);
    else if (key == HL_KEY_ESCAPE &&
             hl_analysis_get_selected_function(hl_view_get_analysis(self->view)) != HL_NONE)
        hl_analysis_select_function(hl_view_get_analysis(self->view), HL_NONE);
    else
        return false;
    return true;
}

static bool handle_gesture(Flame *self, const HlEvent *event)
{
    HlGesture gesture = hl_event_get_gesture(event);
    if (gesture.zoom != 1)
        flame_zoom_by(self, gesture.zoom, hl_flames_locate(self->view, event->x));
    else
        flame_pan_by(self, gesture.dx);
    hl_view_scroll_to(self->view, hl_view_get_viewport(self->view)->scroll_y + gesture.dy);
    return true;
}

static bool handle_click(Flame *self, const HlEvent *event)
{
    const Box *box = find_box(self, event->x, event->y);
    if (!box || box->base.is_slivers)
        return false;
    g_autoptr(GArray) chain = layout_list_chain(self->layout, box);
    if (chain)
        hl_view_open_chain(self->view, chain);
    else if (event->clicks > 1)
        flame_zoom_to_box(self, box);
    else if (self->is_inverted)
        pick_inverted(self, box);
    return chain || event->clicks > 1 || self->is_inverted;
}

bool flame_handle_event(void *state, const HlEvent *event)
{
    Flame *self = state;
    switch (event->type) {
    case HL_EVENT_CLICK:
        return handle_click(self, event);
    case HL_EVENT_DRAG:
    case HL_EVENT_SCROLL:
        return handle_gesture(self, event);
    case HL_EVENT_KEY:
        return event->modifiers == 0 && handle_key(self, event->key);
    default:
        return false;
    }
}
