/* Describes both views to the host. */
#include "compare.h"

#include <glib/gi18n-lib.h>

static void list_weights(HlSnapshot *snapshot, HlChoices *choices)
{
    hl_choices_add(choices, "self", _("Self"));
    hl_choices_add(choices, "total", _("Total"));
}

static void list_subjects(HlSnapshot *snapshot, HlChoices *choices)
{
    hl_choices_add(choices, "function", _("By Function"));
    hl_choices_add(choices, "line", _("By Line"));
}

static void list_orders(HlSnapshot *snapshot, HlChoices *choices)
{
    hl_choices_add(choices, "size", _("Largest Change First"));
    hl_choices_add(choices, "increase", _("Largest Increase First"));
}

/* A click on a heading does the same. */
static bool has_no_control(HlSnapshot *snapshot)
{
    return false;
}

static const HlOption *const options[] = {
    &(const HlOption){sizeof(HlOption), "significant-first", N_("Significant First"),
                      HL_OPTION_SWITCH},
    &(const HlOption){sizeof(HlOption), "by", N_("What to compare"), HL_OPTION_CHOICE, "function",
                      list_subjects},
    &(const HlOption){sizeof(HlOption), "weight", N_("The weight of a function to compare"),
                      HL_OPTION_CHOICE, "self", list_weights},
    &(const HlOption){sizeof(HlOption), "order", N_("The order of the rows"), HL_OPTION_CHOICE,
                      "size", list_orders, .applies = has_no_control},
    NULL,
};

static const HlViewType table = {
    .size = sizeof table,
    .id = "compare",
    .name = N_("Compare"),
    .description = N_("Each function or line before and after, and whether its change is real"),
    .options = options,
    .make_table = compare_make_table,
};

static const HlAction *const actions[] = {
    &(const HlAction){sizeof(HlAction), "previous-change", N_("Previous Significant Change"),
                      "go-up-symbolic", '['},
    &(const HlAction){sizeof(HlAction), "next-change", N_("Next Significant Change"),
                      "go-down-symbolic", ']'},
    NULL,
};

static const HlViewType sources = {
    .size = sizeof sources,
    .id = "compare-source",
    .name = N_("Compare Source"),
    .description = N_("Your source before and after, side by side, with each line’s change"),
    .actions = actions,
    .make_table = compare_make_line_table,
    .create = sources_create,
    .destroy = sources_destroy,
    .update = sources_update,
    .draw = sources_draw,
    .event = sources_handle_event,
    .hit_test = sources_hit_test,
    .get_focus = sources_get_focus,
    .activate = sources_activate,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "compare",
    .name = N_("Comparison of runs"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&table, &sources, NULL},
};

HL_DEFINE_PLUGIN(plugin)
