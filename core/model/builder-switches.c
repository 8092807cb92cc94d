/* Pairs context switches up into each thread's states, its waits and its wall-clock time.
 *
 *     events   in      out        wake     in
 *     state    running  blocked    ready    running
 *     wait              └───────────────────┘           with the stack that waited
 *     wall     └──┴──┴──┴───────────────────┴──┴──      running time goes to the next CPU sample
 */
#include "model/builder-private.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/format.h>

enum {
    /* How long before a thread leaves its processor another may already wake it. */
    EARLY_WAKE_NS = 100000,
    SWITCHES_PER_STRAY = 1000, /* with more that do not pair up, a thread may seem to have none */
};

typedef struct {
    HlThreadState state;
    int64_t since_ns;    /* when it came onto or left its CPU */
    int64_t weighed_ns;  /* up to when `wall` has its running time */
    HlStackHandle stack; /* in which it waits, or is about to */
    uint32_t cpu;
    uint32_t next_sample; /* of its own in the source of `wall`, or HL_NONE */
    HlStackHandle last_sampled;
    bool has_begun;
    HlLabelsId reason;             /* of its last switch */
    HlLabelsId next_reason;        /* that came with the stack of its next wait */
    const HlSwitchRow *early_wake; /* or NULL */
} Lane;

typedef struct {
    bool has_switched;
    HlThreadId thread; /* of its last switch */
} Processor;

typedef struct {
    HlBuilder *builder;
    HlMetricId source; /* whose samples tell what a running thread did, or HL_NONE */
    HlMetricId wait;
    HlMetricId wall;
    Lane *lanes;         /* for each thread */
    uint32_t *following; /* for each of the source's samples, its thread's next, or HL_NONE */
    Processor *processors;
    int64_t n_unpaired;
} Pairer;

static HlLabelsId label_reason(HlBuilder *builder, const HlSwitch *event)
{
    const char *reason = event->kind == HL_SWITCH_PREEMPT ? "Preempted" : event->reason;
    if (!reason)
        return HL_NO_LABELS;
    reason = hl_builder_intern(builder, reason);
    HlLabelsId id = GPOINTER_TO_UINT(g_hash_table_lookup(builder->reason_ids, reason));
    if (id == HL_NO_LABELS) {
        id = hl_builder_add_labels(builder, &(HlField){HL_LABEL_WAIT_REASON, reason}, 1);
        g_hash_table_insert(builder->reason_ids, (void *)reason, GUINT_TO_POINTER(id));
    }
    return id;
}

void hl_builder_add_switch(HlBuilder *builder, const HlSwitch *event)
{
    HlSwitch copy;
    hl_struct_copy(&copy, sizeof copy, event);
    uint32_t n_threads = builder->profile->threads.count;
    bool has_waker = copy.kind == HL_SWITCH_WAKE && copy.waker != HL_NONE;
    hl_builder_check_id(builder, copy.kind, HL_SWITCH_STACK + 1);
    hl_builder_check_id(builder, copy.thread, n_threads);
    if (has_waker)
        hl_builder_check_id(builder, copy.waker, n_threads);
    if (copy.kind == HL_SWITCH_WAKE && !(has_waker && copy.is_stack_of_waker))
        copy.stack = HL_NONE;
    if (copy.stack != HL_NONE)
        hl_builder_check_id(builder, copy.stack, builder->n_stack_handles);
    hl_builder_include_time(builder, copy.time_ns);
    HlSwitchRow row = {copy.time_ns,
                       copy.thread,
                       has_waker ? copy.waker : HL_NONE,
                       copy.stack,
                       label_reason(builder, &copy),
                       (uint16_t)MIN(copy.cpu, HL_CPU_UNKNOWN),
                       (uint8_t)copy.kind};
    hl_builder_append(builder, &builder->switches, &row, sizeof row);
}

void hl_builder_limit_switches(HlBuilder *builder, HlTimeRange covered)
{
    builder->switches_cover = covered;
}

void hl_builder_expect_all_switches(HlBuilder *builder)
{
    builder->has_all_switches = true;
}

/* The part of the trace of which the switches tell. */
static HlTimeRange get_cover(const HlBuilder *builder)
{
    HlTimeRange cover = builder->switches_cover;
    cover.start_ns = CLAMP(cover.start_ns, builder->first_ns, builder->last_ns);
    cover.end_ns = CLAMP(cover.end_ns, cover.start_ns, builder->last_ns);
    return cover;
}

static void drop_uncovered(HlBuilder *builder)
{
    HlSwitchRow *events = builder->switches.data;
    uint32_t count = 0;
    for (uint32_t i = 0; i < builder->switches.count; i++) {
        if (events[i].time_ns >= builder->switches_cover.start_ns &&
            events[i].time_ns < builder->switches_cover.end_ns)
            events[count++] = events[i];
    }
    builder->switches.count = count;
}

