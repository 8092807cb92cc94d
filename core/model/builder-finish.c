/* Freezes what a builder collected: sorts by time, moves the start of the trace to zero, and points
 * the public rows at their columns. */
#include "model/builder-private.h"
#include "model/event-log.h"

#include <hotloupe/transfers.h>

static void shift_times(const HlBuilder *builder, HlVector *times)
{
    int64_t *time_ns = times->data;
    for (uint32_t i = 0; i < times->count; i++)
        time_ns[i] = builder->timeless ? 0 : time_ns[i] - builder->first_ns;
}

static int64_t shift_within_trace(const HlBuilder *builder, int64_t time_ns)
{
    if (builder->timeless || time_ns <= builder->first_ns)
        return 0;
    return time_ns > builder->last_ns ? builder->profile->duration_ns : time_ns - builder->first_ns;
}

static void shift_range(const HlBuilder *builder, HlTimeRange *range)
{
    range->start_ns = shift_within_trace(builder, range->start_ns);
    range->end_ns = MAX(range->start_ns, shift_within_trace(builder, range->end_ns));
}

static bool sort_samples(HlMetricStore *store, GCancellable *cancellable)
{
    const int64_t *time_ns = store->time_ns.data;
    uint32_t count = store->time_ns.count;
    uint32_t in_order = 1;
    while (in_order < count && time_ns[in_order - 1] <= time_ns[in_order])
        in_order++;
    if (in_order == count)
        return true;
    const struct {
        HlVector *vector;
        size_t item_size;
    } columns[] = {
        {&store->time_ns, sizeof(int64_t)},  {&store->thread, sizeof(HlThreadId)},
        {&store->stack, sizeof(HlStackId)},  {&store->weight, sizeof(int64_t)},
        {&store->cpu, sizeof(uint16_t)},     {&store->labels, sizeof(HlLabelsId)},
        {&store->freed_ns, sizeof(int64_t)},
    };
    g_autofree uint32_t *order = hl_sort_order(time_ns, count, cancellable);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        if (!order || g_cancellable_is_cancelled(cancellable) ||
            (columns[i].vector->count > 0 &&
             !hl_vector_permute(columns[i].vector, columns[i].item_size, order)))
            return false;
    }
    return true;
}

static void turn_handles_into_ids(HlMetricStore *store, const HlVector *stack_ids)
{
    HlStackId *stack = store->stack.data;
    for (uint32_t i = 0; i < store->stack.count; i++)
        stack[i] = HL_AT(stack_ids, HlStackId, stack[i]);
}

static bool finish_metric(const HlBuilder *builder, HlMetricStore *store)
{
    uint32_t count = store->time_ns.count;
    shift_times(builder, &store->time_ns);

    if (!sort_samples(store, builder->cancellable))
        return false;
    store->metric.count = count;
    store->metric.time_ns = store->time_ns.data;
    store->metric.thread = store->thread.data;
    store->metric.stack = store->stack.data;
    store->metric.weight = store->weight.data;
    store->metric.cpu = store->cpu.data;
    store->metric.labels = store->labels.data;
    store->metric.freed_ns = store->freed_ns.data;
    int64_t *freed_ns = store->freed_ns.data;
    for (uint32_t i = 0; i < store->freed_ns.count; i++) {
        if (freed_ns[i] != HL_TIME_MAX) {
            freed_ns[i] = shift_within_trace(builder, freed_ns[i]);
            store->metric.total_weight -= store->metric.weight[i];
        }
    }
    return true;
}

static bool finish_counter(const HlBuilder *builder, HlCounterStore *store)
{
    shift_times(builder, &store->time_ns);
    g_autofree uint32_t *order =
        hl_sort_order(store->time_ns.data, store->time_ns.count, builder->cancellable);
    if (!order || !hl_vector_permute(&store->time_ns, sizeof(int64_t), order) ||
        !hl_vector_permute(&store->value, sizeof(int64_t), order))
        return false;
    store->counter.count = store->time_ns.count;
    store->counter.time_ns = store->time_ns.data;
    store->counter.value = store->value.data;
    return true;
}

