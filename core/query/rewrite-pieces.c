/* Merges and writes the pieces of a new tree; see rewrite.h.
 *
 * A thread takes the next few pieces, and merges their old nodes into a trie that stays in its
 * cache. Then it knows how many nodes they have. It waits until those before have said the same,
 * and writes its own in their final place. Of a piece that is intact, only the root goes through
 * the trie, and the rest is copied. */
#include "base/trie.h"
#include "query/prefetch.h"
#include "query/rewrite.h"

#include <hotloupe/parallel.h>

typedef uint16_t Row;

enum {
    MOST_ROWS = HL_MOST_PIECE_NODES + 2, /* with the one above the pieces, and a spare one */
};

typedef struct {
    const HlRewrite *old;
    HlPiece *pieces;
    uint32_t n_pieces;
    const HlMember *members;
    uint32_t most;
    HlTree tree;
    HlNodeId *nodes;

    GMutex mutex;
    GCond counted;
    uint32_t n_taken; /* pieces */
    uint32_t n_counted;
    uint32_t n_nodes; /* of those that are counted */
} Writing;

/* Row 0 is above the pieces. A piece's root has the piece as its key, and other rows a function. */
typedef struct {
    HlTrie paths;
    uint32_t n_copied; /* nodes that have no row */
    uint8_t flags[MOST_ROWS];
    Row sizes[MOST_ROWS];
    Row places[MOST_ROWS];
    Row of_member[MOST_ROWS]; /* for each node of the member at hand */
} Merge;

static void merge_subtree(Merge *merge, const HlRewrite *old, HlMember member, uint32_t root)
{
    const HlFunctionId *functions = old->tree->function + member.first;
    const HlNodeId *parents = old->tree->parent + member.first;
    const uint8_t *flags = old->tree->flags + member.first;
    const uint8_t *vanishes = old->vanishes + member.first;
    const HlFunctionId *renames = old->renames;
    merge->of_member[0] = (Row)root;
    for (size_t i = 1, size = member.end - member.first; i < size; i++) {
        HlFunctionId own = functions[i];
        HlFunctionId function = renames ? renames[own] : own;
        uint32_t is_gone = vanishes[i];
        uint32_t parent = merge->of_member[parents[i] - member.first];
        Row row = (Row)(is_gone ? parent : hl_trie_step(&merge->paths, parent, function));
        merge->flags[row] &= (flags[i] & -(function == own)) | -is_gone;
        merge->of_member[i] = row;
    }
}

G_ALWAYS_INLINE static inline void prefetch_member(const HlRewrite *old, HlMember member)
{
    __builtin_prefetch(&old->tree->function[member.first]);
    __builtin_prefetch(&old->tree->parent[member.first]);
    __builtin_prefetch(&old->tree->flags[member.first]);
    __builtin_prefetch(&old->vanishes[member.first]);
    __builtin_prefetch(&old->slots->before_node[member.first]);
}

static bool is_intact(const HlRewrite *old, const HlPiece *piece, HlMember member)
{
    if (piece->is_trunk || member.next != HL_NONE ||
        memchr(old->vanishes + member.first + 1, 1, piece->size - 1))
        return false;
    for (HlNodeId node = member.first + 1; old->renames && node < member.end; node++) {
        if (old->renames[old->tree->function[node]] != old->tree->function[node])
            return false;
    }
    return true;
}

/* Until it is written, the piece and its slots hold rows in place of nodes. */
static void merge_piece(const Writing *self, Merge *merge, HlPiece *piece)
{
    const HlSlots slots = *self->old->slots;
    uint32_t root = piece->node = hl_trie_step(&merge->paths, 0, (uint32_t)(piece - self->pieces));
    merge->flags[root] = piece->flags;
    piece->is_intact = is_intact(self->old, piece, self->members[piece->members]);
    if (piece->is_intact) {
        merge->n_copied += merge->sizes[root] = (Row)(piece->size - 1);
        return;
    }
    for (uint32_t at = piece->members; at != HL_NONE; at = self->members[at].next) {
        HlMember member = self->members[at];
        if (member.next != HL_NONE)
            prefetch_member(self->old, self->members[member.next]);
        if (!piece->is_trunk)
            merge_subtree(merge, self->old, member, root);
        for (uint32_t slot = hl_slots_count_before(&slots, member.first),
                      end = hl_slots_count_before(&slots, member.end);
             slot < end; slot++)
            self->nodes[slot] =
                piece->is_trunk ? root : merge->of_member[slots.node[slot] - member.first];
    }
}

/* A parent's row comes before its children's. So one pass backwards gives each subtree's size, and
 * how much of its parent's comes after it. One forwards makes that a place in depth-first order. */
static void number_rows(Merge *merge)
{
    Row *sizes = merge->sizes;
    Row *places = merge->places;
    const HlTrieRow *rows = merge->paths.rows.data;
    for (size_t row = merge->paths.rows.count - 1; row > 0; row--)
        places[row] = sizes[rows[row].parent] += ++sizes[row];
    places[0] = 0;
    for (size_t row = 1, count = merge->paths.rows.count; row < count; row++) {
        uint32_t parent = rows[row].parent;
        places[row] = places[parent] + sizes[parent] - places[row];
    }
}

