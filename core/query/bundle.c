/* See hotloupe/bundle.h. Each path of a bundle is two nodes: the one whose samples it stands for,
 * and the one that the walk has reached. Towards callees they move together. The first kind are
 * kept in ascending order, in which one that lies inside another's subtree comes right after it. */
#include "query/prefetch.h"
#include "query/snapshot.h"

#include <hotloupe/bundle.h>
#include <hotloupe/parallel.h>

/* The tree is far larger than the caches, so a path carries what the next split needs of it. */
typedef struct {
    HlNodeId weighed;
    HlNodeId above; /* the parent of the node that it has reached */
    int64_t self;
} Path;

struct HlBundle {
    HlSnapshot *snapshot;
    HlFunctionId function;
    bool self_only;
    bool can_split[HL_TO_CALLEES + 1];
    int64_t total;
    int64_t self;
    int64_t at_roots;
    GBytes *storage; /* shared by the bundles of one split */
    uint32_t count;
    const Path *paths;
    const HlNodeId *reached;
};

/* A path after one more step. */
typedef struct {
    Path path;
    HlNodeId reached;
    uint32_t key; /* its function, and then the number of its group */
} Step;

typedef struct {
    int64_t total;
    int64_t self;
    int64_t at_roots;
    HlNodeId counted_until;
    uint32_t count;
    uint32_t next; /* where its next path goes, or HL_NONE if it is too light */
    bool has_callers;
    bool has_callees;
} Group;

static void bundle_clear(void *data)
{
    HlBundle *bundle = data;
    g_bytes_unref(bundle->storage);
    hl_snapshot_unref(bundle->snapshot);
}

HlBundle *hl_bundle_ref(HlBundle *bundle)
{
    return g_atomic_rc_box_acquire(bundle);
}

void hl_bundle_unref(HlBundle *bundle)
{
    g_atomic_rc_box_release_full(bundle, bundle_clear);
}

static inline Step make_step(const HlSnapshot *snapshot, HlNodeId node)
{
    const HlTree *tree = snapshot->shape->tree;
    return (Step){{node, tree->parent[node], hl_snapshot_weigh_nodes(snapshot, node, node + 1)},
                  node,
                  tree->function[node]};
}

static inline void add_to_group(const HlSnapshot *snapshot, Group *group, Path path, bool self_only)
{
    const HlTree *tree = snapshot->shape->tree;
    group->self += path.self;
    group->count++;
    group->at_roots += path.above == HL_ROOT ? path.self : 0;
    group->has_callers |= (path.self > 0 || !self_only) & (path.above != HL_ROOT);
    if (self_only) {
        group->total += path.self;
    } else if (path.weighed >= group->counted_until) {
        group->counted_until = tree->end[path.weighed];
        int64_t total = hl_snapshot_weigh_nodes(snapshot, path.weighed, group->counted_until);
        group->total += total;
        group->has_callees |= total > path.self;
    }
}

static HlBundle *bundle_new(HlSnapshot *snapshot, HlFunctionId function, bool self_only,
                            const Group *group, GBytes *storage)
{
    HlBundle *bundle = g_atomic_rc_box_new(HlBundle);
    *bundle = (HlBundle){hl_snapshot_ref(snapshot),
                         function,
                         self_only,
                         {group->has_callers, group->has_callees},
                         group->total,
                         group->self,
                         group->at_roots,
                         g_bytes_ref(storage),
                         group->count};
    return bundle;
}

/* Room for the paths, and after them for the nodes that they have reached. */
static GBytes *storage_new(uint32_t count, Path **paths, HlNodeId **reached)
{
    size_t size = count * (sizeof(Path) + sizeof(HlNodeId));
    *paths = g_malloc(size + 1);
    hl_prefer_huge_pages(*paths, size);
    *reached = (HlNodeId *)(*paths + count);
    return g_bytes_new_take(*paths, size);
}

typedef struct {
    const HlSnapshot *snapshot;
    HlFunctionId function;
    int64_t least;
    HlNodeId *nodes;  /* each part lists its own from where its slice starts */
    uint32_t *counts; /* for each part */
    Path *paths;
    HlNodeId *reached;
} Gathering;

static void find_some_nodes(void *data, HlSlice slice)
{
    const Gathering self = *(const Gathering *)data;
    const HlTree tree = *self.snapshot->shape->tree;
    uint32_t count = 0;
    for (HlNodeId node = MAX(slice.first, HL_ROOT + 1); node < slice.end; node++) {
        self.nodes[slice.first + count] = node;
        if (tree.function[node] == self.function)
            count += hl_snapshot_weigh_nodes(self.snapshot, node, tree.end[node]) >= self.least;
    }
    self.counts[slice.index] = count;
}

