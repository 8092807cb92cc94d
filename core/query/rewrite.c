/* Cuts the new tree into pieces, from the root down; see rewrite.h.
 *
 * A piece is made from a list of old nodes. If it is too large, it becomes a node of the trunk, and
 * its children are dealt into new lists by function, which wait on a stack. So the pieces come out
 * depth first. */
#include "query/rewrite.h"

#include "query/shape.h"

enum {
    LEAST_PIECES = 16 /* so that a small tree goes the same way as a large one */
};

/* Where a function's piece waits, if it was begun under this parent. */
typedef struct {
    uint32_t parent;
    uint32_t place;
} Seat;

typedef struct {
    const HlRewrite *old;
    Seat *seats;
    HlVector members;
    HlVector waiting;
    HlVector pieces;
} Cutter;

static bool add_member(Cutter *self, HlPiece *piece, HlNodeId first, HlNodeId end)
{
    HlMember *member = HL_PUSH(&self->members, HlMember);
    if (!member)
        return false;
    *member = (HlMember){first, end, piece->members};
    piece->members = self->members.count - 1;
    return true;
}

static bool deal(Cutter *self, HlNodeId child, uint32_t parent)
{
    const HlTree *tree = self->old->tree;
    HlFunctionId own = tree->function[child];
    HlFunctionId function = self->old->renames ? self->old->renames[own] : own;
    Seat *seat = &self->seats[function];
    if (seat->parent != parent) {
        *seat = (Seat){parent, self->waiting.count};
        HlPiece *begun = HL_PUSH(&self->waiting, HlPiece);
        if (!begun)
            return false;
        *begun = (HlPiece){function, parent, HL_NONE, .flags = UINT8_MAX};
    }
    HlPiece *piece = &HL_AT(&self->waiting, HlPiece, seat->place);
    piece->size += tree->end[child] - child;
    piece->flags &= function == own ? tree->flags[child] : 0;
    return add_member(self, piece, child, tree->end[child]);
}

/* The piece keeps the roots of its members, and what vanishes into them. */
static bool make_trunk(Cutter *self, uint32_t index)
{
    const uint8_t *vanishes = self->old->vanishes;
    HlPiece *piece = &HL_AT(&self->pieces, HlPiece, index);
    piece->is_trunk = true;
    piece->size = 1;
    for (uint32_t at = piece->members; at != HL_NONE;) {
        HlMember member = HL_AT(&self->members, HlMember, at);
        HL_AT(&self->members, HlMember, at).end = member.first + 1;
        at = member.next;
        /* The node after one that vanishes is its first child, or whatever follows it. */
        for (HlNodeId child = member.first + 1, end; child < member.end; child = end) {
            const uint8_t *stays = memchr(vanishes + child, 0, member.end - child);
            end = stays ? (HlNodeId)(stays - vanishes) : member.end;
            if (!(end > child ? add_member(self, piece, child, end) : deal(self, child, index)))
                return false;
            end = end > child ? end : self->old->tree->end[child];
        }
    }
    return true;
}

/* The stack turns siblings round. Turning them first keeps the old tree's order. */
static void reverse_from(HlVector *pieces, uint32_t first)
{
    for (uint32_t end = pieces->count; first + 1 < end; first++, end--) {
        HlPiece swapped = HL_AT(pieces, HlPiece, first);
        HL_AT(pieces, HlPiece, first) = HL_AT(pieces, HlPiece, end - 1);
        HL_AT(pieces, HlPiece, end - 1) = swapped;
    }
}

static bool cut(Cutter *self, uint32_t most)
{
    HlPiece next = {HL_NONE, HL_NONE, HL_NONE, self->old->tree->count};
    if (!add_member(self, &next, HL_ROOT, next.size))
        return false;
    for (;;) {
        HlPiece *piece = HL_PUSH(&self->pieces, HlPiece);
        if (!piece)
            return false;
        *piece = next;
        uint32_t first_child = self->waiting.count;
        if (next.size > most && !make_trunk(self, self->pieces.count - 1))
            return false;
        reverse_from(&self->waiting, first_child);
        if (self->waiting.count == 0)
            return true;
        next = HL_AT(&self->waiting, HlPiece, --self->waiting.count);
    }
}

static void join(HlPiece *pieces, uint32_t count, const HlTree *tree)
{
    for (uint32_t i = count; i-- > 0;) {
        HlPiece *parent = i > 0 ? &pieces[pieces[i].parent] : NULL;
        ((HlNodeId *)tree->parent)[pieces[i].node] = parent ? parent->node : HL_NONE;
        ((HlNodeId *)tree->end)[pieces[i].node] = pieces[i].end;
        if (parent)
            parent->end = MAX(parent->end, pieces[i].end);
    }
}

HlTree *hl_tree_rewrite(const HlRewrite *old, HlNodeId *nodes)
{
    g_autofree Seat *seats = HL_TRY_ARRAY(Seat, old->n_functions);
    HlTree *tree = seats ? hl_tree_new(old->tree->count) : NULL;
    if (!tree)
        return NULL;
    Cutter self = {old, memset(seats, 0xff, old->n_functions * sizeof *seats)};
    uint32_t most = CLAMP(old->tree->count / LEAST_PIECES, 1, HL_MOST_PIECE_NODES);
    uint32_t count = cut(&self, most)
                         ? hl_write_pieces(old, &self.pieces, self.members.data, most, tree, nodes)
                         : 0;
    if (count > 0) {
        join(self.pieces.data, self.pieces.count, tree);
        hl_tree_shrink(tree, count);
    } else {
        g_clear_pointer(&tree, hl_tree_unref);
    }
    hl_vector_clear(&self.members);
    hl_vector_clear(&self.waiting);
    hl_vector_clear(&self.pieces);
    return tree;
}
