/* See locations.h. Names hold brackets and colons of their own, so matching starts at the right. */
#include "locations.h"

bool ff_parse_address(const char *text, uint64_t *address)
{
    guint64 number = 0;
    bool is_address = g_str_has_prefix(text, "0x") &&
                      g_ascii_string_to_unsigned(text + 2, 16, 0, G_MAXUINT64, &number, NULL);
    *address = number;
    return is_address;
}

/* If what ends at `end` is `opener` and some digits, returns where that starts; else `end`. */
static char *drop_number(const char *text, char *end, char opener)
{
    char *digits = end;
    while (digits > text && g_ascii_isdigit(digits[-1]))
        digits--;
    return digits < end && digits > text && digits[-1] == opener ? digits - 1 : end;
}

/* The same for ":line" and ":line:column". */
static char *drop_position(const char *text, char *end)
{
    return drop_number(text, drop_number(text, end, ':'), ':');
}

static bool split_native(char *text, FfLocation *location)
{
    char *opener = g_strrstr(text, " (in ");
    char *closer = opener ? strchr(opener, ')') : NULL;
    if (!closer)
        return false;
    /* A path such as "Program Files (x86)" has brackets too. */
    while (closer[1] && closer[1] != ' ' && strchr(closer + 1, ')'))
        closer = strchr(closer + 1, ')');
    char *rest = closer + 1;
    char *end = rest + strlen(rest);
    if (g_str_has_prefix(rest, " (") && end[-1] == ')') {
        *drop_position(rest, end - 1) = '\0';
        location->file = rest + strlen(" (");
    } else if (*rest && !g_str_has_prefix(rest, " + ")) {
        return false;
    }
    *opener = *closer = '\0';
    location->library = opener + strlen(" (in ");
    return true;
}

static void split_script(char *text, FfLocation *location)
{
    char *end = text + strlen(text);
    if (end > text && end[-1] == ']' && drop_number(text, end - 1, '[') < end - 1)
        end = drop_number(text, end - 1, '[');
    bool has_name = end > text && end[-1] == ')';
    char *url_end = drop_position(text, end - has_name);
    char *opener = has_name ? strstr(text, " (") : NULL;
    if (url_end == end - has_name || (has_name ? !opener : !strstr(text, "://")))
        return;
    char *rest = NULL;
    location->line = (uint32_t)g_ascii_strtoull(url_end + 1, &rest, 10);
    location->column = *rest == ':' ? (uint32_t)g_ascii_strtoull(rest + 1, NULL, 10) : 0;
    *url_end = '\0';
    if (opener)
        *opener = '\0';

    /* A script that another one loaded is "loader -> script". */
    const char *url = opener ? opener + strlen(" (") : text;
    const char *arrow = g_strrstr(url, " -> ");
    location->file = arrow ? arrow + strlen(" -> ") : url;
}

FfLocation ff_split_location(char *text)
{
    FfLocation location = {.name = text};
    if (!split_native(text, &location))
        split_script(text, &location);
    return location;
}
