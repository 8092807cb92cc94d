/* Typed commands, by the system's rules for quotes. */
#include "record.h"
#include "recording-common.h"

#include <glib/gi18n.h>

#ifdef G_OS_WIN32
#include <windows.h>

#include <shellapi.h>

static GStrv split(const char *text)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    g_autofree wchar_t *line = g_utf8_to_utf16(trimmed, -1, NULL, NULL, NULL);
    int count = 0;
    wchar_t **wide_words = *trimmed ? CommandLineToArgvW(line, &count) : NULL;
    if (!wide_words)
        return NULL;
    GStrv words = g_new0(char *, count + 1);
    for (int i = 0; i < count; i++)
        words[i] = g_utf16_to_utf8(wide_words[i], -1, NULL, NULL, NULL);
    LocalFree(wide_words);
    return words;
}

/* No path holds a quote. */
static char *quote(const char *path)
{
    return strpbrk(path, " \t") ? g_strconcat("\"", path, "\"", NULL) : g_strdup(path);
}
#else
static GStrv split(const char *text)
{
    GStrv words = NULL;
    return g_shell_parse_argv(text, NULL, &words, NULL) ? words : NULL;
}

static char *quote(const char *path)
{
    return strpbrk(path, " \t\n'\"\\#") ? g_shell_quote(path) : g_strdup(path);
}
#endif

char *record_replace_program(const char *text, const char *program)
{
    const char *pattern = G_DIR_SEPARATOR == '/' ? "^\\s*('[^']*'|\"(\\\\.|[^\"])*\"|\\\\.|\\S)*"
                                                 : "^\\s*(\"[^\"]*\"|\\S)*";
    g_autoptr(GRegex) first_word = g_regex_new(pattern, 0, 0, NULL);
    g_autofree char *quoted = quote(program);
    return g_regex_replace_literal(first_word, text, -1, 0, quoted, 0, NULL);
}

GStrv record_split_command(const char *text, GError **error)
{
    GStrv words = split(text);
    if (!words)
        record_fail(error, NULL, _("The command is empty, or a quote in it is not closed."));
    return words;
}
