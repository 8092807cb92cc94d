/* See record_split_command(). */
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
#else
static GStrv split(const char *text)
{
    GStrv words = NULL;
    return g_shell_parse_argv(text, NULL, &words, NULL) ? words : NULL;
}
#endif

GStrv record_split_command(const char *text, GError **error)
{
    GStrv words = split(text);
    if (!words)
        record_fail(error, NULL, _("The command is empty, or a quote in it is not closed."));
    return words;
}