static const HlMetricStore *get_source(const Pairer *self)
{
    return &HL_AT(&self->builder->profile->metrics, HlMetricStore, self->source);
}

static HlTimeRange get_life(const Pairer *self, HlThreadId thread)
{
    HlTimeRange cover = get_cover(self->builder);
    HlTimeRange life = HL_AT(&self->builder->profile->threads, HlThread, thread).lifetime;
    return (HlTimeRange){CLAMP(life.start_ns, cover.start_ns, cover.end_ns),
                         CLAMP(life.end_ns, cover.start_ns, cover.end_ns)};
}

void hl_builder_add_state(HlBuilder *builder, HlScheduleStore *store, int64_t time_ns,
                          HlThreadState state, HlThreadId waker, HlStackHandle waker_stack)
{
    hl_builder_append(builder, &store->time_ns, &time_ns, sizeof time_ns);
    hl_builder_append(builder, &store->state, &(uint8_t){(uint8_t)state}, sizeof(uint8_t));
    hl_builder_append(builder, &store->waker, &waker, sizeof waker);
    hl_builder_append(builder, &store->waker_stack, &waker_stack, sizeof waker_stack);
}

/* `wake` may be NULL. */
static void set_state(Pairer *self, HlThreadId thread, int64_t time_ns, HlThreadState state,
                      const HlSwitchRow *wake)
{
    hl_builder_add_state(
        self->builder, &HL_AT(&self->builder->profile->schedules, HlScheduleStore, thread), time_ns,
        state, wake ? wake->waker : HL_NONE, wake ? wake->stack : HL_NONE);
    self->lanes[thread].state = state;
}

/* --- Wall-clock time --- */

static void add_wall(Pairer *self, HlThreadId thread, HlTimeRange time, HlStackHandle stack)
{
    Lane *lane = &self->lanes[thread];
    time.start_ns = MAX(time.start_ns, lane->weighed_ns);
    hl_builder_add_span(self->builder, self->wall, time, thread, lane->cpu, stack);
    lane->weighed_ns = MAX(lane->weighed_ns, time.end_ns);
}

/* Passes the thread's samples before `end_ns`. Where the switches say nothing, a sample of CPU time
 * stands for its own weight. */
static void pass_samples(Pairer *self, HlThreadId thread, int64_t end_ns)
{
    Lane *lane = &self->lanes[thread];
    for (uint32_t i; self->following && (i = lane->next_sample) != HL_NONE;
         lane->next_sample = self->following[i]) {
        const HlMetricStore *source = get_source(self);
        int64_t time_ns = HL_AT(&source->time_ns, int64_t, i);
        if (time_ns >= end_ns)
            break;
        int64_t weight = MIN(HL_AT(&source->weight, int64_t, i), time_ns - self->builder->first_ns);
        lane->last_sampled = HL_AT(&source->stack, HlStackHandle, i);
        if (lane->state == HL_THREAD_RUNNING)
            add_wall(self, thread, (HlTimeRange){lane->since_ns, time_ns}, lane->last_sampled);
        else if (lane->state == HL_THREAD_UNKNOWN && source->metric.is_cpu_time)
            add_wall(self, thread, (HlTimeRange){time_ns - weight, time_ns}, lane->last_sampled);
    }
}

static void end_run(Pairer *self, HlThreadId thread, int64_t time_ns)
{
    Lane *lane = &self->lanes[thread];
    pass_samples(self, thread, time_ns);
    add_wall(self, thread, (HlTimeRange){lane->since_ns, time_ns},
             lane->next_sample == HL_NONE
                 ? lane->last_sampled
                 : HL_AT(&get_source(self)->stack, HlStackHandle, lane->next_sample));
}

static void end_wait(Pairer *self, HlThreadId thread, int64_t time_ns)
{
    Lane *lane = &self->lanes[thread];
    HlTimeRange time = {lane->since_ns, time_ns};
    pass_samples(self, thread, time_ns);
    hl_builder_use_labels(self->builder, lane->reason);
    hl_builder_add_span(self->builder, self->wait, time, thread, lane->cpu, lane->stack);
    add_wall(self, thread, time, lane->stack);
    hl_builder_use_labels(self->builder, HL_NO_LABELS);
}

/* --- Pairing --- */

static bool is_waiting(const Lane *lane)
{
    return lane->state == HL_THREAD_READY || lane->state == HL_THREAD_BLOCKED;
}

