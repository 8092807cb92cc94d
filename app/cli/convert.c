/* The command `convert`. */
#include "cli.h"
#include "trace-files.h"

#include <glib/gi18n.h>
#include <hotloupe-host/files.h>
#include <hotloupe-host/saved.h>

typedef struct {
    const HlComponent *exporter;
    HlSnapshot *snapshot;
    HlSaveOptions options;
    const HlOptions *own_options; /* of the exporter */
} Conversion;

static bool is_saving(const HlComponent *exporter)
{
    return g_str_equal(exporter->id, HL_SAVED_FORMAT);
}

static bool write_profile(GOutputStream *stream, void *data, GError **error)
{
    const Conversion *self = data;
    return is_saving(self->exporter) ? hl_save(self->snapshot, &self->options, stream, NULL, error)
                                     : hl_component_export(self->exporter, self->snapshot,
                                                           self->own_options, stream, NULL, error);
}

static const HlComponent *find_exporter(const Cli *cli, GError **error)
{
    const GPtrArray *parts = hl_registry_get_components(cli->registry, HL_COMPONENT_EXPORTER);
    const HlComponent *by_name = record_find_exporter(cli->registry, cli->output);
    g_autoptr(GString) ids = g_string_new(NULL);
    for (guint i = 0; i < parts->len; i++) {
        const HlComponent *part = parts->pdata[i];
        if (cli->exporter ? g_str_equal(cli->exporter, part->id) : part == by_name)
            return part;
        g_string_append_printf(ids, "%s%s", i ? ", " : "", part->id);
    }
    if (cli->exporter)
        cli_fail_usage(error, _("There is no format “%s”. --as takes: %s."), cli->exporter,
                       ids->str);
    else
        cli_fail_usage(error,
                       _("The name “%s” does not tell the format. Add --as with one of: %s."),
                       cli->output, ids->str);
    return NULL;
}

static void tell_contents(const HlSaveOptions *options)
{
    cli_tell(hl_save_get_warning());
    if (!options->no_code)
        cli_tell(
            _("It also holds the machine code of sampled functions, unless you add --no-code."));
    for (guint i = 0; options->sources && i < options->sources->len; i++) {
        const HlFoundSource *source = options->sources->pdata[i];
        g_autofree char *name = hl_found_source_dup_name(source);
        g_autofree char *message = g_strdup_printf(_("It holds the source file %s"), name);
        cli_tell(message);
    }
    if (options->sources && options->sources->len == 0)
        cli_tell(_("No source file was found."));
}

/* A copy, so that the file stays where it is if the conversion fails. */
static bool keep_older(const char *path, GError **error)
{
    g_autofree char *stem = g_strconcat(path, ".old", NULL);
    g_autofree char *older = trace_file_find_free(stem, "");
    g_autoptr(GFile) from = g_file_new_for_path(path);
    g_autoptr(GFile) to = g_file_new_for_path(older);
    if (!g_file_copy(from, to, G_FILE_COPY_NONE, NULL, NULL, NULL, error))
        return false;
    g_autofree char *name = g_filename_display_name(older);
    g_autofree char *message = g_strdup_printf(_("The earlier trace is kept as “%s”."), name);
    cli_tell(message);
    return true;
}

bool cli_run_convert(const Cli *cli, GError **error)
{
    const HlComponent *exporter = find_exporter(cli, error);
    if (exporter && !is_saving(exporter) &&
        (cli->with_source || cli->no_source || cli->no_code || cli->notes))
        return cli_fail_usage(
            error, _("--with-source, --no-source, --no-code and --notes are for .hotloupe files."));
    Cli reading = *cli;
    reading.wants_events = exporter && is_saving(exporter);
    g_autoptr(HlSnapshot) snapshot = exporter ? cli_open_trace(&reading, error) : NULL;
    g_autoptr(HlOptions) own_options =
        snapshot ? hl_options_parse(exporter, snapshot, (const char *const *)cli->options, error)
                 : NULL;
    if (!own_options)
        return false;
    cli_print_notes(cli, snapshot);
    const HlSymbols *symbols = hl_snapshot_get_symbols(snapshot);
    const HlSavedWork *work = hl_profile_get_saved_work(hl_snapshot_get_profile(snapshot));
    g_autoptr(GPtrArray) sources = cli->no_source     ? NULL
                                   : cli->with_source ? hl_symbols_find_sources(symbols, NULL)
                                                      : hl_symbols_list_saved_sources(symbols);
    bool has_other_notes = false;
    g_autofree char *merged =
        is_saving(exporter)
            ? hl_save_merge_notes(cli->registry, cli->output, hl_snapshot_get_profile(snapshot), "",
                                  work ? work->notes : "", &has_other_notes)
            : NULL;
    g_autofree char *notes =
        cli->notes ? g_utf8_make_valid(cli->notes, -1) : g_steal_pointer(&merged);
    if (has_other_notes && !keep_older(cli->output, error))
        return false;
    Conversion conversion = {
        exporter, snapshot, {cli->no_code, sources, work ? work->spots : NULL, notes}, own_options};
    g_auto(GStrv) inputs = hl_snapshot_list_inputs(snapshot);
    if (!hl_write_file(cli->output, (const char *const *)inputs, write_profile, &conversion, error))
        return false;
    g_autofree char *losses = hl_snapshot_describe_export_losses(snapshot, exporter->exporter);
    if (losses)
        cli_tell(losses);
    if (is_saving(exporter))
        tell_contents(&conversion.options);
    return true;
}
