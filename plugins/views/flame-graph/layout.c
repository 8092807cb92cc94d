/* Finds boxes in a layout, and the place of a call path that may be too narrow to have one. */
#include "flame.h"

void layout_free(Layout *layout)
{
    g_clear_pointer(&layout->compared, hl_snapshot_unref);
    hl_snapshot_unref(layout->snapshot);
    g_array_unref(layout->boxes);
    g_free(layout);
}

static const Box *get_parent(const Layout *layout, const Box *box)
{
    return layout_get_box(layout, box->base.parent);
}

GArray *layout_list_chain(const Layout *layout, const Box *box)
{
    if (!box->next_in_chain)
        return NULL;
    GArray *functions =
        g_array_append_val(g_array_new(FALSE, FALSE, sizeof(HlFunctionId)), box->function);
    while (box->next_in_chain) {
        box = layout_get_box(layout, box->next_in_chain);
        g_array_append_val(functions, box->function);
    }
    return functions;
}

GArray *layout_list_path(const Layout *layout, const Box *box)
{
    guint length = 0;
    for (const Box *at = box; at->function != HL_NONE; at = get_parent(layout, at))
        length++;
    GArray *path = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(HlFunctionId)), length);
    for (; length > 0; box = get_parent(layout, box))
        g_array_index(path, HlFunctionId, --length) = box->function;
    return path;
}

bool layout_is_path(const Layout *layout, const Box *box, const GArray *path)
{
    guint length = path->len;
    for (; length > 0 && box->function == g_array_index(path, HlFunctionId, length - 1); length--)
        box = get_parent(layout, box);
    return length == 0 && box->function == HL_NONE;
}

Span layout_locate(const HlSnapshot *snapshot, HlNodeId node)
{
    const HlTree *tree = hl_snapshot_get_tree(snapshot);
    g_autoptr(GArray) siblings = g_array_new(FALSE, FALSE, sizeof(HlNodeId));
    int64_t before = 0;
    for (HlNodeId at = node; at != HL_ROOT; at = tree->parent[at]) {
        hl_snapshot_append_children(snapshot, tree->parent[at],
                                    hl_snapshot_get_node_total(snapshot, at),
                                    g_array_set_size(siblings, 0));
        for (guint i = 0; i < siblings->len && g_array_index(siblings, HlNodeId, i) != at; i++)
            before += hl_snapshot_get_node_total(snapshot, g_array_index(siblings, HlNodeId, i));
    }
    return (Span){get_share(snapshot, before),
                  get_share(snapshot, before + hl_snapshot_get_node_total(snapshot, node))};
}

Span layout_locate_inverted(HlSnapshot *snapshot, const GArray *path)
{
    g_autoptr(HlBundle) bundle = hl_bundle_new_leaves(snapshot, false);
    int64_t before = 0;
    for (guint level = 0; level < path->len; level++) {
        g_autoptr(GPtrArray) callers = hl_bundle_split(bundle, HL_TO_CALLERS, 1);
        guint i = 0;
        while (i < callers->len && hl_bundle_get_function(callers->pdata[i]) !=
                                       g_array_index(path, HlFunctionId, level))
            before += hl_bundle_get_total(callers->pdata[i++]);
        if (i == callers->len)
            return (Span){0, 1};
        hl_bundle_unref(bundle);
        bundle = hl_bundle_ref(callers->pdata[i]);
    }
    return (Span){get_share(snapshot, before),
                  get_share(snapshot, before + hl_bundle_get_total(bundle))};
}
