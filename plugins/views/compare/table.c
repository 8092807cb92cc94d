/* Each function or line, before and after. */
#include "compare.h"

#include <glib/gi18n-lib.h>

enum {
    FILE_NAME,
    LINE_BEFORE,
    LINE_AFTER,
    FUNCTION, /* a table of functions starts here */
    MODULE,
};

/* A table's rows, or those of one of its sections. */
typedef struct {
    HlSnapshot *snapshot; /* the table keeps it alive */
    GArray *rows;         /* Row */
    bool by_line;
    bool by_size;
} Rows;

typedef struct {
    const char *file;
    HlLinePair lines;
    HlFunctionId function;
    HlDifference difference;
} Row;

static const Row *get_row(void *data, uint32_t index)
{
    return &g_array_index(((Rows *)data)->rows, Row, index);
}

static void get_cell(void *data, uint32_t index, uint32_t column, HlCell *cell)
{
    const Rows *rows = data;
    const Row *row = get_row(data, index);
    column += rows->by_line ? 0 : FUNCTION;
    if (column == FILE_NAME) {
        cell->text = row->file;
        cell->label = row->file                  ? hl_path_get_last_part(row->file)
                      : row->function == HL_NONE ? _("Outside your code")
                                                 : NULL;
    } else if (column == FUNCTION) {
        cell->number = row->function;
        cell->is_blank = row->function == HL_NONE;
    } else if (column == MODULE) {
        cell->text = row->function == HL_NONE
                         ? NULL
                         : hl_snapshot_get_module_name(rows->snapshot, row->function);
    } else {
        cell->number = column == LINE_BEFORE ? row->lines.before : row->lines.after;
        cell->is_blank = cell->number == 0;
    }
}

static HlSubject get_subject(void *data, uint32_t index)
{
    HlFunctionId function = get_row(data, index)->function;
    return (HlSubject){function == HL_NONE ? HL_SUBJECT_NONE : HL_SUBJECT_FUNCTION, function};
}

static void get_spot(void *data, uint32_t index, HlSpot *spot)
{
    const Row *row = get_row(data, index);
    *spot = (HlSpot){row->lines.after ? row->file : NULL, row->lines.after, HL_NONE};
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

static int compare_rows(const void *left, const void *right, void *data)
{
    const Rows *rows = data;
    const Row *a = left;
    const Row *b = right;
    int64_t changes[] = {get_change(&a->difference), get_change(&b->difference)};
    if (rows->by_size && ABS(changes[0]) != ABS(changes[1]))
        return ABS(changes[0]) > ABS(changes[1]) ? -1 : 1;
    if (changes[0] != changes[1] || a->function == HL_NONE || b->function == HL_NONE)
        return (changes[0] < changes[1]) - (changes[0] > changes[1]);
    const HlFunction *first = hl_snapshot_get_function(rows->snapshot, a->function);
    const HlFunction *second = hl_snapshot_get_function(rows->snapshot, b->function);
    int order = strcmp(first->unique_name, second->unique_name);
    return order ? order : g_strcmp0(first->module_name, second->module_name);
}

/* Takes the rows over. */
static HlTable *list(Rows rows)
{
    static const HlRowSource source = {sizeof source,        get_cell,
                                       get_subject,          rows_free,
                                       .get_spot = get_spot, .get_difference = get_difference};
    g_array_sort_with_data(rows.rows, compare_rows, &rows);
    return hl_table_new_lazy(rows.snapshot, rows.rows->len, &source, g_memdup2(&rows, sizeof rows));
}

static HlTable *list_in_sections(Rows all)
{
    g_autoptr(GArray) rows = all.rows;
    Rows significant = all;
    Rows rest = all;
    significant.rows = g_array_new(FALSE, FALSE, sizeof(Row));
    rest.rows = g_array_new(FALSE, FALSE, sizeof(Row));
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        g_array_append_vals(row->difference.is_significant ? significant.rows : rest.rows, row, 1);
    }
    guint count = rest.rows->len;
    g_autofree char *noise = g_strdup_printf(
        all.by_line ? g_dngettext(GETTEXT_PACKAGE, "Within noise or under 1%%: %s line",
                                  "Within noise or under 1%%: %s lines", count)
                    : g_dngettext(GETTEXT_PACKAGE, "Within noise or under 1%%: %s function",
                                  "Within noise or under 1%%: %s functions", count),
        hl_format_count(count).text);
    HlTable *table = hl_table_new(all.snapshot);
    hl_table_add_section(
        table, significant.rows->len ? _("Significant changes") : _("No significant change"),
        list(significant));
    hl_table_add_section(table, noise, list(rest));
    return table;
}

