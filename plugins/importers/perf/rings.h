/* Finds where the rings of `perf record --overwrite` start.
 *
 * Each CPU has a ring, which keeps only its newest records. perf writes the rings one after the
 * other, each from its newest record to its oldest, and marks neither their ends nor whether they
 * wrapped. A ring's size is a power of two, so one that wrapped ends just short of that many bytes.
 */
#pragma once

#include "fields.h"

typedef struct {
    int64_t oldest_ns;        /* of all records */
    int64_t complete_from_ns; /* no ring has dropped a later record */
    uint64_t largest_record;

    /* The ring at hand. */
    uint64_t n_bytes;
    int64_t newest_ns;
    int64_t previous_ns;
} PerfRings;

#define PERF_RINGS_INIT ((PerfRings){HL_TIME_MAX, HL_TIME_MIN})

/* Takes each of the kernel's records that `is_backward`, in file order. */
void perf_rings_add(PerfRings *rings, const PerfRecord *record, PerfOrigin origin);

/* Call this after the last. */
void perf_rings_finish(PerfRings *rings);
