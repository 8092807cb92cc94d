/* A plugin that needs the whole trace: an importer of waits for locks, a view of who waited where,
 * and an exporter of addresses and lines. Two more views each break a rule. */
#include <hotloupe/hotloupe.h>

static HlProbeScore probe(const uint8_t *head, size_t length)
{
    return g_str_has_prefix((const char *)head, "locks\n") ? HL_PROBE_CERTAIN : HL_PROBE_NO;
}

static int read_number(const char *word)
{
    return (int)CLAMP(g_ascii_strtoll(word, NULL, 10), 0, 1000000);
}

/* A line is the lock, the function, its line, and the start and the end of the wait. */
static void add_wait(HlBuilder *builder, HlThreadId thread, char **words)
{
    double scale = hl_options_get_number(hl_builder_get_options(builder), "scale");
    HlTimeRange time = {(int64_t)(read_number(words[3]) * scale),
                        (int64_t)(read_number(words[4]) * scale)};
    uint32_t line = (uint32_t)read_number(words[2]);
    HlFrameId frame =
        hl_builder_add_frame(builder, &(HlFrame){sizeof(HlFrame), HL_NONE, HL_FRAME_HAS_ADDRESS,
                                                 0x1000 + line, words[1], "app.c", line});
    HlStackHandle stack = hl_builder_add_stack(builder, HL_NONE, &frame, 1, HL_ROOT_FIRST);
    hl_builder_add_switch(builder, &(HlSwitch){sizeof(HlSwitch), HL_SWITCH_BLOCK, time.start_ns,
                                               thread, 0, stack, HL_NONE, words[0]});
    hl_builder_add_switch(builder, &(HlSwitch){sizeof(HlSwitch), HL_SWITCH_IN, time.end_ns, thread,
                                               0, HL_NONE, HL_NONE});
    const HlField fields[] = {{"lock", words[0]}, {"waited"}};
    const HlFieldNumber numbers[] = {
        {false}, {true, HL_UNIT_NANOSECONDS, (double)(time.end_ns - time.start_ns)}};
    hl_builder_add_marker(builder,
                          &(HlMarker){sizeof(HlMarker), "contention", time, thread,
                                      HL_CATEGORY_DEFAULT, 2, fields, numbers, true, stack});
}

static bool read_locks(HlSource *source, HlBuilder *builder, GError **error)
{
    HlThreadId thread = hl_builder_add_thread(builder, hl_builder_add_process(builder, 1, 0), 1, 0);
    g_autoptr(HlLineReader) lines = hl_line_reader_new(source);
    size_t length = 0;
    for (char *line; (line = hl_line_reader_next(lines, &length, error));) {
        g_auto(GStrv) words = g_strsplit(line, " ", -1);
        if (g_strv_length(words) == 5)
            add_wait(builder, thread, words);
    }
    return *error == NULL;
}

static const HlLocation *locate(const HlSnapshot *snapshot, HlStackId stack)
{
    HlFrameId frame = hl_profile_get_stacks(hl_snapshot_get_profile(snapshot))[stack].frame;
    return hl_symbols_get_chain(hl_snapshot_get_symbols(snapshot), frame, &(uint32_t){0});
}

/* What the user's steps leave of the waits for one lock. */
static int64_t sum_waits(HlSnapshot *snapshot, const char *lock)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    HlMetricId metric = 0;
    while (metric + 1 < hl_profile_count_metrics(profile) &&
           !g_str_equal(hl_profile_get_metric(profile, metric)->name, HL_METRIC_WAIT))
        metric++;
    g_autofree char *label = g_strjoin("=", HL_LABEL_WAIT_REASON, lock, NULL);
    HlStep own = {sizeof own, HL_STEP_LABEL, .pattern = label};
    uint32_t count = hl_snapshot_count_steps(snapshot);
    g_autofree const HlStep **steps = g_new0(const HlStep *, count + 2);
    for (uint32_t i = 0; i <= count; i++)
        steps[i] = i < count ? hl_snapshot_get_step(snapshot, i) : &own;
    g_autoptr(HlSnapshot) waits = hl_snapshot_new_with_steps(snapshot, metric, steps, NULL, NULL);
    return hl_snapshot_get_total(waits);
}

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    HlTable *table = hl_table_new(snapshot);
    hl_table_add_column(table, "function", "Function", HL_COLUMN_FUNCTION);
    hl_table_add_column(table, "waited", "Waited", HL_COLUMN_DURATION);
    hl_table_add_column(table, "all", "All for This Lock", HL_COLUMN_DURATION);
    for (HlMarkerId id = 0; id < hl_profile_count_markers(profile); id++) {
        const HlMarker *marker = hl_profile_get_marker(profile, id);
        if (!marker->has_stack || !marker->numbers ||
            marker->numbers[1].unit != HL_UNIT_NANOSECONDS ||
            marker->numbers[1].value < hl_options_get_number(options, "least"))
            continue;
        hl_table_add_row(table, (HlSubject){HL_SUBJECT_NONE});
        hl_table_set_range(table, marker->time);
        hl_table_add_number(table, locate(snapshot, marker->stack)->function);
        hl_table_add_number(table, (int64_t)marker->numbers[1].value);
        hl_table_add_number(table, sum_waits(snapshot, marker->fields[0].value));
    }
    return table;
}

