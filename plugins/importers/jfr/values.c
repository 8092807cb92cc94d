/* See values.h. */
#include "values.h"

void jfr_skip_string(HlCursor *cursor)
{
    uint8_t kind = hl_cursor_u8(cursor);
    uint64_t number = kind >= JFR_STRING_CONSTANT ? jfr_read_number(cursor) : 0;
    if (kind == JFR_STRING_UTF8 || kind == JFR_STRING_LATIN1)
        hl_cursor_take(cursor, number);
    else if (kind > JFR_STRING_LATIN1)
        hl_cursor_take(cursor, UINT64_MAX);
    else if (kind == JFR_STRING_UTF16)
        jfr_skip_numbers(cursor, number);
}

/* The JVM's UTF-8 has a character past U+FFFF as two halves of three bytes each. */
static char *join_surrogates(GString *text)
{
    enum {
        HALF_BYTES = 3,
        PAIR_BYTES = 2 * HALF_BYTES,
    };
    for (size_t at = 0; at + PAIR_BYTES <= text->len; at++) {
        const uint8_t *pair = (const uint8_t *)text->str + at;
        if (pair[0] != 0xed || pair[1] >> 4 != 0xa || pair[3] != 0xed || pair[4] >> 4 != 0xb)
            continue;
        gunichar high = (pair[1] & 0xfU) << 6 | (pair[2] & 0x3fU);
        gunichar low = (pair[4] & 0xfU) << 6 | (pair[5] & 0x3fU);
        g_string_erase(text, (gssize)at, PAIR_BYTES);
        g_string_insert_unichar(text, (gssize)at, 0x10000 + (high << 10 | low));
    }
    return g_string_free(text, FALSE);
}

char *jfr_read_string(HlCursor *cursor)
{
    HlCursor content = *cursor;
    jfr_skip_string(cursor);
    uint8_t kind = hl_cursor_u8(&content);
    if (cursor->failed || kind < JFR_STRING_UTF8)
        return g_strdup("");
    uint64_t length = jfr_read_number(&content);
    length = MIN(length, JFR_MAX_TEXT_BYTES);
    const char *bytes = (const char *)content.at;
    if (kind == JFR_STRING_UTF8)
        return memchr(bytes, 0xed, length)
                   ? join_surrogates(g_string_new_len(bytes, (gssize)length))
                   : g_strndup(bytes, length);

    GString *text = g_string_sized_new(length);
    for (; length > 0; length--)
        g_string_append_unichar(text, kind == JFR_STRING_LATIN1
                                          ? hl_cursor_u8(&content)
                                          : (uint16_t)jfr_read_number(&content));
    return join_surrogates(text);
}
