/* See import.h. The file is read once, into columns (document.h), and then each part of it is
 * handed to the builder in turn. */
#include "import.h"

#include "categories.h"
#include "counters.h"
#include "failure-comment.h"
#include "markers.h"
#include "notes.h"
#include "samples.h"
#include "tasks.h"

#include <glib/gi18n-lib.h>

HlProbeScore ff_probe(const uint8_t *head, size_t length)
{
    static const char *const telling_keys[] = {"meta", "libs", "threads", "pausedRanges", NULL};
    if (ff_slabs_detect(head, length))
        return HL_PROBE_CERTAIN;
    g_auto(GStrv) keys = hl_json_list_keys(head, length);
    for (size_t i = 0; keys && keys[i]; i++)
        if (g_strv_contains(telling_keys, keys[i]))
            return HL_PROBE_LIKELY;
    return keys && keys[0] ? HL_PROBE_POSSIBLE : HL_PROBE_NO;
}

static FfContext make_context(FfImport *import, const FfProfile *profile)
{
    FfContext context = {.import = import,
                         .profile = profile,
                         .categories = g_array_new(FALSE, FALSE, sizeof(HlCategoryId)),
                         .threads = g_new(HlThreadId, FF_LENGTH(profile->threads))};
    ff_round((profile->meta.start_time - import->meta->start_time) * 1e6, &context.offset_ns);
    for (guint i = 0; i < FF_LENGTH(profile->meta.categories); i++) {
        HlCategoryId id = ff_import_category(import->builder, profile->meta.categories->pdata[i]);
        g_array_append_val(context.categories, id);
    }
    return context;
}

static void clear_context(void *data)
{
    FfContext *context = data;
    g_array_unref(context->categories);
    g_free(context->threads);
}

/* Other writers' bounds include what their buffers have lost, so only an export's are kept. */
static void set_time_axis(const FfContext *context)
{
    const FfImport *import = context->import;
    const FfMeta *meta = import->meta;
    HlTimeRange span;
    if (meta->extension.is_timeless || g_strcmp0(meta->time_unit, "bytes") == 0) {
        hl_builder_set_timeless(import->builder);
    } else if (import->is_export &&
               ff_convert_time(context, meta->profiling_start_time, &span.start_ns) &&
               ff_convert_time(context, meta->profiling_end_time, &span.end_ns)) {
        hl_builder_include_time(import->builder, span.start_ns);
        hl_builder_include_time(import->builder, span.end_ns - 1);
    }
}

/* Some versions of Perfetto write nanoseconds where milliseconds belong. It shows once the machine
 * has been up for 40 minutes: as milliseconds, no sample's time is possible. */
static bool has_nanosecond_times(const FfProfile *profile)
{
    bool has_times = false;
    for (guint i = 0; i < profile->threads->len; i++) {
        const FfTable *samples = g_array_index(profile->threads, FfThread, i).samples;
        for (uint32_t row = 0; row < ff_count_cells(samples, FF_TIME); row++) {
            double time = ff_get_number(samples, FF_TIME, row);
            int64_t time_ns = 0;
            if (ff_round(time * 1e6, &time_ns) || !ff_round(time, &time_ns))
                return false;
            has_times = true;
        }
    }
    return has_times;
}

static bool add_profiles(FfImport *import, GError **error)
{
    const GPtrArray *profiles = import->document->profiles;
    g_autoptr(GArray) contexts = g_array_new(FALSE, FALSE, sizeof(FfContext));
    g_array_set_clear_func(contexts, clear_context);
    for (guint i = 0; i < profiles->len; i++) {
        FfContext context = make_context(import, profiles->pdata[i]);
        g_array_append_val(contexts, context);
        ff_add_tasks(&context);
        if (!ff_add_samples(&context, error))
            return false;
    }
    for (guint i = 0; i < contexts->len; i++) {
        ff_add_markers(&g_array_index(contexts, FfContext, i));
        ff_add_counters(&g_array_index(contexts, FfContext, i));
    }
    set_time_axis(&g_array_index(contexts, FfContext, 0));
    ff_add_notes(import);
    return true;
}

bool ff_import(HlSource *source, HlBuilder *builder, GError **error)
{
    g_autoptr(FfDocument) document = ff_document_read(source, error);
    if (!document)
        return false;
    const FfProfile *root = document->profiles->len > 0 ? document->profiles->pdata[0] : NULL;
    if (!root || !root->threads ||
        (isnan(root->meta.processed_version) && isnan(root->meta.gecko_version))) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_UNKNOWN_FORMAT,
                            _("It lacks the version or the threads of a Firefox profile."));
        return false;
    }

    g_autoptr(GHashTable) processes = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) metrics = g_hash_table_new(g_str_hash, g_str_equal);
    FfImport import = {.builder = builder,
                       .document = document,
                       .meta = &root->meta,
                       .is_gecko = isnan(root->meta.processed_version),
                       .is_export = root->meta.extension.metric != NULL,
                       .processes = processes,
                       .metrics = metrics,
                       .tick_ns = has_nanosecond_times(root) ? 1 : 1e6,
                       .seen = {HL_TIME_MAX, HL_TIME_MIN}};
    if (root->meta.extension.failure)
        failure_comment_read(builder, root->meta.extension.failure);
    return ff_check_version(&import, error) && add_profiles(&import, error);
}
