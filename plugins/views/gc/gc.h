/* What the garbage collectors of a trace did, as far as the filter keeps it. Importers tell of that
 * with the markers and counters that docs/plugins.md describes. */
#pragma once

#include <hotloupe/hotloupe.h>

/* Of one collection or several. Sizes are in bytes, and NAN where the trace does not give them. */
typedef struct {
    HlTimeRange time; /* from the first to the last */
    int64_t n_collections;
    int64_t paused_ns;
    int64_t longest_pause_ns;
    double heap_before; /* the largest */
    double heap_after;  /* the largest */
    double promoted;
} GcTotals;

typedef struct {
    HlMarkerId marker;
    const char *generation; /* these three are "" if unknown */
    const char *reason;
    const char *type;
    int64_t number; /* or -1 */
    GcTotals totals;
} GcCollection;

typedef struct {
    HlProcessId id;
    int64_t observed_ns;    /* the part of its life that lies in the filter's range of time */
    int64_t collecting_ns;  /* in which any collection was under way */
    bool has_pauses;        /* anywhere in the trace; without that, their length is unknown */
    double allocation_rate; /* bytes a second, or NAN */
    GcTotals totals;        /* with the pauses that belong to no collection */
    GArray *collections;    /* GcCollection, in order of time */
} GcProcess;

/* survey.c: a GcProcess for each process that has collections. */
GPtrArray *gc_survey(const HlSnapshot *snapshot);
void gc_totals_add(GcTotals *sum, const GcTotals *part);

/* table.c */
HlTable *gc_make_table(HlSnapshot *snapshot, const HlOptions *options, GCancellable *cancellable);

/* finding.c */
void gc_summarize(HlSnapshot *snapshot, HlSummary *summary, GCancellable *cancellable);
