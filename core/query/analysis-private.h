/* The inside of an analysis, shared by its queries and its selection. */
#pragma once

#include "base/jobs.h"
#include "query/query-private.h"
#include "query/symbol-loader.h"

#include <hotloupe-host/analysis.h>

typedef struct {
    GPtrArray *entries; /* never empty */
    guint current;
} History;

/* The last snapshot that a worker made, for the next query to build on. Only one query runs at a
 * time, and nothing else touches this. */
typedef struct {
    HlSnapshot *snapshot;
} Latest;

struct _HlAnalysis {
    GObject parent;
    HlQuery query;
    HlSnapshot *snapshot;
    Latest *latest;
    HlJobs *jobs;
    HlChanges unannounced;

    History histories[2]; /* by HlHistoryKind: of filters, and of selections */
    HlNodeId selected_node;
    HlTimeRange selected_range; /* runs ahead of the history during a drag */
    HlTimeRange visible_time;
    GPtrArray *marked_spots;
    HlCodeScope code_scope;

    HlSymbolLoader *loader; /* or NULL */
};

static inline bool hl_ranges_equal(HlTimeRange a, HlTimeRange b)
{
    return a.start_ns == b.start_ns && a.end_ns == b.end_ns;
}

void hl_analysis_announce(HlAnalysis *self, HlChanges changes);
void hl_analysis_ask(HlAnalysis *self); /* has a worker answer the query as it now stands */

void *hl_analysis_get_current(HlAnalysis *self, HlHistoryKind kind);
void hl_analysis_remember(HlAnalysis *self, HlHistoryKind kind, void *entry); /* takes it over */

void hl_analysis_start_selection(HlAnalysis *self);
void hl_analysis_restore_selection(HlAnalysis *self);  /* after a move in its history */
void hl_analysis_find_selected_node(HlAnalysis *self); /* after the tree has changed */
