/* See cache.h. */
#include "query/cache.h"

#include "query/filter.h"
#include "query/runs.h"

enum {
    MAX_ENTRIES = 64,
    LEAST_BUDGET = 256 << 20,
    BUDGET_IN_TREES = 2,

    /* Of all their columns together. */
    NODE_BYTES = 15,
    SLOT_BYTES = 8,
    LEAF_BYTES = 12,
    SAMPLE_BYTES = 34,
};

/* A shape, or with `samples`, a filter's samples and weights in it. */
typedef struct {
    HlShape *shape;
    uint64_t bytes;

    HlFilteredSamples *samples;
    HlWeights *weights;
    GPtrArray *filter;
    HlMetricId metric;
    bool count;
    uint32_t n_functions;
} Entry;

struct HlQueryCache {
    HlSymbols *symbols;
    HlComparison *comparison; /* or NULL; only its files matter */
    HlShape *base;
    uint64_t budget;
    HlAttachment sites;

    GMutex lock;
    GQueue entries; /* Entry, the last used first. A shape comes before the samples in it */
    uint64_t bytes;
};

static void entry_free(void *data)
{
    Entry *entry = data;
    g_clear_pointer(&entry->weights, hl_weights_unref);
    g_clear_pointer(&entry->samples, hl_filtered_samples_unref);
    g_clear_pointer(&entry->filter, g_ptr_array_unref);
    hl_shape_unref(entry->shape);
    g_free(entry);
}

static uint64_t measure_shape(const HlShape *shape, const HlShape *base)
{
    uint64_t bytes = 0;
    if (!base || shape->tree != base->tree)
        bytes =
            (uint64_t)shape->tree->count * NODE_BYTES + (uint64_t)shape->slots->count * SLOT_BYTES;
    for (uint32_t i = 0; i < shape->n_metrics; i++)
        bytes += (uint64_t)shape->leaves[i].metric->count * LEAF_BYTES;
    return bytes;
}

/* --- The queue, under the lock --- */

static void move_to_front(HlQueryCache *self, GList *link)
{
    g_queue_unlink(&self->entries, link);
    g_queue_push_head_link(&self->entries, link);
}

static void drop(HlQueryCache *self, GList *link)
{
    self->bytes -= ((Entry *)link->data)->bytes;
    entry_free(link->data);
    g_queue_delete_link(&self->entries, link);
}

static void push(HlQueryCache *self, const Entry *entry)
{
    g_queue_push_head(&self->entries, g_memdup2(entry, sizeof *entry));
    self->bytes += entry->bytes;
}

/* Makes it the last that was used, and then keeps to the budget. */
static void use_shape(HlQueryCache *self, HlShape *shape)
{
    GList *link = self->entries.head;
    while (link && (((Entry *)link->data)->shape != shape || ((Entry *)link->data)->samples))
        link = link->next;
    if (link)
        move_to_front(self, link);
    else if (shape != self->base)
        push(self, &(Entry){g_atomic_rc_box_acquire(shape), measure_shape(shape, self->base)});
    while (self->bytes > self->budget || self->entries.length > MAX_ENTRIES)
        drop(self, self->entries.tail);
}

static GList *find_samples(const HlQueryCache *self, const HlQuery *query, const HlShape *shape)
{
    for (GList *link = self->entries.head; link; link = link->next) {
        const Entry *entry = link->data;
        if (entry->samples && entry->shape == shape && entry->metric == query->metric &&
            entry->count == query->count && hl_filters_equal(entry->filter, query->filter))
            return link;
    }
    return NULL;
}

/* --- Shapes --- */

static HlShape *choose_further(HlShape *best, HlShape *other, const HlQuery *query)
{
    return other && other->n_stack_steps > best->n_stack_steps &&
                   hl_shape_find_continuation(other, query) != G_MAXUINT
               ? other
               : best;
}

static HlShape *dup_furthest_shape(HlQueryCache *self, const HlQuery *query, HlShape *known)
{
    HL_LOCK(&self->lock);
    HlShape *best = choose_further(self->base, known, query);
    for (const GList *link = self->entries.head; link; link = link->next)
        best = choose_further(best, ((Entry *)link->data)->shape, query);
    return g_atomic_rc_box_acquire(best);
}

