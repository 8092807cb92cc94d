/* Rewrites a call tree: some nodes vanish into their callers, functions are renamed, and siblings
 * that end up with one function merge. Every step that reshapes stacks is this one operation.
 *
 * A new node is made from a list of old ones. Their children are dealt into lists by function,
 * which wait on a stack. So the new tree comes out depth first, with no hashing and no sorting:
 *
 *     old   main ─┬ a ─ x ─ c        a vanishes         new   main ─ x ─┬ c
 *                 └ x ─ d                                               └ d
 */
#include "query/query-private.h"

typedef struct {
    HlFunctionId function;
    HlNodeId parent; /* new */
    HlNodeId first;  /* old; each links to the next through the map, until it is placed */
} Group;

/* Where a function's group waits, if it was begun under this parent. */
typedef struct {
    HlNodeId parent;
    uint32_t place;
} Slot;

typedef struct {
    const HlTree *old;
    const uint8_t *vanishes;
    const HlFunctionId *renames;
    HlNodeId *map;
    Slot *slots;
    HlVector waiting; /* Group */
} Rewriter;

static inline bool deal(Rewriter *self, HlNodeId child, HlNodeId parent)
{
    HlFunctionId function =
        self->renames ? self->renames[self->old->function[child]] : self->old->function[child];
    Slot *slot = &self->slots[function];
    if (self->waiting.data && slot->parent == parent) {
        Group *group = &HL_AT(&self->waiting, Group, slot->place);
        self->map[child] = group->first;
        group->first = child;
        return true;
    }
    *slot = (Slot){parent, self->waiting.count};
    self->map[child] = HL_NONE;
    Group *group = HL_PUSH(&self->waiting, Group);
    if (group)
        *group = (Group){function, parent, child};
    return group != NULL;
}

/* The stack turns siblings round. Turning them first keeps the old tree's order, which is also the
 * order of its memory. */
static void reverse(Group *first, Group *last)
{
    for (; first < last; first++, last--) {
        Group swapped = *first;
        *first = *last;
        *last = swapped;
    }
}

static bool place(Rewriter *self, Group group, HlNodeId node, uint8_t *flags)
{
    const HlTree *old = self->old;
    uint32_t first_child = self->waiting.count;
    *flags = HL_NODE_INLINED;
    for (HlNodeId member = group.first, next; member != HL_NONE; member = next) {
        next = self->map[member];
        self->map[member] = node;
        *flags &= old->function[member] == group.function ? old->flags[member] : 0;
        /* The node after one that vanishes is its first child, or whatever follows it. */
        for (HlNodeId child = member + 1, end = old->end[member]; child < end;) {
            if (self->vanishes[child]) {
                self->map[child++] = node;
            } else {
                if (!deal(self, child, node))
                    return false;
                child = old->end[child];
            }
        }
    }
    if (self->waiting.count > first_child + 1)
        reverse(&HL_AT(&self->waiting, Group, first_child),
                &HL_AT(&self->waiting, Group, self->waiting.count - 1));
    return true;
}

HlTree *hl_tree_rewrite(const HlTree *old, const uint8_t *vanishes, const HlFunctionId *renames,
                        uint32_t n_functions, HlNodeId *map)
{
    HlTree *tree = hl_tree_new(old->count);
    g_autofree Slot *slots = HL_TRY_ARRAY(Slot, n_functions);
    bool is_whole = tree && slots;
    if (!is_whole) {
        g_clear_pointer(&tree, hl_tree_unref);
        return NULL;
    }
    HlNodeId *parent = (HlNodeId *)tree->parent;
    HlNodeId *end = (HlNodeId *)tree->end;
    Rewriter self = {old, vanishes, renames, map, slots};
    memset(slots, 0xff, n_functions * sizeof *slots);
    map[HL_ROOT] = HL_NONE;
    tree->count = 0;
    for (Group group = {HL_NONE, HL_NONE, HL_ROOT};;
         group = HL_AT(&self.waiting, Group, --self.waiting.count)) {
        HlNodeId node = tree->count++;
        ((HlFunctionId *)tree->function)[node] = group.function;
        parent[node] = group.parent;
        end[node] = node + 1;
        is_whole = place(&self, group, node, (uint8_t *)&tree->flags[node]);
        if (!is_whole || self.waiting.count == 0)
            break;
    }
    hl_vector_clear(&self.waiting);
    for (HlNodeId node = tree->count - 1; node > HL_ROOT; node--)
        end[parent[node]] = MAX(end[parent[node]], end[node]);
    if (!is_whole)
        g_clear_pointer(&tree, hl_tree_unref);
    return tree;
}
