/* See stack-queue.h. A few batches circle between the two threads, which bounds the memory. */
#include "model/stack-queue.h"

#include "base/trie.h"

#include <hotloupe-host/profile.h>
#include <hotloupe/parallel.h>
#include <string.h>

enum {
    BATCH_WORDS = 32 << 10,
    N_BATCHES = 16,
    N_WALKS = 16,
    HEADER_WORDS = 2, /* each stack is its parent's handle, its count, then its frames */
    TRUNK_FRAMES = 15,
    TRUNK_BITS = 13,
};

/* In place of the id of a stack that is still being walked. */
#define UNDER_WAY (HL_NONE - 1)

G_STATIC_ASSERT(sizeof(HlStack) == sizeof(HlTrieRow));

typedef struct {
    uint32_t *words;
    size_t count;
    size_t capacity;
} Batch;

/* Most stacks start in one of few ways, and a cache of those saves their first steps. Its row is
 * never 0, which marks an empty one. */
typedef struct {
    HlFrameId frames[TRUNK_FRAMES];
    HlStackId stack;
} Trunk;

struct HlStackQueue {
    Batch batches[N_BATCHES];
    Batch *filling;
    HlRing *ring; /* NULL once it has stopped */

    /* The thread's own, until it has ended. */
    HlTrie trie;
    HlVector ids;
    Trunk *trunks;
};

/* A stack on its way down the trie. */
typedef struct {
    const HlFrameId *frame;
    const HlFrameId *end;
    HlStackId stack;
    HlStackHandle handle;
    bool at_branch;
} Walk;

/* Goes on until the walk would have to wait for memory, and asks for that memory. Returns false
 * when the walk is over. A path that is new gets all its rows in one go, so they stay together. */
static inline bool advance(HlTrie *trie, Walk *walk)
{
    if (walk->at_branch) {
        do
            walk->stack = hl_trie_step(trie, walk->stack, *walk->frame++);
        while (walk->frame < walk->end && walk->stack + 1 == trie->rows.count);
        hl_trie_prefetch_rows(trie, walk->stack);
    } else {
        for (; walk->frame < walk->end && hl_trie_continues(trie, walk->stack, *walk->frame);
             walk->frame++)
            walk->stack++;
        if (walk->frame < walk->end)
            hl_trie_prefetch_branch(trie, walk->stack, *walk->frame);
    }
    walk->at_branch = !walk->at_branch;
    return walk->frame < walk->end;
}

static inline void skip_trunk(HlStackQueue *queue, Walk *walk)
{
    uint64_t sum = 0;
    for (int i = 0; i < TRUNK_FRAMES; i++)
        sum = sum * 33 + walk->frame[i];
    Trunk *trunk = &queue->trunks[hl_hash_mix(sum) >> (64 - TRUNK_BITS)];
    if (!trunk->stack || memcmp(trunk->frames, walk->frame, sizeof trunk->frames) != 0) {
        memcpy(trunk->frames, walk->frame, sizeof trunk->frames);
        trunk->stack = HL_NONE;
        for (int i = 0; i < TRUNK_FRAMES; i++)
            trunk->stack = hl_trie_step(&queue->trie, trunk->stack, walk->frame[i]);
    }
    walk->stack = trunk->stack;
    walk->frame += TRUNK_FRAMES;
}

/* Takes turns among several walks, so that their cache misses overlap. */
static void merge_batch(void *data, guint index, guint thread)
{
    HlStackQueue *queue = data;
    const Batch *batch = &queue->batches[index];
    Walk walks[N_WALKS];
    int n_walks = 0;
    const uint32_t *word = batch->words;
    const uint32_t *end = word ? word + batch->count : NULL;
    while ((word < end || n_walks > 0) && !queue->trie.failed) {
        while (word < end && n_walks < N_WALKS) {
            HlStackId parent =
                word[0] == HL_NONE ? HL_NONE : HL_AT(&queue->ids, HlStackId, word[0]);
            if (parent == UNDER_WAY)
                break;
            HlStackId *id = HL_PUSH(&queue->ids, HlStackId);
            if (!id) {
                queue->trie.failed = true;
                return;
            }
            *id = UNDER_WAY;
            const HlFrameId *frames = word + HEADER_WORDS;
            word = frames + word[1];
            walks[n_walks] = (Walk){frames, word, parent, queue->ids.count - 1, false};
            if (parent == HL_NONE && word - frames > TRUNK_FRAMES)
                skip_trunk(queue, &walks[n_walks]);
            n_walks++;
        }
        for (int i = 0; i < n_walks; i++) {
            if (!advance(&queue->trie, &walks[i])) {
                HL_AT(&queue->ids, HlStackId, walks[i].handle) = walks[i].stack;
                walks[i--] = walks[--n_walks];
            }
        }
    }
}

HlStackQueue *hl_stack_queue_new(void)
{
    HlStackQueue *queue = g_new0(HlStackQueue, 1);
    queue->trunks = g_new0(Trunk, 1 << TRUNK_BITS);
    queue->filling = queue->batches; /* each gets its words at first use */
    queue->ring =
        hl_ring_new(&(HlRingPlan){sizeof(HlRingPlan), N_BATCHES, 1, merge_batch, .data = queue});
    return queue;
}

HlFrameId *hl_stack_queue_add(HlStackQueue *queue, HlStackHandle parent, uint32_t count)
{
    size_t needed = (size_t)count + HEADER_WORDS;
    Batch *batch = queue->filling;
    if (batch->count + needed > batch->capacity) {
        batch = queue->filling = &queue->batches[hl_ring_turn(queue->ring)];
        batch->count = 0;
        if (needed > batch->capacity) {
            batch->capacity = MAX(needed, BATCH_WORDS);
            batch->words = g_renew(uint32_t, batch->words, batch->capacity);
        }
    }
    uint32_t *words = batch->words + batch->count;
    batch->count += needed;
    words[0] = parent;
    words[1] = count;
    return words + HEADER_WORDS;
}

static void stop(HlStackQueue *queue)
{
    if (!queue->ring)
        return;
    hl_ring_turn(queue->ring);
    g_clear_pointer(&queue->ring, hl_ring_free);
    hl_trie_seal(&queue->trie);
}

bool hl_stack_queue_finish(HlStackQueue *queue, HlVector *stacks, HlVector *ids)
{
    stop(queue);
    if (queue->trie.failed)
        return false;
    *stacks = queue->trie.rows;
    *ids = queue->ids;
    queue->trie.rows = queue->ids = (HlVector){0};
    return true;
}

void hl_stack_queue_free(HlStackQueue *queue)
{
    stop(queue);
    for (int i = 0; i < N_BATCHES; i++)
        g_free(queue->batches[i].words);
    hl_trie_clear(&queue->trie);
    hl_vector_clear(&queue->ids);
    g_free(queue->trunks);
    g_free(queue);
}
