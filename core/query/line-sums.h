/* Adds samples up by the user's lines. It knows a line only as a row number, so that its loops look
 * nothing up. */
#pragma once

#include <hotloupe/keyed-table.h>
#include <hotloupe/own-lines.h>

enum {
    HL_NO_COST = HL_COST_JIT + 1,
    HL_OUTSIDE_ROW = 0, /* of the samples without a frame of the user's */
};

/* One link of a frame's chain. */
typedef struct {
    HlFunctionId function;
    uint32_t row; /* HL_NONE if it is not the user's */
    uint8_t cost;
    bool is_shared; /* its row is several functions', such as a template's instances */
} HlLineLink;

typedef struct {
    const HlProfile *profile;
    const HlLineLink *links;
    const uint32_t *first_links; /* for each frame, and one past the last */
    uint32_t n_rows;
} HlLineLinks;

/* Who is charged for a sample. A line that a library calls back into, as with a lambda that is
 * passed to a sort, keeps that library as its callee. */
typedef struct {
    uint32_t row;
    HlFunctionId function; /* the user's */
    HlFunctionId callee;   /* or HL_NONE */
    uint8_t cost;
    bool is_in_library;
    bool is_shared;
} HlCharge;

typedef struct {
    HlRowKey key;
    HlCharge charge;
    int64_t weight;
} HlChargeSum;

typedef struct {
    int64_t *totals;     /* by row */
    int64_t *own;        /* by row: what it is charged in its own code, unless it is shared */
    GHashTable *charges; /* HlChargeSum: all other charges */
} HlLineSums;

/* HlLineSums, which add up to those of the samples. NULL if memory runs out. */
GArray *hl_line_sums_new(const HlLineLinks *links, const HlSamples *samples);
