/* A snapshot is made in layers. Each is reference-counted and rests on the one before, so a new
 * snapshot redoes only those from the first that its query changes:
 *
 *     symbols ─▶ HlShape ─▶ HlShape ─▶ HlKept ─▶ HlWeights ─▶ HlMatchSet
 *        steps on stacks ┘  other steps ┘ preview ┘    search ┘
 *
 * A constructor without a GError returns NULL when memory runs out, or when it is cancelled. */
#pragma once

#include "base/base.h"
#include "query/columns.h"
#include "query/rewrite.h"
#include "query/slots.h"

#include <hotloupe-host/query.h>

/* How many rows ahead a loop asks for the memory that it will jump to. */
#define HL_LOOK_AHEAD 32
#define HL_IDS_IN_LINE 16 /* of the cache */

/* For a loop that goes through a column of slots and jumps to each one's item in a large table.
 * Unless it is inlined at once, GCC finds that it has no effect and drops it. */
G_ALWAYS_INLINE static inline void hl_prefetch_slot(const uint32_t *slots, uint32_t row,
                                                    uint32_t end, const void *table,
                                                    size_t item_size)
{
    const uint32_t far = 16 * HL_LOOK_AHEAD;
    if (end - row > far) {
        __builtin_prefetch(&slots[row + far]);
        __builtin_prefetch((const char *)table + slots[row + 3 * HL_LOOK_AHEAD] * item_size, 0, 2);
    }
}

/* Ample for any honest pattern on a long name, and a few milliseconds for a runaway one. */
#define HL_MATCH_LIMIT "(*LIMIT_MATCH=1000000)"

bool hl_step_works_on_stacks(const HlStep *step); /* and is switched on */
HlStep *hl_step_copy(const HlStep *step);         /* for a filter, which frees it */
bool hl_steps_equal(const HlStep *a, const HlStep *b);
char *hl_step_spell_ids(const HlStep *step); /* "0,3" */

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
    struct HlSites *sites; /* of the function whose code was last asked for; see code/sites.c */

    /* What it was made with. */
    GPtrArray *filter; /* up to its last step on stacks; NULL if there was none */
    guint n_stack_steps;
    bool is_weighed; /* a step depended on weights, and so on the next two */
    HlMetricId metric;
    bool count;
} HlShape;

void hl_sites_unref(struct HlSites *sites);

HlShape *hl_shape_new(const HlQuery *query, GCancellable *cancellable);
HlShape *hl_shape_new_empty(HlTree *tree, uint32_t n_metrics); /* takes the tree over */
void hl_shape_unref(HlShape *shape);

/* The shape after one more step: without the samples that end in marked nodes, or with its tree
 * rewritten as by hl_tree_rewrite(). */
HlShape *hl_shape_new_without(const HlShape *old, const uint8_t *marks);
HlShape *hl_shape_new_rewritten(const HlShape *old, const uint8_t *vanishes,
                                const HlFunctionId *renames, uint32_t n_functions);

/* Applies the steps on stacks to `base`, or goes on from `earlier`, which may be NULL. */
HlShape *hl_shape_apply_filter(const HlQuery *query, HlShape *base, HlShape *earlier,
                               GCancellable *cancellable, GError **error);

/* Ranges of time that do not touch, in order. */
typedef struct {
    GArray *starts; /* int64_t */
    GArray *before; /* int64_t: the length of all earlier ones; one more entry has the whole */
    GArray *frames; /* HlTimeRange: those that the last HL_STEP_SLOWEST picked; or NULL */
} HlTimeSet;

/* scopes.c: the scope of `function` in a sample, with `n_inner` more of it further in. For HL_NONE,
 * the innermost scope. */
HlMarkerId hl_find_scope(const HlSymbols *symbols, const HlSamples *samples, uint32_t index,
                         HlFunctionId function, uint32_t n_inner);

/* What a step on time keeps of `within`, which may be NULL. It sees the markers of the processes
 * that have their byte set in `processes`. */
HlTimeSet *hl_time_set_new(const HlProfile *profile, const HlStep *step, const HlTimeSet *within,
                           const bool *processes);
void hl_time_set_free(HlTimeSet *set);

/* How much of a range lies in the set. If any does, `last_ns` gets its last moment. */
int64_t hl_time_set_measure(const HlTimeSet *set, HlTimeRange range, int64_t *last_ns);

/* How many of its frames lie in the set and in a range, counting parts of them. */
double hl_time_set_count_frames(const HlTimeSet *set, HlTimeRange range);

typedef struct {
    int64_t by_fate[2]; /* what the filter drops, and what it keeps */
} HlThreadWeights;

typedef struct {
    HlColumns columns;
    int64_t uniform_weight;
    int64_t *step_weights;  /* reaching each step, then what is kept */
    guint *thread_steps;    /* for each thread, the step that drops it, else the number of steps */
    int64_t *moved_weights; /* by each step */
    HlThreadWeights *threads;
    HlTimeSet *times; /* that the filter keeps, where `samples.span` does not say it all; or NULL */
} HlKept;

HlKept *hl_kept_new(const HlQuery *query, const HlLeaves *leaves);
void hl_kept_unref(HlKept *kept);

typedef struct {
    int64_t self;
    int64_t total;
} HlFunctionWeights;

typedef struct {
    /* For each slot, and one past the last: the weight of all earlier slots. */
    int64_t *before;
    HlFunctionWeights *functions;
    HlColumns columns; /* that were weighed */
} HlWeights;

/* The self weight of the nodes from `first` up to `end`. */
static inline int64_t hl_weigh_nodes(const HlSlots *slots, const int64_t *before, HlNodeId first,
                                     HlNodeId end)
{
    return before[hl_slots_count_before(slots, end)] - before[hl_slots_count_before(slots, first)];
}

/* Takes `before` over, which may be NULL for lack of memory. It has no samples. */
HlWeights *hl_weights_new_summed(const HlShape *shape, int64_t *before, uint32_t n_functions);

/* `query` gives the previewed range, and may be NULL. */
HlWeights *hl_weights_new(const HlQuery *query, const HlShape *shape, const HlKept *kept,
                          uint32_t n_functions);
void hl_weights_unref(HlWeights *weights);

typedef struct {
    HlMatches matches;
    GBytes *flags; /* one byte for each function; NULL without a search */
} HlMatchSet;

/* `known` has the flags for the same search and symbols, or is NULL. */
HlMatchSet *hl_match_set_new(const HlSnapshot *snapshot, const HlMatchSet *known,
                             GCancellable *cancellable);
void hl_match_set_unref(HlMatchSet *set);

struct HlSnapshot {
    HlQuery query;
    HlSymbols *symbols; /* the query's, with groups and marks */
    HlShape *base;
    HlShape *shape;
    HlKept *kept;
    HlWeights *weights;
    HlMatchSet *match_set;
    struct HlSides *sides; /* NULL without a comparison */
};

static inline int64_t hl_snapshot_weigh_nodes(const HlSnapshot *snapshot, HlNodeId first,
                                              HlNodeId end)
{
    return hl_weigh_nodes(snapshot->shape->slots, snapshot->weights->before, first, end);
}

/* The same but for its weights, which it takes over. It has no sides. */
HlSnapshot *hl_snapshot_new_with_weights(const HlSnapshot *snapshot, HlWeights *weights);

/* Takes and drops the references that a query holds. A copy always has a filter. */
HlQuery hl_query_copy(const HlQuery *query);
void hl_query_clear(HlQuery *query);

HlSpot *hl_spot_copy(const HlSpot *spot);
void hl_spot_free(HlSpot *spot);
