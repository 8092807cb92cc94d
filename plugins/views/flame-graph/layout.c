/* Places the boxes, heaviest child first, and sorts them into rows. */
#include "flame.h"

static double get_width(const HlSnapshot *snapshot, int64_t weight)
{
    return (double)weight / (double)MAX(hl_snapshot_get_total(snapshot), 1);
}

typedef struct {
    Layout *layout;
    Span window;
    int64_t least;      /* the weight of the narrowest box */
    GArray *children;   /* HlNodeId */
    GPtrArray *bundles; /* if inverted: for each box, until its callers are placed */
    GPtrArray *twins;   /* in a comparison, the same of the union */
} Placing;

static void drop_bundle(void *bundle)
{
    if (bundle)
        hl_bundle_unref(bundle);
}

/* Puts the box at `left`, which it moves past the box. */
static void place(Placing *placing, Box box, HlBundle *bundle, HlBundle *twin, double *left)
{
    box.span = (Span){*left, *left + get_width(placing->layout->snapshot, box.weight)};
    *left = box.span.right;
    if (box.span.right > placing->window.left && box.span.left < placing->window.right) {
        const HlSnapshot *compared = placing->layout->compared;
        if (twin)
            box.difference = hl_compare_bundle(compared, twin);
        else if (compared && box.node != HL_NONE)
            box.difference = hl_compare_node(compared, box.node, false);
        g_array_append_val(placing->layout->boxes, box);
        g_ptr_array_add(placing->twins, twin ? hl_bundle_ref(twin) : NULL);
        g_ptr_array_add(placing->bundles, bundle ? hl_bundle_ref(bundle) : NULL);
    }
}

static void add_callees(Placing *placing, guint index)
{
    const HlSnapshot *snapshot = placing->layout->snapshot;
    Box parent = g_array_index(placing->layout->boxes, Box, index);
    int64_t rest = parent.weight - hl_snapshot_get_node_self(snapshot, parent.node);
    double left = parent.span.left;
    GArray *children = g_array_set_size(placing->children, 0);
    hl_snapshot_append_children(snapshot, parent.node, placing->least, children);
    for (guint i = 0; i < children->len; i++) {
        HlNodeId child = g_array_index(children, HlNodeId, i);
        Box box = {.weight = hl_snapshot_get_node_total(snapshot, child),
                   hl_snapshot_get_tree(snapshot)->function[child],
                   child,
                   index};
        place(placing, box, NULL, NULL, &left);
        rest -= box.weight;
    }
    if (rest >= placing->least)
        place(placing, (Box){.weight = rest, HL_NONE, HL_NONE, index, true}, NULL, NULL, &left);
}

static HlBundle *find_twin(const GPtrArray *twins, HlFunctionId function)
{
    for (guint i = 0; twins && i < twins->len; i++) {
        if (hl_bundle_get_function(twins->pdata[i]) == function)
            return twins->pdata[i];
    }
    return NULL;
}

static void add_callers(Placing *placing, guint index)
{
    g_autoptr(HlBundle) bundle = g_steal_pointer(&placing->bundles->pdata[index]);
    g_autoptr(GPtrArray) callers = hl_bundle_split(bundle, HL_TO_CALLERS, placing->least);
    g_autoptr(HlBundle) twin = g_steal_pointer(&placing->twins->pdata[index]);
    g_autoptr(GPtrArray) twins =
        twin && callers->len > 0 ? hl_bundle_split(twin, HL_TO_CALLERS, 1) : NULL;
    double left = g_array_index(placing->layout->boxes, Box, index).span.left;
    int64_t rest = hl_bundle_get_total(bundle) - hl_bundle_get_at_roots(bundle);
    for (guint i = 0; i < callers->len; i++) {
        HlBundle *caller = callers->pdata[i];
        Box box = {
            .weight = hl_bundle_get_total(caller), hl_bundle_get_function(caller), HL_NONE, index};
        place(placing, box, caller, find_twin(twins, box.function), &left);
        rest -= box.weight;
    }
    if (rest >= placing->least)
        place(placing, (Box){.weight = rest, HL_NONE, HL_NONE, index, true}, NULL, NULL, &left);
}

