/* Tables of things that have an address: GArrays of any struct that begins with a Span. */
#pragma once

#include <hotloupe/hotloupe.h>

typedef struct {
    uint32_t start;
    uint32_t size;
} Span;

static inline bool span_holds(Span span, uint32_t address)
{
    return address >= span.start && address - span.start < span.size;
}

/* Sorts a table, and keeps the first of the rows that start at one address. */
void spans_settle(GArray *table);

/* The last row of a settled table that starts at or before an address, or NULL. */
void *spans_find_nearest(GArray *table, uint32_t address);

/* That row if it also holds the address, or NULL. */
void *spans_find(GArray *table, uint32_t address);
