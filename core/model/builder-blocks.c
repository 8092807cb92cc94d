/* Keeps account of blocks of memory, whose events come in order of time.
 *
 * Only blocks that are not freed yet have a row, so a free finds all that it needs in one place,
 * which is usually in the cache. A block's id is its row, which a later block takes over. */
#include "model/builder-private.h"

enum {
    FREED = -1
};

typedef struct {
    int64_t time_ns;
    int64_t bytes; /* that are left, or FREED */
    HlThreadId thread;
    HlProcessId process;
    HlStackHandle stack;
    uint32_t number; /* of allocations before it; once it is freed, the next spare row */
} Block;

typedef struct {
    HlCounterId counter;
    int64_t level;
    int64_t peak;
    uint32_t peak_end; /* so many allocations had been made by then */
    HlVector releases; /* Block: the bytes of those that have been freed since */
    int64_t time_ns;   /* of the last event, which the counter does not have yet */
    int64_t highest;   /* the level at that time */
} Heap;

struct HlLedger {
    HlMetricId allocated;
    HlMetricId live;
    HlMetricId peak;
    HlMetricId temporary;
    HlMetricId held;
    HlVector heaps;       /* Heap, for each process */
    HlVector blocks;      /* Block */
    HlVector last_blocks; /* HlBlockId, for each thread: of its last event, if that allocated */
    HlBlockId spare;      /* or HL_NONE */
    uint32_t n_allocations;
};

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
    self->spare = HL_NONE;
    builder->ledger = self;
    return self;
}

void hl_ledger_free(HlLedger *self)
{
    for (HlProcessId id = 0; id < self->heaps.count; id++)
        hl_vector_clear(&HL_AT(&self->heaps, Heap, id).releases);
    hl_vector_clear(&self->heaps);
    hl_vector_clear(&self->blocks);
    hl_vector_clear(&self->last_blocks);
    g_free(self);
}

static void add_block(HlBuilder *builder, HlMetricId metric, const Block *block)
{
    hl_builder_add_sample(builder, metric, block->time_ns, block->thread, HL_CPU_UNKNOWN,
                          block->stack, block->bytes);
}

