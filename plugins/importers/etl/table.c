/* See table.h. A row is both key and value, so GLib clears it as one and frees it as the other. */
#include "table.h"

#include <string.h>

static guint hash_key(const void *data)
{
    const EtlKey *key = data;
    uint64_t hash = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(key->parts); i++)
        hash = (hash + key->parts[i]) * UINT64_C(0x9e3779b97f4a7c15);
    return (guint)(hash >> 32);
}

static gboolean equal_keys(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(EtlKey)) == 0;
}

GHashTable *etl_table_new(GDestroyNotify clear)
{
    return g_hash_table_new_full(hash_key, equal_keys, clear, g_free);
}

void *etl_table_find(GHashTable *table, EtlKey key)
{
    return g_hash_table_lookup(table, &key);
}

void *etl_table_ensure(GHashTable *table, EtlKey key, size_t row_size)
{
    EtlKey *row = etl_table_find(table, key);
    if (!row) {
        row = g_malloc0(row_size);
        *row = key;
        g_hash_table_add(table, row);
    }
    return row;
}
