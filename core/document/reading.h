/* The steps from a file to its first snapshot. Each blocks, and any thread may take it. */
#pragma once

#include <hotloupe-host/document.h>

/* Where files are found. A worker has a copy. */
typedef struct {
    const HlRegistry *registry;
    HlDocumentFlags flags;
    GStrv folders;
    GVariant *source_map;
    GPtrArray *servers;
    GStrv import_options; /* or NULL */
    char *format;         /* of the open trace, whose importer those are for; or NULL */
    GStrv owners;         /* or NULL */
    HlReadDepth depth;
    GStrv event_metrics; /* or NULL */
} HlReadSettings;

HlReadSettings hl_read_settings_copy(const HlReadSettings *settings);
void hl_read_settings_clear(HlReadSettings *settings);

/* A symbolizer that has looked nothing up yet. `located`, of HlLocatedFile, may be NULL. */
HlSymbolizer *hl_read_trace(const HlReadSettings *settings, const char *location,
                            const GArray *located, HlProgress *progress, GCancellable *cancellable,
                            GError **error);

/* The same for a profile that is in memory. */
HlSymbolizer *hl_prepare_symbolizer(const HlReadSettings *settings, HlProfile *profile,
                                    const GArray *located);

/* Answers the query with all names, downloading those of the modules that its filter keeps. */
HlSnapshot *hl_answer_with_names(const HlReadSettings *settings, HlSymbolizer *symbolizer,
                                 HlQuery query, GCancellable *cancellable, GError **error);

/* All names of a file to compare with. */
HlSymbols *hl_name_run(const HlReadSettings *settings, HlSymbolizer *symbolizer,
                       GCancellable *cancellable);

/* The snapshot that a window opens with, under the names that are known by now. It answers the
 * query of `earlier`, which may be NULL, or else the saved one, as far as that can be answered.
 * `metric` takes the place of the earlier one, unless it is NULL. */
HlSnapshot *hl_answer_first(HlSymbolizer *symbolizer, const HlQuery *earlier, const char *metric,
                            GCancellable *cancellable, GError **error);
