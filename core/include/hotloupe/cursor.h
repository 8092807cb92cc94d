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

/* Seven bits a byte, the lowest first, as in DWARF. A signed result is in two's complement. Bits
 * past the 64th are dropped. */
static inline uint64_t hl_cursor_leb128(HlCursor *cursor, bool is_signed)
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

/* The same without a sign, as in protocol buffers: more than ten bytes fail the cursor. */
static inline uint64_t hl_cursor_varint(HlCursor *cursor)
{
    size_t before = cursor->left;
    uint64_t value = hl_cursor_leb128(cursor, false);
    if (G_UNLIKELY(before - cursor->left > 10))
        hl_cursor_take(cursor, UINT64_MAX);
    return cursor->failed ? 0 : value;
}

/* Steps over a string and its NUL. Without a NUL the cursor fails and the result is "". */
static inline const char *hl_cursor_string(HlCursor *cursor)
{
    const uint8_t *end = cursor->left ? (const uint8_t *)memchr(cursor->at, 0, cursor->left) : NULL;
    const uint8_t *text =
        hl_cursor_take(cursor, end ? (uint64_t)(end - cursor->at) + 1 : UINT64_MAX);
    return text ? (const char *)text : "";
}

/* Steps over UTF-16 text and its zero, and returns the text. Without a zero the cursor fails. */
static inline HlCursor hl_cursor_utf16(HlCursor *cursor)
{
    size_t length = 0;
    while (length + 2 <= cursor->left && (cursor->at[length] || cursor->at[length + 1]))
        length += 2;
    HlCursor text = hl_cursor_slice(cursor, length);
    hl_cursor_take(cursor, 2);
    return text;
}

/* Little-endian UTF-16 as UTF-8. Half a surrogate pair becomes U+FFFD. */
HL_API char *hl_utf16_decode(HlCursor units);

typedef struct {
    char text[37]; /* in lower case, with dashes and without braces */
} HlGuid;

/* Reads a GUID as Windows stores it. */
HL_API HlGuid hl_cursor_guid(HlCursor *cursor);

G_END_DECLS
