/* Tables: their columns, their stored or lazy rows, and sorting. */
#include "table/table-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

enum {
    MOST_MEASURED_ROWS = 50000
};

typedef struct {
    HlSubject subject;
    guint first_cell;
    const char *title; /* of a section, or NULL */
    HlTable *section;
    HlDifference *difference; /* or NULL */
    HlTimeRange range;
} StoredRow;

typedef struct {
    GArray *rows;  /* StoredRow */
    GArray *cells; /* HlCell */
} Store;

static void store_get_cell(void *data, uint32_t row, uint32_t column, HlCell *cell)
{
    const Store *store = data;
    guint index = g_array_index(store->rows, StoredRow, row).first_cell + column;
    guint end = row + 1 < store->rows->len
                    ? g_array_index(store->rows, StoredRow, row + 1).first_cell
                    : store->cells->len;
    if (index < end)
        *cell = g_array_index(store->cells, HlCell, index);
}

static HlSubject store_get_subject(void *data, uint32_t row)
{
    return g_array_index(((Store *)data)->rows, StoredRow, row).subject;
}

static HlRowFlags store_get_flags(void *data, uint32_t row)
{
    return g_array_index(((Store *)data)->rows, StoredRow, row).section
               ? (HlRowFlags)HL_ROW_IS_HEADING | HL_ROW_HAS_CHILDREN | HL_ROW_STARTS_OPEN
               : 0;
}

static uint64_t store_get_key(void *data, uint32_t row)
{
    return row;
}

static HlTable *store_make_children(void *data, uint32_t row)
{
    return hl_table_ref(g_array_index(((Store *)data)->rows, StoredRow, row).section);
}

static bool store_get_difference(void *data, uint32_t row, HlDifference *difference)
{
    const HlDifference *stored = g_array_index(((Store *)data)->rows, StoredRow, row).difference;
    if (stored)
        *difference = *stored;
    return stored != NULL;
}

static HlTimeRange store_get_range(void *data, uint32_t row)
{
    return g_array_index(((Store *)data)->rows, StoredRow, row).range;
}

static void store_free(void *data)
{
    Store *store = data;
    for (guint i = 0; i < store->rows->len; i++) {
        g_clear_pointer(&g_array_index(store->rows, StoredRow, i).section, hl_table_unref);
        g_free(g_array_index(store->rows, StoredRow, i).difference);
    }
    g_array_unref(store->rows);
    g_array_unref(store->cells);
    g_free(store);
}

static void column_clear(void *data)
{
    g_clear_pointer(&((HlColumn *)data)->other, hl_snapshot_unref);
}

HlTable *hl_table_new_lazy(HlSnapshot *snapshot, uint32_t n_rows, const HlRowSource *source,
                           void *data)
{
    HlTable *table = g_atomic_rc_box_new0(HlTable);
    table->snapshot = snapshot ? hl_snapshot_ref(snapshot) : NULL;
    table->strings = hl_texts_new();
    table->columns = g_array_new(FALSE, FALSE, sizeof(HlColumn));
    g_array_set_clear_func(table->columns, column_clear);
    table->n_rows = n_rows;
    hl_struct_copy(&table->source, sizeof table->source, source);
    table->data = data;
    table->sort_column = HL_NONE;
    return table;
}

HlTable *hl_table_new(HlSnapshot *snapshot)
{
    static const HlRowSource source = {sizeof source,
                                       store_get_cell,
                                       store_get_subject,
                                       store_free,
                                       .get_difference = store_get_difference,
                                       .get_range = store_get_range};
    Store *store = g_new(Store, 1);
    store->rows = g_array_new(FALSE, FALSE, sizeof(StoredRow));
    store->cells = g_array_new(FALSE, FALSE, sizeof(HlCell));
    return hl_table_new_lazy(snapshot, 0, &source, store);
}

static void table_clear(void *data)
{
    HlTable *table = data;
    if (table->source.free)
        table->source.free(table->data);
    g_free(table->order);
    g_array_unref(table->columns);
    hl_texts_free(table->strings);
    g_clear_pointer(&table->snapshot, hl_snapshot_unref);
}

HlTable *hl_table_ref(HlTable *table)
{
    return g_atomic_rc_box_acquire(table);
}

void hl_table_unref(HlTable *table)
{
    g_atomic_rc_box_release_full(table, table_clear);
}

