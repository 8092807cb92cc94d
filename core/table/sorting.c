/* Puts a table's rows into the order of one column. Equal rows keep theirs. */
#include "table/table-private.h"

#include <math.h>

/* Numbers in hex, such as addresses, go by their length first. */
static int compare_texts(const void *left, const void *right, void *texts)
{
    const char *a = hl_texts_get(texts, *(const uint32_t *)left);
    const char *b = hl_texts_get(texts, *(const uint32_t *)right);
    bool are_hex = g_str_has_prefix(a, "0x") && g_str_has_prefix(b, "0x");
    return are_hex && strlen(a) != strlen(b) ? HL_COMPARE(strlen(a), strlen(b))
                                             : g_ascii_strcasecmp(a, b);
}

/* A long table has few distinct texts, and only those are compared. */
static void rank_texts(const HlTable *table, uint32_t column, int64_t *keys)
{
    g_autoptr(HlTexts) texts = hl_texts_new();
    uint32_t count = 0;
    for (uint32_t row = 0; row < table->n_rows; row++) {
        HlCell cell = hl_table_get_cell(table, row, column);
        const char *text = cell.label ? cell.label : cell.text ? cell.text : "";
        keys[row] = hl_texts_add(texts, text, strlen(text));
        count += keys[row] == count;
    }
    g_autofree uint32_t *order = g_new(uint32_t, count + 1);
    g_autofree uint32_t *ranks = g_new0(uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    g_qsort_with_data(order, (int)count, sizeof *order, compare_texts, texts);
    for (uint32_t i = 1; i < count; i++)
        ranks[order[i]] =
            ranks[order[i - 1]] + (compare_texts(&order[i - 1], &order[i], texts) != 0);
    for (uint32_t row = 0; row < table->n_rows; row++)
        keys[row] = ranks[keys[row]];
}

/* None comes below any real number. */
static int64_t rank_number(HlColumnType type, HlCell cell)
{
    if (type == HL_COLUMN_UNSIGNED)
        return (int64_t)((uint64_t)cell.number ^ UINT64_C(1) << 63);
    if (type != HL_COLUMN_REAL)
        return cell.number;
    int64_t bits = 0;
    memcpy(&bits, &(double){fmax(cell.real, -INFINITY) + 0.0}, sizeof bits);
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

void hl_table_sort(HlTable *table, uint32_t column, bool reversed)
{
    if (column == table->sort_column && reversed == table->sort_reversed)
        return;
    g_clear_pointer(&table->order, g_free);
    const HlColumn *by = hl_table_get_column(table, column);
    g_autofree int64_t *keys = g_new0(int64_t, table->n_rows + 1);
    if (hl_column_is_text(by))
        rank_texts(table, column, keys);
    for (uint32_t row = 0; row < table->n_rows; row++) {
        int64_t key = hl_column_is_text(by)
                          ? keys[row]
                          : rank_number(by->type, hl_table_get_cell(table, row, column));
        keys[row] = hl_column_sorts_ascending(by) == reversed ? ~key : key;
    }
    table->order = hl_sort_order(keys, table->n_rows, NULL);
    table->sort_column = table->order ? column : HL_NONE;
    table->sort_reversed = reversed;
}
