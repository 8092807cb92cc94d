/* Adds the allocated bytes, and the rate that follows from them.
 *
 * An event is written for only some objects, and stands for all that its thread has allocated since
 * the one before: a sample says how much that is, and otherwise it is the size of the buffer (TLAB)
 * that the thread has filled. */
#include "import.h"

/* The rate is a mean over slots of time. */
#define SHORTEST_SLOT_NS 100000000

enum {
    MOST_SLOTS = 10000,
    MOST_SLOTS_PER_EVENT = 64,
};

/* By thread. */
typedef struct {
    HlRowKey key;
    bool started_in_recording;
    bool has_sample;
    int64_t first_sample_ns;
} Allocator;

static Allocator *get_allocator(JfrImport *import, HlThreadId thread)
{
    return hl_keyed_table_ensure(import->allocators, HL_ROW_KEY(thread), sizeof(Allocator));
}

/* The main thread has such an event too, long after its start, but no parent. */
void jfr_take_thread_start(void *data, const JfrRecord *event)
{
    JfrImport *import = data;
    if (jfr_get_number(event, JFR_PARENT) && jfr_get_number(event, JFR_STARTED_THREAD))
        get_allocator(import, jfr_get_thread(import, event, JFR_STARTED_THREAD))
            ->started_in_recording = true;
}

void jfr_preview_allocation_sample(void *data, const JfrRecord *event)
{
    JfrImport *import = data;
    Allocator *allocator = get_allocator(import, jfr_get_thread(import, event, JFR_THREAD));
    int64_t time_ns = jfr_get_start(&import->chunk, event);
    if (!allocator->has_sample || time_ns < allocator->first_sample_ns)
        allocator->first_sample_ns = time_ns;
    allocator->has_sample = true;
}

/* A thread's first sample weighs all that it has ever allocated, which may be days' worth. */
static bool reaches_before_recording(JfrImport *import, HlThreadId thread, int64_t time_ns)
{
    const Allocator *allocator = get_allocator(import, thread);
    return !allocator->started_in_recording && time_ns <= allocator->first_sample_ns;
}

void jfr_take_allocation(void *data, const JfrRecord *event)
{
    JfrImport *import = data;
    bool is_sample = event->type->event == JFR_ALLOCATION_SAMPLE;
    HlStackHandle stack = HL_NONE;
    /* Samples are drawn from the other events, so they would count twice beside those. */
    if ((is_sample && import->chunk.counts[JFR_ALLOCATION] > 0) ||
        !jfr_get_stack(import, event, &stack))
        return;
    HlThreadId thread = jfr_get_thread(import, event, JFR_THREAD);
    JfrAllocation allocation = {jfr_get_start(&import->chunk, event), 0, thread};
    if (!is_sample || !reaches_before_recording(import, thread, allocation.time_ns)) {
        int64_t buffer_size = jfr_get_amount(event, JFR_TLAB_SIZE);
        allocation.bytes = buffer_size ? buffer_size : jfr_get_amount(event, JFR_SIZE);
        hl_builder_add_sample(import->builder, jfr_get_metric(import, JFR_METRIC_ALLOCATED),
                              allocation.time_ns, thread, HL_CPU_UNKNOWN,
                              jfr_add_new_object(import, event, stack), allocation.bytes);
        import->has_events = true;
    }
    JfrJvm *jvm = import->jvm;
    jvm->time.end_ns = MAX(jvm->time.end_ns, allocation.time_ns);
    g_array_append_val(is_sample ? jvm->sampled : jvm->allocated, allocation);
}

/* --- The rate --- */

typedef struct {
    double bytes;
    double change; /* in what each slot gets from here on */
} Slot;

typedef struct {
    int64_t start_ns;
    double slot_ns;
    guint count;
    Slot *slots;
} Slots;

static double locate(const Slots *slots, int64_t time_ns)
{
    return CLAMP((double)(time_ns - slots->start_ns) / slots->slot_ns, 0, slots->count - 1e-6);
}

static void spread(Slots *slots, int64_t start_ns, const JfrAllocation *allocation)
{
    double from = locate(slots, start_ns);
    double to = locate(slots, allocation->time_ns);
    guint first = (guint)from;
    guint last = (guint)to;
    if (first == last) {
        slots->slots[last].bytes += (double)allocation->bytes;
        return;
    }
    double each = (double)allocation->bytes / (to - from);
    slots->slots[first].bytes += each * (first + 1 - from);
    slots->slots[last].bytes += each * (to - last);
    if (first + 1 < last) {
        slots->slots[first + 1].change += each;
        slots->slots[last].change -= each;
    }
}

static int compare_allocations(const void *left, const void *right)
{
    const JfrAllocation *a = left;
    const JfrAllocation *b = right;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

/* The JDK samples in bursts, and the first of a burst weighs all of the gap before it. At its own
 * time alone, that would be a spike which the program never had. */
static void spread_samples(Slots *slots, GArray *samples)
{
    g_array_sort(samples, compare_allocations);
    for (guint i = 0; i < samples->len; i++) {
        const JfrAllocation *sample = &g_array_index(samples, JfrAllocation, i);
        bool follows = i > 0 && sample[-1].thread == sample->thread;
        spread(slots, follows ? sample[-1].time_ns : sample->time_ns, sample);
    }
}

void jfr_add_allocation_rate(JfrImport *import, const JfrJvm *jvm)
{
    int64_t n_events = (int64_t)jvm->allocated->len + jvm->sampled->len;
    int64_t length_ns = jvm->time.end_ns - jvm->time.start_ns;
    if (n_events == 0 || length_ns == 0)
        return;
    int64_t most = MIN(MOST_SLOTS, n_events * MOST_SLOTS_PER_EVENT);
    guint count = (guint)CLAMP(length_ns / SHORTEST_SLOT_NS, 1, most);
    g_autofree Slot *all = g_new0(Slot, count);
    Slots slots = {jvm->time.start_ns, (double)length_ns / count, count, all};
    spread_samples(&slots, jvm->sampled);
    for (guint i = 0; i < jvm->allocated->len; i++) {
        const JfrAllocation *allocation = &g_array_index(jvm->allocated, JfrAllocation, i);
        spread(&slots, allocation->time_ns, allocation);
    }

    HlBuilder *builder = import->builder;
    HlCounterId counter =
        hl_builder_add_counter(builder, jvm->process, "Allocation Rate", HL_UNIT_BYTES_A_SECOND);
    double level = 0;
    for (guint i = 0; i < count; i++) {
        level += all[i].change;
        double rate = (level + all[i].bytes) * 1e9 / slots.slot_ns;
        hl_builder_add_counter_value(builder, counter,
                                     slots.start_ns + (int64_t)(i * slots.slot_ns),
                                     (int64_t)CLAMP(rate, 0, 1e18));
    }
    hl_builder_add_counter_value(builder, counter, jvm->time.end_ns, 0);
}
