/* See unwind-queue.h. The batches form a ring: before one is filled again, its samples are awaited
 * and delivered. */
#include "unwind-queue.h"

#include <hotloupe/parallel.h>

enum {
    BATCHES_PER_THREAD = 3,
    BATCH_BYTES = 512 << 10,
};

typedef struct {
    PerfSample sample; /* its cursors point into the batch */
    PerfTask task;
    bool is_jvm;
    bool has_copy;
    PerfUnwound unwound;
    guint first_word; /* of `unwound`, in the batch's words */
} Item;

typedef struct {
    uint8_t *bytes; /* the records */
    size_t n_bytes;
    GArray *items;
    GArray *words;
} Batch;

/* A thread's own. */
typedef struct {
    PerfRuleCache *cache;
    uint64_t *words;
} Unwinder;

struct PerfUnwindQueue {
    const PerfRecording *recording;
    GMutex *builder_lock;
    PerfDeliver deliver;
    void *data;

    PerfRules *rules;
    HlRing *ring;
    Unwinder unwinders[HL_MAX_SLICES];
    unsigned n_threads;
    Batch batches[HL_MAX_SLICES * BATCHES_PER_THREAD];
    unsigned n_batches;
    unsigned current;
};

static void unwind_batch(void *data, guint index, guint thread)
{
    const PerfUnwindQueue *queue = data;
    const Unwinder *own = &queue->unwinders[thread];
    const Batch *batch = &queue->batches[index];
    for (guint i = 0; i < batch->items->len; i++) {
        Item *item = &g_array_index(batch->items, Item, i);
        item->unwound.words = own->words;
        item->has_copy = perf_unwind(&item->sample, queue->recording->architecture,
                                     item->task.process, item->is_jvm, own->cache, &item->unwound);
        item->first_word = batch->words->len;
        g_array_append_vals(batch->words, own->words, (guint)item->unwound.n_words);
    }
}

PerfUnwindQueue *perf_unwind_queue_new(const PerfRecording *recording, HlBuilder *builder,
                                       GMutex *builder_lock, GTree *replacements,
                                       PerfDeliver deliver, void *data)
{
    PerfUnwindQueue *queue = g_new(PerfUnwindQueue, 1);
    *queue = (PerfUnwindQueue){recording, builder_lock, deliver, data};
    queue->rules = perf_rules_new(builder, builder_lock, replacements);
    queue->n_threads = hl_count_threads();
    queue->n_batches = queue->n_threads * BATCHES_PER_THREAD;
    for (unsigned i = 0; i < queue->n_batches; i++)
        queue->batches[i] = (Batch){
            .bytes = g_malloc(BATCH_BYTES),
            .items = g_array_new(FALSE, FALSE, sizeof(Item)),
            .words = g_array_sized_new(FALSE, FALSE, sizeof(uint64_t), PERF_MAX_UNWOUND_WORDS),
        };
    for (unsigned i = 0; i < queue->n_threads; i++)
        queue->unwinders[i] =
            (Unwinder){perf_rule_cache_new(queue->rules), g_new(uint64_t, PERF_MAX_UNWOUND_WORDS)};
    queue->ring = hl_ring_new(&(HlRingPlan){sizeof(HlRingPlan), queue->n_batches, queue->n_threads,
                                            unwind_batch, .data = queue});
    return queue;
}

static void deliver_batch(PerfUnwindQueue *queue, Batch *batch)
{
    g_mutex_lock(queue->builder_lock);
    for (guint i = 0; i < batch->items->len; i++) {
        Item *item = &g_array_index(batch->items, Item, i);
        item->unwound.words = &g_array_index(batch->words, uint64_t, item->first_word);
        queue->deliver(&item->sample, item->task, item->has_copy ? &item->unwound : NULL,
                       queue->data);
    }
    g_mutex_unlock(queue->builder_lock);
    g_array_set_size(batch->items, 0);
    g_array_set_size(batch->words, 0);
    batch->n_bytes = 0;
}

/* Sends off the current batch, and empties the next. */
static void turn_ring(PerfUnwindQueue *queue)
{
    queue->current = hl_ring_turn(queue->ring);
    deliver_batch(queue, &queue->batches[queue->current]);
}

static void move_cursor(HlCursor *cursor, const uint8_t *from, const uint8_t *to)
{
    if (cursor->at)
        cursor->at = to + (cursor->at - from);
}

void perf_unwind_queue_add(PerfUnwindQueue *queue, const PerfRecord *record,
                           const PerfSample *sample, PerfTask task, bool is_jvm)
{
    const HlCursor *body = &record->body;
    size_t room = MAX(body->left, sizeof(Item)); /* which also bounds the number of items */
    if (room > BATCH_BYTES - queue->batches[queue->current].n_bytes)
        turn_ring(queue);
    Batch *batch = &queue->batches[queue->current];
    uint8_t *copy = memcpy(batch->bytes + batch->n_bytes, body->at, body->left);
    batch->n_bytes += room;

    Item item = {*sample, task, is_jvm};
    move_cursor(&item.sample.counts, body->at, copy);
    move_cursor(&item.sample.chain, body->at, copy);
    move_cursor(&item.sample.rest, body->at, copy);
    g_array_append_val(batch->items, item);
}

void perf_unwind_queue_flush(PerfUnwindQueue *queue)
{
    if (queue->batches[queue->current].items->len > 0)
        turn_ring(queue);
    hl_ring_wait(queue->ring);
    for (unsigned i = 1; i < queue->n_batches; i++)
        deliver_batch(queue, &queue->batches[(queue->current + i) % queue->n_batches]);
}

void perf_unwind_queue_outdate_mappings(PerfUnwindQueue *queue)
{
    perf_rules_outdate_caches(queue->rules);
}

void perf_unwind_queue_finish(PerfUnwindQueue *queue)
{
    perf_unwind_queue_flush(queue);
    hl_ring_free(queue->ring);
    for (unsigned i = 0; i < queue->n_threads; i++) {
        perf_rule_cache_free(queue->unwinders[i].cache);
        g_free(queue->unwinders[i].words);
    }
    for (unsigned i = 0; i < queue->n_batches; i++) {
        g_free(queue->batches[i].bytes);
        g_array_unref(queue->batches[i].items);
        g_array_unref(queue->batches[i].words);
    }
    perf_rules_free(queue->rules);
    g_free(queue);
}
