/* The importer of microprofile's HTML dumps: a web page with the data between two halves of a
 * viewer. */
#include "dump.h"

#include <glib/gi18n-lib.h>

#define FIRST_STATEMENT "\nvar DumpHost"

enum {
    MAX_MEGABYTES = 1000
};

static HlProbeScore probe(const uint8_t *head, size_t length)
{
    const char *text = (const char *)head;
    if (text[strspn(text, " \t\r\n")] != '<')
        return HL_PROBE_NO;
    return strstr(text, FIRST_STATEMENT) || strstr(text, "MicroProfile") ? HL_PROBE_LIKELY
                                                                         : HL_PROBE_NO;
}

static bool read_dump(HlSource *source, HlBuilder *builder, GError **error)
{
    int64_t size = hl_source_measure(source, error);
    if (size < 0)
        return false;
    g_autofree char *text =
        size <= MAX_MEGABYTES * INT64_C(1000000) ? g_try_malloc((gsize)size + 1) : NULL;
    if (!text) {
        g_set_error(error, HL_ERROR, HL_ERROR_LIMIT,
                    _("It is larger than the limit of %d MB, or than memory allows."),
                    MAX_MEGABYTES);
        return false;
    }
    size = hl_source_read(source, 0, text, (size_t)size, error);
    if (size < 0)
        return false;
    text[size] = '\0';
    const char *data = strstr(text, FIRST_STATEMENT);
    return dump_read(data ? data : "", builder, error);
}

static const HlImporter importer = {
    .size = sizeof importer,
    .id = "microprofile",
    .name = N_("microprofile dump"),
    .patterns = (const char *const[]){"*.html", "*.htm", NULL},
    .probe = probe,
    .read = read_dump,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "microprofile",
    .name = N_("microprofile dump"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .importers = (const HlImporter *const[]){&importer, NULL},
};

HL_DEFINE_PLUGIN(plugin)
