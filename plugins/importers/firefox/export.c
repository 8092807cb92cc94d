/* See export.h. Strings and schemas are collected on the way, so they come last in the file. */
#include "export.h"

#include "categories.h"

enum {
    PROCESSED_VERSION = 70,
    GECKO_VERSION = 36,
    MILLISECOND_NS = 1000000,
};

static const char *const weight_types[] = {
    [HL_UNIT_COUNT] = "samples",
    [HL_UNIT_NANOSECONDS] = "tracing-ms",
    [HL_UNIT_BYTES] = "bytes",
};

/* Numbers the nodes that the samples lie on or under, callers first. */
static uint32_t *number_stacks(const HlSnapshot *snapshot)
{
    const HlTree *tree = hl_snapshot_get_tree(snapshot);
    const HlSamples *samples = hl_snapshot_get_samples(snapshot);
    uint32_t *rows = g_new0(uint32_t, tree->count);
    for (uint32_t i = 0; i < samples->count; i++)
        for (HlNodeId node = samples->node[i]; node != HL_ROOT && !rows[node];
             node = tree->parent[node])
            rows[node] = true;
    uint32_t count = 0;
    for (HlNodeId node = 0; node < tree->count; node++)
        rows[node] = rows[node] ? count++ : HL_NONE;
    return rows;
}

/* The Firefox Profiler draws each sample this wide. */
static int64_t choose_interval(const HlSnapshot *snapshot)
{
    const HlSamples *samples = hl_snapshot_get_samples(snapshot);
    if (hl_snapshot_get_unit(snapshot) != HL_UNIT_NANOSECONDS || samples->count == 0)
        return MILLISECOND_NS;
    return MAX(samples->total_weight / samples->count, 1);
}

static void write_categories(const FfExport *export)
{
    FfWriter *writer = export->writer;
    FF_WRITE_COLUMN (writer, "categories", id, hl_profile_count_categories(export->profile)) {
        FfCategory category = ff_export_category(export->profile, id);
        ff_write(writer, "{");
        ff_write_member(writer, "name", category.name);
        ff_write_member(writer, "color", category.color);
        ff_write(writer, "\"subcategories\":[\"Other\"]}");
    }
}

static void write_meta(const FfExport *export)
{
    FfWriter *writer = export->writer;
    const HlMetric *metric = hl_snapshot_get_metric(export->snapshot);
    bool is_cpu_time =
        metric->is_cpu_time && metric->unit == hl_snapshot_get_unit(export->snapshot);
    bool is_timeless = hl_profile_get_duration(export->profile) == 0;

    ff_write_format(writer,
                    "\"meta\":{\"preprocessedProfileVersion\":%d,\"version\":%d,"
                    "\"product\":\"Hotloupe\",\"startTime\":0,\"processType\":0,\"stackwalk\":1,"
                    "\"symbolicated\":true,\"usesOnlyOneStackType\":true,"
                    "\"sourceCodeIsNotOnSearchfox\":true,\"sampleUnits\":{\"time\":\"ms\","
                    "\"eventDelay\":\"ms\",\"threadCPUDelta\":\"ns\"},\"interval\":",
                    PROCESSED_VERSION, GECKO_VERSION);
    ff_write_milliseconds(writer, choose_interval(export->snapshot));
    if (!is_timeless) {
        HlTimeRange span = hl_snapshot_get_samples(export->snapshot)->span;
        ff_write(writer, ",\"profilingStartTime\":");
        ff_write_milliseconds(writer, span.start_ns);
        ff_write(writer, ",\"profilingEndTime\":");
        ff_write_milliseconds(writer, span.end_ns);
    }
    ff_write(writer, ",");
    write_categories(export);
    ff_write_schemas(export);
    ff_write(writer, "\"hotloupe\":{");
    ff_write_member(writer, "metric", metric->name);
    ff_write_member(writer, "weightType", export->weight_type);
    ff_write_format(writer, "\"isCpuTime\":%s,\"isTimeless\":%s}}", is_cpu_time ? "true" : "false",
                    is_timeless ? "true" : "false");
}

bool ff_export(HlSnapshot *snapshot, GOutputStream *stream, GCancellable *cancellable,
               GError **error)
{
    g_autoptr(FfWriter) writer = ff_writer_new(stream, cancellable);
    g_autoptr(FfNumbering) strings = ff_numbering_new();
    g_autoptr(FfNumbering) schemas = ff_numbering_new();
    g_autofree uint32_t *stack_rows = number_stacks(snapshot);
    FfExport export = {.snapshot = snapshot,
                       .profile = hl_snapshot_get_profile(snapshot),
                       .weight_type = weight_types[hl_snapshot_get_unit(snapshot)],
                       .writer = writer,
                       .strings = strings,
                       .schemas = schemas,
                       .stack_rows = stack_rows};
    ff_write(writer, "{");
    ff_write_threads(&export);
    ff_write_shared(&export);
    write_meta(&export);
    ff_write(writer, "}\n");
    return ff_writer_finish(writer, error);
}
