/* See metrics.h. */
#include "metrics.h"

/* With no interval, samples can only be counted. Where "time" runs in bytes, as in a profile of
 * what fills a file, the interval does too. */
static FfMetric choose_by_weight_type(const FfMeta *meta, const char *weight_type)
{
    if (g_strcmp0(weight_type, "bytes") == 0)
        return (FfMetric){"bytes", HL_UNIT_BYTES, 1};
    if (g_strcmp0(weight_type, "tracing-ms") == 0)
        return (FfMetric){"wall-time", HL_UNIT_NANOSECONDS, 1e6};
    if (meta->extension.metric || !(meta->interval > 0))
        return (FfMetric){"samples", HL_UNIT_COUNT, 1};
    if (g_strcmp0(meta->time_unit, "bytes") == 0)
        return (FfMetric){"bytes", HL_UNIT_BYTES, meta->interval};
    /* No timer keeps to a fraction of a nanosecond, and whole weights load faster. */
    return (FfMetric){"wall-time", HL_UNIT_NANOSECONDS, fmax(round(meta->interval * 1e6), 1)};
}

FfMetric ff_choose_weight_metric(const FfContext *context, const char *weight_type)
{
    const FfMeta *meta = context->import->meta;
    FfMetric metric = choose_by_weight_type(meta, weight_type);
    if (context->import->is_export) {
        metric.name = meta->extension.metric;
        metric.is_cpu_time = meta->extension.is_cpu_time;
    }
    return metric;
}

FfMetric ff_choose_cpu_metric(const FfContext *context)
{
    /* An export has one metric, and repeats it in this column for the Firefox Profiler's graphs. */
    const char *unit = context->import->is_export ? NULL : context->import->meta->cpu_unit;
    if (g_strcmp0(unit, "ns") == 0)
        return (FfMetric){"cpu-time", HL_UNIT_NANOSECONDS, 1, true};
    if (g_strcmp0(unit, "µs") == 0)
        return (FfMetric){"cpu-time", HL_UNIT_NANOSECONDS, 1e3, true};
    if (g_strcmp0(unit, "variable CPU cycles") == 0)
        return (FfMetric){"cycles", HL_UNIT_COUNT, 1};
    return (FfMetric){0};
}

void ff_ensure_metric(FfImport *import, FfMetric *metric)
{
    void *id = NULL;
    if (!g_hash_table_lookup_extended(import->metrics, metric->name, NULL, &id)) {
        id = GUINT_TO_POINTER(hl_builder_add_metric(import->builder, metric->name, metric->unit,
                                                    metric->is_cpu_time));
        g_hash_table_insert(import->metrics, (void *)metric->name, id);
    }
    metric->id = GPOINTER_TO_UINT(id);
    metric->has_id = true;
}

void ff_add_sample(const FfContext *context, FfMetric *metric, HlThreadId thread, double time,
                   HlStackHandle stack, double weight)
{
    FfImport *import = context->import;
    int64_t time_ns = 0;
    weight *= metric->scale;
    if (!ff_convert_time(context, time, &time_ns) || !(fabs(weight) < FF_MAX_NUMBER)) {
        import->n_bad_numbers++;
        return;
    }
    /* An export's nanoseconds were whole before they became milliseconds. */
    if (import->is_export && metric->unit == HL_UNIT_NANOSECONDS)
        weight = round(weight);
    if (!metric->has_id)
        ff_ensure_metric(import, metric);
    ff_see_time(import, time_ns);
    hl_builder_add_real_sample(import->builder, metric->id, time_ns, thread, HL_CPU_UNKNOWN, stack,
                               weight);
}