/* Depth first, so that the call paths behind a box are still in the cache for its children. */
static void add_descendants(Placing *placing)
{
    const GArray *boxes = placing->layout->boxes;
    g_autoptr(GArray) waiting = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(guint)), 1);
    while (waiting->len > 0) {
        guint parent = g_array_index(waiting, guint, waiting->len - 1);
        g_array_set_size(waiting, waiting->len - 1);
        guint first_child = boxes->len;
        (placing->layout->is_inverted ? add_callers : add_callees)(placing, parent);
        for (guint child = boxes->len; child-- > first_child;) {
            if (!g_array_index(boxes, Box, child).is_slivers)
                g_array_append_val(waiting, child);
        }
    }
}

/* A box comes after its parent, and after those to its left. */
static void sort_into_rows(Layout *layout)
{
    guint count = layout->boxes->len;
    g_autofree Box *placed = g_array_steal(layout->boxes, NULL);
    g_autofree guint *rows = g_new0(guint, count);
    g_autofree guint *places = g_new0(guint, count); /* within its row, and then among all */
    GArray *starts = layout->row_starts;
    for (guint i = 0; i < count; i++) {
        rows[i] = i > 0 ? rows[placed[i].parent] + 1 : 0;
        g_array_set_size(starts, MAX(starts->len, rows[i] + 2));
        places[i] = g_array_index(starts, guint, rows[i] + 1)++;
    }
    for (guint row = 1; row < starts->len; row++)
        g_array_index(starts, guint, row) += g_array_index(starts, guint, row - 1);
    g_array_set_size(layout->boxes, count);
    for (guint i = 0; i < count; i++) {
        places[i] += g_array_index(starts, guint, rows[i]);
        placed[i].parent = places[placed[i].parent];
        g_array_index(layout->boxes, Box, places[i]) = placed[i];
    }
}

Layout *layout_new(HlSnapshot *snapshot, HlSnapshot *widths, bool is_inverted, Span window,
                   double least)
{
    HlSnapshot *compared = hl_snapshot_get_baseline(snapshot) ? hl_snapshot_ref(snapshot) : NULL;
    Layout *layout = g_new(Layout, 1);
    *layout =
        (Layout){compared, hl_snapshot_ref(widths), is_inverted,
                 g_array_new(FALSE, FALSE, sizeof(Box)), g_array_new(FALSE, TRUE, sizeof(guint))};
    g_autoptr(GArray) children = g_array_new(FALSE, FALSE, sizeof(HlNodeId));
    g_autoptr(GPtrArray) bundles = g_ptr_array_new_with_free_func(drop_bundle);
    g_autoptr(GPtrArray) twins = g_ptr_array_new_with_free_func(drop_bundle);
    int64_t total = hl_snapshot_get_total(widths);
    Placing placing = {layout,   window,  (int64_t)(least * (double)total) + 1,
                       children, bundles, twins};
    Box root = {{0, 1}, total, HL_NONE, is_inverted ? HL_NONE : HL_ROOT};
    if (compared)
        root.difference = hl_compare_node(compared, HL_ROOT, false);
    g_array_append_val(layout->boxes, root);
    g_ptr_array_add(bundles, is_inverted ? hl_bundle_new_leaves(widths, false) : NULL);
    g_ptr_array_add(twins, is_inverted && compared
                               ? hl_bundle_new_leaves(hl_snapshot_get_union(compared), false)
                               : NULL);
    add_descendants(&placing);
    sort_into_rows(layout);
    return layout;
}

void layout_free(Layout *layout)
{
    g_clear_pointer(&layout->compared, hl_snapshot_unref);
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

static const Box *get_parent(const Layout *layout, const Box *box)
{
    return &g_array_index(layout->boxes, Box, box->parent);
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
    return (Span){get_width(snapshot, before),
                  get_width(snapshot, before + hl_bundle_get_total(bundle))};
}
