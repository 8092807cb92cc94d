/* Numbers the nodes of a call tree that samples end in. In a large tree they are about one in
 * seven, so what is kept for each slot is quicker to clear, to sum and to jump around in.
 *
 * Slots are in the order of their nodes, so a subtree's are a run:
 *
 *     node            all   main  load  read  draw
 *     slot                        0     1     2
 *     slots before    0     0     0     1     2     3
 *     reach           0     3     2     1     1
 *
 * A tree's slots serve every metric and every filter, so some weigh nothing. The root has none. */
#pragma once

#include <hotloupe/snapshot.h>

#define HL_SLOT_BLOCK 256

/* Reference-counted. */
typedef struct {
    uint32_t count;
    HlNodeId *node;
    HlFunctionId *function;
    uint32_t *before_block; /* for each block of nodes */
    uint8_t *before_node;   /* within its block; until the slots are numbered, whether it has one */
    uint8_t *reach;         /* see hl_slots_get_reach(); UINT8_MAX stands for that many or more */
} HlSlots;

/* Make them, claim them for nodes any number of times, and then number them.
 * NULL and false mean a lack of memory. */
HlSlots *hl_slots_new(const HlTree *tree);
void hl_slots_claim(HlSlots *slots, const HlNodeId *nodes, uint32_t count);
bool hl_slots_number(HlSlots *slots, const HlTree *tree, uint32_t n_functions);
void hl_slots_unref(HlSlots *slots);

/* This is the node's slot if it has one. `node` may be one past the last. */
static inline uint32_t hl_slots_count_before(const HlSlots *slots, HlNodeId node)
{
    return slots->before_block[node / HL_SLOT_BLOCK] + slots->before_node[node];
}

/* How many slots, from its first, the node adds to its function's total: those of its subtree, or
 * none if it is a recursive call, which an outer one has counted. */
static inline uint32_t hl_slots_get_reach(const HlSlots *slots, const HlTree *tree, size_t node)
{
    return G_LIKELY(slots->reach[node] < UINT8_MAX)
               ? slots->reach[node]
               : hl_slots_count_before(slots, tree->end[node]) -
                     hl_slots_count_before(slots, (HlNodeId)node);
}

/* The slot of each of `nodes`, or NULL. */
uint32_t *hl_slots_find(const HlSlots *slots, const HlNodeId *nodes, uint32_t count);
