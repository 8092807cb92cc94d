/* Describes the Firefox Profiler plugin to its host. */
#include "export.h"
#include "import.h"

#include <glib/gi18n-lib.h>

static const HlImporter importer = {
    .size = sizeof importer,
    .id = "firefox",
    .name = N_("Firefox Profiler"),
    .patterns = (const char *const[]){"*.json.gz", "*.json", "*.jslb", "*.jslb.gz", NULL},
    .probe = ff_probe,
    .read = ff_import,
};

static const HlExporter exporter = {
    .size = sizeof exporter,
    .id = "firefox",
    .name = N_("Firefox Profiler"),
    .patterns = (const char *const[]){"*.json.gz", "*.json", NULL},
    .write = ff_export,
    .flags = HL_EXPORTS_NOTES,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "firefox",
    .name = N_("Firefox Profiler files"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .importers = (const HlImporter *const[]){&importer, NULL},
    .exporters = (const HlExporter *const[]){&exporter, NULL},
};

HL_DEFINE_PLUGIN(plugin)
