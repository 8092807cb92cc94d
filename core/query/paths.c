/* Queries that follow call paths through the tree. */
#include "plugin/options.h"
#include "query/snapshot.h"

#include <hotloupe/parallel.h>

static int compare_children(const void *left, const void *right, void *data)
{
    const HlSnapshot *snapshot = data;
    HlNodeId a = *(const HlNodeId *)left;
    HlNodeId b = *(const HlNodeId *)right;
    int order = HL_COMPARE(hl_snapshot_get_node_total(snapshot, b),
                           hl_snapshot_get_node_total(snapshot, a));
    const HlFunctionId *function = snapshot->shape->tree->function;
    return order ? order
                 : strcmp(hl_snapshot_get_function(snapshot, function[a])->unique_name,
                          hl_snapshot_get_function(snapshot, function[b])->unique_name);
}

void hl_snapshot_append_children(const HlSnapshot *snapshot, HlNodeId node, int64_t least,
                                 GArray *children)
{
    const HlTree *tree = snapshot->shape->tree;
    guint first = children->len;
    for (HlNodeId child = node + 1; child < tree->end[node]; child = tree->end[child]) {
        if (hl_snapshot_get_node_total(snapshot, child) >= MAX(least, 1))
            g_array_append_val(children, child);
    }
    if (children->len > first + 1)
        g_qsort_with_data(&g_array_index(children, HlNodeId, first), (int)(children->len - first),
                          sizeof(HlNodeId), compare_children, (void *)snapshot);
}

GArray *hl_snapshot_list_path(const HlSnapshot *snapshot, HlNodeId node)
{
    const HlTree *tree = snapshot->shape->tree;
    guint depth = 0;
    for (HlNodeId at = node; at != HL_ROOT; at = tree->parent[at])
        depth++;
    GArray *path = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(HlFunctionId)), depth);
    for (HlNodeId at = node; at != HL_ROOT; at = tree->parent[at])
        g_array_index(path, HlFunctionId, --depth) = tree->function[at];
    return path;
}

HlNodeId hl_snapshot_find_path(const HlSnapshot *snapshot, const GArray *path)
{
    const HlTree *tree = snapshot->shape->tree;
    HlNodeId node = HL_ROOT;
    for (guint depth = 0; depth < path->len; depth++) {
        HlNodeId child = node + 1;
        while (child < tree->end[node] &&
               tree->function[child] != g_array_index(path, HlFunctionId, depth))
            child = tree->end[child];
        if (child >= tree->end[node])
            return HL_NONE;
        node = child;
    }
    return node;
}

uint8_t *hl_snapshot_mark_calls(const HlSnapshot *snapshot, HlFunctionId function)
{
    const HlTree *tree = snapshot->shape->tree;
    uint8_t *marks = g_new0(uint8_t, tree->count);
    for (HlNodeId node = HL_ROOT + 1; node < tree->count; node++) {
        if (tree->function[node] == function) {
            memset(marks + node, 1, tree->end[node] - node);
            node = tree->end[node] - 1;
        }
    }
    return marks;
}

typedef struct {
    const uint32_t *keys;
    const uint8_t *values;
    uint8_t *found;
} Lookup;

static void look_up_some(void *data, HlSlice slice)
{
    const Lookup self = *(const Lookup *)data;
    for (uint32_t i = slice.first; i < slice.end; i++)
        self.found[i] = self.values[self.keys[i]];
}

static uint8_t *look_up(const uint32_t *keys, uint32_t count, const uint8_t *values)
{
    uint8_t *found = g_malloc((size_t)count + 1);
    hl_prefer_huge_pages(found, count);
    hl_run_in_slices(count, hl_count_slices(count), look_up_some, &(Lookup){keys, values, found});
    return found;
}

uint8_t *hl_snapshot_classify_samples(const HlSnapshot *snapshot, const uint8_t *classes)
{
    const HlSlots *slots = snapshot->shape->slots;
    const HlColumns *kept = &snapshot->filtered->columns;
    g_autofree uint8_t *of_slots = look_up(slots->function, slots->count, classes);
    return look_up(kept->slot, kept->samples.count, of_slots);
}

HlNodeId hl_options_find_node(const HlOptions *options, const HlSnapshot *snapshot)
{
    return options->path ? hl_snapshot_find_path(snapshot, options->path) : HL_NONE;
}
