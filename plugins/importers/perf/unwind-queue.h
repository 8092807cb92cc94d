/* Unwinds samples on all cores, and hands them back in the order in which they came. Only a few
 * batches of them are in memory at a time. */
#pragma once

#include "tasks.h"
#include "unwind.h"

typedef struct PerfUnwindQueue PerfUnwindQueue;

/* Called on the thread that adds the samples, with the builder's lock held. `unwound` is NULL for a
 * sample that has no copy of the stack. */
typedef void (*PerfDeliver)(PerfSample *sample, PerfTask task, const PerfUnwound *unwound,
                            void *data);

/* Until the queue is finished, the builder may be used only with `builder_lock` held. */
PerfUnwindQueue *perf_unwind_queue_new(const PerfRecording *recording, HlBuilder *builder,
                                       GMutex *builder_lock, GTree *replacements,
                                       PerfDeliver deliver, void *data);

/* Takes a copy of a sample and its record. It may deliver earlier ones. */
void perf_unwind_queue_add(PerfUnwindQueue *queue, const PerfRecord *record,
                           const PerfSample *sample, PerfTask task, bool is_jvm);

/* Delivers all. Until the next sample is added, the builder may be used without its lock. */
void perf_unwind_queue_flush(PerfUnwindQueue *queue);

/* Says, after a flush, that mappings have changed. */
void perf_unwind_queue_outdate_mappings(PerfUnwindQueue *queue);

/* Delivers the rest, and frees the queue. */
void perf_unwind_queue_finish(PerfUnwindQueue *queue);
