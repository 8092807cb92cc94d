/* What the runtime did:
 *  - the markers "GC", "GC Pause", "JIT", "Exception" and "Contention";
 *  - the counters "GC Heap" and "Allocation Rate" of each process;
 *  - a metric of allocated bytes, whose samples have the label "type".
 *
 * A marker that is made of two events is left out if either is missing. */
#pragma once

#include "events.h"
#include "pauses.h"

typedef struct {
    const char *allocation_metric; /* its name */

    /* Whether two events at the ends of `time` may not be a pair, because those between them were
     * dropped. It may be NULL. */
    bool (*may_hide_events)(const void *data, HlTimeRange time);
    const void *data;

    /* Whether to merge allocations, so that a process has some 2,000 samples a second at most. */
    bool thins_allocations;

    ClrPauses *pauses; /* to be told of each; or NULL */

    /* Where activities that share the metric keep its id, which starts as HL_NONE; or NULL. */
    HlMetricId *shared_metric;
} ClrActivityOptions;

typedef struct ClrActivity ClrActivity;

ClrActivity *clr_activity_new(HlBuilder *builder, const ClrActivityOptions *options);
void clr_activity_free(ClrActivity *activity);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClrActivity, clr_activity_free)

/* Whether it is worth resolving such an event's stack. */
static inline bool clr_activity_uses_stack(ClrMeaning meaning)
{
    return meaning.kind >= CLR_ALLOCATION_TICK || meaning.kind == CLR_JIT_START;
}

static inline bool clr_activity_uses(ClrMeaning meaning)
{
    return meaning.kind >= CLR_JIT_START ||
           (meaning.kind == CLR_METHOD && meaning.phase == CODE_BEGINS);
}

/* Takes an event that it uses. Threads may come in any order, but on each, the two events of a pair
 * must come in order of time. */
void clr_activity_add(ClrActivity *activity, ClrEvent *event);

/* Adds the collections up to a time by which all their events have come, and all allocations.
 * Call it before the builder publishes, and with HL_TIME_MAX after the last event. */
void clr_activity_flush(ClrActivity *activity, int64_t until_ns);

/* Adds only the collections, so that their pauses are known. */
void clr_activity_flush_collections(ClrActivity *activity, int64_t until_ns);
