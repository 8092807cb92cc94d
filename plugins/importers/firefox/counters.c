/* See counters.h. As in the Firefox Profiler, the first row only says when counting began. */
#include "counters.h"

#include "metrics.h"
#include "tasks.h"

#define JOULES_PER_PICOWATT_HOUR 3.6e-9

typedef struct {
    const char *suffix; /* of the name */
    HlUnit unit;
    double rate_scale; /* what a change of 1 in a second comes to; 0 for a level */
} Style;

static Style choose_style(const FfContext *context, const FfCounter *counter)
{
    const char *category = counter->category ? counter->category : "";
    bool is_memory = g_str_equal(category, "Memory");
    if (is_memory || g_strcmp0(counter->graph_type, "line-accumulated") == 0) {
        if (is_memory || g_strcmp0(counter->unit, "bytes") == 0)
            return (Style){"", HL_UNIT_BYTES};
        if (g_strcmp0(counter->unit, "bytes/s") == 0)
            return (Style){"", HL_UNIT_BYTES_A_SECOND};
        return (Style){"", g_strcmp0(counter->unit, "ns") ? HL_UNIT_COUNT : HL_UNIT_NANOSECONDS};
    }
    FfMetric cpu = ff_choose_cpu_metric(context);
    if (g_str_equal(category, "CPU") && cpu.is_cpu_time)
        return (Style){" (%)", HL_UNIT_COUNT, cpu.scale / 1e9 * 100};
    if (g_str_equal(category, "power"))
        return (Style){" (mW)", HL_UNIT_COUNT, JOULES_PER_PICOWATT_HOUR * 1e3};
    return (Style){"/s", g_str_equal(category, "Bandwidth") ? HL_UNIT_BYTES : HL_UNIT_COUNT, 1};
}

static void add_counter(const FfContext *context, const FfCounter *counter)
{
    FfImport *import = context->import;
    const FfTable *samples = counter->samples;
    Style style = choose_style(context, counter);
    g_autofree char *name = g_strconcat(counter->name ? counter->name : "?", style.suffix, NULL);
    HlCounterId id = hl_builder_add_counter(import->builder, ff_find_process(context, counter->pid),
                                            name, style.unit);
    double sum = 0; /* of all changes for a level; for a rate, of those since `last_time` */
    double last_time = ff_get_number(samples, FF_TIME, 0);
    for (uint32_t row = 1; row < ff_count_cells(samples, FF_COUNT); row++) {
        double time = ff_get_number(samples, FF_TIME, row);
        double change = ff_get_number(samples, FF_COUNT, row);
        sum += isnan(change) ? 0 : change;
        double value = sum;
        if (style.rate_scale != 0) {
            if (time <= last_time)
                continue;
            /* Rounded to the six decimals that are kept, so that a whole rate comes out whole. */
            value = round(sum * style.rate_scale * 1e9 / (time - last_time)) / 1e6;
            last_time = time;
            sum = 0;
        }
        int64_t time_ns = 0;
        if (ff_convert_time(context, time, &time_ns) && fabs(value) < FF_MAX_NUMBER)
            hl_builder_add_real_counter_value(import->builder, id, time_ns, value);
        else
            import->n_bad_numbers++;
    }
}

void ff_add_counters(const FfContext *context)
{
    const GArray *counters = context->profile->counters;
    for (guint i = 0; i < FF_LENGTH(counters); i++) {
        const FfCounter *counter = &g_array_index(counters, FfCounter, i);
        if (ff_count_cells(counter->samples, FF_COUNT) > 0)
            add_counter(context, counter);
    }
}
