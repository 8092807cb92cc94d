/* Places the boxes, heaviest child first. */
#include "flame.h"

/* One box, and those under it. */
typedef struct {
    const Layout *layout;
    Span window;
    int64_t least; /* the weight of the narrowest box */
    GArray *boxes;
    GArray *children;         /* HlNodeId */
    GPtrArray *bundles;       /* if inverted: for each box, until its callers are placed */
    GPtrArray *union_bundles; /* in a comparison, the same of the union */
} Placing;

static void drop_bundle(void *bundle)
{
    if (bundle)
        hl_bundle_unref(bundle);
}

static void keep(Placing *placing, Box box, HlBundle *bundle, HlBundle *union_bundle)
{
    g_array_append_val(placing->boxes, box);
    g_ptr_array_add(placing->union_bundles, union_bundle ? hl_bundle_ref(union_bundle) : NULL);
    g_ptr_array_add(placing->bundles, bundle ? hl_bundle_ref(bundle) : NULL);
}

static void placing_begin(Placing *placing, Box top, HlBundle *bundle, HlBundle *union_bundle)
{
    placing->boxes = g_array_new(FALSE, FALSE, sizeof(Box));
    placing->children = g_array_new(FALSE, FALSE, sizeof(HlNodeId));
    placing->bundles = g_ptr_array_new_with_free_func(drop_bundle);
    placing->union_bundles = g_ptr_array_new_with_free_func(drop_bundle);
    keep(placing, top, bundle, union_bundle);
}

static void placing_clear(Placing *placing)
{
    g_array_unref(placing->boxes);
    g_array_unref(placing->children);
    g_ptr_array_unref(placing->bundles);
    g_ptr_array_unref(placing->union_bundles);
}

/* Puts the box at `left`, which it moves past the box. */
static void place(Placing *placing, Box box, HlBundle *bundle, HlBundle *union_bundle, double *left)
{
    if (hl_flames_place(&box.base, hl_snapshot_get_total(placing->layout->snapshot),
                        placing->window, left)) {
        const HlSnapshot *compared = placing->layout->compared;
        if (union_bundle)
            box.difference = hl_compare_bundle(compared, union_bundle);
        else if (compared && box.node != HL_NONE)
            box.difference = hl_compare_node(compared, box.node, false);
        keep(placing, box, bundle, union_bundle);
    }
}

static void place_slivers(Placing *placing, guint parent, int64_t weight, double left)
{
    Box box = {{.weight = weight, parent, .is_slivers = true}, HL_NONE, HL_NONE};
    if (weight >= placing->least)
        place(placing, box, NULL, NULL, &left);
}

static void add_callees(Placing *placing, guint index)
{
    const HlSnapshot *snapshot = placing->layout->snapshot;
    Box parent = g_array_index(placing->boxes, Box, index);
    int64_t rest = parent.base.weight - hl_snapshot_get_node_self(snapshot, parent.node);
    double left = parent.base.span.left;
    GArray *children = g_array_set_size(placing->children, 0);
    hl_snapshot_append_children(snapshot, parent.node, placing->least, children);
    for (guint i = 0; i < children->len; i++) {
        HlNodeId child = g_array_index(children, HlNodeId, i);
        Box box = {{.weight = hl_snapshot_get_node_total(snapshot, child), index},
                   hl_snapshot_get_tree(snapshot)->function[child],
                   child};
        place(placing, box, NULL, NULL, &left);
        rest -= box.base.weight;
    }
    place_slivers(placing, index, rest, left);
}

static HlBundle *find_in_union(const GPtrArray *union_bundles, HlFunctionId function)
{
    for (guint i = 0; union_bundles && i < union_bundles->len; i++) {
        if (hl_bundle_get_function(union_bundles->pdata[i]) == function)
            return union_bundles->pdata[i];
    }
    return NULL;
}

static void add_callers(Placing *placing, guint index)
{
    g_autoptr(HlBundle) bundle = g_steal_pointer(&placing->bundles->pdata[index]);
    g_autoptr(GPtrArray) callers = hl_bundle_split(bundle, HL_TO_CALLERS, placing->least);
    g_autoptr(HlBundle) union_bundle = g_steal_pointer(&placing->union_bundles->pdata[index]);
    g_autoptr(GPtrArray) union_bundles =
        union_bundle && callers->len > 0 ? hl_bundle_split(union_bundle, HL_TO_CALLERS, 1) : NULL;
    double left = g_array_index(placing->boxes, Box, index).base.span.left;
    int64_t rest = hl_bundle_get_total(bundle) - hl_bundle_get_at_roots(bundle);
    for (guint i = 0; i < callers->len; i++) {
        HlBundle *caller = callers->pdata[i];
        Box box = {{.weight = hl_bundle_get_total(caller), index},
                   hl_bundle_get_function(caller),
                   HL_NONE};
        place(placing, box, caller, find_in_union(union_bundles, box.function), &left);
        rest -= box.base.weight;
    }
    place_slivers(placing, index, rest, left);
}

