/* The values that the events of Windows and of .NET are made of, beyond those that HlCursor reads.
 */
#pragma once

#include <hotloupe/cursor.h>

static inline uint64_t win_read_pointer(HlCursor *cursor, size_t pointer_size)
{
    return pointer_size == 8 ? hl_cursor_u64(cursor) : hl_cursor_u32(cursor);
}

/* Steps over UTF-16 text and its zero, and returns it as UTF-8. Never NULL. */
char *win_read_text(HlCursor *cursor);

typedef struct {
    uint32_t first;
    uint16_t second;
    uint16_t third;
    uint8_t rest[8];
} WinGuid;

static inline WinGuid win_read_guid(HlCursor *cursor)
{
    WinGuid guid = {0};
    guid.first = hl_cursor_u32(cursor);
    guid.second = hl_cursor_u16(cursor);
    guid.third = hl_cursor_u16(cursor);
    const uint8_t *rest = hl_cursor_take(cursor, sizeof guid.rest);
    if (rest)
        memcpy(guid.rest, rest, sizeof guid.rest);
    return guid;
}

/* Reads a PDB's GUID and age, and spells them as symbol servers do. NULL if the GUID is zero. */
char *win_read_debug_id(HlCursor *cursor);
