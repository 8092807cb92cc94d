/* Who calls the selected function, and what it calls. Each row opens to go one call further. */
#include <glib/gi18n-lib.h>
#include <hotloupe/hotloupe.h>

enum {
    ROLE,
    FUNCTION,
    MODULE,
    TOTAL,
};

typedef struct {
    HlSnapshot *snapshot; /* the table keeps it alive */
    HlDirection direction;
    GPtrArray *bundles;
} Rows;

static const HlBundle *get_bundle(void *data, uint32_t row)
{
    return ((Rows *)data)->bundles->pdata[row];
}

static uint64_t get_key(void *data, uint32_t row)
{
    return hl_bundle_get_function(get_bundle(data, row));
}

static void get_cell(void *data, uint32_t row, uint32_t column, HlCell *cell)
{
    const Rows *rows = data;
    HlFunctionId function = hl_bundle_get_function(get_bundle(data, row));
    if (column == ROLE)
        cell->text = rows->direction == HL_TO_CALLERS ? "caller" : "callee";
    else if (column == MODULE)
        cell->text = hl_snapshot_get_module_name(rows->snapshot, function);
    else
        cell->number = column == TOTAL ? hl_bundle_get_total(get_bundle(data, row)) : function;
}

static HlSubject get_subject(void *data, uint32_t row)
{
    return (HlSubject){HL_SUBJECT_FUNCTION, hl_bundle_get_function(get_bundle(data, row))};
}

static HlRowFlags get_flags(void *data, uint32_t row)
{
    return hl_bundle_can_split(get_bundle(data, row), ((Rows *)data)->direction)
               ? HL_ROW_HAS_CHILDREN
               : 0;
}

static void rows_free(void *data)
{
    g_ptr_array_unref(((Rows *)data)->bundles);
    g_free(data);
}

static HlTable *make_children(void *data, uint32_t row);

static HlTable *split(HlSnapshot *snapshot, const HlBundle *bundle, HlDirection direction)
{
    static const HlRowSource source = {sizeof source, get_cell, get_subject,  rows_free,
                                       get_flags,     get_key,  make_children};
    Rows rows = {snapshot, direction, hl_bundle_split(bundle, direction, 1)};
    return hl_table_new_lazy(snapshot, rows.bundles->len, &source, g_memdup2(&rows, sizeof rows));
}

static HlTable *make_children(void *data, uint32_t row)
{
    const Rows *rows = data;
    return split(rows->snapshot, get_bundle(data, row), rows->direction);
}

static void add_sections(HlTable *table, HlSnapshot *snapshot, HlFunctionId function)
{
    g_autoptr(HlBundle) calls = hl_bundle_new_function(snapshot, function, false);
    const char *name = hl_snapshot_get_function(snapshot, function)->label;
    g_autofree char *callers = g_strdup_printf(
        hl_bundle_can_split(calls, HL_TO_CALLERS) ? _("Callers of %s") : _("%s has no callers"),
        name);
    g_autofree char *callees = g_strdup_printf(
        hl_bundle_can_split(calls, HL_TO_CALLEES) ? _("Callees of %s") : _("%s has no callees"),
        name);
    hl_table_add_section(table, callers, split(snapshot, calls, HL_TO_CALLERS));
    hl_table_add_section(table, callees, split(snapshot, calls, HL_TO_CALLEES));

    HlUnit unit = hl_snapshot_get_unit(snapshot);
    g_autofree char *status = g_strdup_printf(
        _("Total %s · Self %s"), hl_format_weight(unit, hl_bundle_get_total(calls)).text,
        hl_format_weight(unit, hl_bundle_get_self(calls)).text);
    hl_table_set_status(table, status);
}

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    HlFunctionId function = hl_options_get_function(options);
    HlTable *table = hl_table_new(snapshot);
    hl_table_add_column(table, "role", _("Role"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "function", _("Function"), HL_COLUMN_FUNCTION);
    hl_table_add_column(table, "module", _("Module"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "total", _("Total"), HL_COLUMN_WEIGHT);
    hl_table_hide_column(table, "role");
    hl_table_set_sorted_by(table, "total");
    if (function == HL_NONE)
        hl_table_set_empty_message(table, _("No function is selected"),
                                   _("Select one in any view to see its callers and callees."));
    else if (hl_snapshot_get_function_total(snapshot, function) == 0)
        hl_table_set_empty_message(table, _("The function has no samples here"),
                                   _("The filter or the time range leaves none of them."));
    else
        add_sections(table, snapshot, function);
    return table;
}

static const HlViewType view = {
    .size = sizeof view,
    .id = "callers",
    .name = N_("Callers"),
    .description = N_("The callers and callees of one function"),
    .make_table = make_table,
    .flags = HL_VIEW_FOLLOWS_SELECTION | HL_VIEW_NEEDS_ONLY_SAMPLES,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "callers",
    .name = N_("Callers and callees"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&view, NULL},
};

HL_DEFINE_PLUGIN(plugin)
