/* See bytes.h. */
#include "bytes.h"

enum {
    REPLACEMENT_CHARACTER = 0xfffd,
    SURROGATE_MASK = 0xfc00,
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
};

char *etl_decode_text(HlCursor units)
{
    size_t count = units.left / 2;
    g_autofree gunichar2 *text = g_new0(gunichar2, count + 1);
    for (size_t i = 0; i < count; i++)
        text[i] = hl_cursor_u16(&units);

    /* Windows allows lone surrogates in names, and GLib refuses them. */
    for (size_t i = 0; i < count; i++) {
        int half = text[i] & SURROGATE_MASK;
        if (half == HIGH_SURROGATE && (text[i + 1] & SURROGATE_MASK) == LOW_SURROGATE)
            i++;
        else if (half == HIGH_SURROGATE || half == LOW_SURROGATE)
            text[i] = REPLACEMENT_CHARACTER;
    }
    return g_utf16_to_utf8(text, -1, NULL, NULL, NULL);
}

HlCursor etl_skip_text(HlCursor *cursor)
{
    size_t length = 0;
    while (length + 2 <= cursor->left && etl_u16_at(cursor->at, length) != 0)
        length += 2;
    HlCursor text = hl_cursor_slice(cursor, length);
    hl_cursor_take(cursor, 2);
    return text;
}

char *etl_read_text(HlCursor *cursor)
{
    return etl_decode_text(etl_skip_text(cursor));
}

char *etl_spell_guid(const EtlGuid *guid)
{
    const uint8_t *rest = guid->rest;
    return g_strdup_printf("%08x-%04x-%04x-%02x%02x-%02x%02x%02x%02x%02x%02x", guid->first,
                           guid->second, guid->third, rest[0], rest[1], rest[2], rest[3], rest[4],
                           rest[5], rest[6], rest[7]);
}

char *etl_read_debug_id(HlCursor *cursor)
{
    EtlGuid guid = etl_read_guid(cursor);
    uint32_t age = hl_cursor_u32(cursor);
    if (cursor->failed || memcmp(&guid, &(EtlGuid){0}, sizeof guid) == 0)
        return NULL;
    return g_strdup_printf("%08X%04X%04X%016" G_GINT64_MODIFIER "X%X", guid.first, guid.second,
                           guid.third, GUINT64_SWAP_LE_BE(etl_u64_at(guid.rest, 0)), age);
}
