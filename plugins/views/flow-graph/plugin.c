/* Describes the flow graph to its host, and gives it as a table: one row for each block. */
#include "flow-graph.h"

#include <glib/gi18n-lib.h>

static void add_row(HlTable *table, const HlCode *code, uint32_t index)
{
    const HlBlock *block = hl_code_get_block(code, index);
    HlSpot spot = hl_code_get_spot(code, block->first, block->end);
    g_autofree char *address = g_strdup_printf("0x%" G_GINT64_MODIFIER "x", spot.start);
    g_autoptr(GString) successors = g_string_new(NULL);
    for (uint32_t i = 0; i < block->n_successors; i++)
        g_string_append_printf(successors, "%s%u", i > 0 ? " " : "", block->successors[i] + 1);
    hl_table_add_row(table, (HlSubject){HL_SUBJECT_NONE, 0});
    hl_table_add_number(table, index + 1);
    hl_table_add_text(table, address);
    if (spot.line)
        hl_table_add_number(table, spot.line);
    else
        hl_table_add_blank(table);
    hl_table_add_number(table, block->end - block->first);
    hl_table_add_number(table,
                        block->loop == HL_NONE ? 0 : hl_code_get_loop(code, block->loop)->depth);
    hl_table_add_text(table, successors->str);
    hl_table_add_number(table, hl_code_get_block_cost(code, index).self);
    hl_table_add_number(table, hl_code_get_block_cost(code, index).total);
}

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    g_autoptr(HlCode) code = hl_code_new(snapshot, options, 0, cancellable);
    if (!code)
        return NULL;
    HlTable *table = hl_table_new(snapshot);
    hl_table_add_column(table, "block", _("Block"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "address", _("Address"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "line", _("Line"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "instructions", _("Instructions"), HL_COLUMN_COUNT);
    hl_table_add_column(table, "loop", _("Loop Depth"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "successors", _("Successors"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "self", _("Self"), HL_COLUMN_WEIGHT);
    hl_table_add_column(table, "total", _("Total"), HL_COLUMN_WEIGHT);
    for (uint32_t i = 0; i < hl_code_count_blocks(code); i++) {
        if (is_block_shown(code, i))
            add_row(table, code, i);
    }
    hl_table_explain_code(table, code);
    return table;
}

static const HlOption tier_option = HL_TIER_OPTION(N_("Tier"));

static const HlViewType view = {
    .size = sizeof view,
    .id = "flow-graph",
    .name = N_("Flow Graph"),
    .description = N_("One function’s blocks and loops, and the jumps between them"),
    .options = (const HlOption *const[]){&tier_option, NULL},
    .actions =
        (const HlAction *const[]){
            HL_ZOOM_ACTIONS,
            /* Without icons, for its pane is narrow. */
            &(const HlAction){sizeof(HlAction), "hotter", N_("Previous Hot Spot"), NULL, '['},
            &(const HlAction){sizeof(HlAction), "cooler", N_("Next Hot Spot"), NULL, ']'},
            &(const HlAction){sizeof(HlAction), "mark-spot", N_("Mark or Unmark This Place"), NULL,
                              'b'},
            NULL},
    .make_table = make_table,
    .create = flow_graph_create,
    .destroy = flow_graph_destroy,
    .update = flow_graph_update,
    .draw = flow_graph_draw,
    .event = flow_graph_handle_event,
    .hit_test = flow_graph_hit_test,
    .get_focus = flow_graph_get_focus,
    .activate = flow_graph_activate,
    .flags = HL_VIEW_FOLLOWS_SELECTION | HL_VIEW_NEEDS_ONLY_SAMPLES,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "flow-graph",
    .name = N_("Flow Graph"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&view, NULL},
};

HL_DEFINE_PLUGIN(plugin)
