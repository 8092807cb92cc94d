/* See heaps.h. */
#include "heaps.h"

#include "tasks.h"

/* With neither address, it destroys the heap. */
typedef struct {
    int64_t ticks; /* first, for ticks.h */
    uint64_t heap;
    uint64_t old_address; /* that is freed, or 0 */
    uint64_t new_address; /* that is allocated, or 0 */
    uint64_t bytes;
    uint64_t buffer;
    uint32_t pid;
    uint32_t tid;
    HlStackHandle stack;
    uint16_t cpu;
} Call;

typedef struct {
    HlRowKey key; /* the address */
    bool is_live; /* false only in a row that has just been made */
    HlBlockId id;
} Block;

typedef struct {
    HlRowKey key; /* the process and the handle */
    GHashTable *blocks;
} Heap;

GArray *etl_heap_calls_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Call));
}

static void read_call(EtlRecord *record, Call *call)
{
    HlCursor *payload = &record->payload;
    size_t size = record->pointer_size;
    call->heap = win_read_pointer(payload, size);
    if (record->type == ETL_HEAP_ALLOCATION) {
        call->bytes = win_read_pointer(payload, size);
        call->new_address = win_read_pointer(payload, size);
    } else if (record->type == ETL_HEAP_REALLOCATION) {
        call->new_address = win_read_pointer(payload, size);
        call->old_address = win_read_pointer(payload, size);
        call->bytes = win_read_pointer(payload, size);
    } else if (record->type == ETL_HEAP_FREE) {
        call->old_address = win_read_pointer(payload, size);
    }
}

void etl_survey_heap(EtlSurvey *survey, EtlRecord *record)
{
    Call call = {record->ticks,      .buffer = record->buffer, .pid = record->pid,
                 .tid = record->tid, .stack = HL_NONE,         .cpu = record->cpu};
    read_call(record, &call);
    bool has_effect = record->type == ETL_HEAP_DESTRUCTION ||
                      (record->type == ETL_HEAP_FREE ? call.old_address : call.new_address) != 0;
    record->payload.failed |= has_effect && call.bytes > ETL_MAX_MEMORY_BYTES;
    if (record->payload.failed || !has_effect)
        return;
    if (call.new_address) {
        EtlLane *lane = etl_lanes_get(&survey->lanes, record->tid, record->cpu);
        if (lane->pid < 0)
            lane->pid = record->pid;
        etl_lane_add(lane, (EtlEvent){.kind = ETL_EVENT_HEAP,
                                      .ticks = record->ticks,
                                      .cpu = record->cpu,
                                      .detail = survey->heap_calls->len});
    }
    g_array_append_val(survey->heap_calls, call);
}

static void take_stacks(EtlSurvey *survey, const EtlHalves *halves, HlBuilder *builder)
{
    for (guint i = 0; i < survey->lanes.all->len; i++) {
        const GArray *events = ((const EtlLane *)survey->lanes.all->pdata[i])->events;
        for (guint j = 0; j < events->len; j++) {
            const EtlEvent *event = &g_array_index(events, EtlEvent, j);
            if (event->kind == ETL_EVENT_HEAP)
                g_array_index(survey->heap_calls, Call, event->detail).stack =
                    etl_halves_join(halves, event, builder);
        }
    }
}

/* The first call from which on a ring has dropped none. An earlier block would count as live if its
 * free was dropped. A ring drops the buffers that were filled first, so nothing is missing once
 * every CPU has been heard of, or once one of those that are left has been filled. */
static guint find_complete_start(const GArray *calls)
{
    g_autofree const Call **first_on_cpu = g_new0(const Call *, UINT16_MAX + 1);
    guint start = 0;
    for (guint i = 0; i < calls->len; i++) {
        const Call *call = &g_array_index(calls, Call, i);
        if (!first_on_cpu[call->cpu]) {
            first_on_cpu[call->cpu] = call;
            start = i;
        } else if (first_on_cpu[call->cpu]->buffer != call->buffer) {
            return start;
        }
    }
    return 0;
}

static void clear_heap(void *data)
{
    g_hash_table_unref(((Heap *)data)->blocks);
}

static void destroy(Heap *heap, int64_t time_ns, HlBuilder *builder)
{
    GHashTableIter rows;
    g_hash_table_iter_init(&rows, heap->blocks);
    for (void *block; g_hash_table_iter_next(&rows, &block, NULL);)
        hl_builder_free_block(builder, time_ns, ((Block *)block)->id);
}

static void replay(GHashTable *heaps, const Call *call, int64_t time_ns, HlBuilder *builder)
{
    HlThreadId thread =
        etl_ensure_writer(builder, &(EtlRecord){.pid = call->pid, .tid = call->tid}, time_ns);
    if (thread == HL_NONE)
        return;
    HlProcessId process = hl_builder_get_thread(builder, thread)->process;
    Heap *heap = hl_keyed_table_ensure(heaps, HL_ROW_KEY(process, call->heap), sizeof *heap);
    if (!heap->blocks)
        heap->blocks = hl_keyed_table_new(NULL);
    if (!call->old_address && !call->new_address) {
        destroy(heap, time_ns, builder);
        g_hash_table_remove(heaps, heap);
        return;
    }

    /* A reallocation that moves its block follows an allocation and a free that say the same. */
    if (call->old_address && call->new_address && call->old_address != call->new_address &&
        hl_keyed_table_find(heap->blocks, HL_ROW_KEY(call->new_address)))
        return;

    Block *old = hl_keyed_table_find(heap->blocks, HL_ROW_KEY(call->old_address));
    if (old) {
        hl_builder_free_block(builder, time_ns, old->id);
        g_hash_table_remove(heap->blocks, old);
    } else if (call->old_address) { /* the builder counts these for its note */
        hl_builder_add_memory_event(builder,
                                    &(HlMemoryEvent){sizeof(HlMemoryEvent), HL_MEMORY_FREE, time_ns,
                                                     thread, process, HL_NONE, call->old_address});
    }
    if (call->new_address) {
        Block *block =
            hl_keyed_table_ensure(heap->blocks, HL_ROW_KEY(call->new_address), sizeof *block);
        if (block->is_live) /* its free was lost */
            hl_builder_free_block(builder, time_ns, block->id);
        block->is_live = true;
        block->id =
            hl_builder_allocate(builder, time_ns, thread, call->stack, (int64_t)call->bytes);
    }
}

void etl_add_heap_calls(EtlSurvey *survey, const EtlHalves *halves, HlBuilder *builder)
{
    GArray *calls = survey->heap_calls;
    take_stacks(survey, halves, builder);
    etl_sort_by_ticks(calls);
    g_autoptr(GHashTable) heaps = hl_keyed_table_new(clear_heap);
    guint first = survey->coverage.may_have_wrapped ? find_complete_start(calls) : 0;
    for (guint i = first; i < calls->len; i++) {
        const Call *call = &g_array_index(calls, Call, i);
        replay(heaps, call, etl_recording_to_ns(survey->journal.recording, call->ticks), builder);
    }
}
