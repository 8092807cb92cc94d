/* See switch-counters.h. */
#include "switch-counters.h"

#include "switches.h"

enum {
    MAX_COUNTERS = ETL_EXTRAS_COUNTERS
};

/* Processors count in 48 bits, so a larger gain means that the counter wrapped or was reset. */
#define MAX_GAIN (UINT64_C(1) << 47)

typedef struct {
    int64_t ticks; /* first, for ticks.h */
    uint32_t new_tid;
    uint32_t old_tid;
    guint first_total; /* its place in `totals` */
    uint16_t cpu;
    uint8_t n_totals;
} Reading;

struct EtlReadings {
    GArray *rows;
    GArray *totals; /* uint64_t */
    uint8_t n_counters;
};

EtlReadings *etl_readings_new(void)
{
    EtlReadings *readings = g_new0(EtlReadings, 1);
    readings->rows = g_array_new(FALSE, FALSE, sizeof(Reading));
    readings->totals = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    return readings;
}

void etl_readings_free(EtlReadings *readings)
{
    g_array_unref(readings->rows);
    g_array_unref(readings->totals);
    g_free(readings);
}

void etl_readings_add(EtlReadings *readings, const EtlSwitch *row, HlCursor counters)
{
    Reading reading = {row->ticks, row->new_tid, row->old_tid, readings->totals->len, row->cpu};
    for (; counters.left > 0; reading.n_totals++) {
        uint64_t total = hl_cursor_u64(&counters);
        g_array_append_val(readings->totals, total);
    }
    readings->n_counters = MAX(readings->n_counters, reading.n_totals);
    /* One without counters matters too: it parts the readings before it from those after it. */
    if (readings->n_counters > 0)
        g_array_append_val(readings->rows, reading);
}

static void apply_names(void *data, EtlRecord *record, int64_t time_ns)
{
    GPtrArray *names = data;
    HlCursor *payload = &record->payload;
    if (names->len > 0)
        return;
    for (uint32_t i = 0, count = hl_cursor_u32(payload); i < MIN(count, MAX_COUNTERS); i++)
        g_ptr_array_add(names, win_read_text(payload));
    if (payload->failed)
        g_ptr_array_set_size(names, 0);
}

static void add_metrics(EtlSurvey *survey, HlMetricId *metrics, HlBuilder *builder)
{
    static const EtlApply handlers[ETL_N_TYPES] = {[ETL_COUNTER_NAMES] = apply_names};
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    etl_journal_replay(&survey->journal, handlers, names);
    for (guint i = 0; i < survey->readings->n_counters; i++) {
        g_autofree char *number = g_strdup_printf("switch-counter-%u", i + 1);
        const char *name = i < names->len ? names->pdata[i] : "";
        metrics[i] = hl_builder_add_metric(builder, *name ? name : number, HL_UNIT_COUNT, false);
    }
}

static void add_run(EtlSurvey *survey, const Reading *start, const Reading *end,
                    const HlMetricId *metrics, HlBuilder *builder)
{
    const uint64_t *totals = (const void *)survey->readings->totals->data;
    int64_t time_ns = etl_recording_to_ns(survey->journal.recording, end->ticks);
    HlThreadId thread = etl_find_switched_thread(survey, end->old_tid, time_ns, builder);
    for (guint i = 0; thread != HL_NONE && i < end->n_totals; i++) {
        uint64_t gain = totals[end->first_total + i] - totals[start->first_total + i];
        if (gain > 0 && gain < MAX_GAIN)
            hl_builder_add_sample(builder, metrics[i], time_ns, thread, end->cpu, HL_NONE,
                                  (int64_t)gain);
    }
}

void etl_add_switch_counters(EtlSurvey *survey, HlBuilder *builder)
{
    GArray *rows = survey->readings->rows;
    if (rows->len == 0)
        return;
    HlMetricId metrics[MAX_COUNTERS] = {0};
    add_metrics(survey, metrics, builder);
    etl_sort_by_ticks(rows);
    g_autofree const Reading **last_on_cpu = g_new0(const Reading *, UINT16_MAX + 1);
    for (guint i = 0; i < rows->len; i++) {
        const Reading *end = &g_array_index(rows, Reading, i);
        const Reading *start = last_on_cpu[end->cpu];
        /* If the threads differ, switches are missing, and the gain is not one thread's. */
        if (start && start->new_tid == end->old_tid && start->n_totals == end->n_totals)
            add_run(survey, start, end, metrics, builder);
        last_on_cpu[end->cpu] = end;
    }
}
