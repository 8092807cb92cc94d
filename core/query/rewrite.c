/* Rewrites a call tree: some nodes vanish into their callers, functions are renamed, and siblings
 * that end up with one function merge. Every step that reshapes stacks is this one operation.
 *
 * A new node is made from a list of old ones. Their children are dealt into lists by function,
 * which wait on a stack. So the new tree comes out depth first, with no hashing and no sorting:
 *
 *     old   main ─┬ a ─ x ─ c        a vanishes         new   main ─ x ─┬ c
 *                 └ x ─ d                                               └ d
 *
 * To share this among threads, the tree is first cut into pieces: each node of its heavy trunk, and
 * each subtree that hangs from that. A thread writes a run of pieces where they would lie if
 * nothing before them vanished or merged, and at the end the gaps are closed. */
#include "base/parts.h"
#include "query/query-private.h"

enum {
    PIECES_PER_PART = 32 /* at least, so that the parts come out about even */
};

typedef struct {
    HlFunctionId function;
    HlNodeId parent; /* new */
    HlNodeId first;  /* old; each links to the next through the map, until it is placed */
    uint32_t size;   /* of their subtrees together */
} Group;

/* Where a function's group waits, if it was begun under this parent. */
typedef struct {
    HlNodeId parent;
    uint32_t place;
} Slot;

typedef struct {
    HlTree old;
    HlTree tree; /* its count is the next node's id; without columns, it is the trunk */
    const uint8_t *vanishes;
    const HlFunctionId *renames;
    HlNodeId *map;
    uint32_t n_functions;
    Slot *slots;
    HlVector waiting; /* Group */
} Rewriter;

static bool rewriter_begin(Rewriter *self)
{
    self->slots = HL_TRY_ARRAY(Slot, self->n_functions);
    return self->slots && memset(self->slots, 0xff, self->n_functions * sizeof(Slot));
}

static void rewriter_end(Rewriter *self)
{
    g_free(self->slots);
    hl_vector_clear(&self->waiting);
}

/* --- One subtree --- */

/* What the map says of an old node that has become `node`, or has vanished into it. */
static inline HlNodeId map_to(const Rewriter *self, HlNodeId member, HlNodeId node)
{
    HlFunctionId own = self->old.function[member];
    bool is_moved = self->renames ? self->renames[own] != own : self->vanishes[member];
    return node | (HL_MOVED & -(uint32_t)is_moved);
}

