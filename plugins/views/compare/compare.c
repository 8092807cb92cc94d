/* Each function before and after, the largest increase first. */
#include <glib/gi18n-lib.h>
#include <hotloupe/hotloupe.h>

enum {
    FUNCTION,
    MODULE,
};

typedef struct {
    HlFunctionId function;
    HlDifference difference;
} Row;

typedef struct {
    HlSnapshot *snapshot; /* the table keeps it alive */
    GArray *rows;
} Rows;

static const Row *get_row(void *data, uint32_t index)
{
    return &g_array_index(((Rows *)data)->rows, Row, index);
}

static void get_cell(void *data, uint32_t index, uint32_t column, HlCell *cell)
{
    if (column == MODULE)
        cell->text =
            hl_snapshot_get_module_name(((Rows *)data)->snapshot, get_row(data, index)->function);
    else
        cell->number = get_row(data, index)->function;
}

static HlSubject get_subject(void *data, uint32_t index)
{
    return (HlSubject){HL_SUBJECT_FUNCTION, get_row(data, index)->function};
}

static bool get_difference(void *data, uint32_t index, HlDifference *difference)
{
    *difference = get_row(data, index)->difference;
    return true;
}

static void rows_free(void *data)
{
    g_array_unref(((Rows *)data)->rows);
    g_free(data);
}

static int64_t get_change(const Row *row)
{
    return row->difference.after - row->difference.before;
}

static int compare_rows(const void *left, const void *right, void *snapshot)
{
    const Row *a = left;
    const Row *b = right;
    if (get_change(a) != get_change(b))
        return get_change(a) > get_change(b) ? -1 : 1;
    int order = strcmp(hl_snapshot_get_function(snapshot, a->function)->unique_name,
                       hl_snapshot_get_function(snapshot, b->function)->unique_name);
    return order ? order
                 : g_strcmp0(hl_snapshot_get_module_name(snapshot, a->function),
                             hl_snapshot_get_module_name(snapshot, b->function));
}

/* Takes the rows over. */
static HlTable *list(HlSnapshot *snapshot, GArray *rows)
{
    static const HlRowSource source = {sizeof source, get_cell, get_subject, rows_free,
                                       .get_difference = get_difference};
    g_array_sort_with_data(rows, compare_rows, snapshot);
    return hl_table_new_lazy(snapshot, rows->len, &source,
                             g_memdup2(&(Rows){snapshot, rows}, sizeof(Rows)));
}

static HlTable *list_in_sections(HlSnapshot *snapshot, GArray *significant, GArray *rest)
{
    HlTable *table = hl_table_new(snapshot);
    g_autofree char *noise =
        g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "Within noise or under 1%%: %s function",
                                    "Within noise or under 1%%: %s functions", rest->len),
                        hl_format_count(rest->len).text);
    hl_table_add_section(table,
                         significant->len ? _("Significant changes") : _("No significant change"),
                         list(snapshot, significant));
    hl_table_add_section(table, noise, list(snapshot, rest));
    return table;
}

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    bool has_baseline = hl_snapshot_get_baseline(snapshot) != NULL;
    bool self_only = g_str_equal(hl_options_get_text(options, "weight"), "self");
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));
    GArray *apart = has_baseline && hl_options_get_switch(options, "significant-first")
                        ? g_array_new(FALSE, FALSE, sizeof(Row))
                        : NULL;
    const HlSnapshot *both = hl_snapshot_get_union(snapshot);
    uint32_t n_significant = 0;
    for (HlFunctionId id = 0;
         has_baseline && id < hl_symbols_count_functions(hl_snapshot_get_symbols(snapshot)); id++) {
        if ((self_only ? hl_snapshot_get_function_self : hl_snapshot_get_function_total)(both,
                                                                                         id) == 0)
            continue;
        Row row = {id, hl_compare_function(snapshot, id, self_only)};
        n_significant += row.difference.is_significant;
        g_array_append_val(apart && row.difference.is_significant ? apart : rows, row);
    }
    HlTable *table = apart ? list_in_sections(snapshot, apart, rows) : list(snapshot, rows);
    hl_table_add_column(table, "function", _("Function"), HL_COLUMN_FUNCTION);
    hl_table_add_column(table, "module", _("Module"), HL_COLUMN_TEXT);
    hl_table_add_differences(table);
    hl_table_set_sorted_by(table, "change");
    g_autofree char *status = g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%u significant change",
                                                          "%u significant changes", n_significant),
                                              n_significant);
    if (has_baseline)
        hl_table_set_status(table, status);
    else
        hl_table_set_empty_message(
            table, _("Nothing to compare with"),
            _("Choose a baseline: other files, another time range, or the typical frames."));
    return table;
}

static void list_weights(HlSnapshot *snapshot, HlChoices *choices)
{
    hl_choices_add(choices, "self", _("Self"));
    hl_choices_add(choices, "total", _("Total"));
}

static const HlOption weight_option = {
    .size = sizeof weight_option,
    .key = "weight",
    .label = N_("The weight to compare"),
    .type = HL_OPTION_CHOICE,
    .initial = "self",
    .list_choices = list_weights,
};

static const HlOption order_option = {
    .size = sizeof order_option,
    .key = "significant-first",
    .label = N_("Significant First"),
    .type = HL_OPTION_SWITCH,
};

static const HlViewType view = {
    .size = sizeof view,
    .id = "compare",
    .name = N_("Compare"),
    .description = N_("Each function before and after, and whether its change is real"),
    .options = (const HlOption *const[]){&order_option, &weight_option, NULL},
    .make_table = make_table,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "compare",
    .name = N_("Comparison of runs"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&view, NULL},
};

HL_DEFINE_PLUGIN(plugin)
