/* See reading.h. */
#include "document/reading.h"

#include "model/profile-private.h"

#include "query/matching.h"

#include <hotloupe-host/saved.h>
#include <hotloupe-host/source-map.h>

HlReadSettings hl_read_settings_copy(const HlReadSettings *settings)
{
    return (HlReadSettings){settings->registry,
                            settings->flags,
                            g_strdupv(settings->folders),
                            g_variant_ref(settings->source_map),
                            g_ptr_array_ref(settings->servers),
                            g_strdupv(settings->import_options),
                            g_strdup(settings->format),
                            g_strdupv(settings->owners),
                            settings->depth,
                            g_strdupv(settings->event_metrics)};
}

void hl_read_settings_clear(HlReadSettings *settings)
{
    g_strfreev(settings->event_metrics);
    g_strfreev(settings->owners);
    g_free(settings->format);
    g_strfreev(settings->folders);
    g_strfreev(settings->import_options);
    g_variant_unref(settings->source_map);
    g_ptr_array_unref(settings->servers);
}

HlSymbolizer *hl_prepare_symbolizer(const HlReadSettings *settings, HlProfile *profile,
                                    const GArray *located)
{
    HlSymbolizer *symbolizer =
        hl_symbolizer_new(profile, settings->registry, (const char *const *)settings->folders,
                          !(settings->flags & HL_DOCUMENT_NO_INLINES));
    hl_symbolizer_set_source_map(symbolizer, settings->source_map);
    hl_symbolizer_set_owners(symbolizer, (const char *const *)settings->owners);
    if (located)
        hl_symbolizer_locate_all(symbolizer, located);
    return symbolizer;
}

HlSymbolizer *hl_read_trace(const HlReadSettings *settings, const char *location,
                            const GArray *located, HlProgress *progress, GCancellable *cancellable,
                            GError **error)
{
    HlLoadOptions options = {(const char *const *)settings->folders,
                             located ? (const void *)located->data : NULL,
                             located ? located->len : 0,
                             settings->flags & HL_DOCUMENT_NO_SYMBOLS,
                             (const char *const *)settings->import_options,
                             settings->format,
                             true,
                             settings->depth,
                             (const char *const *)settings->event_metrics};
    g_autoptr(HlProfile) profile =
        hl_load_profile_with(settings->registry, location, &options, progress, cancellable, error);
    return profile ? hl_prepare_symbolizer(settings, profile, located) : NULL;
}

static void look_up(const HlReadSettings *settings, HlSymbolizer *symbolizer,
                    GCancellable *cancellable)
{
    if (!(settings->flags & HL_DOCUMENT_NO_SYMBOLS))
        hl_symbolizer_run(symbolizer, cancellable);
}

static HlSnapshot *answer(HlSymbolizer *symbolizer, HlQuery query, GCancellable *cancellable,
                          GError **error)
{
    g_autoptr(HlSymbols) symbols = hl_symbolizer_dup_symbols(symbolizer);
    query.symbols = symbols;
    return hl_snapshot_new(&query, NULL, cancellable, error);
}

/* Returns whether any server was asked. */
static bool download(const HlReadSettings *settings, HlSymbolizer *symbolizer,
                     const HlSnapshot *snapshot, GCancellable *cancellable)
{
    g_autoptr(GArray) modules = hl_snapshot_rank_modules(snapshot);
    if (!hl_symbolizer_queue_downloads(symbolizer, settings->servers, modules))
        return false;
    hl_symbolizer_download(symbolizer, cancellable);
    return true;
}

HlSnapshot *hl_answer_with_names(const HlReadSettings *settings, HlSymbolizer *symbolizer,
                                 HlQuery query, GCancellable *cancellable, GError **error)
{
    look_up(settings, symbolizer, cancellable);
    HlSnapshot *snapshot = answer(symbolizer, query, cancellable, error);
    if (!snapshot || !download(settings, symbolizer, snapshot, cancellable))
        return snapshot;
    hl_snapshot_unref(snapshot);
    return answer(symbolizer, query, cancellable, error);
}

HlSymbols *hl_name_run(const HlReadSettings *settings, HlSymbolizer *symbolizer,
                       GCancellable *cancellable)
{
    look_up(settings, symbolizer, cancellable);
    g_autoptr(HlSymbols) symbols = hl_symbolizer_dup_symbols(symbolizer);
    HlQuery whole = {symbols, hl_profile_get_default_metric(hl_symbols_get_profile(symbols))};
    g_autoptr(HlSnapshot) snapshot =
        settings->servers->len > 0 ? hl_snapshot_new(&whole, NULL, cancellable, NULL) : NULL;
    return snapshot && download(settings, symbolizer, snapshot, cancellable)
               ? hl_symbolizer_dup_symbols(symbolizer)
               : g_steal_pointer(&symbols);
}

HlSnapshot *hl_answer_first(HlSymbolizer *symbolizer, const HlQuery *earlier, const char *metric,
                            GCancellable *cancellable, GError **error)
{
    g_autoptr(HlSymbols) symbols = hl_symbolizer_dup_symbols(symbolizer);
    const HlProfile *profile = hl_symbols_get_profile(symbols);
    const HlSavedWork *work = hl_profile_get_saved_work(profile);
    HlQuery plain = {symbols, hl_profile_get_default_metric(profile), .expects_lines = true};
    HlQuery wanted = plain;
    g_autoptr(GPtrArray) filter = NULL;
    g_autoptr(HlComparison) comparison = NULL;
    if (earlier) {
        wanted = *earlier;
        wanted.symbols = symbols;
        wanted.metric = hl_query_find_metric(earlier, profile);
        wanted.metric = wanted.metric == HL_NONE ? plain.metric : wanted.metric;
        if (metric && hl_profile_find_metric(profile, metric) != HL_NONE) {
            wanted.metric = hl_profile_find_metric(profile, metric);
            wanted.count = false;
        }
        filter = hl_filter_match_tasks(earlier->filter, hl_symbols_get_profile(earlier->symbols),
                                       profile);
        wanted.filter = filter;
        comparison = hl_query_match_comparison(earlier, profile);
        wanted.comparison = comparison;
        wanted.preview = (HlTimeRange){0, 0};
    } else if (work) {
        wanted = (HlQuery){symbols, work->metric, work->count, work->filter, .marks = work->marks};
    } else if (profile->recording) {
        wanted.filter = filter = hl_filter_new_for_recording(profile);
    }

    wanted.expects_lines = true;

    /* No step, baseline or mark may keep a file from opening. */
    const HlQuery tries[] = {wanted, {symbols, wanted.metric, wanted.count, .marks = wanted.marks}};
    for (size_t i = 0; (filter || work) && i < G_N_ELEMENTS(tries); i++) {
        HlSnapshot *snapshot = hl_snapshot_new(&tries[i], NULL, cancellable, NULL);
        if (snapshot)
            return snapshot;
    }
    return hl_snapshot_new(&plain, NULL, cancellable, error);
}
