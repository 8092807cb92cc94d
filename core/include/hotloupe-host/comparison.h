/* What a query is compared with. A comparison never changes, and any thread may use it. */
#pragma once

#include <hotloupe-host/symbolizer.h>
#include <hotloupe/compare.h>

#define HL_MAX_RUNS 100

typedef enum {
    HL_BASELINE_FILES,
    HL_BASELINE_RANGE,   /* of the same trace, in place of the filter's steps on time */
    HL_BASELINE_TYPICAL, /* the typical frames, in place of those that HL_STEP_SLOWEST keeps */
} HlBaselineKind;

/* How each run is brought to the terms of the open trace. */
typedef enum {
    HL_SCALE_ABSOLUTE,
    HL_SCALE_SHARE, /* to the same total */
    HL_SCALE_RATE,  /* to the same length of time, or number of frames */
} HlScale;

typedef struct {
    HlBaselineKind kind;
    HlScale scale;
    HlTimeRange range;
    GPtrArray *before; /* HlSymbols of other files, as hl_runs_new() makes it; or NULL */
    GPtrArray *after;  /* the same, for more runs beside the open trace */
} HlComparison;

HL_API GPtrArray *hl_runs_new(void);

/* A copy, in which neither list is NULL. The lists are shared, and must not change any more. */
HL_API HlComparison *hl_comparison_new(const HlComparison *wanted);
HL_API HlComparison *hl_comparison_ref(HlComparison *comparison);
HL_API void hl_comparison_unref(HlComparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlComparison, hl_comparison_unref)

/* "old.data", "3 runs", "1.00 – 2.00 s", "Typical frames" */
HL_API char *hl_comparison_describe_baseline(const HlComparison *comparison);

/* "absolute", "share" or "rate" */
HL_API const char *hl_scale_get_key(HlScale scale);

/* "+1.43 s (+3.7%), slower", or that the totals differ by no more than noise. */
HL_API char *hl_snapshot_describe_change(const HlSnapshot *snapshot);

/* For a baseline of files: the same question from the side of its first. */
HL_API HlSnapshot *hl_snapshot_new_swapped(const HlSnapshot *snapshot, GCancellable *cancellable,
                                           GError **error);
