/* The fields of events that are neither numbers nor made of others, as text that is the same in
 * every language. It is valid UTF-8 without a NUL. */
#include "model/layout.h"

#define SECONDS_FROM_1601_TO_1970 INT64_C(11644473600)

enum {
    FILETIME_PER_SECOND = 10000000,
    SID_REVISION = 1,
    SID_AUTHORITY_BYTES = 6,
    WINDOWS_INET = 2,
    WINDOWS_INET6 = 23,
};

static void append_and_free(GString *text, char *more)
{
    g_string_append(text, more);
    g_free(more);
}

static void append_address(GString *text, HlCursor *bytes, size_t size)
{
    const uint8_t *octets = hl_cursor_take(bytes, size);
    if (!octets)
        return;
    g_autoptr(GInetAddress) address = g_inet_address_new_from_bytes(
        octets, size == 4 ? G_SOCKET_FAMILY_IPV4 : G_SOCKET_FAMILY_IPV6);
    append_and_free(text, g_inet_address_to_string(address));
}

/* False if it is of another family, or too short. */
static bool append_socket(GString *text, HlCursor bytes)
{
    uint16_t family = hl_cursor_u16(&bytes);
    bytes.big_endian = true;
    uint16_t port = hl_cursor_u16(&bytes);
    bool is_long = family == WINDOWS_INET6;
    hl_cursor_take(&bytes, is_long ? sizeof(uint32_t) : 0); /* the flow */
    if ((family != WINDOWS_INET && !is_long) || bytes.left < (is_long ? 16 : 4))
        return false;
    append_address(g_string_append(text, is_long ? "[" : ""), &bytes, is_long ? 16 : 4);
    g_string_append_printf(text, is_long ? "]:%u" : ":%u", port);
    return true;
}

void hl_append_units(GString *text, HlSpelling spelling, HlCursor units)
{
    if (units.left == 0 || (spelling == HL_SPELL_SOCKET && append_socket(text, units)))
        return;
    if (spelling == HL_SPELL_WIDE_CHARACTER) {
        append_and_free(text, hl_utf16_decode(units));
    } else if (spelling == HL_SPELL_CHARACTER) {
        const char *start = (const char *)units.at;
        const char *end = memchr(start, 0, units.left);
        append_and_free(text, g_utf8_make_valid(start, end ? end - start : (gssize)units.left));
    } else {
        for (size_t i = 0; i < units.left; i++) {
            g_string_append_c(text, "0123456789abcdef"[units.at[i] >> 4]);
            g_string_append_c(text, "0123456789abcdef"[units.at[i] & 15]);
        }
    }
}

static void append_filetime(GString *text, uint64_t filetime)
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

static void append_systemtime(GString *text, HlCursor *bytes)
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
        parts[i] = hl_cursor_u16(bytes);
    g_string_append_printf(text, "%04u-%02u-%02uT%02u:%02u:%02u.%03u", parts[YEAR], parts[MONTH],
                           parts[DAY], parts[HOUR], parts[MINUTE], parts[SECOND],
                           parts[MILLISECOND]);
}

static void append_sid(GString *text, HlCursor *bytes)
{
    uint8_t revision = hl_cursor_u8(bytes);
    uint8_t n_parts = hl_cursor_u8(bytes);
    uint64_t authority = 0;
    for (int i = 0; i < SID_AUTHORITY_BYTES; i++)
        authority = authority << 8 | hl_cursor_u8(bytes);
    g_string_append_printf(text, "S-%u-%" G_GUINT64_FORMAT, revision, authority);
    for (int i = 0; i < n_parts; i++)
        g_string_append_printf(text, "-%u", hl_cursor_u32(bytes));
}

/* Two pointers and a SID, or else four zeros. The pointers can be zero as well. */
static void append_user_sid(GString *text, HlCursor *bytes, size_t pointer_size)
{
    size_t sid_at = 2 * pointer_size;
    HlCursor start = *bytes;
    bool has_sid =
        bytes->left > sid_at && (hl_cursor_u32(&start) != 0 || bytes->at[sid_at] == SID_REVISION);
    hl_cursor_take(bytes, has_sid ? sid_at : sizeof(uint32_t));
    if (has_sid)
        append_sid(text, bytes);
}

void hl_append_field_text(GString *text, const HlLayoutNode *node, HlCursor *bytes)
{
    switch (node->spelling) {
    case HL_SPELL_STRING:
        append_and_free(text, g_utf8_make_valid(hl_cursor_string(bytes), -1));
        break;
    case HL_SPELL_WIDE_STRING:
        hl_append_units(text, HL_SPELL_WIDE_CHARACTER, hl_cursor_utf16(bytes));
        break;
    case HL_SPELL_COUNTED_WIDE_STRING:
        hl_append_units(text, HL_SPELL_WIDE_CHARACTER,
                        hl_cursor_slice(bytes, hl_cursor_u16(bytes)));
        break;
    case HL_SPELL_GUID:
        g_string_append(text, hl_cursor_guid(bytes).text);
        break;
    case HL_SPELL_FILETIME:
        append_filetime(text, hl_cursor_u64(bytes));
        break;
    case HL_SPELL_SYSTEMTIME:
        append_systemtime(text, bytes);
        break;
    case HL_SPELL_SID:
        append_sid(text, bytes);
        break;
    case HL_SPELL_USER_SID:
        append_user_sid(text, bytes, node->size);
        break;
    case HL_SPELL_ADDRESS:
        append_address(text, bytes, node->size);
        break;
    default:
        hl_append_units(text, node->spelling, hl_cursor_slice(bytes, node->size));
    }
}
