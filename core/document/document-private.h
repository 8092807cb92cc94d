/* The inside of a document. */
#pragma once

#include "document/reading.h"

/* All zeroes unless a live trace is shown. */
typedef struct {
    HlLiveTrace *live;
    guint timer;
    bool is_paused;
    int64_t last_ns;

    /* Of the latest update. */
    uint64_t version; /* 0 before the first */
    int64_t shown_ns; /* -1 if it was thrown away */
    int64_t started_us;
    int64_t due_us; /* of the next; 0 while it is under way */
} HlFollowing;

struct _HlDocument {
    GObject parent;
    HlReadSettings settings;

    /* Of the open trace. */
    char *location;
    HlSymbolizer *symbolizer;
    HlAnalysis *analysis;
    GCancellable *lookups; /* those that outlasted its opening */
    bool is_reloaded;
    bool *was_missing; /* for each module: the importer missed its binary, and so did the readers */

    char *opening;
    HlProgress *progress; /* reference-counted, since a cancelled worker may still write to it */
    GCancellable *opening_trace;
    GCancellable *opening_runs;

    HlFollowing following;

    GMutex lock;          /* guards these two */
    HlSnapshot *latest;   /* that hl_document_answer() gave */
    HlSymbolizer *naming; /* of a run that hl_document_read_run() is busy with */
};

/* Cancels it and lets go of it, unless it is NULL. */
void hl_cancel_and_clear(GCancellable **cancellable);

/* Makes the analysis, which it takes over, that of the open trace. */
void hl_document_take_analysis(HlDocument *self, HlAnalysis *analysis);

/* Lets go of the live trace, if there is one. */
void hl_document_unfollow(HlDocument *self);
