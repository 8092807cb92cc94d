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
    HlFunctionId function;
    uint32_t depth;
    int64_t self;
    int64_t total;
} Row;

typedef struct {
    HlSnapshot *snapshot; /* the table keeps it alive */
    GArray *rows;
    GArray *differences; /* for each, if there is a baseline */
} Rows;

static void get_cell(void *data, uint32_t index, uint32_t column, HlCell *cell)
{
    const Rows *rows = data;
    Row row = g_array_index(rows->rows, Row, index);

    if (column == DEPTH)
        cell->number = row.depth;
    else if (column == FUNCTION)
        cell->number = row.function;
    else if (column == MODULE)
        cell->text = hl_snapshot_get_module_name(rows->snapshot, row.function);
    else
        cell->number = column == SELF ? row.self : row.total;
}

static bool get_difference(void *data, uint32_t index, HlDifference *difference)
{
    const GArray *differences = ((const Rows *)data)->differences;
    if (index < differences->len)
        *difference = g_array_index(differences, HlDifference, index);
    return index < differences->len;
}

static void rows_free(void *data)
{
    g_array_unref(((Rows *)data)->differences);
    g_array_unref(((Rows *)data)->rows);
    g_free(data);
}

typedef struct {
    uint32_t depth; /* of what lies below it */
    HlNodeId node;
    HlBundle *bundle; /* in an inverted graph; else NULL */
} Waiting;

static void push_below(GArray *waiting, const HlSnapshot *snapshot, Waiting above)
{
    g_autoptr(GPtrArray) callers =
        above.bundle ? hl_bundle_split(above.bundle, HL_TO_CALLERS, 1) : NULL;
    g_autoptr(GArray) callees = g_array_new(FALSE, FALSE, sizeof(HlNodeId));
    if (!callers)
        hl_snapshot_append_children(snapshot, above.node, 1, callees);
    for (guint i = callers ? callers->len : callees->len; i-- > 0;) {
        Waiting below = {above.depth + 1, callers ? HL_NONE : g_array_index(callees, HlNodeId, i),
                         callers ? hl_bundle_ref(callers->pdata[i]) : NULL};
        g_array_append_val(waiting, below);
    }
}

/* As in a top-down graph, an inverted box's self is the part that has nothing below it. */
static Row weigh_inverted(HlSnapshot *snapshot, Waiting box)
{
    Row row = {hl_bundle_get_function(box.bundle), box.depth - 1,
               hl_bundle_get_at_roots(box.bundle), hl_bundle_weigh(box.bundle, snapshot)};
    if (hl_snapshot_get_baseline(snapshot)) { /* the bundle's own weights are the union's */
        g_autoptr(GPtrArray) callers = hl_bundle_split(box.bundle, HL_TO_CALLERS, 1);
        row.self = row.total;
        for (guint i = 0; i < callers->len; i++)
            row.self -= hl_bundle_weigh(callers->pdata[i], snapshot);
    }
    return row;
}

static void add_row(const Rows *rows, Waiting box)
{
    HlSnapshot *snapshot = rows->snapshot;
    Row row = box.bundle ? weigh_inverted(snapshot, box)
                         : (Row){hl_snapshot_get_tree(snapshot)->function[box.node], box.depth - 1,
                                 hl_snapshot_get_node_self(snapshot, box.node),
                                 hl_snapshot_get_node_total(snapshot, box.node)};
    g_array_append_val(rows->rows, row);
    if (!hl_snapshot_get_baseline(snapshot))
        return;
    HlDifference difference = box.bundle ? hl_compare_bundle(snapshot, box.bundle)
                                         : hl_compare_node(snapshot, box.node, false);
    g_array_append_val(rows->differences, difference);
}

