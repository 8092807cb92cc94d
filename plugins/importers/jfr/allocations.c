/* Adds the allocated bytes, and the rate that follows from them.
 *
 * An event is written for only some objects, and stands for all that its thread has allocated since
 * the one before: a sample says how much that is, and otherwise it is the size of the buffer (TLAB)
 * that the thread has filled. */
#include "import.h"

#define SLOT_NS INT64_C(100000000)

/* By thread. */
typedef struct {
    HlRowKey key;
    bool started_in_recording;
    bool has_sample;
    int64_t first_sample_ns;
} Allocator;

/* By its number, counted from the start of the JVM's first chunk. */
typedef struct {
    HlRowKey key;
    double bytes;
} Slot;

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

/* Samples are drawn from the other events, so they would count twice beside those. And a thread's
 * first sample weighs all that it has ever allocated, which may be days' worth. */
static bool is_sample_wanted(JfrImport *import, HlThreadId thread, int64_t time_ns)
{
    const Allocator *allocator = get_allocator(import, thread);
    return import->chunk.counts[JFR_ALLOCATION] == 0 &&
           (allocator->started_in_recording || time_ns > allocator->first_sample_ns);
}

void jfr_take_allocation(void *data, const JfrRecord *event)
{
    JfrImport *import = data;
    HlThreadId thread = jfr_get_thread(import, event, JFR_THREAD);
    int64_t time_ns = jfr_get_start(&import->chunk, event);
    HlStackHandle stack = HL_NONE;
    if ((event->type->event == JFR_ALLOCATION_SAMPLE && !is_sample_wanted(import, thread, time_ns)) ||
        !jfr_get_stack(import, event, &stack))
        return;
    int64_t bytes = jfr_get_amount(event, JFR_TLAB_SIZE);
    bytes = bytes ? bytes : jfr_get_amount(event, JFR_SIZE);
    hl_builder_add_sample(import->builder, jfr_get_metric(import, JFR_METRIC_ALLOCATED), time_ns,
                          thread, HL_CPU_UNKNOWN, jfr_add_new_object(import, event, stack), bytes);
    import->has_events = true;

    JfrJvm *jvm = import->jvm;
    jvm->time.end_ns = MAX(jvm->time.end_ns, time_ns);
    uint64_t number = (uint64_t)(MAX(time_ns - jvm->origin_ns, 0) / SLOT_NS);
    ((Slot *)hl_keyed_table_ensure(jvm->allocated, HL_ROW_KEY(number), sizeof(Slot)))->bytes +=
        (double)bytes;
}

/* A value holds until the next. The last slot takes in what is left of the recording, since a short
 * one would make a spike. */
void jfr_add_allocation_rate(JfrImport *import, const JfrJvm *jvm)
{
    g_autoptr(GList) slots =
        g_list_sort_with_data(g_hash_table_get_values(jvm->allocated), hl_row_keys_compare, NULL);
    if (!slots)
        return;
    HlBuilder *builder = import->builder;
    HlCounterId rate =
        hl_builder_add_counter(builder, jvm->process, "Allocation Rate", HL_UNIT_BYTES);
    int64_t last = MAX((jvm->time.end_ns - jvm->origin_ns) / SLOT_NS - 1, 0);
    int64_t end_ns = jvm->origin_ns;
    for (const GList *link = slots; link;) {
        int64_t number = MIN((int64_t)((Slot *)link->data)->key.numbers[0], last);
        double bytes = 0;
        do {
            bytes += ((Slot *)link->data)->bytes;
            link = link->next;
        } while (link && number == last);

        int64_t start_ns = jvm->origin_ns + number * SLOT_NS;
        if (start_ns > end_ns)
            hl_builder_add_counter_value(builder, rate, end_ns, 0);
        end_ns = number == last ? MAX(jvm->time.end_ns, start_ns + 1) : start_ns + SLOT_NS;
        hl_builder_add_counter_value(builder, rate, start_ns,
                                     (int64_t)MIN(bytes * 1e9 / (double)(end_ns - start_ns), 1e18));
    }
    hl_builder_add_counter_value(builder, rate, end_ns, 0);
}
