/* The call tree as a table: from the roots down, or inverted, from the running functions up. */
#include <glib/gi18n-lib.h>
#include <hotloupe/hotloupe.h>

enum {
    FUNCTION,
    MODULE,
    TOTAL,
    SELF,
};

/* The children of one row: nodes, or if inverted, bundles. */
typedef struct {
    HlSnapshot *snapshot; /* the table keeps it alive */
    GArray *nodes;
    GPtrArray *bundles;
    bool is_top;
    GArray *differences; /* NULL without a baseline */
} Rows;

static HlNodeId get_node(const Rows *rows, uint32_t row)
{
    return g_array_index(rows->nodes, HlNodeId, row);
}

static uint64_t get_function(void *data, uint32_t row)
{
    const Rows *rows = data;
    return rows->bundles ? hl_bundle_get_function(rows->bundles->pdata[row])
                         : hl_snapshot_get_tree(rows->snapshot)->function[get_node(rows, row)];
}

static int64_t weigh(void *data, uint32_t row, uint32_t column, const HlSnapshot *snapshot)
{
    const Rows *rows = data;
    if (rows->bundles)
        return hl_bundle_weigh(rows->bundles->pdata[row], snapshot);
    return column == SELF ? hl_snapshot_get_node_self(snapshot, get_node(rows, row))
                          : hl_snapshot_get_node_total(snapshot, get_node(rows, row));
}

static void get_cell(void *data, uint32_t row, uint32_t column, HlCell *cell)
{
    const Rows *rows = data;
    HlFunctionId function = (HlFunctionId)get_function(data, row);
    if (column == MODULE)
        cell->text = hl_snapshot_get_module_name(rows->snapshot, function);
    else
        cell->number = column == FUNCTION ? function : weigh(data, row, column, rows->snapshot);
}

static HlSubject get_subject(void *data, uint32_t row)
{
    const Rows *rows = data;
    return rows->bundles ? (HlSubject){HL_SUBJECT_FUNCTION, (HlFunctionId)get_function(data, row)}
                         : (HlSubject){HL_SUBJECT_NODE, get_node(rows, row)};
}

/* An inverted tree starts closed, since its top rows are what it is read for. */
static HlRowFlags get_flags(void *data, uint32_t row)
{
    const Rows *rows = data;
    if (rows->bundles)
        return hl_bundle_can_split(rows->bundles->pdata[row], HL_TO_CALLERS) ? HL_ROW_HAS_CHILDREN
                                                                             : 0;
    const HlSnapshot *both = hl_snapshot_get_union(rows->snapshot);
    if (weigh(data, row, TOTAL, both) == weigh(data, row, SELF, both))
        return 0;
    return HL_ROW_HAS_CHILDREN | (rows->is_top && row == 0 ? HL_ROW_STARTS_HOT : 0);
}

static bool get_difference(void *data, uint32_t row, HlDifference *difference)
{
    const Rows *rows = data;
    if (rows->differences)
        *difference = g_array_index(rows->differences, HlDifference, row);
    return rows->differences != NULL;
}

typedef struct {
    HlDifference difference;
    HlNodeId node;
    HlBundle *bundle;
} Compared;

static int compare_rows(const void *left, const void *right)
{
    const HlDifference *a = left;
    const HlDifference *b = right;
    return a->after != b->after ? (a->after < b->after) - (a->after > b->after)
                                : (a->before < b->before) - (a->before > b->before);
}

/* Puts the rows in the order of their weights after. */
static void add_differences(Rows *rows, guint count)
{
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(Compared));
    for (guint i = 0; i < count; i++) {
        Compared row = {.bundle = rows->bundles ? rows->bundles->pdata[i] : NULL};
        row.node = rows->bundles ? HL_NONE : get_node(rows, i);
        row.difference = rows->bundles ? hl_compare_bundle(rows->snapshot, row.bundle)
                                       : hl_compare_node(rows->snapshot, row.node, false);
        g_array_append_val(sorted, row);
    }
    g_array_sort(sorted, compare_rows);
    rows->differences = g_array_new(FALSE, FALSE, sizeof(HlDifference));
    for (guint i = 0; i < count; i++) {
        const Compared *row = &g_array_index(sorted, Compared, i);
        g_array_append_val(rows->differences, row->difference);
        if (rows->bundles)
            rows->bundles->pdata[i] = row->bundle;
        else
            g_array_index(rows->nodes, HlNodeId, i) = row->node;
    }
}

