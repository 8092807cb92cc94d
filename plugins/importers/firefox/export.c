/* See export.h. Strings and schemas are collected on the way, so they come last in the file. */
#include "export.h"

#include "categories.h"
#include "failure-comment.h"

enum {
    PROCESSED_VERSION = 70,
    GECKO_VERSION = 36,
    MILLISECOND_NS = 1000000,
};

static const char *const weight_types[] = {
    [HL_UNIT_COUNT] = "samples",
    [HL_UNIT_NANOSECONDS] = "tracing-ms",
    [HL_UNIT_BYTES] = "bytes",
    [HL_UNIT_MILLIONTHS] = "samples",
};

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

/* The Firefox Profiler shows these in its panel of information on the profile. */
static void write_notes(const FfExport *export)
{
    FfWriter *writer = export->writer;
    g_autoptr(GPtrArray) notes = hl_snapshot_list_notes(export->snapshot);
    if (notes->len == 0)
        return;
    ff_write(writer, "\"extra\":[{");
    FF_WRITE_COLUMN (writer, "entries", row, notes->len) {
        g_autofree char *code = hl_note_dup_code(notes->pdata[row]);
        ff_write(writer, "{");
        ff_write_member(writer, "value", code);
        ff_write(writer, "\"label\":\"Note\",\"format\":\"string\"}");
    }
    ff_write(writer, "\"label\":\"Hotloupe\"}],");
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
    write_notes(export);
    ff_write_schemas(export);
    ff_write(writer, "\"hotloupe\":{");
    ff_write_member(writer, "metric", metric->name);
    ff_write_member(writer, "weightType", export->weight_type);
    g_autofree char *failure = failure_comment_dup(export->profile);
    if (failure)
        ff_write_member(writer, "failure", failure);
    ff_write_format(writer, "\"isCpuTime\":%s,\"isTimeless\":%s}}", is_cpu_time ? "true" : "false",
                    is_timeless ? "true" : "false");
}

bool ff_export(HlSnapshot *snapshot, GOutputStream *stream, GCancellable *cancellable,
               GError **error)
{
    g_autoptr(FfWriter) writer = ff_writer_new(stream, cancellable);
    g_autoptr(FfNumbering) strings = ff_numbering_new();
    g_autoptr(FfNumbering) schemas = ff_numbering_new();
    g_autofree uint32_t *sample_paths = NULL;
    g_autoptr(GArray) paths = hl_snapshot_list_line_paths(snapshot, &sample_paths);
    FfExport export = {.snapshot = snapshot,
                       .profile = hl_snapshot_get_profile(snapshot),
                       .weight_type = weight_types[hl_snapshot_get_unit(snapshot)],
                       .writer = writer,
                       .strings = strings,
                       .schemas = schemas,
                       .paths = paths,
                       .sample_paths = sample_paths};
    ff_write(writer, "{");
    ff_write_threads(&export);
    ff_write_shared(&export);
    write_meta(&export);
    ff_write(writer, "}\n");
    return ff_writer_finish(writer, error);
}
