/* Finds the time of which a recording has all events.
 *
 * A recorder may write into a ring, which drops its oldest buffers. Each CPU fills buffers of its
 * own, and the kernel's ring is not that of the other providers, so what is left starts at a
 * different time for each:
 *
 *     kernel, idle CPU    ······················································
 *     kernel, busy CPU                                    ######################
 *     providers                   ·    ·     ·       ·      ·    ·      ·    ·
 *                                                         └─ complete from here
 *
 * A merged file does not say whether it came from a ring. */
#pragma once

#include "recording.h"

typedef struct {
    HlTimeRange kernel; /* in which its samples, switches and memory events are complete */
    bool may_have_wrapped;
    int64_t incomplete_ns; /* how long the trace has run by the start of `kernel` */

    GArray *processors;      /* what was seen of each CPU */
    GArray *provider_starts; /* the time of each CPU's first event of a provider, ascending */
    int64_t last_kernel_ticks;
    bool lists_threads;
    bool has_opening_rundown;
} EtlCoverage;

void etl_coverage_init(EtlCoverage *coverage);
void etl_coverage_clear(EtlCoverage *coverage);

/* Takes every record, before its payload is used up. */
void etl_coverage_add(EtlCoverage *coverage, const EtlRecord *record);

/* Also takes each context switch, with the record that holds it. */
void etl_coverage_add_switch(EtlCoverage *coverage, const EtlRecord *record, int64_t ticks,
                             uint32_t old_tid);

/* Call this after the last record is added. */
void etl_coverage_settle(EtlCoverage *coverage, const EtlRecording *recording);

/* Whether a provider's two events at the ends of `time` may belong to different spans, because a
 * ring dropped the events between them. */
bool etl_coverage_may_hide_events(const EtlCoverage *coverage, HlTimeRange time);
