/* Places the boxes, one row at a time, heaviest child first. */
#include "flame.h"

static double get_width(const HlSnapshot *snapshot, int64_t weight)
{
    return (double)weight / (double)MAX(hl_snapshot_get_total(snapshot), 1);
}

static void add_if_shown(Layout *layout, Span window, Box box)
{
    if (box.span.right > window.left && box.span.left < window.right)
        g_array_append_val(layout->boxes, box);
}

static void add_children(Layout *layout, Box parent, Span window, double least, GArray *children)
{
    const HlSnapshot *snapshot = layout->snapshot;
    int64_t least_weight = (int64_t)(least * (double)hl_snapshot_get_total(snapshot)) + 1;
    int64_t rest = hl_snapshot_get_node_total(snapshot, parent.node) -
                   hl_snapshot_get_node_self(snapshot, parent.node);
    double left = parent.span.left;
    hl_snapshot_append_children(snapshot, parent.node, least_weight, g_array_set_size(children, 0));
    for (guint i = 0; i < children->len; i++) {
        HlNodeId child = g_array_index(children, HlNodeId, i);
        int64_t weight = hl_snapshot_get_node_total(snapshot, child);
        Box box = {{left, left + get_width(snapshot, weight)}, child, false};
        add_if_shown(layout, window, box);
        left = box.span.right;
        rest -= weight;
    }
    if (rest >= least_weight)
        add_if_shown(layout, window,
                     (Box){{left, left + get_width(snapshot, rest)}, parent.node, true});
}

Layout *layout_new(HlSnapshot *snapshot, Span window, double least)
{
    Layout *layout = g_new(Layout, 1);
    *layout = (Layout){hl_snapshot_ref(snapshot), g_array_new(FALSE, FALSE, sizeof(Box)),
                       g_array_new(FALSE, FALSE, sizeof(guint))};
    g_autoptr(GArray) children = g_array_new(FALSE, FALSE, sizeof(HlNodeId));
    add_if_shown(layout, window, (Box){{0, 1}, HL_ROOT, false});
    guint next = 0;
    g_array_append_val(layout->row_starts, next);
    while (next < layout->boxes->len) {
        for (guint end = layout->boxes->len; next < end; next++) {
            Box box = g_array_index(layout->boxes, Box, next);
            if (!box.is_slivers)
                add_children(layout, box, window, least, children);
        }
        g_array_append_val(layout->row_starts, next);
    }
    return layout;
}

void layout_free(Layout *layout)
{
    hl_snapshot_unref(layout->snapshot);
    g_array_unref(layout->boxes);
    g_array_unref(layout->row_starts);
    g_free(layout);
}

guint layout_count_rows(const Layout *layout)
{
    return layout->row_starts->len - 1;
}

const Box *layout_get_row(const Layout *layout, guint row, const Box **end)
{
    const Box *boxes = &g_array_index(layout->boxes, Box, 0);
    *end = boxes + g_array_index(layout->row_starts, guint, row + 1);
    return boxes + g_array_index(layout->row_starts, guint, row);
}

Span layout_locate(const HlSnapshot *snapshot, HlNodeId node, guint *row)
{
    const HlTree *tree = hl_snapshot_get_tree(snapshot);
    g_autoptr(GArray) siblings = g_array_new(FALSE, FALSE, sizeof(HlNodeId));
    int64_t before = 0;
    *row = 0;
    for (HlNodeId at = node; at != HL_ROOT; at = tree->parent[at], ++*row) {
        hl_snapshot_append_children(snapshot, tree->parent[at],
                                    hl_snapshot_get_node_total(snapshot, at),
                                    g_array_set_size(siblings, 0));
        for (guint i = 0; i < siblings->len && g_array_index(siblings, HlNodeId, i) != at; i++)
            before += hl_snapshot_get_node_total(snapshot, g_array_index(siblings, HlNodeId, i));
    }
    return (Span){get_width(snapshot, before),
                  get_width(snapshot, before + hl_snapshot_get_node_total(snapshot, node))};
}
