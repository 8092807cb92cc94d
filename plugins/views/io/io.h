/* The view of input and output. survey.c adds the operations up, table.c shows them, and finding.c
 * speaks to the summary. */
#pragma once

#include <hotloupe/hotloupe.h>

/* The operations of one process, kind, operation and path. */
typedef struct {
    HlRowKey key;
    const HlTransfer *first;
    int64_t bytes;
    int64_t total_ns;
    GPtrArray *transfers; /* HlTransfer, in order of time */
} Group;

/* Of what the filter keeps: the longest total first, and then the most bytes. */
GPtrArray *io_list_groups(const HlSnapshot *snapshot);

HlTable *io_make_table(HlSnapshot *snapshot, const HlOptions *options, GCancellable *cancellable);
void io_summarize(HlSnapshot *snapshot, HlSummary *summary, GCancellable *cancellable);
