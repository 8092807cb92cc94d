/* The summary: the few things that matter most in a snapshot, in plain words. Any plugin can add
 * findings to it. A finding states what was measured, and never guesses at advice. */
#pragma once

#include <hotloupe/view.h>

G_BEGIN_DECLS

#define HL_MAX_SUMMARY_ITEMS 7

/* One finding. */
typedef struct {
    size_t size;
    const char *kind;    /* for scripts, never translated: "hot-line", "allocation", ... */
    const char *message; /* translated sentences */
    int64_t total;       /* the weight that it is about, by which findings are ranked */

    /* Its evidence, which a click selects. */
    HlFunctionId function; /* or HL_NONE */
    const char *file;      /* or NULL */
    uint32_t line;
    HlThreadId thread; /* or HL_NONE */

    const char *figure;       /* shown in place of `total`, if that only ranks it; or NULL */
    const HlRequest *request; /* what a click asks for, in place of evidence; or NULL */
} HlSummaryItem;

typedef struct HlSummary HlSummary;

/* The item and its text are copied. */
HL_API void hl_summary_add(HlSummary *summary, const HlSummaryItem *item);

typedef struct {
    size_t size;
    const char *id;

    /* On a worker. It must use nothing but its arguments. */
    void (*summarize)(HlSnapshot *snapshot, HlSummary *summary, GCancellable *cancellable);
} HlSummarizer;

/* The heaviest HlSummaryItem of all summarizers, heaviest first. It belongs on a worker. */
HL_API GPtrArray *hl_snapshot_summarize(HlSnapshot *snapshot, GCancellable *cancellable);

G_END_DECLS
