/* The inside of a table, for the code that sorts, prints and draws it. */
#pragma once

#include "base/base.h"

#include <hotloupe-host/profile.h>
#include <hotloupe-host/table.h>
#include <hotloupe/chains.h>
#include <hotloupe/format.h>

typedef enum {
    HL_DIFFERENCE_NONE,
    HL_DIFFERENCE_BEFORE,
    HL_DIFFERENCE_AFTER,
    HL_DIFFERENCE_CHANGE,
    HL_DIFFERENCE_RELATIVE,
    HL_DIFFERENCE_NOISE,
    HL_DIFFERENCE_SIGNIFICANT,
} HlDifferencePart;

typedef struct {
    const char *key;
    const char *title;
    HlColumnType type;
    HlColumnRoom room;
    bool is_hidden;
    HlSnapshot *other; /* if it repeats the column `original` in another metric; else NULL */
    uint32_t original;
    HlDifferencePart part;
    bool is_omitted;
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
    const char *remark;
    bool is_refused;
    const char *empty_title; /* or NULL */
    const char *empty_advice;
    const char *tree_column; /* or NULL */
    HlTreeFlags tree_flags;
    bool is_partial;
    const char *flame_column;  /* or NULL */
    struct HlOutline *outline; /* if its rows are the open rows of a tree; else NULL */
};

/* Beyond HlRowFlags. */
enum {
    HL_ROW_IS_HEADING = 1 << 16,
    HL_ROW_IS_OPEN = 1 << 17,
};

/* The title of a row that hl_table_add_section() added, or NULL. */
const char *hl_table_get_section_title(const HlTable *table, uint32_t row);

/* --- outline.c: a tree as the list of its rows that are in sight --- */

typedef struct {
    const HlTable *table;
    uint32_t row;
    uint32_t flags;
    uint32_t depth;                 /* headings do not count */
    uint32_t indent;                /* the depth within its column */
    uint32_t column;                /* in which it opens and closes */
    uint64_t path;                  /* a hash of the keys from the top down */
    const struct HlChainRow *chain; /* that it is the first frame of and stands for; or NULL */
} HlOutlineRow;

typedef struct HlChainRow {
    GArray *functions;
    GArray *paths; /* of each frame's own row */
    char *title;
    int64_t self; /* of them all */
} HlChainRow;

typedef enum {
    HL_OPENING_CLOSED = 1,
    HL_OPENING_OPEN,
    HL_OPENING_HOT,
} HlOpening;

/* What the user has opened and closed: path -> HlOpening. */
GHashTable *hl_openings_new(void);
GHashTable *hl_openings_copy(GHashTable *openings);
void hl_openings_set(GHashTable *openings, uint64_t path, HlOpening opening);
uint64_t hl_outline_extend_path(uint64_t path, uint64_t key);

/* In a flame graph, the rows that are open are those that are wide enough. */
typedef struct {
    GArray *zoom; /* the path of each row down to the one that fills the width; NULL for no graph */
    double width;
} HlFlameRules;

typedef struct {
    GHashTable *openings;
    uint32_t depth;       /* if not 0, this many levels are shown, whatever else says */
    const char *sort_key; /* or NULL */
    bool sort_reversed;
    HlFlameRules flames; /* for a table that is shown as flames */
    bool (*keeps)(const HlTable *table, uint32_t row, const void *data); /* or NULL for all rows */
    const void *keeps_data;
    const HlChains *chains; /* or NULL */
    uint32_t row_limit;     /* if not 0, no more rows are made */
} HlOutlineRules;

/* Sorts a table that has just been made, and returns a new reference to what is to be shown: the
 * table itself, or its outline. */
HlTable *hl_table_arrange(HlTable *table, const HlOutlineRules *rules, GCancellable *cancellable);

/* Another outline of the same tree, with the same order and other rows open. */
HlTable *hl_outline_rearrange(const HlTable *outline, const HlOutlineRules *rules,
                              GCancellable *cancellable);

