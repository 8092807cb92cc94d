/* See held-samples.h. */
#include "held-samples.h"

enum {
    MAX_BYTES = 64 << 20
};

typedef struct {
    size_t size;
    PerfSample sample;
    PerfTask task;
    bool is_unwound;
    PerfUnwound unwound;
    uint64_t words[]; /* the unwound ones, then the chain */
} Held;

static bool must_wait(const PerfHeldSamples *self, const PerfSample *sample, PerfTask task)
{
    return sample->origin.time_ns >
           MIN(perf_jit_dumps_get_ready_time(self->dumps, sample->origin.pid),
               perf_java_get_ready_time(self->java, task.process));
}

bool perf_held_samples_add(PerfHeldSamples *self, const PerfSample *sample, PerfTask task,
                           const PerfUnwound *unwound)
{
    /* A tracepoint's fields and a group's totals are needed in their turn. */
    if (!must_wait(self, sample, task) || sample->event->type == PERF_TYPE_TRACEPOINT ||
        sample->counts.left > 0)
        return false;
    size_t n_words = unwound ? unwound->n_words : 0;
    size_t size = sizeof(Held) + n_words * PERF_WORD_BYTES + sample->chain.left;
    Held *held = g_malloc(size);
    *held = (Held){size, *sample, task, unwound != NULL, unwound ? *unwound : (PerfUnwound){0}};
    held->unwound.words = held->words;
    held->sample.chain.at = (const uint8_t *)(held->words + n_words);
    held->sample.rest = held->sample.counts = (HlCursor){0};
    if (n_words > 0)
        memcpy(held->words, unwound->words, n_words * PERF_WORD_BYTES);
    if (sample->chain.left > 0)
        memcpy(held->words + n_words, sample->chain.at, sample->chain.left);
    g_queue_push_tail(&self->samples, held);
    self->n_bytes += size;
    return true;
}

void perf_held_samples_release(PerfHeldSamples *self, PerfDeliver deliver, void *data)
{
    for (GList *link = self->samples.head, *next; link; link = next) {
        Held *held = link->data;
        next = link->next;
        if (self->n_bytes <= MAX_BYTES && must_wait(self, &held->sample, held->task))
            continue;
        deliver(&held->sample, held->task, held->is_unwound ? &held->unwound : NULL, data);
        self->n_bytes -= held->size;
        g_queue_delete_link(&self->samples, link);
        g_free(held);
    }
}

void perf_held_samples_clear(PerfHeldSamples *self)
{
    g_queue_clear_full(&self->samples, g_free);
}
