/* Call paths that have something in common, as one row of a list of callers, of callees or of an
 * inverted tree. Splitting a bundle gives the rows below it, so no such tree is ever built whole.
 *
 * A bundle never changes and keeps its snapshot alive. Any thread may use it. */
#pragma once

#include <hotloupe/snapshot.h>

G_BEGIN_DECLS

typedef struct HlBundle HlBundle;

/* The calls of a function. Each stands for all its samples, or with `self_only` for those in the
 * function's own code. */
HL_API HlBundle *hl_bundle_new_function(HlSnapshot *snapshot, HlFunctionId function,
                                        bool self_only);

/* The root of the inverted tree: its callers are the functions that have self weight. With
 * `for_any_metric` it also holds the paths that weigh nothing in this one. */
HL_API HlBundle *hl_bundle_new_leaves(HlSnapshot *snapshot, bool for_any_metric);

HL_API HlBundle *hl_bundle_ref(HlBundle *bundle);
HL_API void hl_bundle_unref(HlBundle *bundle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlBundle, hl_bundle_unref)

/* HL_NONE for the root of the inverted tree. */
HL_API HlFunctionId hl_bundle_get_function(const HlBundle *bundle);

/* Under recursion a sample counts once in a bundle, though it may count in several. */
HL_API int64_t hl_bundle_get_total(const HlBundle *bundle);

/* The total of the same paths under a snapshot that has the same tree. For another metric, the
 * bundle must come from one that was made for any. */
HL_API int64_t hl_bundle_weigh(const HlBundle *bundle, const HlSnapshot *snapshot);

/* The part of the total that is in the code of the innermost function of the paths. */
HL_API int64_t hl_bundle_get_self(const HlBundle *bundle);

/* The part of the self weight whose paths have no further caller. */
HL_API int64_t hl_bundle_get_at_roots(const HlBundle *bundle);

/* Where each of the bundle's paths now stands: nodes of its function. One may occur twice. */
HL_API const HlNodeId *hl_bundle_get_nodes(const HlBundle *bundle, uint32_t *count);

typedef enum {
    HL_TO_CALLERS,
    HL_TO_CALLEES,
} HlDirection;

HL_API bool hl_bundle_can_split(const HlBundle *bundle, HlDirection direction);

/* One step further: a GPtrArray with an HlBundle for each function that weighs at least `least`,
 * heaviest first. Go on from those in the same direction. */
HL_API GPtrArray *hl_bundle_split(const HlBundle *bundle, HlDirection direction, int64_t least);

G_END_DECLS
