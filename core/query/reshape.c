/* Makes the shape that follows a step on stacks. It works out once where each slot's samples go,
 * and then moves them there. */
#include "base/spares.h"
#include "query/prefetch.h"
#include "query/shape.h"

#include <hotloupe/parallel.h>

#define MOVED (HL_MAX_ROWS + 1) /* added to a slot whose samples get another leaf function */

typedef struct {
    HlNodeId node; /* or HL_DROPPED_BY() */
    uint32_t slot; /* may have MOVED */
} Place;

typedef struct {
    const HlShape *old;
    HlShape *shape;
    const uint8_t *marks;        /* for each old node */
    const HlFunctionId *renames; /* or NULL */
    const HlNodeId *nodes;       /* for each old slot, if the tree is rewritten */
    Place *places;               /* for each old slot */
    HlMetricId metric;
    bool has_moved[HL_MAX_SLICES];
    bool has_dropped[HL_MAX_SLICES];
} Move;

static inline HlNodeId drop_if(const Move *self, HlNodeId node, bool is_dropped)
{
    HlNodeId mask = -(HlNodeId)is_dropped;
    return (node & ~mask) | (HL_DROPPED_BY(self->old->n_stack_steps) & mask);
}

static void keep_some_places(void *data, HlSlice slice)
{
    const Move self = *(const Move *)data;
    const HlNodeId *nodes = self.old->slots->node;
    for (uint32_t slot = slice.first; slot < slice.end; slot++)
        self.places[slot] = (Place){drop_if(&self, nodes[slot], self.marks[nodes[slot]]), slot};
}

static void find_some_places(void *data, HlSlice slice)
{
    const Move self = *(const Move *)data;
    const HlSlots old = *self.old->slots;
    const HlSlots slots = *self.shape->slots;
    bool has_moved = false;
    for (uint32_t slot = slice.first; slot < slice.end; slot++) {
        HlNodeId node = self.nodes[slot];
        bool is_moved = self.renames ? self.renames[old.function[slot]] != old.function[slot]
                                     : self.marks[old.node[slot]];
        is_moved &= node != HL_ROOT;
        self.places[slot] =
            (Place){drop_if(&self, node, node == HL_ROOT),
                    hl_slots_count_before(&slots, node) | (MOVED & -(uint32_t)is_moved)};
        has_moved |= is_moved;
    }
    ((Move *)data)->has_moved[slice.index] = has_moved;
}

static void move_some_samples(void *data, HlSlice slice)
{
    Move *self = data;
    const HlLeaves old = self->old->leaves[self->metric];
    const HlLeaves leaves = self->shape->leaves[self->metric];
    const Place *places = self->places;
    guint ordinal = self->old->n_stack_steps;
    uint32_t bit = ordinal < 32 ? 1U << ordinal : 0;
    HlNodeId all_bits = 0;
    for (uint32_t i = slice.first; i < slice.end; i++) {
        hl_prefetch_slot(old.slots, i, slice.end, places, sizeof *places);
        Place place = old.has_dropped && old.nodes[i] > HL_MAX_ROWS ? (Place){old.nodes[i]}
                                                                    : places[old.slots[i]];
        all_bits |= leaves.nodes[i] = place.node;
        leaves.slots[i] = place.slot & ~MOVED;
        if (leaves.moved)
            leaves.moved[i] = (old.moved ? old.moved[i] : 0) | (bit & -(place.slot / MOVED));
    }
    self->has_dropped[slice.index] = all_bits > HL_MAX_ROWS;
}

static bool move_samples(Move move)
{
    const HlShape *old = move.old;
    HlShape *shape = move.shape;
    g_autofree Place *places = HL_TRY_ARRAY(Place, old->slots->count);
    if (!places)
        return false;
    move.places = places;
    shape->n_stack_steps = old->n_stack_steps + 1;
    hl_run_in_slices(old->slots->count, hl_count_slices(old->slots->count),
                     move.nodes ? find_some_places : keep_some_places, &move);
    for (HlMetricId metric = 0; metric < shape->n_metrics; metric++) {
        HlLeaves *leaves = &shape->leaves[metric];
        *leaves = old->leaves[metric];
        uint32_t count = leaves->metric->count;
        bool has_moved = leaves->moved || memchr(move.has_moved, true, sizeof move.has_moved);
        leaves->nodes = HL_TAKE_ARRAY(HlNodeId, count);
        leaves->slots = HL_TAKE_ARRAY(uint32_t, count);
        leaves->moved = has_moved ? HL_TAKE_ARRAY(uint32_t, count) : NULL;
        if (!leaves->nodes || !leaves->slots || (has_moved && !leaves->moved))
            return false;
        move.metric = metric;
        memset(move.has_dropped, false, sizeof move.has_dropped);
        hl_run_in_slices(count, hl_count_slices(count), move_some_samples, &move);
        leaves->has_dropped |= memchr(move.has_dropped, true, sizeof move.has_dropped) != NULL;
    }
    return true;
}

HlShape *hl_shape_new_without(const HlShape *old, const uint8_t *marks)
{
    HlShape *shape = hl_shape_new_empty(g_atomic_rc_box_acquire(old->tree), old->n_metrics);
    shape->slots = g_atomic_rc_box_acquire(old->slots);
    if (!move_samples((Move){old, shape, marks}))
        g_clear_pointer(&shape, hl_shape_unref);
    return shape;
}

HlShape *hl_shape_new_rewritten(const HlShape *old, const uint8_t *vanishes,
                                const HlFunctionId *renames, uint32_t n_functions)
{
    uint32_t count = old->slots->count;
    g_autofree HlNodeId *nodes = HL_TRY_ARRAY(HlNodeId, count);
    HlRewrite rewrite = {old->tree, old->slots, vanishes, renames, n_functions};
    HlTree *tree = nodes ? hl_tree_rewrite(&rewrite, nodes) : NULL;
    if (!tree)
        return NULL;
    HlShape *shape = hl_shape_new_empty(tree, old->n_metrics);
    if ((shape->slots = hl_slots_new(tree)))
        hl_slots_claim(shape->slots, nodes, count);
    if (!shape->slots || !hl_slots_number(shape->slots, tree, n_functions) ||
        !move_samples((Move){old, shape, vanishes, renames, nodes}))
        g_clear_pointer(&shape, hl_shape_unref);
    return shape;
}
