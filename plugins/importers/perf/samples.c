/* See samples.h. */
#include "samples.h"

#include "held-samples.h"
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

typedef struct PerfSamples {
    const PerfRecording *recording;
    const PerfSurvey *survey;
    PerfTasks *tasks;
    PerfStacks *stacks;
    HlBuilder *builder;
    GHashTable *totals; /* the last value of each counter that samples carry */

    const PerfJava *java;
    ClrPauses *pauses;
    GTree *replacements;
    PerfHeldSamples held;
    PerfClock clock;
    const PerfEvent *last_event; /* of the last sample, unless that was a twin's echo */
    int32_t last_tid;
    PerfSwitches switches;
    PerfUnwindQueue *queue; /* NULL until a sample has a copy of the stack */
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

static void add_marker(Pass *pass, const PerfSample *sample, HlThreadId thread, HlStackHandle stack)
{
    g_autofree char *name = perf_event_dup_name(sample->event);
    g_autofree char *system = g_strndup(name, strcspn(name, ":"));
    int64_t time_ns = sample->origin.time_ns;
    HlMarker marker = {sizeof marker,
                       name,
                       {time_ns, time_ns},
                       thread,
                       hl_builder_add_category(pass->builder, system),
                       .has_stack = true,
                       .stack = stack};
    perf_tracepoints_add_marker(pass->recording->tracepoints, sample->event->config,
                                perf_find_raw(sample), marker, pass->builder);
}

static void add_sample(PerfSample *sample, PerfTask task, const PerfUnwound *unwound, void *data)
{
    Pass *pass = data;
    const PerfOrigin *origin = &sample->origin;
    HlStackHandle stack = perf_stacks_add(pass->stacks, sample, task.process, unwound);
    stack = clr_pauses_mark(pass->pauses, task.process, origin->time_ns, sample->ip, stack);

    /* A sample with no time of its own must not stretch the time axis of those that have one. */
    int64_t first_ns = pass->survey->first_sample_ns;
    int64_t time_ns = first_ns == HL_TIME_MAX ? 0 : MAX(origin->time_ns, first_ns);

    if (sample->event->type == PERF_TYPE_TRACEPOINT && origin->has_time &&
        !perf_switches_hide_marker(&pass->switches, sample->event))
        add_marker(pass, sample, task.thread, stack);
    perf_switches_add_sample(&pass->switches, sample, task.thread, stack);
    Place place = {time_ns, task.thread, sample->cpu, stack};
    if (sample->event->is_off_cpu && pass->survey->n_wait_totals == 0)
        hl_builder_add_span(pass->builder, sample->event->metric,
                            (HlTimeRange){time_ns - (int64_t)sample->period, time_ns}, task.thread,
                            sample->cpu, stack);
    else if (sample->counts.left == 0 && !perf_sample_is_only_for_waits(pass->recording, sample))
        add_weight(pass, sample->event, &place, sample->period);
    for (uint64_t id = 0, value = 0;
         sample->counts.left > 0 && perf_take_count(sample, &id, &value);)
        add_growth(pass, sample, &place, id, value);
}

static void add_or_hold(PerfSample *sample, PerfTask task, const PerfUnwound *unwound, void *data)
{
    Pass *pass = data;
    if (!pass->recording->is_live || !perf_held_samples_add(&pass->held, sample, task, unwound))
        add_sample(sample, task, unwound, pass);
}

/* While both of two twins are on, each sample comes twice in a row. See perf-twins.h. */
static bool is_echo(Pass *pass, const PerfSample *sample)
{
    const PerfEvent *last = pass->last_event;
    bool is_second = last && last != sample->event && last->metric == sample->event->metric &&
                     last->metric != HL_NONE && pass->last_tid == sample->origin.tid;
    pass->last_event = is_second ? NULL : sample->event;
    pass->last_tid = sample->origin.tid;
    return is_second;
}

static void take_sample(Pass *pass, const PerfRecord *record, PerfSample *sample)
{
    PerfOrigin *origin = &sample->origin;
    if (sample->is_wait_total)
        origin->time_ns = pass->survey->last_ns;
    if (!pass->survey->has_stack_copies) {
        add_or_hold(sample, perf_tasks_find(pass->tasks, origin->pid, origin->tid, origin->time_ns),
                    NULL, pass);
        return;
    }
    if (!pass->queue)
        pass->queue = perf_unwind_queue_new(pass->recording, pass->builder, &pass->builder_lock,
                                            pass->replacements, add_or_hold, pass);
    g_mutex_lock(&pass->builder_lock);
    PerfTask task = perf_tasks_find(pass->tasks, origin->pid, origin->tid, origin->time_ns);
    g_mutex_unlock(&pass->builder_lock);
    perf_unwind_queue_add(pass->queue, record, sample, task,
                          perf_java_get_code(pass->java, task.process) != NULL);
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

void perf_samples_add(PerfSamples *pass, const PerfRecord *record)
{
    PerfSample sample;
    if (record->type == PERF_RECORD_SAMPLE) {
        if (perf_parse_sample(pass->recording->events, record, &pass->clock, &sample) &&
            !is_echo(pass, &sample))
            take_sample(pass, record, &sample);
    } else if (record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE) {
        take_switch(pass, record, &pass->clock);
    }
}

void perf_samples_flush(PerfSamples *pass)
{
    if (pass->queue)
        perf_unwind_queue_flush(pass->queue);
    perf_held_samples_release(&pass->held, add_sample, pass);
}

void perf_samples_outdate_mappings(PerfSamples *pass)
{
    if (pass->queue)
        perf_unwind_queue_outdate_mappings(pass->queue);
}

/* Samples are parsed too, since they set the clock. */
static void look_for_deferred_chain(Pass *pass, const PerfRecord *record)
{
    if (record->type == PERF_RECORD_SAMPLE)
        perf_parse_sample(pass->recording->events, record, &pass->clock, &(PerfSample){0});
    else if (record->type == PERF_RECORD_CALLCHAIN_DEFERRED)
        add_deferred_chain(pass, record, &pass->clock);
}

static bool add_records(Pass *pass, void (*add)(Pass *pass, const PerfRecord *record),
                        double progress_from, double progress_to, GError **error)
{
    g_autoptr(PerfRecords) records = perf_records_new(pass->recording, progress_from, progress_to);
    pass->clock = (PerfClock){0};
    for (PerfRecord record; perf_records_next(records, &record);) {
        add(pass, &record);
        if (record.number % RECORDS_BETWEEN_CHECKS == 0 && !check_builder(pass, error))
            return false;
    }
    return perf_records_finish(records, NULL, error);
}

bool perf_samples_read(PerfSamples *pass, double progress_from, GError **error)
{
    const PerfSurvey *survey = pass->survey;
    if (survey->first_sample_ns == HL_TIME_MAX && (survey->n_samples > 0 || !survey->has_switches))
        hl_builder_set_timeless(pass->builder);

    /* A deferred chain can lie anywhere in the file, before or after its samples. A pass of their
     * own turns each into a handle, so that neither chains nor samples wait in memory. */
    double halfway = survey->has_deferred_chains ? (progress_from + 1) / 2 : progress_from;
    bool is_read = (!survey->has_deferred_chains ||
                    add_records(pass, look_for_deferred_chain, progress_from, halfway, error)) &&
                   add_records(pass, perf_samples_add, halfway, 1, error);
    g_clear_pointer(&pass->queue, perf_unwind_queue_finish);
    return is_read;
}

PerfSamples *perf_samples_new(const PerfRecording *recording, const PerfSurvey *survey,
                              PerfTasks *tasks, const PerfJitDumps *dumps, const PerfJava *java,
                              ClrPauses *pauses, GTree *replacements, PerfStacks *stacks,
                              HlBuilder *builder)
{
    Pass *pass = g_new(Pass, 1);
    *pass = (Pass){recording, survey, tasks,        stacks,       builder, hl_keyed_table_new(NULL),
                   java,      pauses, replacements, {dumps, java}};
    perf_add_metrics(recording, survey, builder);
    perf_switches_init(&pass->switches, recording, survey, builder);
    g_mutex_init(&pass->builder_lock);
    return pass;
}

void perf_samples_free(PerfSamples *pass)
{
    g_clear_pointer(&pass->queue, perf_unwind_queue_finish);
    perf_held_samples_clear(&pass->held);
    perf_switches_clear(&pass->switches);
    g_hash_table_unref(pass->totals);
    g_mutex_clear(&pass->builder_lock);
    g_free(pass);
}