static void add_functions(const Rows *rows, bool self_only)
{
    const HlSnapshot *both = hl_snapshot_get_union(rows->snapshot);
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(hl_snapshot_get_symbols(both));
         id++) {
        if ((self_only ? hl_snapshot_get_function_self : hl_snapshot_get_function_total)(both, id) >
            0)
            g_array_append_vals(
                rows->rows,
                &(Row){.function = id, hl_compare_function(rows->snapshot, id, self_only)}, 1);
    }
}

/* The paths belong to the runs' symbols, which the snapshot keeps. */
static void add_lines(const Rows *rows, const HlLineChanges *changes)
{
    for (guint i = 0; i < changes->lines->len; i++) {
        const HlLineChange *line = changes->lines->pdata[i];
        Row row = {line->file ? line->file->path : NULL, line->lines, line->function,
                   line->difference};
        g_array_append_val(rows->rows, row);
    }
}

const char *compare_explain_no_baseline(const char **advice)
{
    *advice = _("Choose a baseline: other files, another time range, or the typical frames.");
    return _("Nothing to compare with");
}

static HlTable *make_table(Rows rows, bool self_only, bool has_sections, GCancellable *cancellable)
{
    bool has_baseline = hl_snapshot_get_baseline(rows.snapshot) != NULL;
    g_autoptr(HlLineChanges) changes =
        has_baseline && rows.by_line ? hl_snapshot_compare_lines(rows.snapshot, cancellable) : NULL;
    if (has_baseline && rows.by_line && !changes)
        return NULL;
    rows.rows = g_array_new(FALSE, FALSE, sizeof(Row));
    if (changes)
        add_lines(&rows, changes);
    else if (has_baseline)
        add_functions(&rows, self_only);
    uint32_t n_significant = 0;
    for (guint i = 0; i < rows.rows->len; i++)
        n_significant += get_row(&rows, i)->difference.is_significant;

    HlTable *table = has_sections && has_baseline ? list_in_sections(rows) : list(rows);
    if (rows.by_line) {
        hl_table_add_column(table, "file", _("File"), HL_COLUMN_TEXT);
        hl_table_add_column(table, "line_before", _("Was"), HL_COLUMN_INTEGER);
        hl_table_add_column(table, "line_after", _("Line"), HL_COLUMN_INTEGER);
    }
    hl_table_add_column(table, "function", _("Function"), HL_COLUMN_FUNCTION);
    hl_table_add_column(table, "module", _("Module"), HL_COLUMN_TEXT);
    hl_table_add_differences(table);
    if (rows.by_line) {
        hl_table_hide_column(table, "module");
        hl_table_set_column_room(table, "noise", HL_ROOM_SPARE);
    }
    if (!rows.by_size)
        hl_table_set_sorted_by(table, "change");
    g_autofree char *status = g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%u significant change",
                                                          "%u significant changes", n_significant),
                                              n_significant);
    hl_table_set_status(table, has_baseline ? status : NULL);
    hl_table_set_remark(
        table, !changes ? NULL
               : changes->remark || self_only
                   ? changes->remark
                   : _("A line has one weight: its own code’s, with the libraries that it calls."));
    const char *advice = NULL;
    const char *title = compare_explain_no_baseline(&advice);
    if (!has_baseline)
        hl_table_set_empty_message(table, title, advice);
    return table;
}

HlTable *compare_make_table(HlSnapshot *snapshot, const HlOptions *options,
                            GCancellable *cancellable)
{
    Rows rows = {snapshot, NULL, g_str_equal(hl_options_get_text(options, "by"), "line"),
                 g_str_equal(hl_options_get_text(options, "order"), "size")};
    return make_table(rows, g_str_equal(hl_options_get_text(options, "weight"), "self"),
                      hl_options_get_switch(options, "significant-first"), cancellable);
}

HlTable *compare_make_line_table(HlSnapshot *snapshot, const HlOptions *options,
                                 GCancellable *cancellable)
{
    return make_table((Rows){snapshot, NULL, true, true}, true, false, cancellable);
}
