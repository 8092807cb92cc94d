/* A hash table of structs that begin with a PerfKey. It owns them. */
#pragma once

#include <hotloupe/types.h>

typedef struct {
    uint64_t major;
    uint64_t minor;
} PerfKey;

static inline guint perf_key_hash(const void *data)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    const PerfKey *key = data;
    return (guint)((key->major * golden_ratio + key->minor) * golden_ratio >> 32);
}

static inline gboolean perf_key_equal(const void *left, const void *right)
{
    const PerfKey *a = left;
    const PerfKey *b = right;
    return a->major == b->major && a->minor == b->minor;
}

static inline int perf_key_compare(const void *left, const void *right, void *unused)
{
    const PerfKey *a = left;
    const PerfKey *b = right;
    if (a->major != b->major)
        return a->major < b->major ? -1 : 1;
    return (a->minor > b->minor) - (a->minor < b->minor);
}

static inline GHashTable *perf_table_new(void)
{
    return g_hash_table_new_full(perf_key_hash, perf_key_equal, g_free, NULL);
}

static inline void *perf_table_find(GHashTable *table, uint64_t major, uint64_t minor)
{
    return g_hash_table_lookup(table, &(PerfKey){major, minor});
}

/* The entry with that key, added with `size` zeroed bytes if there is none. */
static inline void *perf_table_ensure(GHashTable *table, uint64_t major, uint64_t minor,
                                      size_t size)
{
    PerfKey *entry = perf_table_find(table, major, minor);
    if (!entry) {
        entry = g_malloc0(size);
        *entry = (PerfKey){major, minor};
        g_hash_table_add(table, entry);
    }
    return entry;
}
