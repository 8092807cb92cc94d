/* See rings.h. */
#include "rings.h"

enum {
    SMALLEST_RING_BYTES = 4096,

    /* An interrupt can write its record between another's time stamp and its writing. */
    MAX_DISORDER_NS = 100000,

    /* A step back in time is a leap if it is more than this part of the ring's time so far. */
    LEAP_DIVISOR = 4,
};

static bool is_full(const PerfRings *rings)
{
    uint64_t size = SMALLEST_RING_BYTES;
    while (size < rings->n_bytes)
        size *= 2;
    return rings->n_bytes > 0 && rings->n_bytes + rings->largest_record > size;
}

static void end_ring(PerfRings *rings)
{
    if (is_full(rings))
        rings->complete_from_ns = MAX(rings->complete_from_ns, rings->previous_ns);
    rings->n_bytes = 0;
}

void perf_rings_add(PerfRings *rings, const PerfRecord *record, PerfOrigin origin)
{
    if (!origin.has_time || origin.time_ns == HL_TIME_MIN)
        return;
    uint64_t record_bytes = PERF_RECORD_HEADER_BYTES + record->body.left;
    rings->largest_record = MAX(rings->largest_record, record_bytes);

    /* The next ring starts with a later record, unless its CPU was left before this one starts. */
    int64_t step_back_ns = rings->previous_ns - origin.time_ns;
    bool leaps = step_back_ns > (rings->newest_ns - rings->previous_ns) / LEAP_DIVISOR;
    if (step_back_ns < -MAX_DISORDER_NS || (leaps && is_full(rings)))
        end_ring(rings);
    if (rings->n_bytes == 0)
        rings->newest_ns = origin.time_ns;
    rings->n_bytes += record_bytes;
    rings->previous_ns = origin.time_ns;
    rings->oldest_ns = MIN(rings->oldest_ns, origin.time_ns);
}

void perf_rings_finish(PerfRings *rings)
{
    end_ring(rings);
}
