/* The answer to one question about a profile: its call tree and weights under one set of symbols,
 * one metric, one filter and one search. A snapshot never changes, and any thread may read it.
 *
 * Shape is kept apart from weight. The tree holds every call path of the profile, as the filter's
 * steps have reshaped them, and its node ids last until HL_CHANGE_TREE. A step that only picks
 * samples changes just the weights, and may leave a node at zero. */
#pragma once

#include <hotloupe/symbols.h>

G_BEGIN_DECLS

typedef struct HlSnapshot HlSnapshot;

/* The node above all roots. Its function and its parent are HL_NONE. */
#define HL_ROOT 0

typedef enum {
    HL_NODE_INLINED = 1 << 0, /* every call along this path was inlined */
} HlNodeFlags;

/* Call paths in depth-first order: a node's subtree is the ids from itself up to its `end`. So
 *
 *     for (HlNodeId child = node + 1; child < tree->end[node]; child = tree->end[child])
 *
 * visits its children. Trees can be 100,000 deep: never recurse on them. */
typedef struct {
    size_t size;
    uint32_t count;
    const HlFunctionId *function;
    const HlNodeId *parent;
    const HlNodeId *end;
    const uint8_t *flags; /* HlNodeFlags */
} HlTree;

/* The samples that the filter keeps, in order of time. A previewed range does not narrow them. */
typedef struct {
    size_t size;
    HlTimeRange span; /* the part of the trace that the filter keeps */
    int64_t total_weight;
    uint32_t count;
    const int64_t *time_ns;
    const HlThreadId *thread;
    const HlNodeId *node; /* the leaf of the sample's stack */
    const int64_t *weight;
    const HlStackId *stack; /* equal where the recorded addresses are, whatever the steps */
    const uint16_t *cpu;
    const HlLabelsId *labels; /* NULL if no sample of the metric has any */
} HlSamples;

HL_API HlSnapshot *hl_snapshot_ref(HlSnapshot *snapshot);
HL_API void hl_snapshot_unref(HlSnapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlSnapshot, hl_snapshot_unref)

HL_API const HlProfile *hl_snapshot_get_profile(const HlSnapshot *snapshot);
HL_API const HlSymbols *hl_snapshot_get_symbols(const HlSnapshot *snapshot);
HL_API const HlTree *hl_snapshot_get_tree(const HlSnapshot *snapshot);
HL_API const HlSamples *hl_snapshot_get_samples(const HlSnapshot *snapshot);
HL_API const HlMetric *hl_snapshot_get_metric(const HlSnapshot *snapshot);

/* The unit of the weights, and their name for a heading. They differ from the metric's own when the
 * user has each sample count as 1. */
HL_API HlUnit hl_snapshot_get_unit(const HlSnapshot *snapshot);
HL_API bool hl_snapshot_counts_samples(const HlSnapshot *snapshot);
HL_API const char *hl_snapshot_get_metric_label(const HlSnapshot *snapshot);

/* The filter keeps a marker if it keeps its thread and any part of its time. */
HL_API bool hl_snapshot_keeps_thread(const HlSnapshot *snapshot, HlThreadId thread);
HL_API bool hl_snapshot_keeps_marker(const HlSnapshot *snapshot, HlMarkerId marker);

/* The same for an event or a transfer, whose process and thread may be HL_NONE. One that lies
 * outside the profile's duration goes with its nearest end. */
HL_API bool hl_snapshot_keeps(const HlSnapshot *snapshot, HlProcessId process, HlThreadId thread,
                              HlTimeRange time);

/* The parts of a range that the filter keeps, as HlTimeRange in order. */
HL_API GArray *hl_snapshot_list_times(const HlSnapshot *snapshot, HlTimeRange range);

/* The weight of a thread's samples that the filter keeps. */
HL_API int64_t hl_snapshot_get_thread_total(const HlSnapshot *snapshot, HlThreadId thread);

/* The samples that the weights below are sums of: all, or those of a previewed range. */
HL_API const HlSamples *hl_snapshot_get_weighed_samples(const HlSnapshot *snapshot);