/* The first event tells what the thread did until then. */
static void begin(Pairer *self, const HlSwitchRow *event)
{
    Lane *lane = &self->lanes[event->thread];
    bool was_waiting = event->kind == HL_SWITCH_IN || event->kind == HL_SWITCH_WAKE;
    lane->has_begun = true;
    if (!was_waiting && self->processors[event->cpu].has_switched)
        return;      /* its switch in is missing */
    if (was_waiting) /* unless it was sampled, and the switch after that is missing */
        pass_samples(self, event->thread, event->time_ns);
    lane->since_ns = MAX(MIN(get_life(self, event->thread).start_ns, event->time_ns),
                         MIN(lane->weighed_ns, event->time_ns));
    set_state(self, event->thread, lane->since_ns,
              was_waiting ? HL_THREAD_BLOCKED : HL_THREAD_RUNNING, NULL);
}

/* What the thread did since its last switch is not known after all. */
static void forget_since_switch(Pairer *self, HlThreadId thread, int64_t time_ns)
{
    Lane *lane = &self->lanes[thread];
    HlScheduleStore *store = &HL_AT(&self->builder->profile->schedules, HlScheduleStore, thread);
    uint8_t *states = store->state.data;
    for (uint32_t i = store->state.count; i-- > 0 && states[i] != HL_THREAD_UNKNOWN &&
                                          (states[i] == HL_THREAD_RUNNING) == !is_waiting(lane);)
        states[i] = HL_THREAD_UNKNOWN;
    self->n_unpaired++;
    lane->state = HL_THREAD_UNKNOWN;
    pass_samples(self, thread, time_ns);
}

/* A thread that was taken to be running there has missed its switch out. */
static void take_processor(Pairer *self, const HlSwitchRow *event)
{
    Processor *processor = &self->processors[event->cpu];
    const Lane *last = &self->lanes[processor->thread];
    if (processor->has_switched && processor->thread != event->thread &&
        last->state == HL_THREAD_RUNNING && last->cpu == event->cpu)
        forget_since_switch(self, processor->thread, event->time_ns);
    *processor = (Processor){event->cpu != HL_CPU_UNKNOWN, event->thread};
}

static void take_event(Pairer *self, const HlSwitchRow *event)
{
    static const HlThreadState next_states[] = {[HL_SWITCH_IN] = HL_THREAD_RUNNING,
                                                [HL_SWITCH_BLOCK] = HL_THREAD_BLOCKED,
                                                [HL_SWITCH_PREEMPT] = HL_THREAD_READY,
                                                [HL_SWITCH_EXIT] = HL_THREAD_UNKNOWN};
    HlThreadId thread = event->thread;
    Lane *lane = &self->lanes[thread];
    if (event->kind != HL_SWITCH_STACK && !lane->has_begun)
        begin(self, event);
    if (event->kind != HL_SWITCH_WAKE && event->stack != HL_NONE)
        lane->stack = event->stack;
    if (event->kind == HL_SWITCH_WAKE && lane->state == HL_THREAD_BLOCKED)
        set_state(self, thread, event->time_ns, HL_THREAD_READY, event);
    else if (event->kind == HL_SWITCH_WAKE && lane->state == HL_THREAD_RUNNING)
        lane->early_wake = event;
    if (event->kind == HL_SWITCH_STACK)
        lane->next_reason = event->reason;
    if (event->kind == HL_SWITCH_WAKE || event->kind == HL_SWITCH_STACK)
        return;

    take_processor(self, event);
    bool comes_in = event->kind == HL_SWITCH_IN;
    if (comes_in && lane->state == HL_THREAD_BLOCKED && lane->early_wake &&
        lane->early_wake->time_ns >= lane->since_ns - EARLY_WAKE_NS)
        set_state(self, thread, lane->since_ns, HL_THREAD_READY, lane->early_wake);
    if (comes_in && is_waiting(lane))
        end_wait(self, thread, event->time_ns);
    else if (!comes_in && lane->state == HL_THREAD_RUNNING)
        end_run(self, thread, event->time_ns);
    else
        forget_since_switch(self, thread, event->time_ns);
    set_state(self, thread, event->time_ns, next_states[event->kind], NULL);
    lane->since_ns = event->time_ns;
    lane->reason = event->reason == HL_NO_LABELS ? lane->next_reason : event->reason;
    lane->next_reason = HL_NO_LABELS;
    lane->cpu = event->cpu;
    lane->stack = comes_in ? HL_NONE : lane->stack;
    lane->early_wake = comes_in ? NULL : lane->early_wake;
}

