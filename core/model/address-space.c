/* See address-space.h. The index is a segment tree, so that a lookup stays logarithmic even where a
 * JIT reuses one address a million times.
 *
 * The ends of all changes cut the addresses into slices, which are the tree's leaves. A change is
 * listed, in order of time, in the few nodes that together cover its slices. The changes to one
 * address are then those listed on the way from its leaf to the root:
 *
 *     node 1      [ exec                      ]
 *     nodes 2-3   [ libc        ][            ]
 *     nodes 4-7   [     ][ JIT  ][ libc ][    ]
 */
#include "model/address-space.h"

#include <stdlib.h>

struct HlSpaceIndex {
    uint64_t *slice_starts; /* ascending, from 0 */
    size_t n_slices;
    size_t *list_starts; /* for each node, and one past the last, its place in `lists` */
    uint32_t *lists;     /* indices of changes, which are sorted by time */
};
typedef struct HlSpaceIndex Index;

static void index_free(Index *index)
{
    g_free(index->slice_starts);
    g_free(index->list_starts);
    g_free(index->lists);
    g_free(index);
}

static int compare_addresses(const void *a, const void *b)
{
    return HL_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static int compare_times(const void *a, const void *b, void *unused)
{
    return HL_COMPARE(((const HlSpaceChange *)a)->time_ns, ((const HlSpaceChange *)b)->time_ns);
}

static size_t find_leaf(const Index *index, uint64_t address)
{
    size_t low = 0;
    for (size_t high = index->n_slices; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (index->slice_starts[middle] <= address)
            low = middle;
        else
            high = middle;
    }
    return index->n_slices + low;
}

static void cut_slices(Index *index, const HlSpaceChange *changes, uint32_t count)
{
    size_t n_ends = (size_t)count * 2 + 1;
    uint64_t *starts = index->slice_starts = g_new0(uint64_t, n_ends);
    for (size_t i = 0; i < count; i++) {
        starts[2 * i] = changes[i].first;
        starts[2 * i + 1] = changes[i].last + 1; /* the top wraps to 0, which is there anyway */
    }
    qsort(starts, n_ends, sizeof *starts, compare_addresses);
    for (size_t i = 0; i < n_ends; i++) {
        if (i == 0 || starts[i] != starts[i - 1])
            starts[index->n_slices++] = starts[i];
    }
}

/* Without `lists` this counts a node's changes; with them it fills the node from its end. */
static void list_in_node(Index *index, size_t node, uint32_t change)
{
    if (index->lists)
        index->lists[--index->list_starts[node]] = change;
    else
        index->list_starts[node]++;
}

static void list_changes(Index *index, const HlSpaceChange *changes, uint32_t count)
{
    for (uint32_t i = count; i-- > 0;) {
        size_t low = find_leaf(index, changes[i].first);
        size_t high = find_leaf(index, changes[i].last) + 1;
        for (; low < high; low /= 2, high /= 2) {
            if (low % 2)
                list_in_node(index, low++, i);
            if (high % 2)
                list_in_node(index, --high, i);
        }
    }
}

static Index *index_new(HlVector *changes)
{
    Index *index = g_new0(Index, 1);
    /* This sort is stable, so of two changes at one time the later call stays the later. */
    g_qsort_with_data(changes->data, (int)changes->count, sizeof(HlSpaceChange), compare_times,
                      NULL);
    cut_slices(index, changes->data, changes->count);

    size_t n_nodes = 2 * index->n_slices;
    index->list_starts = g_new0(size_t, n_nodes + 1);
    list_changes(index, changes->data, changes->count);
    for (size_t node = 1; node <= n_nodes; node++)
        index->list_starts[node] += index->list_starts[node - 1];
    index->lists = g_new(uint32_t, index->list_starts[n_nodes] + 1);
    list_changes(index, changes->data, changes->count);
    return index;
}

bool hl_address_space_add(HlAddressSpace *space, const HlSpaceChange *change)
{
    HlSpaceChange *slot = HL_PUSH(&space->changes, HlSpaceChange);
    if (slot)
        *slot = *change;
    g_clear_pointer(&space->index, index_free);
    return slot != NULL;
}

void hl_address_space_clear(HlAddressSpace *space)
{
    hl_vector_clear(&space->changes);
    g_clear_pointer(&space->index, index_free);
}

const HlSpaceChange *hl_address_space_find(HlAddressSpace *space, uint64_t address, int64_t time_ns,
                                           HlTimeRange *steady)
{
    *steady = (HlTimeRange){HL_TIME_MIN, HL_TIME_MAX};
    if (space->changes.count == 0)
        return NULL;
    if (!space->index)
        space->index = index_new(&space->changes);

    const Index *index = space->index;
    const HlSpaceChange *changes = space->changes.data;
    const HlSpaceChange *latest = NULL;
    for (size_t node = find_leaf(index, address); node > 0; node /= 2) {
        size_t start = index->list_starts[node];
        size_t end = index->list_starts[node + 1];
        size_t later = start;
        for (size_t high = end; later < high;) {
            size_t middle = later + (high - later) / 2;
            if (changes[index->lists[middle]].time_ns <= time_ns)
                later = middle + 1;
            else
                high = middle;
        }
        if (later < end)
            steady->end_ns = MIN(steady->end_ns, changes[index->lists[later]].time_ns);
        if (later > start && (!latest || &changes[index->lists[later - 1]] > latest))
            latest = &changes[index->lists[later - 1]];
    }
    if (latest)
        steady->start_ns = latest->time_ns;
    return latest;
}
