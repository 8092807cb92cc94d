/* The inside of a table, for the code that sorts, prints and draws it. */
#pragma once

#include "base/base.h"

#include <hotloupe-host/table.h>
#include <hotloupe/format.h>

typedef struct {
    const char *key;
    const char *title;
    HlColumnType type;
} HlColumn;

struct HlTable {
    HlSnapshot *snapshot; /* or NULL */
    HlStrings *strings;
    GArray *columns; /* HlColumn */
    uint32_t n_rows;
    HlRowSource source;
    void *data;
    uint32_t *order;      /* the source's row for each of the table's, or NULL */
    uint32_t sort_column; /* or HL_NONE */
    bool sort_reversed;
    const char *status;
    const char *empty_title; /* or NULL */
    const char *empty_advice;
};

static inline const HlColumn *hl_table_get_column(const HlTable *table, uint32_t column)
{
    return &g_array_index(table->columns, HlColumn, column);
}

/* A function's or a marker's cell gets its name as `text`. */
HlCell hl_table_get_cell(const HlTable *table, uint32_t row, uint32_t column);
HlSubject hl_table_get_subject(const HlTable *table, uint32_t row);

const HlMarker *hl_table_get_marker(const HlTable *table, HlCell cell);

/* The text of a cell of text or of fields; NULL for none. */
char *hl_table_dup_text(const HlTable *table, uint32_t column, HlCell cell);

bool hl_column_is_text(const HlColumn *column);
bool hl_column_sorts_ascending(const HlColumn *column);

/* The column with this key, or HL_NONE. */
uint32_t hl_table_find_column(const HlTable *table, const char *key);

/* The largest number in a column. */
int64_t hl_table_find_largest(const HlTable *table, uint32_t column);

/* Orders a column its own way, or the other. Only for a table's maker. */
void hl_table_sort(HlTable *table, uint32_t column, bool reversed);

/* A number of this column as people read it. `largest` is the column's. */
HlLabel hl_table_format_number(const HlTable *table, uint32_t column, int64_t number,
                               int64_t largest);
