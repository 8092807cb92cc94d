/* A builder whose events are taken away again and again, while its tables stay. */
#include "model/builder-private.h"

enum {
    PUBLISH_US = 400000
};

static void forget_events(HlBuilder *builder)
{
    HlProfile *profile = builder->profile;
    for (HlMetricId id = 0; id < profile->metrics.count; id++) {
        HlMetricStore *store = &HL_AT(&profile->metrics, HlMetricStore, id);
        store->time_ns.count = store->thread.count = store->stack.count = 0;
        store->weight.count = store->cpu.count = store->labels.count = 0;
        store->metric.total_weight = 0;
    }
    for (HlCounterId id = 0; id < profile->counters.count; id++) {
        HlCounterStore *store = &HL_AT(&profile->counters, HlCounterStore, id);
        store->time_ns.count = store->value.count = 0;
    }
    HlVector *events[] = {
        &profile->stacks,           &profile->markers,       &profile->fields,
        &profile->numbers,          &profile->notes,         &builder->scopes,
        &builder->switches,         &builder->memory_events, &builder->weight_fractions,
        &builder->counter_fractions};
    for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
        hl_vector_clear(events[i]);
    hl_stack_queue_free(builder->stack_queue);
    builder->stack_queue = hl_stack_queue_new();
    builder->n_stack_handles = 0;
    builder->no_stack = HL_NONE;
    builder->first_ns = HL_TIME_MAX;
    builder->last_ns = HL_TIME_MIN;
    g_clear_pointer(&builder->publisher.strings, hl_texts_free);
    builder->publisher.strings = hl_texts_new();
    builder->publisher.due_us = g_get_monotonic_time() + PUBLISH_US;
}

void hl_builder_set_publisher(HlBuilder *builder, void (*take)(void *data, HlBuilder *builder),
                              void *data)
{
    builder->publisher = (HlPublisher){take, data};
    forget_events(builder);
}

bool hl_builder_wants_to_publish(HlBuilder *builder)
{
    return builder->publisher.take && g_get_monotonic_time() >= builder->publisher.due_us;
}

void hl_builder_publish(HlBuilder *builder)
{
    if (!builder->publisher.take)
        return;
    hl_builder_explain_negative_weights(builder);
    if (!builder->error && !hl_builder_settle_events(builder))
        hl_fail_memory(&builder->error);
    if (!builder->error)
        builder->publisher.take(builder->publisher.data, builder);
    forget_events(builder);
}
