/* Adds the samples of running threads, each kind to its own metric.
 *
 * The JDK's usual sampler stops only a few threads in each period, and drops the stacks that it
 * cannot walk. So its samples are counted, and do not stand for time as the others do. */
#include "import.h"

/* async-profiler's, where its settings say 0. */
#define DEFAULT_CPU_INTERVAL_NS 10000000
#define DEFAULT_WALL_INTERVAL_NS 50000000

HlMetricId jfr_get_metric(JfrImport *import, JfrMetric metric)
{
    static const struct {
        const char *name;
        HlUnit unit;
    } metrics[JFR_N_METRICS] = {
        [JFR_METRIC_CPU] = {"cpu-time", HL_UNIT_NANOSECONDS},
        [JFR_METRIC_WALL] = {HL_METRIC_WALL, HL_UNIT_NANOSECONDS},
        [JFR_METRIC_SAMPLES] = {"samples", HL_UNIT_COUNT},
        [JFR_METRIC_NATIVE] = {"native-samples", HL_UNIT_COUNT},
        [JFR_METRIC_ALLOCATED] = {HL_METRIC_ALLOCATED, HL_UNIT_BYTES},
        [JFR_METRIC_CONTENTION] = {"contention"},
        [JFR_METRIC_WAIT] = {HL_METRIC_WAIT},
    };
    if (import->metrics[metric] == HL_NONE)
        import->metrics[metric] =
            metric >= JFR_METRIC_CONTENTION
                ? hl_builder_add_span_metric(import->builder, metrics[metric].name)
                : hl_builder_add_metric(import->builder, metrics[metric].name, metrics[metric].unit,
                                        metric == JFR_METRIC_CPU);
    return import->metrics[metric];
}

/* --- Settings --- */

static int64_t parse_interval(const char *text)
{
    gint64 interval_ns = 0;
    g_ascii_string_to_signed(text, 10, 0, INT64_C(1) << 40, &interval_ns, NULL);
    return interval_ns;
}

static JfrMetric judge_event(const char *name)
{
    static const char *const timers[] = {"cpu", "cpu-clock", "itimer", "ctimer", NULL};
    return g_strv_contains(timers, name) ? JFR_METRIC_CPU
           : g_str_equal(name, "wall")   ? JFR_METRIC_WALL
                                         : JFR_METRIC_SAMPLES;
}

void jfr_take_setting(void *data, const JfrRecord *event)
{
    JfrImport *import = data;
    JfrSampling *sampling = &import->jvm->sampling;
    const JfrType *about = jfr_find_type(import->chunk.metadata, jfr_get_number(event, JFR_ID));
    bool is_of_samples = about && about->event == JFR_EXECUTION_SAMPLE;
    g_autofree char *name = jfr_dup_text(&import->chunk, event, JFR_NAME);
    g_autofree char *value = jfr_dup_text(&import->chunk, event, JFR_VALUE);
    if (g_str_equal(name, "event")) {
        sampling->is_async = true;
        sampling->event = judge_event(value);
    } else if (is_of_samples && g_str_equal(name, "interval")) {
        sampling->interval_ns = parse_interval(value);
    } else if (is_of_samples && g_str_equal(name, "wall")) {
        sampling->has_wall = true;
        sampling->wall_interval_ns = parse_interval(value);
    } else if (is_of_samples && g_str_equal(name, "period")) {
        *sampling = (JfrSampling){0};
    }
}

void jfr_expect_samples(JfrImport *import)
{
    const JfrSampling *sampling = &import->jvm->sampling;
    const uint32_t *counts = import->chunk.counts;
    if (!sampling->is_async)
        jfr_get_metric(import, JFR_METRIC_SAMPLES);
    else if (counts[JFR_EXECUTION_SAMPLE] + counts[JFR_WALL_SAMPLE] > 0)
        jfr_get_metric(import, sampling->has_wall && sampling->event == JFR_METRIC_SAMPLES
                                   ? JFR_METRIC_WALL
                                   : sampling->event);
}

/* --- Samples --- */

/* Where it samples both ways, async-profiler gives a thread's state only to samples of wall time.
 */
static bool has_state(JfrImport *import, const JfrRecord *event)
{
    JfrConstant *state = jfr_find_constant(&import->chunk, event, JFR_STATE);
    if (state && state->made_as != JFR_STATE) {
        g_autofree char *name = jfr_dup_text(&import->chunk, event, JFR_STATE);
        state->made_as = JFR_STATE;
        state->made = !g_str_equal(name, "STATE_DEFAULT");
    }
    return state && state->made;
}

static JfrMetric choose_metric(JfrImport *import, const JfrRecord *event)
{
    const JfrSampling *sampling = &import->jvm->sampling;
    switch (event->type->event) {
    case JFR_CPU_SAMPLE:
        return JFR_METRIC_CPU;
    case JFR_WALL_SAMPLE:
        return JFR_METRIC_WALL;
    case JFR_NATIVE_SAMPLE:
        return JFR_METRIC_NATIVE;
    default:
        return !sampling->is_async                              ? JFR_METRIC_SAMPLES
               : sampling->has_wall && has_state(import, event) ? JFR_METRIC_WALL
                                                                : sampling->event;
    }
}

static int64_t weigh(const JfrImport *import, const JfrRecord *event, JfrMetric metric)
{
    const JfrSampling *sampling = &import->jvm->sampling;
    if (event->type->event == JFR_CPU_SAMPLE)
        return jfr_get_nanoseconds(&import->chunk, event, JFR_PERIOD);
    if (metric == JFR_METRIC_CPU)
        return sampling->interval_ns ? sampling->interval_ns : DEFAULT_CPU_INTERVAL_NS;
    if (metric != JFR_METRIC_WALL)
        return 1;
    /* One event stands for a run of samples in which a thread slept. */
    int64_t count = CLAMP(jfr_get_amount(event, JFR_COUNT), 1, 1 << 20);
    int64_t interval_ns = sampling->has_wall ? sampling->wall_interval_ns : sampling->interval_ns;
    return count * (interval_ns ? interval_ns : DEFAULT_WALL_INTERVAL_NS);
}

void jfr_take_sample(void *data, const JfrRecord *event)
{
    JfrImport *import = data;
    HlStackHandle stack = HL_NONE;
    if (!jfr_get_stack(import, event, &stack))
        return;
    JfrMetric metric = choose_metric(import, event);
    hl_builder_add_sample(import->builder, jfr_get_metric(import, metric),
                          jfr_get_start(&import->chunk, event),
                          jfr_get_thread(import, event, JFR_THREAD), HL_CPU_UNKNOWN, stack,
                          weigh(import, event, metric));
    import->n_cpu_samples += metric == JFR_METRIC_CPU;
    import->has_events = true;
}
