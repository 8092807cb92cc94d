/* Replays allocations and frees by address, to find which block each free is of. */
#include "model/builder-private.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/format.h>

/* Addresses that one event took and nothing has freed. A block takes just its first. */
typedef struct {
    uint64_t start;
    uint64_t end;
    uint32_t event;
} Extent;

typedef struct {
    GTree *taken; /* each key is its Extent */
    GTree *reserved;
    GTree *committed; /* runs without gaps in `taken`, which a commit passes in one step */
} Heap;

typedef struct {
    HlBuilder *builder;
    const HlMemoryEvent *events;
    HlBlockId *blocks; /* for each event, or HL_NONE */
    Heap *heaps;       /* for each process */
    int64_t time_ns;
    int64_t n_stray_frees;
} Replay;

/* Beyond any machine's addresses. */
#define MAX_BYTES (UINT64_C(1) << 57)

void hl_builder_add_memory_event(HlBuilder *builder, const HlMemoryEvent *event)
{
    HlMemoryEvent row;
    hl_struct_copy(&row, sizeof row, event);
    hl_builder_check_id(builder, row.kind, HL_MEMORY_FREE + 1);
    hl_builder_check_id(builder, row.thread, builder->profile->threads.count);
    hl_builder_check_id(builder, row.process, builder->profile->processes.count);
    hl_builder_include_time(builder, row.time_ns);
    row.address = MIN(row.address, UINT64_MAX - 1);
    row.bytes = MIN(row.bytes, MIN(MAX_BYTES, UINT64_MAX - row.address));
    hl_builder_append(builder, &builder->memory_events, &row, sizeof row);
}

/* Extents never overlap, so they are in order of their ends too. */
static int compare_ends(const void *a, const void *b, void *data)
{
    return HL_COMPARE(((const Extent *)a)->end, ((const Extent *)b)->end);
}

/* The first extent that has an address from `start` up to `end`, or NULL. */
static Extent *find_overlap(GTree *tree, uint64_t start, uint64_t end)
{
    GTreeNode *node = g_tree_upper_bound(tree, &(Extent){.end = start});
    Extent *extent = node ? g_tree_node_key(node) : NULL;
    return extent && extent->start < end && start < end ? extent : NULL;
}

static void insert(GTree *tree, Extent extent)
{
    if (extent.start < extent.end)
        g_tree_insert(tree, g_memdup2(&extent, sizeof extent), NULL);
}

/* Returns whether it found anything to take out. */
static bool cut_out(Replay *self, Heap *heap, GTree *tree, uint64_t start, uint64_t end)
{
    bool has_found = false;
    for (Extent *found; (found = find_overlap(tree, start, end)); has_found = true) {
        Extent old = *found;
        g_tree_remove(tree, found);
        insert(tree, (Extent){old.start, start, old.event});
        insert(tree, (Extent){end, old.end, old.event});
        if (tree == heap->taken && self->blocks[old.event] != HL_NONE)
            hl_builder_free_part(self->builder, self->time_ns, self->blocks[old.event],
                                 self->events[old.event].kind == HL_MEMORY_COMMIT
                                     ? (int64_t)(MIN(old.end, end) - MAX(old.start, start))
                                     : INT64_MAX);
    }
    return has_found;
}

/* Takes the addresses that are still free, and returns how many those are. */
static int64_t fill_gaps(GTree *tree, Extent wanted)
{
    int64_t taken = 0;
    while (wanted.start < wanted.end) {
        const Extent *next = find_overlap(tree, wanted.start, wanted.end);
        Extent gap = {wanted.start, next ? MAX(next->start, wanted.start) : wanted.end,
                      wanted.event};
        wanted.start = next ? next->end : wanted.end;
        insert(tree, gap);
        taken += (int64_t)(gap.end - gap.start);
    }
    return taken;
}

/* The same, however many extents earlier commits have left there. */
static int64_t commit(Heap *heap, Extent wanted)
{
    Extent run = wanted;
    int64_t taken = 0;
    for (Extent *old; (old = find_overlap(heap->committed, wanted.start, wanted.end));) {
        taken += fill_gaps(heap->taken, (Extent){wanted.start, old->start, wanted.event});
        run = (Extent){MIN(run.start, old->start), MAX(run.end, old->end)};
        wanted.start = old->end;
        g_tree_remove(heap->committed, old);
    }
    insert(heap->committed, run);
    return taken + fill_gaps(heap->taken, wanted);
}

