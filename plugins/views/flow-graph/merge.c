/* Makes a layout's nodes, edges and frames. Cold blocks are merged if they lie in the same frame
 * and have the same nearest dominator among the kept ones, so a loop is still entered only at its
 * header. */
#include "layout.h"

enum {
    DEEPEST_FRAME = 8
};

static int compare_heat(const void *left, const void *right, void *code)
{
    int64_t a = hl_code_get_block_cost(code, *(const uint32_t *)left).total;
    int64_t b = hl_code_get_block_cost(code, *(const uint32_t *)right).total;
    return (a < b) - (a > b);
}

bool is_block_shown(const HlCode *code, uint32_t block)
{
    HlBlockFlags flags = hl_code_get_block(code, block)->flags;
    return !(flags & HL_BLOCK_FILLER) || (flags & HL_BLOCK_ENTRY) ||
           hl_code_get_block_cost(code, block).total > 0;
}

GArray *rank_blocks(const HlCode *code)
{
    GArray *ranked = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t block = 0; block < hl_code_count_blocks(code); block++) {
        if (is_block_shown(code, block))
            g_array_append_val(ranked, block);
    }
    g_array_sort_with_data(ranked, compare_heat, (void *)code);
    return ranked;
}

/* Gives a frame to each loop with a kept block, and keeps its header. Returns the innermost frame
 * at or around each loop. */
static uint32_t *add_frames(Layout *self, const HlCode *code, bool *is_kept)
{
    uint32_t n_loops = hl_code_count_loops(code);
    g_autofree bool *has_kept = g_new0(bool, n_loops + 1);
    for (uint32_t block = 0; block < self->n_blocks; block++) {
        if (is_kept[block] && hl_code_get_block(code, block)->loop != HL_NONE)
            has_kept[hl_code_get_block(code, block)->loop] = true;
    }
    uint32_t *frames = g_new(uint32_t, n_loops + 1);
    for (uint32_t i = 0; i < n_loops; i++) {
        const HlLoop *loop = hl_code_get_loop(code, i);
        frames[i] = has_kept[i] && loop->depth <= DEEPEST_FRAME ? self->frames->len : HL_NONE;
        if (loop->parent != HL_NONE)
            has_kept[loop->parent] |= has_kept[i];
        if (frames[i] != HL_NONE) {
            g_array_append_vals(self->frames, &(Frame){.loop = i}, 1);
            is_kept[loop->header] = true;
        }
    }
    for (uint32_t i = n_loops; i-- > 0;) {
        uint32_t parent = hl_code_get_loop(code, i)->parent;
        uint32_t outer = parent == HL_NONE ? HL_NONE : frames[parent];
        *(frames[i] == HL_NONE ? &frames[i] : &FRAME(self, frames[i])->parent) = outer;
    }
    return frames;
}

/* The nearest kept block above this one in `above`, a tree that it flattens as it goes. */
static uint32_t find_anchor(uint32_t *above, const bool *is_kept, uint32_t block)
{
    uint32_t anchor = block;
    while (anchor != HL_NONE && !is_kept[anchor])
        anchor = above[anchor];
    while (block != anchor) {
        uint32_t next = above[block];
        above[block] = anchor;
        block = next;
    }
    return anchor;
}

static void add_nodes(Layout *self, const HlCode *code, const bool *is_kept,
                      const uint32_t *frame_of_loop)
{
    g_autofree uint32_t *above = g_new0(uint32_t, self->n_blocks);
    g_autofree uint64_t *keys = g_new(uint64_t, self->n_blocks);
    g_autoptr(GHashTable) groups = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (uint32_t i = 0; i < self->n_blocks; i++)
        above[i] = hl_code_get_block(code, i)->dominator;
    for (uint32_t i = 0; i < self->n_blocks; i++) {
        const HlBlock *block = hl_code_get_block(code, i);
        self->node_of_block[i] = HL_NONE;
        if (!is_block_shown(code, i))
            continue;
        uint32_t frame = block->loop == HL_NONE ? HL_NONE : frame_of_loop[block->loop];
        keys[i] = (uint64_t)frame << 32 | find_anchor(above, is_kept, i);
        void *index = NULL;
        if (is_kept[i] || !g_hash_table_lookup_extended(groups, &keys[i], NULL, &index)) {
            index = GUINT_TO_POINTER(self->nodes->len);
            g_array_append_vals(self->nodes, &(Node){.block = i, .frame = frame}, 1);
            if (!is_kept[i])
                g_hash_table_insert(groups, &keys[i], index);
        }
        self->node_of_block[i] = GPOINTER_TO_UINT(index);
        Node *node = NODE(self, self->node_of_block[i]);
        node->n_blocks++;
        node->n_instructions += block->end - block->first;
        node->flags |= block->flags;
    }
}

static void add_edges(Layout *self, const HlCode *code)
{
    size_t n_nodes = self->nodes->len;
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < self->n_blocks; i++) {
        const HlBlock *block = hl_code_get_block(code, i);
        uint32_t from = self->node_of_block[i];
        for (uint32_t k = 0; k < block->n_successors && from != HL_NONE; k++) {
            uint32_t to = self->node_of_block[block->successors[k]];
            if (to == HL_NONE || (to == from && NODE(self, to)->n_blocks > 1) ||
                !g_hash_table_add(known, GSIZE_TO_POINTER(from * n_nodes + to)))
                continue;
            Edge edge = {from, to, hl_code_is_back_edge(code, i, block->successors[k])};
            g_array_append_val(self->edges, edge);
        }
    }
}

void merge_blocks(Layout *layout, const HlCode *code, const GArray *ranked, uint32_t n_kept)
{
    g_autofree bool *is_kept = g_new0(bool, layout->n_blocks);
    for (uint32_t i = 0; i < ranked->len; i++) {
        uint32_t block = g_array_index(ranked, uint32_t, i);
        is_kept[block] = i < n_kept || (hl_code_get_block(code, block)->flags & HL_BLOCK_ENTRY);
    }
    g_autofree uint32_t *frame_of_loop = add_frames(layout, code, is_kept);
    add_nodes(layout, code, is_kept, frame_of_loop);
    add_edges(layout, code);
    for (uint32_t i = 0; i < layout->frames->len; i++) {
        Frame *frame = FRAME(layout, i);
        frame->header = layout->node_of_block[hl_code_get_loop(code, frame->loop)->header];
    }
}