static bool write_places(HlSnapshot *snapshot, const HlOptions *options, GOutputStream *stream,
                         GCancellable *cancellable, GError **error)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    const HlSamples *samples = hl_snapshot_get_samples(snapshot);
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t i = 0; i < samples->count; i++) {
        const HlLocation *place = locate(snapshot, samples->stack[i]);
        HlFrameId frame = hl_profile_get_stacks(profile)[samples->stack[i]].frame;
        if (hl_options_get_switch(options, "addresses"))
            g_string_append_printf(text, "%x ",
                                   (unsigned)hl_profile_get_frame(profile, frame)->address);
        g_string_append_printf(text, "%s:%u\n", place->file ? place->file : "", place->line);
    }
    return g_output_stream_write_all(stream, text->str, text->len, NULL, cancellable, error);
}

static HlTable *make_misfit(HlSnapshot *snapshot, const HlOptions *options,
                            GCancellable *cancellable)
{
    HlTable *table = hl_table_new(snapshot);
    hl_table_add_column(table, "count", "Count", HL_COLUMN_COUNT);
    hl_table_add_row(table, (HlSubject){HL_SUBJECT_NONE});
    hl_table_add_text(table, "seven");
    return table;
}

static HlTable *echo_option(HlSnapshot *snapshot, const HlOptions *options,
                            GCancellable *cancellable)
{
    HlTable *table = hl_table_new(snapshot);
    hl_table_add_column(table, "said", "Said", HL_COLUMN_TEXT);
    hl_table_add_row(table, (HlSubject){HL_SUBJECT_NONE});
    hl_table_add_text(table, hl_options_get_text(options, "thread"));
    return table;
}

#define OPTIONS(option) ((const HlOption *const[]){&(option), NULL})

static const HlOption scale = {sizeof scale, "scale",       "Scale",         HL_OPTION_NUMBER,
                               "1",          .smallest = 1, .largest = 1000, .is_whole = true};
static const HlOption least = {sizeof least, "least",       "Least",       HL_OPTION_NUMBER,
                               "1",          .smallest = 1, .largest = 1e9};
static const HlOption addresses = {sizeof addresses, "addresses", "Addresses", HL_OPTION_SWITCH};
static const HlOption thread = {sizeof thread, "thread", "Thread", HL_OPTION_TEXT};

static const HlImporter importer = {sizeof importer, "locks",    "Locks",       NULL,
                                    probe,           read_locks, OPTIONS(scale)};
static const HlExporter exporter = {sizeof exporter, "places", "Places",
                                    .options = OPTIONS(addresses),
                                    .write_with_options = write_places};
static const HlViewType view = {sizeof view, "locks", "Locks", .options = OPTIONS(least),
                                .make_table = make_table};
static const HlViewType misfit = {sizeof misfit, "misfit", "Misfit", .make_table = make_misfit};
static const HlViewType clash = {sizeof clash, "clash", "Clash", .options = OPTIONS(thread),
                                 .make_table = echo_option};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "locks",
    .name = "Locks",
    .importers = (const HlImporter *const[]){&importer, NULL},
    .exporters = (const HlExporter *const[]){&exporter, NULL},
    .views = (const HlViewType *const[]){&view, &misfit, &clash, NULL},
};

HL_DEFINE_PLUGIN(plugin)