/* No other node has self weight. */
static void find_some_slots(void *data, HlSlice slice)
{
    const Gathering self = *(const Gathering *)data;
    const HlSlots slots = *self.snapshot->shape->slots;
    const int64_t *before = self.snapshot->weights->before;
    uint32_t count = 0;
    for (uint32_t slot = slice.first; slot < slice.end; slot++) {
        self.nodes[slice.first + count] = slots.node[slot];
        if (self.function == HL_NONE || slots.function[slot] == self.function)
            count += before[slot + 1] - before[slot] >= self.least;
    }
    self.counts[slice.index] = count;
}

static void start_some_paths(void *data, HlSlice slice)
{
    const Gathering self = *(const Gathering *)data;
    uint32_t first = 0;
    for (guint i = 0; i < slice.index; i++)
        first += self.counts[i];
    for (uint32_t i = 0; i < self.counts[slice.index]; i++) {
        HlNodeId node = self.reached[first + i] = self.nodes[slice.first + i];
        self.paths[first + i] = make_step(self.snapshot, node).path;
    }
}

/* With `self_only`, HL_NONE takes every function. */
static HlBundle *gather(HlSnapshot *snapshot, HlFunctionId function, bool self_only, int64_t least)
{
    uint32_t n_nodes = self_only ? snapshot->shape->slots->count : snapshot->shape->tree->count;
    g_autofree HlNodeId *nodes = g_new(HlNodeId, n_nodes); /* only the used part is touched */
    uint32_t counts[HL_MAX_SLICES] = {0};
    Gathering self = {snapshot, function, least, nodes, counts};
    guint n_slices = hl_count_slices(n_nodes);
    hl_run_in_slices(n_nodes, n_slices, self_only ? find_some_slots : find_some_nodes, &self);
    uint32_t count = 0;
    for (guint i = 0; i < n_slices; i++)
        count += counts[i];
    g_autoptr(GBytes) storage = storage_new(count, &self.paths, &self.reached);
    hl_run_in_slices(n_nodes, n_slices, start_some_paths, &self);
    Group group = {0};
    for (uint32_t i = 0; i < count; i++)
        add_to_group(snapshot, &group, self.paths[i], self_only);
    if (function == HL_NONE) {
        group.has_callers = group.total > 0;
        group.at_roots = 0;
    }
    HlBundle *bundle = bundle_new(snapshot, function, self_only, &group, storage);
    bundle->paths = self.paths;
    bundle->reached = self.reached;
    return bundle;
}

HlBundle *hl_bundle_new_function(HlSnapshot *snapshot, HlFunctionId function, bool self_only)
{
    g_return_val_if_fail(function != HL_NONE, NULL);
    return gather(snapshot, function, self_only, 1);
}

HlBundle *hl_bundle_new_leaves(HlSnapshot *snapshot, bool for_any_metric)
{
    return gather(snapshot, HL_NONE, true, !for_any_metric);
}

static GArray *step_to_callers(const HlBundle *bundle)
{
    const HlTree *tree = bundle->snapshot->shape->tree;
    GArray *steps = g_array_sized_new(FALSE, FALSE, sizeof(Step), bundle->count);
    Step *items = (void *)g_array_set_size(steps, bundle->count)->data;
    hl_prefer_huge_pages(items, bundle->count * sizeof *items);
    if (bundle->function == HL_NONE) {
        for (uint32_t i = 0; i < bundle->count; i++)
            items[i] =
                (Step){bundle->paths[i], bundle->reached[i], tree->function[bundle->reached[i]]};
        return steps;
    }
    guint count = 0;
    for (uint32_t i = 0; i < bundle->count; i++) {
        HlNodeId soon = bundle->paths[MIN(i + HL_LOOK_AHEAD, bundle->count - 1)].above;
        __builtin_prefetch(&tree->parent[soon]);
        __builtin_prefetch(&tree->function[soon]);
        Path path = bundle->paths[i];
        HlNodeId node = path.above;
        path.above = tree->parent[node];
        items[count] = (Step){path, node, tree->function[node]};
        count += node != HL_ROOT;
    }
    return g_array_set_size(steps, count);
}

static int compare_steps(const void *a, const void *b)
{
    return HL_COMPARE(((const Step *)a)->reached, ((const Step *)b)->reached);
}

static GArray *step_to_callees(const HlBundle *bundle)
{
    const HlTree *tree = bundle->snapshot->shape->tree;
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(Step));
    bool is_sorted = true;
    for (uint32_t i = 0; i < bundle->count; i++) {
        HlNodeId node = bundle->reached[i];
        is_sorted &= i == 0 || node >= tree->end[bundle->reached[i - 1]];
        for (HlNodeId child = node + 1; child < tree->end[node]; child = tree->end[child]) {
            Step step = make_step(bundle->snapshot, child);
            if (hl_snapshot_get_node_total(bundle->snapshot, child) > 0)
                g_array_append_val(steps, step);
        }
    }
    if (!is_sorted)
        g_array_sort(steps, compare_steps);
    return steps;
}

