/* See samples.h. */
#include "samples.h"

#include "runtime.h"
#include "switch-counters.h"
#include "switches.h"
#include "tasks.h"
#include "virtual-memory.h"

enum {
    DEFAULT_TIMER_INTERVAL = 10000, /* a millisecond */
};

/* What a record says of a source's interval. They differ at a change, and 0 is unknown. */
typedef struct {
    int64_t ticks; /* first, for ticks.h */
    uint32_t before;
    uint32_t after;
} Interval;

/* The timer or a hardware counter, by its number. */
typedef struct {
    HlRowKey key;
    char *name;
    GArray *intervals; /* in order of time; NULL if none is stated */
    bool has_metric;
    HlMetricId metric;
} Source;

typedef struct {
    const EtlRecording *recording;
    EtlSurvey *survey;
    const EtlHalves *halves;
    HlBuilder *builder;
    GHashTable *sources;
    Source *last_source;
    ClrActivity *activity;
    ClrPauses *pauses;
    EtlTally tally;
} Sampler;

static void clear_source(void *data)
{
    Source *source = data;
    g_free(source->name);
    g_clear_pointer(&source->intervals, g_array_unref);
}

static void apply_interval(void *data, EtlRecord *record, int64_t time_ns)
{
    Sampler *sampler = data;
    HlCursor *payload = &record->payload;
    uint32_t number = hl_cursor_u32(payload);
    uint32_t new_interval = hl_cursor_u32(payload);
    uint32_t old_interval = hl_cursor_u32(payload);
    if (payload->failed)
        return;
    Source *source = hl_keyed_table_ensure(sampler->sources, HL_ROW_KEY(number), sizeof *source);
    Interval interval = {record->ticks, new_interval, new_interval};
    if (record->type == ETL_INTERVAL_CHANGE)
        interval.before = old_interval;
    if (!source->intervals)
        source->intervals = g_array_new(FALSE, FALSE, sizeof(Interval));
    g_array_append_val(source->intervals, interval);
    if (!source->name && payload->left > sizeof(gunichar2))
        source->name = win_read_text(payload);
}

static void add_metric(Sampler *sampler, Source *source, uint32_t number)
{
    source->has_metric = true;
    if (number == ETL_TIMER_SOURCE) {
        source->metric =
            hl_builder_add_metric(sampler->builder, "cpu-time", HL_UNIT_NANOSECONDS, true);
        return;
    }
    if (!source->name)
        source->name = g_strdup_printf("counter-%u", number);
    source->metric = hl_builder_add_metric(sampler->builder, source->name, HL_UNIT_COUNT, false);
}

static const Source *get_source(Sampler *sampler, uint32_t number)
{
    Source *source = sampler->last_source;
    if (!source || source->key.numbers[0] != number)
        source = hl_keyed_table_ensure(sampler->sources, HL_ROW_KEY(number), sizeof *source);
    if (!source->has_metric)
        add_metric(sampler, source, number);
    return sampler->last_source = source;
}

/* The interval that ended with a sample, or 0. */
static uint32_t find_interval(const Sampler *sampler, GArray *intervals, int64_t ticks)
{
    const Interval *all = (const void *)intervals->data;
    guint next = etl_bisect(intervals, ticks);
    uint32_t as_last_set = next > 0 ? all[next - 1].after : 0;
    uint32_t as_next_found = next < intervals->len ? all[next].before : 0;
    if (!as_last_set || !as_next_found || as_last_set == as_next_found)
        return MAX(as_last_set, as_next_found);

    /* A change between the two is missing. If a ring dropped it, it came before the cover. */
    const EtlCoverage *coverage = &sampler->survey->coverage;
    bool is_outdated =
        coverage->may_have_wrapped &&
        etl_recording_to_ns(sampler->recording, all[next - 1].ticks) < coverage->kernel.start_ns &&
        etl_recording_to_ns(sampler->recording, ticks) >= coverage->kernel.start_ns;
    return is_outdated ? as_next_found : as_last_set;
}

static int64_t weigh(const Sampler *sampler, const Source *source, int64_t ticks)
{
    int64_t interval = source->intervals ? find_interval(sampler, source->intervals, ticks) : 0;
    if (source->key.numbers[0] != ETL_TIMER_SOURCE)
        return MAX(interval, 1);
    return (interval ? interval : DEFAULT_TIMER_INTERVAL) * ETL_FILETIME_NS;
}

