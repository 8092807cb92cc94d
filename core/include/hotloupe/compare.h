/* What changed since a baseline. A snapshot that has one holds the call paths of both sides in its
 * tree, and its own weights are still those of the open trace. docs/comparing.md defines the noise
 * and what is significant. Any thread. */
#pragma once

#include <hotloupe/bundle.h>

G_BEGIN_DECLS

/* In the snapshot's unit. A side of several runs has their mean, and the baseline is scaled as the
 * user has chosen. */
typedef struct {
    int64_t before;
    int64_t after;
    int64_t noise; /* the largest change that chance explains */
    bool is_significant;
} HlDifference;

/* These two have the same tree and functions, and last as long as `snapshot`. Use them for the
 * weights of nodes, functions and bundles: their samples and threads are not the baseline's. */

/* The weights before, or NULL if there is no baseline. */
HL_API HlSnapshot *hl_snapshot_get_baseline(const HlSnapshot *snapshot);

/* The sum of all runs, in which whatever either side has weighs something: for listing rows.
 * Without a baseline it is `snapshot` itself. */
HL_API HlSnapshot *hl_snapshot_get_union(const HlSnapshot *snapshot);

/* Each of these needs a baseline. */
HL_API HlDifference hl_compare_function(const HlSnapshot *snapshot, HlFunctionId function,
                                        bool self_only);
HL_API HlDifference hl_compare_node(const HlSnapshot *snapshot, HlNodeId node, bool self_only);

/* The bundle must have been made from the union. */
HL_API HlDifference hl_compare_bundle(const HlSnapshot *snapshot, const HlBundle *bundle);

/* Any other sum of the weights of nodes or functions. `weigh` is called for several snapshots of
 * the kind above, so it must not read their samples. */
typedef int64_t (*HlWeighFunc)(const HlSnapshot *run, const void *data);
HL_API HlDifference hl_compare_sum(const HlSnapshot *snapshot, HlWeighFunc weigh, const void *data);

G_END_DECLS
