/* Keeps account of blocks of memory, whose events come in order of time. A block's id is its row in
 * HL_METRIC_ALLOCATED, and the other metrics get copies of such rows. */
#include "model/builder-private.h"

enum {
    FREED = -1
};

typedef struct {
    HlBlockId block;
    int64_t bytes;
} Release;

typedef struct {
    HlCounterId counter;
    int64_t level;
    int64_t peak;
    HlBlockId peak_end; /* the blocks before this one had been allocated by then */
    HlVector releases;  /* Release, of those blocks since then */
    int64_t time_ns;    /* of the last event, which the counter does not have yet */
    int64_t highest;    /* the level at that time */
} Heap;

struct HlLedger {
    HlMetricId allocated;
    HlMetricId live;
    HlMetricId peak;
    HlMetricId temporary;
    HlMetricId held;
    HlVector heaps;       /* Heap, for each process */
    HlVector left;        /* int64_t, for each block: its bytes, or FREED */
    HlVector last_blocks; /* HlBlockId, for each thread: of its last event, if that allocated */
    HlVector lent; /* Loan, for the blocks that belong to another process than their thread */
};

typedef struct {
    HlBlockId block;
    HlProcessId process;
} Loan;

static HlLedger *get_ledger(HlBuilder *builder)
{
    if (G_LIKELY(builder->ledger))
        return builder->ledger;
    HlLedger *self = g_new0(HlLedger, 1);
    self->allocated = hl_builder_add_metric(builder, HL_METRIC_ALLOCATED, HL_UNIT_BYTES, false);
    self->live = hl_builder_add_metric(builder, HL_METRIC_LIVE, HL_UNIT_BYTES, false);
    self->peak = hl_builder_add_metric(builder, HL_METRIC_PEAK, HL_UNIT_BYTES, false);
    self->temporary = hl_builder_add_metric(builder, HL_METRIC_TEMPORARY, HL_UNIT_BYTES, false);
    self->held = hl_builder_add_metric(builder, HL_METRIC_HELD, HL_UNIT_BYTES, false);
    builder->ledger = self;
    return self;
}

void hl_ledger_free(HlLedger *self)
{
    for (HlProcessId id = 0; id < self->heaps.count; id++)
        hl_vector_clear(&HL_AT(&self->heaps, Heap, id).releases);
    hl_vector_clear(&self->heaps);
    hl_vector_clear(&self->left);
    hl_vector_clear(&self->last_blocks);
    hl_vector_clear(&self->lent);
    g_free(self);
}

static HlMetricStore *get_store(const HlBuilder *builder, HlMetricId metric)
{
    return &HL_AT(&builder->profile->metrics, HlMetricStore, metric);
}

static void copy_block(HlBuilder *builder, HlMetricId metric, HlBlockId block, int64_t bytes)
{
    const HlMetricStore *all = get_store(builder, builder->ledger->allocated);
    hl_builder_add_sample(builder, metric, HL_AT(&all->time_ns, int64_t, block),
                          HL_AT(&all->thread, HlThreadId, block), HL_CPU_UNKNOWN,
                          HL_AT(&all->stack, HlStackHandle, block), bytes);
}

static void hold(HlBuilder *builder, HlBlockId block, int64_t bytes, int64_t freed_ns)
{
    copy_block(builder, builder->ledger->held, block, bytes);
    hl_builder_append(builder, &get_store(builder, builder->ledger->held)->freed_ns, &freed_ns,
                      sizeof freed_ns);
}

/* Of the events at one time, the counter gets the highest level and the last. */
static void flush_counter(HlBuilder *builder, Heap *heap)
{
    if (heap->highest > heap->level)
        hl_builder_add_counter_value(builder, heap->counter, heap->time_ns, heap->highest);
    if (heap->highest >= 0)
        hl_builder_add_counter_value(builder, heap->counter, heap->time_ns, heap->level);
    heap->highest = -1;
}

static void change_level(HlBuilder *builder, Heap *heap, int64_t time_ns, int64_t change)
{
    if (time_ns != heap->time_ns)
        flush_counter(builder, heap);
    heap->time_ns = time_ns;
    heap->level += change;
    heap->highest = MAX(heap->highest, heap->level);
}

/* False if the builder has failed. */
static bool make_room(HlBuilder *builder, HlProcessId process, HlThreadId thread)
{
    HlLedger *self = get_ledger(builder);
    hl_builder_check_id(builder, process, builder->profile->processes.count);
    hl_builder_check_id(builder, thread, builder->profile->threads.count);
    while (!builder->error && self->heaps.count <= process)
        hl_builder_append(builder, &self->heaps, &(Heap){HL_NONE, .highest = -1}, sizeof(Heap));
    while (!builder->error && self->last_blocks.count <= thread)
        hl_builder_append(builder, &self->last_blocks, &(HlBlockId){HL_NONE}, sizeof(HlBlockId));
    if (!builder->error && HL_AT(&self->heaps, Heap, process).counter == HL_NONE)
        HL_AT(&self->heaps, Heap, process).counter =
            hl_builder_add_counter(builder, process, "Live memory", HL_UNIT_BYTES);
    return !builder->error;
}