void hl_table_add_column(HlTable *table, const char *key, const char *title, HlColumnType type)
{
    g_return_if_fail(key && title &&
                     (table->snapshot || type < HL_COLUMN_WEIGHT || type == HL_COLUMN_REAL));
    HlColumn column = {hl_strings_add(table->strings, key), hl_strings_add(table->strings, title),
                       type};
    g_array_append_val(table->columns, column);
}

void hl_table_add_row(HlTable *table, HlSubject subject)
{
    g_return_if_fail(table->source.free == store_free);
    Store *store = table->data;
    StoredRow row = {subject, store->cells->len};
    g_array_append_val(store->rows, row);
    table->n_rows++;
}

void hl_table_add_section(HlTable *table, const char *title, HlTable *rows)
{
    g_return_if_fail(table->source.free == store_free && title && rows);
    hl_table_add_row(table, (HlSubject){HL_SUBJECT_NONE, 0});
    StoredRow *row = &g_array_index(((Store *)table->data)->rows, StoredRow, table->n_rows - 1);
    row->title = hl_strings_add(table->strings, title);
    row->section = rows;
    table->source.get_flags = store_get_flags;
    table->source.get_key = store_get_key;
    table->source.make_children = store_make_children;
}

const char *hl_table_get_section_title(const HlTable *table, uint32_t row)
{
    return table->source.free == store_free
               ? g_array_index(((Store *)table->data)->rows, StoredRow, row).title
               : NULL;
}

static void add_cell(HlTable *table, HlCell cell)
{
    g_return_if_fail(table->source.free == store_free);
    cell.size = sizeof cell;
    g_array_append_val(((Store *)table->data)->cells, cell);
}

void hl_table_add_text(HlTable *table, const char *text)
{
    add_cell(table, (HlCell){.text = hl_strings_add(table->strings, text)});
}

void hl_table_add_labelled_text(HlTable *table, const char *text, const char *label)
{
    add_cell(table, (HlCell){.text = hl_strings_add(table->strings, text),
                             .label = hl_strings_add(table->strings, label)});
}

void hl_table_add_number(HlTable *table, int64_t number)
{
    add_cell(table, (HlCell){.number = number});
}

void hl_table_add_real(HlTable *table, double real)
{
    add_cell(table, (HlCell){.real = real});
}

void hl_table_add_blank(HlTable *table)
{
    add_cell(table, (HlCell){.is_blank = true});
}

void hl_table_set_difference(HlTable *table, const HlDifference *difference)
{
    g_return_if_fail(table->source.free == store_free && table->n_rows > 0);
    StoredRow *row = &g_array_index(((Store *)table->data)->rows, StoredRow, table->n_rows - 1);
    g_free(row->difference);
    row->difference = g_memdup2(difference, sizeof *difference);
}

void hl_table_set_range(HlTable *table, HlTimeRange range)
{
    g_return_if_fail(table->source.free == store_free && table->n_rows > 0);
    g_array_index(((Store *)table->data)->rows, StoredRow, table->n_rows - 1).range = range;
}

uint32_t hl_table_find_column(const HlTable *table, const char *key)
{
    for (uint32_t i = 0; i < table->columns->len; i++) {
        if (g_strcmp0(hl_table_get_column(table, i)->key, key) == 0)
            return i;
    }
    return HL_NONE;
}

void hl_table_set_sorted_by(HlTable *table, const char *key)
{
    table->sort_column = hl_table_find_column(table, key);
}

void hl_table_set_column_room(HlTable *table, const char *key, HlColumnRoom room)
{
    uint32_t column = hl_table_find_column(table, key);
    g_return_if_fail(column != HL_NONE);
    g_array_index(table->columns, HlColumn, column).room = room;
}

void hl_table_hide_column(HlTable *table, const char *key)
{
    uint32_t column = hl_table_find_column(table, key);
    g_return_if_fail(column != HL_NONE);
    g_array_index(table->columns, HlColumn, column).is_hidden = true;
}

void hl_table_omit_column(HlTable *table, const char *key)
{
    uint32_t column = hl_table_find_column(table, key);
    g_return_if_fail(column != HL_NONE);
    hl_table_hide_column(table, key);
    g_array_index(table->columns, HlColumn, column).is_omitted = true;
}

void hl_table_set_tree_column(HlTable *table, const char *key)
{
    table->tree_column = hl_strings_add(table->strings, key);
}

void hl_table_set_tree_flags(HlTable *table, HlTreeFlags flags)
{
    table->tree_flags = flags;
}

