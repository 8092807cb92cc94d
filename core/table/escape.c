/* Keeps text from a trace from meaning anything in the format that it is printed in. */
#include <hotloupe-host/table.h>

#include <string.h>

static void append_json(GString *out, const char *text)
{
    g_string_append_c(out, '"');
    for (const char *at = text; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == '\x7f')
            g_string_append_printf(out, "\\u%04x", (unsigned)*at);
        else if (*at == '"' || *at == '\\')
            g_string_append_printf(out, "\\%c", *at);
        else
            g_string_append_c(out, *at);
    }
    g_string_append_c(out, '"');
}

/* Writes control characters, and those that reorder a line, as visible escapes. Each character of
 * `marked` gets a backslash. */
static void append_visible(GString *out, const char *text, const char *marked)
{
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        bool reorders = (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
        if (reorders || (!g_ascii_isprint(*at) && g_unichar_iscntrl(c))) {
            g_string_append_printf(out, c < 0x100 ? "\\x%02x" : "\\u%04x", c);
            continue;
        }
        if (*marked && strchr(marked, *at))
            g_string_append_c(out, '\\');
        g_string_append_len(out, at, g_utf8_next_char(at) - at);
    }
}

static void append_csv(GString *out, const char *text)
{
    g_autoptr(GString) cell = g_string_new(NULL);
    /* A spreadsheet would run a cell that starts like a formula. */
    if (*text && strchr("=+-@", text[strspn(text, " ")]))
        g_string_append_c(cell, '\'');
    append_visible(cell, text, "");
    if (strpbrk(cell->str, "\",;")) {
        g_string_replace(cell, "\"", "\"\"", 0);
        g_string_append_printf(out, "\"%s\"", cell->str);
    } else {
        g_string_append(out, cell->str);
    }
}

static void append_html(GString *out, const char *text)
{
    g_autoptr(GString) visible = g_string_new(NULL);
    append_visible(visible, text, "");
    g_autofree char *escaped = g_markup_escape_text(visible->str, -1);
    g_string_append(out, escaped);
}

void hl_append_escaped(GString *out, HlTableFormat format, const char *text)
{
    g_autofree char *repaired =
        g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
    text = repaired ? repaired : text;
    switch (format) {
    case HL_FORMAT_TEXT:
        append_visible(out, text, "");
        break;
    case HL_FORMAT_JSON:
        append_json(out, text);
        break;
    case HL_FORMAT_CSV:
        append_csv(out, text);
        break;
    case HL_FORMAT_MARKDOWN:
        append_visible(out, text, "\\`*_[]<>|~&$@#!");
        break;
    case HL_FORMAT_HTML:
        append_html(out, text);
        break;
    }
}
