/* A hash table of structs that are found by a few numbers, such as a process and an address. It
 * owns them. It is a GHashTable whose keys and values are both the structs. */
#pragma once

#include <hotloupe/types.h>

G_BEGIN_DECLS

/* The first member of every row. Numbers that a table does not need are zero. */
typedef struct {
    uint64_t numbers[3];
} HlRowKey;

#define HL_ROW_KEY(...) ((HlRowKey){{__VA_ARGS__}})

/* Its high bits are the best mixed. */
static inline guint hl_row_key_hash(const HlRowKey *key)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(key->numbers); i++)
        hash = (hash + key->numbers[i]) * golden_ratio;
    return (guint)(hash >> 32);
}

/* A GCompareDataFunc for keys, or for rows. */
HL_API int hl_row_keys_compare(const void *left, const void *right, void *unused);

/* `clear` frees what a row points to, or is NULL. */
HL_API GHashTable *hl_keyed_table_new(GDestroyNotify clear);

HL_API void *hl_keyed_table_find(GHashTable *table, HlRowKey key);

/* The row with that key. One that is new has zeros for the rest of its `row_size`. */
HL_API void *hl_keyed_table_ensure(GHashTable *table, HlRowKey key, size_t row_size);

G_END_DECLS