/* Depth first, so that the call paths behind a box are still in the cache for its children. */
static void add_descendants(Placing *placing)
{
    const GArray *boxes = placing->boxes;
    g_autoptr(GArray) waiting = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(guint)), 1);
    while (waiting->len > 0) {
        guint parent = g_array_index(waiting, guint, waiting->len - 1);
        g_array_set_size(waiting, waiting->len - 1);
        guint first_child = boxes->len;
        (placing->layout->is_inverted ? add_callers : add_callees)(placing, parent);
        for (guint child = boxes->len; child-- > first_child;) {
            if (!g_array_index(boxes, Box, child).base.is_slivers)
                g_array_append_val(waiting, child);
        }
    }
}

/* `placings` has one for each box of an inverted graph's first row. */
static void place_branch(void *placings, uint32_t index)
{
    Placing *placing = (Placing *)placings + index;
    if (!g_array_index(placing->boxes, Box, 0).base.is_slivers)
        add_descendants(placing);
}

/* An inverted graph walks every call path, so its branches are shared among threads. */
static void add_branches(Placing *root)
{
    add_callers(root, 0);
    int count = (int)root->boxes->len - 1;
    g_autofree Placing *placings = g_new(Placing, count + 1);
    for (int i = 0; i < count; i++) {
        placings[i] = *root;
        placing_begin(&placings[i], g_array_index(root->boxes, Box, i + 1),
                      root->bundles->pdata[i + 1], root->union_bundles->pdata[i + 1]);
    }
    hl_run_each((uint32_t)count, place_branch, placings);

    for (int i = 0; i < count; i++) {
        guint offset = root->boxes->len - 1;
        for (guint index = 1; index < placings[i].boxes->len; index++) {
            Box box = g_array_index(placings[i].boxes, Box, index);
            box.base.parent += box.base.parent ? offset : (guint)i + 1;
            g_array_append_val(root->boxes, box);
        }
        placing_clear(&placings[i]);
    }
}

/* The top boxes of an inverted graph are what it is read for, so they start no chain. */
static void find_rows(const Layout *layout, const HlChains *chains, Box *placed, guint count)
{
    g_autofree int64_t *chain_weights = g_new0(int64_t, count);
    for (guint i = 1; i < count; i++) {
        Box *above = &placed[placed[i].base.parent];
        placed[i].is_in_chain =
            !above->next_in_chain && (above->base.parent > 0 || !layout->is_inverted) &&
            hl_chains_continue(chains,
                               (HlChainLink){above->function, chain_weights[placed[i].base.parent]},
                               (HlChainLink){placed[i].function, placed[i].base.weight});
        placed[i].base.row = above->base.row + !placed[i].is_in_chain;
        above->next_in_chain = placed[i].is_in_chain ? i : above->next_in_chain;
        chain_weights[i] =
            placed[i].is_in_chain ? chain_weights[placed[i].base.parent] : placed[i].base.weight;
    }
}

Layout *layout_new(HlSnapshot *snapshot, HlSnapshot *widths, bool is_inverted, Span window,
                   double least, const HlChains *chains)
{
    HlSnapshot *compared = hl_snapshot_get_baseline(snapshot) ? hl_snapshot_ref(snapshot) : NULL;
    Layout *layout = g_new(Layout, 1);
    *layout = (Layout){compared, hl_snapshot_ref(widths), is_inverted};
    int64_t total = hl_snapshot_get_total(widths);
    Box root = {{{0, 1}, total}, HL_NONE, is_inverted ? HL_NONE : HL_ROOT};
    if (compared)
        root.difference = hl_compare_node(compared, HL_ROOT, false);
    g_autoptr(HlBundle) leaves = is_inverted ? hl_bundle_new_leaves(widths, false) : NULL;
    g_autoptr(HlBundle) union_bundle =
        is_inverted && compared ? hl_bundle_new_leaves(hl_snapshot_get_union(compared), false)
                                : NULL;
    Placing placing = {layout, window, (int64_t)(least * (double)total) + 1};
    placing_begin(&placing, root, leaves, union_bundle);
    (is_inverted ? add_branches : add_descendants)(&placing);
    find_rows(layout, chains, &g_array_index(placing.boxes, Box, 0), placing.boxes->len);
    layout->boxes = g_array_ref(placing.boxes);
    placing_clear(&placing);
    return layout;
}