void hl_table_set_partial(HlTable *table)
{
    table->is_partial = true;
}

bool hl_table_is_partial(const HlTable *table)
{
    return table->is_partial;
}

void hl_table_show_as_flames(HlTable *table, const char *key)
{
    g_return_if_fail(hl_table_find_column(table, key) != HL_NONE);
    table->flame_column = hl_strings_add(table->strings, key);
}

void hl_table_set_status(HlTable *table, const char *status)
{
    table->status = hl_strings_add(table->strings, status);
}

void hl_table_set_remark(HlTable *table, const char *remark)
{
    table->remark = hl_strings_add(table->strings, remark);
}

void hl_table_set_empty_message(HlTable *table, const char *title, const char *advice)
{
    table->empty_title = hl_strings_add(table->strings, title);
    table->empty_advice = hl_strings_add(table->strings, advice);
}

void hl_table_refuse_options(HlTable *table, const char *cause)
{
    hl_table_set_empty_message(table, _("The options do not fit this trace"), cause);
    table->is_refused = true;
}

const char *hl_table_get_refusal(const HlTable *table)
{
    return table->is_refused ? table->empty_advice : NULL;
}

char *hl_table_dup_remark(const HlTable *table)
{
    return table->n_rows == 0 && table->empty_title
               ? g_strjoin(". ", table->empty_title, table->empty_advice, NULL)
               : g_strdup(table->remark);
}

HlCell hl_table_get_cell(const HlTable *table, uint32_t row, uint32_t column)
{
    HlCell cell = {.size = sizeof cell};
    if (table->outline && (hl_table_get_outline_row(table, row).flags & HL_ROW_IS_HEADING))
        return cell;
    if (hl_table_get_column(table, column)->part)
        return hl_table_get_difference_cell(table, row, hl_table_get_column(table, column)->part);
    uint32_t source_row = table->order ? table->order[row] : row;
    if (hl_table_get_column(table, column)->other && !table->outline)
        hl_table_get_other_cell(table, source_row, hl_table_get_column(table, column), &cell);
    else
        table->source.get_cell(table->data, source_row, column, &cell);
    if (cell.is_blank)
        return (HlCell){.size = sizeof cell, .is_blank = true};
    if (hl_table_get_column(table, column)->type == HL_COLUMN_FUNCTION && cell.number != HL_NONE) {
        const HlFunction *function =
            hl_snapshot_get_function(table->snapshot, (HlFunctionId)cell.number);
        cell.text = function->unique_name;
        cell.label = cell.label ? cell.label : function->label;
    } else if (hl_table_get_column(table, column)->type == HL_COLUMN_MARKER) {
        cell.text = hl_table_get_marker(table, cell)->name;
    }
    return cell;
}

HlCell hl_table_get_shown_cell(const HlTable *table, uint32_t row, uint32_t column)
{
    uint32_t own = table->tree_flags & HL_TREE_OF_GROUPS
                       ? hl_table_get_outline_row(table, row).column
                       : HL_NONE;
    if (own != HL_NONE && column < own)
        return (HlCell){.size = sizeof(HlCell), .is_blank = true};
    HlCell cell = hl_table_get_cell(table, row, column);
    if (cell.label)
        cell.text = cell.label;
    else if (column == own &&
             (cell.is_blank ||
              (!cell.text && hl_table_get_column(table, column)->type == HL_COLUMN_TEXT)))
        cell.text = HL_NO_VALUE;
    return cell;
}

const HlMarker *hl_table_get_marker(const HlTable *table, HlCell cell)
{
    return hl_profile_get_marker(hl_snapshot_get_profile(table->snapshot), (HlMarkerId)cell.number);
}

char *hl_table_dup_text(const HlTable *table, uint32_t column, HlCell cell)
{
    if (!cell.is_blank && hl_column_has_fields(hl_table_get_column(table, column)))
        return hl_table_dup_fields(table, column, cell);
    return g_strdup(cell.text);
}

HlSubject hl_table_get_subject(const HlTable *table, uint32_t row)
{
    if (!table->source.get_subject)
        return (HlSubject){HL_SUBJECT_NONE, 0};
    return table->source.get_subject(table->data, table->order ? table->order[row] : row);
}

HlTimeRange hl_table_get_range(const HlTable *table, uint32_t row)
{
    HlOutlineRow place = hl_table_get_outline_row(table, row);
    const HlTable *owner = place.table;
    return owner->source.get_range
               ? owner->source.get_range(owner->data,
                                         owner->order ? owner->order[place.row] : place.row)
               : (HlTimeRange){0, 0};
}