HlShape *hl_query_cache_dup_shape(HlQueryCache *cache, const HlQuery *query, HlShape *known,
                                  GCancellable *cancellable, GError **error)
{
    HlShape *shape = dup_furthest_shape(cache, query, known);
    guint index = hl_shape_find_continuation(shape, query);
    for (; index < query->filter->len; index++) {
        if (!hl_step_works_on_stacks(query->filter->pdata[index]))
            continue;
        HlShape *next = g_cancellable_set_error_if_cancelled(cancellable, error)
                            ? NULL
                            : hl_shape_take_step(shape, query, index, error);
        if (!next)
            break;
        hl_shape_unref(shape);
        shape = next;
    }
    HL_LOCK(&cache->lock);
    use_shape(cache, shape); /* even half way, since the next query may go on from there */
    if (index < query->filter->len)
        g_clear_pointer(&shape, hl_shape_unref);
    return shape;
}

/* --- Samples and weights --- */

HlFilteredSamples *hl_query_cache_find_samples(HlQueryCache *cache, const HlQuery *query,
                                               const HlShape *shape, uint32_t n_functions,
                                               HlWeights **weights)
{
    HL_LOCK(&cache->lock);
    const GList *link = find_samples(cache, query, shape);
    const Entry *entry = link ? link->data : NULL;
    *weights =
        entry && entry->n_functions == n_functions ? g_atomic_rc_box_acquire(entry->weights) : NULL;
    return entry ? g_atomic_rc_box_acquire(entry->samples) : NULL;
}

void hl_query_cache_store_samples(HlQueryCache *cache, const HlQuery *query, HlShape *shape,
                                  HlFilteredSamples *samples, uint32_t n_functions,
                                  HlWeights *weights)
{
    uint64_t bytes = (uint64_t)samples->columns.capacity * SAMPLE_BYTES +
                     (uint64_t)shape->slots->count * sizeof *weights->before +
                     (uint64_t)n_functions * sizeof *weights->functions;
    HL_LOCK(&cache->lock);
    GList *earlier = find_samples(cache, query, shape);
    if (earlier)
        drop(cache, earlier);
    push(cache, &(Entry){g_atomic_rc_box_acquire(shape), bytes, g_atomic_rc_box_acquire(samples),
                         g_atomic_rc_box_acquire(weights), g_ptr_array_ref(query->filter),
                         query->metric, query->count, n_functions});
    use_shape(cache, shape);
}

/* --- Life --- */

HlQueryCache *hl_query_cache_new(const HlQuery *query, GCancellable *cancellable, GError **error)
{
    HlShape *base = hl_shape_new(query, cancellable);
    if (!base) {
        if (!g_cancellable_set_error_if_cancelled(cancellable, error))
            hl_fail_memory(error);
        return NULL;
    }
    HlQueryCache *self = g_atomic_rc_box_new(HlQueryCache);
    *self = (HlQueryCache){hl_symbols_ref(query->symbols),
                           query->comparison ? hl_comparison_ref(query->comparison) : NULL, base,
                           MAX(LEAST_BUDGET, BUDGET_IN_TREES * measure_shape(base, NULL))};
    g_mutex_init(&self->lock);
    return self;
}

static void cache_clear(void *data)
{
    HlQueryCache *self = data;
    g_queue_clear_full(&self->entries, entry_free);
    g_mutex_clear(&self->lock);
    hl_attachment_clear(&self->sites);
    hl_shape_unref(self->base);
    g_clear_pointer(&self->comparison, hl_comparison_unref);
    hl_symbols_unref(self->symbols);
}

void hl_query_cache_unref(HlQueryCache *cache)
{
    g_atomic_rc_box_release_full(cache, cache_clear);
}

bool hl_query_cache_serves(const HlQueryCache *cache, const HlQuery *query)
{
    return cache->symbols == query->symbols &&
           hl_comparisons_share_files(cache->comparison, query->comparison);
}

HlAttachment *hl_query_cache_get_sites(HlQueryCache *cache)
{
    return &cache->sites;
}