HlBlockId hl_builder_allocate_for(HlBuilder *builder, HlProcessId process, int64_t time_ns,
                                  HlThreadId thread, HlStackHandle stack, int64_t bytes)
{
    if (!make_room(builder, process, thread))
        return HL_NONE;
    HlLedger *self = builder->ledger;
    hl_builder_add_sample(builder, self->allocated, time_ns, thread, HL_CPU_UNKNOWN, stack, bytes);
    HlBlockId block = hl_builder_append(builder, &self->left, &bytes, sizeof bytes);
    if (builder->error)
        return HL_NONE;
    if (process != HL_AT(&builder->profile->threads, HlThread, thread).process)
        hl_builder_append(builder, &self->lent, &(Loan){block, process}, sizeof(Loan));
    HL_AT(&self->last_blocks, HlBlockId, thread) = block;
    Heap *heap = &HL_AT(&self->heaps, Heap, process);
    change_level(builder, heap, time_ns, bytes);
    if (heap->level > heap->peak) {
        heap->peak = heap->level;
        heap->peak_end = block + 1;
        heap->releases.count = 0;
    }
    return block;
}

HlBlockId hl_builder_allocate(HlBuilder *builder, int64_t time_ns, HlThreadId thread,
                              HlStackHandle stack, int64_t bytes)
{
    const HlThread *row = hl_builder_get_thread(builder, thread);
    return hl_builder_allocate_for(builder, row ? row->process : HL_NONE, time_ns, thread, stack,
                                   bytes);
}

static int compare_loans(const void *block, const void *loan)
{
    return HL_COMPARE(*(const HlBlockId *)block, ((const Loan *)loan)->block);
}

static Heap *find_heap(const HlBuilder *builder, HlBlockId block)
{
    const HlLedger *self = builder->ledger;
    const Loan *loan = self->lent.count > 0 ? bsearch(&block, self->lent.data, self->lent.count,
                                                      sizeof(Loan), compare_loans)
                                            : NULL;
    HlThreadId thread = HL_AT(&get_store(builder, self->allocated)->thread, HlThreadId, block);
    return &HL_AT(&self->heaps, Heap,
                  loan ? loan->process
                       : HL_AT(&builder->profile->threads, HlThread, thread).process);
}

void hl_builder_free_part(HlBuilder *builder, int64_t time_ns, HlBlockId block, int64_t bytes)
{
    HlLedger *self = get_ledger(builder);
    if (builder->error || !hl_builder_check_id(builder, block, self->left.count) ||
        HL_AT(&self->left, int64_t, block) == FREED)
        return;
    const HlMetricStore *all = get_store(builder, self->allocated);
    int64_t *left = &HL_AT(&self->left, int64_t, block);
    bytes = MIN(bytes, *left);
    *left = bytes == *left ? FREED : *left - bytes;
    hl_builder_include_time(builder, time_ns);

    HlBlockId *last = &HL_AT(&self->last_blocks, HlBlockId, HL_AT(&all->thread, HlThreadId, block));
    if (*last == block && *left == FREED)
        copy_block(builder, self->temporary, block, bytes);
    *last = HL_NONE;
    if (time_ns > HL_AT(&all->time_ns, int64_t, block))
        hold(builder, block, bytes, time_ns);
    Heap *heap = find_heap(builder, block);
    change_level(builder, heap, time_ns, -bytes);
    if (block < heap->peak_end)
        hl_builder_append(builder, &heap->releases, &(Release){block, bytes}, sizeof(Release));
}

void hl_builder_free_block(HlBuilder *builder, int64_t time_ns, HlBlockId block)
{
    hl_builder_free_part(builder, time_ns, block, INT64_MAX);
}

void hl_builder_finish_blocks(HlBuilder *builder)
{
    HlLedger *self = builder->ledger;
    if (!self || builder->error)
        return;
    int64_t *left = self->left.data;
    for (HlBlockId block = 0; block < self->left.count; block++) {
        if (left[block] != FREED) {
            copy_block(builder, self->live, block, left[block]);
            hold(builder, block, left[block], HL_TIME_MAX);
        }
    }
    /* What was left at the peak is what is left now, and what was freed since. */
    for (HlProcessId id = 0; id < self->heaps.count; id++) {
        Heap *heap = &HL_AT(&self->heaps, Heap, id);
        flush_counter(builder, heap);
        for (uint32_t i = 0; i < heap->releases.count; i++) {
            Release release = HL_AT(&heap->releases, Release, i);
            left[release.block] = MAX(left[release.block], 0) + release.bytes;
        }
    }
    for (HlBlockId block = 0; block < self->left.count; block++) {
        if (left[block] != FREED && block < find_heap(builder, block)->peak_end)
            copy_block(builder, self->peak, block, left[block]);
    }
    g_clear_pointer(&builder->ledger, hl_ledger_free);
}
