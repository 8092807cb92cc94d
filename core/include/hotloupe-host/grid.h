/* A copy of the cells that a table would print, for a host that writes a format of its own. The
 * host may change it. Any thread. */
#pragma once

#include <hotloupe-host/table.h>

typedef struct {
    const char *key;
    const char *title;
    HlColumnType type;
    bool is_text;
    bool is_omitted; /* only programs get it */

    /* Of weights and amounts. `whole` is what a weight is a share of. */
    HlUnit unit;
    int64_t whole;
} HlGridColumn;

typedef struct {
    uint32_t depth;
    uint32_t column; /* in which it opens and closes */
    uint32_t indent; /* within that */
    bool has_children;
} HlGridRow;

typedef struct {
    const char *shown;  /* as people read it; NULL for nothing */
    const char *text;   /* as programs get it, in a column of text; else NULL */
    const char *module; /* of a function, or NULL */
    double number;      /* or NAN. A function's is its id */
} HlGridCell;

typedef struct {
    uint32_t n_columns;
    uint32_t n_rows;
    uint32_t n_all_rows; /* without the limit */
    bool is_tree;
    HlGridColumn *columns;
    HlGridRow *rows;
    HlGridCell *cells; /* row after row */
    GStringChunk *texts;
} HlGrid;

HL_API HlGrid *hl_grid_new(const HlTable *table, uint32_t limit);
HL_API void hl_grid_free(HlGrid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlGrid, hl_grid_free)

/* The column with this key, or HL_NONE. */
HL_API uint32_t hl_grid_find_column(const HlGrid *grid, const char *key);

static inline HlGridCell *hl_grid_get_cell(const HlGrid *grid, uint32_t row, uint32_t column)
{
    return &grid->cells[(size_t)row * grid->n_columns + column];
}
