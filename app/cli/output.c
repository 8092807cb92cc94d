/* Writes to standard output and standard error. */
#include "cli.h"

#include <glib/gi18n.h>
#include <hotloupe-host/files.h>
#include <hotloupe/format.h>
#include <stdio.h>

#ifdef G_OS_WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>

enum {
    CONSOLE_BUFFER_BYTES = 32 << 10
};

/* The console belongs to the shell, which must get it back as it was. */
static UINT earlier_code_page;

static void restore_console(void)
{
    fflush(NULL);
    SetConsoleOutputCP(earlier_code_page);
}

static BOOL WINAPI on_interrupt(DWORD event)
{
    SetConsoleOutputCP(earlier_code_page);
    return FALSE;
}
#endif

void cli_set_up_output(void)
{
#ifdef G_OS_WIN32
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    earlier_code_page = GetConsoleOutputCP();
    if (SetConsoleOutputCP(CP_UTF8)) {
        /* A console may not join the bytes of a letter that come in separate writes. */
        setvbuf(stdout, NULL, _IOFBF, CONSOLE_BUFFER_BYTES);
        setvbuf(stderr, NULL, _IOFBF, CONSOLE_BUFFER_BYTES);
        atexit(restore_console);
        SetConsoleCtrlHandler(on_interrupt, TRUE);
    }
#endif
}

static bool write_text(GOutputStream *stream, void *data, GError **error)
{
    const GString *text = data;
    return g_output_stream_write_all(stream, text->str, text->len, NULL, NULL, error);
}

bool cli_print(const GString *text, GError **error)
{
    return hl_write_file("-", NULL, write_text, (void *)text, error);
}

void cli_mention_rest(const Cli *cli, const HlTable *table, GString *out)
{
    if (hl_table_count_rows(table) <= cli->limit)
        return;
    if (cli->is_tool_call) {
        g_autofree char *message = g_strdup_printf(
            hl_table_is_partial(table)
                ? _("These are the first %s of over %s rows. For more, raise “limit”.")
                : _("These are the first %s of %s rows. For more, raise “limit”."),
            hl_format_count(cli->limit).text, hl_format_count(hl_table_count_rows(table)).text);
        if (cli_is_brief(cli) || !cli->remarks)
            g_string_append_printf(out, "\n%s\n", message);
        else
            cli_remark(cli, message);
    }
    if (cli->is_tool_call || !cli_is_brief(cli))
        return;
    g_string_append(out, cli->format == HL_FORMAT_MARKDOWN ? "\n" : "");
    uint32_t more = hl_table_count_rows(table) - cli->limit;
    g_string_append_printf(out,
                           hl_table_is_partial(table)
                               ? _("… and over %s more rows (--limit 0 prints all)\n")
                               : ngettext("… and %s more row (--limit 0 prints all)\n",
                                          "… and %s more rows (--limit 0 prints all)\n", more),
                           hl_format_count(more).text);
}

void cli_remark(const Cli *cli, const char *message)
{
    if (cli->remarks)
        g_ptr_array_add(cli->remarks, g_strdup(message));
    else
        cli_tell(message);
}

void cli_tell(const char *message)
{
    g_autoptr(GString) line = g_string_new("hotloupe-cli: ");
    hl_append_escaped(line, HL_FORMAT_TEXT, message);
    fprintf(stderr, "%s\n", line->str);
    fflush(stderr);
}
