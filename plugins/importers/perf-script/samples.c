/* See samples.h. The text has no forks or exits, so an id is one thread throughout. Threads whose
 * pid is not printed share one process. */
#include "samples.h"

struct ScriptSamples {
    HlBuilder *builder;
    GHashTable *threads; /* key -> row */
    GHashTable *metrics; /* likewise */
    GString *key;
    GString *name;
};

ScriptSamples *script_samples_new(HlBuilder *builder)
{
    ScriptSamples *samples = g_new0(ScriptSamples, 1);
    samples->builder = builder;
    samples->threads = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    samples->metrics = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    samples->key = g_string_new(NULL);
    samples->name = g_string_new(NULL);
    return samples;
}

void script_samples_free(ScriptSamples *samples)
{
    g_hash_table_unref(samples->threads);
    g_hash_table_unref(samples->metrics);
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

/* The name may go on with modifiers or terms: "cpu-clock:u", "task-clock/freq=99/". */
static bool is_clock(const char *event)
{
    Text stem = {event, strcspn(event, ":/")};
    return text_equals(stem, "cpu-clock") || text_equals(stem, "task-clock");
}

static HlMetricId find_metric(ScriptSamples *samples, const ScriptHeader *header)
{
    /* Samples with and without periods are never added up. */
    const char *key = assign(samples->key, header->has_period ? "+" : "-", header->event);
    HlMetricId metric = HL_NONE;
    if (!find_row(samples->metrics, key, &metric)) {
        const char *event = key + 1;
        bool is_time = header->has_period && is_clock(event);
        metric = hl_builder_add_metric(samples->builder, *event ? event : "samples",
                                       is_time ? HL_UNIT_NANOSECONDS : HL_UNIT_COUNT, is_time);
        g_hash_table_insert(samples->metrics, g_strdup(key), GUINT_TO_POINTER(metric));
    }
    return metric;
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
    hl_builder_add_sample(samples->builder, find_metric(samples, header), header->time_ns, thread,
                          header->cpu, stack, header->has_period ? header->period : 1);
}
