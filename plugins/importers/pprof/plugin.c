/* Describes the pprof plugin to its host. */
#include "pprof.h"

static const char *const patterns[] = {"*.pb.gz", "*.pprof", "*.pprof.gz", "*.prof", "*.pb", NULL};

static const HlImporter importer = {
    .size = sizeof importer,
    .id = "pprof",
    .name = "pprof",
    .patterns = patterns,
    .probe = pprof_probe,
    .read = pprof_read,
};

static const HlImporter gperftools_importer = {
    .size = sizeof gperftools_importer,
    .id = "gperftools",
    .name = "gperftools",
    .patterns = (const char *const[]){"*.prof", "*.heap", NULL},
    .probe = gperftools_probe,
    .read = gperftools_read,
};

static const HlExporter exporter = {
    .size = sizeof exporter,
    .id = "pprof",
    .name = "pprof",
    .patterns = patterns,
    .write = pprof_write,
    .flags = HL_EXPORTS_ALL_METRICS | HL_EXPORTS_LABELS | HL_EXPORTS_NOTES,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "pprof",
    .name = "pprof",
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .importers = (const HlImporter *const[]){&importer, &gperftools_importer, NULL},
    .exporters = (const HlExporter *const[]){&exporter, NULL},
};

HL_DEFINE_PLUGIN(plugin)