/* The outline of what lies under a closed row, which may be nothing. It keeps `outline` alive. */
HlTable *hl_outline_descend(HlTable *outline, uint32_t row, const HlOutlineRules *rules,
                            GCancellable *cancellable);

/* For any table. Outside an outline, the row is the table's own and has no flags. */
HlOutlineRow hl_table_get_outline_row(const HlTable *table, uint32_t row);

/* The sum of a column over the rows that have no parent, up to INT64_MAX. */
int64_t hl_table_sum_top_rows(const HlTable *table, uint32_t column);

/* The cell as people see it: blank where it repeats a group above, and with its label as `text`. */
HlCell hl_table_get_shown_cell(const HlTable *table, uint32_t row, uint32_t column);

/* The name of a group that has none. */
#define HL_NO_VALUE "—"

/* Whether rows can have children, besides those of headings. */
bool hl_table_is_tree(const HlTable *table);

static inline const HlColumn *hl_table_get_column(const HlTable *table, uint32_t column)
{
    return &g_array_index(table->columns, HlColumn, column);
}

/* A function's or a marker's cell gets its name as `text`. */
HlCell hl_table_get_cell(const HlTable *table, uint32_t row, uint32_t column);
HlSubject hl_table_get_subject(const HlTable *table, uint32_t row);

/* Returns whether the row has one. */
bool hl_table_get_spot(const HlTable *table, uint32_t row, HlSpot *spot);

const HlMarker *hl_table_get_marker(const HlTable *table, HlCell cell);

/* For a column that has `other`. `row` is the source's. */
void hl_table_get_other_cell(const HlTable *table, uint32_t row, const HlColumn *column,
                             HlCell *cell);

/* The snapshot that a column's weights are of. */
static inline const HlSnapshot *hl_table_get_weigher(const HlTable *table, uint32_t column)
{
    const HlSnapshot *other = hl_table_get_column(table, column)->other;
    return other ? other : table->snapshot;
}

/* The text of a cell of text or of fields; NULL for none. */
char *hl_table_dup_text(const HlTable *table, uint32_t column, HlCell cell);

bool hl_column_is_text(const HlColumn *column);
bool hl_column_sorts_ascending(const HlColumn *column);

/* The column with this key, or HL_NONE. */
uint32_t hl_table_find_column(const HlTable *table, const char *key);

/* The largest number in a column. In a very long table only weights are all looked at. */
int64_t hl_table_find_largest(const HlTable *table, uint32_t column);

/* Orders a column its own way, or the other. Only for a table's maker. */
void hl_table_sort(HlTable *table, uint32_t column, bool reversed);

/* A number of this column as people read it. `largest` is the column's. */
HlLabel hl_table_format_number(const HlTable *table, uint32_t column, HlCell cell, int64_t largest);

/* The same, from the `largest` of each column. Weights of one metric share a scale, so that no row
 * reads "81,000 µs" beside "120.0 ms", unless that would cost a column more than a digit. */
HlLabel hl_table_format_in_column(const HlTable *table, uint32_t column, HlCell cell,
                                  const int64_t *largest);

/* --- fields.c --- */

static inline bool hl_column_has_fields(const HlColumn *column)
{
    return column->type == HL_COLUMN_FIELDS || column->type == HL_COLUMN_EVENT_FIELDS;
}

char *hl_table_dup_fields(const HlTable *table, uint32_t column, HlCell cell);
void hl_table_print_json_fields(const HlTable *table, uint32_t column, HlCell cell, GString *out);

/* --- differences.c --- */

/* Returns whether the row has one. */
bool hl_table_get_difference(const HlTable *table, uint32_t row, HlDifference *difference);
HlCell hl_table_get_difference_cell(const HlTable *table, uint32_t row, HlDifferencePart part);
HlLabel hl_table_format_difference(const HlTable *table, HlDifferencePart part, HlCell cell);