static int compare_bundles(const void *left, const void *right)
{
    const HlBundle *a = *(HlBundle *const *)left;
    const HlBundle *b = *(HlBundle *const *)right;
    if (a->total != b->total)
        return HL_COMPARE(b->total, a->total);
    int order = strcmp(hl_snapshot_get_function(a->snapshot, a->function)->unique_name,
                       hl_snapshot_get_function(a->snapshot, b->function)->unique_name);
    return order ? order : HL_COMPARE(a->function, b->function);
}

/* A zero for each function, unless making them would cost more than hashing `n_steps` would. */
static uint32_t *take_numbers(const HlSnapshot *snapshot, guint n_steps)
{
    uint32_t count = hl_symbols_count_functions(snapshot->symbols);
    return count / 64 <= n_steps ? g_new0(uint32_t, count + 1) : NULL;
}

GPtrArray *hl_bundle_split(const HlBundle *bundle, HlDirection direction, int64_t least)
{
    HlSnapshot *snapshot = bundle->snapshot;
    GPtrArray *parts = g_ptr_array_new_with_free_func((GDestroyNotify)hl_bundle_unref);
    if (!hl_bundle_can_split(bundle, direction))
        return parts;
    g_autoptr(GArray) steps =
        direction == HL_TO_CALLERS ? step_to_callers(bundle) : step_to_callees(bundle);
    Step *items = (void *)steps->data;

    g_autoptr(GArray) groups = g_array_new(FALSE, TRUE, sizeof(Group));
    g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(HlFunctionId));
    g_autofree uint32_t *numbers = take_numbers(snapshot, steps->len);
    g_autoptr(GHashTable) few_numbers = numbers ? NULL : g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < steps->len; i++) {
        HlFunctionId function = items[i].key;
        guint number =
            numbers
                ? numbers[function]
                : GPOINTER_TO_UINT(g_hash_table_lookup(few_numbers, GUINT_TO_POINTER(function)));
        if (number == 0) {
            number = g_array_append_val(functions, function)->len;
            g_array_set_size(groups, number);
            if (numbers)
                numbers[function] = number;
            else
                g_hash_table_insert(few_numbers, GUINT_TO_POINTER(function),
                                    GUINT_TO_POINTER(number));
        }
        items[i].key = number - 1;
        add_to_group(snapshot, &g_array_index(groups, Group, number - 1), items[i].path,
                     bundle->self_only);
    }

    uint32_t kept = 0;
    for (guint i = 0; i < groups->len; i++) {
        Group *group = &g_array_index(groups, Group, i);
        group->next = group->total >= least ? kept : HL_NONE;
        kept += group->total >= least ? group->count : 0;
    }
    Path *paths = NULL;
    HlNodeId *reached = NULL;
    g_autoptr(GBytes) storage = storage_new(kept, &paths, &reached);
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = &g_array_index(groups, Group, i);
        if (group->next == HL_NONE)
            continue;
        HlBundle *part = bundle_new(snapshot, g_array_index(functions, HlFunctionId, i),
                                    bundle->self_only, group, storage);
        part->paths = paths + group->next;
        part->reached = reached + group->next;
        g_ptr_array_add(parts, part);
    }
    for (guint i = 0; i < steps->len; i++) {
        Group *group = &g_array_index(groups, Group, items[i].key);
        if (group->next != HL_NONE) {
            paths[group->next] = items[i].path;
            reached[group->next++] = items[i].reached;
        }
    }
    g_ptr_array_sort(parts, compare_bundles);
    return parts;
}

HlFunctionId hl_bundle_get_function(const HlBundle *bundle)
{
    return bundle->function;
}

int64_t hl_bundle_get_total(const HlBundle *bundle)
{
    return bundle->total;
}

int64_t hl_bundle_weigh(const HlBundle *bundle, const HlSnapshot *snapshot)
{
    if (snapshot == bundle->snapshot)
        return bundle->total;
    g_return_val_if_fail(snapshot->shape->tree == bundle->snapshot->shape->tree, 0);
    Group group = {0};
    for (uint32_t i = 0; i < bundle->count; i++)
        add_to_group(snapshot, &group, make_step(snapshot, bundle->paths[i].weighed).path,
                     bundle->self_only);
    return group.total;
}

int64_t hl_bundle_get_self(const HlBundle *bundle)
{
    return bundle->self;
}

int64_t hl_bundle_get_at_roots(const HlBundle *bundle)
{
    return bundle->at_roots;
}

const HlNodeId *hl_bundle_get_nodes(const HlBundle *bundle, uint32_t *count)
{
    *count = bundle->count;
    return bundle->reached;
}

bool hl_bundle_can_split(const HlBundle *bundle, HlDirection direction)
{
    return bundle->can_split[direction == HL_TO_CALLEES];
}
