/* Keeps text from a trace from meaning anything in the format that it is printed in. */
#include <hotloupe-host/escape.h>
#include <hotloupe/json.h>
#include <string.h>

/* Control characters, and those that break or reorder a line. */
static bool is_unsafe(gunichar c)
{
    return c < ' ' || (c >= 0x7f && c <= 0x9f) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069);
}

/* Writes unsafe characters as visible escapes. Each character of `marked` gets a backslash. */
static void append_visible(GString *out, const char *text, const char *marked, bool is_json)
{
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (is_unsafe(c)) {
            g_string_append_printf(out, c < 0x100 && !is_json ? "\\x%02x" : "\\u%04x", c);
            continue;
        }
        if (*marked && strchr(marked, *at))
            g_string_append_c(out, '\\');
        g_string_append_len(out, at, g_utf8_next_char(at) - at);
    }
}

void hl_json_append_string(GString *out, const char *text)
{
    g_string_append_c(out, '"');
    append_visible(out, text, "\"\\", true);
    g_string_append_c(out, '"');
}

static void append_csv(GString *out, const char *text)
{
    g_autoptr(GString) cell = g_string_new(NULL);
    /* A spreadsheet would run a cell that starts like a formula. */
    if (strspn(text + strspn(text, " "), "=+-@") > 0)
        g_string_append_c(cell, '\'');
    append_visible(cell, text, "", false);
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
    append_visible(visible, text, "", false);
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
        append_visible(out, text, "", false);
        break;
    case HL_FORMAT_JSON:
        hl_json_append_string(out, text);
        break;
    case HL_FORMAT_CSV:
        append_csv(out, text);
        break;
    case HL_FORMAT_MARKDOWN:
        append_visible(out, text, "\\`*_[]<>|~&$@#!", false);
        break;
    case HL_FORMAT_HTML:
        append_html(out, text);
        break;
    }
}
