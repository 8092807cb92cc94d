/* See keyed-table.h. A row is both key and value, so GLib clears it as one and frees it as the
 * other.
 */
#include <hotloupe/keyed-table.h>
#include <string.h>

static guint hash_key(const void *key)
{
    return hl_row_key_hash(key);
}

int hl_row_keys_compare(const void *left, const void *right, void *unused)
{
    const uint64_t *a = ((const HlRowKey *)left)->numbers;
    const uint64_t *b = ((const HlRowKey *)right)->numbers;
    size_t i = a[0] != b[0] ? 0 : a[1] != b[1] ? 1 : 2;
    return (a[i] > b[i]) - (a[i] < b[i]);
}

static gboolean equal_keys(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(HlRowKey)) == 0;
}

GHashTable *hl_keyed_table_new(GDestroyNotify clear)
{
    return g_hash_table_new_full(hash_key, equal_keys, clear, g_free);
}

void *hl_keyed_table_find(GHashTable *table, HlRowKey key)
{
    return g_hash_table_lookup(table, &key);
}

void *hl_keyed_table_ensure(GHashTable *table, HlRowKey key, size_t row_size)
{
    HlRowKey *row = hl_keyed_table_find(table, key);
    if (!row) {
        row = g_malloc0(row_size);
        *row = key;
        g_hash_table_add(table, row);
    }
    return row;
}