static inline bool deal(Rewriter *self, HlNodeId child, HlNodeId parent)
{
    HlFunctionId function =
        self->renames ? self->renames[self->old.function[child]] : self->old.function[child];
    uint32_t size = self->old.end[child] - child;
    Slot *slot = &self->slots[function];
    if (self->waiting.data && slot->parent == parent) {
        Group *group = &HL_AT(&self->waiting, Group, slot->place);
        self->map[child] = group->first;
        group->first = child;
        group->size += size;
        return true;
    }
    *slot = (Slot){parent, self->waiting.count};
    self->map[child] = HL_NONE;
    Group *group = HL_PUSH(&self->waiting, Group);
    if (group)
        *group = (Group){function, parent, child, size};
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

static inline bool deal_children(Rewriter *self, HlNodeId member, HlNodeId node)
{
    /* The node after one that vanishes is its first child, or whatever follows it. */
    for (HlNodeId child = member + 1, end = self->old.end[member]; child < end;) {
        if (self->vanishes[child]) {
            self->map[child] = map_to(self, child, node);
            child++;
        } else {
            if (!deal(self, child, node))
                return false;
            child = self->old.end[child];
        }
    }
    return true;
}

/* Most nodes are only children, which can merge with nothing. This copies those below `member`,
 * which the newest node was made from alone, and returns the last of them. */
static inline HlNodeId copy_chain(Rewriter *self, HlNodeId member)
{
    const HlTree old = self->old;
    const HlTree tree = self->tree;
    const uint8_t *vanishes = self->vanishes;
    const HlFunctionId *renames = self->renames;
    HlNodeId *map = self->map;
    HlNodeId node = tree.count - 1;
    for (HlNodeId end = old.end[member]; member + 1 < end && old.end[member + 1] == end;) {
        HlFunctionId own = old.function[++member];
        HlFunctionId function = renames ? renames[own] : own;
        uint8_t is_gone = vanishes[member];
        ((HlFunctionId *)tree.function)[node + 1] = function;
        ((HlNodeId *)tree.parent)[node + 1] = node;
        ((uint8_t *)tree.flags)[node + 1] = function == own ? old.flags[member] : 0;
        node += !is_gone;
        map[member] = node | (HL_MOVED & -(uint32_t)(renames ? function != own : is_gone));
    }
    self->tree.count = node + 1;
    return member;
}

/* Gives the group the next id, and leaves its children waiting. */
static bool merge(Rewriter *self, Group group, uint8_t *flags)
{
    HlNodeId node = self->tree.count++;
    uint32_t first_child = self->waiting.count;
    bool starts_chain = self->tree.function && self->map[group.first] == HL_NONE;
    *flags = HL_NODE_INLINED;
    for (HlNodeId member = group.first, next; member != HL_NONE; member = next) {
        next = self->map[member];
        self->map[member] = member == HL_ROOT ? node : map_to(self, member, node);
        *flags &= self->old.function[member] == group.function ? self->old.flags[member] : 0;
        HlNodeId last = starts_chain ? copy_chain(self, member) : member;
        if (!deal_children(self, last, self->tree.count - 1))
            return false;
    }
    if (self->waiting.count > first_child + 1)
        reverse(&HL_AT(&self->waiting, Group, first_child),
                &HL_AT(&self->waiting, Group, self->waiting.count - 1));
    return true;
}

/* Until a chain's subtree is whole, the end of its last node holds its first node. */
static bool write_subtree(Rewriter *self, Group group)
{
    HlFunctionId *function = (HlFunctionId *)self->tree.function;
    HlNodeId *parent = (HlNodeId *)self->tree.parent;
    HlNodeId *end = (HlNodeId *)self->tree.end;
    for (HlNodeId above = group.parent;;) {
        HlNodeId node = self->tree.count;
        function[node] = group.function;
        parent[node] = group.parent;
        if (!merge(self, group, (uint8_t *)&self->tree.flags[node]))
            return false;
        HlNodeId count = self->tree.count;
        end[count - 1] = node;
        bool is_last = self->waiting.count == 0;
        group = is_last ? (Group){.parent = above}
                        : HL_AT(&self->waiting, Group, --self->waiting.count);
        for (HlNodeId last = count - 1; last != group.parent; last = parent[node]) {
            node = end[last];
            for (HlNodeId at = node; at <= last; at++)
                end[at] = count;
        }
        if (is_last)
            return true;
    }
}

/* --- Sharing the work --- */

/* Until its place is known, a node of the trunk has the old count plus its piece's index as id. */
typedef struct {
    Group group;
    bool is_trunk;
    uint8_t flags; /* of a node of the trunk */
    HlNodeId node;
    HlNodeId end;
} Piece;

typedef struct {
    uint32_t first_piece;
    HlNodeId start; /* where it is written */
    HlNodeId end;   /* HL_NONE if memory ran out */
    uint32_t shift; /* how far it then moves down */
} Part;

typedef struct {
    Rewriter blank;
    HlVector pieces;
    guint n_parts;
    Part parts[HL_MAX_PARTS + 1];
} Plan;

static bool cut_into_pieces(Plan *plan)
{
    Rewriter self = plan->blank;
    uint32_t count = self.old.count;
    uint32_t most = plan->n_parts > 1 ? count / (plan->n_parts * PIECES_PER_PART) : count;
    bool has_room = rewriter_begin(&self);
    self.map[HL_ROOT] = HL_NONE;
    for (Group group = {HL_NONE, HL_NONE, HL_ROOT, count}; has_room;) {
        self.tree = (HlTree){.count = count + plan->pieces.count};
        Piece *piece = HL_PUSH(&plan->pieces, Piece);
        if (piece)
            *piece = (Piece){group, group.size > MAX(most, 1)};
        has_room = piece && (!piece->is_trunk || merge(&self, group, &piece->flags));
        if (self.waiting.count == 0)
            break;
        group = HL_AT(&self.waiting, Group, --self.waiting.count);
    }
    rewriter_end(&self);
    return has_room;
}

static uint32_t count_most_nodes(const Piece *piece)
{
    return piece->is_trunk ? 1 : piece->group.size;
}

static void share_out(Plan *plan)
{
    const Piece *pieces = plan->pieces.data;
    uint64_t total = 0;
    for (uint32_t i = 0; i < plan->pieces.count; i++)
        total += count_most_nodes(&pieces[i]);
    Part next = {0};
    for (guint i = 0; i <= plan->n_parts; i++) {
        while (next.start < total * i / plan->n_parts)
            next.start += count_most_nodes(&pieces[next.first_piece++]);
        plan->parts[i] = next;
    }
}

static void write_part(void *data, HlSlice slice)
{
    Plan *plan = data;
    Part *part = &plan->parts[slice.index];
    Rewriter self = plan->blank;
    self.tree.count = part->start;
    bool has_room = rewriter_begin(&self);
    for (uint32_t i = part->first_piece; has_room && i < part[1].first_piece; i++) {
        Piece *piece = &HL_AT(&plan->pieces, Piece, i);
        piece->node = self.tree.count;
        if (piece->is_trunk) {
            ((HlFunctionId *)self.tree.function)[piece->node] = piece->group.function;
            ((uint8_t *)self.tree.flags)[piece->node] = piece->flags;
            ((HlNodeId *)self.tree.parent)[piece->node] = HL_NONE;
            ((HlNodeId *)self.tree.end)[piece->node] = ++self.tree.count;
        } else {
            has_room = write_subtree(&self, piece->group);
        }
        piece->end = self.tree.count;
    }
    part->end = has_room ? self.tree.count : HL_NONE;
    rewriter_end(&self);
}

/* --- Closing the gaps --- */

static void move_ids(HlNodeId *column, Part part)
{
    for (HlNodeId node = part.start; node < part.end; node++)
        column[node - part.shift] = column[node] - part.shift;
}

/* The slice is of the four columns. */
static void move_columns(void *data, HlSlice slice)
{
    const Plan *plan = data;
    const HlTree *tree = &plan->blank.tree;
    for (uint32_t column = slice.first; column < slice.end; column++) {
        for (const Part *part = plan->parts + 1; part < plan->parts + plan->n_parts; part++) {
            size_t width = column == 0 ? sizeof *tree->function : sizeof *tree->flags;
            char *bytes = column == 0 ? (char *)tree->function : (char *)tree->flags;
            if (column % 2)
                move_ids((HlNodeId *)(column == 1 ? tree->parent : tree->end), *part);
            else
                memmove(bytes + (part->start - part->shift) * width, bytes + part->start * width,
                        (part->end - part->start) * width);
        }
    }
}

static void correct_map(void *data, HlSlice slice)
{
    const Plan plan = *(const Plan *)data;
    HlNodeId *map = plan.blank.map;
    for (HlNodeId old = slice.first; old < slice.end; old++) {
        HlNodeId node = map[old] & ~HL_MOVED;
        guint index = 0;
        for (guint i = 1; i < plan.n_parts; i++)
            index += node >= plan.parts[i].start;
        map[old] = (map[old] & HL_MOVED) |
                   (node < plan.blank.old.count
                        ? node - plan.parts[index].shift
                        : HL_AT(&plan.pieces, Piece, node - plan.blank.old.count).node);
    }
}

/* Returns the number of nodes, or 0 if a part ran out of memory. */
static uint32_t close_gaps(Plan *plan)
{
    const HlTree *tree = &plan->blank.tree;
    Piece *pieces = plan->pieces.data;
    uint32_t count = 0;
    for (Part *part = plan->parts; part < plan->parts + plan->n_parts; part++) {
        if (part->end == HL_NONE)
            return 0;
        part->shift = part->start - count;
        count += part->end - part->start;
        for (uint32_t i = part->first_piece; i < part[1].first_piece; i++) {
            pieces[i].node -= part->shift;
            pieces[i].end -= part->shift;
        }
    }
    if (plan->n_parts == 1)
        return count;
    hl_run_in_parts(4, MIN(plan->n_parts, 4), move_columns, plan);
    hl_run_in_parts(plan->blank.old.count, plan->n_parts, correct_map, plan);
    for (uint32_t i = plan->pieces.count; i-- > 0;) {
        Piece *parent = i > 0 ? &pieces[pieces[i].group.parent - plan->blank.old.count] : NULL;
        ((HlNodeId *)tree->parent)[pieces[i].node] = parent ? parent->node : HL_NONE;
        ((HlNodeId *)tree->end)[pieces[i].node] = pieces[i].end;
        if (parent)
            parent->end = MAX(parent->end, pieces[i].end);
    }
    return count;
}

HlTree *hl_tree_rewrite(const HlTree *old, const uint8_t *vanishes, const HlFunctionId *renames,
                        uint32_t n_functions, HlNodeId *map)
{
    HlTree *tree = hl_tree_new(old->count);
    if (!tree)
        return NULL;
    /* The trunk's ids need as many again. */
    guint n_parts = old->count < HL_MAX_ROWS / 2 ? hl_count_parts(old->count) : 1;
    Plan plan = {{*old, *tree, vanishes, renames, map, n_functions}, .n_parts = n_parts};
    uint32_t count = 0;
    if (cut_into_pieces(&plan)) {
        share_out(&plan);
        hl_run_in_parts(n_parts, n_parts, write_part, &plan);
        count = close_gaps(&plan);
    }
    hl_vector_clear(&plan.pieces);
    if (count > 0)
        hl_tree_shrink(tree, count);
    else
        g_clear_pointer(&tree, hl_tree_unref);
    return tree;
}