static void finish_schedule(const HlBuilder *builder, HlScheduleStore *store)
{
    shift_times(builder, &store->time_ns);
    store->schedule =
        (HlSchedule){sizeof(HlSchedule), store->time_ns.count, store->time_ns.data,
                     store->state.data,  store->waker.data,    store->waker_stack.data};
}

static bool finish_markers(const HlBuilder *builder)
{
    for (HlMarkerId id = 0; id < builder->profile->markers.count; id++)
        shift_range(builder, &HL_AT(&builder->profile->markers, HlMarker, id).time);
    HlVector *markers = &builder->profile->markers;
    g_autofree uint32_t *order = hl_builder_order_markers(builder, NULL, markers->count);
    return order && hl_vector_permute(markers, sizeof(HlMarker), order);
}

static void point_at_fields(HlProfile *profile)
{
    uint32_t next_field = 0;
    uint32_t next_number = 0;
    for (HlMarkerId id = 0; id < profile->markers.count; id++) {
        HlMarker *marker = &HL_AT(&profile->markers, HlMarker, id);
        if (marker->n_fields > 0)
            marker->fields = &HL_AT(&profile->fields, HlField, next_field);
        next_field += marker->n_fields;
        if (marker->numbers) {
            marker->numbers = &HL_AT(&profile->numbers, HlFieldNumber, next_number);
            next_number += marker->n_fields;
        }
    }
}

static void turn_handle_into_id(HlStackHandle *stack, const HlVector *stack_ids)
{
    *stack = *stack < stack_ids->count ? HL_AT(stack_ids, HlStackId, *stack) : HL_NONE;
}

static void merge_pause_leaves(HlBuilder *builder)
{
    const HlProfile *profile = builder->profile;
    HlStack *stacks = profile->stacks.data;
    for (HlStack *row = stacks; row < stacks + profile->stacks.count; row++) {
        if (row->parent == HL_NONE ||
            hl_profile_get_frame(profile, row->frame)->flags != HL_FRAME_IN_PAUSE)
            continue;
        HlFrame frame = *hl_profile_get_frame(profile, stacks[row->parent].frame);
        frame.flags |= HL_FRAME_IN_PAUSE;
        HlFrameId id = hl_builder_add_frame(builder, &frame);
        *row = id == HL_NONE ? *row : (HlStack){stacks[row->parent].parent, id};
    }
}

bool hl_builder_settle_events(HlBuilder *builder)
{
    HlProfile *profile = builder->profile;
    point_at_fields(profile);
    HlVector ids = {0};
    if (builder->has_merged_stacks)
        return true;
    if (!hl_stack_queue_finish(builder->stack_queue, &profile->stacks, &ids))
        return false;
    if (builder->has_pause_leaves)
        merge_pause_leaves(builder);
    for (HlMetricId id = 0; id < profile->metrics.count; id++)
        turn_handles_into_ids(&HL_AT(&profile->metrics, HlMetricStore, id), &ids);
    for (HlMarkerId id = 0; id < profile->markers.count; id++) {
        HlMarker *marker = &HL_AT(&profile->markers, HlMarker, id);
        marker->stack = marker->has_stack ? HL_AT(&ids, HlStackId, marker->stack) : 0;
    }
    for (uint32_t i = 0; i < builder->switches.count; i++)
        turn_handle_into_id(&HL_AT(&builder->switches, HlSwitchRow, i).stack, &ids);
    for (uint32_t i = 0; i < builder->memory_events.count; i++)
        turn_handle_into_id(&HL_AT(&builder->memory_events, HlMemoryEvent, i).stack, &ids);
    for (HlThreadId id = 0; id < profile->schedules.count; id++) {
        const HlVector *stacks = &HL_AT(&profile->schedules, HlScheduleStore, id).waker_stack;
        for (uint32_t i = 0; i < stacks->count; i++)
            turn_handle_into_id(&HL_AT(stacks, HlStackHandle, i), &ids);
    }
    for (uint32_t i = 0; profile->events && i < profile->events->stack.count; i++)
        turn_handle_into_id(&HL_AT(&profile->events->stack, HlStackHandle, i), &ids);
    hl_vector_clear(&ids);
    return true;
}

