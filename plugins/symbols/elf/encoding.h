/* The number encodings of DWARF and .eh_frame, and a search that their readers share. */
#pragma once

#include <hotloupe/cursor.h>

static inline uint64_t take_uleb(HlCursor *cursor)
{
    return hl_cursor_leb128(cursor, false);
}

/* In two's complement, so that adding it wraps as intended. */
static inline uint64_t take_sleb(HlCursor *cursor)
{
    return hl_cursor_leb128(cursor, true);
}

static inline uint64_t take_word(HlCursor *cursor, bool is_64_bit)
{
    return is_64_bit ? hl_cursor_u64(cursor) : hl_cursor_u32(cursor);
}

/* A number of 1, 2, 4 or 8 bytes. A signed one is in two's complement. */
static inline uint64_t take_sized(HlCursor *cursor, unsigned size, bool is_signed)
{
    uint64_t value = size == 1   ? hl_cursor_u8(cursor)
                     : size == 2 ? hl_cursor_u16(cursor)
                                 : take_word(cursor, size == 8);
    uint64_t sign = (uint64_t)is_signed << (8 * size - 1);
    return (value ^ sign) - sign;
}

/* The first index of an ascending array whose value is at least `value`. */
static inline uint32_t find_first_from(const uint64_t *values, uint32_t count, uint64_t value)
{
    uint32_t low = 0;
    while (low < count) {
        uint32_t middle = low + (count - low) / 2;
        if (values[middle] < value)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}
