/* Describes the flame graph to its host, and gives it as a table: one row for each box. */
#include "flame.h"

#include <glib/gi18n-lib.h>

enum {
    DEPTH,
    FUNCTION,
    MODULE,
    SELF,
    TOTAL
};

typedef struct {
    HlNodeId node;
    uint32_t depth;
} Row;

typedef struct {
    HlSnapshot *snapshot; /* the table keeps it alive */
    GArray *rows;
} Rows;

static void get_cell(void *data, uint32_t index, uint32_t column, HlCell *cell)
{
    const Rows *rows = data;
    Row row = g_array_index(rows->rows, Row, index);
    HlFunctionId function = hl_snapshot_get_tree(rows->snapshot)->function[row.node];
    if (column == DEPTH)
        cell->number = row.depth;
    else if (column == FUNCTION)
        cell->number = function;
    else if (column == MODULE)
        cell->text = hl_snapshot_get_module_name(rows->snapshot, function);
    else if (column == SELF)
        cell->number = hl_snapshot_get_node_self(rows->snapshot, row.node);
    else
        cell->number = hl_snapshot_get_node_total(rows->snapshot, row.node);
}

static void rows_free(void *data)
{
    g_array_unref(((Rows *)data)->rows);
    g_free(data);
}

/* Each call, then its callees from the heaviest. */
static GArray *list_rows(const HlSnapshot *snapshot)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));
    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(Row));
    g_autoptr(GArray) children = g_array_new(FALSE, FALSE, sizeof(HlNodeId));
    for (Row row = {HL_ROOT, 0};;) {
        hl_snapshot_append_children(snapshot, row.node, 1, g_array_set_size(children, 0));
        for (guint i = children->len; i-- > 0;) {
            Row child = {g_array_index(children, HlNodeId, i),
                         row.node == HL_ROOT ? 0 : row.depth + 1};
            g_array_append_val(waiting, child);
        }
        if (waiting->len == 0)
            return rows;
        row = g_array_index(waiting, Row, waiting->len - 1);
        g_array_set_size(waiting, waiting->len - 1);
        g_array_append_val(rows, row);
    }
}

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    static const HlRowSource source = {sizeof source, get_cell, NULL, rows_free};
    Rows rows = {snapshot, list_rows(snapshot)};
    HlTable *table =
        hl_table_new_lazy(snapshot, rows.rows->len, &source, g_memdup2(&rows, sizeof rows));
    hl_table_add_column(table, "depth", _("Depth"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "function", _("Function"), HL_COLUMN_FUNCTION);
    hl_table_add_column(table, "module", _("Module"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "self", _("Self"), HL_COLUMN_WEIGHT);
    hl_table_add_column(table, "total", _("Total"), HL_COLUMN_WEIGHT);
    return table;
}

static void list_colorings(HlSnapshot *snapshot, HlChoices *choices)
{
    hl_choices_add(choices, "category", _("Color by Category"));
    hl_choices_add(choices, "module", _("Color by Module"));
}

static const HlOption colors_option = {
    .size = sizeof colors_option,
    .key = "colors",
    .label = N_("Colors"),
    .type = HL_OPTION_CHOICE,
    .initial = "category",
    .list_choices = list_colorings,
};

static const HlViewType view = {
    .size = sizeof view,
    .id = "flame-graph",
    .name = N_("Flame Graph"),
    .description = N_("Every call path, as wide as its weight"),
    .options = (const HlOption *const[]){&colors_option, NULL},
    .actions = (const HlAction *const[]){HL_ZOOM_ACTIONS, NULL},
    .make_table = make_table,
    .create = flame_create,
    .destroy = flame_destroy,
    .update = flame_update,
    .draw = flame_draw,
    .event = flame_handle_event,
    .hit_test = flame_hit_test,
    .get_focus = flame_get_focus,
    .activate = flame_activate,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "flame-graph",
    .name = N_("Flame graph"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&view, NULL},
};

HL_DEFINE_PLUGIN(plugin)
