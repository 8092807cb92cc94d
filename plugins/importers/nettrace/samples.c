/* See samples.h. The runtime stops all threads, samples each, and sleeps for its interval. Such a
 * round takes longer than the interval, often by half or more, so a sample weighs the time that has
 * really passed since its thread's last one. */
#include "samples.h"

/* No sample stands for this much, and the sum of all that do not cannot overflow. */
#define MAX_WEIGHT (UINT64_C(1) << 50)

enum {
    IN_MANAGED_CODE = 2,
    USUAL_INTERVAL_NS = 1000000,
};

typedef struct {
    uint64_t round; /* 0 if there is none */
    int64_t time_ns;
} LastSample;

void samples_init(Samples *samples, HlBuilder *builder, Stacks *stacks)
{
    *samples =
        (Samples){builder,   stacks,  HL_NONE,
                  HL_NONE,   HL_NONE, .threads = g_array_new(FALSE, TRUE, sizeof(LastSample)),
                  .round = 2};
}

void samples_clear(Samples *samples)
{
    g_array_unref(samples->threads);
}

/* A thread that missed a round was not there, or had no managed frames. */
static int64_t weigh(Samples *self, const NettraceEvent *event, HlThreadId thread)
{
    if (self->threads->len <= thread)
        g_array_set_size(self->threads, thread + 1);
    LastSample *last = &g_array_index(self->threads, LastSample, thread);
    if (event->n_losses != self->n_losses)
        self->round += 2;
    self->n_losses = event->n_losses;
    self->round += last->round == self->round;

    int64_t interval_ns = self->stacks->header->interval_ns;
    int64_t weight = last->round + 1 == self->round && last->time_ns <= event->time_ns
                         ? event->time_ns - last->time_ns
                     : interval_ns ? interval_ns
                                   : USUAL_INTERVAL_NS;
    *last = (LastSample){self->round, event->time_ns};
    return weight;
}

bool samples_is_in_managed_code(HlCursor *payload)
{
    return hl_cursor_u32(payload) == IN_MANAGED_CODE;
}

void samples_add_managed(Samples *samples, NettraceEvent *event, Task task)
{
    HlBuilder *builder = samples->builder;
    bool is_managed = samples_is_in_managed_code(&event->payload);
    if (event->payload.failed)
        return;
    if (samples->wall == HL_NONE) {
        samples->wall = hl_builder_add_metric(builder, HL_METRIC_WALL, HL_UNIT_NANOSECONDS, false);
        samples->labels[0] = hl_builder_add_labels(builder, &(HlField){"code", "external"}, 1);
        samples->labels[1] = hl_builder_add_labels(builder, &(HlField){"code", "managed"}, 1);
    }
    samples->n_wall_samples++;
    samples->n_cut += nettrace_stack_is_cut(samples->stacks->header, event);
    HlStackHandle stack = stacks_resolve(samples->stacks, event, task.process, is_managed);
    hl_builder_use_labels(builder, samples->labels[is_managed]);
    /* The event's processor is the sampler's. */
    hl_builder_add_sample(builder, samples->wall, event->time_ns, task.thread, HL_CPU_UNKNOWN,
                          stack, weigh(samples, event, task.thread));
}

/* The format gives the weight no unit. */
void samples_add_cpu(Samples *samples, NettraceEvent *event, Task task)
{
    uint64_t weight = hl_cursor_varint(&event->payload);
    event->payload.failed |= weight > MAX_WEIGHT;
    if (event->payload.failed)
        return;
    if (samples->cpu == HL_NONE)
        samples->cpu = hl_builder_add_metric(samples->builder, "cpu", HL_UNIT_COUNT, true);
    hl_builder_use_labels(samples->builder, HL_NO_LABELS);
    hl_builder_add_sample(samples->builder, samples->cpu, event->time_ns, task.thread, event->cpu,
                          stacks_resolve(samples->stacks, event, task.process, true),
                          (int64_t)weight);
}

/* It is written as the thread comes back, with the ticks for which it was away. */
void samples_add_wait(Samples *samples, NettraceEvent *event, Task task)
{
    double away_ns =
        (double)hl_cursor_varint(&event->payload) * samples->stacks->header->ns_per_tick;
    event->payload.failed |= away_ns > (double)MAX_WEIGHT;
    if (event->payload.failed)
        return;
    if (samples->wait == HL_NONE)
        samples->wait = hl_builder_add_span_metric(samples->builder, HL_METRIC_WAIT);
    hl_builder_use_labels(samples->builder, HL_NO_LABELS);
    hl_builder_add_span(samples->builder, samples->wait,
                        (HlTimeRange){event->time_ns - (int64_t)away_ns, event->time_ns},
                        task.thread, event->cpu,
                        stacks_resolve(samples->stacks, event, task.process, true));
}