static void end_lane(Pairer *self, HlThreadId thread)
{
    Lane *lane = &self->lanes[thread];
    const HlVector *times =
        &HL_AT(&self->builder->profile->schedules, HlScheduleStore, thread).time_ns;
    HlTimeRange life = get_life(self, thread);
    if (self->builder->has_all_switches && !lane->has_begun &&
        self->n_unpaired <= self->builder->switches.count / SWITCHES_PER_STRAY &&
        lane->next_sample == HL_NONE && life.start_ns < life.end_ns &&
        hl_builder_get_thread(self->builder, thread)->tid > 0) {
        lane->since_ns = life.start_ns;
        lane->reason = lane->next_reason;
        set_state(self, thread, life.start_ns, HL_THREAD_BLOCKED, NULL);
    }
    if (lane->state != HL_THREAD_UNKNOWN && times->count > 0) {
        int64_t end_ns = MAX(life.end_ns, HL_AT(times, int64_t, times->count - 1));
        (is_waiting(lane) ? end_wait : end_run)(self, thread, end_ns);
        set_state(self, thread, end_ns, HL_THREAD_UNKNOWN, NULL);
    }
    pass_samples(self, thread, HL_TIME_MAX);
}

/* CPU time, or else the processor's cycles. */
static HlMetricId choose_source(const HlProfile *profile)
{
    HlMetricId found = HL_NONE;
    for (HlMetricId id = profile->metrics.count; id-- > 0;) {
        const HlMetricStore *store = &HL_AT(&profile->metrics, HlMetricStore, id);
        bool is_settled =
            found != HL_NONE && HL_AT(&profile->metrics, HlMetricStore, found).metric.is_cpu_time;
        if (store->time_ns.count > 0 &&
            (store->metric.is_cpu_time || (!is_settled && strstr(store->metric.name, "cycles"))))
            found = id;
    }
    return found;
}

static bool chain_samples(Pairer *self)
{
    const HlMetricStore *source = get_source(self);
    g_autofree uint32_t *order =
        hl_sort_order(source->time_ns.data, source->time_ns.count, self->builder->cancellable);
    self->following = HL_TRY_ARRAY(uint32_t, source->time_ns.count);
    for (uint32_t i = source->time_ns.count; order && self->following && i-- > 0;) {
        Lane *lane = &self->lanes[HL_AT(&source->thread, HlThreadId, order[i])];
        self->following[order[i]] = lane->next_sample;
        lane->next_sample = order[i];
    }
    return order && self->following;
}

static void explain(HlBuilder *builder, int64_t n_unpaired)
{
    g_autofree char *cause = g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE,
                    "%s context switch does not pair up with the thread’s last. The time between "
                    "the two counts as no wait.",
                    "%s context switches do not pair up with the thread’s last. The time between "
                    "the two counts as no wait.",
                    (gulong)n_unpaired),
        hl_format_count(n_unpaired).text);
    hl_builder_add_note(
        builder, &(HlNote){sizeof(HlNote), "unpaired-switches", _("Some waits are unknown"), cause,
                           _("Record with larger buffers, and do not filter the trace.")});
}

bool hl_builder_finish_switches(HlBuilder *builder)
{
    HlProfile *profile = builder->profile;
    drop_uncovered(builder);
    const HlSwitchRow *events = builder->switches.data;
    uint32_t count = builder->switches.count;
    g_autofree int64_t *times = HL_TRY_ARRAY(int64_t, count);
    bool has_switch = false;
    for (uint32_t i = 0; times && i < count; i++) {
        times[i] = events[i].time_ns;
        has_switch |= events[i].kind < HL_SWITCH_WAKE ||
                      (events[i].kind == HL_SWITCH_STACK && builder->has_all_switches);
    }
    if (!has_switch)
        return times != NULL;
    g_autofree uint32_t *order = hl_sort_order(times, count, builder->cancellable);
    g_autofree Lane *lanes = HL_TRY_ARRAY(Lane, profile->threads.count);
    for (HlThreadId id = 0; lanes && id < profile->threads.count; id++) {
        lanes[id] =
            (Lane){HL_THREAD_UNKNOWN, 0, HL_TIME_MIN, HL_NONE, HL_CPU_UNKNOWN, HL_NONE, HL_NONE};
        hl_builder_append(builder, &profile->schedules, &(HlScheduleStore){0},
                          sizeof(HlScheduleStore));
    }
    g_autofree Processor *processors = g_new0(Processor, HL_CPU_UNKNOWN + 1);
    Pairer self = {builder, choose_source(profile), .lanes = lanes, .processors = processors};
    bool is_ready =
        order && lanes && !builder->error && (self.source == HL_NONE || chain_samples(&self));
    if (is_ready)
        count = hl_builder_drop_bystanders(builder, self.source, order);
    self.wait = hl_builder_add_span_metric(builder, HL_METRIC_WAIT);
    self.wall = hl_builder_add_span_metric(builder, HL_METRIC_WALL);
    for (uint32_t i = 0; is_ready && i < count; i++)
        take_event(&self, &events[order[i]]);
    for (HlThreadId id = 0; is_ready && id < profile->threads.count; id++)
        end_lane(&self, id);
    if (self.n_unpaired > 0)
        explain(builder, self.n_unpaired);
    g_free(self.following);
    return is_ready;
}
