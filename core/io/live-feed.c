/* See live-feed.h. Byte N lies in chunk N / CHUNK_BYTES, and the chunks in use form a ring. */
#include "io/live-feed.h"

#include "base/base.h"

#include <glib/gi18n-lib.h>

enum {
    CHUNK_BYTES = 1 << 20,
    N_CHUNKS = 256, /* with all of them full, the recorder has to wait */
    N_SPARES = 16,
};

struct HlLiveFeed {
    HlLiveRead read;
    void *data;
    GThread *thread;

    GMutex lock; /* guards the members below */
    GCond changed;
    uint8_t *chunks[N_CHUNKS];
    GPtrArray *spares;
    uint64_t first_chunk;
    uint64_t size;
    uint64_t read_to;
    bool is_discarded;
    bool is_closed;
    bool has_ended;
};

static bool is_full(const HlLiveFeed *self)
{
    return self->size / CHUNK_BYTES - self->first_chunk == N_CHUNKS;
}

static void drop_chunks_before(HlLiveFeed *self, uint64_t offset)
{
    for (; self->first_chunk < MIN(offset, self->size) / CHUNK_BYTES; self->first_chunk++) {
        uint8_t *chunk = g_steal_pointer(&self->chunks[self->first_chunk % N_CHUNKS]);
        if (self->spares->len < N_SPARES)
            g_ptr_array_add(self->spares, chunk);
        else
            g_free(chunk);
        g_cond_broadcast(&self->changed);
    }
}

static void *pump(void *data)
{
    HlLiveFeed *self = data;
    HL_LOCK(&self->lock);
    for (int64_t got = 0; got >= 0 && !self->is_closed;) {
        if (self->is_discarded)
            drop_chunks_before(self, self->size);
        if (is_full(self)) {
            g_cond_wait(&self->changed, &self->lock);
            continue;
        }
        uint8_t **chunk = &self->chunks[self->size / CHUNK_BYTES % N_CHUNKS];
        if (!*chunk)
            *chunk = self->spares->len > 0
                         ? g_ptr_array_steal_index(self->spares, self->spares->len - 1)
                         : g_malloc(CHUNK_BYTES);
        uint8_t *room = *chunk + self->size % CHUNK_BYTES;
        size_t size = CHUNK_BYTES - self->size % CHUNK_BYTES;
        g_mutex_unlock(&self->lock);
        got = self->read(self->data, room, size);
        g_mutex_lock(&self->lock);
        if (got > 0) {
            self->size += MIN((uint64_t)got, size);
            g_cond_broadcast(&self->changed);
        }
    }
    self->has_ended = true;
    g_cond_broadcast(&self->changed);
    return NULL;
}

HlLiveFeed *hl_live_feed_new(HlLiveRead read, void *data)
{
    HlLiveFeed *self = g_new(HlLiveFeed, 1);
    *self = (HlLiveFeed){read, data, .spares = g_ptr_array_new_with_free_func(g_free)};
    g_mutex_init(&self->lock);
    g_cond_init(&self->changed);
    self->thread = g_thread_new("hl-feed", pump, self);
    return self;
}

static void raise_flag(HlLiveFeed *self, bool *flag)
{
    HL_LOCK(&self->lock);
    *flag = true;
    g_cond_broadcast(&self->changed);
}

void hl_live_feed_discard(HlLiveFeed *self)
{
    raise_flag(self, &self->is_discarded);
}

void hl_live_feed_close(HlLiveFeed *self)
{
    raise_flag(self, &self->is_closed);
    if (self->thread)
        g_thread_join(g_steal_pointer(&self->thread));
}

void hl_live_feed_free(HlLiveFeed *self)
{
    hl_live_feed_close(self);
    for (int i = 0; i < N_CHUNKS; i++)
        g_free(self->chunks[i]);
    g_ptr_array_unref(self->spares);
    g_cond_clear(&self->changed);
    g_mutex_clear(&self->lock);
    g_free(self);
}

bool hl_live_feed_wait(HlLiveFeed *self, uint64_t size, int64_t timeout_us)
{
    int64_t end_us = g_get_monotonic_time() + timeout_us;
    HL_LOCK(&self->lock);
    while (self->size < size && !self->has_ended && !is_full(self)) {
        if (timeout_us < 0)
            g_cond_wait(&self->changed, &self->lock);
        else if (!g_cond_wait_until(&self->changed, &self->lock, end_us))
            return self->size >= size;
    }
    return true;
}

uint64_t hl_live_feed_measure(HlLiveFeed *self)
{
    HL_LOCK(&self->lock);
    return self->size;
}

uint64_t hl_live_feed_measure_backlog(HlLiveFeed *self)
{
    HL_LOCK(&self->lock);
    return self->size - self->read_to;
}

int64_t hl_live_feed_read(HlLiveFeed *self, uint64_t offset, void *buffer, size_t size,
                          GError **error)
{
    HL_LOCK(&self->lock);
    for (;; g_cond_wait(&self->changed, &self->lock)) {
        drop_chunks_before(self, offset - MIN(offset, HL_LIVE_MEMORY_BYTES));
        if (self->size > offset || self->has_ended || size == 0)
            break;
    }
    if (offset / CHUNK_BYTES < self->first_chunk) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_PLUGIN,
                            _("Its importer went back to a part of the stream that is gone."));
        return -1;
    }
    size_t done = 0;
    while (done < size && offset < self->size) {
        size_t at = offset % CHUNK_BYTES;
        size_t part = (size_t)MIN(MIN(size - done, CHUNK_BYTES - at), self->size - offset);
        memcpy((uint8_t *)buffer + done, self->chunks[offset / CHUNK_BYTES % N_CHUNKS] + at, part);
        done += part;
        offset += part;
        self->read_to = MAX(self->read_to, offset);
    }
    return (int64_t)done;
}
