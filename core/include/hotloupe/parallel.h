/* Shares a long loop among the processors. Any thread. */
#pragma once

#include <hotloupe/types.h>

G_BEGIN_DECLS

#define HL_MAX_SLICES 8

/* One thread's share of a loop: the numbers from `first` up to `end`. */
typedef struct {
    guint index;
    uint32_t first;
    uint32_t end;
} HlSlice;

/* How many threads suit a loop of `count` turns that each take a few nanoseconds. It is 1 for a
 * loop that is too short to gain, and at most HL_MAX_SLICES. */
HL_API guint hl_count_slices(uint32_t count);

/* Calls `run` for each of `n_slices` slices of the numbers below `count`, each on a thread of its
 * own, and waits for them all. `n_slices` is from 1 to HL_MAX_SLICES. A slice may be empty. */
HL_API void hl_run_in_slices(uint32_t count, guint n_slices, void (*run)(void *data, HlSlice slice),
                             void *data);

/* Calls `run` for each number below `count`, on all processors, and waits. For turns that are long
 * or uneven: each thread takes the next number when it is free. */
HL_API void hl_run_each(uint32_t count, void (*run)(void *data, uint32_t index), void *data);

G_END_DECLS
