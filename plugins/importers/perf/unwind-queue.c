/* See unwind-queue.h. The batches form a ring: before one is filled again, its samples are awaited
 * and delivered. */
#include "unwind-queue.h"

enum {
    MAX_THREADS = 8, /* more would only wait for the one that reads */
    BATCHES_PER_THREAD = 3,
    BATCH_BYTES = 512 << 10,
};

typedef struct {
    PerfSample sample; /* its cursors point into the batch */
    PerfTask task;
    bool has_copy;
    PerfUnwound unwound;
    guint first_word; /* of `unwound`, in the batch's words */
} Item;

typedef struct {
    uint8_t *bytes; /* the records */
    size_t n_bytes;
    GArray *items;
    GArray *words;
    GAsyncQueue *done; /* gets the batch when a thread is through with it */
    bool is_out;
} Batch;

struct PerfUnwindQueue {
    const PerfRecording *recording;
    GMutex *builder_lock;
    PerfDeliver deliver;
    void *data;

    PerfRules *rules;
    GAsyncQueue *waiting; /* batches; the queue itself tells a thread to end */
    GThread *threads[MAX_THREADS];
    unsigned n_threads;
    Batch batches[MAX_THREADS * BATCHES_PER_THREAD];
    unsigned n_batches;
    unsigned current;
};

static void *unwind_batches(void *data)
{
    PerfUnwindQueue *queue = data;
    g_autoptr(PerfRuleCache) cache = perf_rule_cache_new(queue->rules);
    g_autofree uint64_t *words = g_new(uint64_t, PERF_MAX_UNWOUND_WORDS);
    for (void *next; (next = g_async_queue_pop(queue->waiting)) != queue;) {
        Batch *batch = next;
        for (guint i = 0; i < batch->items->len; i++) {
            Item *item = &g_array_index(batch->items, Item, i);
            item->unwound.words = words;
            item->has_copy = perf_unwind(&item->sample, queue->recording->architecture,
                                         item->task.process, cache, &item->unwound);
            item->first_word = batch->words->len;
            g_array_append_vals(batch->words, words, (guint)item->unwound.n_words);
        }
        g_async_queue_push(batch->done, batch);
    }
    return NULL;
}

PerfUnwindQueue *perf_unwind_queue_new(const PerfRecording *recording, HlBuilder *builder,
                                       GMutex *builder_lock, PerfDeliver deliver, void *data)
{
    PerfUnwindQueue *queue = g_new(PerfUnwindQueue, 1);
    *queue = (PerfUnwindQueue){recording, builder_lock, deliver, data};
    queue->rules = perf_rules_new(builder, builder_lock);
    queue->waiting = g_async_queue_new();
    queue->n_threads = MIN(g_get_num_processors(), MAX_THREADS);
    queue->n_batches = queue->n_threads * BATCHES_PER_THREAD;
    for (unsigned i = 0; i < queue->n_batches; i++)
        queue->batches[i] = (Batch){
            .bytes = g_malloc(BATCH_BYTES),
            .items = g_array_new(FALSE, FALSE, sizeof(Item)),
            .words = g_array_sized_new(FALSE, FALSE, sizeof(uint64_t), PERF_MAX_UNWOUND_WORDS),
            .done = g_async_queue_new(),
        };
    for (unsigned i = 0; i < queue->n_threads; i++)
        queue->threads[i] = g_thread_new("hl-unwind", unwind_batches, queue);
    return queue;
}

static void deliver_batch(PerfUnwindQueue *queue, Batch *batch)
{
    g_async_queue_pop(batch->done);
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
    batch->is_out = false;
}

/* Sends off the current batch, and empties the next. */
static void turn_ring(PerfUnwindQueue *queue)
{
    Batch *batch = &queue->batches[queue->current];
    batch->is_out = batch->items->len > 0;
    if (batch->is_out)
        g_async_queue_push(queue->waiting, batch);
    queue->current = (queue->current + 1) % queue->n_batches;
    if (queue->batches[queue->current].is_out)
        deliver_batch(queue, &queue->batches[queue->current]);
}

static void move_cursor(HlCursor *cursor, const uint8_t *from, const uint8_t *to)
{
    if (cursor->at)
        cursor->at = to + (cursor->at - from);
}

void perf_unwind_queue_add(PerfUnwindQueue *queue, const PerfRecord *record,
                           const PerfSample *sample, PerfTask task)
{
    const HlCursor *body = &record->body;
    size_t room = MAX(body->left, sizeof(Item)); /* which also bounds the number of items */
    if (room > BATCH_BYTES - queue->batches[queue->current].n_bytes)
        turn_ring(queue);
    Batch *batch = &queue->batches[queue->current];
    uint8_t *copy = memcpy(batch->bytes + batch->n_bytes, body->at, body->left);
    batch->n_bytes += room;

    Item item = {*sample, task};
    move_cursor(&item.sample.counts, body->at, copy);
    move_cursor(&item.sample.chain, body->at, copy);
    move_cursor(&item.sample.rest, body->at, copy);
    g_array_append_val(batch->items, item);
}

void perf_unwind_queue_flush(PerfUnwindQueue *queue)
{
    for (unsigned i = 0; i < queue->n_batches; i++)
        turn_ring(queue);
}

void perf_unwind_queue_outdate_mappings(PerfUnwindQueue *queue)
{
    perf_rules_outdate_caches(queue->rules);
}

void perf_unwind_queue_finish(PerfUnwindQueue *queue)
{
    perf_unwind_queue_flush(queue);
    for (unsigned i = 0; i < queue->n_threads; i++)
        g_async_queue_push(queue->waiting, queue);
    for (unsigned i = 0; i < queue->n_threads; i++)
        g_thread_join(queue->threads[i]);
    for (unsigned i = 0; i < queue->n_batches; i++) {
        g_free(queue->batches[i].bytes);
        g_array_unref(queue->batches[i].items);
        g_array_unref(queue->batches[i].words);
        g_async_queue_unref(queue->batches[i].done);
    }
    g_async_queue_unref(queue->waiting);
    perf_rules_free(queue->rules);
    g_free(queue);
}
