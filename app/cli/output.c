/* Writes to standard output and standard error. */
#include "cli.h"

#include <hotloupe-host/files.h>
#include <stdio.h>

static bool write_text(GOutputStream *stream, void *data, GError **error)
{
    const GString *text = data;
    return g_output_stream_write_all(stream, text->str, text->len, NULL, NULL, error);
}

bool cli_print(const GString *text, GError **error)
{
    return hl_write_file("-", NULL, write_text, (void *)text, error);
}

void cli_tell(const char *message)
{
    g_autoptr(GString) line = g_string_new("hotloupe-cli: ");
    hl_append_escaped(line, HL_FORMAT_TEXT, message);
    fprintf(stderr, "%s\n", line->str);
}
