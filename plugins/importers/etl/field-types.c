/* See field-types.h. */
#include "field-types.h"

#include "event-names.h"

/* Only classic providers have these. */
enum {
    FIELD_CLASSIC_COUNTED_WIDE_STRING = 300,
    FIELD_CLASSIC_COUNTED_STRING,
    FIELD_REST_WIDE_STRING = 304,
    FIELD_REST_STRING,
    FIELD_WIDE_CHARACTER,
    FIELD_CHARACTER,
    FIELD_SIZE,
    FIELD_USER_SID = 310,
};

void etl_begin_field(GString *layout, const char *name)
{
    hl_layout_append_name(g_string_append_c(layout, ' '), name);
    g_string_append_c(layout, ':');
}

/* False if it is not shown as a number. */
static bool append_integer(GString *layout, uint32_t type, EtlLook look)
{
    unsigned bits = 8U << (type - ETL_FIELD_I8) / 2;
    const char *special = look == ETL_LOOK_CHARACTER && bits <= 16 ? (bits == 8 ? "char" : "wchar")
                          : look == ETL_LOOK_PORT && bits == 16    ? "port"
                          : look == ETL_LOOK_IPV4 && bits == 32    ? "ipv4"
                                                                   : NULL;
    if (special)
        g_string_append(layout, special);
    else
        g_string_append_printf(layout, "%s%u",
                               look == ETL_LOOK_BOOLEAN         ? "bool"
                               : look == ETL_LOOK_HEX           ? "x"
                               : (type - ETL_FIELD_I8) % 2 == 0 ? "i"
                                                                : "u",
                               bits);
    return !special && look != ETL_LOOK_BOOLEAN;
}

static void append_bytes(GString *layout, EtlLook look, const char *length)
{
    if (look == ETL_LOOK_IPV6 && (!length || g_str_equal(length, "16")))
        g_string_append(layout, "ipv6");
    else if (look == ETL_LOOK_IPV6 && g_str_equal(length, "#"))
        g_string_append(layout, "{_:u16 address:ipv6}");
    else
        g_string_append_printf(layout, "%s[%s]", look == ETL_LOOK_SOCKET ? "sockaddr" : "byte",
                               length ? length : "0");
}

bool etl_append_type(GString *layout, uint32_t type, EtlLook look, const char *length)
{
    static const char *const names[FIELD_USER_SID + 1] = {
        [ETL_FIELD_WIDE_STRING] = "wstr",
        [ETL_FIELD_STRING] = "str",
        [ETL_FIELD_FLOAT] = "f32",
        [ETL_FIELD_DOUBLE] = "f64",
        [ETL_FIELD_BOOL32] = "bool32",
        [ETL_FIELD_GUID] = "guid",
        [ETL_FIELD_POINTER] = "ptr",
        [ETL_FIELD_FILETIME] = "filetime",
        [ETL_FIELD_SYSTEMTIME] = "systemtime",
        [ETL_FIELD_SID] = "sid",
        [ETL_FIELD_HEX32] = "x32",
        [ETL_FIELD_HEX64] = "x64",
        [ETL_FIELD_COUNTED_WIDE_STRING] = "cwstr",
        [ETL_FIELD_COUNTED_STRING] = "char[#]",
        [FIELD_CLASSIC_COUNTED_WIDE_STRING] = "cwstr",
        [FIELD_CLASSIC_COUNTED_STRING] = "char[#]",
        [FIELD_REST_WIDE_STRING] = "wchar[*]",
        [FIELD_REST_STRING] = "char[*]",
        [FIELD_WIDE_CHARACTER] = "wchar",
        [FIELD_CHARACTER] = "char",
        [FIELD_SIZE] = "size",
        [FIELD_USER_SID] = "usersid",
    };
    if (type >= ETL_FIELD_I8 && type <= ETL_FIELD_U64)
        return append_integer(layout, type, look);
    if (type == ETL_FIELD_BINARY || type == ETL_FIELD_COUNTED_BINARY)
        append_bytes(layout, look, type == ETL_FIELD_BINARY ? length : "#");
    else if (length && (type == ETL_FIELD_WIDE_STRING || type == ETL_FIELD_STRING))
        g_string_append_printf(layout, "%s[%s]", type == ETL_FIELD_STRING ? "char" : "wchar",
                               length);
    else
        g_string_append(layout,
                        type < G_N_ELEMENTS(names) && names[type] ? names[type] : "unknown");
    return type == ETL_FIELD_HEX32 || type == ETL_FIELD_HEX64;
}

void etl_append_named_value(GString *layout, bool is_first, bool are_bits, uint64_t value,
                            const char *name)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(name));
    g_string_append_printf(layout, "%s%" G_GUINT64_FORMAT "=",
                           !is_first  ? ","
                           : are_bits ? "<|"
                                      : "<",
                           value);
    hl_layout_append_name(layout, trimmed);
}

char *etl_dup_event_name(const char *task, const char *opcode, uint32_t id)
{
    g_autofree char *first = g_strstrip(g_strdup(task ? task : ""));
    g_autofree char *second = g_strstrip(g_strdup(opcode ? opcode : ""));
    const char *verb = second + (g_str_has_prefix(second, "win:") ? strlen("win:") : 0);
    if (!*first) {
        g_free(first);
        first = event_dup_unknown_name(id);
    }
    return g_strjoin("/", first, *verb && !g_str_equal(verb, "Info") ? verb : NULL, NULL);
}
