/* A bounds-checked reader over bytes in memory, for every parser of untrusted data.
 *
 * A read past the end returns zero or NULL and sets `failed`, which stays set. So a parser reads
 * a whole record without checks and tests `failed` once, before it uses what it read. */
#pragma once

#include <hotloupe/types.h>
#include <string.h>

G_BEGIN_DECLS

typedef struct {
    const uint8_t *at;
    size_t left;
    bool big_endian;
    bool failed;
} HlCursor;

/* A little-endian cursor. Set `big_endian` afterwards for the other byte order. */
static inline HlCursor hl_cursor(const void *data, size_t size)
{
    HlCursor cursor = {(const uint8_t *)data, size, false, false};
    return cursor;
}

/* Steps over `size` bytes and returns where they start, or NULL. They may be unaligned. */
static inline const uint8_t *hl_cursor_take(HlCursor *cursor, uint64_t size)
{
    const uint8_t *start = cursor->at;
    if (G_UNLIKELY(size > cursor->left || start == NULL)) {
        cursor->failed |= size > 0;
        cursor->left = 0;
        return NULL;
    }
    cursor->at += size;
    cursor->left -= (size_t)size;
    return start;
}

/* As hl_cursor_take(), for an array whose count comes from the file and may overflow. */
static inline const uint8_t *hl_cursor_take_array(HlCursor *cursor, uint64_t count, size_t each)
{
    return hl_cursor_take(cursor,
                          each > 0 && count > UINT64_MAX / each ? UINT64_MAX : count * each);
}

/* Steps over `size` bytes and returns a cursor over just those. */
static inline HlCursor hl_cursor_slice(HlCursor *cursor, uint64_t size)
{
    const uint8_t *start = hl_cursor_take(cursor, size);
    HlCursor slice = {start, start ? (size_t)size : 0, cursor->big_endian, cursor->failed};
    return slice;
}

static inline uint8_t hl_cursor_u8(HlCursor *cursor)
{
    const uint8_t *bytes = hl_cursor_take(cursor, 1);
    return bytes ? *bytes : 0;
}

static inline uint16_t hl_cursor_u16(HlCursor *cursor)
{
    uint16_t value = 0;
    const uint8_t *bytes = hl_cursor_take(cursor, sizeof value);
    if (bytes)
        memcpy(&value, bytes, sizeof value);
    return cursor->big_endian ? GUINT16_FROM_BE(value) : GUINT16_FROM_LE(value);
}

static inline uint32_t hl_cursor_u32(HlCursor *cursor)
{
    uint32_t value = 0;
    const uint8_t *bytes = hl_cursor_take(cursor, sizeof value);
    if (bytes)
        memcpy(&value, bytes, sizeof value);
    return cursor->big_endian ? GUINT32_FROM_BE(value) : GUINT32_FROM_LE(value);
}

static inline uint64_t hl_cursor_u64(HlCursor *cursor)
{
    uint64_t value = 0;
    const uint8_t *bytes = hl_cursor_take(cursor, sizeof value);
    if (bytes)
        memcpy(&value, bytes, sizeof value);
    return cursor->big_endian ? GUINT64_FROM_BE(value) : GUINT64_FROM_LE(value);
}

/* Steps over a string and its NUL. Without a NUL the cursor fails and the result is "". */
static inline const char *hl_cursor_string(HlCursor *cursor)
{
    const uint8_t *end = cursor->left ? (const uint8_t *)memchr(cursor->at, 0, cursor->left) : NULL;
    const uint8_t *text =
        hl_cursor_take(cursor, end ? (uint64_t)(end - cursor->at) + 1 : UINT64_MAX);
    return text ? (const char *)text : "";
}

G_END_DECLS
