/* Describes the folded-stacks plugin to its host. */
#include "folded.h"

#include <glib/gi18n-lib.h>

static const char *const patterns[] = {"*.folded",       "*.collapsed", "*.txt", "*.folded.gz",
                                       "*.collapsed.gz", "*.txt.gz",    NULL};

static const HlImporter importer = {
    .size = sizeof importer,
    .id = "folded",
    .name = N_("Folded stacks"),
    .patterns = patterns,
    .probe = folded_probe,
    .read = folded_read,
};

static const HlExporter exporter = {
    .size = sizeof exporter,
    .id = "folded",
    .name = N_("Folded stacks"),
    .patterns = patterns,
    .write = folded_write,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "folded",
    .name = N_("Folded stacks"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .importers = (const HlImporter *const[]){&importer, NULL},
    .exporters = (const HlExporter *const[]){&exporter, NULL},
};

HL_DEFINE_PLUGIN(plugin)