/* Each box, then those below it from the heaviest. Returns whether that is all of them. */
static bool add_rows(const Rows *rows, bool is_inverted, uint32_t limit)
{
    HlSnapshot *both = hl_snapshot_get_union(rows->snapshot);
    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(Waiting));
    Waiting at = {0, HL_ROOT, is_inverted ? hl_bundle_new_leaves(both, false) : NULL};
    for (;;) {
        push_below(waiting, both, at);
        g_clear_pointer(&at.bundle, hl_bundle_unref);
        if (waiting->len == 0 || rows->rows->len == limit)
            break;
        at = g_array_index(waiting, Waiting, waiting->len - 1);
        g_array_set_size(waiting, waiting->len - 1);
        add_row(rows, at);
    }
    for (guint i = 0; i < waiting->len; i++)
        g_clear_pointer(&g_array_index(waiting, Waiting, i).bundle, hl_bundle_unref);
    return waiting->len == 0;
}

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    static const HlRowSource source = {sizeof source, get_cell, NULL, rows_free,
                                       .get_difference = get_difference};
    Rows rows = {snapshot, g_array_new(FALSE, FALSE, sizeof(Row)),
                 g_array_new(FALSE, FALSE, sizeof(HlDifference))};
    bool is_whole = add_rows(&rows, hl_options_get_switch(options, "invert"),
                             hl_options_get_row_limit(options));
    HlTable *table =
        hl_table_new_lazy(snapshot, rows.rows->len, &source, g_memdup2(&rows, sizeof rows));
    if (!is_whole)
        hl_table_set_partial(table);
    hl_table_add_column(table, "depth", _("Depth"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "function", _("Function"), HL_COLUMN_FUNCTION);
    hl_table_add_column(table, "module", _("Module"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "self", _("Self"), HL_COLUMN_WEIGHT);
    hl_table_add_column(table, "total", _("Total"), HL_COLUMN_WEIGHT);
    if (hl_snapshot_get_baseline(snapshot))
        hl_table_add_differences(table);
    return table;
}

static void list_colorings(HlSnapshot *snapshot, HlChoices *choices)
{
    hl_choices_add(choices, "category", _("Color by Category"));
    hl_choices_add(choices, "module", _("Color by Module"));
}

static void list_sides(HlSnapshot *snapshot, HlChoices *choices)
{
    hl_choices_add(choices, "after", _("Widths After"));
    hl_choices_add(choices, "before", _("Widths Before"));
}

static bool is_compared(HlSnapshot *snapshot)
{
    return hl_snapshot_get_baseline(snapshot) != NULL;
}

static bool is_plain(HlSnapshot *snapshot)
{
    return !is_compared(snapshot);
}

static const HlOption widths_option = {
    .size = sizeof widths_option,
    .key = "widths",
    .label = N_("The side that gives the widths"),
    .type = HL_OPTION_CHOICE,
    .initial = "after",
    .list_choices = list_sides,
    .applies = is_compared,
};

static const HlOption colors_option = {
    .size = sizeof colors_option,
    .key = "colors",
    .label = N_("Colors"),
    .type = HL_OPTION_CHOICE,
    .initial = "category",
    .list_choices = list_colorings,
    .applies = is_plain,
};

static const HlOption invert_option = {
    .size = sizeof invert_option,
    .key = "invert",
    .label = N_("Invert"),
    .type = HL_OPTION_SWITCH,
};

static const HlViewType view = {
    .size = sizeof view,
    .id = "flame-graph",
    .name = N_("Flame Graph"),
    .description = N_("Every call path, as wide as its weight"),
    .options = (const HlOption *const[]){&colors_option, &widths_option, &invert_option,
                                         HL_ALL_FRAMES_OPTION, NULL},
    .actions = (const HlAction *const[]){HL_ZOOM_ACTIONS, NULL},
    .make_table = make_table,
    .create = flame_create,
    .destroy = flame_destroy,
    .update = flame_update,
    .draw = flame_draw,
    .flags = HL_VIEW_NEEDS_ONLY_SAMPLES,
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
