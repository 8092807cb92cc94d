/* The figures of a comparison: the selection and its neighbours, before and after. */
#include "figures.h"

enum {
    MOST_PATHS = 500
};

static void add(Figures *figures, ListId list, HlSubjectKind kind, uint32_t id,
                HlDifference difference)
{
    if (difference.before > 0 || difference.after > 0)
        g_array_append_vals(figures->lists[list],
                            &(Entry){{kind, id}, difference.after, true, difference}, 1);
}

/* The largest change first, either way. */
static int compare_entries(const void *left, const void *right)
{
    const HlDifference *a = &((const Entry *)left)->difference;
    const HlDifference *b = &((const Entry *)right)->difference;
    int64_t lead = ABS(a->after - a->before) - ABS(b->after - b->before);
    return (lead < 0) - (lead > 0);
}

static void add_bundles(Figures *figures, ListId list, const HlBundle *calls, HlDirection direction)
{
    g_autoptr(GPtrArray) parts = hl_bundle_split(calls, direction, 1);
    for (guint i = 0; i < parts->len; i++)
        add(figures, list, HL_SUBJECT_FUNCTION, hl_bundle_get_function(parts->pdata[i]),
            hl_compare_bundle(figures->snapshot, parts->pdata[i]));
}

static void add_node(Figures *figures, ListId list, HlNodeId node)
{
    add(figures, list, HL_SUBJECT_NODE, node, hl_compare_node(figures->snapshot, node, false));
}

static void keep_largest(GArray *entries, guint count)
{
    g_array_sort(entries, compare_entries);
    g_array_set_size(entries, MIN(entries->len, count));
}

/* Only outermost calls are paths, so that each sample is in one. */
static void add_paths(Figures *figures, const HlBundle *calls)
{
    const HlTree *tree = hl_snapshot_get_tree(figures->snapshot);
    uint32_t count = 0;
    const HlNodeId *nodes = hl_bundle_get_nodes(calls, &count);
    for (uint32_t i = 0, end = 0; i < count; i++) {
        if (nodes[i] < end)
            continue;
        end = tree->end[nodes[i]];
        figures->n_paths++;
        add_node(figures, PATHS, nodes[i]);
        if (figures->lists[PATHS]->len == 2 * MOST_PATHS)
            keep_largest(figures->lists[PATHS], MOST_PATHS);
    }
    keep_largest(figures->lists[PATHS], MOST_PATHS);
}

static void add_calls(Figures *figures)
{
    const HlSnapshot *snapshot = figures->snapshot;
    const HlTree *tree = hl_snapshot_get_tree(snapshot);
    HlNodeId node = figures->node;
    g_autoptr(HlBundle) calls =
        hl_bundle_new_function(hl_snapshot_get_union(snapshot), figures->function, false);
    if (node == HL_NONE) {
        figures->total_difference = hl_compare_function(snapshot, figures->function, false);
        figures->self_difference = hl_compare_function(snapshot, figures->function, true);
        add_bundles(figures, CALLERS, calls, HL_TO_CALLERS);
        add_bundles(figures, CALLEES, calls, HL_TO_CALLEES);
    } else {
        figures->total_difference = hl_compare_node(snapshot, node, false);
        figures->self_difference = hl_compare_node(snapshot, node, true);
        if (tree->parent[node] != HL_ROOT)
            add(figures, CALLERS, HL_SUBJECT_NODE, tree->parent[node], figures->total_difference);
        for (HlNodeId child = node + 1; child < tree->end[node]; child = tree->end[child])
            add_node(figures, CALLEES, child);
    }
    add(figures, CALLEES, HL_SUBJECT_NONE, 0, figures->self_difference);
    add_paths(figures, calls);
}

static int64_t weigh_own_code(const HlSnapshot *run, const void *functions)
{
    int64_t weight = 0;
    for (const GSList *at = functions; at; at = at->next)
        weight += hl_snapshot_get_function_self(run, GPOINTER_TO_UINT(at->data));
    return weight;
}

/* By the running function's category, which both sides have in common. */
static void add_categories(Figures *figures)
{
    const HlSnapshot *both = hl_snapshot_get_union(figures->snapshot);
    uint32_t count = hl_profile_count_categories(hl_snapshot_get_profile(both));
    g_autofree GSList **members = g_new0(GSList *, count);
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(hl_snapshot_get_symbols(both));
         id++) {
        GSList **list = &members[hl_snapshot_get_function(both, id)->category];
        if (hl_snapshot_get_function_self(both, id) > 0)
            *list = g_slist_prepend(*list, GUINT_TO_POINTER(id));
    }
    for (HlCategoryId id = 0; id < count; id++) {
        add(figures, CATEGORIES, HL_SUBJECT_CATEGORY, id,
            hl_compare_sum(figures->snapshot, weigh_own_code, members[id]));
        g_slist_free(members[id]);
    }
}

void figures_compare(Figures *figures)
{
    figures->is_compared = true;
    figures->total_difference = hl_compare_node(figures->snapshot, HL_ROOT, false);
    if (figures->function == HL_NONE)
        add_categories(figures);
    else
        add_calls(figures);
    figures->total = figures->total_difference.after;
    figures->self = figures->self_difference.after;
    for (ListId list = 0; list < N_LISTS; list++)
        g_array_sort(figures->lists[list], compare_entries);
}
