/* UTF-16 and GUIDs, as Windows and .NET write them. See cursor.h. */
#include <hotloupe/cursor.h>

enum {
    REPLACEMENT_CHARACTER = 0xfffd,
    SURROGATE_MASK = 0xfc00,
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
};

/* Nearly all text is ASCII. NULL for any other. */
static char *copy_ascii(const uint8_t *units, size_t count)
{
    char *text = g_malloc(count + 1);
    unsigned others = 0;
    for (size_t i = 0; i < count; i++) {
        text[i] = (char)units[2 * i];
        others |= (units[2 * i] & 0x80) | units[2 * i + 1];
    }
    text[count] = '\0';
    if (others)
        g_clear_pointer(&text, g_free);
    return text;
}

char *hl_utf16_decode(HlCursor units)
{
    size_t count = units.left / 2;
    char *ascii = copy_ascii(units.at, count);
    if (ascii)
        return ascii;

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

HlGuid hl_cursor_guid(HlCursor *cursor)
{
    static const uint8_t order[] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
    const uint8_t *bytes = hl_cursor_take(cursor, sizeof order);
    HlGuid guid = {""};
    char *at = guid.text;
    for (size_t i = 0; bytes && i < sizeof order; i++) {
        if (i >= 4 && i <= 10 && i % 2 == 0)
            *at++ = '-';
        *at++ = "0123456789abcdef"[bytes[order[i]] >> 4];
        *at++ = "0123456789abcdef"[bytes[order[i]] & 15];
    }
    return guid;
}