static void write_rows(const Merge *merge, HlTree tree, HlNodeId first)
{
    for (size_t row = 1, count = merge->paths.rows.count; row < count; row++) {
        HlTrieRow path = HL_AT(&merge->paths.rows, HlTrieRow, row);
        HlNodeId node = first + merge->places[row];
        ((HlFunctionId *)tree.function)[node] = path.key;
        ((HlNodeId *)tree.parent)[node] = first + merge->places[path.parent];
        ((HlNodeId *)tree.end)[node] = node + merge->sizes[row];
        ((uint8_t *)tree.flags)[node] = merge->flags[row];
    }
}

/* GCC at -O2 makes vector code only of a loop whose length it knows. */
static void shift_ids(HlNodeId *restrict to, const HlNodeId *restrict from, size_t count,
                      uint32_t shift)
{
    size_t i = 0;
    for (; i + HL_IDS_IN_LINE <= count; i += HL_IDS_IN_LINE) {
        for (size_t j = 0; j < HL_IDS_IN_LINE; j++)
            to[i + j] = from[i + j] + shift;
    }
    for (; i < count; i++)
        to[i] = from[i] + shift;
}

static void copy_piece(const Writing *self, const HlPiece *piece)
{
    const HlTree *old = self->old->tree;
    const HlSlots *slots = self->old->slots;
    HlMember member = self->members[piece->members];
    uint32_t shift = piece->node - member.first;
    HlNodeId from = member.first + 1;
    HlNodeId to = piece->node + 1;
    size_t count = member.end - from;
    memcpy((HlFunctionId *)self->tree.function + to, old->function + from,
           count * sizeof *old->function);
    memcpy((uint8_t *)self->tree.flags + to, old->flags + from, count);
    shift_ids((HlNodeId *)self->tree.parent + to, old->parent + from, count, shift);
    shift_ids((HlNodeId *)self->tree.end + to, old->end + from, count, shift);
    uint32_t slot = hl_slots_count_before(slots, member.first);
    shift_ids(self->nodes + slot, slots->node + slot,
              hl_slots_count_before(slots, member.end) - slot, shift);
}

static void place_piece(const Writing *self, const Merge *merge, HlPiece *piece, HlNodeId first)
{
    const HlSlots slots = *self->old->slots;
    HlNodeId *nodes = self->nodes;
    piece->end = first + merge->places[piece->node] + merge->sizes[piece->node];
    piece->node = first + merge->places[piece->node];
    ((HlFunctionId *)self->tree.function)[piece->node] = piece->function;
    if (piece->is_intact) {
        copy_piece(self, piece);
        return;
    }
    for (uint32_t at = piece->members; at != HL_NONE; at = self->members[at].next) {
        for (uint32_t slot = hl_slots_count_before(&slots, self->members[at].first),
                      end = hl_slots_count_before(&slots, self->members[at].end);
             slot < end; slot++)
            nodes[slot] = first + merge->places[nodes[slot]];
    }
}

/* As many of the next pieces as one trie holds. */
static HlSlice take_pieces(Writing *self, uint32_t *size)
{
    HL_LOCK(&self->mutex);
    uint32_t first = self->n_taken;
    for (*size = 0;
         self->n_taken < self->n_pieces && *size + self->pieces[self->n_taken].size <= self->most;)
        *size += self->pieces[self->n_taken++].size;
    return (HlSlice){.first = first, .end = self->n_taken};
}

/* Returns the first of the ids. */
static HlNodeId take_ids(Writing *self, HlSlice pieces, uint32_t count)
{
    HL_LOCK(&self->mutex);
    while (self->n_counted < pieces.first)
        g_cond_wait(&self->counted, &self->mutex);
    self->n_counted = pieces.end;
    self->n_nodes += count;
    g_cond_broadcast(&self->counted);
    return self->n_nodes - count;
}

static void write_some_pieces(void *data, HlSlice unused)
{
    Writing *self = data;
    g_autofree Merge *merge = g_try_new0(Merge, 1);
    for (uint32_t size = 0; merge && hl_trie_restart(&merge->paths, MOST_ROWS);) {
        HlSlice taken = take_pieces(self, &size);
        if (size == 0)
            break;
        hl_trie_step(&merge->paths, HL_NONE, HL_NONE);
        merge->n_copied = 0;
        memset(merge->flags, UINT8_MAX, size + 1);
        memset(merge->sizes, 0, sizeof(Row) * (size + 1));
        for (uint32_t i = taken.first; i < taken.end; i++)
            merge_piece(self, merge, &self->pieces[i]);
        HlNodeId first = take_ids(self, taken, merge->paths.rows.count - 1 + merge->n_copied);
        number_rows(merge);
        write_rows(merge, self->tree, first);
        for (uint32_t i = taken.first; i < taken.end; i++)
            place_piece(self, merge, &self->pieces[i], first);
    }
    if (merge)
        hl_trie_clear(&merge->paths);
}

uint32_t hl_write_pieces(const HlRewrite *old, const HlVector *pieces, const HlMember *members,
                         uint32_t most, const HlTree *tree, HlNodeId *nodes)
{
    Writing self = {old, pieces->data, pieces->count, members, most, *tree, nodes};
    g_mutex_init(&self.mutex);
    g_cond_init(&self.counted);
    hl_run_in_slices(0, hl_count_slices(old->tree->count), write_some_pieces, &self);
    g_cond_clear(&self.counted);
    g_mutex_clear(&self.mutex);
    return self.n_nodes;
}
