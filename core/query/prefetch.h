/* For loops that jump around in tables which are larger than the cache. */
#pragma once

#include <hotloupe/types.h>

/* How many rows ahead a loop asks for the memory that it will jump to. */
#define HL_LOOK_AHEAD 32
#define HL_IDS_IN_LINE 16 /* of the cache */

/* For a loop that goes through a column of slots and jumps to each one's item in a large table.
 * Unless it is inlined at once, GCC finds that it has no effect and drops it. */
G_ALWAYS_INLINE static inline void hl_prefetch_slot(const uint32_t *slots, uint32_t row,
                                                    uint32_t end, const void *table,
                                                    size_t item_size)
{
    const uint32_t far = 16 * HL_LOOK_AHEAD;
    if (end - row > far) {
        __builtin_prefetch(&slots[row + far]);
        __builtin_prefetch((const char *)table + slots[row + 3 * HL_LOOK_AHEAD] * item_size, 0, 2);
    }
}