/* What may lie outside the trace's time. */
static void shift_outliers(const HlBuilder *builder)
{
    HlProfile *profile = builder->profile;
    if (builder->timeless)
        return;
    if (profile->events)
        shift_times(builder, &profile->events->time_ns);
    for (uint32_t i = 0; i < profile->transfers.count; i++) {
        HlTimeRange *time = &HL_AT(&profile->transfers, HlTransfer, i).time;
        *time = (HlTimeRange){time->start_ns - builder->first_ns, time->end_ns - builder->first_ns};
    }
    if (profile->machine.unix_ns || profile->machine.origin_of)
        profile->machine.origin_ns -= builder->first_ns;
}

static bool finish_tables(HlBuilder *builder)
{
    HlProfile *profile = builder->profile;
    bool done = hl_builder_round_weights(builder);
    for (HlMetricId id = 0; done && id < profile->metrics.count; id++)
        done = finish_metric(builder, &HL_AT(&profile->metrics, HlMetricStore, id));

    hl_builder_find_module_copies(builder);
    hl_builder_round_counters(builder);
    for (HlCounterId id = 0; done && id < profile->counters.count; id++)
        done = finish_counter(builder, &HL_AT(&profile->counters, HlCounterStore, id));
    for (HlProcessId id = 0; id < profile->processes.count; id++)
        shift_range(builder, &HL_AT(&profile->processes, HlProcess, id).lifetime);
    for (HlThreadId id = 0; id < profile->threads.count; id++)
        shift_range(builder, &HL_AT(&profile->threads, HlThread, id).lifetime);
    for (HlThreadId id = 0; id < profile->schedules.count; id++)
        finish_schedule(builder, &HL_AT(&profile->schedules, HlScheduleStore, id));
    shift_outliers(builder);
    if (done)
        hl_builder_finish_critical_path(builder);
    return done && finish_markers(builder);
}

HlProfile *hl_builder_finish(HlBuilder *builder, GError **error)
{
    HlProfile *profile = builder->profile;

    if (!builder->timeless && builder->first_ns <= builder->last_ns &&
        hl_builder_check_times(builder, builder->first_ns, 0))
        hl_builder_check_times(builder, builder->last_ns, 0);
    builder->labels = HL_NO_LABELS;
    bool is_derived = builder->error || builder->timeless ||
                      (hl_builder_finish_scopes(builder) && hl_builder_finish_switches(builder) &&
                       hl_builder_finish_memory(builder));
    hl_builder_finish_blocks(builder);
    is_derived =
        is_derived && (builder->error ||
                       (hl_builder_finish_transfers(builder) && hl_builder_finish_events(builder) &&
                        (builder->error || hl_builder_settle_events(builder))));
    if (is_derived)
        hl_builder_add_event_metrics(builder);
    hl_builder_explain_negative_weights(builder);
    if (profile->metrics.count == 0)
        hl_builder_add_metric(builder, "samples", HL_UNIT_COUNT, false);
    if (!hl_builder_check(builder, error))
        return NULL;

    builder->timeless |= builder->first_ns > builder->last_ns;
    profile->duration_ns = builder->timeless ? 0 : builder->last_ns - builder->first_ns + 1;
    if (!is_derived || !finish_tables(builder)) {
        if (!g_cancellable_set_error_if_cancelled(builder->cancellable, error))
            hl_fail_memory(error);
        return NULL;
    }
    return hl_profile_ref(profile);
}
