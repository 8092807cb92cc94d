/* See keys.h. */
#include "keys.h"

typedef struct {
    int64_t ticks; /* first, for ticks.h */
    uint32_t first_use;
} Definition;

typedef struct {
    HlRowKey key;
    GArray *definitions;
    bool is_sorted;
} History;

struct EtlKeys {
    GHashTable *histories;
    GArray *uses;
};

static void clear_history(void *data)
{
    g_array_unref(((History *)data)->definitions);
}

EtlKeys *etl_keys_new(void)
{
    EtlKeys *keys = g_new(EtlKeys, 1);
    *keys =
        (EtlKeys){hl_keyed_table_new(clear_history), g_array_new(FALSE, FALSE, sizeof(EtlKeyUse))};
    return keys;
}

void etl_keys_free(EtlKeys *keys)
{
    g_hash_table_unref(keys->histories);
    g_array_unref(keys->uses);
    g_free(keys);
}

void etl_keys_announce(EtlKeys *keys, uint64_t key, int64_t ticks)
{
    History *history = hl_keyed_table_ensure(keys->histories, HL_ROW_KEY(key), sizeof *history);
    if (!history->definitions)
        history->definitions = g_array_new(FALSE, FALSE, sizeof(Definition));
    Definition definition = {ticks, HL_NONE};
    g_array_append_val(history->definitions, definition);
}

static Definition *find_definition(EtlKeys *keys, uint64_t key, int64_t ticks)
{
    History *history = hl_keyed_table_find(keys->histories, HL_ROW_KEY(key));
    if (!history)
        return NULL;
    if (!history->is_sorted)
        etl_sort_by_ticks(history->definitions);
    history->is_sorted = true;
    guint index = etl_bisect(history->definitions, ticks);
    return index < history->definitions->len
               ? &g_array_index(history->definitions, Definition, index)
               : NULL;
}

bool etl_keys_add_use(EtlKeys *keys, uint64_t key, const EtlClaim *claim, bool is_kernel)
{
    Definition *definition = find_definition(keys, key, claim->written_ticks);
    if (!definition)
        return false;
    EtlKeyUse use = {*claim, is_kernel, definition->first_use};
    definition->first_use = keys->uses->len;
    g_array_append_val(keys->uses, use);
    return true;
}

bool etl_keys_are_defined(const EtlKeys *keys)
{
    return g_hash_table_size(keys->histories) > 0;
}

static const EtlKeyUse *get_use(const EtlKeys *keys, uint32_t index)
{
    return index == HL_NONE ? NULL : &g_array_index(keys->uses, EtlKeyUse, index);
}

const EtlKeyUse *etl_keys_take_uses(EtlKeys *keys, uint64_t key, int64_t ticks)
{
    Definition *definition = find_definition(keys, key, ticks);
    if (!definition)
        return NULL;
    const EtlKeyUse *first = get_use(keys, definition->first_use);
    definition->first_use = HL_NONE;
    return first;
}

const EtlKeyUse *etl_keys_get_next_use(const EtlKeys *keys, const EtlKeyUse *use)
{
    return get_use(keys, use->next);
}
