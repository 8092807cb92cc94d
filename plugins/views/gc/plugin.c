/* Describes the view of garbage collections, and its finding for the summary, to their host. */
#include "gc.h"

#include <glib/gi18n-lib.h>

static const HlViewType view = {
    .size = sizeof view,
    .id = "gc",
    .name = N_("Garbage Collection"),
    .description = N_("The collections of each process, with their pauses and heap sizes"),
    .make_table = gc_make_table,
};

static const HlSummarizer summarizer = {sizeof summarizer, "gc", gc_summarize};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "gc",
    .name = N_("Garbage Collection"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&view, NULL},
    .summarizers = (const HlSummarizer *const[]){&summarizer, NULL},
};

HL_DEFINE_PLUGIN(plugin)
