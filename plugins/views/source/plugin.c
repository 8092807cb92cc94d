/* A function's file with the weight of each line, loop and branch. */
#include "hot-loops.h"
#include "view.h"

#include <glib/gi18n-lib.h>

/* The picture always has the whole file, so the window needs no control for that. */
static bool never(HlSnapshot *snapshot)
{
    return false;
}

static const HlOption *const view_options[] = {
    &(const HlOption){sizeof(HlOption), "whole-file",
                      N_("List the whole file, with the weights of all its functions"),
                      HL_OPTION_SWITCH, .applies = never},
    HL_WITH_OPTION,
    NULL,
};

static const HlAction *const actions[] = {
    HL_HOT_SPOT_ACTIONS,
    &(const HlAction){sizeof(HlAction), "edit", N_("Open in Editor"), NULL, 'o'},
    &(const HlAction){sizeof(HlAction), "locate", N_("Locate This File…")},
    NULL,
};

static const HlViewType view = {
    .size = sizeof view,
    .id = "source",
    .name = N_("Source"),
    .description = N_("The weight of each line, loop and branch of a function’s file"),
    .options = view_options,
    .actions = actions,
    .make_table = source_make_table,
    .create = source_create,
    .destroy = source_destroy,
    .update = source_update,
    .draw = source_draw,
    .event = source_handle_event,
    .hit_test = source_hit_test,
    .get_focus = source_get_focus,
    .activate = source_activate,
    .flags = HL_VIEW_FOLLOWS_SELECTION,
};

static const HlSummarizer summarizer = {sizeof summarizer, "hot-loops", hot_loops_summarize};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "source",
    .name = N_("Source code"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&view, NULL},
    .summarizers = (const HlSummarizer *const[]){&summarizer, NULL},
};

HL_DEFINE_PLUGIN(plugin)
