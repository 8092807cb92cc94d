/* The function list: each function's self and total weight, heaviest self first. */
#include <glib/gi18n-lib.h>
#include <hotloupe/hotloupe.h>

enum {
    FUNCTION,
    MODULE,
    SELF,
    TOTAL,
    WHEN
};

typedef struct {
    HlSnapshot *snapshot; /* the table keeps it alive */
    GArray *functions;
} Rows;

static int64_t weigh(void *data, uint32_t row, uint32_t column, const HlSnapshot *snapshot)
{
    HlFunctionId function = g_array_index(((Rows *)data)->functions, HlFunctionId, row);
    return column == SELF ? hl_snapshot_get_function_self(snapshot, function)
                          : hl_snapshot_get_function_total(snapshot, function);
}

static void get_cell(void *data, uint32_t row, uint32_t column, HlCell *cell)
{
    const Rows *rows = data;
    HlFunctionId function = g_array_index(rows->functions, HlFunctionId, row);
    if (column == MODULE)
        cell->text = hl_snapshot_get_module_name(rows->snapshot, function);
    else if (column == SELF || column == TOTAL)
        cell->number = weigh(data, row, column, rows->snapshot);
    else
        cell->number = function;
}

static HlSubject get_subject(void *data, uint32_t row)
{
    return (HlSubject){HL_SUBJECT_FUNCTION,
                       g_array_index(((Rows *)data)->functions, HlFunctionId, row)};
}

static void rows_free(void *data)
{
    g_array_unref(((Rows *)data)->functions);
    g_free(data);
}

static int compare_functions(const void *left, const void *right, void *snapshot)
{
    HlFunctionId a = *(const HlFunctionId *)left;
    HlFunctionId b = *(const HlFunctionId *)right;
    int64_t lead =
        hl_snapshot_get_function_self(snapshot, a) - hl_snapshot_get_function_self(snapshot, b);
    if (lead == 0)
        lead = hl_snapshot_get_function_total(snapshot, a) -
               hl_snapshot_get_function_total(snapshot, b);
    if (lead != 0)
        return lead > 0 ? -1 : 1;
    int order = strcmp(hl_snapshot_get_function(snapshot, a)->unique_name,
                       hl_snapshot_get_function(snapshot, b)->unique_name);
    return order ? order
                 : g_strcmp0(hl_snapshot_get_module_name(snapshot, a),
                             hl_snapshot_get_module_name(snapshot, b));
}

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    static const HlRowSource source = {sizeof source, get_cell, get_subject, rows_free,
                                       .weigh = weigh};
    const char *module = hl_options_get_text(options, "module");
    Rows *rows = g_new(Rows, 1);
    *rows = (Rows){snapshot, g_array_new(FALSE, FALSE, sizeof(HlFunctionId))};
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(hl_snapshot_get_symbols(snapshot));
         id++) {
        if (hl_snapshot_get_function_total(snapshot, id) > 0 &&
            (!*module || g_strcmp0(module, hl_snapshot_get_module_name(snapshot, id)) == 0))
            g_array_append_val(rows->functions, id);
    }
    g_array_sort_with_data(rows->functions, compare_functions, snapshot);

    guint count = rows->functions->len;
    HlTable *table = hl_table_new_lazy(snapshot, count, &source, rows);
    hl_table_add_column(table, "function", _("Function"), HL_COLUMN_FUNCTION);
    hl_table_add_column(table, "module", _("Module"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "self", _("Self"), HL_COLUMN_WEIGHT);
    hl_table_add_column(table, "total", _("Total"), HL_COLUMN_WEIGHT);
    g_autofree char *when = g_strdup_printf(
        _("When (%s)"), hl_format_range(hl_snapshot_get_samples(snapshot)->span).text);
    hl_table_add_column(table, "when", when, HL_COLUMN_ACTIVITY);
    hl_table_add_other_metrics(table, hl_options_get_text(options, "with"), "self");
    hl_table_set_sorted_by(table, "self");
    g_autofree char *status =
        g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s function", "%s functions", count),
                        hl_format_count(count).text);
    hl_table_set_status(table, status);
    return table;
}

static int compare_modules(const void *a, const void *b, void *weights)
{
    int64_t lead =
        ((int64_t *)weights)[*(const HlModuleId *)a] - ((int64_t *)weights)[*(const HlModuleId *)b];
    return lead > 0 ? -1 : lead < 0;
}

/* Every module that has a function, heaviest first. */
static void list_modules(HlSnapshot *snapshot, HlChoices *choices)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    g_autofree int64_t *weights = g_new0(int64_t, hl_profile_count_modules(profile) + 1);
    g_autoptr(GArray) modules = g_array_new(FALSE, FALSE, sizeof(HlModuleId));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(hl_snapshot_get_symbols(snapshot));
         id++) {
        HlModuleId module = hl_snapshot_get_function(snapshot, id)->module;
        if (module == HL_NONE)
            continue;
        weights[module] += hl_snapshot_get_function_self(snapshot, id);
        /* A profile stores equal names once. */
        if (g_hash_table_add(seen, (void *)hl_snapshot_get_module_name(snapshot, id)))
            g_array_append_val(modules, module);
    }
    g_array_sort_with_data(modules, compare_modules, weights);
    hl_choices_add(choices, "", _("All Modules"));
    for (guint i = 0; i < modules->len; i++) {
        const char *name =
            hl_profile_get_module(profile, g_array_index(modules, HlModuleId, i))->name;
        hl_choices_add(choices, name, name);
    }
}

static const HlOption module_option = {
    .size = sizeof module_option,
    .key = "module",
    .label = N_("Module"),
    .type = HL_OPTION_CHOICE,
    .list_choices = list_modules,
};

static const HlViewType view = {
    .size = sizeof view,
    .id = "functions",
    .name = N_("Functions"),
    .description = N_("Each function’s self and total weight"),
    .options = (const HlOption *const[]){HL_WITH_OPTION, &module_option, NULL},
    .make_table = make_table,
    .flags = HL_VIEW_NEEDS_ONLY_SAMPLES,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "functions",
    .name = N_("Function list"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&view, NULL},
};

HL_DEFINE_PLUGIN(plugin)