/* In HL_METRIC_SCOPES, a sample is only a piece of a scope's time. This gives the marker of the
 * scope that `node` stands for in one of `samples`. The node is the sample's own or lies above it.
 * In other metrics, and more than 500 calls above the sample, it is HL_NONE. */
HL_API HlMarkerId hl_snapshot_find_scope(const HlSnapshot *snapshot, const HlSamples *samples,
                                         uint32_t index, HlNodeId node);

/* --- Weights. While a time range is previewed, they are that range's. --- */

HL_API int64_t hl_snapshot_get_total(const HlSnapshot *snapshot);
HL_API int64_t hl_snapshot_get_node_self(const HlSnapshot *snapshot, HlNodeId node);
HL_API int64_t hl_snapshot_get_node_total(const HlSnapshot *snapshot, HlNodeId node);
HL_API int64_t hl_snapshot_get_function_self(const HlSnapshot *snapshot, HlFunctionId function);

/* Under recursion a sample counts once. */
HL_API int64_t hl_snapshot_get_function_total(const HlSnapshot *snapshot, HlFunctionId function);

/* Appends to an array of HlNodeId the children that weigh at least `least` and more than 0,
 * heaviest first, then by name. */
HL_API void hl_snapshot_append_children(const HlSnapshot *snapshot, HlNodeId node, int64_t least,
                                        GArray *children);

/* --- Lines --- */

/* A call path that is told apart by the line of each call. */
typedef struct {
    uint32_t parent; /* which comes before it, or HL_NONE */
    HlFunctionId function;
    uint32_t line;  /* in the function's own file: of its call, or that was running; or 0 */
    uint32_t flags; /* HlNodeFlags */
} HlLinePath;

/* The HlLinePath on which the kept samples lie, as the filter has reshaped them. `of_samples` gets
 * the path of each sample of hl_snapshot_get_samples(); free it with g_free(). */
HL_API GArray *hl_snapshot_list_line_paths(const HlSnapshot *snapshot, uint32_t **of_samples);

/* --- Other metrics, and notes --- */

/* The same question in another of the profile's metrics, with the same tree, and without the
 * baseline. It is slow enough to belong on a worker, and is NULL if memory runs out. */
HL_API HlSnapshot *hl_snapshot_new_for_metric(const HlSnapshot *snapshot, HlMetricId metric);

/* The same, but each sample has its weight, even if the user has them count as 1. */
HL_API HlSnapshot *hl_snapshot_new_weighing(const HlSnapshot *snapshot, HlMetricId metric);

/* Everything that could mislead, as HlNote: the trace's own notes, then what the symbols and the
 * filtered samples show. */
HL_API GPtrArray *hl_snapshot_list_notes(const HlSnapshot *snapshot);

/* --- Paths and functions --- */

HL_API const HlFunction *hl_snapshot_get_function(const HlSnapshot *snapshot,
                                                  HlFunctionId function);

/* The name of a function's module, or NULL. */
HL_API const char *hl_snapshot_get_module_name(const HlSnapshot *snapshot, HlFunctionId function);

/* A node's path as an array of HlFunctionId, root first. Unlike a node id it outlasts the tree. */
HL_API GArray *hl_snapshot_list_path(const HlSnapshot *snapshot, HlNodeId node);

/* The node at the end of a path, or HL_NONE. */
HL_API HlNodeId hl_snapshot_find_path(const HlSnapshot *snapshot, const GArray *path);

/* One byte for each node: 1 if `function` is on its path. Free it with g_free(). */
HL_API uint8_t *hl_snapshot_mark_calls(const HlSnapshot *snapshot, HlFunctionId function);

/* `classes` has a byte for each function. This gives each sample of hl_snapshot_get_samples() that
 * of its leaf's function, several times sooner than a loop over the tree. Free it with g_free(). */
HL_API uint8_t *hl_snapshot_classify_samples(const HlSnapshot *snapshot, const uint8_t *classes);

/* Whether the user's search matches the function. */
HL_API bool hl_snapshot_is_match(const HlSnapshot *snapshot, HlFunctionId function);

G_END_DECLS
