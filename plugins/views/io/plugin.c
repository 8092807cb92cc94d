/* Input and output, by process, kind, operation and path. */
#include "io.h"

#include <glib/gi18n-lib.h>

static const HlViewType view = {
    .size = sizeof view,
    .id = "io",
    .name = N_("I/O"),
    .description = N_("Reads and writes of disks, files and the network"),
    .make_table = io_make_table,
    .flags = HL_VIEW_WANTS_EVENTS, /* for the stacks */
};

static const HlSummarizer summarizer = {sizeof summarizer, "io", io_summarize};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "io",
    .name = N_("Input and output"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&view, NULL},
    .summarizers = (const HlSummarizer *const[]){&summarizer, NULL},
};

HL_DEFINE_PLUGIN(plugin)
