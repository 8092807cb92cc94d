/* The importer of the text that `perf script` prints. */
#include "reader.h"
#include "sniff.h"

#include <glib/gi18n-lib.h>

static HlProbeScore probe(const uint8_t *head, size_t length)
{
    ScriptSniff sniff = {0};
    g_autofree char *copy = g_strdup((const char *)head);
    for (char *line = copy, *next; *line; line = next) {
        size_t line_length = strcspn(line, "\r\n");
        next = line + line_length;
        if (!*next && length == HL_PROBE_BYTES) /* a part of a line */
            break;
        next += g_str_has_prefix(next, "\r\n") ? 2 : *next != '\0';
        line[line_length] = '\0';
        if (!script_sniff_line(&sniff, line, line_length))
            break;
    }
    return script_sniff_score(&sniff);
}

/* Looks past a preamble of any length, which the probe cannot. */
static bool sniff_source(HlSource *source, ScriptSniff *sniff, GError **error)
{
    g_autoptr(HlLineReader) lines = hl_line_reader_new(source);
    GError *failure = NULL;
    size_t length = 0;
    char *line = hl_line_reader_next(lines, &length, &failure);
    if (line && hl_line_reader_is_unterminated(lines) && strchr(line, '\r'))
        g_set_error_literal(
            &failure, HL_ERROR, HL_ERROR_UNSUPPORTED,
            _("Its lines end in a carriage return alone; save it with LF or CRLF."));
    while (line && !failure && script_sniff_line(sniff, line, length))
        line = hl_line_reader_next(lines, &length, &failure);
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

static bool read_text(HlSource *source, HlBuilder *builder, GError **error)
{
    ScriptSniff sniff = {0};
    return sniff_source(source, &sniff, error) &&
           script_read(source, script_sniff_layout(&sniff), builder, error);
}

static const HlImporter importer = {
    .size = sizeof importer,
    .id = "perf-script",
    .name = N_("perf script"),
    .patterns = (const char *const[]){"*.perf", "*.script", "*.txt", NULL},
    .probe = probe,
    .read = read_text,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "perf-script",
    .name = N_("Text from perf script"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .importers = (const HlImporter *const[]){&importer, NULL},
};

HL_DEFINE_PLUGIN(plugin)
