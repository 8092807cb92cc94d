/* The importer of what Hotloupe's own probe writes, from a file or a running program. */
#include "probe/reader.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/plugin.h>

enum {
    QUIET_US = 100000
};

static HlProbeScore probe(const uint8_t *head, size_t length)
{
    return g_str_has_prefix((const char *)head, PROBE_MAGIC) ? HL_PROBE_CERTAIN : HL_PROBE_NO;
}

/* What came last is shown also if the program then falls silent. */
static void publish(const ProbeReader *reader, HlSource *source, HlBuilder *builder)
{
    do {
        if (hl_builder_wants_to_publish(builder)) {
            probe_reader_explain(reader);
            hl_builder_publish(builder);
        }
    } while (!hl_source_wait(source, probe_reader_get_offset(reader) + 1, QUIET_US));
}

static bool read_stream(HlSource *source, HlBuilder *builder, GError **error)
{
    static const ProbeHost none = {.since_ns = HL_TIME_MIN};
    g_autoptr(ProbeReader) reader = probe_reader_new(builder, &none);
    g_autoptr(GError) cause = NULL;
    while (probe_reader_step(reader, source, HL_TIME_MAX, &cause)) {
        if (hl_source_is_live(source))
            publish(reader, source, builder);
    }
    if (cause) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    probe_reader_finish(reader);
    probe_reader_explain(reader);
    if (!probe_reader_has_ended(reader))
        hl_builder_add_note(
            builder,
            &(HlNote){sizeof(HlNote), "cut-short", _("Later events are missing"),
                      _("The program still runs, or ended suddenly. Its last milliseconds, and the "
                        "scopes that were open then, are not shown.")});
    return true;
}

static const HlImporter importer = {
    .size = sizeof importer,
    .id = "probe",
    .name = N_("Hotloupe probe"),
    .patterns = (const char *const[]){"*" PROBE_ENDING, NULL},
    .probe = probe,
    .read = read_stream,
    .can_be_live = true,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "probe",
    .name = N_("Hotloupe probe"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .importers = (const HlImporter *const[]){&importer, NULL},
};

HL_DEFINE_PLUGIN(plugin)