static void add_event(Sampler *sampler, const EtlLane *lane, const EtlEvent *event)
{
    HlBuilder *builder = sampler->builder;
    if (event->kind >= ETL_EVENT_HEAP)
        return;
    int64_t time_ns = etl_recording_to_ns(sampler->recording, event->ticks);
    HlThreadId thread = etl_ensure_thread(builder, lane->pid, lane->tid, time_ns);
    HlStackHandle stack = etl_halves_join(sampler->halves, event, builder);
    if (thread == HL_NONE)
        return;
    if (event->kind == ETL_EVENT_SWITCH_IN) {
        hl_builder_add_switch(builder, &(HlSwitch){sizeof(HlSwitch), HL_SWITCH_IN, time_ns, thread,
                                                   event->cpu, stack, HL_NONE});
        return;
    }
    if (event->kind == ETL_EVENT_MEMORY) {
        etl_add_memory_event(sampler->survey, event, time_ns, thread, stack, builder);
        return;
    }
    if (event->kind == ETL_EVENT_MANAGED) {
        EtlRecord *record =
            &g_array_index(sampler->survey->managed.records, EtlRecord, event->detail);
        etl_add_activity(sampler->activity, builder, record, time_ns, stack);
        sampler->survey->journal.n_damaged += record->payload.failed;
        return;
    }

    sampler->tally.n_with_stack += stack != HL_NONE;
    sampler->tally.n_cut += (event->flags & ETL_EVENT_CUT) != 0;
    HlProcessId space = event->flags & ETL_EVENT_IN_KERNEL
                            ? HL_KERNEL_SPACE
                            : hl_builder_get_thread(builder, thread)->process;
    if (!(event->flags & ETL_EVENT_STARTS_AT_LEAF)) {
        HlFrameId leaf;
        hl_builder_resolve(builder, space, time_ns, &event->value, 1, true, &leaf);
        stack = hl_builder_add_stack(builder, stack, &leaf, 1, HL_LEAF_FIRST);
    }
    stack = clr_pauses_mark(sampler->pauses, space, time_ns, event->value, stack);
    const Source *source = get_source(sampler, event->detail);
    hl_builder_add_sample(builder, source->metric, time_ns, thread, event->cpu, stack,
                          weigh(sampler, source, event->ticks));
}

EtlTally etl_add_samples(const EtlRecording *recording, EtlSurvey *survey, const EtlHalves *halves,
                         ClrActivity *activity, ClrPauses *pauses, HlBuilder *builder)
{
    static const EtlApply handlers[ETL_N_TYPES] = {
        [ETL_SAMPLING_INTERVAL] = apply_interval,
        [ETL_INTERVAL_CHANGE] = apply_interval,
    };
    g_autoptr(GHashTable) sources = hl_keyed_table_new(clear_source);
    Sampler sampler = {recording,       survey, halves, builder, sources, .activity = activity,
                       .pauses = pauses};
    etl_journal_replay(&survey->journal, handlers, &sampler);
    get_source(&sampler, ETL_TIMER_SOURCE); /* CPU time is the first metric, even if it is empty */
    etl_add_switches(recording, survey, halves, builder);
    etl_start_memory(survey, halves, builder);

    for (guint i = 0; i < survey->lanes.all->len; i++) {
        EtlLane *lane = survey->lanes.all->pdata[i];
        for (guint j = 0; j < lane->events->len; j++)
            add_event(&sampler, lane, &g_array_index(lane->events, EtlEvent, j));
        if (!survey->logs_all)
            g_free(g_array_steal(lane->events, NULL));
    }
    etl_add_switch_counters(survey, builder);
    /* Time in which every CPU was idle is a part of the recording too. */
    if (survey->first_sample_ticks <= survey->last_sample_ticks) {
        hl_builder_include_time(builder,
                                etl_recording_to_ns(recording, survey->first_sample_ticks));
        hl_builder_include_time(builder, etl_recording_to_ns(recording, survey->last_sample_ticks));
    }
    return sampler.tally;
}
