/* The inside of an analysis, shared by its queries and its selection. */
#pragma once

#include "analysis/symbol-loader.h"
#include "base/jobs.h"

#include "query/snapshot.h"
#include <hotloupe/flames.h>

#include <hotloupe-host/analysis.h>

typedef struct {
    GPtrArray *entries; /* never empty */
    guint current;
} History;

/* What the worker made last, for the next query to build on. Only one query runs at a time, and
 * nothing else touches this. */
typedef struct {
    HlQueryCache *cache;
    HlSnapshot *snapshot;
} Latest;

typedef struct {
    HlFunctionId function;
    GArray *path; /* or NULL */
    HlTimeRange range;
    HlMarkerId marker;
    HlEventId event;
    /* Or NULL. It changes in place, so that Back leads to where a function was left. */
    HlSpot *spot;
    HlGroups *groups; /* keeps their ids from passing to other groups; or NULL */

    /* Carried over, and waiting for symbols: the function, then each one of the path. Or NULL. */
    GStrv names;
} Selection;

struct _HlAnalysis {
    GObject parent;
    HlQuery query;
    HlSnapshot *snapshot;
    Latest *latest;
    HlJobs *jobs;
    HlChanges unannounced;

    /* For the queries that are on their way. Cancelling one of them leaves its tree to the next. */
    HlQuery last_asked;
    GCancellable *answer_wanted;
    GCancellable *tree_wanted;

    History histories[2]; /* by HlHistoryKind: of filters, and of selections */
    HlNodeId selected_node;
    HlTimeRange selected_range; /* runs ahead of the history during a drag */
    HlTimeRange visible_time;
    GPtrArray *marked_spots;
    HlCodeScope code_scope;
    HlFlameZoom flame_zoom;
    GStrv zoom_names; /* of its path, while they wait for symbols; or NULL */

    HlSymbolLoader *loader; /* or NULL */

    /* The members below outlast hl_analysis_advance(). */
    guint n_holds;
    bool is_advancing;
    uint32_t n_lasting_functions; /* the first ones, whose ids it has not changed */
};

static inline bool hl_ranges_equal(HlTimeRange a, HlTimeRange b)
{
    return a.start_ns == b.start_ns && a.end_ns == b.end_ns;
}

void hl_analysis_announce(HlAnalysis *self, HlChanges changes);
void hl_analysis_ask(HlAnalysis *self); /* has a worker answer the query as it now stands */

void *hl_analysis_get_current(HlAnalysis *self, HlHistoryKind kind);
void hl_analysis_remember(HlAnalysis *self, HlHistoryKind kind, void *entry); /* takes it over */

/* Ends a comparison of frames if the filter has lost its step. */
void hl_analysis_check_baseline(HlAnalysis *self);

/* Replaces the history of filters by `filters`, which it takes over. */
void hl_analysis_set_filter_history(HlAnalysis *self, GPtrArray *filters, guint current);

/* Takes over all that the user has chosen in an analysis of an earlier read of the same trace, but
 * for the metric and the marks. */
void hl_analysis_carry_over(HlAnalysis *self, HlAnalysis *earlier, bool keeps_own_baseline);

/* Goes over to a later profile of a live recording, and carries all over in place. Views start
 * anew.
 */
void hl_analysis_advance(HlAnalysis *self, HlSnapshot *snapshot);

void hl_analysis_keep_flame_zoom(HlAnalysis *self, const HlFlameZoom *zoom);

void hl_analysis_start_selection(HlAnalysis *self);
void hl_analysis_restore_selection(HlAnalysis *self);   /* after a move in its history */
void hl_analysis_find_selected_node(HlAnalysis *self);  /* after the tree has changed */
void hl_analysis_find_selected_names(HlAnalysis *self); /* the same, for `names` */
