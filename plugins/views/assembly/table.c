/* The assembly view as a table: one row for each instruction. */
#include "assembly.h"

#include <glib/gi18n-lib.h>

enum {
    ADDRESS,
    TEXT,
    SELF,
    TOTAL,
    BLOCK,
    LINE,
    INLINED,
    TARGETS,
    N_COLUMNS,
};

typedef struct {
    HlCode *code;
    SideMetrics *sides;
    GPtrArray *texts; /* for each cell, or NULL */
} Rows;

static char *list_inlined(const HlInstruction *instruction)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (uint32_t i = 1; i < instruction->n_links; i++)
        g_string_append_printf(names, "%s%s", i > 1 ? " > " : "",
                               instruction->links[i].name ? instruction->links[i].name : "?");
    return names->len > 0 ? g_strdup(names->str) : NULL;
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

static void add_texts(Rows *rows, uint32_t index)
{
    const HlInstruction *instruction = hl_code_get_instruction(rows->code, index);
    char *texts[N_COLUMNS] = {
        [ADDRESS] = g_strdup_printf("0x%" G_GINT64_MODIFIER "x", instruction->address),
        [TEXT] = hl_code_dup_instruction_text(rows->code, index),
        [INLINED] = list_inlined(instruction),
        [TARGETS] = name_targets(rows->code, index),
    };
    for (size_t column = 0; column < N_COLUMNS; column++)
        g_ptr_array_add(rows->texts, texts[column]);
}

static void get_cell(void *data, uint32_t row, uint32_t column, HlCell *cell)
{
    const Rows *rows = data;
    if (column >= N_COLUMNS)
        cell->number = rows->sides->metrics[1 + column - N_COLUMNS].costs[row].self;
    else if (column == SELF)
        cell->number = hl_code_get_instruction_cost(rows->code, row).self;
    else if (column == TOTAL)
        cell->number = hl_code_get_instruction_cost(rows->code, row).total;
    else if (column == BLOCK)
        cell->number = hl_code_get_instruction(rows->code, row)->block + 1;
    else if (column == LINE)
        cell->number = hl_code_get_spot(rows->code, row, row + 1).line;
    else
        cell->text = rows->texts->pdata[(size_t)row * N_COLUMNS + column];
}

static int64_t weigh(void *data, uint32_t row, uint32_t column, const HlSnapshot *snapshot)
{
    return side_metrics_weigh(((Rows *)data)->sides, row, snapshot);
}

static void rows_free(void *data)
{
    Rows *rows = data;
    hl_code_unref(rows->code);
    side_metrics_free(rows->sides);
    g_ptr_array_unref(rows->texts);
    g_free(rows);
}

HlTable *assembly_make_table(HlSnapshot *snapshot, const HlOptions *options,
                             GCancellable *cancellable)
{
    static const HlRowSource source = {sizeof source, get_cell, NULL, rows_free, .weigh = weigh};
    g_autoptr(HlCode) code =
        hl_code_new(snapshot, options, assembly_get_flags(options), cancellable);
    SideMetrics *sides = code ? assembly_weigh_sides(code, options, cancellable) : NULL;
    if (!sides)
        return NULL;
    Rows *rows = g_new(Rows, 1);
    *rows = (Rows){hl_code_ref(code), sides, g_ptr_array_new_with_free_func(g_free)};
    for (uint32_t i = 0; i < hl_code_count_instructions(code); i++)
        add_texts(rows, i);
    HlTable *table = hl_table_new_lazy(snapshot, hl_code_count_instructions(code), &source, rows);
    hl_table_add_column(table, "address", _("Address"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "text", _("Instruction"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "self", _("Self"), HL_COLUMN_WEIGHT);
    hl_table_add_column(table, "total", _("Total"), HL_COLUMN_WEIGHT);
    hl_table_add_column(table, "block", _("Block"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "line", _("Line"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "inlined", _("Inlined"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "targets", _("Sampled Targets"), HL_COLUMN_TEXT);
    side_metrics_add_self_columns(sides, table);
    side_metrics_add_columns(table, options, "total");
    hl_table_explain_code(table, code);
    return table;
}
