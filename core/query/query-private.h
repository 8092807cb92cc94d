/* A snapshot is made in layers. Each is reference-counted and rests on the one before, so a new
 * snapshot redoes only those from the first that its query changes:
 *
 *     symbols ─▶ HlShape ─▶ HlShape ─▶ HlKept ─▶ HlWeights ─▶ HlMatchSet
 *        steps on stacks ┘  other steps ┘ preview ┘    search ┘
 *
 * A constructor without a GError returns NULL when memory runs out, or when it is cancelled. */
#pragma once

#include "base/base.h"

#include <hotloupe-host/query.h>

/* How many rows ahead a loop asks for the memory that it will jump to. */
#define HL_LOOK_AHEAD 32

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

#define HL_MOVED (HL_MAX_ROWS + 1)

/* `vanishes` has 0 or 1 for each node. `renames` gives a function for each function, or is NULL.
 * `map` gets each old node's new one, which for one that vanishes is its caller's. HL_MOVED is
 * added to it if the node is renamed, or without `renames` if it vanishes. */
HlTree *hl_tree_rewrite(const HlTree *old, const uint8_t *vanishes, const HlFunctionId *renames,
                        uint32_t n_functions, HlNodeId *map);

/* In place of the node of a sample that the nth step on stacks has dropped. It is its own inverse.
 */
#define HL_DROPPED_BY(ordinal) (HL_NONE - (ordinal))

/* The weight that they all have, or 0 if they differ or there are none. */
int64_t hl_find_uniform_weight(const int64_t *weights, uint32_t count);

/* Where each sample of one metric lies in a tree. */
typedef struct {
    const HlMetric *metric;
    HlNodeId *nodes;
    uint32_t
        *moved; /* a bit for each of the first 32 steps on stacks that changed its leaf; or NULL */
    bool has_dropped;
    int64_t uniform_weight; /* of the metric's samples */
} HlLeaves;

typedef struct {
    HlTree *tree;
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

/* Applies the steps on stacks to `base`, or goes on from `earlier`, which may be NULL. */
HlShape *hl_shape_apply_filter(const HlQuery *query, HlShape *base, HlShape *earlier,
                               GCancellable *cancellable, GError **error);

/* Ranges of time that do not touch, in order. */
typedef struct {
    GArray *starts; /* int64_t */
    GArray *before; /* int64_t: the length of all earlier ones; one more entry has the whole */
    GArray *frames; /* HlTimeRange: those that the last HL_STEP_SLOWEST picked; or NULL */
} HlTimeSet;

/* What a step on time keeps of `within`, which may be NULL. */
HlTimeSet *hl_time_set_new(const HlProfile *profile, const HlStep *step, const HlTimeSet *within);
void hl_time_set_free(HlTimeSet *set);

/* How much of a range lies in the set. If any does, `last_ns` gets its last moment. */
int64_t hl_time_set_measure(const HlTimeSet *set, HlTimeRange range, int64_t *last_ns);

/* How many of its frames lie in the set and in a range, counting parts of them. */
double hl_time_set_count_frames(const HlTimeSet *set, HlTimeRange range);

typedef struct {
    int64_t unfiltered;
    int64_t total;
} HlThreadWeights;

typedef struct {
    HlSamples samples;
    void *own_columns[6]; /* those that are not the metric's own */
    int64_t uniform_weight;
    int64_t *step_weights;  /* reaching each step, then what is kept */
    guint *thread_steps;    /* for each thread, the step that drops it, else the number of steps */
    int64_t *moved_weights; /* by each step */
    HlThreadWeights *threads;
    HlTimeSet *times; /* that the filter keeps, where `samples.span` does not say it all; or NULL */
} HlKept;

/* Gives `samples` columns of their own with room for `count`, and `columns` those to free. */
bool hl_samples_allocate(HlSamples *samples, void **columns, uint32_t count);

/* Appends a row of `from` with a new time, and leaves the column of weights alone. */
static inline void hl_samples_append_unweighed(HlSamples *samples, const HlSamples *from,
                                               uint32_t row, int64_t time_ns)
{
    uint32_t index = samples->count++;
    ((HlNodeId *)samples->node)[index] = from->node[row];
    ((int64_t *)samples->time_ns)[index] = time_ns;
    ((HlThreadId *)samples->thread)[index] = from->thread[row];
    ((HlStackId *)samples->stack)[index] = from->stack[row];
    ((uint16_t *)samples->cpu)[index] = from->cpu[row];
}

static inline void hl_samples_append(HlSamples *samples, const HlSamples *from, uint32_t row,
                                     int64_t time_ns, int64_t weight)
{
    ((int64_t *)samples->weight)[samples->count] = weight;
    hl_samples_append_unweighed(samples, from, row, time_ns);
}

HlKept *hl_kept_new(const HlQuery *query, const HlLeaves *leaves);
void hl_kept_unref(HlKept *kept);

typedef struct {
    int64_t self;
    int64_t total;
    HlNodeId counted_until; /* the end of its last subtree that was added to `total` */
} HlFunctionWeights;

typedef struct {
    /* For each node, and one past the last: the self weight of all earlier nodes. */
    int64_t *before;
    HlFunctionWeights *functions;
    HlSamples samples; /* that were weighed */
    void *own_columns[6];
} HlWeights;

/* Takes `before` over, which may be NULL for lack of memory. It has no samples. */
HlWeights *hl_weights_new_summed(const HlTree *tree, int64_t *before, uint32_t n_functions);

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

/* The same but for its weights, which it takes over. It has no sides. */
HlSnapshot *hl_snapshot_new_with_weights(const HlSnapshot *snapshot, HlWeights *weights);

/* Takes and drops the references that a query holds. A copy always has a filter. */
HlQuery hl_query_copy(const HlQuery *query);
void hl_query_clear(HlQuery *query);

HlSpot *hl_spot_copy(const HlSpot *spot);
void hl_spot_free(HlSpot *spot);
