/* Shares a long loop among the processors. */
#pragma once

#include <glib.h>
#include <stdint.h>

#define HL_MAX_PARTS 8

typedef struct {
    guint index;
    uint32_t first;
    uint32_t end;
} HlSlice;

/* 1 for a loop that is too short to gain. */
guint hl_count_parts(uint32_t count);

/* Calls `run` for each of `n_parts` slices of the numbers below `count`, and waits for them all. A
 * slice may be empty. */
void hl_run_in_parts(uint32_t count, guint n_parts, void (*run)(void *data, HlSlice slice),
                     void *data);
