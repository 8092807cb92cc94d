/* What changed since a baseline, for each line of the user's own code. Lines are charged as in
 * own-lines.h, and matched across an edit by their text. */
#pragma once

#include <hotloupe/compare.h>

G_BEGIN_DECLS

/* Lines count from 1. A side that does not have the line has 0. */
typedef struct {
    uint32_t before;
    uint32_t after;
} HlLinePair;

typedef struct {
    size_t size;
    const char *path; /* after, or before if only the baseline has samples in it */

    /* The text of each line, as hl_source_file_list_lines() gives it. NULL where it is missing. */
    GPtrArray *before;
    GPtrArray *after;

    /* HlLinePair: all lines of both texts, as a diff shows them side by side. NULL unless it has
     * both. A line that has moved is in two pairs here, though it has one HlLineChange. */
    GArray *diff;

    /* Without both texts, lines cannot be matched between two builds. Its changes are then those of
     * whole functions. */
    bool is_by_function;
} HlFileChange;

typedef struct {
    size_t size;
    const HlFileChange *file; /* NULL where the trace has no lines */
    HlLinePair lines;         /* both are 0 for a whole function */
    HlFunctionId function;    /* the heaviest there; HL_NONE for samples outside the user's code */
    HlDifference difference;
} HlLineChange;

typedef struct {
    size_t size;
    GPtrArray *lines; /* HlLineChange: those with any weight. They add up to the whole change */
    GPtrArray *files; /* HlFileChange */
    char *remark;     /* translated sentences on which source is missing; or NULL */
} HlLineChanges;

/* The snapshot must have a baseline, and outlive the result. It reads files, so call it on a
 * worker. NULL if memory runs out. */
HL_API HlLineChanges *hl_snapshot_compare_lines(const HlSnapshot *snapshot,
                                                GCancellable *cancellable);
HL_API void hl_line_changes_free(HlLineChanges *changes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlLineChanges, hl_line_changes_free)

G_END_DECLS
