/* Decides when the events of waits are to copy only the top of the stack.
 *
 * Each switch and each wake-up copies the stack. Threads that switch very often would overrun
 * perf's buffers with those copies, and the switches themselves would be lost too. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    PERF_BRIEF_BYTES = 2048,
};

/* All zeroes is a new one. */
typedef struct {
    bool is_brief;
    bool was_ever_brief;
    int64_t since_us; /* when the present count began */
    uint64_t n_before;
} PerfPace;

/* Takes the count of all switches so far. Returns whether `is_brief` has changed. */
bool perf_pace_update(PerfPace *self, int64_t now_us, uint64_t n_switches);
