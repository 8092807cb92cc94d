/* See windows-values.h. */
#include "windows-values.h"

#define SECONDS_FROM_1601_TO_1970 INT64_C(11644473600)

enum {
    FILETIME_PER_SECOND = 10000000,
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

char *win_decode_text(HlCursor units)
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

HlCursor win_skip_text(HlCursor *cursor)
{
    size_t length = 0;
    while (length + 2 <= cursor->left && (cursor->at[length] || cursor->at[length + 1]))
        length += 2;
    HlCursor text = hl_cursor_slice(cursor, length);
    hl_cursor_take(cursor, 2);
    return text;
}

char *win_read_text(HlCursor *cursor)
{
    return win_decode_text(win_skip_text(cursor));
}

char *win_spell_guid(const WinGuid *guid)
{
    const uint8_t *rest = guid->rest;
    return g_strdup_printf("%08x-%04x-%04x-%02x%02x-%02x%02x%02x%02x%02x%02x", guid->first,
                           guid->second, guid->third, rest[0], rest[1], rest[2], rest[3], rest[4],
                           rest[5], rest[6], rest[7]);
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

uint64_t win_read_unsigned(HlCursor *payload, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)hl_cursor_u8(payload) << 8 * i;
    return value;
}

void win_append_real(GString *text, HlCursor *payload, bool is_double)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (is_double) {
        union {
            uint64_t bits;
            double value;
        } real = {hl_cursor_u64(payload)};
        g_string_append(text, g_ascii_formatd(digits, sizeof digits, "%.15g", real.value));
    } else {
        union {
            uint32_t bits;
            float value;
        } real = {hl_cursor_u32(payload)};
        g_string_append(text, g_ascii_formatd(digits, sizeof digits, "%.7g", real.value));
    }
}

void win_append_filetime(GString *text, uint64_t filetime)
{
    int64_t seconds = (int64_t)(filetime / FILETIME_PER_SECOND) - SECONDS_FROM_1601_TO_1970;
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(seconds);
    if (!time) {
        g_string_append_printf(text, "%" G_GUINT64_FORMAT, filetime);
        return;
    }
    g_autofree char *whole = g_date_time_format(time, "%Y-%m-%dT%H:%M:%S");
    g_string_append_printf(text, "%s.%07uZ", whole, (unsigned)(filetime % FILETIME_PER_SECOND));
}

void win_append_systemtime(GString *text, HlCursor *payload)
{
    enum {
        YEAR,
        MONTH,
        WEEKDAY,
        DAY,
        HOUR,
        MINUTE,
        SECOND,
        MILLISECOND,
        N_PARTS
    };
    unsigned parts[N_PARTS];
    for (int i = 0; i < N_PARTS; i++)
        parts[i] = hl_cursor_u16(payload);
    g_string_append_printf(text, "%04u-%02u-%02uT%02u:%02u:%02u.%03u", parts[YEAR], parts[MONTH],
                           parts[DAY], parts[HOUR], parts[MINUTE], parts[SECOND],
                           parts[MILLISECOND]);
}