static Heap *get_heap(Replay *self, HlProcessId process)
{
    Heap *heap = &self->heaps[process];
    if (!heap->taken)
        *heap = (Heap){g_tree_new_full(compare_ends, NULL, g_free, NULL),
                       g_tree_new_full(compare_ends, NULL, g_free, NULL),
                       g_tree_new_full(compare_ends, NULL, g_free, NULL)};
    return heap;
}

static void replay(Replay *self, uint32_t index)
{
    const HlMemoryEvent *event = &self->events[index];
    Heap *heap = get_heap(self, event->process);
    int64_t taken = 0;
    self->time_ns = event->time_ns;
    Extent extent = {
        event->address,
        event->address + (event->kind == HL_MEMORY_ALLOCATE ? 1 : MAX(event->bytes, 1)), index};
    if (event->kind == HL_MEMORY_FREE) {
        const Extent *whole =
            event->bytes ? NULL : find_overlap(heap->reserved, extent.start, extent.end);
        extent = whole ? *whole : extent;
        cut_out(self, heap, heap->committed, extent.start, extent.end);
        bool is_known = cut_out(self, heap, heap->taken, extent.start, extent.end);
        self->n_stray_frees += !is_known && !find_overlap(heap->reserved, extent.start, extent.end);
    } else if (event->kind == HL_MEMORY_RESERVE) {
        cut_out(self, heap, heap->reserved, extent.start, extent.end);
        insert(heap->reserved, extent);
    } else if (event->kind == HL_MEMORY_ALLOCATE) {
        cut_out(self, heap, heap->taken, extent.start, extent.end);
        insert(heap->taken, extent);
        taken = (int64_t)event->bytes;
    } else if (event->bytes > 0) {
        taken = commit(heap, extent);
    }
    self->blocks[index] =
        taken > 0 ? hl_builder_allocate_for(self->builder, event->process, event->time_ns,
                                            event->thread, event->stack, taken)
                  : HL_NONE;
}

static void explain(HlBuilder *builder, int64_t n_stray_frees)
{
    g_autofree char *cause = g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "%s free is of memory whose allocation is not in the trace.",
                    "%s frees are of memory whose allocation is not in the trace.",
                    (gulong)n_stray_frees),
        hl_format_count(n_stray_frees).text);
    hl_builder_add_note(
        builder, &(HlNote){sizeof(HlNote), "stray-frees", _("Earlier memory is not counted"), cause,
                           _("To see all that a program holds, record it from its start.")});
}

bool hl_builder_finish_memory(HlBuilder *builder)
{
    const HlMemoryEvent *events = builder->memory_events.data;
    uint32_t count = builder->memory_events.count;
    if (count == 0)
        return true;
    g_autofree int64_t *times = HL_TRY_ARRAY(int64_t, count);
    for (uint32_t i = 0; times && i < count; i++)
        times[i] = events[i].time_ns;
    g_autofree uint32_t *order = times ? hl_sort_order(times, count, builder->cancellable) : NULL;
    g_autofree HlBlockId *blocks = HL_TRY_ARRAY(HlBlockId, count);
    g_autofree Heap *heaps = HL_TRY_ZEROES(Heap, builder->profile->processes.count);
    if (!order || !blocks || !heaps)
        return false;

    Replay self = {builder, events, blocks, heaps};
    for (uint32_t i = 0; i < count && !builder->error; i++)
        replay(&self, order[i]);
    for (HlProcessId id = 0; id < builder->profile->processes.count; id++) {
        g_clear_pointer(&heaps[id].taken, g_tree_unref);
        g_clear_pointer(&heaps[id].reserved, g_tree_unref);
        g_clear_pointer(&heaps[id].committed, g_tree_unref);
    }
    if (self.n_stray_frees > 0)
        explain(builder, self.n_stray_frees);
    return true;
}