static void rows_free(void *data)
{
    Rows *rows = data;
    g_clear_pointer(&rows->nodes, g_array_unref);
    g_clear_pointer(&rows->differences, g_array_unref);
    g_clear_pointer(&rows->bundles, g_ptr_array_unref);
    g_free(rows);
}

static HlTable *make_children(void *data, uint32_t row);

/* `bundle` is NULL unless the tree is inverted. */
static HlTable *list_below(HlSnapshot *snapshot, HlNodeId node, const HlBundle *bundle)
{
    static const HlRowSource source = {sizeof source, get_cell,  get_subject,
                                       rows_free,     get_flags, get_function,
                                       make_children, weigh,     .get_difference = get_difference};
    Rows rows = {snapshot, .is_top = node == HL_ROOT};
    if (bundle) {
        rows.bundles = hl_bundle_split(bundle, HL_TO_CALLERS, 1);
    } else {
        rows.nodes = g_array_new(FALSE, FALSE, sizeof(HlNodeId));
        hl_snapshot_append_children(hl_snapshot_get_union(snapshot), node, 1, rows.nodes);
    }
    guint count = bundle ? rows.bundles->len : rows.nodes->len;
    if (hl_snapshot_get_baseline(snapshot))
        add_differences(&rows, count);
    return hl_table_new_lazy(snapshot, count, &source, g_memdup2(&rows, sizeof rows));
}

static HlTable *make_children(void *data, uint32_t row)
{
    const Rows *rows = data;
    return rows->bundles ? list_below(rows->snapshot, HL_NONE, rows->bundles->pdata[row])
                         : list_below(rows->snapshot, get_node(rows, row), NULL);
}

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    bool is_inverted = hl_options_get_switch(options, "invert");
    const char *with = hl_options_get_text(options, "with");
    g_autoptr(HlBundle) leaves =
        is_inverted ? hl_bundle_new_leaves(hl_snapshot_get_union(snapshot), *with) : NULL;
    HlTable *table = list_below(snapshot, HL_ROOT, leaves);
    hl_table_add_column(table, "function", _("Function"), HL_COLUMN_FUNCTION);
    hl_table_add_column(table, "module", _("Module"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "total", is_inverted ? _("Self") : _("Total"), HL_COLUMN_WEIGHT);
    if (!is_inverted) {
        hl_table_add_column(table, "self", _("Self"), HL_COLUMN_WEIGHT);
        hl_table_set_tree_flags(table, HL_TREE_OF_PATHS);
    }
    hl_table_add_other_metrics(table, with, "total");
    hl_table_set_sorted_by(table, "total");
    if (hl_snapshot_get_baseline(snapshot)) {
        hl_table_add_differences(table);
        hl_table_set_sorted_by(table, "after");
        hl_table_hide_column(table, "total");
        if (!is_inverted)
            hl_table_hide_column(table, "self");
    }
    return table;
}

static const HlOption invert_option = {
    .size = sizeof invert_option,
    .key = "invert",
    .label = N_("Invert"),
    .type = HL_OPTION_SWITCH,
};

static const HlViewType view = {
    .size = sizeof view,
    .id = "call-tree",
    .name = N_("Call Tree"),
    .description = N_("Every call path, from the roots down or inverted"),
    .options =
        (const HlOption *const[]){HL_WITH_OPTION, &invert_option, HL_ALL_FRAMES_OPTION, NULL},
    .make_table = make_table,
    .flags = HL_VIEW_NEEDS_ONLY_SAMPLES,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "call-tree",
    .name = N_("Call tree"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&view, NULL},
};

HL_DEFINE_PLUGIN(plugin)
