/* See samples.h. The text has no forks or exits, so an id is one thread throughout. Threads whose
 * pid is not printed share one process. */
#include "samples.h"

#include "metrics.h"

/* The metrics are only known at the end, and so the samples wait until then. */
typedef struct {
    int64_t time_ns;
    int64_t weight;
    uint32_t event;
    HlThreadId thread;
    uint32_t cpu;
    HlStackHandle stack;
} Sample;

struct ScriptSamples {
    HlBuilder *builder;
    GHashTable *threads;    /* key -> row */
    GHashTable *event_rows; /* likewise */
    GArray *events;         /* ScriptEvent */
    GArray *waiting;        /* Sample */
    int64_t last_ns;        /* HL_TIME_MIN until a sample has a real time */
    GString *key;
    GString *name;
};

ScriptSamples *script_samples_new(HlBuilder *builder)
{
    ScriptSamples *samples = g_new0(ScriptSamples, 1);
    samples->builder = builder;
    samples->threads = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    samples->events = g_array_new(FALSE, FALSE, sizeof(ScriptEvent));
    samples->waiting = g_array_new(FALSE, FALSE, sizeof(Sample));
    samples->last_ns = HL_TIME_MIN;
    samples->event_rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    samples->key = g_string_new(NULL);
    samples->name = g_string_new(NULL);
    return samples;
}

void script_samples_free(ScriptSamples *samples)
{
    g_hash_table_unref(samples->threads);
    g_hash_table_unref(samples->event_rows);
    g_array_unref(samples->events);
    g_array_unref(samples->waiting);
    g_string_free(samples->key, TRUE);
    g_string_free(samples->name, TRUE);
    g_free(samples);
}

static const char *assign(GString *string, const char *prefix, Text text)
{
    return g_string_append_len(g_string_assign(string, prefix), text.at, (gssize)text.length)->str;
}

static bool find_row(GHashTable *table, const char *key, uint32_t *row)
{
    void *value = NULL;
    bool is_known = g_hash_table_lookup_extended(table, key, NULL, &value);
    *row = GPOINTER_TO_UINT(value);
    return is_known;
}

static uint32_t find_event(ScriptSamples *samples, const ScriptHeader *header)
{
    /* Samples with and without periods are never added up. */
    const char *key = assign(samples->key, header->has_period ? "+" : "-", header->event);
    uint32_t row = 0;
    if (!find_row(samples->event_rows, key, &row)) {
        char *kept = g_strdup(key);
        row = samples->events->len;
        g_array_append_vals(samples->events, &(ScriptEvent){kept + 1, header->has_period}, 1);
        g_hash_table_insert(samples->event_rows, kept, GUINT_TO_POINTER(row));
    }
    return row;
}

static HlThreadId add_thread(HlBuilder *builder, const ScriptHeader *header)
{
    HlProcessId process = hl_builder_find_process(builder, header->pid, 0);
    if (process == HL_NONE)
        process = hl_builder_add_process(builder, header->pid, HL_TIME_MIN);
    return hl_builder_add_thread(builder, process, header->tid, HL_TIME_MIN);
}

static HlThreadId find_thread(ScriptSamples *samples, const ScriptHeader *header)
{
    HlBuilder *builder = samples->builder;
    HlThreadId thread = hl_builder_find_thread(builder, header->tid, 0);
    const HlThread *row = header->has_tid ? hl_builder_get_thread(builder, thread) : NULL;
    if (row && hl_builder_get_process(builder, row->process)->pid == header->pid)
        return thread;

    /* A tid that is missing, or that several processes show, does not tell the thread. */
    if (header->has_tid)
        g_string_printf(samples->key, "%" G_GINT64_FORMAT "/%" G_GINT64_FORMAT, header->pid,
                        header->tid);
    else
        assign(samples->key, "=", header->name);
    if (!find_row(samples->threads, samples->key->str, &thread)) {
        thread = add_thread(builder, header);
        g_hash_table_insert(samples->threads, g_strdup(samples->key->str),
                            GUINT_TO_POINTER(thread));
    }
    return thread;
}

static void update_names(ScriptSamples *samples, const ScriptHeader *header, HlThreadId thread)
{
    HlBuilder *builder = samples->builder;
    const HlThread *row = hl_builder_get_thread(builder, thread);
    if (!row || text_equals(header->name, row->name))
        return;
    const char *name = assign(samples->name, "", header->name);
    hl_builder_name_thread(builder, thread, name);
    if (header->pid != -1 &&
        (header->pid == header->tid || !*hl_builder_get_process(builder, row->process)->name))
        hl_builder_name_process(builder, row->process, name);
}

void script_samples_add(ScriptSamples *samples, const ScriptHeader *header, HlStackHandle stack)
{
    HlThreadId thread = find_thread(samples, header);
    update_names(samples, header, thread);
    Sample sample = {header->time_ns,
                     header->has_period ? header->period : 1,
                     find_event(samples, header),
                     thread,
                     header->cpu,
                     stack};
    g_array_append_val(samples->waiting, sample);
    if (header->has_time && header->time_ns != SCRIPT_DUMMY_TIME)
        samples->last_ns = MAX(samples->last_ns, header->time_ns);
}

void script_samples_finish(ScriptSamples *samples)
{
    HlBuilder *builder = samples->builder;
    ScriptEvent *events = (void *)samples->events->data;
    script_add_metrics(builder, events, samples->events->len);
    if (samples->last_ns == HL_TIME_MIN)
        hl_builder_set_timeless(builder);
    for (guint i = 0; i < samples->waiting->len; i++) {
        const Sample *sample = &g_array_index(samples->waiting, Sample, i);
        int64_t time_ns = MIN(sample->time_ns, MAX(samples->last_ns, 0));
        const ScriptEvent *event = &events[sample->event];
        hl_builder_add_sample(builder, event->metric, time_ns, sample->thread, sample->cpu,
                              sample->stack, sample->weight);
        if (event->sum != HL_NONE)
            hl_builder_add_sample(builder, event->sum, time_ns, sample->thread, sample->cpu,
                                  sample->stack, sample->weight);
    }
}