static void hold(HlBuilder *builder, const Block *block, int64_t freed_ns)
{
    HlMetricId held = builder->ledger->held;
    add_block(builder, held, block);
    hl_builder_append(builder, &HL_AT(&builder->profile->metrics, HlMetricStore, held).freed_ns,
                      &freed_ns, sizeof freed_ns);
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

static inline void change_level(HlBuilder *builder, Heap *heap, int64_t time_ns, int64_t change)
{
    if (time_ns != heap->time_ns) {
        flush_counter(builder, heap);
        heap->time_ns = time_ns;
    }
    heap->level += change;
    heap->highest = MAX(heap->highest, heap->level);
}

static void make_room(HlBuilder *builder, HlProcessId process, HlThreadId thread)
{
    HlLedger *self = builder->ledger;
    hl_builder_check_id(builder, process, builder->profile->processes.count);
    hl_builder_check_id(builder, thread, builder->profile->threads.count);
    while (!builder->error && self->heaps.count <= process)
        hl_builder_append(builder, &self->heaps, &(Heap){HL_NONE, .highest = -1}, sizeof(Heap));
    while (!builder->error && self->last_blocks.count <= thread)
        hl_builder_append(builder, &self->last_blocks, &(HlBlockId){HL_NONE}, sizeof(HlBlockId));
    if (!builder->error && HL_AT(&self->heaps, Heap, process).counter == HL_NONE)
        HL_AT(&self->heaps, Heap, process).counter =
            hl_builder_add_counter(builder, process, "Live memory", HL_UNIT_BYTES);
    if (self->spare == HL_NONE)
        self->spare = hl_builder_append(builder, &self->blocks,
                                        &(Block){.bytes = FREED, .number = HL_NONE}, sizeof(Block));
}

HlBlockId hl_builder_allocate_for(HlBuilder *builder, HlProcessId process, int64_t time_ns,
                                  HlThreadId thread, HlStackHandle stack, int64_t bytes)
{
    HlLedger *self = get_ledger(builder);
    if (self->spare == HL_NONE || thread >= self->last_blocks.count ||
        process >= self->heaps.count || HL_AT(&self->heaps, Heap, process).counter == HL_NONE)
        make_room(builder, process, thread);
    hl_builder_add_sample(builder, self->allocated, time_ns, thread, HL_CPU_UNKNOWN, stack, bytes);
    if (builder->error)
        return HL_NONE;
    HlBlockId id = self->spare;
    Block *block = &HL_AT(&self->blocks, Block, id);
    self->spare = block->number;
    *block = (Block){time_ns, bytes, thread, process, stack, self->n_allocations++};
    HL_AT(&self->last_blocks, HlBlockId, thread) = id;
    Heap *heap = &HL_AT(&self->heaps, Heap, process);
    change_level(builder, heap, time_ns, bytes);
    if (heap->level > heap->peak) {
        heap->peak = heap->level;
        heap->peak_end = self->n_allocations;
        heap->releases.count = 0;
    }
    return id;
}

HlBlockId hl_builder_allocate(HlBuilder *builder, int64_t time_ns, HlThreadId thread,
                              HlStackHandle stack, int64_t bytes)
{
    const HlVector *threads = &builder->profile->threads;
    HlProcessId process =
        thread < threads->count ? HL_AT(threads, HlThread, thread).process : HL_NONE;
    return hl_builder_allocate_for(builder, process, time_ns, thread, stack, bytes);
}

void hl_builder_free_part(HlBuilder *builder, int64_t time_ns, HlBlockId block, int64_t bytes)
{
    HlLedger *self = get_ledger(builder);
    if (builder->error || !hl_builder_check_id(builder, block, self->blocks.count) ||
        HL_AT(&self->blocks, Block, block).bytes == FREED)
        return;
    Block *row = &HL_AT(&self->blocks, Block, block);
    Block part = *row;
    part.bytes = MIN(bytes, row->bytes);
    row->bytes -= part.bytes;
    if (row->bytes == 0) {
        row->bytes = FREED;
        row->number = self->spare;
        self->spare = block;
    }

    HlBlockId *last = &HL_AT(&self->last_blocks, HlBlockId, part.thread);
    if (*last == block && row->bytes == FREED)
        add_block(builder, self->temporary, &part);
    *last = HL_NONE;
    if (time_ns > part.time_ns) {
        hl_builder_include_time(builder, time_ns);
        hold(builder, &part, time_ns);
    }
    Heap *heap = &HL_AT(&self->heaps, Heap, part.process);
    change_level(builder, heap, time_ns, -part.bytes);
    if (part.number < heap->peak_end)
        hl_builder_append(builder, &heap->releases, &part, sizeof part);
}

void hl_builder_free_block(HlBuilder *builder, int64_t time_ns, HlBlockId block)
{
    hl_builder_free_part(builder, time_ns, block, INT64_MAX);
}

static int compare_numbers(const void *a, const void *b)
{
    return HL_COMPARE(((const Block *)a)->number, ((const Block *)b)->number);
}

/* The parts of one block make one sample. */
static void add_peak(HlBuilder *builder, HlVector *parts)
{
    Block *rows = parts->data;
    if (parts->count > 1)
        qsort(rows, parts->count, sizeof *rows, compare_numbers);
    for (uint32_t i = 0; i < parts->count; i++) {
        if (i + 1 < parts->count && rows[i + 1].number == rows[i].number)
            rows[i + 1].bytes += rows[i].bytes;
        else
            add_block(builder, builder->ledger->peak, &rows[i]);
    }
}

void hl_builder_finish_blocks(HlBuilder *builder)
{
    HlLedger *self = builder->ledger;
    if (!self || builder->error)
        return;
    /* What was left at the peak is what is left now, and what was freed since. */
    for (HlBlockId id = 0; id < self->blocks.count; id++) {
        const Block *block = &HL_AT(&self->blocks, Block, id);
        if (block->bytes == FREED)
            continue;
        add_block(builder, self->live, block);
        hold(builder, block, HL_TIME_MAX);
        Heap *heap = &HL_AT(&self->heaps, Heap, block->process);
        if (block->number < heap->peak_end)
            hl_builder_append(builder, &heap->releases, block, sizeof *block);
    }
    for (HlProcessId id = 0; id < self->heaps.count; id++) {
        flush_counter(builder, &HL_AT(&self->heaps, Heap, id));
        add_peak(builder, &HL_AT(&self->heaps, Heap, id).releases);
    }
    g_clear_pointer(&builder->ledger, hl_ledger_free);
}
