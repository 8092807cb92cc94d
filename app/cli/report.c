/* The command `report`. */
#include "cli.h"

#include <glib/gi18n.h>
#include <hotloupe-host/files.h>
#include <hotloupe-host/saved.h>
#include <hotloupe/format.h>

/* Each kind's name for scripts. With "--no-" before it, it is the flag that strips it. */
static const char *const kinds[] = {"paths", "command-lines", "source", "code", "marker-text"};
G_STATIC_ASSERT(G_N_ELEMENTS(kinds) == REPORT_N_PRIVATE_KINDS);

static bool print_private(const Report *report, GError **error)
{
    g_autoptr(HlTable) table = hl_table_new(NULL);
    hl_table_add_column(table, "kind", _("Kind"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "text", _("What the Report Holds"), HL_COLUMN_TEXT);
    for (ReportPrivateKind kind = 0; kind < REPORT_N_PRIVATE_KINDS; kind++) {
        g_auto(GStrv) texts = report_list_private(report, kind);
        for (char **text = texts; *text; text++) {
            hl_table_add_row(table, (HlSubject){HL_SUBJECT_NONE, 0});
            hl_table_add_text(table, kinds[kind]);
            hl_table_add_text(table, *text);
        }
    }
    g_autoptr(GString) out = g_string_new(NULL);
    hl_table_print(table, HL_FORMAT_TEXT, UINT32_MAX, out);
    return cli_print(out, error);
}

static void tell_private(const Report *report)
{
    for (ReportPrivateKind kind = 0; kind < REPORT_N_PRIVATE_KINDS; kind++) {
        g_auto(GStrv) texts = report_list_private(report, kind);
        g_autofree char *message = g_strdup_printf(
            /* Translators: a kind, such as "Paths", a count, and the end of a flag. */
            _("%s in the report: %s. --list shows which, and --no-%s leaves that out."),
            report_private_kind_get_name(kind), hl_format_count(g_strv_length(texts)).text,
            kinds[kind]);
        if (*texts)
            cli_tell(message);
    }
}

bool cli_run_report(const Cli *cli, GError **error)
{
    ReportOptions options = {.strips = {[REPORT_PATHS] = cli->no_paths,
                                        [REPORT_COMMAND_LINES] = cli->no_command_lines,
                                        [REPORT_SOURCE] = cli->no_source,
                                        [REPORT_MACHINE_CODE] = cli->no_code,
                                        [REPORT_MARKER_TEXT] = cli->no_marker_text}};
    if (cli->output && !report_find_format(cli->output, &options.format, error))
        return false;
    g_autoptr(HlSnapshot) snapshot = cli_open_trace(cli, error);
    if (!snapshot)
        return false;
    cli_print_notes(cli, snapshot);
    const HlSavedWork *work = hl_profile_get_saved_work(hl_snapshot_get_profile(snapshot));
    options.notes = cli->notes ? cli->notes : work ? work->notes : NULL;
    g_autoptr(Report) report = report_new(cli->registry, snapshot, &options, NULL, error);
    if (!report)
        return false;
    if (cli->only_lists)
        return print_private(report, error);
    g_auto(GStrv) inputs = hl_snapshot_list_inputs(snapshot);
    if (!hl_write_file(cli->output, (const char *const *)inputs, report_write, report, error))
        return false;
    tell_private(report);
    return true;
}
