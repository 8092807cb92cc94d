/* See samples.h. */
#include "samples.h"

#include "metrics.h"
#include "switches.h"
#include "unwind-queue.h"
#include <hotloupe/keyed-table.h>

enum {
    RECORDS_BETWEEN_CHECKS = 4096,
};

/* All of a sample but its weight. */
typedef struct {
    int64_t time_ns;
    HlThreadId thread;
    uint32_t cpu;
    HlStackHandle stack;
} Place;

typedef struct {
    HlRowKey id_and_tid;
    uint64_t value;
    Place place; /* of the sample that carried it */
} Total;

typedef struct {
    const PerfRecording *recording;
    const PerfSurvey *survey;
    PerfTasks *tasks;
    PerfStacks *stacks;
    HlBuilder *builder;
    GHashTable *totals; /* the last value of each counter that samples carry */

    PerfSwitches *switches;
    PerfUnwindQueue *queue; /* NULL if the samples have no copies of the stack */
    GMutex builder_lock;    /* which its threads share with this one */
} Pass;

static void add_weight(Pass *pass, const PerfEvent *event, const Place *place, uint64_t weight)
{
    if (event->metric == HL_NONE || weight > PERF_MAX_WEIGHT)
        return;
    hl_builder_add_sample(pass->builder, event->metric, place->time_ns, place->thread, place->cpu,
                          place->stack, (int64_t)weight);
    if (event->sum != HL_NONE)
        hl_builder_add_sample(pass->builder, event->sum, place->time_ns, place->thread, place->cpu,
                              place->stack, (int64_t)weight);
}

/* Adds how much a counter has grown between two samples, to the later one. One id is one buffer, so
 * file order is the order of time, or with --overwrite the reverse. Where threads inherit the
 * counter, each has a total of its own. */
static void add_growth(Pass *pass, const PerfSample *sample, const Place *place, uint64_t id,
                       uint64_t value)
{
    const PerfEvent *member = perf_events_find(pass->recording->events, id);
    if (!member)
        return;
    uint32_t tid = sample->event->flags & PERF_FLAG_INHERIT ? (uint32_t)sample->origin.tid : 0;
    Total *total = hl_keyed_table_ensure(pass->totals, HL_ROW_KEY(id, tid), sizeof *total);
    if (sample->origin.is_backward) {
        if (total->value > value)
            add_weight(pass, member, &total->place, total->value - value);
    } else {
        uint64_t growth = value >= total->value ? value - total->value : value;
        if (growth > 0)
            add_weight(pass, member, place, growth);
    }
    total->value = value;
    total->place = *place;
}

static void add_marker(Pass *pass, const PerfSample *sample, HlThreadId thread)
{
    g_autofree char *name = perf_event_dup_name(sample->event);
    int64_t time_ns = sample->origin.time_ns;
    HlMarker marker = {sizeof marker, name, {time_ns, time_ns}, thread};
    perf_tracepoints_add_marker(pass->recording->tracepoints, sample->event->config,
                                perf_find_raw(sample), marker, pass->builder);
}

static void add_sample(PerfSample *sample, PerfTask task, const PerfUnwound *unwound, void *data)
{
    Pass *pass = data;
    const PerfOrigin *origin = &sample->origin;
    HlStackHandle stack = perf_stacks_add(pass->stacks, sample, task.process, unwound);

    /* A sample with no time of its own must not stretch the time axis of those that have one. */
    int64_t first_ns = pass->survey->first_sample_ns;
    int64_t time_ns = first_ns == HL_TIME_MAX ? 0 : MAX(origin->time_ns, first_ns);

    if (sample->event->type == PERF_TYPE_TRACEPOINT && origin->has_time)
        add_marker(pass, sample, task.thread);
    perf_switches_add_sample(pass->switches, sample, task.thread, stack);
    Place place = {time_ns, task.thread, sample->cpu, stack};
    if (sample->event->is_off_cpu && pass->survey->n_wait_totals == 0)
        hl_builder_add_span(pass->builder, sample->event->metric,
                            (HlTimeRange){time_ns - (int64_t)sample->period, time_ns}, task.thread,
                            sample->cpu, stack);
    else if (sample->counts.left == 0)
        add_weight(pass, sample->event, &place, sample->period);
    for (uint64_t id = 0, value = 0;
         sample->counts.left > 0 && perf_take_count(sample, &id, &value);)
        add_growth(pass, sample, &place, id, value);
}

