/* Makes the rows below one row. Only what is opened is ever made. */
#include "pivot.h"

enum {
    RADIX_BITS = 11,
    FEW_ITEMS = 200, /* that comparing sorts sooner */
};

static uint32_t get_value(Item item)
{
    return (uint32_t)(item >> 32);
}

static int compare_items(const void *left, const void *right)
{
    Item a = *(const Item *)left;
    Item b = *(const Item *)right;
    return (a > b) - (a < b);
}

/* Sorts by value. Afterwards either array may be the other. */
static void sort_items(Item **items, Item **spare, uint32_t count)
{
    if (count < FEW_ITEMS) {
        qsort(*items, count, sizeof(Item), compare_items);
        return;
    }
    Item differing = 0;
    for (uint32_t i = 0; i < count; i++)
        differing |= (*items)[i] ^ (*items)[0];
    const uint32_t mask = (1 << RADIX_BITS) - 1;
    for (int shift = 32; shift < 64 && differing >> shift; shift += RADIX_BITS) {
        Item *from = *items;
        Item *to = *spare;
        uint32_t places[(1 << RADIX_BITS) + 1] = {0};
        for (uint32_t i = 0; i < count; i++)
            places[(from[i] >> shift & mask) + 1]++;
        for (uint32_t digit = 0; digit < mask; digit++)
            places[digit + 1] += places[digit];
        for (uint32_t i = 0; i < count; i++)
            to[places[from[i] >> shift & mask]++] = from[i];
        *items = to;
        *spare = from;
    }
}

/* Adds the row of the items from `first` on whose values are below `bound`. Returns where they end.
 */
static uint32_t add_row(Level *level, Row row, uint32_t first, uint32_t end, uint64_t bound)
{
    const Item *items = g_bytes_get_data(level->items, NULL);
    const int64_t *weights = g_bytes_get_data(level->weights, NULL);
    uint32_t i = first;
    uint32_t heaviest = first;
    uint64_t total = 0; /* markers' lengths, unlike samples' weights, may overflow */
    row.min = INT64_MAX;
    for (; i < end && get_value(items[i]) < bound; i++) {
        total = MIN(total + (uint64_t)weights[i], INT64_MAX);
        row.min = MIN(row.min, weights[i]);
        if (weights[i] > row.max) {
            row.max = weights[i];
            heaviest = i;
        }
    }
    if (i == first)
        return i;
    row.first = first;
    row.count = i - first;
    row.total = (int64_t)total;
    row.heaviest = (uint32_t)items[heaviest];
    row.has_callees = get_value(items[i - 1]) != row.value;
    g_array_append_val(level->rows, row);
    return i;
}

/* In order of their leaves, the items of a subtree lie together. */
static void add_callees(Level *level, HlNodeId node, uint32_t first, uint32_t end)
{
    const HlTree *tree = hl_snapshot_get_tree(level->pivot->snapshot);
    first = add_row(level, (Row){node, .is_self = true}, first, end, node + 1);
    if (level->key + 1 == level->pivot->n_keys)
        g_array_set_size(level->rows, 0); /* nothing would go below it */
    for (HlNodeId child = node + 1; first < end; child = tree->end[child])
        first = add_row(level, (Row){child}, first, end, tree->end[child]);
}

static int compare_rows(const void *left, const void *right)
{
    const Row *a = left;
    const Row *b = right;
    if (a->total != b->total)
        return a->total < b->total ? 1 : -1;
    return (a->count < b->count) - (a->count > b->count);
}

static Level *level_new(Pivot *pivot, guint key, const Level *parent, const Row *row)
{
    Level level = {pivot_ref(pivot), key, g_new(Row, key + 1),
                   .rows = g_array_new(FALSE, FALSE, sizeof(Row))};
    for (guint i = 0; i < key; i++)
        level.ancestors[i] = *level_get_part(parent, row, i);
    return g_memdup2(&level, sizeof level);
}

static void group(Level *level, const Item *ungrouped, uint32_t count)
{
    const Pivot *pivot = level->pivot;
    const Key *key = &pivot->keys[level->key];
    Item *items = g_new(Item, count + 1);
    Item *spare = g_new(Item, count + 1);
    key_apply(pivot, key, ungrouped, count, items);
    sort_items(&items, &spare, count);

    int64_t *weights = (int64_t *)spare;
    const int64_t *of_samples = hl_snapshot_get_weighed_samples(pivot->snapshot)->weight;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = (uint32_t)items[i];
        const HlMarker *marker =
            pivot->of_markers ? hl_profile_get_marker(pivot->profile, index) : NULL;
        weights[i] = marker ? marker->time.end_ns - marker->time.start_ns : of_samples[index];
    }
    level->items = g_bytes_new_take(items, (count + 1) * sizeof *items);
    level->weights = g_bytes_new_take(weights, (count + 1) * sizeof *weights);

    if (key->kind == KEY_STACK) {
        add_callees(level, HL_ROOT, 0, count);
    } else {
        for (uint32_t i = 0; i < count;)
            i = add_row(level, (Row){get_value(items[i])}, i, count,
                        get_value(items[i]) + UINT64_C(1));
    }
    g_array_sort(level->rows, compare_rows);
}

Level *level_new_top(Pivot *pivot)
{
    uint32_t end = pivot->of_markers ? hl_profile_count_markers(pivot->profile)
                                     : hl_snapshot_get_weighed_samples(pivot->snapshot)->count;
    g_autofree Item *items = g_new(Item, end + 1);
    uint32_t count = 0;
    for (uint32_t index = 0; index < end; index++) {
        if (!pivot->of_markers || hl_snapshot_keeps_marker(pivot->snapshot, index))
            items[count++] = index;
    }
    Level *level = level_new(pivot, 0, NULL, NULL);
    group(level, items, count);
    return level;
}

static bool is_frame(const Level *level, const Row *row)
{
    return level->pivot->keys[level->key].kind == KEY_STACK && !row->is_self;
}

Level *level_new_below(const Level *level, const Row *row)
{
    Level *below = level_new(level->pivot, level->key + !is_frame(level, row), level, row);
    if (is_frame(level, row)) {
        below->items = g_bytes_ref(level->items);
        below->weights = g_bytes_ref(level->weights);
        add_callees(below, row->value, row->first, row->first + row->count);
        g_array_sort(below->rows, compare_rows);
    } else {
        group(below, (const Item *)g_bytes_get_data(level->items, NULL) + row->first, row->count);
    }
    return below;
}

bool level_can_open(const Level *level, const Row *row)
{
    return row->has_callees || level->key + 1 < level->pivot->n_keys;
}

void level_free(Level *level)
{
    g_array_unref(level->rows);
    g_bytes_unref(level->items);
    g_bytes_unref(level->weights);
    g_free(level->ancestors);
    pivot_unref(level->pivot);
    g_free(level);
}
