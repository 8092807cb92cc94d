/* See msvc-private.h and demangle.h: the parser's input, output and limits. */
#include "symbols/demangle.h"
#include "symbols/msvc-private.h"

/* MSVC replaces a name of 4096 bytes or more by a hash, so real ones stay far below these. */
enum {
    MAX_DEPTH = 128,
    MAX_TEXT_BYTES = 4 << 20,
};

const char *hl_msvc_fail(MsvcParser *parser)
{
    parser->failed = true;
    parser->at = "";
    return "";
}

bool hl_msvc_accept(MsvcParser *parser, const char *code)
{
    size_t length = strlen(code);
    bool is_next = strncmp(parser->at, code, length) == 0;
    parser->at += is_next ? length : 0;
    return is_next;
}

void hl_msvc_expect(MsvcParser *parser, const char *code)
{
    if (!hl_msvc_accept(parser, code))
        hl_msvc_fail(parser);
}

int hl_msvc_accept_range(MsvcParser *parser, char first, char last)
{
    return *parser->at >= first && *parser->at <= last ? *parser->at++ - first : -1;
}

bool hl_msvc_enter(MsvcParser *parser)
{
    if (++parser->depth > MAX_DEPTH)
        hl_msvc_fail(parser);
    return !parser->failed;
}

void hl_msvc_leave(MsvcParser *parser)
{
    parser->depth--;
}

const char *hl_msvc_keep(MsvcParser *parser, char *text)
{
    g_ptr_array_add(parser->texts, text);
    parser->text_bytes += strlen(text) + sizeof text;
    return parser->text_bytes > MAX_TEXT_BYTES ? hl_msvc_fail(parser) : text;
}

const char *hl_msvc_append(MsvcParser *parser, const char *list, const char *item)
{
    if (*list && *item)
        return hl_msvc_join(parser, list, ",", item);
    return *list ? list : item;
}

/* A digit stands for 1 to 10. Any other number is in hex, with the digits A to P, and ends in @. */
const char *hl_msvc_parse_number(MsvcParser *parser)
{
    const char *sign = hl_msvc_accept(parser, "?") ? "-" : "";
    guint64 value = hl_msvc_accept_range(parser, '0', '9') + 1;
    if (value == 0) {
        for (int digit; (digit = hl_msvc_accept_range(parser, 'A', 'P')) >= 0;)
            value = value << 4 | (guint64)digit;
        hl_msvc_expect(parser, "@");
    }
    return hl_msvc_keep(parser, g_strdup_printf("%s%" G_GUINT64_FORMAT, sign, value));
}

char *hl_demangle_msvc(const char *name)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    MsvcParser parser = {.at = name, .texts = texts};
    const char *text = hl_msvc_parse_outermost_symbol(&parser);
    return parser.failed ? NULL : g_strdup(text);
}
