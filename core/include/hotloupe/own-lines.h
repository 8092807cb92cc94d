/* Where the time went, in terms of the user's own code: see HL_FUNCTION_MINE. Each sample is
 * charged to the innermost line of its recorded stack that is the user's, so time in a library
 * lands on the line that called it. */
#pragma once

#include <hotloupe/snapshot.h>

G_BEGIN_DECLS

/* What others' code does for the user's. A sample has the kind of its outermost such frame. */
typedef enum {
    HL_COST_ALLOCATION,
    HL_COST_COPYING,
    HL_COST_LOCKING,
    HL_COST_EXCEPTIONS,
    HL_COST_PAGE_FAULTS,
    HL_COST_GC,
    HL_COST_JIT,
} HlCostKind;

typedef struct {
    size_t size;
    HlFunctionId function; /* the heaviest there; HL_NONE for samples with no frame of the user's */
    const char *file;      /* NULL, with a line of 0, where the trace has no lines */
    uint32_t line;
    int64_t self;    /* all that it is charged */
    int64_t library; /* the part of that which was spent in others' code */
    int64_t total;   /* of the samples that have the line anywhere on their stacks */

    /* Where the most of `library` entered others' code, or HL_NONE. Without `function`, the running
     * function with the most weight. */
    HlFunctionId callee;
    int64_t callee_weight;
    const int64_t *costs; /* the parts of `library`, by HlCostKind */
} HlOwnLine;

/* The HlOwnLine that have any weight, the largest `self` first. Their `self` adds up to the
 * snapshot's total. All callers share the array, so do not change it. It is slow enough to belong
 * on a worker, and is NULL if memory runs out. */
HL_API GPtrArray *hl_snapshot_list_own_lines(const HlSnapshot *snapshot);

G_END_DECLS
