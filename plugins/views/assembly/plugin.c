/* Describes the assembly view to its host, and has what its picture and its table share. */
#include "assembly.h"

#include <glib/gi18n-lib.h>

HlCodeFlags assembly_get_flags(const HlOptions *options)
{
    return g_str_equal(hl_options_get_text(options, "syntax"), "att") ? HL_CODE_ATT_SYNTAX : 0;
}

GArray *assembly_list_targets(const HlCode *code, uint32_t index)
{
    const HlInstruction *call = hl_code_get_instruction(code, index);
    HlCost cost = hl_code_get_instruction_cost(code, index);
    return call->kind == HL_INSTRUCTION_CALL && !call->target && !call->target_name &&
                   cost.total > cost.self
               ? hl_code_list_callees(code, index)
               : g_array_new(FALSE, FALSE, sizeof(HlCallee));
}

SideMetrics *assembly_weigh_sides(HlCode *code, const HlOptions *options, GCancellable *cancellable)
{
    SideMetrics *sides = side_metrics_new(hl_code_get_snapshot(code), options, cancellable);
    if (!sides)
        return NULL;
    uint32_t n_instructions = hl_code_count_instructions(code);
    side_metrics_set_items(sides, n_instructions + hl_code_count_blocks(code));
    g_autoptr(GPtrArray) codes = side_metrics_list_codes(sides, code);
    for (uint32_t side = 0; side < sides->count; side++) {
        SideMetric *metric = &sides->metrics[side];
        const HlCode *weighed = codes->pdata[side];
        metric->whole = hl_code_get_cost(weighed).total;
        for (uint32_t i = 0; i < n_instructions; i++)
            metric->costs[i] = hl_code_get_instruction_cost(weighed, i);
        for (uint32_t i = 0; i < hl_code_count_blocks(code); i++)
            metric->costs[n_instructions + i] = hl_code_get_block_cost(weighed, i);
    }
    return sides;
}

static void list_syntaxes(HlSnapshot *snapshot, HlChoices *choices)
{
    hl_choices_add(choices, "intel", "Intel");
    hl_choices_add(choices, "att", "AT&T");
}

static const HlOption syntax_option = {
    .size = sizeof syntax_option,
    .key = "syntax",
    .label = N_("Syntax for x86"),
    .type = HL_OPTION_CHOICE,
    .initial = "intel",
    .list_choices = list_syntaxes,
};

static const HlOption tier_option = HL_TIER_OPTION(N_("Tier"));

static const HlViewType view = {
    .size = sizeof view,
    .id = "assembly",
    .name = N_("Assembly"),
    .description = N_("One function’s instructions, with their weights"),
    .options = (const HlOption *const[]){&syntax_option, &tier_option, HL_WITH_OPTION, NULL},
    .actions = (const HlAction *const[]){HL_HOT_SPOT_ACTIONS, NULL},
    .make_table = assembly_make_table,
    .create = assembly_create,
    .destroy = assembly_destroy,
    .update = assembly_update,
    .draw = assembly_draw,
    .event = assembly_handle_event,
    .hit_test = assembly_hit_test,
    .get_focus = assembly_get_focus,
    .activate = assembly_activate,
    .flags = HL_VIEW_FOLLOWS_SELECTION,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "assembly",
    .name = N_("Assembly"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&view, NULL},
};

HL_DEFINE_PLUGIN(plugin)
