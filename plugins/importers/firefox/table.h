/* A table as columns, whether the file has it as columns (processed) or as rows (Gecko).
 *
 * Writers leave out tables and columns, and cut columns short. So a table may be NULL, any cell may
 * be asked for, and a column is as long as what it holds, whatever `length` claims. */
#pragma once

#include "parser.h"

#include <math.h>

/* The columns of all tables, by their key. */
typedef enum {
    /* Indices, and other small whole numbers. */
    FF_CATEGORY,
    FF_DATA, /* a marker's payload: see payload.h */
    FF_FILE_NAME,
    FF_FRAME,
    FF_FUNC,
    FF_FUNC_COLUMN, /* where a function is defined, with the next */
    FF_FUNC_LINE,
    FF_INLINE_DEPTH,
    FF_IS_JS,
    FF_LIB,
    FF_LINE,
    FF_LOCATION,
    FF_NAME,
    FF_PHASE,
    FF_PREFIX,
    FF_PREFIX_OFFSET,
    FF_RESOURCE,
    FF_SOURCE,
    FF_SOURCE_NAME,
    FF_STACK,
    /* Numbers. */
    FF_ADDRESS,
    FF_COUNT,
    FF_CPU_DELTA,
    FF_DURATION,
    FF_END_TIME,
    FF_MEMORY_ADDRESS,
    FF_START_TIME,
    FF_TIME, /* also the running sum of `timeDeltas` */
    FF_TIME_DELTAS,
    FF_WEIGHT,
    FF_N_COLUMNS,
} FfColumnId;

#define FF_FIRST_NUMBERS FF_ADDRESS

/* In a column of indices: neither an index nor "none". */
#define FF_BAD_INDEX (HL_NONE - 1)

typedef struct {
    void *cells; /* uint32_t or double */
    uint32_t count;
    uint32_t capacity;
} FfColumn;

typedef struct {
    FfColumn columns[FF_N_COLUMNS];
    double claimed_length; /* or NAN */
    const char *weight_type;
    GArray *fields; /* what FF_DATA refers to */
} FfTable;

/* Replaces `*table`. `unwanted` is a column that is not worth reading, or FF_N_COLUMNS. */
void ff_table_read(FfParser *parser, FfTable **table, FfColumnId unwanted);
void ff_table_free(FfTable *table);

static inline uint32_t ff_count_cells(const FfTable *table, FfColumnId column)
{
    return table ? table->columns[column].count : 0;
}

/* HL_NONE where there is none. */
static inline uint32_t ff_get_index(const FfTable *table, FfColumnId column, uint32_t row)
{
    return row < ff_count_cells(table, column) ? ((uint32_t *)table->columns[column].cells)[row]
                                               : HL_NONE;
}

/* NAN where there is none. */
static inline double ff_get_number(const FfTable *table, FfColumnId column, uint32_t row)
{
    return row < ff_count_cells(table, column) ? ((double *)table->columns[column].cells)[row]
                                               : NAN;
}
