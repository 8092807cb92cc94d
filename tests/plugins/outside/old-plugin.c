/* A plugin as it was written for release 1.0. It is compiled against that release's headers, and
 * fills in the structs that have grown since. Like those headers, it must never change. */
#include <hotloupe/hotloupe.h>

static HlProbeScore probe(const uint8_t *head, size_t length)
{
    return g_str_has_prefix((const char *)head, "old format") ? HL_PROBE_CERTAIN : HL_PROBE_NO;
}

static bool read_old(HlSource *source, HlBuilder *builder, GError **error)
{
    HlThreadId thread = hl_builder_add_thread(builder, hl_builder_add_process(builder, 1, 0), 2, 0);
    HlMetricId metric = hl_builder_add_metric(builder, "cpu", HL_UNIT_NANOSECONDS, true);
    HlFrameId frames[] = {
        hl_builder_add_frame(builder, &(HlFrame){sizeof(HlFrame), HL_NONE, .name = "main"}),
        hl_builder_add_frame(builder, &(HlFrame){sizeof(HlFrame), HL_NONE, .name = "work"})};
    HlStackHandle stack = hl_builder_add_stack(builder, HL_NONE, frames, 2, HL_ROOT_FIRST);
    hl_builder_add_sample(builder, metric, 0, thread, 0, stack, 30);
    hl_builder_add_marker(builder, &(HlMarker){sizeof(HlMarker),
                                               "load",
                                               {10, 20},
                                               thread,
                                               .n_fields = 1,
                                               .fields = &(HlField){"size", "5"}});
    hl_builder_add_switch(
        builder, &(HlSwitch){sizeof(HlSwitch), HL_SWITCH_BLOCK, 100, thread, 0, stack, HL_NONE});
    hl_builder_add_switch(
        builder, &(HlSwitch){sizeof(HlSwitch), HL_SWITCH_IN, 170, thread, 0, HL_NONE, HL_NONE});
    return true;
}

static bool write_total(HlSnapshot *snapshot, GOutputStream *stream, GCancellable *cancellable,
                        GError **error)
{
    return g_output_stream_printf(stream, NULL, cancellable, error, "%d",
                                  (int)hl_snapshot_get_samples(snapshot)->total_weight);
}

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    HlTable *table = hl_table_new(snapshot);
    hl_table_add_column(table, "factor", "Factor", HL_COLUMN_REAL);
    hl_table_add_column(table, "said", "Said", HL_COLUMN_TEXT);
    hl_table_add_row(table, (HlSubject){HL_SUBJECT_NODE, HL_ROOT});
    hl_table_add_real(table, hl_options_get_number(options, "factor"));
    hl_table_add_text(table, hl_options_get_text(options, "label"));
    return table;
}

static const HlOption factor = {sizeof factor,    "factor", "Factor",
                                HL_OPTION_NUMBER, "1",      .largest = 9};

/* The host has had a flag of this name only since. */
static const HlOption label = {sizeof label, "label", "Label", HL_OPTION_TEXT};

static const HlViewType view = {sizeof view, "old", "Old",
                                .options = (const HlOption *const[]){&factor, &label, NULL},
                                .make_table = make_table};
static const HlImporter importer = {sizeof importer, "old", "Old", NULL, probe, read_old};
static const HlExporter exporter = {sizeof exporter, "old", "Old", NULL, write_total};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "old",
    .name = "Old",
    .importers = (const HlImporter *const[]){&importer, NULL},
    .exporters = (const HlExporter *const[]){&exporter, NULL},
    .views = (const HlViewType *const[]){&view, NULL},
};

HL_DEFINE_PLUGIN(plugin)
