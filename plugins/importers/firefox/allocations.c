/* See allocations.h. A negative size is a free. With no address to pair it up, it is a
 * negative weight. */
#include "allocations.h"

#include "metrics.h"

static const FfMetric js_metric = {"js-allocations", HL_UNIT_BYTES, 1};
static const FfMetric native_metric = {"native-allocations", HL_UNIT_BYTES, 1};
static const FfMetric managed_metric = {"allocations", HL_UNIT_BYTES, 1};

bool ff_is_gecko_allocation(const FfField *payload)
{
    return ff_payload_has_type(payload, "JS allocation") ||
           ff_payload_has_type(payload, "Native allocation");
}

static uint32_t get_payload_stack(const FfField *payload)
{
    double row = ff_payload_find(payload, FF_STACK_KEY)->number;
    return row >= 0 && row < HL_NONE ? (uint32_t)row : HL_NONE;
}

void ff_want_allocation_stacks(const FfThread *thread, FfStacks *stacks)
{
    const FfTable *tables[] = {thread->js_allocations, thread->native_allocations};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (uint32_t row = 0; row < ff_count_cells(tables[i], FF_STACK); row++)
            ff_stacks_want(stacks, ff_get_index(tables[i], FF_STACK, row));
    for (uint32_t row = 0; row < ff_count_cells(thread->markers, FF_DATA); row++) {
        const FfField *payload = ff_payload_get(thread->markers, row);
        if (ff_is_gecko_allocation(payload))
            ff_stacks_want(stacks, get_payload_stack(payload));
    }
}

/* Returns false if the numbers make no allocation or free that can be paired. */
static bool add_paired(const FfContext *context, HlThreadId thread, double time,
                       HlStackHandle stack, double address, double size)
{
    HlBuilder *builder = context->import->builder;
    const HlThread *row = hl_builder_get_thread(builder, thread);
    HlMemoryEvent event = {sizeof event, size < 0 ? HL_MEMORY_FREE : HL_MEMORY_ALLOCATE,
                           .thread = thread, .stack = stack};
    int64_t bytes = 0;
    if (!row || !(address > 0 && address < 0x1p64) || !ff_round(size < 0 ? 0 : size, &bytes) ||
        !ff_convert_time(context, time, &event.time_ns))
        return false;
    event.process = row->process;
    event.address = (uint64_t)address;
    event.bytes = (uint64_t)bytes;
    ff_see_time(context->import, event.time_ns);
    hl_builder_add_memory_event(builder, &event);
    return true;
}

static void add_table(const FfContext *context, HlThreadId thread, const FfTable *table,
                      const FfStacks *stacks, FfMetric metric)
{
    FfColumnId sizes = ff_count_cells(table, FF_WEIGHT) > 0 ? FF_WEIGHT : FF_DURATION;
    for (uint32_t row = 0; row < ff_count_cells(table, FF_STACK); row++) {
        double size = ff_get_number(table, sizes, row);
        double time = ff_get_number(table, FF_TIME, row);
        double address = ff_get_number(table, FF_MEMORY_ADDRESS, row);
        HlStackHandle stack = ff_stacks_get(stacks, ff_get_index(table, FF_STACK, row));
        if (!add_paired(context, thread, time, stack, address, size) && fabs(size) > 0)
            ff_add_sample(context, &metric, thread, time, stack, size);
    }
}

static HlStackHandle add_type_stack(HlBuilder *builder, const char *type)
{
    g_autofree char *name = g_strdup_printf("[new %s]", type && *type ? type : "?");
    HlFrame frame = {
        .size = sizeof frame, .module = HL_NONE, .name = name, .category = HL_CATEGORY_GC};
    HlFrameId id = hl_builder_add_frame(builder, &frame);
    return hl_builder_add_stack(builder, HL_NONE, &id, 1, HL_ROOT_FIRST);
}

static void add_marker(const FfContext *context, HlThreadId thread, const FfTable *markers,
                       uint32_t row, const FfStacks *stacks)
{
    const FfField *payload = ff_payload_get(markers, row);
    bool has_phases = ff_count_cells(markers, FF_PHASE) > 0;
    double time = ff_get_number(markers, has_phases ? FF_START_TIME : FF_TIME, row);
    double size = ff_payload_find(payload, "size")->number;
    double amount = ff_payload_find(payload, "allocationAmount")->number;
    if (ff_is_gecko_allocation(payload) &&
        add_paired(context, thread, time, ff_stacks_get(stacks, get_payload_stack(payload)),
                   ff_payload_find(payload, "memoryAddress")->number, size))
        return;
    if (fabs(size) > 0 && ff_is_gecko_allocation(payload)) {
        FfMetric metric = ff_payload_has_type(payload, "JS allocation") ? js_metric : native_metric;
        ff_add_sample(context, &metric, thread, time,
                      ff_stacks_get(stacks, get_payload_stack(payload)), size);
    } else if (amount > 0 && ff_payload_has_type(payload, "GCMinor")) {
        FfMetric metric = managed_metric;
        const char *type = ff_payload_find(payload, "typeName")->text;
        ff_add_sample(context, &metric, thread, time,
                      add_type_stack(context->import->builder, type), amount);
    }
}

void ff_add_allocations(const FfContext *context, guint thread_index, const FfStacks *stacks)
{
    const FfThread *thread = ff_get_thread(context, thread_index);
    HlThreadId id = context->threads[thread_index];
    add_table(context, id, thread->js_allocations, stacks, js_metric);
    add_table(context, id, thread->native_allocations, stacks, native_metric);
    for (uint32_t row = 0; row < ff_count_cells(thread->markers, FF_DATA); row++)
        add_marker(context, id, thread->markers, row, stacks);
}
