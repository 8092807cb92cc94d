/* Reads the fields that the layout headers name. Outside `bytes` there is only zero and "". */
#pragma once

#include <hotloupe/hotloupe.h>

static inline HlCursor bytes_from(HlCursor bytes, uint64_t offset)
{
    hl_cursor_take(&bytes, offset);
    return bytes;
}

static inline HlCursor bytes_at(HlCursor bytes, uint64_t offset, uint64_t size)
{
    hl_cursor_take(&bytes, offset);
    return hl_cursor_slice(&bytes, size);
}

static inline uint8_t u8_at(HlCursor bytes, uint64_t offset)
{
    hl_cursor_take(&bytes, offset);
    return hl_cursor_u8(&bytes);
}

static inline uint16_t u16_at(HlCursor bytes, uint64_t offset)
{
    hl_cursor_take(&bytes, offset);
    return hl_cursor_u16(&bytes);
}

static inline uint32_t u32_at(HlCursor bytes, uint64_t offset)
{
    hl_cursor_take(&bytes, offset);
    return hl_cursor_u32(&bytes);
}

static inline const char *string_at(HlCursor bytes, uint64_t offset)
{
    hl_cursor_take(&bytes, offset);
    return hl_cursor_string(&bytes);
}

static inline bool has_magic(HlCursor bytes, const char *magic)
{
    return bytes.left >= strlen(magic) && memcmp(bytes.at, magic, strlen(magic)) == 0;
}

/* Steps over what pads an item of `size` bytes to a multiple of four. */
static inline void skip_padding(HlCursor *bytes, uint64_t size)
{
    hl_cursor_take(bytes, MIN(-size % 4, bytes->left));
}

/* Searches rows that begin with an ascending 32-bit key. Returns the last one whose key is at most
 * `key`, or an empty cursor. */
static inline HlCursor find_row(HlCursor rows, size_t row_bytes, uint32_t key)
{
    size_t after = 0;
    for (size_t high = rows.left / row_bytes; after < high;) {
        size_t middle = after + (high - after) / 2;
        if (u32_at(rows, middle * row_bytes) <= key)
            after = middle + 1;
        else
            high = middle;
    }
    return after ? bytes_at(rows, (after - 1) * row_bytes, row_bytes) : hl_cursor(NULL, 0);
}
