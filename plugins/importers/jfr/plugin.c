/* Imports Java Flight Recorder files, as the JDK and async-profiler write them, a chunk at a time.
 */
#include "import.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/plugin.h>

static const JfrHandler whose[JFR_N_EVENTS] = {[JFR_JVM] = jfr_take_jvm};

/* Events are in no order, and these give others their meaning. */
static const JfrHandler early[JFR_N_EVENTS] = {
    [JFR_SETTING] = jfr_take_setting,
    [JFR_THREAD_START] = jfr_take_thread_start,
    [JFR_ALLOCATION_SAMPLE] = jfr_preview_allocation_sample,
};

static const JfrHandler late[JFR_N_EVENTS] = {
    [JFR_DATA_LOSS] = jfr_take_loss,
    [JFR_SAMPLES_LOST] = jfr_take_loss,
    [JFR_EXECUTION_SAMPLE] = jfr_take_sample,
    [JFR_NATIVE_SAMPLE] = jfr_take_sample,
    [JFR_CPU_SAMPLE] = jfr_take_sample,
    [JFR_WALL_SAMPLE] = jfr_take_sample,
    [JFR_ALLOCATION_SAMPLE] = jfr_take_allocation,
    [JFR_ALLOCATION] = jfr_take_allocation,
    [JFR_MONITOR_ENTER] = jfr_take_wait,
    [JFR_MONITOR_WAIT] = jfr_take_wait,
    [JFR_PARK] = jfr_take_wait,
    [JFR_SLEEP] = jfr_take_wait,
    [JFR_ALLOCATION_STALL] = jfr_take_wait,
    [JFR_COLLECTION] = jfr_take_collection_part,
    [JFR_PAUSE] = jfr_take_collection_part,
    [JFR_HEAP] = jfr_take_collection_part,
    [JFR_PARALLEL_HEAP] = jfr_take_collection_part,
    [JFR_G1_COLLECTION] = jfr_take_collection_part,
    [JFR_G1_OLD_COPIES] = jfr_take_collection_part,
};

static JfrImport *import_new(HlBuilder *builder)
{
    JfrImport *import = g_new0(JfrImport, 1);
    import->builder = builder;
    import->jvms = g_ptr_array_new();
    import->jvms_by_start = hl_keyed_table_new(jfr_jvm_clear);
    import->threads = hl_keyed_table_new(NULL);
    import->allocators = hl_keyed_table_new(NULL);
    import->stacks = jfr_stacks_new();
    for (JfrMetric metric = 0; metric < JFR_N_METRICS; metric++)
        import->metrics[metric] = HL_NONE;
    return import;
}

static void import_free(JfrImport *import)
{
    jfr_chunk_clear(&import->chunk);
    g_ptr_array_unref(import->jvms);
    g_hash_table_unref(import->jvms_by_start);
    g_hash_table_unref(import->threads);
    g_hash_table_unref(import->allocators);
    jfr_stacks_free(import->stacks);
    g_free(import);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JfrImport, import_free)

static bool add_chunk(JfrImport *import, GError **error)
{
    JfrChunk *chunk = &import->chunk;
    jfr_stacks_forget(import->stacks);
    jfr_chunk_replay(chunk, whose, import);
    jfr_enter_chunk(import);
    jfr_chunk_replay(chunk, early, import);
    jfr_expect_samples(import);
    jfr_chunk_replay(chunk, late, import);
    if (chunk->allowance < 0) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_LIMIT,
                            _("The names in a chunk expand to more than 256 times its size, which "
                              "is the limit."));
        return false;
    }
    return hl_builder_check(import->builder, error);
}

static bool read_jfr(HlSource *source, HlBuilder *builder, GError **error)
{
    int64_t size = hl_source_measure(source, error);
    if (size < 0)
        return false;
    g_autoptr(JfrImport) import = import_new(builder);
    JfrChunk *chunk = &import->chunk;
    for (uint64_t offset = 0; offset < (uint64_t)size; offset = chunk->end) {
        bool follows_unfinished = chunk->is_unfinished;
        if (!jfr_chunk_load(chunk, source, offset, (uint64_t)size, error) ||
            (chunk->metadata && !add_chunk(import, error)))
            return false;
        import->is_cut |= chunk->is_cut;
        import->is_unfinished |= chunk->is_unfinished;
        /* A JVM writes events before it counts them in the header. */
        import->is_damaged |= chunk->is_damaged && (chunk->metadata || !follows_unfinished);
    }
    for (guint i = 0; i < import->jvms->len; i++) {
        JfrJvm *jvm = import->jvms->pdata[i];
        jfr_add_collections(import, jvm);
        jfr_add_allocation_rate(import, jvm);
        if (!import->is_cut) /* or its last events would lie past its end */
            hl_builder_end_process(builder, jvm->process, jvm->time.end_ns);
    }
    return jfr_add_notes(import, error);
}

static HlProbeScore probe(const uint8_t *head, size_t length)
{
    return length >= sizeof JFR_MAGIC && memcmp(head, JFR_MAGIC, sizeof JFR_MAGIC) == 0
               ? HL_PROBE_CERTAIN
               : HL_PROBE_NO;
}

static const HlImporter importer = {
    .size = sizeof importer,
    .id = "jfr",
    .name = "Java Flight Recorder",
    .patterns = (const char *const[]){"*.jfr", "*.jfr.gz", NULL},
    .probe = probe,
    .read = read_jfr,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "jfr",
    .name = "Java Flight Recorder",
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .importers = (const HlImporter *const[]){&importer, NULL},
};

HL_DEFINE_PLUGIN(plugin)
