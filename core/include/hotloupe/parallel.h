/* Shares a long loop, or a stream of work, among the processors. Any thread. */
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

/* For a stream of work in bounded memory. The caller owns a few batches, and goes round them. It
 * holds one at a time, at first the batch 0, while threads work on those that it has sent. */
typedef struct HlRing HlRing;

typedef struct {
    size_t size;
    guint n_batches;
    guint n_threads; /* from 1 to HL_MAX_SLICES. With 1, the batches run in order */
    void (*run)(void *data, guint batch, guint thread);

    /* Comes before `run`, for one batch at a time and in their order. May be NULL. */
    void (*begin)(void *data, guint batch);
    void *data;
} HlRingPlan;

/* One for each processor, up to HL_MAX_SLICES. */
HL_API guint hl_count_threads(void);

HL_API HlRing *hl_ring_new(const HlRingPlan *plan);

/* Sends the batch at hand, waits until the next one is back, and returns the number of that. */
HL_API guint hl_ring_turn(HlRing *ring);

/* Both wait until all that were sent are back. */
HL_API void hl_ring_wait(HlRing *ring);
HL_API void hl_ring_free(HlRing *ring);

G_END_DECLS