bool hl_table_get_spot(const HlTable *table, uint32_t row, HlSpot *spot)
{
    HlOutlineRow place = hl_table_get_outline_row(table, row);
    const HlTable *owner = place.table;
    *spot = (HlSpot){0};
    if (owner->source.get_spot)
        owner->source.get_spot(owner->data, owner->order ? owner->order[place.row] : place.row,
                               spot);
    return spot->file || spot->start < spot->end;
}

bool hl_column_is_text(const HlColumn *column)
{
    return column->type == HL_COLUMN_TEXT || column->type == HL_COLUMN_FUNCTION ||
           column->type == HL_COLUMN_MARKER || hl_column_has_fields(column);
}

bool hl_column_sorts_ascending(const HlColumn *column)
{
    return hl_column_is_text(column) || column->type == HL_COLUMN_TIME;
}

int64_t hl_table_find_largest(const HlTable *table, uint32_t column)
{
    int64_t largest = 0;
    HlColumnType type = hl_table_get_column(table, column)->type;
    uint32_t step = type == HL_COLUMN_WEIGHT ? 1 : table->n_rows / MOST_MEASURED_ROWS + 1;
    for (uint64_t row = 0; row + 1 < (uint64_t)table->n_rows + step && table->n_rows; row += step) {
        int64_t number =
            hl_table_get_cell(table, (uint32_t)MIN(row, table->n_rows - 1), column).number;
        number = type == HL_COLUMN_UNSIGNED && number < 0 ? INT64_MAX : number;
        largest = MAX(largest, hl_table_get_column(table, column)->part ? ABS(number) : number);
    }
    return largest;
}

HlLabel hl_table_format_number(const HlTable *table, uint32_t column, HlCell cell, int64_t largest)
{
    int64_t number = cell.number;
    HlColumnType type = hl_table_get_column(table, column)->type;
    HlLabel label = {""};
    if (cell.label && strlen(cell.label) < sizeof label.text) {
        g_strlcpy(label.text, cell.label, sizeof label.text);
        return label;
    }
    if (hl_table_get_column(table, column)->part)
        return hl_table_format_difference(table, hl_table_get_column(table, column)->part, cell);
    if (type == HL_COLUMN_WEIGHT)
        return hl_format_weight_in_column(hl_snapshot_get_unit(hl_table_get_weigher(table, column)),
                                          number, largest);
    if (type == HL_COLUMN_AMOUNT)
        return hl_format_weight(hl_snapshot_get_unit(table->snapshot), number);
    if (type == HL_COLUMN_BYTES)
        return hl_format_weight(HL_UNIT_BYTES, number);
    if (type == HL_COLUMN_COUNT)
        return hl_format_count(number);
    if (type == HL_COLUMN_TIME)
        return hl_format_time(number, 1000);
    if (type == HL_COLUMN_DURATION)
        return hl_format_weight(HL_UNIT_NANOSECONDS, number);
    if (type == HL_COLUMN_REAL && fabs(cell.real) >= 1000 && fabs(cell.real) < 1e15)
        return hl_format_count(llround(cell.real));
    if (type == HL_COLUMN_BOOLEAN)
        g_strlcpy(label.text, number ? "true" : "false", sizeof label.text);
    else if (type != HL_COLUMN_REAL)
        g_snprintf(label.text, sizeof label.text,
                   type == HL_COLUMN_UNSIGNED ? "%" G_GUINT64_FORMAT : "%" G_GINT64_FORMAT, number);
    else if (isfinite(cell.real))
        g_snprintf(label.text, sizeof label.text,
                   fabs(cell.real) < 0.1 && cell.real != 0 ? "%.2g" : "%.2f", cell.real);
    return label;
}

HlLabel hl_table_format_in_column(const HlTable *table, uint32_t column, HlCell cell,
                                  const int64_t *largest)
{
    int64_t shared = largest[column];
    for (uint32_t other = 0; other < table->columns->len; other++) {
        if (hl_table_get_column(table, column)->type == HL_COLUMN_WEIGHT &&
            hl_table_get_column(table, other)->type == HL_COLUMN_WEIGHT &&
            hl_table_get_weigher(table, other) == hl_table_get_weigher(table, column) &&
            largest[other] / 10 <= largest[column])
            shared = MAX(shared, largest[other]);
    }
    return hl_table_format_number(table, column, cell, shared);
}
