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
    HlTree *tree;
    const uint8_t *vanishes;
    const HlFunctionId *renames;
    HlNodeId *map;
    Slot *slots;
    HlVector waiting; /* Group */
} Rewriter;

/* What the map says of an old node that has become `node`, or has vanished into it. */
static inline HlNodeId map_to(const Rewriter *self, HlNodeId member, HlNodeId node)
{
    HlFunctionId own = self->old->function[member];
    bool is_moved = self->renames ? self->renames[own] != own : self->vanishes[member];
    return node | (HL_MOVED & -(uint32_t)is_moved);
}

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

static bool deal_children(Rewriter *self, HlNodeId member, HlNodeId node)
{
    /* The node after one that vanishes is its first child, or whatever follows it. */
    for (HlNodeId child = member + 1, end = self->old->end[member]; child < end;) {
        if (self->vanishes[child]) {
            self->map[child] = map_to(self, child, node);
            child++;
        } else {
            if (!deal(self, child, node))
                return false;
            child = self->old->end[child];
        }
    }
    return true;
}

/* Most nodes are only children, which can merge with nothing. This copies those below `member`,
 * which the newest node was made from alone, and returns the last of them. */
static HlNodeId copy_chain(Rewriter *self, HlNodeId member)
{
    const HlTree old = *self->old;
    const HlTree tree = *self->tree;
    const uint8_t *vanishes = self->vanishes;
    const HlFunctionId *renames = self->renames;
    HlNodeId *map = self->map;
    HlNodeId node = tree.count - 1;
    for (HlNodeId end = old.end[member]; member + 1 < end && old.end[member + 1] == end;) {
        HlFunctionId own = old.function[++member];
        HlFunctionId function = renames ? renames[own] : own;
        ((HlFunctionId *)tree.function)[node + 1] = function;
        ((HlNodeId *)tree.parent)[node + 1] = node;
        ((uint8_t *)tree.flags)[node + 1] = function == own ? old.flags[member] : 0;
        uint8_t is_gone = vanishes[member];
        node += !is_gone;
        map[member] = node | (HL_MOVED & -(uint32_t)(renames ? function != own : is_gone));
    }
    self->tree->count = node + 1;
    return member;
}

static bool place(Rewriter *self, Group group)
{
    const HlTree *old = self->old;
    HlTree *tree = self->tree;
    HlNodeId node = tree->count++;
    ((HlFunctionId *)tree->function)[node] = group.function;
    ((HlNodeId *)tree->parent)[node] = group.parent;
    uint32_t first_child = self->waiting.count;
    uint8_t flags = HL_NODE_INLINED;
    bool is_alone = self->map[group.first] == HL_NONE;
    for (HlNodeId member = group.first, next; member != HL_NONE; member = next) {
        next = self->map[member];
        self->map[member] = member == HL_ROOT ? node : map_to(self, member, node);
        flags &= old->function[member] == group.function ? old->flags[member] : 0;
        HlNodeId last = is_alone ? copy_chain(self, member) : member;
        if (!deal_children(self, last, tree->count - 1))
            return false;
    }
    ((uint8_t *)tree->flags)[node] = flags;
    if (self->waiting.count > first_child + 1)
        reverse(&HL_AT(&self->waiting, Group, first_child),
                &HL_AT(&self->waiting, Group, self->waiting.count - 1));
    return true;
}

/* Ends the subtrees of the newest node and of its callers below `parent`. */
static void close_nodes(HlTree *tree, HlNodeId parent)
{
    for (HlNodeId node = tree->count - 1; node != parent; node = tree->parent[node])
        ((HlNodeId *)tree->end)[node] = tree->count;
}

/* With one node to spare, which copy_chain() writes to. Its pages are readied on another core. */
static HlTree *make_room(const HlTree *old, const uint8_t *vanishes)
{
    uint32_t count = old->count + 2;
    /* Eight at a time. Those that are left over only make more room. */
    for (HlNodeId node = 0; node + 8 <= old->count; node += 8) {
        uint64_t marks = 0;
        memcpy(&marks, vanishes + node, sizeof marks);
        count -= (uint32_t)(marks * 0x0101010101010101 >> 56);
    }
    HlTree *tree = hl_tree_new(count);
    if (tree) {
        hl_populate_soon(tree->function, count * sizeof(HlFunctionId));
        hl_populate_soon(tree->parent, count * sizeof(HlNodeId));
        hl_populate_soon(tree->end, count * sizeof(HlNodeId));
        tree->count = 0;
    }
    return tree;
}

HlTree *hl_tree_rewrite(const HlTree *old, const uint8_t *vanishes, const HlFunctionId *renames,
                        uint32_t n_functions, HlNodeId *map)
{
    HlTree *tree = make_room(old, vanishes);
    g_autofree Slot *slots = HL_TRY_ARRAY(Slot, n_functions);
    Rewriter self = {old, tree, vanishes, renames, map, slots};
    bool is_whole = tree && slots;
    if (is_whole) {
        memset(slots, 0xff, n_functions * sizeof *slots);
        map[HL_ROOT] = HL_NONE;
        is_whole = place(&self, (Group){HL_NONE, HL_NONE, HL_ROOT});
    }
    while (is_whole && self.waiting.count > 0) {
        Group group = HL_AT(&self.waiting, Group, --self.waiting.count);
        close_nodes(tree, group.parent);
        is_whole = place(&self, group);
    }
    hl_vector_clear(&self.waiting);
    if (is_whole)
        close_nodes(tree, HL_NONE);
    else
        g_clear_pointer(&tree, hl_tree_unref);
    return tree;
}
