/* HlRing, of parallel.h. */
#include "base/base.h"

#include <hotloupe/parallel.h>

struct HlRing {
    HlRingPlan plan;
    GThread *threads[HL_MAX_SLICES];
    int n_started;   /* atomic */
    GMutex in_order; /* held from taking a batch until it has begun */

    GMutex lock; /* guards the members below */
    GCond sent;
    GCond returned;
    uint64_t n_sent;
    uint64_t n_taken;
    bool is_ending;
    bool is_out[];
};

/* False once there will be no more. */
static bool take_batch(HlRing *self, guint *batch)
{
    HL_LOCK(&self->lock);
    while (self->n_taken == self->n_sent && !self->is_ending)
        g_cond_wait(&self->sent, &self->lock);
    if (self->n_taken == self->n_sent)
        return false;
    *batch = (guint)(self->n_taken++ % self->plan.n_batches);
    return true;
}

static bool begin_batch(HlRing *self, guint *batch)
{
    HL_LOCK(&self->in_order);
    if (!take_batch(self, batch))
        return false;
    if (self->plan.begin)
        self->plan.begin(self->plan.data, *batch);
    return true;
}

static void *run_batches(void *data)
{
    HlRing *self = data;
    guint thread = (guint)g_atomic_int_add(&self->n_started, 1);
    for (guint batch = 0; begin_batch(self, &batch);) {
        self->plan.run(self->plan.data, batch, thread);
        g_mutex_lock(&self->lock);
        self->is_out[batch] = false;
        g_mutex_unlock(&self->lock);
        g_cond_signal(&self->returned);
    }
    return NULL;
}

HlRing *hl_ring_new(const HlRingPlan *plan)
{
    HlRing *self = g_malloc0(sizeof *self + plan->n_batches * sizeof(bool));
    hl_struct_copy(&self->plan, sizeof self->plan, plan);
    g_mutex_init(&self->in_order);
    g_mutex_init(&self->lock);
    g_cond_init(&self->sent);
    g_cond_init(&self->returned);
    for (guint i = 0; i < plan->n_threads; i++)
        self->threads[i] = g_thread_new("hl-ring", run_batches, self);
    return self;
}

static void await_batch(HlRing *self, guint batch)
{
    HL_LOCK(&self->lock);
    while (self->is_out[batch])
        g_cond_wait(&self->returned, &self->lock);
}

guint hl_ring_turn(HlRing *ring)
{
    g_mutex_lock(&ring->lock);
    ring->is_out[ring->n_sent++ % ring->plan.n_batches] = true;
    guint next = (guint)(ring->n_sent % ring->plan.n_batches);
    g_mutex_unlock(&ring->lock);
    g_cond_signal(&ring->sent);
    await_batch(ring, next);
    return next;
}

void hl_ring_wait(HlRing *ring)
{
    for (guint batch = 0; batch < ring->plan.n_batches; batch++)
        await_batch(ring, batch);
}

void hl_ring_free(HlRing *ring)
{
    g_mutex_lock(&ring->lock);
    ring->is_ending = true;
    g_mutex_unlock(&ring->lock);
    g_cond_signal(&ring->sent);
    for (guint i = 0; i < ring->plan.n_threads; i++)
        g_thread_join(ring->threads[i]);
    g_cond_clear(&ring->returned);
    g_cond_clear(&ring->sent);
    g_mutex_clear(&ring->lock);
    g_mutex_clear(&ring->in_order);
    g_free(ring);
}
