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

static inline void count_in(const Level *level, Row *row, uint32_t index, int64_t weight)
{
    if (level->counted)
        g_array_append_vals(level->counted, &(double){(double)weight}, 1);
    /* Markers' lengths, unlike samples' weights, may overflow. */
    row->total += MIN(weight, INT64_MAX - row->total);
    row->min = row->count ? MIN(row->min, weight) : weight;
    if (weight > row->max || row->count == 0) {
        row->max = weight;
        row->heaviest = index;
    }
    row->count++;
}

static void count_markers(const Level *level, Row *row, const Item *items)
{
    const Pivot *pivot = level->pivot;
    g_autofree HlMarkerId *markers = g_new(HlMarkerId, row->n_items);
    for (uint32_t i = 0; i < row->n_items; i++)
        markers[i] = (uint32_t)items[i];
    g_autoptr(GArray) events = hl_profile_join_markers(pivot->profile, markers, row->n_items);
    for (guint i = 0; i < events->len; i++) {
        const HlMarkerEvent *event = &g_array_index(events, HlMarkerEvent, i);
        count_in(level, row, event->first, event->time.end_ns - event->time.start_ns);
    }
}

/* A frame's row has the whole time of its scopes, and any other row their own time. */
static void count_scopes(const Level *level, Row *row, const Item *items, const int64_t *weights)
{
    const HlSnapshot *snapshot = level->pivot->snapshot;
    const HlSamples *samples = hl_snapshot_get_weighed_samples(snapshot);
    bool is_of_stack = level->pivot->keys[level->key].kind == KEY_STACK;
    g_autofree Item *pieces = g_new(Item, row->n_items);
    g_autofree Item *spare = g_new(Item, row->n_items);
    for (uint32_t i = 0; i < row->n_items; i++) {
        uint32_t index = (uint32_t)items[i];
        HlNodeId node = is_of_stack ? row->value : samples->node[index];
        pieces[i] = (Item)hl_snapshot_find_scope(snapshot, samples, index, node) << 32 | i;
    }
    sort_items(&pieces, &spare, row->n_items);
    for (uint32_t i = 0; i < row->n_items;) {
        HlMarkerId scope = get_value(pieces[i]);
        uint32_t first = (uint32_t)pieces[i++];
        int64_t weight = weights[first];
        for (; i < row->n_items && scope != HL_NONE && get_value(pieces[i]) == scope; i++)
            weight += weights[(uint32_t)pieces[i]];
        count_in(level, row, (uint32_t)items[first], weight);
    }
}

static void measure(Level *level, Row *row, const Item *items)
{
    guint first = level->measures->len;
    row->place = first / level->pivot->n_measured;
    g_array_set_size(level->measures, first + level->pivot->n_measured);
    figures_measure(level->pivot, items, row->n_items, level->counted,
                    &g_array_index(level->measures, double, first));
    if (level->counted)
        g_array_set_size(level->counted, 0);
}

/* Adds the row of the items from `first` on whose values are below `bound`. Returns where they end.
 */
