/* A shape is a call tree, and the place of each sample in it. It depends on the symbols and on the
 * steps that work on stacks, but has no weights. Shapes are reference-counted and never change.
 *
 * A constructor returns NULL when memory runs out, or when it is cancelled. */
#pragma once

#include "base/base.h"
#include "query/rewrite.h"
#include "query/slots.h"
#include "symbols/groups.h"

#include <hotloupe-host/query.h>

/* Reference-counted, with room for `count` nodes. */
HlTree *hl_tree_new(uint32_t count);
void hl_tree_shrink(HlTree *tree, uint32_t count);
void hl_tree_unref(HlTree *tree);

/* In place of the node of a sample that the nth step on stacks has dropped. It is its own inverse.
 */
#define HL_DROPPED_BY(ordinal) (HL_NONE - (ordinal))

/* The weight that they all have, or 0 if they differ or there are none. */
int64_t hl_find_uniform_weight(const int64_t *weights, uint32_t count);

/* Where each sample of one metric lies in a tree. */
typedef struct {
    const HlMetric *metric;
    HlNodeId *nodes;
    uint32_t *slots; /* any, for a sample that is dropped */
    uint32_t
        *moved; /* a bit for each of the first 32 steps on stacks that changed its leaf; or NULL */
    bool has_dropped;
    int64_t uniform_weight; /* of the metric's samples */
} HlLeaves;

typedef struct {
    HlTree *tree;
    HlSlots *slots;
    uint32_t n_metrics; /* the profile's, then those of each compared file */
    HlLeaves *leaves;
    HlGroups *groups; /* the functions that its Group steps made; or NULL */

    /* What it was made with. */
    GPtrArray *filter; /* up to its last step on stacks; NULL if there was none */
    guint n_stack_steps;
    bool is_weighed; /* a step depended on weights, and so on the next three */
    HlMetricId metric;
    bool count;
    HlComparison *comparison;
} HlShape;

HlShape *hl_shape_new(const HlQuery *query, GCancellable *cancellable);
HlShape *hl_shape_new_empty(HlTree *tree, uint32_t n_metrics); /* takes the tree over */
void hl_shape_unref(HlShape *shape);

/* The shape after one more step: without the samples that end in marked nodes, or with its tree
 * rewritten as by hl_tree_rewrite(). */
HlShape *hl_shape_new_without(const HlShape *old, const uint8_t *marks);
HlShape *hl_shape_new_rewritten(const HlShape *old, const uint8_t *vanishes,
                                const HlFunctionId *renames, uint32_t n_functions);

/* If the query's filter starts with the steps that made the shape, the index of the step after
 * those. Else G_MAXUINT. */
guint hl_shape_find_continuation(const HlShape *shape, const HlQuery *query);

/* The shape after the filter's step at `index`, which works on stacks. */
HlShape *hl_shape_take_step(const HlShape *shape, const HlQuery *query, guint index,
                            GError **error);
