/* See values.h. */
#include "values.h"

static void append_integer(GString *text, HlCursor *payload, size_t size, bool is_signed,
                           uint8_t format)
{
    uint64_t value = win_read_unsigned(payload, size);
    uint64_t sign = UINT64_C(1) << (8 * size - 1);
    if (format == ETL_FORMAT_BOOLEAN)
        g_string_append(text, value ? "true" : "false");
    else if (format == ETL_FORMAT_CHARACTER && size <= sizeof(gunichar2))
        g_string_append_unichar(text, (gunichar)value);
    else if (format == ETL_FORMAT_HEX)
        g_string_append_printf(text, "0x%" G_GINT64_MODIFIER "x", value);
    else if (is_signed)
        g_string_append_printf(text, "%" G_GINT64_FORMAT, (int64_t)((value ^ sign) - sign));
    else
        g_string_append_printf(text, "%" G_GUINT64_FORMAT, value);
}

static void append_and_free(GString *text, char *more)
{
    g_string_append(text, more);
    g_free(more);
}

static void append_sid(GString *text, HlCursor *payload)
{
    uint8_t revision = hl_cursor_u8(payload);
    uint8_t n_parts = hl_cursor_u8(payload);
    uint64_t authority = 0;
    for (int i = 0; i < ETL_SID_AUTHORITY_BYTES; i++)
        authority = authority << 8 | hl_cursor_u8(payload);
    g_string_append_printf(text, "S-%u-%" G_GUINT64_FORMAT, revision, authority);
    for (int i = 0; i < n_parts; i++)
        g_string_append_printf(text, "-%u", hl_cursor_u32(payload));
}

static void append_counted(GString *text, HlCursor *payload, uint8_t type)
{
    HlCursor bytes = hl_cursor_slice(payload, hl_cursor_u16(payload));
    if (type == ETL_FIELD_COUNTED_WIDE_STRING) {
        append_and_free(text, win_decode_text(bytes));
    } else if (type == ETL_FIELD_COUNTED_STRING) {
        g_string_append_len(text, (const char *)bytes.at, (gssize)bytes.left);
    } else {
        while (bytes.left > 0)
            g_string_append_printf(text, "%02x", hl_cursor_u8(&bytes));
    }
}

void etl_append_value(GString *text, HlCursor *payload, uint8_t type, uint8_t format)
{
    static const uint8_t integer_sizes[] = {
        [ETL_FIELD_I8] = 1,  [ETL_FIELD_U8] = 1,  [ETL_FIELD_I16] = 2, [ETL_FIELD_U16] = 2,
        [ETL_FIELD_I32] = 4, [ETL_FIELD_U32] = 4, [ETL_FIELD_I64] = 8, [ETL_FIELD_U64] = 8,
    };
    switch (type) {
    case ETL_FIELD_I8:
    case ETL_FIELD_I16:
    case ETL_FIELD_I32:
    case ETL_FIELD_I64:
        append_integer(text, payload, integer_sizes[type], true, format);
        break;
    case ETL_FIELD_U8:
    case ETL_FIELD_U16:
    case ETL_FIELD_U32:
    case ETL_FIELD_U64:
        append_integer(text, payload, integer_sizes[type], false, format);
        break;
    case ETL_FIELD_WIDE_STRING:
        append_and_free(text, win_read_text(payload));
        break;
    case ETL_FIELD_STRING:
        g_string_append(text, hl_cursor_string(payload));
        break;
    case ETL_FIELD_FLOAT:
    case ETL_FIELD_DOUBLE:
        win_append_real(text, payload, type == ETL_FIELD_DOUBLE);
        break;
    case ETL_FIELD_BOOL32:
        append_integer(text, payload, sizeof(uint32_t), false, ETL_FORMAT_BOOLEAN);
        break;
    case ETL_FIELD_HEX32:
    case ETL_FIELD_HEX64:
        append_integer(text, payload, type == ETL_FIELD_HEX32 ? 4 : 8, false, ETL_FORMAT_HEX);
        break;
    case ETL_FIELD_GUID: {
        WinGuid guid = win_read_guid(payload);
        append_and_free(text, win_spell_guid(&guid));
        break;
    }
    case ETL_FIELD_FILETIME:
        win_append_filetime(text, hl_cursor_u64(payload));
        break;
    case ETL_FIELD_SYSTEMTIME:
        win_append_systemtime(text, payload);
        break;
    case ETL_FIELD_SID:
        append_sid(text, payload);
        break;
    case ETL_FIELD_BINARY:
    case ETL_FIELD_COUNTED_BINARY:
    case ETL_FIELD_COUNTED_STRING:
    case ETL_FIELD_COUNTED_WIDE_STRING:
        append_counted(text, payload, type);
        break;
    default:
        hl_cursor_take(payload, UINT64_MAX);
    }
}