static void take_sample(Pass *pass, const PerfRecord *record, PerfSample *sample)
{
    PerfOrigin *origin = &sample->origin;
    if (sample->is_wait_total)
        origin->time_ns = pass->survey->last_ns;
    if (!pass->queue) {
        add_sample(sample, perf_tasks_find(pass->tasks, origin->pid, origin->tid, origin->time_ns),
                   NULL, pass);
        return;
    }
    g_mutex_lock(&pass->builder_lock);
    PerfTask task = perf_tasks_find(pass->tasks, origin->pid, origin->tid, origin->time_ns);
    g_mutex_unlock(&pass->builder_lock);
    perf_unwind_queue_add(pass->queue, record, sample, task);
}

static void take_switch(Pass *pass, const PerfRecord *record, const PerfClock *clock)
{
    PerfOrigin origin = perf_parse_trailer(pass->recording->events, record, clock);
    g_mutex_lock(&pass->builder_lock);
    perf_switches_add_record(record, origin, pass->tasks, pass->builder);
    g_mutex_unlock(&pass->builder_lock);
}

static bool check_builder(Pass *pass, GError **error)
{
    g_mutex_lock(&pass->builder_lock);
    bool is_well = hl_builder_check(pass->builder, error);
    g_mutex_unlock(&pass->builder_lock);
    return is_well;
}

static void add_deferred_chain(Pass *pass, const PerfRecord *record, const PerfClock *clock)
{
    const PerfEvents *events = pass->recording->events;
    PerfOrigin origin = perf_parse_trailer(events, record, clock);
    HlProcessId process = perf_tasks_find_process(pass->tasks, origin.pid, origin.time_ns);
    perf_stacks_add_deferred(pass->stacks, perf_events_get(events, 0), process, origin.time_ns,
                             record->body);
}

/* Adds the records of one type: samples, with which go the switches, or deferred chains. */
static bool add_records(Pass *pass, uint32_t type, double progress_from, double progress_to,
                        GError **error)
{
    g_autoptr(PerfRecords) records = perf_records_new(pass->recording, progress_from, progress_to);
    PerfClock clock = {0};
    PerfSample sample;
    for (PerfRecord record; perf_records_next(records, &record);) {
        /* Samples are parsed in either case, since they set the clock. */
        if (record.type == PERF_RECORD_SAMPLE) {
            if (perf_parse_sample(pass->recording->events, &record, &clock, &sample) &&
                type == PERF_RECORD_SAMPLE)
                take_sample(pass, &record, &sample);
        } else if (record.type == type) {
            add_deferred_chain(pass, &record, &clock);
        } else if (type == PERF_RECORD_SAMPLE && (record.type == PERF_RECORD_SWITCH ||
                                                  record.type == PERF_RECORD_SWITCH_CPU_WIDE)) {
            take_switch(pass, &record, &clock);
        }
        if (record.number % RECORDS_BETWEEN_CHECKS == 0 && !check_builder(pass, error))
            return false;
    }
    return perf_records_finish(records, NULL, error);
}

bool perf_read_samples(const PerfRecording *recording, const PerfSurvey *survey, PerfTasks *tasks,
                       PerfStacks *stacks, HlBuilder *builder, double progress_from, GError **error)
{
    g_autoptr(GHashTable) totals = hl_keyed_table_new(NULL);
    Pass pass = {recording, survey, tasks, stacks, builder, totals};
    perf_add_metrics(recording, survey, builder);
    g_auto(PerfSwitches) switches = {0};
    perf_switches_init(&switches, recording, survey, builder);
    pass.switches = &switches;
    if (survey->first_sample_ns == HL_TIME_MAX && (survey->n_samples > 0 || !survey->has_switches))
        hl_builder_set_timeless(builder);

    /* A deferred chain can lie anywhere in the file, before or after its samples. A pass of their
     * own turns each into a handle, so that neither chains nor samples wait in memory. */
    bool is_read = true;
    g_mutex_init(&pass.builder_lock);
    if (survey->has_deferred_chains) {
        double halfway = (progress_from + 1) / 2;
        is_read = add_records(&pass, PERF_RECORD_CALLCHAIN_DEFERRED, progress_from, halfway, error);
        progress_from = halfway;
    }
    if (survey->has_stack_copies)
        pass.queue =
            perf_unwind_queue_new(recording, builder, &pass.builder_lock, add_sample, &pass);
    is_read = is_read && add_records(&pass, PERF_RECORD_SAMPLE, progress_from, 1, error);
    g_clear_pointer(&pass.queue, perf_unwind_queue_finish);
    g_mutex_clear(&pass.builder_lock);
    return is_read;
}
