/* Describes the views of waiting, and their findings for the summary, to their host. */
#include "waits.h"

#include <glib/gi18n-lib.h>

static const HlViewType waits = {
    .size = sizeof waits,
    .id = "waits",
    .name = N_("Waits"),
    .description = N_("Where threads waited, why, and which thread woke them"),
    .make_table = waits_make_table,
};

static const HlViewType path = {
    .size = sizeof path,
    .id = "critical-path",
    .name = N_("Critical Path"),
    .description = N_("At each moment, the work that a thread was really waiting for"),
    .options = (const HlOption *const[]){&path_thread_option, NULL},
    .make_table = path_make_table,
    .flags = HL_VIEW_FOLLOWS_SELECTION | HL_VIEW_NEEDS_NO_SELECTION,
};

static const HlSummarizer summarizer = {sizeof summarizer, "waits", waits_summarize};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "waits",
    .name = N_("Waits"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&waits, &path, NULL},
    .summarizers = (const HlSummarizer *const[]){&summarizer, NULL},
};

HL_DEFINE_PLUGIN(plugin)
