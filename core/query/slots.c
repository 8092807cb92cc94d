/* See slots.h. */
#include "query/slots.h"

#include "base/base.h"
#include "base/spares.h"
#include "query/prefetch.h"

#include <hotloupe/parallel.h>

typedef struct {
    HlSlots slots;
    const HlNodeId *nodes;
    uint32_t *found;
    HlTree tree;
    HlNodeId *counted_until[HL_MAX_SLICES]; /* for each function: the end of its last outer call */
} Work;

static uint32_t count_blocks(const HlTree *tree)
{
    return tree->count / HL_SLOT_BLOCK + 1;
}

HlSlots *hl_slots_new(const HlTree *tree)
{
    HlSlots *slots = g_atomic_rc_box_new0(HlSlots);
    slots->before_block = HL_TRY_ZEROES(uint32_t, count_blocks(tree));
    slots->before_node = HL_TRY_ZEROES(uint8_t, (size_t)count_blocks(tree) * HL_SLOT_BLOCK);
    if (!slots->before_block || !slots->before_node)
        g_clear_pointer(&slots, hl_slots_unref);
    return slots;
}

/* Two parts may claim one node. */
static void claim_some(void *data, HlSlice slice)
{
    const Work self = *(const Work *)data;
    uint8_t *is_claimed = self.slots.before_node;
    for (uint32_t i = slice.first; i < slice.end; i++) {
        __builtin_prefetch(&is_claimed[self.nodes[MIN(i + HL_LOOK_AHEAD, slice.end - 1)]]);
        __atomic_store_n(&is_claimed[self.nodes[i]], 1, __ATOMIC_RELAXED);
    }
}

void hl_slots_claim(HlSlots *slots, const HlNodeId *nodes, uint32_t count)
{
    hl_run_in_slices(count, hl_count_slices(count), claim_some, &(Work){*slots, nodes});
    slots->before_node[HL_ROOT] = 0;
}

static void count_some_blocks(void *data, HlSlice slice)
{
    const HlSlots *slots = data;
    for (size_t block = slice.first; block < slice.end; block++) {
        const uint8_t *is_claimed = slots->before_node + block * HL_SLOT_BLOCK;
        uint16_t count = 0;
        for (int i = 0; i < HL_SLOT_BLOCK; i++)
            count += is_claimed[i];
        slots->before_block[block + 1] = count;
    }
}

static void number_some_blocks(void *data, HlSlice slice)
{
    const Work self = *(const Work *)data;
    for (uint32_t block = slice.first; block < slice.end; block++) {
        HlNodeId first = block * HL_SLOT_BLOCK;
        uint8_t *bytes = self.slots.before_node + first;
        uint8_t claimed[HL_SLOT_BLOCK] = {0};
        size_t count = 0;
        for (uint32_t i = 0; block + 2 < slice.end && i < HL_SLOT_BLOCK; i += HL_IDS_IN_LINE)
            __builtin_prefetch(&self.tree.function[first + HL_SLOT_BLOCK + i]);
#pragma GCC unroll 8
        for (uint32_t i = 0; i < HL_SLOT_BLOCK; i++) {
            uint8_t is_claimed = bytes[i];
            bytes[i] = (uint8_t)count;
            claimed[count] = (uint8_t)i;
            count += is_claimed;
        }
        for (uint32_t i = 0, slot = self.slots.before_block[block]; i < count; i++, slot++) {
            self.slots.node[slot] = first + claimed[i];
            self.slots.function[slot] = self.tree.function[first + claimed[i]];
        }
    }
}

static void measure_some_reaches(void *data, HlSlice slice)
{
    const Work *self = data;
    const HlSlots slots = self->slots;
    const HlTree tree = self->tree;
    HlNodeId *counted_until = self->counted_until[slice.index];
    HlNodeId first = MAX(slice.first, HL_ROOT + 1);
    if (first >= slice.end)
        return;
    /* Earlier slices have the callers of this one's first node. */
    for (HlNodeId at = tree.parent[first]; at != HL_ROOT; at = tree.parent[at])
        counted_until[tree.function[at]] = tree.end[at];
#pragma GCC unroll 4
    for (size_t node = first; node < slice.end; node++) {
        HlNodeId end = tree.end[node];
        HlNodeId *until = &counted_until[tree.function[node]];
        uint32_t reach =
            hl_slots_count_before(&slots, end) - hl_slots_count_before(&slots, (HlNodeId)node);
        uint32_t is_outermost = node >= *until;
        *until = MAX(*until, end);
        slots.reach[node] = (uint8_t)(MIN(reach, UINT8_MAX) & -is_outermost);
    }
}

bool hl_slots_number(HlSlots *slots, const HlTree *tree, uint32_t n_functions)
{
    uint32_t n_blocks = count_blocks(tree);
    guint n_slices = hl_count_slices(tree->count);
    hl_run_in_slices(n_blocks, n_slices, count_some_blocks, slots);
    for (uint32_t block = 1; block <= n_blocks; block++)
        slots->before_block[block] = slots->count += slots->before_block[block];
    slots->node = HL_TRY_ARRAY(HlNodeId, slots->count);
    slots->function = HL_TRY_ARRAY(HlFunctionId, slots->count);
    slots->reach = HL_TRY_ARRAY(uint8_t, tree->count);
    Work work = {*slots, .tree = *tree};
    bool has_room = slots->node && slots->function && slots->reach;
    for (guint i = 0; i < n_slices; i++)
        has_room &= (work.counted_until[i] = HL_TRY_ZEROES(HlNodeId, n_functions)) != NULL;
    if (has_room) {
        slots->reach[HL_ROOT] = 0;
        hl_run_in_slices(n_blocks, n_slices, number_some_blocks, &work);
        hl_run_in_slices(tree->count, n_slices, measure_some_reaches, &work);
    }
    for (guint i = 0; i < n_slices; i++)
        g_free(work.counted_until[i]);
    return has_room;
}

static void find_some(void *data, HlSlice slice)
{
    const Work self = *(const Work *)data;
    for (uint32_t i = slice.first; i < slice.end; i++) {
        __builtin_prefetch(
            &self.slots.before_node[self.nodes[MIN(i + HL_LOOK_AHEAD, slice.end - 1)]]);
        self.found[i] = hl_slots_count_before(&self.slots, self.nodes[i]);
    }
}

uint32_t *hl_slots_find(const HlSlots *slots, const HlNodeId *nodes, uint32_t count)
{
    uint32_t *found = HL_TAKE_ARRAY(uint32_t, count);
    if (found)
        hl_run_in_slices(count, hl_count_slices(count), find_some, &(Work){*slots, nodes, found});
    return found;
}

static void slots_clear(void *data)
{
    HlSlots *slots = data;
    g_free(slots->node);
    g_free(slots->function);
    g_free(slots->before_block);
    g_free(slots->before_node);
    g_free(slots->reach);
}

void hl_slots_unref(HlSlots *slots)
{
    g_atomic_rc_box_release_full(slots, slots_clear);
}
