/* Describes the assembly view to its host, and gives it as a table: one row for each instruction.
 */
#include "assembly.h"

#include <glib/gi18n-lib.h>

HlCodeFlags assembly_get_flags(const HlOptions *options)
{
    return g_str_equal(hl_options_get_text(options, "syntax"), "att") ? HL_CODE_ATT_SYNTAX : 0;
}

static char *list_inlined(const HlInstruction *instruction)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (uint32_t i = 1; i < instruction->n_links; i++)
        g_string_append_printf(names, "%s%s", i > 1 ? " > " : "",
                               instruction->links[i].name ? instruction->links[i].name : "?");
    return names->len > 0 ? g_strdup(names->str) : NULL;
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

static char *name_targets(const HlCode *code, uint32_t index)
{
    g_autoptr(GArray) targets = assembly_list_targets(code, index);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < targets->len; i++)
        g_string_append_printf(
            names, "%s%s", i ? "; " : "",
            hl_snapshot_get_function(hl_code_get_snapshot(code),
                                     g_array_index(targets, HlCallee, i).function)
                ->name);
    return names->len > 0 ? g_strdup(names->str) : NULL;
}

static void add_row(HlTable *table, const HlCode *code, uint32_t index)
{
    const HlInstruction *instruction = hl_code_get_instruction(code, index);
    HlSpot spot = hl_code_get_spot(code, index, index + 1);
    g_autofree char *address = g_strdup_printf("0x%" G_GINT64_MODIFIER "x", instruction->address);
    g_autofree char *text = hl_code_dup_instruction_text(code, index);
    g_autofree char *inlined = list_inlined(instruction);
    hl_table_add_row(table, (HlSubject){HL_SUBJECT_NONE, 0});
    hl_table_add_text(table, address);
    hl_table_add_text(table, text);
    hl_table_add_number(table, hl_code_get_instruction_cost(code, index).self);
    hl_table_add_number(table, hl_code_get_instruction_cost(code, index).total);
    hl_table_add_number(table, instruction->block + 1);
    hl_table_add_number(table, spot.line);
    hl_table_add_text(table, inlined);
    g_autofree char *targets = name_targets(code, index);
    hl_table_add_text(table, targets);
}

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    g_autoptr(HlCode) code =
        hl_code_new(snapshot, options, assembly_get_flags(options), cancellable);
    if (!code)
        return NULL;
    HlTable *table = hl_table_new(snapshot);
    hl_table_add_column(table, "address", _("Address"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "text", _("Instruction"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "self", _("Self"), HL_COLUMN_WEIGHT);
    hl_table_add_column(table, "total", _("Total"), HL_COLUMN_WEIGHT);
    hl_table_add_column(table, "block", _("Block"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "line", _("Line"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "inlined", _("Inlined"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "targets", _("Sampled Targets"), HL_COLUMN_TEXT);
    for (uint32_t i = 0; i < hl_code_count_instructions(code); i++)
        add_row(table, code, i);
    hl_table_explain_code(table, code);
    return table;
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
    .options = (const HlOption *const[]){&syntax_option, &tier_option, NULL},
    .actions = (const HlAction *const[]){HL_HOT_SPOT_ACTIONS, NULL},
    .make_table = make_table,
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