static uint32_t add_row(Level *level, Row row, uint32_t first, uint32_t end, uint64_t bound)
{
    const Item *items = (const Item *)g_bytes_get_data(level->items, NULL) + first;
    const int64_t *weights = (const int64_t *)g_bytes_get_data(level->weights, NULL) + first;
    const Pivot *pivot = level->pivot;
    while (row.n_items < end - first && get_value(items[row.n_items]) < bound)
        row.n_items++;
    if (row.n_items == 0)
        return first;
    row.first = first;
    row.has_callees = get_value(items[row.n_items - 1]) != row.value;
    if (pivot->source == SOURCE_MARKERS) {
        count_markers(level, &row, items);
    } else if (pivot->source == SOURCE_SAMPLES && pivot->of_scopes) {
        count_scopes(level, &row, items, weights);
    } else {
        for (uint32_t i = 0; i < row.n_items; i++)
            count_in(level, &row, (uint32_t)items[i], weights[i]);
    }
    if (pivot->n_measured > 0)
        measure(level, &row, items);
    g_array_append_vals(level->rows, &row, 1);
    return first + row.n_items;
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

/* The larger comes first. */
static int compare_amounts(int64_t a, int64_t b)
{
    return (a < b) - (a > b);
}

/* Blank ones come last. */
static int compare_figures(const Level *level, const Figure *figure, const Row *a, const Row *b)
{
    HlCell first = {sizeof first};
    HlCell second = {sizeof second};
    figure_describe(level, figure, a, &first);
    figure_describe(level, figure, b, &second);
    if (first.is_blank || second.is_blank)
        return first.is_blank - second.is_blank;
    return figure->series ? (first.real < second.real) - (first.real > second.real)
                          : compare_amounts(first.number, second.number);
}

static int compare_rows(const void *left, const void *right, void *data)
{
    const Level *level = data;
    const Figure *figure = level->pivot->figures;
    const Row *a = left;
    const Row *b = right;
    bool is_total = !figure->series && figure->statistic == STATISTIC_SUM;
    int order = is_total ? 0 : compare_figures(level, figure, a, b);
    order = order ? order : compare_amounts(a->total, b->total);
    return order ? order : compare_amounts(a->count, b->count);
}

static void finish(Level *level)
{
    g_array_sort_with_data(level->rows, compare_rows, level);
    g_clear_pointer(&level->counted, g_array_unref);
}

static Level *level_new(Pivot *pivot, guint key, const Level *parent, const Row *row)
{
    Level level = {pivot_ref(pivot), key, g_new(Row, key + 1),
                   .rows = g_array_new(FALSE, FALSE, sizeof(Row)),
                   .measures = g_array_new(FALSE, FALSE, sizeof(double))};
    for (guint i = 0; i < pivot->n_series && !level.counted; i++)
        level.counted = pivot->series[i].values ? NULL : g_array_new(FALSE, FALSE, sizeof(double));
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
    for (uint32_t i = 0; i < count && pivot->source == SOURCE_SAMPLES; i++)
        weights[i] = of_samples[(uint32_t)items[i]];
    for (uint32_t i = 0; i < count && pivot->source == SOURCE_EVENTS; i++)
        weights[i] = MAX(pivot->log->duration_ns[pivot_get_event(pivot, (uint32_t)items[i])], 0);
    level->items = g_bytes_new_take(items, (count + 1) * sizeof *items);
    level->weights = g_bytes_new_take(weights, (count + 1) * sizeof *weights);

    if (key->kind == KEY_STACK) {
        add_callees(level, HL_ROOT, 0, count);
    } else {
        for (uint32_t i = 0; i < count;)
            i = add_row(level, (Row){get_value(items[i])}, i, count,
                        get_value(items[i]) + UINT64_C(1));
    }
    finish(level);
}

Level *level_new_top(Pivot *pivot)
{
    bool of_markers = pivot->source == SOURCE_MARKERS;
    uint32_t end = pivot->events ? pivot->events->len
                   : of_markers  ? hl_profile_count_markers(pivot->profile)
                                 : hl_snapshot_get_weighed_samples(pivot->snapshot)->count;
    g_autofree Item *items = g_new(Item, end + 1);
    uint32_t count = 0;
    for (uint32_t index = 0; index < end; index++) {
        if (!of_markers || hl_snapshot_keeps_marker(pivot->snapshot, index))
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
        add_callees(below, row->value, row->first, row->first + row->n_items);
        finish(below);
    } else {
        group(below, (const Item *)g_bytes_get_data(level->items, NULL) + row->first, row->n_items);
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
    g_array_unref(level->measures);
    g_bytes_unref(level->items);
    g_bytes_unref(level->weights);
    g_free(level->ancestors);
    pivot_unref(level->pivot);
    g_free(level);
}
