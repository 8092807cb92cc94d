/* See windows-values.h. */
#include "windows-values.h"

char *win_read_text(HlCursor *cursor)
{
    return hl_utf16_decode(hl_cursor_utf16(cursor));
}

char *win_read_debug_id(HlCursor *cursor)
{
    WinGuid guid = win_read_guid(cursor);
    uint32_t age = hl_cursor_u32(cursor);
    if (cursor->failed || memcmp(&guid, &(WinGuid){0}, sizeof guid) == 0)
        return NULL;
    HlCursor rest = hl_cursor(guid.rest, sizeof guid.rest);
    rest.big_endian = true;
    return g_strdup_printf("%08X%04X%04X%016" G_GINT64_MODIFIER "X%X", guid.first, guid.second,
                           guid.third, hl_cursor_u64(&rest), age);
}
