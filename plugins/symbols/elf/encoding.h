/* The number encodings of DWARF and .eh_frame, and a search that their readers share. */
#pragma once

#include <hotloupe/cursor.h>

static inline uint64_t take_leb128(HlCursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift = MIN(shift + 7, 64)) {
        uint8_t byte = hl_cursor_u8(cursor);
        if (shift < 64)
            value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte & 0x80)
            continue;
        if (is_signed && (byte & 0x40) && shift + 7 < 64)
            value |= UINT64_MAX << (shift + 7);
        return value;
    }
}

static inline uint64_t take_uleb(HlCursor *cursor)
{
    return take_leb128(cursor, false);
}

/* In two's complement, so that adding it wraps as intended. */
static inline uint64_t take_sleb(HlCursor *cursor)
{
    return take_leb128(cursor, true);
}

static inline uint64_t take_word(HlCursor *cursor, bool is_64_bit)
{
    return is_64_bit ? hl_cursor_u64(cursor) : hl_cursor_u32(cursor);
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
