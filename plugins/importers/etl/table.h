/* A hash table of rows that are found by a few numbers. It owns the rows. */
#pragma once

#include <hotloupe/types.h>

/* The first member of every row. Parts that a table does not need are zero. */
typedef struct {
    uint64_t parts[3];
} EtlKey;

#define ETL_KEY(...) ((EtlKey){{__VA_ARGS__}})

/* `clear` frees what a row points to, or is NULL. */
GHashTable *etl_table_new(GDestroyNotify clear);

void *etl_table_find(GHashTable *table, EtlKey key);

/* The row with that key. One that is new has zeros for the rest of its `row_size`. */
void *etl_table_ensure(GHashTable *table, EtlKey key, size_t row_size);
