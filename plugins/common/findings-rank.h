/* For findings about time that has no weight in the snapshot's metric, such as waiting. Each ranks
 * as its share of the time. */
#pragma once

#include <hotloupe/snapshot.h>

/* How much of a range the filter keeps. */
static inline int64_t findings_measure(const HlSnapshot *snapshot, HlTimeRange range)
{
    HlTimeRange span = hl_snapshot_get_weighed_samples(snapshot)->span;
    range = (HlTimeRange){MAX(range.start_ns, span.start_ns), MIN(range.end_ns, span.end_ns)};
    g_autoptr(GArray) times =
        range.start_ns < range.end_ns ? hl_snapshot_list_times(snapshot, range) : NULL;
    int64_t length_ns = 0;
    for (guint i = 0; times && i < times->len; i++)
        length_ns += g_array_index(times, HlTimeRange, i).end_ns -
                     g_array_index(times, HlTimeRange, i).start_ns;
    return length_ns;
}

static inline int64_t findings_measure_all(const HlSnapshot *snapshot)
{
    return findings_measure(snapshot, (HlTimeRange){HL_TIME_MIN, HL_TIME_MAX});
}

static inline int64_t findings_rank(const HlSnapshot *snapshot, double share)
{
    return (int64_t)MIN((double)hl_snapshot_get_total(snapshot) * MIN(share, 1), 9e18);
}
